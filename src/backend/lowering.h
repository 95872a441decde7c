// What the passes that lower for a back end share. lower.c has their order. Nothing outside this folder calls
// into it, so a program that only optimises links none of it.
#ifndef HONE_BACKEND_LOWERING_H
#define HONE_BACKEND_LOWERING_H

#include "generated/alu_ops.h"
#include "hone/backend.h"
#include "lang/match_table.h"
#include "opt/pass.h"

enum { LOWERS_MEMORY = HONE_LOWER_INTERFACE | HONE_LOWER_BUFFERS | HONE_LOWER_LOCALS };

typedef struct Lowering {
    Optimizer o;         // comes first, as it is what a pass is given
    uint32_t wanted;     // the HONE_LOWER_ flags
    const bool *is_kept; // by opcode
} Lowering;

static inline const Lowering *lowering_of(const Optimizer *o) {
    return (const Lowering *)o;
}

static inline bool lowers(const Optimizer *o, uint32_t any_of) {
    return lowering_of(o)->wanted & any_of;
}

extern const Pass hn_expand_pass;   // expand.c
extern const Pass hn_accesses_pass; // accesses.c
extern const Pass hn_scalars_pass;  // scalars.c
// arithmetic.c: the second also splits 64-bit integers, and so comes after their phis are split.
extern const Pass hn_arithmetic_pass, hn_pairs_pass;

extern const Pass hn_registers_pass; // registers.c

// The tables of rules/backend/ and unproved.rules.
extern const MatchTable hn_basic_table, hn_division_table, hn_int64_table;

// divergence.c: whether all the invocations of a subgroup read the same from it.
bool hn_is_uniform_builtin(uint32_t builtin);

// matrices.c: NO_REF unless the instruction computes with a matrix.
Ref hn_expand_matrix(Module *m, const Inst *inst);

// formulas.c. These emit at the cursor.

// Makes ALU instructions that all have the same flags.
typedef struct Calculator {
    Module *m;
    unsigned flags;
} Calculator;

// For integers, and with no claim that the sources are in SPIR-V's domain.
static inline Calculator integer_calculator(Module *m) {
    return (Calculator){m, FLAG_PERMISSIONS};
}

// For what takes the place of an instruction that SPIR-V has.
static inline Calculator calculator_like(Module *m, const Inst *inst) {
    return (Calculator){m, (inst->flags & (FLAG_PERMISSIONS | FLAG_PRECISE | FLAG_NON_UNIFORM)) |
                               FLAG_IN_DOMAIN};
}

// The type follows from the sources, and a scalar is repeated to fit. A source that the opcode lacks is
// NO_REF.
Ref hn_calculate(Calculator c, unsigned alu_index, Ref x, Ref y, Ref z);

static inline Ref calculate1(Calculator c, unsigned alu_index, Ref x) {
    return hn_calculate(c, alu_index, x, NO_REF, NO_REF);
}

static inline Ref calculate2(Calculator c, unsigned alu_index, Ref x, Ref y) {
    return hn_calculate(c, alu_index, x, y, NO_REF);
}

// Of scalars too.
Ref hn_calculate_dot(Calculator c, Ref x, Ref y);
// The same number at another width. An integer grows by its sign if `is_signed`.
Ref hn_change_width(Calculator c, Ref value, unsigned bits, bool is_signed);
// Scalar constants of the kind and width of `model`.
Ref hn_integer_like(Module *m, Ref model, uint64_t bits);
Ref hn_float_like(Module *m, Ref model, double value);
// An unsigned scalar type that the module may compute in.
Ref hn_word_type(Module *m, unsigned bits);

// The halves of a 64-bit scalar, and back.
Ref hn_half_of(Module *m, Ref value, bool is_high);
Ref hn_from_halves(Module *m, Ref low, Ref high, Ref type);

Ref hn_emit_intrinsic(Module *m, const hone_intrinsic_info *info, Ref type, const Ref *args, size_t arg_count,
                      const uint32_t *literals, size_t literal_count);

static inline bool is_int64(Shape shape) {
    return shape.bits == 64 && shape_is_integer(shape);
}

static inline bool type_is_address(const Module *m, Ref type) {
    return type_is_pointer(m, type) && type_storage_class(m, type) == SpvStorageClassPhysicalStorageBuffer;
}

// Sets the cursor where an instruction's operands can be computed, which for an ARM is before its head.
static inline void set_cursor_for_operands(Module *m, Ref ref) {
    ir_set_cursor(m, ir_op(m, ref) == OP_ARM && ir_at(m, ref)->arg_count ? label_head(m, ref) : ref);
}

// A function's parameters and its result are phis that stay as its type has them.
static inline bool is_function_label(const Module *m, Ref label) {
    return ir_op(m, label_head(m, label)) == SpvOpFunction;
}

// The label whose phis an ARM's or EXIT's operands go to, unless it is a function's; otherwise NO_REF.
static inline Ref inner_label_of_edge(const Module *m, Ref ref) {
    Ref label = ir_op(m, ref) == OP_EXIT ? exit_target(m, ref) : ir_op(m, ref) == OP_ARM ? ref : NO_REF;
    return label && !is_function_label(m, label) ? label : NO_REF;
}

#endif
