// The part of making booleans 32 bits wide that rules cannot say.
#ifndef HONE_OPT_WIDEN_BOOLEANS_H
#define HONE_OPT_WIDEN_BOOLEANS_H

#include "ir/ir.h"

void hn_widen_moved_booleans(Module *m, Ref function);

#endif
