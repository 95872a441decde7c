// The builder's constants, and the calls that join values and take them apart.
#include "api/builder/builder.h"
#include "base/float_bits.h"

// Constants

hone_value hone_imm_bool(hone_builder *b, int value) {
    BUILD_CALL(b, 0);
    return hn_const_bool(b->m, value != 0);
}

hone_value hone_imm_int(hone_builder *b, uint32_t bits, int64_t value) {
    BUILD_CALL(b, 0);
    Ref type = hn_builder_numeric_type(b, BASE_INT, bits, 1);
    if ((value < 0 ? ~(uint64_t)value : (uint64_t)value) >> (bits - 1))
        hn_misuse(b, "%lld does not fit in %u bits", (long long)value, (unsigned)bits);
    return hn_const_scalar(b->m, type, (uint64_t)value);
}

static void check_fits(hone_builder *b, uint64_t value, unsigned bits) {
    if (value > width_mask(bits))
        hn_misuse(b, "%llu does not fit in %u bits", (unsigned long long)value, bits);
}

hone_value hone_imm_uint(hone_builder *b, uint32_t bits, uint64_t value) {
    BUILD_CALL(b, 0);
    Ref type = hn_builder_numeric_type(b, BASE_UINT, bits, 1);
    check_fits(b, value, bits);
    return hn_const_scalar(b->m, type, value);
}

hone_value hone_imm_float(hone_builder *b, uint32_t bits, double value) {
    BUILD_CALL(b, 0);
    Ref type = hn_builder_numeric_type(b, BASE_FLOAT, bits, 1);
    return hn_const_scalar(b->m, type, hn_float_from_double(value, bits, false));
}

hone_value hone_imm(hone_builder *b, hone_type type, const uint64_t *components) {
    BUILD_CALL(b, 0);
    Shape shape = type_shape(b->m, hn_checked_type(b, type, "the type"));
    if (!shape.bits || !components)
        hn_misuse(b, "an immediate needs a scalar or vector type, and its components");
    for (unsigned i = 0; i < shape.components; i++)
        check_fits(b, components[i], shape.bits);
    return hn_const_from_lanes(b->m, type, components);
}

static Ref float_constant(hone_builder *b, uint32_t bits, const double *components, size_t count) {
    hn_check_array(b, components, count, MAX_COMPONENTS, "components");
    Ref type = hn_builder_numeric_type(b, BASE_FLOAT, bits, count);
    uint64_t lanes[MAX_COMPONENTS];
    for (size_t i = 0; i < count; i++)
        lanes[i] = hn_float_from_double(components[i], bits, false);
    return hn_const_from_lanes(b->m, type, lanes);
}

hone_value hone_imm_floats(hone_builder *b, uint32_t bits, const double *components, size_t count) {
    BUILD_CALL(b, 0);
    return float_constant(b, bits, components, count);
}

static Ref declare_spec_constant(hone_builder *b, uint32_t id, Ref initial) {
    Module *m = b->m;
    if (ir_op(m, initial) != SpvOpConstant)
        hn_misuse(b, "the default is not a scalar immediate");
    for (uint32_t i = 0; i < m->globals.count; i++) {
        const uint32_t *other =
            hn_get_decoration(m, m->globals.items[i], NO_MEMBER, SpvDecorationSpecId).operands;
        if (other && *other == id)
            hn_misuse(b, "id %u is taken", (unsigned)id);
    }
    Shape shape = ir_shape(m, initial);
    uint64_t bits = const_bits(m, initial);
    if (shape.base == BASE_INT)
        bits = (uint64_t)sign_extended(bits, shape.bits);
    unsigned op = shape.bits > 1 ? SpvOpSpecConstant : bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
    size_t word_count = shape.bits > 1 ? (shape.bits + 31U) / 32 : 0;
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    Ref constant = hn_ir_new(m, op, ir_type(m, initial), 0, word_count);
    memcpy(ir_literals(m, constant), words, word_count * sizeof *words);
    ir_at(m, constant)->flags = FLAG_PINNED;
    hn_ir_declare(m, constant);
    hn_decorate(m, constant, NO_MEMBER, SpvDecorationSpecId, REFS(id));
    return constant;
}

hone_value hone_spec_constant(hone_builder *b, uint32_t id, hone_value initial) {
    BUILD_CALL(b, 0);
    return declare_spec_constant(b, id, hn_checked_number(b, initial, "the default"));
}

// Composites

Ref hn_builder_construct(hone_builder *b, Ref type, const Ref *parts, size_t count) {
    Module *m = builder_emitter(b);
    hn_check_array(b, parts, count, MAX_OPERANDS, "parts");
    if (count != hn_type_length(m, type) || !count)
        hn_misuse(b, "%s does not have %u parts", hn_type_text(b, type), (unsigned)count);
    Ref *checked = ARENA_RAW(&b->arena, Ref, count);
    bool is_constant = true, is_specialised = false;
    for (uint32_t i = 0; i < count; i++) {
        checked[i] = hn_checked_as(b, parts[i], hn_type_member(m, type, i), "a part");
        is_constant &= is_any_constant(m, checked[i]);
        is_specialised |= !op_is_constant(ir_op(m, checked[i]));
    }
    if (!is_constant)
        return hn_ir_emit(m, SpvOpCompositeConstruct, type, checked, count);
    return hn_ir_intern(m, is_specialised ? SpvOpSpecConstantComposite : SpvOpConstantComposite, type,
                        checked, count, NULL, 0);
}

hone_value hone_construct(hone_builder *b, hone_type type, const hone_value *parts, size_t count) {
    BUILD_CALL(b, 0);
    hn_checked_type(b, type, "the type");
    return count ? hn_builder_construct(b, type, parts, count) : hn_const_null(b->m, type);
}

// Vectors

Ref hn_builder_vector(hone_builder *b, const Ref *parts, size_t count) {
    Module *m = builder_emitter(b);
    if (!parts || count < 1 || count > MAX_COMPONENTS)
        hn_misuse(b, "a vector is made of 1 to %d parts", MAX_COMPONENTS);
    Shape first = ir_shape(m, hn_checked_number(b, parts[0], "a part"));
    Ref checked[MAX_COMPONENTS];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned components = ir_shape(m, hn_checked_number(b, parts[i], "a part")).components;
        checked[i] = hn_checked_as(b, parts[i],
                                   hn_builder_numeric_type(b, first.base, first.bits, components), "a part");
        length += components;
    }
    if (count == 1)
        return checked[0];
    return hn_ir_emit(m, SpvOpCompositeConstruct, hn_builder_numeric_type(b, first.base, first.bits, length),
                      checked, count);
}

hone_value hone_vector(hone_builder *b, const hone_value *parts, size_t count) {
    BUILD_CALL(b, 0);
    return hn_builder_vector(b, parts, count);
}

static Ref pick_components(hone_builder *b, Ref vector, const uint32_t *lanes, size_t count) {
    Module *m = builder_emitter(b);
    Shape shape = ir_shape(m, vector);
    for (size_t i = 0; i < count; i++)
        if (lanes[i] >= shape.components)
            hn_misuse(b, "%s has no component %u", hn_type_text(b, ir_type(m, vector)), (unsigned)lanes[i]);
    Ref type = hn_builder_numeric_type(b, shape.base, shape.bits, count);
    if (shape.components == 1)
        return hn_ir_splat(m, vector, (unsigned)count);
    if (count == 1)
        return hn_ir_extract(m, vector, lanes[0]);
    return hn_ir_emit_with(m, SpvOpVectorShuffle, type, REFS(vector, vector), lanes, count);
}

static Ref pick_part(hone_builder *b, Ref whole, uint32_t index) {
    Module *m = builder_emitter(b);
    if (ir_shape(m, whole).bits)
        return pick_components(b, whole, REFS(index));
    Ref type = hn_checked_type(b, ir_type(m, whole), "the value's type");
    if (index >= hn_type_length(m, type))
        hn_misuse(b, "%s has no part %u", hn_type_text(b, type), (unsigned)index);
    return hn_ir_extract(m, whole, index);
}

hone_value hone_channel(hone_builder *b, hone_value vector, uint32_t index) {
    BUILD_CALL(b, 0);
    return pick_part(b, hn_checked_value(b, vector, "the vector"), index);
}

hone_value hone_shuffle(hone_builder *b, hone_value vector, const uint32_t *components, size_t count) {
    BUILD_CALL(b, 0);
    static const uint32_t in_order[MAX_COMPONENTS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    hn_check_array(b, in_order, count, MAX_COMPONENTS, "components");
    return pick_components(b, hn_checked_number(b, vector, "the vector"), components ? components : in_order,
                           count);
}

static Ref pick_by_letters(hone_builder *b, Ref vector, const char *components) {
    static const char names[] = "xyzwefghijklmnop";
    size_t count = strlen(components);
    if (count > MAX_COMPONENTS || strspn(components, names) != count)
        hn_misuse(b, "'%.40s' is not up to 16 of the letters %s", components, names);
    uint32_t lanes[MAX_COMPONENTS] = {0};
    for (size_t i = 0; i < count; i++)
        lanes[i] = (uint32_t)(strchr(names, components[i]) - names);
    return pick_components(b, vector, lanes, count);
}

hone_value hone_swizzle(hone_builder *b, hone_value vector, const char *components) {
    BUILD_CALL(b, 0);
    return pick_by_letters(b, hn_checked_number(b, vector, "the vector"), components ? components : "");
}

hone_value hone_bitcast(hone_builder *b, hone_value value, hone_base base) {
    BUILD_CALL(b, 0);
    Module *m = builder_emitter(b);
    Ref ref = hn_checked_number(b, value, "the value");
    Shape shape = ir_shape(m, ref);
    return hn_ir_coerce(m, ref, hn_builder_numeric_type(b, base, shape.bits, shape.components));
}
