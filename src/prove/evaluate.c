// The common gates have a loop of their own here; the rest go through the folder's primitives one by one.
#include "prove/evaluate.h"

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(HONE_NO_IFUNC)
#define FOR_WIDE_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_WIDE_VECTORS
#endif

#define EACH_LANE(value)                                                                                     \
    for (unsigned i = 0; i < LANES; i++)                                                                     \
        out[i] = (value);                                                                                    \
    return

Batch hn_batch(const Formula *formula, const Ref *roots, uint32_t count) {
    Arena *arena = formula->arena;
    Batch batch = {.formula = formula, .lanes = ARENA_NEW(arena, uint64_t *, formula->gates.count)};
    Words order = hn_gates_under(formula, roots, count);
    // Aligned to a cache line, or every wide load would straddle two.
    uint64_t *room = ARENA_NEW(arena, uint64_t, (size_t)order.count * LANES + 8);
    room += -((uintptr_t)room / sizeof *room) % 8;
    for (uint32_t i = 0; i < order.count; i++) {
        Ref ref = order.items[i];
        Gate gate = gate_at(formula, ref);
        batch.lanes[ref] = room + (size_t)i * LANES;
        for (unsigned lane = 0; lane < LANES && gate.primitive == PRIM_CONSTANT; lane++)
            batch.lanes[ref][lane] = gate.value;
        Words *list = gate.primitive == PRIM_CONSTANT ? &batch.constants
                      : gate.primitive == PRIM_SOURCE ? &batch.inputs
                                                      : &batch.gates;
        VECTOR_PUSH(arena, *list, ref);
    }
    return batch;
}

static bool has_integer_loop(Gate gate, Gate first) {
    switch (gate.primitive) {
    case PRIM_UMUL_HIGH:
    case PRIM_SMUL_HIGH:
    case PRIM_UDIV:
    case PRIM_UREM: return gate.bits <= 32;
    case PRIM_EQ: return !first.is_float;
    case PRIM_SDIV:
    case PRIM_SREM:
    case PRIM_POPCOUNT:
    case PRIM_CLZ:
    case PRIM_CTZ:
    case PRIM_REVERSE: return false;
    default: return gate.primitive <= PRIM_BITCAST;
    }
}

static bool has_single_loop(Gate gate, Gate first) {
    bool is_arithmetic = gate.primitive >= PRIM_FADD && gate.primitive <= PRIM_FDIV;
    bool is_sign = gate.primitive == PRIM_FNEG || gate.primitive == PRIM_FABS;
    return first.is_float && first.bits == 32 &&
           ((is_arithmetic && gate.rounding == ROUND_NEAREST) || is_sign || is_comparison(gate.primitive));
}

static inline int64_t extend(uint64_t value, uint64_t sign) {
    return (int64_t)((value ^ sign) - sign);
}

// Exact for operands of up to 32 bits, and unlike an integer division it vectorises.
static inline uint64_t quotient(uint64_t a, uint64_t b) {
    return (uint32_t)((double)(uint32_t)a / (double)((uint32_t)b + (b == 0)));
}

FOR_WIDE_VECTORS static void run_integer(Primitive primitive, unsigned bits, unsigned operand_bits,
                                         const uint64_t *restrict a, const uint64_t *restrict b,
                                         const uint64_t *restrict c, uint64_t *restrict out) {
    uint64_t mask = all_ones(bits), sign = sign_mask(operand_bits);
    switch (primitive) {
    case PRIM_ADD: EACH_LANE((a[i] + b[i]) & mask);
    case PRIM_SUB: EACH_LANE((a[i] - b[i]) & mask);
    case PRIM_MUL: EACH_LANE((a[i] * b[i]) & mask);
    case PRIM_UMUL_HIGH: EACH_LANE(a[i] * b[i] >> bits);
    case PRIM_SMUL_HIGH: EACH_LANE((uint64_t)(extend(a[i], sign) * extend(b[i], sign)) >> bits & mask);
    case PRIM_UDIV: EACH_LANE(quotient(a[i], b[i]) | (b[i] ? 0 : mask));
    case PRIM_UREM: EACH_LANE(a[i] - quotient(a[i], b[i]) * b[i]);
    case PRIM_AND: EACH_LANE(a[i] & b[i]);
    case PRIM_OR: EACH_LANE(a[i] | b[i]);
    case PRIM_XOR: EACH_LANE(a[i] ^ b[i]);
    case PRIM_NOT: EACH_LANE(a[i] ^ mask);
    case PRIM_SHL: EACH_LANE(a[i] << (b[i] & 63) & (b[i] < bits ? mask : 0));
    case PRIM_LSHR: EACH_LANE(a[i] >> (b[i] & 63) & (b[i] < bits ? mask : 0));
    case PRIM_ASHR: EACH_LANE((uint64_t)(extend(a[i], sign) >> MIN(b[i], 63)) & mask);
    case PRIM_EQ: EACH_LANE(a[i] == b[i]);
    case PRIM_ULT: EACH_LANE(a[i] < b[i]);
    case PRIM_SLT: EACH_LANE((a[i] ^ sign) < (b[i] ^ sign));
    case PRIM_SELECT: EACH_LANE(c[i] ^ ((b[i] ^ c[i]) & -a[i]));
    case PRIM_SEXT: EACH_LANE((uint64_t)extend(a[i], sign) & mask);
    default: EACH_LANE(a[i] & mask); // ZEXT, TRUNC and BITCAST
    }
}

FOR_WIDE_VECTORS static void run_single(Primitive primitive, const uint64_t *restrict a,
                                        const uint64_t *restrict b, uint64_t *restrict out) {
    switch (primitive) {
    case PRIM_FADD: EACH_LANE(bits_of_single(single_of_bits(a[i]) + single_of_bits(b[i])));
    case PRIM_FSUB: EACH_LANE(bits_of_single(single_of_bits(a[i]) - single_of_bits(b[i])));
    case PRIM_FMUL: EACH_LANE(bits_of_single(single_of_bits(a[i]) * single_of_bits(b[i])));
    case PRIM_FDIV: EACH_LANE(bits_of_single(single_of_bits(a[i]) / single_of_bits(b[i])));
    case PRIM_FNEG: EACH_LANE(a[i] ^ sign_mask(32));
    case PRIM_FABS: EACH_LANE(a[i] & ~sign_mask(32));
    case PRIM_FEQ: EACH_LANE(single_of_bits(a[i]) == single_of_bits(b[i]));
    case PRIM_FLT: EACH_LANE(single_of_bits(a[i]) < single_of_bits(b[i]));
    case PRIM_FLE: EACH_LANE(single_of_bits(a[i]) <= single_of_bits(b[i]));
    case PRIM_SIGN_BIT: EACH_LANE(a[i] >> 31 & !float_is_nan(a[i], 32));
    default: EACH_LANE(bits_of_single(single_of_bits(a[i])) == bits_of_single(single_of_bits(b[i]))); // EQ
    }
}

static void run_gate(const Batch *batch, Ref ref) {
    Gate gate = gate_at(batch->formula, ref), first = gate_at(batch->formula, gate.operands[0]);
    unsigned arity = hn_gate_arity(gate);
    const uint64_t *a = batch->lanes[gate.operands[0]];
    const uint64_t *b = arity > 1 ? batch->lanes[gate.operands[1]] : a;
    const uint64_t *c = arity > 2 ? batch->lanes[gate.operands[2]] : a;
    uint64_t *out = batch->lanes[ref];
    if (has_integer_loop(gate, first))
        run_integer(gate.primitive, gate.bits, first.bits, a, b, c, out);
    else if (has_single_loop(gate, first))
        run_single(gate.primitive, a, b, out);
    else
        for (unsigned i = 0; i < LANES; i++)
            out[i] = hn_gate_apply(batch->formula, gate, a[i], b[i], c[i]);
}

void hn_batch_run(const Batch *batch) {
    for (uint32_t i = 0; i < batch->gates.count; i++)
        run_gate(batch, batch->gates.items[i]);
}

double hn_batch_nanoseconds(const Batch *batch) {
    double total = 0.2;
    for (uint32_t i = 0; i < batch->gates.count; i++) {
        Gate gate = gate_at(batch->formula, batch->gates.items[i]);
        Gate first = gate_at(batch->formula, gate.operands[0]);
        total += has_integer_loop(gate, first) ? 0.12 : has_single_loop(gate, first) ? 0.25 : 8;
    }
    return total;
}

void hn_batch_read_inputs(const Batch *batch, unsigned lane, uint64_t *inputs) {
    for (uint32_t i = 0; i < batch->inputs.count; i++) {
        Ref ref = batch->inputs.items[i];
        inputs[gate_at(batch->formula, ref).value] = batch->lanes[ref][lane];
    }
}

uint64_t *hn_evaluate(const Formula *formula, Ref end, const uint64_t *inputs) {
    uint64_t *values = ARENA_NEW(formula->arena, uint64_t, end);
    for (Ref ref = 0; ref < end; ref++) {
        Gate gate = gate_at(formula, ref);
        const Ref *operands = gate.operands;
        if (gate.primitive == PRIM_CONSTANT)
            values[ref] = gate.value;
        else if (gate.primitive == PRIM_SOURCE)
            values[ref] = inputs[gate.value] & all_ones(gate.bits);
        else
            values[ref] =
                hn_gate_apply(formula, gate, values[operands[0]], values[operands[1]], values[operands[2]]);
    }
    return values;
}
