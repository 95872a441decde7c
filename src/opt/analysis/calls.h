// What the optimiser knows of each function as a callee.
#ifndef HONE_OPT_CALLS_H
#define HONE_OPT_CALLS_H

#include "opt/passes.h"

typedef struct Callee {
    uint32_t call_count; // 0 only if none is left
    uint32_t first_call_count;
    uint32_t size, depth; // 0 until it is measured
    bool is_kept;         // it is an entry point, or is referred to other than by a call
    bool is_callback;     // an instruction other than a call runs it
    bool returns_early;
} Callee;

struct CallGraph {
    uint32_t *index; // by a function's reference
    Callee *callees;
};

static inline Callee *callee_of(const CallGraph *graph, Ref function) {
    return &graph->callees[graph->index[function]];
}

static inline bool is_called(const Callee *callee) {
    return callee->call_count || callee->is_kept;
}

// debug_info.c: tells a debugger that the code in `block` was inlined at `call`.
void hn_mark_inlined(Module *m, Ref block, Ref call);

#endif
