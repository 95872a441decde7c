// The last walk before the writer. It gives ALU instructions the signs and scalar operands that their SPIR-V
// forms want, after which they may no longer fit their opcodes' signatures; and on its way it legalises
// indices and loops. Slot `b` counts a value's uses exactly, for those that this leaves idle.
#include "opt/passes.h"
#include "opt/values/signs.h"

enum { VERSION_1_4 = 0x10400 };

static Ref splatted_scalar(Module *m, Ref vector) {
    const Inst *inst = ir_at(m, vector);
    if ((inst->op != SpvOpCompositeConstruct && inst->op != SpvOpConstantComposite) || !inst->arg_count ||
        inst->arg_count != ir_shape(m, vector).components)
        return NO_REF;
    for (unsigned i = 1; i < inst->arg_count; i++)
        if (inst->args[i] != inst->args[0])
            return NO_REF;
    return inst->args[0];
}

static bool use_scalar(Module *m, Ref ref, unsigned operand) {
    Ref scalar = splatted_scalar(m, ir_arg(m, ref, operand));
    if (scalar)
        ir_at(m, ref)->args[operand] = scalar;
    return scalar;
}

// A bit field's offset and count are scalars in SPIR-V, so different ones need an instruction each.
static void legalize_bit_field(Module *m, Ref ref) {
    const Inst inst = *ir_at(m, ref);
    unsigned offset = inst.arg_count - 2U;
    if (splatted_scalar(m, inst.args[offset]) && splatted_scalar(m, inst.args[offset + 1])) {
        use_scalar(m, ref, offset);
        use_scalar(m, ref, offset + 1);
        return;
    }
    unsigned components = type_shape(m, inst.type).components;
    Ref lanes[MAX_COMPONENTS];
    for (unsigned lane = 0; lane < components; lane++) {
        Ref sources[MAX_SOURCES];
        for (unsigned i = 0; i < inst.arg_count; i++)
            sources[i] = hn_ir_extract(m, inst.args[i], lane);
        lanes[lane] = hn_ir_alu(m, inst.op - OP_FIRST_ALU, ir_arg(m, inst.type, 0), inst.flags, sources);
    }
    memcpy(hn_ir_resize_args(m, ref, components), lanes, components * sizeof *lanes);
    ir_at(m, ref)->op = SpvOpCompositeConstruct;
    ir_at(m, ref)->flags = 0;
}

static void use_narrow_count(Module *m, Ref shift) {
    const Inst *count = ir_at(m, ir_arg(m, shift, 1));
    if (count->op == OP_ALU(ALU_U2U32) && ir_shape(m, count->args[0]).bits < 32 &&
        ir_shape(m, count->args[0]).bits > 1)
        ir_at(m, shift)->args[1] = count->args[0];
}

// WGSL cannot negate an unsigned integer.
static void negate_by_subtracting(Module *m, Ref ref) {
    const Ref operands[] = {hn_const_null(m, ir_type(m, ref)), ir_arg(m, ref, 0)};
    memcpy(hn_ir_resize_args(m, ref, COUNT_OF(operands)), operands, sizeof operands);
    ir_at(m, ref)->op = OP_ALU(ALU_ISUB);
}

static void legalize_alu(Module *m, Ref ref) {
    ir_set_cursor(m, ref);
    Inst *inst = ir_at(m, ref);
    bool is_vector = type_shape(m, inst->type).components > 1;
    const Ref *args = inst->args;
    switch (inst->op) {
    case OP_ALU(ALU_FMUL):
        if (is_vector && !use_scalar(m, ref, 1) && splatted_scalar(m, args[0]))
            memcpy(inst->args, (const Ref[]){args[1], splatted_scalar(m, args[0])}, 2 * sizeof *args);
        break;
    case OP_ALU(ALU_INEG):
        if (type_shape(m, inst->type).base == BASE_UINT)
            negate_by_subtracting(m, ref);
        break;
    case OP_ALU(ALU_BCSEL):
        if (is_vector && m->version >= VERSION_1_4)
            use_scalar(m, ref, 0);
        break;
    case OP_ALU(ALU_BITFIELD_INSERT):
    case OP_ALU(ALU_IBITFIELD_EXTRACT):
    case OP_ALU(ALU_UBITFIELD_EXTRACT):
        if (is_vector)
            legalize_bit_field(m, ref);
        break;
    case OP_ALU(ALU_ISHL):
    case OP_ALU(ALU_ISHR):
    case OP_ALU(ALU_USHR): use_narrow_count(m, ref); break;
    default: break;
    }
}

// A splat that is still needed, of a component that nothing else needs, is one shuffle.
static void splat_to_shuffle(Module *m, Ref splat) {
    Ref scalar = splatted_scalar(m, splat);
    unsigned count = ir_at(m, splat)->arg_count;
    if (ir_op(m, scalar) != SpvOpCompositeExtract || m->slots[scalar].b != count ||
        ir_shape(m, ir_arg(m, scalar, 0)).components < 2)
        return;
    Ref *operands = ir_new_operands(m, 2 + count);
    operands[0] = operands[1] = ir_arg(m, scalar, 0);
    for (unsigned i = 0; i < count; i++)
        operands[2 + i] = ir_literals(m, scalar)[0];
    Inst *inst = ir_at(m, splat);
    inst->op = SpvOpVectorShuffle;
    inst->args = operands;
    inst->arg_count = 2;
    inst->literal_count = (uint16_t)count;
    ir_unlink(m, scalar, scalar);
}

// What a phi is given has to be there before the branch, so the writer cannot put it off.
static void pin_operands(Module *m, const Inst *edge) {
    for (unsigned i = 0; i < edge->arg_count; i++)
        if (ir_is_bound_to_block(m, ir_at(m, edge->args[i])))
            ir_at(m, edge->args[i])->flags |= FLAG_PINNED;
}

static void legalize_inst(Module *m, Ref function, Ref ref) {
    unsigned op = ir_op(m, ref);
    if (op_is_alu(op))
        legalize_alu(m, ref);
    else if (op_is_chain(op) || op == SpvOpVectorExtractDynamic || op == SpvOpVectorInsertDynamic)
        hn_legalize_indices(m, function, ref);
    else if (op == OP_EXIT || op == OP_ARM)
        pin_operands(m, ir_at(m, ref));
}

static bool is_repeat(const Module *m, Ref ref) {
    return ir_op(m, ref) == OP_EXIT && ir_op(m, exit_target(m, ref)) == OP_ARM &&
           ir_op(m, label_head(m, exit_target(m, ref))) == OP_LOOP;
}

void hn_legalize_operands(Module *m, Ref function) {
    Words suspects = {0};
    bool has_replaced = false;
    for (Ref ref = ir_next(m, function); ref; ref = ir_next(m, ref)) {
        if (has_replaced)
            ir_resolve_args(m, ir_at(m, ref));
        Ref before = ir_prev(m, ref);
        ir_set_cursor(m, ref);
        Ref recast = op_is_alu(ir_op(m, ref)) ? hn_with_right_signs(m, ref) : NO_REF;
        if (recast) {
            hn_ir_replace(m, ref, recast);
            has_replaced = true;
            ref = before;
            continue;
        }
        legalize_inst(m, function, ref);
        if (ir_op(m, ref) == SpvOpCompositeConstruct || ir_op(m, ref) == OP_ALU(ALU_U2U32))
            VECTOR_PUSH(&m->scratch, suspects, ref);
        while (before != ref) {
            const Inst *inst = ir_at(m, before = ir_next(m, before));
            m->slots[before].b = 0;
            for (unsigned i = 0; i < inst->arg_count; i++)
                m->slots[inst->args[i]].b++;
        }
        if (is_repeat(m, ref))
            hn_legalize_loop(m, ref);
    }
    for (uint32_t i = 0; i < suspects.count; i++) {
        Ref ref = suspects.items[i];
        if (!m->slots[ref].b)
            ir_unlink(m, ref, ref);
        else if (ir_op(m, ref) == SpvOpCompositeConstruct)
            splat_to_shuffle(m, ref);
    }
}
