// Gates as SMT-LIB's bit vectors and floats, in the part of the standard that z3 and cvc5 both have.
#include "prove/smt.h"

#include <inttypes.h>

static const char *const patterns[PRIM_COUNT] = {
    [PRIM_ADD] = "(bvadd $a $b)",
    [PRIM_SUB] = "(bvsub $a $b)",
    [PRIM_MUL] = "(bvmul $a $b)",
    [PRIM_UDIV] = "(bvudiv $a $b)",
    [PRIM_UREM] = "(bvurem $a $b)",
    [PRIM_AND] = "(bvand $a $b)",
    [PRIM_OR] = "(bvor $a $b)",
    [PRIM_XOR] = "(bvxor $a $b)",
    [PRIM_NOT] = "(bvnot $a)",
    [PRIM_SHL] = "(bvshl $a $b)",
    [PRIM_LSHR] = "(bvlshr $a $b)",
    [PRIM_ASHR] = "(bvashr $a $b)",
    [PRIM_ULT] = "(bvult $a $b)",
    [PRIM_SLT] = "(bvslt $a $b)",
    [PRIM_FADD] = "(fp.add $R $a $b)",
    [PRIM_FMUL] = "(fp.mul $R $a $b)",
    [PRIM_FDIV] = "(fp.div $R $a $b)",
    [PRIM_FMA] = "(fp.fma $R $a $b $c)",
    [PRIM_FSQRT] = "(fp.sqrt $R $a)",
    [PRIM_FNEG] = "(fp.neg $a)",
    [PRIM_FABS] = "(fp.abs $a)",
    [PRIM_FLOOR] = "(fp.roundToIntegral RTN $a)",
    [PRIM_CEIL] = "(fp.roundToIntegral RTP $a)",
    [PRIM_FTRUNC] = "(fp.roundToIntegral RTZ $a)",
    [PRIM_ROUND_EVEN] = "(fp.roundToIntegral RNE $a)",
    [PRIM_FEQ] = "(fp.eq $a $b)",
    [PRIM_FLT] = "(fp.lt $a $b)",
    [PRIM_FLE] = "(fp.leq $a $b)",
    [PRIM_SIGN_BIT] = "(and (fp.isNegative $a) (not (fp.isNaN $a)))",
};

static void write(Encoder *e, const char *pattern) {
    hn_smt_write(e, &e->term, pattern);
}

// The start of a call to `converter`, such as to_fp.
static void open_conversion(Text *text, const char *converter, unsigned bits) {
    unsigned precision = float_fraction_bits(bits) + 1;
    hn_text_printf(text, "((_ %s %u %u) ", converter, bits - precision, precision);
}

static void write_vector(Encoder *e, unsigned bits, uint64_t value) {
    hn_text_printf(&e->term, "(_ bv%" PRIu64 " %u)", value, bits);
}

static void write_float(Encoder *e, unsigned bits, uint64_t value) {
    open_conversion(&e->term, "to_fp", bits);
    write_vector(e, bits, value);
    write(e, ")");
}

static void write_bit(Encoder *e, unsigned index) {
    hn_text_printf(&e->term, "((_ extract %u %u) ", index, index);
    write(e, "$a)");
}

// Sums the halves of a run of bits, as 8-bit numbers: a tree is far easier on a solver than a chain.
static void write_count(Encoder *e, unsigned from, unsigned count) {
    write(e, count == 1 ? "((_ zero_extend 7) " : "(bvadd ");
    if (count == 1) {
        write_bit(e, from);
    } else {
        write_count(e, from, count / 2);
        write(e, " ");
        write_count(e, from + count / 2, count - count / 2);
    }
    write(e, ")");
}

static void write_popcount(Encoder *e) {
    unsigned bits = e->gate.bits;
    if (bits < 8)
        hn_text_printf(&e->term, "((_ extract %u 0) ", bits - 1);
    else
        hn_text_printf(&e->term, "((_ zero_extend %u) ", bits - 8);
    write_count(e, 0, bits);
    write(e, ")");
}

static void write_zero_count(Encoder *e, bool leading) {
    unsigned bits = e->gate.bits;
    for (unsigned i = 0; i < bits; i++) {
        write(e, "(ite (= #b1 ");
        write_bit(e, leading ? bits - 1 - i : i);
        write(e, ") ");
        write_vector(e, bits, i);
        write(e, " ");
    }
    write_vector(e, bits, bits);
    for (unsigned i = 0; i < bits; i++)
        write(e, ")");
}

static void write_reverse(Encoder *e) {
    write(e, "(concat ");
    for (unsigned i = 0; i < e->gate.bits; i++)
        write_bit(e, i);
    write(e, ")");
}

static void write_high_product(Encoder *e, bool is_signed) {
    hn_text_printf(&e->term, "((_ extract %u %u) ", 2U * e->gate.bits - 1, e->gate.bits);
    write(e, is_signed ? "(bvmul ((_ sign_extend $n) $a) ((_ sign_extend $n) $b)))"
                       : "(bvmul ((_ zero_extend $n) $a) ((_ zero_extend $n) $b)))");
}

// SMT-LIB leaves a conversion open where the folder saturates.
static void write_float_to_integer(Encoder *e, bool is_signed) {
    unsigned bits = e->gate.bits, from = e->first.bits;
    double limit = ldexp(1, (int)bits - is_signed);
    write(e, "(ite (fp.isNaN $a) (_ bv0 $n) (ite (fp.geq $a ");
    write_float(e, from, hn_float_from_double(limit, from, false));
    write(e, ") ");
    write_vector(e, bits, is_signed ? sign_mask(bits) - 1 : all_ones(bits));
    write(e, " (ite (fp.leq $a ");
    write_float(e, from, hn_float_from_double(is_signed ? -limit : 0, from, false));
    write(e, ") ");
    write_vector(e, bits, is_signed ? sign_mask(bits) : 0);
    // Room to spare keeps the solvers away from the edges of their own conversion.
    hn_text_printf(&e->term, " ((_ extract %u 0) ((_ fp.to_sbv %u) RTZ ", bits - 1, MAX(bits + 1, 8));
    write(e, "$a)))))");
}

static void write_bitcast(Encoder *e) {
    if (!e->gate.is_float) {
        hn_smt_leave_open(e);
        text_puts(&e->facts, " (= ");
    }
    Text *text = e->gate.is_float ? &e->term : &e->facts;
    open_conversion(text, "to_fp", e->gate.bits);
    hn_smt_write(e, text, e->gate.is_float ? "$a)" : "$r) $a)");
}

static void write_flush(Encoder *e) {
    write(e, "(ite (fp.isSubnormal $a) (ite (fp.isNegative $a) ");
    write_float(e, e->gate.bits, sign_mask(e->gate.bits));
    write(e, " ");
    write_float(e, e->gate.bits, 0);
    write(e, ") $a)");
}

static bool write_value(Encoder *e) {
    Gate gate = e->gate;
    switch (gate.primitive) {
    case PRIM_CONSTANT: (gate.is_float ? write_float : write_vector)(e, gate.bits, gate.value); break;
    case PRIM_UMUL_HIGH:
    case PRIM_SMUL_HIGH: write_high_product(e, gate.primitive == PRIM_SMUL_HIGH); break;
    case PRIM_POPCOUNT: write_popcount(e); break;
    case PRIM_CLZ:
    case PRIM_CTZ: write_zero_count(e, gate.primitive == PRIM_CLZ); break;
    case PRIM_REVERSE: write_reverse(e); break;
    case PRIM_ZEXT:
    case PRIM_SEXT:
        hn_text_printf(&e->term, "((_ %s_extend %d) ", gate.primitive == PRIM_ZEXT ? "zero" : "sign",
                       gate.bits - e->first.bits);
        write(e, "$a)");
        break;
    case PRIM_TRUNC:
        hn_text_printf(&e->term, "((_ extract %d 0) ", gate.bits - 1);
        write(e, "$a)");
        break;
    case PRIM_BITCAST: write_bitcast(e); break;
    case PRIM_F_TO_F:
    case PRIM_S_TO_F:
    case PRIM_U_TO_F:
        open_conversion(&e->term, gate.primitive == PRIM_U_TO_F ? "to_fp_unsigned" : "to_fp", gate.bits);
        write(e, "$R $a)");
        break;
    case PRIM_F_TO_S:
    case PRIM_F_TO_U: write_float_to_integer(e, gate.primitive == PRIM_F_TO_S); break;
    case PRIM_FLUSH: write_flush(e); break;
    default: return false;
    }
    return true;
}

bool hn_smt_bits(Encoder *encoder) {
    const char *pattern = patterns[encoder->gate.primitive];
    bool to_bool = !pattern && encoder->gate.bits == 1;
    write(encoder, to_bool ? "(= #b1 " : pattern ? pattern : "");
    bool written = pattern || write_value(encoder);
    write(encoder, to_bool ? ")" : "");
    return written;
}
