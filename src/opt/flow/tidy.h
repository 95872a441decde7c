// A forward walk that tracks which values are in scope, and keeps control flow in its plainest form. The
// passes `tidy` and `simplify` are both built on it.
//
// During the walk a value's slot `a` is its scope; a label's is the last exit to it, and an exit's the one
// before that. Slot `b` of an exit, a head or an END is the number of scopes that were opened before it.
#ifndef HONE_OPT_TIDY_H
#define HONE_OPT_TIDY_H

#include "opt/passes.h"

typedef struct OpenArm {
    Ref arm;
    uint32_t first_scope; // index in `scopes`
} OpenArm;

typedef struct Walk {
    Module *m;
    VECTOR(bool) is_open; // by scope
    Words scopes;         // the open ones; an arm has several once constructs in it have been dissolved
    VECTOR(OpenArm) arms;
    uint32_t scope;
    bool changed;
} Walk;

// Visits an instruction of ir/control.h whose operands are resolved. Returns the next one to visit.
Ref hn_walk_control(Walk *walk, Ref ref);

static inline bool is_in_scope(const Walk *walk, Ref value) {
    return ir_has(walk->m, value, FLAG_GLOBAL) || walk->is_open.items[walk->m->slots[value].a];
}

// early_exits.c: for a block that the walk has just finished. Returns whether it has moved any code.
bool hn_merge_early_exits(Walk *walk, Ref block);

// Drops the operands of an ARM or EXIT for which `is_kept` is false.
void hn_drop_args(Module *m, Ref edge, const bool *is_kept);

#endif
