// The builder's variables, buffers, inputs and outputs.
#include "api/builder.h"

enum { MAX_MEMBERS = 1024 };

static Ref member_pointer(hone_builder *b, Ref variable, uint32_t member);

static void decorate(Module *m, Ref target, uint32_t decoration, const uint32_t *operands, size_t count) {
    uint32_t words[4] = {(uint32_t)(3 + count) << SpvWordCountShift | SpvOpDecorate, 0, decoration};
    if (count)
        words[3] = operands[0];
    hn_annotate(m, target, words);
}

static bool is_decorated(const Module *m, Ref variable, uint32_t decoration, uint32_t value) {
    const uint32_t *found = hone_decoration(m, variable, -1, decoration);
    return found && *found == value;
}

static uint32_t stage_of(hone_builder *b) {
    return ir_literals(b->m, hn_builder_entry(b))[0];
}

void hn_builder_require_stage(hone_builder *b, hone_stage stage, const char *what) {
    if (stage_of(b) != stage)
        hn_misuse(b, "%s is only for a %s shader", what,
                  stage == HONE_STAGE_VERTEX     ? "vertex"
                  : stage == HONE_STAGE_FRAGMENT ? "fragment"
                                                 : "compute");
}

Ref hn_builder_global(hone_builder *b, uint32_t storage_class, Ref type) {
    Module *m = b->m;
    Ref entry = hn_builder_entry(b);
    Ref variable = hn_ir_new(m, SpvOpVariable, hn_type_pointer(m, storage_class, type), 0, 1);
    ir_literals(m, variable)[0] = storage_class;
    bool is_written = storage_class == SpvStorageClassOutput || storage_class == SpvStorageClassWorkgroup ||
                      storage_class == SpvStorageClassStorageBuffer;
    ir_at(m, variable)->flags = FLAG_PINNED | (is_written ? 0 : FLAG_READ_ONLY);
    hn_ir_declare(m, variable);
    if (m->version >= SPIRV_1_4 || storage_class == SpvStorageClassInput ||
        storage_class == SpvStorageClassOutput) {
        unsigned count = ir_at(m, entry)->arg_count;
        hn_ir_resize_args(m, entry, count + 1)[count] = variable;
    }
    return variable;
}

void hn_builder_bind(hone_builder *b, Ref variable, uint32_t set, uint32_t binding) {
    decorate(b->m, variable, SpvDecorationDescriptorSet, REFS(set));
    decorate(b->m, variable, SpvDecorationBinding, REFS(binding));
}

hone_value hone_local(hone_builder *b, hone_type type) {
    BUILD_CALL(b, 0);
    return hn_ir_local(b->m, hn_builder_function(b), hn_checked_type(b, type, "the type"));
}

hone_value hone_shared(hone_builder *b, hone_type type) {
    BUILD_CALL(b, 0);
    hn_builder_require_stage(b, HONE_STAGE_COMPUTE, "shared memory");
    return hn_builder_global(b, SpvStorageClassWorkgroup, hn_checked_type(b, type, "the type"));
}

// What the world outside the shader can see

// The capabilities for 8 and 16 bits depend on the storage class. An 8-bit one of 0 means that there is none.
static Shape checked_outside(hone_builder *b, Ref type, uint32_t capability_8, uint32_t capability_16) {
    Module *m = b->m;
    Shape shape = type_shape(m, hn_checked_type(b, type, "the type"));
    if (shape.bits < (capability_8 ? 8 : 16) || shape.components > 4)
        hn_misuse(b, "%s cannot be stored there", hn_type_text(b, type));
    if (shape.bits <= 16) {
        hn_require_capability(m, shape.bits == 8 ? capability_8 : capability_16);
        hn_require_extension(m, shape.bits == 8 ? "SPV_KHR_8bit_storage" : "SPV_KHR_16bit_storage");
    }
    return shape;
}

// A vector of more than 128 bits takes two. Of a struct, only one for each member is counted.
static uint64_t locations_of(const Module *m, Ref type) {
    Shape shape = type_shape(m, type);
    if (shape.bits)
        return shape.bits * shape.components > 128 ? 2 : 1;
    uint64_t length = hn_type_length(m, type);
    if (!length || ir_op(m, type) == SpvOpTypeStruct)
        return MAX(length, 1);
    return MIN(length * locations_of(m, hn_type_member(m, type, 0)), UINT32_MAX);
}

static void check_locations(hone_builder *b, uint32_t storage_class, uint32_t first, Ref type) {
    const Module *m = b->m;
    const Inst *entry = ir_at(m, hn_builder_entry(b));
    for (unsigned i = 1; i < entry->arg_count; i++) {
        Ref other = entry->args[i];
        const uint32_t *taken = hone_decoration(m, other, -1, SpvDecorationLocation);
        if (taken && ir_literals(m, other)[0] == storage_class && *taken < first + locations_of(m, type) &&
            first < *taken + locations_of(m, ir_pointee(m, other)))
            hn_misuse(b, "location %u is taken", (unsigned)MAX(first, *taken));
    }
}

static Ref located_variable(hone_builder *b, uint32_t storage_class, uint32_t location, Ref type) {
    Module *m = b->m;
    if (stage_of(b) != HONE_STAGE_VERTEX && stage_of(b) != HONE_STAGE_FRAGMENT)
        hn_misuse(b, "locations are only for vertex and fragment shaders");
    Shape shape = checked_outside(b, type, 0, SpvCapabilityStorageInputOutput16);
    check_locations(b, storage_class, location, type);
    Ref variable = hn_builder_global(b, storage_class, type);
    decorate(m, variable, SpvDecorationLocation, REFS(location));
    bool interpolates = shape.base == BASE_FLOAT && shape.bits < 64;
    if (storage_class == SpvStorageClassInput && stage_of(b) == HONE_STAGE_FRAGMENT && !interpolates)
        decorate(m, variable, SpvDecorationFlat, NULL, 0);
    return variable;
}

hone_value hone_input(hone_builder *b, uint32_t location, hone_type type) {
    BUILD_CALL(b, 0);
    return located_variable(b, SpvStorageClassInput, location, type);
}

hone_value hone_output(hone_builder *b, uint32_t location, hone_type type) {
    BUILD_CALL(b, 0);
    return located_variable(b, SpvStorageClassOutput, location, type);
}

static const struct Builtin {
    uint8_t name, stage, storage_class;
    Shape shape;
} builtins[] = {
    {HONE_POSITION, HONE_STAGE_VERTEX, SpvStorageClassOutput, {BASE_FLOAT, 32, 4}},
    {HONE_POINT_SIZE, HONE_STAGE_VERTEX, SpvStorageClassOutput, {BASE_FLOAT, 32, 1}},
    {HONE_VERTEX_INDEX, HONE_STAGE_VERTEX, SpvStorageClassInput, {BASE_INT, 32, 1}},
    {HONE_INSTANCE_INDEX, HONE_STAGE_VERTEX, SpvStorageClassInput, {BASE_INT, 32, 1}},
    {HONE_FRAG_COORD, HONE_STAGE_FRAGMENT, SpvStorageClassInput, {BASE_FLOAT, 32, 4}},
    {HONE_POINT_COORD, HONE_STAGE_FRAGMENT, SpvStorageClassInput, {BASE_FLOAT, 32, 2}},
    {HONE_FRONT_FACING, HONE_STAGE_FRAGMENT, SpvStorageClassInput, {BASE_BOOL, 1, 1}},
    {HONE_FRAG_DEPTH, HONE_STAGE_FRAGMENT, SpvStorageClassOutput, {BASE_FLOAT, 32, 1}},
    {HONE_NUM_WORKGROUPS, HONE_STAGE_COMPUTE, SpvStorageClassInput, {BASE_UINT, 32, 3}},
    {HONE_WORKGROUP_ID, HONE_STAGE_COMPUTE, SpvStorageClassInput, {BASE_UINT, 32, 3}},
    {HONE_LOCAL_INVOCATION_ID, HONE_STAGE_COMPUTE, SpvStorageClassInput, {BASE_UINT, 32, 3}},
    {HONE_GLOBAL_INVOCATION_ID, HONE_STAGE_COMPUTE, SpvStorageClassInput, {BASE_UINT, 32, 3}},
    {HONE_LOCAL_INVOCATION_INDEX, HONE_STAGE_COMPUTE, SpvStorageClassInput, {BASE_UINT, 32, 1}},
};

// A module that was read may have it in a block, such as gl_PerVertex.
static Ref find_builtin(hone_builder *b, const struct Builtin *builtin) {
    Module *m = b->m;
    const Inst *entry = ir_at(m, hn_builder_entry(b));
    for (unsigned i = 1; i < entry->arg_count; i++) {
        if (ir_literals(m, entry->args[i])[0] != builtin->storage_class)
            continue;
        if (is_decorated(m, entry->args[i], SpvDecorationBuiltIn, builtin->name))
            return entry->args[i];
        Ref block = ir_pointee(m, entry->args[i]);
        for (int member = 0; ir_op(m, block) == SpvOpTypeStruct && member < ir_at(m, block)->arg_count;
             member++) {
            const uint32_t *name = hone_decoration(m, block, member, SpvDecorationBuiltIn);
            if (name && *name == builtin->name)
                return member_pointer(b, entry->args[i], (uint32_t)member);
        }
    }
    return NO_REF;
}

static Ref builtin_pointer(hone_builder *b, const struct Builtin *builtin) {
    Module *m = b->m;
    hn_builder_require_stage(b, (hone_stage)builtin->stage, "that built-in");
    Ref pointer = find_builtin(b, builtin);
    if (pointer)
        return pointer;
    Shape shape = builtin->shape;
    pointer = hn_builder_global(b, builtin->storage_class,
                                hn_type_numeric(m, shape.base, shape.bits, shape.components));
    decorate(m, pointer, SpvDecorationBuiltIn, REFS(builtin->name));
    if (builtin->name == HONE_FRAG_DEPTH)
        hn_declare_for(m, SpvOpExecutionMode, hn_builder_function(b), REFS(SpvExecutionModeDepthReplacing));
    return pointer;
}

static const struct Builtin *checked_builtin(hone_builder *b, hone_builtin_name name) {
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (builtins[i].name == name)
            return &builtins[i];
    hn_misuse(b, "%d is not a hone_builtin_name", (int)name);
}

hone_value hone_builtin(hone_builder *b, hone_builtin_name name) {
    BUILD_CALL(b, 0);
    return builtin_pointer(b, checked_builtin(b, name));
}

static void set_local_size(hone_builder *b, const uint32_t size[3]) {
    const Module *m = b->m;
    Ref function = hn_builder_function(b), mode = NO_REF;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        if (is_decorated(m, ref, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize))
            hn_misuse(b, "the module's WorkgroupSize constant decides the size");
        if (ir_op(m, ref) == SpvOpExecutionMode && ir_arg(m, ref, 0) == function &&
            ir_literals(m, ref)[0] == SpvExecutionModeLocalSize)
            mode = ref;
    }
    if (!mode)
        hn_misuse(b, "the entry point has no LocalSize to set");
    memcpy(ir_literals(m, mode) + 1, size, 3 * sizeof *size);
}

void hone_set_workgroup_size(hone_builder *b, uint32_t x, uint32_t y, uint32_t z) {
    BUILD_CALL(b, );
    if (!x || !y || !z)
        hn_misuse(b, "a workgroup cannot be empty");
    set_local_size(b, (const uint32_t[]){x, y, z});
}

// Buffers

static uint32_t alignment_of(Shape shape) {
    return shape.bits / 8U * (shape.components == 3 ? 4U : shape.components);
}

// Not interned, since its layout tells it from others.
static Ref distinct_type(Module *m, unsigned op, const Ref *members, size_t count) {
    Ref type = hn_ir_new(m, op, NO_REF, count, 0);
    memcpy(ir_at(m, type)->args, members, count * sizeof *members);
    ir_at(m, type)->flags = FLAG_PINNED;
    hn_ir_declare(m, type);
    return type;
}

static Ref block_variable(hone_builder *b, uint32_t storage_class, const Ref *members, size_t count) {
    Module *m = b->m;
    Ref block = distinct_type(m, SpvOpTypeStruct, members, count);
    decorate(m, block, SpvDecorationBlock, NULL, 0);
    uint32_t offset = 0;
    for (uint32_t i = 0; i < count; i++) {
        Shape shape = type_shape(m, members[i]);
        uint32_t alignment = MAX(alignment_of(shape), 1);
        offset = (offset + alignment - 1) / alignment * alignment;
        hn_annotate(m, block,
                    (const uint32_t[]){5 << SpvWordCountShift | SpvOpMemberDecorate, 0, i,
                                       SpvDecorationOffset, offset});
        offset += shape.bits / 8U * shape.components;
    }
    return hn_builder_global(b, storage_class, block);
}

hone_value hone_storage_buffer(hone_builder *b, uint32_t set, uint32_t binding, hone_type element) {
    BUILD_CALL(b, 0);
    Module *m = b->m;
    Shape shape = checked_outside(b, element, SpvCapabilityStorageBuffer8BitAccess,
                                  SpvCapabilityStorageBuffer16BitAccess);
    if (m->version < SPIRV_1_3)
        hn_require_extension(m, "SPV_KHR_storage_buffer_storage_class");
    Ref array = distinct_type(m, SpvOpTypeRuntimeArray, REFS(element));
    decorate(m, array, SpvDecorationArrayStride, REFS(alignment_of(shape)));
    Ref variable = block_variable(b, SpvStorageClassStorageBuffer, REFS(array));
    hn_builder_bind(b, variable, set, binding);
    return member_pointer(b, variable, 0);
}

static void check_members(hone_builder *b, const Ref *members, size_t count, uint32_t capability_8,
                          uint32_t capability_16) {
    if (!members || count < 1 || count > MAX_MEMBERS)
        hn_misuse(b, "a block has 1 to %d members", MAX_MEMBERS);
    for (size_t i = 0; i < count; i++)
        checked_outside(b, members[i], capability_8, capability_16);
}

hone_value hone_uniform_buffer(hone_builder *b, uint32_t set, uint32_t binding, const hone_type *members,
                               size_t count) {
    BUILD_CALL(b, 0);
    check_members(b, members, count, SpvCapabilityUniformAndStorageBuffer8BitAccess,
                  SpvCapabilityUniformAndStorageBuffer16BitAccess);
    Ref variable = block_variable(b, SpvStorageClassUniform, members, count);
    hn_builder_bind(b, variable, set, binding);
    return variable;
}

static bool has_push_constants(const Module *m) {
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (ir_op(m, m->globals.items[i]) == SpvOpVariable &&
            ir_literals(m, m->globals.items[i])[0] == SpvStorageClassPushConstant)
            return true;
    return false;
}

hone_value hone_push_constants(hone_builder *b, const hone_type *members, size_t count) {
    BUILD_CALL(b, 0);
    check_members(b, members, count, SpvCapabilityStoragePushConstant8, SpvCapabilityStoragePushConstant16);
    if (has_push_constants(b->m))
        hn_misuse(b, "the module already has push constants");
    return block_variable(b, SpvStorageClassPushConstant, members, count);
}

// Access

static Ref checked_pointer(hone_builder *b, Ref pointer) {
    Ref ref = hn_checked_value(b, pointer, "the pointer"), type = ir_type(b->m, ref);
    if (ir_op(b->m, type) != SpvOpTypePointer)
        hn_misuse(b, "the pointer is %s, not a pointer", hn_type_text(b, type));
    return ref;
}

static Ref emit_element(hone_builder *b, Ref pointer, Ref index) {
    Module *m = b->m;
    Ref pointee = ir_pointee(m, pointer);
    Shape shape = ir_shape(m, index);
    if (shape.components != 1 || (shape.base != BASE_INT && shape.base != BASE_UINT))
        hn_misuse(b, "the index is %s, not a scalar integer", hn_type_text(b, ir_type(m, index)));
    bool is_known = ir_op(m, index) == SpvOpConstant;
    uint64_t place = is_known ? const_bits(m, index) : 0, length = hn_type_length(m, pointee);
    if (ir_op(m, pointee) == SpvOpTypeStruct && (!is_known || shape.bits != 32))
        hn_misuse(b, "a member's index must be a 32-bit immediate");
    if (!hn_type_member(m, pointee, 0) || (length && place >= length))
        hn_misuse(b, "%s has no such element", hn_type_text(b, pointee));
    Ref member = hn_type_member(m, pointee, (uint32_t)place);
    Ref type = hn_type_pointer(m, ir_storage_class(m, pointer), member);
    Ref element = hn_ir_emit(m, SpvOpAccessChain, type, REFS(pointer, index));
    ir_at(m, element)->flags |= (ir_at(m, pointer)->flags | b->flags) & FLAG_NON_UNIFORM;
    return element;
}

// A pointer into a global variable, at the start of the function.
static Ref member_pointer(hone_builder *b, Ref variable, uint32_t member) {
    Module *m = b->m;
    Ref start = after_phis(m, ir_next(m, hn_builder_function(b)));
    while (ir_op(m, start) == SpvOpVariable)
        start = ir_next(m, start);
    ir_set_cursor(m, start);
    return emit_element(b, variable, hn_const_uint(m, member));
}

hone_value hone_element(hone_builder *b, hone_value pointer, hone_value index) {
    BUILD_CALL(b, 0);
    builder_emitter(b);
    Ref base = checked_pointer(b, pointer);
    return emit_element(b, base, hn_checked_value(b, index, "the index"));
}

// The type that is loaded or stored.
static Ref checked_pointee(hone_builder *b, Ref pointer) {
    const Module *m = b->m;
    Ref pointee = ir_pointee(m, pointer);
    if (ir_storage_class(m, pointer) == SpvStorageClassPhysicalStorageBuffer)
        hn_misuse(b, "a device address needs an alignment; use hone_spirv");
    if (ir_op(m, pointee) == SpvOpTypeRuntimeArray)
        hn_misuse(b, "the pointer is to a whole buffer; use hone_element");
    return pointee;
}

hone_value hone_load(hone_builder *b, hone_value pointer) {
    BUILD_CALL(b, 0);
    Module *m = builder_emitter(b);
    Ref source = checked_pointer(b, pointer);
    return hn_ir_emit(m, SpvOpLoad, checked_pointee(b, source), &source, 1);
}

static bool is_read_only(const Module *m, Ref pointer) {
    while (ir_op(m, pointer) == SpvOpAccessChain)
        pointer = ir_resolve(m, ir_arg(m, pointer, 0));
    return ir_has(m, pointer, FLAG_READ_ONLY);
}

void hone_store(hone_builder *b, hone_value pointer, hone_value value) {
    BUILD_CALL(b, );
    Module *m = builder_emitter(b);
    Ref target = checked_pointer(b, pointer);
    if (is_read_only(m, target))
        hn_misuse(b, "the pointer is to memory that can only be read");
    hn_ir_emit(m, SpvOpStore, NO_REF,
               REFS(target, hn_checked_as(b, value, checked_pointee(b, target), "the value")));
}
