// Runs a pass: see opt/pass.h. Each function carries the set of properties that are known to hold of it, and
// this is the only place that changes that set.
#include "base/text.h"
#include "ir/annotations.h"
#include "ir/print.h"
#include "opt/flow/flow.h"
#include "opt/pipeline/pipeline.h"
#include "opt/rules/rewrite.h"

static const struct {
    char name[12];
    Option option;
} option_names[] = {
    {"inline", OPTION_INLINE},       {"localize", OPTION_LOCALIZE}, {"split", OPTION_SPLIT},
    {"promote", OPTION_PROMOTE},     {"simplify", OPTION_SIMPLIFY}, {"rules", OPTION_RULES},
    {"memory", OPTION_MEMORY},       {"flatten", OPTION_FLATTEN},   {"unroll", OPTION_UNROLL},
    {"narrow", OPTION_NARROW},       {"prune", OPTION_PRUNE},       {"hoist", OPTION_HOIST},
    {"vectorize", OPTION_VECTORIZE},
};

static Option option_named(Module *m, const char *name, size_t length) {
    Text names = {.arena = &m->scratch};
    for (size_t i = 0; i < COUNT_OF(option_names); i++) {
        if (strlen(option_names[i].name) == length && strncmp(name, option_names[i].name, length) == 0)
            return option_names[i].option;
        hn_text_printf(&names, "%s%s", i ? ", " : "", option_names[i].name);
    }
    hn_fail(m->arena.failure, HONE_ERROR_USAGE, "no pass '%.*s' can be disabled; there are %s",
            (int)MIN(length, 100), name, text_string(&names));
}

Optimizer hn_optimizer(Module *m, const hone_options *options) {
    static const hone_options nothing = {.level = HONE_LEVEL_NONE};
    hn_module_drop_twin(m);
    Optimizer o = {.m = m,
                   .options = options ? options : &nothing,
                   .growth = GROWTH_ALLOWANCE + (size_t)m->inst_count * GROWTH_FACTOR};
    for (const char *list = o.options->disabled_passes; list && *list;) {
        size_t length = strcspn(list, ",");
        o.disabled |= option_named(m, list, length);
        list += length + (list[length] == ',');
    }
    if (o.options->disabled_rules)
        hn_check_disabled_rules(m, o.options);
    o.asks_user = o.options->on_change != NULL;
    if (o.options->level == HONE_LEVEL_NONE)
        o.disabled |= EVERY_OPTION & ~o.options->named_passes;
    // A copy of a value, or a flag in the way of an exit, would make such a phi a real one.
    if (m->has_unwritable_phis)
        o.disabled |= OPTION_INLINE | OPTION_UNROLL;
    return o;
}

static void announce(const Optimizer *o, const char *name) {
    if (o->options->on_pass)
        o->options->on_pass(o->options->user, name);
}

void hn_finish_running(const Optimizer *o) {
    announce(o, NULL);
}

// The Options that the user turns off for this one run of the pass.
static NOINLINE unsigned ask_user(const Optimizer *o, const Pass *pass, Ref function) {
    unsigned at_stake = (pass->option | pass->parts) & ~o->disabled;
    hone_change change = {.pass = pass->name, .function = function ? hn_find_name(o->m, function) : NULL};
    return at_stake && !o->options->on_change(o->options->user, &change) ? at_stake : 0;
}

static NOINLINE void show_ir(const Optimizer *o, const Pass *pass, Ref function) {
    Text text = {.arena = &o->m->scratch};
    hn_print_function(o->m, function, &text);
    o->options->on_ir(o->options->user, pass->name, text_string(&text));
}

static void record(const Optimizer *o, const Pass *pass, Ref function, Outcome outcome) {
    Module *m = o->m;
    if (o->options->on_ir)
        show_ir(o, pass, function);
    uint32_t *properties = &ir_literals(m, function)[FUNCTION_PROPERTIES];
    *properties = (outcome == UNCHANGED ? *properties : *properties & pass->keeps) | pass->ensures;
#ifndef NDEBUG
    hn_ir_validate(m, function, pass->name);
    hn_check_properties(m, function, pass->name);
#endif
    hn_arena_reset(&m->scratch);
}

bool hn_run(Optimizer *o, const Pass *pass, Ref function) {
    Module *m = o->m;
    if (!is_enabled(o, pass->option))
        return pass->when_disabled && hn_run(o, pass->when_disabled, function);
    // Counting is an analysis, so it is done on demand. Any other need is the pipeline's to meet.
    if (pass->needs & IS_COUNTED & ~function_properties(m, function))
        hn_run(o, &hn_count_pass, function);
    if (pass->needs & ~function_properties(m, function))
        hn_fail(m->arena.failure, HONE_ERROR_INTERNAL, "internal error: %s is run before what it needs",
                pass->name);
    if (pass->wants && !(pass->wants & ir_literals(m, function)[FUNCTION_CENSUS])) {
        ir_literals(m, function)[FUNCTION_PROPERTIES] |= pass->ensures;
        return false;
    }
    unsigned declined = o->asks_user ? ask_user(o, pass, function) : 0;
    if (declined & pass->option)
        return pass->when_disabled && hn_run(o, pass->when_disabled, function);
    announce(o, pass->name);
    o->disabled |= declined;
    Outcome outcome = pass->on_function(o, function);
    o->disabled &= ~declined;
    record(o, pass, function, outcome);
    return outcome == UNSETTLED;
}

void hn_run_everywhere(Optimizer *o, const Pass *pass) {
    Module *m = o->m;
    if (pass->on_module) {
        unsigned declined = o->asks_user ? ask_user(o, pass, NO_REF) : 0;
        announce(o, pass->name);
        o->disabled |= declined;
        pass->on_module(o);
        o->disabled &= ~declined;
    }
    for (uint32_t i = 0; i < m->functions.count; i++) {
        if (pass->on_module)
            record(o, pass, m->functions.items[i], CHANGED);
        else
            hn_run(o, pass, m->functions.items[i]);
    }
}
