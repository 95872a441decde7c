// The file is a log, a line an entry, and a later line beats an earlier one. Each is appended in one write,
// so a run that is interrupted keeps what it found. A line that is cut short or of another version is
// skipped.
#include "prove/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/files.h"
#include "platform/threads.h"

#define MARK "hone-proof-"
// Changes with the meaning of a digest, and with any fix to an encoding or a lemma.
#define VERSION MARK "2"

// A line has a few fields beside its inputs, each of 16 digits and a space at most.
enum { MOST_INPUTS = 1024, LONGEST_LINE = 17 * (MOST_INPUTS + 8), BUCKET_COUNT = 1 << 14 };

typedef struct Stored {
    CacheEntry entry;
    struct Stored *older; // in its bucket
    uint64_t inputs[];
} Stored;

struct Cache {
    Lock lock;
    FILE *file;
    Stored *buckets[BUCKET_COUNT];
};

static Stored **bucket_of(Cache *cache, Digest key) {
    return &cache->buckets[key.low % BUCKET_COUNT];
}

// Without memory an entry is only forgotten.
static void remember(Cache *cache, const CacheEntry *entry) {
    Stored *stored = malloc(sizeof *stored + entry->input_count * sizeof *entry->inputs);
    if (!stored)
        return;
    *stored = (Stored){*entry, *bucket_of(cache, entry->key)};
    stored->entry.inputs = stored->inputs;
    for (uint32_t i = 0; i < entry->input_count; i++)
        stored->inputs[i] = entry->inputs[i];
    *bucket_of(cache, entry->key) = stored;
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
    char line[LONGEST_LINE];
    bool is_cache = true;
    for (bool first = true; is_cache && fgets(line, sizeof line, cache->file); first = false) {
        is_cache = !first || strncmp(line, MARK, strlen(MARK)) == 0;
        read_line(cache, line);
    }
    return is_cache;
}

Cache *hn_cache_open(const char *path, const char **problem) {
    Cache *cache = calloc(1, sizeof *cache);
    if (!cache || (path && !(cache->file = hn_open_file(path, "a+")))) {
        *problem = strerror(errno);
        free(cache);
        return NULL;
    }
    cache->lock = (Lock)LOCK_INIT;
    if (path && !read_file(cache)) {
        *problem = "not a cache of proofs";
        hn_cache_close(cache);
        return NULL;
    }
    return cache;
}

void hn_cache_close(Cache *cache) {
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        for (Stored *stored = cache->buckets[i], *older; stored; stored = older) {
            older = stored->older;
            free(stored);
        }
    if (cache->file)
        fclose(cache->file);
    free(cache);
}

bool hn_cache_find(Cache *cache, Digest key, CacheEntry *entry) {
    hn_lock(&cache->lock);
    const Stored *stored = *bucket_of(cache, key);
    while (stored && memcmp(&stored->entry.key, &key, sizeof key) != 0)
        stored = stored->older;
    if (stored)
        *entry = stored->entry;
    hn_unlock(&cache->lock);
    return stored != NULL;
}

void hn_cache_add(Cache *cache, const CacheEntry *entry) {
    hn_lock(&cache->lock);
    remember(cache, entry);
    if (cache->file && entry->input_count <= MOST_INPUTS) {
        fprintf(cache->file, VERSION " %" PRIx64 " %" PRIx64 " %x %" PRIx64, entry->key.low, entry->key.high,
                (unsigned)entry->finding, (uint64_t)ceil(entry->seconds * 1000));
        for (uint32_t i = 0; i < entry->input_count; i++)
            fprintf(cache->file, " %" PRIx64, entry->inputs[i]);
        fputs(".\n", cache->file);
        fflush(cache->file);
    }
    hn_unlock(&cache->lock);
}
