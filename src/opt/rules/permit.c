// The user's say over which rules fire: the list of disabled rules, and the callback that is asked about each
// change. A rule that is refused is as if it were not there, so the next that matches has its turn.
//
// The list is text, and is read again for each rule that has matched. That is slow only for those who use it.
#include <stdio.h>

#include "opt/rules/match.h"
#include "opt/rules/rewrite.h"
#include "opt/rules/user_rules.h"

// One line of the list, without its end.
typedef struct RuleName {
    const char *start, *end;
} RuleName;

static const char rule_name_blanks[] = " \t\r\n";

static bool next_rule_name(const char **list, RuleName *name) {
    name->start = *list + strspn(*list, rule_name_blanks);
    *list = name->end = name->start + strcspn(name->start, "\n");
    while (name->end > name->start && strchr(rule_name_blanks, name->end[-1]))
        name->end--;
    return name->end > name->start;
}

// Blanks do not count.
static bool spells_rule(RuleName name, const char *text) {
    for (const char *c = name.start; c < name.end; c++) {
        text += strspn(text, rule_name_blanks);
        if (!strchr(rule_name_blanks, *c) && *c != *text++)
            return false;
    }
    return !*text;
}

// FILE:LINE, where FILE may leave out the first folders of the path.
static bool locates_rule(RuleName name, const char *file, unsigned line) {
    char suffix[sizeof ":4294967295"];
    size_t suffix_length = (size_t)snprintf(suffix, sizeof suffix, ":%u", line);
    size_t length = (size_t)(name.end - name.start);
    if (length <= suffix_length || memcmp(name.end - suffix_length, suffix, suffix_length) != 0)
        return false;
    length -= suffix_length;
    if (length > strlen(file))
        return false;
    const char *tail = file + strlen(file) - length;
    return memcmp(tail, name.start, length) == 0 && (tail == file || tail[-1] == '/' || tail[-1] == '\\');
}

static bool names_rule(RuleName name, const MatchTable *table, const MatchRule *rule) {
    return spells_rule(name, table->strings + rule->text) ||
           locates_rule(name, table->strings + rule->file, rule->line);
}

static bool names_rule_in(RuleName name, const MatchTable *table) {
    for (uint32_t i = 0; i < table->rule_count; i++)
        if (names_rule(name, table, &table->rules[i]))
            return true;
    return false;
}

void hn_check_disabled_rules(const Module *m, const hone_options *options) {
    const hone_rules *rules = options->rules;
    RuleName name;
    for (const char *list = options->disabled_rules; next_rule_name(&list, &name);) {
        bool is_known = names_rule_in(name, &hn_simplify_table);
        for (uint32_t i = 0; !is_known && rules && i < rules->passes.count; i++)
            is_known = strcmp(rules->passes.items[i].name, "spirv") != 0 &&
                       names_rule_in(name, &rules->passes.items[i].table);
        if (!is_known)
            hn_fail(m->arena.failure, HONE_ERROR_USAGE,
                    "no rule '%.*s' can be disabled; give its FILE:LINE or its text, as a trace shows them",
                    (int)MIN(name.end - name.start, 200), name.start);
    }
}

bool hn_user_permits_rule(const Matcher *matcher) {
    const hone_options *options = matcher->user_say;
    const MatchTable *table = matcher->table;
    const MatchRule *rule = matcher->rule;
    RuleName name;
    for (const char *list = options->disabled_rules; list && next_rule_name(&list, &name);)
        if (names_rule(name, table, rule))
            return false;
    hone_change change = {.pass = matcher->purpose == TO_SIMPLIFY ? "rules" : "lower",
                          .rule = table->strings + rule->text,
                          .file = table->strings + rule->file,
                          .line = rule->line};
    return !options->on_change || options->on_change(options->user, &change);
}
