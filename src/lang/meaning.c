// Runs a meaning, a node at a time.
#include "lang/primitives.h"

uint64_t hn_reverse_bits(uint64_t a) {
    uint64_t mask = UINT64_MAX;
    for (unsigned shift = 32; shift; shift /= 2) {
        mask ^= mask << shift;
        a = (a >> shift & mask) | (a & mask) << shift;
    }
    return a;
}

uint64_t hn_float_to_integer(double value, unsigned bits, bool is_signed) {
    uint64_t half = (uint64_t)1 << (bits - 1);
    if (isnan(value))
        return 0;
    if (value < 0)
        return is_signed ? low_bits(-(-value >= (double)half ? half : (uint64_t)-value), bits) : 0;
    if (is_signed)
        return value >= (double)half ? half - 1 : (uint64_t)value;
    return value >= 2 * (double)half ? low_bits(UINT64_MAX, bits) : (uint64_t)value;
}

static double rsqrt_of(double a) {
    return 1 / sqrt(a);
}

#define rsqrt rsqrt_of
#define OPERANDS_1 a
#define OPERANDS_2 a, b
#define OPERANDS_3 a, b, c

double hn_libm(LibmFunction function, double a, double b) {
    // All NaNs are one value, but pow(x, 0) and pow(1, y) tell a signalling one from a quiet one.
    a = isnan(a) ? NAN : a;
    b = isnan(b) ? NAN : b;
    switch (function) {
#define X(enumerator, name, operands)                                                                        \
    case LIBM_##enumerator: return name(OPERANDS_##operands);
        LIBM_FUNCTIONS(X)
#undef X
    default: return NAN;
    }
}

uint64_t hn_node_apply(const Node *node, unsigned operand_bits, unsigned mode, uint64_t a, uint64_t b,
                       uint64_t c) {
    if (node->rounding == ROUND_NEAREST)
        mode &= ~(unsigned)FOLD_ROUND_TOWARD_ZERO;
    else if (node->rounding == ROUND_TOWARD_ZERO)
        mode |= FOLD_ROUND_TOWARD_ZERO;
    PrimShape shape = {node->bits, operand_bits, mode, (unsigned)node->value};
    switch (node->primitive) {
#define X(enumerator, name, operands)                                                                        \
    case PRIM_##enumerator: return prim_##name(shape, OPERANDS_##operands);
        PRIMITIVES(X)
#undef X
    default: return node->value;
    }
}

void hn_meaning_run(const Meaning *meaning, const OpInfo *op, unsigned lane, unsigned mode,
                    const uint64_t *const sources[], uint64_t *values) {
    for (unsigned i = 0; i < meaning->node_count; i++) {
        const Node *node = &meaning->nodes[i];
        if (node->primitive == PRIM_SOURCE) {
            uint64_t source = node->value / MAX_COMPONENTS, component = node->value % MAX_COMPONENTS;
            values[i] = sources[source][op->sources[source].components ? component : lane];
        } else if (node->primitive == PRIM_CONSTANT) {
            values[i] = node->value;
        } else {
            uint64_t operands[3] = {0};
            for (unsigned k = 0; k < 3 && node->operands[k] != NO_NODE; k++)
                operands[k] = values[node->operands[k]];
            values[i] = hn_node_apply(node, meaning->nodes[node->operands[0]].bits, mode, operands[0],
                                      operands[1], operands[2]);
        }
    }
}

void hn_fold_by_meaning(const OpInfo *op, unsigned bits, unsigned components, unsigned mode,
                        const uint64_t *const sources[], uint64_t *result) {
    const Meaning *meaning = op->meanings[op->widths ? width_index(bits) : 0];
    uint64_t values[MAX_NODES];
    for (unsigned lane = 0; lane < (op->result.components ? 1 : components); lane++) {
        hn_meaning_run(meaning, op, lane, mode, sources, values);
        for (unsigned i = 0; i < meaning->result_count; i++)
            result[lane + i] = values[meaning->results[i]];
    }
}
