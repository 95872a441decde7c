// Turns an if whose arms are cheap and harmless into selects, and an if that only holds another into one. The
// arms' code then always runs, so it must have no effect, and must not be undefined for any operands.
//
//     if %c
//       then: %t = iadd %a, 1; exit ^end(%t)          %t = iadd %a, 1
//       else: exit ^end(%a)                    =>     %r = bcsel %c, %t, %a
//     end(%r)
#include "generated/alu_ops.h"
#include "ir/debug.h"
#include "opt/analysis/speculation.h"
#include "opt/flow/flow.h"
#include "opt/flow/tidy.h"

// What may be run for nothing, in plain ALU instructions. Drivers flatten about as much themselves.
enum { BUDGET = 8, BUDGET_IF_ASKED = 64, MAX_SELECTS = 8 };

// Passes over what can be speculated within the budget, and returns the first instruction that cannot.
static Ref spend(const Module *m, Ref ref, unsigned *budget) {
    for (unsigned cost = hn_speculation_cost(m, ref); cost <= *budget; cost = hn_speculation_cost(m, ref)) {
        *budget -= cost;
        ref = ir_next(m, ref);
    }
    return ref;
}

// Moves the instructions of the arm that come before `stop` to before its head.
static void speculate(Module *m, Ref arm, Ref stop) {
    for (Ref ref = ir_next(m, arm); ref != stop; ref = ir_next(m, arm)) {
        if (op_is_debug(ir_op(m, ref))) {
            hn_debug_retract(m, ref, label_head(m, arm));
        } else {
            ir_move_before(m, label_head(m, arm), ref, ref);
        }
    }
}

static Ref emit_select(Module *m, Ref condition, Ref when_true, Ref when_false, unsigned flags) {
    const Ref sources[] = {hn_ir_splat(m, condition, ir_shape(m, when_true).components), when_true,
                           when_false};
    Ref select = hn_ir_alu(m, ALU_BCSEL, ir_type(m, when_true), FLAG_IN_DOMAIN | flags, sources);
    if (!m->floats.has_strict_phis)
        ir_at(m, select)->flags |= hn_default_permissions(m, select);
    return select;
}

static unsigned budget_of(const Module *m, Ref head) {
    return head_control(m, head) & SpvSelectionControlFlattenMask ? BUDGET_IF_ASKED : BUDGET;
}

static bool may_flatten(const Module *m, Ref head) {
    return ir_op(m, head) == OP_IF && !(head_control(m, head) & SpvSelectionControlDontFlattenMask);
}

static bool to_selects(Module *m, Ref head) {
    Ref end = head_end(m, head);
    unsigned budget = budget_of(m, head);
    if (!is_exit_to(m, ir_prev(m, end), end) || !is_exit_to(m, arm_terminator(m, first_arm(m, head)), end))
        return false;
    FOR_EACH_ARM (m, arm, head)
        if (!is_exit_to(m, spend(m, ir_next(m, arm), &budget), end))
            return false;
    unsigned count = 0;
    FOR_EACH_PHI (m, phi, end)
        if (!ir_shape(m, phi).bits || !type_is_plain(m, ir_type(m, phi)) || ++count > MAX_SELECTS)
            return false;
    FOR_EACH_ARM (m, arm, head)
        speculate(m, arm, arm_terminator(m, arm));
    const Ref *when_true = ir_at(m, arm_terminator(m, first_arm(m, head)))->args;
    const Ref *when_false = ir_at(m, ir_prev(m, end))->args;
    ir_set_cursor(m, head);
    FOR_EACH_PHI (m, phi, end)
        hn_ir_replace(m, phi,
                      emit_select(m, condition_of(m, head), *when_true++, *when_false++,
                                  ir_at(m, phi)->flags & FLAG_RELAXED));
    // Rules that want a value to have one use can then see that it has.
    FOR_EACH_ARM (m, arm, head)
        ir_remove(m, arm_terminator(m, arm));
    ir_unlink(m, head, end);
    return true;
}

Ref hn_flatten_behind(Walk *walk, Ref end) {
    Module *m = walk->m;
    Ref head = label_head(m, end);
    Ref before = ir_prev(m, head);
    if (!may_flatten(m, head) || !to_selects(m, head))
        return NO_REF;
    close_scopes(&walk->scopes, VECTOR_POP(walk->arms).outer_scopes);
    return ir_next(m, before);
}

// The exit of the if's second arm, if that arm does nothing.
static Ref idle_else(const Module *m, Ref head) {
    Ref end = head_end(m, head);
    return arm_is_empty(m, else_arm(m, head)) && is_exit_to(m, ir_prev(m, end), end) ? ir_prev(m, end)
                                                                                     : NO_REF;
}

// Whether `last`, if the inner test fails, gives the outer phis what they get if the outer test does.
static bool failures_agree(Module *m, Ref outer, Ref inner, Ref last) {
    RefMap on_failure;
    map_take(m, &on_failure);
    const Ref *value = ir_at(m, idle_else(m, inner))->args;
    FOR_EACH_PHI (m, phi, head_end(m, inner))
        map_set(&on_failure, phi, *value++);
    bool agree = true;
    for (unsigned i = 0; i < ir_at(m, last)->arg_count; i++)
        agree = agree && map_through(&on_failure, ir_arg(m, last, i)) == ir_arg(m, idle_else(m, outer), i);
    map_give_back(m, &on_failure);
    return agree;
}

// `if (a) { cheap; if (b) X }` becomes `cheap; if (a && b) X`, if the phis cannot tell which test failed.
static bool join_conditions(Module *m, Ref outer) {
    Ref arm = ir_next(m, outer);
    unsigned budget = budget_of(m, outer);
    Ref inner = idle_else(m, outer) ? spend(m, ir_next(m, arm), &budget) : NO_REF;
    if (!may_flatten(m, inner) || !idle_else(m, inner))
        return false;
    Ref last = skip_debug(m, after_phis(m, head_end(m, inner)));
    if (!is_exit_to(m, last, head_end(m, outer)) || !failures_agree(m, outer, inner, last))
        return false;
    speculate(m, arm, inner);
    ir_set_cursor(m, outer);
    Ref both = emit_select(m, condition_of(m, outer), condition_of(m, inner), hn_const_bool(m, false), 0);
    ir_at(m, inner)->args[IF_CONDITION] = both;
    hn_ir_keep_only_arm(m, arm);
    return true;
}

// `if (c) break; break;` is `break;`.
static bool drop_needless_guard(Module *m, Ref head) {
    Ref early = hn_guard_exit(m, head);
    Ref late = skip_debug(m, ir_next(m, head_end(m, head)));
    if (!early || !is_exit_to(m, late, exit_target(m, early)))
        return false;
    for (unsigned i = 0; i < ir_at(m, late)->arg_count; i++)
        if (ir_arg(m, early, i) != ir_resolve(m, ir_arg(m, late, i)))
            return false;
    ir_unlink(m, head, head_end(m, head));
    return true;
}

static Outcome flatten(Optimizer *o, Ref function) {
    Module *m = o->m;
    bool changed = false;
    for (Ref ref = ir_next(m, function); ref;) {
        Inst *inst = ir_at(m, ref);
        if (changed)
            ir_resolve_args(m, inst);
        Ref head = inst->op == OP_END ? label_head(m, ref) : NO_REF;
        ref = head ? after_phis(m, ref) : inst->next;
        if (may_flatten(m, head))
            changed |= to_selects(m, head) || join_conditions(m, head) || drop_needless_guard(m, head);
    }
    return unsettled_if(changed);
}

const Pass hn_flatten_pass = {
    .name = "flatten",
    .on_function = flatten,
    .option = OPTION_FLATTEN,
    .wants = SEEN_IF,
    .needs = IS_TIDY,
    .keeps = HAS_NO_TEMPORARIES,
};
