// A formula read over the real numbers, for rules that may rearrange float arithmetic. The gates are the same
// ones, but nothing rounds, and there are no infinities, NaNs or signed zeros.
#ifndef HONE_PROVE_REALS_H
#define HONE_PROVE_REALS_H

#include "prove/formula.h"

// The goal with each fused multiply-add split, if `contract`, and each x / y made x * (1 / y), if `recip`.
Ref hn_relax(Formula *formula, Ref goal, bool contract, bool recip);

// True where a root has no real value: it needs a division by zero, the root of a negative number or the
// like.
Ref hn_not_real(Formula *formula, const Ref *roots, uint32_t count);

// Looks for plain inputs that make `goal` true both in floats and, beyond any doubt from rounding, make
// `real_goal` true over the reals. That goal has no fused multiply-add.
bool hn_search_reals(const Formula *formula, Ref goal, Ref real_goal, uint64_t *inputs);

#endif
