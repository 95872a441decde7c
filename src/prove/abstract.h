// Makes a goal cheaper for a solver by forgetting what its costly gates compute. Each becomes a new input,
// bound only by a few lemmas and by giving equal results for equal operands. If the abstract goal cannot be
// true, neither can the first; inputs that do make it true may be spurious.
#ifndef HONE_PROVE_ABSTRACT_H
#define HONE_PROVE_ABSTRACT_H

#include "prove/formula.h"

typedef enum Abstraction {
    ABSTRACT_LIBM,   // only what no solver knows
    ABSTRACT_COSTLY, // also float arithmetic, and products and quotients of unknown integers
} Abstraction;

Ref hn_abstract(Formula *formula, Ref goal, Abstraction abstraction);

bool hn_has_costly_gate(const Formula *formula, Ref goal);

// What is known of `result`, if it is the value of `gate`.
Ref hn_lemmas(Formula *formula, Gate gate, Ref result);

// What is known of the values of two gates together.
Ref hn_congruence(Formula *f, Gate x, Ref x_result, Gate y, Ref y_result);

#endif
