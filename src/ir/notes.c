// The blocks of memory behind side tables, which a module lends to one pass after another. See ir/notes.h.
#include "ir/notes.h"

// A map's new memory is zeroed, which means empty.
static void fit(Module *m, NoteBlock *block) {
    size_t size = m->inst_capacity * block->entry_size;
    if (size > block->size) {
        block->entries = hn_arena_resize(&m->arena, block->entries, size);
        if (block->is_map)
            memset((char *)block->entries + block->size, 0, size - block->size);
        block->size = size;
    }
    memcpy(block->borrower, &block->entries, sizeof block->entries);
}

// A block that has held a RefMap is lent only for maps: what a NOTES table left in it could look like a
// current stamp.
void hn_notes_take(Module *m, void *borrower, size_t entry_size, bool is_map) {
    NoteBlock *block = m->note_blocks;
    for (; block->entries && (block->borrower || block->is_map != is_map); block++)
        if (block == m->note_blocks + MAX_NOTE_BLOCKS - 1)
            hn_fail(m->arena.failure, HONE_ERROR_INTERNAL, "internal error: too many side tables are in use");
    block->borrower = borrower;
    block->entry_size = entry_size;
    block->is_map = is_map;
    fit(m, block);
}

void hn_notes_give_back(Module *m, const void *borrower) {
    NoteBlock *block = m->note_blocks;
    while (block->borrower != borrower)
        block++;
    block->borrower = NULL;
}

bool hn_notes_are_on_loan(const Module *m) {
    for (const NoteBlock *block = m->note_blocks; block < m->note_blocks + MAX_NOTE_BLOCKS; block++)
        if (block->borrower)
            return true;
    return false;
}

void hn_notes_grow(Module *m) {
    for (NoteBlock *block = m->note_blocks; block < m->note_blocks + MAX_NOTE_BLOCKS; block++)
        if (block->borrower)
            fit(m, block);
}

void hn_map_clear(Module *m, RefMap *map) {
    if (m->map_stamp == UINT32_MAX)
        hn_fail(m->arena.failure, HONE_ERROR_LIMIT, "the module has been through too many passes");
    map->stamp = ++m->map_stamp;
}
