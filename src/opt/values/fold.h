// Constant folding on the IR. The arithmetic is the opcode table's; this adds the module's float controls,
// and declines where opt/analysis/stand_in.h says that a constant would not do.
#ifndef HONE_OPT_FOLD_H
#define HONE_OPT_FOLD_H

#include "ir/ir.h"

// The constant that an ALU instruction computes from constant operands, under the module's float controls,
// or NO_REF.
Ref hn_fold_alu(Module *m, Ref ref);

// The constant with the bits of `value`, as a scalar or vector of another type; or NO_REF.
Ref hn_fold_bitcast(Module *m, Ref value, Ref type);

#endif
