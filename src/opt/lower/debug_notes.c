// Brings a function's debug instructions within what their sets allow. A DebugFunctionDefinition goes back to
// the first block, and a DebugDeclare goes if inlining has left it naming something other than a variable.
#include "ir/debug.h"
#include "opt/lower/lower.h"

static bool is_parameter(const Module *m, Ref function, Ref value) {
    FOR_EACH_PHI (m, parameter, first_arm(m, function))
        if (parameter == value)
            return true;
    return false;
}

static bool can_be_written(const Module *m, Ref function, const Inst *note) {
    DebugSet set = debug_set_of(m, note);
    if (note->op == OP_DEBUG_VALUE) // the first set's does not name a variable
        return set != DEBUG_SET_FIRST;
    Ref subject = note_subject(note);
    return (ir_op(m, subject) == SpvOpVariable || is_parameter(m, function, subject)) &&
           (set == DEBUG_SET_SHADER || note->arg_count == NOTE_INDICES);
}

// The writer makes no block for an arm that holds only notes.
static void retract_notes(Module *m, Ref arm) {
    while (op_is_debug(ir_op(m, ir_next(m, arm))))
        hn_debug_retract(m, ir_next(m, arm), label_head(m, arm));
}

static void move_to_entry_block(Module *m, Ref function, Ref definition) {
    ir_unlink(m, definition, definition);
    ir_link_before(m, after_locals(m, function), definition, definition);
}

void hn_legalize_debug(Module *m, Ref function) {
    Words arms = {0};
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        if (inst->op == OP_DEBUG_DEFINITION)
            move_to_entry_block(m, function, ref);
        else if (op_is_debug(inst->op) && !can_be_written(m, function, inst))
            ir_unlink(m, ref, ref);
        else if (inst->op == OP_ARM && ir_at(m, label_head(m, ref))->arg_count &&
                 label_head(m, ref) != function)
            VECTOR_PUSH(&m->scratch, arms, ref);
    }
    for (uint32_t i = 0; i < arms.count; i++)
        if (arm_is_empty(m, arms.items[i]))
            retract_notes(m, arms.items[i]);
}
