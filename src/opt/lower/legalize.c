// Brings a module into the shape that the writer needs.
#include "opt/lower/scalarize.h"
#include "opt/passes.h"
#include "opt/rules/rewrite.h"

typedef struct Needs {
    bool lowering, exits;
} Needs;

static Needs find_needs(const Module *m, Ref function) {
    Needs needs = {.lowering = m->rules != NULL};
    FOR_EACH_INST (m, ref, function) {
        unsigned op = ir_op(m, ref);
        needs.lowering = needs.lowering || (op_is_alu(op) && hn_native_form(m, ref) == NO_FORM);
        needs.exits |= op_is_head(op) && op != OP_IF;
    }
    return needs;
}

static void legalize_function(Module *m, Ref function, bool has_long_vectors) {
    Optimizer o = housekeeper(m);
    o.disabled &= ~(1U << PASS_PRUNE);
    Needs needs = find_needs(m, function);
    if (has_long_vectors)
        hn_scalarize(m, function, LONGEST_VULKAN_VECTOR);
    if (needs.lowering || has_long_vectors) {
        hn_lower_for_spirv(m, function);
        if (has_long_vectors) // lowering makes more
            hn_scalarize(m, function, LONGEST_VULKAN_VECTOR);
        hn_prune(&o, function);
    }
    // Once an exit has been taken again outside a loop, the block that it leaves can often become an if.
    for (bool may_tidy = true; needs.exits && hn_legalize_exits(m, function); may_tidy = false) {
        hn_promote(&o, function);
        if (may_tidy)
            hn_tidy(&o, function);
        hn_prune(&o, function);
    }
    if (m->is_specialized)
        hn_check_frozen_code(m, function);
    hn_legalize_operands(m, function);
    if (m->has_debug_info)
        hn_legalize_debug(m, function);
    hn_arena_reset(&m->scratch);
}

void hn_legalize(Module *m) {
    hn_ir_need_slots(m);
    bool has_long_vectors = hn_has_long_vectors(m);
    for (uint32_t i = 0; i < m->functions.count; i++)
        legalize_function(m, m->functions.items[i], has_long_vectors);
    if (has_long_vectors)
        hn_long_vectors_to_arrays(m);
}
