// Turns local variables into SSA values. With structured control flow that needs no dominators: a construct
// gets a phi for each variable that is stored inside it and may be needed outside, and one forward walk
// carries each variable's current value. Phis that turn out trivial or dead are left to `tidy` and `prune`.
//
// A head's slot `a` lists the variables that its construct carries.
#include "ir/debug.h"
#include "opt/analysis/locals.h"

enum { MAX_PHIS = 30000, MAX_PREPARATIONS = 16, MAX_INDICES = 255 };

typedef struct Carried {
    uint32_t local;
    Ref on_entry;
    uint32_t next; // index from 1
} Carried;

// The DebugDeclares of a variable that the walk has passed. Each call that was inlined with a pointer to it
// adds one, so only the first and the latest are kept up.
typedef struct Declares {
    Ref notes[4];
    unsigned count;
} Declares;

typedef struct Promoter {
    Declares *declares; // NULL without debug information
    Module *m;
    Survey survey;
    bool *is_promoted;
    Ref *current; // NO_REF until it is stored
    VECTOR(Carried) carried;
} Promoter;

static Ref value_type(const Promoter *p, uint32_t local) {
    return type_pointee(p->m, ir_type(p->m, p->survey.locals[local].variable));
}

static bool may_need_phis(const Local *local) {
    return local->store_count > 1 || local->first_store_arm != local->home;
}

static bool can_promote(const Optimizer *o, const Local *local) {
    const Module *m = o->m;
    if (ir_has(m, local->variable, FLAG_TEMPORARY))
        return true;
    if (!is_enabled(o, PASS_PROMOTE) || local->escapes || local->has_varying_index)
        return false;
    Ref type = type_pointee(m, ir_type(m, local->variable));
    // Images and logical pointers can be neither phis nor undefined.
    if (!type_is_plain(m, type))
        return !local->has_chains && local->store_count == 1 && local->starts_with_store &&
               local->first_store_arm == local->home;
    // SPIRV-Cross cannot carry an address round a loop but in a variable.
    if (ir_op(m, type) == SpvOpTypePointer && local->is_stored_in_loop && may_need_phis(local))
        return false;
    // Aggregates that are written piecemeal are for `split`; an array that it leaves is best in memory.
    return !local->has_partial_store || ir_op(m, type) != SpvOpTypeArray;
}

// The arm outside of which the variable's value does not matter.
static uint32_t scope_of(const Promoter *p, const Local *local) {
    bool starts_afresh = ir_has(p->m, local->variable, FLAG_TEMPORARY) ||
                         (local->starts_with_store && local->first_store_arm == local->home);
    return starts_afresh ? local->home : p->survey.arms.items[local->home].outside_loops;
}

static void find_carried_variables(Promoter *p) {
    Module *m = p->m;
    const Survey *survey = &p->survey;
    for (uint32_t i = 0; i < survey->arms.count; i++)
        m->slots[survey->arms.items[i].head].a = 0;
    uint32_t *stores_seen = ARENA_NEW(&m->scratch, uint32_t, survey->count); // up to each one's last
    for (uint32_t i = 0; i < survey->stores.count; i++) {
        Store store = survey->stores.items[i];
        if (!p->is_promoted[store.local])
            continue;
        const ArmInfo *scope = &survey->arms.items[scope_of(p, &survey->locals[store.local])];
        for (const ArmInfo *arm = &survey->arms.items[store.arm];
             arm != scope && stores_seen[store.local] <= arm->first_store;
             arm = &survey->arms.items[arm->parent]) {
            VECTOR_PUSH(&m->scratch, p->carried,
                        (Carried){.local = store.local, .next = m->slots[arm->head].a});
            m->slots[arm->head].a = p->carried.count;
        }
        stores_seen[store.local] = i + 1;
    }
}

#define FOR_EACH_CARRIED(p, each, head)                                                                      \
    for (Carried * (each) = carried_at(p, (p)->m->slots[head].a); (each);                                    \
         (each) = carried_at(p, (each)->next))

static Carried *carried_at(const Promoter *p, uint32_t index) {
    return index ? &p->carried.items[index - 1] : NULL;
}

static Ref current_value(Promoter *p, uint32_t local) {
    if (!p->current[local])
        p->current[local] = hn_undef(p->m, value_type(p, local));
    return p->current[local];
}

static void pass_current_values(Promoter *p, Ref edge, Ref head) {
    size_t first = ir_at(p->m, edge)->arg_count;
    size_t count = first;
    FOR_EACH_CARRIED (p, each, head)
        count++;
    Ref *arg = hn_ir_resize_args(p->m, edge, count) + first;
    FOR_EACH_CARRIED (p, each, head) {
        *arg = current_value(p, each->local);
        p->m->slots[*arg++].uses++;
    }
}

// Tells a debugger, at the cursor, what the variable now holds.
static void describe(const Promoter *p, uint32_t local) {
    for (unsigned i = 0; p->declares && i < p->declares[local].count; i++)
        hn_debug_describe(p->m, p->declares[local].notes[i], p->current[local]);
}

static void visit_declare(Promoter *p, Ref note, uint32_t local) {
    Declares *declares = &p->declares[local];
    ir_set_cursor(p->m, note);
    if (declares->count == COUNT_OF(declares->notes)) {
        hn_debug_describe(p->m, declares->notes[1], hn_undef(p->m, value_type(p, local)));
        memmove(declares->notes + 1, declares->notes + 2, (--declares->count - 1) * sizeof(Ref));
    }
    declares->notes[declares->count++] = note;
    if (p->current[local])
        hn_debug_describe(p->m, note, p->current[local]);
}

static void add_phis(Promoter *p, Ref label, Ref head) {
    Module *m = p->m;
    Ref position = after_phis(m, label);
    FOR_EACH_CARRIED (p, each, head) {
        Ref phi = p->current[each->local] = hn_ir_phi(m, position, value_type(p, each->local));
        ir_at(m, phi)->flags =
            ir_at(m, p->survey.locals[each->local].variable)->flags & (FLAG_RELAXED | FLAG_NON_UNIFORM);
    }
    // The notes in the arms go if the construct is flattened, and these then stay true.
    ir_set_cursor(m, position);
    FOR_EACH_CARRIED (p, each, head)
        describe(p, each->local);
}

static void visit_control(Promoter *p, Ref ref) {
    Module *m = p->m;
    unsigned op = ir_op(m, ref);
    if (op == OP_PHI)
        return;
    Ref head = op == OP_EXIT     ? label_head(m, exit_target(m, ref))
               : op_is_label(op) ? label_head(m, ref)
                                 : ref;
    if (!m->slots[head].a)
        return;
    if (op == OP_EXIT) {
        pass_current_values(p, ref, head);
    } else if (op == OP_END) {
        add_phis(p, ref, head);
    } else if (op == OP_ARM) {
        FOR_EACH_CARRIED (p, each, head)
            p->current[each->local] = each->on_entry;
        bool is_jumped_to = ir_op(m, head) == OP_LOOP || is_exit_to(m, ir_prev(m, ref), ref);
        if (is_jumped_to) {
            pass_current_values(p, ref, head);
            add_phis(p, ref, head);
        }
    } else {
        FOR_EACH_CARRIED (p, each, head)
            each->on_entry = p->current[each->local];
    }
}

// The constant indices of a chain, and the run-time component index that may follow them.
typedef struct Path {
    uint32_t indices[MAX_INDICES + 1];
    unsigned count;
    Ref type; // that the constant indices lead to
    Ref lane;
} Path;

static void read_path(const Module *m, Ref pointer, Path *path) {
    const Inst *chain = ir_at(m, pointer);
    unsigned end = chain->arg_count;
    path->lane = hn_chain_is_fixed(m, pointer, 1, end) ? NO_REF : chain->args[--end];
    path->type = hn_chain_type(m, pointer, end);
    path->count = end - 1;
    for (unsigned i = 1; i < end; i++)
        path->indices[i - 1] = (uint32_t)const_bits(m, chain->args[i]);
}

static Ref extract_path(Module *m, Ref whole, const Path *path) {
    return path->count
               ? hn_ir_emit_with(m, SpvOpCompositeExtract, path->type, &whole, 1, path->indices, path->count)
               : whole;
}

static Ref load_part(Module *m, Ref whole, Ref chain) {
    Path path;
    read_path(m, chain, &path);
    Ref part = extract_path(m, whole, &path);
    return path.lane
               ? hn_ir_emit(m, SpvOpVectorExtractDynamic, ir_arg(m, path.type, 0), REFS(part, path.lane))
               : part;
}

static Ref store_part(Module *m, Ref whole, Ref chain, Ref part) {
    Path path;
    read_path(m, chain, &path);
    if (path.lane)
        part = hn_ir_emit(m, SpvOpVectorInsertDynamic, path.type,
                          REFS(extract_path(m, whole, &path), part, path.lane));
    return path.count ? hn_ir_emit_with(m, SpvOpCompositeInsert, ir_type(m, whole), REFS(part, whole),
                                        path.indices, path.count)
                      : part;
}

static void visit_access(Promoter *p, Ref ref, const Local *local) {
    Module *m = p->m;
    uint32_t index = (uint32_t)(local - p->survey.locals);
    const Inst access = *ir_at(m, ref);
    Ref pointer = access.args[0];
    ir_set_cursor(m, ref);
    if (access.op == SpvOpLoad) {
        Ref whole = current_value(p, index);
        hn_ir_replace(m, ref, pointer == local->variable ? whole : load_part(m, whole, pointer));
        return;
    }
    p->current[index] = pointer == local->variable
                            ? access.args[1]
                            : store_part(m, current_value(p, index), pointer, access.args[1]);
    describe(p, index);
    ir_remove(m, ref);
}

static const Local *promoted_local(const Promoter *p, Ref pointer) {
    const Local *local = local_of(p->m, &p->survey, pointer);
    return local && p->is_promoted[local - p->survey.locals] ? local : NULL;
}

static bool mentions_promoted(const Promoter *p, const Inst *inst) {
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (promoted_local(p, inst->args[i]))
            return true;
    return false;
}

static void rewrite(Promoter *p, Ref function) {
    Module *m = p->m;
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        if (op_is_control(inst->op)) {
            visit_control(p, ref);
        } else if (inst->op == SpvOpLoad || inst->op == SpvOpStore) {
            const Local *local = promoted_local(p, inst->args[0]);
            if (local)
                visit_access(p, ref, local);
        } else if (op_is_debug(inst->op) ? mentions_promoted(p, inst) : promoted_local(p, ref) != NULL) {
            if (inst->op == OP_DEBUG_DECLARE && is_local_variable(m, inst->args[NOTE_SUBJECT]))
                visit_declare(p, ref, m->slots[inst->args[NOTE_SUBJECT]].a);
            ir_unlink(m, ref, ref);
        }
    }
}

// Splits variables and removes copies for as long as that helps, and leaves a true survey.
static bool prepare(const Optimizer *o, Ref function, Survey *survey) {
    Module *m = o->m;
    for (unsigned step = 0;; step++) {
        hn_survey_locals(m, function, survey);
        bool changed = survey->count && step < MAX_PREPARATIONS &&
                       ((is_enabled(o, PASS_SPLIT) && hn_split_locals(m, function, survey)) ||
                        (is_enabled(o, PASS_MEMORY) && hn_remove_copies(m, function, survey)));
        if (!changed)
            return step > 0;
    }
}

bool hn_promote(Optimizer *o, Ref function) {
    Module *m = o->m;
    Promoter p = {.m = m};
    bool changed = prepare(o, function, &p.survey);
    p.is_promoted = ARENA_RAW(&m->scratch, bool, p.survey.count);
    p.current = ARENA_RAW(&m->scratch, Ref, p.survey.count);
    uint32_t count = 0;
    uint32_t nested_count = 0;
    for (uint32_t i = 0; i < p.survey.count; i++) {
        const Local *local = &p.survey.locals[i];
        const Inst *variable = ir_at(m, local->variable);
        p.is_promoted[i] = can_promote(o, local) && (!may_need_phis(local) || nested_count++ < MAX_PHIS ||
                                                     variable->flags & FLAG_TEMPORARY);
        p.current[i] = variable->arg_count ? variable->args[0] : NO_REF;
        count += p.is_promoted[i];
    }
    if (!count)
        return changed;
    if (m->has_debug_info)
        p.declares = ARENA_NEW(&m->scratch, Declares, p.survey.count);
    find_carried_variables(&p);
    rewrite(&p, function);
    return true;
}
