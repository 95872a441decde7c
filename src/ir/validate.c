// Checks a function against the invariants of ir/control.h, the types that ir/check.c knows, and those of
// SPIR-V's rules that a pass could break without breaking a type. A build without NDEBUG runs it after every
// pass.
#include "ir/control.h"
#include "ir/grammar.h"

typedef struct Validator {
    Module *m;
    const char *after;
    bool is_writable;
    Words arms;    // the open ones, innermost last
    Words defined; // the instructions in scope, in order
    bool *in_scope;
} Validator;

static void require(const Validator *v, bool holds, Ref ref, const char *complaint) {
    if (!holds)
        hn_fail(v->m->arena.failure, HONE_ERROR_INTERNAL, "internal error after %s, at %%%u (opcode %u): %s",
                v->after, ref, ir_op(v->m, ref), complaint);
}

static void check_phi_operands(const Validator *v, Ref ref, Ref label) {
    const Module *m = v->m;
    const Inst *inst = ir_at(m, ref);
    unsigned count = 0;
    FOR_EACH_PHI (m, phi, label) {
        require(v, count < inst->arg_count && ir_type(m, inst->args[count]) == ir_type(m, phi), ref,
                "an operand does not fit its phi");
        count++;
    }
    require(v, count == inst->arg_count, ref, "there are more operands than phis");
}

static void check_exit(const Validator *v, Ref exit) {
    const Module *m = v->m;
    Ref target = exit_target(m, exit);
    require(v, op_is_label(ir_op(m, target)), exit, "the target is not a label");
    Ref head = label_head(m, target);
    require(v, v->arms.count > 0, exit, "no arm is open");
    Ref arm = VECTOR_LAST(v->arms);
    bool reachable;
    if (ir_op(m, target) == OP_ARM)
        reachable = ir_op(m, head) == OP_LOOP ? target == arm
                                              : ir_op(m, head) == OP_SWITCH && target == arm_next(m, arm);
    else if (ir_op(m, head) == OP_IF)
        reachable = head == label_head(m, arm);
    else
        reachable =
            ir_op(m, head) == SpvOpFunction ? head == label_head(m, *v->arms.items) : v->in_scope[head];
    require(v, reachable, exit, "the target cannot be reached from here");
    check_phi_operands(v, exit, target);
}

static void cross_label(Validator *v, Ref label) {
    Module *m = v->m;
    Ref head = label_head(m, label);
    if (ir_prev(m, label) != head) {
        require(v, v->arms.count > 0, label, "no arm is open");
        Ref arm = VECTOR_POP(v->arms);
        require(v, arm_next(m, arm) == label && label_head(m, arm) == head, label,
                "the labels are not linked");
        require(v, inst_is_terminator(m, ir_at(m, ir_prev(m, label))), label,
                "the arm before has no terminator");
        for (Ref closed = NO_REF; closed != arm; v->in_scope[closed] = false)
            closed = VECTOR_POP(v->defined);
    }
    if (ir_op(m, label) == OP_END) {
        require(v, head_end(m, head) == label && ir_prev(m, label) != head, label,
                "the head has another end");
        v->in_scope[head] = false;
        return;
    }
    VECTOR_PUSH(&m->scratch, v->arms, label);
    if (ir_op(m, head) != SpvOpFunction)
        check_phi_operands(v, label, label);
}

// SPIR-V's rules on where a value may be used.
static void check_use(const Validator *v, Ref user, Ref value) {
    const Module *m = v->m;
    unsigned op = ir_op(m, user);
    // An edge may carry an undefined value until its phi is pruned.
    bool is_made_up =
        op_is_constant(ir_op(m, value)) || (ir_op(m, value) == SpvOpUndef && !op_is_control(op));
    require(v, !is_made_up || !hn_type_is_storage_only(m, ir_type(m, value)), user,
            "an operand is a constant of a type that may only be stored");
    if (ir_op(m, value) == SpvOpFConvert && ir_shape(m, value).bits && op != SpvOpStore && !op_is_debug(op))
        require(v, !ir_is_decorated(m, value, SpvDecorationFPRoundingMode), user,
                "a conversion with a rounding mode is used other than by a store");
}

static void check_inst(Validator *v, Ref ref) {
    Module *m = v->m;
    const Inst *inst = ir_at(m, ref);
    unsigned before = ir_op(m, inst->prev);
    require(v, ir_next(m, inst->prev) == ref && inst->op != OP_REPLACED, ref, "the list is broken");
    if (op_is_label(inst->op))
        cross_label(v, ref);
    else
        require(v, !inst_is_terminator(m, ir_at(m, inst->prev)) && !op_is_head(before), ref,
                "it is in no arm");
    for (unsigned i = 0; i < inst->arg_count; i++) {
        Ref arg = inst->args[i];
        require(v, arg && ir_op(m, arg) != OP_REPLACED, ref, "an operand has been replaced");
        require(v, ir_has(m, arg, FLAG_GLOBAL) || v->in_scope[arg], ref, "an operand is out of scope");
        check_use(v, ref, arg);
    }
    if (inst->op == OP_PHI)
        require(v, op_is_label(before) || before == OP_PHI, ref, "a phi follows no label");
    if (inst->op == SpvOpVariable)
        require(v, v->arms.count == 1 && (before == OP_ARM || before == OP_PHI || before == SpvOpVariable),
                ref, "a variable is not first in the function");
    if (inst->op == OP_EXIT)
        check_exit(v, ref);
    // The last pass gives some operands the shapes of their SPIR-V forms.
    const char *complaint = v->is_writable && op_is_alu(inst->op) ? NULL : hn_ir_check(m, ref);
    require(v, !complaint, ref, complaint);
    v->in_scope[ref] = true;
    VECTOR_PUSH(&m->scratch, v->defined, ref);
}

void hn_ir_validate(Module *m, Ref function, const char *after) {
    Validator v = {.m = m,
                   .after = after,
                   .is_writable = function_properties(m, function) & IS_WRITABLE,
                   .in_scope = ARENA_NEW(&m->scratch, bool, m->inst_count)};
    FOR_EACH_INST (m, ref, function)
        check_inst(&v, ref);
    require(&v, v.arms.count == 0, function, "an arm is left open");
}
