// Transposes. Slang and DXC spell one out element by element wherever a matrix's layout differs from their
// own; once it is seen for what it is, a product can usually do without it.
//
//     %t = Transpose %m
//     %r = VectorTimesMatrix %v, %t     =>     %r = MatrixTimesVector %m, %v
#include "opt/analysis/stand_in.h"
#include "opt/values/values.h"

enum { MAX_SIDE = 4 };

static bool is_matrix(const Module *m, Ref value) {
    return ir_op(m, ir_type(m, value)) == SpvOpTypeMatrix;
}

static Ref transposed_type(Module *m, Ref type) {
    Shape column = type_shape(m, type_element(m, type));
    Ref row = hn_type_numeric(m, column.base, column.bits, hn_type_length(m, type));
    return hn_ir_intern(m, SpvOpTypeMatrix, NO_REF, &row, 1, REFS(column.components));
}

// The type of what the extract's indices but the last lead to.
static Ref container_type(const Module *m, const Inst *extract) {
    Ref type = ir_type(m, extract_composite(extract));
    for (unsigned i = 0; i + 1 < extract->literal_count; i++)
        type = hn_type_member(m, type, inst_literals(extract)[i]);
    return type;
}

// Whether the elements of this row are the first components of one vector.
static bool row_is_a_vector(const Module *m, const Inst *matrix, unsigned row) {
    const Inst *first = ir_at(m, ir_arg(m, first_member(matrix), row));
    for (unsigned column = 0; column < matrix->arg_count; column++) {
        const Inst *element = ir_at(m, ir_arg(m, matrix->args[column], row));
        if (element->op != SpvOpCompositeExtract || element->literal_count != first->literal_count ||
            memcmp(element->args, first->args, element->literal_count * sizeof(uint32_t)) != 0 ||
            inst_literals(element)[element->literal_count - 1] != column)
            return false;
    }
    return type_shape(m, container_type(m, first)).components > 1;
}

static Ref emit_row(Module *m, Ref first_element, Ref type) {
    static const uint32_t in_order[MAX_SIDE] = {0, 1, 2, 3};
    const Inst *element = ir_at(m, first_element);
    Ref vector = extract_composite(element);
    if (element->literal_count > 1)
        vector = hn_ir_emit_with(m, SpvOpCompositeExtract, container_type(m, element), &vector, 1,
                                 inst_literals(element), element->literal_count - 1U);
    return hn_ir_emit_with(m, SpvOpVectorShuffle, type, REFS(vector, vector), in_order,
                           hn_type_length(m, type));
}

Ref hn_find_transpose(Module *m, Ref construct) {
    const Inst *matrix = ir_at(m, construct);
    unsigned row_count = type_shape(m, type_element(m, matrix->type)).components;
    if (row_count < 2 || row_count > MAX_SIDE)
        return NO_REF;
    for (unsigned column = 0; column < matrix->arg_count; column++)
        if (ir_op(m, matrix->args[column]) != SpvOpCompositeConstruct ||
            ir_at(m, matrix->args[column])->arg_count != row_count)
            return NO_REF;
    for (unsigned row = 0; row < row_count; row++)
        if (!row_is_a_vector(m, matrix, row))
            return NO_REF;
    Ref type = transposed_type(m, matrix->type);
    Ref rows[MAX_SIDE];
    for (unsigned row = 0; row < row_count; row++)
        rows[row] = emit_row(m, ir_arg(m, first_member(matrix), row), type_element(m, type));
    return hn_ir_emit(m, SpvOpTranspose, matrix->type,
                      REFS(hn_ir_emit(m, SpvOpCompositeConstruct, type, rows, row_count)));
}

static Ref transposed(const Module *m, Ref value) {
    return ir_op(m, value) == SpvOpTranspose && is_matrix(m, only_source(ir_at(m, value)))
               ? only_source(ir_at(m, value))
               : NO_REF;
}

static Ref emit_product(Module *m, unsigned op, Ref type, Ref left, Ref right, unsigned flags) {
    Ref product = hn_ir_emit(m, op, type, REFS(left, right));
    ir_at(m, product)->flags = flags;
    return product;
}

Ref hn_drop_unused_columns(Module *m, Ref ref) {
    const Inst *shuffle = ir_at(m, ref);
    const Inst *product = ir_at(m, shuffle_first(shuffle));
    const Inst *matrix = ir_at(m, right_source(product));
    // The new product takes the shuffle's place, which must not be one that runs more often.
    if (shuffle->prev != shuffle_first(shuffle) || shuffle_second(shuffle) != shuffle->prev ||
        product->uses != 2 || product->flags & FLAG_PINNED || matrix->op != SpvOpCompositeConstruct ||
        matrix->uses != 1 || shuffle->literal_count >= MIN(matrix->arg_count, MAX_SIDE) ||
        !hn_may_rearrange(m, shuffle->prev))
        return NO_REF;
    Ref columns[MAX_SIDE];
    for (unsigned i = 0; i < shuffle->literal_count; i++) {
        if (inst_literals(shuffle)[i] >= matrix->arg_count)
            return NO_REF;
        columns[i] = matrix->args[inst_literals(shuffle)[i]];
    }
    Ref column_type = type_element(m, matrix->type);
    Ref type = hn_ir_intern(m, SpvOpTypeMatrix, NO_REF, &column_type, 1, REFS(shuffle->literal_count));
    Ref narrower = hn_ir_emit(m, SpvOpCompositeConstruct, type, columns, shuffle->literal_count);
    return emit_product(m, product->op, shuffle->type, left_source(product), narrower, product->flags);
}

Ref hn_simplify_product(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    Ref left = transposed(m, left_source(inst));
    Ref right = transposed(m, right_source(inst));
    // The same products are summed, but a driver may sum them in another order.
    if ((!left && !right) || !hn_may_rearrange(m, ref))
        return NO_REF;
    if (inst->op == SpvOpVectorTimesMatrix && right)
        return emit_product(m, SpvOpMatrixTimesVector, inst->type, right, left_source(inst), inst->flags);
    if (inst->op == SpvOpMatrixTimesVector && left)
        return emit_product(m, SpvOpVectorTimesMatrix, inst->type, right_source(inst), left, inst->flags);
    if (inst->op != SpvOpMatrixTimesMatrix || !left || !right || !is_matrix(m, ref) ||
        !type_is_plain(m, inst->type))
        return NO_REF;
    Ref product = emit_product(m, inst->op, transposed_type(m, inst->type), right, left, inst->flags);
    return hn_ir_emit(m, SpvOpTranspose, inst->type, &product, 1);
}
