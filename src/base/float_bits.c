// The host's doubles give every result that is rounded to nearest, but for the fused multiply-add: a double
// has over twice a narrower float's precision, so rounding through one is harmless. The rest comes from one
// exact multiply-add on integers, so nothing depends on the host's fma or on changing its rounding mode.
#include "base/float_bits.h"

#include <float.h>
#include <math.h>

#if FLT_EVAL_METHOD == 2 && !defined(__SSE2_MATH__)
#error "x87 arithmetic rounds twice; build with -msse2 -mfpmath=sse"
#endif
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) ||                       \
    defined(__RECIPROCAL_MATH__)
#error "fast arithmetic would fold constants wrongly; build hone with -fno-fast-math"
#endif

// A number before it is rounded: significand * 2^exponent. The significand's lowest bit is sticky: it is also
// set if any bit below it was lost.
typedef struct Exact {
    bool negative;
    int exponent;
    uint64_t significand;
} Exact;

typedef struct Wide {
    uint64_t high, low;
} Wide;

double hn_float_value(uint64_t a, unsigned bits) {
    if (bits == 32)
        return single_of_bits(a);
    if (bits == 64) {
        double value;
        memcpy(&value, &a, sizeof value);
        return value;
    }
    // The half's fields are moved into a single, which is then too small by the difference of the exponents'
    // biases.
    uint64_t moved = (a & float_sign_mask(16)) << 16 | (a & ~float_sign_mask(16)) << 13;
    if ((a & float_infinity(16)) == float_infinity(16))
        return single_of_bits(moved | float_infinity(32));
    return single_of_bits(moved) * 0x1p112;
}

static Exact normalized(Exact x) {
    int shift = x.significand ? (int)count_leading_zeros(x.significand) : 0;
    return (Exact){x.negative, x.exponent - shift, x.significand << shift};
}

// Of a finite value.
static Exact exact_of(double value) {
    uint64_t word = bits_of_double(value), hidden = (uint64_t)1 << 52;
    int field = (int)((word & float_infinity(64)) >> 52);
    uint64_t significand = (word & (hidden - 1)) | (field ? hidden : 0);
    return normalized((Exact){word >> 63 != 0, (field ? field : 1) - 1075, significand});
}

static uint64_t round_exact(Exact x, unsigned bits, bool toward_zero) {
    uint64_t sign = x.negative ? float_sign_mask(bits) : 0, infinity = float_infinity(bits);
    if (!x.significand)
        return sign;
    x = normalized(x);
    int fraction_bits = (int)float_fraction_bits(bits), top_field = (int)(infinity >> fraction_bits);
    int field = x.exponent + 63 + top_field / 2;
    if (field >= top_field)
        return sign | (infinity - toward_zero);
    int dropped = 63 - fraction_bits + (field < 1 ? 1 - field : 0);
    if (dropped > 64)
        return sign;
    uint64_t kept = x.significand >> (dropped - 1) >> 1, rest = x.significand << (64 - dropped);
    uint64_t half = (uint64_t)1 << 63;
    kept += !toward_zero && (rest > half || (rest == half && (kept & 1)));
    // The hidden bit, and a carry out of the fraction, add themselves to the exponent field.
    return sign | (((uint64_t)(field < 1 ? 0 : field - 1) << fraction_bits) + kept);
}

uint64_t hn_float_from_double(double value, unsigned bits, bool toward_zero) {
    if (bits == 64)
        return bits_of_double(value);
    if (isnan(value))
        return float_nan(bits);
    if (isinf(value))
        return float_infinity(bits) | (value < 0 ? float_sign_mask(bits) : 0);
    return round_exact(exact_of(value), bits, toward_zero);
}

uint64_t hn_float_from_integer(bool negative, uint64_t magnitude, unsigned bits, bool toward_zero) {
    return round_exact((Exact){negative, 0, magnitude}, bits, toward_zero);
}

static Wide shift_right_sticky(Wide x, int count) {
    if (count == 0)
        return x;
    if (count < 64)
        return (Wide){x.high >> count,
                      x.high << (64 - count) | x.low >> count | (x.low << (64 - count) != 0)};
    Wide moved = {0, x.high | (x.low != 0)};
    return shift_right_sticky(moved, count < 127 ? count - 64 : 63);
}

static Exact exact_of_wide(bool negative, int exponent, Wide x) {
    int excess = x.high ? 64 - (int)count_leading_zeros(x.high) : 0;
    return (Exact){negative, exponent + excess, shift_right_sticky(x, excess).low};
}

// a * b + c, for finite values and a product that is not zero. Both terms start with over twenty zeros at
// their low end, so bits are lost in lining them up only when one is too small to cancel the other.
static Exact exact_fma(double a, double b, double c) {
    Exact x = exact_of(a), y = exact_of(b), z = exact_of(c);
    bool negative = x.negative != y.negative;
    Wide product = {multiply_high(x.significand >> 1, y.significand), (x.significand >> 1) * y.significand};
    Wide addend = {z.significand >> 1, 0};
    int product_exponent = x.exponent + y.exponent + 1;
    int addend_exponent = z.significand ? z.exponent - 63 : product_exponent;
    int exponent = product_exponent > addend_exponent ? product_exponent : addend_exponent;
    product = shift_right_sticky(product, exponent - product_exponent);
    addend = shift_right_sticky(addend, exponent - addend_exponent);

    if (negative == z.negative) {
        uint64_t low = product.low + addend.low;
        return exact_of_wide(negative, exponent,
                             (Wide){product.high + addend.high + (low < addend.low), low});
    }
    bool addend_wins = addend.high != product.high ? addend.high > product.high : addend.low > product.low;
    Wide large = addend_wins ? addend : product, small = addend_wins ? product : addend;
    Wide difference = {large.high - small.high - (large.low < small.low), large.low - small.low};
    return exact_of_wide((difference.high || difference.low) && negative != addend_wins, exponent,
                         difference);
}

static uint64_t fused(double a, double b, double c, unsigned bits, bool toward_zero) {
    if (!isfinite(a) || !isfinite(b) || a == 0 || b == 0)
        return hn_float_from_double(a * b + c, bits, toward_zero);
    if (!isfinite(c))
        return hn_float_from_double(c, bits, toward_zero);
    return round_exact(exact_fma(a, b, c), bits, toward_zero);
}

uint64_t hn_float_fma(uint64_t a, uint64_t b, uint64_t c, unsigned bits, bool toward_zero) {
    return fused(hn_float_value(a, bits), hn_float_value(b, bits), hn_float_value(c, bits), bits,
                 toward_zero);
}

uint64_t hn_float_add(uint64_t a, uint64_t b, unsigned bits, bool toward_zero) {
    double x = hn_float_value(a, bits), y = hn_float_value(b, bits);
    return toward_zero ? fused(x, 1, y, bits, true) : hn_float_from_double(x + y, bits, false);
}

uint64_t hn_float_mul(uint64_t a, uint64_t b, unsigned bits, bool toward_zero) {
    double x = hn_float_value(a, bits), y = hn_float_value(b, bits);
    return toward_zero ? fused(x, y, -0.0, bits, true) : hn_float_from_double(x * y, bits, false);
}

// Turns a quotient that was rounded to nearest into one rounded toward zero.
static double truncated_quotient(double quotient, double dividend, double divisor) {
    if (quotient == 0 || divisor == 0 || !isfinite(dividend) || !isfinite(divisor))
        return quotient;
    if (isinf(quotient))
        return copysign(DBL_MAX, quotient);
    Exact excess = exact_fma(fabs(quotient), fabs(divisor), -fabs(dividend));
    return excess.significand && !excess.negative ? hn_float_value(bits_of_double(quotient) - 1, 64)
                                                  : quotient;
}

uint64_t hn_float_div(uint64_t a, uint64_t b, unsigned bits, bool toward_zero) {
    double x = hn_float_value(a, bits), y = hn_float_value(b, bits);
    return hn_float_from_double(toward_zero ? truncated_quotient(x / y, x, y) : x / y, bits, toward_zero);
}

uint64_t hn_float_sqrt(uint64_t a, unsigned bits, bool toward_zero) {
    double x = hn_float_value(a, bits), root = sqrt(x);
    return hn_float_from_double(toward_zero ? truncated_quotient(root, x, root) : root, bits, toward_zero);
}
