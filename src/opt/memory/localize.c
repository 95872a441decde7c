// Gives an entry point its own local copy of each Private variable that only it uses, and only through loads
// and stores, so that `promote` can take it. The original is written only if something still refers to it.
//
//     %g = Variable Private                 main:
//     main:                          =>       %l = Variable Function
//       Store %g, %a                          Store %l, %a
#include "ir/interface.h"
#include "opt/analysis/calls.h"
#include "opt/memory/memory.h"

enum { MAX_SEARCHES = 16 };

typedef struct Localizer {
    Module *m;
    const CallGraph *calls;
    Ref function;
    RefMap stand_ins; // for each Private variable, its local; or itself, if it has to stay
} Localizer;

static bool is_private(const Module *m, Ref ref) {
    return is_variable_in(m, ref, SpvStorageClassPrivate);
}

bool hn_is_only_an_entry_point(const Optimizer *o, Ref function) {
    if (o->calls)
        return callee_of(o->calls, function)->is_entry_point && !callee_of(o->calls, function)->call_count;
    FOR_EACH_ENTRY_POINT(o->m, entry_point)
    if (entry_point_function(ir_at(o->m, entry_point)) == function)
        return true;
    return false;
}

// Any function that is called may run on an entry point's behalf. Inlining only makes those fewer, so with
// many entry points an earlier answer will do.
static void find_variables_of_callees(Module *m, CallGraph *calls) {
    if (calls->search_count++ >= MAX_SEARCHES)
        return;
    calls->references_searched = m->inst_count;
    calls->is_used_by_callee = ARENA_NEW(&m->arena, bool, m->inst_count);
    for (uint32_t i = 0; i < m->functions.count; i++) {
        const Callee *callee = callee_of(calls, m->functions.items[i]);
        if (!callee->call_count && !callee->is_callback)
            continue;
        FOR_EACH_INST (m, ref, m->functions.items[i]) {
            const Inst *inst = ir_at(m, ref);
            for (unsigned j = 0; !op_is_alu(inst->op) && j < inst->arg_count; j++)
                calls->is_used_by_callee[inst->args[j]] = true;
        }
    }
}

static bool is_used_by_callee(const CallGraph *calls, Ref variable) {
    return calls && (variable >= calls->references_searched || calls->is_used_by_callee[variable]);
}

// Marks the Private variables that the entry point uses other than through loads and stores.
static void keep_escaping_variables(Localizer *l) {
    const Module *m = l->m;
    FOR_EACH_INST (m, ref, l->function) {
        const Inst *inst = ir_at(m, ref);
        if (op_is_alu(inst->op))
            continue;
        for (unsigned i = pointer_operand(inst) != NO_REF; i < inst->arg_count; i++) {
            Ref root = pointer_root(m, inst->args[i]);
            if (is_private(m, root))
                map_set(&l->stand_ins, root, root);
        }
    }
}

static Ref stand_in_for(Localizer *l, Ref variable) {
    Module *m = l->m;
    if (is_used_by_callee(l->calls, variable))
        return variable;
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
    Localizer l = {.m = m, .calls = o->calls, .function = function};
    map_take(m, &l.stand_ins);
    keep_escaping_variables(&l);
    if (o->calls)
        find_variables_of_callees(m, o->calls);
    bool changed = use_locals(&l);
    map_give_back(m, &l.stand_ins);
    return unsettled_if(changed);
}

const Pass hn_localize_pass = {.name = "localize", .on_function = localize, .option = OPTION_LOCALIZE};
