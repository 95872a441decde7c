// Runs a compute shader on real buffers, one workgroup after another.
#include "verify/report.h"
#include "verify/subject.h"

typedef struct Job {
    Bytes module;
    const Dispatch *dispatch;
    Arena arena;
    Subject subject;
    Machine machine;
    Text text;
    Outcome outcome;
} Job;

uint64_t hn_device_address(const BoundBuffer *buffer) {
    return descriptor_address(buffer->set, buffer->binding) + ((uint64_t)buffer->element << ELEMENT_SHIFT);
}

static const EntryPoint *choose_entry(const Binary *binary, const char *name, Failure *failure) {
    const EntryPoint *chosen = NULL;
    for (const EntryPoint *entry = binary->entries.items; entry != END_OF(binary->entries); entry++) {
        if (entry->stage != SpvExecutionModelGLCompute || (name && strcmp(name, entry->name) != 0))
            continue;
        if (chosen)
            hn_fail(failure, HONE_ERROR_USAGE,
                    "it has several entry points, such as %.60s and %.60s: choose one with --entry",
                    chosen->name, entry->name);
        chosen = entry;
    }
    if (!chosen)
        hn_fail(failure, HONE_ERROR_USAGE, "it has no compute shader%s%.100s", name ? " named " : "",
                name ? name : "");
    return chosen;
}

// Returns false if the workgroup went wrong, and says how.
static bool review_workgroup(Job *job) {
    const Machine *m = &job->machine;
    const Runner *runner = m->runner;
    const Invocation *culprit = hn_first_loss(runner);
    for (uint32_t i = 0; !culprit && i < runner->invocations.count; i++)
        culprit = runner->invocations.items[i].overstep && !job->text.chars.count
                      ? &runner->invocations.items[i]
                      : NULL;
    if (!culprit)
        return true;
    job->text.chars.count = 0;
    hn_text_printf(&job->text, "invocation %u of workgroup (%u, %u, %u) ", (unsigned)culprit->index,
                   (unsigned)m->workgroup[0], (unsigned)m->workgroup[1], (unsigned)m->workgroup[2]);
    if (!is_lost(culprit)) {
        text_puts(&job->text, culprit->overstep->action == DO_ALU
                                  ? "converts a float that is out of range"
                                  : "loads at an index that is out of bounds or undefined");
        hn_put_place(&job->text, &runner->program, culprit->overstep, 0);
        return true;
    }
    hn_put_loss(&job->text, runner, culprit);
    if (m->stray_address) {
        text_puts(&job->text, ": ");
        hn_put_subject(&job->text, &runner->program, m->stray_address);
    }
    job->outcome = culprit->state == STATE_UNDEFINED ? OUTCOME_FAULT : OUTCOME_UNKNOWN;
    return false;
}

static void run_all(Failure *failure, void *context) {
    Job *job = context;
    Subject *subject = &job->subject;
    const Dispatch *dispatch = job->dispatch;
    job->arena.failure = failure;
    if (!hn_open_subject(subject, job->module))
        hn_fail(failure, HONE_ERROR_INVALID, "%s", subject->problem.text);
    SpecValues specs = hn_given_specs(&job->arena, &subject->binary, dispatch->specs);
    Setting setting = {
        .specs = specs.items, .spec_count = specs.count, .subgroup_size = dispatch->subgroup_size};
    if (!hn_prepare_subject(subject, choose_entry(&subject->binary, dispatch->entry, failure), &setting,
                            failure))
        hn_fail(failure, HONE_ERROR_INVALID, "%s", subject->problem.text);

    Machine *m = &job->machine;
    uint32_t *id = m->workgroup;
    for (id[2] = 0; id[2] < dispatch->workgroups[2]; id[2]++) {
        for (id[1] = 0; id[1] < dispatch->workgroups[1]; id[1]++) {
            for (id[0] = 0; id[0] < dispatch->workgroups[0]; id[0]++) {
                hn_run_workgroup(m, &subject->runner, dispatch->step_limit);
                if (!review_workgroup(job))
                    return;
            }
        }
    }
    if (m->undefined_store && !job->text.chars.count) {
        text_puts(&job->text, "it stores an undefined value");
        hn_put_place(&job->text, &subject->runner.program, m->undefined_store, 0);
    }
}

Finding hn_run_module(Bytes module, const Dispatch *dispatch) {
    Job job = {.module = module, .dispatch = dispatch, .machine.dispatch = dispatch};
    job.machine.arena = job.text.arena = &job.arena;
    hone_message message;
    bool has_failed = hn_try(run_all, &job, &message) != HONE_OK;
    Finding finding = {.outcome = has_failed ? OUTCOME_UNKNOWN : job.outcome,
                       .text = hn_keep_text(has_failed ? message.text : text_string(&job.text))};
    hn_close_subject(&job.subject);
    hn_arena_free(&job.arena);
    return finding;
}
