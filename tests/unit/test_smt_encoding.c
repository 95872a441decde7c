// Every proof rests on the solvers reading an opcode as the folder does. So each opcode, at each width, is
// encoded with unknown sources, which are then pinned to samples. The folder's results must be possible, and
// where the encoding leaves nothing open, no others may be.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "prove/abstract.h"
#include "prove/claim.h"
#include "prove/evaluate.h"
#include "prove/reals.h"
#include "prove/smt.h"
#include "prove/solver.h"
#include "sample_values.h"

enum { SCALAR_SAMPLES = 6, REAL_SAMPLES = 3, QUERY_GATES = 1500 };

typedef struct Check {
    Theory theory;
    unsigned mode;
    Solver solver;
    Arena arena, scratch;
    OpSet ops;
    uint64_t random;
    // What has been gathered for the next query.
    Formula formula;
    Text names;
    Ref pinned, agrees, exactly_agrees;
    unsigned checked;
} Check;

static void start_query(Check *check) {
    hn_arena_reset(&check->scratch);
    hn_formula_start(&check->formula, &check->scratch);
    check->names = (Text){.arena = &check->scratch};
    check->pinned = check->agrees = check->exactly_agrees = ALWAYS;
}

static void expect(Check *check, Ref goal, Answer expected) {
    Words asked;
    Text reply = {.arena = &check->scratch};
    const char *query = hn_smt_query(&check->formula, hn_abstract(&check->formula, goal, ABSTRACT_LIBM),
                                     check->theory, &asked);
    assert_non_null(query);
    if (hn_solver_ask(check->solver, query, &(double){60}, &reply) != expected)
        fail_msg("%s disagrees with the folder on one of%s: %.200s", hn_solver_name(check->solver),
                 text_string(&check->names), text_string(&reply));
}

static void finish_query(Check *check) {
    expect(check, both(&check->formula, check->pinned, check->agrees), ANSWER_SAT);
    expect(check, but_not(&check->formula, check->pinned, check->exactly_agrees), ANSWER_UNSAT);
    start_query(check);
}

// The claim of `op(s0, s1, ...) -> op(s0, s1, ...)`.
static Claim *claim_of(Check *check, unsigned index, unsigned bits) {
    const OpInfo *op = &check->ops.table.ops[index];
    Text text = {.arena = &check->scratch};
    for (unsigned side = 0; side < 2; side++) {
        hn_text_printf(&text, bits ? "%s%s@%u(" : "%s%s(", side ? " -> " : "", op->name, bits);
        for (unsigned i = 0; i < op->source_count; i++)
            hn_text_printf(&text, "%ss%u", i ? ", " : "", i);
        text_puts(&text, ")");
    }
    RuleSet set = {.arena = &check->scratch, .ops = &check->ops.table};
    hn_rules_parse(&set, op->name, text_string(&text), text.chars.count);
    uint8_t widths[MAX_WIDTH_CLASSES];
    assert_int_equal(hn_rule_case_count(&set.rules.items[0]), 1);
    hn_rule_case(&set.rules.items[0], 0, widths);
    enum { EVERY_WIDTH = 16 | 32 | 64 };
    FloatModes modes = {check->mode & FOLD_ROUND_TOWARD_ZERO ? EVERY_WIDTH : 0,
                        check->mode & FOLD_FLUSH_TO_ZERO ? EVERY_WIDTH : 0};
    return hn_claim(&check->scratch, &check->ops, &set.rules.items[0], widths, modes);
}

static bool is_left_open(const Check *check, const Formula *f, Gate gate, const uint64_t *values) {
    if (check->theory == THEORY_INTEGERS)
        return gate.bits > 1 && gate.primitive >= PRIM_AND && gate.primitive <= PRIM_REVERSE &&
               gate.primitive != PRIM_NOT &&
               (gate.primitive < PRIM_SHL || gate.primitive > PRIM_ASHR || !is_constant(f, gate.operands[1]));
    return gate.primitive >= PRIM_LIBM1 || (gate.primitive == PRIM_BITCAST && !gate.is_float &&
                                            float_is_nan(values[gate.operands[0]], gate.bits));
}

// Copies the claim's pattern into the query, with inputs of its own.
static void add_sample(Check *check, const Claim *claim, const uint64_t *inputs) {
    Formula *f = &check->formula;
    const uint64_t *values = hn_evaluate(&claim->formula, claim->end, inputs);
    assert_true(hn_claim_agrees_with_folder(claim, values));
    Ref roots[MAX_COMPONENTS + 1] = {claim->pattern.poison[0]};
    memcpy(&roots[1], claim->pattern.components, sizeof claim->pattern.components);
    Words order = hn_gates_under(&claim->formula, roots, claim->pattern.count + 1);
    for (uint32_t i = 0; i < order.count && check->theory == THEORY_INTEGERS; i++)
        if (gate_at(&claim->formula, order.items[i]).is_float)
            return;

    Ref *copies = ARENA_NEW(&check->scratch, Ref, claim->end), agrees = ALWAYS;
    bool is_exact = true;
    for (uint32_t i = 0; i < order.count; i++) {
        Ref ref = order.items[i];
        Gate gate = gate_at(&claim->formula, ref);
        is_exact &= !is_left_open(check, &claim->formula, gate, values);
        for (unsigned j = 0; j < hn_gate_arity(gate); j++)
            gate.operands[j] = copies[gate.operands[j]];
        copies[ref] =
            gate.primitive == PRIM_SOURCE ? hn_input(f, gate.bits, false) : hn_gate_verbatim(f, gate);
        if (gate.primitive == PRIM_SOURCE)
            check->pinned = both(f, check->pinned, with_integer(f, PRIM_EQ, copies[ref], values[ref]));
    }
    for (unsigned i = 0; i <= claim->pattern.count; i++) {
        Gate gate = gate_at(&claim->formula, roots[i]);
        Ref folded = read_as(f, constant(f, gate.bits, values[roots[i]]), gate.is_float);
        agrees = both(f, agrees, binary(f, PRIM_EQ, copies[roots[i]], folded));
    }
    check->agrees = both(f, check->agrees, agrees);
    check->exactly_agrees = both(f, check->exactly_agrees, is_exact ? agrees : ALWAYS);
    check->checked += is_exact;
}

// Over the reals, on sources so plain that the folder is all but exact, its results must be possible.
static void check_over_reals(Check *check, Claim *claim) {
    static const double plain[] = {0.25, 0.5, 1, 1.5, 2, 3, 4, -0.5, -1, -2.5, 0};
    Formula *f = &claim->formula;
    uint64_t *inputs = ARENA_NEW(&check->scratch, uint64_t, claim->input_count + 1);
    Ref goal = ALWAYS;
    for (uint32_t i = 0; i < claim->input_count; i++) {
        Input input = f->inputs.items[i];
        if (!input.read_as_float) {
            goal = both(f, goal, with_integer(f, PRIM_EQ, input.gate, 0));
            continue;
        }
        Ref real = read_as(f, input.gate, true);
        Ref value = float_like(f, real, plain[next_random(&check->random) % COUNT_OF(plain)]);
        inputs[i] = gate_at(f, value).value;
        goal = both(f, goal, binary(f, PRIM_FEQ, real, value));
    }
    const uint64_t *values = hn_evaluate(f, claim->end, inputs);
    Ref result = claim->pattern.components[0];
    double folded = hn_float_value(values[result], gate_at(f, result).bits), slack = (1 + fabs(folded)) / 500;
    Ref is_near = both(f, binary(f, PRIM_FLE, float_like(f, result, folded - slack), result),
                       binary(f, PRIM_FLE, result, float_like(f, result, folded + slack)));
    Words asked;
    Text reply = {.arena = &check->scratch};
    const char *query = hn_smt_query(f, hn_relax(f, both(f, goal, is_near), (Relaxation){.contract = true}),
                                     THEORY_REALS, &asked);
    if (!query || !isfinite(folded))
        return;
    if (hn_solver_ask(check->solver, query, &(double){60}, &reply) != ANSWER_SAT)
        fail_msg("%g is ruled out for%s: %.200s", folded, text_string(&check->names), text_string(&reply));
    check->checked++;
}

static void add_over_reals(Check *check, unsigned index, unsigned bits) {
    const OpInfo *op = &check->ops.table.ops[index];
    if (op->result.base != BASE_FLOAT || op->sources[0].base != BASE_FLOAT || (bits && bits != 32) ||
        op->sources[0].components > 3 || (op->properties & OP_DERIVATIVE))
        return;
    start_query(check);
    hn_text_printf(&check->names, " %s", op->name);
    for (unsigned sample = 0; sample < REAL_SAMPLES; sample++)
        check_over_reals(check, claim_of(check, index, bits));
}

static void add_opcode(Check *check, unsigned index, unsigned bits) {
    const OpInfo *op = &check->ops.table.ops[index];
    if (check->mode && op->result.base != BASE_FLOAT)
        return;
    Claim *claim = claim_of(check, index, bits);
    uint64_t *inputs = ARENA_NEW(&check->scratch, uint64_t, claim->input_count + 1);
    unsigned samples = op->sources[0].components > 1 || op->source_count > 4 ? 1 : SCALAR_SAMPLES;
    for (unsigned sample = 0; sample < samples; sample++) {
        for (uint32_t i = 0; i < claim->bindings.count; i++) {
            const Binding *binding = claim->bindings.items[i];
            for (unsigned j = 0; j < binding->value.count; j++) {
                Gate gate = gate_at(&claim->formula, binding->value.components[j]);
                OpType type = {binding->variable->base, 0, 0};
                if (gate.primitive == PRIM_SELECT) // a wide boolean
                    gate = gate_at(&claim->formula, gate.operands[0]);
                inputs[gate.value] = sample_value(&check->random, type, gate.bits);
            }
        }
        add_sample(check, claim, inputs);
    }
    hn_text_printf(&check->names, " %s@%u", op->name, bits);
    if (check->formula.gates.count > QUERY_GATES)
        finish_query(check);
}

static void check_every_opcode(Failure *failure, void *context) {
    Check *check = context;
    check->arena.failure = check->scratch.failure = failure;
    check->ops.arena = &check->arena;
    hn_op_set_add_builtin(&check->ops);
    start_query(check);
    for (unsigned i = 0; i < check->ops.table.count; i++)
        for (int bits = -1; (bits = op_next_width(&check->ops.table.ops[i], bits)) >= 0;)
            (check->theory == THEORY_REALS ? add_over_reals : add_opcode)(check, i, (unsigned)bits);
    finish_query(check);
}

static void run(Solver solver, Theory theory, unsigned mode) {
    Check check = {theory, mode, solver, .random = solver * 4 + mode};
    hone_message message;
    if (hn_try(check_every_opcode, &check, &message) != HONE_OK)
        fail_msg("%s", message.text);
    assert_true(check.checked > (theory == THEORY_REALS ? 150 : 500));
    hn_arena_free(&check.arena);
    hn_arena_free(&check.scratch);
}

static void bits_in_z3(void **state) {
    (void)state;
    run(SOLVER_Z3, THEORY_BITS, 0);
}

static void bits_in_cvc5(void **state) {
    (void)state;
    run(SOLVER_CVC5, THEORY_BITS, 0);
}

static void other_float_modes(void **state) {
    (void)state;
    run(SOLVER_Z3, THEORY_BITS, FOLD_ROUND_TOWARD_ZERO | FOLD_FLUSH_TO_ZERO);
}

static void integers(void **state) {
    (void)state;
    run(SOLVER_Z3, THEORY_INTEGERS, 0);
}

static void reals(void **state) {
    (void)state;
    run(SOLVER_Z3, THEORY_REALS, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(bits_in_z3), cmocka_unit_test(bits_in_cvc5),
                                       cmocka_unit_test(other_float_modes), cmocka_unit_test(integers),
                                       cmocka_unit_test(reals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
