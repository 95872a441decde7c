// Nodes are never freed: the budget of steps bounds their number too.
#include "prove/bdd.h"

static const uint32_t NO_VARIABLE = UINT32_MAX; // of the two constants
static const Bdd CONSTRAINED = UINT32_MAX;      // the `h` of a memo of hn_bdd_constrain

static uint32_t slot_of(const Diagrams *d, uint32_t a, uint32_t b, uint32_t c) {
    uint64_t hash = a * 0x9e3779b97f4a7c15U + b * 0xbf58476d1ce4e5b9U + c * 0x94d049bb133111ebU;
    return (uint32_t)(hash >> 32) & (d->table_size - 1);
}

static Bdd *find_node(const Diagrams *d, BddNode node) {
    uint32_t slot = slot_of(d, node.variable, node.low, node.high);
    while (d->unique[slot] && memcmp(&d->nodes.items[d->unique[slot]], &node, sizeof node) != 0)
        slot = (slot + 1) & (d->table_size - 1);
    return &d->unique[slot];
}

static void grow_tables(Diagrams *d) {
    d->table_size = MAX(1024, d->table_size * 4);
    d->unique = ARENA_NEW(d->arena, Bdd, d->table_size);
    d->memos = ARENA_NEW(d->arena, BddMemo, d->table_size / 2);
    for (Bdd bdd = BDD_TRUE + 1; bdd < d->nodes.count; bdd++)
        *find_node(d, d->nodes.items[bdd]) = bdd;
}

void hn_bdd_start(Diagrams *d) {
    VECTOR_PUSH(d->arena, d->nodes, (BddNode){NO_VARIABLE, BDD_FALSE, BDD_FALSE});
    VECTOR_PUSH(d->arena, d->nodes, (BddNode){NO_VARIABLE, BDD_TRUE, BDD_TRUE});
    grow_tables(d);
}

static Bdd make_node(Diagrams *d, BddNode node) {
    if (node.low == node.high)
        return node.low;
    if (d->nodes.count * 2 >= d->table_size)
        grow_tables(d);
    Bdd *slot = find_node(d, node);
    if (!*slot) {
        *slot = d->nodes.count;
        VECTOR_PUSH(d->arena, d->nodes, node);
    }
    return *slot;
}

Bdd hn_bdd_variable(Diagrams *d, uint32_t variable) {
    return make_node(d, (BddNode){variable, BDD_FALSE, BDD_TRUE});
}

static uint32_t top_of(const Diagrams *d, Bdd f) {
    return d->nodes.items[f].variable;
}

// The two halves of `f`, by a variable that is no later than its own first.
static BddNode split(const Diagrams *d, Bdd f, uint32_t variable) {
    return top_of(d, f) == variable ? d->nodes.items[f] : (BddNode){variable, f, f};
}

static BddMemo *memo_of(const Diagrams *d, Bdd f, Bdd g, Bdd h) {
    return &d->memos[slot_of(d, f, g, h) / 2];
}

static bool recall(const Diagrams *d, BddMemo *asked) {
    const BddMemo *memo = memo_of(d, asked->f, asked->g, asked->h);
    asked->result = memo->result;
    return memo->f == asked->f && memo->g == asked->g && memo->h == asked->h;
}

Bdd hn_bdd_choose(Diagrams *d, Bdd f, Bdd g, Bdd h) {
    g = g == f ? BDD_TRUE : g;
    h = h == f ? BDD_FALSE : h;
    if (f <= BDD_TRUE || g == h)
        return f == BDD_FALSE ? h : g;
    if (g == BDD_TRUE && h == BDD_FALSE)
        return f;
    BddMemo memo = {f, g, h, BDD_FALSE};
    if (recall(d, &memo) || --d->steps_left < 0)
        return memo.result;
    uint32_t variable = MIN(top_of(d, f), MIN(top_of(d, g), top_of(d, h)));
    BddNode a = split(d, f, variable), b = split(d, g, variable), c = split(d, h, variable);
    Bdd low = hn_bdd_choose(d, a.low, b.low, c.low), high = hn_bdd_choose(d, a.high, b.high, c.high);
    memo.result = d->steps_left < 0 ? BDD_FALSE : make_node(d, (BddNode){variable, low, high});
    *memo_of(d, f, g, h) = memo;
    return memo.result;
}

Bdd hn_bdd_constrain(Diagrams *d, Bdd f, Bdd care) {
    if (f <= BDD_TRUE || care == BDD_TRUE)
        return f;
    BddMemo memo = {f, care, CONSTRAINED, BDD_FALSE};
    if (recall(d, &memo) || --d->steps_left < 0)
        return memo.result;
    uint32_t variable = MIN(top_of(d, f), top_of(d, care));
    BddNode a = split(d, f, variable), c = split(d, care, variable);
    Bdd low = c.low ? hn_bdd_constrain(d, a.low, c.low) : BDD_FALSE;
    Bdd high = c.high ? hn_bdd_constrain(d, a.high, c.high) : low;
    memo.result = d->steps_left < 0 ? BDD_FALSE : make_node(d, (BddNode){variable, c.low ? low : high, high});
    *memo_of(d, f, care, CONSTRAINED) = memo;
    return memo.result;
}
