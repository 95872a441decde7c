// Rules as the parser leaves them: loops, `let`s and unsized conversions are expanded, and every expression
// has a width and a length. The matcher's tables and the prover both start from this form.
//
// Expressions that must be equally wide share a *width class*. The classes are independent, so a rule stands
// for every way to pick one legal width for each.
#ifndef HONE_LANG_RULE_H
#define HONE_LANG_RULE_H

#include "lang/op_set.h"

enum { MAX_RULE_VARIABLES = 32, MAX_WIDTH_CLASSES = 32, MAX_RULE_DEPTH = 64, MAX_PATTERN_TERMS = 255 };

typedef enum TermKind {
    TERM_VARIABLE,
    TERM_OP,
    TERM_SWIZZLE, // of operands[0]
    // The rest are literals, the same in every component: see hn_literal_bits.
    TERM_INTEGER,
    TERM_FLOAT,
    TERM_BOOLEAN,
    TERM_INT_MIN,
    TERM_INT_MAX,
    TERM_WIDTH_OF,
} TermKind;

enum {
    TERM_CONSTANT = 1 << 0, // holds only literals and `#` variables, so it is folded under the total meaning
    TERM_ONCE = 1 << 1,     // hint: the instruction has one use
    TERM_VARYING = 1 << 2,  // hint: the value is not a constant
    TERM_EXACT = 1 << 3,    // the new instruction gets no float permissions
    TERM_FLOATING = 1 << 4, // an opcode gives it as a float, or reads it as one
};

// A tree: no term has two parents.
typedef struct Term {
    uint8_t kind;     // TermKind
    uint8_t flags;    // TERM_
    uint8_t base;     // the BaseType that an opcode gives, or that a literal or a variable is read as
    uint8_t width;    // the class of the value
    uint8_t op_width; // TERM_OP: the class of its unsized types, if it has any. TERM_WIDTH_OF: the one asked
    uint8_t components; // 0: any number, each on its own, so one stands for all
    uint8_t operand_count;
    uint16_t index; // of the opcode or the variable
    uint32_t line, column;
    union {
        uint64_t integer; // sign-extended; a boolean is 0 or all ones
        double real;
        uint8_t swizzle[MAX_COMPONENTS];
    };
    struct Term **operands;
} Term;

typedef struct RuleVariable {
    const char *name;
    uint8_t base; // BASE_BOOL if the pattern reads it as one: it is then 0 or all ones, at any width
    uint8_t width, components;
    bool constant;
} RuleVariable;

enum {
    NEEDS_NNAN = 1 << 0,
    NEEDS_NINF = 1 << 1,
    NEEDS_NSZ = 1 << 2,
    NEEDS_RECIP = 1 << 3,
    NEEDS_CONTRACT = 1 << 4,
    NEEDS_REASSOC = 1 << 5,
    NEEDS_TOTAL = 1 << 6,
};

typedef enum WhenKind { WHEN_OPTION, WHEN_NOT, WHEN_AND, WHEN_OR } WhenKind;

typedef struct When {
    WhenKind kind;
    const char *option;
    const struct When *left, *right;
} When;

typedef enum Measure { MEASURE_NONE, MEASURE_ULP, MEASURE_ABSOLUTE, MEASURE_RELATIVE } Measure;

// How far the replacement of an `approx` rule may be from the pattern.
typedef struct ErrorBound {
    Measure measure; // MEASURE_NONE if the rule states no bound
    double limit;
    const char *spelling; // of the limit
    Term **range;         // 1-bit terms, like guards: the bound is claimed only where they all hold
    uint32_t range_count;
} ErrorBound;

typedef struct Rule {
    const char *file;
    uint32_t line, column; // the rules that a loop or an unsized conversion expands to share them
    const char *pass;
    const char *text; // on one line, as expanded; it parses to the same rule
    Term *pattern, *replacement;
    Term **guards; // 1-bit terms that all hold, in every component, under the total meaning
    uint32_t guard_count;
    const When *when;      // NULL: always
    uint8_t needs;         // NEEDS_
    uint8_t under, unless; // the FOLD_ modes that those clauses name
    bool approx;
    ErrorBound bound;
    bool from_target;     // it is of a built-in target, not of a file that the user gave
    bool gives_in_domain; // the replacement is claimed never to be poison or undefined
    uint8_t variable_count, width_count;
    RuleVariable *variables;
    uint8_t widths[MAX_WIDTH_CLASSES]; // the legal widths of each class, ORed together
} Rule;

typedef VECTOR(const char *) Names;

// The list's own copy of the name, or NULL.
const char *hn_find_in_names(const Names *names, const char *name);

// Start with `RuleSet set = {.arena = arena, .ops = ops}`.
typedef struct RuleSet {
    Arena *arena;
    const OpTable *ops;
    // What `use NAME` calls, and the set that it may add opcodes to: see api/targets.h. Both may be NULL.
    void (*add_target)(struct RuleSet *set, const char *name, const Location *at);
    OpSet *op_set;
    Names targets; // that have been added
    VECTOR(Rule) rules;
    Names passes;        // in the order that they were first named
    Names single_passes; // those that are marked `once`
    Names options;
    Names warnings; // each "file:line:column: warning: cause"
    Words *shelves; // the rules' numbers, sorted for rule_shadow.c
} RuleSet;

// Adds a file's rules. A mistake fails with HONE_ERROR_INVALID and "file:line:column: cause".
void hn_rules_parse(RuleSet *set, const char *file, const char *text, size_t size);

// How many ways there are to pick a width for each class, and the widths of one of them.
uint32_t hn_rule_case_count(const Rule *rule);
void hn_rule_case(const Rule *rule, uint32_t index, uint8_t widths[MAX_WIDTH_CLASSES]);

// The next three say where a rule fires. The matcher and the prover must agree on that, so both ask here.

// The FOLD_ modes that the rule fires in besides the default one. Each float width has its own mode, so it
// fires in every mixture of them.
unsigned hn_rule_modes(const Rule *rule);

// Whether the pattern shows that its result is a float. Only then are all NaNs one value, so the rule must
// not fire on a select of integers.
bool hn_rule_gives_float(const OpTable *ops, const Rule *rule);

// Whether the rule rids a target of an opcode, whatever its operands. A back end counts on such a rule.
bool hn_rule_is_required(const Rule *rule);

// One component of a literal, zero-extended, given the width of each class.
uint64_t hn_literal_bits(const Term *literal, const uint8_t widths[]);

static inline bool term_is_literal(const Term *term) {
    return term->kind >= TERM_INTEGER;
}

typedef struct RuleFile {
    const char *path;
    const char *text;
    size_t size;
} RuleFile;

// The files of the built-in passes, which only the command line needs as text, and the .rules and .ops files
// under rules/targets/. Each list ends with a NULL path.
extern const RuleFile hn_rule_files[], hn_target_files[];

#endif
