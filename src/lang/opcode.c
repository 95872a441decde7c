#include "lang/opcode.h"

#include <stdlib.h>

#include "lang/op_set.h"

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, ((const OpName *)entry)->name);
}

int hn_op_find(const OpTable *table, const char *name) {
    if (!table->name_count)
        return -1;
    const OpName *found = bsearch(name, table->names, table->name_count, sizeof(OpName), compare_name);
    return found ? (int)found->op : -1;
}

const char *hn_op_suggestion(const OpTable *table, Arena *arena, const char *name) {
    Suggestion suggestion = {.word = name};
    for (uint32_t i = 0; i < table->count; i++)
        hn_suggest(&suggestion, table->ops[i].name);
    return hn_suggestion_text(arena, &suggestion);
}
