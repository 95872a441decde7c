// Decides whether any input makes a goal true, trying the cheap means first.
#ifndef HONE_PROVE_DECIDE_H
#define HONE_PROVE_DECIDE_H

#include "platform/threads.h"
#include "prove/cache.h"
#include "prove/solver.h"

// A solver that has stalled is not asked again, or every rule would wait for it.
typedef struct Stalls {
    Lock lock;
    bool by_solver[SOLVER_COUNT];
} Stalls;

// Shared by all threads.
typedef struct Tools {
    Cache *cache;
    bool has_solver[SOLVER_COUNT];
    Stalls *stalls;
    unsigned threads; // for an exhaustive search
} Tools;

typedef struct Question {
    Formula *formula;
    Ref goal;
    bool over_reals;  // then inputs are never found
    bool is_part;     // of a larger question, and so not taken apart again
    double seconds;   // of processor time for the solvers; with 0, only evaluation is tried
    uint64_t *inputs; // room for `input_count`, which covers those under the goal
    uint32_t input_count;
    const char *solver_error; // set if a solver fails
} Question;

// Inputs that are found have been evaluated, and do make the goal true.
Finding hn_decide(const Tools *tools, Question *question);

#endif
