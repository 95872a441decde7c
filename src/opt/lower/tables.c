// SPIRV-Cross takes a local array for a constant table if it has no initialiser and its first store is of a
// constant. It stops looking for other stores at the first access chain, and then reads the constant for
// ever. An array that is given a constant and later another value therefore gets that constant as its
// initialiser too.
//
//     %v = Variable                        %v = Variable %table
//     Store %v, %table                     Store %v, %table
//     %p = AccessChain %v, %i      =>      %p = AccessChain %v, %i
//     Store %v, %other                     Store %v, %other
#include "opt/analysis/pointers.h"
#include "opt/lower/lower.h"

void hn_initialize_false_tables(Module *m, Ref function) {
    RefMap first_value;
    map_take(m, &first_value);
    FOR_EACH_INST (m, ref, function) {
        const Inst *store = ir_at(m, ref);
        if (store->op != SpvOpStore || ir_op(m, ir_type(m, store_value(store))) != SpvOpTypeArray)
            continue;
        Ref variable = access_pointer(store);
        if (!is_local_variable(m, variable) || variable_initializer(ir_at(m, variable)))
            continue;
        Ref first = map_get(&first_value, variable);
        if (!first)
            map_set(&first_value, variable, store_value(store));
        else if (op_is_constant(ir_op(m, first)) || ir_op(m, first) == SpvOpSpecConstantComposite)
            hn_ir_resize_args(m, variable, 1)[VARIABLE_INITIALIZER] = first;
    }
    map_give_back(m, &first_value);
}
