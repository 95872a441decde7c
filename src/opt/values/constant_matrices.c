// Folds the matrix instructions, which are no ALU opcodes, and removes a product with the identity.
//
//     %r = MatrixTimesVector {{1, 2}, {3, 4}}, {1, 10}     =>     {31, 42}
#include "base/float_bits.h"
#include "generated/alu_ops.h"
#include "opt/analysis/stand_in.h"
#include "opt/values/values.h"

enum { GRID_SIDE = 4 };

// A constant matrix; or a vector, as one column; or a scalar.
typedef struct Grid {
    uint64_t at[GRID_SIDE][MAX_COMPONENTS]; // by column, then row
    unsigned columns, rows;
} Grid;

static Ref column_type_of(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypeMatrix ? type_element(m, type) : type;
}

static bool read_grid(const Module *m, Ref value, Grid *grid) {
    const Inst *inst = ir_at(m, value);
    if (!op_is_constant(inst->op))
        return false;
    bool is_matrix = ir_op(m, inst->type) == SpvOpTypeMatrix;
    *grid = (Grid){.columns = is_matrix ? hn_type_length(m, inst->type) : 1,
                   .rows = type_shape(m, column_type_of(m, inst->type)).components};
    bool is_known = grid->columns <= GRID_SIDE && grid->rows && grid->rows <= GRID_SIDE;
    for (unsigned i = 0; is_known && inst->op != SpvOpConstantNull && i < grid->columns; i++)
        is_known = hn_const_lanes(m, is_matrix ? inst->args[i] : value, grid->at[i]);
    return is_known;
}

static void transpose_grid(Grid *grid) {
    Grid result = {.columns = grid->rows, .rows = grid->columns};
    for (unsigned column = 0; column < result.columns; column++)
        for (unsigned row = 0; row < result.rows; row++)
            result.at[column][row] = grid->at[row][column];
    *grid = result;
}

// `c` is only for an opcode with three sources.
static uint64_t fold_scalars(const Module *m, unsigned alu_index, unsigned bits, uint64_t a, uint64_t b,
                             uint64_t c) {
    uint64_t result;
    hn_fold(ir_op_info(m, OP_ALU(alu_index)), bits, 1, 0, (const uint64_t *[]){&a, &b, &c}, &result);
    return result;
}

// Fused and from the last term, as Mesa's drivers do it. Colour grading, for one, magnifies the last bit.
static Grid multiply_grids(const Module *m, unsigned bits, const Grid *left, const Grid *right) {
    Grid result = {.columns = right->columns, .rows = left->rows};
    for (unsigned column = 0; column < result.columns; column++) {
        for (unsigned row = 0; row < result.rows; row++) {
            uint64_t *sum = &result.at[column][row];
            for (unsigned i = left->columns; i--;)
                *sum = fold_scalars(m, i + 1 < left->columns ? ALU_FFMA : ALU_FMUL, bits, left->at[i][row],
                                    right->at[column][i], *sum);
        }
    }
    return result;
}

static Ref constant_of_grid(Module *m, const Grid *grid, Ref type) {
    Ref column_type = column_type_of(m, type);
    Shape shape = type_shape(m, column_type);
    if (grid->rows != shape.components ||
        grid->columns != (column_type == type ? 1 : hn_type_length(m, type)))
        return NO_REF;
    Ref columns[GRID_SIDE] = {NO_REF};
    for (unsigned i = 0; i < grid->columns; i++) {
        if (!hn_may_gain_constant(m, shape, grid->at[i]))
            return NO_REF;
        columns[i] = hn_const_from_lanes(m, column_type, grid->at[i]);
    }
    return column_type == type
               ? *columns
               : hn_ir_intern(m, SpvOpConstantComposite, type, columns, grid->columns, NULL, 0);
}

static bool is_identity(const Grid *grid, unsigned bits) {
    for (unsigned column = 0; column < grid->columns; column++)
        for (unsigned row = 0; row < grid->rows; row++)
            if (hn_float_value(grid->at[column][row], bits) != (row == column))
                return false;
    return grid->columns == grid->rows && grid->rows > 1;
}

static Ref fold_product(Module *m, const Inst *inst, unsigned bits, Grid *left, Grid *right) {
    if (inst->op == SpvOpMatrixTimesScalar) {
        for (unsigned column = 0; column < left->columns; column++)
            for (unsigned row = 0; row < left->rows; row++)
                left->at[column][row] =
                    fold_scalars(m, ALU_FMUL, bits, left->at[column][row], right->at[0][0], 0);
        return constant_of_grid(m, left, inst->type);
    }
    if (inst->op == SpvOpVectorTimesMatrix || inst->op == SpvOpOuterProduct)
        transpose_grid(inst->op == SpvOpOuterProduct ? right : left);
    Grid product = multiply_grids(m, bits, left, right);
    if (inst->op == SpvOpVectorTimesMatrix)
        transpose_grid(&product);
    return constant_of_grid(m, &product, inst->type);
}

Ref hn_fold_matrix(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    Shape shape = type_shape(m, column_type_of(m, inst->type));
    if (shape.base != BASE_FLOAT || !type_is_plain(m, inst->type))
        return NO_REF;
    Grid left;
    Grid right;
    bool knows_left = read_grid(m, left_source(inst), &left);
    if (inst->op == SpvOpTranspose) {
        if (knows_left)
            transpose_grid(&left);
        return knows_left ? constant_of_grid(m, &left, inst->type) : NO_REF;
    }
    bool knows_right = read_grid(m, right_source(inst), &right);
    // A driver may sum the products in any order, and fuse them.
    if ((!knows_left && !knows_right) || !hn_may_rearrange(m, ref) ||
        shape.bits & (m->floats.round_to_zero | m->floats.flush_to_zero))
        return NO_REF;
    if (knows_left && knows_right)
        return fold_product(m, inst, shape.bits, &left, &right);
    Ref other = knows_left ? right_source(inst) : left_source(inst);
    enum { NO_SPECIALS = FLAG_NNAN | FLAG_NINF | FLAG_NSZ };
    return is_identity(knows_left ? &left : &right, shape.bits) && ir_type(m, other) == inst->type &&
                   inst->op != SpvOpMatrixTimesScalar &&
                   (hn_default_permissions(m, ref) & NO_SPECIALS) == NO_SPECIALS
               ? other
               : NO_REF;
}
