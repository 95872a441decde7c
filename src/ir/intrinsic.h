// An intrinsic: an instruction that only a back end knows. It describes itself, so a pass needs no table to
// tell what may be done with it. Its literals are these, then its name, and then its maker's own.
#ifndef HONE_IR_INTRINSIC_H
#define HONE_IR_INTRINSIC_H

#include "ir/operands.h"

LITERAL(intrinsic_effect, INTRINSIC_EFFECT, 0);         // an Effect
LITERAL(intrinsic_divergence, INTRINSIC_DIVERGENCE, 1); // a hone_divergence
LITERAL(intrinsic_number, INTRINSIC_NUMBER, 2);
LITERAL(intrinsic_own_start, INTRINSIC_OWN_START, 3);
enum { INTRINSIC_NAME = 4 };

static inline const char *intrinsic_name(const Inst *inst) {
    return (const char *)(inst_literals(inst) + INTRINSIC_NAME);
}

#endif
