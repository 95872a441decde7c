// The signs that each opcode needs, and the casts that give it them. See opt/values/signs.h.
#include "opt/values/signs.h"

#include "opt/analysis/stand_in.h"

enum { FIRST = 1, SECOND = 2, FIRST_TWO = 3, ALL_THREE = 7 };

#define SIGNED_AND_UNSIGNED(signed_op, unsigned_op, of_result, of_operands)                                  \
    [ALU_##signed_op] = {SIGN_SIGNED, of_result, of_operands},                                               \
    [ALU_##unsigned_op] = {SIGN_UNSIGNED, of_result, of_operands}

const SignNeeds hn_sign_needs[ALU_COUNT] = {
    SIGNED_AND_UNSIGNED(IDIV, UDIV, true, FIRST_TWO),
    SIGNED_AND_UNSIGNED(IMOD, UMOD, true, FIRST_TWO),
    SIGNED_AND_UNSIGNED(IMIN, UMIN, true, FIRST_TWO),
    SIGNED_AND_UNSIGNED(IMAX, UMAX, true, FIRST_TWO),
    SIGNED_AND_UNSIGNED(ICLAMP, UCLAMP, true, ALL_THREE),
    SIGNED_AND_UNSIGNED(ILT, ULT, false, FIRST_TWO),
    SIGNED_AND_UNSIGNED(IGE, UGE, false, FIRST_TWO),
    SIGNED_AND_UNSIGNED(ISHR, USHR, true, FIRST),
    SIGNED_AND_UNSIGNED(IBITFIELD_EXTRACT, UBITFIELD_EXTRACT, true, FIRST),
    SIGNED_AND_UNSIGNED(IFIND_MSB, UFIND_MSB, true, FIRST),
    SIGNED_AND_UNSIGNED(I2I8, U2U8, true, FIRST),
    SIGNED_AND_UNSIGNED(I2I16, U2U16, true, FIRST),
    SIGNED_AND_UNSIGNED(I2I32, U2U32, true, FIRST),
    SIGNED_AND_UNSIGNED(I2I64, U2U64, true, FIRST),
    SIGNED_AND_UNSIGNED(I2F16, U2F16, false, FIRST),
    SIGNED_AND_UNSIGNED(I2F32, U2F32, false, FIRST),
    SIGNED_AND_UNSIGNED(I2F64, U2F64, false, FIRST),
    SIGNED_AND_UNSIGNED(F2I8, F2U8, true, 0),
    SIGNED_AND_UNSIGNED(F2I16, F2U16, true, 0),
    SIGNED_AND_UNSIGNED(F2I32, F2U32, true, 0),
    SIGNED_AND_UNSIGNED(F2I64, F2U64, true, 0),
    [ALU_IREM] = {SIGN_SIGNED, true, FIRST_TWO},
    [ALU_IABS] = {SIGN_SIGNED, true, FIRST},
    [ALU_ISIGN] = {SIGN_SIGNED, true, FIRST},
    [ALU_LDEXP] = {SIGN_SIGNED, false, SECOND},
    [ALU_ISHL] = {SIGN_SHARED, true, FIRST},
    [ALU_BITFIELD_INSERT] = {SIGN_SHARED, true, FIRST_TWO},
    [ALU_BITFIELD_REVERSE] = {SIGN_SHARED, true, FIRST},
    [ALU_BIT_COUNT] = {SIGN_SHARED, true, FIRST},
    [ALU_FIND_LSB] = {SIGN_SHARED, true, FIRST},
};

// A conversion to fewer bits only drops some. And a type that can only be stored cannot be cast.
static bool is_exempt(const Module *m, const Inst *inst, unsigned operand) {
    Shape from = ir_shape(m, inst->args[operand]);
    Shape to = type_shape(m, inst->type);
    return (to.base != BASE_FLOAT && to.bits > 1 && to.bits < from.bits) || from.bits == 1 ||
           !type_is_plain(m, ir_type(m, inst->args[operand]));
}

bool hn_operand_sign_is_free(const Module *m, const Inst *inst, unsigned operand) {
    if (ir_op_info(m, inst->op)->properties & OP_MOVES_BITS)
        return false;
    return !(sign_needs(inst->op).of_operands >> operand & 1) || is_exempt(m, inst, operand);
}

bool hn_result_sign_is_free(const Module *m, const Inst *inst) {
    return !(ir_op_info(m, inst->op)->properties & OP_MOVES_BITS) && !sign_needs(inst->op).of_result &&
           may_change_sign(inst);
}

static Ref type_with_sign(Module *m, Ref type, BaseType sign) {
    Shape shape = type_shape(m, type);
    return hn_type_numeric(m, sign, shape.bits, shape.components);
}

static BaseType wanted_sign(const Module *m, const Inst *inst, Sign sign) {
    if (sign != SIGN_SHARED)
        return sign == SIGN_SIGNED ? BASE_INT : BASE_UINT;
    // Casting the result is usually better than casting an operand, since many users take either sign. The
    // exception is an operand that can be cast for nothing.
    unsigned first_op = ir_op(m, left_source(inst));
    bool casts_freely = op_is_constant(first_op) || first_op == SpvOpBitcast;
    return (BaseType)(casts_freely ? type_shape(m, inst->type) : ir_shape(m, left_source(inst))).base;
}

Ref hn_with_right_signs(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    SignNeeds needs = sign_needs(inst->op);
    if (needs.sign == SIGN_ANY)
        return NO_REF;
    BaseType sign = wanted_sign(m, inst, (Sign)needs.sign);
    bool recasts_result =
        needs.of_result && type_shape(m, inst->type).base != sign && type_is_plain(m, inst->type);
    bool is_wrong = recasts_result;
    Ref sources[MAX_SOURCES];
    for (unsigned i = 0; i < inst->arg_count; i++) {
        sources[i] = inst->args[i];
        if (needs.of_operands >> i & 1 && ir_shape(m, sources[i]).base != sign && !is_exempt(m, inst, i)) {
            sources[i] = hn_ir_coerce(m, sources[i], type_with_sign(m, ir_type(m, sources[i]), sign));
            is_wrong = true;
        }
    }
    if (!is_wrong)
        return NO_REF;
    Ref type = recasts_result ? type_with_sign(m, inst->type, sign) : inst->type;
    unsigned flags = recasts_result ? inst->flags & ~(unsigned)FLAG_RELAXED : inst->flags;
    return hn_ir_coerce(m, hn_ir_alu(m, inst->op - OP_FIRST_ALU, type, flags, sources), inst->type);
}
