// The two sides of a rule often reach the same value halfway, by different routes, and then do the same hard
// thing to it. Proving the first part alone makes the second part one gate.
#ifndef HONE_PROVE_MERGE_H
#define HONE_PROVE_MERGE_H

#include "prove/formula.h"

// Whether no input makes this smaller goal true. False if in doubt.
typedef bool IsNever(Ref goal, void *context);

// The goal, with each gate that is shown always to equal an earlier one replaced by that.
Ref hn_merge_equal_gates(Formula *formula, Ref goal, IsNever *is_never, void *context);

#endif
