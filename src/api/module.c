// The calls of hone/hone.h. Each is some of the same steps, run under hn_try: read or copy a module, optimise
// it, and write or print it.
#include "api/context.h"
#include "api/prepared.h"
#include "base/float_env.h"
#include "ir/print.h"
#include "opt/pipeline/pipeline.h"
#include "opt/pipeline/survivors.h"
#include "opt/requests/requests.h"
#include "opt/rules/user_rules.h"
#include "spirv/spirv.h"

enum { BYTES_PER_INSTRUCTION = 16 }; // in typical SPIR-V

typedef struct Job {
    const void *spirv; // to be read, if `reads`
    size_t size;
    bool reads;
    const Module *original; // to be copied
    Module *module;
    bool is_transient;        // the module is freed when the job ends, so it can live in a context's memory
    hone_context own_context; // if the caller gave none
    bool optimizes;
    const hone_options *given_options;
    hone_options options;
    hone_buffer *out;
    hone_stage_inputs *inputs;
    bool prints;
    bool lacks_destination; // the caller gave NULL for where the result goes
    hone_format format;
} Job;

// A caller that was built against an earlier release has a shorter struct.
static void take_options(Failure *failure, Job *job) {
    const hone_options *given = job->given_options;
    enum {
        FIRST_SIZE = offsetof(hone_options, user) + sizeof given->user,
        KNOWN_FLAGS = HONE_PRESERVE_INTERFACE * 2 - 1
    };
    if (given && given->size < FIRST_SIZE)
        hn_fail(failure, HONE_ERROR_USAGE, "the options' size is not set; start from HONE_OPTIONS_INIT");
    if (given)
        memcpy(&job->options, given, MIN(given->size, sizeof job->options));
    if ((unsigned)job->options.level > HONE_LEVEL_NONE || job->options.flags & ~(uint32_t)KNOWN_FLAGS)
        hn_fail(failure, HONE_ERROR_USAGE, "the options have a level or flag that this release lacks");
    const hone_spec_info *spec = job->options.specialization;
    if (spec && ((spec->entry_count && !spec->entries) || (spec->data_size && !spec->data)))
        hn_fail(failure, HONE_ERROR_USAGE, "the specialisation's entries or data are NULL");
}

// A caller's own allocator may be counting on small requests, so it is asked for a large block only through a
// context.
static Loan borrow_memory(Job *job, const hone_allocator *allocator, size_t spirv_size) {
    if (!job->is_transient || (allocator->reallocate && !job->options.context))
        return (Loan){0};
    return hn_context_lend(job->options.context ? job->options.context : &job->own_context, spirv_size);
}

static void read_module(Failure *failure, Job *job) {
    if (!job->spirv && job->size)
        hn_fail(failure, HONE_ERROR_USAGE, "the SPIR-V is NULL");
    hn_module_create_in(failure, &job->options.allocator,
                        borrow_memory(job, &job->options.allocator, job->size), &job->module);
    Module *m = job->module;
    m->rules = job->options.rules;
    m->requests = job->optimizes ? job->options.flags & HONE_LEGALIZE_HLSL : 0;
    m->ops = rules_ops(m->rules);
    // A module that is written in the same call does not outlive the caller's words.
    hn_spirv_read(m, hn_spirv_words(&m->arena, job->spirv, job->size, job->out != NULL),
                  job->size / sizeof(uint32_t),
                  job->optimizes && !m->requests && hn_will_promote(&job->options));
    hn_arena_reset(&m->scratch);
}

// Returns where the code is to come from, if only the declarations have been copied.
static Original copy_module(Failure *failure, Job *job) {
    const Module *from = job->optimizes ? hn_best_original(job->original, &job->options) : job->original;
    Loan loan = borrow_memory(job, &from->arena.allocator, (size_t)from->inst_count * BYTES_PER_INSTRUCTION);
    if (job->optimizes && from->is_tidy && hn_asks_to_specialize(&job->options) &&
        hn_options_are_usual(&job->options))
        return hn_copy_declarations(failure, from, loan, &job->module);
    hn_module_copy(failure, from, loan, &job->module);
    return (Original){0};
}

static void print_module(Module *m, hone_format format, hone_buffer *out) {
    Text text = {.arena = &m->scratch};
    (format == HONE_FORMAT_DOT ? hn_print_dot : hn_print_text)(m, &text);
    memcpy(hn_buffer_allocate(&m->arena, out, text.chars.count), text_string(&text), text.chars.count);
}

static void work(Failure *failure, void *context) {
    Job *job = context;
    take_options(failure, job);
    if (job->lacks_destination)
        hn_fail(failure, HONE_ERROR_USAGE, "the place for the result is NULL");
    if (job->reads)
        read_module(failure, job);
    else
        hn_module_check_usable(failure, job->original ? job->original : job->module, job->prints);
    Original original = job->original ? copy_module(failure, job) : (Original){0};
    Module *m = job->module;
    module_set_failure(m, failure);
    m->is_spoilt = true;
    Optimizer o = hn_optimizer(m, job->optimizes ? &job->options : NULL);
    o.original = original.module ? &original : NULL;
    if (job->optimizes && has_requests(&job->options))
        hn_optimize_as_requested(&o);
    else if (job->optimizes || !m->is_tidy)
        hn_optimize(&o);
    if (job->out && !job->prints)
        hn_legalize(&o);
    hn_finish_running(&o);
    if (job->inputs)
        hn_find_stage_inputs(m, job->inputs);
    if (job->out && job->prints) {
        print_module(m, job->format, job->out);
    } else if (job->out) {
        hn_spirv_write(m, job->out);
    }
    m->is_spoilt = false;
    if (job->reads && !job->is_transient)
        hn_prepare_to_specialize(m, &job->options);
}

static hone_status run(Job *job, hone_message *message) {
    if (job->out)
        *job->out = (hone_buffer){0};
    FloatEnv environment;
    float_env_enter(&environment);
    hone_status status = hn_try(work, job, message);
    float_env_leave(&environment);
    return status;
}

// For a job that makes a module only for its own use.
static hone_status run_and_free(Job *job, hone_message *message) {
    job->lacks_destination = !job->out && !job->inputs;
    job->is_transient = true;
    hone_status status = run(job, message);
    hn_module_destroy(job->module);
    hn_context_empty(&job->own_context);
    return status;
}

static bool may_copy_through(const hone_options *options) {
    uint32_t changes = HONE_STRIP_DEBUG | HONE_STRIP_NONSEMANTIC | HONE_TRIM_INTERFACE;
    return !(options->flags & (HONE_STRICT | changes)) && !hn_asks_to_specialize(options) &&
           !options->rules && !has_requests(options);
}

static void copy_through(Failure *failure, void *context) {
    Job *job = context;
    Arena arena = {.failure = failure, .allocator = job->options.allocator};
    memcpy(hn_buffer_allocate(&arena, job->out, job->size), job->spirv, job->size);
}

const char *hone_version(void) {
    return HONE_VERSION;
}

hone_status hone_optimize(const void *spirv, size_t size, const hone_options *options, hone_buffer *out,
                          hone_message *message) {
    Job job = {
        .spirv = spirv, .size = size, .reads = true, .optimizes = true, .given_options = options, .out = out};
    hone_status status = run_and_free(&job, message);
    if (status != HONE_ERROR_UNSUPPORTED || !may_copy_through(&job.options))
        return status;
    hone_message reason;
    status = hn_try(copy_through, &job, &reason);
    if (status != HONE_OK && message)
        *message = reason;
    return status == HONE_OK ? HONE_COPIED_THROUGH : status;
}

hone_status hone_find_stage_inputs(const void *spirv, size_t size, const hone_options *options,
                                   hone_stage_inputs *inputs, hone_message *message) {
    return run_and_free(
        &(Job){.spirv = spirv, .size = size, .reads = true, .given_options = options, .inputs = inputs},
        message);
}

void hone_buffer_free(hone_buffer *buffer) {
    if (!buffer)
        return;
    if (buffer->data)
        hn_reallocate(&buffer->allocator, buffer->data, 0);
    *buffer = (hone_buffer){0};
}

hone_status hone_module_read(const void *spirv, size_t size, const hone_options *options,
                             hone_module **module, hone_message *message) {
    Job job = {
        .spirv = spirv, .size = size, .reads = true, .given_options = options, .lacks_destination = !module};
    hone_status status = run(&job, message);
    if (status != HONE_OK)
        hn_module_destroy(job.module);
    if (module)
        *module = status == HONE_OK ? job.module : NULL;
    return status;
}

hone_status hone_module_optimize(hone_module *module, const hone_options *options, hone_message *message) {
    return run(&(Job){.module = module, .optimizes = true, .given_options = options}, message);
}

hone_status hone_module_write(const hone_module *module, hone_buffer *out, hone_message *message) {
    return run_and_free(&(Job){.original = module, .out = out}, message);
}

hone_status hone_module_specialize(const hone_module *module, const hone_options *options, hone_buffer *out,
                                   hone_message *message) {
    return run_and_free(&(Job){.original = module, .optimizes = true, .given_options = options, .out = out},
                        message);
}

hone_status hone_module_print(const hone_module *module, hone_format format, hone_buffer *out,
                              hone_message *message) {
    return run_and_free(&(Job){.original = module, .out = out, .prints = true, .format = format}, message);
}

void hone_module_free(hone_module *module) {
    hn_module_destroy(module);
}
