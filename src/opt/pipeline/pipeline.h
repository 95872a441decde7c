// What the API asks of the optimiser, and the passes that use all the other folders.
#ifndef HONE_OPT_PIPELINE_PIPELINE_H
#define HONE_OPT_PIPELINE_PIPELINE_H

#include "opt/pass.h"

enum { REQUEST_FLAGS = HONE_CANONICALIZE_IDS * 2 - HONE_LEGALIZE_HLSL };

enum {
    // Inlining and unrolling together may add this many instructions, and so many for each that was read.
    GROWTH_ALLOWANCE = 30000,
    GROWTH_FACTOR = 32,
};

// runner.c

// `options` may be NULL, for an optimiser that does only what cannot be left out.
Optimizer hn_optimizer(Module *m, const hone_options *options);
// Returns whether another round of passes may find more.
bool hn_run(Optimizer *o, const Pass *pass, Ref function);
// For a pass on the module; or one on functions, which it runs on each.
void hn_run_everywhere(Optimizer *o, const Pass *pass);
// Tells whoever times the passes that the last has ended.
void hn_finish_running(const Optimizer *o);

// properties.c: fails with HONE_ERROR_INTERNAL, naming `after`, if the function claims a property that it
// lacks.
void hn_check_properties(Module *m, Ref function, const char *after);

// pipeline.c

void hn_optimize(Optimizer *o);
// Turns the temporaries of the reader or a builder into phis, and nothing more.
void hn_finish_reading(Module *m);
void hn_scalarize_module(Module *m);
// After this the module is fit only to be written.
void hn_legalize(Optimizer *o);

// Whether the reader may do part of that pass's work. That is a change, so the user is asked.
bool hn_will_promote(const hone_options *options);
bool hn_asks_to_specialize(const hone_options *options);

// requests.c

// In place of hn_optimize, for options that have requests.
void hn_optimize_as_requested(Optimizer *o);

static inline bool has_requests(const hone_options *options) {
    return options->flags & REQUEST_FLAGS || options->next_stage;
}

extern const Pass hn_simplify_pass, hn_simplify_variant_pass, hn_specialize_pass, hn_strip_pass;

// frozen_checks.c. `has_frozen_length` is indexed by type.
void hn_check_frozen_declarations(Module *m, const bool *has_frozen_length);
void hn_check_frozen_code(const Module *m, Ref function);

#endif
