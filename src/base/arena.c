// Small allocations are cut from chunks, and the arena keeps a list of its blocks to free them. See
// base/arena.h.
#include "base/arena.h"

#include <stdlib.h>

enum { FIRST_CHUNK = 32 << 10, LARGEST_CHUNK = 256 << 10, FIRST_VECTOR_CAPACITY = 16 };

struct ArenaBlock {
    ArenaBlock *previous, *next;
    size_t size_in_chunk; // 0 if it came straight from the allocator; otherwise it is in no list
    size_t padding;       // keeps the allocator's alignment
};

void *hn_reallocate(const hone_allocator *allocator, void *memory, size_t size) {
    if (allocator->reallocate)
        return allocator->reallocate(allocator->user, memory, size);
    if (size)
        return realloc(memory, size);
    free(memory);
    return NULL;
}

static void *resize_own_block(Arena *arena, void *block, size_t size) {
    ArenaBlock *old = block ? (ArenaBlock *)block - 1 : NULL;
    ArenaBlock *moved =
        size < SIZE_MAX / 2 ? hn_reallocate(&arena->allocator, old, sizeof *old + size) : NULL;
    if (!moved)
        hn_fail(arena->failure, HONE_ERROR_OUT_OF_MEMORY, "out of memory");
    if (!block)
        *moved = (ArenaBlock){.next = arena->blocks};
    if (moved->next)
        moved->next->previous = moved;
    *(moved->previous ? &moved->previous->next : &arena->blocks) = moved;
    return moved + 1;
}

// A block that lies in the loan is copied, and its old place abandoned: a loan has room to spare.
void *hn_arena_resize(Arena *arena, void *block, size_t size) {
    size_t old_size = block ? ((ArenaBlock *)block - 1)->size_in_chunk : 0;
    if (block && !old_size)
        return resize_own_block(arena, block, size);
    void *moved;
    if (arena->loan.size && size && size < arena->room / 2) {
        ArenaBlock *header = arena_alloc(arena, sizeof *header + size);
        header->size_in_chunk = size;
        moved = header + 1;
    } else {
        moved = resize_own_block(arena, NULL, size);
    }
    if (block) {
        memcpy(moved, block, MIN(old_size, size));
        ASAN_POISON_MEMORY_REGION(block, old_size);
    }
    return moved;
}

void hn_arena_lend(Arena *arena, Loan loan) {
    arena->loan = loan;
    arena->cursor = loan.memory;
    arena->room = loan.size;
    arena->chunk_size = MIN(loan.size, LARGEST_CHUNK);
    ASAN_POISON_MEMORY_REGION(loan.memory, loan.size);
}

void *hn_arena_refill(Arena *arena, size_t size) {
    size_t chunk_size = MAX(MIN(arena->chunk_size * 2, LARGEST_CHUNK), FIRST_CHUNK);
    if (size > chunk_size / 2)
        return resize_own_block(arena, NULL, size);
    char *chunk = resize_own_block(arena, NULL, chunk_size);
    arena->chunk_size = chunk_size;
    arena->cursor = chunk + size;
    arena->room = chunk_size - size;
    ASAN_POISON_MEMORY_REGION(arena->cursor, arena->room);
    return chunk;
}

static void free_blocks_except(Arena *arena, ArenaBlock *kept) {
    for (ArenaBlock *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        if (block != kept)
            hn_reallocate(&arena->allocator, block, 0);
    }
    arena->blocks = kept;
}

void hn_arena_free(Arena *arena) {
    free_blocks_except(arena, NULL);
    ASAN_UNPOISON_MEMORY_REGION(arena->loan.memory, arena->loan.size);
    hn_arena_lend(arena, (Loan){0});
}

void hn_arena_reset(Arena *arena) {
    if (arena->loan.size) {
        free_blocks_except(arena, NULL);
        hn_arena_lend(arena, arena->loan);
        return;
    }
    if (!arena->cursor) {
        hn_arena_free(arena);
        return;
    }
    arena->cursor -= arena->chunk_size - arena->room;
    arena->room = arena->chunk_size;
    ASAN_POISON_MEMORY_REGION(arena->cursor, arena->room);
    ArenaBlock *kept = (ArenaBlock *)(void *)arena->cursor - 1;
    if (kept->previous || kept->next)
        free_blocks_except(arena, kept);
    *kept = (ArenaBlock){0};
}

void *hn_buffer_allocate(const Arena *arena, hone_buffer *buffer, size_t size) {
    char *data = hn_reallocate(&arena->allocator, NULL, size + 1);
    if (!data)
        hn_fail(arena->failure, HONE_ERROR_OUT_OF_MEMORY, "out of memory");
    data[size] = '\0';
    *buffer = (hone_buffer){data, size, arena->allocator};
    return data;
}

char *hn_arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

void *hn_vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    if (needed > INT32_MAX / item_size)
        hn_fail(arena->failure, HONE_ERROR_LIMIT, "a table has grown past the limit of 2 GiB");
    size_t grown = MAX(needed, MAX((size_t)*capacity * 2, FIRST_VECTOR_CAPACITY));
    void *moved = arena_alloc(arena, grown * item_size);
    if (items)
        memcpy(moved, items, *capacity * item_size);
    *capacity = (uint32_t)grown;
    return moved;
}
