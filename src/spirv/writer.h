// What the parts of the writer share. Ids are given out on first use, so they are dense, and a declaration is
// written only if it has one.
#ifndef HONE_SPIRV_WRITER_H
#define HONE_SPIRV_WRITER_H

#include "ir/control.h"
#include "ir/grammar.h"
#include "spirv/words.h"

typedef enum Section {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS,
    SECTION_MODES,
    SECTION_SOURCES,
    SECTION_NAMES,
    SECTION_PROCESSES,
    SECTION_DECORATIONS,
    SECTION_GROUPS,
    SECTION_GROUP_USES,
    SECTION_DECLARATIONS,
    SECTION_IMPORTED_FUNCTIONS,
    SECTION_FUNCTIONS,
    SECTION_TRAILING,
    SECTION_COUNT
} Section;

typedef struct Writer {
    Module *m;
    Words sections[SECTION_COUNT];
    Words *out;    // the section being written
    uint32_t *ids; // by reference
    // Of a label, the last edge to it, as an index from 1. Of a value that is bound to its block, the block
    // that has it last.
    NOTES(uint32_t) last_edge, last_block;
    uint32_t bound;
    Words unvisited; // declarations and functions that have an id, but whose operands may have none
    VECTOR(bool) is_id;
    Ref glsl;
    bool has_fast_math; // FPFastMathMode may be written
    bool has_deferred;  // it has put off a value that is bound to its block

    uint32_t block; // the label of the one being written
    uint32_t place;
    Place written_place;
} Writer;

static inline uint32_t id_of(Writer *w, Ref ref) {
    if (!w->ids[ref]) {
        w->ids[ref] = w->bound++;
        if (ir_has(w->m, ref, FLAG_GLOBAL))
            w->unvisited.items[w->unvisited.count++] = ref;
    }
    return w->ids[ref];
}

// Appends an instruction, and returns where its operands go.
static inline uint32_t *put_in(Writer *w, Words *section, unsigned op, size_t operand_count) {
    if (operand_count >= 0xFFFF)
        hn_fail(w->m->arena.failure, HONE_ERROR_LIMIT,
                "an instruction is past SPIR-V's limit of 65535 words");
    VECTOR_RESERVE(&w->m->scratch, *section, operand_count + 1);
    uint32_t *words = section->items + section->count;
    section->count += (uint32_t)operand_count + 1;
    *words = (uint32_t)(operand_count + 1) << SpvWordCountShift | op;
    return words + 1;
}

static inline uint32_t *put(Writer *w, unsigned op, size_t operand_count) {
    return put_in(w, w->out, op, operand_count);
}

static inline void put_words(Writer *w, unsigned op, const uint32_t *operands, size_t count) {
    memcpy(put(w, op, count), operands, count * sizeof *operands);
}

static inline void put_words_in(Writer *w, Section section, unsigned op, const uint32_t *operands,
                                size_t count) {
    memcpy(put_in(w, &w->sections[section], op, count), operands, count * sizeof *operands);
}

// write_inst.c
// Any code but that of ir/control.h, with its names and decorations.
void hn_write_inst(Writer *w, Ref ref);
void hn_write_declaration(Writer *w, Ref ref);
void hn_write_annotations(Writer *w, Ref ref);
// Writes those of the operands that have to be made in this block.
void hn_write_deferred_operands(Writer *w, const Inst *user);
void hn_write_phi_annotations(Writer *w, Ref phi);
void hn_write_line(Writer *w, Ref line);
void hn_write_new_place(Writer *w, uint32_t place);
// Of an OpConstantComposite.
bool hn_is_written_as_null(const Module *m, const Inst *inst);

static inline void write_place(Writer *w, Ref ref) {
    if (ir_at(w->m, ref)->place != w->place)
        hn_write_new_place(w, ir_at(w->m, ref)->place);
}

// write_run.c: writes as many instructions as it can, perhaps none, and returns the next.
Ref hn_write_run(Writer *w, Ref ref);

// write_debug.c
// Whether the operand of an extended instruction needs no id: it is written as a literal, or it is a function
// or variable that debug information names only if something else needs it.
bool hn_operand_is_weak(const Module *m, const Inst *inst, unsigned operand);
void hn_write_ext_inst(Writer *w, const Inst *inst, uint32_t id);

// write_flow.c
void hn_write_function(Writer *w, Ref function);

// write_trim.c
// Once all else has been written.
void hn_trim_capabilities(Writer *w);

// write_canonical.c
// `shifted` has written the same module with every id one higher.
void hn_canonicalize_ids(Writer *w, const Writer *shifted);

#endif
