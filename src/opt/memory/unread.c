// Removes the stores to a shared variable that nothing reads, after which the variable is not written out.
// Shared memory lasts for one dispatch, so only an entry point that calls nothing need be looked at.
#include "generated/alu_ops.h"
#include "opt/analysis/calls.h"
#include "opt/memory/memory.h"

// Blocks of shared memory overlap one another.
static Ref shared_variable_behind(const Module *m, Ref pointer) {
    Ref root = pointer_root(m, pointer);
    return is_variable_in(m, root, SpvStorageClassWorkgroup) &&
                   !ir_is_decorated(m, ir_pointee(m, root), SpvDecorationBlock)
               ? root
               : NO_REF;
}

// Returns false if the instruction runs another function.
static bool note_shared_reads(const Module *m, const Inst *inst, RefMap *is_read) {
    bool only_addresses = op_is_chain(inst->op) || (inst->op == SpvOpStore && !is_volatile_access(m, inst));
    for (unsigned i = only_addresses; i < inst->arg_count; i++) {
        if (ir_op(m, inst->args[i]) == SpvOpFunction)
            return false;
        map_set(is_read, pointer_root(m, inst->args[i]), true);
    }
    return true;
}

static Outcome drop_unread_stores(Optimizer *o, Ref function) {
    Module *m = o->m;
    // With variable pointers, another variable's initialiser may point to it.
    if (!hn_is_only_an_entry_point(o, function) || hn_has_capability(m, SpvCapabilityVariablePointers))
        return UNCHANGED;
    RefMap is_read;
    map_take(m, &is_read);
    Words stores = {0};
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        if (inst->op >= OP_FIRST_OWN && inst->op != OP_EXIT && inst->op != OP_ARM &&
            inst->op != OP_ALU(ALU_BCSEL))
            continue;
        if (!note_shared_reads(m, inst, &is_read)) {
            stores.count = 0;
            break;
        }
        if (inst->op == SpvOpStore && shared_variable_behind(m, access_pointer(inst)))
            VECTOR_PUSH(&m->scratch, stores, ref);
    }
    bool changed = false;
    for (uint32_t i = 0; i < stores.count; i++) {
        if (!map_get(&is_read, pointer_root(m, access_pointer(ir_at(m, stores.items[i]))))) {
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
