// Value numbering: finds an earlier instruction that computes the same. It is a hash table of instructions by
// opcode, type, flags and operands. An entry whose arm has closed is not removed; the next equal instruction
// takes its place.
#ifndef HONE_OPT_VALUES_NUMBERING_H
#define HONE_OPT_VALUES_NUMBERING_H

#include "opt/analysis/constructs.h"

// It starts as zeros but for the first two.
typedef struct Numbering {
    Module *m;
    const Scopes *scopes;
    Ref *entries;
    uint32_t count, capacity;
} Numbering;

// The entry that holds an equal instruction, in scope or not, or else the empty one where `ref` belongs.
Ref *hn_number(Numbering *numbering, Ref ref);

// What the entry holds, if that can be used here.
static inline Ref visible_entry(const Numbering *numbering, const Ref *entry) {
    return *entry && is_in_scope(numbering->m, numbering->scopes, *entry) ? *entry : NO_REF;
}

#endif
