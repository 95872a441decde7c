// Puts each new gate in a normal form. Every proof trusts these identities, so they are few, each is exact
// (but for which NaN an arithmetic gate gives), and a test compares them with the gates that they replace.
//
// The encoders rely on the result: a 1-bit value is an operand only of NOT, AND, OR, XOR and SELECT, there is
// no FSUB, SDIV or SREM, and rounding is never left to the mode.
#include "prove/formula.h"

enum { CHOICE_DEPTH = 2, GRAIN_BUDGET = 200 };

static const Ref NO_MATCH = UINT32_MAX;

static bool is(const Formula *f, Ref ref, Primitive primitive) {
    return gate_at(f, ref).primitive == primitive;
}

static Ref operand(const Formula *f, Ref ref, unsigned index) {
    return gate_at(f, ref).operands[index];
}

static bool equals(const Formula *f, Ref ref, uint64_t value) {
    return is_constant(f, ref) && gate_at(f, ref).value == (value & all_ones(gate_at(f, ref).bits));
}

static bool are_complements(const Formula *f, Ref a, Ref b) {
    return (is(f, a, PRIM_NOT) && operand(f, a, 0) == b) || (is(f, b, PRIM_NOT) && operand(f, b, 0) == a);
}

// The exponent of a constant power of two, or -1.
static int exponent_of(const Formula *f, Ref ref) {
    uint64_t value = gate_at(f, ref).value;
    return is_constant(f, ref) && value && !(value & (value - 1)) ? (int)count_trailing_zeros(value) : -1;
}

// Constants go last, and the rest by digest, which does not depend on the order of making.
static bool out_of_order(const Formula *f, Ref a, Ref b) {
    if (is_constant(f, a) != is_constant(f, b))
        return is_constant(f, a);
    return gate_at(f, a).digest.low > gate_at(f, b).digest.low;
}

static Ref negative(Formula *f, Ref a) {
    return binary(f, PRIM_SUB, constant(f, gate_at(f, a).bits, 0), a);
}

static Ref with_operand(Formula *f, Gate gate, unsigned index, Ref ref) {
    gate.operands[index] = ref;
    return hn_gate(f, gate);
}

static Ref simplify_logic(Formula *f, Gate gate) {
    Ref a = gate.operands[0], b = gate.operands[1];
    if (gate.primitive == PRIM_NOT)
        return is(f, a, PRIM_NOT) ? operand(f, a, 0) : NO_MATCH;
    if (gate.primitive == PRIM_XOR) {
        if (a == b)
            return constant(f, gate.bits, 0);
        return equals(f, b, 0) ? a : equals(f, b, UINT64_MAX) ? negation(f, a) : NO_MATCH;
    }
    uint64_t neutral = gate.primitive == PRIM_AND ? UINT64_MAX : 0;
    if (a == b || equals(f, b, neutral))
        return a;
    if (equals(f, b, ~neutral) || are_complements(f, a, b))
        return constant(f, gate.bits, ~neutral);
    return NO_MATCH;
}

static Ref negative_if(Formula *f, Ref condition, Ref a) {
    return choose(f, condition, negative(f, a), a);
}

static Ref divide_magnitudes(Formula *f, Gate gate) {
    Ref a = gate.operands[0], b = gate.operands[1];
    Ref a_sign = with_integer(f, PRIM_SLT, a, 0), b_sign = with_integer(f, PRIM_SLT, b, 0);
    a = negative_if(f, a_sign, a);
    b = negative_if(f, b_sign, b);
    if (gate.primitive == PRIM_SREM)
        return negative_if(f, a_sign, binary(f, PRIM_UREM, a, b));
    Ref quotient = binary(f, PRIM_UDIV, a, b);
    return negative_if(f, binary(f, PRIM_XOR, a_sign, b_sign), quotient);
}

static bool is_extension(Gate gate) {
    return gate.primitive == PRIM_ZEXT || gate.primitive == PRIM_SEXT;
}

// The product of two narrow values is taken at just the width that holds it.
static Ref narrow_product(Formula *f, Gate gate) {
    Gate a = gate_at(f, gate.operands[0]), b = gate_at(f, gate.operands[1]);
    unsigned bits = gate_at(f, a.operands[0]).bits + gate_at(f, b.operands[0]).bits;
    if (bits >= gate.bits)
        return NO_MATCH;
    a.bits = b.bits = (uint8_t)bits;
    Ref first = hn_gate(f, a), second = hn_gate(f, b);
    gate.primitive = a.primitive == PRIM_ZEXT ? b.primitive : PRIM_SEXT;
    return with_operand(f, gate, 0, binary(f, PRIM_MUL, first, second));
}

// A left shift is a factor, so it moves out of a product, or of a sum in which both terms have it.
static Ref factor_out_shift(Formula *f, Gate gate) {
    Gate a = gate_at(f, gate.operands[0]), b = gate_at(f, gate.operands[1]);
    if (gate.primitive == PRIM_MUL && (a.primitive == PRIM_SHL || b.primitive == PRIM_SHL)) {
        unsigned index = a.primitive != PRIM_SHL;
        Gate shift = index ? b : a;
        return with_operand(f, shift, 0, with_operand(f, gate, index, shift.operands[0]));
    }
    if (a.primitive != PRIM_SHL || b.primitive != PRIM_SHL || a.operands[1] != b.operands[1])
        return NO_MATCH;
    return with_operand(f, a, 0, binary(f, gate.primitive, a.operands[0], b.operands[0]));
}

// A quotient or a remainder of two narrow values is taken at their width.
static Ref narrow_division(Formula *f, Gate gate) {
    Gate a = gate_at(f, gate.operands[0]), b = gate_at(f, gate.operands[1]);
    unsigned bits = gate_at(f, a.operands[0]).bits;
    if (a.primitive != PRIM_ZEXT || b.primitive != PRIM_ZEXT || bits == 1 ||
        bits != gate_at(f, b.operands[0]).bits)
        return NO_MATCH;
    Ref result = with_operand(f, a, 0, binary(f, gate.primitive, a.operands[0], b.operands[0]));
    if (gate.primitive == PRIM_UREM)
        return result;
    return choose(f, with_integer(f, PRIM_EQ, b.operands[0], 0), constant(f, gate.bits, UINT64_MAX), result);
}

// Whether `ref` is a / b, but perhaps for some other value where b is 0.
static bool is_quotient(Formula *f, Ref ref, Ref a, Ref b) {
    if (is(f, ref, PRIM_SELECT) && operand(f, ref, 0) == with_integer(f, PRIM_EQ, b, 0))
        ref = operand(f, ref, 2);
    return is(f, ref, PRIM_UDIV) && operand(f, ref, 0) == a && operand(f, ref, 1) == b;
}

// a - a / b * b is the remainder.
static Ref simplify_difference(Formula *f, Gate gate) {
    Ref a = gate.operands[0], product = gate.operands[1];
    for (unsigned i = 0; i < 2 && is(f, product, PRIM_MUL); i++)
        if (is_quotient(f, operand(f, product, i), a, operand(f, product, !i)))
            return binary(f, PRIM_UREM, a, operand(f, product, !i));
    return factor_out_shift(f, gate);
}

static Ref simplify_arithmetic(Formula *f, Gate gate) {
    Ref a = gate.operands[0], b = gate.operands[1];
    int exponent = exponent_of(f, b);
    switch (gate.primitive) {
    case PRIM_SUB:
        return a == b ? constant(f, gate.bits, 0) : equals(f, b, 0) ? a : simplify_difference(f, gate);
    case PRIM_ADD: return equals(f, b, 0) ? a : factor_out_shift(f, gate);
    case PRIM_MUL:
        if (exponent >= 0)
            return with_integer(f, PRIM_SHL, a, (uint64_t)exponent);
        if (is_constant(f, b) && exponent_of(f, negative(f, b)) >= 0)
            return negative(f, binary(f, PRIM_MUL, a, negative(f, b)));
        if (is_extension(gate_at(f, a)) && is_extension(gate_at(f, b)))
            return narrow_product(f, gate);
        return equals(f, b, 0) ? b : factor_out_shift(f, gate);
    case PRIM_UDIV:
        return exponent >= 0 ? with_integer(f, PRIM_LSHR, a, (uint64_t)exponent) : narrow_division(f, gate);
    case PRIM_UREM:
        return exponent >= 0 ? with_integer(f, PRIM_AND, a, gate_at(f, b).value - 1)
                             : narrow_division(f, gate);
    default: return equals(f, b, 0) ? a : NO_MATCH; // the shifts
    }
}

static Ref simplify_select(Formula *f, Gate gate) {
    Ref condition = gate.operands[0], a = gate.operands[1], b = gate.operands[2];
    if (is_constant(f, condition) || a == b)
        return condition == NEVER ? b : a;
    if (is(f, condition, PRIM_NOT))
        return choose(f, operand(f, condition, 0), b, a);
    if (is(f, a, PRIM_SELECT) && operand(f, a, 0) == condition)
        return choose(f, condition, operand(f, a, 1), b);
    if (is(f, b, PRIM_SELECT) && operand(f, b, 0) == condition)
        return choose(f, condition, a, operand(f, b, 2));
    if (a == ALWAYS || a == NEVER)
        return a == ALWAYS ? either(f, condition, b) : but_not(f, b, condition);
    if (b == ALWAYS || b == NEVER)
        return b == ALWAYS ? either(f, negation(f, condition), a) : both(f, condition, a);
    return NO_MATCH;
}

static Ref simplify_resize(Formula *f, Gate gate) {
    Gate inner = gate_at(f, gate.operands[0]);
    if (inner.bits == gate.bits)
        return gate.operands[0];
    if (inner.primitive == gate.primitive)
        return with_operand(f, gate, 0, inner.operands[0]);
    if (gate.primitive == PRIM_TRUNC && (inner.primitive == PRIM_ADD || inner.primitive == PRIM_SUB)) {
        Ref a = with_operand(f, gate, 0, inner.operands[0]);
        return binary(f, inner.primitive, a, with_operand(f, gate, 0, inner.operands[1]));
    }
    if (gate.primitive != PRIM_TRUNC || !is_extension(inner))
        return NO_MATCH;
    if (gate_at(f, inner.operands[0]).bits < gate.bits)
        gate.primitive = inner.primitive;
    return with_operand(f, gate, 0, inner.operands[0]);
}

static Ref simplify_bitcast(Formula *f, Gate gate) {
    Gate inner = gate_at(f, gate.operands[0]);
    if (inner.primitive == PRIM_BITCAST)
        return inner.operands[0];
    if (inner.primitive == PRIM_SOURCE && gate.is_float)
        f->inputs.items[inner.value].read_as_float = true;
    if (inner.primitive != PRIM_SELECT)
        return NO_MATCH;
    Ref a = read_as(f, inner.operands[1], gate.is_float), b = read_as(f, inner.operands[2], gate.is_float);
    return choose(f, inner.operands[0], a, b);
}

// Takes a minus sign off a float, and says whether there was one.
static bool strip_sign(Formula *f, Ref *ref) {
    Gate gate = gate_at(f, *ref);
    bool has_sign =
        gate.primitive == PRIM_FNEG ||
        (is_constant(f, *ref) && gate.value & sign_mask(gate.bits) && !float_is_nan(gate.value, gate.bits));
    if (has_sign)
        *ref = unary(f, PRIM_FNEG, *ref);
    return has_sign;
}

// Both roundings are symmetric, so signs can move out of products and quotients.
static Ref simplify_product(Formula *f, Gate gate) {
    Ref *a = &gate.operands[0], *b = &gate.operands[1];
    bool first = strip_sign(f, a), second = strip_sign(f, b);
    if (gate.primitive == PRIM_FMA && *b == float_like(f, *b, 1)) {
        gate.primitive = PRIM_FADD;
        *b = gate.operands[2];
        return with_operand(f, gate, 0, first == second ? *a : unary(f, PRIM_FNEG, *a));
    }
    if (gate.primitive == PRIM_FMA && first != second) {
        bool swap = out_of_order(f, *a, *b);
        Ref negated = unary(f, PRIM_FNEG, swap ? *b : *a);
        *b = swap ? *a : *b;
        *a = negated;
        return hn_gate_verbatim(f, gate);
    }
    if (first || second)
        return first == second ? hn_gate(f, gate) : unary(f, PRIM_FNEG, hn_gate(f, gate));
    if (gate.primitive == PRIM_FMA || !is(f, *a, PRIM_FABS) || !is(f, *b, PRIM_FABS))
        return NO_MATCH;
    *a = operand(f, *a, 0);
    return unary(f, PRIM_FABS, with_operand(f, gate, 1, operand(f, *b, 0)));
}

static int least_normal_exponent(unsigned bits) {
    return bits == 16 ? -14 : bits == 32 ? -126 : -1022;
}

// The exponent of a power of two, at most 1, that the float is always a multiple of. Rounding keeps that
// true. It looks at `*budget` gates or so.
static int grain_of(const Formula *f, Ref ref, int *budget) {
    Gate gate = gate_at(f, ref);
    const Ref *from = gate.operands;
    int finest = least_normal_exponent(gate.bits) - (int)float_fraction_bits(gate.bits);
    if (--*budget < 0)
        return finest;
    switch (gate.primitive) {
    case PRIM_CONSTANT: {
        double value = hn_float_value(gate.value, gate.bits);
        return value == 0 || !isfinite(value) ? 0
                                              : MIN(ilogb(value) - (int)float_fraction_bits(gate.bits), 0);
    }
    case PRIM_S_TO_F:
    case PRIM_U_TO_F:
    case PRIM_FLOOR:
    case PRIM_CEIL:
    case PRIM_FTRUNC:
    case PRIM_ROUND_EVEN: return 0;
    case PRIM_F_TO_F:
    case PRIM_FNEG:
    case PRIM_FABS:
    case PRIM_FLUSH: return grain_of(f, from[0], budget);
    case PRIM_SELECT:
    case PRIM_FADD:
    case PRIM_FMUL: {
        from += gate.primitive == PRIM_SELECT;
        int a = grain_of(f, from[0], budget), b = grain_of(f, from[1], budget);
        return gate.primitive == PRIM_FMUL ? a + b : MIN(a, b);
    }
    default: return finest;
    }
}

static Ref simplify_flush(Formula *f, Gate gate) {
    Ref a = gate.operands[0];
    Gate inner = gate_at(f, a);
    if (inner.primitive == PRIM_FLUSH ||
        grain_of(f, a, &(int){GRAIN_BUDGET}) >= least_normal_exponent(gate.bits))
        return a;
    if (inner.primitive == PRIM_FNEG || inner.primitive == PRIM_FABS)
        return unary(f, inner.primitive, with_operand(f, gate, 0, inner.operands[0]));
    if (inner.primitive != PRIM_SELECT)
        return NO_MATCH;
    Ref chosen = with_operand(f, gate, 0, inner.operands[1]);
    return choose(f, inner.operands[0], chosen, with_operand(f, gate, 0, inner.operands[2]));
}

// The float of this width that `ref` merely widens, or NO_MATCH.
static Ref widened_from(Formula *f, Ref ref, unsigned bits) {
    bool negated = is(f, ref, PRIM_FNEG);
    ref = negated ? operand(f, ref, 0) : ref;
    if (!is(f, ref, PRIM_F_TO_F) || gate_at(f, operand(f, ref, 0)).bits != bits)
        return NO_MATCH;
    return negated ? unary(f, PRIM_FNEG, operand(f, ref, 0)) : operand(f, ref, 0);
}

// Each wider format has more than twice the precision, which is enough for a sum that is rounded twice, both
// times in one way, to be the sum rounded once.
static Ref narrow_sum(Formula *f, Gate narrowing, Gate sum) {
    Ref a = widened_from(f, sum.operands[0], narrowing.bits);
    Ref b = widened_from(f, sum.operands[1], narrowing.bits);
    if (a == NO_MATCH || b == NO_MATCH || sum.bits <= narrowing.bits || sum.rounding != narrowing.rounding)
        return NO_MATCH;
    sum.bits = narrowing.bits;
    sum.operands[0] = a;
    return with_operand(f, sum, 1, b);
}

static Ref simplify_float(Formula *f, Gate gate) {
    Ref a = gate.operands[0];
    Gate inner = gate_at(f, a);
    bool negated = inner.primitive == PRIM_FNEG, sign_only = negated || inner.primitive == PRIM_FABS;
    bool widened = inner.primitive == PRIM_F_TO_F && gate_at(f, inner.operands[0]).bits < inner.bits;
    switch (gate.primitive) {
    case PRIM_FSUB:
        gate.primitive = PRIM_FADD;
        return with_operand(f, gate, 1, unary(f, PRIM_FNEG, gate.operands[1]));
    case PRIM_FNEG: return negated ? inner.operands[0] : NO_MATCH;
    case PRIM_FABS: return sign_only ? with_operand(f, gate, 0, inner.operands[0]) : NO_MATCH;
    case PRIM_FLUSH: return simplify_flush(f, gate);
    case PRIM_F_TO_S:
    case PRIM_F_TO_U:
        return widened || inner.primitive == PRIM_FTRUNC ? with_operand(f, gate, 0, inner.operands[0])
                                                         : NO_MATCH;
    case PRIM_F_TO_F:
        if (inner.primitive == PRIM_FADD)
            return narrow_sum(f, gate, inner);
        if (widened && gate_at(f, inner.operands[0]).bits != gate.bits)
            return with_operand(f, gate, 0, inner.operands[0]);
        return sign_only ? unary(f, inner.primitive, with_operand(f, gate, 0, inner.operands[0])) : NO_MATCH;
    default: // LIBM1
        if (gate.value == LIBM_COS && sign_only)
            return with_operand(f, gate, 0, inner.operands[0]);
        if (gate.value == LIBM_SIN && negated)
            return unary(f, PRIM_FNEG, with_operand(f, gate, 0, inner.operands[0]));
        return NO_MATCH;
    }
}

static Ref simplify_by_primitive(Formula *f, Gate gate) {
    bool same = gate.operands[0] == gate.operands[1];
    switch (gate.primitive) {
    case PRIM_AND:
    case PRIM_OR:
    case PRIM_XOR:
    case PRIM_NOT: return simplify_logic(f, gate);
    case PRIM_ADD:
    case PRIM_SUB:
    case PRIM_MUL:
    case PRIM_UDIV:
    case PRIM_UREM:
    case PRIM_SHL:
    case PRIM_LSHR:
    case PRIM_ASHR: return simplify_arithmetic(f, gate);
    case PRIM_SDIV:
    case PRIM_SREM: return divide_magnitudes(f, gate);
    case PRIM_EQ: return same ? ALWAYS : NO_MATCH;
    case PRIM_ULT:
    case PRIM_SLT:
    case PRIM_FLT: return same ? NEVER : NO_MATCH;
    case PRIM_SELECT: return simplify_select(f, gate);
    case PRIM_ZEXT:
    case PRIM_SEXT:
    case PRIM_TRUNC: return simplify_resize(f, gate);
    case PRIM_BITCAST: return simplify_bitcast(f, gate);
    case PRIM_FMUL:
    case PRIM_FDIV:
    case PRIM_FMA: return simplify_product(f, gate);
    case PRIM_FSUB:
    case PRIM_FNEG:
    case PRIM_FABS:
    case PRIM_FLUSH:
    case PRIM_F_TO_F:
    case PRIM_F_TO_S:
    case PRIM_F_TO_U:
    case PRIM_LIBM1: return simplify_float(f, gate);
    default: return NO_MATCH;
    }
}

static bool has_few_values(const Formula *f, Ref ref, unsigned depth) {
    return is_constant(f, ref) ||
           (depth && is(f, ref, PRIM_SELECT) && has_few_values(f, operand(f, ref, 1), depth - 1) &&
            has_few_values(f, operand(f, ref, 2), depth - 1));
}

// An operand that is one of a few constants becomes a choice between two gates, where those are likely to
// fold.
static Ref expand_choice(Formula *f, Gate gate) {
    unsigned arity = hn_gate_arity(gate), unknown = 0;
    for (unsigned i = 0; i < arity; i++)
        unknown += !has_few_values(f, gate.operands[i], CHOICE_DEPTH);
    bool is_logic = gate.primitive >= PRIM_AND && gate.primitive <= PRIM_NOT;
    bool is_product = gate.primitive == PRIM_MUL || gate.primitive == PRIM_FMUL || gate.primitive == PRIM_FMA;
    for (unsigned i = 0; i < arity && gate.primitive != PRIM_SELECT; i++) {
        Gate choice = gate_at(f, gate.operands[i]);
        if (choice.bits == 1 && choice.primitive != PRIM_CONSTANT && !is_logic)
            choice = (Gate){.operands = {gate.operands[i], ALWAYS, NEVER}};
        else if (choice.primitive == PRIM_CONSTANT || !has_few_values(f, gate.operands[i], CHOICE_DEPTH) ||
                 (unknown && !is_product))
            continue;
        Ref chosen = with_operand(f, gate, i, choice.operands[1]);
        return choose(f, choice.operands[0], chosen, with_operand(f, gate, i, choice.operands[2]));
    }
    return NO_MATCH;
}

static Ref fold(Formula *f, Gate gate) {
    uint64_t values[3] = {0};
    for (unsigned i = 0; i < hn_gate_arity(gate); i++) {
        if (!is_constant(f, gate.operands[i]))
            return NO_MATCH;
        values[i] = gate_at(f, gate.operands[i]).value;
    }
    uint64_t value = hn_gate_apply(f, gate, values[0], values[1], values[2]);
    return hn_gate_verbatim(f, (Gate){.bits = gate.bits, .is_float = gate.is_float, .value = value});
}

static Rounding rounding_of(const Formula *f, Gate gate) {
    if ((gate.primitive < PRIM_FADD || gate.primitive > PRIM_U_TO_F) && gate.primitive < PRIM_LIBM1)
        return ROUND_BY_MODE;
    if (gate.primitive == PRIM_F_TO_F && gate_at(f, gate.operands[0]).bits < gate.bits)
        return ROUND_NEAREST;
    return gate.rounding == ROUND_TOWARD_ZERO ? ROUND_TOWARD_ZERO : ROUND_NEAREST;
}

Ref hn_gate(Formula *formula, Gate gate) {
    if (hn_gate_arity(gate) == 0)
        return hn_gate_verbatim(formula, gate);
    gate.rounding = (uint8_t)rounding_of(formula, gate);
    Ref a = gate.operands[0], b = gate.operands[1];
    if (is_commutative(gate.primitive) && out_of_order(formula, a, b)) {
        gate.operands[0] = b;
        gate.operands[1] = a;
    }
    Ref simpler = gate.primitive == PRIM_EQ && a == b ? ALWAYS : fold(formula, gate);
    if (simpler == NO_MATCH)
        simpler = expand_choice(formula, gate);
    if (simpler == NO_MATCH)
        simpler = simplify_by_primitive(formula, gate);
    return simpler == NO_MATCH ? hn_gate_verbatim(formula, gate) : simpler;
}
