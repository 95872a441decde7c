// Copies a module in order to specialise it, at a cost that follows what survives. The declarations come
// first, and are given their values. Then the code is run through as it is copied: whatever is computed from
// constants is folded, and an arm that they rule out is never looked at.
//
//     %c = ieq %mode, 2                      (with %mode frozen at 2)
//     if %c
//       then: %x = fmul %a, %b      =>       %x = fmul %a, %b
//       else: ...a thousand instructions...
//
// This decides only what is cheap to decide. The usual passes follow.
#ifndef HONE_OPT_PIPELINE_SURVIVORS_H
#define HONE_OPT_PIPELINE_SURVIVORS_H

#include "opt/pass.h"

struct Original {
    const Module *module;
    Ref *copy_of; // by its references; NO_REF for what has no copy
};

// The functions of `made` are bare heads, and nothing is interned: it is fit only for the pass `specialize`.
// The original must have no temporaries.
Original hn_copy_declarations(Failure *failure, const Module *original, Loan loan, Module **made);
void hn_copy_surviving_code(Module *m, const Original *original);

#endif
