// The passes. Each works on one function, leaves it valid, and says whether it changed anything that another
// pass could build on. opt/pipeline/pipeline.c puts them in order.
#ifndef HONE_OPT_PASSES_H
#define HONE_OPT_PASSES_H

#include "ir/control.h"
#include "ir/grammar.h"

typedef enum Pass {
    PASS_INLINE,
    PASS_LOCALIZE,
    PASS_SPLIT,
    PASS_PROMOTE,
    PASS_SIMPLIFY,
    PASS_RULES,
    PASS_MEMORY,
    PASS_FLATTEN,
    PASS_UNROLL,
    PASS_NARROW,
    PASS_PRUNE,
    PASS_TIDY, // from here on they cannot be disabled
    PASS_LOWER,
    PASS_COUNT
} Pass;

typedef struct CallGraph CallGraph;

// What `prune` has seen in the function, so that passes with nothing to do need not walk it.
typedef struct Census {
    bool has_ifs, has_loops;
    bool has_gathers;     // inserts, constructs or shuffles
    bool has_promotables; // a local variable that is stored whole, or is not indexed at run time
} Census;

typedef struct Optimizer {
    Module *m;
    const hone_options *options;
    unsigned disabled; // a bit for each Pass
    CallGraph *calls;  // NULL if there is only one function
    Census census;
    size_t growth; // how many instructions inlining and unrolling may still add
} Optimizer;

static inline bool is_enabled(const Optimizer *o, Pass pass) {
    return !(o->disabled & 1U << pass);
}

static inline bool is_for_size(const Optimizer *o) {
    return o->options->level == HONE_LEVEL_SIZE;
}

// pipeline.c
void hn_optimize(Module *m, const hone_options *options);
// Turns the reader's temporaries into phis, and nothing more.
void hn_finish_reading(Module *m);

bool hn_asks_to_specialize(const hone_options *options);

// On the whole module.
void hn_specialize(Module *m, const hone_options *options);
void hn_strip(Module *m, uint32_t flags);
// Builds the call graph, and moves each function that is called only once into its caller.
void hn_splice_calls(Optimizer *o);
void hn_drop_uncalled(Optimizer *o);
// After this the module is fit only to be written.
void hn_legalize(Module *m);

bool hn_inline(Optimizer *o, Ref function);
bool hn_localize(Optimizer *o, Ref function);
bool hn_promote(Optimizer *o, Ref function);
bool hn_tidy(Optimizer *o, Ref function);
bool hn_simplify(Optimizer *o, Ref function);
bool hn_flatten(Optimizer *o, Ref function);
bool hn_unroll(Optimizer *o, Ref function);
bool hn_narrow(Optimizer *o, Ref function);
bool hn_prune(Optimizer *o, Ref function);

// Parts of hn_legalize. The first returns whether it has made temporaries.
bool hn_legalize_exits(Module *m, Ref function);
void hn_legalize_operands(Module *m, Ref function);
void hn_legalize_indices(Module *m, Ref function, Ref ref);
void hn_legalize_loop(Module *m, Ref repeat);
void hn_legalize_debug(Module *m, Ref function);

// frozen_checks.c. `has_frozen_length` is indexed by type.
void hn_check_frozen_declarations(Module *m, const bool *has_frozen_length);
void hn_check_frozen_code(const Module *m, Ref function);

// An optimiser with every pass that can be disabled off, for making and removing temporaries.
static inline Optimizer housekeeper(Module *m) {
    static const hone_options defaults = {.level = HONE_LEVEL_NONE};
    return (Optimizer){.m = m, .options = &defaults, .disabled = (1U << PASS_TIDY) - 1};
}

#endif
