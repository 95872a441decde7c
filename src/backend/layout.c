// Following access chains to a spot in memory. See backend/layout.h.
#include "backend/layout.h"

#include "ir/interface.h"

enum { LOCATION_BYTES = 16, COMPONENT_BYTES = 4, ADDRESS_BYTES = 8, MAX_MEMORY_BYTES = 1 << 30 };

void hn_extents_take(Module *m, Extents *extents) {
    extents->m = m;
    map_take(m, &extents->packed);
    map_take(m, &extents->locations);
    map_take(m, &extents->alignments);
}

void hn_extents_give_back(Extents *extents) {
    map_give_back(extents->m, &extents->packed);
    map_give_back(extents->m, &extents->locations);
    map_give_back(extents->m, &extents->alignments);
}

// Sizes

static uint32_t scalar_bytes(Shape shape) {
    return shape.bits == 1 ? COMPONENT_BYTES : shape.bits / 8U;
}

static uint32_t checked_bytes(const Module *m, uint64_t bytes) {
    if (bytes > MAX_MEMORY_BYTES)
        hn_fail(m->arena.failure, HONE_ERROR_LIMIT, "the variables are past the limit of %d bytes",
                MAX_MEMORY_BYTES);
    return (uint32_t)bytes;
}

static uint32_t rounded_up(uint32_t bytes, uint32_t alignment) {
    return (bytes + alignment - 1) & ~(alignment - 1); // which is a power of two
}

// The size of its largest scalar; 0 if it holds something that has no bytes, such as an image.
static uint32_t packed_alignment(Extents *extents, Ref type) {
    const Module *m = extents->m;
    if (type_shape(m, type).bits || type_is_address(m, type))
        return type_shape(m, type).bits ? scalar_bytes(type_shape(m, type)) : ADDRESS_BYTES;
    if (!map_get(&extents->alignments, type)) {
        bool is_struct = ir_op(m, type) == SpvOpTypeStruct;
        uint32_t length = hn_type_length(m, type), alignment = is_struct || length;
        for (uint32_t i = 0; alignment && i < (is_struct ? length : 1); i++) {
            uint32_t of_member = packed_alignment(extents, hn_type_member(m, type, i));
            alignment = of_member ? MAX(alignment, of_member) : 0;
        }
        map_set(&extents->alignments, type, alignment + 1);
    }
    return map_get(&extents->alignments, type) - 1;
}

static uint32_t arranged_alignment(Extents *extents, Ref type, Arrangement arrangement) {
    return arrangement == BY_LOCATIONS ? LOCATION_BYTES : MAX(packed_alignment(extents, type), 1);
}

static uint32_t arranged_size(Extents *extents, Ref type, Arrangement arrangement);

// How far member `end` is after member `first`; or where the last one ends.
static uint32_t span_of_members(Extents *extents, Ref type, uint32_t first, uint32_t end,
                                Arrangement arrangement) {
    const Module *m = extents->m;
    uint32_t offset = 0;
    for (uint32_t i = first; i < end; i++) {
        offset = checked_bytes(m, offset + arranged_size(extents, hn_type_member(m, type, i), arrangement));
        offset = rounded_up(offset, arranged_alignment(extents, hn_type_member(m, type, i + 1), arrangement));
    }
    return offset;
}

static uint32_t arranged_size(Extents *extents, Ref type, Arrangement arrangement) {
    const Module *m = extents->m;
    RefMap *sizes = arrangement == BY_LOCATIONS ? &extents->locations : &extents->packed;
    if (map_get(sizes, type))
        return map_get(sizes, type) - 1;
    Shape shape = type_shape(m, type);
    uint32_t length = hn_type_length(m, type), size = ADDRESS_BYTES;
    if (shape.bits)
        size = scalar_bytes(shape) * shape.components;
    else if (ir_op(m, type) == SpvOpTypeStruct)
        size = span_of_members(extents, type, 0, length, arrangement);
    else if (length)
        size =
            checked_bytes(m, (uint64_t)length * arranged_size(extents, type_element(m, type), arrangement));
    size = rounded_up(size, arranged_alignment(extents, type, arrangement));
    map_set(sizes, type, size + 1);
    return size;
}

// Variables

static uint32_t number_of(const Module *m, Ref target, uint32_t member, uint32_t decoration) {
    return hn_decoration_value(m, target, member, decoration, HONE_NONE);
}

// Takes what the decorations of an input or output, or of its member, say.
static void place_in_interface(const Module *m, Spot *spot, Ref target, uint32_t member) {
    static const struct {
        uint16_t decoration, qualifier;
    } qualifiers[] = {{SpvDecorationFlat, HONE_ACCESS_FLAT},
                      {SpvDecorationNoPerspective, HONE_ACCESS_NO_PERSPECTIVE},
                      {SpvDecorationCentroid, HONE_ACCESS_CENTROID},
                      {SpvDecorationSample, HONE_ACCESS_SAMPLE},
                      {SpvDecorationPatch, HONE_ACCESS_PATCH},
                      {SpvDecorationPerPrimitiveEXT, HONE_ACCESS_PER_PRIMITIVE},
                      {SpvDecorationPerVertexKHR, HONE_ACCESS_PER_VERTEX}};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        if (hn_get_decoration(m, target, member, qualifiers[i].decoration).operands)
            spot->access.qualifiers |= qualifiers[i].qualifier;
    if (number_of(m, target, member, SpvDecorationIndex) == 1)
        spot->access.qualifiers |= HONE_ACCESS_SECOND_SOURCE;
    spot->fixed_offset += COMPONENT_BYTES * hn_decoration_value(m, target, member, SpvDecorationComponent, 0);
    if (number_of(m, target, member, SpvDecorationBuiltIn) != HONE_NONE) {
        spot->access.builtin = number_of(m, target, member, SpvDecorationBuiltIn);
        spot->arrangement = PACKED;
        spot->fixed_offset = 0;
    }
}

bool hn_entry_lists(const Module *m, Ref entry_point, Ref variable) {
    for (unsigned i = ENTRY_POINT_VARIABLES; i < ir_at(m, entry_point)->arg_count; i++)
        if (ir_arg(m, entry_point, i) == variable)
            return true;
    return false;
}

// Whether an input or output is an array with an element for each vertex or primitive.
static bool is_per_vertex(const Module *m, Ref variable, const Spot *spot) {
    const hone_access *access = &spot->access;
    if (ir_op(m, spot->type) != SpvOpTypeArray || access->qualifiers & HONE_ACCESS_PATCH ||
        hn_get_decoration(m, type_element(m, spot->type), ANY_MEMBER, SpvDecorationPatch).operands ||
        access->builtin == SpvBuiltInTessLevelOuter || access->builtin == SpvBuiltInTessLevelInner)
        return false;
    FOR_EACH_ENTRY_POINT(m, entry_point) {
        if (!hn_entry_lists(m, entry_point, variable))
            continue;
        switch (entry_point_model(ir_at(m, entry_point))) {
        case SpvExecutionModelTessellationControl: return true;
        case SpvExecutionModelTessellationEvaluation:
        case SpvExecutionModelGeometry: return access->storage == HONE_STORAGE_INPUT;
        case SpvExecutionModelMeshNV:
        case SpvExecutionModelMeshEXT: return access->storage == HONE_STORAGE_OUTPUT;
        default: break;
        }
    }
    return access->qualifiers & HONE_ACCESS_PER_VERTEX;
}

static void place_binding(const Module *m, Spot *spot, Ref variable) {
    spot->access.set = number_of(m, variable, NO_MEMBER, SpvDecorationDescriptorSet);
    spot->access.binding = number_of(m, variable, NO_MEMBER, SpvDecorationBinding);
    Ref type = spot->type;
    for (; ir_op(m, type) == SpvOpTypeArray || ir_op(m, type) == SpvOpTypeRuntimeArray;
         type = type_element(m, type))
        spot->outer_levels++;
    if (ir_is_decorated(m, type, SpvDecorationBufferBlock))
        spot->access.storage = HONE_STORAGE_BUFFER;
}

// Where a value that is laid out by its decorations ends. Only a block of shared memory needs this.
static uint32_t decorated_size(Extents *extents, Spot spot) {
    Module *m = extents->m;
    uint32_t length = hn_type_length(m, spot.type), end = 0;
    if (!length)
        return checked_bytes(m, spot.fixed_offset + arranged_size(extents, spot.type, PACKED));
    for (uint32_t i = ir_op(m, spot.type) == SpvOpTypeStruct ? 0 : length - 1; i < length; i++) {
        uint32_t of_member = decorated_size(extents, hn_spot_within(extents, spot, hn_const_uint(m, i)));
        end = MAX(end, of_member);
    }
    return end;
}

// Blocks of shared memory all start at 0. A module that has one has no other shared variable.
static bool allot(Extents *extents, Spot *spot, uint32_t *used) {
    const Module *m = extents->m;
    uint32_t alignment = packed_alignment(extents, spot->type), end;
    if (!alignment)
        return false;
    if (spot->access.storage == HONE_STORAGE_WORKGROUP &&
        ir_is_decorated(m, spot->type, SpvDecorationBlock)) {
        end = decorated_size(extents, *spot);
    } else {
        spot->arrangement = PACKED;
        spot->fixed_offset = rounded_up(*used, alignment);
        end = checked_bytes(m, spot->fixed_offset + arranged_size(extents, spot->type, PACKED));
    }
    *used = MAX(*used, rounded_up(end, COMPONENT_BYTES));
    return true;
}

static Spot empty_spot(uint32_t storage_class, Ref type) {
    return (Spot){.access = {(hone_storage)storage_class, HONE_NONE, HONE_NONE, HONE_NONE, HONE_NONE,
                             .operation = HONE_NONE},
                  .type = type};
}

bool hn_spot_of_variable(Extents *extents, Ref variable, uint32_t wanted, Spot *spot) {
    Module *m = extents->m;
    *spot = empty_spot(ir_storage_class(m, variable), ir_pointee(m, variable));
    spot->is_read_only = ir_has(m, variable, FLAG_GLOBAL) && hn_is_read_only_variable(m, variable);
    switch (ir_storage_class(m, variable)) {
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
        spot->arrangement = BY_LOCATIONS;
        spot->access.location = number_of(m, variable, NO_MEMBER, SpvDecorationLocation);
        place_in_interface(m, spot, variable, NO_MEMBER);
        spot->outer_levels = is_per_vertex(m, variable, spot);
        return wanted & HONE_LOWER_INTERFACE;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        place_binding(m, spot, variable);
        return wanted & HONE_LOWER_BUFFERS && spot->access.binding != HONE_NONE;
    case SpvStorageClassPushConstant:
    case SpvStorageClassShaderRecordBufferKHR: return wanted & HONE_LOWER_BUFFERS;
    case SpvStorageClassWorkgroup:
        return wanted & HONE_LOWER_BUFFERS && allot(extents, spot, &m->workgroup_bytes);
    case SpvStorageClassPrivate:
    case SpvStorageClassFunction:
        spot->access.storage = HONE_STORAGE_FUNCTION;
        return wanted & HONE_LOWER_LOCALS && allot(extents, spot, &m->scratch_bytes);
    default: return false;
    }
}

Spot hn_spot_of_address(Module *m, Ref pointer) {
    Spot spot = empty_spot(SpvStorageClassPhysicalStorageBuffer, ir_pointee(m, pointer));
    spot.access.offset = hn_ir_emit(m, SpvOpConvertPtrToU, hn_word_type(m, 64), &pointer, 1);
    return spot;
}

// Steps

static Ref offset_type(Module *m, const Spot *spot) {
    return hn_word_type(m, spot->access.storage == HONE_STORAGE_PHYSICAL_BUFFER ? 64 : 32);
}

static Ref index_as(Module *m, Ref index, Ref type) {
    return hn_ir_coerce(m, hn_change_width(integer_calculator(m), index, type_shape(m, type).bits, true),
                        type);
}

void hn_advance_spot(Module *m, Spot *spot, Ref index, uint32_t stride) {
    if (is_scalar_constant(m, index)) {
        spot->fixed_offset += (uint64_t)sign_extended(const_bits(m, index), ir_shape(m, index).bits) * stride;
        return;
    }
    Calculator c = integer_calculator(m);
    Ref count = index_as(m, index, offset_type(m, spot));
    Ref bytes = calculate2(c, ALU_IMUL, count, hn_integer_like(m, count, stride));
    spot->access.offset = spot->access.offset ? calculate2(c, ALU_IADD, spot->access.offset, bytes) : bytes;
}

Ref hn_spot_offset(Module *m, const Spot *spot) {
    Ref fixed = hn_const_scalar(m, offset_type(m, spot), spot->fixed_offset), moving = spot->access.offset;
    if (!moving || !spot->fixed_offset)
        return moving ? moving : fixed;
    return calculate2(integer_calculator(m), ALU_IADD, moving, fixed);
}

static void enter_element(Module *m, Spot *spot, Ref index) {
    Calculator c = integer_calculator(m);
    Ref element = index_as(m, index, hn_word_type(m, 32));
    if (spot->access.element) {
        Ref length = hn_const_uint(m, hn_type_length(m, spot->type));
        element = calculate2(c, ALU_IADD, calculate2(c, ALU_IMUL, spot->access.element, length), element);
    }
    spot->access.element = element;
    spot->outer_levels--;
}

static void enter_member(Extents *extents, Spot *spot, uint32_t member) {
    const Module *m = extents->m;
    Ref type = spot->type;
    if (spot->arrangement == AS_DECORATED) {
        spot->fixed_offset += hn_decoration_value(m, type, member, SpvDecorationOffset, 0);
        spot->matrix_stride = hn_decoration_value(m, type, member, SpvDecorationMatrixStride, 0);
        spot->is_row_major = hn_get_decoration(m, type, member, SpvDecorationRowMajor).operands;
        return;
    }
    // A member with no location of its own follows the last that has one.
    uint32_t first = spot->arrangement == BY_LOCATIONS ? member : 0;
    while (first && number_of(m, type, first, SpvDecorationLocation) == HONE_NONE)
        first--;
    if (spot->arrangement == BY_LOCATIONS && number_of(m, type, first, SpvDecorationLocation) != HONE_NONE)
        spot->access.location = number_of(m, type, first, SpvDecorationLocation);
    spot->fixed_offset += span_of_members(extents, type, first, member, spot->arrangement);
    if (spot->arrangement == BY_LOCATIONS)
        place_in_interface(m, spot, type, member);
}

// The distance between the elements, columns or components.
static uint32_t enter_sequence(Extents *extents, Spot *spot) {
    const Module *m = extents->m;
    Ref element = type_element(m, spot->type);
    uint32_t bytes = scalar_bytes(type_shape(m, element));
    if (ir_op(m, spot->type) == SpvOpTypeVector) {
        uint32_t least = spot->arrangement == BY_LOCATIONS ? COMPONENT_BYTES : spot->lane_stride;
        return MAX(bytes, least);
    }
    uint32_t stride = 0;
    if (spot->arrangement == AS_DECORATED && ir_op(m, spot->type) != SpvOpTypeMatrix) {
        stride = hn_decoration_value(m, spot->type, NO_MEMBER, SpvDecorationArrayStride, 0);
    } else if (spot->arrangement == AS_DECORATED) {
        spot->lane_stride = spot->is_row_major ? spot->matrix_stride : 0;
        stride = spot->is_row_major ? bytes : spot->matrix_stride;
    }
    return stride ? stride : arranged_size(extents, element, spot->arrangement);
}

Spot hn_spot_within(Extents *extents, Spot spot, Ref index) {
    Module *m = extents->m;
    Ref inner = hn_type_at_index(m, spot.type, index);
    if (!inner)
        hn_fail(m->arena.failure, HONE_ERROR_UNSUPPORTED, "an access into an %s cannot be lowered",
                hone_opcode_name(m, spot.type));
    if (spot.outer_levels)
        enter_element(m, &spot, index);
    else if (ir_op(m, spot.type) == SpvOpTypeStruct)
        enter_member(extents, &spot, (uint32_t)const_bits(m, index));
    else
        hn_advance_spot(m, &spot, index, enter_sequence(extents, &spot));
    spot.type = inner;
    return spot;
}
