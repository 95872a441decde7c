// Gives each loop the end that front ends give it: a last block of its own, the latch, which holds only the
// steps of its counters. Translators print that block as the third clause of a `for`. GLSL ES 1.00 wants the
// step there, and SPIRV-Cross gets anything more wrong: it assigns the loop's phis one after another, and may
// read one that it has already assigned.
//
//     loop (%i = 0, %sum = 0)              loop (%i = 0, %sum = 0)
//       %next = iadd %i, 1                   %more = iadd %sum, w[%i]
//       %more = iadd %sum, w[%i]      =>     latch
//       repeat (%next, %more)                %next = iadd %i, 1
//                                            repeat (%next, %more)
#include "ir/debug.h"
#include "opt/analysis/pointers.h"
#include "opt/lower/lower.h"

typedef struct Latcher {
    const Loop *loop;
    Module *m;
    Ref test; // the condition of a guard that comes before any other control flow, or NO_REF
} Latcher;

static bool is_tested(const Latcher *l, Ref value) {
    const Inst *test = ir_at(l->m, l->test);
    for (unsigned i = 0; i < test->arg_count; i++)
        if (test->args[i] == value)
            return true;
    return false;
}

// If `ref` is a counter's step, that counter's phi; otherwise NO_REF. A step makes the phi's next value from
// the phi and constants. If the loop tests the phi, the step may also use any value but another of the loop's
// phis.
static Ref phi_stepped_by(const Latcher *l, Ref ref) {
    const Module *m = l->m;
    const Inst *inst = ir_at(m, ref);
    if (!op_is_alu(inst->op) || ir_op_info(m, inst->op)->properties & OP_DERIVATIVE)
        return NO_REF;
    Ref phi = NO_REF;
    bool has_variable_stride = false;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        Ref next = next_value_of(l->loop, inst->args[i]);
        if (next && next != ref)
            return NO_REF;
        phi = next ? inst->args[i] : phi;
        has_variable_stride |= !next && !ir_has(m, inst->args[i], FLAG_GLOBAL);
    }
    return !has_variable_stride || is_tested(l, phi) ? phi : NO_REF;
}

static Ref previous_code(const Module *m, Ref ref) {
    do
        ref = ir_prev(m, ref);
    while (op_is_debug(ir_op(m, ref)));
    return ref;
}

// A counter that is still a variable is loaded, changed and stored. Returns the first instruction of such a
// step right before `end`, or else `end`.
static Ref start_of_stored_step(const Module *m, Ref end) {
    const Inst *store = ir_at(m, previous_code(m, end));
    Ref first = previous_code(m, previous_code(m, end));
    if (store->op != SpvOpStore || store_value(store) != first || !op_is_alu(ir_op(m, first)))
        return end;
    const Inst *step = ir_at(m, first);
    bool loads_counter = false;
    for (unsigned unseen = step->arg_count; unseen; unseen--) {
        const Inst *load = ir_at(m, previous_code(m, first));
        if (load->op != SpvOpLoad || !is_local_variable(m, access_pointer(load)))
            break;
        first = previous_code(m, first);
        loads_counter |= access_pointer(load) == access_pointer(store);
    }
    return loads_counter ? first : end;
}

// The first of the steps that already stand right before `end`, or else `end`.
static Ref first_of_last_steps(const Latcher *l, Ref end) {
    const Module *m = l->m;
    Ref first = end;
    for (Ref ref = ir_prev(m, end); op_is_debug(ir_op(m, ref)) || phi_stepped_by(l, ref);
         ref = ir_prev(m, ref))
        first = op_is_debug(ir_op(m, ref)) ? first : ref;
    return first == end ? start_of_stored_step(m, end) : first;
}

static void move_step(const Latcher *l, Ref step) {
    Module *m = l->m;
    for (Ref ref = step; m->has_debug_info && ref != l->loop->repeat; ref = ir_next(m, ref))
        if (ir_op(m, ref) == OP_DEBUG_VALUE && ir_resolve(m, note_subject(ir_at(m, ref))) == step)
            hn_debug_lose_value(m, ref);
    ir_move_before(m, l->loop->repeat, step, step);
}

static bool is_in_latch(const Latcher *l, Ref latch, Ref step) {
    while (latch != l->loop->repeat && latch != step)
        latch = ir_next(l->m, latch);
    return latch == step;
}

// A step that the body uses too is done again, if the loop tests its counter.
static void gather_steps(const Latcher *l, Ref latch) {
    Module *m = l->m;
    Inst *repeat = ir_at(m, l->loop->repeat);
    unsigned count = 0;
    FOR_EACH_PHI (m, phi, l->loop->arm) {
        unsigned position = count++;
        Ref step = repeat->args[position];
        const Inst *model = ir_at(m, step);
        if (phi_stepped_by(l, step) != phi || is_in_latch(l, latch, step))
            continue;
        if (model->uses == 1) {
            move_step(l, step);
        } else if (is_tested(l, phi)) {
            m->cursor = l->loop->repeat;
            m->place = model->place;
            ir_set_arg(m, repeat, position,
                       hn_ir_alu(m, model->op - OP_FIRST_ALU, model->type, model->flags, model->args));
        }
    }
}

static Ref emit_latch(Module *m, Ref before) {
    ir_set_cursor(m, before);
    return hn_ir_emit(m, OP_LATCH, NO_REF, NULL, 0);
}

static bool has_branches(const Module *m, Ref first, Ref end) {
    while (first != end && !op_is_head(ir_op(m, first)))
        first = ir_next(m, first);
    return first != end;
}

// What follows the block is the continue construct. If that branches and is more than steps, the back edge
// gets a block of its own, which makes SPIRV-Cross finish each value before it assigns a phi. One with no
// branch has to stay a single block: see exits.c.
static void finish_continue_construct(const Latcher *l, Ref block_end) {
    Module *m = l->m;
    Ref repeat = l->loop->repeat;
    if (!has_branches(m, block_end, repeat))
        return;
    Ref last = previous_code(m, repeat);
    bool ends_in_guard = ir_op(m, last) == OP_END && hn_guard_exit(m, label_head(m, last));
    Ref steps = first_of_last_steps(l, ends_in_guard ? label_head(m, last) : repeat);
    if (steps != skip_debug(m, after_phis(m, block_end)) && ir_at(m, repeat)->arg_count > 1)
        emit_latch(m, steps);
}

// For a loop in a case that another falls into. HLSL has no fallthrough, so SPIRV-Cross prints the case
// twice, and only the first time declares the variable through which it passes one phi to another.
void hn_copy_swapped_phis(Loop *loop, Ref head) {
    Module *m = loop->m;
    hn_look_at_loop(loop, head);
    Inst *repeat = ir_at(m, loop->repeat);
    ir_set_cursor(m, after_phis(m, loop->arm));
    for (unsigned i = 0; i < repeat->arg_count; i++) {
        Ref phi = repeat->args[i];
        if (!next_value_of(loop, phi))
            continue;
        Ref copy = hn_ir_emit(m, SpvOpCopyObject, ir_type(m, phi), REFS(phi));
        ir_at(m, copy)->flags |= ir_at(m, phi)->flags & (FLAG_RELAXED | FLAG_NON_UNIFORM);
        ir_set_arg(m, repeat, i, copy);
    }
}

void hn_add_latch(Loop *loop, Ref head) {
    Module *m = loop->m;
    hn_look_at_loop(loop, head);
    Latcher l = {.loop = loop, .m = m};
    Ref block_end = NO_REF;
    bool is_first_construct = true;
    for (Ref ref = ir_next(m, loop->arm); ref != loop->repeat; ref = ir_next(m, ref)) {
        if (!op_is_head(ir_op(m, ref)))
            continue;
        if (is_first_construct && hn_guard_exit(m, ref))
            l.test = condition_of(m, ref);
        is_first_construct = false;
        block_end = ir_op(m, ref) == OP_BLOCK ? head_end(m, ref) : block_end;
        ref = head_end(m, ref);
    }
    if (block_end)
        finish_continue_construct(&l, block_end);
    else
        gather_steps(&l, emit_latch(m, first_of_last_steps(&l, loop->repeat)));
}
