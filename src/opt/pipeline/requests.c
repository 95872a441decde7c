// When each request is carried out. Most need the code in some state first, or leave work for the optimiser,
// so this runs the ordinary pipeline between them, with the passes that each step needs. A module with no
// request never comes here.
#include "opt/hlsl/hlsl.h"
#include "opt/pipeline/pipeline.h"

enum {
    MAX_RESOLVING_ROUNDS = 32, // each goes one level further into holders and loops
    SPLITS_DESCRIPTORS = HONE_SPLIT_DESCRIPTOR_ARRAYS | HONE_SPLIT_DESCRIPTOR_STRUCTS,
    STRIPS = HONE_STRIP_DEBUG | HONE_STRIP_NONSEMANTIC,
    // What brings each use of a resource to its variable. The rest would only blur what a message is about.
    RESOLVING_PASSES = EVERY_OPTION & ~(OPTION_RULES | OPTION_FLATTEN | OPTION_NARROW),
};

typedef struct Requests {
    Optimizer *o;
    hone_options options; // the caller's, less what is done or has to wait
    unsigned enabled;     // the Options that the caller wants
} Requests;

static void optimize_with(Requests *r, unsigned passes) {
    Optimizer *o = r->o;
    o->disabled = EVERY_OPTION & ~passes;
    if (o->m->has_unwritable_phis)
        o->disabled |= OPTION_INLINE | OPTION_UNROLL;
    o->calls = NULL;
    hn_optimize(o);
    // Constants are given their values once.
    r->options.flags &= ~(uint32_t)(HONE_FREEZE_SPEC_CONSTANTS | HONE_SET_SPEC_DEFAULTS);
    r->options.specialization = NULL;
    r->options.spec_text = NULL;
}

static void run_if_asked(Requests *r, uint32_t flags, const Pass *pass) {
    if (r->options.flags & flags)
        hn_run_everywhere(r->o, pass);
}

// Returns whether another round may find more.
static bool run_on_functions(Optimizer *o, const Pass *pass) {
    bool again = false;
    for (uint32_t i = 0; i < o->m->functions.count; i++)
        again |= hn_run(o, pass, o->m->functions.items[i]);
    return again;
}

// See opt/hlsl/hlsl.h. Splitting descriptors needs the same work done first.
static void resolve_resources(Requests *r) {
    Optimizer *o = r->o;
    // Without a level, no more is inlined or unrolled than has to be, or than -Os would.
    hone_level level = r->options.level;
    r->options.level = level == HONE_LEVEL_NONE ? HONE_LEVEL_SIZE : level;
    o->asks_user = false; // none of this can be left out
    hn_run_everywhere(o, &hn_find_holders_pass);
    optimize_with(r, OPTION_INLINE | OPTION_PRUNE);
    hn_run_everywhere(o, &hn_free_handles_pass);
    for (unsigned round = 1, again = true; again; round++) {
        optimize_with(r, RESOLVING_PASSES);
        again = round < MAX_RESOLVING_ROUNDS && (run_on_functions(o, &hn_fix_constant_operands_pass) ||
                                                 run_on_functions(o, &hn_fix_descriptor_indices_pass) ||
                                                 run_on_functions(o, &hn_narrow_descriptor_loads_pass) ||
                                                 run_on_functions(o, &hn_resolve_choices_pass));
    }
    hn_run_everywhere(o, &hn_bind_handles_pass);
    hn_run_everywhere(o, &hn_fix_interpolation_pass);
    run_if_asked(r, HONE_LEGALIZE_HLSL, &hn_drop_unset_outputs_pass);
    optimize_with(r, OPTION_PRUNE);
    run_if_asked(r, SPLITS_DESCRIPTORS, &hn_split_descriptors_pass);
    run_if_asked(r, HONE_LEGALIZE_HLSL, &hn_drop_unused_resources_pass);
    run_if_asked(r, HONE_LEGALIZE_HLSL, &hn_flatten_descriptor_arrays_pass);
    run_if_asked(r, HONE_LEGALIZE_HLSL, &hn_place_interlocks_pass);
    hn_run_everywhere(o, &hn_check_legal_pass);
    r->options.level = level;
    o->asks_user = r->options.on_change != NULL;
}

void hn_optimize_as_requested(Optimizer *o) {
    const hone_options *given = o->options;
    uint32_t flags = given->flags;
    Requests r = {.o = o, .options = *given, .enabled = EVERY_OPTION & ~o->disabled};
    o->options = &r.options;
    r.options.rules = NULL; // a target's opcodes would hide the code from the passes here
    o->m->requests |= flags & (HONE_TRIM_CAPABILITIES | HONE_CANONICALIZE_IDS);
    // A builder may have changed anything, and the passes here come before the pipeline sees to that.
    for (uint32_t i = 0; !o->m->is_tidy && i < o->m->functions.count; i++)
        ir_literals(o->m, o->m->functions.items[i])[FUNCTION_PROPERTIES] = 0;
    run_if_asked(&r, HONE_REMOVE_DONT_INLINE, &hn_remove_dont_inline_pass);
    run_if_asked(&r, HONE_INLINE_ALL, &hn_inline_all_pass);
    run_if_asked(&r, HONE_SPREAD_VOLATILE, &hn_spread_volatile_pass);
    if (flags & (HONE_LEGALIZE_HLSL | SPLITS_DESCRIPTORS)) {
        r.options.flags &= ~(uint32_t)STRIPS; // messages need the names and lines
        resolve_resources(&r);
        r.options.flags |= flags & STRIPS;
        r.enabled |= OPTION_SIMPLIFY | OPTION_PRUNE;
    }
    run_if_asked(&r, HONE_FIX_INTERPOLATION, &hn_fix_interpolation_pass);
    optimize_with(&r, r.enabled | (flags & HONE_INLINE_ALL ? OPTION_INLINE : 0));
    run_if_asked(&r, HONE_INLINE_ALL, &hn_check_inlined_pass);

    if (given->next_stage) {
        hn_run_everywhere(o, &hn_drop_output_stores_pass);
        optimize_with(&r, r.enabled | OPTION_PRUNE);
        hn_run_everywhere(o, &hn_drop_outputs_pass);
    }
    run_if_asked(&r, HONE_RELAX_FLOAT_OPS, &hn_relax_floats_pass);
    if (flags & HONE_RELAXED_TO_HALF) {
        hn_run_everywhere(o, &hn_relaxed_to_half_pass);
        optimize_with(&r, r.enabled | OPTION_SIMPLIFY | OPTION_PRUNE);
    }
    if (given->rules) {
        r.options.rules = given->rules;
        optimize_with(&r, r.enabled);
    }
    run_if_asked(&r, HONE_LEGALIZE_HLSL, &hn_drop_unused_resources_pass);
    run_if_asked(&r, HONE_TRIM_INPUTS, &hn_trim_inputs_pass);
    run_if_asked(&r, HONE_LEGALIZE_HLSL | HONE_FIX_EXT_INST_OPCODES, &hn_fix_ext_inst_opcodes_pass);
    o->options = given;
}
