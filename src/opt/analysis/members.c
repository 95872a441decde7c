// Pointing to, and loading, a member of what was loaded whole.
#include "opt/analysis/pointers.h"

enum { SIZE_LIMIT = 1 << 12, ADDRESS_BYTES = 8, MAX_MEMBERS_SEARCHED = 256 };

Ref hn_type_along(const Module *m, Ref type, const uint32_t *path, unsigned depth) {
    for (unsigned i = 0; type && i < depth; i++)
        type = path[i] < hn_type_length(m, type) ? hn_type_member(m, type, path[i]) : NO_REF;
    return type;
}

typedef struct Extent {
    uint32_t vectors, scalar_bytes;
} Extent;

// A type can name another many times over, so the search is cut short.
static Extent extent_of(const Module *m, Ref type, unsigned *budget) {
    const Inst *inst = ir_at(m, type);
    if (inst->shape.bits)
        return (Extent){1, inst->shape.bits / 8U};
    if (!*budget)
        return (Extent){SIZE_LIMIT, 0};
    --*budget;
    if (inst->op == SpvOpTypeArray || inst->op == SpvOpTypeMatrix) {
        Extent element = extent_of(m, element_type(inst), budget);
        uint32_t length = hn_type_length(m, type);
        uint64_t vectors = (uint64_t)element.vectors * (length ? length : SIZE_LIMIT);
        return (Extent){(uint32_t)MIN(vectors, SIZE_LIMIT), element.scalar_bytes};
    }
    if (inst->op != SpvOpTypeStruct)
        return (Extent){1, ADDRESS_BYTES};
    Extent total = {0};
    for (unsigned i = 0; i < inst->arg_count; i++) {
        Extent member = extent_of(m, inst->args[i], budget);
        total = (Extent){MIN(total.vectors + member.vectors, SIZE_LIMIT),
                         MAX(total.scalar_bytes, member.scalar_bytes)};
    }
    return total;
}

uint32_t hn_vectors_in(const Module *m, Ref type) {
    unsigned budget = MAX_MEMBERS_SEARCHED;
    return extent_of(m, type, &budget).vectors;
}

Ref hn_point_to_member(Module *m, Ref pointer, const uint32_t *path, unsigned depth) {
    if (!depth)
        return pointer;
    Ref *args = ARENA_RAW(&m->scratch, Ref, CHAIN_INDICES + depth);
    args[CHAIN_BASE] = pointer;
    for (unsigned i = 0; i < depth; i++)
        args[CHAIN_INDICES + i] =
            m->index_type ? hn_const_scalar(m, m->index_type, path[i]) : hn_const_uint(m, path[i]);
    Ref member = hn_type_along(m, ir_pointee(m, pointer), path, depth);
    Ref chain = hn_ir_emit(m, SpvOpAccessChain, hn_type_pointer(m, ir_storage_class(m, pointer), member),
                           args, CHAIN_INDICES + depth);
    ir_at(m, chain)->flags = ir_at(m, pointer)->flags & FLAG_NON_UNIFORM;
    hn_merge_chain(m, chain);
    return chain;
}

static uint32_t scalar_bytes_in(const Module *m, Ref type) {
    unsigned budget = MAX_MEMBERS_SEARCHED;
    return MAX(extent_of(m, type, &budget).scalar_bytes, 1);
}

static void set_alignment(Module *m, Ref load, uint32_t bytes) {
    uint32_t *literals = inst_literals(hn_ir_resize(m, load, 1, MEMORY_OPERAND_ALIGNMENT + 1));
    literals[MEMORY_OPERAND_MASK] = SpvMemoryAccessAlignedMask;
    literals[MEMORY_OPERAND_ALIGNMENT] = bytes;
}

void hn_align_as_scalars(Module *m, Ref load) {
    set_alignment(m, load, scalar_bytes_in(m, ir_type(m, load)));
}

void hn_align_as_member(Module *m, Ref load, const Inst *whole, const uint32_t *path, unsigned depth) {
    if (!whole->literal_count || !(memory_operand_mask(whole) & SpvMemoryAccessAlignedMask))
        return;
    uint32_t offsets = memory_operand_alignment(whole); // ORed together
    Ref type = whole->type;
    for (unsigned i = 0; i < depth; type = hn_type_member(m, type, path[i++])) {
        if (ir_op(m, type) == SpvOpTypeStruct)
            offsets |= hn_decoration_value(m, type, path[i], SpvDecorationOffset, 1);
        else if (ir_op(m, type) == SpvOpTypeArray)
            offsets |= path[i] * hn_decoration_value(m, type, NO_MEMBER, SpvDecorationArrayStride, 1);
        else
            offsets |= 1;
    }
    set_alignment(m, load, MAX(offsets & -offsets, scalar_bytes_in(m, type)));
}
