// What the rest of hone knows of an ALU opcode: its signature, its properties and how to fold it. The
// built-in table is generated from ops/; a user's opcodes follow the built-in ones in a table of their own.
#ifndef HONE_LANG_OPCODE_H
#define HONE_LANG_OPCODE_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_COMPONENTS = 16, MAX_SOURCES = 16 };

typedef enum BaseType { BASE_BOOL, BASE_INT, BASE_UINT, BASE_FLOAT } BaseType;

typedef struct OpType {
    uint8_t base;       // BaseType
    uint8_t bits;       // 0: the instruction's width, shared by all its unsized types
    uint8_t components; // 0: the opcode works on each component in turn
} OpType;

enum {
    OP_COMMUTATIVE = 1 << 0, // in the first two sources
    OP_ASSOCIATIVE = 1 << 1,
    OP_SELECTION = 1 << 2,
    OP_DERIVATIVE = 1 << 3,
    OP_MOVES_BITS = 1 << 4,    // its unsized operands are only copied, so they may be floats too
    OP_MAY_BE_POISON = 1 << 5, // outside its SPIR-V domain
    OP_MAY_BE_UNDEFINED = 1 << 6,
};

enum { FOLD_ROUND_TOWARD_ZERO = 1 << 0, FOLD_FLUSH_TO_ZERO = 1 << 1 };

typedef struct OpInfo {
    const char *name;
    uint16_t properties;
    uint8_t widths; // the legal widths ORed together: 1 | 8 | 16 | 32 | 64; 0 if no type is unsized
    uint8_t source_count;
    OpType result;
    OpType sources[MAX_SOURCES];
} OpInfo;

typedef struct OpTable {
    const OpInfo *ops; // indexed by the ALU_ enumerators of "generated/alu_ops.h"
    uint32_t count;
} OpTable;

extern const OpTable hn_builtin_ops;

// The index of the opcode, or -1.
int hn_op_find(const OpTable *table, const char *name);

// Each component is the value's bits, zero-extended; true is all ones at its width. `bits` is the width of
// the unsized types and `components` the length of the per-component ones. The floating-point environment
// must be the default one: see base/float_env.h.
void hn_fold(const OpInfo *op, unsigned bits, unsigned components, unsigned mode,
             const uint64_t *const sources[], uint64_t *result);

#endif
