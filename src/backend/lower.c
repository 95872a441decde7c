// The order in which a module is lowered for a back end. Each step that brings something into the open, such
// as the arithmetic of an offset, is followed by the optimiser. The optimiser's rules may put back what has
// been lowered, so the arithmetic is lowered again after them, and the last clean-up applies none.
#include "opt/lower/lower.h"
#include "backend/lowering.h"
#include "base/float_env.h"
#include "opt/flow/flow.h"
#include "opt/pipeline/pipeline.h"

enum { MAX_INLINED_INSTRUCTIONS = 1 << 22 };

// A back end has no use for a debugger's records of variables, and can compute in any width that it can
// store.
static void prepare_for_lowering(Optimizer *o) {
    Module *m = o->m;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Inst *type = ir_at(m, m->globals.items[i]);
        if (type->op >= SpvOpTypeInt && type->op <= SpvOpTypeVector && type->shape.bits) {
            hn_require_width(m, (BaseType)type->shape.base, type->shape.bits);
            type->flags |= FLAG_PLAIN;
        }
    }
    m->has_unwritable_phis = false;
    for (uint32_t i = 0; i < m->functions.count; i++) {
        Ref function = m->functions.items[i];
        if (lowers(o, HONE_LOWER_CALLS))
            ir_literals(m, function)[HEAD_CONTROL] &= ~(uint32_t)SpvFunctionControlDontInlineMask;
        FOR_EACH_INST (m, ref, function)
            if (op_is_debug(ir_op(m, ref)))
                ir_remove(m, ref);
    }
}

static const Pass preparing_pass = {
    .name = "prepare", .on_module = prepare_for_lowering, .keeps = HAS_NO_TEMPORARIES};

// Returns whether the optimiser may now find more.
static bool run_on_each(Lowering *l, const Pass *pass) {
    bool again = false;
    for (uint32_t i = 0; i < l->o.m->functions.count; i++)
        again |= hn_run(&l->o, pass, l->o.m->functions.items[i]);
    return again;
}

static void optimize_again(const Lowering *l) {
    Optimizer o = hn_optimizer(l->o.m, l->o.options);
    o.disabled |= lowers(&l->o, HONE_LOWER_SCALARS) ? OPTION_VECTORIZE : 0;
    hn_optimize(&o);
}

static Ref first_call(const Module *m) {
    for (uint32_t i = 0; i < m->functions.count; i++)
        FOR_EACH_INST (m, ref, m->functions.items[i])
            if (ir_op(m, ref) == SpvOpFunctionCall)
                return ref;
    return NO_REF;
}

static void inline_everything(const Lowering *l) {
    Module *m = l->o.m;
    if (!first_call(m))
        return;
    hone_options options = *l->o.options;
    options.level = HONE_LEVEL_DEFAULT;
    Optimizer o = hn_optimizer(m, &options);
    o.disabled = (l->o.disabled | OPTION_UNROLL) & ~(unsigned)OPTION_INLINE;
    o.growth = MAX_INLINED_INSTRUCTIONS;
    hn_optimize(&o);
    Ref call = first_call(m);
    if (!call)
        return;
    Ref callee = call_callee(ir_at(m, call));
    const char *name = hn_find_name(m, callee);
    hn_fail(m->arena.failure, HONE_ERROR_UNSUPPORTED, "the function '%.100s' cannot be inlined: %s",
            name ? name : "",
            ir_has(m, callee, FLAG_IMPORTED)
                ? "it is imported"
                : "it is too large or too deep, or returns an opaque value early");
}

static bool lower_all_arithmetic(Lowering *l) {
    bool changed = run_on_each(l, &hn_arithmetic_pass);
    if (lowers(&l->o, HONE_LOWER_SCALARS))
        run_on_each(l, &hn_scalars_pass);
    if (lowers(&l->o, HONE_LOWER_INT64))
        changed |= run_on_each(l, &hn_pairs_pass);
    return changed;
}

// Simplifying may gather the scalars of an operand into a shuffle, so they are taken apart after it.
static void clean_up_lowered(Lowering *l) {
    l->o.disabled = EVERY_OPTION & ~(OPTION_SIMPLIFY | OPTION_MEMORY | OPTION_PRUNE);
    run_on_each(l, &hn_simplify_pass);
    if (lowers(&l->o, HONE_LOWER_SCALARS))
        run_on_each(l, &hn_scalars_pass);
    if (run_on_each(l, &hn_prune_pass)) {
        run_on_each(l, &hn_tidy_pass);
        run_on_each(l, &hn_prune_pass);
    }
}

static void lower_module(Lowering *l, hone_options *options, const hone_rules *rules) {
    Module *m = l->o.m;
    hn_run_everywhere(&l->o, &preparing_pass);
    l->o = hn_optimizer(m, options);
    if (lowers(&l->o, HONE_LOWER_CALLS))
        inline_everything(l);
    if (run_on_each(l, &hn_expand_pass))
        optimize_again(l);
    if (lowers(&l->o, LOWERS_MEMORY))
        hn_run_everywhere(&l->o, &hn_accesses_pass);
    if (lowers(&l->o, HONE_LOWER_SCALARS))
        run_on_each(l, &hn_scalars_pass);
    optimize_again(l);
    if (lower_all_arithmetic(l)) {
        optimize_again(l);
        lower_all_arithmetic(l);
    }
    if (rules) {
        options->rules = rules;
        run_on_each(l, &hn_prune_pass); // for the rules that ask whether a value is used once
        run_on_each(l, &hn_target_rules_pass);
        if (lowers(&l->o, HONE_LOWER_SCALARS))
            run_on_each(l, &hn_scalars_pass);
    }
    clean_up_lowered(l);
}

// The public calls

typedef struct BackEndJob {
    void (*work)(struct BackEndJob *job, Lowering *l);
    Module *m;
    uint32_t lowerings;
    const char *kept;
    hone_options options;
    const hone_rules *rules;
} BackEndJob;

static void do_back_end_job(Failure *failure, void *context) {
    BackEndJob *job = context;
    Module *m = job->m;
    hn_module_check_usable(failure, m, false);
    module_set_failure(m, failure);
    m->is_spoilt = true;
    if (!m->is_tidy)
        hn_finish_reading(m);
    m->lowerings |= job->lowerings;
    Lowering l = {.o = hn_optimizer(m, &job->options), .wanted = m->lowerings};
    job->work(job, &l);
    hn_finish_running(&l.o);
    m->is_spoilt = false;
}

static hone_status run_back_end_job(BackEndJob *job, hone_message *message) {
    FloatEnv environment;
    float_env_enter(&environment);
    hone_status status = hn_try(do_back_end_job, job, message);
    float_env_leave(&environment);
    return status;
}

// Fills `is_kept`, if it is not NULL.
static void read_kept(Failure *failure, const Module *m, const char *list, bool *is_kept) {
    while (list && *list) {
        char name[64] = "";
        size_t length = strcspn(list, ",");
        memcpy(name, list, MIN(length, sizeof name - 1));
        int index = hn_op_find(m->ops, name);
        if (index < 0)
            hn_fail(failure, HONE_ERROR_USAGE, "there is no opcode '%s' to keep", name);
        if (is_kept)
            is_kept[index] = true;
        list += length + (list[length] == ',');
    }
}

static void check_lowering_job(Failure *failure, void *context) {
    const BackEndJob *job = context;
    hn_module_check_usable(failure, job->m, false);
    if (job->lowerings & ~(uint32_t)HONE_LOWER_ALL)
        hn_fail(failure, HONE_ERROR_USAGE, "0x%x holds lowerings that this release lacks",
                (unsigned)job->lowerings);
    read_kept(failure, job->m, job->kept, NULL);
}

static void do_lowering(BackEndJob *job, Lowering *l) {
    Module *m = job->m;
    bool *is_kept = ARENA_NEW(&m->arena, bool, m->ops->count);
    read_kept(m->arena.failure, m, job->kept, is_kept);
    l->is_kept = is_kept;
    l->wanted = job->lowerings;
    lower_module(l, &job->options, job->rules);
}

hone_status hone_module_lower(hone_module *module, uint32_t lowerings, const char *kept,
                              const hone_options *options, hone_message *message) {
    BackEndJob job = {do_lowering, module, lowerings, kept, HONE_OPTIONS_INIT, NULL};
    job.lowerings |= lowerings & HONE_LOWER_INT64 ? HONE_LOWER_SCALARS : 0;
    hone_options *own = &job.options;
    if (options)
        memcpy(own, options, MAX(MIN(options->size, sizeof *own), sizeof own->size));
    job.rules = own->rules;
    own->rules = NULL;
    own->flags = (own->flags | HONE_FREEZE_SPEC_CONSTANTS) & ~(uint32_t)HONE_SET_SPEC_DEFAULTS;
    hone_status status = hn_try(check_lowering_job, &job, message);
    if (status == HONE_OK)
        status = hone_module_optimize(module, own, message);
    if (status != HONE_OK)
        return status;
    // What the options ask for only once has now been done, and lowering cannot be declined.
    own->flags = 0;
    own->specialization = NULL;
    own->spec_text = NULL;
    own->on_change = NULL;
    own->disabled_rules = NULL;
    return run_back_end_job(&job, message);
}

static void do_clean_up(BackEndJob *job, Lowering *l) {
    (void)job;
    clean_up_lowered(l);
}

hone_status hone_module_clean_up(hone_module *module, hone_message *message) {
    return run_back_end_job(&(BackEndJob){do_clean_up, module, .options = HONE_OPTIONS_INIT}, message);
}

static void do_leave_ssa(BackEndJob *job, Lowering *l) {
    run_on_each(l, &hn_registers_pass);
    job->m->has_left_ssa = true;
}

hone_status hone_module_leave_ssa(hone_module *module, hone_message *message) {
    return run_back_end_job(&(BackEndJob){do_leave_ssa, module, .options = HONE_OPTIONS_INIT}, message);
}

uint32_t hone_memory_size(const hone_module *module, hone_storage storage) {
    if (!module)
        return 0;
    return storage == HONE_STORAGE_FUNCTION    ? module->scratch_bytes
           : storage == HONE_STORAGE_WORKGROUP ? module->workgroup_bytes
                                               : 0;
}
