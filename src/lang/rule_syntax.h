// A rule as it was written, between the parser and the checker. Loops are already expanded. A `let` shares
// its nodes with every use, so this is a graph; the checker unfolds it.
#ifndef HONE_LANG_RULE_SYNTAX_H
#define HONE_LANG_RULE_SYNTAX_H

#include "lang/rule.h"

enum { ANY_WIDTH = 1 | 8 | 16 | 32 | 64, MAX_RULE_TERMS = 4096 };

typedef struct Syntax {
    Term term;        // its kind, flags, place, value and operand count
    const char *name; // of the variable or opcode, or how the literal or swizzle is spelt
    uint8_t widths;   // from `@`; 0 if there is none
    bool negative;    // tells -1 from 0xffffffffffffffff
    bool unsized;     // a conversion whose name lacks the result's width
    const struct Syntax **operands;
} Syntax;

typedef VECTOR(const Syntax *) SyntaxList;

typedef struct RuleSyntax {
    Rule rule; // its place and clauses
    const Syntax *pattern, *replacement;
    SyntaxList guards, range;
} RuleSyntax;

typedef struct Word {
    const char *name;
    uint8_t bit;
} Word;

// What may follow `needs`, `under` and the number after `within`; each list ends with a NULL name.
extern const Word hn_needs_words[], hn_mode_words[], hn_measure_words[];

static inline const char *measure_word(Measure measure) {
    return hn_measure_words[measure - MEASURE_ULP].name;
}

// The opcode that converts like `family` (such as "u2f") to `bits`, or -1.
int hn_sized_conversion(const OpTable *ops, const char *family, unsigned bits);

// Checks the rule, and adds to the set one rule for each way to size its conversions.
void hn_rule_check(RuleSet *set, const RuleSyntax *syntax);

// `sizes` has the width of each unsized conversion, in the order written.
const char *hn_rule_text(Arena *arena, const RuleSyntax *syntax, const uint8_t *sizes);

// Warns if an earlier rule always beats the set's last one.
void hn_rule_check_shadowed(RuleSet *set);

#endif
