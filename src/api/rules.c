// The calls of <hone/rules.h>. Each change compiles the set again, so that using it never has to.
#include "hone/rules.h"

#include "base/float_env.h"
#include "opt/rules/user_rules.h"

typedef struct Change {
    hone_rules *rules;
    void (*apply)(const struct Change *change);
    const char *name, *text;
    size_t size;
} Change;

hone_status hone_rules_create(const hone_allocator *allocator, hone_rules **rules, hone_message *message) {
    if (!rules) {
        if (message)
            *message = (hone_message){"the place for the result is NULL"};
        return HONE_ERROR_USAGE;
    }
    hone_allocator chosen = allocator ? *allocator : (hone_allocator){0};
    hone_rules *made = *rules = hn_reallocate(&chosen, NULL, sizeof *made);
    if (message)
        *message = made ? (hone_message){""} : (hone_message){"out of memory"};
    if (!made)
        return HONE_ERROR_OUT_OF_MEMORY;
    *made = (hone_rules){.arena = {.allocator = chosen},
                         .tables = {.allocator = chosen},
                         .ops = {.arena = &made->arena},
                         .set = {.arena = &made->arena, .ops = &hn_builtin_ops}};
    return HONE_OK;
}

void hone_rules_free(hone_rules *rules) {
    if (!rules)
        return;
    hone_allocator allocator = rules->arena.allocator;
    hn_arena_free(&rules->arena);
    hn_arena_free(&rules->tables);
    hn_reallocate(&allocator, rules, 0);
}

static void compile_passes(hone_rules *rules) {
    memset(&rules->passes, 0, sizeof rules->passes);
    hn_arena_reset(&rules->tables);
    for (uint32_t i = 0; i < rules->set.passes.count; i++) {
        const char *name = rules->set.passes.items[i];
        RuleList list = hn_rules_of_pass(&rules->tables, &rules->set, name, &rules->enabled);
        MatchArrays arrays = hn_match_compile(&rules->tables, rules->set.ops, list, TREE_ROOMY);
        VECTOR_PUSH(&rules->tables, rules->passes, (UserPass){name, hn_match_table(&arrays)});
    }
}

static void apply_change(Failure *failure, void *context) {
    const Change *change = context;
    if (!change->rules || !change->name || (!change->text && change->size))
        hn_fail(failure, HONE_ERROR_USAGE, "the rules, a name or the text is NULL");
    change->rules->arena.failure = change->rules->tables.failure = failure;
    change->apply(change);
    compile_passes(change->rules);
}

static hone_status make_change(Change change, hone_message *message) {
    fenv_t saved;
    float_env_enter(&saved);
    hone_status status = hn_try(apply_change, &change, message);
    float_env_leave(&saved);
    return status;
}

static void add_ops(const Change *change) {
    hone_rules *rules = change->rules;
    if (rules->ops.table.count == 0)
        hn_op_set_add_builtin(&rules->ops);
    hn_op_set_parse(&rules->ops, change->name, change->text ? change->text : "", change->size);
    rules->set.ops = &rules->ops.table;
}

static void add_rules(const Change *change) {
    hn_rules_parse(&change->rules->set, change->name, change->text ? change->text : "", change->size);
}

static void add_target(const Change *change) {
    Arena *arena = &change->rules->arena;
    Text known = {.arena = arena};
    for (const RuleFile *file = hn_target_files; file->path; file++) {
        const char *base_name = strrchr(file->path, '/') + 1;
        const char *target = hn_arena_string(arena, base_name, strcspn(base_name, "."));
        if (strcmp(target, change->name) == 0) {
            hn_rules_parse(&change->rules->set, file->path, file->text, file->size);
            return;
        }
        hn_text_printf(&known, "%s%s", known.chars.count ? ", " : "", target);
    }
    hn_fail(arena->failure, HONE_ERROR_USAGE, "there is no target '%s'; the targets are: %s", change->name,
            text_string(&known));
}

static void enable(const Change *change) {
    hone_rules *rules = change->rules;
    const char *option = hn_find_in_names(&rules->set.options, change->name);
    if (!option) {
        Suggestion suggestion = {.word = change->name};
        for (uint32_t i = 0; i < rules->set.options.count; i++)
            hn_suggest(&suggestion, rules->set.options.items[i]);
        hn_fail(rules->arena.failure, HONE_ERROR_USAGE, "the rules declare no option '%s'%s", change->name,
                hn_suggestion_text(&rules->arena, &suggestion));
    }
    VECTOR_PUSH(&rules->arena, rules->enabled, option);
}

hone_status hone_rules_add_ops(hone_rules *rules, const char *name, const char *text, size_t size,
                               hone_message *message) {
    return make_change((Change){rules, add_ops, name, text, size}, message);
}

hone_status hone_rules_add(hone_rules *rules, const char *name, const char *text, size_t size,
                           hone_message *message) {
    return make_change((Change){rules, add_rules, name, text, size}, message);
}

hone_status hone_rules_add_target(hone_rules *rules, const char *target, hone_message *message) {
    return make_change((Change){rules, add_target, target, NULL, 0}, message);
}

hone_status hone_rules_enable(hone_rules *rules, const char *option, hone_message *message) {
    return make_change((Change){rules, enable, option, NULL, 0}, message);
}

const char *hone_rules_warning(const hone_rules *rules, size_t index) {
    return rules && index < rules->set.warnings.count ? rules->set.warnings.items[index] : NULL;
}
