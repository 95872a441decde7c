// What the prover does to a formula before a solver sees it: simplifying, evaluating in batches, splitting
// and abstracting. Each is compared, on random formulas and inputs, with the folder's own primitives.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "prove/abstract.h"
#include "prove/circuit.h"
#include "prove/search.h"
#include "prove/split.h"
#include "sample_values.h"

enum { FORMULAS = 20000, DEPTH = 3, INPUTS_OF_A_WIDTH = 2 };

// One term twice: as it was written, and simplified.
typedef struct Pair {
    Ref plain, simple;
} Pair;

typedef struct Maker {
    Arena arena;
    Formula formula;
    uint64_t random;
    Rounding rounding; // of most gates
    Ref inputs[WIDTH_COUNT][INPUTS_OF_A_WIDTH];
    Pair recent[2][WIDTH_COUNT]; // used again, so that operands are often equal
} Maker;

static unsigned below(Maker *m, unsigned limit) {
    return (unsigned)(next_random(&m->random) % limit);
}

static unsigned any_width(Maker *m, bool is_float) {
    return is_float ? 16U << below(m, 3) : below(m, 6) ? 8U << below(m, 4) : 1;
}

static void start(Maker *m, bool rounds_toward_zero) {
    hn_arena_reset(&m->arena);
    hn_formula_start(&m->formula, &m->arena);
    m->rounding = rounds_toward_zero ? ROUND_TOWARD_ZERO : ROUND_NEAREST;
    memset(m->recent, 0, sizeof m->recent);
    for (unsigned i = 0; i < WIDTH_COUNT; i++)
        for (unsigned j = 0; j < INPUTS_OF_A_WIDTH; j++)
            m->inputs[i][j] = hn_input(&m->formula, i ? 4U << i : 1, false);
}

static Pair join(Maker *m, Gate gate, Pair a, Pair b, Pair c) {
    Gate plain = gate, simple = gate;
    memcpy(plain.operands, (Ref[]){a.plain, b.plain, c.plain}, sizeof gate.operands);
    memcpy(simple.operands, (Ref[]){a.simple, b.simple, c.simple}, sizeof gate.operands);
    Ref written = hn_gate_verbatim(&m->formula, plain);
    return (Pair){written, hn_gate(&m->formula, simple)};
}

static Pair make_leaf(Maker *m, unsigned bits, bool is_float) {
    static const double reals[] = {0.0, -0.0, 1, -1, 2, -2, 0.5, INFINITY, -INFINITY, NAN};
    uint64_t power = (uint64_t)1 << below(m, bits),
             integers[] = {0, 1, UINT64_MAX, power, -power, bits - 1, below(m, 9)};
    Ref leaf = is_float ? hn_float_constant(&m->formula, bits, reals[below(m, COUNT_OF(reals))])
                        : constant(&m->formula, bits, integers[below(m, COUNT_OF(integers))]);
    if (below(m, 5) < 2)
        return (Pair){leaf, leaf};
    leaf = m->inputs[width_index(bits)][below(m, INPUTS_OF_A_WIDTH)];
    Pair input = {leaf, leaf};
    return is_float ? join(m, (Gate){PRIM_BITCAST, (uint8_t)bits, true, .value = 0}, input, input, input)
                    : input;
}

// Whether the primitive can give this type, and if so from what.
static bool pick_operand_type(Maker *m, Gate gate, unsigned *bits, bool *is_float) {
    Primitive primitive = gate.primitive;
    *is_float = primitive >= PRIM_FADD && primitive != PRIM_S_TO_F && primitive != PRIM_U_TO_F;
    *is_float = primitive == PRIM_EQ ? below(m, 2) : primitive == PRIM_SELECT ? gate.is_float : *is_float;
    *bits = any_width(m, *is_float);
    if (is_comparison(primitive))
        return gate.bits == 1;
    switch (primitive) {
    case PRIM_ZEXT:
    case PRIM_SEXT: return !gate.is_float && *bits < gate.bits;
    case PRIM_TRUNC: return !gate.is_float && *bits > gate.bits;
    case PRIM_F_TO_F: return gate.is_float && *bits != gate.bits;
    case PRIM_S_TO_F:
    case PRIM_U_TO_F: return gate.is_float;
    case PRIM_F_TO_S:
    case PRIM_F_TO_U: return !gate.is_float;
    case PRIM_BITCAST: *bits = gate.bits; return gate.is_float; // the bits of a NaN are anybody's guess
    default: *bits = gate.bits; return gate.is_float == *is_float && primitive != PRIM_DERIVATIVE;
    }
}

// Drawn from `favourites` half the time, so that those meet each other.
static Pair make(Maker *m, unsigned bits, bool is_float, unsigned depth, const Primitive favourites[2]) {
    Pair *recent = &m->recent[is_float][width_index(bits)];
    if (recent->plain && !below(m, 6))
        return *recent;
    if (!depth || !below(m, 5))
        return make_leaf(m, bits, is_float);
    Gate gate = {.bits = (uint8_t)bits, .is_float = is_float};
    unsigned from;
    bool from_float;
    do
        gate.primitive =
            (uint8_t)(below(m, 10) ? favourites[below(m, 2)] : PRIM_ADD + below(m, PRIM_COUNT - PRIM_ADD));
    while (!pick_operand_type(m, gate, &from, &from_float));
    gate.value = gate.primitive == PRIM_LIBM1 ? below(m, 3) : gate.primitive == PRIM_LIBM2 ? LIBM_POW : 0;
    gate.rounding = below(m, 8) ? m->rounding : ROUND_NEAREST;
    Pair operands[3] = {0};
    for (unsigned i = 0; i < hn_gate_arity(gate); i++)
        operands[i] = gate.primitive == PRIM_SELECT && i == 0
                          ? make(m, 1, false, depth - 1, favourites)
                          : make(m, from, from_float, depth - 1, favourites);
    return *recent = join(m, gate, operands[0], operands[1], operands[2]);
}

static Pair make_any(Maker *m) {
    Primitive favourites[2];
    for (unsigned i = 0; i < 2; i++)
        favourites[i] = PRIM_ADD + below(m, PRIM_COUNT - PRIM_ADD);
    bool is_float = favourites[0] >= PRIM_FADD && !is_comparison(favourites[0]);
    return make(m, is_comparison(favourites[0]) ? 1 : any_width(m, is_float), is_float, DEPTH, favourites);
}

static void fail_with(Maker *m, Ref goal, const uint64_t *inputs) {
    Words order = hn_gates_under(&m->formula, &goal, 1);
    const uint64_t *values = hn_evaluate(&m->formula, goal + 1, inputs);
    for (uint32_t i = 0; i < order.count && i < 40; i++) {
        Gate gate = gate_at(&m->formula, order.items[i]);
        print_message("%u = primitive %u@%u (%u, %u, %u) = %llx\n", order.items[i], gate.primitive, gate.bits,
                      gate.operands[0], gate.operands[1], gate.operands[2],
                      (unsigned long long)values[order.items[i]]);
    }
    fail();
}

static void expect_never(Maker *m, Ref goal, unsigned batches) {
    uint64_t *inputs = ARENA_NEW(&m->arena, uint64_t, m->formula.inputs.count);
    if (hn_search_samples(&m->formula, goal, FLOATS_ANY, batches, inputs))
        fail_with(m, goal, inputs);
}

static void expect_same(Maker *m, Ref a, Ref b, unsigned batches) {
    Formula *f = &m->formula;
    assert_int_equal(gate_at(f, a).bits, gate_at(f, b).bits);
    assert_int_equal(gate_at(f, a).is_float, gate_at(f, b).is_float);
    Ref same = hn_gate_verbatim(f, (Gate){PRIM_EQ, 1, .operands = {a, b}});
    expect_never(m, hn_gate_verbatim(f, (Gate){PRIM_NOT, 1, .operands = {same}}), batches);
}

static void simplifying_keeps_the_value(void **state) {
    Maker *m = *state;
    unsigned changed = 0;
    for (unsigned i = 0; i < FORMULAS; i++) {
        start(m, i % 4 == 0);
        Pair pair = make_any(m);
        changed += pair.plain != pair.simple;
        expect_same(m, pair.plain, pair.simple, 1);
    }
    assert_true(changed > FORMULAS / 2);
}

static void batches_agree_with_the_folder(void **state) {
    Maker *m = *state;
    for (unsigned i = 0; i < FORMULAS / 4; i++) {
        start(m, i % 4 == 0);
        Pair pair = make_any(m);
        Batch batch = hn_batch(&m->formula, (Ref[]){pair.plain, pair.simple}, 2);
        hn_sample(&(Sampler){.state = i}, &batch);
        for (uint32_t j = 0; j < batch.gates.count; j++) {
            Gate gate = gate_at(&m->formula, batch.gates.items[j]);
            for (unsigned lane = 0; lane < LANES; lane++) {
                uint64_t operands[3] = {0};
                for (unsigned k = 0; k < hn_gate_arity(gate); k++)
                    operands[k] = batch.lanes[gate.operands[k]][lane];
                assert_int_equal(batch.lanes[batch.gates.items[j]][lane],
                                 hn_gate_apply(&m->formula, gate, operands[0], operands[1], operands[2]));
            }
        }
    }
}

static void lemmas_hold(void **state) {
    Maker *m = *state;
    for (unsigned variant = 0; variant < PRIM_COUNT + LIBM_COUNT; variant++)
        for (unsigned shape = 0; shape < 8; shape++) {
            Gate gate = {(uint8_t)variant, (uint8_t)(8 << shape / 2), variant >= PRIM_FADD, .value = 0};
            if (variant >= PRIM_COUNT) {
                gate.value = variant - PRIM_COUNT;
                gate.primitive = gate.value >= LIBM_POW ? PRIM_LIBM2 : PRIM_LIBM1;
            }
            bool has_lemmas = variant >= PRIM_COUNT || (variant >= PRIM_MUL && variant <= PRIM_SREM) ||
                              (variant >= PRIM_FADD && variant <= PRIM_FSQRT);
            if (!has_lemmas || (gate.is_float && gate.bits == 8))
                continue;
            start(m, shape % 2);
            gate.rounding = m->rounding;
            Formula *f = &m->formula;
            Gate other = gate;
            for (unsigned i = 0; i < hn_gate_arity(gate); i++) {
                gate.operands[i] = read_as(f, hn_input(f, gate.bits, false), gate.is_float);
                other.operands[i] = read_as(f, hn_input(f, gate.bits, false), gate.is_float);
            }
            Ref result = hn_gate_verbatim(f, gate);
            expect_never(m, negation(f, hn_lemmas(f, gate, result)), 64);
            expect_never(m, negation(f, hn_congruence(f, gate, result, other, hn_gate_verbatim(f, other))),
                         64);
        }
}

// Random formulas seldom have these shapes.
static void the_identities_of_division_hold(void **state) {
    Maker *m = *state;
    start(m, false);
    Formula *f = &m->formula;
    Ref a = m->inputs[width_index(8)][0], b = m->inputs[width_index(8)][1];
    Ref quotient = choose(f, with_integer(f, PRIM_EQ, b, 0), constant(f, 8, 5), binary(f, PRIM_UDIV, a, b));
    Ref wide_a = hn_gate(f, (Gate){PRIM_ZEXT, 32, .operands = {a}}),
        wide_b = hn_gate(f, (Gate){PRIM_ZEXT, 32, .operands = {b}});
    const Gate gates[] = {{PRIM_SUB, 8, .operands = {a, binary(f, PRIM_MUL, quotient, b)}},
                          {PRIM_UDIV, 32, .operands = {wide_a, wide_b}},
                          {PRIM_UREM, 32, .operands = {wide_a, wide_b}}};
    for (size_t i = 0; i < COUNT_OF(gates); i++) {
        Ref plain = hn_gate_verbatim(f, gates[i]), simple = hn_gate(f, gates[i]);
        assert_int_not_equal(plain, simple);
        expect_same(m, plain, simple, 8);
    }
}

// Extended operands have a lemma of their own.
static void the_lemma_of_signed_products_holds(void **state) {
    Maker *m = *state;
    start(m, false);
    Formula *f = &m->formula;
    Gate product = {PRIM_MUL, 16, .value = 0};
    for (unsigned i = 0; i < 2; i++)
        product.operands[i] = hn_gate(f, (Gate){PRIM_SEXT, 16, .operands = {m->inputs[width_index(8)][i]}});
    Ref is_wrong = negation(f, hn_lemmas(f, product, hn_gate_verbatim(f, product)));
    assert_false(hn_search_all(f, is_wrong, 1, ARENA_NEW(&m->arena, uint64_t, f->inputs.count)));
}

// With the inputs pinned to a sample, the term can have the value that the folder gives it, and mostly no
// other.
static void diagrams_agree_with_the_folder(void **state) {
    enum { ROUNDS = FORMULAS / 20, STEPS = 30000 };
    Maker *m = *state;
    unsigned settled = 0;
    for (unsigned i = 0; i < ROUNDS; i++) {
        start(m, false);
        Formula *f = &m->formula;
        Ref term = make_any(m).simple, pinned = ALWAYS;
        Batch batch = hn_batch(f, &term, 1);
        hn_sample(&(Sampler){.state = i}, &batch);
        for (uint32_t k = 0; k < batch.inputs.count; k++) {
            Ref input = batch.inputs.items[k];
            pinned = both(f, pinned, with_integer(f, PRIM_EQ, input, batch.lanes[input][0]));
        }
        Ref value = constant(f, gate_at(f, term).bits, batch.lanes[term][0]);
        Ref agrees = binary(f, PRIM_EQ, term, read_as(f, value, gate_at(f, term).is_float));
        uint64_t *inputs = ARENA_NEW(&m->arena, uint64_t, f->inputs.count);
        if (hn_decide_by_diagrams(f, both(f, pinned, agrees), STEPS, inputs, 0) == FOUND_IMPOSSIBLE) {
            hn_batch_read_inputs(&batch, 0, inputs);
            fail_with(m, both(f, pinned, agrees), inputs);
        }
        settled += batch.gates.count &&
                   hn_decide_by_diagrams(f, but_not(f, pinned, agrees), STEPS, inputs, 0) == FOUND_IMPOSSIBLE;
    }
    assert_true(settled > ROUNDS / 8);
}

static void splitting_keeps_the_value(void **state) {
    Maker *m = *state;
    unsigned split_count = 0;
    for (unsigned i = 0; i < FORMULAS / 100; i++) {
        start(m, false);
        Formula *f = &m->formula;
        unsigned bits = 8U << i % 2;
        Ref a = m->inputs[width_index(bits)][0], b = m->inputs[width_index(bits)][1];
        Ref term = make(m, bits, false, 2, (Primitive[]){PRIM_MUL, PRIM_SDIV}).simple;
        Ref shifted = binary(f, PRIM_LSHR, a, with_integer(f, PRIM_AND, b, bits - 1));
        Ref goal = binary(f, PRIM_ULT, term, shifted);
        if (i % 4 < 2) // with one value that is no power of two, for the split's last case
            goal = both(f, goal,
                        either(f, with_integer(f, PRIM_EQ, unary(f, PRIM_POPCOUNT, b), 1),
                               with_integer(f, PRIM_EQ, b, 3)));
        Words cases = i % 4 < 2 ? hn_split_on_powers(f, goal) : hn_split_on_count(f, goal);
        Ref any = cases.count ? NEVER : goal;
        for (uint32_t j = 0; j < cases.count; j++)
            any = either(f, any, cases.items[j]);
        split_count += cases.count != 0;
        expect_same(m, goal, any, 4);
    }
    assert_true(split_count > FORMULAS / 200);
}

static void a_search_of_all_inputs_misses_none(void **state) {
    Maker *m = *state;
    static const uint64_t needles[][2] = {{0, 0}, {0xff, 0xffff}, {0x5a, 0x1234}};
    for (unsigned i = 0; i < 2 * COUNT_OF(needles); i++) {
        start(m, false);
        Formula *f = &m->formula;
        Ref a = m->inputs[width_index(8)][0], b = m->inputs[width_index(16)][1];
        const uint64_t *needle = needles[i / 2];
        Ref goal = both(f, with_integer(f, PRIM_EQ, a, needle[0]), with_integer(f, PRIM_EQ, b, needle[1]));
        uint64_t *inputs = ARENA_NEW(&m->arena, uint64_t, m->formula.inputs.count);
        assert_true(hn_search_all(f, goal, 1 + 2 * (i % 2), inputs));
        assert_int_equal(inputs[gate_at(f, a).value], needle[0]);
        assert_int_equal(inputs[gate_at(f, b).value], needle[1]);
        assert_false(hn_search_all(f, both(f, goal, with_integer(f, PRIM_EQ, a, 1)), 2, inputs));
    }
}

static void run_all(Failure *failure, void *result) {
    Maker maker = {.arena.failure = failure};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(simplifying_keeps_the_value, &maker),
        cmocka_unit_test_prestate(batches_agree_with_the_folder, &maker),
        cmocka_unit_test_prestate(the_identities_of_division_hold, &maker),
        cmocka_unit_test_prestate(lemmas_hold, &maker),
        cmocka_unit_test_prestate(the_lemma_of_signed_products_holds, &maker),
        cmocka_unit_test_prestate(diagrams_agree_with_the_folder, &maker),
        cmocka_unit_test_prestate(splitting_keeps_the_value, &maker),
        cmocka_unit_test_prestate(a_search_of_all_inputs_misses_none, &maker),
    };
    *(int *)result = cmocka_run_group_tests(tests, NULL, NULL);
    hn_arena_free(&maker.arena);
}

int main(void) {
    int failures = 1;
    hn_try(run_all, &failures, NULL);
    return failures;
}
