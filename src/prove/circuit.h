// Decides a goal in this process, by giving each bit of each gate a decision diagram. That suits what solvers
// find slow: shifts by unknown counts, long chains of sums, and the signs and order of floats.
#ifndef HONE_PROVE_CIRCUIT_H
#define HONE_PROVE_CIRCUIT_H

#include "prove/cache.h"

// Gives up after so many steps, whatever the machine. Products, quotients and float arithmetic may have any
// value, so inputs that are found must still be evaluated. Those below `input_count` are left in `inputs`.
Finding hn_decide_by_diagrams(const Formula *formula, Ref goal, int64_t steps, uint64_t *inputs,
                              uint32_t input_count);

// Whether a shift under `goal` has a count that is not a constant.
bool hn_has_unknown_shift(const Formula *formula, Ref goal);

#endif
