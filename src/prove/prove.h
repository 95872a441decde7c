// Gives a rule its verdict.
#ifndef HONE_PROVE_PROVE_H
#define HONE_PROVE_PROVE_H

#include "lang/op_set.h"
#include "lang/rule.h"
#include "prove/decide.h"

// From best to worst. A rule gets the worst of any of its widths.
typedef enum Verdict {
    VERDICT_PROVED,
    VERDICT_REAL,
    VERDICT_APPROX,
    VERDICT_TESTED,
    VERDICT_REFUTED,
    VERDICT_ERROR, // the rule makes no claim that can be checked
    VERDICT_COUNT
} Verdict;

// A scalar in an example: a component of a variable, or of a side's result.
typedef struct Shown {
    const char *name;
    BaseType base;
    unsigned width;
    uint64_t bits;
    const char *flaw; // "poison" or the like, which the bits are then no more than an instance of; or NULL
} Shown;

typedef VECTOR(Shown) ShownList;

typedef struct Outcome {
    Verdict verdict;
    const char *reason;       // NULL if the verdict says it all
    const char *solver_error; // or NULL
    hone_message message;     // VERDICT_ERROR: the cause
    // A counterexample, or where an `approx` rule is furthest out.
    ShownList inputs, results;
    unsigned mode; // FOLD_
    double error;  // in units in the last place
} Outcome;

typedef struct Prover {
    const OpSet *ops;
    Tools tools;
    double seconds; // for the solvers, on each question
} Prover;

// The outcome is kept in `arena`, which is then good only for freeing. Threads may share a prover.
Outcome hn_prove(const Prover *prover, const Rule *rule, Arena *arena);

#endif
