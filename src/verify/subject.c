// Indexing and decoding a module on demand, and catching what goes wrong. See verify/subject.h.
#include "verify/subject.h"

#include "opt/pipeline/spec_text.h"

typedef struct Task {
    Subject *subject;
    Bytes module;
    const EntryPoint *entry;
    const Setting *setting;
} Task;

static void index_module(Failure *failure, void *context) {
    const Task *task = context;
    task->subject->binary_arena.failure = failure;
    hn_index_binary(&task->subject->binary, &task->subject->binary_arena, task->module.data,
                    task->module.size);
}

bool hn_open_subject(Subject *subject, Bytes module) {
    return hn_try(index_module, &(Task){.subject = subject, .module = module}, &subject->problem) == HONE_OK;
}

static void decode_entry(Failure *failure, void *context) {
    const Task *task = context;
    Subject *subject = task->subject;
    subject->binary_arena.failure = subject->program_arena.failure = failure;
    hn_arena_reset(&subject->program_arena);
    hn_decode(&subject->runner.program, &subject->program_arena, &subject->binary, task->entry,
              task->setting);
    hn_fit_contexts(&subject->runner);
}

bool hn_prepare_subject(Subject *subject, const EntryPoint *entry, const Setting *setting, Failure *failure) {
    uint64_t hash = scramble((uint64_t)(entry - subject->binary.entries.items), setting->subgroup_size);
    hash = scramble(hash, setting->joins_aliased);
    for (uint32_t i = 0; i < setting->spec_count; i++)
        hash = scramble(scramble(hash + setting->specs[i].is_unset, setting->specs[i].spec_id),
                        setting->specs[i].bits);
    if (hash != subject->decoded_for)
        subject->is_decoded =
            hn_try(decode_entry, &(Task){subject, {0}, entry, setting}, &subject->problem) == HONE_OK;
    subject->decoded_for = hash;
    subject->binary_arena.failure = subject->runner.contexts.failure = failure;
    return subject->is_decoded;
}

void hn_close_subject(Subject *subject) {
    hn_arena_free(&subject->binary_arena);
    hn_arena_free(&subject->program_arena);
    hn_arena_free(&subject->runner.contexts);
}

SpecValues hn_given_specs(Arena *arena, const Binary *binary, const char *text) {
    static const uint8_t bases[] = {[SCALAR_BOOL] = BASE_BOOL,
                                    [SCALAR_INT] = BASE_INT,
                                    [SCALAR_UINT] = BASE_UINT,
                                    [SCALAR_FLOAT] = BASE_FLOAT};
    SpecSettings settings = hn_parse_spec_settings(arena, text);
    SpecValues values = {0};
    for (uint32_t i = 0; i < binary->specs.count; i++) {
        const SpecConstant *spec = &binary->specs.items[i];
        Shape shape = spec->scalar.kind < COUNT_OF(bases)
                          ? (Shape){bases[spec->scalar.kind], spec->scalar.bits, 1}
                          : (Shape){0};
        SpecTarget target = {spec->spec_id, spec->name, shape, spec->scalar.bits};
        SpecValue value = {.spec_id = spec->spec_id};
        if (hn_spec_setting_for(&settings, target, &value.bits))
            VECTOR_PUSH(arena, values, value);
    }
    hn_check_spec_names(&settings);
    return values;
}
