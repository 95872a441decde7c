// The one walk that surveys a function's local variables. See opt/analysis/locals.h.
#include "opt/analysis/locals.h"

#include "ir/family.h"

static void note_chain(const Module *m, Local *local, const Inst *chain) {
    unsigned depth = chain_depth(chain);
    local->has_chains = true;
    local->escapes |= !depth;
    if (hn_chain_is_fixed(m, chain, 0, depth))
        return;
    local->has_varying_first_index |= !hn_chain_is_fixed(m, chain, 0, 1);
    bool only_picks_lane = hn_chain_is_fixed(m, chain, 0, depth - 1) &&
                           ir_op(m, hn_chain_type(m, chain, depth - 1)) == SpvOpTypeVector;
    local->has_varying_index |= !only_picks_lane;
}

static void note_store(Module *m, Survey *survey, Local *local, Ref store) {
    Ref value = store_value(ir_at(m, store));
    local->has_partial_store |= access_pointer(ir_at(m, store)) != local->variable;
    local->is_stored_in_loop |= current_arm(&survey->tree)->loop != 0;
    if (!local->store_count++) {
        local->first_store = store;
        local->only_value = local->only_value ? local->only_value : value;
    }
    if (local->only_value != value)
        local->only_value = NO_REF;
    VECTOR_PUSH(&m->scratch, survey->stores,
                (Store){(uint32_t)(local - survey->locals), survey->tree.current});
}

static void note_access(Module *m, Survey *survey, Local *local, Ref ref) {
    const Inst *access = ir_at(m, ref);
    bool is_whole = access_pointer(access) == local->variable;
    if (!local->is_accessed) {
        local->is_accessed = true;
        local->home = local->first_access_arm = survey->tree.current;
        local->starts_with_store = access->op == SpvOpStore && is_whole;
    }
    local->home = open_arm_around(&survey->tree, local->home);
    local->escapes |= (access->flags & FLAG_PINNED) != 0;
    local->has_whole_access |= is_whole;
    if (access->op == SpvOpStore)
        note_store(m, survey, local, ref);
}

static inline void note_escapes(const Module *m, const Survey *survey, const Inst *inst,
                                unsigned first_operand) {
    for (unsigned i = first_operand; i < inst->arg_count; i++) {
        Local *local = local_of(m, survey, inst->args[i]);
        if (local)
            local->escapes = true;
    }
}

static void note_mention(Module *m, Survey *survey, Local *local, Ref ref) {
    local->mention_count++;
    if (op_is_access(ir_op(m, ref))) {
        note_access(m, survey, local, ref);
    } else {
        hn_merge_chain(m, ref);
        note_chain(m, local, ir_at(m, ref));
    }
}

static void note_label(Module *m, Survey *survey, Ref label) {
    hn_cross_label(&survey->tree, m, label);
    if (ir_op(m, label) == OP_ARM)
        VECTOR_PUSH(&m->scratch, survey->stores_before, survey->stores.count);
}

static inline void visit(Module *m, Survey *survey, Ref ref, const Inst *inst) {
    switch (op_family(inst->op)) {
    case FAMILY_STORE: note_escapes(m, survey, inst, STORE_VALUE); // fall through
    case FAMILY_LOAD:
    case FAMILY_CHAIN: {
        Local *local = local_of(m, survey, pointer_operand(inst));
        if (local)
            note_mention(m, survey, local, ref);
        return;
    }
    case FAMILY_ARM:
    case FAMILY_END: note_label(m, survey, ref); break;
    case FAMILY_EXIT: survey->exit_count++; break;
    // These take no pointer.
    case FAMILY_ALU:
    case FAMILY_EXTRACT:
    case FAMILY_SHUFFLE:
    case FAMILY_IF:
    case FAMILY_PHI:
    case FAMILY_DEBUG: return;
    default: break;
    }
    note_escapes(m, survey, inst, 0);
}

void hn_survey_locals(Module *m, Ref function, Survey *survey) {
    *survey = (Survey){.index = survey->index};
    Ref ref = first_local(m, function);
    for (Ref variable = ref; ir_op(m, variable) == SpvOpVariable; variable = ir_next(m, variable))
        survey->index.of[variable] = survey->count++;
    if (!survey->count)
        return;
    survey->locals = ARENA_RAW(&m->scratch, Local, survey->count);
    for (uint32_t i = 0; i < survey->count; i++, ref = ir_next(m, ref))
        survey->locals[i] = (Local){.variable = ref,
                                    .only_value = variable_initializer(ir_at(m, ref)),
                                    .escapes = ir_has(m, ref, FLAG_VOLATILE)};
    note_label(m, survey, first_arm(m, function));
    for (; ref; ref = ir_next(m, ref))
        visit(m, survey, ref, ir_at(m, ref));
}
