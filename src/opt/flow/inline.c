// Inlining. A function's body becomes a block, whose ARM takes the arguments and whose END is where returns
// go, so early returns need nothing special here.
//
// A function that is called once is moved into its caller before anything is optimised, which costs nothing
// and keeps a long chain of calls linear. Any other is optimised first, and then copied to each call.
#include "ir/debug.h"
#include "opt/analysis/calls.h"

enum {
    MAX_INLINED_NESTING = MAX_NESTING / 2, // legalising and unrolling add levels too
    ALWAYS_INLINED_SIZE = 12,
    // In instructions of the usual length: a function's frame, and a call.
    FUNCTION_COST = 5,
    CALL_COST = 2,
    PARAMETER_COST = 2,
};

static void count_references(CallGraph *graph, const Module *m, const Inst *inst) {
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (ir_op(m, inst->args[i]) != SpvOpFunction || inst->op == OP_DEBUG_DEFINITION ||
            hn_is_debug_declaration(m, inst))
            continue;
        Callee *callee = callee_of(graph, inst->args[i]);
        bool is_call = inst->op == SpvOpFunctionCall && i == 0;
        callee->call_count += is_call;
        callee->is_kept |= !is_call;
        callee->is_callback |= !is_call && !(inst->flags & FLAG_GLOBAL);
    }
}

static CallGraph *build_call_graph(Module *m) {
    CallGraph *graph = ARENA_NEW(&m->arena, CallGraph, 1);
    graph->index = ARENA_RAW(&m->arena, uint32_t, m->inst_count);
    graph->callees = ARENA_NEW(&m->arena, Callee, m->functions.count);
    for (uint32_t i = 0; i < m->functions.count; i++) {
        graph->index[m->functions.items[i]] = i;
        graph->callees[i].is_kept =
            hn_find_decoration(m, m->functions.items[i], SpvDecorationLinkageAttributes);
    }
    for (uint32_t i = 0; i < m->globals.count; i++)
        count_references(graph, m, ir_at(m, m->globals.items[i]));
    for (uint32_t i = 0; i < m->functions.count; i++)
        FOR_EACH_INST (m, ref, m->functions.items[i])
            if (!op_is_alu(ir_op(m, ref)))
                count_references(graph, m, ir_at(m, ref));
    return graph;
}

static void measure(const Module *m, Ref function, Callee *callee) {
    Ref end = head_end(m, function);
    uint32_t depth = 0;
    callee->size = callee->depth = 0;
    callee->returns_early = false;
    for (Ref ref = after_phis(m, ir_next(m, function)); ref != end; ref = ir_next(m, ref)) {
        unsigned op = ir_op(m, ref);
        depth += op_is_head(op);
        depth -= op == OP_END;
        callee->depth = MAX(callee->depth, depth);
        callee->size += !op_is_debug(op);
        callee->returns_early |= depth && is_exit_to(m, ref, end);
    }
}

static bool can_inline(const Module *m, Ref function, const Callee *callee, uint32_t depth) {
    Ref type = ir_type(m, function);
    bool result_can_be_phi = type_is_plain(m, type) || ir_op(m, type) == SpvOpTypeVoid;
    return !(head_control(m, function) & SpvFunctionControlDontInlineMask) &&
           !ir_has(m, function, FLAG_IMPORTED) && (result_can_be_phi || !callee->returns_early) &&
           depth + callee->depth < MAX_INLINED_NESTING;
}

// Makes the body that has been put after `block` take the place of the call.
static void complete_body(Module *m, Ref caller, Ref call, Ref block, Ref end) {
    Ref arm = ir_next(m, block);
    ir_literals(m, block)[HEAD_END] = end;
    ir_literals(m, arm)[LABEL_HEAD] = ir_literals(m, end)[LABEL_HEAD] = block;
    const Ref *argument = ir_at(m, call)->args + 1;
    FOR_EACH_PHI (m, parameter, arm)
        hn_ir_replace(m, parameter, *argument++);
    Ref code = ir_next(m, arm);
    while (ir_op(m, code) == SpvOpVariable)
        code = ir_next(m, code);
    while (ir_op(m, ir_next(m, arm)) == SpvOpVariable) {
        Ref variable = ir_next(m, arm);
        ir_unlink(m, variable, variable);
        ir_link_before(m, after_phis(m, ir_next(m, caller)), variable, variable);
        if (ir_at(m, variable)->arg_count) {
            m->cursor = code;
            m->place = ir_at(m, variable)->place;
            Ref store = hn_ir_emit(m, SpvOpStore, NO_REF, REFS(variable, ir_arg(m, variable, 0)));
            hn_ir_resize_args(m, variable, 0);
            ir_at(m, variable)->flags &= (uint16_t)~FLAG_READ_ONLY;
            code = store;
        }
    }
    if (m->has_debug_info)
        hn_mark_inlined(m, block, call);
    Ref result = ir_next(m, end);
    hn_ir_replace(m, call, result != call ? result : hn_undef(m, hn_type_numeric(m, BASE_BOOL, 1, 1)));
}

static Ref start_block(Module *m, Ref call) {
    ir_set_cursor(m, call);
    return hn_ir_emit_with(m, OP_BLOCK, NO_REF, NULL, 0, REFS(NO_REF, 0));
}

static Ref last_of(const Module *m, Ref function) {
    Ref end = head_end(m, function);
    return ir_next(m, end) ? ir_next(m, end) : end;
}

// A body with no early return needs no block, which keeps a long chain of calls shallow.
static Ref unwrap(Module *m, Ref block) {
    Ref end = head_end(m, block);
    Ref last = ir_prev(m, end);
    Ref before = ir_prev(m, block);
    if (is_exit_to(m, last, end)) {
        hn_ir_replace_phis(m, end, last);
        ir_unlink(m, block, ir_next(m, block));
        ir_unlink(m, last, end);
    }
    return ir_next(m, before);
}

static void splice_into(Optimizer *o, Ref caller) {
    Module *m = o->m;
    uint32_t depth = 0;
    for (Ref ref = ir_next(m, caller); ref;) {
        const Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        depth += op_is_head(inst->op);
        depth -= inst->op == OP_END;
        Ref call = ref;
        ref = inst->next;
        if (inst->op != SpvOpFunctionCall)
            continue;
        Ref function = inst->args[0];
        Callee *callee = callee_of(o->calls, function);
        if (callee->call_count != 1 || callee->is_kept)
            continue;
        measure(m, function, callee);
        if (!can_inline(m, function, callee, depth))
            continue;
        ref = start_block(m, call);
        ir_link_before(m, call, ir_next(m, function), last_of(m, function));
        complete_body(m, caller, call, ref, head_end(m, function));
        callee->call_count = 0;
        if (!callee->returns_early)
            ref = unwrap(m, ref);
    }
}

void hn_splice_calls(Optimizer *o) {
    Module *m = o->m;
    o->calls = build_call_graph(m);
    for (uint32_t i = m->functions.count; is_enabled(o, PASS_INLINE) && i--;)
        if (is_called(&o->calls->callees[i]))
            splice_into(o, m->functions.items[i]);
    for (uint32_t i = 0; i < m->functions.count; i++)
        o->calls->callees[i].size = 0;
    hn_drop_uncalled(o);
}

void hn_drop_uncalled(Optimizer *o) {
    Words *functions = &o->m->functions;
    uint32_t count = 0;
    for (uint32_t i = 0; i < functions->count; i++)
        if (is_called(callee_of(o->calls, functions->items[i])))
            functions->items[count++] = functions->items[i];
    functions->count = count;
}

static bool is_worth_copying(const Optimizer *o, Ref function, Callee *callee) {
    if (!callee->first_call_count)
        callee->first_call_count = callee->call_count;
    if (!is_for_size(o))
        return callee->size <= MAX(o->growth, ALWAYS_INLINED_SIZE);
    size_t parameter_count = ir_at(o->m, ir_arg(o->m, function, 0))->arg_count - 1U;
    size_t calls = callee->first_call_count;
    return callee->size * (calls - 1) <=
           FUNCTION_COST + (calls + 1) * (CALL_COST + PARAMETER_COST * parameter_count);
}

// Any call in the copy is one that could not be inlined, and is still counted in the original.
static void copy_body(Module *m, Ref caller, Ref call) {
    Ref function = ir_arg(m, call, 0);
    Ref block = start_block(m, call);
    hn_ir_clone(m, ir_next(m, function), last_of(m, function));
    Ref end = ir_copy_of(m, head_end(m, function));
    hn_ir_forget_copies(m, ir_next(m, function), last_of(m, function));
    complete_body(m, caller, call, block, end);
}

bool hn_inline(Optimizer *o, Ref function) {
    Module *m = o->m;
    if (!o->calls)
        return false;
    bool inlined_any = false;
    uint32_t depth = 0;
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        depth += op_is_head(inst->op);
        depth -= inst->op == OP_END;
        if (inst->op != SpvOpFunctionCall)
            continue;
        ir_resolve_args(m, inst);
        Ref target = inst->args[0];
        Callee *callee = callee_of(o->calls, target);
        if (!callee->size)
            measure(m, target, callee);
        if (!can_inline(m, target, callee, depth) || !is_worth_copying(o, target, callee))
            continue;
        o->growth -= MIN(o->growth, callee->size);
        callee->call_count--;
        copy_body(m, function, ref);
        inlined_any = true;
    }
    if (inlined_any)
        hn_ir_resolve_from(m, ir_next(m, function));
    return inlined_any;
}
