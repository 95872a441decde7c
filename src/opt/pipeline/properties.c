// Checks what passes claim to ensure. A build without NDEBUG runs this after every pass, with the IR's
// validator.
#include "ir/debug.h"
#include "opt/analysis/loops.h"
#include "opt/lower/lower.h"
#include "opt/pipeline/pipeline.h"
#include "opt/values/signs.h"

// NULL, or what keeps the instruction from being written.
static const char *why_unwritable(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if (hn_has_index_out_of_range(m, ref))
        return "a constant index is out of range";
    ir_set_cursor(m, ref);
    if (op_is_alu(inst->op) && hn_with_right_signs(m, ref))
        return "a type's sign is not its opcode's";
    if (inst->op == OP_DEBUG_DECLARE && ir_op(m, note_subject(inst)) != SpvOpVariable &&
        ir_op(m, note_subject(inst)) != OP_PHI)
        return "a DebugDeclare names no variable";
    if (inst->op == OP_DEBUG_DEFINITION && ir_op(m, inst->prev) != SpvOpVariable &&
        ir_op(m, inst->prev) != OP_PHI && ir_op(m, inst->prev) != OP_ARM && ir_op(m, inst->prev) != inst->op)
        return "a DebugFunctionDefinition is not first in its function";
    return NULL;
}

static const char *why_false(Module *m, unsigned properties, Ref ref, const uint32_t *uses) {
    const Inst *inst = ir_at(m, ref);
    if (properties & HAS_NO_TEMPORARIES && inst->flags & FLAG_TEMPORARY)
        return "a temporary is left";
    if (properties & IS_TIDY && inst->op == OP_LOOP && !loop_repeats(m, ref))
        return "a loop never repeats";
    // A variable also counts as used by being kept for its stores, and a function's result by being returned.
    bool is_value = inst->type && inst->op != SpvOpVariable && inst->next;
    if (properties & IS_COUNTED && is_value && inst->uses != uses[ref])
        return "the count of its uses is wrong";
    if (properties & HAS_LEGAL_EXITS && inst->op == OP_BLOCK && !(inst->flags & FLAG_CONTINUE))
        return "a block is no loop's body";
    return properties & IS_WRITABLE ? why_unwritable(m, ref) : NULL;
}

void hn_check_properties(Module *m, Ref function, const char *after) {
    uint32_t *uses = ARENA_NEW(&m->scratch, uint32_t, m->inst_count);
    FOR_EACH_INST (m, ref, function)
        for (unsigned i = 0; !op_is_debug(ir_op(m, ref)) && i < ir_at(m, ref)->arg_count; i++)
            uses[ir_arg(m, ref, i)]++;
    FOR_EACH_INST (m, ref, function) {
        const char *complaint = hn_notes_are_on_loan(m)
                                    ? "a side table was not given back"
                                    : why_false(m, function_properties(m, function), ref, uses);
        if (complaint)
            hn_fail(m->arena.failure, HONE_ERROR_INTERNAL, "internal error after %s, at %%%u (opcode %u): %s",
                    after, ref, ir_op(m, ref), complaint);
    }
}
