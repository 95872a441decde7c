#include "opt/analysis/pointers.h"

#include "generated/alu_ops.h"

bool hn_is_volatile_access(const Module *m, const Inst *access) {
    if (access->flags & FLAG_PINNED)
        return true;
    const Inst *root = ir_at(m, pointer_root(m, access->args[0]));
    return root->op == SpvOpVariable ? root->flags & FLAG_VOLATILE : m->has_volatile;
}

void hn_merge_chain(Module *m, Ref chain) {
    const Inst base = *ir_at(m, ir_arg(m, chain, 0));
    if (!op_is_chain(base.op))
        return;
    m->slots[ir_arg(m, chain, 0)].uses -= m->slots[ir_arg(m, chain, 0)].uses != 0;
    unsigned index_count = ir_at(m, chain)->arg_count - 1U;
    Ref *args = hn_ir_resize_args(m, chain, base.arg_count + index_count);
    memmove(args + base.arg_count, args + 1, index_count * sizeof *args);
    for (unsigned i = 0; i < base.arg_count; i++)
        m->slots[args[i] = base.args[i]].uses++;
    Inst *inst = ir_at(m, chain);
    inst->flags |= base.flags & FLAG_NON_UNIFORM;
    if (base.op != inst->op)
        inst->op = SpvOpAccessChain;
}

static Ref member_at(const Module *m, Ref type, Ref index) {
    return hn_type_member(m, type, ir_op(m, index) == SpvOpConstant ? (uint32_t)const_bits(m, index) : 0);
}

Ref hn_chain_type(const Module *m, Ref chain, unsigned end) {
    Ref type = type_pointee(m, ir_type(m, ir_arg(m, chain, 0)));
    for (unsigned i = 1; i < end; i++)
        type = member_at(m, type, ir_arg(m, chain, i));
    return type;
}

bool hn_chain_is_fixed(const Module *m, Ref chain, unsigned first, unsigned end) {
    Ref type = hn_chain_type(m, chain, first);
    for (unsigned i = first; i < end; i++) {
        Ref index = ir_arg(m, chain, i);
        if (ir_op(m, index) != SpvOpConstant || const_bits(m, index) >= hn_type_length(m, type))
            return false;
        type = member_at(m, type, index);
    }
    return true;
}

void hn_rebase_chain(Module *m, Ref chain, Ref base, unsigned skipped) {
    Inst *inst = ir_at(m, chain);
    unsigned count = inst->arg_count - skipped;
    inst->args += skipped;
    inst->arg_count = (uint16_t)count;
    inst->args[0] = base;
    Ref type = hn_type_pointer(m, type_storage_class(m, ir_type(m, base)), type_pointee(m, inst->type));
    ir_at(m, chain)->type = type;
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
        return (Sum){NO_REF, inst->args[0]};
    for (unsigned i = 0; inst->op == OP_ALU(ALU_IADD) && i < 2; i++)
        if (ir_op(m, inst->args[i]) == SpvOpConstant)
            return (Sum){inst->args[1 - i], (uint32_t)const_bits(m, inst->args[i])};
    return (Sum){index, 0};
}

static bool are_distinct_objects(const Module *m, Space space, Ref a, Ref b) {
    // Applications do bind one buffer twice, whatever the decorations say; shared blocks alias by design.
    if (space == SPACE_OTHER || (space == SPACE_WORKGROUP && hn_find_decoration(m, a, SpvDecorationAliased)))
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
        if (i == 0 && space == SPACE_OTHER &&
            ir_op(m, type_pointee(m, ir_type(m, a.root))) != SpvOpTypeStruct)
            return MAY_OVERLAP;
        Sum index_a = as_sum(m, a.indices[i]);
        Sum index_b = as_sum(m, b.indices[i]);
        if (index_a.base == index_b.base && index_a.offset != index_b.offset)
            return APART;
        is_exact = false;
    }
    return !is_exact ? MAY_OVERLAP : a.count == b.count ? SAME : a.count < b.count ? CONTAINS : INSIDE;
}
