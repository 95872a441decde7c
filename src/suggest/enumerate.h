// Finds terms that seem to equal an expression and have fewer instructions than it frees.
#ifndef HONE_SUGGEST_ENUMERATE_H
#define HONE_SUGGEST_ENUMERATE_H

#include "suggest/expression.h"

// Gets the text of each term that agrees with the expression on samples, the cheapest first. Returns true to
// end the search.
typedef bool TermJudge(const char *term, void *context);

void hn_enumerate_equals(Arena *arena, const Expression *expression, TermJudge *judge, void *context);

#endif
