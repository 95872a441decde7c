// Gives an entry point its own local copy of each Private variable that only it uses, and only through loads
// and stores, so that `promote` can take it. The original is written only if something still refers to it.
//
// A Private variable's `copy` slot is its local, or itself if it has to stay.
#include "opt/analysis/calls.h"
#include "opt/analysis/pointers.h"

static bool is_private(const Module *m, Ref ref) {
    return ir_op(m, ref) == SpvOpVariable && ir_literals(m, ref)[0] == SpvStorageClassPrivate;
}

static bool is_entry_point(const Optimizer *o, Ref function) {
    const Module *m = o->m;
    if (o->calls && callee_of(o->calls, function)->call_count)
        return false;
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (ir_op(m, m->globals.items[i]) == SpvOpEntryPoint && ir_arg(m, m->globals.items[i], 0) == function)
            return true;
    return false;
}

// Marks the variables that the function uses at all, or, if `only_escaping`, other than plainly.
static void pin_variables(Module *m, Ref function, bool only_escaping) {
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        bool is_plain_use = inst->op == SpvOpLoad || inst->op == SpvOpStore || op_is_chain(inst->op);
        for (unsigned i = only_escaping && is_plain_use; i < inst->arg_count; i++) {
            Ref root = pointer_root(m, inst->args[i]);
            if (is_private(m, root))
                m->slots[root].copy = root;
        }
    }
}

static Ref local_for(Module *m, Ref function, Ref variable) {
    if (!m->slots[variable].copy) {
        const Inst global = *ir_at(m, variable);
        Ref local = hn_ir_local(m, function, type_pointee(m, global.type));
        ir_at(m, local)->flags = global.flags & (FLAG_RELAXED | FLAG_VOLATILE);
        hn_set_annotations(m, local, ir_annotations(m, variable));
        if (global.arg_count)
            hn_ir_resize_args(m, local, 1)[0] = global.args[0];
        m->slots[variable].copy = local;
    }
    return m->slots[variable].copy;
}

static bool use_locals(Module *m, Ref function) {
    bool changed = false;
    FOR_EACH_INST (m, ref, function) {
        unsigned op = ir_op(m, ref);
        if (op != SpvOpLoad && op != SpvOpStore && !op_is_chain(op))
            continue;
        Ref base = ir_arg(m, ref, 0);
        if (is_private(m, base)) {
            base = ir_at(m, ref)->args[0] = local_for(m, function, base);
            changed |= !is_private(m, base);
        }
        if (op_is_chain(op) &&
            type_storage_class(m, ir_type(m, base)) != type_storage_class(m, ir_type(m, ref)))
            hn_rebase_chain(m, ref, base, 0);
    }
    return changed;
}

bool hn_localize(Optimizer *o, Ref function) {
    Module *m = o->m;
    Words variables = {0};
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (is_private(m, m->globals.items[i]))
            VECTOR_PUSH(&m->scratch, variables, m->globals.items[i]);
    if (!variables.count || hn_has_capability(m, SpvCapabilityLinkage) || !is_entry_point(o, function))
        return false;
    pin_variables(m, function, true);
    // Any function that is not an entry point may run on this one's behalf.
    for (uint32_t i = 0; o->calls && i < m->functions.count; i++) {
        const Callee *callee = callee_of(o->calls, m->functions.items[i]);
        if (callee->call_count || callee->is_callback)
            pin_variables(m, m->functions.items[i], false);
    }
    bool changed = use_locals(m, function);
    for (uint32_t i = 0; i < variables.count; i++)
        m->slots[variables.items[i]].copy = NO_REF;
    return changed;
}
