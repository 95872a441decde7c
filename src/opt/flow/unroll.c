// Unrolls a loop whose number of passes is known, if it asks for that or would get no larger. The number is
// found by running the loop's counters with the folder, so any step, comparison or wrap-around is right.
// The loop becomes a block of copies, whose tests `simplify` then folds away.
//
// While a loop is looked at, its phis' `copy` slots name its ARM and their `b` slots are their indices; the
// slot `a` of each head inside it names its own head.
#include "generated/alu_ops.h"
#include "opt/analysis/pointers.h"
#include "opt/passes.h"

enum {
    MAX_PASSES = 1024,
    MAX_EVALUATED = 24, // instructions for one counter or test
    LOOP_COST = 8,      // SPIR-V instructions for a loop with nothing in it
    CONSTRUCT_COST = 5,
};

typedef struct Counter {
    uint64_t value;
    bool is_known;
} Counter;

typedef struct Candidate {
    Module *m;
    Ref head, arm, repeat;
    Ref test; // the guard that ends the loop
    Counter *counters;
    bool has_other_exits;
    size_t size;       // of the body, in instructions
    size_t kept_size;  // what a copy of it is expected to come to
    size_t fixed_size; // what the loop comes to as it is
} Candidate;

static bool is_counter_type(const Module *m, Ref value) {
    Shape shape = ir_shape(m, value);
    return shape.components == 1 && shape.base != BASE_FLOAT;
}

static bool is_own_phi(const Candidate *c, Ref value) {
    return ir_op(c->m, value) == OP_PHI && c->m->slots[value].copy == c->arm;
}

static bool evaluate(const Candidate *c, Ref value, uint64_t *result, unsigned *budget) {
    const Module *m = c->m;
    const Inst *inst = ir_at(m, value);
    if (!is_counter_type(m, value) || !(*budget)--)
        return false;
    if (inst->op == SpvOpConstant) {
        *result = const_bits(m, value);
        return true;
    }
    if (is_own_phi(c, value)) {
        *result = c->counters[m->slots[value].b].value;
        return c->counters[m->slots[value].b].is_known;
    }
    if (inst->op == SpvOpBitcast)
        return evaluate(c, inst->args[0], result, budget);
    if (!op_is_alu(inst->op))
        return false;
    uint64_t values[MAX_SOURCES];
    const uint64_t *sources[MAX_SOURCES];
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (!evaluate(c, inst->args[i], &values[i], budget))
            return false;
        sources[i] = &values[i];
    }
    hn_fold(ir_op_info(m, inst->op), hn_alu_width(m, value), 1, 0, sources, result);
    return true;
}

static Counter value_now(const Candidate *c, Ref value) {
    Counter counter = {0};
    unsigned budget = MAX_EVALUATED;
    counter.is_known = evaluate(c, value, &counter.value, &budget);
    return counter;
}

// The first guard in the body proper that leaves the loop and whose condition is known on the first pass.
static Ref find_test(const Candidate *c) {
    const Module *m = c->m;
    for (Ref ref = ir_next(m, c->arm); ref != c->repeat; ref = ir_next(m, ref)) {
        if (hn_guard_exit(m, ref) && value_now(c, ir_arg(m, ref, 0)).is_known)
            return ref;
        if (op_is_head(ir_op(m, ref)))
            ref = head_end(m, ref);
    }
    return NO_REF;
}

// How many times the loop repeats, or `limit` + 1 if more or unknown.
static size_t count_repeats(Candidate *c, size_t limit) {
    Module *m = c->m;
    const Inst repeat = *ir_at(m, c->repeat);
    Counter *next = ARENA_RAW(&m->scratch, Counter, repeat.arg_count);
    bool leaves_when = ir_next(m, hn_guard_exit(m, c->test)) != head_end(m, c->test);
    for (size_t count = 0; count <= limit; count++) {
        Counter condition = value_now(c, ir_arg(m, c->test, 0));
        if (!condition.is_known || condition.value == leaves_when)
            return condition.is_known ? count : limit + 1;
        for (unsigned i = 0; i < repeat.arg_count; i++)
            next[i] = c->counters[i].is_known ? value_now(c, repeat.args[i]) : (Counter){0};
        memcpy(c->counters, next, repeat.arg_count * sizeof *next);
    }
    return limit + 1;
}

static bool vanishes_in_a_copy(const Candidate *c, Ref ref) {
    const Module *m = c->m;
    const Inst *inst = ir_at(m, ref);
    if (op_is_alu(inst->op) || inst->op == SpvOpBitcast)
        return value_now(c, ref).is_known;
    Ref pointer = inst->op == SpvOpLoad || inst->op == SpvOpStore ? inst->args[0] : ref;
    Address address = address_of(m, pointer);
    bool is_promoted = address.count && is_local_variable(m, address.root) &&
                       hn_type_length(m, type_pointee(m, ir_type(m, address.root)));
    for (unsigned i = 0; is_promoted && i < address.count; i++)
        is_promoted = value_now(c, address.indices[i]).is_known;
    return is_promoted;
}

static void measure(Candidate *c) {
    const Module *m = c->m;
    Ref own_exit = hn_guard_exit(m, c->test);
    c->fixed_size = LOOP_COST + ir_at(m, c->repeat)->arg_count;
    for (Ref ref = after_phis(m, c->arm); ref != c->repeat; ref = ir_next(m, ref), c->size++) {
        unsigned op = ir_op(m, ref);
        if (op_is_head(op))
            m->slots[ref].a = c->head;
        if (op == OP_EXIT && ref != own_exit) {
            Ref target = label_head(m, exit_target(m, ref));
            c->has_other_exits |= m->slots[target].a != c->head || ir_has(m, target, FLAG_CONTINUE);
        }
        if (op_is_debug(op) || ref == c->test || op_is_label(op) || op == OP_EXIT)
            continue;
        size_t cost = op_is_head(op) ? CONSTRUCT_COST : 1;
        c->fixed_size += cost;
        c->kept_size += vanishes_in_a_copy(c, ref) ? 0 : cost;
    }
}

static void make_copies(Candidate *c, size_t repeats) {
    Module *m = c->m;
    Ref first = after_phis(m, c->arm);
    Ref last = ir_prev(m, c->repeat);
    const Inst repeat = *ir_at(m, c->repeat);
    Ref *values = ir_at(m, c->arm)->args;
    for (size_t copy = 0; copy < repeats; copy++) {
        unsigned index = 0;
        FOR_EACH_PHI (m, phi, c->arm)
            m->slots[phi].copy = values[index++];
        m->cursor = first;
        hn_ir_clone(m, first, last);
        for (unsigned i = 0; i < repeat.arg_count; i++)
            values[i] = ir_copy_of(m, repeat.args[i]);
    }
    hn_ir_forget_copies(m, first, last);
    FOR_EACH_PHI (m, phi, c->arm)
        m->slots[phi].copy = NO_REF;
    // The body itself serves as the last pass, which leaves at the test.
    Ref after_test = ir_next(m, head_end(m, c->test));
    ir_set_cursor(m, after_test);
    hn_ir_emit(m, SpvOpUnreachable, NO_REF, NULL, 0);
    ir_unlink(m, after_test, c->repeat);
    hn_ir_replace_phis(m, c->arm, c->arm);
    for (Ref ref = first; ref != head_end(m, c->head); ref = ir_next(m, ref))
        ir_resolve_args(m, ir_at(m, ref));
    ir_at(m, c->head)->op = OP_BLOCK;
}

static bool counts_in_steps(const Candidate *c) {
    const Module *m = c->m;
    const Inst *test = ir_at(m, ir_arg(m, c->test, 0));
    for (unsigned i = 0; i < test->arg_count; i++)
        if (is_own_phi(c, test->args[i]) &&
            ir_op(m, ir_arg(m, c->repeat, m->slots[test->args[i]].b)) != OP_ALU(ALU_IADD) &&
            ir_op(m, ir_arg(m, c->repeat, m->slots[test->args[i]].b)) != OP_ALU(ALU_ISUB))
            return false;
    return true;
}

// The most repeats for which the loop is to be unrolled.
static size_t repeat_limit(const Optimizer *o, const Candidate *c, bool has_inner_loop) {
    size_t affordable = MIN(MAX_PASSES, o->growth / MAX(c->size, 1));
    bool is_asked = head_control(c->m, c->head) & SpvLoopControlUnrollMask;
    // Any other loop keeps its request, for the driver, rather than make the module larger.
    if (is_asked && !is_for_size(o) && !has_inner_loop && !c->has_other_exits && counts_in_steps(c))
        return affordable;
    return MIN(affordable, c->fixed_size / MAX(c->kept_size, 1));
}

static bool try_to_unroll(Optimizer *o, Ref head, bool has_inner_loop) {
    Module *m = o->m;
    Candidate c = {.m = m, .head = head, .arm = ir_next(m, head), .repeat = ir_prev(m, head_end(m, head))};
    if (head_control(m, head) & SpvLoopControlDontUnrollMask || !is_exit_to(m, c.repeat, c.arm))
        return false;
    c.counters = ARENA_RAW(&m->scratch, Counter, ir_at(m, c.arm)->arg_count);
    unsigned index = 0;
    FOR_EACH_PHI (m, phi, c.arm) {
        Ref initial = ir_arg(m, c.arm, index);
        bool is_known = ir_op(m, initial) == SpvOpConstant;
        c.counters[index] = (Counter){is_known ? const_bits(m, initial) : 0, is_known};
        m->slots[phi].b = index++;
        m->slots[phi].copy = c.arm;
    }
    size_t limit = 0;
    size_t repeats = 1;
    c.test = find_test(&c);
    if (c.test) {
        measure(&c);
        limit = repeat_limit(o, &c, has_inner_loop);
        repeats = count_repeats(&c, limit);
    }
    FOR_EACH_PHI (m, phi, c.arm)
        m->slots[phi].copy = NO_REF;
    if (repeats > limit)
        return false;
    o->growth -= repeats * c.size;
    make_copies(&c, repeats);
    return true;
}

bool hn_unroll(Optimizer *o, Ref function) {
    Module *m = o->m;
    bool changed = false;
    m->slots[function].a = NO_REF;
    VECTOR(bool) has_inner_loop = {0}; // for each open loop
    FOR_EACH_INST (m, ref, function) {
        unsigned op = ir_op(m, ref);
        if (op_is_head(op))
            m->slots[ref].a = NO_REF;
        if (op == OP_LOOP)
            VECTOR_PUSH(&m->scratch, has_inner_loop, false);
        if (op != OP_END || ir_op(m, label_head(m, ref)) != OP_LOOP)
            continue;
        bool has_loop = VECTOR_POP(has_inner_loop);
        bool is_unrolled = try_to_unroll(o, label_head(m, ref), has_loop);
        changed |= is_unrolled;
        if (has_inner_loop.count)
            VECTOR_LAST(has_inner_loop) |= has_loop || !is_unrolled;
    }
    return changed;
}
