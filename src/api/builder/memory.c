// The builder's pointers, loads and stores.
#include "api/builder/builder.h"

Ref hn_builder_pointer_root(const Module *m, Ref pointer) {
    while (op_is_chain(ir_op(m, pointer)) || ir_op(m, pointer) == SpvOpCopyObject ||
           ir_op(m, pointer) == SpvOpImageTexelPointer)
        pointer = ir_resolve(m, chain_base(ir_at(m, pointer)));
    return pointer;
}

// Elements

// The capability for picking such a descriptor by an index that differs between invocations.
static uint32_t need_for_non_uniform(const Module *m, uint32_t storage_class, Ref descriptor) {
    hone_type_info info = hone_type_info_of(m, descriptor);
    bool is_storage = info.traits & HONE_IMAGE_STORAGE;
    if (storage_class == SpvStorageClassStorageBuffer ||
        ir_is_decorated(m, descriptor, SpvDecorationBufferBlock))
        return SpvCapabilityStorageBufferArrayNonUniformIndexing;
    if (storage_class == SpvStorageClassUniform)
        return SpvCapabilityUniformBufferArrayNonUniformIndexing;
    if (info.kind != HONE_TYPE_IMAGE && info.kind != HONE_TYPE_SAMPLER)
        return NEEDS_NOTHING;
    if (info.dimension == HONE_SUBPASS_DATA)
        return SpvCapabilityInputAttachmentArrayNonUniformIndexing;
    if (info.dimension == HONE_TEXEL_BUFFER)
        return is_storage ? SpvCapabilityStorageTexelBufferArrayNonUniformIndexing
                          : SpvCapabilityUniformTexelBufferArrayNonUniformIndexing;
    return is_storage ? SpvCapabilityStorageImageArrayNonUniformIndexing
                      : SpvCapabilitySampledImageArrayNonUniformIndexing;
}

static Ref type_at_index(hone_builder *b, Ref type, Ref index) {
    const Module *m = b->m;
    Shape shape = ir_shape(m, index);
    if (shape.components != 1 || !shape_is_integer(shape))
        hn_misuse(b, "the index is %s, not a scalar integer", hn_type_text(b, ir_type(m, index)));
    hn_checked_type(b, ir_type(m, index), "the index");
    bool is_known = ir_op(m, index) == SpvOpConstant;
    uint64_t place = is_known ? const_bits(m, index) : 0, length = hn_type_length(m, type);
    if (ir_op(m, type) == SpvOpTypeStruct && (!is_known || shape.bits != 32))
        hn_misuse(b, "a member's index must be a 32-bit immediate");
    bool is_negative = shape.base == BASE_INT && sign_extended(place, shape.bits) < 0;
    if (!hn_type_member(m, type, 0) || (length && place >= length) || is_negative)
        hn_misuse(b, "%s has no such element", hn_type_text(b, type));
    return hn_type_member(m, type, (uint32_t)place);
}

Ref hn_builder_chain(hone_builder *b, unsigned op, const Ref *operands, size_t count) {
    Module *m = b->m;
    Ref base = operands[CHAIN_BASE], whole = ir_pointee(m, base), type = whole;
    uint32_t storage_class = ir_storage_class(m, base);
    for (size_t i = CHAIN_INDICES; i < count; i++)
        type = type_at_index(b, type, operands[i]);
    Ref chain = hn_ir_emit(m, op, hn_type_pointer(m, storage_class, type), operands, count);
    ir_at(m, chain)->flags |= (ir_at(m, base)->flags | b->flags) & FLAG_NON_UNIFORM;
    if (ir_has(m, chain, FLAG_NON_UNIFORM) && ir_op(m, base) == SpvOpVariable && type_is_array(m, whole))
        hn_builder_require(b, need_for_non_uniform(m, storage_class, type_element(m, whole)));
    return chain;
}

Ref hn_builder_member_pointer(hone_builder *b, Ref variable, uint32_t member) {
    Module *m = b->m;
    ir_set_cursor(m, after_locals(m, hn_builder_function(b)));
    return hn_builder_chain(b, SpvOpAccessChain, REFS(variable, hn_const_uint(m, member)));
}

hone_value hone_element(hone_builder *b, hone_value pointer, hone_value index) {
    BUILD_CALL(b, 0);
    builder_emitter(b);
    Ref base = hn_checked_pointer(b, pointer, "the pointer");
    return hn_builder_chain(b, SpvOpAccessChain, REFS(base, hn_checked_value(b, index, "the index")));
}

// Loads and stores

void hn_check_writable(hone_builder *b, Ref pointer) {
    const Module *m = b->m;
    Ref root = hn_builder_pointer_root(m, pointer);
    uint32_t storage_class = ir_storage_class(m, pointer);
    if (storage_class == SpvStorageClassHitAttributeKHR)
        hn_builder_require_stage(b, IN_INTERSECTION, "writing a hit attribute");
    if (storage_class == SpvStorageClassTaskPayloadWorkgroupEXT)
        hn_builder_require_stage(b, IN_TASK, "writing a task payload");
    if (storage_class == SpvStorageClassUniformConstant ||
        (storage_class != SpvStorageClassImage && ir_has(m, root, FLAG_READ_ONLY)) ||
        ir_is_decorated(m, root, SpvDecorationNonWritable))
        hn_misuse(b, "the pointer is to memory that can only be read");
}

Ref hn_checked_access(hone_builder *b, Ref pointer, bool writes, bool is_aligned) {
    const Module *m = b->m;
    Ref pointee = ir_pointee(m, pointer);
    uint32_t storage_class = ir_storage_class(m, pointer);
    if (storage_class == SpvStorageClassPhysicalStorageBuffer && !is_aligned)
        hn_misuse(b, "a device address needs an alignment; use hone_spirv");
    if (storage_class == SpvStorageClassImage)
        hn_misuse(b, "a pointer to a texel is only for atomics");
    if (writes)
        hn_check_writable(b, pointer);
    else if (storage_class == SpvStorageClassOutput && hn_builder_stages(b) == IN_MESH)
        hn_misuse(b, "a mesh shader cannot read its outputs");
    if (type_shape(m, pointee).bits)
        return pointee;
    unsigned contents = hn_type_contents(b, pointee);
    if (contents & HOLDS_RUNTIME_ARRAY ||
        (contents & (HOLDS_BLOCK | HOLDS_OPAQUE) && type_is_array(m, pointee) &&
         storage_class != SpvStorageClassInput))
        hn_misuse(b, "the pointer is to a whole buffer, or to many descriptors; use hone_element");
    return contents & HOLDS_OPAQUE ? pointee : hn_checked_type(b, pointee, "what it points to");
}

// Vulkan wants a descriptor that was picked non-uniformly to say so where it is used.
Ref hn_builder_load(hone_builder *b, Ref pointer) {
    Module *m = b->m;
    Ref value = hn_ir_emit(m, SpvOpLoad, hn_checked_access(b, pointer, false, false), &pointer, 1);
    if (ir_storage_class(m, pointer) == SpvStorageClassUniformConstant)
        ir_at(m, value)->flags |= ir_at(m, pointer)->flags & FLAG_NON_UNIFORM;
    return value;
}

hone_value hone_load(hone_builder *b, hone_value pointer) {
    BUILD_CALL(b, 0);
    builder_emitter(b);
    return hn_builder_load(b, hn_checked_pointer(b, pointer, "the pointer"));
}

void hone_store(hone_builder *b, hone_value pointer, hone_value value) {
    BUILD_CALL(b, );
    Module *m = builder_emitter(b);
    Ref target = hn_checked_pointer(b, pointer, "the pointer");
    Ref stored = hn_checked_as(b, value, hn_checked_access(b, target, true, false), "the value");
    hn_ir_store(m, target, stored);
}
