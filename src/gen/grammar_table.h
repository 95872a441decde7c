// ir/grammar.txt in memory. That file explains its own format.
#ifndef HONE_GEN_GRAMMAR_TABLE_H
#define HONE_GEN_GRAMMAR_TABLE_H

#include "gen/generate.h"

typedef VECTOR(const char *) WordList;

typedef struct RowOperand {
    const char *kind;
    char quantifier; // '?', '*' or 0
} RowOperand;

// An instruction or an enumerant.
typedef struct Row {
    unsigned line;
    uint32_t number;
    WordList names;             // the usual one first
    const char *place, *effect; // of an instruction
    bool has_type, has_result;
    VECTOR(RowOperand) operands; // the others
} Row;

typedef VECTOR(Row) Rows; // sorted by number

typedef struct EnumerationRows {
    const char *name;
    uint32_t set;
    bool is_mask;
    Rows rows;
} EnumerationRows;

typedef struct InstructionSet {
    const char *prefix, *table;
    Rows rows;
} InstructionSet;

enum { CORE_SET = 0 };

typedef struct GrammarTable {
    Arena *arena;
    const char *path;
    uint32_t major, minor, revision;
    VECTOR(InstructionSet) sets;
    VECTOR(EnumerationRows) enumerations; // of all the sets
} GrammarTable;

// Reads the generator's one input.
GrammarTable read_grammar_table(Generator *g);

_Noreturn void fail_in_table(const GrammarTable *table, unsigned line, const char *complaint,
                             const char *word);

static inline bool is(const char *text, const char *other) {
    return strcmp(text, other) == 0;
}

#endif
