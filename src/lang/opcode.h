// What the rest of hone knows of an ALU opcode: its signature, its properties and how to fold it. The
// built-in table is generated from ops/; a user's opcodes follow the built-in ones in a table of their own.
#ifndef HONE_LANG_OPCODE_H
#define HONE_LANG_OPCODE_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_COMPONENTS = 16, MAX_SOURCES = 16, MAX_OPS = 4096 };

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
    OP_USES_LIBM = 1 << 7, // so the last bits of its result are the C library's
};

enum { FOLD_ROUND_TOWARD_ZERO = 1 << 0, FOLD_FLUSH_TO_ZERO = 1 << 1, FOLD_EVERY_MODE = (1 << 2) - 1 };

enum { WIDTH_COUNT = 5 };

typedef struct OpInfo OpInfo;
typedef struct Meaning Meaning; // see lang/meaning.h

// See hn_fold.
typedef void Folder(const OpInfo *op, unsigned bits, unsigned components, unsigned mode,
                    const uint64_t *const sources[], uint64_t *result);

struct OpInfo {
    const char *name;
    Folder *fold;
    const Meaning *const *meanings; // by width_index; NULL for a built-in opcode
    uint16_t properties;
    uint8_t widths; // the legal widths ORed together: 1 | 8 | 16 | 32 | 64; 0 if no type is unsized
    uint8_t source_count;
    OpType result;
    OpType sources[MAX_SOURCES];
};

// An opcode's name, or an older name for it.
typedef struct OpName {
    const char *name;
    uint32_t op;
} OpName;

typedef struct OpTable {
    const OpInfo *ops; // indexed by the ALU_ enumerators of "generated/alu_ops.h"
    uint32_t count;
    const OpName *names; // sorted
    uint32_t name_count;
} OpTable;

extern const OpTable hn_builtin_ops;

// The index of the opcode, or -1.
int hn_op_find(const OpTable *table, const char *name);

// Each component is the value's bits, zero-extended; true is all ones at its width. `bits` is the width of
// the unsized types and `components` the length of the per-component ones. The floating-point environment
// must be the default one: see base/float_env.h.
// `result` must not overlap a source.
static inline void hn_fold(const OpInfo *op, unsigned bits, unsigned components, unsigned mode,
                           const uint64_t *const sources[], uint64_t *result) {
    op->fold(op, bits, components, mode, sources, result);
}

// 0 for a width of 0 or 1, then 1 to 4 for 8 to 64.
static inline unsigned width_index(unsigned bits) {
    return (unsigned)(bits >= 8) + (bits >= 16) + (bits >= 32) + (bits >= 64);
}

// The legal width after `bits`, or -1. Start from -1. An opcode with no unsized type has the one width 0.
static inline int op_next_width(const OpInfo *op, int bits) {
    if (!op->widths)
        return bits < 0 ? 0 : -1;
    for (int next = bits < 1 ? 1 : bits * 2; next <= 64; next *= 2)
        if (op->widths & next)
            return next;
    return -1;
}

static inline bool base_type_has_width(unsigned base, uint64_t bits) {
    if (bits == 16 || bits == 32)
        return true;
    return bits == 64 ? base != BASE_BOOL : (bits == 1 || bits == 8) && base != BASE_FLOAT;
}

static inline unsigned op_type_bits(OpType type, unsigned bits) {
    return type.bits ? type.bits : bits;
}

#endif
