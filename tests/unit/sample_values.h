// Seeded operands for opcodes, leaning toward the values at which arithmetic goes wrong.
#ifndef HONE_TESTS_SAMPLE_VALUES_H
#define HONE_TESTS_SAMPLE_VALUES_H

#include "lang/primitives.h"

static inline uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*state ^ *state >> 32) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 32;
}

// Any bits, a few low ones, a few high ones, or a run of ones.
static inline uint64_t sample_bits(uint64_t *state, unsigned bits) {
    uint64_t random = next_random(state), choice = next_random(state);
    unsigned shift = (unsigned)((choice >> 32) * bits >> 32);
    switch (choice % 6) {
    case 0: return low_bits(random % 35, bits);
    case 1: return low_bits(random << shift, bits);
    case 2: return low_bits(((uint64_t)1 << shift) + random % 3 - 1, bits);
    case 3: return low_bits((UINT64_MAX << shift) + random % 3 - 1, bits);
    default: return low_bits(random, bits);
    }
}

static inline uint64_t sample_float(uint64_t *state, unsigned bits) {
    unsigned fraction_bits = float_fraction_bits(bits);
    uint64_t top = float_infinity(bits) >> fraction_bits, choice = next_random(state), pick = choice >> 16;
    uint64_t fields[] = {pick % 2, top - pick % 2, pick % top, top / 2 - 14 + pick % 29,
                         top / 2 - 2 + pick % 5};
    uint64_t fraction = choice & 0x700 ? sample_bits(state, fraction_bits) : 0;
    return (choice & 0x800 ? float_sign_mask(bits) : 0) | fields[(choice & 0xff) % 5] << fraction_bits |
           fraction;
}

static inline uint64_t sample_value(uint64_t *state, OpType type, unsigned width) {
    unsigned bits = op_type_bits(type, width);
    if (type.base == BASE_BOOL)
        return next_random(state) & 1 ? low_bits(UINT64_MAX, bits) : 0;
    return type.base == BASE_FLOAT ? sample_float(state, bits) : sample_bits(state, bits);
}

#endif
