// Chooses the inputs to try. Fresh ones go through the styles. For each feature, the inputs that reach it
// best and most cheaply are kept, and changed a little at a time. Every value remembers one input that it
// came from, so where a comparison went only one way, the search knows which input to move, and about how
// far.
#ifndef HONE_VERIFY_SEARCH_H
#define HONE_VERIFY_SEARCH_H

#include "verify/machine.h"

// A feature that a run came to and missed, because a value that came from an input was `seen`.
typedef struct Hint {
    uint64_t seen, wanted;
    Scalar scalar;
    uint8_t origin;
    bool is_exact; // or else a value to one side of `wanted` may be what is needed
    uint32_t feature;
} Hint;

// Inputs that were worth keeping, and what they led to.
typedef struct Seed {
    Inputs inputs;
    Choices reads;
    VECTOR(Hint) hints;
    uint64_t steps;
    uint32_t goal_count; // for how many features it is the best; with none, its place is free
    uint32_t use_count;
    uint32_t reach_sum; // over all features, less a share for outputs that were unknown
    bool has_failed;    // by undefined behaviour, by not ending, or by storing mostly unknown values
    uint8_t blamed;     // the origin of the value that made it, or 0
} Seed;

// How far the search has got with a feature.
typedef struct Goal {
    uint8_t reach; // Reach
    uint32_t seed;
} Goal;

typedef struct Search {
    Arena *arena;
    uint64_t random;
    uint32_t fresh_count, trial_count;
    uint64_t stale_count, stale_steps; // trials and steps since something new was reached
    uint64_t
        most_steps; // that the last inputs deserve: far more than their seed took means a loop with no end
    Choices dictionary;
    Choices specs; // the constants that may be varied, with their usual values
    // If the usual values of the constants lead to undefined behaviour, each is doubled and halved in turn.
    Inputs furthest_usual;
    uint32_t usual_feature_count, sweeps_left;
    VECTOR(Seed) seeds;
    VECTOR(Goal) goals; // by feature
} Search;

void hn_start_search(Search *search, Arena *arena, const Binary *binary, uint64_t seed);
Inputs hn_next_inputs(Search *search);

// Takes in how BEFORE ran. `was_compared` says whether AFTER ran too.
void hn_learn(Search *search, const Machine *m, const Runner *before, bool was_compared);

#endif
