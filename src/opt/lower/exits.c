// Makes every exit one that SPIR-V allows. There, a branch may return, leave the innermost loop or go to its
// continue target, or leave the innermost switch if no loop is nearer. So a block becomes its loop's continue
// target if it can, and a switch with only a default otherwise; and an exit that goes too far sets a flag,
// leaves the construct in its way, and is taken again after that one's END.
//
//     block                               switch 0
//       loop                                loop
//         if %c  exit ^done        =>         if %c  { %flag = true; exit ^loop_end }
//       loop_end                            loop_end
//       A                                   if %flag  exit ^done
//     done                                  A
//                                         done
#include "opt/analysis/constructs.h"
#include "opt/lower/lower.h"

// An exit that has to be taken again.
typedef struct Detour {
    Ref target;
    Ref flag;
    Ref *values; // variables, for the target's phis
    uint32_t next;
} Detour;

// An open loop or switch.
typedef struct Breakable {
    Ref head;
    Ref continue_block;               // a loop's
    uint32_t innermost_loop, detours; // indices from 1
} Breakable;

typedef struct Legalizer {
    Module *m;
    Ref function;
    VECTOR(Breakable) open;
    VECTOR(Detour) detours;
    ExitLists exits;
    NOTES(Ref) first_target; // of each exit, before any detour
    Region continuing;
    bool has_changed_cases;
} Legalizer;

// SPIRV-Cross prints a continue construct with no branch as the third clause of a `for`, where it assigns the
// loop's phis one after another. It then reads memory at an index that it has already stepped. A second block
// would not help: of those it assigns no phi at all.
static bool misleads_translators(const Module *m, Ref block, Ref repeat) {
    bool reads_memory = false;
    for (Ref ref = ir_next(m, head_end(m, block)); ref != repeat; ref = ir_next(m, ref)) {
        if (op_is_head(ir_op(m, ref)))
            return false;
        reads_memory |= ir_op(m, ref) == SpvOpLoad;
    }
    return reads_memory && ir_at(m, repeat)->arg_count > 1;
}

// What follows the block has to be a continue construct: it may leave only by a break right at its end.
static bool can_be_continue_block(Legalizer *l, Ref block, Ref loop) {
    Module *m = l->m;
    hn_map_clear(m, &l->continuing);
    Ref repeat = ir_prev(m, head_end(m, loop));
    for (Ref ref = ir_next(m, head_end(m, block)); ref != repeat; ref = ir_next(m, ref)) {
        const Inst *inst = ir_at(m, ref);
        Ref leaving = hn_guard_exit(m, ref);
        if (leaving && exit_target(m, leaving) == head_end(m, loop))
            return skip_debug(m, ir_next(m, head_end(m, ref))) == repeat;
        if (leaves_region(m, &l->continuing, ref) || inst->op == SpvOpFunctionCall ||
            inst_effect(m, inst) == EFFECT_TERMINATOR)
            return false;
    }
    return !misleads_translators(m, block, repeat);
}

static Ref find_continue_block(Legalizer *l, Ref loop) {
    const Module *m = l->m;
    Ref block = NO_REF;
    for (Ref ref = ir_next(m, loop); ref != head_end(m, loop); ref = ir_next(m, ref)) {
        if (ir_op(m, ref) == OP_BLOCK && ir_has(m, ref, FLAG_CONTINUE))
            block = ref;
        if (op_is_head(ir_op(m, ref)))
            ref = head_end(m, ref);
    }
    return block && can_be_continue_block(l, block, loop) ? block : NO_REF;
}

static void block_to_switch(Module *m, Ref block) {
    Ref selector = hn_const_scalar(m, hn_type_numeric(m, BASE_INT, 32, 1), 0);
    Inst *head = hn_ir_resize(m, block, SWITCH_SELECTOR + 1, HEAD_PARAMETERS);
    head->op = OP_SWITCH;
    head->flags = 0;
    head->args[SWITCH_SELECTOR] = selector;
    inst_literals(head)[HEAD_CONTROL] = 0;
    Inst *arm = hn_ir_resize(m, head->next, ir_at(m, head->next)->arg_count, ARM_VALUES);
    inst_literals(arm)[ARM_IS_DEFAULT] = true;
}

static void open_construct(Legalizer *l, Ref head) {
    Module *m = l->m;
    open_exit_lists(m, &l->exits, head);
    if (ir_op(m, head) == OP_IF)
        return;
    if (ir_op(m, head) == OP_SWITCH)
        l->has_changed_cases |= hn_legalize_cases(m, head);
    if (ir_op(m, head) == OP_BLOCK) {
        if (l->open.count && VECTOR_LAST(l->open).continue_block == head)
            return;
        block_to_switch(m, head);
    }
    Ref continue_block = ir_op(m, head) == OP_LOOP ? find_continue_block(l, head) : NO_REF;
    uint32_t outer_loop = l->open.count ? VECTOR_LAST(l->open).innermost_loop : 0;
    uint32_t innermost_loop = ir_op(m, head) == OP_LOOP ? l->open.count + 1 : outer_loop;
    VECTOR_PUSH(&m->scratch, l->open, (Breakable){head, continue_block, innermost_loop, 0});
}

static bool is_legal(const Legalizer *l, Ref exit) {
    const Module *m = l->m;
    Ref target = exit_target(m, exit);
    Ref head = label_head(m, target);
    if (ir_op(m, target) == OP_ARM || ir_op(m, head) == OP_IF || head == l->function || !l->open.count ||
        head == VECTOR_LAST(l->open).head)
        return true;
    uint32_t innermost_loop = VECTOR_LAST(l->open).innermost_loop;
    const Breakable *loop = innermost_loop ? &l->open.items[innermost_loop - 1] : NULL;
    // SPIR-V lets a case leave the loop around its switch, but wgpu takes that for a break from the switch.
    return loop && (head == loop->continue_block || (head == loop->head && m->has_unwritable_phis));
}

static Ref new_temporary(Legalizer *l, Ref type) {
    Ref variable = hn_ir_local(l->m, l->function, type);
    ir_at(l->m, variable)->flags = FLAG_TEMPORARY;
    return variable;
}

static const Detour *detour_for(Legalizer *l, Ref exit) {
    Module *m = l->m;
    Breakable *obstacle = &VECTOR_LAST(l->open);
    Ref target = exit_target(m, exit);
    for (uint32_t at = obstacle->detours; at; at = l->detours.items[at - 1].next)
        if (l->detours.items[at - 1].target == target)
            return &l->detours.items[at - 1];
    Detour detour = {.target = target, .next = obstacle->detours};
    detour.flag = new_temporary(l, hn_type_numeric(m, BASE_BOOL, 1, 1));
    detour.values = ARENA_RAW(&m->scratch, Ref, ir_at(m, exit)->arg_count);
    for (unsigned i = 0; i < ir_at(m, exit)->arg_count; i++)
        detour.values[i] = new_temporary(l, ir_type(m, ir_arg(m, exit, i)));
    VECTOR_PUSH(&m->scratch, l->detours, detour);
    obstacle->detours = l->detours.count;
    return &VECTOR_LAST(l->detours);
}

static void take_detour(Legalizer *l, Ref exit) {
    Module *m = l->m;
    const Detour *detour = detour_for(l, exit);
    ir_set_cursor(m, exit);
    hn_ir_store(m, detour->flag, hn_const_bool(m, true));
    for (unsigned i = 0; i < ir_at(m, exit)->arg_count; i++)
        hn_ir_store(m, detour->values[i], ir_arg(m, exit, i));
    Ref end = head_end(m, VECTOR_LAST(l->open).head);
    size_t count = 0;
    FOR_EACH_PHI (m, phi, end)
        count++;
    Ref *arg = hn_ir_resize_args(m, exit, count);
    FOR_EACH_PHI (m, phi, end)
        *arg++ = hn_undef(m, ir_type(m, phi));
    set_exit_target(m, exit, end);
}

static void finish_detours(Legalizer *l, Ref end) {
    Module *m = l->m;
    Breakable closed = VECTOR_POP(l->open);
    for (uint32_t at = closed.detours; at; at = l->detours.items[at - 1].next) {
        const Detour *detour = &l->detours.items[at - 1];
        ir_set_cursor(m, after_phis(m, end));
        size_t count = 0;
        FOR_EACH_PHI (m, phi, detour->target) {
            detour->values[count] = hn_ir_load(m, detour->values[count]);
            count++;
        }
        hn_ir_guard(m, hn_ir_load(m, detour->flag), true, detour->target, detour->values, count);
        // The flag is cleared on the other ways out rather than on the way in, so that no loop needs a phi
        // for it.
        FOR_EACH_EXIT(&l->exits, exit, end) {
            ir_set_cursor(m, exit);
            if (l->first_target.of[exit] != detour->target)
                hn_ir_store(m, detour->flag, hn_const_bool(m, false));
        }
    }
}

static void visit_exit(Legalizer *l, Ref exit) {
    Module *m = l->m;
    l->first_target.of[exit] = exit_target(m, exit);
    if (!is_legal(l, exit))
        take_detour(l, exit);
    add_to_exit_list(m, &l->exits, exit);
}

static Outcome legalize_exits(Optimizer *o, Ref function) {
    Module *m = o->m;
    Legalizer l = {.m = m, .function = function};
    TAKE_NOTES(m, l.exits);
    TAKE_NOTES(m, l.first_target);
    map_take(m, &l.continuing);
    open_exit_lists(m, &l.exits, function);
    for (Ref ref = first_arm(m, function); ref; ref = ir_next(m, ref)) {
        unsigned op = ir_op(m, ref);
        if (op_is_head(op))
            open_construct(&l, ref);
        else if (op == OP_EXIT)
            visit_exit(&l, ref);
        else if (op == OP_END && l.open.count && VECTOR_LAST(l.open).head == label_head(m, ref))
            finish_detours(&l, ref);
    }
    GIVE_BACK_NOTES(m, l.exits);
    GIVE_BACK_NOTES(m, l.first_target);
    map_give_back(m, &l.continuing);
    // A block that has become a switch changes no count and leaves no temporary.
    return unsettled_if(l.detours.count || l.has_changed_cases);
}

const Pass hn_legalize_exits_pass = {
    .name = "legalize",
    .on_function = legalize_exits,
    .wants = SEEN_BREAKABLE,
    .needs = HAS_NO_TEMPORARIES | IS_COUNTED,
    .ensures = HAS_LEGAL_EXITS,
    .keeps = HAS_NATIVE_OPS,
};
