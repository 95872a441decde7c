// Dead components. A backward walk finds which components of each vector are ever read; an insert, construct
// or shuffle then stops asking for the operands that only feed the others.
//
// A vector's slot `b` is the set of its components that are read.
#include "opt/passes.h"

enum { ALL_LANES = 0xFFFF };

static bool is_vector(const Module *m, Ref value) {
    return ir_shape(m, value).components > 1;
}

static void demand(Module *m, Ref value, unsigned lanes) {
    m->slots[value].b |= lanes;
}

static bool narrow_insert(Module *m, Ref ref, unsigned read) {
    Ref base = ir_arg(m, ref, 1);
    unsigned lane = 1U << ir_literals(m, ref)[0];
    demand(m, base, read & ~lane);
    if (!(read & lane))
        hn_ir_replace(m, ref, base);
    return !(read & lane);
}

static bool narrow_construct(Module *m, Ref ref, unsigned read) {
    const Inst inst = *ir_at(m, ref);
    Ref filler = NO_REF;
    unsigned first = 0;
    for (unsigned i = 0; i < inst.arg_count; first += ir_shape(m, inst.args[i++]).components) {
        demand(m, inst.args[i], read >> first & (unsigned)width_mask(ir_shape(m, inst.args[i]).components));
        if (read >> first & 1 && !is_vector(m, inst.args[i]))
            filler = inst.args[i];
    }
    bool changed = false;
    first = 0;
    for (unsigned i = 0; i < inst.arg_count; first += ir_shape(m, inst.args[i++]).components) {
        Ref part = inst.args[i];
        bool is_read = read >> first & width_mask(ir_shape(m, part).components);
        if (is_read || m->slots[part].uses != 1 || ir_has(m, part, FLAG_GLOBAL))
            continue;
        inst.args[i] = filler && !is_vector(m, part) ? filler : hn_undef(m, ir_type(m, part));
        changed = true;
    }
    return changed;
}

static bool narrow_shuffle(Module *m, Ref ref, unsigned read) {
    const Inst inst = *ir_at(m, ref);
    uint32_t *lanes = inst_literals(&inst);
    unsigned first_length = ir_shape(m, inst.args[0]).components;
    unsigned wanted[2] = {0, 0};
    bool is_in_place = true;
    for (unsigned i = 0; i < inst.literal_count; i++) {
        if (!(read >> i & 1) || lanes[i] == UINT32_MAX)
            continue;
        uint32_t lane = lanes[i] < first_length ? lanes[i] : lanes[i] - first_length;
        wanted[lanes[i] >= first_length] |= 1U << lane;
        is_in_place = is_in_place && lane == i;
    }
    demand(m, inst.args[0], wanted[0]);
    demand(m, inst.args[1], wanted[1]);
    if (wanted[0] && wanted[1])
        return false;
    Ref source = inst.args[wanted[1] != 0];
    if (is_in_place && ir_type(m, source) == inst.type) {
        hn_ir_replace(m, ref, source);
        return true;
    }
    if (inst.args[0] == inst.args[1])
        return false;
    for (unsigned i = 0; i < inst.literal_count; i++)
        lanes[i] = !(read >> i & 1) || lanes[i] == UINT32_MAX ? 0 : lanes[i] - (wanted[1] ? first_length : 0);
    inst.args[0] = inst.args[1] = source;
    return true;
}

static bool works_lane_by_lane(const Module *m, const Inst *inst) {
    // A component that nothing reads can still be undefined behaviour, so its operands must not change.
    if (!op_is_alu(inst->op) || inst_effect(m, inst) != EFFECT_PURE)
        return false;
    const OpInfo *info = ir_op_info(m, inst->op);
    return !info->result.components && !info->sources[0].components;
}

static void demand_for_phis(Module *m, const Inst *edge, Ref label) {
    const Ref *arg = edge->args;
    FOR_EACH_PHI (m, phi, label)
        demand(m, *arg++, m->slots[phi].b);
}

static bool visit(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    unsigned read = m->slots[ref].b;
    if (is_vector(m, ref) && type_is_plain(m, inst->type) && !(inst->flags & FLAG_PINNED)) {
        if (inst->op == SpvOpCompositeInsert)
            return narrow_insert(m, ref, read);
        if (inst->op == SpvOpCompositeConstruct)
            return narrow_construct(m, ref, read);
        if (inst->op == SpvOpVectorShuffle && is_vector(m, inst->args[0]) && is_vector(m, inst->args[1]))
            return narrow_shuffle(m, ref, read);
    }
    if (inst->op == SpvOpCompositeExtract && is_vector(m, inst->args[0])) {
        demand(m, inst->args[0], 1U << inst_literals(inst)[0]);
    } else if (inst->op == OP_EXIT && ir_op(m, exit_target(m, ref)) == OP_END) {
        demand_for_phis(m, inst, exit_target(m, ref));
    } else if (!op_is_debug(inst->op)) {
        unsigned lanes = works_lane_by_lane(m, inst) ? read : ALL_LANES;
        for (unsigned i = 0; i < inst->arg_count; i++)
            demand(m, inst->args[i], lanes);
    }
    return false;
}

bool hn_narrow(Optimizer *o, Ref function) {
    Module *m = o->m;
    Ref last = function;
    FOR_EACH_INST (m, ref, function)
        m->slots[last = ref].b = 0;
    m->slots[last].b = ALL_LANES;
    bool changed = false;
    for (Ref ref = last, previous; ref != function; ref = previous) {
        previous = ir_prev(m, ref);
        changed |= visit(m, ref);
    }
    if (changed)
        hn_ir_resolve_from(m, ir_next(m, function));
    return changed;
}
