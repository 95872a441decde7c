// The pass is run, by the real matcher, on an instance of each rule's own pattern. So a cycle that is named
// is sure to happen to some shader. One that needs particular constants, or facts about a value, may be
// missed; the rewriter still stops it when it meets it.
#include "opt/rules/cycles.h"

#include "base/float_bits.h"
#include "opt/rules/pattern_instance.h"
#include "opt/rules/rewrite.h"

enum { MOST_WIDTH_CHOICES = 16 };

// What a `#` variable is tried as: a power of two, and a number that is none.
static const uint8_t constants[] = {2, 3};

typedef struct Trial {
    const Arena *arena;
    const OpTable *ops;
    const MatchTable *table;
    unsigned constant;
    Program program;
} Trial;

static void run_trial(Failure *failure, void *context) {
    Trial *trial = context;
    Program *p = &trial->program;
    const Rule *rule = p->rule;
    hn_program_start(p, failure, &trial->arena->allocator);
    p->m->ops = trial->ops;
    for (unsigned i = 0; i < rule->variable_count; i++) {
        const RuleVariable *variable = &rule->variables[i];
        if (!variable->constant)
            continue;
        unsigned bits = p->widths[variable->width];
        uint64_t value = variable->base == BASE_FLOAT  ? hn_float_from_double(trial->constant, bits, false)
                         : variable->base == BASE_BOOL ? UINT64_MAX
                                                       : trial->constant;
        p->variables[i] = hn_program_splat(
            p->m, hn_program_type(p, variable->base, variable->width, variable->components), value);
    }
    hn_program_term(p, rule->pattern,
                    hn_rule_gives_float(trial->ops, rule) ? BASE_FLOAT : rule->pattern->base);
    const MatchTable *builtin = strcmp(rule->pass, "spirv") == 0 ? &hn_spirv_table : NULL;
    hn_rewrite_until_done(hn_lowering_rewriter(p->m, trial->table, builtin, NULL), p->function,
                          p->m->inst_count);
}

// If so, `message` names the rules.
static bool never_stops(Trial trial, hone_message *message) {
    hone_status status = hn_try(run_trial, &trial, message);
    hn_module_destroy(trial.program.m);
    if (status == HONE_ERROR_OUT_OF_MEMORY)
        hn_fail(trial.arena->failure, status, "%s", message->text);
    return status == HONE_ERROR_USAGE;
}

static bool has_constant(const Rule *rule) {
    for (unsigned i = 0; i < rule->variable_count; i++)
        if (rule->variables[i].constant)
            return true;
    return false;
}

static bool leads_to_cycle(Trial trial, const Rule *rule, hone_message *message) {
    trial.program = (Program){.rule = rule, .lanes = 1, .sign = BASE_UINT};
    trial.program.flags = rule->gives_in_domain ? FLAG_PERMISSIONS : EVERY_FLAG;
    for (uint32_t choice = 0; choice < MIN(hn_rule_case_count(rule), MOST_WIDTH_CHOICES); choice++) {
        hn_rule_case(rule, choice, trial.program.widths);
        for (size_t i = 0; i < (has_constant(rule) ? COUNT_OF(constants) : 1); i++) {
            trial.constant = constants[i];
            if (never_stops(trial, message))
                return true;
        }
    }
    return false;
}

void hn_find_cycles(Arena *arena, const RuleSet *set, RuleList rules, const MatchTable *table,
                    Names *warnings) {
    for (uint32_t i = 0; i < rules.count; i++) {
        const Rule *rule = rules.items[i];
        hone_message message;
        if (rule->from_target || hn_find_in_names(&set->single_passes, rule->pass) ||
            !leads_to_cycle((Trial){.arena = arena, .ops = set->ops, .table = table}, rule, &message))
            continue;
        bool is_named = false;
        for (uint32_t j = 0; j < warnings->count && !is_named; j++) {
            const char *found = strstr(warnings->items[j], message.text);
            is_named = found && (!found[strlen(message.text)] || found[strlen(message.text)] == ';');
        }
        if (is_named)
            continue;
        Text warning = {.arena = arena};
        hn_text_printf(&warning, "%s:%u:%u: warning: %s", rule->file, rule->line, rule->column, message.text);
        if (strcmp(rule->pass, "simplify") != 0 && strcmp(rule->pass, "spirv") != 0)
            hn_text_printf(&warning, "; `pass %s once` would apply the pass once", rule->pass);
        VECTOR_PUSH(arena, *warnings, text_string(&warning));
    }
}
