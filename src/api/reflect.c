// The calls of <hone/reflect.h>. They never change the module, not even its scratch memory.
#include "hone/reflect.h"

#include "api/operands.h"
#include "ir/grammar.h"

// VkDescriptorType.
enum {
    DESCRIPTOR_SAMPLER = 0,
    DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
    DESCRIPTOR_SAMPLED_IMAGE = 2,
    DESCRIPTOR_STORAGE_IMAGE = 3,
    DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
    DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
    DESCRIPTOR_UNIFORM_BUFFER = 6,
    DESCRIPTOR_STORAGE_BUFFER = 7,
    DESCRIPTOR_INPUT_ATTACHMENT = 10,
    DESCRIPTOR_ACCELERATION_STRUCTURE = 1000150000,
};

static bool is_instruction_of(const Module *m, Ref ref, unsigned op) {
    return is_instruction(m, ref) && ir_op(m, ref) == op;
}

// Lists

typedef struct Listing {
    const Module *m;
    hone_listing wanted;
    Ref entry;
    hone_buffer *out;
    Arena arena;
} Listing;

static void mark_operands_used(const Module *m, Ref user, bool *is_used) {
    const Inst *inst = ir_at(m, user);
    for (unsigned i = 0; i < inst->arg_count && !op_is_debug(inst->op); i++)
        is_used[ir_resolve(m, inst->args[i])] = true;
}

// Callers come after their callees, so one walk backward reaches every function that the entry point calls.
static const bool *used_by_entry(Listing *listing) {
    const Module *m = listing->m;
    bool *is_used = ARENA_NEW(&listing->arena, bool, m->inst_count);
    mark_operands_used(m, listing->entry, is_used);
    for (uint32_t i = m->functions.count; i--;)
        if (is_used[m->functions.items[i]])
            FOR_EACH_INST (m, ref, m->functions.items[i])
                mark_operands_used(m, ref, is_used);
    return is_used;
}

static bool is_listed(const Listing *listing, Ref ref) {
    const Module *m = listing->m;
    unsigned op = ir_op(m, ref);
    switch (listing->wanted) {
    case HONE_LIST_ENTRY_POINTS: return op == SpvOpEntryPoint;
    case HONE_LIST_MODES:
        return op_is_mode(op) && (!listing->entry || mode_function(ir_at(m, ref)) ==
                                                         entry_point_function(ir_at(m, listing->entry)));
    case HONE_LIST_VARIABLES: return op == SpvOpVariable;
    case HONE_LIST_SPEC_CONSTANTS:
        return op >= SpvOpSpecConstantTrue && op <= SpvOpSpecConstant &&
               ir_is_decorated(m, ref, SpvDecorationSpecId);
    case HONE_LIST_CAPABILITIES: return op == SpvOpCapability;
    default: return op == SpvOpExtension;
    }
}

static void list_declarations(Failure *failure, void *context) {
    Listing *listing = context;
    const Module *m = listing->m;
    if (!m || !listing->out)
        hn_fail(failure, HONE_ERROR_USAGE, "the module or the buffer is NULL");
    if ((unsigned)listing->wanted > HONE_LIST_EXTENSIONS)
        hn_fail(failure, HONE_ERROR_USAGE, "%d is not a hone_listing", (int)listing->wanted);
    if (listing->entry && !is_instruction_of(m, listing->entry, SpvOpEntryPoint))
        hn_fail(failure, HONE_ERROR_USAGE, "%u is not one of HONE_LIST_ENTRY_POINTS",
                (unsigned)listing->entry);
    listing->arena = (Arena){.failure = failure, .allocator = m->arena.allocator};
    const bool *is_used =
        listing->entry && listing->wanted == HONE_LIST_VARIABLES ? used_by_entry(listing) : NULL;
    Words found = {0};
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (is_listed(listing, m->globals.items[i]) && (!is_used || is_used[m->globals.items[i]]))
            VECTOR_PUSH(&listing->arena, found, m->globals.items[i]);
    VECTOR_PUSH(&listing->arena, found, NO_REF);
    size_t size = found.count * sizeof(Ref);
    memcpy(hn_buffer_allocate(&listing->arena, listing->out, size), found.items, size);
    listing->out->size -= sizeof(Ref);
}

hone_status hone_list(const hone_module *module, hone_listing listing, hone_value entry, hone_buffer *out,
                      hone_message *message) {
    if (out)
        *out = (hone_buffer){0};
    Listing work = {.m = module, .wanted = listing, .entry = entry, .out = out};
    hone_status status = hn_try(list_declarations, &work, message);
    hn_arena_free(&work.arena);
    return status;
}

// Entry points

// An integer constant, or the default of one that can be specialised; otherwise 0.
static uint32_t default_number(const Module *m, Ref constant) {
    bool has_number = ir_op(m, constant) == SpvOpConstant || ir_op(m, constant) == SpvOpSpecConstant;
    return has_number ? constant_low_word(ir_at(m, constant)) : 0;
}

// A WorkgroupSize constant overrides any mode.
static void find_workgroup_size(const Module *m, Ref function, uint32_t size[3]) {
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        const Inst *inst = ir_at(m, ref);
        bool is_mode = op_is_mode(inst->op) && mode_function(inst) == function;
        bool is_constant = (inst->op == SpvOpConstantComposite || inst->op == SpvOpSpecConstantComposite) &&
                           inst->arg_count == 3 && is_workgroup_size(m, ref);
        for (unsigned axis = 0; axis < 3; axis++) {
            if (is_constant)
                size[axis] = default_number(m, inst->args[axis]);
            else if (is_mode && mode_kind(inst) == SpvExecutionModeLocalSize)
                size[axis] = mode_numbers(inst)[axis];
            else if (is_mode && mode_kind(inst) == SpvExecutionModeLocalSizeId)
                size[axis] = default_number(m, inst->args[MODE_CONSTANTS + axis]);
        }
        if (is_constant)
            return;
    }
}

hone_entry_info hone_entry_info_of(const hone_module *module, hone_value entry) {
    if (!is_instruction_of(module, entry, SpvOpEntryPoint))
        return (hone_entry_info){0};
    hone_entry_info info = {.name = entry_point_name(ir_at(module, entry)),
                            .stage = (hone_stage)entry_point_model(ir_at(module, entry)),
                            .function = entry_point_function(ir_at(module, entry))};
    switch (entry_point_model(ir_at(module, entry))) {
    case SpvExecutionModelGLCompute:
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelTaskEXT:
    case SpvExecutionModelMeshEXT: find_workgroup_size(module, info.function, info.workgroup_size); break;
    default: break;
    }
    return info;
}

// Variables

static uint32_t image_descriptor_type(const hone_type_info *image) {
    bool is_storage = image->traits & HONE_IMAGE_STORAGE;
    if (image->dimension == HONE_SUBPASS_DATA)
        return DESCRIPTOR_INPUT_ATTACHMENT;
    if (image->dimension == HONE_TEXEL_BUFFER)
        return is_storage ? DESCRIPTOR_STORAGE_TEXEL_BUFFER : DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    if (image->traits & HONE_IMAGE_COMBINED)
        return DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    return is_storage ? DESCRIPTOR_STORAGE_IMAGE : DESCRIPTOR_SAMPLED_IMAGE;
}

static uint32_t descriptor_type_of(const Module *m, hone_storage storage, Ref type) {
    if (storage == HONE_STORAGE_BUFFER)
        return DESCRIPTOR_STORAGE_BUFFER;
    if (storage == HONE_STORAGE_UNIFORM)
        return ir_is_decorated(m, type, SpvDecorationBufferBlock) ? DESCRIPTOR_STORAGE_BUFFER
                                                                  : DESCRIPTOR_UNIFORM_BUFFER;
    hone_type_info info = hone_type_info_of(m, storage == HONE_STORAGE_UNIFORM_CONSTANT ? type : NO_REF);
    switch (info.kind) {
    case HONE_TYPE_IMAGE: return image_descriptor_type(&info);
    case HONE_TYPE_SAMPLER: return DESCRIPTOR_SAMPLER;
    case HONE_TYPE_ACCELERATION_STRUCTURE: return DESCRIPTOR_ACCELERATION_STRUCTURE;
    default: return HONE_NONE;
    }
}

hone_variable_info hone_variable_info_of(const hone_module *module, hone_value variable) {
    const Module *m = module;
    if (!is_instruction_of(m, variable, SpvOpVariable))
        return (hone_variable_info){0};
    hone_storage storage = (hone_storage)ir_storage_class(m, variable);
    Ref type = ir_pointee(m, variable);
    return (hone_variable_info){
        .name = hone_name_of(m, variable),
        .storage = storage,
        .type = type,
        .set = hn_decoration_value(m, variable, NO_MEMBER, SpvDecorationDescriptorSet, HONE_NONE),
        .binding = hn_decoration_value(m, variable, NO_MEMBER, SpvDecorationBinding, HONE_NONE),
        .descriptor_type = descriptor_type_of(m, storage, type_without_arrays(m, type)),
        .location = hn_decoration_value(m, variable, NO_MEMBER, SpvDecorationLocation, HONE_NONE),
        .component = hn_decoration_value(m, variable, NO_MEMBER, SpvDecorationComponent, HONE_NONE),
        .builtin = hn_decoration_value(m, variable, NO_MEMBER, SpvDecorationBuiltIn, HONE_NONE)};
}

// Types

static hone_type_kind kind_of_type(const Module *m, Ref type) {
    switch (ir_op(m, type)) {
    case SpvOpTypeVoid: return HONE_TYPE_VOID;
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat: return HONE_TYPE_SCALAR;
    case SpvOpTypeVector: return HONE_TYPE_VECTOR;
    case SpvOpTypeMatrix: return HONE_TYPE_MATRIX;
    case SpvOpTypeArray: return HONE_TYPE_ARRAY;
    case SpvOpTypeRuntimeArray: return HONE_TYPE_RUNTIME_ARRAY;
    case SpvOpTypeStruct: return HONE_TYPE_STRUCT;
    case SpvOpTypePointer: return HONE_TYPE_POINTER;
    case SpvOpTypeImage:
    case SpvOpTypeSampledImage: return HONE_TYPE_IMAGE;
    case SpvOpTypeSampler: return HONE_TYPE_SAMPLER;
    case SpvOpTypeAccelerationStructureKHR: return HONE_TYPE_ACCELERATION_STRUCTURE;
    case SpvOpTypeRayQueryKHR: return HONE_TYPE_RAY_QUERY;
    default: break;
    }
    const char *name = hone_opcode_name(m, type);
    return name && strncmp(name, "OpType", strlen("OpType")) == 0 ? HONE_TYPE_OTHER : HONE_TYPE_NONE;
}

static uint32_t default_length(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypeArray ? default_number(m, length_operand(ir_at(m, type)))
                                            : hn_type_length(m, type);
}

static bool keep_last_member(Decoration decoration, void *context) {
    Decoration *last = context;
    if (decoration.kind == SpvDecorationOffset && decoration.member != NO_MEMBER &&
        decoration.operand_count && (!last->operands || *decoration.operands > *last->operands))
        *last = decoration;
    return false;
}

// The member that ends a struct, or NO_MEMBER if none has an offset. Members need not be in order.
static uint32_t last_member(const Module *m, Ref structure) {
    Decoration last = {.member = NO_MEMBER};
    hn_visit_decorations(m, structure, keep_last_member, &last);
    return last.member;
}

static uint64_t size_in_block(const Module *m, Ref type, uint32_t matrix_stride, bool is_row_major) {
    enum { ADDRESS_SIZE = 8 };
    uint64_t length = default_length(m, type);
    switch (ir_op(m, type)) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat: return number_width(ir_at(m, type)) / 8;
    case SpvOpTypeVector: return length * size_in_block(m, type_element(m, type), 0, false);
    case SpvOpTypeMatrix:
        return (is_row_major ? hn_type_length(m, type_element(m, type)) : length) * matrix_stride;
    case SpvOpTypeArray: return length * hn_decoration_value(m, type, NO_MEMBER, SpvDecorationArrayStride, 0);
    case SpvOpTypePointer:
        return type_storage_class(m, type) == SpvStorageClassPhysicalStorageBuffer ? ADDRESS_SIZE : 0;
    case SpvOpTypeStruct: {
        hone_member_info last = hone_member_info_of(m, type, last_member(m, type));
        return last.offset + last.size;
    }
    default: return 0;
    }
}

static void describe_image_type(const Module *m, Ref type, hone_type_info *info) {
    Ref image = type_without_sampler(m, type);
    if (ir_op(m, image) != SpvOpTypeImage)
        return;
    const uint32_t *literals = ir_literals(m, image);
    info->element = image_texel_type(ir_at(m, image));
    info->dimension = (hone_dimension)literals[IMAGE_DIM];
    info->format = (hone_image_format)literals[IMAGE_FORMAT];
    info->traits = (literals[IMAGE_ARRAYED] ? HONE_IMAGE_ARRAYED : 0) |
                   (literals[IMAGE_MULTISAMPLED] ? HONE_IMAGE_MULTISAMPLED : 0) |
                   (literals[IMAGE_DEPTH] == 1 ? HONE_IMAGE_DEPTH : 0) |
                   (literals[IMAGE_USE] == USE_STORAGE ? HONE_IMAGE_STORAGE : 0) |
                   (image != type ? HONE_IMAGE_COMBINED : 0);
}

hone_type_info hone_type_info_of(const hone_module *module, hone_type type) {
    const Module *m = module;
    if (!is_instruction(m, type) || kind_of_type(m, type) == HONE_TYPE_NONE)
        return (hone_type_info){0};
    hone_type_info info = {.name = hone_name_of(m, type),
                           .kind = kind_of_type(m, type),
                           .length = default_length(m, type),
                           .stride = hn_decoration_value(m, type, NO_MEMBER, SpvDecorationArrayStride, 0),
                           .size = size_in_block(m, type, 0, false)};
    if (info.kind == HONE_TYPE_IMAGE) {
        describe_image_type(m, type, &info);
    } else if (info.kind == HONE_TYPE_POINTER) {
        info.element = type_pointee(m, type);
        info.storage = (hone_storage)type_storage_class(m, type);
    } else if (info.kind != HONE_TYPE_STRUCT) {
        info.element = hn_type_member(m, type, 0);
    }
    return info;
}

static const char *name_of_member(const Module *m, Ref structure, uint32_t index) {
    FOR_EACH_ANNOTATION(m, annotation, structure) {
        const uint32_t *words = annotation->words + AFTER_TARGET;
        if (opcode_of(annotation->words) == SpvOpMemberName && *words++ == index)
            return (const char *)words;
    }
    return NULL;
}

hone_member_info hone_member_info_of(const hone_module *module, hone_type structure, uint32_t index) {
    const Module *m = module;
    if (!is_instruction_of(m, structure, SpvOpTypeStruct) || index >= hn_type_length(m, structure))
        return (hone_member_info){0};

    hone_member_info info = {
        .name = name_of_member(m, structure, index),
        .type = hn_type_member(m, structure, index),
        .offset = hn_decoration_value(m, structure, index, SpvDecorationOffset, 0),
        .matrix_stride = hn_decoration_value(m, structure, index, SpvDecorationMatrixStride, 0),
        .is_row_major = hn_get_decoration(m, structure, index, SpvDecorationRowMajor).operands != NULL,
        .location = hn_decoration_value(m, structure, index, SpvDecorationLocation, HONE_NONE),
        .builtin = hn_decoration_value(m, structure, index, SpvDecorationBuiltIn, HONE_NONE)};
    info.size = size_in_block(m, info.type, info.matrix_stride, info.is_row_major);
    return info;
}
