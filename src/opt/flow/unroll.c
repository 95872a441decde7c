// Unrolls a loop whose number of passes is known, if it asks for that or would get no larger. The loop
// becomes a block that holds a copy of the body for each pass. The copier folds the counters and the test in
// each, so a break or a return in the body needs nothing special here.
//
//     loop (%i = 0)                      block
//       if (%i >= 2) exit ^end             A(0)
//       A(%i)                      =>      A(1)
//       repeat (%i + 1)                    if (2 >= 2) exit ^end;  unreachable
//     end                                end
#include "generated/alu_ops.h"
#include "opt/analysis/constructs.h"
#include "opt/analysis/loops.h"
#include "opt/analysis/pointers.h"
#include "opt/flow/copier.h"
#include "opt/flow/flow.h"

enum {
    MAX_PASSES = 1024,
    LOOP_COST = 8, // SPIR-V instructions for a loop with nothing in it
    CONSTRUCT_COST = 5,
    MODEST_GROWTH = 32, // for a loop that asks, but has several exits or a loop inside
};

typedef struct Candidate {
    Loop *loop;
    const RefMap *stays_in_memory; // the arrays that an earlier loop, which stayed, indexes
    Ref test;                      // the guard that ends the loop
    bool has_other_exits, has_inner_loop;
    size_t size;       // of the body, in instructions
    size_t kept_size;  // what a copy of it is expected to come to
    size_t fixed_size; // what the loop comes to as it is
} Candidate;

// Arithmetic on the counters folds, and an access to a local array at such an index is promoted.
static bool vanishes_in_a_copy(const Candidate *c, Ref ref) {
    const Loop *loop = c->loop;
    const Module *m = loop->m;
    const Inst *inst = ir_at(m, ref);
    if (op_is_alu(inst->op) || inst->op == SpvOpBitcast)
        return hn_value_on_pass(loop, ref).is_known;
    Address address = address_of(m, op_is_access(inst->op) ? access_pointer(inst) : ref);
    bool is_promoted = address.count && is_local_variable(m, address.root) &&
                       !map_get(c->stays_in_memory, address.root) &&
                       hn_type_length(m, ir_pointee(m, address.root));
    for (unsigned i = 0; is_promoted && i < address.count; i++)
        is_promoted = hn_value_on_pass(loop, address.indices[i]).is_known;
    return is_promoted;
}

static void measure(Candidate *c) {
    const Loop *loop = c->loop;
    Module *m = loop->m;
    Ref own_exit = hn_guard_exit(m, c->test);
    Region body;
    map_take(m, &body);
    c->fixed_size = LOOP_COST + ir_at(m, loop->repeat)->arg_count;
    for (Ref ref = after_phis(m, loop->arm); ref != loop->repeat; ref = ir_next(m, ref), c->size++) {
        unsigned op = ir_op(m, ref);
        bool leaves = leaves_region(m, &body, ref);
        if (op == OP_EXIT && ref != own_exit)
            c->has_other_exits |= leaves || ir_has(m, exit_head(m, ref), FLAG_CONTINUE);
        if (op_is_debug(op) || ref == c->test || op_is_label(op) || op == OP_EXIT)
            continue;
        size_t cost = op_is_head(op) ? CONSTRUCT_COST : 1;
        c->fixed_size += cost;
        c->kept_size += vanishes_in_a_copy(c, ref) ? 0 : cost;
    }
    map_give_back(m, &body);
}

// Puts the copies before the body. The ARM's operands follow along, as the values for the next pass. Returns
// false if one of them surely leaves the loop.
static bool copy_passes(const Loop *loop, size_t count) {
    Module *m = loop->m;
    Ref first = after_phis(m, loop->arm);
    const Inst *repeat = ir_at(m, loop->repeat);
    Ref *values = ir_at(m, loop->arm)->args;
    RefMap copies;
    map_take(m, &copies);
    Copier copier = {.m = m, .from = m, .copies = &copies};
    m->cursor = first;
    bool goes_on = true;
    while (goes_on && count--) {
        const Ref *value = values;
        FOR_EACH_PHI (m, phi, loop->arm)
            map_set(&copies, phi, *value++);
        goes_on = hn_copy_stretch(&copier, first, loop->repeat);
        for (unsigned i = 0; goes_on && i < repeat->arg_count; i++)
            values[i] = map_through(&copies, repeat->args[i]);
    }
    map_give_back(m, &copies);
    return goes_on;
}

static void unroll_loop(const Loop *loop, Ref test, size_t repeats) {
    Module *m = loop->m;
    Ref first = after_phis(m, loop->arm);
    Ref end = head_end(m, loop->head);
    if (copy_passes(loop, repeats)) {
        // The body itself serves as the last pass, which leaves at the test.
        Ref after_test = ir_next(m, head_end(m, test));
        ir_set_cursor(m, after_test);
        hn_ir_emit(m, SpvOpUnreachable, NO_REF, NULL, 0);
        ir_unlink(m, after_test, loop->repeat);
    } else {
        ir_unlink(m, first, loop->repeat);
        first = end;
    }
    hn_ir_replace_phis(m, loop->arm, loop->arm);
    for (Ref ref = first; ref != end; ref = ir_next(m, ref))
        ir_resolve_args(m, ir_at(m, ref));
    ir_at(m, loop->head)->op = OP_BLOCK;
}

static bool counts_in_steps(const Candidate *c) {
    const Module *m = c->loop->m;
    const Inst *condition = ir_at(m, condition_of(m, c->test));
    for (unsigned i = 0; i < condition->arg_count; i++) {
        Ref next = next_value_of(c->loop, condition->args[i]);
        unsigned step = ir_op(m, next) - OP_FIRST_ALU;
        if (next && step != ALU_IADD && step != ALU_ISUB && step != ALU_FADD && step != ALU_FSUB)
            return false;
    }
    return true;
}

// The most repeats for which the loop is to be unrolled.
static size_t repeat_limit(const Optimizer *o, const Candidate *c) {
    size_t affordable = MIN(MAX_PASSES, o->growth / MAX(c->size, 1));
    bool is_asked = head_control(o->m, c->loop->head) & SpvLoopControlUnrollMask;
    if (ir_has(o->m, c->loop->head, FLAG_MUST_EXPAND))
        return affordable;
    is_asked = is_asked && !is_for_size(o) && counts_in_steps(c);
    if (is_asked && !c->has_inner_loop && !c->has_other_exits)
        return affordable;
    // Any other loop keeps its request, for the driver, rather than make the module much larger.
    return MIN(affordable, (c->fixed_size + (is_asked ? MODEST_GROWTH : 0)) / MAX(c->kept_size, 1));
}

// The block that a `continue` leaves starts with the loop's test, which has to be in the loop's own arm.
static void start_block_after_test(Module *m, Ref loop) {
    Ref block = NO_REF;
    for (Ref ref = after_phis(m, first_arm(m, loop)); ref != head_end(m, loop); ref = ir_next(m, ref)) {
        if (!block && ir_op(m, ref) == OP_BLOCK) {
            block = ref;
            ref = first_arm(m, block);
        } else if (op_is_control(ir_op(m, ref))) {
            Ref exit = hn_guard_exit(m, ref);
            if (!block || !exit || exit_head(m, exit) == block)
                return;
            ir_move_before(m, ir_next(m, head_end(m, ref)), block, first_arm(m, block));
            ref = first_arm(m, block);
        }
    }
}

static bool try_to_unroll(Optimizer *o, Candidate c, Ref head) {
    Loop *loop = c.loop;
    bool is_barred =
        head_control(o->m, head) & SpvLoopControlDontUnrollMask && !ir_has(o->m, head, FLAG_MUST_EXPAND);
    if (is_barred || !loop_repeats(o->m, head))
        return false;
    start_block_after_test(o->m, head);
    hn_look_at_loop(loop, head);
    c.test = hn_find_loop_test(loop);
    if (!c.test)
        return false;
    measure(&c);
    size_t limit = repeat_limit(o, &c);
    size_t repeats = hn_count_repeats(loop, c.test, limit);
    if (repeats > limit)
        return false;
    o->growth -= repeats * c.size;
    unroll_loop(loop, c.test, repeats);
    return true;
}

// Whether it is a chain into a local variable at a place that is known only at run time.
static bool is_indexed_local(const Module *m, const Inst *inst) {
    return op_is_chain(inst->op) && is_local_variable(m, chain_base(inst)) && chain_depth(inst) &&
           !is_scalar_constant(m, chain_first_index(inst));
}

// Inner loops end first, so they are unrolled first.
static Outcome unroll(Optimizer *o, Ref function) {
    Module *m = o->m;
    bool changed = false;
    ArmTree tree = {0};
    // The arm of the last loop that stayed, which is inside any earlier loop still open.
    uint32_t last_kept = 0;
    Loop loop;
    loop_take_notes(&loop, m);
    RefMap stays_in_memory;
    map_take(m, &stays_in_memory);
    Words indexed = {0}; // by the outermost loop in hand
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        if (is_indexed_local(m, inst) && current_arm(&tree)->loop)
            VECTOR_PUSH(&m->scratch, indexed, chain_base(inst));
        if (!op_is_label(inst->op))
            continue;
        uint32_t arm = tree.current;
        hn_cross_label(&tree, m, ref);
        if (inst->op != OP_END || ir_op(m, label_head(m, ref)) != OP_LOOP)
            continue;
        Candidate candidate = {&loop, &stays_in_memory, .has_inner_loop = last_kept > arm};
        bool stays = !try_to_unroll(o, candidate, label_head(m, ref));
        changed |= !stays;
        last_kept = stays ? MAX(last_kept, arm) : last_kept;
        while (indexed.count && !current_arm(&tree)->loop) {
            Ref array = VECTOR_POP(indexed);
            if (stays)
                map_set(&stays_in_memory, array, true);
        }
    }
    map_give_back(m, &stays_in_memory);
    loop_give_back_notes(&loop);
    return unsettled_if(changed);
}

const Pass hn_unroll_pass = {
    .name = "unroll",
    .on_function = unroll,
    .option = OPTION_UNROLL,
    .wants = SEEN_LOOP,
    .needs = IS_TIDY | IS_COUNTED,
    .keeps = HAS_NO_TEMPORARIES,
};
