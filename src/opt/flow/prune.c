// Dead code. Whatever has an effect is live. So is what it uses, the construct that it is in, and each
// construct from which there is an exit to a live one. A store to a local variable is live only if the
// variable is. The rest goes, whole loops and cycles of phis included, and each value is left with its exact
// number of uses.
//
//     loop (%i = 0, %sum = 0)                   loop (%i = 0)
//       Store w[%i], %i                   =>      Store w[%i], %i
//       repeat (%i + 1, %sum + %i)                repeat (%i + 1)
//
// A first walk finds the roots, a work list spreads liveness from them, and a second walk removes the rest.
// An instruction is live once its count of uses is not 0.
#include "opt/analysis/constructs.h"
#include "opt/analysis/pointers.h"
#include "opt/flow/flow.h"

// What liveness spreads along, besides operands.
typedef struct Links {
    Ref owner; // the head of the construct that the instruction is in; of a phi, its label
    union {
        uint32_t position; // of a phi
        Ref store;         // of a variable, the last store to it; of a store, the one before
    };
} Links;

typedef struct Pruner {
    Module *m;
    bool keeps_code; // only phis may go
    NOTES(Links) links;
    ExitLists exits;
    Words roots, pending;
    bool has_removed_construct;
    unsigned census;
    RefMap is_indexed;         // the local variables whose first index is known only at run time
    uint32_t promotable_count; // the others
} Pruner;

static inline void use(Pruner *p, Ref ref) {
    Inst *inst = ir_at(p->m, ref);
    if (!inst->uses++ && !(inst->flags & FLAG_GLOBAL))
        p->pending.items[p->pending.count++] = ref;
}

static inline void keep(Pruner *p, Ref ref) {
    if (!ir_uses(p->m, ref))
        use(p, ref);
}

// A store that is no root is linked to its variable instead.
static inline bool is_root(Pruner *p, Ref ref, const Inst *inst) {
    const Module *m = p->m;
    if (op_is_debug(inst->op))
        return false;
    if (p->keeps_code)
        return true;
    if (inst->op == SpvOpLoad)
        return is_volatile_access(m, inst);
    if (inst->op == SpvOpStore) {
        Ref root = pointer_root(m, access_pointer(inst));
        if (!is_local_variable(m, root) || is_volatile_access(m, inst))
            return true;
        p->links.of[ref].store = p->links.of[root].store;
        p->links.of[root].store = ref;
        return false;
    }
    if (inst->op == SpvOpVariable || inst->op == SpvOpUnreachable)
        return false;
    Effect effect = inst_effect(m, inst);
    return effect == EFFECT_ANY || effect == EFFECT_TERMINATOR || (effect == EFFECT_READS && m->has_volatile);
}

// Returns the head of the construct that the next instruction is in.
static Ref link_control(Pruner *p, Ref ref, Ref head) {
    Module *m = p->m;
    const Inst *inst = ir_at(m, ref);
    if (op_is_head(inst->op)) {
        open_exit_lists(m, &p->exits, ref);
        return ref;
    }
    if (inst->op == OP_EXIT) {
        add_to_exit_list(m, &p->exits, ref);
    } else if (inst->op == OP_END) {
        // Control may not get past it, so it is not the same as nothing.
        if (!p->exits.of[ref] || p->keeps_code)
            VECTOR_PUSH(&m->scratch, p->roots, head);
        return p->links.of[head].owner;
    } else if (inst->op == OP_PHI) {
        Links before = p->links.of[inst->prev];
        p->links.of[ref] = op_is_label(ir_op(m, inst->prev)) ? (Links){inst->prev, {0}}
                                                             : (Links){before.owner, {before.position + 1}};
    }
    return head;
}

static void find_roots(Pruner *p, Ref function) {
    Module *m = p->m;
    size_t count = 0;
    Ref head = function;
    open_exit_lists(m, &p->exits, function);
    for (Ref ref = first_arm(m, function); ref; count++) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        inst->uses = 0;
        p->links.of[ref] = (Links){.owner = head};
        if (op_is_control(inst->op))
            head = link_control(p, ref, head);
        else if (is_root(p, ref, inst))
            VECTOR_PUSH(&m->scratch, p->roots, ref);
        ref = inst->next;
    }
    p->pending.items = ARENA_RAW(&m->scratch, Ref, count + 1);
    ir_at(m, function)->uses = 1;
    p->pending.items[p->pending.count++] = function;
    FOR_EACH_PHI (m, parameter, first_arm(m, function))
        VECTOR_PUSH(&m->scratch, p->roots, parameter);
    FOR_EACH_PHI (m, result, head_end(m, function))
        keep(p, result);
    for (uint32_t i = 0; i < p->roots.count; i++)
        use(p, p->roots.items[i]);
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

static inline void spread_from(Pruner *p, Ref ref) {
    const Module *m = p->m;
    const Inst *inst = ir_at(m, ref);
    if (inst->op == OP_PHI) {
        spread_from_phi(p, ref);
        return;
    }
    if (op_is_head(inst->op) || inst->op == SpvOpFunction)
        FOR_EACH_EXIT(&p->exits, exit, head_end(m, ref))
    keep(p, p->links.of[exit].owner);
    if (inst->op == SpvOpFunction)
        return;
    keep(p, p->links.of[ref].owner);
    for (unsigned i = 0; i < inst->arg_count; i++)
        use(p, inst->args[i]);
    if (inst->op == SpvOpVariable)
        for (Ref store = p->links.of[ref].store; store; store = p->links.of[store].store)
            keep(p, store);
}

static void drop_dead_phis(Pruner *p, Ref label) {
    Module *m = p->m;
    Ref after = after_phis(m, label);
    if (after == ir_next(m, label))
        return;
    bool *is_kept = ARENA_RAW(&m->scratch, bool, p->links.of[ir_prev(m, after)].position + 1);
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

static inline void take_census(Pruner *p, const Inst *inst) {
    const Module *m = p->m;
    switch (inst->op) {
    case OP_IF: p->census |= SEEN_IF; break;
    case OP_LOOP: p->census |= SEEN_LOOP | SEEN_BREAKABLE; break;
    case OP_SWITCH:
    case OP_BLOCK: p->census |= SEEN_BREAKABLE; break;
    case SpvOpCompositeInsert:
    case SpvOpCompositeConstruct:
    case SpvOpVectorShuffle: p->census |= SEEN_GATHER; break;
    case SpvOpStore: p->census |= is_local_variable(m, access_pointer(inst)) ? SEEN_PROMOTABLE : 0; break;
    case SpvOpVariable: p->promotable_count++; break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        if (is_local_variable(m, chain_base(inst)) && chain_depth(inst) &&
            !is_scalar_constant(m, chain_first_index(inst))) {
            p->promotable_count -= !map_get(&p->is_indexed, chain_base(inst));
            map_set(&p->is_indexed, chain_base(inst), true);
        }
        break;
    default: break;
    }
}

static void sweep(Pruner *p, Ref function) {
    Module *m = p->m;
    Ref end = head_end(m, function);
    for (Ref ref = first_local(m, function), next; ref != end; ref = next) {
        const Inst *inst = ir_at(m, ref);
        next = inst->next;
        if (op_is_label(inst->op)) {
            drop_dead_phis(p, ref);
            next = inst->next;
        } else if (inst->uses || inst->op == OP_EXIT || inst->op == SpvOpUnreachable) {
            take_census(p, inst);
        } else if (op_is_head(inst->op)) {
            if (m->has_debug_info)
                hn_retract_notes_in(m, ref);
            next = after_phis(m, head_end(m, ref));
            ir_unlink(m, ref, ir_prev(m, next));
            p->has_removed_construct = true;
        } else if (op_is_debug(inst->op)) {
            hn_prune_debug(m, ref);
        } else {
            ir_unlink(m, ref, ref);
        }
    }
}

static Outcome prune_function(Optimizer *o, Ref function, bool keeps_code) {
    Module *m = o->m;
    Pruner p = {.m = m, .keeps_code = keeps_code};
    TAKE_NOTES(m, p.links);
    TAKE_NOTES(m, p.exits);
    map_take(m, &p.is_indexed);
    find_roots(&p, function);
    while (p.pending.count)
        spread_from(&p, VECTOR_POP(p.pending));
    sweep(&p, function);
    // Being a root has counted as a use.
    for (uint32_t i = 0; i < p.roots.count; i++)
        ir_at(m, p.roots.items[i])->uses--;
    GIVE_BACK_NOTES(m, p.links);
    GIVE_BACK_NOTES(m, p.exits);
    map_give_back(m, &p.is_indexed);
    ir_literals(m, function)[FUNCTION_CENSUS] = p.census | (p.promotable_count ? SEEN_PROMOTABLE : 0);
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
