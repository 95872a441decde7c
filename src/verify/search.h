// Chooses the inputs to try. Fresh ones go through the styles. Those that reach something new are kept, and
// changed a little at a time: above all, an input that was seen in a comparison which has only ever gone one
// way is given the value that it was compared with.
#ifndef HONE_VERIFY_SEARCH_H
#define HONE_VERIFY_SEARCH_H

#include "verify/machine.h"

// A value that an input is wanted to have, if it now has `seen`.
typedef struct Hint {
    uint64_t seen, wanted;
    Scalar scalar;
    bool is_exact;    // or else a value to one side of it may be what is needed
    uint32_t feature; // that this might reach, or 0
} Hint;

// Inputs that were worth keeping, and what they led to.
typedef struct Seed {
    Inputs inputs;
    Choices reads;
    VECTOR(Hint) hints;
    uint64_t steps;
    uint32_t checked; // how many features its finished invocations reached
} Seed;

typedef struct Search {
    Arena *arena;
    uint64_t random;
    uint32_t fresh_count, trial_count;
    uint32_t stale_count; // trials since the last that reached something new
    Choices dictionary;
    Choices specs; // the constants that may be varied, with their usual values
    VECTOR(Seed) seeds;
    VECTOR(uint8_t) features; // FEATURE_ bits, over all trials
} Search;

void hn_start_search(Search *search, Arena *arena, const Binary *binary, uint64_t seed);
Inputs hn_next_inputs(Search *search);

// Takes in how BEFORE ran. `was_compared` says whether AFTER ran too.
void hn_learn(Search *search, const Machine *m, const Runner *before, bool was_compared);

#endif
