// Turns local variables into SSA values. With structured control flow that needs no dominators: a construct
// gets a phi for each variable that is stored inside it and may be needed outside, and one forward walk
// carries each variable's current value. Phis that turn out trivial or dead are left to `tidy` and `prune`.
//
//     Store %v, %a                    if %c
//     if %c                             then: exit ^end(%b)
//       then: Store %v, %b     =>       else: exit ^end(%a)
//     %x = Load %v                    end(%x)
#include "ir/debug.h"
#include "opt/memory/memory.h"

enum { MAX_PHIS = 30000, MAX_PREPARATIONS = 16, MAX_INDICES = 255 };

// Each exit passes on every variable that its construct carries, which could come to variables times exits.
// So a function may have only so many phi operands for each of its stores and exits; and if it would have
// more, a variable only so many for each time that it is mentioned. The others stay in memory.
enum { FREE_OPERANDS = 4096, OPERANDS_PER_USE = 8, FREE_OPERANDS_OF_VARIABLE = 32 };

// A variable that a construct has a phi for.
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
    Module *m;
    Survey survey;
    // These three are by local.
    bool *is_promoted;
    Ref *current;       // NO_REF until it is stored
    Declares *declares; // NULL without debug information
    VECTOR(Carried) carried;
    RefMap first_carried; // of each head
} Promoter;

static Ref value_type(const Promoter *p, uint32_t local) {
    return ir_pointee(p->m, p->survey.locals[local].variable);
}

static bool may_need_phis(const Local *local) {
    return local->store_count > 1 || local->first_access_arm != local->home;
}

static bool can_promote(const Optimizer *o, const Local *local) {
    const Module *m = o->m;
    if (ir_has(m, local->variable, FLAG_TEMPORARY))
        return true;
    if (!is_enabled(o, OPTION_PROMOTE) || local->escapes || local->has_varying_index)
        return false;
    Ref type = ir_pointee(m, local->variable);
    // Images and logical pointers can be neither phis nor undefined.
    if (!type_is_plain(m, type))
        return !local->has_chains && local->store_count == 1 && starts_afresh(local);
    // SPIRV-Cross cannot carry an address round a loop but in a variable.
    if (type_is_pointer(m, type) && type_storage_class(m, type) == SpvStorageClassPhysicalStorageBuffer &&
        local->is_stored_in_loop && may_need_phis(local))
        return false;
    // Aggregates that are written piecemeal are for `split`; an array that it leaves is best in memory.
    return !local->has_partial_store || ir_op(m, type) != SpvOpTypeArray;
}

// The arm outside of which the variable's value does not matter.
static uint32_t scope_of(const Promoter *p, const Local *local) {
    bool is_fresh = ir_has(p->m, local->variable, FLAG_TEMPORARY) || starts_afresh(local);
    return is_fresh ? local->home : arm_at(&p->survey.tree, local->home)->outside_loops;
}

// Each construct that is to carry the variable for the sake of this store. They go outward as far as the
// variable's scope, or a construct that an earlier store has already seen to.
#define FOR_EACH_CARRIER(p, arm, store, stores_seen)                                                         \
    for (const Arm *(arm) = arm_at(&(p)->survey.tree, (store).arm),                                          \
                   *arm##_scope =                                                                            \
                       arm_at(&(p)->survey.tree, scope_of(p, &(p)->survey.locals[(store).local]));           \
         (arm) != arm##_scope &&                                                                             \
         (stores_seen)[(store).local] <= (p)->survey.stores_before.items[(arm)->first_of_construct];         \
         (arm) = arm_at(&(p)->survey.tree, (arm)->parent))

static void count_exits(const Module *m, Ref function, RefMap *exit_counts) {
    FOR_EACH_INST (m, ref, function)
        if (ir_op(m, ref) == OP_EXIT)
            map_set(exit_counts, exit_head(m, ref), map_get(exit_counts, exit_head(m, ref)) + 1);
}

static size_t operands_allowed(const Survey *survey) {
    return FREE_OPERANDS + OPERANDS_PER_USE * ((size_t)survey->stores.count + survey->exit_count);
}

static void leave_costly_variables(Promoter *p, Ref function) {
    Module *m = p->m;
    const Survey *survey = &p->survey;
    RefMap exit_counts;
    map_take(m, &exit_counts);
    count_exits(m, function, &exit_counts);
    uint32_t *stores_seen = ARENA_NEW(&m->scratch, uint32_t, survey->count);
    size_t *operands = ARENA_NEW(&m->scratch, size_t, survey->count);
    size_t total = 0;
    for (uint32_t i = 0; i < survey->stores.count; i++) {
        Store store = survey->stores.items[i];
        if (!p->is_promoted[store.local])
            continue;
        FOR_EACH_CARRIER(p, arm, store, stores_seen) {
            operands[store.local] += map_get(&exit_counts, arm->head);
            total += map_get(&exit_counts, arm->head);
        }
        stores_seen[store.local] = i + 1;
    }
    map_give_back(m, &exit_counts);
    for (uint32_t i = 0; total > operands_allowed(survey) && i < survey->count; i++) {
        const Local *local = &survey->locals[i];
        if (operands[i] > FREE_OPERANDS_OF_VARIABLE + (size_t)OPERANDS_PER_USE * local->mention_count &&
            !ir_has(m, local->variable, FLAG_TEMPORARY))
            p->is_promoted[i] = false;
    }
}

static void find_carried_variables(Promoter *p) {
    Module *m = p->m;
    const Survey *survey = &p->survey;
    uint32_t *stores_seen = ARENA_NEW(&m->scratch, uint32_t, survey->count); // up to each one's last
    for (uint32_t i = 0; i < survey->stores.count; i++) {
        Store store = survey->stores.items[i];
        if (!p->is_promoted[store.local])
            continue;
        FOR_EACH_CARRIER(p, arm, store, stores_seen) {
            VECTOR_PUSH(&m->scratch, p->carried,
                        (Carried){.local = store.local, .next = map_get(&p->first_carried, arm->head)});
            map_set(&p->first_carried, arm->head, p->carried.count);
        }
        stores_seen[store.local] = i + 1;
    }
}

#define FOR_EACH_CARRIED(p, each, head)                                                                      \
    for (Carried * (each) = carried_at(p, map_get(&(p)->first_carried, head)); (each);                       \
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
        ir_at(p->m, *arg++)->uses++;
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
    Ref head = op == OP_EXIT ? exit_head(m, ref) : op_is_label(op) ? label_head(m, ref) : ref;
    if (!map_get(&p->first_carried, head))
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
    path->count = chain_depth(chain);
    path->lane = hn_chain_is_fixed(m, chain, 0, path->count) ? NO_REF : chain_index(chain, --path->count);
    path->type = hn_chain_type(m, chain, path->count);
    for (unsigned level = 0; level < path->count; level++)
        path->indices[level] = (uint32_t)const_bits(m, chain_index(chain, level));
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
               ? hn_ir_emit(m, SpvOpVectorExtractDynamic, type_element(m, path.type), REFS(part, path.lane))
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
    const Inst *access = ir_at(m, ref);
    Ref pointer = access_pointer(access);
    ir_set_cursor(m, ref);
    if (access->op == SpvOpLoad) {
        Ref whole = current_value(p, index);
        hn_ir_replace(m, ref, pointer == local->variable ? whole : load_part(m, whole, pointer));
        return;
    }
    p->current[index] = pointer == local->variable
                            ? store_value(access)
                            : store_part(m, current_value(p, index), pointer, store_value(access));
    describe(p, index);
    ir_remove(m, ref);
}

static inline const Local *promoted_local(const Promoter *p, Ref pointer) {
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
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        if (op_is_control(inst->op)) {
            visit_control(p, ref);
        } else if (op_is_access(inst->op)) {
            const Local *local = promoted_local(p, access_pointer(inst));
            if (local)
                visit_access(p, ref, local);
        } else if (op_is_among(inst->op, 1 << FAMILY_DEBUG | 1 << FAMILY_CHAIN | 1 << FAMILY_VARIABLE) &&
                   (op_is_debug(inst->op) ? mentions_promoted(p, inst) : promoted_local(p, ref) != NULL)) {
            if (inst->op == OP_DEBUG_DECLARE && is_local_variable(m, note_subject(inst)))
                visit_declare(p, ref, p->survey.index.of[note_subject(inst)]);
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
                       ((is_enabled(o, OPTION_SPLIT) && hn_split_locals(m, function, survey)) ||
                        (is_enabled(o, OPTION_MEMORY) && hn_remove_copies(m, function, survey)));
        if (!changed)
            return step > 0;
    }
}

// Returns whether it has chosen any.
static bool choose_variables(const Optimizer *o, Promoter *p, Ref function) {
    Module *m = p->m;
    p->is_promoted = ARENA_RAW(&m->scratch, bool, p->survey.count);
    p->current = ARENA_RAW(&m->scratch, Ref, p->survey.count);

    uint32_t nested_count = 0;
    for (uint32_t i = 0; i < p->survey.count; i++) {
        const Local *local = &p->survey.locals[i];
        const Inst *variable = ir_at(m, local->variable);
        p->is_promoted[i] = can_promote(o, local) && (!may_need_phis(local) || nested_count++ < MAX_PHIS ||
                                                      variable->flags & FLAG_TEMPORARY);
        p->current[i] = variable_initializer(variable);
    }
    if ((uint64_t)nested_count * p->survey.exit_count > operands_allowed(&p->survey))
        leave_costly_variables(p, function);
    return p->survey.count && memchr(p->is_promoted, true, p->survey.count);
}

static Outcome promote(Optimizer *o, Ref function) {
    Module *m = o->m;
    Promoter p = {.m = m};
    TAKE_NOTES(m, p.survey.index);
    bool changed = prepare(o, function, &p.survey);
    if (choose_variables(o, &p, function)) {
        if (m->has_debug_info)
            p.declares = ARENA_NEW(&m->scratch, Declares, p.survey.count);
        map_take(m, &p.first_carried);
        find_carried_variables(&p);
        rewrite(&p, function);
        map_give_back(m, &p.first_carried);
        changed = true;
    }
    GIVE_BACK_NOTES(m, p.survey.index);
    return unsettled_if(changed);
}

// Temporaries stand in for phis and must be promoted, so this form of the pass always runs. With
// OPTION_PROMOTE off it takes nothing else.
const Pass hn_promote_temporaries_pass = {
    .name = "promote",
    .on_function = promote,
    .parts = OPTION_PROMOTE | OPTION_SPLIT | OPTION_MEMORY,
    .ensures = HAS_NO_TEMPORARIES,
    .keeps = HAS_NATIVE_OPS,
};

const Pass hn_promote_pass = {
    .name = "promote",
    .on_function = promote,
    .option = OPTION_PROMOTE,
    .wants = SEEN_PROMOTABLE,
    .ensures = HAS_NO_TEMPORARIES,
};
