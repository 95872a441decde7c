// Gives ALU instructions the signs and scalar operands that their SPIR-V forms want, after which they may no
// longer fit their opcodes' signatures. Slot `b` counts a value's uses exactly, for those that this leaves
// idle.
#include "generated/alu_ops.h"
#include "opt/passes.h"

enum { VERSION_1_4 = 0x10400 };

typedef enum Signs { SIGNS_ANY, SIGNS_UNSIGNED_RESULT, SIGNS_ALL_UNSIGNED, SIGNS_OF_RESULT } Signs;

static Signs signs_of(unsigned op) {
    if (op >= OP_ALU(ALU_COUNT))
        return SIGNS_ANY;
    switch (hn_native_forms[op - OP_FIRST_ALU].plain) {
    case SpvOpUConvert:
    case SpvOpConvertFToU: return SIGNS_UNSIGNED_RESULT;
    case SpvOpUDiv:
    case SpvOpUMod: return SIGNS_ALL_UNSIGNED;
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
    case SpvOpBitReverse:
    case SpvOpSelect: return SIGNS_OF_RESULT;
    default: return SIGNS_ANY;
    }
}

bool hn_operand_sign_matters(const Module *m, unsigned op) {
    return ir_op_info(m, op)->properties & OP_MOVES_BITS || signs_of(op) >= SIGNS_ALL_UNSIGNED;
}

bool hn_result_sign_matters(const Module *m, unsigned op) {
    return ir_op_info(m, op)->properties & OP_MOVES_BITS || signs_of(op) != SIGNS_ANY;
}

// `ref` becomes a bitcast of a copy of itself that has the new type, so that its users need not change.
static Ref retype(Module *m, Ref ref, Ref type) {
    const Inst inst = *ir_at(m, ref);
    Ref copy = hn_ir_emit(m, inst.op, type, inst.args, inst.arg_count);
    ir_at(m, copy)->flags = inst.flags;
    Inst *cast = ir_at(m, ref);
    cast->op = SpvOpBitcast;
    cast->flags &= FLAG_NON_UNIFORM;
    cast->arg_count = 1;
    cast->args[0] = copy;
    ir_set_cursor(m, copy);
    return copy;
}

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

static Ref fix_signs(Module *m, Ref ref, Signs signs) {
    Shape shape = ir_shape(m, ref);
    ir_set_cursor(m, ref);
    if (signs != SIGNS_OF_RESULT && shape.base == BASE_INT)
        ref = retype(m, ref, hn_type_numeric(m, BASE_UINT, shape.bits, shape.components));
    const Inst inst = *ir_at(m, ref);
    unsigned count = inst.op == OP_ALU(ALU_BITFIELD_INSERT) || signs == SIGNS_ALL_UNSIGNED ? 2 : 1;
    for (unsigned i = 0; i < count && signs != SIGNS_UNSIGNED_RESULT && inst.op != OP_ALU(ALU_BCSEL); i++)
        inst.args[i] = hn_ir_coerce(m, inst.args[i], inst.type);
    return ref;
}

static void use_narrow_count(Module *m, Ref shift) {
    const Inst *count = ir_at(m, ir_arg(m, shift, 1));
    if (count->op == OP_ALU(ALU_U2U32) && ir_shape(m, count->args[0]).bits < 32 &&
        ir_shape(m, count->args[0]).bits > 1)
        ir_at(m, shift)->args[1] = count->args[0];
}

static void legalize_alu(Module *m, Ref ref) {
    Signs signs = signs_of(ir_op(m, ref));
    if (signs != SIGNS_ANY)
        ref = fix_signs(m, ref, signs);
    Inst *inst = ir_at(m, ref);
    bool is_vector = type_shape(m, inst->type).components > 1;
    const Ref *args = inst->args;
    switch (inst->op) {
    case OP_ALU(ALU_FMUL):
        if (is_vector && !use_scalar(m, ref, 1) && splatted_scalar(m, args[0]))
            memcpy(inst->args, (const Ref[]){args[1], splatted_scalar(m, args[0])}, 2 * sizeof *args);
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

void hn_legalize_operands(Module *m, Ref function) {
    Words suspects = {0};
    for (Ref ref = ir_next(m, function); ref; ref = ir_next(m, ref)) {
        Ref before = ir_prev(m, ref);
        unsigned op = ir_op(m, ref);
        if (op_is_alu(op))
            legalize_alu(m, ref);
        if (op == SpvOpCompositeConstruct || op == OP_ALU(ALU_U2U32))
            VECTOR_PUSH(&m->scratch, suspects, ref);
        while (before != ref) {
            const Inst *inst = ir_at(m, before = ir_next(m, before));
            m->slots[before].b = 0;
            for (unsigned i = 0; i < inst->arg_count; i++)
                m->slots[inst->args[i]].b++;
        }
    }
    for (uint32_t i = 0; i < suspects.count; i++) {
        Ref ref = suspects.items[i];
        if (!m->slots[ref].b)
            ir_unlink(m, ref, ref);
        else if (ir_op(m, ref) == SpvOpCompositeConstruct)
            splat_to_shuffle(m, ref);
    }
}
