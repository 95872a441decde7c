// The instructions that depend on their operands alone. Most are one opcode of the table. The others are
// spelt out here from their definitions in SPIR-V and GLSL.std.450, a scalar operation at a time, so that
// marks and errors flow through them as through any other code.

#include "verify/program.h"

bool hn_run_alu(const Step *step, Cell *cells) {
    const OpInfo *info = operation_info(step->operation);
    const Cell *operands[MOST_OPERANDS] = {cells, cells, cells, cells};
    bool is_defined = true;
    for (uint32_t i = 0; i < (info->result.components ? 1 : step->size); i++) {
        for (uint32_t k = 0; k < step->count; k++)
            operands[k] = &cells[step->arguments[k].cell + (step->arguments[k].size > 1 ? i : 0)];
        is_defined &= hn_calculate(step->operation, operands, &cells[step->to + i]);
    }
    return is_defined;
}

// A step, and the cells that it works on.
typedef struct Work {
    const Step *step;
    const Cell *cells;
} Work;

// Gives one cell of the result.
typedef Cell Formula(Work w, uint32_t i);

static Cell in(Work w, uint32_t argument, uint32_t index) {
    return component(w.step, w.cells, argument, index);
}

static Cell calculate(Work w, unsigned alu, Cell a, Cell b) {
    return hn_combine(w.step->operation, alu, a, b);
}

static bool works_on_floats(Work w) {
    return argument_scalar(w.step, 0).kind == SCALAR_FLOAT && w.step->type->scalar.kind != SCALAR_BFLOAT &&
           w.step->operation.width >= 16;
}

static Cell real(Work w, double value) {
    return exact_cell(hn_float_from_double(value, w.step->operation.width, false));
}

// The sum of `count` products. Each operand is walked from its own start with its own stride.
typedef struct Run {
    uint32_t argument, first, stride;
} Run;

static Cell inner_product(Work w, Run a, Run b, uint32_t count) {
    Cell sum = calculate(w, ALU_FMUL, in(w, a.argument, a.first), in(w, b.argument, b.first));
    for (uint32_t k = 1; k < count; k++)
        sum = add_product(w.step->operation, sum, in(w, a.argument, a.first + k * a.stride),
                          in(w, b.argument, b.first + k * b.stride));
    return sum;
}

static Cell dot_of(Work w, uint32_t a, uint32_t b) {
    return inner_product(w, (Run){a, 0, 1}, (Run){b, 0, 1}, argument_size(w.step, a));
}

// The length of a matrix's columns, or of a vector.
static uint32_t height_of(const DataType *type) {
    return MAX(type->opcode == SpvOpTypeMatrix ? type->element->size : type->size, 1);
}

static Cell matrix_product(Work w, uint32_t i) {
    uint32_t rows = w.step->opcode == SpvOpVectorTimesMatrix ? 1 : height_of(w.step->arguments[0].type);
    uint32_t depth = argument_size(w.step, 0) / rows;
    return inner_product(w, (Run){0, i % rows, rows}, (Run){1, i / rows * depth, 1}, depth);
}

static Cell transpose(Work w, uint32_t i) {
    uint32_t rows = height_of(w.step->type);
    return in(w, 0, i % rows * height_of(w.step->arguments[0].type) + i / rows);
}

// The determinant of the rows and columns that are in two sets.
static Cell minor_of(Work w, unsigned rows, unsigned columns) {
    uint32_t height = height_of(w.step->arguments[0].type), column = 0, term = 0;
    if (!columns)
        return real(w, 1);
    while (!(columns >> column & 1))
        column++;
    Cell sum = real(w, 0);
    for (uint32_t row = 0; rows >> row; row++) {
        if (!(rows >> row & 1))
            continue;
        Cell rest = minor_of(w, rows & ~(1U << row), columns & ~(1U << column));
        sum = calculate(w, term++ % 2 ? ALU_FSUB : ALU_FADD, sum,
                        calculate(w, ALU_FMUL, in(w, 0, column * height + row), rest));
    }
    return sum;
}

static Cell determinant_or_inverse(Work w, uint32_t i) {
    enum { LARGEST = 4 };
    uint32_t height = MIN(height_of(w.step->arguments[0].type), LARGEST), row = i % height,
             column = i / height % height;
    unsigned all = (1U << height) - 1;
    Cell determinant = minor_of(w, all, all);
    if (w.step->opcode == GLSLstd450Determinant)
        return determinant;
    Cell quotient =
        calculate(w, ALU_FDIV, minor_of(w, all & ~(1U << column), all & ~(1U << row)), determinant);
    if (real_of(determinant.bits, w.step->operation.width) == 0)
        quotient.marks |= CELL_UNDEFINED;
    return (row + column) % 2 ? calculate(w, ALU_FNEG, quotient, quotient) : quotient;
}

static Cell refract(Work w, uint32_t i) {
    Cell eta = hn_convert(w.step->operation, in(w, 2, 0), argument_scalar(w.step, 2), w.step->type->scalar);
    Cell one = real(w, 1), zero = real(w, 0), cosine = dot_of(w, 1, 0);
    Cell sine_squared = calculate(w, ALU_FSUB, one, calculate(w, ALU_FMUL, cosine, cosine));
    Cell k =
        calculate(w, ALU_FSUB, one, calculate(w, ALU_FMUL, calculate(w, ALU_FMUL, eta, eta), sine_squared));
    Cell scale = add_product(w.step->operation, calculate(w, ALU_FSQRT, k, k), eta, cosine);
    Cell bent = calculate(w, ALU_FSUB, calculate(w, ALU_FMUL, eta, in(w, 0, i)),
                          calculate(w, ALU_FMUL, scale, in(w, 1, i)));
    return hn_select(calculate(w, ALU_FLT, k, zero), zero, bent, w.step->type->scalar);
}

// The table has these only for vectors of 2 to 4 components, or not at all.
static Cell geometry(Work w, uint32_t i) {
    Cell x = in(w, 0, i), sum = real(w, 0);
    switch (w.step->opcode) {
    case GLSLstd450FaceForward:
        return hn_select(calculate(w, ALU_FLT, dot_of(w, 2, 1), sum), x, calculate(w, ALU_FNEG, x, x),
                         w.step->type->scalar);
    case GLSLstd450Reflect:
        return add_product(w.step->operation, x, calculate(w, ALU_FMUL, real(w, -2), dot_of(w, 1, 0)),
                           in(w, 1, i));
    default: break;
    }
    for (uint32_t k = 0; k < argument_size(w.step, 0); k++) {
        Cell side = w.step->opcode == GLSLstd450Distance ? calculate(w, ALU_FSUB, in(w, 0, k), in(w, 1, k))
                                                         : in(w, 0, k);
        sum = add_product(w.step->operation, sum, side, side);
    }
    Cell length = calculate(w, ALU_FSQRT, sum, sum);
    return w.step->opcode == GLSLstd450Normalize ? calculate(w, ALU_FDIV, x, length) : length;
}

static Cell dot(Work w, uint32_t i) {
    (void)i;
    return dot_of(w, 0, 1);
}

// The first part of the result has as many cells as the operand.
static Cell split_float(Work w, uint32_t i) {
    uint32_t size = MAX(argument_size(w.step, 0), 1);
    Cell x = in(w, 0, i % size), whole = calculate(w, ALU_FTRUNC, x, x);
    if (w.step->opcode == GLSLstd450ModfStruct)
        return i < size ? calculate(w, ALU_FSUB, x, whole) : whole;
    return calculate(w, i < size ? ALU_FREXP_SIG : ALU_FREXP_EXP, x, x);
}

static Cell mixed_dot(Work w, uint32_t i) {
    Cell sum = in(w, 2, i);
    for (uint32_t k = 0; k < argument_size(w.step, 0); k++)
        sum = add_product(
            w.step->operation, sum,
            hn_convert(w.step->operation, in(w, 0, k), argument_scalar(w.step, 0), w.step->type->scalar),
            hn_convert(w.step->operation, in(w, 1, k), argument_scalar(w.step, 1), w.step->type->scalar));
    return sum;
}

static Cell wide_arithmetic(Work w, uint32_t i) {
    uint32_t size = MAX(argument_size(w.step, 0), 1), opcode = w.step->opcode;
    unsigned low = opcode == SpvOpIAddCarry ? ALU_IADD : opcode == SpvOpISubBorrow ? ALU_ISUB : ALU_IMUL;
    unsigned high = opcode == SpvOpIAddCarry      ? ALU_UADD_CARRY
                    : opcode == SpvOpISubBorrow   ? ALU_USUB_BORROW
                    : opcode == SpvOpUMulExtended ? ALU_UMUL_HIGH
                                                  : ALU_IMUL_HIGH;
    return calculate(w, i < size ? low : high, in(w, 0, i % size), in(w, 1, i % size));
}

// A scalar operand of an integer dot product is four packed bytes.
static Cell dot_factor(Work w, uint32_t argument, uint32_t k, bool is_signed) {
    bool is_packed = argument_size(w.step, argument) == 1;
    Scalar from = {is_signed ? SCALAR_INT : SCALAR_UINT,
                   is_packed ? 8 : argument_scalar(w.step, argument).bits};
    Cell factor = in(w, argument, k);
    if (is_packed)
        factor.bits = low_bits(factor.bits >> 8 * (k % 4), 8);
    return hn_convert(w.step->operation, factor, from, w.step->type->scalar);
}

static Cell integer_dot(Work w, uint32_t i) {
    uint32_t opcode = w.step->opcode, size = argument_size(w.step, 0);
    bool is_unsigned = opcode == SpvOpUDot || opcode == SpvOpUDotAccSat;
    bool both_signed = opcode == SpvOpSDot || opcode == SpvOpSDotAccSat;
    Cell sum = {0};
    for (uint32_t k = 0; k < (size == 1 ? 4 : size); k++)
        sum = calculate(
            w, ALU_IADD, sum,
            calculate(w, ALU_IMUL, dot_factor(w, 0, k, !is_unsigned), dot_factor(w, 1, k, both_signed)));
    return w.step->count > 2 ? calculate(w, is_unsigned ? ALU_UADD_SAT : ALU_IADD_SAT, sum, in(w, 2, i))
                             : sum;
}

// At the widths that the table lacks.
static Cell bit_operation(Work w, uint32_t i) {
    Cell result = in(w, 0, i);
    unsigned width = argument_scalar(w.step, 0).bits;
    uint64_t x = result.bits;
    if (w.step->count == 1) {
        result.bits = 0;
        for (unsigned bit = 0; bit < width; bit++)
            result.bits = (result.bits << (w.step->opcode == SpvOpBitReverse)) + (x >> bit & 1);
        return result;
    }
    Cell insert = in(w, 1, i), offset = in(w, w.step->count - 2, 0), count = in(w, w.step->count - 1, 0);
    result.marks |= insert.marks | offset.marks | count.marks;
    if (count.bits > width || offset.bits > width - count.bits)
        return UNDEFINED_CELL;
    uint64_t mask = width_mask((unsigned)count.bits), field = x >> offset.bits % 64 & mask;
    if (w.step->opcode == SpvOpBitFieldInsert)
        result.bits = x ^ ((field ^ insert.bits) & mask) << offset.bits % 64;
    else
        result.bits = w.step->opcode == SpvOpBitFieldSExtract && mask
                          ? low_bits((uint64_t)sign_extended(field, (unsigned)count.bits), width)
                          : field;
    return result;
}

static Cell selection(Work w, uint32_t i) {
    return hn_select(in(w, 0, i), in(w, 1, i), in(w, 2, i), w.step->type->scalar);
}

static Cell bitcast(Work w, uint32_t i) {
    Scalar from = argument_scalar(w.step, 0), to = w.step->type->scalar;
    if (!to.bits || (i + (uint64_t)1) * to.bits > (uint64_t)argument_size(w.step, 0) * from.bits)
        return UNDEFINED_CELL;
    return hn_reinterpret(&w.cells[w.step->arguments[0].cell], from, (uint64_t)i * to.bits, to);
}

static Cell resize(Work w, uint32_t i) {
    return hn_convert(w.step->operation, in(w, 0, i), (Scalar){SCALAR_UINT, 64}, w.step->type->scalar);
}

// To or from the kinds of float that the table lacks.
static Cell convert_float(Work w, uint32_t i) {
    return hn_convert(w.step->operation, in(w, 0, i), argument_scalar(w.step, 0), w.step->type->scalar);
}

// Any other arithmetic on those.
static Cell unsure(Work w, uint32_t i) {
    (void)w;
    (void)i;
    return (Cell){.marks = CELL_UNSURE};
}

static Cell dynamic_component(Work w, uint32_t i) {
    bool inserts = w.step->opcode == SpvOpVectorInsertDynamic;
    Cell index = in(w, inserts ? 2 : 1, 0);
    Cell result = !inserts ? in(w, 0, (uint32_t)index.bits) : index.bits == i ? in(w, 1, 0) : in(w, 0, i);
    result.marks |= index.marks | (index.bits < argument_size(w.step, 0) ? 0 : CELL_UNDEFINED);
    return result;
}

static Cell any_or_all(Work w, uint32_t i) {
    Cell result = in(w, 0, i);
    for (uint32_t k = 1; k < argument_size(w.step, 0); k++)
        result = calculate(w, w.step->opcode == SpvOpAll ? ALU_IAND : ALU_IOR, result, in(w, 0, k));
    return result;
}

static Cell compare_pointers(Work w, uint32_t i) {
    const DataType *pointer = w.step->arguments[0].type;
    Cell a = in(w, 0, i), b = in(w, 1, i), result = {.marks = (a.marks | b.marks) & CELL_UNKNOWN};
    uint64_t stride =
        pointer->space != SPACE_BYTES && pointer->element ? pointer->element->size : pointer->stride;
    if (w.step->opcode == SpvOpPtrDiff)
        result.bits = low_bits((uint64_t)((int64_t)(a.bits - b.bits) / (int64_t)MAX(low_bits(stride, 32), 1)),
                               w.step->type->scalar.bits);
    else
        result.bits = (a.bits == b.bits) == (w.step->opcode == SpvOpPtrEqual);
    return result;
}

static Cell pair_handles(Work w, uint32_t i) {
    return in(w, i, 0);
}

static Cell matrix_length(Work w, uint32_t i) {
    (void)i;
    return exact_cell(w.step->arguments[0].type->size);
}

// Any value will do, and the two modules need not pick the same.
static Cell freeze(Work w, uint32_t i) {
    Cell value = in(w, 0, i);
    value.marks = value.marks & CELL_UNDEFINED ? CELL_UNSURE : value.marks;
    return value;
}

// A buffer from its descriptor in a heap.
static Cell buffer_pointer(Work w, uint32_t i) {
    Cell descriptor = in(w, 0, i);
    descriptor.bits = key_in(AREA_DEVICE, scramble(0, descriptor.bits) << ELEMENT_SHIFT);
    return descriptor;
}

static Formula *glsl_formula(uint32_t opcode) {
    switch (opcode) {
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse: return determinant_or_inverse;
    case GLSLstd450Refract: return refract;
    case GLSLstd450FaceForward:
    case GLSLstd450Reflect:
    case GLSLstd450Length:
    case GLSLstd450Distance:
    case GLSLstd450Normalize: return geometry;
    case GLSLstd450ModfStruct:
    case GLSLstd450FrexpStruct: return split_float;
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32: return bitcast;
    default: return NULL;
    }
}

static Formula *core_formula(uint32_t opcode) {
    switch (opcode) {
    case SpvOpSelect: return selection;
    case SpvOpFConvert: return convert_float;
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
    case SpvOpConvertSToF:
    case SpvOpConvertUToF: return unsure;
    case SpvOpBitcast: return bitcast;
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
    case SpvOpOuterProduct: return matrix_product;
    case SpvOpTranspose: return transpose;
    case SpvOpDot: return dot;
    case SpvOpFDot2MixAcc32VALVE:
    case SpvOpFDot2MixAcc16VALVE:
    case SpvOpFDot4MixAcc32VALVE: return mixed_dot;
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended: return wide_arithmetic;
    case SpvOpSDot:
    case SpvOpUDot:
    case SpvOpSUDot:
    case SpvOpSDotAccSat:
    case SpvOpUDotAccSat:
    case SpvOpSUDotAccSat: return integer_dot;
    case SpvOpBitCount:
    case SpvOpBitReverse:
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract: return bit_operation;
    case SpvOpConvertUToPtr:
    case SpvOpConvertPtrToU: return resize;
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic: return dynamic_component;
    case SpvOpAny:
    case SpvOpAll: return any_or_all;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff: return compare_pointers;
    case SpvOpSampledImage: return pair_handles;
    case SpvOpCooperativeMatrixLengthKHR:
    case SpvOpCooperativeMatrixLengthNV: return matrix_length;
    case SpvOpFreezeKHR: return freeze;
    case SpvOpBufferPointerEXT: return buffer_pointer;
    default: return NULL;
    }
}

bool hn_can_compute(uint32_t opcode, bool is_glsl) {
    return (is_glsl ? glsl_formula(opcode) : core_formula(opcode)) != NULL;
}

void hn_compute(const Step *step, Cell *cells) {
    Formula *formula = step->is_glsl ? glsl_formula(step->opcode) : core_formula(step->opcode);
    Work w = {step, cells};
    bool needs_floats = step->is_glsl ? formula != bitcast
                                      : formula == matrix_product || formula == dot || formula == mixed_dot;
    bool is_valid = formula && step->operation.width && (!needs_floats || works_on_floats(w));
    for (uint32_t i = 0; i < step->size; i++)
        cells[step->to + i] = is_valid ? formula(w, i) : unsure(w, i);
}
