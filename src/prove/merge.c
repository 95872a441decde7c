// Gates that agree on every sample are the candidates. They are tried from the inputs up, so each question
// gains from the merges below it.
#include "prove/merge.h"

#include "prove/search.h"

enum { SAMPLED_BATCHES = 32, MOST_GATES = 1024, MOST_QUESTIONS = 32, MOST_FAILURES = 2 };

typedef struct Merger {
    IsNever *is_never;
    void *context;
    Words order;
    uint64_t *signatures; // by old gate: a hash of its values; 0 if it is no candidate
    Ref *rebuilt;         // by old gate
    unsigned questions, failures;
} Merger;

static void sign_gates(Merger *m, const Formula *f, Ref goal) {
    Batch batch = hn_batch(f, &goal, 1);
    Sampler sampler = {.floats = FLOATS_ANY};
    for (unsigned round = 0; round < SAMPLED_BATCHES; round++) {
        hn_sample(&sampler, &batch);
        for (uint32_t i = 0; i < m->order.count; i++) {
            Ref ref = m->order.items[i];
            Gate gate = gate_at(f, ref);
            uint64_t *hash = &m->signatures[ref];
            for (unsigned lane = 0; lane < LANES && gate.bits > 1 && gate.primitive != PRIM_CONSTANT; lane++)
                *hash = (*hash ^ *hash >> 29 ^ batch.lanes[ref][lane]) * 0x9e3779b97f4a7c15U + gate.bits +
                        gate.is_float;
        }
    }
}

// Which NaN a float is may show in its bits, so only gates that make their own NaN may be merged where they
// are one.
static bool makes_own_nan(Gate gate) {
    return (gate.primitive >= PRIM_FADD && gate.primitive <= PRIM_U_TO_F) || gate.primitive >= PRIM_LIBM1;
}

static Ref differ(Formula *f, Ref a, Ref b) {
    Ref unequal = negation(f, binary(f, PRIM_EQ, a, b));
    bool is_safe = !gate_at(f, a).is_float || (makes_own_nan(gate_at(f, a)) && makes_own_nan(gate_at(f, b)));
    return is_safe ? unequal : either(f, unequal, is_nan(f, a));
}

static Ref merge(Formula *f, Ref old, Gate gate, void *context) {
    Merger *m = context;
    Ref made = m->rebuilt[old] = hn_gate(f, gate);
    const Ref *first = m->order.items;
    while (m->signatures[*first] != m->signatures[old])
        first++;
    Ref earlier = m->rebuilt[*first];
    if (!m->signatures[old] || earlier == made || m->questions++ >= MOST_QUESTIONS ||
        m->failures >= MOST_FAILURES)
        return made;
    if (m->is_never(differ(f, earlier, made), m->context))
        return m->rebuilt[old] = earlier;
    m->failures++;
    return made;
}

Ref hn_merge_equal_gates(Formula *formula, Ref goal, IsNever *is_never, void *context) {
    Merger m = {is_never, context, .order = hn_gates_under(formula, &goal, 1)};
    if (m.order.count > MOST_GATES)
        return goal;
    m.signatures = ARENA_NEW(formula->arena, uint64_t, goal + 1);
    m.rebuilt = ARENA_NEW(formula->arena, Ref, goal + 1);
    sign_gates(&m, formula, goal);
    return hn_rebuild(formula, goal, merge, &m);
}
