// The optimised copy that a module keeps to be specialised from. See api/prepared.h.
#include "api/prepared.h"

#include "opt/pipeline/pipeline.h"

bool hn_options_are_usual(const hone_options *options) {
    return options->level != HONE_LEVEL_NONE && !options->disabled_passes && !options->disabled_rules &&
           !options->rules && !options->on_change && !options->on_rewrite && !options->on_ir &&
           !has_requests(options);
}

static bool has_spec_constants(const Module *m) {
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (op_is_spec_constant(ir_op(m, m->globals.items[i])))
            return true;
    return false;
}

static void make_twin(Failure *failure, void *context) {
    Module *m = context;
    hn_module_copy(failure, m, (Loan){0}, &m->twin.module);
    hone_options options = {.level = m->twin.level, .flags = m->twin.is_strict ? HONE_STRICT_FLOAT : 0};
    Optimizer o = hn_optimizer(m->twin.module, &options);
    hn_optimize(&o);
    hn_arena_free(&o.m->scratch);
}

void hn_prepare_to_specialize(Module *m, const hone_options *options) {
    if (!hn_options_are_usual(options) || !has_spec_constants(m))
        return;
    m->twin = (Twin){.level = options->level, .is_strict = options->flags & HONE_STRICT_FLOAT};
    hone_message message;
    hone_status status = hn_try(make_twin, m, &message);
    // What is past a limit as a whole may be well within it once it is specialised.
    if (status == HONE_ERROR_LIMIT)
        hn_module_drop_twin(m);
    else if (status != HONE_OK)
        hn_fail(m->arena.failure, status, "%s", message.text);
}

const Module *hn_best_original(const Module *m, const hone_options *options) {
    bool fits = m->twin.module && m->is_tidy && hn_options_are_usual(options) &&
                options->level == m->twin.level &&
                !(options->flags & HONE_STRICT_FLOAT) == !m->twin.is_strict;
    return fits ? m->twin.module : m;
}
