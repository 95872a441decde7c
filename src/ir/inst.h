// An instruction. Everything in a module is one: types, constants and variables as well as code. Each is
// named by a number, its reference, and stays at one address while others are made.
//
// An instruction that SPIR-V also has keeps its SPIR-V opcode. Its operands are sorted into references and
// then literal words, each in SPIR-V's order. Arithmetic uses the ALU opcodes of the table in ops/, whose
// integer operands may have either sign. Control flow has opcodes of its own, which ir/control.h explains.
#ifndef HONE_IR_INST_H
#define HONE_IR_INST_H

#include <stddef.h>

#include "generated/spirv.h"
#include "lang/opcode.h"

typedef uint32_t Ref;
enum { NO_REF = 0 };

enum {
    OP_INTRINSIC = 0xBEFF, // see ir/intrinsic.h; passes carry it as they do an instruction of SPIR-V's
    OP_FIRST_OWN,          // far above SPIR-V's opcodes
    OP_IF = OP_FIRST_OWN,
    OP_SWITCH,
    OP_LOOP,
    OP_BLOCK,
    OP_ARM,
    OP_END,
    OP_PHI,
    OP_EXIT,
    // The debug sets' instructions of these names, with an OpExtInst's operands. They keep nothing alive.
    OP_DEBUG_DECLARE,
    OP_DEBUG_VALUE,
    OP_DEBUG_DEFINITION,
    OP_LATCH,             // starts the block that holds a loop's back edge; only the writer's input has these
    OP_REPLACED,          // see hn_ir_replace
    OP_FIRST_ALU = 0xC000 // plus the index in the module's opcode table
};
#define OP_ALU(index) (OP_FIRST_ALU + (index))

enum {
    // What a rewrite may assume of a float instruction. The reader grants all six to an ALU instruction that
    // involves no float, and IN_DOMAIN to one that has no domain, so that flags can simply be intersected.
    FLAG_NNAN = 1 << 0,
    FLAG_NINF = 1 << 1,
    FLAG_NSZ = 1 << 2,
    FLAG_RECIP = 1 << 3,
    FLAG_CONTRACT = 1 << 4,
    FLAG_REASSOC = 1 << 5,
    FLAG_PERMISSIONS = (1 << 6) - 1,
    FLAG_IN_DOMAIN = 1 << 6,   // outside its opcode's domain it is poison or undefined, as in SPIR-V
    FLAG_RELAXED = 1 << 7,     // RelaxedPrecision
    FLAG_PRECISE = 1 << 8,     // NoContraction
    FLAG_NON_UNIFORM = 1 << 9, // NonUniform
    FLAG_GLOBAL = 1 << 10,     // declared outside any function
    FLAG_PINNED = 1 << 11,     // is never merged or rewritten, as a decoration or memory operand forbids it
    FLAG_READ_ONLY = 1 << 12,  // a variable that nothing can write while the shader runs
    FLAG_TEMPORARY = 1 << 13,  // a variable that stands in for phis until it is promoted
    FLAG_CONTINUE = 1 << 14,   // a block whose end should be written as its loop's continue target
    FLAG_VOLATILE = 1 << 15, // memory, or an access to an image, that is Volatile or Coherent, or holds some
    FLAG_TRAILING = 1 << 16, // a declaration that follows the functions
    FLAG_IMPORTED = 1 << 17, // a function whose body is in another module
    FLAG_PLAIN = 1 << 18,    // a type whose values are ordinary ones: see type_is_plain
    // No built-in rule matched it when `simplify` last looked, and it has kept its operands since. This only
    // saves time.
    FLAG_SETTLED = 1 << 19,
    FLAG_NEAR_CHANGE = 7 << 20, // simplify's own: how many steps downstream the last change can still matter
    FLAG_MUST_EXPAND = 1 << 24, // a function to inline, or a loop to unroll, whatever that costs
    FLAG_HOLDER = 1 << 25,      // a struct or array with a resource inside: see opt/hlsl/hlsl.h
};

// A scalar or vector type. `bits` is 0 for any other type. Booleans wider than a bit are unsigned integers.
typedef struct Shape {
    uint8_t base; // BaseType
    uint8_t bits;
    uint8_t components;
} Shape;

// In the IR, the operands of every known set of extended instructions are all references.
typedef enum ImportKind {
    IMPORT_UNKNOWN,
    IMPORT_GLSL,
    IMPORT_AMD,
    IMPORT_DEBUG,
    IMPORT_NON_SEMANTIC
} ImportKind;

// See ir/debug.h.
typedef enum DebugSet { DEBUG_SET_SHADER, DEBUG_SET_OPENCL, DEBUG_SET_FIRST } DebugSet;

// The operands follow it in memory, so it must not be copied by value.
typedef struct Inst {
    uint16_t op;
    uint16_t arg_count, literal_count;
    uint16_t room; // for operands of both kinds
    uint32_t flags;
    Ref type;
    union {
        Ref prev;           // in a function
        Shape shape;        // of a type
        DebugSet debug_set; // of an import
    };
    union {
        Ref next;               // in a function
        Ref replacement;        // of an OP_REPLACED
        uint32_t nesting;       // of a type
        ImportKind import_kind; // of an import
    };
    uint32_t place; // index in the module's `places`; 0 if unknown
    // How many operands name it, not counting debug information. It is exact while its function IS_COUNTED
    // (see ir/control.h). At other times it is an estimate, which may decide what pays but never what is
    // right.
    uint32_t uses;
    Ref args[]; // `arg_count` references, then `literal_count` words
} Inst;

static inline uint32_t *inst_literals(const Inst *inst) {
    return (uint32_t *)inst->args + inst->arg_count;
}

// Most of hone's time would go on mispredicted branches, and a loop over one or two operands is such a
// branch. So every instruction has memory for this many, and the busiest walks take both at once.
enum { USUAL_OPERANDS = 2 };

static inline size_t inst_size(size_t operand_count) {
    return sizeof(Inst) + (operand_count > USUAL_OPERANDS ? operand_count : USUAL_OPERANDS) * sizeof(Ref);
}

static inline Ref first_arg_or_none(const Inst *inst) {
    return inst->args[0] & -(Ref)(inst->arg_count > 0);
}

static inline Ref second_arg_or_none(const Inst *inst) {
    return inst->args[1] & -(Ref)(inst->arg_count > 1);
}

static inline bool op_is_alu(unsigned op) {
    return op >= OP_FIRST_ALU;
}

static inline bool op_is_chain(unsigned op) {
    return op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain;
}

static inline bool op_is_access(unsigned op) {
    return op == SpvOpLoad || op == SpvOpStore;
}

static inline bool op_is_debug(unsigned op) {
    return op >= OP_DEBUG_DECLARE && op <= OP_DEBUG_DEFINITION;
}

static inline bool op_is_spec_constant(unsigned op) {
    return op == SpvOpSpecConstant || op == SpvOpSpecConstantTrue || op == SpvOpSpecConstantFalse;
}

static inline bool op_is_constant(unsigned op) {
    return op == SpvOpConstant || op == SpvOpConstantComposite || op == SpvOpConstantNull;
}

#endif
