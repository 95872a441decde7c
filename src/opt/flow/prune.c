// Dead code. Whatever has an effect is live; so is what it uses, the construct that it is in, and every exit
// to a live construct. A store to a local variable is live only if the variable is. The rest goes, whole
// loops and cycles of phis included, and each value is left with its exact number of uses.
//
// Slot `a` is the head of the construct that an instruction is in, or a phi's label. Slot `b` is a phi's
// index, and links a label's exits and a variable's stores.
#include "ir/debug.h"
#include "opt/analysis/pointers.h"
#include "opt/flow/tidy.h"

typedef struct Pruner {
    Module *m;
    bool keeps_code; // only phis may go
    Words roots, pending;
    bool changed;
    Census census;
    uint32_t promotable_count;
} Pruner;

static inline void use(Pruner *p, Ref ref) {
    Module *m = p->m;
    if (!m->slots[ref].uses++ && !ir_has(m, ref, FLAG_GLOBAL))
        p->pending.items[p->pending.count++] = ref;
}

static inline void keep(Pruner *p, Ref ref) {
    if (!p->m->slots[ref].uses)
        use(p, ref);
}

static void link_to(Module *m, Ref owner, Ref ref) {
    m->slots[ref].b = m->slots[owner].b;
    m->slots[owner].b = ref;
}

static inline bool has_effect(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if (inst->op == SpvOpLoad)
        return hn_is_volatile_access(m, inst);
    if (inst->op == SpvOpStore) {
        Ref root = pointer_root(m, inst->args[0]);
        if (!is_local_variable(m, root) || hn_is_volatile_access(m, inst))
            return true;
        link_to(m, root, ref);
        return false;
    }
    if (inst->op == SpvOpVariable || inst->op == SpvOpUnreachable || op_is_debug(inst->op))
        return false;
    Effect effect = inst_effect(m, inst);
    return effect == EFFECT_ANY || effect == EFFECT_TERMINATOR || (effect == EFFECT_READS && m->has_volatile);
}

static void survey_control(Pruner *p, Ref ref, Ref *head, Words *roots) {
    Module *m = p->m;
    const Inst *inst = ir_at(m, ref);
    if (op_is_head(inst->op)) {
        m->slots[head_end(m, ref)].b = NO_REF;
        FOR_EACH_ARM (m, arm, ref)
            m->slots[arm].b = NO_REF;
        *head = ref;
    } else if (inst->op == OP_EXIT) {
        link_to(m, exit_target(m, ref), ref);
    } else if (inst->op == OP_END) {
        // Control may not get past it, so it is not the same as nothing.
        if (!m->slots[ref].b || p->keeps_code)
            VECTOR_PUSH(&m->scratch, *roots, *head);
        *head = m->slots[*head].a;
    } else if (inst->op == OP_PHI) {
        bool is_first = op_is_label(ir_op(m, inst->prev));
        m->slots[ref].a = is_first ? inst->prev : m->slots[inst->prev].a;
        m->slots[ref].b = is_first ? 0 : m->slots[inst->prev].b + 1;
    }
}

static void find_roots(Pruner *p, Ref function) {
    Module *m = p->m;
    Words *roots = &p->roots;
    size_t count = 0;
    Ref head = function;
    m->slots[head_end(m, function)].b = m->slots[ir_next(m, function)].b = NO_REF;
    for (Ref ref = ir_next(m, function); ref; ref = ir_next(m, ref), count++) {
        const Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        m->slots[ref].uses = 0;
        m->slots[ref].a = head;
        if (op_is_control(inst->op)) {
            survey_control(p, ref, &head, roots);
            continue;
        }
        m->slots[ref].b = NO_REF;
        if (has_effect(m, ref) || (p->keeps_code && !op_is_debug(inst->op)))
            VECTOR_PUSH(&m->scratch, *roots, ref);
    }
    p->pending.items = ARENA_RAW(&m->scratch, Ref, count + 1);
    m->slots[function].uses = 1;
    p->pending.items[p->pending.count++] = function;
    FOR_EACH_PHI (m, parameter, ir_next(m, function))
        keep(p, parameter);
    FOR_EACH_PHI (m, result, head_end(m, function))
        keep(p, result);
    for (uint32_t i = 0; i < roots->count; i++)
        use(p, roots->items[i]);
}

static void keep_constructs_of_exits(Pruner *p, Ref label) {
    for (Ref exit = p->m->slots[label].b; exit; exit = p->m->slots[exit].b)
        keep(p, p->m->slots[exit].a);
}

static void propagate_phi(Pruner *p, Ref phi) {
    const Module *m = p->m;
    Ref label = m->slots[phi].a;
    uint32_t index = m->slots[phi].b;
    keep(p, label_head(m, label));
    if (ir_at(m, label)->arg_count)
        use(p, ir_arg(m, label, index));
    for (Ref exit = m->slots[label].b; exit; exit = m->slots[exit].b)
        use(p, ir_arg(m, exit, index));
}

static void propagate(Pruner *p, Ref ref) {
    const Module *m = p->m;
    const Inst *inst = ir_at(m, ref);
    if (inst->op == OP_PHI) {
        propagate_phi(p, ref);
        return;
    }
    if (op_is_head(inst->op) || inst->op == SpvOpFunction)
        keep_constructs_of_exits(p, head_end(m, ref));
    if (inst->op == SpvOpFunction)
        return;
    keep(p, m->slots[ref].a);
    for (unsigned i = 0; i < inst->arg_count; i++)
        use(p, inst->args[i]);
    if (inst->op == SpvOpVariable)
        for (Ref store = m->slots[ref].b; store; store = m->slots[store].b)
            keep(p, store);
}

static void drop_dead_phis(Pruner *p, Ref label) {
    Module *m = p->m;
    Ref after = after_phis(m, label);
    if (after == ir_next(m, label))
        return;
    bool *is_kept = ARENA_RAW(&m->scratch, bool, m->slots[ir_prev(m, after)].b + 1);
    bool drops_any = false;
    FOR_EACH_PHI (m, phi, label) {
        is_kept[m->slots[phi].b] = m->slots[phi].uses;
        if (!m->slots[phi].uses)
            ir_unlink(m, phi, phi);
        drops_any |= !m->slots[phi].uses;
    }
    if (!drops_any)
        return;
    hn_drop_args(m, label, is_kept);
    for (Ref exit = m->slots[label].b; exit; exit = m->slots[exit].b)
        hn_drop_args(m, exit, is_kept);
}

static bool is_written(const Module *m, Ref value) {
    return ir_has(m, value, FLAG_GLOBAL) ||
           (m->slots[value].uses && !ir_is_bound_to_block(m, ir_at(m, value)));
}

// For a DebugValue whose value is dead. An aggregate can often be told member by member.
static void salvage_value(Module *m, Ref note, unsigned *budget) {
    const Inst value = *ir_at(m, ir_arg(m, note, NOTE_SUBJECT));
    if (is_written(m, ir_arg(m, note, NOTE_SUBJECT)))
        return;
    bool is_insert = value.op == SpvOpCompositeInsert;
    if ((!is_insert && value.op != SpvOpCompositeConstruct) || type_shape(m, value.type).bits ||
        !hn_type_length(m, value.type) || value.arg_count > *budget) {
        hn_debug_lose_value(m, note);
        return;
    }
    *budget -= value.arg_count;
    for (unsigned i = value.arg_count; i--;) { // an insert's base comes before its member
        ir_set_cursor(m, note);
        Ref part = hn_debug_describe(m, note, value.args[i]);
        if (!is_insert)
            hn_debug_add_index(m, part, i);
        for (unsigned level = 0; is_insert && i == 0 && level < value.literal_count; level++)
            hn_debug_add_index(m, part, inst_literals(&value)[level]);
        salvage_value(m, part, budget);
    }
    ir_unlink(m, note, note);
}

static void sweep_debug(Module *m, Ref ref) {
    enum { MAX_MEMBERS_TOLD = 64 };
    const Inst *inst = ir_at(m, ref);
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (!is_written(m, inst->args[i]) && (inst->op != OP_DEBUG_VALUE || i != NOTE_SUBJECT)) {
            hn_debug_retract(m, ref, inst->next);
            return;
        }
    }
    unsigned budget = MAX_MEMBERS_TOLD;
    if (inst->op == OP_DEBUG_VALUE)
        salvage_value(m, ref, &budget);
}

static void retract_notes(Module *m, Ref head) {
    for (Ref ref = head, next; ref != head_end(m, head); ref = next) {
        next = ir_next(m, ref);
        if (ir_op(m, ref) == OP_DEBUG_VALUE)
            hn_debug_retract(m, ref, head);
    }
}

// From here on a live variable's slot `a` says whether it is indexed at run time.
static inline void take_census(Pruner *p, Ref ref) {
    Module *m = p->m;
    const Inst *inst = ir_at(m, ref);
    switch (inst->op) {
    case OP_IF: p->census.has_ifs = true; break;
    case OP_LOOP: p->census.has_loops = true; break;
    case SpvOpCompositeInsert:
    case SpvOpCompositeConstruct:
    case SpvOpVectorShuffle: p->census.has_gathers = true; break;
    case SpvOpStore: p->census.has_promotables |= is_local_variable(m, inst->args[0]); break;
    case SpvOpVariable:
        m->slots[ref].a = false;
        p->promotable_count++;
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        if (is_local_variable(m, inst->args[0]) && inst->arg_count > 1 &&
            ir_op(m, inst->args[1]) != SpvOpConstant) {
            p->promotable_count -= !m->slots[inst->args[0]].a;
            m->slots[inst->args[0]].a = true;
        }
        break;
    default: break;
    }
}

static void sweep(Pruner *p, Ref function) {
    Module *m = p->m;
    Ref end = head_end(m, function);
    for (Ref ref = after_phis(m, ir_next(m, function)), next; ref != end; ref = next) {
        const Inst *inst = ir_at(m, ref);
        next = inst->next;
        if (op_is_label(inst->op)) {
            drop_dead_phis(p, ref);
            next = inst->next;
        } else if (m->slots[ref].uses || inst->op == OP_EXIT || inst->op == SpvOpUnreachable) {
            take_census(p, ref);
        } else if (op_is_head(inst->op)) {
            if (m->has_debug_info)
                retract_notes(m, ref);
            next = after_phis(m, head_end(m, ref));
            ir_unlink(m, ref, ir_prev(m, next));
            p->changed = true;
        } else if (op_is_debug(inst->op)) {
            sweep_debug(m, ref);
        } else {
            ir_unlink(m, ref, ref);
        }
    }
}

bool hn_prune(Optimizer *o, Ref function) {
    Pruner p = {.m = o->m, .keeps_code = !is_enabled(o, PASS_PRUNE)};
    find_roots(&p, function);
    while (p.pending.count)
        propagate(&p, VECTOR_POP(p.pending));
    sweep(&p, function);
    // Being a root has counted as a use.
    for (uint32_t i = 0; i < p.roots.count; i++)
        p.m->slots[p.roots.items[i]].uses--;
    o->census = p.census;
    o->census.has_promotables |= p.promotable_count > 0;
    return p.changed;
}
