// Unrolls a loop whose number of passes is known, if it asks for that or would get no larger. The loop
// becomes a block that holds a copy of the body for each pass. Every copy keeps its test, which `simplify`
// then folds away, so a break or a return in the body needs nothing special here.
//
//     loop (%i = 0)                      block
//       if (%i >= 2) exit ^end             if (0 >= 2) exit ^end;  A(0)
//       A(%i)                      =>      if (0 + 1 >= 2) exit ^end;  A(0 + 1)
//       repeat (%i + 1)                    if (0 + 1 + 1 >= 2) exit ^end;  unreachable
//     end                                end
#include "generated/alu_ops.h"
#include "opt/analysis/constructs.h"
#include "opt/analysis/loops.h"
#include "opt/analysis/pointers.h"
#include "opt/flow/flow.h"

enum {
    MAX_PASSES = 1024,
    LOOP_COST = 8, // SPIR-V instructions for a loop with nothing in it
    CONSTRUCT_COST = 5,
};

typedef struct Candidate {
    Loop *loop;
    Ref test; // the guard that ends the loop
    bool has_other_exits, has_inner_loop;
    size_t size;       // of the body, in instructions
    size_t kept_size;  // what a copy of it is expected to come to
    size_t fixed_size; // what the loop comes to as it is
} Candidate;

// Arithmetic on the counters folds, and an access to a local array at such an index is promoted.
static bool vanishes_in_a_copy(const Loop *loop, Ref ref) {
    const Module *m = loop->m;
    const Inst *inst = ir_at(m, ref);
    if (op_is_alu(inst->op) || inst->op == SpvOpBitcast)
        return hn_value_on_pass(loop, ref).is_known;
    Address address = address_of(m, op_is_access(inst->op) ? access_pointer(inst) : ref);
    bool is_promoted =
        address.count && is_local_variable(m, address.root) && hn_type_length(m, ir_pointee(m, address.root));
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
        c->kept_size += vanishes_in_a_copy(loop, ref) ? 0 : cost;
    }
    map_give_back(m, &body);
}

// Puts the copies before the body. The ARM's operands follow along, as the values for the next pass.
static void copy_body(const Loop *loop, size_t count) {
    Module *m = loop->m;
    Ref first = after_phis(m, loop->arm);
    const Inst *repeat = ir_at(m, loop->repeat);
    Ref *values = ir_at(m, loop->arm)->args;
    RefMap copies;
    map_take(m, &copies);
    while (count--) {
        const Ref *value = values;
        FOR_EACH_PHI (m, phi, loop->arm)
            map_set(&copies, phi, *value++);
        m->cursor = first;
        hn_ir_clone(m, first, repeat->prev, &copies);
        for (unsigned i = 0; i < repeat->arg_count; i++)
            values[i] = map_through(&copies, repeat->args[i]);
    }
    map_give_back(m, &copies);
}

static void unroll_loop(const Loop *loop, Ref test, size_t repeats) {
    Module *m = loop->m;
    Ref first = after_phis(m, loop->arm);
    copy_body(loop, repeats);
    // The body itself serves as the last pass, which leaves at the test.
    Ref after_test = ir_next(m, head_end(m, test));
    ir_set_cursor(m, after_test);
    hn_ir_emit(m, SpvOpUnreachable, NO_REF, NULL, 0);
    ir_unlink(m, after_test, loop->repeat);
    hn_ir_replace_phis(m, loop->arm, loop->arm);
    for (Ref ref = first; ref != head_end(m, loop->head); ref = ir_next(m, ref))
        ir_resolve_args(m, ir_at(m, ref));
    ir_at(m, loop->head)->op = OP_BLOCK;
}

static bool counts_in_steps(const Candidate *c) {
    const Module *m = c->loop->m;
    const Inst *condition = ir_at(m, condition_of(m, c->test));
    for (unsigned i = 0; i < condition->arg_count; i++) {
        Ref next = next_value_of(c->loop, condition->args[i]);
        if (next && ir_op(m, next) != OP_ALU(ALU_IADD) && ir_op(m, next) != OP_ALU(ALU_ISUB))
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
    // Any other loop keeps its request, for the driver, rather than make the module larger.
    if (is_asked && !is_for_size(o) && !c->has_inner_loop && !c->has_other_exits && counts_in_steps(c))
        return affordable;
    return MIN(affordable, c->fixed_size / MAX(c->kept_size, 1));
}

static bool try_to_unroll(Optimizer *o, Loop *loop, Ref head, bool has_inner_loop) {
    bool is_barred =
        head_control(o->m, head) & SpvLoopControlDontUnrollMask && !ir_has(o->m, head, FLAG_MUST_EXPAND);
    if (is_barred || !loop_repeats(o->m, head))
        return false;
    hn_look_at_loop(loop, head);
    Candidate c = {.loop = loop, .test = hn_find_loop_test(loop), .has_inner_loop = has_inner_loop};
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

// Inner loops end first, so they are unrolled first.
static Outcome unroll(Optimizer *o, Ref function) {
    Module *m = o->m;
    bool changed = false;
    ArmTree tree = {0};
    uint32_t last_kept =
        0; // the arm of the last loop that stayed, which is inside any earlier loop still open
    Loop loop;
    loop_take_notes(&loop, m);
    FOR_EACH_INST (m, ref, function) {
        if (!op_is_label(ir_op(m, ref)))
            continue;
        uint32_t arm = tree.current;
        hn_cross_label(&tree, m, ref);
        if (ir_op(m, ref) != OP_END || ir_op(m, label_head(m, ref)) != OP_LOOP)
            continue;
        if (try_to_unroll(o, &loop, label_head(m, ref), last_kept > arm))
            changed = true;
        else
            last_kept = MAX(last_kept, arm);
    }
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
