// Decides whether any input makes a goal true, trying the cheap means first.
#ifndef HONE_PROVE_DECIDE_H
#define HONE_PROVE_DECIDE_H

#include "prove/cache.h"
#include "prove/solver.h"

// Shared by all threads.
typedef struct Tools {
    Cache *cache;
    bool has_solver[SOLVER_COUNT];
    unsigned threads; // for an exhaustive search
} Tools;

typedef struct Question {
    Formula *formula;
    Ref goal;
    bool over_reals;  // then inputs are never found
    double seconds;   // of processor time for the solvers; with 0, only evaluation is tried
    uint64_t *inputs; // room for `input_count`, which covers those under the goal
    uint32_t input_count;
    const char *solver_error; // set if a solver rejects a query
} Question;

// Inputs that are found have been evaluated, and do make the goal true.
Finding hn_decide(const Tools *tools, Question *question);

#endif
