// Evaluates a formula on many inputs at once, a gate at a time, in loops that the compiler vectorises.
#ifndef HONE_PROVE_EVALUATE_H
#define HONE_PROVE_EVALUATE_H

#include "prove/formula.h"

enum { LANE_BITS = 8, LANES = 1 << LANE_BITS };

typedef struct Batch {
    const Formula *formula;
    Words gates;      // those that are computed, in order
    Words inputs;     // the input gates under the roots
    Words constants;  // likewise
    uint64_t **lanes; // by gate: its LANES values
} Batch;

Batch hn_batch(const Formula *formula, const Ref *roots, uint32_t count);

// The caller fills the inputs' lanes first.
void hn_batch_run(const Batch *batch);

// Roughly how long a run takes for each lane.
double hn_batch_nanoseconds(const Batch *batch);

// Copies one lane's inputs to `inputs`, which has room for all of the formula's.
void hn_batch_read_inputs(const Batch *batch, unsigned lane, uint64_t *inputs);

// The value of every gate before `end`, on one set of inputs.
uint64_t *hn_evaluate(const Formula *formula, Ref end, const uint64_t *inputs);

#endif
