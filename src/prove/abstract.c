// The lemmas hold when rounding to nearest and toward zero, and a test checks each against the folder. Those
// of the transcendentals are what C's Annex F promises, and their ranges.
#include "prove/abstract.h"

enum { MOST_CONGRUENT_GATES = 48 };

static Ref implies(Formula *f, Ref premise, Ref conclusion) {
    return either(f, negation(f, premise), conclusion);
}

static Ref same(Formula *f, Ref a, Ref b) {
    return binary(f, PRIM_EQ, a, b);
}

static Ref is_zero(Formula *f, Ref a) {
    return float_equals(f, a, 0);
}

static Ref sign(Formula *f, Ref a) {
    return unary(f, PRIM_SIGN_BIT, a);
}

static Ref at_most(Formula *f, Ref a, Ref b) {
    return binary(f, PRIM_FLE, a, b);
}

static Ref no_larger(Formula *f, Ref a, Ref b) {
    return at_most(f, unary(f, PRIM_FABS, a), unary(f, PRIM_FABS, b));
}

static Ref all_of(Formula *f, const Ref *facts, size_t count) {
    Ref all = ALWAYS;
    for (size_t i = 0; i < count; i++)
        all = both(f, all, facts[i]);
    return all;
}

// These three say what follows for a result that is not NaN.
static Ref addend_lemmas(Formula *f, Ref a, Ref b, Ref sum) {
    Ref zero = float_like(f, a, 0);
    Ref facts[] = {
        implies(f, at_most(f, zero, a), at_most(f, b, sum)),
        implies(f, at_most(f, a, zero), at_most(f, sum, b)),
        implies(f, is_infinite(f, a), same(f, sum, a)),
    };
    return all_of(f, facts, COUNT_OF(facts));
}

static Ref factor_lemmas(Formula *f, Ref a, Ref b, Ref product) {
    Ref one = float_like(f, a, 1);
    Ref facts[] = {
        implies(f, is_zero(f, a), is_zero(f, product)),
        implies(f, is_infinite(f, a), is_infinite(f, product)),
        implies(f, no_larger(f, a, one), no_larger(f, product, b)),
        implies(f, no_larger(f, one, a), no_larger(f, b, product)),
    };
    return all_of(f, facts, COUNT_OF(facts));
}

static Ref divisor_lemmas(Formula *f, Ref a, Ref b, Ref quotient) {
    Ref one = float_like(f, a, 1);
    Ref facts[] = {
        implies(f, either(f, is_zero(f, a), is_infinite(f, b)), is_zero(f, quotient)),
        implies(f, either(f, is_infinite(f, a), is_zero(f, b)), is_infinite(f, quotient)),
        implies(f, no_larger(f, b, one), no_larger(f, a, quotient)),
        implies(f, no_larger(f, one, b), no_larger(f, quotient, a)),
    };
    return all_of(f, facts, COUNT_OF(facts));
}

// `result` is NaN just when `invalid`, and otherwise `facts` hold.
static Ref nan_or(Formula *f, Ref result, Ref invalid, Ref facts) {
    return choose(f, invalid, is_nan(f, result), but_not(f, facts, is_nan(f, result)));
}

static Ref sum_lemmas(Formula *f, Ref a, Ref b, Ref sum) {
    Ref minus_b = unary(f, PRIM_FNEG, b), cancel = binary(f, PRIM_FEQ, a, minus_b);
    Ref invalid = either(f, either(f, is_nan(f, a), is_nan(f, b)), both(f, is_infinite(f, a), cancel));
    Ref facts[] = {
        addend_lemmas(f, a, b, sum),
        addend_lemmas(f, b, a, sum),
        same(f, is_zero(f, sum), cancel),
        same(f, sign(f, sum), either(f, binary(f, PRIM_FLT, a, minus_b), both(f, sign(f, a), sign(f, b)))),
    };
    return nan_or(f, sum, invalid, all_of(f, facts, COUNT_OF(facts)));
}

static Ref invalid_product(Formula *f, Ref a, Ref b) {
    Ref clash =
        either(f, both(f, is_zero(f, a), is_infinite(f, b)), both(f, is_infinite(f, a), is_zero(f, b)));
    return either(f, either(f, is_nan(f, a), is_nan(f, b)), clash);
}

static Ref product_lemmas(Formula *f, Primitive primitive, Ref a, Ref b, Ref result) {
    Ref signs = same(f, sign(f, result), binary(f, PRIM_XOR, sign(f, a), sign(f, b)));
    if (primitive == PRIM_FMUL) {
        Ref sizes = both(f, factor_lemmas(f, a, b, result), factor_lemmas(f, b, a, result));
        return nan_or(f, result, invalid_product(f, a, b), both(f, signs, sizes));
    }
    Ref clash =
        either(f, both(f, is_zero(f, a), is_zero(f, b)), both(f, is_infinite(f, a), is_infinite(f, b)));
    Ref invalid = either(f, either(f, is_nan(f, a), is_nan(f, b)), clash);
    return nan_or(f, result, invalid, both(f, signs, divisor_lemmas(f, a, b, result)));
}

static Ref fused_lemmas(Formula *f, Ref a, Ref b, Ref c, Ref result) {
    Ref is_minus = binary(f, PRIM_XOR, sign(f, a), sign(f, b));
    Ref is_endless = either(f, is_infinite(f, a), is_infinite(f, b));
    Ref clash = both(f, both(f, is_endless, is_infinite(f, c)), binary(f, PRIM_XOR, is_minus, sign(f, c)));
    Ref vanishes = either(f, is_zero(f, a), is_zero(f, b));
    Ref facts[] = {
        implies(f, either(f, vanishes, is_minus), at_most(f, result, c)),
        implies(f, either(f, vanishes, negation(f, is_minus)), at_most(f, c, result)),
        implies(f, both(f, vanishes, is_zero(f, c)), same(f, sign(f, result), both(f, is_minus, sign(f, c)))),
    };
    Ref invalid = either(f, either(f, invalid_product(f, a, b), is_nan(f, c)), clash);
    return nan_or(f, result, invalid, all_of(f, facts, COUNT_OF(facts)));
}

static Ref maps(Formula *f, Ref a, double from, Ref result, double to) {
    return implies(f, float_equals(f, a, from), same(f, result, float_like(f, result, to)));
}

static Ref root_lemmas(Formula *f, Ref a, Ref root) {
    Ref facts[] = {same(f, sign(f, root), sign(f, a)), same(f, is_zero(f, root), is_zero(f, a)),
                   same(f, is_infinite(f, root), is_infinite(f, a))};
    return nan_or(f, root, either(f, is_nan(f, a), is_negative(f, a)), all_of(f, facts, COUNT_OF(facts)));
}

static Ref is_odd(Formula *f, Ref a) {
    Ref half = binary(f, PRIM_FMUL, a, float_like(f, a, 0.5));
    return but_not(f, binary(f, PRIM_FEQ, unary(f, PRIM_FLOOR, a), a),
                   binary(f, PRIM_FEQ, unary(f, PRIM_FLOOR, half), half));
}

static Ref power_lemmas(Formula *f, Ref a, Ref b, Ref power) {
    Ref is_one = either(f, is_zero(f, b), float_equals(f, a, 1));
    Ref has_no_root = both(f, but_not(f, is_negative(f, a), is_infinite(f, a)),
                           binary(f, PRIM_FLT, unary(f, PRIM_FLOOR, b), b));
    Ref invalid = either(f, either(f, is_nan(f, a), is_nan(f, b)), has_no_root);
    Ref facts[] = {
        same(f, sign(f, power), both(f, sign(f, a), is_odd(f, b))),
        implies(f, is_zero(f, a), choose(f, sign(f, b), is_infinite(f, power), is_zero(f, power))),
        implies(f, float_equals(f, b, 1), same(f, power, a)),
    };
    return choose(f, is_one, float_equals(f, power, 1),
                  nan_or(f, power, invalid, all_of(f, facts, COUNT_OF(facts))));
}

static Ref angle_lemmas(Formula *f, Ref y, Ref x, Ref angle, Rounding rounding) {
    static const double pi = 3.141592653589793;
    Gate half_turn = {.bits = gate_at(f, y).bits, .is_float = true};
    half_turn.value = hn_float_from_double(pi, half_turn.bits, rounding == ROUND_TOWARD_ZERO);
    Ref on_axis = choose(f, sign(f, x), hn_gate(f, half_turn), float_like(f, y, 0));
    Ref facts = both(f, same(f, sign(f, angle), sign(f, y)),
                     implies(f, is_zero(f, y), same(f, unary(f, PRIM_FABS, angle), on_axis)));
    return nan_or(f, angle, either(f, is_nan(f, y), is_nan(f, x)), facts);
}

// Where a function of one argument has a value.
static Ref libm_domain(Formula *f, LibmFunction function, Ref a) {
    switch (function) {
    case LIBM_SIN:
    case LIBM_COS:
    case LIBM_TAN: return negation(f, either(f, is_nan(f, a), is_infinite(f, a)));
    case LIBM_ASIN:
    case LIBM_ACOS:
    case LIBM_ATANH: return no_larger(f, a, float_like(f, a, 1));
    case LIBM_ACOSH: return at_most(f, float_like(f, a, 1), a);
    case LIBM_LOG:
    case LIBM_LOG2:
    case LIBM_RSQRT: return at_most(f, float_like(f, a, 0), a);
    default: return negation(f, is_nan(f, a));
    }
}

// Of an angle so small that double precision cannot tell the function from its first term.
static Ref near_zero(Formula *f, Ref a, Ref result, Ref first_term) {
    return implies(f, no_larger(f, a, float_like(f, a, 0x1p-60)), same(f, result, first_term));
}

static Ref libm_range(Formula *f, LibmFunction function, Ref a, Ref result) {
    Ref one = float_like(f, a, 1), keeps_sign = same(f, sign(f, result), sign(f, a));
    switch (function) {
    case LIBM_SIN: return both(f, no_larger(f, result, one), near_zero(f, a, result, a));
    case LIBM_COS: return both(f, no_larger(f, result, one), near_zero(f, a, result, one));
    case LIBM_TAN: return ALWAYS;
    case LIBM_TANH: return both(f, keeps_sign, no_larger(f, result, one));
    case LIBM_ATANH: return both(f, keeps_sign, same(f, is_infinite(f, result), no_larger(f, one, a)));
    case LIBM_RSQRT: return both(f, keeps_sign, same(f, is_infinite(f, result), is_zero(f, a)));
    case LIBM_COSH: return at_most(f, one, result);
    case LIBM_ACOS:
    case LIBM_ACOSH: return negation(f, sign(f, result));
    case LIBM_EXP:
    case LIBM_EXP2: return but_not(f, maps(f, a, 0, result, 1), sign(f, result));
    case LIBM_LOG:
    case LIBM_LOG2: return both(f, maps(f, a, 1, result, 0), maps(f, a, 0, result, -INFINITY));
    default: return keeps_sign;
    }
}

static Ref libm_lemmas(Formula *f, Gate gate, Ref result) {
    LibmFunction function = (LibmFunction)gate.value;
    Ref a = gate.operands[0], b = gate.operands[1];
    if (function == LIBM_POW)
        return power_lemmas(f, a, b, result);
    if (function == LIBM_ATAN2)
        return angle_lemmas(f, a, b, result, gate.rounding);
    return nan_or(f, result, negation(f, libm_domain(f, function, a)), libm_range(f, function, a, result));
}

// The product of two narrow signed values is no larger than that of their least values.
static Ref signed_product_lemmas(Formula *f, Gate product, Ref result) {
    Gate a = gate_at(f, product.operands[0]), b = gate_at(f, product.operands[1]);
    unsigned bits = gate_at(f, a.operands[0]).bits + gate_at(f, b.operands[0]).bits;
    if (product.primitive != PRIM_MUL || a.primitive != PRIM_SEXT || b.primitive != PRIM_SEXT ||
        bits > product.bits)
        return ALWAYS;
    uint64_t most = sign_mask(bits) / 2;
    return both(f, with_integer(f, PRIM_SLT, result, most + 1),
                binary(f, PRIM_SLT, constant(f, product.bits, -most), result));
}

static Ref integer_lemmas(Formula *f, Primitive primitive, Ref a, Ref b, Ref result) {
    Ref by_zero = with_integer(f, PRIM_EQ, b, 0);
    switch (primitive) {
    case PRIM_UDIV: return either(f, by_zero, negation(f, binary(f, PRIM_ULT, a, result)));
    case PRIM_UREM: return either(f, by_zero, binary(f, PRIM_ULT, result, b));
    case PRIM_SDIV:
    case PRIM_SREM: return ALWAYS;
    default:
        return implies(f, either(f, by_zero, with_integer(f, PRIM_EQ, a, 0)),
                       with_integer(f, PRIM_EQ, result, 0));
    }
}

Ref hn_lemmas(Formula *formula, Gate gate, Ref result) {
    Ref a = gate.operands[0], b = gate.operands[1];
    switch (gate.primitive) {
    case PRIM_FADD: return sum_lemmas(formula, a, b, result);
    case PRIM_FMUL:
    case PRIM_FDIV: return product_lemmas(formula, gate.primitive, a, b, result);
    case PRIM_FMA: return fused_lemmas(formula, a, b, gate.operands[2], result);
    case PRIM_FSQRT: return root_lemmas(formula, a, result);
    case PRIM_LIBM1:
    case PRIM_LIBM2: return libm_lemmas(formula, gate, result);
    default:
        if (gate.primitive < PRIM_MUL || gate.primitive > PRIM_SREM)
            return ALWAYS;
        return both(formula, integer_lemmas(formula, gate.primitive, a, b, result),
                    signed_product_lemmas(formula, gate, result));
    }
}

typedef struct Forgotten {
    Gate gate;
    Ref result;
} Forgotten;

typedef struct Abstracter {
    Abstraction abstraction;
    Ref known;
    VECTOR(Forgotten) forgotten;
} Abstracter;

static bool is_costly(const Formula *f, Gate gate) {
    if (gate.primitive >= PRIM_MUL && gate.primitive <= PRIM_SREM)
        return !is_constant(f, gate.operands[1]);
    return gate.primitive >= PRIM_FADD && gate.primitive <= PRIM_FSQRT;
}

// `alike` compares the first two operands of one gate with those of another.
static Ref operands_are(Formula *f, Ref (*alike)(Formula *, Ref, Ref), Gate x, Gate y) {
    const Ref *p = x.operands, *q = y.operands;
    Ref straight = both(f, alike(f, p[0], q[0]), alike(f, p[1], q[1]));
    if (!is_commutative(x.primitive))
        return straight;
    return either(f, straight, both(f, alike(f, p[0], q[1]), alike(f, p[1], q[0])));
}

static Ref same_size(Formula *f, Ref a, Ref b) {
    return same(f, unary(f, PRIM_FABS, a), unary(f, PRIM_FABS, b));
}

static Ref opposite(Formula *f, Ref a, Ref b) {
    return binary(f, PRIM_FEQ, a, unary(f, PRIM_FNEG, b));
}

Ref hn_congruence(Formula *f, Gate x, Ref x_result, Gate y, Ref y_result) {
    if (x.primitive != y.primitive || x.bits != y.bits || x.value != y.value || x.rounding != y.rounding ||
        gate_at(f, x.operands[0]).bits != gate_at(f, y.operands[0]).bits)
        return ALWAYS;
    if (x.primitive == PRIM_FMUL || x.primitive == PRIM_FDIV) // the lemmas settle the sign
        return implies(f, operands_are(f, same_size, x, y), same_size(f, x_result, y_result));
    if (x.primitive == PRIM_LIBM2 && x.value == LIBM_POW) { // likewise, and where it is NaN
        Ref alike =
            both(f, same_size(f, x.operands[0], y.operands[0]), same(f, x.operands[1], y.operands[1]));
        Ref are_numbers = negation(f, either(f, is_nan(f, x_result), is_nan(f, y_result)));
        return implies(f, both(f, alike, are_numbers), same_size(f, x_result, y_result));
    }
    // Unused operands are the same gate.
    Ref alike = both(f, operands_are(f, same, x, y), same(f, x.operands[2], y.operands[2]));
    Ref known = implies(f, alike, same(f, x_result, y_result));
    if (x.primitive != PRIM_FADD)
        return known;
    return both(f, known, implies(f, operands_are(f, opposite, x, y), same_size(f, x_result, y_result)));
}

static Ref forget(Formula *f, Ref old, Gate gate, void *context) {
    (void)old;
    Abstracter *a = context;
    if (gate.primitive < PRIM_LIBM1 && (a->abstraction == ABSTRACT_LIBM || !is_costly(f, gate)))
        return hn_gate(f, gate);
    Forgotten new = {gate, hn_input(f, gate.bits, gate.is_float)};
    a->known = both(f, a->known, hn_lemmas(f, gate, new.result));
    for (uint32_t i = 0; i < MIN(a->forgotten.count, MOST_CONGRUENT_GATES); i++)
        a->known = both(
            f, a->known,
            hn_congruence(f, a->forgotten.items[i].gate, a->forgotten.items[i].result, gate, new.result));
    VECTOR_PUSH(f->arena, a->forgotten, new);
    return new.result;
}

bool hn_has_costly_gate(const Formula *formula, Ref goal) {
    Words under = hn_gates_under(formula, &goal, 1);
    for (uint32_t i = 0; i < under.count; i++)
        if (is_costly(formula, gate_at(formula, under.items[i])))
            return true;
    return false;
}

Ref hn_abstract(Formula *formula, Ref goal, Abstraction abstraction) {
    Abstracter abstracter = {abstraction, .known = ALWAYS};
    Ref abstract = hn_rebuild(formula, goal, forget, &abstracter);
    return abstracter.forgotten.count ? both(formula, abstract, abstracter.known) : goal;
}
