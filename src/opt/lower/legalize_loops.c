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
//
// Slot `b` is a value's exact number of uses so far, and `copy` of a loop's phi is its next value.
#include "ir/debug.h"
#include "opt/passes.h"

typedef struct Loop {
    Module *m;
    Ref arm, repeat;
    Ref test; // the condition of a guard that comes before any other control flow, or NO_REF
} Loop;

static bool is_tested(const Loop *loop, Ref value) {
    const Inst *test = ir_at(loop->m, loop->test);
    for (unsigned i = 0; i < test->arg_count; i++)
        if (test->args[i] == value)
            return true;
    return false;
}

// The phi whose next value is made from itself alone, with constants or, if the loop tests it, with other
// values than the loop's phis; or NO_REF.
static Ref phi_stepped_by(const Loop *loop, Ref ref) {
    const Module *m = loop->m;
    const Inst *inst = ir_at(m, ref);
    if (!op_is_alu(inst->op) || ir_op_info(m, inst->op)->properties & OP_DERIVATIVE)
        return NO_REF;
    Ref phi = NO_REF;
    bool has_variable_stride = false;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        Ref next = m->slots[inst->args[i]].copy;
        if (next && next != ref)
            return NO_REF;
        phi = next ? inst->args[i] : phi;
        has_variable_stride |= !next && !ir_has(m, inst->args[i], FLAG_GLOBAL);
    }
    return !has_variable_stride || is_tested(loop, phi) ? phi : NO_REF;
}

// The first of the steps that already stand right before `end`, or else `end`.
static Ref first_of_last_steps(const Loop *loop, Ref end) {
    const Module *m = loop->m;
    Ref first = end;
    for (Ref ref = ir_prev(m, end); op_is_debug(ir_op(m, ref)) || phi_stepped_by(loop, ref);
         ref = ir_prev(m, ref))
        first = op_is_debug(ir_op(m, ref)) ? first : ref;
    return first;
}

// Counts the notes that speak of the step, and if it `is_moving` has them say that its value is unknown.
static uint32_t visit_notes(const Loop *loop, Ref step, bool is_moving) {
    Module *m = loop->m;
    uint32_t count = 0;
    for (Ref ref = step; m->has_debug_info && ref != loop->repeat; ref = ir_next(m, ref)) {
        if (ir_op(m, ref) != OP_DEBUG_VALUE || ir_arg(m, ref, NOTE_SUBJECT) != step)
            continue;
        count++;
        if (is_moving)
            hn_debug_lose_value(m, ref);
    }
    return count;
}

static bool is_in_latch(const Loop *loop, Ref latch, Ref step) {
    while (latch != loop->repeat && latch != step)
        latch = ir_next(loop->m, latch);
    return latch == step;
}

// A step that the body uses too is done again, if the loop tests its counter.
static void gather_steps(const Loop *loop, Ref latch) {
    Module *m = loop->m;
    Ref *next = ir_at(m, loop->repeat)->args;
    FOR_EACH_PHI (m, phi, loop->arm) {
        Ref step = *next++;
        if (phi_stepped_by(loop, step) != phi || is_in_latch(loop, latch, step))
            continue;
        if (m->slots[step].b == 1 + visit_notes(loop, step, false)) {
            visit_notes(loop, step, true);
            ir_unlink(m, step, step);
            ir_link_before(m, loop->repeat, step, step);
        } else if (is_tested(loop, phi)) {
            m->cursor = loop->repeat;
            m->place = ir_at(m, step)->place;
            const Inst model = *ir_at(m, step);
            next[-1] = hn_ir_alu(m, model.op - OP_FIRST_ALU, model.type, model.flags, model.args);
        }
    }
}

static Ref add_latch(Module *m, Ref before) {
    ir_set_cursor(m, before);
    return hn_ir_emit(m, OP_LATCH, NO_REF, NULL, 0);
}

// What follows the block is the continue construct. If that is more than steps, the back edge gets a block of
// its own, which makes SPIRV-Cross finish each value before it assigns a phi.
static void finish_continue_construct(const Loop *loop, Ref block_end) {
    Module *m = loop->m;
    Ref last = ir_prev(m, loop->repeat);
    while (op_is_debug(ir_op(m, last)))
        last = ir_prev(m, last);
    bool ends_in_guard = ir_op(m, last) == OP_END && hn_guard_exit(m, label_head(m, last));
    Ref back_edge = ends_in_guard ? label_head(m, last) : loop->repeat;
    Ref steps = first_of_last_steps(loop, back_edge);
    if (steps != skip_debug(m, after_phis(m, block_end)) && ir_at(m, loop->repeat)->arg_count > 1)
        add_latch(m, steps);
}

void hn_legalize_loop(Module *m, Ref repeat) {
    Loop loop = {.m = m, .arm = exit_target(m, repeat), .repeat = repeat};
    Ref block_end = NO_REF;
    bool is_first_construct = true;
    for (Ref ref = ir_next(m, loop.arm); ref != repeat; ref = ir_next(m, ref)) {
        if (!op_is_head(ir_op(m, ref)))
            continue;
        if (is_first_construct && hn_guard_exit(m, ref))
            loop.test = ir_arg(m, ref, 0);
        is_first_construct = false;
        block_end = ir_op(m, ref) == OP_BLOCK ? head_end(m, ref) : block_end;
        ref = head_end(m, ref);
    }
    const Ref *next = ir_at(m, repeat)->args;
    FOR_EACH_PHI (m, phi, loop.arm)
        m->slots[phi].copy = *next++;
    if (block_end)
        finish_continue_construct(&loop, block_end);
    else
        gather_steps(&loop, add_latch(m, first_of_last_steps(&loop, repeat)));
    FOR_EACH_PHI (m, phi, loop.arm)
        m->slots[phi].copy = NO_REF;
}
