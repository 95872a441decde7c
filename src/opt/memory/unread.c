// Removes the stores to a shared variable that nothing reads, after which the variable is not written out.
// Shared memory lasts for one dispatch, so only an entry point that calls nothing need be looked at.
#include "opt/analysis/calls.h"
#include "opt/memory/memory.h"

static bool is_in_shared_variable(const Module *m, Ref pointer) {
    return is_variable_in(m, pointer_root(m, pointer), SpvStorageClassWorkgroup);
}

// Returns false if the instruction runs another function.
static bool note_shared_reads(const Module *m, const Inst *inst, RefMap *is_read) {
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (ir_op(m, inst->args[i]) == SpvOpFunction)
            return false;
        map_set(is_read, pointer_root(m, inst->args[i]), true);
    }
    return true;
}

// Blocks of shared memory overlap one another; and a variable pointer may be selected, or be an initialiser.
static bool may_be_read_otherwise(const Module *m, Ref variable) {
    return ir_is_decorated(m, ir_pointee(m, variable), SpvDecorationBlock) ||
           hn_has_capability(m, SpvCapabilityVariablePointers);
}

static Outcome drop_unread_stores(Optimizer *o, Ref function) {
    Module *m = o->m;
    if (!hn_is_only_an_entry_point(o, function))
        return UNCHANGED;
    RefMap is_read;
    map_take(m, &is_read);
    Words stores = {0};
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        if (op_is_alu(inst->op) || !inst->arg_count || op_is_chain(inst->op) || op_is_debug(inst->op))
            continue;
        if (inst->op == SpvOpLoad) {
            map_set(&is_read, pointer_root(m, access_pointer(inst)), true);
        } else if (inst->op == SpvOpStore && !is_volatile_access(m, inst)) {
            if (is_in_shared_variable(m, access_pointer(inst)))
                VECTOR_PUSH(&m->scratch, stores, ref);
            map_set(&is_read, pointer_root(m, store_value(inst)), true);
        } else if (!note_shared_reads(m, inst, &is_read)) {
            stores.count = 0;
            break;
        }
    }
    bool changed = false;
    for (uint32_t i = 0; i < stores.count; i++) {
        Ref variable = pointer_root(m, access_pointer(ir_at(m, stores.items[i])));
        if (!map_get(&is_read, variable) && !may_be_read_otherwise(m, variable)) {
            ir_remove(m, stores.items[i]);
            changed = true;
        }
    }
    map_give_back(m, &is_read);
    return unsettled_if(changed);
}

const Pass hn_drop_unread_stores_pass = {
    .name = "memory",
    .on_function = drop_unread_stores,
    .option = OPTION_MEMORY,

    .keeps = HAS_NO_TEMPORARIES | IS_TIDY,
};
