// One pass's rules, compiled for the matcher. The generator prints these arrays as const C data for the
// built-in rules, and the same code builds them at run time for loaded ones.
//
// A decision tree on the opcodes and constants near the root leads to the few rules that can still match, so
// the work for an instruction does not depend on how many others there are. Each of those is then matched in
// full.
#ifndef HONE_LANG_MATCH_TABLE_H
#define HONE_LANG_MATCH_TABLE_H

#include "lang/rule.h"

// What a test can see, besides the index of an opcode.
enum { KEY_CONSTANT = 0x10000, KEY_OTHER = 0x7fffffff };

typedef enum TestKind {
    TEST_OPCODE,
    TEST_VALUE, // of a constant: see value_key
    TEST_SAME,  // 1 unless the first two operands surely differ
} TestKind;

// A branch is 0 if no rule is left, BRANCH_LEAF plus an index in `candidates`, or else the index of a test.
#define BRANCH_LEAF 0x80000000U
#define END_OF_CANDIDATES UINT32_MAX

enum { ORDER_AS_WRITTEN = 1, ORDER_SWAPPED = 2, ORDER_COUNT = 4 };

typedef struct MatchEdge {
    uint32_t key, branch;
} MatchEdge;

typedef struct MatchTest {
    unsigned kind : 2;
    unsigned operand : 2;
    unsigned inner : 2; // one more than the operand of that operand to look at; 0 for the operand itself
    // The edges are a hash table with linear probing, whose free slots have KEY_OTHER. A tiny one may be
    // full.
    unsigned mask : 26;
    uint32_t edges;
    uint32_t otherwise;
} MatchTest;

// What a term's `index` is depends on its kind.
typedef enum MatchKind {
    MATCH_VALUE,    // a variable; in a step, the pattern's term
    MATCH_REPEAT,   // the earlier term that has the same value
    MATCH_OP,       // the opcode
    MATCH_SWIZZLE,  // where its components start among the rule's operands
    MATCH_LITERAL,  // its row in `literals`
    MATCH_NAN,      // only in a pattern
    MATCH_WIDTH_OF, // the pattern's term
} MatchKind;

enum { WIDTH_RANKS = 5 };

// A pattern is its terms in preorder. Guards and the replacement are *steps*: terms whose operands are
// earlier steps, with equal ones merged.
typedef struct MatchTerm {
    unsigned kind : 3;       // MatchKind
    unsigned flags : 5;      // TERM_
    unsigned widths : 8;     // the legal ones
    unsigned width_from : 8; // if there are several, the term of the pattern that settles it
    unsigned components : 8; // 0: as many as the root
    uint16_t index;
    // In a pattern: MAX_SOURCES times its parent's index, plus which operand of that it is. In a step: the
    // index, in the rule's `operands`, of its first operand.
    uint16_t link;
} MatchTerm;

typedef struct MatchRule {
    uint32_t terms, operands; // offsets in the table's arrays; its pattern comes before its steps
    uint32_t file, text;      // in `strings`
    uint32_t line;
    uint16_t pattern_count, step_count;
    uint16_t guard_count; // its first operands are the step of each guard, and then the replacement's
    uint8_t needs;
    uint8_t modes;          // see hn_rule_modes
    uint8_t required_modes; // in which it is an error if only the mode stops the rule
    bool approx, gives_in_domain;
    bool gives_float; // see hn_rule_gives_float
} MatchRule;

typedef struct MatchTable {
    uint32_t root_count, max_steps;
    const uint32_t *roots; // a branch for each opcode
    const MatchTest *tests;
    const MatchEdge *edges;
    const uint32_t *candidates; // in order: a rule's index times ORDER_COUNT, plus its root's possible orders
    const MatchRule *rules;
    const MatchTerm *terms;
    const uint16_t *operands;
    const uint64_t *literals; // rows of their bits at 1, 8, 16, 32 and 64 bits
    const char *strings;
    uint32_t rule_count;
    const bool *is_off; // by rule, in a table that was built before its options were known; else NULL
} MatchTable;

// A table's arrays with their sizes.
typedef struct MatchArrays {
    uint32_t max_steps;
    Words roots, candidates;
    VECTOR(MatchTest) tests;
    VECTOR(MatchEdge) edges;
    VECTOR(MatchRule) rules;
    VECTOR(MatchTerm) terms;
    VECTOR(uint16_t) operands;
    VECTOR(uint64_t) literals;
    VECTOR(char) strings;
} MatchArrays;

typedef VECTOR(const Rule *) RuleList;

// The rules of the pass whose `when` holds if just the options in `enabled` are on; with NULL, all of them.
RuleList hn_rules_of_pass(Arena *arena, const RuleSet *set, const char *pass, const Names *enabled);

// How many rows of the decision tree a rule may add. The tables that the library holds count toward its size.
typedef enum TreeSpace { TREE_COMPACT = 32, TREE_ROOMY = 1024 } TreeSpace;

MatchArrays hn_match_compile(Arena *arena, const OpTable *ops, RuleList rules, TreeSpace space);
MatchTable hn_match_table(const MatchArrays *arrays);

// The part of hn_match_compile that fills `roots`, `tests`, `edges` and `candidates`.
void hn_match_build_tree(Arena *arena, const OpTable *ops, RuleList rules, TreeSpace space,
                         MatchArrays *arrays);

extern const MatchTable hn_simplify_table, hn_spirv_table;

static inline uint32_t value_key(uint64_t bits) {
    return (uint32_t)((bits * 0x9e3779b97f4a7c15U) >> 34);
}

// Where a width's entry is in a literal's row.
static inline unsigned width_rank(unsigned bits) {
    return bits == 1 ? 0 : count_trailing_zeros(bits) - 2;
}

#endif
