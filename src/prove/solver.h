// Runs an SMT solver as a child process, one process a query, so that a time limit is hard and a crash costs
// one answer. Limits count the solver's processor time, which keeps verdicts the same on a busy machine.
#ifndef HONE_PROVE_SOLVER_H
#define HONE_PROVE_SOLVER_H

#include "base/text.h"

typedef enum Solver { SOLVER_Z3, SOLVER_CVC5, SOLVER_COUNT } Solver;

typedef enum Answer {
    ANSWER_UNKNOWN, // gave up, ran out of time or crashed
    ANSWER_SAT,
    ANSWER_UNSAT,
    ANSWER_ERROR, // rejected the query, or could not be started
} Answer;

const char *hn_solver_name(Solver solver);

// Whether the solver is on the PATH and answers a trivial query.
bool hn_solver_works(Solver solver, Arena *arena);

// `query` holds one (check-sat). All that the solver prints is appended to `reply`. `*seconds` is the limit,
// and becomes the time that was used.
Answer hn_solver_ask(Solver solver, const char *query, double *seconds, Text *reply);

// Reads the next bit-vector, integer or boolean of a (get-value ...) reply and moves `*reply` past it.
bool hn_solver_next_value(const char **reply, uint64_t *value);

#endif
