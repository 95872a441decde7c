// Reads the rules that `hone rules` and `hone prove` are given.
#ifndef HONE_CLI_RULE_FILES_H
#define HONE_CLI_RULE_FILES_H

#include "lang/rule.h"

// `paths` ends with NULL; if it is empty, the built-in rules are read, every target's included. The set gets
// its own copy of `ops`, to which targets add. Warnings go to standard error. False, with a complaint, if a
// file cannot be read.
bool hn_read_rule_files(RuleSet *set, const OpSet *ops, char *const *paths);

// Leaves only the rules that stand in the files, without those of the targets that they use.
void hn_drop_target_rules(RuleSet *set);

#endif
