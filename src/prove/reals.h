// A formula read over the real numbers, for rules that may rearrange float arithmetic. The gates are the same
// ones, but nothing rounds, and there are no infinities, NaNs or signed zeros.
#ifndef HONE_PROVE_REALS_H
#define HONE_PROVE_REALS_H

#include "prove/formula.h"

typedef struct Relaxation {
    bool contract;           // each fused multiply-add is split
    bool recip;              // each x / y is made x * (1 / y)
    unsigned flushed_widths; // at which the step that comes between is flushed to zero
} Relaxation;

Ref hn_relax(Formula *formula, Ref goal, Relaxation relaxation);

// True where a root has no real value: it needs a division by zero, the root of a negative number or the
// like.
Ref hn_not_real(Formula *formula, const Ref *roots, uint32_t count);

// Looks for plain inputs that make `goal` true both in floats and, beyond any doubt from rounding, make
// `real_goal` true over the reals. That goal has no fused multiply-add.
bool hn_search_reals(const Formula *formula, Ref goal, Ref real_goal, uint64_t *inputs);

#endif
