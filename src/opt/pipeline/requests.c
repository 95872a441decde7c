// When each request is carried out. Most need the code in some state first, or leave work for the optimiser,
// so this runs the ordinary pipeline between them, with the passes that each step needs turned on.
#include "opt/requests/requests.h"

#include "opt/pipeline/pipeline.h"

// Runs the pipeline again, with `needed` on whatever the user said.
static void optimize_with(Optimizer *o, unsigned needed) {
    unsigned disabled = o->disabled;
    o->disabled &= ~needed;
    o->calls = NULL;
    hn_optimize(o);
    o->disabled = disabled;
}

static void drop_unread_outputs(Optimizer *o) {
    hn_run_everywhere(o, &hn_drop_output_stores_pass);
    optimize_with(o, OPTION_PRUNE);
    hn_run_everywhere(o, &hn_drop_outputs_pass);
}

void hn_optimize_as_requested(Optimizer *o) {
    const hone_options *given = o->options;
    hone_options later = *given;
    optimize_with(o, 0);
    // Constants are given their values once.
    later.flags &= ~(uint32_t)(HONE_FREEZE_SPEC_CONSTANTS | HONE_SET_SPEC_DEFAULTS);
    later.specialization = NULL;
    later.spec_text = NULL;
    o->options = &later;
    if (given->next_stage)
        drop_unread_outputs(o);
    o->options = given;
}
