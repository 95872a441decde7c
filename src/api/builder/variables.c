// The builder's variables: what each storage class may hold, and in which stages.
#include "api/builder/builder.h"

typedef enum Holding { HOLDS_DATA, HOLDS_ONE_BLOCK, HOLDS_BLOCKS, HOLDS_HANDLES, HOLDS_LOCATED } Holding;

typedef struct StorageFacts {
    uint16_t storage_class, stages;
    const char *name;
    uint8_t holding;
    bool is_single, is_read_only;
    uint16_t need_for_8_bits, need_for_16_bits;
} StorageFacts;

#define STORAGE(class, where, words, ...)                                                                    \
    { .storage_class = SpvStorageClass##class, .stages = (where), .name = (words), __VA_ARGS__ }
static const StorageFacts storage_facts[] = {
    STORAGE(Input, IN_RASTER, "an input with a location", .holding = HOLDS_LOCATED, .is_read_only = true,
            .need_for_16_bits = SpvCapabilityStorageInputOutput16),
    STORAGE(Output, IN_RASTER | IN_MESH, "an output with a location", .holding = HOLDS_LOCATED,
            .need_for_16_bits = SpvCapabilityStorageInputOutput16),
    STORAGE(UniformConstant, IN_ANY_STAGE, "an image", .holding = HOLDS_HANDLES, .is_read_only = true),
    STORAGE(Uniform, IN_ANY_STAGE, "a uniform buffer", .holding = HOLDS_BLOCKS, .is_read_only = true,
            .need_for_8_bits = SpvCapabilityUniformAndStorageBuffer8BitAccess,
            .need_for_16_bits = SpvCapabilityUniformAndStorageBuffer16BitAccess),
    STORAGE(StorageBuffer, IN_ANY_STAGE, "a storage buffer", .holding = HOLDS_BLOCKS,
            .need_for_8_bits = SpvCapabilityStorageBuffer8BitAccess,
            .need_for_16_bits = SpvCapabilityStorageBuffer16BitAccess),
    STORAGE(PushConstant, IN_ANY_STAGE, "push constants", .holding = HOLDS_ONE_BLOCK, .is_single = true,
            .is_read_only = true, .need_for_8_bits = SpvCapabilityStoragePushConstant8,
            .need_for_16_bits = SpvCapabilityStoragePushConstant16),
    STORAGE(ShaderRecordBufferKHR, IN_RAY, "a shader record", .holding = HOLDS_ONE_BLOCK, .is_single = true,
            .is_read_only = true, .need_for_8_bits = SpvCapabilityStorageBuffer8BitAccess,
            .need_for_16_bits = SpvCapabilityStorageBuffer16BitAccess),
    STORAGE(Private, IN_ANY_STAGE, "a private variable", .holding = HOLDS_DATA),
    STORAGE(Workgroup, IN_WORKGROUP, "shared memory", .holding = HOLDS_DATA),
    STORAGE(TaskPayloadWorkgroupEXT, IN_TASK | IN_MESH, "a task payload", .is_single = true),
    STORAGE(RayPayloadKHR, IN_TRACING, "a ray payload", .holding = HOLDS_DATA),
    STORAGE(IncomingRayPayloadKHR, IN_ANY_HIT | IN_CLOSEST_HIT | IN_MISS, "an incoming payload",
            .is_single = true),
    STORAGE(HitAttributeKHR, IN_HIT, "a hit attribute", .is_single = true),
    STORAGE(CallableDataKHR, IN_TRACING | IN_CALLABLE, "callable data", .holding = HOLDS_DATA),
    STORAGE(IncomingCallableDataKHR, IN_CALLABLE, "incoming callable data", .is_single = true),
};
#undef STORAGE

static const StorageFacts *facts_of_storage(hone_builder *b, uint32_t storage_class) {
    for (size_t i = 0; i < COUNT_OF(storage_facts); i++)
        if (storage_facts[i].storage_class == storage_class)
            return &storage_facts[i];
    hn_misuse(b, "no such variable can be in storage class %u", (unsigned)storage_class);
}

void hn_add_to_interface(Module *m, Ref entry, Ref variable) {
    uint32_t storage_class = ir_storage_class(m, variable);
    if (m->version < SPIRV_1_4 && storage_class != SpvStorageClassInput &&
        storage_class != SpvStorageClassOutput)
        return;
    unsigned count = ir_at(m, entry)->arg_count;
    for (unsigned i = ENTRY_POINT_VARIABLES; i < count; i++)
        if (ir_arg(m, entry, i) == variable)
            return;
    hn_ir_resize_args(m, entry, count + 1)[count] = variable;
}

Ref hn_builder_global(hone_builder *b, uint32_t storage_class, Ref type) {
    Module *m = b->m;
    Ref entry = hn_builder_entry(b);
    Ref variable = hn_ir_new(m, SpvOpVariable, hn_type_pointer(m, storage_class, type), 0, 1);
    ir_literals(m, variable)[VARIABLE_STORAGE_CLASS] = storage_class;
    ir_at(m, variable)->flags =
        FLAG_PINNED | (facts_of_storage(b, storage_class)->is_read_only ? FLAG_READ_ONLY : 0);
    hn_ir_declare(m, variable);
    hn_add_to_interface(m, entry, variable);
    return variable;
}

static bool has_variable_in(const Module *m, uint32_t storage_class) {
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (ir_op(m, m->globals.items[i]) == SpvOpVariable &&
            ir_storage_class(m, m->globals.items[i]) == storage_class)
            return true;
    return false;
}

static Ref declare_variable(hone_builder *b, const StorageFacts *facts, Ref type) {
    hn_builder_require_stage(b, facts->stages, facts->name);
    if (facts->is_single && has_variable_in(b->m, facts->storage_class))
        hn_misuse(b, "the module already has %s", facts->name);
    unsigned contents = hn_type_contents(b, type);
    if (contents & HOLDS_8_BITS)
        hn_builder_require(b, facts->need_for_8_bits);
    if (contents & (HOLDS_INT16 | HOLDS_FLOAT16))
        hn_builder_require(b, facts->need_for_16_bits);
    return hn_builder_global(b, facts->storage_class, type);
}

static void check_is_block(hone_builder *b, const StorageFacts *facts, Ref type) {
    const Module *m = b->m;
    if (!ir_is_decorated(m, type, SpvDecorationBlock) ||
        !hn_get_decoration(m, type, 0, SpvDecorationOffset).operands)
        hn_misuse(b, "the type of %s must come from hone_block_type", facts->name);
    if (hn_type_contents(b, type) & HOLDS_RUNTIME_ARRAY &&
        facts->storage_class != SpvStorageClassStorageBuffer)
        hn_misuse(b, "only a storage buffer can end in a runtime array");
}

// With no location or binding

static Ref build_variable(hone_builder *b, uint32_t storage_class, Ref type) {
    if (storage_class == SpvStorageClassFunction)
        return hn_ir_local(b->m, hn_builder_function(b), hn_type_to_store(b, storage_class, type));
    const StorageFacts *facts = facts_of_storage(b, storage_class);
    if (facts->holding == HOLDS_DATA)
        return declare_variable(b, facts, hn_type_to_store(b, storage_class, type));
    if (facts->holding != HOLDS_ONE_BLOCK)
        hn_misuse(b, "%s is made by %s", facts->name,
                  facts->holding == HOLDS_LOCATED ? "hone_input or hone_output" : "hone_resource");
    check_is_block(b, facts, hn_checked_any_type(b, type, "the type"));
    return declare_variable(b, facts, type);
}

hone_value hone_variable(hone_builder *b, hone_storage storage, hone_type type) {
    BUILD_CALL(b, 0);
    return build_variable(b, storage, type);
}

hone_value hone_local(hone_builder *b, hone_type type) {
    BUILD_CALL(b, 0);
    return build_variable(b, SpvStorageClassFunction, type);
}

hone_value hone_shared(hone_builder *b, hone_type type) {
    BUILD_CALL(b, 0);
    return build_variable(b, SpvStorageClassWorkgroup, type);
}

hone_value hone_push_constants(hone_builder *b, const hone_type *members, size_t count) {
    BUILD_CALL(b, 0);
    return build_variable(b, SpvStorageClassPushConstant,
                          hn_builder_block_type(b, hn_builder_struct_type(b, members, count), HONE_STD430));
}

// With a location

static Ref build_located(hone_builder *b, uint32_t storage_class, uint32_t location, Ref type) {
    Module *m = b->m;
    unsigned contents = hn_type_contents(b, hn_checked_any_type(b, type, "the type"));
    if (contents & (HOLDS_BOOL | HOLDS_8_BITS | HOLDS_LONG_VECTOR | HOLDS_SPECIALISED_ARRAY | HOLDS_NO_VALUE |
                    HOLDS_FOREIGN))
        hn_misuse(b, "%s cannot be stored there", hn_type_text(b, type));
    Ref stored = contents & HOLDS_LAYOUT ? hn_type_without_layout(b, type) : type;
    Ref variable = declare_variable(b, facts_of_storage(b, storage_class), stored);
    hn_decorate(m, variable, NO_MEMBER, SpvDecorationLocation, REFS(location));
    if (storage_class == SpvStorageClassInput && contents & (HOLDS_INTEGER | HOLDS_DOUBLE) &&
        hn_builder_stages(b) & IN_FRAGMENT)
        hn_decorate(m, variable, NO_MEMBER, SpvDecorationFlat, NULL, 0);
    hn_builder_check_later(b, variable);
    return variable;
}

hone_value hone_input(hone_builder *b, uint32_t location, hone_type type) {
    BUILD_CALL(b, 0);
    return build_located(b, SpvStorageClassInput, location, type);
}

hone_value hone_output(hone_builder *b, uint32_t location, hone_type type) {
    BUILD_CALL(b, 0);
    return build_located(b, SpvStorageClassOutput, location, type);
}

// With a binding

Ref hn_builder_resource(hone_builder *b, uint32_t storage_class, uint32_t set, uint32_t binding, Ref type) {
    Module *m = b->m;
    const StorageFacts *facts = facts_of_storage(b, storage_class);
    Ref descriptor =
        type_is_array(m, hn_checked_any_type(b, type, "the type")) ? type_element(m, type) : type;
    hone_type_info info = hone_type_info_of(m, descriptor);
    if (facts->holding == HOLDS_BLOCKS)
        check_is_block(b, facts, descriptor);
    else if (facts->holding != HOLDS_HANDLES)
        hn_misuse(b, "%s has no binding", facts->name);
    else if (info.kind != HONE_TYPE_IMAGE && info.kind != HONE_TYPE_SAMPLER &&
             info.kind != HONE_TYPE_ACCELERATION_STRUCTURE)
        hn_misuse(b, "that storage class holds images, samplers and acceleration structures");
    if (ir_op(m, type) == SpvOpTypeRuntimeArray)
        hn_builder_require(b, SpvCapabilityRuntimeDescriptorArray);
    if (storage_class == SpvStorageClassStorageBuffer)
        hn_builder_require(b, NEEDS_STORAGE_BUFFER_CLASS);
    Ref variable = declare_variable(b, facts, type);
    hn_decorate(m, variable, NO_MEMBER, SpvDecorationDescriptorSet, REFS(set));
    hn_decorate(m, variable, NO_MEMBER, SpvDecorationBinding, REFS(binding));
    if (info.dimension == HONE_SUBPASS_DATA)
        hn_builder_check_later(b, variable);
    return variable;
}

hone_value hone_resource(hone_builder *b, hone_storage storage, uint32_t set, uint32_t binding,
                         hone_type type) {
    BUILD_CALL(b, 0);
    return hn_builder_resource(b, storage, set, binding, type);
}

hone_value hone_storage_buffer(hone_builder *b, uint32_t set, uint32_t binding, hone_type element) {
    BUILD_CALL(b, 0);
    Ref structure = hn_builder_struct_type(b, REFS(hn_builder_array_type(b, element, NO_REF)));
    Ref block = hn_builder_block_type(b, structure, HONE_STD430);
    return hn_builder_member_pointer(
        b, hn_builder_resource(b, SpvStorageClassStorageBuffer, set, binding, block), 0);
}

hone_value hone_uniform_buffer(hone_builder *b, uint32_t set, uint32_t binding, const hone_type *members,
                               size_t count) {
    BUILD_CALL(b, 0);
    Ref block = hn_builder_block_type(b, hn_builder_struct_type(b, members, count), HONE_STD140);
    return hn_builder_resource(b, SpvStorageClassUniform, set, binding, block);
}
