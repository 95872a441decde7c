// The builder's types. A caller's types have no layout: layout.c makes copies that do.
#include "api/builder/builder.h"
#include "lang/op_set.h"

enum { MAX_STRUCT_MEMBERS = 16383, MAX_BUILT_NESTING = 64, LONGEST_SHORT_VECTOR = 4 };

// What a type holds

static unsigned contents_of_number(Shape shape) {
    bool is_float = shape.base == BASE_FLOAT;
    unsigned contents = shape.components > LONGEST_SHORT_VECTOR ? HOLDS_LONG_VECTOR : 0;
    if (shape_is_integer(shape))
        contents |= HOLDS_INTEGER;
    switch (shape.bits) {
    case 1: return contents | HOLDS_BOOL;
    case 8: return contents | HOLDS_8_BITS;
    case 16: return contents | (is_float ? HOLDS_FLOAT16 : HOLDS_INT16);
    case 64: return contents | (is_float ? HOLDS_DOUBLE : 0);
    default: return contents;
    }
}

static unsigned contents_of_aggregate(hone_builder *b, Ref type) {
    const Module *m = b->m;
    unsigned contents = 0;
    if (ir_op(m, type) == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < hn_type_length(m, type); i++)
            contents |= hn_type_contents(b, hn_type_member(m, type, i));
        if (ir_is_decorated(m, type, SpvDecorationBlock) ||
            ir_is_decorated(m, type, SpvDecorationBufferBlock))
            contents |= HOLDS_BLOCK | HOLDS_LAYOUT;
        return contents | (hn_get_decoration(m, type, 0, SpvDecorationOffset).operands ? HOLDS_LAYOUT : 0);
    }
    if (ir_op(m, type) == SpvOpTypeRuntimeArray)
        contents = HOLDS_RUNTIME_ARRAY;
    else if (!hn_type_length(m, type))
        contents = HOLDS_SPECIALISED_ARRAY;
    if (ir_is_decorated(m, type, SpvDecorationArrayStride))
        contents |= HOLDS_LAYOUT;
    return contents | hn_type_contents(b, type_element(m, type));
}

// An aggregate's are remembered, since a few types can hold each other very many times over.
static unsigned remembered_contents(hone_builder *b, Ref type) {
    enum { IS_KNOWN = 1 << 30 };
    while (b->contents.count <= type)
        VECTOR_PUSH(&b->arena, b->contents, 0);
    if (!b->contents.items[type]) {
        unsigned contents = contents_of_aggregate(b, type);
        b->contents.items[type] = contents | IS_KNOWN;
    }
    return b->contents.items[type] & ~(unsigned)IS_KNOWN;
}

unsigned hn_type_contents(hone_builder *b, Ref type) {
    const Module *m = b->m;
    if (type_shape(m, type).bits)
        return contents_of_number(type_shape(m, type));
    switch (ir_op(m, type)) {
    case SpvOpTypeMatrix: return hn_type_contents(b, type_element(m, type));
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeStruct: return remembered_contents(b, type);
    case SpvOpTypePointer: return type_is_plain(m, type) ? HOLDS_FOREIGN : HOLDS_OPAQUE;
    case SpvOpTypeVoid:
    case SpvOpTypeFunction:
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeSampledImage:
    case SpvOpTypeAccelerationStructureKHR:
    case SpvOpTypeRayQueryKHR: return HOLDS_OPAQUE;
    default: return HOLDS_FOREIGN;
    }
}

Ref hn_checked_any_type(hone_builder *b, Ref type, const char *what) {
    const Module *m = b->m;
    if (is_instruction(m, type) && ir_op(m, type) >= SpvOpTypeBool && ir_op(m, type) <= SpvOpTypeStruct)
        return type;
    hone_type_kind kind = hone_type_info_of(m, type).kind;
    if (kind == HONE_TYPE_NONE || kind == HONE_TYPE_VOID || ir_op(m, type) == SpvOpTypeFunction ||
        ir_op(m, type) == SpvOpTypeForwardPointer)
        hn_misuse(b, "%s is not a type of this module that a value can have", what);
    return type;
}

Ref hn_checked_type(hone_builder *b, Ref type, const char *what) {
    unsigned contents = hn_type_contents(b, hn_checked_any_type(b, type, what));
    if (contents & HOLDS_NO_VALUE)
        hn_misuse(b, "%s is %s, which is not plain data of a known size", what, hn_type_text(b, type));
    // A module that was read may so far have only stored these widths.
    if (contents & HOLDS_8_BITS)
        hn_require_width(b->m, BASE_INT, 8);
    if (contents & HOLDS_INT16)
        hn_require_width(b->m, BASE_INT, 16);
    if (contents & HOLDS_FLOAT16)
        hn_require_width(b->m, BASE_FLOAT, 16);
    return type;
}

// Numbers

Ref hn_builder_numeric_type(hone_builder *b, unsigned base, unsigned bits, size_t components) {
    Module *m = b->m;
    if (base > BASE_FLOAT)
        hn_misuse(b, "%u is not a hone_base", base);
    if (!base_type_has_width(base, bits))
        hn_misuse(b, "no %s has %u bits", hn_base_type_name(base), bits);
    if ((components < 1 || components > 5) && components != 8 && components != MAX_COMPONENTS)
        hn_misuse(b, "a vector cannot have %u components", (unsigned)components);
    hn_require_width(m, (BaseType)base, bits);
    return hn_type_numeric(m, (BaseType)base, bits, (unsigned)components);
}

hone_type hone_numeric_type(hone_builder *b, hone_base base, uint32_t bits, uint32_t components) {
    BUILD_CALL(b, 0);
    return hn_builder_numeric_type(b, base, bits, components);
}

Ref hn_builder_matrix_type(hone_builder *b, Ref column, uint32_t columns) {
    Shape shape = type_shape(b->m, hn_checked_type(b, column, "the column"));
    if (shape.base != BASE_FLOAT || shape.components < 2 || shape.components > LONGEST_SHORT_VECTOR ||
        columns < 2 || columns > LONGEST_SHORT_VECTOR)
        hn_misuse(b, "a matrix has 2 to 4 columns, each of 2 to 4 floats");
    return hn_ir_intern(b->m, SpvOpTypeMatrix, NO_REF, REFS(column), REFS(columns));
}

hone_type hone_matrix_type(hone_builder *b, hone_type column, uint32_t columns) {
    BUILD_CALL(b, 0);
    return hn_builder_matrix_type(b, column, columns);
}

// Aggregates

Ref hn_distinct_type(Module *m, unsigned op, const Ref *operands, size_t count) {
    Ref type = hn_ir_new(m, op, NO_REF, count, 0);
    memcpy(ir_at(m, type)->args, operands, count * sizeof *operands);
    ir_at(m, type)->flags = FLAG_PINNED;
    hn_ir_declare(m, type);
    return type;
}

Ref hn_pair_type(Module *m, Ref first, Ref second) {
    return hn_ir_intern(m, SpvOpTypeStruct, NO_REF, REFS(first, second), NULL, 0);
}

static Ref checked_part_type(hone_builder *b, Ref type, const char *what) {
    if (ir_at(b->m, hn_checked_any_type(b, type, what))->nesting >= MAX_BUILT_NESTING)
        hn_misuse(b, "arrays and structs nest at most %d deep", MAX_BUILT_NESTING);
    return type;
}

// An array of blocks, images or samplers is an array of descriptors, and cannot be nested.
Ref hn_builder_array_type(hone_builder *b, Ref element, Ref length) {
    Module *m = b->m;
    unsigned contents = hn_type_contents(b, checked_part_type(b, element, "the element"));
    bool is_descriptor =
        !type_is_array(m, element) && !type_is_pointer(m, element) && contents & (HOLDS_BLOCK | HOLDS_OPAQUE);
    if (!is_descriptor && contents & HOLDS_NO_VALUE)
        hn_misuse(b, "there can be no array of this %s", hn_type_text(b, element));
    Ref operands[] = {is_descriptor ? element : hn_type_without_layout(b, element), length};
    return hn_ir_intern(m, length ? SpvOpTypeArray : SpvOpTypeRuntimeArray, NO_REF, operands, length ? 2 : 1,
                        NULL, 0);
}

static Ref checked_length(hone_builder *b, Ref length) {
    const Module *m = b->m;
    Shape shape = ir_shape(m, hn_checked_number(b, length, "the length"));
    if ((ir_op(m, length) != SpvOpConstant && ir_op(m, length) != SpvOpSpecConstant) ||
        !shape_is_integer(shape) || shape.bits != 32)
        hn_misuse(b, "the length is not a 32-bit integer immediate or specialisation constant");
    uint32_t count = constant_low_word(ir_at(m, length));
    if (!count || (shape.base == BASE_INT && count > INT32_MAX))
        hn_misuse(b, "an array cannot be empty");
    return length;
}

hone_type hone_array_type(hone_builder *b, hone_type element, uint32_t length) {
    BUILD_CALL(b, 0);
    return hn_builder_array_type(b, element, checked_length(b, hn_const_uint(b->m, length)));
}

hone_type hone_array_type_of(hone_builder *b, hone_type element, hone_value length) {
    BUILD_CALL(b, 0);
    return hn_builder_array_type(b, element, length ? checked_length(b, length) : NO_REF);
}

Ref hn_builder_struct_type(hone_builder *b, const Ref *members, size_t count) {
    Module *m = b->m;
    hn_check_array(b, members, count, MAX_STRUCT_MEMBERS, "members");
    if (!count)
        hn_misuse(b, "there must be a member");
    Ref *checked = ARENA_RAW(&b->arena, Ref, count);
    for (size_t i = 0; i < count; i++) {
        Ref type = checked_part_type(b, members[i], "a member");
        bool may_run_on = i == count - 1 && ir_op(m, type) == SpvOpTypeRuntimeArray;
        if (hn_type_contents(b, may_run_on ? type_element(m, type) : type) & HOLDS_NO_VALUE)
            hn_misuse(b, "member %u must be plain data; only the last may be a runtime array", (unsigned)i);
        checked[i] = hn_type_without_layout(b, type);
    }
    return hn_distinct_type(m, SpvOpTypeStruct, checked, count);
}

hone_type hone_struct_type(hone_builder *b, const hone_type *members, size_t count) {
    BUILD_CALL(b, 0);
    return hn_builder_struct_type(b, members, count);
}

static Ref opaque_type(hone_builder *b, hone_type_kind kind) {
    if (kind != HONE_TYPE_SAMPLER && kind != HONE_TYPE_ACCELERATION_STRUCTURE)
        hn_misuse(b, "the kind must be a sampler or an acceleration structure");
    if (kind == HONE_TYPE_ACCELERATION_STRUCTURE && !hn_has_capability(b->m, SpvCapabilityRayQueryKHR))
        hn_builder_require_stage(b, IN_RAY, "an acceleration structure");
    unsigned op = kind == HONE_TYPE_SAMPLER ? SpvOpTypeSampler : SpvOpTypeAccelerationStructureKHR;
    return hn_ir_intern(b->m, op, NO_REF, NULL, 0, NULL, 0);
}

hone_type hone_opaque_type(hone_builder *b, hone_type_kind kind) {
    BUILD_CALL(b, 0);
    return opaque_type(b, kind);
}
