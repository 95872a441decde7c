// `hone rules --suggest`: rules that would make a folder of shaders smaller.
#ifndef HONE_CLI_RULES_SUGGEST_H
#define HONE_CLI_RULES_SUGGEST_H

#include "lang/op_set.h"

// Prints them as a rule file, after looking at so many of the commonest expressions. False, with a
// complaint, if there is no solver or a module is left out.
bool hn_suggest_rules(const OpSet *ops, const char *folder, uint32_t most_expressions);

#endif
