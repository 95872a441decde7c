// Copies code, and runs what it can of it on the way. Whatever is computed from constants is folded, and an
// arm that they rule out is never looked at, so the cost follows what survives. Specialising and unrolling
// both copy this way.
//
//     %c = ieq %mode, 2                      (with 2 for %mode)
//     if %c
//       then: %x = fmul %a, %b      =>       %x = fmul %a, %b
//       else: ...a thousand instructions...
//
// This decides only what is cheap to decide, and leaves the rest to `simplify`.
#ifndef HONE_OPT_FLOW_COPIER_H
#define HONE_OPT_FLOW_COPIER_H

#include "ir/control.h"

// A construct whose END has not been reached. Its copy's END counts the exits to it as uses.
typedef struct OpenConstruct {
    Ref arm;         // of the original: the one being copied
    Ref last_label;  // of the copy: its newest arm, or else its head
    bool is_decided; // one arm is known to be taken, so the copy is a block
} OpenConstruct;

// It starts as zeros but for the first three.
typedef struct Copier {
    Module *m;
    const Module *from; // may be `m`
    RefMap *copies;     // what each original has become; one that is not there stands for itself
    VECTOR(OpenConstruct) open;
} Copier;

// A copy in no list, whose type and operands are still the original's.
Ref hn_duplicate(Copier *c, Ref ref);

// Copies to the cursor from `first` up to `stop`, which is later in the same arm. Returns false if control
// cannot get that far; the copy then ends in a terminator.
bool hn_copy_stretch(Copier *c, Ref first, Ref stop);

// For a function whose head has been copied.
void hn_copy_body(Copier *c, Ref function);

#endif
