// Finds, as rules are loaded, those that would never stop rewriting.
#ifndef HONE_OPT_RULES_CYCLES_H
#define HONE_OPT_RULES_CYCLES_H

#include "lang/match_table.h"

// Adds a warning that names the rules of each cycle that it finds. `table` is compiled from `rules`, which
// are those of one pass of `set`. The warnings are kept in `arena`.
void hn_find_cycles(Arena *arena, const RuleSet *set, RuleList rules, const MatchTable *table,
                    Names *warnings);

#endif
