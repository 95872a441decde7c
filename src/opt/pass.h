// What a pass is. Every change to a module, after it is read and before it is written, is made by one, and
// opt/pipeline/runner.c runs them all: it checks what each needs, announces it, validates the result, and
// leaves it out if it is disabled.
//
// The folders here depend on one another one way, in this order: analysis, values, rules, flow, memory,
// lower, requests, hlsl, pipeline. Each of those that has passes lists them in a header named after it.
#ifndef HONE_OPT_PASS_H
#define HONE_OPT_PASS_H

#include "ir/control.h"
#include "ir/family.h"
#include "ir/grammar.h"

// What a user can turn off: a pass, or a part of one.
typedef enum Option {
    ALWAYS = 0,
    OPTION_INLINE = 1 << 0,
    OPTION_LOCALIZE = 1 << 1,
    OPTION_SPLIT = 1 << 2,
    OPTION_PROMOTE = 1 << 3,
    OPTION_SIMPLIFY = 1 << 4,
    OPTION_RULES = 1 << 5,
    OPTION_MEMORY = 1 << 6,
    OPTION_FLATTEN = 1 << 7,
    OPTION_UNROLL = 1 << 8,
    OPTION_NARROW = 1 << 9,
    OPTION_PRUNE = 1 << 10,
    OPTION_HOIST = 1 << 11,
    OPTION_VECTORIZE = 1 << 12,
    EVERY_OPTION = (1 << 13) - 1
} Option;

// What `prune` has seen in the function, so that a pass with nothing to do need not walk it.
// It is a set of the families of ir/family.h, and a few things more.
typedef enum Census {
    SEEN_IF = 1 << FAMILY_IF,
    SEEN_LOOP = 1 << FAMILY_LOOP,
    SEEN_GATHER = 1 << FAMILY_INSERT | 1 << FAMILY_CONSTRUCT | 1 << FAMILY_SHUFFLE,
    SEEN_BREAKABLE = 1 << FAMILY_LOOP | 1 << FAMILY_SWITCH | 1 << FAMILY_BLOCK,
    SEEN_PROMOTABLE =
        1 << FAMILY_COUNT, // a local variable that is stored whole, or is not indexed at run time
    SEEN_FOREIGN_ALU = SEEN_PROMOTABLE << 1, // an ALU instruction that has no SPIR-V form
    SEEN_PARALLEL = SEEN_PROMOTABLE << 2,    // a vector whose first two parts have one opcode
    SEEN_WIDE_LOAD = SEEN_PROMOTABLE << 3,   // a load that may read more than is used
    SEEN_AGGREGATE_PHI = SEEN_PROMOTABLE << 4,
} Census;

enum { MAX_EXPANDED_INSTS = 1 << 22 }; // past which even FLAG_MUST_EXPAND is not honoured

typedef struct CallGraph CallGraph;
typedef struct Original Original;

// What lasts from one pass to the next.
typedef struct Optimizer {
    Module *m;
    const hone_options *options;
    unsigned disabled;     // Options
    CallGraph *calls;      // NULL if there is only one function
    Original *original;    // if not NULL, the code is still there, for `specialize` to copy
    bool asks_user;        // through on_change, before each pass that could be left out
    bool has_long_vectors; // set for legalising
    size_t growth;         // how many instructions inlining and unrolling may still add
} Optimizer;

static inline bool is_enabled(const Optimizer *o, Option option) {
    return !(o->disabled & option);
}

static inline bool is_for_size(const Optimizer *o) {
    return o->options->level == HONE_LEVEL_SIZE;
}

typedef enum Outcome {
    UNCHANGED,
    CHANGED,
    UNSETTLED, // changed so that another round of passes may find more
} Outcome;

static inline Outcome unsettled_if(bool has_changed) {
    return has_changed ? UNSETTLED : UNCHANGED;
}

typedef struct Pass Pass;

// `needs`, `ensures` and `keeps` are sets of the Properties in ir/control.h. A function that the pass has
// changed loses those that the pass neither keeps nor ensures.
struct Pass {
    const char *name;
    Outcome (*on_function)(Optimizer *o, Ref function);
    void (*on_module)(Optimizer *o); // instead; it counts as changing every function
    Option option;
    unsigned parts;            // of a pass with no option: the Options that it looks at itself
    const Pass *when_disabled; // does the part of its work that cannot be left out; may be NULL
    unsigned wants;            // if not 0, it has nothing to do unless the census has some of this
    unsigned needs, ensures, keeps;
};

#endif
