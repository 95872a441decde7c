// The passes that run only when they are asked for, because they change what a module means, what the
// application sees of it, or how it is spelt. opt/pipeline/requests.c says when each runs.
#ifndef HONE_OPT_REQUESTS_REQUESTS_H
#define HONE_OPT_REQUESTS_REQUESTS_H

#include "opt/pass.h"

// The body may remove or replace `ref`, and insert before it. `function` is the one that holds it.
#define FOR_ALL_CODE(m, ref)                                                                                 \
    for (uint32_t function_at = 0, function;                                                                 \
         function_at < (m)->functions.count && (function = (m)->functions.items[function_at]);               \
         function_at++)                                                                                      \
        FOR_EACH_INST (m, ref, function)

// variables.c

// For a message: the name that the variable has in the source, or else what it is bound to.
const char *hn_variable_label(Module *m, Ref variable);
// Takes out of the module each global variable that no code uses and for which `may_go` holds.
void hn_drop_unused_variables(Optimizer *o, bool (*may_go)(const Optimizer *o, Ref variable));

// stages.c
extern const Pass hn_drop_output_stores_pass, hn_drop_outputs_pass;
void hn_find_stage_inputs(Module *m, hone_stage_inputs *inputs);

#endif
