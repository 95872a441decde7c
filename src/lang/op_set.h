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
    unsigned widths; // of the opcode's, those at which Vulkan has the instruction; 0 if the opcode has none
    Location at;
} SpirvForm;

typedef struct Expr Expr;

// A function that meanings may call.
typedef struct Helper {
    const char *name, *description, *text;
    uint32_t parameter_count;
    uint32_t earlier_ops; // how many opcodes were declared before it
    const Expr *body;
} Helper;

typedef struct OpExample {
    const char *sources; // as `hone eval` takes them
    Location at;
} OpExample;

typedef struct OpEntry {
    Location at;
    const char *description; // `[fmul]` refers to an opcode, and `code` stands in backticks
    const char *source_names[MAX_SOURCES];
    VECTOR(SpirvForm) forms;
    VECTOR(OpExample) examples;
    const Expr *meaning;
    const Expr *conditions[CONDITION_COUNT]; // NULL where it always holds
    const char *meaning_text, *condition_texts[CONDITION_COUNT];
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

typedef struct OpFile {
    const char *name; // NULL ends a list
    const unsigned char *text;
    size_t size;
} OpFile;

// What hn_op_set_add_builtin does, given the files that `table` was generated from.
void hn_op_set_restore(OpSet *set, const OpFile *files, const OpTable *table);

// Adds a file's opcodes, checked at every width and folded by their meanings. `text` is not kept.
// Needs the default floating-point environment.
void hn_op_set_parse(OpSet *set, const char *file, const char *text, size_t size);

// The meaning at a legal width, or at 0 if the opcode has none. It is built in `arena` and `set` is only
// read, so threads may share a set.
const Meaning *hn_op_meaning(const OpSet *set, Arena *arena, unsigned op, unsigned bits);

// "; did you mean 'fadd'?", or "".
const char *hn_op_suggestion(const OpTable *table, Arena *arena, const char *name);

// The words of the language.

typedef struct OpPropertyName {
    char name[12];
    uint16_t flag; // 0 ends the list
} OpPropertyName;

extern const OpPropertyName hn_op_property_names[]; // those that an entry states

const char *hn_base_type_name(unsigned base);
const char *hn_condition_word(unsigned condition);

// As in "float32[3]".
const char *hn_op_type_text(Arena *arena, OpType type);

#endif
