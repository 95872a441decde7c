// Made-up inputs. Nothing is stored: the value of anything that a shader reads is a function of its key and
// of a few seeds, so a buffer is as long as the shader likes. The search steers by overriding single values.
#ifndef HONE_VERIFY_INPUTS_H
#define HONE_VERIFY_INPUTS_H

#include "base/arena.h"
#include "verify/cell.h"

typedef enum Role {
    ROLE_PARAMETER, // a uniform, a push constant or a size: often a count, a stride or a divisor
    ROLE_POSITION,  // which workgroup this is, or how wide
    ROLE_VARYING,   // an input of the stage
    ROLE_DATA,      // in a storage buffer or an image
} Role;

// A value that a shader was given, or is to be.
typedef struct Choice {
    uint64_t key, bits;
    Scalar scalar;
    uint8_t role;
    uint32_t invocation; // that read a varying
} Choice;

typedef VECTOR(Choice) Choices;

typedef enum FloatStyle {
    FLOATS_POSITIVE,
    FLOATS_SIGNED,
    FLOATS_WIDE,
    FLOATS_WHOLE,
    FLOAT_STYLE_COUNT
} FloatStyle;

typedef struct Style {
    uint8_t integer_bits; // integers are at most 2 to this power
    uint8_t floats;       // FloatStyle
    uint8_t oddities;     // how many values in 64 are zero, negative, or one of the module's constants
    bool is_smooth;       // the pixels of a quad get nearly the same inputs
    bool joins_aliased;   // see Setting
    bool keeps_defaults;  // specialisation constants get no value but by an override
} Style;

enum { MOST_OVERRIDES = 48 };

typedef struct Inputs {
    uint64_t parameter_seed, data_seed;
    Style style;
    const Choices *dictionary; // the module's constants
    uint32_t override_count;
    Choice overrides[MOST_OVERRIDES];
} Inputs;

// Inputs with no overrides. Successive `serial`s go through the styles.
Inputs hn_fresh_inputs(uint64_t seed, uint32_t serial, const Choices *dictionary);

// `salt` tells apart the invocations that read one key.
uint64_t hn_made_up(const Inputs *inputs, uint64_t key, Scalar scalar, Role role, uint64_t salt);

// A value in the style of the inputs, from 64 random bits.
uint64_t hn_styled_value(const Inputs *inputs, Scalar scalar, uint64_t random);

// NULL if there is none.
const Choice *hn_find_override(const Inputs *inputs, uint64_t key);

// When there are too many, the oldest goes.
void hn_override(Inputs *inputs, Choice choice);

#endif
