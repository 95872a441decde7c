// Remembers what the solvers and exhaustive searches found for each goal. The key is the goal's digest, so an
// entry outlives a rule's move or renaming, and not a change to what any of its opcodes mean.
#ifndef HONE_PROVE_CACHE_H
#define HONE_PROVE_CACHE_H

#include "prove/formula.h"

typedef enum Finding { FOUND_NOTHING, FOUND_IMPOSSIBLE, FOUND_INPUTS } Finding;

typedef struct CacheEntry {
    Digest key;
    Finding finding;
    double seconds; // FOUND_NOTHING: within this limit
    uint32_t input_count;
    uint64_t *inputs; // FOUND_INPUTS: they are checked again before use
} CacheEntry;

typedef struct Cache Cache;

// With a NULL `path` the cache lasts as long as the process. NULL, with `*problem` set, if the file cannot be
// opened or holds something else.
Cache *hn_cache_open(const char *path, const char **problem);
void hn_cache_close(Cache *cache);

// Threads may share a cache, and processes its file.
bool hn_cache_find(Cache *cache, Digest key, CacheEntry *entry);
void hn_cache_add(Cache *cache, const CacheEntry *entry);

#endif
