// Hides constant indices that are out of range. Unrolling, inlining and specialising leave them in code that
// a guard keeps from running, where validators and translators refuse them all the same. Another index would
// not do, as with robust buffer access the code may run and its result is defined. So the index keeps its
// value, and is loaded from a variable.
//
//                                           %v = Variable -1
//     %p = AccessChain %array, -1     =>    %i = Load %v
//                                           %p = AccessChain %array, %i
#include "opt/passes.h"

// Translators check against the default of a length that can be specialised.
static uint64_t length_to_check(const Module *m, Ref type) {
    const Inst *length = ir_at(m, ir_op(m, type) == SpvOpTypeArray ? ir_arg(m, type, 1) : NO_REF);
    uint32_t known = length->op == SpvOpSpecConstant ? length->args[0] : hn_type_length(m, type);
    return known ? known : UINT64_MAX;
}

static void hide_if_out_of_range(Module *m, Ref function, Ref user, Ref *index, Ref container) {
    // SPIR-V reads every index as signed.
    int64_t value = sign_extended(const_bits(m, *index), ir_shape(m, *index).bits);
    if (value >= 0 && (uint64_t)value < length_to_check(m, container))
        return;
    Ref variable = hn_ir_local(m, function, ir_type(m, *index));
    hn_ir_resize_args(m, variable, 1)[0] = *index;
    ir_set_cursor(m, user);
    *index = hn_ir_emit(m, SpvOpLoad, ir_type(m, *index), &variable, 1);
}

void hn_legalize_indices(Module *m, Ref function, Ref ref) {
    const Inst inst = *ir_at(m, ref);
    Ref type = ir_type(m, inst.args[0]);
    if (!op_is_chain(inst.op)) {
        Ref *index = &inst.args[inst.arg_count - 1];
        if (ir_op(m, *index) == SpvOpConstant)
            hide_if_out_of_range(m, function, ref, index, type);
        return;
    }
    type = type_pointee(m, type);
    for (Ref *index = inst.args + 1; type && index < inst.args + inst.arg_count; index++) {
        Ref container = type;
        bool is_constant = ir_op(m, *index) == SpvOpConstant;
        type = hn_type_member(m, container, is_constant ? (uint32_t)const_bits(m, *index) : 0);
        if (is_constant && ir_op(m, container) != SpvOpTypeStruct)
            hide_if_out_of_range(m, function, ref, index, container);
    }
}
