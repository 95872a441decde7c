// The signs of integer types. An ALU opcode takes integers of either sign, and so do most of SPIR-V's. But
// some insist on one, and translators such as wgpu's take the sign of a shift, a minimum or a conversion from
// the types, not from the opcode. So hone writes what front ends write: types that agree with the opcode.
//
//     %2: u32 = ishr %0: u32, 3        %1: i32 = Bitcast %0
//                                 =>   %3: i32 = ishr %1, 3
//                                      %2: u32 = Bitcast %3
#ifndef HONE_OPT_SIGNS_H
#define HONE_OPT_SIGNS_H

#include "generated/alu_ops.h"
#include "ir/ir.h"

typedef enum Sign {
    SIGN_ANY,
    SIGN_SIGNED,
    SIGN_UNSIGNED,
    SIGN_SHARED, // either, but the same for the result and the operands
} Sign;

typedef struct SignNeeds {
    uint8_t sign;
    bool of_result;
    uint8_t of_operands; // a bit for each
} SignNeeds;

extern const SignNeeds hn_sign_needs[ALU_COUNT];

static inline SignNeeds sign_needs(unsigned op) {
    return op < OP_ALU(ALU_COUNT) ? hn_sign_needs[op - OP_FIRST_ALU] : (SignNeeds){SIGN_ANY, false, 0};
}

// Whether an ALU instruction would be as good with the other sign for this operand, or for its result.
bool hn_operand_sign_is_free(const Module *m, const Inst *inst, unsigned operand);
bool hn_result_sign_is_free(const Module *m, const Inst *inst);

// NO_REF if the ALU instruction's signs are right. Otherwise makes one whose signs are, at the cursor, and
// returns its value as the type of the first.
Ref hn_with_right_signs(Module *m, Ref ref);

#endif
