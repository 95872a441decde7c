// Opcodes and their values as people write them, for `hone eval` and `hone ops`. Errors unwind through the
// arena.
#ifndef HONE_CLI_OP_VALUES_H
#define HONE_CLI_OP_VALUES_H

#include "base/text.h"
#include "lang/op_set.h"

// An opcode with constant sources.
typedef struct OpCall {
    const OpInfo *op;
    unsigned bits, mode;
    unsigned source_count, lengths[MAX_SOURCES];
    uint64_t sources[MAX_SOURCES][MAX_COMPONENTS];
} OpCall;

// Runs `work` on a set that holds the built-in opcodes and those of `op_files`, which ends with NULL.
// Reports any error, and returns the exit status.
int hn_with_op_set(char *const *op_files, void (*work)(const OpSet *set, void *context), void *context);

// Fails, with a suggestion, if there is no such opcode.
unsigned hn_op_named(const OpSet *set, Arena *arena, const char *name);

// 32 if the opcode has that width.
unsigned hn_usual_width(const OpInfo *op);

void hn_call_start(Arena *arena, OpCall *call, const OpInfo *op, uint64_t bits, unsigned mode);

// Adds the sources in `text`: spaces part them, and commas their components. With `raw`, each is bare hex.
void hn_call_add_sources(Arena *arena, OpCall *call, const char *text, bool raw);

// Folds the call, with scalars broadcast, and returns the number of components.
unsigned hn_call_fold(Arena *arena, OpCall *call, uint64_t result[MAX_COMPONENTS]);

// One component as a value, as in "1.5". `base` is a BaseType.
void hn_put_value(Text *out, unsigned base, unsigned bits, uint64_t value);

// The folded call as values and then bits, as in "1.5 (0x3fc00000)".
const char *hn_call_answer(Arena *arena, OpCall *call);

#endif
