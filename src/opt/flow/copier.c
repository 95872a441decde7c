// Copying code, and folding it on the way. opt/flow/copier.h gives the idea.
#include "opt/flow/copier.h"

#include "generated/alu_ops.h"
#include "opt/values/fold.h"

static inline Ref copy_of(const Copier *c, Ref original) {
    return map_through(c->copies, original);
}

static inline Ref duplicate(Copier *c, Ref ref) {
    Module *m = c->m;
    Ref copy = ir_duplicate(m, ir_at(c->from, ref));
    // Within a module, a value's name stays with the original.
    bool needs_annotations = c->from != m || ir_has(m, copy, FLAG_PINNED);
    if (needs_annotations && ir_annotations(c->from, ref))
        hn_set_annotations(m, copy, ir_annotations(c->from, ref));
    map_set(c->copies, ref, copy);
    return copy;
}

Ref hn_duplicate(Copier *c, Ref ref) {
    return duplicate(c, ref);
}

// In no list.
static inline Ref copy_with_operands(Copier *c, Ref ref) {
    Ref copy = duplicate(c, ref);
    Inst *inst = ir_at(c->m, copy);
    inst->type = copy_of(c, inst->type);
    bool has_new_operand = false;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        unsigned op = ir_op(c->from, inst->args[i]);
        inst->args[i] = copy_of(c, inst->args[i]);
        has_new_operand |= ir_op(c->m, inst->args[i]) != op;
    }
    inst->flags &= has_new_operand ? ~(uint32_t)FLAG_SETTLED : UINT32_MAX;
    return copy;
}

// `a && b` or `a || b`, where `b` may be constant.
static Ref short_circuit(const Module *m, unsigned op, Ref a, Ref b) {
    if (ir_op(m, b) != SpvOpConstant || ir_shape(m, b).bits != 1)
        return NO_REF;
    return const_bits(m, b) == (op == OP_ALU(ALU_IOR)) ? b : a;
}

// The value of an instruction that is in no list, if constants decide it.
static Ref decided_value(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if (inst->flags & FLAG_PINNED)
        return NO_REF;
    Ref value = NO_REF;
    switch (inst->op) {
    case SpvOpBitcast: return hn_fold_bitcast(m, only_source(inst), inst->type);
    case OP_ALU(ALU_BCSEL):
    case SpvOpSelect:
        if (ir_op(m, select_condition(inst)) == SpvOpConstant)
            value = const_bits(m, select_condition(inst)) ? select_if_true(inst) : select_if_false(inst);
        return ir_type(m, value) == inst->type && !(inst->flags & FLAG_NON_UNIFORM) ? value : NO_REF;
    case OP_ALU(ALU_IAND):
    case OP_ALU(ALU_IOR):
        value = short_circuit(m, inst->op, left_source(inst), right_source(inst));
        value = value ? value : short_circuit(m, inst->op, right_source(inst), left_source(inst));
        break;
    default: break;
    }
    return value || !op_is_alu(inst->op) ? value : hn_fold_alu(m, ref);
}

static inline void copy_code(Copier *c, Ref ref) {
    Module *m = c->m;
    Ref copy = copy_with_operands(c, ref);
    const Inst *inst = ir_at(m, copy);
    bool meets_constant = (ir_op(m, first_arg_or_none(inst)) == SpvOpConstant) +
                          (ir_op(m, second_arg_or_none(inst)) == SpvOpConstant);
    Ref value = meets_constant ? decided_value(m, copy) : NO_REF;
    if (value)
        map_set(c->copies, ref, value);
    else
        ir_insert(m, copy);
}

// Gives the phis of an original label the values of an edge, and returns what follows them.
static Ref bind_phis(Copier *c, Ref label, Ref edge) {
    const Ref *value = ir_at(c->from, edge)->args;
    FOR_EACH_PHI (c->from, phi, label)
        map_set(c->copies, phi, copy_of(c, *value++));
    return after_phis(c->from, label);
}

// Each of the following returns the next instruction of the original to copy.

static Ref start_arm(Copier *c, Ref arm) {
    Module *m = c->m;
    OpenConstruct *open = &VECTOR_LAST(c->open);
    open->arm = arm;
    Ref copy = copy_with_operands(c, arm);
    uint32_t *links = ir_literals(m, copy);
    links[LABEL_HEAD] = copy_of(c, links[LABEL_HEAD]);
    links[LABEL_NEXT] = m->cursor;
    if (ir_op(m, open->last_label) == OP_ARM)
        ir_literals(m, open->last_label)[LABEL_NEXT] = copy;
    if (is_exit_to(m, ir_prev(m, m->cursor), NO_REF)) // a fallthrough, which could not name it yet
        set_exit_target(m, ir_prev(m, m->cursor), copy);
    open->last_label = copy;
    ir_insert(m, copy);
    return ir_next(c->from, arm);
}

// Leaves the cursor before the END.
static void open_construct(Copier *c, Ref head, Ref copy, bool is_decided) {
    Module *m = c->m;
    Ref end = copy_with_operands(c, head_end(c->from, head));
    ir_at(m, end)->uses = 0;
    ir_literals(m, end)[LABEL_HEAD] = copy;
    ir_literals(m, copy)[HEAD_END] = end;
    ir_at(m, end)->prev = copy;
    ir_at(m, end)->next = ir_next(m, copy);
    ir_at(m, copy)->next = end;
    if (ir_next(m, end))
        ir_at(m, ir_next(m, end))->prev = end;
    m->cursor = end;
    VECTOR_PUSH(&m->scratch, c->open, (OpenConstruct){.last_label = copy, .is_decided = is_decided});
}

static Ref taken_arm(const Copier *c, Ref head) {
    const Inst *inst = ir_at(c->from, head);
    Ref selector = copy_of(c, first_arg_or_none(inst));
    if (ir_op(c->m, selector) != SpvOpConstant)
        return NO_REF;
    return hn_arm_taken(c->from, head, const_bits(c->m, selector));
}

static Ref start_construct(Copier *c, Ref head) {
    Module *m = c->m;
    Ref taken = taken_arm(c, head);
    Ref copy = copy_with_operands(c, head);
    ir_insert(m, copy);
    open_construct(c, head, copy, taken != NO_REF);
    if (!taken)
        return start_arm(c, first_arm(c->from, head));
    ir_at(m, copy)->op = OP_BLOCK;
    hn_ir_resize_args(m, copy, 0);
    VECTOR_LAST(c->open).arm = taken;
    hn_ir_arm(m, copy, 0);
    return bind_phis(c, taken, taken);
}

// A block that is left only at its end, if at all, is no more than its code.
static bool dissolves(const Module *m, Ref end) {
    return ir_op(m, label_head(m, end)) == OP_BLOCK && ir_uses(m, end) == is_exit_to(m, ir_prev(m, end), end);
}

// Once the arm's terminator is copied.
static Ref finish_arm(Copier *c) {
    Module *m = c->m;
    while (c->open.count) {
        OpenConstruct open = VECTOR_LAST(c->open);
        if (!open.is_decided && ir_op(c->from, arm_next(c->from, open.arm)) == OP_ARM)
            return start_arm(c, arm_next(c->from, open.arm));
        c->open.count--;
        if (ir_op(c->from, label_head(c->from, open.arm)) == SpvOpFunction)
            break;
        Ref original_end = head_end(c->from, label_head(c->from, open.arm));
        Ref end = m->cursor;
        m->cursor = ir_next(m, end);
        if (!dissolves(m, end))
            return ir_next(c->from, original_end);
        ir_unlink(m, label_head(m, end), first_arm(m, label_head(m, end)));
        if (ir_uses(m, end)) {
            const Ref *value = ir_at(m, ir_prev(m, end))->args;
            FOR_EACH_PHI (c->from, phi, original_end)
                map_set(c->copies, phi, *value++);
            ir_unlink(m, ir_prev(m, end), end);
            return after_phis(c->from, original_end);
        }
        ir_unlink(m, end, end); // its terminator now ends the arm around it
    }
    return NO_REF;
}

static Ref copy_exit(Copier *c, Ref exit) {
    OpenConstruct *open = &VECTOR_LAST(c->open);
    Ref label = exit_target(c->from, exit);
    bool falls_through = ir_op(c->from, label) == OP_ARM && label != open->arm;
    if (falls_through && open->is_decided) {
        open->arm = label;
        return bind_phis(c, label, exit);
    }
    Ref copy = copy_with_operands(c, exit);
    Ref target = falls_through ? NO_REF : copy_of(c, label);
    set_exit_target(c->m, copy, target);
    ir_at(c->m, target)->uses++;
    ir_insert(c->m, copy);
    return finish_arm(c);
}

static Ref copy_next(Copier *c, Ref ref) {
    const Inst *inst = ir_at(c->from, ref);
    if (op_is_head(inst->op))
        return start_construct(c, ref);
    if (inst->op == OP_EXIT)
        return copy_exit(c, ref);
    copy_code(c, ref);
    return op_is_label(ir_op(c->from, inst->next)) ? finish_arm(c) : inst->next;
}

bool hn_copy_stretch(Copier *c, Ref first, Ref stop) {
    while (first && first != stop)
        first = copy_next(c, first);
    return first;
}

void hn_copy_body(Copier *c, Ref function) {
    Module *m = c->m;
    Ref copy = copy_of(c, function);
    ir_at(m, copy)->next = NO_REF;
    ir_literals(m, copy)[FUNCTION_PROPERTIES] = HAS_NO_TEMPORARIES;
    open_construct(c, function, copy, false);
    FOR_EACH_PHI (c->from, result, head_end(c->from, function)) {
        Ref phi = copy_with_operands(c, result);
        ir_at(m, phi)->prev = m->cursor;
        ir_at(m, m->cursor)->next = phi;
    }
    for (Ref ref = start_arm(c, first_arm(c->from, function)); ref;)
        ref = copy_next(c, ref);
}
