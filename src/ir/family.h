// Opcodes are sparse, so a switch on one is a run of comparisons, and the processor guesses several of them
// wrong. A walk that meets every instruction switches on its family instead, which is one jump. Families are
// also few enough for a set of them to be one word.
#ifndef HONE_IR_FAMILY_H
#define HONE_IR_FAMILY_H

#include "ir/inst.h"

typedef enum Family {
    FAMILY_OTHER,
    FAMILY_ALU,
    FAMILY_LOAD,
    FAMILY_STORE,
    FAMILY_CHAIN,
    FAMILY_EXTRACT,
    FAMILY_INSERT,
    FAMILY_CONSTRUCT,
    FAMILY_SHUFFLE,
    FAMILY_BITCAST,
    FAMILY_VARIABLE,
    FAMILY_CALL,
    FAMILY_DEBUG,
    FAMILY_IF,
    FAMILY_SWITCH,
    FAMILY_LOOP,
    FAMILY_BLOCK,
    FAMILY_ARM,
    FAMILY_END,
    FAMILY_PHI,
    FAMILY_EXIT,
    FAMILY_COUNT
} Family;

// Opcodes come in pages, of which only SPIR-V's first and hone's own have families other than ALU.
enum { PAGE_OF_OTHERS, PAGE_OF_CORE, PAGE_OF_OWN, OPCODE_PAGES, OPCODES_PER_PAGE = 256 };
extern const uint8_t hn_opcode_pages[(UINT16_MAX + 1) / OPCODES_PER_PAGE];
extern const uint8_t hn_families[OPCODE_PAGES][OPCODES_PER_PAGE];

static inline Family op_family(unsigned op) {
    return (Family)(hn_families[hn_opcode_pages[op / OPCODES_PER_PAGE]][op % OPCODES_PER_PAGE] +
                    op_is_alu(op) * FAMILY_ALU);
}

static inline bool op_is_among(unsigned op, uint32_t families) {
    return families >> op_family(op) & 1;
}

#endif
