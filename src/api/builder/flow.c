// The builder's control flow. A construct is made whole, each arm with a terminator that falls out of it, and
// a jump takes that terminator's place. A loop's body is a block, which `continue` leaves.
#include "api/builder/builder.h"

static Ref checked_head(hone_builder *b, Ref head, unsigned op) {
    if (!is_instruction(b->m, head) || ir_op(b->m, head) != op)
        hn_misuse(b, "%u is not the head of %s", (unsigned)head,
                  op == OP_IF     ? "an if"
                  : op == OP_LOOP ? "a loop"
                                  : "a switch");
    return head;
}

// Returns the arm's terminator.
static Ref add_arm(Module *m, Ref head, Ref previous) {
    hn_ir_arm(m, previous, 0);
    return hn_ir_exit(m, head_end(m, head), NULL, 0);
}

hone_value hone_if(hone_builder *b, hone_value condition) {
    BUILD_CALL(b, 0);
    Module *m = builder_emitter(b);
    Ref checked = hn_checked_as(b, condition, hn_type_numeric(m, BASE_BOOL, 1, 1), "the condition");
    Ref head = hn_ir_construct(m, OP_IF, checked);
    b->cursor = add_arm(m, head, head);
    add_arm(m, head, ir_next(m, head));
    return head;
}

void hone_else(hone_builder *b, hone_value if_head) {
    BUILD_CALL(b, );
    hone_cursor_at_end(b, else_arm(b->m, checked_head(b, if_head, OP_IF)));
}

hone_value hone_loop(hone_builder *b) {
    BUILD_CALL(b, 0);
    Module *m = builder_emitter(b);
    Ref head = hn_ir_construct(m, OP_LOOP, NO_REF);
    Ref arm = hn_ir_arm(m, head, 0);
    Ref body = hn_ir_construct(m, OP_BLOCK, NO_REF);
    ir_at(m, body)->flags |= FLAG_CONTINUE;
    hn_ir_exit(m, arm, NULL, 0);
    b->cursor = add_arm(m, body, body);
    return head;
}

// A switch always has a default. Until the caller adds one, it is an empty first arm that is FLAG_TEMPORARY.
hone_value hone_switch(hone_builder *b, hone_value selector) {
    BUILD_CALL(b, 0);
    Module *m = builder_emitter(b);
    Ref checked = hn_checked_number(b, selector, "the selector");
    if (!shape_is_integer(ir_shape(m, checked)) || ir_shape(m, checked).components > 1)
        hn_misuse(b, "the selector is %s, not a scalar integer", hn_type_text(b, ir_type(m, checked)));
    hn_checked_type(b, ir_type(m, checked), "the selector's type");
    Ref head = hn_ir_construct(m, OP_SWITCH, checked);
    Ref stand_in = hn_ir_arm(m, head, ARM_VALUES - ARM_IS_DEFAULT);
    ir_literals(m, stand_in)[ARM_IS_DEFAULT] = true;
    ir_at(m, stand_in)->flags = FLAG_TEMPORARY;
    hn_ir_exit(m, head_end(m, head), NULL, 0);
    b->cursor = NO_REF;
    return head;
}

static bool is_stand_in(const Module *m, Ref arm) {
    return ir_has(m, arm, FLAG_TEMPORARY) && is_exit_to(m, ir_next(m, arm), head_end(m, label_head(m, arm)));
}

// `newest` is the switch's last arm, whose values are held against each other and against all the others.
static void check_cases_differ(hone_builder *b, Ref newest) {
    enum { MAX_CASES = 16383 }; // SPIR-V's limit
    const Module *m = b->m;
    const Inst *added = ir_at(m, newest);
    unsigned case_count = 0;
    FOR_EACH_ARM (m, arm, label_head(m, newest)) {
        if (arm != newest && !case_value_count(added) && ir_literals(m, arm)[ARM_IS_DEFAULT] &&
            !is_stand_in(m, arm))
            hn_misuse(b, "the switch already has a default");
        for (unsigned other = 0; other < case_value_count(ir_at(m, arm)); other++) {
            if (++case_count > MAX_CASES)
                hn_misuse(b, "a switch has at most %d cases", MAX_CASES);
            for (unsigned i = arm == newest ? other + 1 : 0; i < case_value_count(added); i++)
                if (case_value(added, i) == case_value(ir_at(m, arm), other))
                    hn_misuse(b, "the switch already has a case for 0x%llx",
                              (unsigned long long)case_value(added, i));
        }
    }
}

static void fill_in_case(hone_builder *b, Ref arm, const int64_t *values, size_t count) {
    const Module *m = b->m;
    unsigned bits = ir_shape(m, switch_selector(ir_at(m, label_head(m, arm)))).bits;
    ir_literals(m, arm)[ARM_IS_DEFAULT] = !count;
    for (unsigned i = 0; i < count; i++) {
        uint64_t value = (uint64_t)values[i] & width_mask(bits);
        if (value != (uint64_t)values[i] && sign_extended(value, bits) != values[i])
            hn_misuse(b, "%lld does not fit in %u bits", (long long)values[i], bits);
        set_case_value(ir_at(m, arm), i, value);
    }
}

static void add_case(hone_builder *b, Ref head, const int64_t *values, size_t count, bool is_fallen_into) {
    Module *m = b->m;
    hn_check_array(b, values, count, MAX_OPERANDS / 4, "values");
    Ref end = head_end(m, head), first = ir_next(m, head), last = first;
    if (ir_op(m, ir_next(m, end)) == OP_PHI)
        hn_misuse(b, "the switch has results, which a new arm cannot give it");
    while (arm_next(m, last) != end)
        last = arm_next(m, last);
    if (is_fallen_into && is_stand_in(m, last))
        hn_misuse(b, "there is no earlier arm to fall from");
    ir_set_cursor(m, head);
    Ref arm = hn_ir_arm(m, last, ARM_VALUES - ARM_IS_DEFAULT + 2 * count);
    b->cursor = hn_ir_exit(m, end, NULL, 0);
    b->function = NO_REF;
    fill_in_case(b, arm, values, count);
    check_cases_differ(b, arm);
    if (is_fallen_into && is_exit_to(m, arm_terminator(m, last), end))
        set_exit_target(m, arm_terminator(m, last), arm);
    if (!count && is_stand_in(m, first)) {
        hn_ir_replace(m, ir_next(m, first), NO_REF);
        hn_ir_replace(m, first, NO_REF);
    }
}

void hone_case(hone_builder *b, hone_value switch_head, const int64_t *values, size_t count,
               int is_fallen_into) {
    BUILD_CALL(b, );
    add_case(b, checked_head(b, switch_head, OP_SWITCH), values, count, is_fallen_into);
}

void hone_end(hone_builder *b, hone_value head) {
    BUILD_CALL(b, );
    if (!is_instruction(b->m, head) || !op_is_head(ir_op(b->m, head)))
        hn_misuse(b, "%u is not the head of a construct", (unsigned)head);
    hone_cursor_after(b, head);
}

// An arm that jumps elsewhere gives the phi nothing, and its value may then be 0.
static void give_to_phi(hone_builder *b, Ref arm, Ref value, Ref type, const char *what) {
    Module *m = b->m;
    Ref exit = arm_terminator(m, arm);
    if (!is_exit_to(m, exit, head_end(m, label_head(m, arm))))
        return;
    ir_set_cursor(m, exit);
    Ref checked = hn_checked_as(b, value, type, what);
    unsigned count = ir_at(m, exit)->arg_count;
    hn_ir_resize_args(m, exit, count + 1)[count] = checked;
    builder_note_edit(b, exit);
}

// Each edge to the phi's label loses its operand for it.
void hn_builder_replace_phi(hone_builder *b, Ref phi, Ref value) {
    Module *m = b->m;
    Ref label = ir_prev(m, phi);
    unsigned position = 0;
    for (; !op_is_label(ir_op(m, label)); label = ir_prev(m, label))
        position++;
    Ref head = label_head(m, label);
    if (ir_op(m, head) == SpvOpFunction)
        hn_misuse(b, "a function's parameter or result cannot be replaced");
    if (hn_checked_value(b, value, "the value") == phi)
        hn_misuse(b, "an instruction cannot replace itself");
    ir_set_cursor(m, after_phis(m, label));
    hn_ir_replace(m, phi, hn_checked_as(b, value, ir_type(m, phi), "the value"));
    builder_note_edit(b, phi);
    for (Ref edge = head; edge != head_end(m, head); edge = ir_next(m, edge)) {
        if (edge != label && !is_exit_to(m, edge, label))
            continue;
        Inst *inst = ir_at(m, edge);
        memmove(inst->args + position, inst->args + position + 1,
                (inst->arg_count - position - 1) * sizeof(Ref));
        hn_ir_resize_args(m, edge, inst->arg_count - 1U);
        builder_note_edit(b, edge);
    }
}

static Ref build_phi(hone_builder *b, Ref head, Ref if_true, Ref if_false) {
    Module *m = b->m;
    Ref end = head_end(m, head);
    Ref type = ir_type(m, hn_checked_value(b, if_true ? if_true : if_false, "the first value"));
    hn_checked_type(b, type, "the values' type");
    give_to_phi(b, first_arm(m, head), if_true, type, "the first value");
    give_to_phi(b, else_arm(m, head), if_false, type, "the second value");
    return hn_ir_phi(m, after_phis(m, end), type);
}

hone_value hone_phi(hone_builder *b, hone_value if_head, hone_value if_true, hone_value if_false) {
    BUILD_CALL(b, 0);
    return build_phi(b, checked_head(b, if_head, OP_IF), if_true, if_false);
}

// Jumps

void hn_builder_start_jump(hone_builder *b) {
    const Module *m = builder_emitter(b);
    if (!op_is_label(ir_op(m, ir_next(m, b->cursor))) || op_is_head(ir_op(m, b->cursor)))
        hn_misuse(b, "the cursor is not at the end of an arm");
}

void hn_builder_end_jump(hone_builder *b) {
    hn_ir_replace(b->m, b->cursor, NO_REF);
    builder_note_edit(b, b->cursor);
    b->cursor = NO_REF;
}

static void jump_to(hone_builder *b, Ref label) {
    hn_builder_start_jump(b);
    if (ir_op(b->m, ir_next(b->m, label)) == OP_PHI)
        hn_misuse(b, "the target takes values, which this jump cannot give it");
    hn_ir_exit(b->m, label, NULL, 0);
    hn_builder_end_jump(b);
}

void hone_break(hone_builder *b, hone_value head) {
    BUILD_CALL(b, );
    bool is_switch = is_instruction(b->m, head) && ir_op(b->m, head) == OP_SWITCH;
    jump_to(b, head_end(b->m, checked_head(b, head, is_switch ? OP_SWITCH : OP_LOOP)));
}

static Ref loop_body(hone_builder *b, Ref loop) {
    const Module *m = b->m;
    Ref last = ir_prev(m, arm_terminator(m, ir_next(m, loop)));
    if (ir_op(m, last) != OP_END || ir_op(m, label_head(m, last)) != OP_BLOCK ||
        !is_exit_to(m, ir_next(m, last), ir_next(m, loop)))
        hn_misuse(b, "the loop is not as hone_loop made it");
    return label_head(m, last);
}

void hone_continue(hone_builder *b, hone_value loop_head) {
    BUILD_CALL(b, );
    jump_to(b, head_end(b->m, loop_body(b, checked_head(b, loop_head, OP_LOOP))));
}

void hone_return(hone_builder *b) {
    BUILD_CALL(b, );
    jump_to(b, head_end(b->m, hn_builder_function(b)));
}

void hone_return_value(hone_builder *b, hone_value value) {
    BUILD_CALL(b, );
    Module *m = b->m;
    Ref function = hn_builder_function(b);
    if (ir_op(m, ir_type(m, function)) == SpvOpTypeVoid)
        hn_misuse(b, "the function returns nothing");
    hn_builder_start_jump(b);
    hn_ir_exit(m, head_end(m, function), REFS(hn_checked_as(b, value, ir_type(m, function), "the value")));
    hn_builder_end_jump(b);
}

void hone_discard(hone_builder *b) {
    BUILD_CALL(b, );
    hn_builder_require_stage(b, IN_FRAGMENT, "discarding");
    hn_builder_start_jump(b);
    hn_ir_emit(b->m, SpvOpKill, NO_REF, NULL, 0);
    hn_builder_end_jump(b);
}
