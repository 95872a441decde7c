// Finds out which solvers a command can use.
#ifndef HONE_CLI_SOLVERS_H
#define HONE_CLI_SOLVERS_H

#include "prove/decide.h"

// Sets `tools->has_solver`. False, with a complaint, if there is none or one is broken.
bool hn_find_solvers(Tools *tools, Arena *arena);

#endif
