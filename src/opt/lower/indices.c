// Hides constant indices that are out of range. Unrolling, inlining and specialising leave them in code that
// a guard keeps from running, where validators and translators refuse them all the same. Another index would
// not do, as with robust buffer access the code may run and its result is defined. So the index keeps its
// value, and is loaded from a variable. The same goes for a mesh shader's counts of vertices and primitives.
//
//                                           %v = Variable -1
//     %p = AccessChain %array, -1     =>    %i = Load %v
//                                           %p = AccessChain %array, %i
#include "ir/interface.h"
#include "opt/lower/lower.h"

OPERAND(untyped_chain_type, UNTYPED_CHAIN_TYPE, 0);

static bool is_out_of_range(const Module *m, Ref index, Ref container) {
    const Inst *type = ir_at(m, container);
    if (type->op == SpvOpTypeStruct || !is_scalar_constant(m, index) || !ir_shape(m, index).bits)
        return false;
    // Translators check against the default of a length that can be specialised.
    const Inst *length = ir_at(m, type->op == SpvOpTypeArray ? length_operand(type) : NO_REF);
    uint32_t count =
        length->op == SpvOpSpecConstant ? constant_low_word(length) : hn_type_length(m, container);
    // SPIR-V reads every index as signed.
    int64_t value = sign_extended(const_bits(m, index), ir_shape(m, index).bits);
    return value < 0 || (count && value >= count);
}

enum { NO_POSITION = UINT16_MAX };

// `type` is what the operand at `first` indexes; NO_REF if that is not known.
static unsigned find_in_chain(const Module *m, const Inst *chain, Ref type, unsigned first) {
    for (unsigned position = first; position < chain->arg_count; position++) {
        if (is_out_of_range(m, chain->args[position], type))
            return position;
        type = hn_type_at_index(m, type, chain->args[position]);
    }
    return NO_POSITION;
}

// OpSetMeshOutputsEXT has the count of vertices, then that of primitives.
static unsigned find_in_mesh_counts(const Module *m, const Inst *inst) {
    for (uint32_t i = 0; i < m->globals.count; i++) {
        const Inst *mode = ir_at(m, m->globals.items[i]);
        if (mode->op != SpvOpExecutionMode || mode->literal_count <= MODE_VALUE)
            continue;
        bool limits_primitives = mode_kind(mode) == SpvExecutionModeOutputPrimitivesEXT;
        Ref count = inst->args[limits_primitives];
        if ((limits_primitives || mode_kind(mode) == SpvExecutionModeOutputVertices) &&
            is_scalar_constant(m, count) && const_bits(m, count) > mode_value(mode))
            return limits_primitives;
    }
    return NO_POSITION;
}

// The position of the first operand that is such an index. An untyped chain starts with the type that it
// indexes, and a pointer chain has an element before its indices, which may be negative.
static unsigned find_index(const Module *m, const Inst *inst) {
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return find_in_chain(m, inst, ir_pointee(m, chain_base(inst)), CHAIN_INDICES);
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: {
        bool is_typed = type_is_pointer(m, ir_type(m, chain_base(inst)));
        return find_in_chain(m, inst, is_typed ? ir_pointee(m, chain_base(inst)) : NO_REF, CHAIN_INDICES + 1);
    }
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
        return find_in_chain(m, inst, untyped_chain_type(inst), CHAIN_INDICES + 1);
    case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpUntypedInBoundsPtrAccessChainKHR:
        return find_in_chain(m, inst, untyped_chain_type(inst), CHAIN_INDICES + 2);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        return find_in_chain(m, inst, ir_type(m, dynamic_vector(inst)), inst->arg_count - 1U);
    case SpvOpSetMeshOutputsEXT: return find_in_mesh_counts(m, inst);
    default: return NO_POSITION;
    }
}

bool hn_has_index_out_of_range(const Module *m, Ref ref) {
    return find_index(m, ir_at(m, ref)) != NO_POSITION;
}

void hn_legalize_indices(Module *m, Ref function, Ref ref) {
    Inst *inst = ir_at(m, ref);
    for (unsigned position; (position = find_index(m, inst)) != NO_POSITION;) {
        Ref index = inst->args[position];
        Ref variable = hn_ir_local(m, function, ir_type(m, index));
        hn_ir_resize_args(m, variable, 1)[VARIABLE_INITIALIZER] = index;
        ir_set_cursor(m, ref);
        ir_set_arg(m, inst, position, hn_ir_load(m, variable));
    }
}
