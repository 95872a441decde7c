// Builds the decision tree. Each opcode's rules start as *rows*, one for each order of the commutative
// operands near the root. A test splits the rows by what they ask for at one place; a row that takes anything
// there goes down every branch. The tree only filters, so it may stop anywhere: it does once the opcode has
// used up its share of space.
#include <math.h>
#include <stdlib.h>

#include "lang/match_table.h"

enum { TESTED_OPERANDS = 3, MAX_KEYS = 5, KNOWN_BRANCHES = 1 << 13, MAX_COPIES_OF_ROWS = 64 };

typedef struct Row {
    uint32_t rule;
    unsigned swaps; // bit 0 for the root's operands, and bit n + 1 for those of its operand n
} Row;

typedef VECTOR(Row) Rows;

typedef struct TreeBuilder {
    Arena *arena;
    const OpTable *ops;
    RuleList rules;
    MatchArrays *out;
    int64_t budget;  // in rows
    uint32_t *known; // recent branches, by the hash of their contents, so that equal ones are stored once
} TreeBuilder;

// The tests, in the order that they are tried: the operands' opcodes and values, and then their operands'.
enum { SAME_TEST = 2 * TESTED_OPERANDS, TEST_COUNT = SAME_TEST + 1 + 2 * TESTED_OPERANDS * TESTED_OPERANDS };

static MatchTest nth_test(unsigned n) {
    if (n < SAME_TEST)
        return (MatchTest){.kind = (uint8_t)(n / TESTED_OPERANDS), .operand = n % TESTED_OPERANDS};
    if (n == SAME_TEST)
        return (MatchTest){.kind = TEST_SAME};
    n -= SAME_TEST + 1;
    return (MatchTest){.kind = n / TESTED_OPERANDS % 2,
                       .operand = (uint8_t)(n / TESTED_OPERANDS / 2),
                       .inner = n % TESTED_OPERANDS + 1};
}

static const Term *operand_of(const Term *term, unsigned index, unsigned swapped) {
    index ^= index < 2 ? swapped & 1 : 0;
    return term && term->kind == TERM_OP && index < term->operand_count ? term->operands[index] : NULL;
}

static bool repeats_first_operand(const Term *root) {
    const Term *a = operand_of(root, 0, 0);
    const Term *b = operand_of(root, 1, 0);
    return b && a->kind == TERM_VARIABLE && b->kind == TERM_VARIABLE && a->index == b->index;
}

// The keys that the row accepts; none means all.
static unsigned row_keys(const TreeBuilder *b, Row row, MatchTest test, uint32_t keys[MAX_KEYS]) {
    const Rule *rule = b->rules.items[row.rule];
    if (test.kind == TEST_SAME)
        return keys[0] = repeats_first_operand(rule->pattern);
    const Term *term = operand_of(rule->pattern, test.operand, row.swaps);
    if (test.inner)
        term = operand_of(term, test.inner - 1U, row.swaps >> (test.operand + 1));
    if (!term || term->kind == TERM_SWIZZLE)
        return 0;
    if (test.kind == TEST_OPCODE) {
        keys[0] = term->kind == TERM_OP ? term->index : KEY_CONSTANT;
        return term->kind != TERM_VARIABLE || rule->variables[term->index].constant;
    }
    if (!term_is_literal(term) || (term->kind == TERM_FLOAT && isnan(term->real)))
        return 0;
    unsigned count = 0;
    uint8_t widths[MAX_WIDTH_CLASSES];
    for (unsigned bits = 1; bits <= 64; bits *= 2) {
        widths[term->width] = (uint8_t)bits;
        if (rule->widths[term->width] & bits)
            keys[count++] = value_key(hn_literal_bits(term, widths));
    }
    return count;
}

typedef struct Request {
    uint32_t key, position; // of a row
} Request;

// What the rows ask for at one place.
typedef struct Split {
    VECTOR(Request) requests; // in order of keys, then of rows
    Words indifferent;        // the positions of the rows that take anything
    uint32_t key_count;
} Split;

static int compare_requests(const void *a, const void *b) {
    const Request *x = a;
    const Request *y = b;
    return x->key != y->key ? (x->key > y->key) - (x->key < y->key)
                            : (x->position > y->position) - (x->position < y->position);
}

static Split split_rows(const TreeBuilder *b, Rows rows, MatchTest test) {
    Split split = {0};
    for (uint32_t i = 0; i < rows.count; i++) {
        uint32_t keys[MAX_KEYS];
        for (unsigned k = row_keys(b, rows.items[i], test, keys); k-- > 0;)
            VECTOR_PUSH(b->arena, split.requests, (Request){keys[k], i});
    }
    if (split.requests.count == 0)
        return split;
    for (uint32_t i = 0, at = 0; i < rows.count; i++) {
        if (at == split.requests.count || split.requests.items[at].position != i)
            VECTOR_PUSH(b->arena, split.indifferent, i);
        while (at < split.requests.count && split.requests.items[at].position == i)
            at++;
    }
    qsort(split.requests.items, split.requests.count, sizeof(Request), compare_requests);
    for (uint32_t i = 0; i < split.requests.count; i++)
        split.key_count += i == 0 || split.requests.items[i].key != split.requests.items[i - 1].key;
    return split;
}

// The rows of the requests from `first` to before `end`, and the indifferent ones, in their order.
static Rows rows_accepting(TreeBuilder *b, Rows rows, const Split *split, uint32_t first, uint32_t end) {
    Rows accepting = {0};
    for (uint32_t other = 0; first < end || other < split->indifferent.count;) {
        uint32_t position = first < end ? split->requests.items[first].position : UINT32_MAX;
        if (other < split->indifferent.count && split->indifferent.items[other] < position)
            position = split->indifferent.items[other++];
        while (first < end && split->requests.items[first].position == position)
            first++;
        VECTOR_PUSH(b->arena, accepting, rows.items[position]);
    }
    b->budget -= accepting.count;
    return accepting;
}

static uint32_t *known_like(const TreeBuilder *b, uint64_t hash, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = value_key(hash << 32 | words[i]);
    return &b->known[(hash >> 8) % KNOWN_BRANCHES];
}

static uint32_t build_leaf(const TreeBuilder *b, Rows rows) {
    Words *candidates = &b->out->candidates;
    uint32_t start = candidates->count;
    for (uint32_t i = 0; i < rows.count; i++) {
        if (i == 0 || rows.items[i].rule != rows.items[i - 1].rule)
            VECTOR_PUSH(b->arena, *candidates, rows.items[i].rule * ORDER_COUNT);
        VECTOR_LAST(*candidates) |= rows.items[i].swaps & 1 ? ORDER_SWAPPED : ORDER_AS_WRITTEN;
    }
    VECTOR_PUSH(b->arena, *candidates, END_OF_CANDIDATES);
    const uint32_t *list = &candidates->items[start];
    size_t length = candidates->count - start;
    uint32_t *known = known_like(b, 0, list, length);
    if ((*known & BRANCH_LEAF) &&
        memcmp(&candidates->items[*known & ~BRANCH_LEAF], list, length * sizeof *list) == 0)
        candidates->count = start;
    else
        *known = BRANCH_LEAF | start;
    return *known;
}

static uint32_t add_test(const TreeBuilder *b, MatchTest test, const MatchEdge *edges) {
    MatchArrays *out = b->out;
    size_t count = (size_t)test.mask + 1;
    uint32_t *known = known_like(b, test.otherwise, (const uint32_t *)edges, 2 * count);
    const MatchTest *old = &out->tests.items[*known & BRANCH_LEAF ? 0 : *known];
    if (old->kind == test.kind && old->operand == test.operand && old->inner == test.inner &&
        old->mask == test.mask && old->otherwise == test.otherwise &&
        memcmp(&out->edges.items[old->edges], edges, count * sizeof *edges) == 0)
        return *known;
    test.edges = out->edges.count;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(b->arena, out->edges, edges[i]);
    VECTOR_PUSH(b->arena, out->tests, test);
    return *known = out->tests.count - 1;
}

static uint32_t build_branch(TreeBuilder *b, Rows rows, unsigned next_test);

static uint32_t build_test(TreeBuilder *b, Rows rows, unsigned n, const Split *split) {
    MatchTest test = nth_test(n);
    uint32_t otherwise = test.otherwise = build_branch(b, rows_accepting(b, rows, split, 0, 0), n + 1);
    while (test.mask + 1U < split->key_count + split->key_count / 3)
        test.mask = 2 * test.mask + 1;
    MatchEdge *edges = ARENA_RAW(b->arena, MatchEdge, test.mask + 1);
    for (uint32_t i = 0; i <= test.mask; i++)
        edges[i] = (MatchEdge){KEY_OTHER, otherwise};
    bool tells_apart = false;
    // Backward, so that a constant, which is commonest, has the first claim on space.
    for (uint32_t first = split->requests.count; first;) {
        uint32_t end = first;
        uint32_t key = split->requests.items[end - 1].key;
        while (first && split->requests.items[first - 1].key == key)
            first--;
        uint32_t branch = build_branch(b, rows_accepting(b, rows, split, first, end), n + 1);
        uint32_t slot = key & test.mask;
        while (edges[slot].key != KEY_OTHER)
            slot = (slot + 1) & test.mask;
        edges[slot] = (MatchEdge){key, branch};
        tells_apart |= branch != otherwise;
    }
    return tells_apart ? add_test(b, test, edges) : otherwise;
}

static uint32_t count_rules(Rows rows) {
    uint32_t count = 1;
    for (uint32_t i = 1; i < rows.count; i++)
        count += rows.items[i].rule != rows.items[i - 1].rule;
    return count;
}

static uint32_t build_branch(TreeBuilder *b, Rows rows, unsigned next_test) {
    if (rows.count == 0)
        return 0;
    for (unsigned n = next_test; n < TEST_COUNT && (b->budget > 0 || n <= SAME_TEST); n++) {
        Split split = split_rows(b, rows, nth_test(n));
        // There may be as many values as rules, and each gets a copy of the indifferent rows.
        bool is_too_wide =
            nth_test(n).kind == TEST_VALUE &&
            (uint64_t)split.key_count * split.indifferent.count > (uint64_t)MAX_COPIES_OF_ROWS * rows.count;
        if (split.key_count && !is_too_wide)
            return build_test(b, rows, n, &split);
    }
    return build_leaf(b, rows);
}

static bool commutes(const TreeBuilder *b, const Term *term) {
    return term && term->kind == TERM_OP && (b->ops->ops[term->index].properties & OP_COMMUTATIVE);
}

static void add_rows(const TreeBuilder *b, Rows *rows, uint32_t rule) {
    const Term *root = b->rules.items[rule]->pattern;
    for (unsigned swaps = 0; swaps < 2U << TESTED_OPERANDS; swaps++) {
        unsigned possible = commutes(b, root);
        for (unsigned i = 0; i < TESTED_OPERANDS; i++)
            possible |= (unsigned)commutes(b, operand_of(root, i, swaps)) << (i + 1);
        if (!(swaps & ~possible))
            VECTOR_PUSH(b->arena, *rows, (Row){rule, swaps});
    }
}

void hn_match_build_tree(Arena *arena, const OpTable *ops, RuleList rules, TreeSpace space,
                         MatchArrays *arrays) {
    TreeBuilder b = {.arena = arena, .ops = ops, .rules = rules, .out = arrays};
    Rows *rows = ARENA_NEW(arena, Rows, ops->count);
    for (uint32_t i = 0; i < rules.count; i++)
        add_rows(&b, &rows[rules.items[i]->pattern->index], i);
    b.known = ARENA_NEW(arena, uint32_t, KNOWN_BRANCHES);
    // Branch 0 is no test.
    VECTOR_PUSH(arena, arrays->tests, (MatchTest){0});
    VECTOR_PUSH(arena, arrays->edges, (MatchEdge){KEY_OTHER, 0});
    for (uint32_t op = 0; op < ops->count; op++) {
        b.budget = rows[op].count ? (int64_t)space * count_rules(rows[op]) : 0;
        uint32_t branch = build_branch(&b, rows[op], 0);
        VECTOR_PUSH(arena, arrays->roots, branch);
    }
}
