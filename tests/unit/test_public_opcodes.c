// The opcode table and the folder, as <hone/ops.h> shows them.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>
#include <fenv.h>

#include "hone/ops.h"
#include "hone/rules.h"

enum { ONE = 0x3f800000, TINY = 0x30800000, LEAST_NORMAL = 0x00800000, HALF = 0x3f000000 };

static uint32_t find(const hone_rules *rules, const char *name) {
    uint32_t opcode;
    assert_int_equal(hone_op_find(rules, name, &opcode, NULL), HONE_OK);
    return opcode;
}

static uint64_t fold_two(const char *name, uint32_t bits, uint32_t mode, uint64_t x, uint64_t y) {
    const uint64_t *sources[] = {&x, &y};
    assert_int_equal(hone_op_fold(NULL, find(NULL, name), bits, 1, mode, sources, &x, NULL), HONE_OK);
    return x;
}

static void expect_text(const hone_rules *rules, uint32_t opcode, hone_op_part part, const char *wanted) {
    hone_buffer text;
    assert_int_equal(hone_op_describe(rules, opcode, part, &text, NULL), HONE_OK);
    assert_string_equal(text.data, wanted);
    hone_buffer_free(&text);
}

static void every_opcode_is_listed_and_folds(void **state) {
    (void)state;
    static const uint64_t zeros[HONE_MAX_COMPONENTS];
    const uint64_t *sources[HONE_MAX_SOURCES];
    for (size_t i = 0; i < HONE_MAX_SOURCES; i++)
        sources[i] = zeros;
    size_t count = 0;
    for (uint32_t opcode; (opcode = hone_op_at(NULL, count)) != HONE_NONE; count++) {
        hone_op_info info = hone_op_info_of(NULL, opcode);
        assert_int_equal(find(NULL, info.name), opcode);
        for (uint32_t bits = 1; bits <= 128; bits *= 2) {
            uint64_t result[HONE_MAX_COMPONENTS];
            assert_int_equal(hone_op_fold(NULL, opcode, bits, HONE_MAX_COMPONENTS, 0, sources, result, NULL),
                             !info.widths || info.widths & bits ? HONE_OK : HONE_ERROR_USAGE);
        }
    }
    assert_true(count > 400);
}

static void an_entry_is_described(void **state) {
    (void)state;
    hone_op_info shift = hone_op_info_of(NULL, find(NULL, "ishl"));
    assert_int_equal(shift.source_count, 2);
    assert_int_equal(shift.widths, 8 | 16 | 32 | 64);
    assert_memory_equal(&shift.sources[1], (&(hone_shape){HONE_UINT, 32, 0}), sizeof(hone_shape));
    hone_op_info dot = hone_op_info_of(NULL, find(NULL, "fdot3"));
    assert_true(dot.properties & HONE_OP_COMMUTATIVE);
    assert_memory_equal(&dot.result, (&(hone_shape){HONE_FLOAT, 0, 1}), sizeof(hone_shape));
    assert_true(hone_op_info_of(NULL, find(NULL, "fsin")).properties & HONE_OP_APPROXIMATE);
    expect_text(NULL, find(NULL, "fatan2"), HONE_OP_SOURCE_NAMES, "y,x");
    assert_null(hone_op_info_of(NULL, find(NULL, "OpLoad")).name);
}

static void folding_follows_the_mode_and_not_the_callers(void **state) {
    (void)state;
    fesetround(FE_UPWARD);
    assert_int_equal(fold_two("fadd", 32, 0, ONE, TINY), ONE);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    assert_int_equal(fold_two("fsub", 32, 0, ONE, TINY), ONE);
    assert_int_equal(fold_two("fsub", 32, HONE_ROUND_TO_ZERO, ONE, TINY), ONE - 1);
    assert_int_equal(fold_two("fmul", 32, 0, LEAST_NORMAL, HALF), LEAST_NORMAL / 2);
    assert_int_equal(fold_two("fmul", 32, HONE_FLUSH_TO_ZERO, LEAST_NORMAL, HALF), 0);
    assert_int_equal(fold_two("iadd", 8, 0, 0xff, 2), 1);
}

static void a_users_opcode_is_in_the_table(void **state) {
    (void)state;
    static const char text[] = "/// Three times over.\nop itriple(n: int) -> int = n + n + n\n";
    hone_rules *rules;
    assert_int_equal(hone_rules_create(NULL, &rules, NULL), HONE_OK);
    assert_int_equal(hone_rules_add_ops(rules, "my.ops", text, strlen(text), NULL), HONE_OK);
    uint32_t opcode = find(rules, "itriple");
    assert_int_equal(hone_op_at(rules, opcode - hone_op_at(rules, 0)), opcode);
    assert_null(hone_op_info_of(NULL, opcode).name);
    expect_text(rules, opcode, HONE_OP_DESCRIPTION, "Three times over.");
    expect_text(rules, opcode, HONE_OP_MEANING, "= n + n + n");
    uint64_t lanes[] = {2, 0x6000};
    assert_int_equal(hone_op_fold(rules, opcode, 16, 2, 0, (const uint64_t *[]){lanes}, lanes, NULL),
                     HONE_OK);
    assert_int_equal(lanes[0], 6);
    assert_int_equal(lanes[1], 0x2000);
    hone_rules_free(rules);
}

static void expect_refusal(hone_status status, const hone_message *message, const char *wanted) {
    assert_int_equal(status, HONE_ERROR_USAGE);
    assert_string_equal(message->text, wanted);
}

static void bad_questions_are_named(void **state) {
    (void)state;
    hone_message message;
    uint32_t opcode, add = find(NULL, "iadd");
    expect_refusal(hone_op_find(NULL, "fsqrtt", &opcode, &message), &message,
                   "no opcode 'fsqrtt'; did you mean 'fsqrt'?");
    assert_int_equal(opcode, HONE_NONE);
    uint64_t wide = 0x100, result;
    const uint64_t *sources[] = {&wide, &wide, &wide};
    expect_refusal(hone_op_fold(NULL, add, 8, 1, 0, sources, &result, &message), &message,
                   "source 1 of iadd: 0x100 is no int8");
    expect_refusal(hone_op_fold(NULL, find(NULL, "b32csel"), 32, 1, 0, sources, &result, &message), &message,
                   "source 1 of b32csel: 0x100 is no bool32");
    expect_refusal(hone_op_fold(NULL, add, 24, 1, 0, sources, &result, &message), &message,
                   "iadd has no width 24");
    expect_refusal(hone_op_fold(NULL, add, 32, 17, 0, sources, &result, &message), &message,
                   "an instruction has 1 to 16 components");
    expect_refusal(hone_op_fold(NULL, add, 32, 1, 4, sources, &result, &message), &message,
                   "0x4 is not a float mode");
    expect_refusal(hone_op_fold(NULL, 0, 32, 1, 0, sources, &result, &message), &message,
                   "0 is not an ALU opcode");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_opcode_is_listed_and_folds),
        cmocka_unit_test(an_entry_is_described),
        cmocka_unit_test(folding_follows_the_mode_and_not_the_callers),
        cmocka_unit_test(a_users_opcode_is_in_the_table),
        cmocka_unit_test(bad_questions_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
