// The call graph: how often each function is called, and how large it is. It is built once, and inlining
// keeps the counts true from then on.
#ifndef HONE_OPT_ANALYSIS_CALLS_H
#define HONE_OPT_ANALYSIS_CALLS_H

#include "opt/pass.h"

typedef struct Callee {
    uint32_t call_count;       // 0 only if none is left
    uint32_t first_call_count; // before any copy of it was inlined; 0 until then
    uint32_t size, depth;      // 0 until it is measured
    bool is_kept;              // it is an entry point, or is referred to other than by a call
    bool is_callback;          // an instruction other than a call runs it
    bool is_entry_point, returns_early;
} Callee;

struct CallGraph {
    uint32_t *index; // by a function's reference
    Callee *callees;
    // `localize`'s: the Private variables that called functions use, by reference, as it last found them.
    bool *is_used_by_callee;
    uint32_t references_searched, search_count;
};

CallGraph *hn_build_call_graph(Module *m);
// Sets the size, the depth and whether it returns early.
void hn_measure_callee(const Module *m, Ref function, Callee *callee);

static inline Callee *callee_of(const CallGraph *graph, Ref function) {
    return &graph->callees[graph->index[function]];
}

static inline bool is_called(const Callee *callee) {
    return callee->call_count || callee->is_kept;
}

#endif
