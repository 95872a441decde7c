// The built-in targets, which `use NAME` and hone_rules_add_target add to a set of rules.
#ifndef HONE_API_TARGETS_H
#define HONE_API_TARGETS_H

#include "lang/rule.h"

// An empty set of rules, to which targets can be added. `ops` is empty but for its arena, or else holds the
// built-in opcodes and perhaps more.
RuleSet hn_rule_set(OpSet *ops);

// Adds the text of an .ops file to such a set.
void hn_add_ops(RuleSet *set, const char *file, const char *text, size_t size);

// Adds rules/targets/NAME.ops, if there is one, and NAME.rules, unless the set has them. `at` is the place
// that asks for it, or NULL.
void hn_add_target(RuleSet *set, const char *name, const Location *at);

void hn_add_every_target(RuleSet *set);

#endif
