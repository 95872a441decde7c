// An arena owns memory that is freed all at once. Allocation never returns NULL: it fails through
// `failure`, which each API call points at its own.
#ifndef HONE_BASE_ARENA_H
#define HONE_BASE_ARENA_H

#include <stdbool.h>
#include <string.h>

#include "base/failure.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// Our ASan builds leave a gap after each allocation, and let ASan see which bytes of a chunk are in use.
#ifdef HONE_POISON_ARENAS
#include <sanitizer/asan_interface.h>
enum { ARENA_GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
enum { ARENA_GAP = 0 };
#endif

typedef struct ArenaBlock ArenaBlock;

// Memory that an arena uses before it asks its allocator, and that it never frees. It is aligned as malloc's
// is.
typedef struct Loan {
    char *memory;
    size_t size;
} Loan;

// All zeros but for `failure` is an empty arena on the C library's allocator.
typedef struct Arena {
    Failure *failure;
    hone_allocator allocator;
    ArenaBlock *blocks;
    char *cursor;
    size_t room, chunk_size;
    Loan loan;
} Arena;

void *hn_reallocate(const hone_allocator *allocator, void *memory, size_t size);

void *hn_arena_refill(Arena *arena, size_t size);
void hn_arena_free(Arena *arena);

// For an empty arena. It asks its allocator for nothing until the loan is used up.
void hn_arena_lend(Arena *arena, Loan loan);

// Empties the arena. It keeps its loan, or without one its newest chunk, to use again.
void hn_arena_reset(Arena *arena);

// A block of its own, which can grow without leaving its old copy behind. `block` may be NULL.
void *hn_arena_resize(Arena *arena, void *block, size_t size);

// Memory from the arena's allocator that outlives it, for the caller of an API function. A NUL follows it.
void *hn_buffer_allocate(const Arena *arena, hone_buffer *buffer, size_t size);

// A NUL-terminated copy.
char *hn_arena_string(Arena *arena, const char *text, size_t length);

static inline size_t arena_footprint(size_t size) {
    return (size + ARENA_GAP + 7) & ~(size_t)7;
}

// Whether so much can be allocated without asking the allocator, and so without failing.
static inline bool arena_has_room(const Arena *arena, size_t size) {
    return arena_footprint(size) < arena->room;
}

// Uninitialised, and aligned to 8 bytes.
static inline void *arena_alloc(Arena *arena, size_t size) {
    size_t taken = arena_footprint(size);
    void *memory = arena->cursor;
    if (arena_has_room(arena, size)) {
        arena->cursor += taken;
        arena->room -= taken;
    } else {
        memory = hn_arena_refill(arena, taken);
    }
    ASAN_POISON_MEMORY_REGION(memory, taken);
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

static inline void *arena_zeroed(Arena *arena, size_t size) {
    return memset(arena_alloc(arena, size), 0, size);
}

#define ARENA_NEW(arena, Type, count) ((Type *)arena_zeroed(arena, sizeof(Type) * (size_t)(count)))
#define ARENA_RAW(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

// A growing array in an arena; all zeros is empty. Pushing moves the items, so `item` must not push too.
#define VECTOR(Type)                                                                                         \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        uint32_t count, capacity;                                                                            \
    }

void *hn_vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size);

// Makes room for `extra` more items.
#define VECTOR_RESERVE(arena, vector, extra)                                                                 \
    ((size_t)(vector).count + (extra) > (vector).capacity                                                    \
         ? (void)((vector).items = hn_vector_grow(arena, (vector).items, &(vector).capacity,                 \
                                                  (size_t)(vector).count + (extra), sizeof *(vector).items)) \
         : (void)0)

#define VECTOR_PUSH(arena, vector, ...)                                                                      \
    (VECTOR_RESERVE(arena, vector, 1), (vector).items[(vector).count] = (__VA_ARGS__), (void)(vector).count++)

// The vector must not be empty. Saying so here quiets the static analyser, and lets UBSan check it.
static inline uint32_t vector_last_index(uint32_t count) {
    if (!count)
        UNREACHABLE();
    return count - 1;
}

#define VECTOR_LAST(vector) ((vector).items[vector_last_index((vector).count)])
#define VECTOR_POP(vector) ((vector).items[(vector).count = vector_last_index((vector).count)])

typedef VECTOR(uint32_t) Words;

#endif
