// Takes vectors apart: for a back end that wants scalars, and for Vulkan, whose vectors stop at four.
#ifndef HONE_OPT_SCALARIZE_H
#define HONE_OPT_SCALARIZE_H

#include "ir/ir.h"

// Splits each per-component ALU instruction, shuffle and bitcast that involves more than `longest`
// components. Longer vectors are then made only from scalars. Leaves dead code behind.
void hn_scalarize(Module *m, Ref function, unsigned longest);

enum { LONGEST_VULKAN_VECTOR = 4 };

// Whether there are longer vector types, which the module's capabilities do not allow.
bool hn_has_long_vectors(const Module *m);

// Turns those types into arrays, once every function has been scalarised for them.
void hn_long_vectors_to_arrays(Module *m);

#endif
