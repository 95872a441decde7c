// An opcode's meaning at one width: a flat, scalar, typed graph over a few primitives. The C folder is
// printed from it, the prover encodes it, and a user's opcodes are folded by running it.
//
// There are two sorts, bit vectors and floats. A condition is a 1-bit vector, and a wider boolean source or
// result is a vector of all zeros or all ones. Bit-vector primitives are exactly SMT-LIB's, division by zero
// and long shifts included. Float primitives are IEEE 754's; any NaN that they make is the positive quiet
// one.
#ifndef HONE_LANG_MEANING_H
#define HONE_LANG_MEANING_H

#include "lang/opcode.h"

// X(enumerator, name, operands). Operands have the node's type unless a comment says otherwise.
#define PRIMITIVES(X)                                                                                        \
    X(ADD, add, 2)                                                                                           \
    X(SUB, sub, 2)                                                                                           \
    X(MUL, mul, 2)                                                                                           \
    X(UMUL_HIGH, umul_high, 2)                                                                               \
    X(SMUL_HIGH, smul_high, 2)                                                                               \
    X(UDIV, udiv, 2)                                                                                         \
    X(SDIV, sdiv, 2)                                                                                         \
    X(UREM, urem, 2)                                                                                         \
    X(SREM, srem, 2)                                                                                         \
    X(AND, and, 2)                                                                                           \
    X(OR, or, 2)                                                                                             \
    X(XOR, xor, 2)                                                                                           \
    X(NOT, not, 1)                                                                                           \
    X(SHL, shl, 2)                                                                                           \
    X(LSHR, lshr, 2)                                                                                         \
    X(ASHR, ashr, 2)                                                                                         \
    X(POPCOUNT, popcount, 1)                                                                                 \
    X(CLZ, clz, 1) /* the width for 0 */                                                                     \
    X(CTZ, ctz, 1) /* the width for 0 */                                                                     \
    X(REVERSE, reverse, 1)                                                                                   \
    X(EQ, eq, 2) /* comparisons give 1 bit */                                                                \
    X(ULT, ult, 2)                                                                                           \
    X(SLT, slt, 2)                                                                                           \
    X(SELECT, select, 3) /* a condition, then two values of either sort */                                   \
    X(ZEXT, zext, 1)     /* from a narrower vector */                                                        \
    X(SEXT, sext, 1)                                                                                         \
    X(TRUNC, trunc, 1)     /* from a wider vector */                                                         \
    X(BITCAST, bitcast, 1) /* between a float and a vector of its width, either way */                       \
    X(FADD, fadd, 2)       /* from here to U_TO_F, the node's `rounding` applies */                          \
    X(FSUB, fsub, 2)                                                                                         \
    X(FMUL, fmul, 2)                                                                                         \
    X(FDIV, fdiv, 2)                                                                                         \
    X(FMA, fma, 3)                                                                                           \
    X(FSQRT, fsqrt, 1)                                                                                       \
    X(F_TO_F, f_to_f, 1) /* from a float of another width */                                                 \
    X(S_TO_F, s_to_f, 1)                                                                                     \
    X(U_TO_F, u_to_f, 1)                                                                                     \
    X(F_TO_S, f_to_s, 1) /* toward zero, saturating; NaN gives 0 */                                          \
    X(F_TO_U, f_to_u, 1)                                                                                     \
    X(FNEG, fneg, 1)                                                                                         \
    X(FABS, fabs, 1)                                                                                         \
    X(FLOOR, floor, 1)                                                                                       \
    X(CEIL, ceil, 1)                                                                                         \
    X(FTRUNC, ftrunc, 1)                                                                                     \
    X(ROUND_EVEN, round_even, 1)                                                                             \
    X(FEQ, feq, 2) /* ordered: false if either is NaN */                                                     \
    X(FLT, flt, 2)                                                                                           \
    X(FLE, fle, 2)                                                                                           \
    X(SIGN_BIT, sign_bit, 1)     /* of a float, as a condition; false for NaN, like fp.isNegative */         \
    X(FLUSH, flush, 1)           /* under FOLD_FLUSH_TO_ZERO a subnormal becomes a zero of its sign */       \
    X(DERIVATIVE, derivative, 1) /* folds to +0; `value` is 0 to 5: x, y, fine x, y, coarse x, y */          \
    X(LIBM1, libm1, 1)           /* `value` is a LibmFunction: in double precision, then rounded */          \
    X(LIBM2, libm2, 2)

#define LIBM_FUNCTIONS(X)                                                                                    \
    X(SIN, sin, 1)                                                                                           \
    X(COS, cos, 1)                                                                                           \
    X(TAN, tan, 1)                                                                                           \
    X(ASIN, asin, 1)                                                                                         \
    X(ACOS, acos, 1)                                                                                         \
    X(ATAN, atan, 1)                                                                                         \
    X(SINH, sinh, 1)                                                                                         \
    X(COSH, cosh, 1)                                                                                         \
    X(TANH, tanh, 1)                                                                                         \
    X(ASINH, asinh, 1)                                                                                       \
    X(ACOSH, acosh, 1)                                                                                       \
    X(ATANH, atanh, 1)                                                                                       \
    X(EXP, exp, 1)                                                                                           \
    X(EXP2, exp2, 1)                                                                                         \
    X(LOG, log, 1)                                                                                           \
    X(LOG2, log2, 1)                                                                                         \
    X(RSQRT, rsqrt, 1)                                                                                       \
    X(POW, pow, 2)                                                                                           \
    X(ATAN2, atan2, 2)

typedef enum Primitive {
    PRIM_CONSTANT, // `value` is its bits
    PRIM_SOURCE,   // `value` is source * MAX_COMPONENTS + component; component 0 of a per-component source
#define X(enumerator, name, operands) PRIM_##enumerator,
    PRIMITIVES(X)
#undef X
        PRIM_COUNT
} Primitive;

typedef enum LibmFunction {
#define X(enumerator, name, operands) LIBM_##enumerator,
    LIBM_FUNCTIONS(X)
#undef X
        LIBM_COUNT
} LibmFunction;

typedef enum Rounding { ROUND_BY_MODE, ROUND_NEAREST, ROUND_TOWARD_ZERO } Rounding;

enum { MAX_NODES = 2048, NO_NODE = UINT16_MAX };

typedef struct Node {
    uint8_t primitive; // Primitive
    uint8_t bits;
    bool is_float;
    uint8_t rounding;           // Rounding
    uint16_t operands[3];       // earlier nodes; NO_NODE past the primitive's count
    _Alignas(8) uint64_t value; // so that compiled rules are laid out alike on 32-bit machines
} Node;

// What must hold for a result to be worth anything.
typedef enum Condition {
    CONDITION_SPECIFIED,  // or the result is poison even under the total meaning
    CONDITION_NOT_POISON, // or the SPIR-V instruction gives poison
    CONDITION_DEFINED,    // or the SPIR-V instruction is undefined behaviour
    CONDITION_COUNT
} Condition;

// For a per-component result (`result.components == 0`) this describes any one component. Constants are
// folded, equal nodes are merged, and every node is used.
struct Meaning {
    const Node *nodes;
    uint16_t node_count, result_count;
    uint16_t results[MAX_COMPONENTS];
    uint16_t conditions[CONDITION_COUNT]; // 1-bit nodes; NO_NODE where it always holds
};

// Runs one node on its operands' bits. `operand_bits` is the width of its first operand.
uint64_t hn_node_apply(const Node *node, unsigned operand_bits, unsigned mode, uint64_t a, uint64_t b,
                       uint64_t c);

// Fills `values`, one for each node. Sources are as for hn_fold; per-component ones are read at `lane`.
void hn_meaning_run(const Meaning *meaning, const OpInfo *op, unsigned lane, unsigned mode,
                    const uint64_t *const sources[], uint64_t *values);

// The Folder of an opcode that was loaded at run time. It needs `op->meanings`.
void hn_fold_by_meaning(const OpInfo *op, unsigned bits, unsigned components, unsigned mode,
                        const uint64_t *const sources[], uint64_t *result);

#endif
