// What <hone/backend.h> gives a back end's own passes, and how it meets misuse. test_back_end.py runs lowered
// code.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "hone/backend.h"

static hone_message message;

#define EXPECT_ERROR(call, status, words)                                                                    \
    do {                                                                                                     \
        assert_int_equal(call, status);                                                                      \
        if (!strstr(message.text, words))                                                                    \
            fail_msg("%s", message.text);                                                                    \
    } while (0)

static void expect_ok(hone_status status) {
    if (status != HONE_OK)
        fail_msg("%s", message.text);
}

// A compute shader with a buffer, a value that is the same for all invocations, and one that is not.
typedef struct Fixture {
    hone_module *m;
    hone_builder *b;
    hone_type word;
    hone_value buffer, uniform, varying;
} Fixture;

static hone_value slot(const Fixture *f, uint32_t index) {
    return hone_element(f->b, f->buffer, hone_imm_uint(f->b, 32, index));
}

static Fixture start(void) {
    Fixture f = {0};
    expect_ok(hone_module_create(HONE_STAGE_COMPUTE, NULL, &f.m, &message));
    f.b = hone_builder_create(f.m);
    f.word = hone_numeric_type(f.b, HONE_UINT, 32, 1);
    f.buffer = hone_storage_buffer(f.b, 1, 2, f.word);
    f.uniform = hone_load(f.b, slot(&f, 9));
    f.varying = hone_load(f.b, hone_builtin(f.b, HONE_LOCAL_INVOCATION_INDEX));
    return f;
}

static unsigned count_named(const hone_module *m, const char *name) {
    unsigned count = 0;
    for (hone_value inst = hone_entry_point(m, NULL); inst; inst = hone_next(m, inst))
        count += strcmp(hone_opcode_name(m, inst), name) == 0;
    return count;
}

static hone_value first_named(const hone_module *m, const char *name) {
    hone_value inst = hone_entry_point(m, NULL);
    while (inst && strcmp(hone_opcode_name(m, inst), name) != 0)
        inst = hone_next(m, inst);
    assert_true(inst);
    return inst;
}

static size_t use_count(const Fixture *f, hone_value value) {
    size_t count;
    const hone_use *uses = hone_uses_of(f->b, value, &count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(hone_operand(f->m, uses[i].user, uses[i].index), value);
    return count;
}

static hone_value own(const Fixture *f, hone_effect effect, hone_divergence divergence, hone_value operand) {
    hone_intrinsic_info info = {"own", HONE_FIRST_OWN_INTRINSIC + 3, effect, divergence};
    return hone_intrinsic(f->b, &info, f->word, &operand, 1, (uint32_t[]){77}, 1);
}

static void uses_follow_edits(void **state) {
    (void)state;
    Fixture f = start();
    hone_value square = hone_imul(f.b, f.uniform, f.uniform);
    assert_int_equal(use_count(&f, f.uniform), 2);
    hone_value sum = hone_iadd(f.b, square, f.uniform);
    hone_store(f.b, slot(&f, 0), sum);
    assert_int_equal(use_count(&f, f.uniform), 3);
    hone_set_operand(f.b, square, 1, f.varying);
    assert_int_equal(use_count(&f, f.uniform), 2);
    assert_int_equal(use_count(&f, f.varying), 1);
    hone_replace(f.b, square, f.varying);
    assert_int_equal(use_count(&f, f.uniform), 1);
    assert_int_equal(use_count(&f, f.varying), 1);
    assert_int_equal(hone_operand(f.m, sum, 0), f.varying);
    expect_ok(hone_builder_finish(f.b, &message));
    hone_module_free(f.m);
}

static void a_replaced_phi_leaves_its_exits(void **state) {
    (void)state;
    Fixture f = start();
    hone_value head = hone_if(f.b, hone_ult(f.b, f.varying, f.uniform));
    hone_end(f.b, head);
    hone_value first = hone_phi(f.b, head, f.uniform, f.uniform);
    hone_value second = hone_phi(f.b, head, f.varying, hone_imm_uint(f.b, 32, 4));
    hone_value sum = hone_iadd(f.b, first, second);
    hone_store(f.b, slot(&f, 0), sum);
    assert_int_equal(use_count(&f, f.uniform), 3);
    hone_replace(f.b, first, f.uniform);
    assert_int_equal(use_count(&f, f.uniform), 2);
    hone_value exit = hone_next(f.m, hone_next(f.m, head));
    assert_int_equal(hone_operand(f.m, exit, 0), f.varying);
    assert_int_equal(hone_operand(f.m, exit, 1), 0);
    assert_int_equal(use_count(&f, f.varying), 2);
    expect_ok(hone_builder_finish(f.b, &message));
    expect_ok(hone_module_optimize(f.m, NULL, &message));
    hone_module_free(f.m);
}

// Of two equal ones that are used, and a third that is not, with a store between them.
static void effects_say_what_is_merged_and_removed(void **state) {
    (void)state;
    static const struct {
        hone_effect effect;
        unsigned left, stores;
    } cases[] = {{HONE_EFFECT_ANY, 3, 3},
                 {HONE_EFFECT_READS, 2, 3},
                 {HONE_EFFECT_ANCHORED, 1, 2},
                 {HONE_EFFECT_PURE, 1, 2}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Fixture f = start();
        hone_store(f.b, slot(&f, 1), own(&f, cases[i].effect, HONE_DIVERGES_ALWAYS, f.uniform));
        hone_store(f.b, slot(&f, 0), f.varying);
        hone_store(f.b, slot(&f, 0), own(&f, cases[i].effect, HONE_DIVERGES_ALWAYS, f.uniform));
        own(&f, cases[i].effect, HONE_DIVERGES_ALWAYS, f.varying);
        expect_ok(hone_builder_finish(f.b, &message));
        expect_ok(hone_module_optimize(f.m, NULL, &message));
        assert_int_equal(count_named(f.m, "own"), cases[i].left);
        assert_int_equal(count_named(f.m, "OpStore"), cases[i].stores);
        hone_module_free(f.m);
    }
}

static void an_intrinsic_is_walked_and_printed_but_not_written(void **state) {
    (void)state;
    Fixture f = start();
    hone_value inst = own(&f, HONE_EFFECT_ANY, HONE_DIVERGES_NEVER, f.varying);
    expect_ok(hone_builder_finish(f.b, &message));
    size_t count;
    assert_int_equal(hone_kind_of(f.m, inst), HONE_KIND_INTRINSIC);
    assert_int_equal(hone_opcode(f.m, inst), HONE_FIRST_OWN_INTRINSIC + 3);
    assert_int_equal(*hone_literals(f.m, inst, &count), 77);
    assert_int_equal(count, 1);
    assert_int_equal(hone_access_of(f.m, inst).offset, 0);
    hone_buffer out;
    expect_ok(hone_module_print(f.m, HONE_FORMAT_TEXT, &out, &message));
    assert_non_null(strstr(out.data, "= own "));
    hone_buffer_free(&out);
    EXPECT_ERROR(hone_module_write(f.m, &out, &message), HONE_ERROR_USAGE, "'own' cannot be written");
    hone_module_free(f.m);
}

static int negate_subtrahend(hone_builder *b, hone_value inst, void *user) {
    const hone_module *m = user;
    if (hone_opcode(m, inst) != hone_find_opcode(m, "fsub"))
        return 0;
    hone_replace(b, inst, hone_fadd(b, hone_operand(m, inst, 0), hone_fneg(b, hone_operand(m, inst, 1))));
    return 1;
}

static void a_visit_keeps_flags_and_reports_progress(void **state) {
    (void)state;
    Fixture f = start();
    hone_set_flags(f.b, HONE_PRECISE);
    hone_value difference = hone_fsub(f.b, hone_u2f32(f.b, f.uniform), hone_u2f32(f.b, f.varying));
    hone_store(f.b, slot(&f, 0), hone_bitcast(f.b, difference, HONE_UINT));
    expect_ok(hone_builder_finish(f.b, &message));
    for (int expected = 1, changed; expected >= 0; expected--) {
        expect_ok(hone_module_visit(f.m, negate_subtrahend, f.m, &changed, &message));
        assert_int_equal(changed, expected);
    }
    expect_ok(hone_module_clean_up(f.m, &message));
    assert_int_equal(count_named(f.m, "fsub"), 0);
    assert_true(hone_flags_of(f.m, first_named(f.m, "fadd")) & HONE_PRECISE);
    hone_module_free(f.m);
}

static void divergence_follows_operands_and_branches(void **state) {
    (void)state;
    Fixture f = start();
    hone_value zero = hone_imm_uint(f.b, 32, 0), phis[2], heads[2];
    for (int i = 0; i < 2; i++) {
        heads[i] = hone_if(f.b, hone_ieq(f.b, i ? f.varying : f.uniform, zero));
        hone_end(f.b, heads[i]);
        phis[i] = hone_phi(f.b, heads[i], f.uniform, zero);
    }
    const hone_value pairs[][2] = {{f.uniform, f.varying},
                                   {heads[0], heads[1]},
                                   {phis[0], phis[1]},
                                   {hone_ineg(f.b, f.uniform), hone_iadd(f.b, f.uniform, f.varying)},
                                   {hone_load(f.b, hone_element(f.b, f.buffer, f.uniform)),
                                    hone_load(f.b, hone_element(f.b, f.buffer, f.varying))},
                                   {own(&f, HONE_EFFECT_PURE, HONE_DIVERGES_NEVER, f.varying),
                                    own(&f, HONE_EFFECT_PURE, HONE_DIVERGES_ALWAYS, f.uniform)},
                                   {own(&f, HONE_EFFECT_PURE, HONE_DIVERGES_WITH_OPERANDS, f.uniform),
                                    own(&f, HONE_EFFECT_PURE, HONE_DIVERGES_WITH_OPERANDS, f.varying)}};
    expect_ok(hone_builder_finish(f.b, &message));
    hone_buffer out;
    expect_ok(hone_find_divergence(f.m, &out, &message));
    assert_int_equal(out.size, hone_value_bound(f.m));
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        for (int diverges = 0; diverges < 2; diverges++)
            assert_int_equal(((const uint8_t *)out.data)[pairs[i][diverges]], diverges);
    hone_buffer_free(&out);
    hone_module_free(f.m);
}

static hone_module *lowered(uint32_t lowerings, const char *kept) {
    Fixture f = start();
    hone_value array = hone_local(f.b, hone_array_type(f.b, f.word, 100));
    hone_store(f.b, hone_element(f.b, array, f.varying), hone_iabs(f.b, f.uniform));
    hone_value picked = hone_load(f.b, hone_element(f.b, array, f.uniform));
    hone_value third = hone_udiv(f.b, picked, hone_imm_uint(f.b, 32, 3));
    hone_store(f.b, slot(&f, 5), hone_udiv(f.b, third, f.varying));
    expect_ok(hone_builder_finish(f.b, &message));
    expect_ok(hone_module_lower(f.m, lowerings, kept, NULL, &message));
    return f.m;
}

static void each_lowering_does_only_its_own_part(void **state) {
    (void)state;
    static const struct {
        uint32_t lowerings;
        char kept[12], name[8];
        unsigned count;
    } cases[] = {{0, "", "udiv", 2},
                 {HONE_LOWER_CONSTANT_DIVISION, "", "udiv", 1},
                 {HONE_LOWER_DIVISION, "", "udiv", 0},
                 {HONE_LOWER_DIVISION, "", "iabs", 1},
                 {HONE_LOWER_OPERATIONS, "", "iabs", 0},
                 {HONE_LOWER_ALL, "fsin,iabs", "iabs", 1},
                 {HONE_LOWER_INTERFACE, "", "OpLoad", 2},
                 {HONE_LOWER_INTERFACE | HONE_LOWER_LOCALS, "", "OpLoad", 1},
                 {HONE_LOWER_ALL, "", "OpLoad", 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        hone_module *m = lowered(cases[i].lowerings, cases[i].kept);
        assert_int_equal(count_named(m, cases[i].name), cases[i].count);
        assert_int_equal(hone_memory_size(m, HONE_STORAGE_FUNCTION),
                         cases[i].lowerings & HONE_LOWER_LOCALS ? 400 : 0);
        hone_module_free(m);
    }
    hone_module *m = lowered(HONE_LOWER_BUFFERS, NULL);
    hone_access access = hone_access_of(m, first_named(m, "store"));
    assert_true(access.storage == HONE_STORAGE_BUFFER && access.set == 1 && access.binding == 2 &&
                access.location == HONE_NONE);
    assert_int_equal(hone_constant_bits(m, access.offset, 0), 20);
    hone_module_free(m);
}

static void misuse_is_an_error(void **state) {
    (void)state;
    hone_buffer out;
    EXPECT_ERROR(hone_module_lower(NULL, 0, NULL, NULL, &message), HONE_ERROR_USAGE, "NULL");
    EXPECT_ERROR(hone_module_clean_up(NULL, &message), HONE_ERROR_USAGE, "NULL");
    EXPECT_ERROR(hone_module_leave_ssa(NULL, &message), HONE_ERROR_USAGE, "NULL");
    EXPECT_ERROR(hone_module_visit(NULL, negate_subtrahend, NULL, NULL, &message), HONE_ERROR_USAGE, "NULL");
    EXPECT_ERROR(hone_find_divergence(NULL, &out, &message), HONE_ERROR_USAGE, "NULL");
    assert_false(hone_access_of(NULL, 5).offset || hone_memory_size(NULL, HONE_STORAGE_FUNCTION) ||
                 hone_uses_of(NULL, 5, NULL) || hone_intrinsic(NULL, NULL, 0, NULL, 0, NULL, 0));

    hone_module *m = lowered(0, NULL);
    EXPECT_ERROR(hone_find_divergence(m, NULL, &message), HONE_ERROR_USAGE, "NULL");
    EXPECT_ERROR(hone_module_lower(m, 1 << 20, NULL, NULL, &message), HONE_ERROR_USAGE, "0x100000");
    EXPECT_ERROR(hone_module_lower(m, 0, "iabs,nope", NULL, &message), HONE_ERROR_USAGE, "'nope'");
    expect_ok(hone_module_leave_ssa(m, &message));
    expect_ok(hone_module_print(m, HONE_FORMAT_TEXT, &out, &message));
    hone_buffer_free(&out);
    EXPECT_ERROR(hone_module_optimize(m, NULL, &message), HONE_ERROR_USAGE, "has left SSA");
    EXPECT_ERROR(hone_module_write(m, &out, &message), HONE_ERROR_USAGE, "has left SSA");
    EXPECT_ERROR(hone_builder_finish(hone_builder_create(m), &message), HONE_ERROR_USAGE, "has left SSA");
    hone_module_free(m);

    static const char *const calls[] = {"hone_intrinsic", "hone_intrinsic", "hone_set_operand",
                                        "hone_set_operand", "hone_uses_of"};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        Fixture f = start();
        hone_value negated = hone_ineg(f.b, f.uniform);
        size_t count;
        switch (i) {
        case 0: hone_intrinsic(f.b, NULL, 0, NULL, 0, NULL, 0); break;
        case 1:
            hone_intrinsic(f.b, &(hone_intrinsic_info){"load", .opcode = HONE_LOAD}, 0, NULL, 0, NULL, 0);
            break;
        case 2: hone_set_operand(f.b, negated, 1, f.varying); break;
        case 3: hone_set_operand(f.b, negated, 0, hone_imm_float(f.b, 32, 1)); break;
        default: hone_uses_of(f.b, hone_value_bound(f.m), &count);
        }
        EXPECT_ERROR(hone_builder_finish(f.b, &message), HONE_ERROR_USAGE, calls[i]);
        hone_module_free(f.m);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uses_follow_edits),
        cmocka_unit_test(a_replaced_phi_leaves_its_exits),
        cmocka_unit_test(effects_say_what_is_merged_and_removed),
        cmocka_unit_test(an_intrinsic_is_walked_and_printed_but_not_written),
        cmocka_unit_test(a_visit_keeps_flags_and_reports_progress),
        cmocka_unit_test(divergence_follows_operands_and_branches),
        cmocka_unit_test(each_lowering_does_only_its_own_part),
        cmocka_unit_test(misuse_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
