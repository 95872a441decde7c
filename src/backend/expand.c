// Turns the arithmetic that the optimiser only carries into ALU opcodes, so that rules can lower it: what has
// two results, a matrix, a decoration, or an operand of an unusual width. No rule could match these.
//
//     %r = IAddCarry %a, %b     =>     %r = CompositeConstruct (iadd %a, %b), (uadd_carry %a, %b)
#include "backend/lowering.h"

static Ref both_results(Module *m, const Inst *inst, Ref first, Ref second) {
    Ref members[] = {first, second};
    for (uint32_t i = 0; i < COUNT_OF(members); i++)
        members[i] = hn_ir_coerce(m, members[i], hn_type_member(m, inst->type, i));
    return hn_ir_emit(m, SpvOpCompositeConstruct, inst->type, members, COUNT_OF(members));
}

static Ref wide_arithmetic(Module *m, const Inst *inst, unsigned low_op, unsigned high_op) {
    Ref low = calculate2(integer_calculator(m), low_op, left_source(inst), right_source(inst));
    Ref high = calculate2(integer_calculator(m), high_op, left_source(inst), right_source(inst));
    return both_results(m, inst, low, high);
}

// Modf and Frexp, whose second result goes through `pointer` if there is one.
static Ref parts_of_float(Calculator c, const Inst *inst, Ref x, Ref pointer, bool is_modf) {
    Module *m = c.m;
    Ref second = calculate1(c, is_modf ? ALU_FTRUNC : ALU_FREXP_EXP, x);
    Ref first = is_modf ? calculate2(c, ALU_FSUB, x, second) : calculate1(c, ALU_FREXP_SIG, x);
    Ref type = pointer ? ir_pointee(m, pointer) : hn_type_member(m, inst->type, 1);
    second = hn_ir_coerce(m, hn_change_width(c, second, type_shape(m, type).bits, true), type);
    if (!pointer)
        return both_results(m, inst, first, second);
    hn_ir_store(m, pointer, second);
    return first;
}

static Ref refracted(Calculator c, Ref incident, Ref normal, Ref given_ratio) {
    Ref ratio = hn_change_width(c, given_ratio, ir_shape(c.m, incident).bits, false);
    Ref one = hn_float_like(c.m, ratio, 1), zero = hn_float_like(c.m, ratio, 0);
    Ref cosine = hn_calculate_dot(c, normal, incident);
    Ref sine_squared = calculate2(c, ALU_FSUB, one, calculate2(c, ALU_FMUL, cosine, cosine));
    Ref k = calculate2(c, ALU_FSUB, one,
                       calculate2(c, ALU_FMUL, calculate2(c, ALU_FMUL, ratio, ratio), sine_squared));
    Ref bend = calculate2(c, ALU_FMUL, ratio, cosine);
    bend = calculate2(c, ALU_FADD, bend, calculate1(c, ALU_FSQRT, k));
    Ref straight = calculate2(c, ALU_FMUL, ratio, incident);
    Ref bent = calculate2(c, ALU_FSUB, straight, calculate2(c, ALU_FMUL, bend, normal));
    return hn_calculate(c, ALU_BCSEL, calculate2(c, ALU_FLT, k, zero), zero, bent);
}

static Ref facing_forward(Calculator c, Ref normal, Ref incident, Ref reference) {
    Ref zero = hn_float_like(c.m, normal, 0);
    Ref faces = calculate2(c, ALU_FLT, hn_calculate_dot(c, reference, incident), zero);
    return hn_calculate(c, ALU_BCSEL, faces, normal, calculate1(c, ALU_FNEG, normal));
}

// The opcodes of geometry are for vectors.
static Ref scalar_geometry(Calculator c, uint32_t number, Ref x, Ref y) {
    switch (number) {
    case GLSLstd450Length: return calculate1(c, ALU_FABS, x);
    case GLSLstd450Distance: return calculate1(c, ALU_FABS, calculate2(c, ALU_FSUB, x, y));
    case GLSLstd450Normalize: return calculate1(c, ALU_FSIGN, x);
    case GLSLstd450Reflect: {
        Ref along = calculate2(c, ALU_FMUL, y, x);
        return calculate2(c, ALU_FSUB, x, calculate2(c, ALU_FMUL, calculate2(c, ALU_FADD, along, along), y));
    }
    default: return NO_REF;
    }
}

static Ref expand_glsl(Module *m, const Inst *inst, bool only_memory) {
    Calculator c = calculator_like(m, inst);
    Ref operands[3] = {NO_REF};
    for (unsigned i = 0; i < COUNT_OF(operands) && EXT_INST_OPERANDS + i < inst->arg_count; i++)
        operands[i] = inst->args[EXT_INST_OPERANDS + i];
    Ref x = operands[0], y = operands[1], z = operands[2];
    uint32_t number = ext_inst_number(inst);
    if (only_memory && number != GLSLstd450Modf && number != GLSLstd450Frexp)
        return NO_REF;
    switch (number) {
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct: return parts_of_float(c, inst, x, y, true);
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: return parts_of_float(c, inst, x, y, false);
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse: return hn_expand_matrix(m, inst);
    case GLSLstd450Refract: return refracted(c, x, y, z);
    case GLSLstd450FaceForward: return facing_forward(c, x, y, z);
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32: return hn_ir_emit(m, SpvOpBitcast, inst->type, &x, 1);
    case GLSLstd450Ldexp: return calculate2(c, ALU_LDEXP, x, hn_change_width(c, y, 32, true));
    default: return ir_shape(m, x).components == 1 ? scalar_geometry(c, number, x, y) : NO_REF;
    }
}

static Ref dot_factor(Module *m, Ref packed, unsigned i, unsigned bits, bool is_signed) {
    Calculator c = integer_calculator(m);
    Ref part = ir_shape(m, packed).components > 1
                   ? hn_ir_extract(m, packed, i)
                   : calculate2(c, is_signed ? ALU_EXTRACT_I8 : ALU_EXTRACT_U8, packed, hn_const_uint(m, i));
    return hn_change_width(c, part, bits, is_signed);
}

// A scalar operand holds four bytes.
static Ref integer_dot(Module *m, const Inst *inst) {
    Calculator c = integer_calculator(m);
    bool saturates = inst->op >= SpvOpSDotAccSat;
    unsigned kind = inst->op - (saturates ? SpvOpSDotAccSat - SpvOpSDot : 0);
    unsigned bits = type_shape(m, inst->type).bits, length = ir_shape(m, left_source(inst)).components;
    Ref total = hn_const_null(m, inst->type);
    for (unsigned i = 0; i < (length > 1 ? length : 4); i++) {
        Ref left = dot_factor(m, left_source(inst), i, bits, kind != SpvOpUDot);
        Ref right = dot_factor(m, right_source(inst), i, bits, kind == SpvOpSDot);
        total = calculate2(c, ALU_IADD, total, calculate2(c, ALU_IMUL, left, right));
    }
    unsigned add = kind == SpvOpUDot ? ALU_UADD_SAT : ALU_IADD_SAT;
    return saturates ? calculate2(c, add, total, inst->args[RIGHT_SOURCE + 1]) : total;
}

// NO_REF for a direction that no opcode rounds in.
static Ref rounded_conversion(Module *m, Ref ref) {
    uint32_t mode = hn_decoration_value(m, ref, NO_MEMBER, SpvDecorationFPRoundingMode, SpvFPRoundingModeRTE);
    const Inst *inst = ir_at(m, ref);
    if (ir_shape(m, ref).bits != 16 || (mode != SpvFPRoundingModeRTE && mode != SpvFPRoundingModeRTZ))
        return NO_REF;
    return calculate1(calculator_like(m, inst), mode == SpvFPRoundingModeRTE ? ALU_F2F16_RTNE : ALU_F2F16_RTZ,
                      only_source(inst));
}

static Ref expand_core(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    switch (inst->op) {
    case SpvOpIAddCarry: return wide_arithmetic(m, inst, ALU_IADD, ALU_UADD_CARRY);
    case SpvOpISubBorrow: return wide_arithmetic(m, inst, ALU_ISUB, ALU_USUB_BORROW);
    case SpvOpUMulExtended: return wide_arithmetic(m, inst, ALU_IMUL, ALU_UMUL_HIGH);
    case SpvOpSMulExtended: return wide_arithmetic(m, inst, ALU_IMUL, ALU_IMUL_HIGH);
    case SpvOpFConvert: return rounded_conversion(m, ref);
    case SpvOpBitCount: {
        Ref count = calculate1(integer_calculator(m), ALU_BIT_COUNT, only_source(inst));
        return hn_change_width(integer_calculator(m), count, ir_shape(m, ref).bits, false);
    }
    default:
        return inst->op >= SpvOpSDot && inst->op <= SpvOpSUDotAccSat ? integer_dot(m, inst)
                                                                     : hn_expand_matrix(m, inst);
    }
}

// The reader has not lifted it because of a decoration, such as NoSignedWrap, or the width of a count.
static bool lift_anyway(Module *m, Ref ref) {
    Inst *inst = ir_at(m, ref);
    if (!ir_shape(m, ref).bits || ir_is_decorated(m, ref, SpvDecorationFPRoundingMode))
        return false;
    bool shifts = inst->op >= SpvOpShiftRightLogical && inst->op <= SpvOpShiftLeftLogical;
    bool has_field = inst->op >= SpvOpBitFieldInsert && inst->op <= SpvOpBitFieldUExtract;
    for (unsigned i = inst->arg_count - (has_field ? 2U : shifts); i < inst->arg_count; i++)
        ir_set_arg(m, inst, i, hn_change_width(integer_calculator(m), inst->args[i], 32, false));
    unsigned flags = inst->flags & (FLAG_PRECISE | FLAG_NON_UNIFORM);
    if (!hn_lift(m, ref))
        return false;
    inst->flags |= flags;
    return true;
}

// The selector becomes the position of its case, from 1.
static void narrow_switch(Module *m, Ref head) {
    Calculator c = integer_calculator(m);
    Ref selector = switch_selector(ir_at(m, head)), chosen = hn_const_uint(m, 0);
    uint32_t position = 0;
    FOR_EACH_ARM (m, arm, head) {
        for (unsigned i = 0; i < case_value_count(ir_at(m, arm)); i++) {
            Ref value = hn_integer_like(m, selector, case_value(ir_at(m, arm), i));
            Ref matches = calculate2(c, ALU_IEQ, selector, value);
            chosen = hn_calculate(c, ALU_BCSEL, matches, hn_const_uint(m, ++position), chosen);
            set_case_value(ir_at(m, arm), i, position);
        }
    }
    ir_set_arg(m, ir_at(m, head), SWITCH_SELECTOR, chosen);
}

static void spell_out_copy(Module *m, Ref copy) {
    const Inst *inst = ir_at(m, copy);
    Ref load = hn_ir_load(m, copy_source(inst));
    Ref store = hn_ir_store(m, copy_target(inst), load);
    if (inst->literal_count && memory_operand_mask(inst) & ~(uint32_t)SpvMemoryAccessAlignedMask)
        ir_at(m, load)->flags = ir_at(m, store)->flags = FLAG_PINNED;
    ir_remove(m, copy);
}

// As opposed to those that hone only carries, such as bfloat16 and cooperative matrices.
static bool has_ordinary_numbers(const Module *m, const Inst *inst) {
    for (unsigned i = 0; i <= inst->arg_count; i++) {
        Ref type = i < inst->arg_count ? ir_type(m, inst->args[i]) : inst->type;
        if (ir_op(m, type) == SpvOpTypeMatrix)
            type = type_element(m, type);
        if (type && !type_shape(m, type).bits && ir_op(m, type) != SpvOpTypeStruct &&
            !type_is_pointer(m, type))
            return false;
    }
    return true;
}

static bool expand_inst(const Optimizer *o, Ref ref) {
    Module *m = o->m;
    const Inst *inst = ir_at(m, ref);
    bool only_memory = !lowers(o, HONE_LOWER_SCALARS | HONE_LOWER_OPERATIONS);
    bool is_glsl = inst->op == SpvOpExtInst && ir_import_kind(m, ext_inst_set(inst)) == IMPORT_GLSL;
    if (inst->op == OP_SWITCH && lowers(o, HONE_LOWER_INT64) &&
        is_int64(ir_shape(m, switch_selector(inst)))) {
        narrow_switch(m, ref);
        return true;
    }
    if (inst->op == SpvOpCopyMemory && lowers(o, LOWERS_MEMORY) &&
        type_is_pointer(m, ir_type(m, copy_source(inst))) &&
        type_is_pointer(m, ir_type(m, copy_target(inst)))) {
        spell_out_copy(m, ref);
        return true;
    }
    if (inst->op >= OP_INTRINSIC || (only_memory && !is_glsl) || !has_ordinary_numbers(m, inst))
        return false;
    if (!only_memory && lift_anyway(m, ref))
        return true;
    Ref value = is_glsl ? expand_glsl(m, inst, only_memory) : expand_core(m, ref);
    if (value)
        hn_ir_replace(m, ref, hn_ir_coerce(m, value, inst->type));
    return value;
}

static Outcome expand_function(Optimizer *o, Ref function) {
    Module *m = o->m;
    bool changed = false;
    FOR_EACH_INST (m, ref, function) {
        ir_resolve_args(m, ir_at(m, ref));
        ir_set_cursor(m, ref);
        changed |= expand_inst(o, ref);
    }
    return unsettled_if(changed);
}

const Pass hn_expand_pass = {.name = "expand", .on_function = expand_function, .keeps = HAS_NO_TEMPORARIES};
