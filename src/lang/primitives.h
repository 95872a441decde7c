// The primitives of lang/meaning.h as C, shared by the generated folder and the interpreter. A value is its
// bits, zero-extended. Only the commonest float case, 32 bits rounded to nearest, is inline.
#ifndef HONE_LANG_PRIMITIVES_H
#define HONE_LANG_PRIMITIVES_H

#include <math.h>

#include "base/float_bits.h"
#include "lang/meaning.h"

// All that a primitive knows besides its operands.
typedef struct PrimShape {
    unsigned bits, operand_bits; // of the result and of the first operand
    unsigned mode;               // FOLD_ flags, with the node's own rounding applied
    unsigned variant;            // the node's `value`
} PrimShape;

static inline uint64_t low_bits(uint64_t a, unsigned bits) {
    return a & UINT64_MAX >> (64 - bits) % 64;
}

static inline bool top_bit(uint64_t a, unsigned bits) {
    return a >> (bits - 1) % 64 != 0;
}

static inline uint64_t sign_filled(uint64_t a, unsigned bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1) % 64;
    return (a ^ sign) - sign;
}

static inline uint64_t negated_if(bool negate, uint64_t a, unsigned bits) {
    return negate ? low_bits(-a, bits) : a;
}

static inline uint64_t magnitude_of(uint64_t a, unsigned bits) {
    return negated_if(top_bit(a, bits), a, bits);
}

static inline bool truncates(PrimShape s) {
    return s.mode & FOLD_ROUND_TOWARD_ZERO;
}

static inline bool is_plain_single(PrimShape s) {
    return s.bits == 32 && !truncates(s);
}

static inline double operand_value(PrimShape s, uint64_t a) {
    return s.operand_bits == 32 ? single_of_bits(a) : hn_float_value(a, s.operand_bits);
}

static inline uint64_t rounded(PrimShape s, double value) {
    return is_plain_single(s) ? bits_of_single((float)value)
                              : hn_float_from_double(value, s.bits, truncates(s));
}

uint64_t hn_reverse_bits(uint64_t a);
uint64_t hn_float_to_integer(double value, unsigned bits, bool is_signed);
double hn_libm(LibmFunction function, double a, double b);

// clang-format off
#define UNARY(name, result) \
    static inline uint64_t prim_##name(PrimShape s, uint64_t a) { return (void)s, (void)a, (result); }
#define BINARY(name, result) \
    static inline uint64_t prim_##name(PrimShape s, uint64_t a, uint64_t b) { return (void)s, (result); }
#define TERNARY(name, result) \
    static inline uint64_t prim_##name(PrimShape s, uint64_t a, uint64_t b, uint64_t c) { return (void)s, (result); }

BINARY(add, low_bits(a + b, s.bits))
BINARY(sub, low_bits(a - b, s.bits))
BINARY(mul, low_bits((a * b), s.bits))
BINARY(umul_high, s.bits == 64 ? multiply_high(a, b) : a * b >> s.bits)
BINARY(smul_high, low_bits(prim_umul_high(s, a, b) - (top_bit(a, s.bits) ? b : 0) - (top_bit(b, s.bits) ? a : 0),
                           s.bits))
BINARY(udiv, b ? a / b : low_bits(UINT64_MAX, s.bits))
BINARY(urem, b ? a % b : a)
BINARY(sdiv, negated_if(top_bit(a ^ b, s.bits), prim_udiv(s, magnitude_of(a, s.bits), magnitude_of(b, s.bits)),
                        s.bits))
BINARY(srem, negated_if(top_bit(a, s.bits), prim_urem(s, magnitude_of(a, s.bits), magnitude_of(b, s.bits)),
                        s.bits))
BINARY(and, a & b)
BINARY(or, a | b)
BINARY(xor, a ^ b)
UNARY(not, low_bits(~a, s.bits))
BINARY(shl, b < s.bits ? low_bits(a << b, s.bits) : 0)
BINARY(lshr, b < s.bits ? a >> b : 0)
BINARY(ashr, top_bit(a, s.bits) ? prim_not(s, prim_lshr(s, prim_not(s, a), b)) : prim_lshr(s, a, b))
UNARY(popcount, count_set_bits(a))
UNARY(clz, a ? count_leading_zeros(a) - (64 - s.bits) : s.bits)
UNARY(ctz, a ? count_trailing_zeros(a) : s.bits)
UNARY(reverse, hn_reverse_bits(a) >> (64 - s.bits))
BINARY(eq, a == b)
BINARY(ult, a < b)
BINARY(slt, (a < b) != top_bit(a ^ b, s.operand_bits))
TERNARY(select, a ? b : c)
UNARY(zext, a)
UNARY(sext, low_bits(sign_filled(a, s.operand_bits), s.bits))
UNARY(trunc, low_bits(a, s.bits))
UNARY(bitcast, a)

UNARY(fneg, a ^ float_sign_mask(s.bits))
UNARY(fabs, a & ~float_sign_mask(s.bits))
BINARY(fadd, is_plain_single(s) ? bits_of_single(single_of_bits(a) + single_of_bits(b))
                                : hn_float_add(a, b, s.bits, truncates(s)))
BINARY(fsub, prim_fadd(s, a, prim_fneg(s, b)))
BINARY(fmul, is_plain_single(s) ? bits_of_single(single_of_bits(a) * single_of_bits(b))
                                : hn_float_mul(a, b, s.bits, truncates(s)))
BINARY(fdiv, is_plain_single(s) ? bits_of_single(single_of_bits(a) / single_of_bits(b))
                                : hn_float_div(a, b, s.bits, truncates(s)))
TERNARY(fma, hn_float_fma(a, b, c, s.bits, truncates(s)))
UNARY(fsqrt, hn_float_sqrt(a, s.bits, truncates(s)))
UNARY(f_to_f, rounded(s, operand_value(s, a)))
UNARY(s_to_f, hn_float_from_integer(top_bit(a, s.operand_bits), magnitude_of(a, s.operand_bits), s.bits,
                                    truncates(s)))
UNARY(u_to_f, hn_float_from_integer(false, a, s.bits, truncates(s)))
UNARY(f_to_s, hn_float_to_integer(operand_value(s, a), s.bits, true))
UNARY(f_to_u, hn_float_to_integer(operand_value(s, a), s.bits, false))
UNARY(floor, rounded(s, floor(operand_value(s, a))))
UNARY(ceil, rounded(s, ceil(operand_value(s, a))))
UNARY(ftrunc, rounded(s, trunc(operand_value(s, a))))
UNARY(round_even, rounded(s, rint(operand_value(s, a))))
BINARY(feq, operand_value(s, a) == operand_value(s, b))
BINARY(flt, operand_value(s, a) < operand_value(s, b))
BINARY(fle, operand_value(s, a) <= operand_value(s, b))
UNARY(sign_bit, top_bit(a, s.operand_bits) && !float_is_nan(a, s.operand_bits))
UNARY(flush, (s.mode & FOLD_FLUSH_TO_ZERO) && !(a & float_infinity(s.bits)) ? a & float_sign_mask(s.bits) : a)
UNARY(derivative, 0)
UNARY(libm1, rounded(s, hn_libm((LibmFunction)s.variant, operand_value(s, a), 0)))
BINARY(libm2, rounded(s, hn_libm((LibmFunction)s.variant, operand_value(s, a), operand_value(s, b))))

#undef UNARY
#undef BINARY
#undef TERNARY
// clang-format on

#endif
