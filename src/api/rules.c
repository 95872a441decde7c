// The calls of <hone/rules.h>. Each change compiles the set again, so that using it never has to.
#include "hone/rules.h"

#include "api/rule_image.h"
#include "api/targets.h"
#include "base/float_env.h"
#include "opt/rules/cycles.h"

typedef struct Change {
    hone_rules *rules;
    void (*apply)(const struct Change *change);
    const char *name, *text;
    size_t size;
    const hone_rule_file *files;
    size_t file_count;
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
    *made = (hone_rules){
        .arena = {.allocator = chosen}, .tables = {.allocator = chosen}, .ops = {.arena = &made->arena}};
    made->set = hn_rule_set(&made->ops);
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
    rules->cycles = (Names){0};
    hn_arena_reset(&rules->tables);
    for (uint32_t i = 0; i < rules->set.passes.count; i++) {
        const char *name = rules->set.passes.items[i];
        RuleList list = hn_rules_of_pass(&rules->tables, &rules->set, name, &rules->enabled);
        MatchArrays arrays = hn_match_compile(&rules->tables, rules->set.ops, list, TREE_ROOMY);
        UserPass pass = {name, hn_match_table(&arrays),
                         hn_find_in_names(&rules->set.single_passes, name) != NULL};
        VECTOR_PUSH(&rules->tables, rules->passes, pass);
        hn_find_cycles(&rules->tables, &rules->set, list, &pass.table, &rules->cycles);
    }
}

static void apply_change(Failure *failure, void *context) {
    const Change *change = context;
    if (!change->rules || !change->name || (!change->text && change->size) ||
        (!change->files && change->file_count))
        hn_fail(failure, HONE_ERROR_USAGE, "the rules, a name or the text is NULL");
    change->rules->arena.failure = change->rules->tables.failure = failure;
    change->apply(change);
    if (change->rules->image)
        hn_image_apply_options(change->rules);
    else
        compile_passes(change->rules);
}

static hone_status make_change(Change change, hone_message *message) {
    FloatEnv saved;
    float_env_enter(&saved);
    hone_status status = hn_try(apply_change, &change, message);
    float_env_leave(&saved);
    return status;
}

static void parse_files(RuleSet *set, const hone_rule_file *files, size_t count) {
    for (const hone_rule_file *file = files; count > 0; file++, count--)
        (file->is_ops ? hn_add_ops : hn_rules_parse)(set, file->name, file->text ? file->text : "",
                                                     file->size);
}

// Compiled tables cannot be added to, so a set that has them goes back to their text first.
static RuleSet *open_set(hone_rules *rules) {
    if (rules->image) {
        size_t count;
        const hone_rule_file *files = hn_image_files(rules, &count);
        rules->image = NULL;
        rules->set.ops = &hn_builtin_ops;
        parse_files(&rules->set, files, count);
    }
    return &rules->set;
}

static void add_ops(const Change *change) {
    parse_files(open_set(change->rules), &(hone_rule_file){change->name, change->text, change->size, true},
                1);
}

static void add_rules(const Change *change) {
    parse_files(open_set(change->rules), &(hone_rule_file){change->name, change->text, change->size, false},
                1);
}

static void add_target(const Change *change) {
    hn_add_target(open_set(change->rules), change->name, NULL);
}

static void add_compiled(const Change *change) {
    hone_rules *rules = change->rules;
    const RuleSet *set = &rules->set;
    bool is_empty = !rules->image && !rules->ops.table.count && !set->passes.count && !set->options.count;
    if (!is_empty || !hn_image_load(rules, change->text, change->size, change->files, change->file_count))
        parse_files(open_set(rules), change->files, change->file_count);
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
    return make_change((Change){rules, add_ops, name, text, .size = size}, message);
}

hone_status hone_rules_add(hone_rules *rules, const char *name, const char *text, size_t size,
                           hone_message *message) {
    return make_change((Change){rules, add_rules, name, text, .size = size}, message);
}

hone_status hone_rules_add_target(hone_rules *rules, const char *target, hone_message *message) {
    return make_change((Change){rules, add_target, .name = target}, message);
}

hone_status hone_rules_add_compiled(hone_rules *rules, const void *tables, size_t size,
                                    const hone_rule_file *files, size_t file_count, hone_message *message) {
    return make_change((Change){rules, add_compiled, "", tables, size, files, file_count}, message);
}

hone_status hone_rules_enable(hone_rules *rules, const char *option, hone_message *message) {
    return make_change((Change){rules, enable, .name = option}, message);
}

const char *hone_rules_warning(const hone_rules *rules, size_t index) {
    if (!rules)
        return NULL;
    const Names *parsed = &rules->set.warnings;
    if (index < parsed->count)
        return parsed->items[index];
    return index - parsed->count < rules->cycles.count ? rules->cycles.items[index - parsed->count] : NULL;
}
