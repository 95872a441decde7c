// Cells that change their type, or are chosen between, with no arithmetic of their own.
#include <float.h>
#include <math.h>

#include "verify/arithmetic.h"

// A bfloat16 is the upper half of a float32.
static uint64_t nearest_bfloat(double value) {
    uint64_t bits = hn_float_from_double(value, 32, false);
    return isnan(value) ? bits >> 16 : (bits + INT16_MAX + (bits >> 16 & 1)) >> 16;
}

Cell hn_convert(Operation like, Cell value, Scalar from, Scalar to) {
    if (from.kind == SCALAR_BFLOAT) {
        value.bits <<= 16;
        from = (Scalar){SCALAR_FLOAT, 32};
    }
    if (from.kind == SCALAR_FLOAT && to.kind == SCALAR_BFLOAT) {
        double real = real_of(value.bits, from.bits);
        bool is_close = nearest_bfloat(real - value.error) != nearest_bfloat(real + value.error);
        value.error = 0;
        return (Cell){.bits = nearest_bfloat(real),
                      .marks = reinterpreted_marks(value, from.bits) | (is_close ? CELL_UNSURE : 0)};
    }
    if (from.kind == SCALAR_SMALL_FLOAT || to.kind == SCALAR_SMALL_FLOAT || to.kind == SCALAR_BFLOAT)
        return (Cell){.marks = CELL_UNSURE};
    if (from.kind != SCALAR_FLOAT || to.kind != SCALAR_FLOAT) {
        uint64_t wide = from.kind == SCALAR_INT ? (uint64_t)sign_extended(value.bits, from.bits) : value.bits;
        return (Cell){.bits = low_bits(wide, to.bits), .marks = value.marks, .origin = value.origin};
    }
    like.width = from.bits;
    return from.bits == to.bits ? value
                                : hn_combine(like,
                                             to.bits == 16   ? ALU_F2F16
                                             : to.bits == 32 ? ALU_F2F32
                                                             : ALU_F2F64,
                                             value, value);
}

Cell hn_select(Cell condition, Cell if_true, Cell if_false, Scalar scalar) {
    Cell chosen = condition.bits ? if_true : if_false, other = condition.bits ? if_false : if_true;
    if (condition.marks == CELL_UNSURE && scalar.kind == SCALAR_FLOAT) {
        // Where rounding decides between two floats, they are often as good as equal.
        double gap = fabs(real_of(chosen.bits, scalar.bits) - real_of(other.bits, scalar.bits)) + other.error;
        if (gap < FLT_MAX && !(other.marks & CELL_UNKNOWN)) {
            chosen.error = fmaxf(chosen.error, (float)(gap * (1 + FLT_EPSILON)));
            chosen.marks |= CELL_ROUNDED | CELL_SIGNLESS | other.marks;
            return chosen;
        }
    }
    chosen.marks |= condition.marks;
    return chosen;
}

Cell hn_relaxed_cell(Cell value, bool is_computed) {
    const double largest = 0x1p14, least_normal = 0x1p-14;
    double real = real_of(value.bits, 32), size = fabs(real);
    value.marks |= CELL_ROUNDED | CELL_SIGNLESS | (size < largest ? 0 : CELL_UNSURE);
    bool is_exact = !value.error && real_of(hn_float_from_double(real, 16, false), 16) == real;
    if (size < largest && !is_exact) {
        float error = (float)(size < least_normal ? least_normal : size * float_epsilon(16));
        value.error = is_computed ? value.error + error : fmaxf(value.error, error);
    }
    return value;
}

Cell hn_reinterpret(const Cell *cells, Scalar from, uint64_t bit, Scalar to) {
    if (from.bits == to.bits && (from.kind == SCALAR_FLOAT) == (to.kind == SCALAR_FLOAT))
        return cells[bit / from.bits];
    Cell result = {0};
    unsigned step = from.bits < to.bits ? from.bits : to.bits;
    for (unsigned done = 0; done < to.bits; done += step) {
        Cell part = cells[(bit + done) / from.bits];
        result.bits |= low_bits(part.bits >> (bit + done) % from.bits, step) << done;
        result.marks |= reinterpreted_marks(part, from.bits);
        result.origin = part.origin;
    }
    return result;
}
