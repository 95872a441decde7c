// Finding a loop's counters, and running them to count its passes. See opt/analysis/loops.h.
#include "opt/analysis/loops.h"

#include "base/float_bits.h"
#include "generated/alu_ops.h"
#include "opt/analysis/stand_in.h"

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

// Whether every device holds the number as it is, at any precision and whatever it flushes.
static bool is_plain_number(uint64_t value, unsigned bits) {
    enum { HALF = 16 };
    double number = hn_float_value(value, bits);
    uint64_t half = hn_float_from_double(number, HALF, false);
    return hn_float_value(half, HALF) == number &&
           hn_constant_can_be_relaxed((Shape){BASE_FLOAT, HALF, 1}, &half);
}

// A float step or test counts only if it cannot be rounded. Sums of such numbers are exact in a double.
static bool is_exact(const Module *m, const Inst *inst, const uint64_t *values, uint64_t result) {
    unsigned bits = ir_shape(m, left_source(inst)).bits;
    switch (inst->op - OP_FIRST_ALU) {
    case ALU_FADD:
    case ALU_FSUB: {
        double left = hn_float_value(values[LEFT_SOURCE], bits);
        double right = hn_float_value(values[RIGHT_SOURCE], bits);
        if (!is_plain_number(result, bits) ||
            hn_float_value(result, bits) != (inst->op == OP_ALU(ALU_FADD) ? left + right : left - right))
            return false;
        break;
    }
    default:
        if (inst->arg_count != 2 || type_shape(m, inst->type).bits != 1)
            return false;
    }
    return is_plain_number(values[LEFT_SOURCE], bits) && is_plain_number(values[RIGHT_SOURCE], bits);
}

static bool evaluate(const Loop *loop, Ref value, uint64_t *result, unsigned *budget) {
    const Module *m = loop->m;
    const Inst *inst = ir_at(m, value);
    Shape shape = type_shape(m, inst->type);
    if (shape.components != 1 || !(*budget)--)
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
        return shape_is_integer(shape) && shape_is_integer(ir_shape(m, only_source(inst))) &&
               evaluate(loop, only_source(inst), result, budget);
    if (!op_is_alu(inst->op))
        return false;
    uint64_t values[MAX_SOURCES] = {0};
    const uint64_t *sources[MAX_SOURCES];
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (!evaluate(loop, inst->args[i], &values[i], budget))
            return false;
        sources[i] = &values[i];
    }
    hn_fold(ir_op_info(m, inst->op), hn_alu_width(m, value), 1, 0, sources, result);
    if (ir_shape(m, left_source(inst)).base == BASE_FLOAT)
        return is_exact(m, inst, values, *result);
    return shape.base != BASE_FLOAT;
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
