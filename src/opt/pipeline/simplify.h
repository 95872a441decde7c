// What the parts of the pass `simplify` share. Each looks at one instruction whose operands are already
// simplified, and either returns NO_REF, having put nothing before it, or returns its replacement, after
// which the sweep visits whatever was put at the cursor.
#ifndef HONE_OPT_SIMPLIFY_H
#define HONE_OPT_SIMPLIFY_H

#include "opt/analysis/pointers.h"
#include "opt/flow/tidy.h"

// numbering.c: finds an earlier instruction that computes the same.
typedef struct Numbering {
    Ref *entries;
    uint32_t count, capacity;
} Numbering;

// The entry that holds an equal instruction, in scope or not, or else the empty one where `ref` belongs.
Ref *hn_number(Numbering *numbering, const Walk *walk, Ref ref);

// composite.c: extracts, inserts, shuffles and constructs.
Ref hn_simplify_composite(Module *m, Ref ref);
// vectors.c: the best single instruction for one that only moves a vector's components about.
Ref hn_simplify_vector(Module *m, Ref ref);

// matrices.c
Ref hn_find_transpose(Module *m, Ref construct);
Ref hn_simplify_product(Module *m, Ref ref);

// memory.c
typedef struct Write {
    Ref pointer;       // NO_REF for anywhere in the space
    Ref store;         // NO_REF if what was written is not known
    uint32_t previous; // in the same space
} Write;

// A time is the number of writes so far, and so also names the last of them.
typedef struct Memory {
    Walk *walk;
    Numbering *numbering;
    VECTOR(Write) writes;
    uint32_t last_write[SPACE_COUNT];
    uint32_t last_observed[SPACE_COUNT]; // when it may last have been read, or control forked or joined
} Memory;

Ref hn_simplify_load(Memory *memory, Ref load);
// May remove the store, or put a wider one in its place. Returns the next instruction to visit.
Ref hn_simplify_store(Memory *memory, Ref store);
// For any other instruction that is not pure.
void hn_note_effects(Memory *memory, Ref ref);
void hn_note_control(Memory *memory, Ref ref);

#endif
