// See verify/key_map.h.
#include "verify/key_map.h"

enum { FIRST_CAPACITY = 256, RUN = 16 };

// The entry that has the key, or the free one where it belongs. Ids and addresses come in runs, which stay
// together for the cache's sake; a collision then steps over the whole run.
static KeyEntry *entry_for(const KeyMap *map, uint64_t key) {
    uint64_t mixed = (key / RUN ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    for (uint32_t at = (uint32_t)(mixed >> 40) + (uint32_t)(key % RUN);; at += RUN + 1) {
        KeyEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->generation != map->generation || entry->key == key)
            return entry;
    }
}

static void grow(Arena *arena, KeyMap *map) {
    KeyMap old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->entries = ARENA_NEW(arena, KeyEntry, map->capacity);
    map->generation = 1;
    for (const KeyEntry *entry = old.entries; old.capacity--; entry++)
        if (entry->generation == old.generation)
            *entry_for(map, entry->key) = (KeyEntry){entry->key, entry->number, map->generation};
}

uint32_t hn_key_add(Arena *arena, KeyMap *map, uint64_t key) {
    if (map->count >= map->capacity / 2)
        grow(arena, map);
    KeyEntry *entry = entry_for(map, key);
    if (entry->generation != map->generation)
        *entry = (KeyEntry){key, map->count++, map->generation};
    return entry->number;
}

uint32_t hn_key_find(const KeyMap *map, uint64_t key) {
    const KeyEntry *entry = map->capacity ? entry_for(map, key) : NULL;
    return entry && entry->generation == map->generation ? entry->number : NO_NUMBER;
}
