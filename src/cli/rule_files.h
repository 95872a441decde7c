// Reading the rule files of a command line, for `hone rules` and `hone prove`.
#ifndef HONE_CLI_RULE_FILES_H
#define HONE_CLI_RULE_FILES_H

#include "lang/rule.h"

// `paths` ends with NULL; if it is empty, the built-in rules and targets are read. Warnings are printed.
// False, after a message, if a file cannot be read; a mistake in one unwinds through the set's arena.
bool hn_read_rule_files(RuleSet *set, char *const *paths);

#endif
