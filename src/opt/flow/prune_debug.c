// What becomes of debug information when `prune` removes the value or the code that it describes. The counts
// of uses are exact by then, so a value with none is dead.
//
//     %s = CompositeConstruct %a, %b     (dead)        DebugValue "s", %b, member 1
//     DebugValue "s", %s                         =>    DebugValue "s", %a, member 0
#include "ir/debug.h"
#include "opt/flow/flow.h"

static bool is_written(const Module *m, Ref value) {
    return ir_has(m, value, FLAG_GLOBAL) || (ir_uses(m, value) && !ir_is_bound_to_block(m, ir_at(m, value)));
}

// For a DebugValue whose value is dead. An aggregate can often be told member by member.
static void salvage_value(Module *m, Ref note, unsigned *budget) {
    const Inst *value = ir_at(m, note_subject(ir_at(m, note)));
    if (is_written(m, note_subject(ir_at(m, note))))
        return;
    bool is_insert = value->op == SpvOpCompositeInsert;
    if ((!is_insert && value->op != SpvOpCompositeConstruct) || type_shape(m, value->type).bits ||
        !hn_type_length(m, value->type) || value->arg_count > *budget) {
        hn_debug_lose_value(m, note);
        return;
    }
    *budget -= value->arg_count;
    for (unsigned i = value->arg_count; i--;) { // an insert's base comes before its member
        ir_set_cursor(m, note);
        Ref part = hn_debug_describe(m, note, value->args[i]);
        if (!is_insert)
            hn_debug_add_index(m, part, i);
        for (unsigned level = 0; is_insert && i == INSERT_OBJECT && level < value->literal_count; level++)
            hn_debug_add_index(m, part, inst_literals(value)[level]);
        salvage_value(m, part, budget);
    }
    ir_unlink(m, note, note);
}

void hn_prune_debug(Module *m, Ref ref) {
    enum { MAX_MEMBERS_TOLD = 64 };
    const Inst *inst = ir_at(m, ref);
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (!is_written(m, inst->args[i]) && (inst->op != OP_DEBUG_VALUE || i != NOTE_SUBJECT)) {
            hn_debug_retract(m, ref, inst->next);
            return;
        }
    }
    unsigned budget = MAX_MEMBERS_TOLD;
    if (inst->op == OP_DEBUG_VALUE)
        salvage_value(m, ref, &budget);
}

void hn_retract_notes_in(Module *m, Ref head) {
    for (Ref ref = head, next; ref != head_end(m, head); ref = next) {
        next = ir_next(m, ref);
        if (ir_op(m, ref) == OP_DEBUG_VALUE)
            hn_debug_retract(m, ref, head);
    }
}
