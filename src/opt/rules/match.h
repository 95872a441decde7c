// The matcher's three parts share this: match.c finds a rule that applies, replace.c evaluates its guards and
// builds its replacement, and rewrite.c drives both for a pass.
#ifndef HONE_OPT_MATCH_H
#define HONE_OPT_MATCH_H

#include "lang/match_table.h"
#include "opt/analysis/facts.h"

typedef enum Purpose {
    TO_SIMPLIFY, // may decline: brings in no new type, and respects every float control
    TO_LOWER,    // for a target or for SPIR-V: may bring in types, and `approx` rules always fire
} Purpose;

// What a step of the rule in hand has come to.
typedef union StepValue {
    Ref ref;
    uint64_t lanes[MAX_COMPONENTS];
} StepValue;

typedef struct Matcher {
    Module *m;
    Purpose purpose;
    const MatchTable *table;
    const hone_options *user_say; // the options, if they disable rules or have on_change; else NULL

    // A required lowering that matched, and the float modes that stopped it. The caller clears it.
    const MatchRule *stopped;
    unsigned stopped_by;

    // The rule in hand.
    const MatchRule *rule;
    const MatchTerm *pattern, *steps;
    const uint16_t *operands;
    Ref values[MAX_PATTERN_TERMS];  // what each term of the pattern matched,
    Ref sources[MAX_PATTERN_TERMS]; // and the same without a bitcast
    Shape shapes[MAX_PATTERN_TERMS];
    bool swapped[MAX_PATTERN_TERMS];
    unsigned effort;         // orders tried, which is limited
    unsigned all_flags;      // that every matched instruction has
    unsigned some_flags;     // that any has
    uint64_t attempt;        // counts up whenever the steps' values go stale
    uint64_t *step_attempts; // when each was set
    StepValue *step_values;

    FactCache facts;
} Matcher;

// It allocates from the module's scratch arena. `max_steps` is the greatest of the tables that it will be
// given.
void hn_matcher_start(Matcher *matcher, Module *m, Purpose purpose, uint32_t max_steps);

// Makes the first rule that applies to `root` the one in hand.
bool hn_match(Matcher *matcher, const MatchTable *table, Ref root);

// Of the rule in hand, once its pattern has matched.
bool hn_guards_hold(Matcher *matcher);
// Whether its constants fold to the same bits in the float modes of all the entry points.
bool hn_constants_are_undisputed(Matcher *matcher);
bool hn_replacement_is_allowed(Matcher *matcher);
bool hn_user_permits_rule(const Matcher *matcher);
// Puts the new instructions before the root, and returns a value of its type.
Ref hn_build_replacement(Matcher *matcher);

static inline unsigned term_bits(const Matcher *matcher, const MatchTerm *term) {
    if (term->widths & (term->widths - 1))
        return matcher->shapes[term->width_from].bits;
    return term->widths;
}

static inline uint64_t literal_bits(const Matcher *matcher, const MatchTerm *literal, unsigned bits) {
    return matcher->table->literals[literal->index * WIDTH_RANKS + width_rank(bits)];
}

static inline unsigned term_components(const Matcher *matcher, const MatchTerm *term) {
    return term->components ? term->components : matcher->shapes[0].components;
}

#endif
