// The file is a log, a line an entry, and a later line beats an earlier one. Each is appended in one write,
// so a run that is interrupted keeps what it found. A line that is cut short or of another version is
// skipped.
#define _GNU_SOURCE
#include "prove/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#define MARK "hone-proof-"
// Changes with the meaning of a digest, and with any fix to an encoding or a lemma.
#define VERSION MARK "1"

enum { MOST_INPUTS = 1024 };

struct Cache {
    pthread_mutex_t lock;
    void *tree;
    FILE *file;
    struct Stored *newest;
};

typedef struct Stored {
    CacheEntry entry;
    struct Stored *older;
    uint64_t inputs[];
} Stored;

static int compare(const void *a, const void *b) {
    return memcmp(&((const CacheEntry *)a)->key, &((const CacheEntry *)b)->key, sizeof(Digest));
}

// Without memory an entry is only forgotten.
static void remember(Cache *cache, const CacheEntry *entry) {
    Stored *stored = malloc(sizeof *stored + entry->input_count * sizeof *entry->inputs);
    if (!stored)
        return;
    *stored = (Stored){*entry, cache->newest};
    stored->entry.inputs = stored->inputs;
    for (uint32_t i = 0; i < entry->input_count; i++)
        stored->inputs[i] = entry->inputs[i];
    cache->newest = stored;
    CacheEntry **slot = tsearch(&stored->entry, &cache->tree, compare);
    if (slot)
        *slot = &stored->entry;
}

// The version, then in hex the key, the finding, milliseconds and the inputs, then a full stop.
static void read_line(Cache *cache, char *line) {
    enum { KEY_LOW, KEY_HIGH, FINDING, MILLISECONDS, INPUTS };
    uint64_t fields[INPUTS + MOST_INPUTS];
    uint32_t count = 0;
    if (strncmp(line, VERSION " ", sizeof VERSION) != 0)
        return;
    char *cursor = line + sizeof VERSION - 1;
    while (*cursor == ' ' && count < COUNT_OF(fields)) {
        char *start = cursor;
        fields[count++] = strtoull(start, &cursor, 16);
        if (cursor == start)
            return;
    }
    if (*cursor == '.' && count >= INPUTS && fields[FINDING] <= FOUND_INPUTS)
        remember(cache, &(CacheEntry){{fields[KEY_LOW], fields[KEY_HIGH]},
                                      (Finding)fields[FINDING],
                                      (double)fields[MILLISECONDS] / 1000,
                                      count - INPUTS,
                                      &fields[INPUTS]});
}

// False if the file is not a cache, so that a slip on the command line cannot spoil another file.
static bool read_file(Cache *cache) {
    char *line = NULL;
    size_t size = 0;
    bool is_cache = true;
    for (bool first = true; is_cache && getline(&line, &size, cache->file) > 0; first = false) {
        is_cache = !first || strncmp(line, MARK, strlen(MARK)) == 0;
        read_line(cache, line);
    }
    free(line);
    return is_cache;
}

Cache *hn_cache_open(const char *path, const char **problem) {
    Cache *cache = calloc(1, sizeof *cache);
    if (!cache || (path && !(cache->file = fopen(path, "a+e")))) {
        *problem = strerror(errno);
        free(cache);
        return NULL;
    }
    pthread_mutex_init(&cache->lock, NULL);
    if (path && !read_file(cache)) {
        *problem = "not a cache of proofs";
        hn_cache_close(cache);
        return NULL;
    }
    return cache;
}

void hn_cache_close(Cache *cache) {
    for (Stored *stored = cache->newest; stored; stored = stored->older)
        tdelete(&stored->entry, &cache->tree, compare);
    while (cache->newest) {
        Stored *older = cache->newest->older;
        free(cache->newest);
        cache->newest = older;
    }
    if (cache->file)
        fclose(cache->file);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

bool hn_cache_find(Cache *cache, Digest key, CacheEntry *entry) {
    pthread_mutex_lock(&cache->lock);
    CacheEntry **slot = tfind(&(CacheEntry){.key = key}, &cache->tree, compare);
    if (slot)
        *entry = **slot;
    pthread_mutex_unlock(&cache->lock);
    return slot != NULL;
}

void hn_cache_add(Cache *cache, const CacheEntry *entry) {
    pthread_mutex_lock(&cache->lock);
    remember(cache, entry);
    if (cache->file && entry->input_count <= MOST_INPUTS) {
        fprintf(cache->file, VERSION " %" PRIx64 " %" PRIx64 " %x %" PRIx64, entry->key.low, entry->key.high,
                (unsigned)entry->finding, (uint64_t)ceil(entry->seconds * 1000));
        for (uint32_t i = 0; i < entry->input_count; i++)
            fprintf(cache->file, " %" PRIx64, entry->inputs[i]);
        fputs(".\n", cache->file);
        fflush(cache->file);
    }
    pthread_mutex_unlock(&cache->lock);
}
