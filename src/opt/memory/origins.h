// Where a copied aggregate came from. Front ends change an aggregate's layout with OpCopyLogical, or by
// taking it apart and putting it together again member by member; this sees through both, to a part of one
// load.
#ifndef HONE_OPT_MEMORY_ORIGINS_H
#define HONE_OPT_MEMORY_ORIGINS_H

#include "ir/ir.h"

enum { MAX_ORIGIN_DEPTH = 12 };

typedef struct LoadedPart {
    Ref load;
    unsigned depth;
    uint32_t path[MAX_ORIGIN_DEPTH];
} LoadedPart;

// Follows extracts and changes of layout back to a load.
bool hn_trace_to_load(const Module *m, Ref value, LoadedPart *part);

// The part that a whole variable would be a copy of, going by one store to it or to a member of it. Each of
// these gives up, and says no, when it has spent the budget.
bool hn_find_origin(const Module *m, const Inst *store, LoadedPart *origin, size_t *budget);
// Whether a store to such a variable puts the origin's members in their places.
bool hn_stores_from_origin(const Module *m, const Inst *store, const LoadedPart *origin, size_t *budget);

// tables.c: what the chain's indices from `level` on pick out of the array value, loaded at the cursor from
// where that came from; or NO_REF.
Ref hn_look_up_in_sources(Module *m, Ref table, const Inst *chain, unsigned level);

#endif
