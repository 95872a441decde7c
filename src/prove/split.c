#include "prove/split.h"

enum { MOST_SPLIT_GATES = 400, MOST_COUNT = 63 };

typedef struct Substitution {
    Ref from, to;
} Substitution;

static Ref substitute(Formula *f, Ref old, Gate gate, void *context) {
    const Substitution *substitution = context;
    return old == substitution->from ? substitution->to : hn_gate(f, gate);
}

static Ref goal_if(Formula *f, Ref goal, Ref subject, uint64_t value) {
    Substitution substitution = {subject, constant(f, gate_at(f, subject).bits, value)};
    return hn_rebuild(f, goal, substitute, &substitution);
}

static Ref split_on_powers(Formula *f, Ref goal, Ref input) {
    Ref cases = NEVER, listed = NEVER;
    for (unsigned i = 0; i < 2U * gate_at(f, input).bits; i++) {
        uint64_t power = (uint64_t)1 << i / 2, value = i % 2 ? -power : power;
        Ref is_this = with_integer(f, PRIM_EQ, input, value);
        cases = either(f, cases, both(f, is_this, goal_if(f, goal, input, value)));
        listed = either(f, listed, is_this);
    }
    return either(f, cases, but_not(f, goal, listed));
}

// `count` is something ANDed with `mask`.
static Ref split_on_count(Formula *f, Ref goal, Ref count, uint64_t mask) {
    Ref cases = NEVER;
    for (uint64_t value = 0; value <= mask; value++)
        cases =
            either(f, cases, both(f, with_integer(f, PRIM_EQ, count, value), goal_if(f, goal, count, value)));
    return cases;
}

// Only a guess, from two values of each sign that are no powers; the split is right either way.
static bool seems_a_power_of_two(Formula *f, Ref goal, Ref input) {
    static const int64_t others[] = {7, 90, -7, -90};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (goal_if(f, goal, input, (uint64_t)others[i]) != NEVER)
            return false;
    return true;
}

Ref hn_split(Formula *formula, Ref goal) {
    Words under = hn_gates_under(formula, &goal, 1);
    if (under.count > MOST_SPLIT_GATES)
        return goal;
    for (uint32_t i = 0; i < under.count; i++) {
        Gate gate = gate_at(formula, under.items[i]);
        if (gate.primitive == PRIM_SOURCE && gate.bits > 1 &&
            !formula->inputs.items[gate.value].read_as_float &&
            seems_a_power_of_two(formula, goal, under.items[i]))
            return split_on_powers(formula, goal, under.items[i]);
    }
    for (uint32_t i = 0; i < under.count; i++) {
        Gate shift = gate_at(formula, under.items[i]);
        if (shift.primitive < PRIM_SHL || shift.primitive > PRIM_ASHR)
            continue;
        Ref count = shift.operands[1];
        while (gate_at(formula, count).primitive == PRIM_ZEXT ||
               gate_at(formula, count).primitive == PRIM_TRUNC)
            count = gate_at(formula, count).operands[0];
        Gate mask = gate_at(formula, gate_at(formula, count).operands[1]);
        if (gate_at(formula, count).primitive == PRIM_AND && mask.primitive == PRIM_CONSTANT &&
            mask.value <= MOST_COUNT)
            return split_on_count(formula, goal, count, mask.value);
    }
    return goal;
}
