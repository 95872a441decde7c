// A case is the goal with a constant put for one gate, together with the condition that the gate has that
// value.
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

// Returns the condition for the case.
static Ref add_case(Formula *f, Words *cases, Ref goal, Ref subject, uint64_t value) {
    Ref is_this = with_integer(f, PRIM_EQ, subject, value);
    Ref narrowed = both(f, is_this, goal_if(f, goal, subject, value));
    VECTOR_PUSH(f->arena, *cases, narrowed);
    return is_this;
}

// Only a guess, from two values of each sign that are no powers; the split is right either way.
static bool seems_a_power_of_two(Formula *f, Ref goal, Ref input) {
    static const int64_t others[] = {7, 90, -7, -90};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (goal_if(f, goal, input, (uint64_t)others[i]) != NEVER)
            return false;
    return true;
}

Words hn_split_on_powers(Formula *formula, Ref goal) {
    Words under = hn_gates_under(formula, &goal, 1), cases = {0};
    for (uint32_t i = 0; i < under.count && under.count <= MOST_SPLIT_GATES && !cases.count; i++) {
        Ref input = under.items[i], rest = goal;
        Gate gate = gate_at(formula, input);
        if (gate.primitive != PRIM_SOURCE || gate.bits == 1 ||
            formula->inputs.items[gate.value].read_as_float || !seems_a_power_of_two(formula, goal, input))
            continue;
        for (unsigned exponent = 0; exponent < gate.bits; exponent++) {
            uint64_t power = (uint64_t)1 << exponent;
            rest = but_not(formula, rest, add_case(formula, &cases, goal, input, power));
            rest = but_not(formula, rest, add_case(formula, &cases, goal, input, -power));
        }
        VECTOR_PUSH(formula->arena, cases, rest);
    }
    return cases;
}

Words hn_split_on_count(Formula *formula, Ref goal) {
    Words under = hn_gates_under(formula, &goal, 1), cases = {0};
    for (uint32_t i = 0; i < under.count && under.count <= MOST_SPLIT_GATES && !cases.count; i++) {
        Gate shift = gate_at(formula, under.items[i]);
        if (shift.primitive < PRIM_SHL || shift.primitive > PRIM_ASHR)
            continue;
        Gate count = gate_at(formula, shift.operands[1]), mask = gate_at(formula, count.operands[1]);
        if (count.primitive == PRIM_AND && mask.primitive == PRIM_CONSTANT && mask.value <= MOST_COUNT)
            for (uint64_t value = 0; value <= mask.value; value++)
                add_case(formula, &cases, goal, shift.operands[1], value);
    }
    return cases;
}
