// Two shapes of switch that front ends do not write, and that translators get wrong.
//
// wgpu never falls through from a default. That does no harm while the case after it is empty, unless that
// case has phis, so an arm that falls into an empty one leaves as that one does.
//
// SPIRV-Cross declares the phis of an END where all its exits can see them. If one arm has them all, that is
// inside the case, where the code after the switch cannot. So they meet in a block first:
//
//     case 1:                                 case 1:
//       if %c  exit ^end(%a)                    block
//       exit ^end(%b)                 =>          if %c  exit ^met(%a)
//     default: return                             exit ^met(%b)
//     end(%x)                                   met(%y); exit ^end(%y)
#include "opt/lower/lower.h"

// `last` ends the arm before this one.
static bool skip_empty_case(Module *m, Ref last, Ref arm) {
    Ref exit = skip_debug(m, after_phis(m, arm));
    if (!is_exit_to(m, last, arm) || ir_op(m, ir_next(m, arm)) != OP_PHI || ir_op(m, exit) != OP_EXIT ||
        ir_op(m, exit_target(m, exit)) != OP_END)
        return false;
    ir_set_cursor(m, last);
    Inst *direct =
        ir_at(m, hn_ir_exit(m, exit_target(m, exit), ir_at(m, exit)->args, ir_at(m, exit)->arg_count));
    const Ref *value = ir_at(m, last)->args;
    FOR_EACH_PHI (m, phi, arm) {
        for (unsigned i = 0; i < direct->arg_count; i++)
            direct->args[i] = direct->args[i] == phi ? *value : direct->args[i];
        value++;
    }
    ir_remove(m, last);
    hn_ir_replace_phis(m, arm, arm);
    for (Ref ref = arm; ref != arm_next(m, arm); ref = ir_next(m, ref))
        ir_resolve_args(m, ir_at(m, ref));
    return true;
}

static unsigned count_exits(const Module *m, Ref arm, Ref end) {
    unsigned count = 0;
    for (Ref ref = arm; ref != arm_next(m, arm); ref = ir_next(m, ref))
        count += is_exit_to(m, ref, end);
    return count;
}

// The arm that has all the exits to the switch's END, if there are several; or else NO_REF.
static Ref only_way_out(const Module *m, Ref head) {
    Ref end = head_end(m, head);
    unsigned plain_count = 0;
    FOR_EACH_ARM (m, arm, head)
        plain_count += is_exit_to(m, arm_terminator(m, arm), end);
    if (plain_count > 1 || ir_op(m, ir_next(m, end)) != OP_PHI || arm_next(m, first_arm(m, head)) == end)
        return NO_REF;
    Ref only = NO_REF;
    FOR_EACH_ARM (m, arm, head) {
        unsigned count = count_exits(m, arm, end);
        if (count == 1 || (count && only))
            return NO_REF;
        only = count ? arm : only;
    }
    // A fallthrough cannot be put in a block.
    bool falls =
        only && arm_next(m, only) != end && is_exit_to(m, arm_terminator(m, only), arm_next(m, only));
    return falls ? NO_REF : only;
}

static void meet_in_block(Module *m, Ref arm, Ref end) {
    Ref first = after_phis(m, arm);
    Ref last = arm_terminator(m, arm);
    ir_set_cursor(m, arm_next(m, arm));
    Ref block = hn_ir_construct(m, OP_BLOCK, NO_REF);
    Ref met = head_end(m, block);
    hn_ir_arm(m, block, 0);
    ir_move_before(m, met, first, last);
    for (Ref ref = first; ref != met; ref = ir_next(m, ref))
        if (is_exit_to(m, ref, end))
            set_exit_target(m, ref, met);
    Words values = {0};
    FOR_EACH_PHI (m, phi, end) {
        VECTOR_PUSH(&m->scratch, values, hn_ir_phi(m, arm_next(m, arm), ir_type(m, phi)));
        ir_at(m, VECTOR_LAST(values))->flags = ir_at(m, phi)->flags;
    }
    m->cursor = arm_next(m, arm);
    hn_ir_exit(m, end, values.items, values.count);
}

bool hn_legalize_cases(Module *m, Ref head) {
    bool changed = false;
    for (Ref arm = ir_next(m, head); ir_op(m, arm_next(m, arm)) == OP_ARM; arm = arm_next(m, arm))
        changed |= skip_empty_case(m, arm_terminator(m, arm), arm_next(m, arm));
    Ref arm = m->has_unwritable_phis ? NO_REF : only_way_out(m, head);
    if (arm)
        meet_in_block(m, arm, head_end(m, head));
    return changed || arm;
}
