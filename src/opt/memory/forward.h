// Loads and stores that `promote` could not remove. As `simplify` sweeps forward, it keeps a history of
// writes for each space of memory. A load looks a short way back through it for the store that it reads, or
// for proof that an earlier load still holds. A store looks back for one that it makes dead.
//
//     Store %p, %a                 Store %p, %b
//     %x = Load %p         =>      (%x is %a)
//     Store %p, %b
//
// The history is never undone, so a write in one arm counts as possible in all that follows. On entering a
// loop, everything that the loop may write is written with unknown values.
#ifndef HONE_OPT_MEMORY_FORWARD_H
#define HONE_OPT_MEMORY_FORWARD_H

#include "opt/analysis/pointers.h"
#include "opt/values/numbering.h"

typedef struct Write {
    Ref pointer;       // NO_REF for anywhere in the space
    Ref store;         // NO_REF if what was written is not known
    uint32_t previous; // in the same space
} Write;

// A time is the number of writes so far, and so also names the last of them.
typedef struct Memory {
    Module *m;
    Numbering *numbering;
    VECTOR(Write) writes;
    uint32_t last_write[SPACE_COUNT];
    uint32_t last_observed[SPACE_COUNT]; // when it may last have been read, or control forked or joined
    NOTES(uint32_t) time;                // of each load; the caller takes this, and gives it back
    // What writes in the outermost loop that the sweep is in, and that loop's END.
    Words writers;
    Ref end_of_listed;
} Memory;

// As in opt/values/values.h.
Ref hn_simplify_load(Memory *memory, Ref load);
// May remove the store, or put a wider one in its place. Returns the next instruction to visit.
Ref hn_simplify_store(Memory *memory, Ref store);
// For any other instruction that is not pure.
void hn_note_effects(Memory *memory, Ref ref);
void hn_note_control(Memory *memory, Ref ref);

#endif
