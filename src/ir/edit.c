// Making, resizing and replacing instructions. See ir/edit.h.
#include "generated/alu_ops.h"
#include "ir/ir.h"

void hn_ir_fail_operands(const Module *m) {
    hn_fail(m->arena.failure, HONE_ERROR_LIMIT, "an instruction is past the limit of %d operands",
            MAX_OPERANDS);
}

Ref hn_ir_new(Module *m, unsigned op, Ref type, size_t arg_count, size_t literal_count) {
    return ir_new(m, op, type, arg_count, literal_count);
}

Ref hn_ir_emit_with(Module *m, unsigned op, Ref type, const Ref *args, size_t arg_count,
                    const uint32_t *literals, size_t literal_count) {
    Ref ref = ir_new(m, op, type, arg_count, literal_count);
    uint32_t *operands = ir_at(m, ref)->args;
    for (size_t i = 0; i < arg_count; i++) {
        operands[i] = args[i];
        ir_at(m, args[i])->uses++;
    }
    for (size_t i = 0; i < literal_count; i++)
        operands[arg_count + i] = literals[i];
    ir_link_before(m, m->cursor, ref, ref);
    return ref;
}

Ref hn_ir_emit(Module *m, unsigned op, Ref type, const Ref *args, size_t arg_count) {
    return hn_ir_emit_with(m, op, type, args, arg_count, NULL, 0);
}

Ref hn_ir_alu(Module *m, unsigned alu_index, Ref type, unsigned flags, const Ref *sources) {
    unsigned op = OP_ALU(alu_index);
    switch (alu_index) {
    case ALU_MOV: return sources[0];
    case ALU_VEC2:
    case ALU_VEC3:
    case ALU_VEC4:
    case ALU_VEC5:
    case ALU_VEC8:
    case ALU_VEC16:
        op = SpvOpCompositeConstruct;
        flags &= FLAG_RELAXED | FLAG_NON_UNIFORM;
        break;
    default: break;
    }
    Ref ref = hn_ir_emit(m, op, type, sources, m->ops->ops[alu_index].source_count);
    ir_at(m, ref)->flags = flags & ~(unsigned)FLAG_SETTLED;
    return ref;
}

Ref hn_ir_load(Module *m, Ref pointer) {
    return hn_ir_emit(m, SpvOpLoad, ir_pointee(m, pointer), &pointer, 1);
}

Ref hn_ir_store(Module *m, Ref pointer, Ref value) {
    return hn_ir_emit(m, SpvOpStore, NO_REF, REFS(pointer, value));
}

unsigned hn_width_of_sources(const Module *m, const OpInfo *info, Ref type, const Ref *sources) {
    if (!info->result.bits)
        return type_shape(m, type).bits;
    for (unsigned i = 0; i < info->source_count; i++)
        if (!info->sources[i].bits)
            return ir_shape(m, sources[i]).bits;
    return 0;
}

unsigned hn_alu_width(const Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    return hn_width_of_sources(m, ir_op_info(m, inst->op), inst->type, inst->args);
}

unsigned hn_default_permissions(const Module *m, Ref ref) {
    return hn_permissions_of_types(m, ir_type(m, ref), ir_type(m, left_source(ir_at(m, ref))));
}

unsigned hn_permissions_of_types(const Module *m, Ref result, Ref source) {
    Ref type = ir_op(m, result) == SpvOpTypeMatrix ? type_element(m, result) : result;
    Shape shapes[] = {type_shape(m, type), type_shape(m, source)};
    unsigned permissions = FLAG_PERMISSIONS;
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (shapes[i].base == BASE_FLOAT)
            permissions &= m->floats.defaults[float_width_index(shapes[i].bits)];
    return permissions;
}

Ref hn_ir_extract(Module *m, Ref composite, uint32_t index) {
    if (ir_op(m, composite) == SpvOpConstantComposite && index < ir_at(m, composite)->arg_count)
        return ir_arg(m, composite, index);
    Ref type = hn_type_member(m, ir_type(m, composite), index);
    return hn_ir_emit_with(m, SpvOpCompositeExtract, type, &composite, 1, &index, 1);
}

Ref hn_ir_splat(Module *m, Ref scalar, unsigned components) {
    if (components == 1)
        return scalar;
    Shape shape = ir_shape(m, scalar);
    Ref type = hn_type_numeric(m, shape.base, shape.bits, components);
    Ref lanes[MAX_COMPONENTS];
    for (unsigned i = 0; i < components; i++)
        lanes[i] = scalar;
    if (ir_op(m, scalar) == SpvOpConstant)
        return hn_ir_intern(m, SpvOpConstantComposite, type, lanes, components, NULL, 0);
    return hn_ir_emit(m, SpvOpCompositeConstruct, type, lanes, components);
}

Ref hn_ir_coerce(Module *m, Ref value, Ref type) {
    if (ir_type(m, value) == type)
        return value;
    if (ir_op(m, value) == SpvOpBitcast) {
        Ref source = ir_resolve(m, only_source(ir_at(m, value)));
        if (ir_type(m, source) == type)
            return source;
    }
    uint64_t lanes[MAX_COMPONENTS];
    if (ir_shape(m, value).bits == type_shape(m, type).bits && hn_const_lanes(m, value, lanes))
        return hn_const_from_lanes(m, type, lanes);
    Ref cast = hn_ir_emit(m, SpvOpBitcast, type, &value, 1);
    ir_at(m, cast)->flags = ir_at(m, value)->flags & FLAG_NON_UNIFORM;
    return cast;
}

Inst *hn_ir_resize(Module *m, Ref ref, size_t arg_count, size_t literal_count) {
    Inst *old = ir_at(m, ref);
    Inst *inst = old;
    if (arg_count + literal_count > old->room) {
        inst = m->insts[ref] = inst_allocate(m, arg_count + literal_count);
        memcpy(inst, old, sizeof *old + MIN(old->arg_count, arg_count) * sizeof(Ref));
        inst->room = (uint16_t)(arg_count + literal_count);
    }
    memmove(inst->args + arg_count, inst_literals(old), MIN(old->literal_count, literal_count) * sizeof(Ref));
    inst->arg_count = (uint16_t)arg_count;
    inst->literal_count = (uint16_t)literal_count;
    if (inst != old)
        ASAN_POISON_MEMORY_REGION(old, sizeof *old + old->room * sizeof(Ref));
    return inst;
}

Ref *hn_ir_resize_args(Module *m, Ref ref, size_t arg_count) {
    return hn_ir_resize(m, ref, arg_count, ir_at(m, ref)->literal_count)->args;
}

void hn_ir_replace(Module *m, Ref ref, Ref value) {
    Inst *inst = ir_at(m, ref);
    // NonUniform passes to the replacement, which is the same value and so differs between invocations too.
    if (inst->flags & FLAG_NON_UNIFORM && !ir_has(m, value, FLAG_GLOBAL))
        ir_at(m, value)->flags |= FLAG_NON_UNIFORM;
    ir_at(m, value)->uses += inst->uses;
    if (!(inst->flags & FLAG_GLOBAL))
        ir_remove(m, ref);
    inst->op = OP_REPLACED;
    inst->replacement = value;
}

void hn_ir_resolve_from(Module *m, Ref first) {
    for (Ref ref = first; ref; ref = ir_next(m, ref))
        ir_resolve_args(m, ir_at(m, ref));
}
