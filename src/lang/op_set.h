// Opcodes as parsed from .ops text: the table, and with it each entry's meaning, description and SPIR-V
// forms. The optimiser needs only an OpTable; the generator, the prover and `hone ops` need this.
#ifndef HONE_LANG_OP_SET_H
#define HONE_LANG_OP_SET_H

#include "lang/lexer.h"
#include "lang/meaning.h"

enum {
    FORM_SWAPPED = 1 << 0, // takes the two sources the other way round; read, never written
    FORM_BOOL = 1 << 1,    // the form at 1 bit
    FORM_TOTAL = 1 << 2,   // has the total meaning, though the opcode has a domain
};

// A SPIR-V instruction whose operands are the opcode's sources.
typedef struct SpirvForm {
    const char *name; // "OpIAdd", or "FMin" if `is_glsl`
    bool is_glsl;     // of GLSL.std.450
    unsigned flags;
    Location at;
} SpirvForm;

typedef struct Expr Expr;
typedef struct Helper Helper;

typedef struct OpEntry {
    Location at;
    const char *description; // `[fmul]` refers to an opcode, and `code` stands in backticks
    const char *source_names[MAX_SOURCES];
    VECTOR(SpirvForm) forms;
    VECTOR(const char *) examples; // sources as `hone eval` takes them
    const Expr *meaning;
    const Expr *conditions[CONDITION_COUNT]; // NULL where it always holds
} OpEntry;

// All zeros but for `arena` is an empty set. Parsing more text moves the table's arrays.
typedef struct OpSet {
    Arena *arena;
    OpTable table;
    VECTOR(OpEntry) entries; // in the table's order
    VECTOR(OpInfo) infos;    // the table's storage
    VECTOR(OpName) names;
    VECTOR(Helper *) helpers;
} OpSet;

// Fills an empty set with the built-in opcodes, at the indices of hn_builtin_ops and with its folders.
// Generated, so the generator cannot call it: there, parse the files of ops/ instead.
void hn_op_set_add_builtin(OpSet *set);

// Adds a file's opcodes, checked at every width and folded by their meanings. `text` is not kept.
// Needs the default floating-point environment.
void hn_op_set_parse(OpSet *set, const char *file, const char *text, size_t size);

// The meaning at a legal width, or at 0 if the opcode has none. It is built in `arena` and `set` is only
// read, so threads may share a set.
const Meaning *hn_op_meaning(const OpSet *set, Arena *arena, unsigned op, unsigned bits);

// "; did you mean 'fadd'?", or "".
const char *hn_op_suggestion(const OpTable *table, Arena *arena, const char *name);

#endif
