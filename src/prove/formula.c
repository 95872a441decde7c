// The store of gates. Equal gates are found by their digest, which the cache uses as a key too.
#include "prove/formula.h"

unsigned hn_gate_arity(Gate gate) {
    static const uint8_t arities[PRIM_COUNT] = {
#define X(enumerator, name, operands) [PRIM_##enumerator] = (operands),
        PRIMITIVES(X)
#undef X
    };
    return arities[gate.primitive];
}

static uint64_t scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

static Digest absorb(Digest digest, uint64_t low, uint64_t high) {
    digest.low = scramble(digest.low + low + 0x9e3779b97f4a7c15);
    digest.high = scramble((digest.high ^ high) + digest.low);
    digest.low ^= scramble(digest.high);
    return digest;
}

static Digest digest_of(const Formula *formula, Gate gate) {
    uint64_t kind = gate.primitive | gate.bits << 8 | gate.is_float << 16 | gate.rounding << 17;
    Digest digest = absorb((Digest){0}, kind << 8, gate.value);
    for (unsigned i = 0; i < hn_gate_arity(gate); i++) {
        Digest operand = gate_at(formula, gate.operands[i]).digest;
        digest = absorb(digest, operand.low, operand.high);
    }
    return digest;
}

static Ref *slot_for(const Formula *formula, Digest digest) {
    for (uint64_t probe = digest.low;; probe++) {
        Ref *slot = &formula->table[probe & (formula->table_size - 1)];
        if (!*slot || memcmp(&formula->gates.items[*slot - 1].digest, &digest, sizeof digest) == 0)
            return slot;
    }
}

static void grow_table(Formula *formula) {
    formula->table_size = MAX(256, formula->table_size * 4);
    formula->table = ARENA_NEW(formula->arena, Ref, formula->table_size);
    for (Ref ref = 0; ref < formula->gates.count; ref++)
        *slot_for(formula, gate_at(formula, ref).digest) = ref + 1;
}

Ref hn_gate_verbatim(Formula *formula, Gate gate) {
    if (formula->gates.count * 2 >= formula->table_size)
        grow_table(formula);
    for (unsigned i = hn_gate_arity(gate); i < COUNT_OF(gate.operands); i++)
        gate.operands[i] = 0;
    gate.digest = digest_of(formula, gate);
    Ref *slot = slot_for(formula, gate.digest);
    if (!*slot) {
        VECTOR_PUSH(formula->arena, formula->gates, gate);
        *slot = formula->gates.count;
    }
    return *slot - 1;
}

void hn_formula_start(Formula *formula, Arena *arena) {
    *formula = (Formula){.arena = arena};
    constant(formula, 1, NEVER);
    constant(formula, 1, ALWAYS);
}

Ref hn_input(Formula *formula, unsigned bits, bool is_float) {
    Gate gate = {.primitive = PRIM_SOURCE,
                 .bits = (uint8_t)bits,
                 .is_float = is_float,
                 .value = formula->inputs.count};
    Ref ref = hn_gate_verbatim(formula, gate);
    VECTOR_PUSH(formula->arena, formula->inputs, (Input){ref, is_float});
    return ref;
}

Ref hn_float_constant(Formula *formula, unsigned bits, double value) {
    Gate gate = {.bits = (uint8_t)bits, .is_float = true, .value = hn_float_from_double(value, bits, false)};
    return hn_gate_verbatim(formula, gate);
}

uint64_t hn_gate_apply(const Formula *formula, Gate gate, uint64_t a, uint64_t b, uint64_t c) {
    const Gate *first = &formula->gates.items[gate.operands[0]];
    Node node = {.primitive = gate.primitive,
                 .bits = gate.bits,
                 .is_float = gate.is_float,
                 .rounding = gate.rounding,
                 .value = gate.value};
    if (gate.primitive == PRIM_EQ && first->is_float)
        return a == b || (float_is_nan(a, first->bits) && float_is_nan(b, first->bits));
    return hn_node_apply(&node, first->bits, FOLD_FLUSH_TO_ZERO, a, b, c);
}

Words hn_gates_under(const Formula *formula, const Ref *roots, uint32_t count) {
    Ref end = 0;
    for (uint32_t i = 0; i < count; i++)
        end = MAX(end, roots[i] + 1);
    bool *needed = ARENA_NEW(formula->arena, bool, end);
    for (uint32_t i = 0; i < count; i++)
        needed[roots[i]] = true;
    for (Ref ref = end; ref-- > 0;)
        for (unsigned i = 0; needed[ref] && i < hn_gate_arity(gate_at(formula, ref)); i++)
            needed[gate_at(formula, ref).operands[i]] = true;
    Words order = {0};
    for (Ref ref = 0; ref < end; ref++)
        if (needed[ref])
            VECTOR_PUSH(formula->arena, order, ref);
    return order;
}

bool hn_has_gate_between(const Formula *formula, Ref root, Primitive first, Primitive last) {
    Words under = hn_gates_under(formula, &root, 1);
    for (uint32_t i = 0; i < under.count; i++)
        if (gate_at(formula, under.items[i]).primitive >= first &&
            gate_at(formula, under.items[i]).primitive <= last)
            return true;
    return false;
}

Ref hn_rebuild(Formula *formula, Ref root, Rebuilder *rebuild, void *context) {
    Words order = hn_gates_under(formula, &root, 1);
    Ref *rebuilt = ARENA_NEW(formula->arena, Ref, root + 1);
    for (uint32_t i = 0; i < order.count; i++) {
        Gate gate = gate_at(formula, order.items[i]);
        for (unsigned j = 0; j < hn_gate_arity(gate); j++)
            gate.operands[j] = rebuilt[gate.operands[j]];
        rebuilt[order.items[i]] = rebuild(formula, order.items[i], gate, context);
    }
    return rebuilt[root];
}
