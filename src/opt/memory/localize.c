// Gives an entry point its own local copy of each Private variable that only it uses, and only through loads
// and stores, so that `promote` can take it. The original is written only if something still refers to it.
//
//     %g = Variable Private                 main:
//     main:                          =>       %l = Variable Function
//       Store %g, %a                          Store %l, %a
#include "ir/interface.h"
#include "opt/analysis/calls.h"
#include "opt/memory/memory.h"

typedef struct Localizer {
    Module *m;
    Ref function;
    RefMap stand_ins; // for each Private variable, its local; or itself, if it has to stay
} Localizer;

static bool is_private(const Module *m, Ref ref) {
    return is_variable_in(m, ref, SpvStorageClassPrivate);
}

bool hn_is_only_an_entry_point(const Optimizer *o, Ref function) {
    if (o->calls && callee_of(o->calls, function)->call_count)
        return false;
    FOR_EACH_ENTRY_POINT(o->m, entry_point)
    if (entry_point_function(ir_at(o->m, entry_point)) == function)
        return true;
    return false;
}

// Marks the Private variables that have to stay global: all that another function uses, and those that the
// entry point uses other than through loads and stores.
static void keep_variables_of(Localizer *l, Ref function) {
    const Module *m = l->m;
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        if (op_is_alu(inst->op))
            continue;
        bool starts_plainly = function == l->function && pointer_operand(inst);
        for (unsigned i = starts_plainly; i < inst->arg_count; i++) {
            Ref root = pointer_root(m, inst->args[i]);
            if (is_private(m, root))
                map_set(&l->stand_ins, root, root);
        }
    }
}

static Ref stand_in_for(Localizer *l, Ref variable) {
    Module *m = l->m;
    if (!map_get(&l->stand_ins, variable)) {
        const Inst *global = ir_at(m, variable);
        Ref local = hn_ir_local(m, l->function, type_pointee(m, global->type));
        ir_at(m, local)->flags = global->flags & (FLAG_RELAXED | FLAG_VOLATILE);
        hn_set_annotations(m, local, ir_annotations(m, variable));
        if (variable_initializer(global))
            hn_ir_resize_args(m, local, 1)[VARIABLE_INITIALIZER] = variable_initializer(global);
        map_set(&l->stand_ins, variable, local);
    }
    return map_get(&l->stand_ins, variable);
}

static bool use_locals(Localizer *l) {
    Module *m = l->m;
    bool changed = false;
    FOR_EACH_INST (m, ref, l->function) {
        Inst *inst = ir_at(m, ref);
        Ref base = pointer_operand(inst);
        if (is_private(m, base)) {
            base = stand_in_for(l, base);
            set_pointer_operand(inst, base);
            changed |= !is_private(m, base);
        }
        if (op_is_chain(inst->op) && ir_storage_class(m, base) != ir_storage_class(m, ref))
            hn_rebase_chain(m, inst, base, 0);
    }
    return changed;
}

static Outcome localize(Optimizer *o, Ref function) {
    Module *m = o->m;
    if (!m->has_private_variables || !hn_is_only_an_entry_point(o, function) ||
        hn_has_capability(m, SpvCapabilityLinkage))
        return UNCHANGED;
    Localizer l = {.m = m, .function = function};
    map_take(m, &l.stand_ins);
    keep_variables_of(&l, function);
    // Any function that is not an entry point may run on this one's behalf.
    for (uint32_t i = 0; o->calls && i < m->functions.count; i++) {
        const Callee *callee = callee_of(o->calls, m->functions.items[i]);
        if (callee->call_count || callee->is_callback)
            keep_variables_of(&l, m->functions.items[i]);
    }
    bool changed = use_locals(&l);
    map_give_back(m, &l.stand_ins);
    return unsettled_if(changed);
}

const Pass hn_localize_pass = {.name = "localize", .on_function = localize, .option = OPTION_LOCALIZE};
