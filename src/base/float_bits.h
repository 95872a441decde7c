// IEEE 754 arithmetic on 16-, 32- and 64-bit floats, held as their bits. Each operation rounds once, to
// nearest or toward zero, and any NaN that it makes is the positive quiet one. The host's floating-point
// environment must be the default one.
#ifndef HONE_BASE_FLOAT_BITS_H
#define HONE_BASE_FLOAT_BITS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

static inline unsigned float_fraction_bits(unsigned bits) {
    return bits == 16 ? 10 : bits == 32 ? 23 : 52;
}

static inline uint64_t float_sign_mask(unsigned bits) {
    return (uint64_t)1 << (bits - 1) % 64;
}

static inline uint64_t float_infinity(unsigned bits) {
    return float_sign_mask(bits) - ((uint64_t)1 << float_fraction_bits(bits));
}

static inline uint64_t float_nan(unsigned bits) {
    return float_infinity(bits) | (uint64_t)1 << (float_fraction_bits(bits) - 1);
}

static inline bool float_is_nan(uint64_t a, unsigned bits) {
    return (a & ~float_sign_mask(bits)) > float_infinity(bits);
}

static inline float single_of_bits(uint64_t a) {
    uint32_t word = (uint32_t)a;
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline uint64_t bits_of_single(float value) {
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return value == value ? word : float_nan(32);
}

static inline uint64_t bits_of_double(double value) {
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    return value == value ? word : float_nan(64);
}

// Exact.
double hn_float_value(uint64_t a, unsigned bits);

uint64_t hn_float_from_double(double value, unsigned bits, bool toward_zero);
uint64_t hn_float_from_integer(bool negative, uint64_t magnitude, unsigned bits, bool toward_zero);

uint64_t hn_float_add(uint64_t a, uint64_t b, unsigned bits, bool toward_zero);
uint64_t hn_float_mul(uint64_t a, uint64_t b, unsigned bits, bool toward_zero);
uint64_t hn_float_div(uint64_t a, uint64_t b, unsigned bits, bool toward_zero);
uint64_t hn_float_fma(uint64_t a, uint64_t b, uint64_t c, unsigned bits, bool toward_zero);
uint64_t hn_float_sqrt(uint64_t a, unsigned bits, bool toward_zero);

// The upper half of the 128-bit product.
static inline uint64_t multiply_high(uint64_t a, uint64_t b) {
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
}

#endif
