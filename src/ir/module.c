// A module's lifetime and storage, and its capabilities.
#include "ir/ir.h"
#include "ir/notes.h"

enum { FIRST_CAPACITY = 256, MAX_INSTRUCTIONS = 1 << 25, ALL_WIDTHS = 8 | 16 | 32 | 64 };

static Module *allocate_module(Failure *failure, const hone_allocator *allocator, Loan loan,
                               const Module *contents) {
    Arena arena = {.failure = failure, .allocator = *allocator};
    Arena scratch = arena;
    if (loan.size) {
        size_t scratch_size = loan.size / 4 & ~(size_t)63;
        hn_arena_lend(&scratch, (Loan){loan.memory, scratch_size});
        hn_arena_lend(&arena, (Loan){loan.memory + scratch_size, loan.size - scratch_size});
    }
    Module *m = ARENA_RAW(&arena, Module, 1);
    *m = *contents;
    memset(m->note_blocks, 0, sizeof m->note_blocks);
    m->twin = (Twin){0};
    m->arena = arena;
    m->scratch = scratch;
    return m;
}

void hn_module_create(Failure *failure, const hone_allocator *allocator, Module **made) {
    hn_module_create_in(failure, allocator, (Loan){0}, made);
}

void hn_module_create_in(Failure *failure, const hone_allocator *allocator, Loan loan, Module **made) {
    static const Module empty = {
        .ops = &hn_builtin_ops,
        .floats.defaults = {FLAG_PERMISSIONS, FLAG_PERMISSIONS, FLAG_PERMISSIONS},
        .int_widths = ALL_WIDTHS,
        .float_widths = ALL_WIDTHS,
    };
    Module *m = *made = allocate_module(failure, allocator, loan, &empty);
    // Entry 0 of each table means "none".
    VECTOR_PUSH(&m->arena, m->places, (Place){0});
    VECTOR_PUSH(&m->arena, m->annotations, (Annotation){0});
    hn_ir_new(m, SpvOpNop, NO_REF, 0, 0);
    ir_at(m, NO_REF)->flags = FLAG_GLOBAL;
}

static void *copy_of(Module *m, const void *items, size_t size) {
    void *copy = arena_alloc(&m->arena, size);
    return size ? memcpy(copy, items, size) : copy;
}

#define OWN_VECTOR(m, vector)                                                                                \
    ((vector).items = copy_of(m, (vector).items, (vector).count * sizeof *(vector).items),                   \
     (vector).capacity = (vector).count)

void hn_module_copy_lists(Failure *failure, const Module *original, Loan loan, Module **made) {
    Module *m = *made = allocate_module(failure, &original->arena.allocator, loan, original);
    m->insts = NULL;
    m->interned = NULL;
    m->inst_count = m->inst_capacity = m->interned_count = m->interned_capacity = 0;
    m->first_annotation = (Words){0};
    OWN_VECTOR(m, m->globals);
    OWN_VECTOR(m, m->functions);
    OWN_VECTOR(m, m->places);
    OWN_VECTOR(m, m->annotations);
}

void hn_module_copy(Failure *failure, const Module *original, Loan loan, Module **made) {
    hn_module_copy_lists(failure, original, loan, made);
    Module *m = *made;
    m->inst_capacity = original->inst_count * 2;
    m->insts = hn_arena_resize(&m->arena, NULL, m->inst_capacity * sizeof(Inst *));
    for (; m->inst_count < original->inst_count; m->inst_count++) {
        const Inst *inst = ir_at(original, m->inst_count);
        m->insts[m->inst_count] = copy_of(m, inst, inst_size(inst->room));
    }
    m->interned = copy_of(m, original->interned, original->interned_capacity * sizeof(Ref));
    m->interned_count = original->interned_count;
    m->interned_capacity = original->interned_capacity;
    m->first_annotation = original->first_annotation;
    OWN_VECTOR(m, m->first_annotation);
}

void hn_module_drop_twin(Module *m) {
    hn_module_destroy(m->twin.module);
    m->twin.module = NULL;
}

void hn_module_destroy(Module *m) {
    if (!m)
        return;
    hn_module_drop_twin(m);
    hn_arena_free(&m->scratch);
    Arena arena = m->arena;
    hn_arena_free(&arena);
}

void hn_module_check_usable(Failure *failure, const Module *m, bool may_have_builder) {
    if (!m)
        hn_fail(failure, HONE_ERROR_USAGE, "the module is NULL");
    if (m->builder_count && !may_have_builder)
        hn_fail(failure, HONE_ERROR_USAGE, "the module has a builder; call hone_builder_finish first");
    if (m->is_spoilt)
        hn_fail(failure, HONE_ERROR_USAGE, "an earlier error has left the module fit only to be freed");
    if (m->has_left_ssa && !may_have_builder)
        hn_fail(failure, HONE_ERROR_USAGE, "the module has left SSA, so it can only be walked and printed");
}

void hn_ir_reserve(Module *m, size_t extra_insts) {
    size_t needed = m->inst_count + extra_insts;
    if (needed <= m->inst_capacity)
        return;
    if (needed > MAX_INSTRUCTIONS)
        hn_fail(m->arena.failure, HONE_ERROR_LIMIT, "the module is past the limit of %d instructions",
                MAX_INSTRUCTIONS);
    size_t capacity = MAX(needed, MAX((size_t)m->inst_capacity * 3 / 2, FIRST_CAPACITY));
#ifdef HONE_MOVING_NOTES // each new instruction moves the side tables, so ASan sees an entry kept across it
    if (m->inst_count < HONE_MOVING_NOTES)
        capacity = m->inst_count + 1;
#endif
    m->insts = hn_arena_resize(&m->arena, m->insts, capacity * sizeof(Inst *));
    m->inst_capacity = (uint32_t)capacity;
    hn_notes_grow(m);
}

void hn_ir_shrink(Module *m) {
    m->insts = hn_arena_resize(&m->arena, m->insts, m->inst_count * sizeof(Inst *));
    m->inst_capacity = m->inst_count;
}

void hn_require_capability(Module *m, uint32_t capability) {
    hn_ir_intern(m, SpvOpCapability, NO_REF, NULL, 0, &capability, 1);
}

void hn_require_width(Module *m, BaseType base, unsigned bits) {
    if (hn_can_compute_in(m, base, bits))
        return;
    if (base == BASE_FLOAT) {
        hn_require_capability(m, bits == 16 ? SpvCapabilityFloat16 : SpvCapabilityFloat64);
        m->float_widths |= (uint8_t)bits;
    } else {
        hn_require_capability(m, bits == 8    ? SpvCapabilityInt8
                                 : bits == 16 ? SpvCapabilityInt16
                                              : SpvCapabilityInt64);
        m->int_widths |= (uint8_t)bits;
    }
    hn_redescribe_types(m);
}

static Ref intern_string(Module *m, unsigned op, const char *text) {
    size_t length = strlen(text);
    size_t word_count = length / sizeof(uint32_t) + 1;
    uint32_t *words = ARENA_NEW(&m->scratch, uint32_t, word_count);
    memcpy(words, text, length + 1);
    return hn_ir_intern(m, op, NO_REF, NULL, 0, words, word_count);
}

void hn_require_extension(Module *m, const char *name) {
    intern_string(m, SpvOpExtension, name);
}

Ref hn_require_import(Module *m, const char *name) {
    return intern_string(m, SpvOpExtInstImport, name);
}
