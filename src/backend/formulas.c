// Short ways for the lowering passes to write arithmetic.
#include "backend/lowering.h"
#include "base/float_bits.h"

Ref hn_calculate(Calculator c, unsigned alu_index, Ref x, Ref y, Ref z) {
    Module *m = c.m;
    const OpInfo *info = &m->ops->ops[alu_index];
    Ref sources[] = {x, y, z};
    unsigned components = info->result.components;
    if (!components) {
        components =
            MAX(ir_shape(m, x).components, MAX(ir_shape(m, y).components, ir_shape(m, z).components));
        for (size_t i = 0; i < COUNT_OF(sources); i++)
            if (ir_shape(m, sources[i]).components == 1)
                sources[i] = hn_ir_splat(m, sources[i], components);
    }
    Shape shape = ir_shape(m, alu_index == ALU_BCSEL ? y : x);
    if (info->result.bits)
        shape = (Shape){info->result.base, info->result.bits, 1};
    hn_require_width(m, (BaseType)shape.base, shape.bits);
    Ref type = hn_type_numeric(m, (BaseType)shape.base, shape.bits, components);
    if (alu_index == ALU_BCSEL)
        sources[SELECT_IF_FALSE] = hn_ir_coerce(m, sources[SELECT_IF_FALSE], type);
    bool has_domain = info->properties & (OP_MAY_BE_POISON | OP_MAY_BE_UNDEFINED);
    return hn_ir_alu(m, alu_index, type, c.flags | (has_domain ? 0 : FLAG_IN_DOMAIN), sources);
}

Ref hn_calculate_dot(Calculator c, Ref x, Ref y) {
    static const uint16_t by_length[MAX_COMPONENTS + 1] = {
        [1] = ALU_FMUL,  [2] = ALU_FDOT2, [3] = ALU_FDOT3,  [4] = ALU_FDOT4,
        [5] = ALU_FDOT5, [8] = ALU_FDOT8, [16] = ALU_FDOT16};
    unsigned length = ir_shape(c.m, x).components;
    if (!by_length[length])
        hn_fail(c.m->arena.failure, HONE_ERROR_UNSUPPORTED, "a product of %u components cannot be lowered",
                length);
    return calculate2(c, by_length[length], x, y);
}

Ref hn_change_width(Calculator c, Ref value, unsigned bits, bool is_signed) {
    static const uint16_t conversions[][WIDTH_COUNT] = {
        [BASE_INT] = {0, ALU_I2I8, ALU_I2I16, ALU_I2I32, ALU_I2I64},
        [BASE_UINT] = {0, ALU_U2U8, ALU_U2U16, ALU_U2U32, ALU_U2U64},
        [BASE_FLOAT] = {0, 0, ALU_F2F16, ALU_F2F32, ALU_F2F64}};
    Shape shape = ir_shape(c.m, value);
    BaseType base = shape.base == BASE_FLOAT ? BASE_FLOAT : is_signed ? BASE_INT : BASE_UINT;
    return shape.bits == bits ? value : calculate1(c, conversions[base][width_index(bits)], value);
}

Ref hn_integer_like(Module *m, Ref model, uint64_t bits) {
    Shape shape = ir_shape(m, model);
    return hn_const_scalar(m, hn_type_numeric(m, (BaseType)shape.base, shape.bits, 1), bits);
}

Ref hn_float_like(Module *m, Ref model, double value) {
    return hn_integer_like(m, model, hn_float_from_double(value, ir_shape(m, model).bits, false));
}

Ref hn_word_type(Module *m, unsigned bits) {
    hn_require_width(m, BASE_UINT, bits);
    return hn_type_numeric(m, BASE_UINT, bits, 1);
}

Ref hn_half_of(Module *m, Ref value, bool is_high) {
    return calculate1(integer_calculator(m),
                      is_high ? ALU_UNPACK_64_2X32_SPLIT_Y : ALU_UNPACK_64_2X32_SPLIT_X, value);
}

Ref hn_from_halves(Module *m, Ref low, Ref high, Ref type) {
    return hn_ir_coerce(m, calculate2(integer_calculator(m), ALU_PACK_64_2X32_SPLIT, low, high), type);
}

_Static_assert((int)HONE_EFFECT_ANY == EFFECT_ANY && (int)HONE_EFFECT_PURE == EFFECT_PURE &&
                   (int)HONE_EFFECT_ANCHORED == EFFECT_ANCHORED && (int)HONE_EFFECT_READS == EFFECT_READS,
               "the public effects are the IR's");

Ref hn_emit_intrinsic(Module *m, const hone_intrinsic_info *info, Ref type, const Ref *args, size_t arg_count,
                      const uint32_t *literals, size_t literal_count) {
    size_t name_size = strlen(info->name) + 1;
    size_t own_start = INTRINSIC_NAME + (name_size + sizeof(uint32_t) - 1) / sizeof(uint32_t);
    uint32_t *words = ARENA_NEW(&m->scratch, uint32_t, own_start + literal_count);
    words[INTRINSIC_EFFECT] = info->effect;
    words[INTRINSIC_DIVERGENCE] = info->divergence;
    words[INTRINSIC_NUMBER] = info->opcode;
    words[INTRINSIC_OWN_START] = (uint32_t)own_start;
    memcpy(words + INTRINSIC_NAME, info->name, name_size);
    for (size_t i = 0; i < literal_count; i++)
        words[own_start + i] = literals[i];
    m->has_intrinsics = true;
    return hn_ir_emit_with(m, OP_INTRINSIC, type, args, arg_count, words, own_start + literal_count);
}
