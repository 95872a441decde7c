// Gives a rule its verdict.
#ifndef HONE_PROVE_PROVE_H
#define HONE_PROVE_PROVE_H

#include "prove/claim.h"
#include "prove/decide.h"

// From best to worst. A rule gets the worst of any of its widths.
typedef enum Verdict {
    VERDICT_PROVED,
    VERDICT_REAL,
    VERDICT_APPROX,
    VERDICT_TESTED,
    VERDICT_REFUTED,
    VERDICT_ERROR, // the rule makes no claim that can be checked, or a solver broke down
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
    FloatModes modes;
    double error;     // in the measure of the rule's bound, or else in units in the last place
    bool was_sampled; // for the error, not every input was tried
} Outcome;

typedef struct Prover {
    const OpSet *ops;
    Tools tools;
    double seconds; // for the solvers, on each question
} Prover;

// The outcome is kept in `arena`, which is then good only for freeing. Threads may share a prover.
Outcome hn_prove(const Prover *prover, const Rule *rule, Arena *arena);

enum { PROPERTIES_RELIED_ON = OP_COMMUTATIVE | OP_MOVES_BITS }; // the matcher acts on these

// The same for an OP_ property that an opcode's entry states. Its reason names the opcode.
Outcome hn_prove_property(const Prover *prover, unsigned op, unsigned property, Arena *arena);

#endif
