// Runs an SMT solver as a child process, one process a query, so that a time limit is hard and a crash costs
// one answer. Limits count the solver's processor time, which keeps verdicts the same on a busy machine. A
// solver that stops using the processor would never reach its limit, so the clock limits that.
#ifndef HONE_PROVE_SOLVER_H
#define HONE_PROVE_SOLVER_H

#include "base/text.h"

typedef enum Solver { SOLVER_Z3, SOLVER_CVC5, SOLVER_COUNT } Solver;

typedef enum Answer {
    ANSWER_UNKNOWN, // gave up, or ran out of time or memory
    ANSWER_SAT,
    ANSWER_UNSAT,
    // The rest are failures, which say nothing of the query.
    ANSWER_ERROR,   // it crashed, rejected the query, or said something else
    ANSWER_STALLED, // it was stopped by the clock
    ANSWER_ABSENT,  // it is not on the PATH
} Answer;

const char *hn_solver_name(Solver solver);

// Asks a trivial query, to which a solver that works gives ANSWER_UNSAT.
Answer hn_solver_greet(Solver solver, Text *reply);

// `query` holds one (check-sat). `reply` is empty, and gets all that the solver prints, or after a failure
// one line that says what happened. `*seconds` is the limit, and becomes the time that was used.
Answer hn_solver_ask(Solver solver, const char *query, double *seconds, Text *reply);

// Reads the next bit-vector, integer or boolean of a (get-value ...) reply and moves `*reply` past it.
bool hn_solver_next_value(const char **reply, uint64_t *value);

#endif
