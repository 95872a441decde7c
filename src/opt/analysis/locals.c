#include "opt/analysis/locals.h"

typedef struct Surveyor {
    Module *m;
    Survey *survey;
    uint32_t arm;
} Surveyor;

static void cross_label(Surveyor *s, Ref label) {
    Module *m = s->m;
    Survey *survey = s->survey;
    Ref head = label_head(m, label);
    uint32_t first_store = survey->stores.count;
    if (ir_prev(m, label) != head) {
        ArmInfo *closed = &survey->arms.items[s->arm];
        closed->is_closed = true;
        first_store = closed->first_store;
        s->arm = closed->parent;
    }
    if (ir_op(m, label) == OP_END)
        return;
    m->slots[head].b = NO_REF;
    uint32_t index = survey->arms.count;
    uint32_t outer = index ? survey->arms.items[s->arm].outside_loops : 0;
    bool is_in_loop = outer != s->arm || ir_op(m, head) == OP_LOOP;
    VECTOR_PUSH(&m->scratch, survey->arms,
                (ArmInfo){head, s->arm, is_in_loop ? outer : index, first_store, false});
    s->arm = index;
}

static void note_chain(Module *m, Local *local, Ref chain) {
    unsigned count = ir_at(m, chain)->arg_count;
    local->has_chains = true;
    local->escapes |= count == 1;
    if (hn_chain_is_fixed(m, chain, 1, count))
        return;
    local->has_varying_first_index |= !hn_chain_is_fixed(m, chain, 1, 2);
    bool only_picks_lane = hn_chain_is_fixed(m, chain, 1, count - 1) &&
                           ir_op(m, hn_chain_type(m, chain, count - 1)) == SpvOpTypeVector;
    local->has_varying_index |= !only_picks_lane;
}

static void note_access(Surveyor *s, Local *local, Ref ref) {
    const Inst *access = ir_at(s->m, ref);
    Survey *survey = s->survey;
    bool is_whole = access->args[0] == local->variable;
    bool is_store = access->op == SpvOpStore;
    if (!local->is_accessed) {
        local->is_accessed = true;
        local->home = local->first_store_arm = s->arm;
        local->starts_with_store = is_store && is_whole;
    }
    while (survey->arms.items[local->home].is_closed)
        local->home = survey->arms.items[local->home].parent;
    local->escapes |= (access->flags & FLAG_PINNED) != 0;
    local->has_whole_access |= is_whole;
    if (is_store) {
        local->has_partial_store |= !is_whole;
        local->is_stored_in_loop |= survey->arms.items[s->arm].outside_loops != s->arm;
        if (!local->store_count++) {
            local->first_store = ref;
            local->only_value = local->only_value ? local->only_value : access->args[1];
        }
        if (local->only_value != access->args[1])
            local->only_value = NO_REF;
        VECTOR_PUSH(&s->m->scratch, survey->stores, (Store){(uint32_t)(local - survey->locals), s->arm});
    }
}

static void note_use(Surveyor *s, Ref ref, unsigned operand) {
    Module *m = s->m;
    const Inst *inst = ir_at(m, ref);
    Local *local = local_of(m, s->survey, inst->args[operand]);
    if (!local)
        return;
    local->mention_count += !op_is_debug(inst->op);
    if (operand == 0 && (inst->op == SpvOpLoad || inst->op == SpvOpStore)) {
        note_access(s, local, ref);
    } else if (operand == 0 && op_is_chain(inst->op)) {
        hn_merge_chain(m, ref);
        note_chain(m, local, ref);
    } else if (!op_is_debug(inst->op)) {
        local->escapes = true;
    }
}

void hn_survey_locals(Module *m, Ref function, Survey *survey) {
    *survey = (Survey){0};
    Ref first = after_phis(m, ir_next(m, function));
    for (Ref ref = first; ir_op(m, ref) == SpvOpVariable; ref = ir_next(m, ref))
        m->slots[ref].a = survey->count++;
    if (!survey->count)
        return;
    survey->locals = ARENA_RAW(&m->scratch, Local, survey->count);
    Ref ref = first;
    for (uint32_t i = 0; i < survey->count; i++, ref = ir_next(m, ref))
        survey->locals[i] = (Local){.variable = ref,
                                    .only_value = ir_at(m, ref)->arg_count ? ir_arg(m, ref, 0) : NO_REF,
                                    .escapes = ir_has(m, ref, FLAG_VOLATILE)};

    Surveyor s = {.m = m, .survey = survey};
    cross_label(&s, ir_next(m, function));
    for (; ref; ref = ir_next(m, ref)) {
        const Inst *inst = ir_at(m, ref);
        if (op_is_label(inst->op))
            cross_label(&s, ref);
        for (unsigned i = 0; i < inst->arg_count; i++) {
            unsigned op = ir_op(m, inst->args[i]);
            if (op == SpvOpVariable || op_is_chain(op))
                note_use(&s, ref, i);
        }
    }
}
