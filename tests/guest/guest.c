// The library as a guest in someone else's program: short of memory, on many threads, on a small stack, in a
// strange floating-point mode. Each test runs on every module named on the command line.
#define _GNU_SOURCE
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __SSE__
#include <pmmintrin.h>
#endif

#include <cmocka.h>

#include "cli/files.h"
#include "hone/hone.h"
#include "hone/rules.h"

enum { THREADS = 4 };

typedef struct Sample {
    char *spirv;
    size_t size;
    hone_status status;   // of optimising it in peace
    hone_buffer expected; // and the output
} Sample;

static Sample *samples, *samples_end;
static size_t stack_size;

static bool gives_expected(const Sample *sample, hone_status status, hone_buffer *out) {
    bool same = status == sample->status && out->size == sample->expected.size &&
                (out->size == 0 || memcmp(out->data, sample->expected.data, out->size) == 0);
    hone_buffer_free(out);
    return same;
}

static bool optimizes_as_expected(const Sample *sample, const hone_options *options) {
    hone_buffer out;
    return gives_expected(sample, hone_optimize(sample->spirv, sample->size, options, &out, NULL), &out);
}

typedef struct Ration {
    size_t fails_at, requests, blocks;
} Ration;

static void *rationed(void *user, void *memory, size_t size) {
    Ration *ration = user;
    if (size == 0) {
        ration->blocks -= memory != NULL;
        free(memory);
        return NULL;
    }
    if (ration->requests++ == ration->fails_at)
        return NULL;
    ration->blocks += memory == NULL;
    return realloc(memory, size);
}

typedef hone_status Task(const Sample *sample, hone_options *options, hone_message *message);

static hone_status in_one_call(const Sample *sample, hone_options *options, hone_message *message) {
    hone_buffer out;
    hone_status status = hone_optimize(sample->spirv, sample->size, options, &out, message);
    if (status < 0)
        assert_true(out.data == NULL && out.size == 0);
    else
        hone_buffer_free(&out);
    return status;
}

static hone_status in_steps(const Sample *sample, hone_options *options, hone_message *message) {
    hone_module *module = NULL;
    hone_buffer text = {0}, graph = {0}, frozen = {0}, written = {0};
    hone_status status = hone_module_read(sample->spirv, sample->size, options, &module, message);
    status = status ? status : hone_module_print(module, HONE_FORMAT_TEXT, &text, message);
    status = status ? status : hone_module_print(module, HONE_FORMAT_DOT, &graph, message);
    options->flags = HONE_FREEZE_SPEC_CONSTANTS | HONE_STRIP_DEBUG | HONE_TRIM_INTERFACE;
    status = status ? status : hone_module_specialize(module, options, &frozen, message);
    options->level = HONE_LEVEL_SIZE;
    status = status ? status : hone_module_optimize(module, options, message);
    status = status ? status : hone_module_write(module, &written, message);
    hone_module_free(module);
    hone_buffer_free(&text);
    hone_buffer_free(&graph);
    hone_buffer_free(&frozen);
    hone_buffer_free(&written);
    return status;
}

static hone_status with_rules(const Sample *sample, hone_options *options, hone_message *message) {
    static const char text[] = "imul(a, 3) -> iadd(ishl(a, 1), a)\n";
    hone_rules *rules = NULL;
    hone_status status = hone_rules_create(&options->allocator, &rules, message);
    status = status ? status : hone_rules_add(rules, "mine.rules", text, strlen(text), message);
    options->rules = rules;
    status = status ? status : in_one_call(sample, options, message);
    hone_rules_free(rules);
    return status;
}

static void fail_each_allocation(const Sample *sample, Task *task) {
    for (size_t fails_at = 0;; fails_at++) {
        Ration ration = {.fails_at = fails_at};
        hone_options options = HONE_OPTIONS_INIT;
        options.allocator = (hone_allocator){rationed, &ration};
        hone_message message;
        hone_status status = task(sample, &options, &message);
        assert_int_equal(ration.blocks, 0);
        if (ration.requests <= fails_at) {
            assert_int_equal(status, sample->status);
            assert_int_not_equal(fails_at, 0);
            return;
        }
        assert_int_equal(status, HONE_ERROR_OUT_OF_MEMORY);
        assert_non_null(strstr(message.text, "out of memory"));
    }
}

static void allocation_failure_is_an_error_and_leaks_nothing(void **state) {
    (void)state;
    for (const Sample *sample = samples; sample < samples_end; sample++) {
        fail_each_allocation(sample, in_one_call);
        fail_each_allocation(sample, in_steps);
    }
    fail_each_allocation(samples, with_rules);
}

static void context_saves_allocations_and_changes_nothing(void **state) {
    (void)state;
    Ration kept = {.fails_at = SIZE_MAX};
    hone_context *context = hone_context_create(&(hone_allocator){rationed, &kept});
    for (const Sample *sample = samples; sample < samples_end; sample++) {
        Ration without = {.fails_at = SIZE_MAX}, with = without;
        hone_options options = HONE_OPTIONS_INIT;
        options.allocator = (hone_allocator){rationed, &without};
        assert_true(optimizes_as_expected(sample, &options));
        options.allocator.user = &with;
        options.context = context;
        assert_true(optimizes_as_expected(sample, &options));
        assert_true(with.requests < without.requests);
        assert_int_equal(with.blocks, 0);
    }
    hone_context_free(context);
    assert_int_equal(kept.blocks, 0);
    assert_null(hone_context_create(&(hone_allocator){rationed, &(Ration){0}}));
}

typedef struct Job {
    pthread_t thread;
    const Sample *sample, *frozen;
    const hone_module *shared;
    bool passed;
} Job;

static hone_status freeze(const hone_module *module, hone_buffer *out) {
    hone_options options = HONE_OPTIONS_INIT;
    options.flags = HONE_FREEZE_SPEC_CONSTANTS;
    return hone_module_specialize(module, &options, out, NULL);
}

static void *specialize_and_optimize(void *context) {
    Job *job = context;
    hone_buffer out;
    job->passed = gives_expected(job->frozen, freeze(job->shared, &out), &out) &&
                  optimizes_as_expected(job->sample, NULL);
    return NULL;
}

static void threads_share_a_module(void **state) {
    (void)state;
    for (const Sample *sample = samples; sample < samples_end; sample++) {
        hone_module *module;
        assert_int_equal(hone_module_read(sample->spirv, sample->size, NULL, &module, NULL), HONE_OK);
        Sample alone;
        alone.status = freeze(module, &alone.expected);
        Job jobs[THREADS];
        for (Job *job = jobs; job < jobs + THREADS; job++) {
            *job = (Job){.sample = sample, .frozen = &alone, .shared = module};
            assert_int_equal(pthread_create(&job->thread, NULL, specialize_and_optimize, job), 0);
        }
        for (Job *job = jobs; job < jobs + THREADS; job++)
            pthread_join(job->thread, NULL);
        hone_module_free(module);
        hone_buffer_free(&alone.expected);
        for (const Job *job = jobs; job < jobs + THREADS; job++)
            assert_true(job->passed);
    }
}

static void *do_everything(void *context) {
    Job *job = context;
    hone_options options = HONE_OPTIONS_INIT;
    job->passed = optimizes_as_expected(job->sample, NULL) &&
                  in_steps(job->sample, &options, NULL) == job->sample->status;
    return NULL;
}

static void small_stack_is_enough(void **state) {
    (void)state;
    pthread_attr_t small;
    pthread_attr_init(&small);
    assert_int_equal(pthread_attr_setstacksize(&small, stack_size), 0);
    for (const Sample *sample = samples; sample < samples_end; sample++) {
        Job job = {.sample = sample};
        assert_int_equal(pthread_create(&job.thread, &small, do_everything, &job), 0);
        pthread_join(job.thread, NULL);
        assert_true(job.passed);
    }
    pthread_attr_destroy(&small);
}

static void float_state_is_neither_used_nor_changed(void **state) {
    (void)state;
    for (const Sample *sample = samples; sample < samples_end; sample++) {
        feclearexcept(FE_ALL_EXCEPT);
        fesetround(FE_UPWARD);
        feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
#ifdef __SSE__
        _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
        _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
        unsigned control = _mm_getcsr();
#endif
        Job job = {.sample = sample};
        do_everything(&job);
        bool unchanged = fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT);
#ifdef __SSE__
        unchanged = unchanged && _mm_getcsr() == control;
#endif
        fesetenv(FE_DFL_ENV);
        assert_true(job.passed);
        assert_true(unchanged);
    }
}

static void input_may_be_unaligned(void **state) {
    (void)state;
    char *room = hn_grow(NULL, samples->size + 1);
    Sample moved = *samples;
    moved.spirv = memcpy(room + 1, samples->spirv, samples->size);
    assert_true(optimizes_as_expected(&moved, NULL));
    free(room);
}

static void options_carry_their_size(void **state) {
    (void)state;
    struct {
        hone_options known;
        void *added_by_a_later_release;
    } later = {HONE_OPTIONS_INIT, NULL};
    later.known.size = sizeof later;
    assert_true(optimizes_as_expected(samples, &later.known));
    assert_int_equal(in_one_call(samples, &(hone_options){0}, NULL), HONE_ERROR_USAGE);
}

// guest PATTERN STACK_KIB MODULE..., where the pattern picks tests by name.
int main(int argc, char **argv) {
    if (argc < 4)
        return EXIT_USAGE;
    stack_size = strtoul(argv[2], NULL, 10) << 10;
    samples = samples_end = hn_grow(NULL, (size_t)argc * sizeof *samples);
    for (int i = 3; i < argc; i++) {
        Sample *sample = samples_end++;
        sample->spirv = hn_read_file(argv[i], &sample->size);
        if (!sample->spirv)
            return EXIT_FAILURE;
        sample->status = hone_optimize(sample->spirv, sample->size, NULL, &sample->expected, NULL);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocation_failure_is_an_error_and_leaks_nothing),
        cmocka_unit_test(context_saves_allocations_and_changes_nothing),
        cmocka_unit_test(threads_share_a_module),
        cmocka_unit_test(small_stack_is_enough),
        cmocka_unit_test(float_state_is_neither_used_nor_changed),
        cmocka_unit_test(input_may_be_unaligned),
        cmocka_unit_test(options_carry_their_size),
    };
    cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
