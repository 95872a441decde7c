// How each made-up value is drawn, in each style. See verify/inputs.h.
#include "verify/inputs.h"

#include "verify/program.h"

Inputs hn_fresh_inputs(uint64_t seed, uint32_t serial, const Choices *dictionary) {
    // Each trial takes the next entry of each table. Their lengths have no common factor, so all the
    // combinations come round.
    static const uint8_t integer_bits[] = {3, 1, 6, 2, 8, 4, 11, 3, 9, 13, 5};
    static const uint8_t oddities[] = {0, 0, 4, 0, 16};
    uint64_t random = scramble(seed, serial);
    return (Inputs){.parameter_seed = random,
                    .data_seed = scramble(random, 0),
                    .style = {.integer_bits = integer_bits[serial % COUNT_OF(integer_bits)],
                              .floats = serial % FLOAT_STYLE_COUNT,
                              .oddities = oddities[serial % COUNT_OF(oddities)],
                              .is_smooth = serial % 3 != 2,
                              .joins_aliased = serial % 3 == 1,
                              .keeps_defaults = serial % 9 == 0},
                    .dictionary = dictionary};
}

const Choice *hn_find_override(const Inputs *inputs, uint64_t key) {
    for (uint32_t i = 0; i < inputs->override_count; i++)
        if (inputs->overrides[i].key == key)
            return &inputs->overrides[i];
    return NULL;
}

void hn_override(Inputs *inputs, Choice choice) {
    const Choice *old = hn_find_override(inputs, choice.key);
    if (!old && inputs->override_count == MOST_OVERRIDES)
        memmove(inputs->overrides, inputs->overrides + 1, --inputs->override_count * sizeof choice);
    inputs->overrides[old ? (uint32_t)(old - inputs->overrides) : inputs->override_count++] = choice;
}

static double styled_real(FloatStyle style, uint64_t random) {
    double fraction = fraction_of(random);
    switch (style) {
    case FLOATS_POSITIVE: return fraction;
    case FLOATS_SIGNED: return 2 * fraction - 1;
    case FLOATS_WIDE: return (fraction - 0.3) * (double)(1 << random % 6);
    default: return (double)(random % 9) / 2 - (random % 4 ? 0 : 2);
    }
}

// Small numbers are as likely as large ones, and powers of two are likelier than the rest.
static uint64_t styled_integer(unsigned most_bits, uint64_t random) {
    unsigned bits = (unsigned)MAX(random % (most_bits + 1), (random >> 8) % (most_bits + 1));
    return (random >> 16) % 4 ? 1 + low_bits(random >> 24, bits) : (uint64_t)1 << bits;
}

static uint64_t odd_value(const Inputs *inputs, Scalar scalar, uint64_t random) {
    const Choices *dictionary = inputs->dictionary;
    bool is_float = scalar.kind == SCALAR_FLOAT;
    for (unsigned tries = 0; random % 2 && dictionary->count && tries < 8; tries++) {
        const Choice *word = &dictionary->items[scramble(random, tries) % dictionary->count];
        if (is_float && word->scalar.kind == SCALAR_FLOAT)
            return hn_float_from_double(real_of(word->bits, word->scalar.bits), scalar.bits, false);
        if (!is_float && word->scalar.kind != SCALAR_FLOAT && word->bits <= UINT16_MAX)
            return word->bits;
    }
    return scalar.kind == SCALAR_INT && random % 8 == 2 ? ~(random >> 8 & 3) : 0;
}

uint64_t hn_styled_value(const Inputs *inputs, Scalar scalar, uint64_t random) {
    uint64_t bits, other = scramble(random, 0);
    if (scalar.kind == SCALAR_BOOL)
        bits = random;
    else if (scalar.kind == SCALAR_POINTER || scalar.kind == SCALAR_HANDLE)
        bits = key_in(AREA_DEVICE, random << ELEMENT_SHIFT);
    else if (scalar.kind == SCALAR_BFLOAT)
        bits = hn_styled_value(inputs, (Scalar){SCALAR_FLOAT, 32}, random) >> 16;
    else if (other % 64 < inputs->style.oddities)
        bits = odd_value(inputs, scalar, random);
    else if (scalar.kind == SCALAR_FLOAT)
        bits = hn_float_from_double(styled_real(inputs->style.floats, random), scalar.bits, false);
    else
        bits = styled_integer(inputs->style.integer_bits, random);
    return low_bits(bits, scalar.bits);
}

// A buffer of integers may hold indices, or packed bits of which every one matters, or packed floats that
// must not be huge. Each buffer gets one kind.
static uint64_t integer_data(const Inputs *inputs, uint64_t key, Scalar scalar, uint64_t random) {
    // Of each 16 bits: an exponent that is near 0 in a half, and in the top of a single.
    const uint64_t free_bits = UINT64_C(0x87FF87FF87FF87FF), exponents = UINT64_C(0x3800380038003800);
    uint64_t kind = scramble(inputs->data_seed, key >> BINDING_SHIFT) % 8;
    if (scalar.bits < 32 ? kind > 0 : scalar.kind == SCALAR_UINT && kind > 2)
        return low_bits(kind % 2 ? (random & free_bits) | exponents : random, scalar.bits);
    return kind % 2 ? random % 4 : hn_styled_value(inputs, scalar, random);
}

uint64_t hn_made_up(const Inputs *inputs, uint64_t key, Scalar scalar, Role role, uint64_t salt) {
    const Choice *choice = hn_find_override(inputs, key);
    if (choice)
        return low_bits(choice->bits, scalar.bits);
    bool is_integer = scalar.kind == SCALAR_INT || scalar.kind == SCALAR_UINT;
    bool steers = role == ROLE_POSITION || (role == ROLE_PARAMETER && is_integer);
    uint64_t random = scramble(scramble(steers ? inputs->parameter_seed : inputs->data_seed, salt), key);
    if (role == ROLE_POSITION)
        return inputs->parameter_seed % 3 && random % 4 ? 0 : (random >> 8) % 4;
    if (role == ROLE_DATA && is_integer)
        return integer_data(inputs, key, scalar, random);
    if (role == ROLE_VARYING && is_integer && random % 4 == 0)
        return 0;
    return hn_styled_value(inputs, scalar, random);
}
