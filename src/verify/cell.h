// The interpreter's values. Every value is a flat run of cells, one for each scalar in it. Beside its bits, a
// cell says how far they can be trusted, which is what lets two modules differ in the ways that SPIR-V allows
// and in no other.
#ifndef HONE_VERIFY_CELL_H
#define HONE_VERIFY_CELL_H

#include "base/float_bits.h"
#include "ir/ir.h" // for SPIR-V's enumerants and the helpers for bits, not for the IR

// A result inherits the marks of its operands.
enum {
    CELL_UNDEFINED = 1 << 0, // never written, or poison
    CELL_UNSURE = 1 << 1,    // rounding, a float permission or a race could have given any other value
    CELL_ROUNDED = 1 << 2,   // a float that came through arithmetic which may be rearranged
    CELL_SIGNLESS = 1 << 3,  // a float whose sign is open if it is zero, as are its bits if it is a NaN
    CELL_DIVERGENT = 1 << 4, // sampled with an implicit level of detail while part of the quad was elsewhere
    CELL_OUTSIDE = 1 << 5,   // a pointer made with an index that is out of bounds
    CELL_UNKNOWN = CELL_UNDEFINED | CELL_UNSURE,
    CELL_OF_FLOATS = CELL_ROUNDED | CELL_SIGNLESS | CELL_DIVERGENT,
};

typedef struct Cell {
    uint64_t bits; // zero-extended
    float error;   // of a float: a bound on its distance from what arithmetic without rounding would give
    uint8_t marks;
    uint8_t origin; // one input that it depends on, as 1 plus an index in the machine's `reads`; or 0
    uint16_t line;  // in an output variable: where it was stored, as an index in the program's `lines`
} Cell;

typedef enum ScalarKind {
    SCALAR_NONE,
    SCALAR_BOOL,
    SCALAR_INT,
    SCALAR_UINT,
    SCALAR_FLOAT,
    SCALAR_BFLOAT,
    SCALAR_SMALL_FLOAT, // of 8 bits, which the interpreter only moves about
    SCALAR_POINTER,
    SCALAR_HANDLE, // an image, a sampler, a ray query, or anything else that a shader cannot look into
} ScalarKind;

typedef struct Scalar {
    uint8_t kind; // ScalarKind
    uint8_t bits;
} Scalar;

#define UNDEFINED_CELL ((Cell){.marks = CELL_UNDEFINED})
#define UINT32_SCALAR ((Scalar){SCALAR_UINT, 32})

static inline Cell exact_cell(uint64_t bits) {
    return (Cell){.bits = bits};
}

static inline uint64_t low_bits(uint64_t value, unsigned count) {
    return value & width_mask(count);
}

static inline double real_of(uint64_t value, unsigned bits) {
    return bits == 32 ? single_of_bits(value) : hn_float_value(value, bits);
}

// The widest gap between a float and the next, relative to its size.
static inline double float_epsilon(unsigned bits) {
    return bits == 32 ? 0x1p-23 : bits == 16 ? 0x1p-10 : 0x1p-52;
}

// A cell's marks once its bits are taken for another type than the one, of so many bits, that made them.
static inline uint8_t reinterpreted_marks(Cell cell, unsigned bits) {
    bool is_open =
        cell.marks & CELL_SIGNLESS && (!low_bits(cell.bits, bits - 1) || float_is_nan(cell.bits, bits));
    return (uint8_t)((cell.marks & ~CELL_OF_FLOATS) | (cell.error > 0 || is_open ? CELL_UNSURE : 0));
}

// Every bit of the result depends on every bit of both. All that the interpreter makes up comes from this.
static inline uint64_t scramble(uint64_t state, uint64_t value) {
    uint64_t mixed =
        (state ^ state >> 29) * UINT64_C(0xD1342543DE82EF95) + value + UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return mixed ^ mixed >> 32;
}

// The origin of a result. Where both operands have one, a hash of their bits picks between them. The input
// that was read later wins more often, since the first to be read are specialisation constants.
static inline uint8_t either_origin(Cell a, Cell b) {
    uint8_t first = MIN(a.origin, b.origin);
    return first && (a.bits + 3 * b.bits + first) * UINT64_C(0x9E3779B97F4A7C15) >> 62 == 0
               ? first
               : MAX(a.origin, b.origin);
}

// From 0 up to 1.
static inline double fraction_of(uint64_t random) {
    return (double)(random >> 11) * 0x1p-53;
}

#endif
