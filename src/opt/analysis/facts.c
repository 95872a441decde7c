// Known bits and ranges. Each opcode's case says what it can, and `tighten` then lets the bits and the range
// of an integer inform each other.
#include "opt/analysis/facts.h"

#include <math.h>

#include "base/float_bits.h"
#include "generated/alu_ops.h"
#include "opt/analysis/stand_in.h"

enum { MAX_DEPTH = 6 };

Facts hn_facts_unknown(unsigned bits) {
    uint64_t all = width_mask(bits);
    return (Facts){.zeros = ~all, .most = all, .low = -INFINITY, .high = INFINITY, .may_be_nan = true};
}

Facts hn_facts_of_constant(uint64_t value, unsigned bits, BaseType base) {
    Facts facts = {~value, value, value, value, -INFINITY, INFINITY, true};
    if (base == BASE_FLOAT) {
        double real = hn_float_value(value, bits);
        // A subnormal may be flushed to zero.
        bool subnormal = fabs(real) < (bits == 16 ? 0x1p-14 : bits == 32 ? 0x1p-126 : 0x1p-1022);
        if (!isnan(real)) {
            facts.low = subnormal ? MIN(real, 0) : real;
            facts.high = subnormal ? MAX(real, 0) : real;
            facts.may_be_nan = false;
        }
    }
    return facts;
}

static Facts either(Facts a, Facts b) {
    return (Facts){a.zeros & b.zeros, a.ones & b.ones,     MIN(a.least, b.least),       MAX(a.most, b.most),
                   MIN(a.low, b.low), MAX(a.high, b.high), a.may_be_nan || b.may_be_nan};
}

// The bits from the highest set one down.
static uint64_t smear(uint64_t value) {
    return value ? UINT64_MAX >> count_leading_zeros(value) : 0;
}

static Facts tighten(Facts f, unsigned bits) {
    f.zeros |= ~width_mask(bits);
    f.ones &= width_mask(bits);
    f.least = MAX(f.least, f.ones);
    f.most = MIN(f.most, ~f.zeros);
    uint64_t settled = ~smear(f.least ^ f.most);
    f.zeros |= settled & ~f.most;
    f.ones |= settled & f.most;
    return f;
}

static Facts with_bits(uint64_t zeros, uint64_t ones) {
    Facts f = hn_facts_unknown(64);
    f.zeros = zeros;
    f.ones = ones;
    return f;
}

static Facts with_range(Facts f, uint64_t least, uint64_t most) {
    f.least = least;
    f.most = most;
    return f;
}

static Facts in_range(uint64_t least, uint64_t most) {
    return with_range(hn_facts_unknown(64), least, most);
}

static Facts complement(Facts f, unsigned bits) {
    uint64_t all = width_mask(bits);
    return with_range(with_bits(f.ones | ~all, f.zeros & all), all - f.most, all - f.least);
}

// With the sign bit flipped, signed order is unsigned order.
static Facts flip_sign(Facts f, unsigned bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1);
    Facts flipped = with_bits((f.zeros & ~sign) | (f.ones & sign), (f.ones & ~sign) | (f.zeros & sign));
    if ((f.zeros | f.ones) & sign)
        flipped = with_range(flipped, f.least ^ sign, f.most ^ sign);
    return tighten(flipped, bits);
}

static bool not_negative(Facts f, unsigned bits) {
    return f.zeros >> (bits - 1) & 1;
}

// A bit of the sum is known where both operands' are, and the carry is the same in the least and greatest
// sums.
static Facts add(Facts a, Facts b, unsigned carry, unsigned bits) {
    uint64_t greatest = ~a.zeros + ~b.zeros + carry;
    uint64_t least = a.ones + b.ones + carry;
    uint64_t carry_known = ~(greatest ^ a.zeros ^ b.zeros) | (least ^ a.ones ^ b.ones);
    uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & carry_known;
    Facts sum = with_bits(~least & known, least & known);
    return !carry && a.most <= width_mask(bits) - b.most ? with_range(sum, a.least + b.least, a.most + b.most)
                                                         : sum;
}

static Facts subtract(Facts a, Facts b, unsigned bits) {
    Facts difference = add(a, complement(b, bits), 1, bits);
    return a.least >= b.most ? with_range(difference, a.least - b.most, a.most - b.least) : difference;
}

static unsigned low_zeros(Facts f) {
    return ~f.zeros ? count_trailing_zeros(~f.zeros) : 64;
}

static Facts multiply(Facts a, Facts b, unsigned bits) {
    Facts product = with_bits(width_mask(low_zeros(a) + low_zeros(b)), 0);
    uint64_t most;
    bool wraps = multiply_overflows(a.most, b.most, &most) || most > width_mask(bits);
    return wraps ? product : with_range(product, a.least * b.least, most);
}

static Facts divide(Facts a, Facts b) {
    return in_range(b.least ? a.least / b.most : 0, a.most / MAX(b.least, 1));
}

static Facts modulo(Facts a, Facts b) {
    Facts rest = with_bits(width_mask(MIN(low_zeros(a), low_zeros(b))), 0);
    return with_range(rest, 0, MIN(a.most, b.most ? b.most - 1 : 0));
}

static Facts masked_count(Facts count, unsigned bits) {
    return count.most < bits ? count : in_range(0, MIN(bits - 1, 63));
}

static Facts shift_left(Facts a, Facts count, unsigned bits) {
    count = masked_count(count, bits);
    Facts shifted = count.least == count.most
                        ? with_bits(~(~a.zeros << count.most), a.ones << count.most)
                        : with_bits(width_mask(low_zeros(a) + (unsigned)count.least), 0);
    bool wraps = a.most > width_mask(bits) >> count.most;
    return wraps ? shifted : with_range(shifted, a.least << count.least, a.most << count.most);
}

static Facts shift_right(Facts a, Facts count, unsigned bits) {
    count = masked_count(count, bits);
    Facts shifted = count.least == count.most ? with_bits(~(~a.zeros >> count.most), a.ones >> count.most)
                                              : with_bits(0, 0);
    return with_range(shifted, a.least >> count.most, a.most >> count.least);
}

static Facts extreme(Facts a, Facts b, bool greater) {
    return greater ? with_range(either(a, b), MAX(a.least, b.least), MAX(a.most, b.most))
                   : with_range(either(a, b), MIN(a.least, b.least), MIN(a.most, b.most));
}

static Facts signed_extreme(Facts a, Facts b, bool greater, unsigned bits) {
    return flip_sign(tighten(extreme(flip_sign(a, bits), flip_sign(b, bits), greater), bits), bits);
}

static Facts resize(Facts a, unsigned bits) {
    Facts low_bits = with_bits(a.zeros, a.ones);
    return a.most <= width_mask(bits) ? with_range(low_bits, a.least, a.most) : low_bits;
}

static Facts truth(bool always, bool never) {
    return in_range(always, !never);
}

static Facts less(Facts a, Facts b) {
    return truth(a.most < b.least, a.least >= b.most);
}

static Facts equal(Facts a, Facts b) {
    bool differ = (a.ones & b.zeros) || (a.zeros & b.ones) || a.most < b.least || b.most < a.least;
    return truth(a.least == b.most && a.most == b.least, differ);
}

// The signed opcodes that agree with an unsigned one while no operand is negative.
static Facts signed_facts(unsigned op, const Facts *s, unsigned bits, unsigned result_bits) {
    bool divides = op == ALU_IDIV || op == ALU_IREM || op == ALU_IMOD;
    if (!not_negative(s[0], bits) || (divides && !not_negative(s[1], bits)))
        return hn_facts_unknown(result_bits);
    if (divides)
        return op == ALU_IDIV ? divide(s[0], s[1]) : modulo(s[0], s[1]);
    return op == ALU_ISHR ? shift_right(s[0], s[1], bits) : resize(s[0], result_bits);
}

static Facts real_range(double low, double high, bool may_be_nan) {
    Facts f = hn_facts_unknown(64);
    f.low = low;
    f.high = high;
    f.may_be_nan = may_be_nan;
    return f;
}

static bool is_finite(Facts f) {
    return !f.may_be_nan && isfinite(f.low) && isfinite(f.high);
}

// Sums and products keep only their sign, which no rounding or fusing can change.
static Facts real_sign(bool not_below_zero, bool not_above_zero, bool may_be_nan) {
    return real_range(not_below_zero ? 0 : -INFINITY, not_above_zero ? 0 : INFINITY, may_be_nan);
}

// Either operand may be returned if the other is NaN.
static Facts real_extreme(Facts a, Facts b, bool greater) {
    double low =
        greater ? MAX(a.may_be_nan ? -INFINITY : a.low, b.may_be_nan ? -INFINITY : b.low) : MIN(a.low, b.low);
    double high = greater ? MAX(a.high, b.high)
                          : MIN(a.may_be_nan ? INFINITY : a.high, b.may_be_nan ? INFINITY : b.high);
    return real_range(low, high, a.may_be_nan && b.may_be_nan);
}

static Facts real_equal(Facts a, Facts b, bool same) {
    bool numbers = !a.may_be_nan && !b.may_be_nan;
    return truth(numbers && (same || (a.low == b.high && a.high == b.low)), a.high < b.low || b.high < a.low);
}

static Facts real_of_integer(Facts a, bool may_be_negative, unsigned result_bits) {
    double most = may_be_negative ? 0x1p64 : (double)smear(a.most) + 1;
    most = result_bits == 16 && most > 0x1p15 ? INFINITY : most;
    return real_range(may_be_negative ? -most : a.least > 0, most, false);
}

static Facts float_facts(unsigned op, const Facts *s, bool same) {
    bool numbers = !s[0].may_be_nan && !s[1].may_be_nan;
    bool finite = is_finite(s[0]) && is_finite(s[1]);
    switch (op) {
    case ALU_FADD:
        return real_sign(s[0].low >= 0 && s[1].low >= 0, s[0].high <= 0 && s[1].high <= 0, !finite);
    case ALU_FMUL: return real_sign(same || (s[0].low >= 0 && s[1].low >= 0), false, !finite);
    case ALU_FMIN: return real_extreme(s[0], s[1], false);
    case ALU_FMAX: return real_extreme(s[0], s[1], true);
    case ALU_FLT: return truth(numbers && s[0].high < s[1].low, s[0].low >= s[1].high);
    case ALU_FGE: return truth(numbers && s[0].low >= s[1].high, s[0].high < s[1].low);
    case ALU_FEQ: return real_equal(s[0], s[1], same);
    default: return complement(real_equal(s[0], s[1], same), 1);
    }
}

static Facts op_facts(unsigned op, unsigned bits, unsigned result_bits, const Facts *s, bool same) {
    switch (op) {
    case ALU_IAND:
        return with_range(with_bits(s[0].zeros | s[1].zeros, s[0].ones & s[1].ones), 0,
                          MIN(s[0].most, s[1].most));
    case ALU_IOR: return with_bits(s[0].zeros & s[1].zeros, s[0].ones | s[1].ones);
    case ALU_IXOR:
        return with_bits((s[0].zeros & s[1].zeros) | (s[0].ones & s[1].ones),
                         (s[0].zeros & s[1].ones) | (s[0].ones & s[1].zeros));
    case ALU_INOT: return complement(s[0], bits);
    case ALU_IADD: return add(s[0], s[1], 0, bits);
    case ALU_ISUB: return subtract(s[0], s[1], bits);
    case ALU_IMUL: return multiply(s[0], s[1], bits);
    case ALU_UDIV: return divide(s[0], s[1]);
    case ALU_UMOD: return modulo(s[0], s[1]);
    case ALU_ISHL: return shift_left(s[0], s[1], bits);
    case ALU_USHR: return shift_right(s[0], s[1], bits);
    case ALU_UMIN:
    case ALU_UMAX: return extreme(s[0], s[1], op == ALU_UMAX);
    case ALU_IMIN:
    case ALU_IMAX: return signed_extreme(s[0], s[1], op == ALU_IMAX, bits);
    case ALU_UCLAMP: return extreme(extreme(s[0], s[1], true), s[2], false);
    case ALU_ICLAMP: return signed_extreme(signed_extreme(s[0], s[1], true, bits), s[2], false, bits);
    case ALU_IABS:
    case ALU_IDIV:
    case ALU_IREM:
    case ALU_IMOD:
    case ALU_ISHR:
    case ALU_I2I8:
    case ALU_I2I16:
    case ALU_I2I32:
    case ALU_I2I64: return signed_facts(op, s, bits, result_bits);
    case ALU_U2U8:
    case ALU_U2U16:
    case ALU_U2U32:
    case ALU_U2U64: return resize(s[0], result_bits);
    case ALU_B2I8:
    case ALU_B2I16:
    case ALU_B2I32:
    case ALU_B2I64: return in_range(0, 1);
    case ALU_BIT_COUNT: return in_range(0, bits);
    case ALU_UBITFIELD_EXTRACT: return in_range(0, width_mask((unsigned)MIN(s[2].most, 32)));
    case ALU_BCSEL: return either(s[1], s[2]);
    case ALU_IEQ: return equal(s[0], s[1]);
    case ALU_INE: return complement(equal(s[0], s[1]), 1);
    case ALU_ULT: return less(s[0], s[1]);
    case ALU_UGE: return complement(less(s[0], s[1]), 1);
    case ALU_ILT: return less(flip_sign(s[0], bits), flip_sign(s[1], bits));
    case ALU_IGE: return complement(less(flip_sign(s[0], bits), flip_sign(s[1], bits)), 1);

    case ALU_FNEG: return real_range(-s[0].high, -s[0].low, s[0].may_be_nan);
    case ALU_FABS: return real_range(0, MAX(-s[0].low, s[0].high), s[0].may_be_nan);
    case ALU_FCLAMP:
    case ALU_NCLAMP: return real_extreme(real_extreme(s[0], s[1], true), s[2], false);
    case ALU_FSTEP:
    case ALU_FSAT: return real_range(0, 1, false);
    case ALU_FEXP2: return real_sign(true, false, s[0].may_be_nan);
    case ALU_FSQRT: return real_sign(true, false, s[0].may_be_nan || s[0].low < 0);
    case ALU_FISFINITE: return truth(is_finite(s[0]), false);
    case ALU_B2F16:
    case ALU_B2F32:
    case ALU_B2F64: return real_range(0, 1, false);
    case ALU_U2F16:
    case ALU_U2F32:
    case ALU_U2F64: return real_of_integer(s[0], false, result_bits);
    case ALU_I2F16:
    case ALU_I2F32:
    case ALU_I2F64: return real_of_integer(s[0], !not_negative(s[0], bits), result_bits);
    case ALU_FADD:
    case ALU_FMUL:
    case ALU_FMIN:
    case ALU_FMAX:
    case ALU_FLT:
    case ALU_FGE:
    case ALU_FEQ:
    case ALU_FNEU: return float_facts(op, s, same);
    default: return hn_facts_unknown(result_bits);
    }
}

Facts hn_facts_of_op(const OpTable *ops, unsigned op, unsigned bits, const Facts *sources, bool same) {
    unsigned result_bits = ops->ops[op].result.bits ? ops->ops[op].result.bits : bits;
    return tighten(op_facts(op, bits, result_bits, sources, same), result_bits);
}

typedef struct Search {
    const Module *m;
    FactCache *cache;
} Search;

static Facts value_facts(const Search *search, Ref value, unsigned depth);

static Facts alu_facts(const Search *search, Ref value, unsigned depth) {
    const Module *m = search->m;
    const Inst *inst = ir_at(m, value);
    if (!facts_cover_op(ir_op_info(m, inst->op)))
        return hn_facts_unknown(ir_shape(m, value).bits);
    Facts sources[MAX_FACT_SOURCES] = {0};
    for (unsigned i = 0; i < inst->arg_count; i++)
        sources[i] = value_facts(search, inst->args[i], depth + 1);
    bool same = inst->arg_count > 1 && left_source(inst) == right_source(inst);
    return hn_facts_of_op(m->ops, inst->op - OP_FIRST_ALU, hn_alu_width(m, value), sources, same);
}

// Of an instruction whose every component is one of its operands'.
static Facts moved_facts(const Search *search, Ref value, unsigned depth) {
    const Inst *inst = ir_at(search->m, value);
    unsigned bits = ir_shape(search->m, value).bits;
    Facts facts = hn_facts_unknown(bits);
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (ir_shape(search->m, inst->args[i]).bits != bits)
            return hn_facts_unknown(bits);
        Facts part = value_facts(search, inst->args[i], depth + 1);
        facts = i ? either(facts, part) : part;
    }
    return facts;
}

static bool shuffles_in_undefined(const Inst *shuffle) {
    for (unsigned i = 0; i < shuffle->literal_count; i++)
        if (inst_literals(shuffle)[i] == UNDEFINED_LANE)
            return true;
    return false;
}

static Facts value_facts(const Search *search, Ref value, unsigned depth) {
    const Module *m = search->m;
    value = ir_resolve(m, value);
    const Inst *inst = ir_at(m, value);
    Shape shape = ir_shape(m, value);
    if (inst->op == SpvOpConstant)
        return hn_facts_of_constant(const_bits(m, value), shape.bits, shape.base);
    bool moves = inst->op == SpvOpConstantComposite || inst->op == SpvOpCompositeConstruct ||
                 inst->op == SpvOpCompositeExtract || inst->op == SpvOpBitcast ||
                 (inst->op == SpvOpVectorShuffle && !shuffles_in_undefined(inst));
    if (depth > MAX_DEPTH || !(moves || op_is_alu(inst->op)) || !computes_as_written(inst))
        return hn_facts_unknown(shape.bits);
    unsigned slot = value % FACT_CACHE_SIZE;
    if (search->cache->values[slot] != value) {
        Facts facts = moves ? moved_facts(search, value, depth) : alu_facts(search, value, depth);
        search->cache->values[slot] = value;
        search->cache->facts[slot] = facts;
    }
    return search->cache->facts[slot];
}

Facts hn_facts_of_value(const Module *m, FactCache *cache, Ref value) {
    return value_facts(&(Search){m, cache}, value, 0);
}
