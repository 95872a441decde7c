// `hone rules --emit-c`: rules as C for a driver to compile in.
#ifndef HONE_CLI_RULES_EMIT_H
#define HONE_CLI_RULES_EMIT_H

#include "lang/rule.h"

// Prints a function that adds the set to a hone_rules. The set was read from these files; each list ends with
// NULL. False, with a complaint, if one cannot be read.
bool hn_emit_rules(const RuleSet *set, const char *function, char *const *op_files, char *const *rule_files);

#endif
