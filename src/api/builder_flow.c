// The builder's control flow. A construct is made whole, each arm with a terminator that falls out of it, and
// a jump takes that terminator's place. A loop's body is a block, which `continue` leaves.
#include "api/builder.h"

static Ref checked_head(hone_builder *b, Ref head, unsigned op) {
    if (!is_instruction(b->m, head) || ir_op(b->m, head) != op)
        hn_misuse(b, "%u is not the head of %s", (unsigned)head, op == OP_IF ? "an if" : "a loop");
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
    hone_cursor_at_end(b, arm_next(b->m, ir_next(b->m, checked_head(b, if_head, OP_IF))));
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
}

static Ref build_phi(hone_builder *b, Ref head, Ref if_true, Ref if_false) {
    Module *m = b->m;
    Ref end = head_end(m, head);
    Ref type = ir_type(m, hn_checked_value(b, if_true ? if_true : if_false, "the first value"));
    hn_checked_type(b, type, "the values' type");
    Ref first_arm = ir_next(m, head);
    give_to_phi(b, first_arm, if_true, type, "the first value");
    give_to_phi(b, arm_next(m, first_arm), if_false, type, "the second value");
    return hn_ir_phi(m, after_phis(m, end), type);
}

hone_value hone_phi(hone_builder *b, hone_value if_head, hone_value if_true, hone_value if_false) {
    BUILD_CALL(b, 0);
    return build_phi(b, checked_head(b, if_head, OP_IF), if_true, if_false);
}

// `label` is NO_REF for a discard.
static void jump(hone_builder *b, Ref label) {
    Module *m = builder_emitter(b);
    Ref old = b->cursor;
    if (!op_is_label(ir_op(m, ir_next(m, old))) || op_is_head(ir_op(m, old)))
        hn_misuse(b, "the cursor is not at the end of an arm");
    if (label && ir_op(m, ir_next(m, label)) == OP_PHI)
        hn_misuse(b, "the target takes values, which a jump cannot give it");
    if (label)
        hn_ir_exit(m, label, NULL, 0);
    else
        hn_ir_emit(m, SpvOpKill, NO_REF, NULL, 0);
    hn_ir_replace(m, old, NO_REF);
    b->cursor = NO_REF;
}

void hone_break(hone_builder *b, hone_value loop_head) {
    BUILD_CALL(b, );
    jump(b, head_end(b->m, checked_head(b, loop_head, OP_LOOP)));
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
    jump(b, head_end(b->m, loop_body(b, checked_head(b, loop_head, OP_LOOP))));
}

void hone_return(hone_builder *b) {
    BUILD_CALL(b, );
    jump(b, head_end(b->m, hn_builder_function(b)));
}

void hone_discard(hone_builder *b) {
    BUILD_CALL(b, );
    hn_builder_require_stage(b, HONE_STAGE_FRAGMENT, "discarding");
    jump(b, NO_REF);
}
