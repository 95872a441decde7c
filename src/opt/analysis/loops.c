#include "opt/analysis/loops.h"

enum { MAX_EVALUATED = 24 }; // instructions for one counter or test

void hn_look_at_loop(Loop *loop, Ref head) {
    Module *m = loop->m;
    loop->head = head;
    loop->arm = first_arm(m, head);
    loop->repeat = arm_terminator(m, loop->arm);
    loop->counters = ARENA_RAW(&m->scratch, Counter, ir_at(m, loop->arm)->arg_count);
    hn_map_clear(m, &loop->positions);
    unsigned position = 0;
    FOR_EACH_PHI (m, phi, loop->arm) {
        Ref initial = ir_arg(m, loop->arm, position);
        bool is_known = is_scalar_constant(m, initial);
        loop->counters[position] = (Counter){is_known ? const_bits(m, initial) : 0, is_known};
        map_set(&loop->positions, phi, ++position);
    }
}

static bool evaluate(const Loop *loop, Ref value, uint64_t *result, unsigned *budget) {
    const Module *m = loop->m;
    const Inst *inst = ir_at(m, value);
    Shape shape = type_shape(m, inst->type);
    if (shape.components != 1 || shape.base == BASE_FLOAT || !(*budget)--)
        return false;
    if (inst->op == SpvOpConstant) {
        *result = const_bits(m, value);
        return true;
    }
    uint32_t position = inst->op == OP_PHI ? map_get(&loop->positions, value) : 0;
    if (position) {
        *result = loop->counters[position - 1].value;
        return loop->counters[position - 1].is_known;
    }
    if (inst->op == SpvOpBitcast)
        return evaluate(loop, only_source(inst), result, budget);
    if (!op_is_alu(inst->op))
        return false;
    uint64_t values[MAX_SOURCES];
    const uint64_t *sources[MAX_SOURCES];
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (!evaluate(loop, inst->args[i], &values[i], budget))
            return false;
        sources[i] = &values[i];
    }
    hn_fold(ir_op_info(m, inst->op), hn_alu_width(m, value), 1, 0, sources, result);
    return true;
}

Counter hn_value_on_pass(const Loop *loop, Ref value) {
    Counter counter = {0};
    unsigned budget = MAX_EVALUATED;
    counter.is_known = evaluate(loop, value, &counter.value, &budget);
    return counter;
}

Ref hn_find_loop_test(const Loop *loop) {
    const Module *m = loop->m;
    for (Ref ref = ir_next(m, loop->arm); ref != loop->repeat; ref = ir_next(m, ref)) {
        if (!op_is_head(ir_op(m, ref)))
            continue;
        if (hn_guard_exit(m, ref) && hn_value_on_pass(loop, condition_of(m, ref)).is_known)
            return ref;
        ref = head_end(m, ref);
    }
    return NO_REF;
}

size_t hn_count_repeats(Loop *loop, Ref test, size_t limit) {
    Module *m = loop->m;
    const Inst *repeat = ir_at(m, loop->repeat);
    Counter *next = ARENA_RAW(&m->scratch, Counter, repeat->arg_count);
    bool leaves_when = guard_leaves_when(m, test, hn_guard_exit(m, test));
    for (size_t count = 0; count <= limit; count++) {
        Counter condition = hn_value_on_pass(loop, condition_of(m, test));
        if (!condition.is_known || condition.value == leaves_when)
            return condition.is_known ? count : limit + 1;
        for (unsigned i = 0; i < repeat->arg_count; i++)
            next[i] = loop->counters[i].is_known ? hn_value_on_pass(loop, repeat->args[i]) : (Counter){0};
        memcpy(loop->counters, next, repeat->arg_count * sizeof *next);
    }
    return limit + 1;
}
