// hone_builder_finish: the checks that only the whole module can pass. Values must be in scope, functions
// must return their values and not recurse, and the decorations of variables must agree.
#include "api/builder/builder.h"

// Scopes

// `homes` holds the arm that each instruction seen so far is in. An arm, and the END of its construct, are
// their own homes for as long as they can be jumped to.
static bool is_open(const Ref *homes, Ref label) {
    return label && homes[label] == label;
}

// A module that was read may have a variable that its entry point did not use until now.
static void list_in_interfaces(Module *m, Ref sole_entry, Ref function, Ref variable) {
    if (sole_entry) {
        hn_add_to_interface(m, sole_entry, variable);
        return;
    }
    FOR_EACH_ENTRY_POINT(m, entry)
    if (entry_point_function(ir_at(m, entry)) == function)
        hn_add_to_interface(m, entry, variable);
}

// A global variable has no arm, so its entry in `homes` holds the last function that used it.
static Ref visible_operand(hone_builder *b, Ref *homes, Ref user, unsigned index) {
    Module *m = b->m;
    Ref operand = ir_resolve(m, ir_arg(m, user, index));
    if (is_open(homes, homes[operand]))
        return operand;
    if (!ir_has(m, operand, FLAG_GLOBAL))
        hn_misuse(b, "operand %u of %s %u is %s %u, which is made later or inside another arm", index + 1,
                  hone_opcode_name(m, user), (unsigned)user, hone_opcode_name(m, operand), (unsigned)operand);
    if (ir_op(m, operand) == SpvOpVariable && homes[operand] != b->function && !op_is_debug(ir_op(m, user))) {
        homes[operand] = b->function;
        list_in_interfaces(m, b->sole_entry, b->function, operand);
    }
    return operand;
}

// Returns the arm that the code after `ref` is in.
static Ref follow_control(hone_builder *b, Ref *homes, Ref ref, Ref arm, unsigned *depth) {
    const Module *m = b->m;
    unsigned op = ir_op(m, ref);
    if (op_is_head(op)) {
        homes[head_end(m, ref)] = head_end(m, ref);
        if (++*depth >= MAX_NESTING)
            hn_fail(&b->failure, HONE_ERROR_LIMIT, "%s: constructs nest past the limit of %d", b->call,
                    MAX_NESTING);
    } else if (op == OP_EXIT && !is_open(homes, head_end(m, exit_head(m, ref)))) {
        hn_misuse(b, "a break or continue is outside its loop or switch");
    } else if (op_is_label(op)) {
        if (ir_prev(m, ref) != label_head(m, ref))
            homes[arm] = NO_REF;
        *depth -= op == OP_END;
        ir_at(m, ref)->flags &= ~(unsigned)FLAG_TEMPORARY; // a switch that got no default keeps its stand-in
        return op == OP_ARM ? ref : homes[label_head(m, ref)];
    }
    return arm;
}

static void check_scopes(hone_builder *b, Ref *homes, Ref function) {
    const Module *m = b->m;
    Ref arm = NO_REF;
    unsigned depth = 1;
    b->function = function;
    homes[head_end(m, function)] = head_end(m, function);
    for (Ref ref = ir_next(m, function); ref; ref = ir_next(m, ref)) {
        Inst *inst = ir_at(m, ref);
        if (op_is_control(inst->op))
            arm = follow_control(b, homes, ref, arm, &depth);
        for (unsigned i = 0; i < inst->arg_count; i++)
            if (homes[inst->args[i]] != arm)
                inst->args[i] = visible_operand(b, homes, ref, i);
        homes[ref] = arm;
    }
}

// Functions

// Whether some path leads to `place`, which is a function's last terminator.
static bool can_be_reached(const Module *m, Ref place, bool *is_reached) {
    bool is_live = true;
    Ref function = label_head(m, ir_next(m, place));
    is_reached[function] = true;
    for (Ref ref = ir_next(m, function); ref != place; ref = ir_next(m, ref)) {
        unsigned op = ir_op(m, ref);
        if (op_is_head(op))
            is_reached[ref] = is_live;
        else if (op == OP_EXIT)
            is_reached[exit_target(m, ref)] |= is_live;
        else if (op_is_label(op))
            is_live = is_reached[op == OP_END ? ref : label_head(m, ref)];
    }
    return is_live;
}

static void check_returns(hone_builder *b) {
    const Module *m = b->m;
    bool *is_reached = ARENA_NEW(&b->arena, bool, m->inst_count);
    for (uint32_t i = 0; i < b->unreturned.count; i++) {
        Ref last = b->unreturned.items[i];
        if (ir_op(m, last) != OP_REPLACED && can_be_reached(m, last, is_reached))
            hn_misuse(b, "function %u can end without hone_return_value",
                      (unsigned)label_head(m, ir_next(m, last)));
    }
}

// A depth-first search. `resume_at` is where each function on the stack has been read up to.
static void put_callees_first(hone_builder *b) {
    enum { UNSEEN, ON_STACK, PLACED };
    Module *m = b->m;
    uint8_t *states = ARENA_NEW(&b->arena, uint8_t, m->inst_count);
    Ref *resume_at = ARENA_NEW(&b->arena, Ref, m->inst_count);
    Words stack = {0};
    for (uint32_t i = m->functions.count; i--;)
        VECTOR_PUSH(&b->arena, stack, m->functions.items[i]);
    m->functions.count = 0;
    while (stack.count) {
        Ref function = VECTOR_LAST(stack);
        if (states[function] == PLACED) {
            stack.count--;
            continue;
        }
        Ref ref = ir_next(m, states[function] == UNSEEN ? function : resume_at[function]);
        while (ref && ir_op(m, ref) != SpvOpFunctionCall)
            ref = ir_next(m, ref);
        resume_at[function] = ref;
        states[function] = ref ? ON_STACK : PLACED;
        if (!ref)
            VECTOR_PUSH(&m->arena, m->functions, function);
        else if (states[call_callee(ir_at(m, ref))] == ON_STACK)
            hn_misuse(b, "function %u calls itself, perhaps through others", (unsigned)function);
        else
            VECTOR_PUSH(&b->arena, stack, call_callee(ir_at(m, ref)));
    }
}

static void finish_module(hone_builder *b) {
    BUILD_CALL(b, );
    b->call = "hone_builder_finish";
    Module *m = b->m;
    Ref *homes = ARENA_NEW(&b->arena, Ref, m->inst_count);
    for (uint32_t i = 0; i < m->functions.count; i++)
        check_scopes(b, homes, m->functions.items[i]);
    if (b->unreturned.count)
        check_returns(b);
    if (b->has_calls)
        put_callees_first(b);
    hn_builder_check_variables(b);
    // A finished module may be kept for long, so it gives back the room that it had to grow in.
    hn_builder_trim_slab(b);
    hn_ir_shrink(m);
}

hone_status hone_builder_finish(hone_builder *b, hone_message *message) {
    if (!b) {
        if (message)
            *message = (hone_message){"hone_builder_create had no memory, or no module"};
        return HONE_ERROR_OUT_OF_MEMORY;
    }
    finish_module(b);
    hone_status status = b->failure.status;
    if (message)
        *message = b->message;
    if (b->m) {
        b->m->builder_count--;
        b->m->is_spoilt |= status != HONE_OK;
        hn_arena_free(&b->m->scratch);
    }
    hone_allocator allocator = b->arena.allocator;
    hn_arena_free(&b->arena);
    hn_reallocate(&allocator, b, 0);
    return status;
}
