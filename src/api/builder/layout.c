// Layouts. SPIR-V puts offsets and strides on types, and forbids them outside blocks, so one struct in a
// buffer and in a local variable is two types. The builder makes such copies as they are needed, and converts
// a value from one to the other wherever it is used.
#include "api/builder/builder.h"

enum { STD140_ALIGNMENT = 16, MAX_BLOCK_SIZE = INT32_MAX };

static TypeCopy copy_in_layout(hone_builder *b, TypeCopy wanted);

static uint64_t aligned_to(uint64_t offset, uint32_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

static uint32_t checked_size(hone_builder *b, uint64_t size) {
    if (size > MAX_BLOCK_SIZE)
        hn_misuse(b, "the block is larger than 2 GiB");
    return (uint32_t)size;
}

static void measure_vector(TypeCopy *vector, Shape shape) {
    uint32_t bytes = MAX(shape.bits / 8U, 1U);
    vector->size = bytes * shape.components;
    vector->alignment = vector->layout == HONE_SCALAR ? bytes
                        : shape.components == 3       ? 4 * bytes
                                                      : vector->size;
}

// Turns the size and alignment of an element into those of an array, and returns the stride.
static uint32_t measure_array(hone_builder *b, TypeCopy *array, uint32_t length) {
    if (array->layout == HONE_STD140)
        array->alignment = MAX(array->alignment, (uint32_t)STD140_ALIGNMENT);
    uint64_t stride = aligned_to(array->size, array->alignment);
    uint64_t last_padding = array->layout == HONE_SCALAR && length ? stride - array->size : 0;
    array->size = checked_size(b, stride * length - last_padding);
    return checked_size(b, stride);
}

// A matrix lies as an array of its columns, or of its rows. Returns the stride.
static uint32_t measure_matrix(hone_builder *b, TypeCopy *matrix) {
    Shape vector = type_shape(b->m, type_element(b->m, matrix->original));
    uint32_t length = hn_type_length(b->m, matrix->original);
    if (matrix->is_row_major) {
        uint32_t rows = vector.components;
        vector.components = (uint8_t)length;
        length = rows;
    }
    measure_vector(matrix, vector);
    return measure_array(b, matrix, length);
}

static void copy_array(hone_builder *b, TypeCopy *array) {
    Module *m = b->m;
    Ref original = array->original;
    TypeCopy element = copy_in_layout(b, (TypeCopy){.original = type_element(m, original),
                                                    .layout = array->layout,
                                                    .is_row_major = array->is_row_major});
    unsigned op = ir_op(m, original);
    Ref operands[] = {element.copy, op == SpvOpTypeArray ? length_operand(ir_at(m, original)) : NO_REF};
    size_t operand_count = ir_at(m, original)->arg_count;
    if (array->layout == NO_LAYOUT) {
        array->copy = hn_ir_intern(m, op, NO_REF, operands, operand_count, NULL, 0);
        return;
    }
    array->size = element.size;
    array->alignment = element.alignment;
    uint32_t stride = measure_array(b, array, hone_type_info_of(m, original).length);
    array->copy = hn_distinct_type(m, op, operands, operand_count);
    hn_decorate(m, array->copy, NO_MEMBER, SpvDecorationArrayStride, REFS(stride));
}

static const LayoutWish *find_wish(const hone_builder *b, Ref structure, uint32_t member,
                                   uint32_t decoration) {
    for (const LayoutWish *wish = b->wishes.items; wish && wish < b->wishes.items + b->wishes.count; wish++)
        if (wish->structure == structure && wish->member == member && wish->decoration == decoration)
            return wish;
    return NULL;
}

// Puts the member after those that `structure` has so far.
static void place_member(hone_builder *b, TypeCopy *structure, uint32_t index, TypeCopy member) {
    Module *m = b->m;
    const LayoutWish *wish = find_wish(b, structure->original, index, SpvDecorationOffset);
    uint32_t offset = checked_size(b, aligned_to(structure->size, member.alignment));
    if (wish && (wish->offset < offset || wish->offset % member.alignment))
        hn_misuse(b, "member %u cannot lie at %u: the layout allows %u, or a later multiple of %u",
                  (unsigned)index, (unsigned)wish->offset, (unsigned)offset, (unsigned)member.alignment);
    offset = wish ? wish->offset : offset;
    structure->size = checked_size(b, (uint64_t)offset + member.size);
    structure->alignment = MAX(structure->alignment, member.alignment);
    hn_decorate(m, structure->copy, index, SpvDecorationOffset, REFS(offset));
    member.original = type_without_arrays(m, member.original);
    if (ir_op(m, member.original) != SpvOpTypeMatrix)
        return;
    hn_decorate(m, structure->copy, index,
                member.is_row_major ? SpvDecorationRowMajor : SpvDecorationColMajor, NULL, 0);
    hn_decorate(m, structure->copy, index, SpvDecorationMatrixStride, REFS(measure_matrix(b, &member)));
}

static void copy_struct(hone_builder *b, TypeCopy *structure) {
    Module *m = b->m;
    Ref original = structure->original;
    uint32_t count = hn_type_length(m, original);
    TypeCopy *members = ARENA_RAW(&b->arena, TypeCopy, count);
    Ref *types = ARENA_RAW(&b->arena, Ref, count);
    for (uint32_t i = 0; i < count; i++) {
        members[i] =
            copy_in_layout(b, (TypeCopy){.original = hn_type_member(m, original, i),
                                         .layout = structure->layout,
                                         .is_row_major = find_wish(b, original, i, SpvDecorationRowMajor)});
        types[i] = members[i].copy;
    }
    structure->copy = hn_distinct_type(m, SpvOpTypeStruct, types, count);
    structure->alignment = structure->layout == HONE_STD140 ? STD140_ALIGNMENT : 1;
    if (structure->is_block)
        hn_decorate(m, structure->copy, NO_MEMBER, SpvDecorationBlock, NULL, 0);
    hn_add_name(m, structure->copy, NO_MEMBER, hone_name_of(m, original));
    for (uint32_t i = 0; i < count; i++) {
        hn_add_name(m, structure->copy, i, hone_member_info_of(m, original, i).name);
        if (structure->layout != NO_LAYOUT)
            place_member(b, structure, i, members[i]);
    }
    if (structure->layout != HONE_SCALAR)
        structure->size = checked_size(b, aligned_to(structure->size, structure->alignment));
}

// Fills in the copy, size and alignment.
static TypeCopy copy_in_layout(hone_builder *b, TypeCopy wanted) {
    const Module *m = b->m;
    wanted.copy = wanted.original;
    if (wanted.layout == NO_LAYOUT && !(hn_type_contents(b, wanted.original) & HOLDS_LAYOUT))
        return wanted;
    for (uint32_t i = 0; i < b->copies.count; i++) {
        TypeCopy made = b->copies.items[i];
        if (wanted.layout == NO_LAYOUT && made.copy == wanted.original)
            wanted.copy = made.original;
        if (made.original == wanted.original && made.layout == wanted.layout &&
            made.is_row_major == wanted.is_row_major && made.is_block == wanted.is_block)
            return made;
    }
    if (wanted.copy != wanted.original)
        return wanted;
    if (ir_op(m, wanted.original) == SpvOpTypeStruct)
        copy_struct(b, &wanted);
    else if (type_is_array(m, wanted.original))
        copy_array(b, &wanted);
    else if (ir_op(m, wanted.original) == SpvOpTypeMatrix)
        measure_matrix(b, &wanted);
    else
        measure_vector(&wanted, type_shape(m, wanted.original));
    if (wanted.copy != wanted.original)
        VECTOR_PUSH(&b->arena, b->copies, wanted);
    return wanted;
}

Ref hn_type_without_layout(hone_builder *b, Ref type) {
    return copy_in_layout(b, (TypeCopy){.original = type, .layout = NO_LAYOUT}).copy;
}

// Up to SPIR-V 1.4 a local variable may keep a layout, which saves converting what is copied to it.
Ref hn_type_to_store(hone_builder *b, uint32_t storage_class, Ref type) {
    bool may_keep_layout = storage_class == SpvStorageClassFunction && b->m->version <= SPIRV_1_4;
    hn_checked_type(b, type, "the type");
    return may_keep_layout && !(hn_type_contents(b, type) & HOLDS_BLOCK) ? type
                                                                         : hn_type_without_layout(b, type);
}

// Whatever followed an array of a specialised length would have to move with it.
static void check_block_members(hone_builder *b, Ref structure) {
    const Module *m = b->m;
    uint32_t count = hn_type_length(m, structure);
    for (uint32_t i = 0; i < count; i++) {
        Ref type = hn_type_member(m, structure, i);
        unsigned contents =
            hn_type_contents(b, i == count - 1 && type_is_array(m, type) ? type_element(m, type) : type);
        if (contents & HOLDS_SPECIALISED_ARRAY)
            hn_misuse(b, "only a block's last member can have a specialised length");
        if (contents & (HOLDS_BOOL | HOLDS_LONG_VECTOR | HOLDS_NO_VALUE | HOLDS_FOREIGN))
            hn_misuse(b, "%s cannot be stored there: a block holds numbers, in vectors of at most 4",
                      hn_type_text(b, type));
    }
}

Ref hn_builder_block_type(hone_builder *b, Ref structure, hone_layout layout) {
    if (ir_op(b->m, hn_checked_any_type(b, structure, "the struct")) != SpvOpTypeStruct)
        hn_misuse(b, "the type is %s, not a struct", hn_type_text(b, structure));
    if ((unsigned)layout > HONE_SCALAR)
        hn_misuse(b, "%d is not a hone_layout", (int)layout);
    check_block_members(b, structure);
    TypeCopy block = {
        .original = hn_type_without_layout(b, structure), .layout = (uint8_t)layout, .is_block = true};
    return copy_in_layout(b, block).copy;
}

hone_type hone_block_type(hone_builder *b, hone_type structure, hone_layout layout) {
    BUILD_CALL(b, 0);
    return hn_builder_block_type(b, structure, layout);
}

// Converting values

static void spend_on_part(hone_builder *b, unsigned *budget) {
    if (!--*budget)
        hn_misuse(b, "the value has too many parts to be converted to another layout; copy it in a loop");
}

static bool differ_only_in_layout(hone_builder *b, Ref first, Ref second, unsigned *budget) {
    const Module *m = b->m;
    if (first == second)
        return true;
    spend_on_part(b, budget);
    if (ir_op(m, first) == SpvOpTypeArray && ir_op(m, second) == SpvOpTypeArray)
        return length_operand(ir_at(m, first)) == length_operand(ir_at(m, second)) &&
               differ_only_in_layout(b, type_element(m, first), type_element(m, second), budget);
    bool is_alike = ir_op(m, first) == SpvOpTypeStruct && ir_op(m, second) == SpvOpTypeStruct &&
                    hn_type_length(m, first) == hn_type_length(m, second);
    for (uint32_t i = 0; is_alike && i < hn_type_length(m, first); i++)
        is_alike =
            differ_only_in_layout(b, hn_type_member(m, first, i), hn_type_member(m, second, i), budget);
    return is_alike;
}

static Ref rebuild_in_layout(hone_builder *b, Ref value, Ref type, unsigned *budget) {
    Module *m = b->m;
    spend_on_part(b, budget);
    if (ir_type(m, value) == type)
        return value;
    uint32_t count = hn_type_length(m, type);
    if (hn_type_contents(b, type) & HOLDS_SPECIALISED_ARRAY)
        hn_builder_require_version(b, SPIRV_1_4, "changing the layout of a specialised array");
    Words parts = {0};
    for (uint32_t i = 0; i < count; i++) {
        Ref part = rebuild_in_layout(b, hn_ir_extract(m, value, i), hn_type_member(m, type, i), budget);
        VECTOR_PUSH(&b->arena, parts, part);
    }
    return hn_ir_emit(m, SpvOpCompositeConstruct, type, parts.items, count);
}

Ref hn_change_layout(hone_builder *b, Ref value, Ref type) {
    unsigned budget = MAX_OPERANDS;
    if (!differ_only_in_layout(b, ir_type(b->m, value), type, &budget))
        return NO_REF;
    hn_checked_type(b, type, "the type");
    if (b->m->version >= SPIRV_1_4)
        return hn_ir_emit(b->m, SpvOpCopyLogical, type, REFS(value));
    return rebuild_in_layout(b, value, type, &budget);
}
