// The size of a diagram depends on the order of its variables. The bits of all words are interleaved, from
// the top bit down, which keeps sums and comparisons small. But the inputs that steer shifts come before the
// rest, so that below them a shift is only wiring.
//
// A goal is mostly "the guards hold, and the sides differ". The guards are built first, and the inputs are
// then constrained to them, so that no time goes on shift counts or factors that they rule out.
#include "prove/circuit.h"

#include "prove/bdd.h"

enum { WORD_BITS = 64, NARROW_PRODUCT = 8 };

typedef struct Word {
    Bdd bit[WORD_BITS]; // the lowest first
} Word;

typedef struct Circuit {
    const Formula *f;
    Ref goal;
    Arena arena;
    Diagrams d;
    Words order;      // the gates under the goal
    bool *steers;     // by gate: it depends only on inputs that steer shifts
    Word *words;      // by gate
    bool *is_built;   // by gate
    Bdd care;         // what the unknowns are constrained to
    uint64_t *inputs; // for the answer
    uint32_t input_count;
    Finding finding;
} Circuit;

static Bdd bit_if(Circuit *c, Bdd condition, Bdd a, Bdd b) {
    return hn_bdd_choose(&c->d, condition, a, b);
}

static Bdd bit_not(Circuit *c, Bdd a) {
    return bit_if(c, a, BDD_FALSE, BDD_TRUE);
}

static Bdd bit_and(Circuit *c, Bdd a, Bdd b) {
    return bit_if(c, MIN(a, b), MAX(a, b), BDD_FALSE);
}

static Bdd bit_or(Circuit *c, Bdd a, Bdd b) {
    return bit_if(c, MIN(a, b), BDD_TRUE, MAX(a, b));
}

static Bdd bit_xor(Circuit *c, Bdd a, Bdd b) {
    return a == b ? BDD_FALSE : bit_if(c, MAX(a, b), bit_not(c, MIN(a, b)), MIN(a, b));
}

static Word word_of(uint64_t value) {
    Word word;
    for (unsigned i = 0; i < WORD_BITS; i++)
        word.bit[i] = value >> i & 1;
    return word;
}

static Word word_if(Circuit *c, Bdd condition, Word a, Word b, unsigned bits) {
    for (unsigned i = 0; i < bits; i++)
        a.bit[i] = bit_if(c, condition, a.bit[i], b.bit[i]);
    return a;
}

static Word add(Circuit *c, Word a, Word b, bool subtracts, unsigned bits) {
    Bdd carry = subtracts;
    for (unsigned i = 0; i < bits; i++) {
        Bdd x = a.bit[i], differ = bit_xor(c, x, subtracts ? bit_not(c, b.bit[i]) : b.bit[i]);
        a.bit[i] = bit_xor(c, differ, carry);
        carry = bit_if(c, differ, carry, x);
    }
    return a;
}

static Bdd equal(Circuit *c, Word a, Word b, unsigned bits) {
    Bdd same = BDD_TRUE;
    for (unsigned i = 0; i < bits; i++)
        same = bit_if(c, bit_xor(c, a.bit[i], b.bit[i]), BDD_FALSE, same);
    return same;
}

static Bdd below(Circuit *c, Word a, Word b, unsigned bits) {
    Bdd less = BDD_FALSE;
    for (unsigned i = 0; i < bits; i++)
        less = bit_if(c, bit_xor(c, a.bit[i], b.bit[i]), b.bit[i], less);
    return less;
}

static Word shift_by(Word a, Primitive primitive, unsigned count, unsigned bits) {
    Word moved = {0};
    Bdd fill = primitive == PRIM_ASHR ? a.bit[bits - 1] : BDD_FALSE;
    for (unsigned i = 0; i < bits; i++) {
        unsigned from = primitive == PRIM_SHL ? i - count : i + count;
        moved.bit[i] = from < bits ? a.bit[from] : fill;
    }
    return moved;
}

static Word shift(Circuit *c, Word a, Primitive primitive, Word count, unsigned bits) {
    for (unsigned i = 0; i < bits; i++)
        a = word_if(c, count.bit[i], shift_by(a, primitive, 1U << MIN(i, 6), bits), a, bits);
    return a;
}

static Word multiply(Circuit *c, Word a, Word b, unsigned bits) {
    Word product = {0};
    for (unsigned i = 0; i < bits; i++) {
        if (b.bit[i] != BDD_FALSE) {
            Word row = word_if(c, b.bit[i], shift_by(a, PRIM_SHL, i, bits), word_of(0), bits);
            product = add(c, product, row, false, bits);
        }
    }
    return product;
}

static Word count_bits(Circuit *c, Word a, Primitive primitive, unsigned bits) {
    Word count = word_of(primitive == PRIM_POPCOUNT ? 0 : bits);
    for (unsigned i = 0; i < bits; i++) {
        if (primitive == PRIM_POPCOUNT)
            count = add(c, count, (Word){{a.bit[i]}}, false, bits);
        else
            count = word_if(c, a.bit[primitive == PRIM_CLZ ? i : bits - 1 - i], word_of(bits - 1 - i), count,
                            bits);
    }
    return count;
}

static Bdd is_nan_word(Circuit *c, Word a, unsigned bits) {
    return below(c, word_of(float_infinity(bits)), a, bits - 1);
}

static Bdd compare_floats(Circuit *c, Primitive primitive, Word a, Word b, unsigned bits) {
    Bdd a_nan = is_nan_word(c, a, bits), b_nan = is_nan_word(c, b, bits), same = equal(c, a, b, bits);
    if (primitive == PRIM_EQ)
        return bit_or(c, same, bit_and(c, a_nan, b_nan));
    Bdd zeros = bit_and(c, equal(c, a, word_of(0), bits - 1), equal(c, b, word_of(0), bits - 1));
    Bdd a_sign = a.bit[bits - 1], b_sign = b.bit[bits - 1];
    Bdd less = bit_if(c, a_sign, bit_if(c, b_sign, below(c, b, a, bits - 1), BDD_TRUE),
                      bit_if(c, b_sign, BDD_FALSE, below(c, a, b, bits - 1)));
    Bdd holds =
        bit_if(c, bit_or(c, same, zeros), primitive != PRIM_FLT, primitive == PRIM_FEQ ? BDD_FALSE : less);
    return bit_if(c, bit_or(c, a_nan, b_nan), BDD_FALSE, holds);
}

static Bdd compare(Circuit *c, Primitive primitive, Gate type, Word a, Word b) {
    unsigned top = type.bits - 1U;
    if (primitive == PRIM_SIGN_BIT)
        return bit_if(c, is_nan_word(c, a, type.bits), BDD_FALSE, a.bit[top]);
    if (type.is_float)
        return compare_floats(c, primitive, a, b, type.bits);
    if (primitive == PRIM_EQ)
        return equal(c, a, b, type.bits);
    Bdd less = below(c, a, b, type.bits);
    return primitive == PRIM_SLT ? bit_if(c, bit_xor(c, a.bit[top], b.bit[top]), a.bit[top], less) : less;
}

static Word flush(Circuit *c, Word a, unsigned bits) {
    unsigned fraction_bits = float_fraction_bits(bits);
    Bdd is_tiny = below(c, a, word_of((uint64_t)1 << fraction_bits), bits - 1);
    for (unsigned i = 0; i < fraction_bits; i++)
        a.bit[i] = bit_if(c, is_tiny, BDD_FALSE, a.bit[i]);
    return a;
}

// Bit `i` of a gate that needs no carries. `from` is the width of its first operand.
static Bdd plain_bit(Circuit *c, Gate gate, unsigned from, const Word *a, const Word *b, unsigned i) {
    switch (gate.primitive) {
    case PRIM_AND: return bit_and(c, a->bit[i], b->bit[i]);
    case PRIM_OR: return bit_or(c, a->bit[i], b->bit[i]);
    case PRIM_XOR: return bit_xor(c, a->bit[i], b->bit[i]);
    case PRIM_NOT: return bit_not(c, a->bit[i]);
    case PRIM_REVERSE: return a->bit[from - 1 - i];
    case PRIM_SEXT: return a->bit[MIN(i, from - 1)];
    case PRIM_FNEG: return i + 1 < from ? a->bit[i] : bit_not(c, a->bit[i]);
    case PRIM_FABS: return i + 1 < from ? a->bit[i] : BDD_FALSE;
    default: return i < from ? a->bit[i] : BDD_FALSE; // ZEXT, TRUNC and BITCAST
    }
}

// Whether the gate's bits are variables.
static bool is_unknown(const Circuit *c, Gate gate) {
    switch (gate.primitive) {
    case PRIM_SOURCE: return true;
    case PRIM_MUL:
        return gate.bits > NARROW_PRODUCT && !c->steers[gate.operands[0]] && !c->steers[gate.operands[1]];
    case PRIM_FNEG:
    case PRIM_FABS:
    case PRIM_FLUSH: return false;
    default:
        return (gate.primitive > PRIM_MUL && gate.primitive <= PRIM_SREM) ||
               (gate.primitive >= PRIM_FADD && !is_comparison(gate.primitive));
    }
}

// Conditions come first, then the inputs that steer, then the rest.
static uint32_t variable_of(const Circuit *c, Ref ref, unsigned bit) {
    uint32_t group = gate_at(c->f, ref).bits == 1 ? 0 : c->steers[ref] ? 1 : 2;
    return (group * WORD_BITS + WORD_BITS - 1 - bit) * (c->goal + 1) + ref;
}

static Word build_gate(Circuit *c, Ref ref) {
    Gate gate = gate_at(c->f, ref), first = gate_at(c->f, gate.operands[0]);
    const Word *a = &c->words[gate.operands[0]], *b = &c->words[gate.operands[1]];
    Word word = {0};
    if (is_unknown(c, gate)) {
        for (unsigned i = 0; i < gate.bits; i++)
            word.bit[i] = hn_bdd_constrain(&c->d, hn_bdd_variable(&c->d, variable_of(c, ref, i)), c->care);
        return word;
    }
    if (is_comparison(gate.primitive))
        return (Word){{compare(c, gate.primitive, first, *a, *b)}};
    switch (gate.primitive) {
    case PRIM_CONSTANT: return word_of(gate.value);
    case PRIM_ADD:
    case PRIM_SUB: return add(c, *a, *b, gate.primitive == PRIM_SUB, gate.bits);
    case PRIM_MUL:
        return c->steers[gate.operands[1]] ? multiply(c, *a, *b, gate.bits) : multiply(c, *b, *a, gate.bits);
    case PRIM_SHL:
    case PRIM_LSHR:
    case PRIM_ASHR: return shift(c, *a, gate.primitive, *b, gate.bits);
    case PRIM_POPCOUNT:
    case PRIM_CLZ:
    case PRIM_CTZ: return count_bits(c, *a, gate.primitive, gate.bits);
    case PRIM_SELECT: return word_if(c, a->bit[0], *b, c->words[gate.operands[2]], gate.bits);
    case PRIM_FLUSH: return flush(c, *a, gate.bits);
    default:
        for (unsigned i = 0; i < gate.bits; i++)
            word.bit[i] = plain_bit(c, gate, first.bits, a, b, i);
        return word;
    }
}

static void build(Circuit *c, Ref ref) {
    Gate gate = gate_at(c->f, ref);
    if (c->is_built[ref] || c->d.steps_left < 0)
        return;
    for (unsigned i = 0; i < hn_gate_arity(gate) && !is_unknown(c, gate); i++)
        build(c, gate.operands[i]);
    c->words[ref] = build_gate(c, ref);
    c->is_built[ref] = true;
}

static bool is_unknown_shift(const Formula *f, Gate gate) {
    return gate.primitive >= PRIM_SHL && gate.primitive <= PRIM_ASHR && !is_constant(f, gate.operands[1]);
}

bool hn_has_unknown_shift(const Formula *formula, Ref goal) {
    Words under = hn_gates_under(formula, &goal, 1);
    for (uint32_t i = 0; i < under.count; i++)
        if (is_unknown_shift(formula, gate_at(formula, under.items[i])))
            return true;
    return false;
}

static void mark_as_steering(Circuit *c, Ref root) {
    Words under = hn_gates_under(c->f, &root, 1);
    for (uint32_t i = 0; i < under.count; i++)
        c->steers[under.items[i]] = true;
}

static bool defines_an_input(const Formula *f, Ref guard) {
    Gate gate = gate_at(f, guard);
    return gate.primitive == PRIM_EQ && (gate_at(f, gate.operands[0]).primitive == PRIM_SOURCE ||
                                         gate_at(f, gate.operands[1]).primitive == PRIM_SOURCE);
}

// The counts of shifts steer, and so does an input that a guard ties to one by a shift, as in `b == 1 << n`.
static void find_steering(Circuit *c, const Words *guards) {
    for (uint32_t i = 0; i < guards->count; i++)
        if (defines_an_input(c->f, guards->items[i]) && hn_has_unknown_shift(c->f, guards->items[i]))
            mark_as_steering(c, guards->items[i]);
    for (uint32_t i = 0; i < c->order.count; i++)
        if (is_unknown_shift(c->f, gate_at(c->f, c->order.items[i])))
            mark_as_steering(c, gate_at(c->f, c->order.items[i]).operands[1]);
    for (uint32_t i = 0; i < c->order.count; i++) {
        Gate gate = gate_at(c->f, c->order.items[i]);
        bool steers = gate.primitive != PRIM_SOURCE;
        for (unsigned j = 0; j < hn_gate_arity(gate); j++)
            steers &= c->steers[gate.operands[j]];
        c->steers[c->order.items[i]] |= steers;
    }
}

static void list_conjuncts(Circuit *c, Ref ref, Words *list) {
    Gate gate = gate_at(c->f, ref);
    if (gate.primitive == PRIM_AND && list->count < c->order.count) {
        list_conjuncts(c, gate.operands[0], list);
        list_conjuncts(c, gate.operands[1], list);
    } else {
        VECTOR_PUSH(&c->arena, *list, ref);
    }
}

// Of the conditions that the goal joins, all but the largest.
static Words list_guards(Circuit *c) {
    Words list = {0};
    list_conjuncts(c, c->goal, &list);
    uint32_t largest = 0, most = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t size = hn_gates_under(c->f, &list.items[i], 1).count;
        largest = size > most ? i : largest;
        most = MAX(most, size);
    }
    list.items[largest] = VECTOR_LAST(list);
    list.count--;
    return list;
}

static void read_inputs(Circuit *c, Bdd holds) {
    memset(c->inputs, 0, c->input_count * sizeof *c->inputs);
    while (holds != BDD_TRUE) {
        BddNode node = c->d.nodes.items[holds];
        Gate gate = gate_at(c->f, node.variable % (c->goal + 1));
        unsigned bit = WORD_BITS - 1 - node.variable / (c->goal + 1) % WORD_BITS;
        if (node.low == BDD_FALSE && gate.primitive == PRIM_SOURCE && gate.value < c->input_count)
            c->inputs[gate.value] |= (uint64_t)1 << bit;
        holds = node.low == BDD_FALSE ? node.high : node.low;
    }
}

static void decide(Failure *failure, void *context) {
    Circuit *c = context;
    c->arena.failure = failure;
    c->d.arena = &c->arena;
    hn_bdd_start(&c->d);
    c->steers = ARENA_NEW(&c->arena, bool, c->goal + 1);
    c->is_built = ARENA_NEW(&c->arena, bool, c->goal + 1);
    c->words = ARENA_NEW(&c->arena, Word, c->goal + 1);
    Words guards = list_guards(c);
    find_steering(c, &guards);

    Bdd holds = BDD_TRUE;
    for (uint32_t i = 0; i < guards.count; i++) {
        if (c->steers[guards.items[i]]) {
            build(c, guards.items[i]);
            holds = bit_and(c, holds, c->words[guards.items[i]].bit[0]);
        }
    }
    if (holds != BDD_FALSE) {
        c->care = holds;
        memset(c->is_built, 0, (c->goal + 1) * sizeof *c->is_built);
        build(c, c->goal);
        holds = bit_and(c, holds, c->words[c->goal].bit[0]);
    }
    if (c->d.steps_left < 0)
        return;
    c->finding = holds == BDD_FALSE ? FOUND_IMPOSSIBLE : FOUND_INPUTS;
    if (holds != BDD_FALSE)
        read_inputs(c, holds);
}

Finding hn_decide_by_diagrams(const Formula *formula, Ref goal, int64_t steps, uint64_t *inputs,
                              uint32_t input_count) {
    enum { MOST_GATES = 4096 }; // `build` recurses
    Circuit c = {formula, goal, .d.steps_left = steps, .order = hn_gates_under(formula, &goal, 1),
                 .care = BDD_TRUE};
    c.inputs = inputs;
    c.input_count = input_count;
    // To run out of memory here is only to give up.
    if (c.order.count <= MOST_GATES)
        hn_try(decide, &c, NULL);
    hn_arena_free(&c.arena);
    return c.finding;
}
