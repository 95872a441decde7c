// See cli/rule_files.h.
#include "cli/rule_files.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/targets.h"
#include "cli/files.h"
#include "opt/rules/cycles.h"

// With every option off, as they are until someone turns them on.
static void warn_of_cycles(RuleSet *set) {
    for (uint32_t i = 0; i < set->passes.count; i++) {
        RuleList rules = hn_rules_of_pass(set->arena, set, set->passes.items[i], &(Names){0});
        MatchArrays arrays = hn_match_compile(set->arena, set->ops, rules, TREE_COMPACT);
        MatchTable table = hn_match_table(&arrays);
        hn_find_cycles(set->arena, set, rules, &table, &set->warnings);
    }
}

static bool parse_files(RuleSet *set, char *const *paths) {
    for (; *paths; paths++) {
        size_t size;
        char *bytes = hn_read_file(*paths, &size);
        if (!bytes)
            return false;
        const char *text = hn_arena_string(set->arena, bytes, size);
        free(bytes);
        hn_rules_parse(set, hn_input_name(*paths), text, size);
    }
    warn_of_cycles(set);
    for (uint32_t i = 0; i < set->warnings.count; i++)
        fprintf(stderr, "%s\n", set->warnings.items[i]);
    return true;
}

bool hn_read_rule_files(RuleSet *set, const OpSet *ops, char *const *paths) {
    OpSet *own = ARENA_RAW(ops->arena, OpSet, 1);
    *own = *paths ? *ops : (OpSet){.arena = ops->arena};
    *set = hn_rule_set(own);
    if (*paths)
        return parse_files(set, paths);
    hn_op_set_add_builtin(own);
    for (const RuleFile *file = hn_rule_files; file->path; file++)
        hn_rules_parse(set, file->path, file->text, file->size);
    hn_add_every_target(set);
    return true;
}

void hn_drop_target_rules(RuleSet *set) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < set->rules.count; i++)
        if (!set->rules.items[i].from_target)
            set->rules.items[kept++] = set->rules.items[i];
    set->rules.count = kept;
}
