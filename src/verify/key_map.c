#include "verify/key_map.h"

#include "base/hash.h"

enum { FIRST_CAPACITY = 256 };

// The entry that has the key, or the free one where it belongs.
static KeyEntry *entry_for(const KeyMap *map, uint64_t key) {
    uint32_t at = hash_finish(hash_step(hash_step(0, (uint32_t)(key >> 32)), (uint32_t)key));
    for (;; at++) {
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
