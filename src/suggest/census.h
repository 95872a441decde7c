// Counts the small expressions in shaders.
#ifndef HONE_SUGGEST_CENSUS_H
#define HONE_SUGGEST_CENSUS_H

#include "hone/hone.h"
#include "suggest/expression.h"

typedef struct Tally {
    Expression expression;
    uint64_t count;
} Tally;

// Start with `Census census = {.arena = arena}`.
typedef struct Census {
    Arena *arena;
    VECTOR(Tally *) tallies;
    Tally **table; // open addressing
    uint32_t table_size;
} Census;

void hn_census_add(Census *census, const hone_module *module);

// Puts the commonest first.
void hn_census_sort(Census *census);

#endif
