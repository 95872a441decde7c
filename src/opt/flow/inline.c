// Inlining. A function's body becomes a block, whose ARM takes the arguments and whose END is where returns
// go, so early returns need nothing special here.
//
// A function that is called once is spliced: moved into its caller before anything is optimised, which costs
// nothing and keeps a long chain of calls linear. Any other is optimised first, and then copied to each call.
//
//                                     block
//     %r = FunctionCall %f, %a   =>     the body of %f, with %a for its parameter
//                                       exit ^end(%v), where it returned %v
//                                     end(%r)
#include "opt/analysis/calls.h"
#include "opt/flow/flow.h"

enum {
    MAX_INLINED_NESTING = MAX_NESTING / 2, // legalising and unrolling add levels too
    ALWAYS_INLINED_SIZE = 12,
    // In instructions of the usual length: a function's frame, and a call.
    FUNCTION_COST = 5,
    CALL_COST = 2,
    PARAMETER_COST = 2,
};

static bool can_inline(const Module *m, Ref function, const Callee *callee, uint32_t depth) {
    Ref type = ir_type(m, function);
    bool result_can_be_phi = type_is_plain(m, type) || ir_op(m, type) == SpvOpTypeVoid;
    return !(head_control(m, function) & SpvFunctionControlDontInlineMask) &&
           !ir_has(m, function, FLAG_IMPORTED) && (result_can_be_phi || !callee->returns_early) &&
           depth + callee->depth < MAX_INLINED_NESTING;
}

// The body may now run many times, so an initialiser becomes a store.
static void move_variables(Module *m, Ref caller, Ref block) {
    Ref arm = first_arm(m, block);
    Ref code = after_locals(m, block);
    while (ir_op(m, ir_next(m, arm)) == SpvOpVariable) {
        Ref variable = ir_next(m, arm);
        Inst *inst = ir_at(m, variable);
        ir_move_before(m, first_local(m, caller), variable, variable);
        if (variable_initializer(inst)) {
            m->cursor = code;
            m->place = inst->place;
            code = hn_ir_store(m, variable, variable_initializer(inst));
            inst->flags &= ~(uint32_t)FLAG_READ_ONLY;
            hn_ir_resize_args(m, variable, 0);
        }
    }
}

// Makes the body that has been put after `block` take the place of the call.
static void complete_body(Module *m, Ref caller, Ref call, Ref block, Ref end) {
    Ref arm = first_arm(m, block);
    ir_literals(m, block)[HEAD_END] = end;
    ir_literals(m, arm)[LABEL_HEAD] = ir_literals(m, end)[LABEL_HEAD] = block;
    const Ref *argument = ir_at(m, call)->args + CALL_ARGUMENTS;
    FOR_EACH_PHI (m, parameter, arm)
        hn_ir_replace(m, parameter, *argument++);
    move_variables(m, caller, block);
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
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        depth += (unsigned)depth_change(inst->op);
        Ref call = ref;
        ref = inst->next;
        if (inst->op != SpvOpFunctionCall)
            continue;
        Ref function = call_callee(inst);
        Callee *callee = callee_of(o->calls, function);
        if (callee->call_count != 1 || callee->is_kept)
            continue;
        hn_measure_callee(m, function, callee);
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

static void drop_uncalled(Optimizer *o) {
    Words *functions = &o->m->functions;
    uint32_t count = 0;
    for (uint32_t i = 0; i < functions->count; i++)
        if (is_called(callee_of(o->calls, functions->items[i])))
            functions->items[count++] = functions->items[i];
    functions->count = count;
}

// Callers go first, so that each body is moved only once.
static void splice(Optimizer *o) {
    Module *m = o->m;
    o->calls = hn_build_call_graph(m);
    for (uint32_t i = m->functions.count; is_enabled(o, OPTION_INLINE) && i--;)
        if (is_called(&o->calls->callees[i]))
            splice_into(o, m->functions.items[i]);
    for (uint32_t i = 0; i < m->functions.count; i++)
        o->calls->callees[i].size = 0;
    drop_uncalled(o);
}

static bool is_worth_copying(const Optimizer *o, Ref function, Callee *callee) {
    if (!callee->first_call_count)
        callee->first_call_count = callee->call_count;
    if (ir_has(o->m, function, FLAG_MUST_EXPAND))
        return o->m->inst_count < MAX_EXPANDED_INSTS;
    if (!is_for_size(o))
        return callee->size <= MAX(o->growth, ALWAYS_INLINED_SIZE);
    size_t parameter_count =
        ir_at(o->m, function_signature(ir_at(o->m, function)))->arg_count - (size_t)SIGNATURE_PARAMETERS;
    size_t calls = callee->first_call_count;
    return callee->size * (calls - 1) <=
           FUNCTION_COST + (calls + 1) * (CALL_COST + PARAMETER_COST * parameter_count);
}

// Any call in the copy is one that could not be inlined, and is still counted in the original.
static void copy_body(Module *m, Ref caller, Ref call) {
    Ref function = call_callee(ir_at(m, call));
    Ref block = start_block(m, call);
    RefMap copies;
    map_take(m, &copies);
    hn_ir_clone(m, first_arm(m, function), last_of(m, function), &copies);
    Ref end = map_get(&copies, head_end(m, function));
    map_give_back(m, &copies);
    complete_body(m, caller, call, block, end);
}

static Outcome inline_calls(Optimizer *o, Ref function) {
    Module *m = o->m;
    if (!o->calls)
        return UNCHANGED;
    bool inlined_any = false;
    uint32_t depth = 0;
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        depth += (unsigned)depth_change(inst->op);
        if (inst->op != SpvOpFunctionCall)
            continue;
        ir_resolve_args(m, inst);
        Ref target = call_callee(inst);
        Callee *callee = callee_of(o->calls, target);
        if (!callee->size)
            hn_measure_callee(m, target, callee);
        if (!can_inline(m, target, callee, depth) || !is_worth_copying(o, target, callee))
            continue;
        o->growth -= MIN(o->growth, callee->size);
        callee->call_count--;
        copy_body(m, function, ref);
        inlined_any = true;
    }
    if (inlined_any)
        hn_ir_resolve_from(m, ir_next(m, function));
    return unsettled_if(inlined_any);
}

// It builds the call graph even if inlining is disabled.
const Pass hn_splice_pass = {.name = "inline", .on_module = splice, .parts = OPTION_INLINE};

const Pass hn_inline_pass = {.name = "inline", .on_function = inline_calls, .option = OPTION_INLINE};

const Pass hn_drop_uncalled_pass = {
    .name = "inline",
    .on_module = drop_uncalled,
    .keeps = HAS_NO_TEMPORARIES | IS_TIDY | IS_COUNTED,
};
