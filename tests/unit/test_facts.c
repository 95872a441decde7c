// The facts of every opcode against the folder: whatever is claimed of a result holds for each choice of
// operands.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "generated/alu_ops.h"
#include "opt/analysis/facts.h"
#include "sample_values.h"

enum { TRIALS = 1500, SET_SIZE = 3 };

// A few values, and all that is true of them.
typedef struct Set {
    uint64_t values[SET_SIZE];
    Facts facts;
} Set;

static Set sample_set(uint64_t *random, OpType type, unsigned width) {
    unsigned bits = op_type_bits(type, width);
    Set set = {.facts = {UINT64_MAX, UINT64_MAX, UINT64_MAX, 0, INFINITY, -INFINITY, false}};
    unsigned distinct = 1 + next_random(random) % SET_SIZE;
    for (unsigned i = 0; i < SET_SIZE; i++) {
        uint64_t value = set.values[i] = i < distinct ? sample_value(random, type, width) : set.values[0];
        Facts one = hn_facts_of_constant(value, bits, type.base);
        Facts *all = &set.facts;
        *all = (Facts){all->zeros & one.zeros,           all->ones & one.ones,   MIN(all->least, one.least),
                       MAX(all->most, one.most),         MIN(all->low, one.low), MAX(all->high, one.high),
                       all->may_be_nan || one.may_be_nan};
    }
    return set;
}

static bool allows(Facts facts, uint64_t value, unsigned bits) {
    if ((value & facts.zeros) || (~value & facts.ones) || value < facts.least || value > facts.most)
        return false;
    if (bits < 16)
        return true;
    double real = hn_float_value(value, bits);
    return isnan(real) ? facts.may_be_nan : real >= facts.low && real <= facts.high;
}

static void check_trial(uint64_t *random, unsigned index, unsigned width) {
    const OpInfo *op = &hn_builtin_ops.ops[index];
    bool same = op->source_count > 1 && memcmp(op->sources, op->sources + 1, sizeof(OpType)) == 0 &&
                next_random(random) % 4 == 0;
    Set sets[MAX_FACT_SOURCES] = {0};
    Facts sources[MAX_FACT_SOURCES] = {0};
    for (unsigned i = 0; i < op->source_count; i++) {
        sets[i] = same && i == 1 ? sets[0] : sample_set(random, op->sources[i], width);
        sources[i] = sets[i].facts;
    }
    Facts claimed = hn_facts_of_op(&hn_builtin_ops, index, width, sources, same);
    unsigned bits = op_type_bits(op->result, width);
    if (claimed.least == 0 && claimed.most == width_mask(bits) && claimed.may_be_nan && isinf(claimed.low) &&
        isinf(claimed.high))
        return;
    for (unsigned choice = 0; choice < SET_SIZE * SET_SIZE * SET_SIZE; choice++) {
        const uint64_t *a = &sets[0].values[choice % SET_SIZE];
        const uint64_t *b = same ? a : &sets[1].values[choice / SET_SIZE % SET_SIZE];
        const uint64_t *c = &sets[2].values[choice / SET_SIZE / SET_SIZE];
        uint64_t result;
        hn_fold(op, width, 1, 0, (const uint64_t *const[]){a, b, c}, &result);
        if (!allows(claimed, result, bits))
            fail_msg("%s@%u(%#llx, %#llx, %#llx) = %#llx", op->name, width, (unsigned long long)*a,
                     (unsigned long long)*b, (unsigned long long)*c, (unsigned long long)result);
    }
}

static void facts_hold_for_every_opcode(void **state) {
    (void)state;
    uint64_t random = 1;
    for (unsigned index = 0; index < hn_builtin_ops.count; index++) {
        const OpInfo *op = &hn_builtin_ops.ops[index];
        for (unsigned width = 0; width <= 64 && facts_cover_op(op); width = MAX(2 * width, 1))
            for (unsigned trial = 0; trial < TRIALS && (width ? op->widths & width : !op->widths); trial++)
                check_trial(&random, index, width);
    }
}

static Facts apply(unsigned op, Facts a, uint64_t constant) {
    Facts sources[MAX_FACT_SOURCES] = {a, hn_facts_of_constant(constant, 32, BASE_UINT)};
    return hn_facts_of_op(&hn_builtin_ops, op, 32, sources, false);
}

static void index_arithmetic_keeps_bits_and_bounds(void **state) {
    (void)state;
    Facts index = apply(ALU_IADD, apply(ALU_IMUL, apply(ALU_UMOD, hn_facts_unknown(32), 10), 4), 1);
    assert_int_equal(index.least, 1);
    assert_int_equal(index.most, 37);
    assert_int_equal(index.ones, 1);
    assert_int_equal(index.zeros, ~(uint64_t)0x3d);
    assert_int_equal(apply(ALU_ILT, index, 38).least, 1);
    assert_int_equal(apply(ALU_ILT, index, 37).least, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(facts_hold_for_every_opcode),
                                       cmocka_unit_test(index_arithmetic_keeps_bits_and_bounds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
