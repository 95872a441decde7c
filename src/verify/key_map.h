// A hash table from 64-bit keys to numbers. It is emptied for every run of a shader, so that takes no time:
// an entry counts only if it has the table's generation. All zeros is an empty table.
#ifndef HONE_VERIFY_KEY_MAP_H
#define HONE_VERIFY_KEY_MAP_H

#include "base/arena.h"

typedef struct KeyEntry {
    uint64_t key;
    uint32_t number, generation;
} KeyEntry;

typedef struct KeyMap {
    KeyEntry *entries;
    uint32_t count, capacity, generation;
} KeyMap;

#define NO_NUMBER UINT32_MAX

// Keys are numbered from 0 in the order that they are added, so they can index a vector that grows in step.
uint32_t hn_key_add(Arena *arena, KeyMap *map, uint64_t key);

// NO_NUMBER if the key is not there.
uint32_t hn_key_find(const KeyMap *map, uint64_t key);

static inline void key_map_clear(KeyMap *map) {
    map->generation++;
    map->count = 0;
}

#endif
