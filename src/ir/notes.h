// Side tables, in which a pass keeps what it has to remember about instructions. A pass declares a table with
// a name and a type of its own, takes it from the module, and gives it back when it is done:
//
//     NOTES(uint32_t) depth;
//     TAKE_NOTES(m, depth);
//     depth.of[ref] = 3;
//     GIVE_BACK_NOTES(m, depth);
//
// Neither costs more than a few steps, however large the module is, because the module keeps the memory for
// the next pass. So an entry of NOTES starts with whatever was left there, and must be written before it is
// read. A RefMap is for the other case: it starts empty, and can be emptied again in one step.
//
// A table has an entry for each instruction, those made later included. It moves as it grows, so the variable
// that names it must stay where it is, and an instruction must not be made in the middle of using an entry.
#ifndef HONE_IR_NOTES_H
#define HONE_IR_NOTES_H

#include "ir/module.h"

#define NOTES(Type)                                                                                          \
    struct {                                                                                                 \
        Type *of;                                                                                            \
    }

#define TAKE_NOTES(m, notes) hn_notes_take(m, &(notes).of, sizeof *(notes).of, false)
#define GIVE_BACK_NOTES(m, notes) hn_notes_give_back(m, &(notes).of)

// `borrower` is the address of the pointer to the entries.
void hn_notes_take(Module *m, void *borrower, size_t entry_size, bool is_map);
void hn_notes_give_back(Module *m, const void *borrower);
bool hn_notes_are_on_loan(const Module *m);
// For hn_ir_reserve.
void hn_notes_grow(Module *m);

// An entry counts only if it has the map's stamp.
typedef struct MapEntry {
    uint32_t stamp, value;
} MapEntry;

// From references to references or other numbers. What it does not have is 0.
typedef struct RefMap {
    MapEntry *entries;
    uint32_t stamp;
} RefMap;

void hn_map_clear(Module *m, RefMap *map);

static inline void map_take(Module *m, RefMap *map) {
    hn_notes_take(m, &map->entries, sizeof *map->entries, true);
    hn_map_clear(m, map);
}

static inline void map_give_back(Module *m, RefMap *map) {
    hn_notes_give_back(m, &map->entries);
}

static inline uint32_t map_get(const RefMap *map, Ref key) {
    return map->entries[key].value & -(uint32_t)(map->entries[key].stamp == map->stamp); // with no branch
}

// What the map has for the key, or else the key.
static inline Ref map_through(const RefMap *map, Ref key) {
    return key ^ ((key ^ map->entries[key].value) & -(uint32_t)(map->entries[key].stamp == map->stamp));
}

static inline void map_set(RefMap *map, Ref key, uint32_t value) {
    map->entries[key] = (MapEntry){map->stamp, value};
}

#endif
