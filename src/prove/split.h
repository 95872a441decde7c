// Rewrites a goal as a list of cases, in each of which a costly gate has a constant operand and so becomes a
// cheap one. The new goal is true of just the same inputs.
#ifndef HONE_PROVE_SPLIT_H
#define HONE_PROVE_SPLIT_H

#include "prove/formula.h"

// Splits on an input that the goal allows to be only a power of two, or else on a shift count. Returns `goal`
// if it has neither.
Ref hn_split(Formula *formula, Ref goal);

#endif
