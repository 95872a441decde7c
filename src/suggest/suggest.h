// Turns an expression into a proved rule that makes it cheaper, if there is one to find.
#ifndef HONE_SUGGEST_SUGGEST_H
#define HONE_SUGGEST_SUGGEST_H

#include "prove/prove.h"
#include "suggest/expression.h"

// The rule's text, kept in `arena`, or NULL. A solver that fails is an error.
const char *hn_suggest_rule(Arena *arena, const Prover *prover, const Expression *expression);

#endif
