// hone: walk a module, as a back end does.
//
// Everything is an instruction: code, types, constants and variables. A function is one list, in which
// constructs nest like brackets:
//
//     head   (ARM phis... code... terminator)+   END phis...
//
// The head is an IF (two arms), a SWITCH, a LOOP, a BLOCK or the FUNCTION (one arm each). An arm ends with
// an EXIT to a label, which is an ARM or END, or with an instruction such as OpKill. A label's phis take the
// operands of the EXIT that jumps to it, or the ARM's own when it is entered from its head. A function's
// parameters are its ARM's phis. A value is visible in the rest of its arm.
//
// These calls only read. Given 0, or an instruction that lacks what is asked for, they return 0 or NULL.
#ifndef HONE_IR_H
#define HONE_IR_H

#include <hone/hone.h>

#ifdef __cplusplus
extern "C" {
#endif

// An instruction, and the value that it makes. They are small numbers, fit to index an array, and they keep
// their meaning until the module is next optimised.
typedef uint32_t hone_value;
typedef hone_value hone_type;

// Stands for a number that is missing, where 0 would be a real one.
#define HONE_NONE 0xFFFFFFFFu

typedef enum hone_kind {
    HONE_KIND_NONE = 0,
    HONE_KIND_ALU = 1,      // an opcode of the table
    HONE_KIND_CONSTANT = 2, // a scalar or vector that hone_constant_bits can read
    HONE_KIND_SPIRV = 3,    // any other SPIR-V instruction: its ids are operands, its other words literals
    HONE_KIND_FUNCTION = 4,
    HONE_KIND_IF = 5,     // the operand is the condition; the first arm runs if it is true
    HONE_KIND_SWITCH = 6, // the operand is the selector; see hone_literals
    HONE_KIND_LOOP = 7,   // repeats by an EXIT to its ARM
    HONE_KIND_BLOCK = 8,  // runs once, and is there to be left early
    HONE_KIND_ARM = 9,
    HONE_KIND_END = 10,
    HONE_KIND_PHI = 11,
    HONE_KIND_EXIT = 12,
    HONE_KIND_INTRINSIC = 13 // only what <hone/backend.h> makes
} hone_kind;

typedef enum hone_base { HONE_BOOL = 0, HONE_INT = 1, HONE_UINT = 2, HONE_FLOAT = 3 } hone_base;

// Of a scalar or vector; all zeros for anything else. A boolean wider than 1 bit is a HONE_UINT.
typedef struct hone_shape {
    hone_base base;
    uint32_t bits, components;
} hone_shape;

// What is known of an ALU instruction.
enum {
    HONE_NNAN = 1 << 0,     // a rewrite may assume that there is no NaN,
    HONE_NINF = 1 << 1,     // and no infinity;
    HONE_NSZ = 1 << 2,      // may ignore the sign of zero;
    HONE_RECIP = 1 << 3,    // may multiply by a reciprocal to divide;
    HONE_CONTRACT = 1 << 4, // may fuse or split a multiply-add;
    HONE_REASSOC = 1 << 5,  // may use any identity over the reals
    HONE_FAST_FLOAT = (1 << 6) - 1,
    HONE_IN_DOMAIN = 1 << 6,  // the sources are in the opcode's SPIR-V domain, so it needs no guard
    HONE_RELAXED = 1 << 7,    // RelaxedPrecision
    HONE_PRECISE = 1 << 8,    // NoContraction, which cancels HONE_FAST_FLOAT
    HONE_NON_UNIFORM = 1 << 9 // NonUniform
};

// One more than the greatest hone_value.
HONE_API uint32_t hone_value_bound(const hone_module *module);

// Callees come before their callers.
HONE_API hone_value hone_function(const hone_module *module, size_t index);
// The function of the entry point with this name, or of the first one if `name` is NULL.
HONE_API hone_value hone_entry_point(const hone_module *module, const char *name);

// The next instruction in the function, even if `inst` has just been replaced. Debug records are skipped.
HONE_API hone_value hone_next(const hone_module *module, hone_value inst);

HONE_API hone_kind hone_kind_of(const hone_module *module, hone_value inst);

// SPIR-V's number for the instruction, an ALU opcode's or an intrinsic's number, or 0 for control flow. An
// ALU opcode's may change between releases, so find it by name.
HONE_API uint32_t hone_opcode(const hone_module *module, hone_value inst);
// 0 for an unknown name, which would match control flow: hone_op_find of <hone/ops.h> gives an error instead.
HONE_API uint32_t hone_find_opcode(const hone_module *module, const char *name);
// Such as "fadd", "OpLoad" or "if".
HONE_API const char *hone_opcode_name(const hone_module *module, hone_value inst);

// 0 past the last. An integer operand of an ALU instruction may have either sign.
HONE_API hone_value hone_operand(const hone_module *module, hone_value inst, size_t index);

// A SPIR-V instruction's or an intrinsic's literal words. A switch's ARM has whether it is the default, and
// then each of its cases as a low and a high word.
HONE_API const uint32_t *hone_literals(const hone_module *module, hone_value inst, size_t *count);

// The label that an EXIT jumps to, the END of a head, or the head of a label.
HONE_API hone_value hone_link(const hone_module *module, hone_value inst);

HONE_API hone_type hone_type_of(const hone_module *module, hone_value value);
// Takes a value or a type.
HONE_API hone_shape hone_shape_of(const hone_module *module, hone_value value);
HONE_API uint32_t hone_flags_of(const hone_module *module, hone_value inst);

// A component of a HONE_KIND_CONSTANT, zero-extended.
HONE_API uint64_t hone_constant_bits(const hone_module *module, hone_value constant, uint32_t component);

// Its OpName.
HONE_API const char *hone_name_of(const hone_module *module, hone_value value);
// NULL if there is no such decoration; otherwise the words after its SPIR-V number. `member` is a struct
// member's index, or -1. It may have been applied through a group. A word that is an id is a hone_value.
HONE_API const uint32_t *hone_decoration(const hone_module *module, hone_value value, int member,
                                         uint32_t decoration);
// The same, and how many words there are.
HONE_API const uint32_t *hone_decoration_words(const hone_module *module, hone_value value, int member,
                                               uint32_t decoration, size_t *count);

// Splits each per-component ALU instruction into scalar ones, and removes what is then unused. Vectors are
// left only in loads, stores, phis and the like, and in opcodes of a fixed length such as fdot3. After an
// error the module can only be freed.
HONE_API hone_status hone_module_scalarize(hone_module *module, hone_message *message);

#ifdef __cplusplus
}
#endif

#endif
