// Types, with their sizes in cells and their layouts in bytes. SPIR-V puts a matrix's layout on the struct
// member that holds it, so such a member gets a type of its own, and so does a pointer that leads into it.
#include "verify/decoder.h"

enum { DEEPEST_TYPE = 255 };

Scalar hn_leaf(const DataType *type, uint32_t cell, uint64_t *offset) {
    uint64_t bytes = 0;
    while (type->count && type->size) {
        if (type->fields) {
            const Field *field = &type->fields[type->count - 1];
            while (field->cell > cell || !field->type->size)
                field--;
            bytes += field->offset;
            cell -= field->cell;
            type = field->type;
        } else {
            uint32_t index = type->element->size == 1 ? cell : cell / type->element->size;
            bytes += index * type->stride;
            cell -= index * type->element->size;
            type = type->element;
        }
    }
    if (offset)
        *offset = bytes;
    return type->scalar;
}

const DataType *hn_data_type(const Decoder *d, uint32_t id) {
    const DataType *type = hn_entity(d, id)->declared;
    if (!type)
        REFUSE(d, "%%%u is used as a type, and is none", (unsigned)id);
    return type;
}

static DataType *copy_of(Decoder *d, const DataType *type) {
    DataType *copy = ARENA_RAW(d->arena, DataType, 1);
    *copy = *type;
    return copy;
}

const DataType *hn_pointer_to(Decoder *d, const DataType *like, const DataType *pointee) {
    if (like->element == pointee || !like->element || like->space != SPACE_BYTES)
        return like;
    DataType *pointer = copy_of(d, like);
    pointer->element = pointee;
    return pointer;
}

// A decoration that may be given as a literal or, for descriptor heaps, as a constant.
static uint64_t layout_number(const Decoder *d, uint32_t id, uint32_t member, SpvDecoration as_literal,
                              SpvDecoration as_constant, uint64_t absent) {
    const uint32_t *literal = hn_decoration(d->binary, id, member, as_literal);
    const uint32_t *constant = hn_decoration(d->binary, id, member, as_constant);
    return literal ? *literal : constant ? hn_constant_bits(d, *constant) : absent;
}

// A type that is too large for a value may still be a buffer's, so sizes stop growing and do not fail.
static void make_sequence(Decoder *d, DataType *type, uint32_t element_id, uint64_t count) {
    type->element = hn_data_type(d, element_id);
    require(d, count <= UINT32_MAX);
    type->count = (uint32_t)count;
    type->size = (uint32_t)MIN(count * type->element->size, MOST_CELLS);
    type->scalar = type->element->scalar;
    type->nesting = type->element->nesting + 1;
    type->stride = (uint64_t)type->element->size * type->scalar.bits / 8;
}

static const DataType *with_matrix_layout(Decoder *d, const DataType *type, uint32_t stride,
                                          bool is_row_major) {
    if (type->opcode != SpvOpTypeMatrix && type->opcode != SpvOpTypeArray &&
        type->opcode != SpvOpTypeRuntimeArray)
        return type;
    DataType *copy = copy_of(d, type);
    if (type->opcode != SpvOpTypeMatrix) {
        copy->element = with_matrix_layout(d, type->element, stride, is_row_major);
    } else if (is_row_major) {
        DataType *column = copy_of(d, type->element);
        copy->stride = column->stride;
        column->stride = stride;
        copy->element = column;
    } else {
        copy->stride = stride;
    }
    return copy;
}

static void make_struct(Decoder *d, DataType *type, Parts parts) {
    Field *fields = ARENA_NEW(d->arena, Field, parts.count);
    for (uint32_t i = 0; i < parts.count; i++) {
        const DataType *member = hn_data_type(d, parts.operands[i]);
        const uint32_t *stride = hn_decoration(d->binary, type->id, i, SpvDecorationMatrixStride);
        if (stride)
            member = with_matrix_layout(d, member, *stride,
                                        hn_decoration(d->binary, type->id, i, SpvDecorationRowMajor));
        uint64_t offset = layout_number(d, type->id, i, SpvDecorationOffset, SpvDecorationOffsetIdEXT,
                                        type->size * sizeof(uint64_t));
        fields[i] = (Field){member, type->size, offset};
        type->size = MIN(type->size + member->size, MOST_CELLS);
        type->nesting = MAX(type->nesting, member->nesting + 1);
    }
    type->fields = fields;
    type->count = parts.count;
}

static Space space_of(const Decoder *d, uint32_t storage_class) {
    uint32_t stage = d->program->stage;
    switch (storage_class) {
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPushConstant:
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassShaderRecordBufferKHR:
    case SpvStorageClassAtomicCounter:
    case SpvStorageClassTileImageEXT:
    case SpvStorageClassTileAttachmentQCOM:
    case SpvStorageClassImage: return SPACE_BYTES;
    case SpvStorageClassWorkgroup: return d->has_workgroup_layout ? SPACE_BYTES : SPACE_SHARED;
    case SpvStorageClassTaskPayloadWorkgroupEXT: return SPACE_SHARED;
    case SpvStorageClassOutput:
        return stage == SpvExecutionModelTessellationControl || stage_has_workgroups(stage) ? SPACE_SHARED
                                                                                            : SPACE_OWN;
    default: return SPACE_OWN;
    }
}

static void make_pointer(Decoder *d, DataType *type, uint32_t storage_class) {
    type->opcode = SpvOpTypePointer;
    type->scalar = (Scalar){SCALAR_POINTER, 64};
    type->size = 1;
    type->storage_class = storage_class;
    type->space = space_of(d, storage_class);
    type->stride =
        layout_number(d, type->id, WHOLE_ID, SpvDecorationArrayStride, SpvDecorationArrayStrideIdEXT, 0);
}

static void make_image(DataType *type, const uint32_t *operands) {
    enum { DIMENSION = 1, IS_ARRAYED = 3 };
    type->dimension = operands[DIMENSION];
    bool is_line = type->dimension == SpvDim1D || type->dimension == SpvDimBuffer;
    bool is_solid = type->dimension == SpvDim3D || type->dimension == SpvDimCube;
    type->coordinates = (is_line ? 1U : is_solid ? 3U : 2U) + (operands[IS_ARRAYED] != 0);
}

// Element i of the matrix, counted along the rows, is held by invocation i % subgroup_size.
static void make_cooperative_matrix(Decoder *d, DataType *type, const uint32_t *operands) {
    enum { COMPONENT, ROWS = 2, COLUMNS, LONGEST = 1024 };
    uint64_t rows = hn_constant_bits(d, operands[ROWS]), columns = hn_constant_bits(d, operands[COLUMNS]);
    require(d, rows - 1 < LONGEST && columns - 1 < LONGEST);
    type->rows = (uint32_t)rows;
    type->columns = (uint32_t)columns;
    make_sequence(d, type, operands[COMPONENT], (rows * columns - 1) / d->setting->subgroup_size + 1);
    require(d, type->element->size == 1 && type->scalar.bits >= 8);
}

static void make_type(Decoder *d, DataType *type, Parts parts) {
    const uint32_t *operands = parts.operands;
    switch (parts.opcode) {
    case SpvOpTypeVoid:
    case SpvOpTypeFunction: break;
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        type->scalar = hn_scalar_of(d->binary, type->id);
        type->size = 1;
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        make_sequence(d, type, operands[0], operands[1]);
        require(d, type->size && type->scalar.bits);
        break;
    case SpvOpTypeVectorIdEXT:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: {
        bool is_sized = parts.opcode != SpvOpTypeRuntimeArray;
        // Kernels size the arrays of a path that is switched off by constants that may then be 0.
        make_sequence(d, type, operands[0], is_sized ? MAX(hn_constant_bits(d, operands[1]), 1) : 0);
        if (parts.opcode != SpvOpTypeVectorIdEXT) // In memory, only an array of descriptors has no stride.
            type->stride = layout_number(d, type->id, WHOLE_ID, SpvDecorationArrayStride,
                                         SpvDecorationArrayStrideIdEXT, (uint64_t)1 << ELEMENT_SHIFT);
        break;
    }
    case SpvOpTypeStruct: make_struct(d, type, parts); break;
    case SpvOpTypePointer: type->element = hn_data_type(d, operands[1]); // fall through
    case SpvOpTypeUntypedPointerKHR: make_pointer(d, type, operands[0]); break;
    case SpvOpTypeCooperativeMatrixKHR:
    case SpvOpTypeCooperativeMatrixNV: make_cooperative_matrix(d, type, operands); break;
    default:
        // A sampled image is an image's handle and then a sampler's.
        type->scalar = (Scalar){SCALAR_HANDLE, 64};
        type->size = parts.opcode == SpvOpTypeSampledImage ? 2 : 1;
        if (parts.opcode == SpvOpTypeSampledImage)
            type->element = hn_data_type(d, operands[0]);
        else if (parts.opcode == SpvOpTypeImage)
            make_image(type, operands);
    }
}

bool hn_decode_type(Decoder *d, Parts parts) {
    if (!declares_type(parts.opcode))
        return false;
    bool is_forward = parts.opcode == SpvOpTypeForwardPointer;
    uint32_t id = is_forward ? parts.operands[0] : parts.result;
    Entity *entity = hn_entity(d, id);
    require(d, !entity->declared || parts.opcode == SpvOpTypePointer);
    DataType *type = entity->declared ? entity->declared : ARENA_NEW(d->arena, DataType, 1);
    type->id = id;
    type->opcode = parts.opcode;
    if (is_forward)
        make_pointer(d, type, parts.operands[1]);
    else
        make_type(d, type, parts);
    require(d, type->nesting <= DEEPEST_TYPE);
    entity->declared = type;
    return true;
}
