// An inlined function that returns early becomes a block with several exits. This merges them
// into the last, so that the block can be dissolved and the writer needs neither a switch nor a flag.
//
//     block                                if %c
//       if %c  { A; exit ^done(%a) }         then: A; exit ^end(%a)
//       B; exit ^done(%b)            =>      else: B; exit ^end(%b)
//     done(%r)                             end(%r)
#include "opt/flow/tidy.h"

enum { MAX_EXITS_TO_NEST = 4 }; // with more, a switch is smaller than the nested ifs

// Puts phis like the label's at the cursor, which follows an END, and then an exit that passes them on.
static Ref exit_with_new_phis(Walk *walk, Ref label) {
    Module *m = walk->m;
    Words phis = {0};
    FOR_EACH_PHI (m, model, label) {
        Ref phi = hn_ir_phi(m, m->cursor, ir_type(m, model));
        put_in_scope(&walk->scopes, phi);
        VECTOR_PUSH(&m->scratch, phis, phi);
    }
    Ref exit = hn_ir_exit(m, label, phis.items, phis.count);
    walk->time.of[exit] = 0; // it is inside nothing that was visited
    return exit;
}

// Gives each break from the inner construct the operands that `last` would have passed on for it.
static void compose_operands(Walk *walk, Ref inner_end, Ref last) {
    Module *m = walk->m;
    const Inst *passed_on = ir_at(m, last);
    RefMap given;
    map_take(m, &given);
    FOR_EACH_EXIT(&walk->exits, exit, inner_end) {
        const Ref *value = ir_at(m, exit)->args;
        FOR_EACH_PHI (m, phi, inner_end)
            map_set(&given, phi, *value++);
        Ref *args = hn_ir_resize_args(m, exit, passed_on->arg_count);
        for (unsigned i = 0; i < passed_on->arg_count; i++)
            args[i] = map_through(&given, passed_on->args[i]);
    }
    map_give_back(m, &given);
}

// An exit may have been visited after the construct and yet stand before it, if that was in a hoisted arm.
static bool is_inside(const Walk *walk, Ref exit, Ref end) {
    const uint32_t *time = walk->time.of;
    return time[exit] > time[label_head(walk->m, end)] && time[exit] <= time[end];
}

// If the block ends with a loop or switch, an exit from inside that can just as well be a break.
static bool turn_into_breaks(Walk *walk, Ref end) {
    Module *m = walk->m;
    Ref last = ir_prev(m, end);
    Ref inner_end = ir_prev(m, last);
    while (ir_op(m, inner_end) == OP_PHI || op_is_debug(ir_op(m, inner_end)))
        inner_end = ir_prev(m, inner_end);
    if (ir_op(m, inner_end) != OP_END || ir_op(m, label_head(m, inner_end)) == OP_IF ||
        (walk->exits.of[inner_end] && !is_exit_to(m, last, end)))
        return false;
    Ref exit = is_exit_to(m, last, end) ? walk->exits.of[last] : walk->exits.of[end];
    if (!exit || !is_inside(walk, exit, inner_end))
        return false;
    compose_operands(walk, inner_end, last);
    while (exit && is_inside(walk, exit, inner_end)) {
        Ref earlier = walk->exits.of[exit];
        set_exit_target(m, exit, inner_end);
        add_to_exit_list(m, &walk->exits, exit);
        exit = earlier;
    }
    ir_unlink(m, ir_next(m, inner_end), last);
    ir_set_cursor(m, end);
    Ref merged = exit_with_new_phis(walk, end);
    walk->exits.of[end] = merged;
    walk->exits.of[merged] = exit;
    return true;
}

// The terminator of the arm that `ref` is in.
static Ref terminator_after(const Module *m, Ref ref) {
    while (!op_is_label(ir_op(m, ir_next(m, ref))))
        ref = op_is_head(ir_op(m, ir_next(m, ref))) ? head_end(m, ir_next(m, ref)) : ir_next(m, ref);
    return ref;
}

// `if (c) { A; exit L } B; exit L` becomes `if (c) { A } else { B } exit L`. Returns the new exit.
static Ref nest_exits(Walk *walk, Ref early, Ref late) {
    Module *m = walk->m;
    Ref head = label_head(m, ir_next(m, early));
    if (ir_op(m, head) != OP_IF)
        return NO_REF;
    Ref end = head_end(m, head);
    Ref when_true = ir_next(m, head);
    Ref other_arm = ir_next(m, early) == end ? when_true : arm_next(m, when_true);
    Ref other_exit = arm_terminator(m, other_arm);
    if (!is_exit_to(m, other_exit, end) || ir_at(m, other_exit)->arg_count ||
        terminator_after(m, end) != late)
        return NO_REF;
    Ref first = ir_next(m, end);
    ir_set_cursor(m, ir_next(m, late));
    ir_move_before(m, other_exit, first, late);
    ir_unlink(m, other_exit, other_exit);
    Ref merged = exit_with_new_phis(walk, exit_target(m, late));
    set_exit_target(m, early, end);
    set_exit_target(m, late, end);
    return merged;
}

static bool nest_early_exits(Walk *walk, Ref end) {
    Ref exits[MAX_EXITS_TO_NEST]; // last first
    unsigned count = 0;
    FOR_EACH_EXIT(&walk->exits, exit, end) {
        if (count == MAX_EXITS_TO_NEST)
            return false;
        exits[count++] = exit;
    }
    bool changed = false;
    // Inner pairs go first: the pair before one that merges may have become mergeable.
    for (unsigned i = count; i-- > 1;) {
        Ref merged = nest_exits(walk, exits[i], exits[i - 1]);
        if (!merged)
            continue;
        walk->exits.of[merged] = walk->exits.of[exits[i]];
        walk->exits.of[i > 1 ? exits[i - 2] : end] = exits[i - 1] = merged;
        memmove(exits + i, exits + i + 1, (count - i - 1) * sizeof *exits);
        i = --count;
        changed = true;
    }
    return changed;
}

bool hn_merge_early_exits(Walk *walk, Ref block) {
    Module *m = walk->m;
    walk->has_moved_code |= turn_into_breaks(walk, head_end(m, block));
    // A continue target costs less than the ifs would.
    if (ir_has(m, block, FLAG_CONTINUE) && ir_op(m, label_head(m, VECTOR_LAST(walk->arms).arm)) == OP_LOOP)
        return false;
    bool has_nested = nest_early_exits(walk, head_end(m, block));
    walk->has_moved_code |= has_nested;
    return has_nested;
}
