// What it costs to run an instruction on a path that did not ask for it. That is allowed only if it has no
// effect, and is not undefined for any operands.
#ifndef HONE_OPT_ANALYSIS_SPECULATION_H
#define HONE_OPT_ANALYSIS_SPECULATION_H

#include "ir/ir.h"

// In plain ALU instructions.
enum { COST_HIGH = 4, COST_FORBIDDEN = 1000 };

unsigned hn_speculation_cost(const Module *m, Ref ref);

#endif
