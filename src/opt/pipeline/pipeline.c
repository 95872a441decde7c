// The order of the passes. Functions are taken one at a time, callees first, each all the way through.
#include "base/text.h"
#include "opt/analysis/calls.h"
#include "opt/rules/rewrite.h"

enum {
    MAX_ROUNDS = 8,
    // Inlining and unrolling together may add this many instructions, and so many for each that was read.
    GROWTH_ALLOWANCE = 30000,
    GROWTH_FACTOR = 32,
};

static bool lower(Optimizer *o, Ref function) {
    hn_lower_for_target(o->m, function, o->options);
    return true;
}

// Those without a function are parts of another.
static const struct {
    const char *name;
    bool (*run)(Optimizer *o, Ref function);
} passes[PASS_COUNT] = {
    [PASS_INLINE] = {"inline", hn_inline},
    [PASS_LOCALIZE] = {"localize", hn_localize},
    [PASS_SPLIT] = {"split", NULL},
    [PASS_PROMOTE] = {"promote", hn_promote},
    [PASS_SIMPLIFY] = {"simplify", hn_simplify},
    [PASS_RULES] = {"rules", NULL},
    [PASS_MEMORY] = {"memory", NULL},
    [PASS_FLATTEN] = {"flatten", hn_flatten},
    [PASS_UNROLL] = {"unroll", hn_unroll},
    [PASS_NARROW] = {"narrow", hn_narrow},
    [PASS_PRUNE] = {"prune", hn_prune},
    [PASS_TIDY] = {"tidy", hn_tidy},
    [PASS_LOWER] = {"lower", lower},
};

static void announce(const Optimizer *o, const char *name) {
    if (o->options->on_pass)
        o->options->on_pass(o->options->user, name);
}

// Runs a pass even if it is disabled, for `promote` and `prune` then still see to the temporaries.
static bool force(Optimizer *o, Pass pass, Ref function) {
    announce(o, passes[pass].name);
    bool changed = passes[pass].run(o, function);
#ifndef NDEBUG
    hn_ir_validate(o->m, function, passes[pass].name);
#endif
    hn_arena_reset(&o->m->scratch);
    return changed;
}

static bool run(Optimizer *o, Pass pass, Ref function) {
    return is_enabled(o, pass) && force(o, pass, function);
}

static bool improve(Optimizer *o, Ref function) {
    bool changed = force(o, is_enabled(o, PASS_SIMPLIFY) ? PASS_SIMPLIFY : PASS_TIDY, function);
    changed |= force(o, PASS_PRUNE, function);
    Census has = o->census;
    changed |= has.has_gathers && run(o, PASS_NARROW, function);
    changed |= has.has_ifs && run(o, PASS_FLATTEN, function);
    changed |= has.has_promotables && run(o, PASS_PROMOTE, function);
    // Unrolling counts on use counts and sizes, so it waits for the rest to settle.
    return changed || (has.has_loops && run(o, PASS_UNROLL, function));
}

static void optimize_function(Optimizer *o, Ref function) {
    run(o, PASS_INLINE, function);
    run(o, PASS_LOCALIZE, function);
    force(o, PASS_PROMOTE, function);
    for (unsigned round = 1; improve(o, function); round++) {
        if (round == MAX_ROUNDS) {
            force(o, PASS_TIDY, function);
            break;
        }
    }
}

static unsigned parse_disabled(Module *m, const char *list) {
    unsigned disabled = 0;
    while (list && *list) {
        size_t length = strcspn(list, ",");
        unsigned pass = 0;
        while (pass < PASS_TIDY &&
               (strlen(passes[pass].name) != length || strncmp(list, passes[pass].name, length) != 0))
            pass++;
        if (pass == PASS_TIDY) {
            Text names = {.arena = &m->scratch};
            for (unsigned i = 0; i < PASS_TIDY; i++)
                hn_text_printf(&names, "%s%s", i ? ", " : "", passes[i].name);
            hn_fail(m->arena.failure, HONE_ERROR_USAGE, "no pass '%.*s' can be disabled; there are %s",
                    (int)MIN(length, 100), list, text_string(&names));
        }
        disabled |= 1U << pass;
        list += length + (list[length] == ',');
    }
    return disabled;
}

static void optimize_functions(Optimizer *o) {
    Module *m = o->m;
    if (m->functions.count > 1 && o->options->level != HONE_LEVEL_NONE) {
        announce(o, passes[PASS_INLINE].name);
        hn_splice_calls(o);
    }
    for (uint32_t i = 0; i < m->functions.count; i++)
        optimize_function(o, m->functions.items[i]);
    if (o->calls)
        hn_drop_uncalled(o);
    m->is_tidy = true;
}

void hn_finish_reading(Module *m) {
    hn_ir_need_slots(m);
    Optimizer o = housekeeper(m);
    optimize_functions(&o);
}

bool hn_asks_to_specialize(const hone_options *options) {
    return options->flags & HONE_FREEZE_SPEC_CONSTANTS || (options->spec_text && *options->spec_text) ||
           (options->specialization && options->specialization->entry_count);
}

void hn_optimize(Module *m, const hone_options *options) {
    hn_ir_need_slots(m);
    Optimizer o = {.m = m, .options = options, .disabled = parse_disabled(m, options->disabled_passes)};
    o.growth = GROWTH_ALLOWANCE + (size_t)m->inst_count * GROWTH_FACTOR;
    if (options->level == HONE_LEVEL_NONE)
        o.disabled = housekeeper(m).disabled;
    // A copy of a value, or a flag in the way of an exit, would make such a phi a real one.
    if (m->has_unwritable_phis)
        o.disabled |= 1U << PASS_INLINE | 1U << PASS_UNROLL;
    m->translation = (Translation){0};
    if (options->flags & HONE_STRICT_FLOAT)
        m->floats.withheld = FLAG_PERMISSIONS;
    m->trims_interface |= (options->flags & HONE_TRIM_INTERFACE) != 0;
    if (hn_asks_to_specialize(options)) {
        announce(&o, "specialize");
        hn_specialize(m, options);
    }
    if (options->flags & (HONE_STRIP_DEBUG | HONE_STRIP_NONSEMANTIC)) {
        announce(&o, "strip");
        hn_strip(m, options->flags);
    }
    optimize_functions(&o);
    for (uint32_t i = 0; options->rules && i < m->functions.count; i++) {
        force(&o, PASS_LOWER, m->functions.items[i]);
        o.disabled &= ~(1U << PASS_PRUNE);
        force(&o, PASS_PRUNE, m->functions.items[i]);
    }
    announce(&o, NULL);
}
