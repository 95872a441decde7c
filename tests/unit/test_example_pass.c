// The pass that docs/architecture.md shows, run as any other is.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "example_pass.h"
#include "hone/builder.h"
#include "opt/pipeline/pipeline.h"

// word += word + word; if (word > 0) word += 1, with a load for each mention.
static Module *build(void) {
    Module *m;
    assert_int_equal(hone_module_create(HONE_STAGE_COMPUTE, NULL, &m, NULL), HONE_OK);
    hone_builder *b = hone_builder_create(m);
    hone_value zero = hone_imm_uint(b, 32, 0);
    hone_value word =
        hone_element(b, hone_storage_buffer(b, 0, 0, hone_numeric_type(b, HONE_UINT, 32, 1)), zero);
    hone_value sum = hone_load(b, word);
    for (int i = 0; i < 2; i++)
        sum = hone_iadd(b, sum, hone_load(b, word));
    hone_store(b, word, sum);
    hone_value branch = hone_if(b, hone_ult(b, zero, hone_load(b, word)));
    hone_store(b, word, hone_iadd(b, hone_load(b, word), hone_imm_uint(b, 32, 1)));
    hone_end(b, branch);
    assert_int_equal(hone_builder_finish(b, NULL), HONE_OK);
    return m;
}

static unsigned count_loads(const Module *m) {
    unsigned count = 0;
    FOR_EACH_INST (m, ref, *m->functions.items)
        count += ir_op(m, ref) == SpvOpLoad;
    return count;
}

static void run_pass(Failure *failure, void *context) {
    Module *m = context;
    module_set_failure(m, failure);
    hn_finish_reading(m);
    assert_int_equal(count_loads(m), 5);
    hone_options options = HONE_OPTIONS_INIT;
    Optimizer o = hn_optimizer(m, &options);
    assert_true(hn_run(&o, &load_once_pass, *m->functions.items));
    hn_ir_validate(m, *m->functions.items, load_once_pass.name);
    assert_false(hn_run(&o, &load_once_pass, *m->functions.items));
}

static void only_loads_with_nothing_between_are_merged(void **state) {
    (void)state;
    Module *m = build();
    assert_int_equal(hn_try(run_pass, m, NULL), HONE_OK);
    assert_int_equal(count_loads(m), 3);
    hone_module_free(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_loads_with_nothing_between_are_merged)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
