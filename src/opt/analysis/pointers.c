// Merging access chains, and telling whether two pointers can overlap. See opt/analysis/pointers.h.
#include "opt/analysis/pointers.h"

#include "generated/alu_ops.h"

void hn_merge_chain(Module *m, Ref chain) {
    Ref base = chain_base(ir_at(m, chain));
    const Inst *outer = ir_at(m, base);
    if (!op_is_chain(outer->op))
        return;
    ir_drop_use(m, base);
    unsigned depth = chain_depth(ir_at(m, chain));
    Inst *inst = hn_ir_resize(m, chain, outer->arg_count + depth, 0);
    memmove(inst->args + outer->arg_count, inst->args + CHAIN_INDICES, depth * sizeof(Ref));
    for (unsigned i = 0; i < outer->arg_count; i++)
        ir_at(m, inst->args[i] = outer->args[i])->uses++;
    inst->flags |= outer->flags & FLAG_NON_UNIFORM;
    if (outer->op != inst->op)
        inst->op = SpvOpAccessChain;
}

Ref hn_chain_type(const Module *m, const Inst *chain, unsigned depth) {
    Ref type = ir_pointee(m, chain_base(chain));
    for (unsigned level = 0; level < depth; level++)
        type = hn_type_at_index(m, type, chain_index(chain, level));
    return type;
}

bool hn_chain_is_fixed(const Module *m, const Inst *chain, unsigned first, unsigned end) {
    Ref type = hn_chain_type(m, chain, first);
    for (unsigned level = first; level < end; level++) {
        Ref index = chain_index(chain, level);
        if (!is_scalar_constant(m, index) || const_bits(m, index) >= hn_type_length(m, type))
            return false;
        type = hn_type_member(m, type, (uint32_t)const_bits(m, index));
    }
    return true;
}

void hn_rebase_chain(Module *m, Inst *chain, Ref base, unsigned skipped) {
    chain->arg_count = (uint16_t)(chain->arg_count - skipped);
    memmove(chain->args, chain->args + skipped, chain->arg_count * sizeof(Ref));
    chain->args[CHAIN_BASE] = base;
    chain->type = hn_type_pointer(m, ir_storage_class(m, base), type_pointee(m, chain->type));
}

Space hn_space_of(const Module *m, Ref pointer) {
    Ref type = ir_type(m, pointer);
    switch (ir_op(m, type) == SpvOpTypePointer ? type_storage_class(m, type) : SpvStorageClassMax) {
    case SpvStorageClassFunction: return SPACE_FUNCTION;
    case SpvStorageClassPrivate: return SPACE_PRIVATE;
    case SpvStorageClassOutput: return SPACE_OUTPUT;
    case SpvStorageClassWorkgroup: return SPACE_WORKGROUP;
    case SpvStorageClassMax: return SPACE_COUNT;
    default: return SPACE_OTHER;
    }
}

// An index as `base + offset`; the base is NO_REF for a constant.
typedef struct Sum {
    Ref base;
    uint32_t offset;
} Sum;

static Sum as_sum(const Module *m, Ref index) {
    const Inst *inst = ir_at(m, index);
    if (type_shape(m, inst->type).bits != 32)
        return (Sum){index, 0};
    if (inst->op == SpvOpConstant)
        return (Sum){NO_REF, constant_low_word(inst)};
    if (inst->op == OP_ALU(ALU_IADD) && is_scalar_constant(m, left_source(inst)))
        return (Sum){right_source(inst), (uint32_t)const_bits(m, left_source(inst))};
    if (inst->op == OP_ALU(ALU_IADD) && is_scalar_constant(m, right_source(inst)))
        return (Sum){left_source(inst), (uint32_t)const_bits(m, right_source(inst))};
    return (Sum){index, 0};
}

static bool are_distinct_objects(const Module *m, Space space, Ref a, Ref b) {
    // Applications do bind one buffer twice, whatever the decorations say; shared blocks alias by design.
    if (space == SPACE_OTHER || (space == SPACE_WORKGROUP && ir_is_decorated(m, a, SpvDecorationAliased)))
        return false;
    return ir_op(m, a) == SpvOpVariable && ir_op(m, b) == SpvOpVariable;
}

Overlap hn_overlap(const Module *m, Space space, Address a, Address b) {
    if (a.root != b.root)
        return are_distinct_objects(m, space, a.root, b.root) ? APART : MAY_OVERLAP;
    bool is_exact = true;
    for (unsigned i = 0; i < MIN(a.count, b.count); i++) {
        if (a.indices[i] == b.indices[i])
            continue;
        // Two elements of an array of descriptors may be one buffer.
        if (i == 0 && space == SPACE_OTHER && ir_op(m, ir_pointee(m, a.root)) != SpvOpTypeStruct)
            return MAY_OVERLAP;
        Sum index_a = as_sum(m, a.indices[i]);
        Sum index_b = as_sum(m, b.indices[i]);
        if (index_a.base == index_b.base && index_a.offset != index_b.offset)
            return APART;
        is_exact = false;
    }
    return !is_exact ? MAY_OVERLAP : a.count == b.count ? SAME : a.count < b.count ? CONTAINS : INSIDE;
}
