// Counting calls and measuring functions. See opt/analysis/calls.h.
#include "opt/analysis/calls.h"

#include "ir/debug.h"
#include "ir/interface.h"

static void count_references(CallGraph *graph, const Module *m, const Inst *inst) {
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (ir_op(m, inst->args[i]) != SpvOpFunction || inst->op == OP_DEBUG_DEFINITION ||
            hn_is_debug_declaration(m, inst))
            continue;
        Callee *callee = callee_of(graph, inst->args[i]);
        bool is_call = inst->op == SpvOpFunctionCall && i == CALL_CALLEE;
        callee->call_count += is_call;
        callee->is_kept |= !is_call;
        callee->is_entry_point |= inst->op == SpvOpEntryPoint;
        callee->is_callback |= !is_call && !(inst->flags & FLAG_GLOBAL);
    }
}

CallGraph *hn_build_call_graph(Module *m) {
    CallGraph *graph = ARENA_NEW(&m->arena, CallGraph, 1);
    graph->index = ARENA_RAW(&m->arena, uint32_t, m->inst_count);
    graph->callees = ARENA_NEW(&m->arena, Callee, m->functions.count);
    for (uint32_t i = 0; i < m->functions.count; i++) {
        graph->index[m->functions.items[i]] = i;
        graph->callees[i].is_kept = is_linked(m, m->functions.items[i]);
    }
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (op_may_name_function(ir_op(m, m->globals.items[i])))
            count_references(graph, m, ir_at(m, m->globals.items[i]));
    for (uint32_t i = 0; i < m->functions.count; i++)
        FOR_EACH_INST (m, ref, m->functions.items[i])
            if (op_may_name_function(ir_op(m, ref)))
                count_references(graph, m, ir_at(m, ref));
    return graph;
}

void hn_measure_callee(const Module *m, Ref function, Callee *callee) {
    Ref end = head_end(m, function);
    uint32_t depth = 0;
    callee->size = callee->depth = 0;
    callee->returns_early = false;
    for (Ref ref = first_local(m, function); ref != end; ref = ir_next(m, ref)) {
        unsigned op = ir_op(m, ref);
        callee->size += !op_is_debug(op);
        if (!op_is_control(op))
            continue;
        depth += (unsigned)depth_change(op);
        callee->depth = MAX(callee->depth, depth);
        callee->returns_early |= depth && is_exit_to(m, ref, end);
    }
}
