// The folder against MPFR, in every mode: all inputs of one-source opcodes at 16 bits, and samples elsewhere.
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>
#include <mpfr.h>

#include "base/arena.h"
#include "sample_values.h"

enum { PRECISION = 128, SAMPLES = 20000, MAX_OPERANDS = 8 };

// An oracle rounds toward zero at PRECISION, and returns MPFR's ternary value.
typedef int Unary(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int Binary(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
typedef int Whole(mpfr_ptr out, mpfr_t *in, unsigned bits, mpfr_rnd_t rounding);

typedef struct Oracle {
    const char *name;
    Unary *unary;
    Binary *binary;
    Whole *whole; // is told the width and the mode, for opcodes of several steps
} Oracle;

// Keeps an inexact value off every boundary of the narrower formats, so that it can be rounded again.
static void mark_inexact(mpfr_ptr x, int ternary) {
    if (ternary && mpfr_min_prec(x) < PRECISION)
        mpfr_signbit(x) ? mpfr_nextbelow(x) : mpfr_nextabove(x);
}

static void round_to_format(mpfr_ptr x, unsigned bits, mpfr_rnd_t rounding) {
    long precision = (long)float_fraction_bits(bits) + 1, top = bits == 16 ? 16 : bits == 32 ? 128 : 1024;
    mpfr_exp_t least = mpfr_get_emin(), most = mpfr_get_emax();
    int ternary = mpfr_prec_round(x, precision, rounding);
    mpfr_set_emin(4 - top - precision);
    mpfr_set_emax(top);
    mpfr_subnormalize(x, mpfr_check_range(x, ternary, rounding), rounding);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
    mpfr_prec_round(x, PRECISION, MPFR_RNDN);
}

static void set_float(mpfr_ptr x, uint64_t value, unsigned bits) {
    long fraction_bits = float_fraction_bits(bits), top = (1L << (bits - 1 - fraction_bits)) - 1;
    long field = (long)(value >> fraction_bits) & top;
    uint64_t fraction = low_bits(value, (unsigned)fraction_bits);
    if (field == top)
        fraction ? mpfr_set_nan(x) : mpfr_set_inf(x, 1);
    else
        mpfr_set_uj_2exp(x, fraction | (uint64_t)(field != 0) << fraction_bits,
                         MAX(field, 1) - top / 2 - fraction_bits, MPFR_RNDN);
    mpfr_setsign(x, x, top_bit(value, bits), MPFR_RNDN);
}

static void set_value(mpfr_ptr x, unsigned base, unsigned bits, uint64_t value) {
    if (base == BASE_FLOAT)
        set_float(x, value, bits);
    else if (base == BASE_INT)
        mpfr_set_sj(x, (intmax_t)sign_filled(value, bits), MPFR_RNDN);
    else
        mpfr_set_uj(x, base == BASE_BOOL ? value != 0 : value, MPFR_RNDN);
}

// Oracles

#define ORACLE(name)                                                                                         \
    static int name(mpfr_ptr out, mpfr_t *in, __attribute__((unused)) unsigned bits,                         \
                    __attribute__((unused)) mpfr_rnd_t rounding)

// One operation of an opcode that has several, into `a`.
static void step(Binary *operation, mpfr_ptr a, mpfr_srcptr b, unsigned bits, mpfr_rnd_t rounding) {
    mark_inexact(a, operation(a, a, b, MPFR_RNDZ));
    round_to_format(a, MAX(bits, 32), rounding);
}

static int rounded_copy(mpfr_ptr out, mpfr_srcptr x, unsigned bits, mpfr_rnd_t rounding) {
    mpfr_set(out, x, MPFR_RNDN);
    round_to_format(out, bits, rounding);
    return 0;
}

static int truth(mpfr_ptr out, bool holds) {
    return mpfr_set_ui(out, holds, MPFR_RNDN);
}

ORACLE(reciprocal) {
    return mpfr_ui_div(out, 1, in[0], MPFR_RNDZ);
}

ORACLE(reciprocal_root) {
    return mpfr_zero_p(in[0]) ? mpfr_ui_div(out, 1, in[0], MPFR_RNDZ) : mpfr_rec_sqrt(out, in[0], MPFR_RNDZ);
}

ORACLE(fused) {
    return mpfr_fma(out, in[0], in[1], in[2], MPFR_RNDZ);
}

ORACLE(scaled) {
    return mpfr_mul_2si(out, in[0], mpfr_get_si(in[1], MPFR_RNDN), MPFR_RNDZ);
}

ORACLE(fraction) {
    mpfr_floor(out, in[0]);
    return mpfr_sub(out, in[0], out, MPFR_RNDZ);
}

ORACLE(sign) {
    if (mpfr_zero_p(in[0]))
        return mpfr_set(out, in[0], MPFR_RNDN);
    return mpfr_set_si(out, mpfr_nan_p(in[0]) ? 0 : mpfr_signbit(in[0]) ? -1 : 1, MPFR_RNDN);
}

ORACLE(saturated) {
    truth(out, false);
    mpfr_max(in[0], in[0], out, MPFR_RNDN);
    truth(out, true);
    return mpfr_min(out, in[0], out, MPFR_RNDN);
}

ORACLE(significand) {
    mpfr_exp_t unused;
    return mpfr_frexp(&unused, out, in[0], MPFR_RNDN);
}

ORACLE(exponent) {
    return mpfr_set_si(out, mpfr_regular_p(in[0]) ? mpfr_get_exp(in[0]) : 0, MPFR_RNDN);
}

ORACLE(nearest_half) {
    return rounded_copy(out, in[0], 16, MPFR_RNDN);
}

ORACLE(truncated_half) {
    return rounded_copy(out, in[0], 16, MPFR_RNDZ);
}

ORACLE(quantized) {
    if (mpfr_regular_p(in[0]) && mpfr_get_exp(in[0]) < -13)
        return mpfr_mul_ui(out, in[0], 0, MPFR_RNDN);
    return rounded_copy(out, in[0], 16, MPFR_RNDN);
}

ORACLE(is_nan) {
    return truth(out, mpfr_nan_p(in[0]));
}

ORACLE(is_infinite) {
    return truth(out, mpfr_inf_p(in[0]));
}

ORACLE(is_finite) {
    return truth(out, mpfr_number_p(in[0]));
}

ORACLE(is_normal) {
    return truth(out, mpfr_regular_p(in[0]) && mpfr_get_exp(in[0]) > (bits == 16   ? -14
                                                                      : bits == 32 ? -126
                                                                                   : -1022));
}

ORACLE(dot4) {
    for (unsigned i = 0; i < 4; i++)
        step(mpfr_mul, in[i], in[i + 4], bits, rounding);
    for (unsigned i = 3; i--;)
        step(mpfr_add, in[3], in[i], bits, rounding);
    return mpfr_set(out, in[3], MPFR_RNDN);
}

ORACLE(blend) {
    truth(out, true);
    step(mpfr_sub, out, in[2], bits, rounding);
    step(mpfr_mul, out, in[0], bits, rounding);
    step(mpfr_mul, in[1], in[2], bits, rounding);
    step(mpfr_add, out, in[1], bits, rounding);
    return 0;
}

ORACLE(modulo) {
    mpfr_set(out, in[0], MPFR_RNDN);
    step(mpfr_div, out, in[1], bits, rounding);
    mpfr_floor(out, out);
    step(mpfr_mul, out, in[1], bits, rounding);
    step(mpfr_sub, in[0], out, bits, rounding);
    return mpfr_set(out, in[0], MPFR_RNDN);
}

// clang-format off
#define ONE(name, function) {name, function, NULL, NULL}
#define TWO(name, function) {name, NULL, function, NULL}
#define OWN(name, function) {name, NULL, NULL, function}
static const Oracle oracles[] = {
    TWO("fadd", mpfr_add), TWO("fsub", mpfr_sub), TWO("fmul", mpfr_mul), TWO("fdiv", mpfr_div),
    TWO("fmin", mpfr_min), TWO("fmax", mpfr_max), TWO("fpow", mpfr_pow), TWO("fatan2", mpfr_atan2),
    OWN("ffma", fused), OWN("ldexp", scaled), OWN("fdot4", dot4), OWN("flrp", blend), OWN("fmod", modulo),
    ONE("fneg", mpfr_neg), ONE("fabs", mpfr_abs), ONE("fsqrt", mpfr_sqrt), OWN("frcp", reciprocal),
    ONE("ffloor", mpfr_rint_floor), ONE("fceil", mpfr_rint_ceil), ONE("ftrunc", mpfr_rint_trunc),
    ONE("fround_even", mpfr_rint_roundeven), ONE("fround", mpfr_rint_roundeven), OWN("ffract", fraction),
    OWN("fsign", sign), OWN("fsat", saturated), OWN("frexp_sig", significand), OWN("frexp_exp", exponent),
    OWN("fisnan", is_nan), OWN("fisinf", is_infinite), OWN("fisfinite", is_finite), OWN("fisnormal", is_normal),
    OWN("fquantize2f16", quantized), OWN("f2f16_rtne", nearest_half), OWN("f2f16_rtz", truncated_half),
    ONE("f2f16", mpfr_set), ONE("f2f32", mpfr_set), ONE("f2f64", mpfr_set),
    ONE("i2f16", mpfr_set), ONE("i2f32", mpfr_set), ONE("i2f64", mpfr_set),
    ONE("u2f16", mpfr_set), ONE("u2f32", mpfr_set), ONE("u2f64", mpfr_set),
    ONE("f2i8", mpfr_set), ONE("f2i16", mpfr_set), ONE("f2i32", mpfr_set), ONE("f2i64", mpfr_set),
    ONE("f2u8", mpfr_set), ONE("f2u16", mpfr_set), ONE("f2u32", mpfr_set), ONE("f2u64", mpfr_set),
    ONE("fsin", mpfr_sin), ONE("fcos", mpfr_cos), ONE("ftan", mpfr_tan),
    ONE("fasin", mpfr_asin), ONE("facos", mpfr_acos), ONE("fatan", mpfr_atan),
    ONE("fsinh", mpfr_sinh), ONE("fcosh", mpfr_cosh), ONE("ftanh", mpfr_tanh),
    ONE("fasinh", mpfr_asinh), ONE("facosh", mpfr_acosh), ONE("fatanh", mpfr_atanh),
    ONE("fexp", mpfr_exp), ONE("fexp2", mpfr_exp2), ONE("flog", mpfr_log), ONE("flog2", mpfr_log2),
    OWN("frsq", reciprocal_root),
};
// clang-format on

// Checking

typedef struct Case {
    const Oracle *oracle;
    const OpInfo *op;
    unsigned bits;
    uint64_t operands[MAX_OPERANDS]; // each source's components in turn
    mpfr_t in[MAX_OPERANDS], exact, wanted, got;
} Case;

static void saturate_to_integer(mpfr_ptr x, mpfr_ptr bound, unsigned base, unsigned bits) {
    uint64_t most = low_bits(UINT64_MAX, bits - (base == BASE_INT));
    mpfr_trunc(x, x);
    if (mpfr_nan_p(x) || mpfr_zero_p(x))
        mpfr_set_zero(x, 1);
    set_value(bound, base, bits, most);
    mpfr_min(x, x, bound, MPFR_RNDN);
    set_value(bound, base, bits, low_bits(most + 1, bits));
    mpfr_max(x, x, bound, MPFR_RNDN);
}

static void compute_exact(Case *c, mpfr_rnd_t rounding) {
    unsigned length = MAX(c->op->sources[0].components, 1);
    for (unsigned i = 0; i < c->op->source_count * length; i++) {
        OpType type = c->op->sources[i / length];
        set_value(c->in[i], type.base, op_type_bits(type, c->bits), c->operands[i]);
    }
    const Oracle *oracle = c->oracle;
    mark_inexact(c->exact, oracle->unary    ? oracle->unary(c->exact, c->in[0], MPFR_RNDZ)
                           : oracle->binary ? oracle->binary(c->exact, c->in[0], c->in[1], MPFR_RNDZ)
                                            : oracle->whole(c->exact, c->in, c->bits, rounding));
}

static bool is_wanted(Case *c, uint64_t result, unsigned bits) {
    set_value(c->got, c->op->result.base, bits, result);
    if (mpfr_nan_p(c->wanted) || mpfr_nan_p(c->got))
        return mpfr_nan_p(c->wanted) && mpfr_nan_p(c->got);
    return mpfr_equal_p(c->wanted, c->got) && mpfr_signbit(c->wanted) == mpfr_signbit(c->got);
}

// libm is good to a few units in a double's last place. That settles every half rounded to nearest, but a
// result may lie that close to a single, or to a half that it should be truncated below.
static int tolerance(const Case *c, unsigned mode) {
    if (!(c->op->properties & OP_USES_LIBM))
        return 0;
    return c->bits == 64 ? 4 : c->bits == 32 || mode;
}

static void check_mode(Case *c, unsigned mode, mpfr_rnd_t rounding) {
    unsigned length = MAX(c->op->sources[0].components, 1), bits = op_type_bits(c->op->result, c->bits);
    const uint64_t *sources[] = {c->operands, c->operands + length, c->operands + 2 * length};
    uint64_t result, flushed;
    hn_fold(c->op, c->bits, 1, mode, sources, &result);
    hn_fold(c->op, c->bits, 1, mode | FOLD_FLUSH_TO_ZERO, sources, &flushed);
    bool is_float = c->op->result.base == BASE_FLOAT;
    assert_int_equal(flushed,
                     is_float && !(result & float_infinity(bits)) ? result & float_sign_mask(bits) : result);

    mpfr_set(c->wanted, c->exact, MPFR_RNDN);
    if (is_float)
        round_to_format(c->wanted, bits, rounding);
    else
        saturate_to_integer(c->wanted, c->got, c->op->result.base, bits);
    for (int error = -tolerance(c, mode); error <= tolerance(c, mode); error++)
        if (is_wanted(c, low_bits(result + (uint64_t)error, bits), bits))
            return;
    fail_msg("%s@%u, mode %u, of %jx %jx %jx gave %jx, not %a", c->op->name, c->bits, mode,
             (uintmax_t)c->operands[0], (uintmax_t)c->operands[1], (uintmax_t)c->operands[2],
             (uintmax_t)result, mpfr_get_d(c->wanted, MPFR_RNDN));
}

static void check_case(Case *c) {
    compute_exact(c, MPFR_RNDN);
    check_mode(c, 0, MPFR_RNDN);
    if (c->oracle->whole)
        compute_exact(c, MPFR_RNDZ);
    check_mode(c, FOLD_ROUND_TOWARD_ZERO, MPFR_RNDZ);
}

static void sample_operands(Case *c, uint64_t *seed) {
    unsigned length = MAX(c->op->sources[0].components, 1);
    for (unsigned i = 0; i < c->op->source_count * length; i++)
        c->operands[i] = sample_value(seed, c->op->sources[i / length], c->bits);
    if (c->oracle->whole == scaled && next_random(seed) % 8)
        c->operands[1] = (uint32_t)((int)(next_random(seed) % 4400) - 2200);
    if (c->oracle->whole == scaled && c->bits < 64 && next_random(seed) % 2)
        c->operands[1] = (uint32_t)((int)(next_random(seed) % (c->bits * 8)) - (int)c->bits * 4);
    if (c->oracle->whole == fused && next_random(seed) % 2) { // an addend that nearly cancels the product
        uint64_t product = hn_float_mul(c->operands[0], c->operands[1], c->bits, false);
        c->operands[2] = low_bits((product ^ float_sign_mask(c->bits)) + next_random(seed) % 3 - 1, c->bits);
    }
}

static void test_opcode(void **state) {
    Case c = {.oracle = *state};
    int index = hn_op_find(&hn_builtin_ops, c.oracle->name);
    assert_true(index >= 0);
    c.op = &hn_builtin_ops.ops[index];
    for (unsigned i = 0; i < MAX_OPERANDS; i++)
        mpfr_init2(c.in[i], PRECISION);
    mpfr_inits2(PRECISION, c.exact, c.wanted, c.got, (mpfr_ptr)NULL);
    uint64_t seed = 1;
    for (int bits = -1; (bits = op_next_width(c.op, bits)) >= 0;) {
        c.bits = (unsigned)bits;
        bool try_all = bits <= 16 && c.op->source_count == 1;
        unsigned samples = c.op->properties & OP_USES_LIBM ? SAMPLES / 10 : SAMPLES * c.op->source_count;
        for (unsigned i = 0; i < (try_all ? 1U << bits : samples); i++) {
            if (try_all)
                c.operands[0] = i;
            else
                sample_operands(&c, &seed);
            check_case(&c);
        }
    }
    for (unsigned i = 0; i < MAX_OPERANDS; i++)
        mpfr_clear(c.in[i]);
    mpfr_clears(c.exact, c.wanted, c.got, (mpfr_ptr)NULL);
    mpfr_free_cache();
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(oracles)];
    for (size_t i = 0; i < COUNT_OF(oracles); i++)
        tests[i] = (struct CMUnitTest){oracles[i].name, test_opcode, NULL, NULL, (void *)&oracles[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
