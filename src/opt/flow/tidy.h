// A forward walk that tracks which values are in scope, and keeps control flow in its plainest form. The
// passes `tidy` and `simplify` are both built on it: each shows it every instruction of ir/control.h, and
// puts every other value in scope.
#ifndef HONE_OPT_FLOW_TIDY_H
#define HONE_OPT_FLOW_TIDY_H

#include "opt/analysis/constructs.h"

typedef struct OpenArm {
    Ref arm;
    uint32_t outer_scopes; // how many were open around it
} OpenArm;

typedef struct Walk {
    Module *m;
    Scopes scopes;
    VECTOR(OpenArm) arms;
    ExitLists exits; // only those to an END
    // Of an exit, a head or an END: how many scopes had been opened when it was visited. Code moves during
    // the walk, so this tells better than the list does whether an exit is inside a construct.
    NOTES(uint32_t) time;
    bool has_moved_code; // to where another walk may find more
} Walk;

// Returns the first instruction to visit.
Ref hn_start_walk(Walk *walk, Module *m, Ref function);
void hn_end_walk(Walk *walk);

// Visits an instruction of ir/control.h whose operands are resolved. Returns the next one to visit.
Ref hn_walk_control(Walk *walk, Ref ref);

// early_exits.c: for a block that the walk has just finished. Returns whether it has moved any code.
bool hn_merge_early_exits(Walk *walk, Ref block);

// flatten.c: in place of visiting an END. If that ends an if that can be turned into selects, returns the
// first of the instructions that take its place, for the walk to go back to; or else NO_REF.
Ref hn_flatten_behind(Walk *walk, Ref end);

#endif
