// Dead components. A backward walk finds which components of each vector are ever read. An insert, a
// construct or a shuffle then stops asking for the operands that feed only the others, and `prune` removes
// those.
//
//     %w = fmul %a, %b
//     %v = CompositeInsert %w, %u 3
//     %x = CompositeExtract %v 0        =>     %x = CompositeExtract %u 0
//
// Only a use that reads part of a vector is noted, so one that has more uses than notes is needed whole, and
// most instructions take no work. A loop's phis are taken to need every component, so one walk is enough.
#include "opt/values/values.h"

enum { ALL_LANES = 0xFFFF, ONE_USE = ALL_LANES + 1 };

typedef struct Narrower {
    Module *m;
    RefMap read;    // of each vector: the set of components that its noted uses read, plus ONE_USE for each
    Words replaced; // pairs of an instruction and its value; replacing them at once would upset the counts
    bool has_partial_phi;
} Narrower;

static bool is_vector(const Module *m, Ref value) {
    return ir_shape(m, value).components > 1;
}

static void demand(Narrower *n, Ref value, unsigned lanes) {
    uint32_t noted = map_get(&n->read, value);
    if (noted < UINT32_MAX - 2 * ONE_USE)
        map_set(&n->read, value, (noted | lanes) + ONE_USE);
}

static inline bool is_all_noted(const Narrower *n, Ref value) {
    return map_get(&n->read, value) / ONE_USE >= ir_uses(n->m, value);
}

static unsigned lanes_read(const Narrower *n, Ref value) {
    return is_all_noted(n, value) ? map_get(&n->read, value) & ALL_LANES : ALL_LANES;
}

static void replace_later(Narrower *n, Ref ref, Ref value) {
    VECTOR_PUSH(&n->m->scratch, n->replaced, ref);
    VECTOR_PUSH(&n->m->scratch, n->replaced, value);
}

static bool narrow_insert(Narrower *n, Ref ref, unsigned read) {
    const Inst *insert = ir_at(n->m, ref);
    unsigned lane = 1U << path_start(insert);
    demand(n, insert_composite(insert), read & ~lane);
    if (!(read & lane))
        replace_later(n, ref, insert_composite(insert));
    return !(read & lane);
}

static bool narrow_construct(Narrower *n, Inst *construct, unsigned read) {
    Module *m = n->m;
    Ref *parts = construct->args;
    Ref filler = NO_REF; // a scalar that is needed anyway
    unsigned first = 0;
    for (unsigned i = 0; i < construct->arg_count; first += ir_shape(m, parts[i++]).components) {
        if (is_vector(m, parts[i]))
            demand(n, parts[i], read >> first & (unsigned)width_mask(ir_shape(m, parts[i]).components));
        if (read >> first & 1 && !is_vector(m, parts[i]))
            filler = parts[i];
    }
    bool changed = false;
    first = 0;
    for (unsigned i = 0; i < construct->arg_count; first += ir_shape(m, parts[i++]).components) {
        bool is_read = read >> first & width_mask(ir_shape(m, parts[i]).components);
        if (is_read || ir_uses(m, parts[i]) != 1 || ir_has(m, parts[i], FLAG_GLOBAL))
            continue;
        parts[i] = filler && !is_vector(m, parts[i]) ? filler : hn_undef(m, ir_type(m, parts[i]));
        changed = true;
    }
    return changed;
}

static bool narrow_shuffle(Narrower *n, Ref ref, unsigned read) {
    Module *m = n->m;
    Inst *shuffle = ir_at(m, ref);
    uint32_t *lanes = inst_literals(shuffle);
    unsigned first_length = ir_shape(m, shuffle_first(shuffle)).components;
    unsigned of_first = 0;
    unsigned of_second = 0;
    bool is_in_place = true;
    for (unsigned i = 0; i < shuffle->literal_count; i++) {
        if (!(read >> i & 1) || lanes[i] == UNDEFINED_LANE)
            continue;
        uint32_t lane = lanes[i] < first_length ? lanes[i] : lanes[i] - first_length;
        *(lanes[i] < first_length ? &of_first : &of_second) |= 1U << lane;
        is_in_place = is_in_place && lane == i;
    }
    demand(n, shuffle_first(shuffle), of_first);
    demand(n, shuffle_second(shuffle), of_second);
    if (of_first && of_second)
        return false;
    Ref source = of_second ? shuffle_second(shuffle) : shuffle_first(shuffle);
    if (is_in_place && ir_type(m, source) == shuffle->type) {
        replace_later(n, ref, source);
        return true;
    }
    if (shuffle_first(shuffle) == shuffle_second(shuffle))
        return false;
    for (unsigned i = 0; i < shuffle->literal_count; i++)
        lanes[i] =
            !(read >> i & 1) || lanes[i] == UNDEFINED_LANE ? 0 : lanes[i] - (of_second ? first_length : 0);
    shuffle->args[SHUFFLE_FIRST] = shuffle->args[SHUFFLE_SECOND] = source;
    return true;
}

static bool works_lane_by_lane(const Module *m, const Inst *inst) {
    // A component that nothing reads can still be undefined behaviour, so its operands must not change.
    if (!op_is_alu(inst->op) || inst_effect(m, inst) != EFFECT_PURE)
        return false;
    const OpInfo *info = ir_op_info(m, inst->op);
    return !info->result.components && !info->sources[LEFT_SOURCE].components;
}

static void demand_for_phis(Narrower *n, const Inst *edge, Ref label) {
    const Ref *arg = edge->args;
    FOR_EACH_PHI (n->m, phi, label)
        demand(n, *arg++, lanes_read(n, phi));
}

static bool visit(Narrower *n, Ref ref) {
    Module *m = n->m;
    Inst *inst = ir_at(m, ref);
    unsigned read = lanes_read(n, ref);
    bool may_change = is_vector(m, ref) && type_is_plain(m, inst->type) && !(inst->flags & FLAG_PINNED);
    if (may_change && inst->op == SpvOpCompositeInsert)
        return narrow_insert(n, ref, read);
    if (may_change && inst->op == SpvOpCompositeConstruct)
        return narrow_construct(n, inst, read);
    if (may_change && inst->op == SpvOpVectorShuffle && is_vector(m, shuffle_first(inst)) &&
        is_vector(m, shuffle_second(inst)))
        return narrow_shuffle(n, ref, read);
    if (inst->op == SpvOpCompositeExtract && is_vector(m, extract_composite(inst))) {
        demand(n, extract_composite(inst), 1U << path_start(inst));
    } else if (inst->op == OP_EXIT && ir_op(m, exit_target(m, ref)) == OP_END) {
        demand_for_phis(n, inst, exit_target(m, ref));
    } else if (inst->op == OP_PHI) {
        n->has_partial_phi |= read != ALL_LANES;
    } else if (works_lane_by_lane(m, inst)) {
        for (unsigned i = 0; i < inst->arg_count; i++)
            demand(n, inst->args[i], read);
    }
    return false;
}

static Outcome narrow(Optimizer *o, Ref function) {
    Module *m = o->m;
    Narrower n = {.m = m};
    map_take(m, &n.read);
    bool changed = false;
    for (Ref ref = head_end(m, function); ref != function; ref = ir_prev(m, ref)) {
        uint32_t takes_apart = 1 << FAMILY_EXTRACT | 1 << FAMILY_INSERT | 1 << FAMILY_SHUFFLE |
                               (uint32_t)n.has_partial_phi << FAMILY_EXIT;
        // A vector with no use at all would have been pruned.
        if (op_is_among(ir_op(m, ref), takes_apart) + (map_get(&n.read, ref) / ONE_USE > ir_uses(m, ref) - 1))
            changed |= visit(&n, ref);
    }
    map_give_back(m, &n.read);
    for (uint32_t i = 0; i < n.replaced.count; i += 2)
        hn_ir_replace(m, n.replaced.items[i], ir_resolve(m, n.replaced.items[i + 1]));
    if (n.replaced.count)
        hn_ir_resolve_from(m, first_arm(m, function));
    return unsettled_if(changed);
}

const Pass hn_narrow_pass = {
    .name = "narrow",
    .on_function = narrow,
    .option = OPTION_NARROW,
    .wants = SEEN_GATHER,
    .needs = IS_COUNTED,
    .keeps = HAS_NO_TEMPORARIES | IS_TIDY,
};
