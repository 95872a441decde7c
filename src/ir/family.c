// The table that gives each opcode's family. See ir/family.h.
#include "ir/family.h"

const uint8_t hn_opcode_pages[(UINT16_MAX + 1) / OPCODES_PER_PAGE] = {
    [0] = PAGE_OF_CORE,
    [OP_FIRST_OWN / OPCODES_PER_PAGE] = PAGE_OF_OWN,
};

const uint8_t hn_families[OPCODE_PAGES][OPCODES_PER_PAGE] = {
    [PAGE_OF_CORE] =
        {
            [SpvOpLoad] = FAMILY_LOAD,
            [SpvOpStore] = FAMILY_STORE,
            [SpvOpAccessChain] = FAMILY_CHAIN,
            [SpvOpInBoundsAccessChain] = FAMILY_CHAIN,
            [SpvOpCompositeExtract] = FAMILY_EXTRACT,
            [SpvOpCompositeInsert] = FAMILY_INSERT,
            [SpvOpCompositeConstruct] = FAMILY_CONSTRUCT,
            [SpvOpVectorShuffle] = FAMILY_SHUFFLE,
            [SpvOpBitcast] = FAMILY_BITCAST,
            [SpvOpVariable] = FAMILY_VARIABLE,
            [SpvOpFunctionCall] = FAMILY_CALL,
        },
    [PAGE_OF_OWN] =
        {
            [OP_IF - OP_FIRST_OWN] = FAMILY_IF,
            [OP_SWITCH - OP_FIRST_OWN] = FAMILY_SWITCH,
            [OP_LOOP - OP_FIRST_OWN] = FAMILY_LOOP,
            [OP_BLOCK - OP_FIRST_OWN] = FAMILY_BLOCK,
            [OP_ARM - OP_FIRST_OWN] = FAMILY_ARM,
            [OP_END - OP_FIRST_OWN] = FAMILY_END,
            [OP_PHI - OP_FIRST_OWN] = FAMILY_PHI,
            [OP_EXIT - OP_FIRST_OWN] = FAMILY_EXIT,
            [OP_DEBUG_DECLARE - OP_FIRST_OWN] = FAMILY_DEBUG,
            [OP_DEBUG_VALUE - OP_FIRST_OWN] = FAMILY_DEBUG,
            [OP_DEBUG_DEFINITION - OP_FIRST_OWN] = FAMILY_DEBUG,
        },
};
