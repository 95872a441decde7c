// Looking opcodes up in their table. See lang/opcode.h.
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

const OpPropertyName hn_op_property_names[] = {
    {"commutative", OP_COMMUTATIVE},
    {"associative", OP_ASSOCIATIVE},
    {"selection", OP_SELECTION},
    {"moves_bits", OP_MOVES_BITS},
    {"", 0},
};

const char *hn_base_type_name(unsigned base) {
    static const char names[][6] = {"bool", "int", "uint", "float"};
    return names[base];
}

const char *hn_condition_word(unsigned condition) {
    static const char words[CONDITION_COUNT][12] = {"unspecified", "poison", "undefined"};
    return words[condition];
}

const char *hn_op_type_text(Arena *arena, OpType type) {
    Text text = {.arena = arena};
    text_puts(&text, hn_base_type_name(type.base));
    if (type.bits)
        hn_text_printf(&text, "%u", type.bits);
    if (type.components)
        hn_text_printf(&text, "[%u]", type.components);
    return text_string(&text);
}
