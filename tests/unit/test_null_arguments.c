// A NULL, or a module that is not ready, is an error and never a crash.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "hone/builder.h"
#include "hone/ops.h"
#include "hone/rules.h"

static hone_message message;

#define EXPECT_REFUSAL(call, words)                                                                          \
    do {                                                                                                     \
        assert_int_equal(call, HONE_ERROR_USAGE);                                                            \
        assert_non_null(strstr(message.text, words));                                                        \
    } while (0)

static hone_module *empty_module(void) {
    hone_module *m;
    assert_int_equal(hone_module_create(HONE_STAGE_COMPUTE, NULL, &m, NULL), HONE_OK);
    return m;
}

static void calls_with_a_status_name_the_null(void **state) {
    (void)state;
    hone_module *m = empty_module(), *other;
    hone_buffer spirv, out;
    assert_int_equal(hone_module_write(m, &spirv, NULL), HONE_OK);
    hone_options options = HONE_OPTIONS_INIT;
    options.specialization = &(hone_spec_info){.entry_count = 1};
    uint32_t add = hone_find_opcode(m, "iadd"), opcode;
    uint64_t lane = 0;
    EXPECT_REFUSAL(hone_optimize(NULL, spirv.size, NULL, &out, &message), "NULL");
    EXPECT_REFUSAL(hone_optimize(spirv.data, spirv.size, NULL, NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_optimize(spirv.data, spirv.size, &options, &out, &message), "NULL");
    EXPECT_REFUSAL(hone_module_read(NULL, spirv.size, NULL, &other, &message), "NULL");
    EXPECT_REFUSAL(hone_module_read(spirv.data, spirv.size, NULL, NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_module_create(HONE_STAGE_VERTEX, NULL, NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_module_optimize(NULL, NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_module_write(NULL, &out, &message), "NULL");
    EXPECT_REFUSAL(hone_module_write(m, NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_module_specialize(NULL, NULL, &out, &message), "NULL");
    EXPECT_REFUSAL(hone_module_specialize(m, NULL, NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_module_print(NULL, HONE_FORMAT_TEXT, &out, &message), "NULL");
    EXPECT_REFUSAL(hone_module_print(m, HONE_FORMAT_TEXT, NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_module_scalarize(NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_list(NULL, HONE_LIST_MODES, 0, &out, &message), "NULL");
    EXPECT_REFUSAL(hone_list(m, HONE_LIST_MODES, 0, NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_rules_create(NULL, NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_rules_add(NULL, "a", "", 0, &message), "NULL");
    EXPECT_REFUSAL(hone_rules_add_ops(NULL, "a", "", 0, &message), "NULL");
    EXPECT_REFUSAL(hone_rules_add_target(NULL, "bifrost", &message), "NULL");
    EXPECT_REFUSAL(hone_rules_enable(NULL, "a", &message), "NULL");
    EXPECT_REFUSAL(hone_op_find(NULL, NULL, &opcode, &message), "NULL");
    EXPECT_REFUSAL(hone_op_find(NULL, "iadd", NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_op_describe(NULL, add, HONE_OP_MEANING, NULL, &message), "NULL");
    EXPECT_REFUSAL(hone_op_fold(NULL, add, 32, 1, 0, NULL, &lane, &message), "NULL");
    EXPECT_REFUSAL(hone_op_fold(NULL, add, 32, 1, 0, (const uint64_t *[]){&lane, NULL}, &lane, &message),
                   "NULL");
    hone_buffer_free(&spirv);
    hone_buffer_free(NULL);
    hone_module_free(m);
    hone_module_free(NULL);
    hone_rules_free(NULL);
}

static void questions_of_nothing_have_no_answer(void **state) {
    (void)state;
    hone_module *real = empty_module();
    assert_null(hone_literals(real, hone_entry_point(real, NULL), NULL));
    const hone_module *modules[] = {NULL, real};
    for (size_t i = 0; i < 2; i++) {
        const hone_module *m = modules[i];
        hone_value foreign = hone_value_bound(real);
        assert_false(hone_function(m, 1) || hone_entry_point(m, "other") || hone_next(m, foreign) ||
                     hone_kind_of(m, foreign) || hone_opcode(m, foreign) || hone_find_opcode(m, NULL) ||
                     hone_opcode_name(m, foreign) || hone_operand(m, foreign, 0) ||
                     hone_literals(m, foreign, NULL) || hone_link(m, foreign) || hone_type_of(m, foreign) ||
                     hone_shape_of(m, foreign).bits || hone_flags_of(m, foreign) ||
                     hone_constant_bits(m, foreign, 0) || hone_name_of(m, foreign) ||
                     hone_decoration_words(m, foreign, -1, 0, NULL) || hone_entry_info_of(m, foreign).name ||
                     hone_variable_info_of(m, foreign).type || hone_type_info_of(m, foreign).kind ||
                     hone_member_info_of(m, foreign, 0).type);
    }
    assert_null(hone_rules_warning(NULL, 0));
    hone_module_free(real);
}

static void a_module_that_is_not_ready_is_refused(void **state) {
    (void)state;
    hone_module *m = empty_module();
    hone_builder *b = hone_builder_create(m);
    hone_buffer out;
    EXPECT_REFUSAL(hone_module_optimize(m, NULL, &message), "has a builder");
    EXPECT_REFUSAL(hone_module_write(m, &out, &message), "has a builder");
    hone_load(b, 0);
    EXPECT_REFUSAL(hone_builder_finish(b, &message), "hone_load");
    EXPECT_REFUSAL(hone_module_write(m, &out, &message), "only to be freed");
    EXPECT_REFUSAL(hone_module_scalarize(m, &message), "only to be freed");
    EXPECT_REFUSAL(hone_builder_finish(hone_builder_create(m), &message), "only to be freed");
    hone_module_free(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_with_a_status_name_the_null),
        cmocka_unit_test(questions_of_nothing_have_no_answer),
        cmocka_unit_test(a_module_that_is_not_ready_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
