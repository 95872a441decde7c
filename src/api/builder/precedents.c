// The builder's quick way. Most calls repeat an opcode on types that it has had before, and then follow that
// precedent with no checking or inference. That cannot fail, so it needs no setjmp, which would be much of
// its time.
//
// Once the module's chunk is nearly full, these instructions go in a slab. An arena's chunks must stay where
// they are, but the slab can grow, and be cut to size at the end: between two calls, only the module's table
// points into it.
#include "api/builder/builder.h"

enum { LEFT_IN_CHUNK = 8 << 10, FIRST_SLAB = 16 << 10, LARGEST_TRIMMED = 128 << 10 };

static void resize_slab(Module *m, Slab *slab, size_t size) {
    uintptr_t old = (uintptr_t)slab->memory;
    slab->memory = hn_arena_resize(&m->arena, slab->memory, size);
    slab->size = size;
    slab->first = old ? slab->first : m->inst_count;
    for (Ref ref = slab->first; old != (uintptr_t)slab->memory && ref < m->inst_count; ref++) {
        size_t offset = (uintptr_t)m->insts[ref] - old;
        if (offset < slab->used)
            m->insts[ref] = (Inst *)(void *)(slab->memory + offset);
    }
}

// A large slab is at most a fifth empty, and stays so. The C library goes by the blocks that it gets back to
// decide which it keeps, so cutting one would cost the next module a fault for every page.
void hn_builder_trim_slab(hone_builder *b) {
    if (b->slab.used && b->slab.size <= LARGEST_TRIMMED)
        resize_slab(b->m, &b->slab, b->slab.used);
}

static inline bool has_room(const hone_builder *b) {
    return arena_has_room(&b->m->arena, LEFT_IN_CHUNK) ||
           b->slab.size - b->slab.used >= inst_size(SHORT_SOURCES);
}

static inline Inst *take_room(hone_builder *b, size_t size) {
    if (arena_has_room(&b->m->arena, LEFT_IN_CHUNK))
        return arena_alloc(&b->m->arena, size);
    b->slab.used += size;
    return (Inst *)(void *)(b->slab.memory + b->slab.used - size);
}

static inline Precedent *precedent_for(hone_builder *b, unsigned index, Ref first_source) {
    Ref first_type = first_source < b->m->inst_count ? ir_type(b->m, first_source) : NO_REF;
    return &b->precedents[(index + first_type * 37) % PRECEDENTS];
}

static inline bool is_value_of_type(const Module *m, Ref source, Ref type) {
    return source < m->inst_count && ir_type(m, source) == type && ir_op(m, source) != SpvOpFunction;
}

static void set_precedent(const Module *m, Precedent *precedent, Ref ref, unsigned op, const Ref *sources) {
    const Inst *inst = ir_at(m, ref);
    if (inst->op != op || memcmp(inst->args, sources, inst->arg_count * sizeof *sources) != 0)
        return;
    *precedent = (Precedent){.op = inst->op, .flags = (uint16_t)inst->flags, .type = inst->type};
    for (unsigned i = 0; i < inst->arg_count; i++)
        precedent->source_types[i] = ir_type(m, sources[i]);
}

static NOINLINE hone_value build_afresh(hone_builder *b, Ref x, Ref y, Ref z, Ref w,
                                        volatile unsigned index) {
    BUILD_CALL(b, 0);
    const Ref sources[] = {x, y, z, w};
    b->call = hn_builtin_ops.ops[index].name;
    Ref ref = hn_builder_alu(b, index, sources);
    set_precedent(b->m, precedent_for(b, index, x), ref, OP_ALU(index), sources);
    if (!has_room(b))
        resize_slab(b->m, &b->slab, MAX(b->slab.size * 5 / 4, FIRST_SLAB));
    return ref;
}

static ALWAYS_INLINE hone_value build(hone_builder *b, unsigned count, Ref x, Ref y, Ref z, Ref w,
                                      unsigned alu_index) {
    if (!b || b->failure.status != HONE_OK)
        return 0;
    const Precedent *precedent = precedent_for(b, alu_index, x);
    const Ref *types = precedent->source_types;
    Module *m = b->m;
    bool follows = precedent->op == OP_ALU(alu_index) && is_value_of_type(m, x, types[0]) &&
                   (count < 2 || is_value_of_type(m, y, types[1])) &&
                   (count < 3 || is_value_of_type(m, z, types[2])) &&
                   (count < 4 || is_value_of_type(m, w, types[3]));
    if (!follows || !b->cursor || m->inst_count == m->inst_capacity || !has_room(b))
        return build_afresh(b, x, y, z, w, alu_index);

    Inst *inst = take_room(b, inst_size(count > USUAL_OPERANDS ? SHORT_SOURCES : USUAL_OPERANDS));
    Inst *next = ir_at(m, b->cursor);
    *inst = (Inst){.op = precedent->op,
                   .arg_count = (uint16_t)count,
                   .room = (uint16_t)count,
                   .flags = precedent->flags,
                   .type = precedent->type,
                   .prev = next->prev,
                   .next = b->cursor,
                   .place = next->place};
    inst->args[0] = x;
    inst->args[1] = y;
    if (count > USUAL_OPERANDS) {
        inst->args[2] = z;
        inst->args[3] = w;
    }
    m->insts[m->inst_count] = inst;
    return next->prev = ir_at(m, inst->prev)->next = m->inst_count++;
}

hone_value hn_build_alu1(hone_builder *b, Ref x, unsigned alu_index) {
    return build(b, 1, x, NO_REF, NO_REF, NO_REF, alu_index);
}

hone_value hn_build_alu2(hone_builder *b, Ref x, Ref y, unsigned alu_index) {
    return build(b, 2, x, y, NO_REF, NO_REF, alu_index);
}

hone_value hn_build_alu3(hone_builder *b, Ref x, Ref y, Ref z, unsigned alu_index) {
    return build(b, 3, x, y, z, NO_REF, alu_index);
}

hone_value hn_build_alu4(hone_builder *b, Ref x, Ref y, Ref z, Ref w, unsigned alu_index) {
    return build(b, 4, x, y, z, w, alu_index);
}
