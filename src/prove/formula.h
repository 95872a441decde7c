// A formula is a graph of gates over the primitives of lang/meaning.h. Gates are simplified and merged as
// they are made, so two ways to say one thing often become one gate, and need no solver.
//
// Two things differ from a Meaning. PRIM_SOURCE is an input, and PRIM_EQ also compares floats: it then asks
// for the same value, with all NaNs alike and the two zeros apart.
//
// A formula has no float mode, since each width may have its own: a gate rounds to nearest unless it says
// otherwise, and PRIM_FLUSH always flushes.
#ifndef HONE_PROVE_FORMULA_H
#define HONE_PROVE_FORMULA_H

#include <math.h>

#include "base/arena.h"
#include "base/float_bits.h"
#include "lang/meaning.h"

// A gate's index. Its operands come before it.
typedef uint32_t Ref;
enum { NEVER, ALWAYS };

// Stands for a gate and all that is under it, in any formula.
typedef struct Digest {
    uint64_t low, high;
} Digest;

typedef struct Gate {
    uint8_t primitive; // Primitive
    uint8_t bits;
    bool is_float;
    uint8_t rounding; // Rounding
    Ref operands[3];
    uint64_t value; // a constant's bits, an input's index or a LibmFunction
    Digest digest;
} Gate;

typedef struct Input {
    Ref gate;
    bool read_as_float;
} Input;

typedef struct Formula {
    Arena *arena;
    VECTOR(Gate) gates;
    VECTOR(Input) inputs;
    Ref *table; // open addressing; each entry is a gate's index plus one
    uint32_t table_size;
} Formula;

void hn_formula_start(Formula *formula, Arena *arena);

unsigned hn_gate_arity(Gate gate);

// Adds the gate, or a simpler one of the same value.
Ref hn_gate(Formula *formula, Gate gate);

// Adds the gate as it is.
Ref hn_gate_verbatim(Formula *formula, Gate gate);

Ref hn_input(Formula *formula, unsigned bits, bool is_float);
Ref hn_float_constant(Formula *formula, unsigned bits, double value);

// The gate's value, given those of its operands.
uint64_t hn_gate_apply(const Formula *formula, Gate gate, uint64_t a, uint64_t b, uint64_t c);

// The gates under the roots, operands first.
Words hn_gates_under(const Formula *formula, const Ref *roots, uint32_t count);

// Whether a gate under `root` has a primitive in this range.
bool hn_has_gate_between(const Formula *formula, Ref root, Primitive first, Primitive last);

// Rebuilds `root` from the inputs up. `rebuild` gets each gate with its operands already replaced.
typedef Ref Rebuilder(Formula *formula, Ref old, Gate gate, void *context);
Ref hn_rebuild(Formula *formula, Ref root, Rebuilder *rebuild, void *context);

static inline uint64_t all_ones(unsigned bits) {
    return UINT64_MAX >> (64 - bits);
}

static inline uint64_t sign_mask(unsigned bits) {
    return (uint64_t)1 << (bits - 1);
}

// By value, since adding a gate moves them all.
static inline Gate gate_at(const Formula *formula, Ref ref) {
    return formula->gates.items[ref];
}

static inline bool is_constant(const Formula *formula, Ref ref) {
    return gate_at(formula, ref).primitive == PRIM_CONSTANT;
}

static inline bool is_comparison(Primitive primitive) {
    return (primitive >= PRIM_EQ && primitive <= PRIM_SLT) ||
           (primitive >= PRIM_FEQ && primitive <= PRIM_SIGN_BIT);
}

static inline bool is_commutative(Primitive primitive) {
    switch (primitive) {
    case PRIM_ADD:
    case PRIM_MUL:
    case PRIM_UMUL_HIGH:
    case PRIM_SMUL_HIGH:
    case PRIM_AND:
    case PRIM_OR:
    case PRIM_XOR:
    case PRIM_EQ:
    case PRIM_FADD:
    case PRIM_FMUL:
    case PRIM_FMA:
    case PRIM_FEQ: return true;
    default: return false;
    }
}

static inline Ref constant(Formula *formula, unsigned bits, uint64_t value) {
    return hn_gate_verbatim(formula, (Gate){.bits = (uint8_t)bits, .value = value & all_ones(bits)});
}

// A comparison, or a gate of the type of `a`.
static inline Ref binary(Formula *formula, Primitive primitive, Ref a, Ref b) {
    Gate type = gate_at(formula, is_comparison(primitive) ? ALWAYS : a);
    return hn_gate(formula, (Gate){.primitive = (uint8_t)primitive,
                                   .bits = type.bits,
                                   .is_float = type.is_float,
                                   .operands = {a, b}});
}

static inline Ref unary(Formula *formula, Primitive primitive, Ref a) {
    return binary(formula, primitive, a, 0);
}

// With a constant of the width of `a`.
static inline Ref with_integer(Formula *formula, Primitive primitive, Ref a, uint64_t value) {
    return binary(formula, primitive, a, constant(formula, gate_at(formula, a).bits, value));
}

static inline Ref choose(Formula *formula, Ref condition, Ref a, Ref b) {
    Gate type = gate_at(formula, a);
    return hn_gate(formula, (Gate){.primitive = PRIM_SELECT,
                                   .bits = type.bits,
                                   .is_float = type.is_float,
                                   .operands = {condition, a, b}});
}

// The same bits, as a float or as a vector.
static inline Ref read_as(Formula *formula, Ref a, bool is_float) {
    Gate type = gate_at(formula, a);
    Gate cast = {.primitive = PRIM_BITCAST, .bits = type.bits, .is_float = is_float, .operands = {a}};
    return type.is_float == is_float ? a : hn_gate(formula, cast);
}

static inline Ref negation(Formula *formula, Ref a) {
    return unary(formula, PRIM_NOT, a);
}

static inline Ref both(Formula *formula, Ref a, Ref b) {
    return binary(formula, PRIM_AND, a, b);
}

static inline Ref either(Formula *formula, Ref a, Ref b) {
    return binary(formula, PRIM_OR, a, b);
}

static inline Ref but_not(Formula *formula, Ref a, Ref b) {
    return both(formula, a, negation(formula, b));
}

static inline Ref float_like(Formula *formula, Ref a, double value) {
    return hn_float_constant(formula, gate_at(formula, a).bits, value);
}

static inline Ref float_equals(Formula *formula, Ref a, double value) {
    return binary(formula, PRIM_FEQ, a, float_like(formula, a, value));
}

static inline Ref is_nan(Formula *formula, Ref a) {
    return negation(formula, binary(formula, PRIM_FEQ, a, a));
}

static inline Ref is_infinite(Formula *formula, Ref a) {
    return float_equals(formula, unary(formula, PRIM_FABS, a), INFINITY);
}

static inline Ref is_negative(Formula *formula, Ref a) {
    return binary(formula, PRIM_FLT, a, float_like(formula, a, 0));
}

#endif
