// The folder is optimised twice: once to count the expressions that are left, and again with the rules that
// were found for them. So the counts are of real firings, and a rule that a simpler one makes needless is
// not listed.
#include "cli/rules_suggest.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/files.h"
#include "cli/folders.h"
#include "cli/solvers.h"
#include "hone/rules.h"
#include "suggest/census.h"
#include "suggest/suggest.h"

enum { SOLVER_SECONDS = 1 };

static const char rule_file[] = "the suggested rules";

typedef struct FoundRule {
    const char *text;
    uint32_t rank; // the simplest and most general are tried first
    uint32_t place;
    size_t firings, shaders, last_shader;
} FoundRule;

typedef struct Survey {
    Arena arena, scratch;
    FilePairs modules;
    uint32_t most_expressions;
    Stalls stalls;
    Prover prover;
    hone_rules *rules;
    hone_module *module;
    Census census;
    VECTOR(FoundRule) found;
    size_t shader; // counted from 1
    size_t bytes_before, bytes_after;
} Survey;

// Leaves the module in `s`, and returns its size. One that fails is left out from then on.
static size_t optimize(Survey *s, char **path, const hone_options *options) {
    size_t size = 0;
    char *bytes = *path ? hn_read_file(*path, &size) : NULL;
    hone_message message;
    hone_buffer out = {0};
    hone_module_free(s->module);
    s->module = NULL;
    if (bytes &&
        (hone_module_read(bytes, size, options, &s->module, &message) ||
         hone_module_optimize(s->module, options, &message) || hone_module_write(s->module, &out, &message)))
        hn_complain("%s: %s", *path, message.text);
    free(bytes);
    size = out.size;
    hone_buffer_free(&out);
    if (*path && !size) {
        s->modules.failed++;
        free(*path);
        *path = NULL;
    }
    return size;
}

static uint32_t rank_of(const Expression *expression) {
    uint32_t rank = 0;
    for (const Part *part = expression->parts; part < expression->parts + expression->part_count; part++)
        rank += part->kind == PART_OPCODE ? 2U * MOST_PARTS + part->is_freed : part->kind == PART_LITERAL;
    return rank;
}

static int by_rank(const void *first, const void *second) {
    const FoundRule *a = first, *b = second;
    return a->rank != b->rank ? (int)a->rank - (int)b->rank : (int)a->place - (int)b->place;
}

static int by_firings(const void *first, const void *second) {
    const FoundRule *a = first, *b = second;
    return a->firings != b->firings ? (a->firings < b->firings) - (a->firings > b->firings) : by_rank(a, b);
}

static void find_rules(Survey *s) {
    hn_census_sort(&s->census);
    for (uint32_t i = 0; i < MIN(s->census.tallies.count, s->most_expressions); i++) {
        const Expression *expression = &s->census.tallies.items[i]->expression;
        hn_arena_reset(&s->scratch);
        const char *text = hn_suggest_rule(&s->scratch, &s->prover, expression);
        if (!text)
            continue;
        FoundRule found = {hn_arena_string(&s->arena, text, strlen(text)), rank_of(expression), .place = i};
        VECTOR_PUSH(&s->arena, s->found, found);
    }
}

static void on_rewrite(void *user, const char *file, unsigned line, const char *rule) {
    (void)rule;
    Survey *s = user;
    if (strcmp(file, rule_file) != 0)
        return;
    FoundRule *fired = &s->found.items[line - 1];
    fired->firings++;
    fired->shaders += fired->last_shader != s->shader;
    fired->last_shader = s->shader;
}

static void try_rules(Survey *s) {
    qsort(s->found.items, s->found.count, sizeof *s->found.items, by_rank);
    Text text = {.arena = &s->arena};
    for (uint32_t i = 0; i < s->found.count; i++)
        hn_text_printf(&text, "%s\n", s->found.items[i].text);
    hone_message message;
    if (hone_rules_create(NULL, &s->rules, &message) ||
        hone_rules_add(s->rules, rule_file, text_string(&text), text.chars.count, &message))
        hn_fail(s->arena.failure, HONE_ERROR_INVALID, "%s", message.text);
    hone_options options = HONE_OPTIONS_INIT;
    options.rules = s->rules;
    options.on_rewrite = on_rewrite;
    options.user = s;
    for (s->shader = 1; s->shader <= s->modules.count; s->shader++)
        s->bytes_after += optimize(s, &s->modules.items[s->shader - 1].input, &options);
    qsort(s->found.items, s->found.count, sizeof *s->found.items, by_firings);
}

static void survey(Failure *failure, void *context) {
    Survey *s = context;
    s->arena.failure = s->scratch.failure = failure;
    const char *problem;
    s->prover.tools.cache = hn_cache_open(NULL, &problem);
    if (!s->prover.tools.cache)
        hn_fail(failure, HONE_ERROR_OUT_OF_MEMORY, "%s", problem);
    for (size_t i = 0; i < s->modules.count; i++) {
        size_t size = optimize(s, &s->modules.items[i].input, NULL);
        s->bytes_before += size;
        if (size)
            hn_census_add(&s->census, s->module);
    }
    find_rules(s);
    if (s->found.count)
        try_rules(s);
    uint32_t listed = 0;
    for (; listed < s->found.count && s->found.items[listed].firings; listed++) {
        const FoundRule *rule = &s->found.items[listed];
        printf("%s  // %zu time%s in %zu shader%s\n", rule->text, rule->firings,
               rule->firings == 1 ? "" : "s", rule->shaders, rule->shaders == 1 ? "" : "s");
    }
    fprintf(stderr, "%u rule%s from the commonest %u of %u expressions: %zu -> %zu bytes\n", listed,
            listed == 1 ? "" : "s", MIN(s->census.tallies.count, s->most_expressions),
            s->census.tallies.count, s->bytes_before, s->found.count ? s->bytes_after : s->bytes_before);
}

bool hn_suggest_rules(const OpSet *ops, const char *folder, uint32_t most_expressions) {
    Survey s = {.most_expressions = most_expressions, .stalls.lock = LOCK_INIT};
    s.census.arena = &s.arena;
    s.prover = (Prover){ops, {.stalls = &s.stalls, .threads = 1}, SOLVER_SECONDS};
    if (!hn_find_solvers(&s.prover.tools, ops->arena))
        return false;
    s.modules = hn_list_modules(folder);
    hone_message message;
    bool succeeded =
        s.modules.count && (hn_try(survey, &s, &message) == HONE_OK || hn_complain("%s", message.text));
    if (s.prover.tools.cache)
        hn_cache_close(s.prover.tools.cache);
    hone_module_free(s.module);
    hone_rules_free(s.rules);
    hn_free_pairs(&s.modules);
    hn_arena_free(&s.scratch);
    hn_arena_free(&s.arena);
    return succeeded && !s.modules.failed;
}
