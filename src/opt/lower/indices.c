// Hides constant indices that are out of range. Unrolling, inlining and specialising leave them in code that
// a guard keeps from running, where validators and translators refuse them all the same. Another index would
// not do, as with robust buffer access the code may run and its result is defined. So the index keeps its
// value, and is loaded from a variable.
//
//                                           %v = Variable -1
//     %p = AccessChain %array, -1     =>    %i = Load %v
//                                           %p = AccessChain %array, %i
#include "opt/lower/lower.h"

static bool is_out_of_range(const Module *m, Ref index, Ref container) {
    const Inst *type = ir_at(m, container);
    if (type->op == SpvOpTypeStruct || !is_scalar_constant(m, index))
        return false;
    // Translators check against the default of a length that can be specialised.
    const Inst *length = ir_at(m, type->op == SpvOpTypeArray ? length_operand(type) : NO_REF);
    uint32_t count =
        length->op == SpvOpSpecConstant ? constant_low_word(length) : hn_type_length(m, container);
    // SPIR-V reads every index as signed.
    int64_t value = sign_extended(const_bits(m, index), ir_shape(m, index).bits);
    return value < 0 || (count && value >= count);
}

// The position of the first operand that is such an index, or 0.
static unsigned find_index(const Module *m, const Inst *inst) {
    if (inst->op == SpvOpVectorExtractDynamic || inst->op == SpvOpVectorInsertDynamic)
        return is_out_of_range(m, dynamic_index(inst), ir_type(m, dynamic_vector(inst)))
                   ? inst->arg_count - 1U
                   : 0;
    Ref type = op_is_chain(inst->op) ? ir_pointee(m, chain_base(inst)) : NO_REF;
    for (unsigned level = 0; type && level < chain_depth(inst); level++) {
        if (is_out_of_range(m, chain_index(inst, level), type))
            return CHAIN_INDICES + level;
        type = hn_type_at_index(m, type, chain_index(inst, level));
    }
    return 0;
}

bool hn_has_index_out_of_range(const Module *m, Ref ref) {
    return find_index(m, ir_at(m, ref));
}

void hn_legalize_indices(Module *m, Ref function, Ref ref) {
    Inst *inst = ir_at(m, ref);
    for (unsigned position; (position = find_index(m, inst)) != 0;) {
        Ref index = inst->args[position];
        Ref variable = hn_ir_local(m, function, ir_type(m, index));
        hn_ir_resize_args(m, variable, 1)[VARIABLE_INITIALIZER] = index;
        ir_set_cursor(m, ref);
        ir_set_arg(m, inst, position, hn_ir_load(m, variable));
    }
}
