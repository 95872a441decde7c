// Which variables are a part of the interface, and which cannot be written. See ir/interface.h.
#include "ir/interface.h"

Ref hn_next_entry_point(const Module *m, uint32_t *position) {
    while (*position < m->globals.count) {
        Ref ref = m->globals.items[(*position)++];
        if (ir_op(m, ref) == SpvOpEntryPoint)
            return ref;
    }
    return NO_REF;
}

bool hn_has_stage(const Module *m, uint32_t execution_model) {
    FOR_EACH_ENTRY_POINT(m, entry_point)
    if (entry_point_model(ir_at(m, entry_point)) == execution_model)
        return true;
    return false;
}

// Merely declaring such an input makes a fragment shader run once for each sample.
static bool forces_sample_shading(const Module *m, Ref input) {
    uint32_t built_in = hn_decoration_value(m, input, NO_MEMBER, SpvDecorationBuiltIn, SpvBuiltInMax);
    return built_in == SpvBuiltInSampleId || built_in == SpvBuiltInSamplePosition ||
           ir_is_decorated(m, input, SpvDecorationSample) ||
           hn_get_decoration(m, ir_pointee(m, input), ANY_MEMBER, SpvDecorationSample).operands;
}

bool hn_input_has_effect(const Module *m, Ref input) {
    return forces_sample_shading(m, input) || ir_is_decorated(m, input, SpvDecorationPassthroughNV) ||
           hn_get_decoration(m, ir_pointee(m, input), ANY_MEMBER, SpvDecorationPassthroughNV).operands;
}

bool hn_is_interface_variable(const Module *m, Ref variable) {
    bool is_seen;
    switch (variable_storage_class(ir_at(m, variable))) {
    case SpvStorageClassPrivate: is_seen = false; break;
    // Its initialiser may clear memory that another block shares.
    case SpvStorageClassWorkgroup: is_seen = variable_initializer(ir_at(m, variable)); break;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPushConstant: is_seen = !m->trims_interface; break;
    case SpvStorageClassInput: is_seen = !m->trims_interface || hn_input_has_effect(m, variable); break;
    default: is_seen = true;
    }
    return is_seen || is_linked(m, variable);
}

bool hn_is_read_only_variable(const Module *m, Ref variable) {
    Ref type = ir_pointee(m, variable);
    switch (variable_storage_class(ir_at(m, variable))) {
    case SpvStorageClassUniformConstant:
    case SpvStorageClassInput:
    case SpvStorageClassPushConstant:
    case SpvStorageClassShaderRecordBufferKHR: return true;
    case SpvStorageClassUniform:
        while (ir_op(m, type) == SpvOpTypeArray || ir_op(m, type) == SpvOpTypeRuntimeArray)
            type = type_element(m, type);
        return !ir_is_decorated(m, type, SpvDecorationBufferBlock);
    default: return false;
    }
}
