// usage: judge_rules FILE.ops FILE
//
// Each line of FILE is a pass's name and a rule. No rule that is `proved` may change a value. Matching is far
// cheaper than proving, so each rule is applied first, and one that changes a value must then not be proved.
//
// Prints a line for each: what became of it, and the rule.
#include <stdio.h>
#include <stdlib.h>

#include "api/targets.h"
#include "cli/files.h"
#include "instance.h"
#include "prove/prove.h"

enum { SOLVER_SECONDS = 10 };

typedef struct Judge {
    char *ops_text, *lines;
    Arena lasting, arena; // the second is emptied for each line
    OpSet ops;
    Meanings meanings;
    Stalls stalls;
    Prover prover;
    const char *line;
    RuleSet set;
} Judge;

static void parse_line(Failure *failure, void *context) {
    Judge *j = context;
    j->arena.failure = failure;
    Text text = {.arena = &j->arena};
    int length = (int)strcspn(j->line, " ");
    hn_text_printf(&text, "pass %.*s\n%s", length, j->line, j->line + length);
    j->set = (RuleSet){.arena = &j->arena, .ops = &j->ops.table};
    hn_rules_parse(&j->set, "random.rules", text_string(&text), text.chars.count);
}

static const char *verdict_on(Judge *j, const Rule *rule) {
    Arena arena = {0};
    Outcome outcome = hn_prove(&j->prover, rule, &arena);
    Verdict verdict = outcome.solver_error ? VERDICT_COUNT : outcome.verdict;
    hn_arena_free(&arena);
    static const char *const names[] = {"UNSOUND", "real",  "approx",   "tested",
                                        "refuted", "error", "NO-SOLVER"};
    return names[verdict];
}

// An unsized conversion makes several rules of a line, of which one is taken.
static void judge_line(Judge *j) {
    Experiment e = {&j->meanings, .harm.arena = &j->arena};
    for (const char *c = j->line; *c; c++)
        e.random = e.random * 31 + (unsigned char)*c;
    e.rule = &j->set.rules.items[e.random % j->set.rules.count];
    RuleList list = {0};
    VECTOR_PUSH(&j->arena, list, e.rule);
    MatchArrays arrays = hn_match_compile(&j->arena, &j->ops.table, list, TREE_ROOMY);
    e.table = hn_match_table(&arrays);
    run_experiment(&e);
    const char *fate = e.is_skipped         ? "SKIPPED"
                       : e.harm.chars.count ? verdict_on(j, e.rule)
                       : e.has_fired        ? "harmless"
                                            : "idle";
    printf("%s %s %s\n", fate, e.rule->pass, e.rule->text);
    if (strcmp(fate, "UNSOUND") == 0)
        printf("    %s\n", text_string(&e.harm));
}

static void judge_all(Failure *failure, void *context) {
    Judge *j = context;
    j->lasting.failure = failure;
    j->meanings.ops = j->prover.ops = &j->ops;
    j->ops.arena = &j->lasting;
    RuleSet set = hn_rule_set(&j->ops);
    hn_add_ops(&set, "random.ops", j->ops_text, strlen(j->ops_text));
    hn_add_every_target(&set);
    for (j->line = strtok(j->lines, "\n"); j->line; j->line = strtok(NULL, "\n")) {
        hn_arena_reset(&j->arena);
        bool is_a_rule = hn_try(parse_line, j, NULL) == HONE_OK && j->set.rules.count;
        j->arena.failure = failure;
        if (is_a_rule)
            judge_line(j);
        else
            printf("ill-formed %s\n", j->line);
    }
}

int main(int argc, char **argv) {
    static Judge j = {.stalls.lock = LOCK_INIT};
    size_t size;
    const char *problem;
    if (argc != 3 || !(j.ops_text = hn_read_file(argv[1], &size)) ||
        !(j.lines = hn_read_file(argv[2], &size)))
        return EXIT_USAGE;
    j.prover = (Prover){.tools = {hn_cache_open(NULL, &problem), {true, true}, &j.stalls, 1},
                        .seconds = SOLVER_SECONDS};
    hone_message message;
    hone_status status = hn_try(judge_all, &j, &message);
    if (status != HONE_OK)
        hn_complain("%s", message.text);
    hn_cache_close(j.prover.tools.cache);
    hn_arena_free(&j.arena);
    hn_arena_free(&j.lasting);
    free(j.ops_text);
    free(j.lines);
    return status != HONE_OK;
}
