// Dead code. Whatever has an effect is live. So is what it uses, the construct that it is in, and each
// construct from which there is an exit to a live one. A store to a local variable is live only if the
// variable is. The rest goes, whole loops and cycles of phis included, and each value is left with its exact
// number of uses.
//
//     loop (%i = 0, %sum = 0)                   loop (%i = 0)
//       Store w[%i], %i                   =>      Store w[%i], %i
//       repeat (%i + 1, %sum + %i)                repeat (%i + 1)
//
// One walk goes backward, and so meets nearly all of a value's uses before the value. An instruction that has
// none by then is only doomed, since the top of a loop may yet need what its bottom computes. Such a late use
// revives it, and through a work list whatever it needs. What is still doomed at the end is removed.
#include "ir/family.h"
#include "opt/analysis/constructs.h"
#include "opt/analysis/pointers.h"
#include "opt/flow/flow.h"
#include "opt/values/values.h"

// An instruction's state is the number of its uses so far, until the walk passes it; then it is one of these,
// and the number is in the instruction.
enum { STATE_DOOMED = INT32_MAX - 1, STATE_LIVE };

// What liveness spreads along, besides operands. Only heads, exits, variables and the doomed have links.
typedef struct Links {
    Ref owner; // the head of the construct that the instruction is in; of a phi, its label
    union {
        uint32_t position; // of a phi
        Ref store;         // of a variable, the first of the doomed stores to it; of a store, the next
    };
    bool is_indexed; // of a variable: its first index is known only at run time
} Links;

typedef struct Pruner {
    Module *m;
    Ref function;
    bool keeps_code; // only phis may go
    bool has_locals;
    Ref head; // of the construct that the walk is in
    RefMap states;
    NOTES(Links) links;
    ExitLists exits; // those that the walk has passed
    Words doomed;    // last first; with debug instructions, and the labels that have a doomed phi
    Words pending;   // live, but what they need is not yet
    unsigned census;
    bool has_removed_construct;
} Pruner;

static inline bool is_doomed(const Pruner *p, Ref ref) {
    return map_get(&p->states, ref) == STATE_DOOMED;
}

// For a value that the walk has not passed.
static inline void count_use(Pruner *p, Ref value) {
    map_set(&p->states, value, map_get(&p->states, value) + 1);
}

static inline void revive(Pruner *p, Ref ref) {
    map_set(&p->states, ref, STATE_LIVE);
    VECTOR_PUSH(&p->m->scratch, p->pending, ref);
}

static inline void use(Pruner *p, Ref value) {
    uint32_t state = map_get(&p->states, value);
    if (state < STATE_DOOMED) {
        map_set(&p->states, value, state + 1);
        return;
    }
    ir_at(p->m, value)->uses++;
    if (state == STATE_DOOMED)
        revive(p, value);
}

// For a head or a store, which nothing uses.
static inline void keep(Pruner *p, Ref ref) {
    uint32_t state = map_get(&p->states, ref);
    if (state == STATE_DOOMED)
        revive(p, ref);
    else
        map_set(&p->states, ref, state | 1);
}

static void keep_exits_to(Pruner *p, Ref head) {
    FOR_EACH_EXIT(&p->exits, exit, head_end(p->m, head))
    keep(p, p->links.of[exit].owner);
}

static void keep_stores_to(Pruner *p, Ref variable) {
    for (Ref store = p->links.of[variable].store; store; store = p->links.of[store].store)
        keep(p, store);
}

static void spread_from_phi(Pruner *p, Ref phi) {
    const Module *m = p->m;
    Links links = p->links.of[phi];
    keep(p, label_head(m, links.owner));
    if (ir_at(m, links.owner)->arg_count)
        use(p, ir_arg(m, links.owner, links.position));
    FOR_EACH_EXIT(&p->exits, exit, links.owner)
    use(p, ir_arg(m, exit, links.position));
}

static void spread(Pruner *p) {
    while (p->pending.count) {
        Ref ref = VECTOR_POP(p->pending);
        const Inst *inst = ir_at(p->m, ref);
        if (inst->op == OP_PHI) {
            spread_from_phi(p, ref);
            continue;
        }
        keep(p, p->links.of[ref].owner);
        for (unsigned i = 0; i < inst->arg_count; i++)
            use(p, inst->args[i]);
        if (op_is_head(inst->op))
            keep_exits_to(p, ref);
        else if (inst->op == SpvOpVariable)
            keep_stores_to(p, ref);
    }
}

static inline void take_census(Pruner *p, Ref ref, const Inst *inst, Family family) {
    const Module *m = p->m;
    p->census |= 1U << family;
    if (family == FAMILY_ALU && !alu_is_plainly_native(inst) && hn_native_form(m, ref) == NO_FORM)
        p->census |= SEEN_FOREIGN_ALU;
    if (family == FAMILY_CONSTRUCT && has_parallel_parts(m, inst))
        p->census |= SEEN_PARALLEL;
    if (family == FAMILY_EXTRACT
            ? loaded_aggregate(m, extract_composite(inst))
            : (family == FAMILY_LOAD || (family == FAMILY_OTHER && inst->op == SpvOpImageRead)) &&
                  !inst->uses)
        p->census |= SEEN_WIDE_LOAD;
    if (family == FAMILY_STORE && p->has_locals && is_local_variable(m, access_pointer(inst)))
        p->census |= SEEN_PROMOTABLE;
    if (family == FAMILY_CHAIN && p->has_locals && is_local_variable(m, chain_base(inst)) &&
        chain_depth(inst))
        p->links.of[chain_base(inst)].is_indexed |= !is_scalar_constant(m, chain_first_index(inst));
}

static inline void pass_live(Pruner *p, Ref ref, const Inst *inst, Family family) {
    map_set(&p->states, ref, STATE_LIVE);
    map_set(&p->states, p->head, 1);
    count_use(p, first_arg_or_none(inst));
    count_use(p, second_arg_or_none(inst));
    for (unsigned i = USUAL_OPERANDS; i < inst->arg_count; i++)
        count_use(p, inst->args[i]);
    take_census(p, ref, inst, family);
}

static inline void doom(Pruner *p, Ref ref) {
    map_set(&p->states, ref, STATE_DOOMED);
    p->links.of[ref].owner = p->head;
    VECTOR_PUSH(&p->m->scratch, p->doomed, ref);
}

// For what is live just if it is used.
static ALWAYS_INLINE void pass_value(Pruner *p, Ref ref, const Inst *inst, Family family) {
    if (inst->uses || p->keeps_code)
        pass_live(p, ref, inst, family);
    else
        doom(p, ref);
}

static void pass_store(Pruner *p, Ref ref, const Inst *store) {
    const Module *m = p->m;
    Ref root = p->has_locals ? pointer_root(m, access_pointer(store)) : NO_REF;
    if (!is_local_variable(m, root) || map_get(&p->states, root) || p->keeps_code ||
        is_volatile_access(m, store)) {
        pass_live(p, ref, store, FAMILY_STORE);
        return;
    }
    doom(p, ref);
    p->links.of[ref].store = p->links.of[root].store;
    p->links.of[root].store = ref;
}

static bool has_effect(const Module *m, const Inst *inst) {
    Effect effect = inst_effect(m, inst);
    return effect == EFFECT_ANY || effect == EFFECT_TERMINATOR || (effect == EFFECT_READS && m->has_volatile);
}

static void pass_phis(Pruner *p, Ref label) {
    const Module *m = p->m;
    uint32_t position = 0;
    bool dooms_any = false;
    FOR_EACH_PHI (m, phi, label) {
        p->links.of[phi] = (Links){.owner = label, .position = position++};
        map_set(&p->states, phi, STATE_DOOMED);
        if (ir_uses(m, phi))
            revive(p, phi);
        dooms_any |= !ir_uses(m, phi);
        p->census |= type_is_aggregate(m, ir_type(m, phi)) ? SEEN_AGGREGATE_PHI : 0;
    }
    if (dooms_any)
        doom(p, label);
    spread(p);
}

static void pass_exit(Pruner *p, Ref ref, const Inst *exit) {
    const Module *m = p->m;
    Ref label = exit_target(m, ref);
    p->links.of[ref].owner = p->head;
    // Otherwise it is seen to when the walk passes that head, or that phi.
    if (map_get(&p->states, label_head(m, label)))
        map_set(&p->states, p->head, 1);
    Ref phi = label;
    for (unsigned i = 0; i < exit->arg_count; i++) {
        phi = ir_next(m, phi);
        if (map_get(&p->states, phi) == STATE_LIVE)
            count_use(p, exit->args[i]);
    }
    add_to_exit_list(m, &p->exits, ref);
}

static void pass_head(Pruner *p, Ref ref, const Inst *head, Family family) {
    p->head = p->links.of[ref].owner;
    // If control may not get past it, it is not the same as nothing.
    if (!head->uses && !p->keeps_code && p->exits.of[head_end(p->m, ref)]) {
        doom(p, ref);
        return;
    }
    pass_live(p, ref, head, family);
    keep_exits_to(p, ref);
    if (p->pending.count)
        spread(p);
}

static void enter_construct(Pruner *p, Ref head) {
    p->links.of[head].owner = p->head;
    p->head = head;
    open_exit_lists(p->m, &p->exits, head);
}

static inline void pass(Pruner *p, Ref ref, Inst *inst) {
    const Module *m = p->m;
    Family family = op_family(inst->op);
    inst->uses = map_get(&p->states, ref);
    switch (family) {
    case FAMILY_ALU: pass_value(p, ref, inst, FAMILY_ALU); break;
    case FAMILY_CHAIN: pass_value(p, ref, inst, FAMILY_CHAIN); break;
    case FAMILY_EXTRACT:
    case FAMILY_INSERT:
    case FAMILY_CONSTRUCT:
    case FAMILY_SHUFFLE:
    case FAMILY_BITCAST: pass_value(p, ref, inst, family); break;
    case FAMILY_LOAD:
        if (inst->uses || p->keeps_code || is_volatile_access(m, inst))
            pass_live(p, ref, inst, FAMILY_LOAD);
        else
            doom(p, ref);
        break;
    case FAMILY_STORE: pass_store(p, ref, inst); break;
    case FAMILY_VARIABLE:
        pass_value(p, ref, inst, FAMILY_VARIABLE);
        if (inst->uses)
            keep_stores_to(p, ref);
        spread(p);
        break;
    case FAMILY_DEBUG: doom(p, ref); break;
    case FAMILY_IF:
    case FAMILY_SWITCH:
    case FAMILY_LOOP:
    case FAMILY_BLOCK: pass_head(p, ref, inst, family); break;
    case FAMILY_END: enter_construct(p, label_head(m, ref)); // fall through
    case FAMILY_ARM:
        if (ir_op(m, inst->next) == OP_PHI)
            pass_phis(p, ref);
        break;
    case FAMILY_PHI: break;
    case FAMILY_EXIT: pass_exit(p, ref, inst); break;
    default:
        if (inst->op == SpvOpUnreachable && !p->keeps_code)
            break;
        if (inst->uses || p->keeps_code || has_effect(m, inst))
            pass_live(p, ref, inst, family);
        else
            doom(p, ref);
    }
}

static void find_what_is_live(Pruner *p) {
    const Module *m = p->m;
    Ref arm = first_arm(m, p->function);
    Ref end = head_end(m, p->function);
    for (Ref ref = first_local(m, p->function); ir_op(m, ref) == SpvOpVariable; ref = ir_next(m, ref)) {
        p->links.of[ref] = (Links){0};
        p->has_locals = true;
    }
    p->head = p->function;
    open_exit_lists(m, &p->exits, p->function);
    map_set(&p->states, p->function, 1);
    FOR_EACH_PHI (m, result, end) {
        map_set(&p->states, result, STATE_LIVE);
        ir_at(m, result)->uses = 1;
    }
    for (Ref ref = ir_prev(m, end); ref != arm;) {
        Inst *inst = ir_at(m, ref);
        Ref previous = inst->prev;
        pass(p, ref, inst);
        ref = previous;
    }
}

static void drop_dead_phis(Pruner *p, Ref label) {
    Module *m = p->m;
    bool *is_kept = ARENA_RAW(&m->scratch, bool, p->links.of[ir_prev(m, after_phis(m, label))].position + 1);
    bool drops_any = false;
    FOR_EACH_PHI (m, phi, label) {
        is_kept[p->links.of[phi].position] = ir_uses(m, phi);
        if (!ir_uses(m, phi))
            ir_unlink(m, phi, phi);
        drops_any |= !ir_uses(m, phi);
    }
    if (!drops_any)
        return;
    hn_ir_drop_args(m, label, is_kept);
    FOR_EACH_EXIT(&p->exits, exit, label)
    hn_ir_drop_args(m, exit, is_kept);
}

// In the order of the code, so that what a dead construct holds can be left in it.
static void remove_the_doomed(Pruner *p) {
    Module *m = p->m;
    while (p->doomed.count) {
        Ref ref = VECTOR_POP(p->doomed);
        const Inst *inst = ir_at(m, ref);
        if (!is_doomed(p, ref)) {
            take_census(p, ref, inst, op_family(inst->op));
        } else if (is_doomed(p, p->links.of[ref].owner)) {
            continue;
        } else if (inst->op < OP_FIRST_OWN || op_is_alu(inst->op)) {
            ir_unlink(m, ref, ref);
        } else if (op_is_label(inst->op)) {
            drop_dead_phis(p, ref);
        } else if (op_is_head(inst->op)) {
            if (m->has_debug_info)
                hn_retract_notes_in(m, ref);
            ir_unlink(m, ref, ir_prev(m, after_phis(m, head_end(m, ref))));
            p->has_removed_construct = true;
        } else {
            hn_prune_debug(m, ref);
        }
    }
}

static Outcome prune_function(Optimizer *o, Ref function, bool keeps_code) {
    enum { TYPICALLY_DOOMED = 256 };
    Module *m = o->m;
    Pruner p = {.m = m, .function = function, .keeps_code = keeps_code};
    TAKE_NOTES(m, p.links);
    TAKE_NOTES(m, p.exits);
    map_take(m, &p.states);
    VECTOR_RESERVE(&m->scratch, p.doomed, TYPICALLY_DOOMED);
    find_what_is_live(&p);
    remove_the_doomed(&p);
    for (Ref ref = first_local(m, function); ir_op(m, ref) == SpvOpVariable; ref = ir_next(m, ref))
        p.census |= p.links.of[ref].is_indexed ? 0 : SEEN_PROMOTABLE;
    GIVE_BACK_NOTES(m, p.links);
    GIVE_BACK_NOTES(m, p.exits);
    map_give_back(m, &p.states);
    ir_literals(m, function)[FUNCTION_CENSUS] = p.census;
    return p.has_removed_construct ? UNSETTLED : CHANGED;
}

static Outcome prune(Optimizer *o, Ref function) {
    return prune_function(o, function, false);
}

static Outcome count(Optimizer *o, Ref function) {
    return prune_function(o, function, true);
}

enum { UNDISTURBED = HAS_NO_TEMPORARIES | IS_TIDY | HAS_NATIVE_OPS | HAS_LEGAL_EXITS };

const Pass hn_count_pass = {
    .name = "prune", .on_function = count, .ensures = IS_COUNTED, .keeps = UNDISTURBED};

const Pass hn_prune_pass = {
    .name = "prune",
    .on_function = prune,
    .option = OPTION_PRUNE,
    .when_disabled = &hn_count_pass,
    .ensures = IS_COUNTED,
    .keeps = UNDISTURBED,
};
