// Lowering by rules, as passes. The rules themselves are in rules/, and opt/rules applies them.
#include "opt/lower/lower.h"
#include "opt/rules/rewrite.h"

static Outcome lower_for_target(Optimizer *o, Ref function) {
    hn_lower_for_target(o->m, function, o->options);
    return CHANGED;
}

static bool has_only_native_ops(const Module *m, Ref function) {
    if (function_properties(m, function) & IS_COUNTED)
        return !(ir_literals(m, function)[FUNCTION_CENSUS] & SEEN_FOREIGN_ALU);
    FOR_EACH_INST (m, ref, function)
        if (op_is_alu(ir_op(m, ref)) && hn_native_form(m, ref) == NO_FORM)
            return false;
    return true;
}

// A user's rules may replace opcodes that SPIR-V does have.
static Outcome lower_for_spirv(Optimizer *o, Ref function) {
    if (!o->m->rules && !o->has_long_vectors && has_only_native_ops(o->m, function))
        return UNCHANGED;
    hn_lower_for_spirv(o->m, function);
    return UNSETTLED;
}

const Pass hn_target_rules_pass = {
    .name = "lower",
    .on_function = lower_for_target,
    .needs = HAS_NO_TEMPORARIES,
    .keeps = HAS_NO_TEMPORARIES | IS_TIDY,
};

const Pass hn_spirv_rules_pass = {
    .name = "legalize",
    .on_function = lower_for_spirv,
    .needs = HAS_NO_TEMPORARIES,
    .ensures = HAS_NATIVE_OPS,
    .keeps = HAS_NO_TEMPORARIES | IS_TIDY,
};
