// Building, cutting and copying constructs. ir/control.h gives their form.
#include "ir/control.h"

static Ref new_label(Module *m, unsigned op, Ref head, Ref next, size_t extra_literals) {
    Ref label = hn_ir_new(m, op, NO_REF, 0, ARM_IS_DEFAULT + extra_literals);
    ir_literals(m, label)[LABEL_HEAD] = head;
    ir_literals(m, label)[LABEL_NEXT] = next;
    return label;
}

Ref hn_ir_construct(Module *m, unsigned op, Ref operand) {
    Ref head = hn_ir_emit_with(m, op, NO_REF, &operand, operand != NO_REF, REFS(NO_REF, 0));
    Ref end = new_label(m, OP_END, head, NO_REF, 0);
    ir_link_before(m, m->cursor, end, end);
    ir_literals(m, head)[HEAD_END] = end;
    return head;
}

void hn_ir_give_body(Module *m, Ref function, Ref function_type) {
    const Inst *signature = ir_at(m, function_type);
    Ref end = new_label(m, OP_END, function, NO_REF, 0);
    Inst *head = hn_ir_resize(m, function, 1, FUNCTION_CENSUS + 1);
    memset(inst_literals(head), 0, head->literal_count * sizeof(uint32_t));
    head->op = SpvOpFunction;
    head->flags |= FLAG_GLOBAL;
    head->type = signature_result(signature);
    head->args[FUNCTION_SIGNATURE] = function_type;
    inst_literals(head)[HEAD_END] = head->next = end;
    ir_at(m, end)->prev = function;
    if (ir_op(m, head->type) != SpvOpTypeVoid) {
        Ref result = hn_ir_new(m, OP_PHI, head->type, 0, 0);
        ir_at(m, end)->next = result;
        ir_at(m, result)->prev = end;
    }
    hn_ir_arm(m, function, 0);
    for (unsigned i = SIGNATURE_PARAMETERS; i < signature->arg_count; i++)
        hn_ir_phi(m, end, signature->args[i]);
}

Ref hn_ir_function(Module *m, Ref function_type) {
    Ref function = hn_ir_new(m, SpvOpFunction, NO_REF, 0, 0);
    hn_ir_give_body(m, function, function_type);
    VECTOR_PUSH(&m->arena, m->functions, function);
    return function;
}

Ref hn_ir_arm(Module *m, Ref previous, size_t extra_literals) {
    Ref head = ir_op(m, previous) == OP_ARM ? label_head(m, previous) : previous;
    Ref end = head_end(m, head);
    Ref arm = new_label(m, OP_ARM, head, end, extra_literals);
    if (previous != head)
        ir_literals(m, previous)[LABEL_NEXT] = arm;
    ir_link_before(m, end, arm, arm);
    m->cursor = end;
    return arm;
}

Ref hn_ir_exit(Module *m, Ref label, const Ref *args, size_t arg_count) {
    return hn_ir_emit_with(m, OP_EXIT, NO_REF, args, arg_count, &label, 1);
}

Ref hn_ir_phi(Module *m, Ref position, Ref type) {
    Ref phi = hn_ir_new(m, OP_PHI, type, 0, 0);
    ir_link_before(m, position, phi, phi);
    return phi;
}

Ref hn_ir_local(Module *m, Ref function, Ref type) {
    Ref variable = hn_ir_new(m, SpvOpVariable, hn_type_pointer(m, SpvStorageClassFunction, type), 0, 1);
    ir_literals(m, variable)[VARIABLE_STORAGE_CLASS] = SpvStorageClassFunction;
    ir_at(m, variable)->place = 0;
    ir_link_before(m, first_local(m, function), variable, variable);
    return variable;
}

void hn_ir_guard(Module *m, Ref condition, bool when, Ref label, const Ref *args, size_t arg_count) {
    Ref after = m->cursor;
    Ref head = hn_ir_construct(m, OP_IF, condition);
    Ref arm = head;
    for (int taken_when = 1; taken_when >= 0; taken_when--) {
        arm = hn_ir_arm(m, arm, 0);
        if (taken_when == when)
            hn_ir_exit(m, label, args, arg_count);
        else
            hn_ir_exit(m, head_end(m, head), NULL, 0);
    }
    m->cursor = after;
}

Ref hn_guard_exit(const Module *m, Ref head) {
    if (ir_op(m, head) != OP_IF)
        return NO_REF;
    Ref end = head_end(m, head);
    Ref when_true = ir_next(m, head);
    Ref when_false = arm_next(m, when_true);
    if (!arm_is_empty(m, when_true) || !arm_is_empty(m, when_false) || ir_op(m, ir_next(m, end)) == OP_PHI)
        return NO_REF;
    Ref first = ir_prev(m, when_false);
    Ref second = ir_prev(m, end);
    if (is_exit_to(m, first, end) == is_exit_to(m, second, end))
        return NO_REF;
    Ref leaving = is_exit_to(m, first, end) ? second : first;
    return ir_op(m, leaving) == OP_EXIT ? leaving : NO_REF;
}

void hn_ir_drop_args(Module *m, Ref edge, const bool *is_kept) {
    Inst *inst = ir_at(m, edge);
    unsigned count = 0;
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (is_kept[i])
            inst->args[count++] = inst->args[i];
    if (count < inst->arg_count)
        hn_ir_resize_args(m, edge, count);
}

void hn_ir_replace_phis(Module *m, Ref label, Ref edge) {
    const Ref *value = ir_at(m, edge)->args;
    FOR_EACH_PHI (m, phi, label)
        hn_ir_replace(m, phi, ir_resolve(m, *value++));
    hn_ir_resize_args(m, edge, 0);
}

Ref hn_arm_taken(const Module *m, Ref head, uint64_t value) {
    if (ir_op(m, head) == OP_IF)
        return value ? first_arm(m, head) : else_arm(m, head);
    Ref by_default = NO_REF;
    FOR_EACH_ARM (m, arm, head) {
        if (ir_literals(m, arm)[ARM_IS_DEFAULT])
            by_default = arm;
        for (unsigned i = 0; i < case_value_count(ir_at(m, arm)); i++)
            if (case_value(ir_at(m, arm), i) == value)
                return arm;
    }
    return by_default;
}

void hn_ir_keep_only_arm(Module *m, Ref arm) {
    Ref head = label_head(m, arm);
    Ref end = head_end(m, head);
    if (ir_next(m, head) != arm)
        ir_unlink(m, ir_next(m, head), ir_prev(m, arm));
    Ref next = arm_next(m, arm);
    for (; next != end && is_exit_to(m, ir_prev(m, next), next); next = arm_next(m, next)) {
        hn_ir_replace_phis(m, next, ir_prev(m, next));
        ir_unlink(m, ir_prev(m, next), next);
    }
    if (next != end)
        ir_unlink(m, next, ir_prev(m, end));
    ir_literals(m, arm)[LABEL_NEXT] = end;
    ir_at(m, arm)->literal_count = ARM_IS_DEFAULT;
    ir_at(m, head)->op = OP_BLOCK;
    hn_ir_resize_args(m, head, 0);
}

// Heads, labels and exits name each other by literals, called links, which come first. This is how many there
// are.
static unsigned link_count(unsigned op) {
    if (!op_is_control(op) || op == OP_PHI)
        return 0;
    return op_is_label(op) ? 2 : 1;
}

void hn_ir_clone(Module *m, Ref first, Ref last, RefMap *copies) {
    Ref first_copy = m->inst_count;
    Words linked = {0};
    for (Ref ref = first, done = NO_REF; done != last; done = ref, ref = ir_next(m, ref)) {
        const Inst *original = ir_at(m, ref);
        Ref copy = ir_duplicate(m, original);
        Inst *inst = ir_at(m, copy);
        inst->prev = copy - 1;
        inst->next = copy + 1;
        for (Ref *arg = inst->args, *end = arg + inst->arg_count; arg < end; arg++) {
            Ref mapped = map_through(copies, *arg);
            if (mapped != *arg && mapped < first_copy)
                inst->flags &= ~(uint32_t)FLAG_SETTLED;
            *arg = mapped;
        }
        map_set(copies, ref, copy);
        if (link_count(inst->op))
            VECTOR_PUSH(&m->scratch, linked, copy);
        else if (inst->flags & FLAG_PINNED || inst->op == SpvOpVariable)
            hn_set_annotations(m, copy, ir_annotations(m, ref));
    }
    // A link may name a later instruction, so links are mapped only once every copy is made.
    for (uint32_t i = 0; i < linked.count; i++) {
        uint32_t *links = ir_literals(m, linked.items[i]);
        for (unsigned count = link_count(ir_op(m, linked.items[i])); count--;)
            links[count] = map_through(copies, links[count]);
    }
    ir_link_before(m, m->cursor, first_copy, m->inst_count - 1);
}
