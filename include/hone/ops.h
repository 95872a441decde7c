// hone: the table of ALU opcodes, and the constant folder. Neither needs a module.
//
// `rules` adds a user's own opcodes to the table, and may be NULL. An opcode's number is the one that
// hone_opcode gives and hone_alu takes, in a module that has the same rules. It may change between releases.
#ifndef HONE_OPS_H
#define HONE_OPS_H

#include <hone/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { HONE_MAX_SOURCES = 16, HONE_MAX_COMPONENTS = 16 };

// An opcode's properties.
enum {
    HONE_OP_COMMUTATIVE = 1 << 0, // in its first two sources
    HONE_OP_ASSOCIATIVE = 1 << 1,
    HONE_OP_SELECTION = 1 << 2,        // its first source picks one of the others
    HONE_OP_DERIVATIVE = 1 << 3,       // it reads neighbouring pixels
    HONE_OP_MOVES_BITS = 1 << 4,       // its unsized sources are only copied, so they may be floats too
    HONE_OP_MAY_BE_POISON = 1 << 5,    // SPIR-V leaves its result open for some sources,
    HONE_OP_MAY_BE_UNDEFINED = 1 << 6, // or its behaviour
    HONE_OP_APPROXIMATE = 1 << 7       // the last bits of its folded result are the C library's
};

// In a shape here, 0 bits stand for the instruction's width, and 0 components for its length.
typedef struct hone_op_info {
    const char *name;
    uint32_t properties;
    uint32_t widths; // the legal ones ORed together, of 1, 8, 16, 32 and 64; 0 if every type has its own
    hone_shape result;
    uint32_t source_count;
    hone_shape sources[HONE_MAX_SOURCES];
} hone_op_info;

// The table's opcodes, from index 0; HONE_NONE past the last.
HONE_API uint32_t hone_op_at(const hone_rules *rules, size_t index);

// Finds an ALU opcode, such as "fadd", or one of SPIR-V's, such as "OpLoad". On an error `opcode` is
// HONE_NONE, which no instruction has.
HONE_API hone_status hone_op_find(const hone_rules *rules, const char *name, uint32_t *opcode,
                                  hone_message *message);

// All zeros for a number that is not in the table.
HONE_API hone_op_info hone_op_info_of(const hone_rules *rules, uint32_t opcode);

typedef enum hone_op_part {
    HONE_OP_DESCRIPTION = 0,  // in words
    HONE_OP_SOURCE_NAMES = 1, // joined by commas
    HONE_OP_MEANING = 2       // over those names, as a .ops file writes it
} hone_op_part;

// A part of the opcode's entry, as text.
HONE_API hone_status hone_op_describe(const hone_rules *rules, uint32_t opcode, hone_op_part part,
                                      hone_buffer *out, hone_message *message);

// Float modes, which may be combined.
enum { HONE_ROUND_TO_ZERO = 1 << 0, HONE_FLUSH_TO_ZERO = 1 << 1 };

// Evaluates an opcode. `bits` is the instruction's width, and is ignored if the opcode has no `widths`;
// `components` is its length. Each source, and the result, is an array that holds the bits of each
// component, zero-extended; true is all ones at its width. The result may overlap a source.
HONE_API hone_status hone_op_fold(const hone_rules *rules, uint32_t opcode, uint32_t bits,
                                  uint32_t components, uint32_t mode, const uint64_t *const *sources,
                                  uint64_t *result, hone_message *message);

#ifdef __cplusplus
}
#endif

#endif
