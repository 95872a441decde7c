// Looks for inputs that make a 1-bit gate true, by running the formula. A search that succeeds leaves them
// in `inputs`, which has room for all of the formula's.
#ifndef HONE_PROVE_SEARCH_H
#define HONE_PROVE_SEARCH_H

#include "prove/evaluate.h"

typedef enum Floats {
    FLOATS_ANY,
    FLOATS_PLAIN,            // small multiples of a quarter, on which arithmetic seldom rounds
    FLOATS_PLAIN_OR_ENDLESS, // those, the infinities and NaN
    FLOATS_MODERATE,         // from 2^-13 to 2^15 in size, with any fraction
} Floats;

// The same sampler always draws the same inputs.
typedef struct Sampler {
    Floats floats;
    uint64_t state;
} Sampler;

// Fills the batch's inputs with edge and random values, and runs it.
void hn_sample(Sampler *sampler, const Batch *batch);

// The inputs, side by side, are one counter. This fills them with its values from `start` on, and runs the
// batch.
void hn_batch_count_from(const Batch *batch, uint64_t start);
unsigned hn_batch_input_bits(const Batch *batch);

bool hn_search_samples(const Formula *formula, Ref goal, Floats floats, unsigned batches, uint64_t *inputs);

// An estimate of the processor time that trying every input takes. It does not depend on the machine.
double hn_search_all_seconds(const Formula *formula, Ref goal);

bool hn_search_all(const Formula *formula, Ref goal, unsigned threads, uint64_t *inputs);

#endif
