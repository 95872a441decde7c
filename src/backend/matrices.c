// Arithmetic on matrices, as arithmetic on their columns. Minors that are equal are left for value numbering
// to share.
//
//     %r = MatrixTimesVector %m, %v     =>     %r = fadd (fmul %m[0], %v.xx), (fmul %m[1], %v.yy)
#include "backend/lowering.h"

enum { MAX_ORDER = 4 };

static unsigned member_count(const Module *m, Ref value) {
    return hn_type_length(m, ir_type(m, value));
}

static Ref matrix_entry(Module *m, Ref matrix, unsigned column, unsigned row) {
    return hn_ir_extract(m, hn_ir_extract(m, matrix, column), row);
}

static Ref combine_columns(Calculator c, Ref matrix, Ref weights) {
    Ref total = NO_REF;
    for (unsigned i = 0; i < member_count(c.m, matrix); i++) {
        Ref column = hn_ir_extract(c.m, matrix, i);
        Ref term = calculate2(c, ALU_FMUL, column, hn_ir_extract(c.m, weights, i));
        total = total ? calculate2(c, ALU_FADD, total, term) : term;
    }
    return total;
}

// The determinant of what is left when the columns and rows in these two sets are struck out.
static Ref minor_of(Calculator c, Ref matrix, unsigned columns, unsigned rows) {
    unsigned order = member_count(c.m, matrix), column = count_trailing_zeros(~columns), terms = 0;
    Ref total = NO_REF;
    for (unsigned row = 0; row < order; row++) {
        if (rows >> row & 1)
            continue;
        Ref term = matrix_entry(c.m, matrix, column, row);
        if ((rows | 1U << row) + 1 != 1U << order)
            term =
                calculate2(c, ALU_FMUL, term, minor_of(c, matrix, columns | 1U << column, rows | 1U << row));
        total = terms++ ? calculate2(c, terms % 2 ? ALU_FADD : ALU_FSUB, total, term) : term;
    }
    return total;
}

// A row of the matrix; or, given the reciprocal of its determinant, a column of its inverse.
static Ref turned_column(Calculator c, Ref type, Ref matrix, unsigned row, Ref reciprocal) {
    Ref entries[MAX_ORDER];
    unsigned count = member_count(c.m, matrix);
    for (unsigned i = 0; i < count; i++) {
        if (!reciprocal) {
            entries[i] = matrix_entry(c.m, matrix, i, row);
            continue;
        }
        entries[i] = calculate2(c, ALU_FMUL, minor_of(c, matrix, 1U << i, 1U << row), reciprocal);
        if ((i + row) % 2)
            entries[i] = calculate1(c, ALU_FNEG, entries[i]);
    }
    return hn_ir_emit(c.m, SpvOpCompositeConstruct, type, entries, count);
}

static Ref result_member(Calculator c, const Inst *inst, unsigned i) {
    Module *m = c.m;
    Ref left = left_source(inst);
    switch (inst->op) {
    case SpvOpTranspose: return turned_column(c, type_element(m, inst->type), left, i, NO_REF);
    case SpvOpMatrixTimesScalar:
        return calculate2(c, ALU_FMUL, hn_ir_extract(m, left, i), right_source(inst));
    case SpvOpVectorTimesMatrix: return hn_calculate_dot(c, left, hn_ir_extract(m, right_source(inst), i));
    case SpvOpMatrixTimesMatrix: return combine_columns(c, left, hn_ir_extract(m, right_source(inst), i));
    default: return calculate2(c, ALU_FMUL, left, hn_ir_extract(m, right_source(inst), i));
    }
}

static bool is_small_matrix(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypeMatrix && hn_type_length(m, type) <= MAX_ORDER &&
           hn_type_length(m, type_element(m, type)) <= MAX_ORDER;
}

Ref hn_expand_matrix(Module *m, const Inst *inst) {
    bool is_glsl = inst->op == SpvOpExtInst;
    if (!is_glsl && inst->op != SpvOpTranspose &&
        (inst->op < SpvOpMatrixTimesScalar || inst->op > SpvOpOuterProduct))
        return NO_REF;
    Ref matrix = is_glsl                              ? inst->args[EXT_INST_OPERANDS]
                 : inst->op == SpvOpVectorTimesMatrix ? right_source(inst)
                                                      : left_source(inst);
    if (!is_small_matrix(m, inst->op == SpvOpOuterProduct ? inst->type : ir_type(m, matrix)))
        return NO_REF;
    Calculator c = calculator_like(m, inst);
    if (inst->op == SpvOpMatrixTimesVector)
        return combine_columns(c, matrix, right_source(inst));
    Ref determinant = is_glsl ? minor_of(c, matrix, 0, 0) : NO_REF;
    if (is_glsl && ext_inst_number(inst) == GLSLstd450Determinant)
        return determinant;
    Ref reciprocal =
        is_glsl ? calculate2(c, ALU_FDIV, hn_float_like(m, determinant, 1), determinant) : NO_REF;
    Ref members[MAX_ORDER];
    unsigned count = MIN(hn_type_length(m, inst->type), MAX_ORDER);
    for (unsigned i = 0; i < count; i++)
        members[i] = is_glsl ? turned_column(c, type_element(m, inst->type), matrix, i, reciprocal)
                             : result_member(c, inst, i);
    return hn_ir_emit(m, SpvOpCompositeConstruct, inst->type, members, count);
}
