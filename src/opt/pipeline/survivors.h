// Copies a module in order to specialise it, at a cost that follows what survives. The declarations come
// first, and are given their values. Only then is the code copied, by opt/flow/copier.h, which leaves out
// what they rule out.
#ifndef HONE_OPT_PIPELINE_SURVIVORS_H
#define HONE_OPT_PIPELINE_SURVIVORS_H

#include "opt/pass.h"

struct Original {
    const Module *module;
    RefMap copies; // by its references, so not one of the copy's side tables
};

// The functions of `made` are bare heads, and nothing is interned: it is fit only for the pass `specialize`.
// The original must have no temporaries.
Original hn_copy_declarations(Failure *failure, const Module *original, Loan loan, Module **made);
void hn_copy_surviving_code(Module *m, Original *original);

#endif
