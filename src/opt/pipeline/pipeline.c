// The order of the passes. Functions are taken one at a time, callees first, each all the way through, so
// that a callee is optimised once before it is copied.
#include "opt/pipeline/pipeline.h"

#include "opt/flow/flow.h"
#include "opt/lower/lower.h"
#include "opt/memory/memory.h"
#include "opt/values/values.h"

enum { MAX_ROUNDS = 8 };

// Returns whether another round may find more.
static bool run_round(Optimizer *o, Ref function) {
    bool again = hn_run(o, &hn_simplify_pass, function);
    again |= hn_run(o, &hn_prune_pass, function);
    again |= hn_run(o, &hn_trim_loads_pass, function);
    again |= hn_run(o, &hn_narrow_pass, function);
    again |= hn_run(o, &hn_flatten_pass, function);
    again |= hn_run(o, &hn_split_phis_pass, function);
    again |= hn_run(o, &hn_promote_pass, function);
    // Unrolling goes by sizes, so it waits for the rest to settle.
    if (again || !hn_run(o, &hn_unroll_pass, function))
        return again;
    // The arrays that those loops indexed can now be promoted, so that the next round has less to look at.
    hn_run(o, &hn_promote_temporaries_pass, function);
    return true;
}

static void settle(Optimizer *o, Ref function) {
    for (unsigned round = 1; run_round(o, function); round++) {
        if (round == MAX_ROUNDS) {
            hn_run(o, &hn_tidy_pass, function);
            break;
        }
    }
}

static void optimize_function(Optimizer *o, Ref function) {
    hn_run(o, &hn_inline_pass, function);
    hn_run(o, &hn_localize_pass, function);
    hn_run(o, &hn_promote_temporaries_pass, function);
    settle(o, function);
}

static bool vectorize_function(Optimizer *o, Ref function) {
    bool changed = hn_run(o, &hn_vectorize_pass, function);
    if (changed)
        hn_run(o, &hn_prune_pass, function);
    return changed;
}

// What needs the whole of an entry point, or would stand in the way of optimising an inlined copy.
static void finish_function(Optimizer *o, Ref function) {
    if (o->m->has_shared_memory && hn_run(o, &hn_drop_unread_stores_pass, function))
        settle(o, function);
    if (o->m->floats.withheld && hn_run(o, &hn_simplify_variant_pass, function))
        settle(o, function);
    bool has_vectorized = vectorize_function(o, function);
    hn_run(o, &hn_hoist_pass, function);
    // A vector that was gathered inside a loop may now stand beside the scalars that it is made of.
    if (has_vectorized)
        vectorize_function(o, function);
}

// What is lowered leaves dead code, which has to go at every level.
static void prune_anyway(Optimizer *o, Ref function) {
    o->disabled &= ~(unsigned)OPTION_PRUNE;
    o->asks_user = false;
    hn_run(o, &hn_prune_pass, function);
}

bool hn_will_promote(const hone_options *options) {
    return options->level != HONE_LEVEL_NONE && !options->disabled_passes &&
           (!options->on_change || options->on_change(options->user, &(hone_change){.pass = "promote"}));
}

bool hn_asks_to_specialize(const hone_options *options) {
    return options->flags & HONE_FREEZE_SPEC_CONSTANTS || (options->spec_text && *options->spec_text) ||
           (options->specialization && options->specialization->entry_count);
}

void hn_optimize(Optimizer *o) {
    Module *m = o->m;
    const hone_options *options = o->options;
    m->translation = (Translation){0};
    m->floats.is_strict |= (options->flags & HONE_STRICT_FLOAT) != 0;
    m->floats.withheld |= m->floats.is_strict ? FLAG_PERMISSIONS : 0;
    m->trims_interface |= (options->flags & HONE_TRIM_INTERFACE) != 0;
    // A builder may have changed anything.
    for (uint32_t i = 0; !m->is_tidy && i < m->functions.count; i++)
        ir_literals(m, m->functions.items[i])[FUNCTION_PROPERTIES] = 0;

    if (hn_asks_to_specialize(options))
        hn_run_everywhere(o, &hn_specialize_pass);
    if (options->flags & (HONE_STRIP_DEBUG | HONE_STRIP_NONSEMANTIC))
        hn_run_everywhere(o, &hn_strip_pass);
    if (m->functions.count > 1 && (options->level != HONE_LEVEL_NONE || o->disabled != EVERY_OPTION))
        hn_run_everywhere(o, &hn_splice_pass);
    for (uint32_t i = 0; i < m->functions.count; i++)
        optimize_function(o, m->functions.items[i]);
    if (o->calls)
        hn_run_everywhere(o, &hn_drop_uncalled_pass);
    for (uint32_t i = 0; i < m->functions.count; i++)
        finish_function(o, m->functions.items[i]);
    for (uint32_t i = 0; options->rules && i < m->functions.count; i++) {
        hn_run(o, &hn_target_rules_pass, m->functions.items[i]);
        prune_anyway(o, m->functions.items[i]);
    }
    m->is_tidy = true;
}

void hn_finish_reading(Module *m) {
    Optimizer o = hn_optimizer(m, NULL);
    hn_optimize(&o);
}

void hn_scalarize_module(Module *m) {
    Optimizer o = hn_optimizer(m, NULL);
    for (uint32_t i = 0; i < m->functions.count; i++) {
        hn_run(&o, &hn_scalarize_pass, m->functions.items[i]);
        prune_anyway(&o, m->functions.items[i]);
    }
}

static void legalize_function(Optimizer *o, Ref function) {
    if (o->has_long_vectors)
        hn_run(o, &hn_split_long_vectors_pass, function);
    if (hn_run(o, &hn_spirv_rules_pass, function)) {
        if (o->has_long_vectors) // lowering makes more
            hn_run(o, &hn_split_long_vectors_pass, function);
        prune_anyway(o, function);
    }
    // Once an exit has been taken again outside a loop, the block that it leaves can often become an if.
    for (bool may_tidy = true; hn_run(o, &hn_legalize_exits_pass, function); may_tidy = false) {
        hn_run(o, &hn_promote_temporaries_pass, function);
        if (may_tidy)
            hn_run(o, &hn_tidy_pass, function);
        prune_anyway(o, function);
    }
    if (o->m->is_specialized)
        hn_check_frozen_code(o->m, function);
    hn_run(o, &hn_legalize_operands_pass, function);
}

static void refuse_intrinsics(const Module *m) {
    for (uint32_t i = 0; i < m->functions.count; i++)
        FOR_EACH_INST (m, ref, m->functions.items[i])
            if (ir_op(m, ref) == OP_INTRINSIC)
                hn_fail(m->arena.failure, HONE_ERROR_USAGE, "the intrinsic '%s' cannot be written as SPIR-V",
                        intrinsic_name(ir_at(m, ref)));
}

void hn_legalize(Optimizer *o) {
    if (o->m->has_intrinsics)
        refuse_intrinsics(o->m);
    o->disabled = EVERY_OPTION;
    o->has_long_vectors = o->m->has_long_vectors && !o->m->declares_long_vectors;
    for (uint32_t i = 0; i < o->m->functions.count; i++)
        legalize_function(o, o->m->functions.items[i]);
    if (o->has_long_vectors)
        hn_run_everywhere(o, &hn_long_vectors_to_arrays_pass);
}
