// Keeps control flow plain, so that other passes and the writer meet few shapes:
//  - a loop that never repeats, and a switch with only a default, are blocks;
//  - a block that is left only at its end is dissolved into its parent;
//  - if just one arm of an if reaches the END, that arm is empty, and its code follows the if;
//  - a block's early exits are merged into its last one where they can be (opt/flow/early_exits.c);
//  - nothing follows an END that is never reached, and no phi has only one value.
//
//     if %c                          if %c
//       then: exit ^loop_end           then: exit ^loop_end
//       else: A; exit ^end(%a)   =>    else: exit ^end
//     end(%x)                        end
//     B(%x)                          A; B(%a)
#include "opt/flow/tidy.h"

#include "opt/analysis/loops.h"
#include "opt/flow/flow.h"

enum { MAX_PHIS_SEARCHED = 32 };

// The one value that the exits give the phi, if it is visible at the label; or else NO_REF.
static Ref only_value(Walk *walk, Ref end, Ref phi, unsigned position) {
    Module *m = walk->m;
    Ref only = NO_REF;
    FOR_EACH_EXIT(&walk->exits, exit, end) {
        Ref value = ir_resolve(m, ir_arg(m, exit, position));
        if (value == only || value == phi || ir_op(m, value) == SpvOpUndef)
            continue;
        if (only)
            return NO_REF;
        only = value;
    }
    if (!only)
        return hn_undef(m, ir_type(m, phi));
    return is_in_scope(m, &walk->scopes, only) ? only : NO_REF;
}

// The END has an exit.
static void drop_trivial_phis(Walk *walk, Ref end) {
    Module *m = walk->m;
    if (ir_op(m, ir_next(m, end)) != OP_PHI)
        return;
    bool *is_kept = ARENA_RAW(&m->scratch, bool, ir_at(m, walk->exits.of[end])->arg_count);
    bool drops_any = false;
    unsigned position = 0;
    FOR_EACH_PHI (m, phi, end) {
        Ref value = only_value(walk, end, phi, position);
        is_kept[position++] = !value;
        if (value)
            hn_ir_replace(m, phi, value);
        drops_any |= value != NO_REF;
    }
    if (drops_any)
        FOR_EACH_EXIT(&walk->exits, exit, end)
    hn_ir_drop_args(m, exit, is_kept);
}

// Removes what follows `last` in the innermost open arm.
static void cut_arm_after(Walk *walk, Ref last) {
    Module *m = walk->m;
    ir_unlink(m, ir_next(m, last), arm_terminator(m, VECTOR_LAST(walk->arms).arm));
}

static Ref dissolve_block(Walk *walk, Ref head) {
    Module *m = walk->m;
    Ref end = head_end(m, head);
    Ref last = ir_prev(m, end);
    ir_unlink(m, head, ir_next(m, head));
    if (!is_exit_to(m, last, end)) {
        cut_arm_after(walk, last);
        return ir_next(m, last);
    }
    hn_ir_replace_phis(m, end, last);
    Ref next = ir_next(m, end);
    ir_unlink(m, last, end);
    return next;
}

// Moves the arm's code, but not its terminator, to after the END.
static Ref hoist_code(Module *m, Ref arm, Ref end) {
    Ref first = ir_next(m, arm);
    Ref last = ir_prev(m, arm_terminator(m, arm));
    Ref next = ir_next(m, end);
    if (last != arm)
        ir_move_before(m, next, first, last);
    return next;
}

static Ref finish_if(Walk *walk, Ref head, uint32_t outer_scopes) {
    Module *m = walk->m;
    Ref end = head_end(m, head);
    Ref when_true = first_arm(m, head);
    Ref when_false = arm_next(m, when_true);
    bool true_reaches = is_exit_to(m, ir_prev(m, when_false), end);
    bool false_reaches = is_exit_to(m, ir_prev(m, end), end);
    if (true_reaches) {
        close_scopes(&walk->scopes, outer_scopes);
        if (false_reaches) {
            drop_trivial_phis(walk, end);
            return ir_next(m, end);
        }
    }
    Ref arm = true_reaches ? when_true : when_false;
    Ref last = arm_terminator(m, arm);
    if (true_reaches || false_reaches) {
        // The first arm's values were out of scope while the second was visited.
        walk->has_moved_code |= true_reaches && ir_next(m, arm) != last;
        hn_ir_replace_phis(m, end, last);
        return hoist_code(m, arm, end);
    }
    // Neither arm gets to the END, so the second can take the place of what followed it.
    cut_arm_after(walk, end);
    Ref next = hoist_code(m, arm, end);
    ir_set_cursor(m, last);
    hn_ir_exit(m, end, NULL, 0);
    ir_move_before(m, next, last, last);
    return next;
}

// Whether the walk has found, too late for the body's sake, that a phi of the loop never changes.
static bool has_idle_phi(const Module *m, Ref loop) {
    const Ref *next = ir_at(m, arm_terminator(m, first_arm(m, loop)))->args;
    FOR_EACH_PHI (m, phi, first_arm(m, loop))
        if (*next++ == phi)
            return true;
    return false;
}

static Ref finish_construct(Walk *walk, Ref end) {
    Module *m = walk->m;
    Ref head = label_head(m, end);
    uint32_t outer_scopes = VECTOR_POP(walk->arms).outer_scopes;
    walk->time.of[end] = walk->scopes.is_open.count;
    if (ir_op(m, head) == SpvOpFunction)
        return NO_REF;
    if (ir_op(m, head) == OP_IF)
        return finish_if(walk, head, outer_scopes);
    if (ir_op(m, head) == OP_LOOP && !loop_repeats(m, head)) {
        ir_at(m, head)->op = OP_BLOCK;
        walk->has_moved_code = true;
        hn_ir_replace_phis(m, first_arm(m, head), first_arm(m, head));
        for (Ref ref = head; ref != end; ref = ir_next(m, ref))
            ir_resolve_args(m, ir_at(m, ref));
    }
    walk->has_moved_code |= ir_op(m, head) == OP_LOOP && has_idle_phi(m, head);
    if (ir_op(m, head) == OP_BLOCK) {
        if (hn_merge_early_exits(walk, head))
            close_scopes(&walk->scopes, outer_scopes);
        Ref last_exit = walk->exits.of[end];
        if (!last_exit || (last_exit == ir_prev(m, end) && !walk->exits.of[last_exit]))
            return dissolve_block(walk, head);
    }
    close_scopes(&walk->scopes, outer_scopes);
    if (walk->exits.of[end]) {
        drop_trivial_phis(walk, end);
    } else if (ir_op(m, ir_next(m, end)) != SpvOpUnreachable) {
        cut_arm_after(walk, end);
        ir_set_cursor(m, ir_next(m, end));
        hn_ir_emit(m, SpvOpUnreachable, NO_REF, NULL, 0);
    }
    return ir_next(m, end);
}

// Whether `value` can only be the loop's phi or its first value, looking through the ifs in the body.
static bool keeps_value(const Module *m, Ref value, Ref phi, Ref first, unsigned *budget) {
    value = ir_resolve(m, value);
    if (value == phi || value == first || ir_op(m, value) == SpvOpUndef)
        return true;
    unsigned index = 0;
    Ref label = value;
    for (; ir_op(m, label) == OP_PHI && *budget; --*budget, index++)
        label = ir_prev(m, label);
    if (!index || ir_op(m, label) != OP_END || ir_op(m, label_head(m, label)) != OP_IF)
        return false;
    FOR_EACH_ARM (m, arm, label_head(m, label)) {
        Ref exit = arm_terminator(m, arm);
        if (is_exit_to(m, exit, label) && !keeps_value(m, ir_arg(m, exit, index - 1), phi, first, budget))
            return false;
    }
    return true;
}

static void start_loop(Walk *walk, Ref head) {
    Module *m = walk->m;
    Ref arm = ir_next(m, head);
    if (!loop_repeats(m, head)) {
        ir_at(m, head)->op = OP_BLOCK;
        return;
    }
    Ref repeat = arm_terminator(m, arm);
    bool *is_kept = ARENA_RAW(&m->scratch, bool, ir_at(m, arm)->arg_count);
    unsigned index = 0;
    FOR_EACH_PHI (m, phi, arm) {
        Ref first = ir_resolve(m, ir_arg(m, arm, index));
        unsigned budget = MAX_PHIS_SEARCHED;
        is_kept[index] = !keeps_value(m, ir_arg(m, repeat, index), phi, first, &budget);
        if (!is_kept[index++])
            hn_ir_replace(m, phi, first);
    }
    hn_ir_drop_args(m, arm, is_kept);
    hn_ir_drop_args(m, repeat, is_kept);
}

static void start_arm(Walk *walk, Ref arm) {
    Module *m = walk->m;
    Ref head = label_head(m, arm);
    if (ir_prev(m, arm) != head)
        close_scopes(&walk->scopes, VECTOR_POP(walk->arms).outer_scopes);
    unsigned op = ir_op(m, head);
    if (op == OP_BLOCK || (op == OP_SWITCH && !is_exit_to(m, ir_prev(m, arm), arm)))
        hn_ir_replace_phis(m, arm, arm);
    VECTOR_PUSH(&m->scratch, walk->arms, (OpenArm){arm, walk->scopes.open.count});
    open_scope(m, &walk->scopes);
}

// If the second arm surely leaves, the first one's code is hoisted before it is visited, so that its values
// stay in scope.
static void start_if(Module *m, Ref head) {
    Ref end = head_end(m, head);
    Ref last = arm_terminator(m, first_arm(m, head));
    if (is_exit_to(m, ir_prev(m, end), end) || !is_exit_to(m, last, end))
        return;
    hn_ir_replace_phis(m, end, last);
    hoist_code(m, first_arm(m, head), end);
}

Ref hn_walk_control(Walk *walk, Ref ref) {
    Module *m = walk->m;
    switch (ir_op(m, ref)) {
    case OP_END: return finish_construct(walk, ref);
    case OP_ARM: start_arm(walk, ref); return ir_next(m, ref);
    case OP_PHI: put_in_scope(&walk->scopes, ref); return ir_next(m, ref);
    case OP_EXIT:
        if (ir_op(m, exit_target(m, ref)) == OP_END) {
            add_to_exit_list(m, &walk->exits, ref);
            walk->time.of[ref] = walk->scopes.is_open.count;
        }
        return ir_next(m, ref);
    case OP_IF: start_if(m, ref); break;
    case OP_LOOP: start_loop(walk, ref); break;
    case OP_SWITCH:
        if (arm_next(m, first_arm(m, ref)) == head_end(m, ref))
            hn_ir_keep_only_arm(m, ir_next(m, ref));
        break;
    default: break;
    }
    walk->exits.of[head_end(m, ref)] = NO_REF;
    walk->time.of[ref] = walk->scopes.is_open.count;
    return ir_next(m, ref);
}

Ref hn_start_walk(Walk *walk, Module *m, Ref function) {
    *walk = (Walk){.m = m};
    TAKE_NOTES(m, walk->scopes.home);
    TAKE_NOTES(m, walk->exits);
    TAKE_NOTES(m, walk->time);
    return hn_walk_control(walk, function);
}

void hn_end_walk(Walk *walk) {
    GIVE_BACK_NOTES(walk->m, walk->scopes.home);
    GIVE_BACK_NOTES(walk->m, walk->exits);
    GIVE_BACK_NOTES(walk->m, walk->time);
}

static Outcome tidy(Optimizer *o, Ref function) {
    Module *m = o->m;
    Walk walk;
    for (Ref ref = hn_start_walk(&walk, m, function); ref;) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        if (op_is_control(inst->op)) {
            ref = hn_walk_control(&walk, ref);
        } else {
            put_in_scope(&walk.scopes, ref);
            ref = inst->next;
        }
    }
    hn_end_walk(&walk);
    return walk.has_moved_code ? UNSETTLED : CHANGED;
}

const Pass hn_tidy_pass = {
    .name = "tidy",
    .on_function = tidy,
    .needs = HAS_NO_TEMPORARIES,
    .ensures = IS_TIDY,
    .keeps = HAS_NO_TEMPORARIES | HAS_NATIVE_OPS,
};
