// Gates as arithmetic. Over the integers a solver can reason about products and quotients, which as circuits
// it cannot. Over the reals it shows the identities that `reassoc` allows.
#include "prove/smt.h"

#include <inttypes.h>

#define SIGNED(x) "(ite (< " x " $H) " x " (- " x " $M))"

static const char *const integer_patterns[PRIM_COUNT] = {
    [PRIM_ADD] = "(let ((x (+ $a $b))) (ite (< x $m) x (- x $m)))",
    [PRIM_SUB] = "(let ((x (- $a $b))) (ite (< x 0) (+ x $m) x))",
    [PRIM_MUL] = "(mod (* $a $b) $m)",
    [PRIM_UMUL_HIGH] = "(div (* $a $b) $m)",
    [PRIM_SMUL_HIGH] = "(let ((x (div (* " SIGNED("$a") " " SIGNED("$b") ") $m))) (ite (< x 0) (+ x $m) x))",
    [PRIM_UDIV] = "(ite (= $b 0) (- $m 1) (div $a $b))",
    [PRIM_UREM] = "(ite (= $b 0) $a (mod $a $b))",
    [PRIM_NOT] = "(- $m 1 $a)",
    [PRIM_ULT] = "(< $a $b)",
    [PRIM_SLT] = "(< " SIGNED("$a") " " SIGNED("$b") ")",
    [PRIM_ZEXT] = "$a",
    [PRIM_SEXT] = "(ite (< $a $H) $a (+ $a (- $m $M)))",
    [PRIM_TRUNC] = "(mod $a $m)",
};

// For a second operand that is a constant, which the pattern reads as k; or NULL.
static const char *pattern_with_constant(Gate gate, uint64_t value, uint64_t *k) {
    uint64_t rest = ~value & all_ones(gate.bits);
    if (gate.primitive == PRIM_AND) {
        bool keeps_low = !(value & (value + 1));
        *k = (keeps_low ? value : rest) + 1;
        return keeps_low ? "(mod $a k)" : rest & (rest + 1) ? NULL : "(- $a (mod $a k))";
    }
    if (value >= gate.bits)
        return NULL;
    *k = (uint64_t)1 << value;
    switch (gate.primitive) {
    case PRIM_SHL: return "(mod (* $a k) $m)";
    case PRIM_LSHR: return "(div $a k)";
    case PRIM_ASHR: return "(ite (< $a $h) (div $a k) (+ (div (- $a $m) k) $m))";
    default: return NULL;
    }
}

// A product of two unknowns as the sum of the products of their halves, none of which is over (k - 1)^2. That
// leaves only linear reasoning between it and a long multiplication.
static void write_by_halves(Encoder *e) {
    static const char *const products[] = {"(* (mod $a k) (mod $b k))", "(* (div $a k) (mod $b k))",
                                           "(* (mod $a k) (div $b k))", "(* (div $a k) (div $b k))"};
    uint64_t k = (uint64_t)1 << e->gate.bits / 2;
    Text named = {.arena = e->formula->arena};
    hn_text_printf(&named, "(let ((k %" PRIu64 ")) (let (", k);
    for (size_t i = 0; i < COUNT_OF(products); i++) {
        hn_text_printf(&named, "(p%zu ", i);
        hn_smt_write(e, &named, products[i]);
        text_puts(&named, ")");
    }
    hn_text_printf(&e->term, "%s) (+ p3 (div (+ p1 p2 (div p0 k)) k))))", text_string(&named));
    hn_text_printf(&e->facts, " %s) (and", text_string(&named));
    for (size_t i = 0; i < COUNT_OF(products); i++)
        hn_text_printf(&e->facts, " (<= 0 p%zu %" PRIu64 ")", i, (k - 1) * (k - 1));
    text_puts(&e->facts, ")))");
}

bool hn_smt_integers(Encoder *e) {
    Gate gate = e->gate, second = gate_at(e->formula, gate.operands[1]);
    const char *pattern = integer_patterns[gate.primitive];
    uint64_t k;
    if (gate.primitive == PRIM_CONSTANT) {
        hn_text_printf(&e->term, "%" PRIu64, gate.value);
    } else if (gate.primitive == PRIM_TRUNC && gate.bits == 1) {
        hn_smt_write(e, &e->term, "(= 1 (mod $a 2))");
    } else if (gate.primitive == PRIM_UMUL_HIGH && second.primitive != PRIM_CONSTANT) {
        write_by_halves(e);
    } else if (pattern) {
        hn_smt_write(e, &e->term, pattern);
    } else if (second.primitive == PRIM_CONSTANT &&
               (pattern = pattern_with_constant(gate, second.value, &k))) {
        hn_text_printf(&e->term, "(let ((k %" PRIu64 ")) ", k);
        hn_smt_write(e, &e->term, pattern);
        text_puts(&e->term, ")");
    } else {
        hn_smt_leave_open(e);
    }
    return true;
}

static const char *const real_patterns[PRIM_COUNT] = {
    [PRIM_SELECT] = "(ite $a $b $c)",
    [PRIM_FADD] = "(+ $a $b)",
    [PRIM_FMUL] = "(* $a $b)",
    [PRIM_F_TO_F] = "$a",
    [PRIM_FLUSH] = "$a",
    [PRIM_FNEG] = "(- $a)",
    [PRIM_FABS] = "(ite (< $a 0.0) (- $a) $a)",
    [PRIM_FLOOR] = "(to_real (to_int $a))",
    [PRIM_CEIL] = "(to_real (- (to_int (- $a))))",
    [PRIM_FTRUNC] = "(to_real (ite (< $a 0.0) (- (to_int (- $a))) (to_int $a)))",
    [PRIM_EQ] = "(= $a $b)",
    [PRIM_FEQ] = "(= $a $b)",
    [PRIM_FLT] = "(< $a $b)",
    [PRIM_FLE] = "(<= $a $b)",
    [PRIM_SIGN_BIT] = "(< $a 0.0)",
};

// What binds a gate that is left open.
static const char *real_facts(Gate gate) {
    switch (gate.primitive) {
    case PRIM_FDIV: return " (or (= $b 0.0) (= (* $r $b) $a))";
    case PRIM_FSQRT: return " (or (< $a 0.0) (and (>= $r 0.0) (= (* $r $r) $a)))";
    case PRIM_ROUND_EVEN: return " (is_int $r) (<= (- 0.5) (- $r $a) 0.5)";
    case PRIM_U_TO_F: return " (>= $r 0.0)";
    case PRIM_LIBM1:
    case PRIM_LIBM2: break;
    default: return "";
    }
    switch (gate.value) {
    case LIBM_SIN:
    case LIBM_COS: return " (<= (- 1.0) $r 1.0)";
    case LIBM_RSQRT: return " (or (<= $a 0.0) (and (> $r 0.0) (= (* $r $r $a) 1.0)))";
    case LIBM_EXP2: return " (> $r 0.0) (= (lg $r) $a)";
    case LIBM_LOG2: return " (or (<= $a 0.0) (= $r (lg $a)))";
    case LIBM_EXP: return " (> $r 0.0) (= (lg $r) (* $a lg_e))";
    case LIBM_LOG: return " (or (<= $a 0.0) (= (* $r lg_e) (lg $a)))";
    case LIBM_POW:
        return " (or (<= $a 0.0) (and (> $r 0.0) (= (lg $r) (* $b (lg $a)))))"
               " (=> (and (= $a 0.0) (> $b 0.0)) (= $r 0.0)) (=> (= $b 0.0) (= $r 1.0)) (=> (= $b 1.0) (= $r "
               "$a))"
               " (=> (= $b 2.0) (= $r (* $a $a))) (=> (= $b 3.0) (= $r (* $a $a $a)))"
               " (=> (= $b 4.0) (= $r (* $a $a $a $a)))"
               " (=> (and (= $b (- 1.0)) (distinct $a 0.0)) (= (* $r $a) 1.0))";
    default: return "";
    }
}

// `lg` is an unknown function that stands for the binary logarithm, and these are its laws at each gate.
static const char *logarithm_facts(Gate gate) {
    switch (gate.primitive) {
    case PRIM_FMUL: return " (or (<= $a 0.0) (<= $b 0.0) (= (lg $r) (+ (lg $a) (lg $b))))";
    case PRIM_FDIV: return " (or (<= $a 0.0) (<= $b 0.0) (= (lg $r) (- (lg $a) (lg $b))))";
    case PRIM_FSQRT: return " (or (<= $a 0.0) (= (* 2.0 (lg $r)) (lg $a)))";
    case PRIM_LIBM1:
        return gate.value == LIBM_RSQRT ? " (or (<= $a 0.0) (= (* (- 2.0) (lg $r)) (lg $a)))" : "";
    case PRIM_EQ:
    case PRIM_FEQ:
    case PRIM_FLT:
    case PRIM_FLE:
        return " (or (<= $a 0.0) (<= $b 0.0) (and (= (< $a $b) (< (lg $a) (lg $b))) (= (= $a $b) (= (lg $a) "
               "(lg $b)))))";
    default: return "";
    }
}

// Exact: a double has no more digits than this after the point.
static void write_real(Text *text, double value) {
    int exponent;
    frexp(value, &exponent);
    int digits = value == rint(value) ? 1 : 54 - exponent;
    hn_text_printf(text, value < 0 ? "(- %.*f)" : "%.*f", digits, fabs(value));
}

static bool is_endless(Gate gate) {
    return gate.primitive == PRIM_CONSTANT && gate.is_float &&
           !isfinite(hn_float_value(gate.value, gate.bits));
}

static void write_real_constant(Encoder *e) {
    double value = is_endless(e->gate) ? 0 : hn_float_value(e->gate.value, e->gate.bits);
    int exponent;
    write_real(&e->term, value);
    if (e->uses_logarithms && frexp(value, &exponent) == 0.5) {
        hn_smt_write(e, &e->facts, " (= (lg $r) ");
        write_real(&e->facts, exponent - 1);
        text_puts(&e->facts, ")");
    }
}

// An infinity or a NaN has no place but in a comparison, where every real number compares with it alike.
static bool write_endless_comparison(Encoder *e) {
    Gate second = gate_at(e->formula, e->gate.operands[1]);
    uint64_t a = is_endless(e->first) ? e->first.value : 0, b = is_endless(second) ? second.value : 0;
    if (!is_comparison(e->gate.primitive))
        return false;
    text_puts(&e->term, hn_gate_apply(e->formula, e->gate, a, b, 0) ? "true" : "false");
    return true;
}

static bool same_sort(Gate a, Gate b) {
    return a.is_float == b.is_float && (a.is_float || a.bits == b.bits);
}

// An open gate is still a function of its operands.
static void write_congruences(Encoder *e) {
    Gate gate = e->gate;
    for (uint32_t i = 0; i < e->open.count; i++) {
        Gate other = gate_at(e->formula, e->open.items[i]);
        Gate first = gate_at(e->formula, other.operands[0]);
        if (other.primitive != gate.primitive || other.value != gate.value || !same_sort(other, gate) ||
            !same_sort(first, e->first))
            continue;
        text_puts(&e->facts, " (=> (and true");
        for (unsigned j = 0; j < hn_gate_arity(gate); j++)
            hn_text_printf(&e->facts, " (= g%" PRIu32 " g%" PRIu32 ")", gate.operands[j], other.operands[j]);
        hn_text_printf(&e->facts, ") (= g%" PRIu32 " g%" PRIu32 "))", e->ref, e->open.items[i]);
    }
    VECTOR_PUSH(e->formula->arena, e->open, e->ref);
}

bool hn_smt_reals(Encoder *e) {
    Gate gate = e->gate;
    for (unsigned i = 0; i < hn_gate_arity(gate); i++)
        if (is_endless(gate_at(e->formula, gate.operands[i])))
            return write_endless_comparison(e);
    if (gate.primitive == PRIM_CONSTANT) {
        write_real_constant(e);
    } else if (real_patterns[gate.primitive]) {
        hn_smt_write(e, &e->term, real_patterns[gate.primitive]);
    } else {
        hn_smt_leave_open(e);
        hn_smt_write(e, &e->facts, real_facts(gate));
        if (gate.primitive != PRIM_BITCAST)
            write_congruences(e);
    }
    if (e->uses_logarithms)
        hn_smt_write(e, &e->facts, logarithm_facts(gate));
    return true;
}
