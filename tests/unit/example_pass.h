// Loads a pointer once, where nothing can have been written since.
//
//     %a = Load %p
//     %b = Load %p                   %a = Load %p
//     %c = iadd %a, %b       =>      %c = iadd %a, %a
#include "opt/analysis/pointers.h"
#include "opt/analysis/stand_in.h"
#include "opt/pass.h"

static Outcome load_once(Optimizer *o, Ref function) {
    Module *m = o->m;
    RefMap last_load; // of each pointer
    map_take(m, &last_load);
    bool changed = false;
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst); // mends the uses of what has been replaced
        if (inst->op != SpvOpLoad || is_volatile_access(m, inst)) {
            if (op_is_control(inst->op) || inst_effect(m, inst) != EFFECT_PURE)
                hn_map_clear(m, &last_load); // takes one step
            continue;
        }
        Ref earlier = map_get(&last_load, access_pointer(inst));
        if (earlier && flags_are_interchangeable(inst->flags, ir_at(m, earlier)->flags)) {
            hn_ir_replace(m, ref, earlier);
            changed = true;
        } else {
            map_set(&last_load, access_pointer(inst), ref);
        }
    }
    map_give_back(m, &last_load);
    return unsettled_if(changed);
}

static const Pass load_once_pass = {
    .name = "load-once",
    .on_function = load_once,
    .option = OPTION_MEMORY,
    .needs = HAS_NO_TEMPORARIES,
    .keeps = HAS_NO_TEMPORARIES | IS_TIDY,
};
