// Two shaders must agree on an Invariant output, so such a module is first optimised with no float
// permissions at all. This then finds what only the other outputs are made from, and simplifies that with
// them.
//
//     Store %gl_Position, (fmul %p, 0.0)                Store %gl_Position, (fmul %p, 0.0)
//     Store %colour, (fmul %c, 0.0)              =>     Store %colour, 0.0
//
// Every condition, every value that goes round a loop and whatever is written elsewhere counts as upstream of
// the output, so one backward walk is enough.
#include "opt/analysis/pointers.h"
#include "opt/memory/memory.h"
#include "opt/pipeline/pipeline.h"

static bool is_invariant_member(const Module *m, Ref type, uint32_t member) {
    return hn_get_decoration(m, type, member, SpvDecorationInvariant).operands;
}

static bool is_free_output(const Module *m, Ref pointer) {
    Address address = address_of(m, pointer);
    if (!is_variable_in(m, address.root, SpvStorageClassOutput) ||
        ir_is_decorated(m, address.root, SpvDecorationInvariant))
        return false;
    Ref type = ir_pointee(m, address.root);
    for (unsigned level = 0; level < address.count; level++) {
        Ref index = address.indices[level];
        if (ir_op(m, type) == SpvOpTypeStruct && is_invariant_member(m, type, (uint32_t)const_bits(m, index)))
            return false;
        type = hn_type_at_index(m, type, index);
    }
    return type && !type_is_aggregate(m, type);
}

// Whether what is stored to an output may come back, to be used for another.
static bool may_read_output(const Module *m, const Inst *inst) {
    if (inst->op == SpvOpFunctionCall)
        return true;
    bool only_addresses = op_is_chain(inst->op) || inst->op == SpvOpStore;
    for (unsigned i = only_addresses; !op_is_debug(inst->op) && i < inst->arg_count; i++)
        if (hn_space_of(m, inst->args[i]) == SPACE_OUTPUT)
            return true;
    return false;
}

static void mark_upstream(const Module *m, Ref ref, RefMap *is_upstream) {
    const Inst *inst = ir_at(m, ref);
    if (op_is_debug(inst->op))
        return;
    if (inst->op == OP_EXIT && ir_op(m, exit_target(m, ref)) == OP_END) {
        const Ref *arg = inst->args;
        FOR_EACH_PHI (m, phi, exit_target(m, ref)) {
            if (map_get(is_upstream, phi))
                map_set(is_upstream, *arg, true);
            arg++;
        }
        return;
    }
    bool matters = inst->op == SpvOpStore ? !is_free_output(m, access_pointer(inst))
                                          : map_get(is_upstream, ref) || op_is_control(inst->op) ||
                                                inst_effect(m, inst) == EFFECT_ANY;
    for (unsigned i = 0; matters && i < inst->arg_count; i++)
        map_set(is_upstream, inst->args[i], true);
}

// Pins the arithmetic that an Invariant output may depend on, and lists it. Returns false if all of it may.
static bool pin_upstream(Module *m, Ref function, Words *pinned) {
    RefMap is_upstream;
    map_take(m, &is_upstream);
    bool can_tell = true;
    for (Ref ref = head_end(m, function); can_tell && ref != function; ref = ir_prev(m, ref)) {
        Inst *inst = ir_at(m, ref);
        can_tell = !may_read_output(m, inst);
        mark_upstream(m, ref, &is_upstream);
        if (map_get(&is_upstream, ref) && !(inst->flags & FLAG_PINNED) && !op_is_control(inst->op) &&
            (op_is_alu(inst->op) || inst_effect(m, inst) == EFFECT_PURE)) {
            inst->flags |= FLAG_PINNED;
            VECTOR_PUSH(&m->scratch, *pinned, ref);
        }
    }
    map_give_back(m, &is_upstream);
    return can_tell;
}

static Outcome simplify_variant_code(Optimizer *o, Ref function) {
    Module *m = o->m;
    if (!m->floats.withheld || m->floats.is_strict || !hn_is_only_an_entry_point(o, function))
        return UNCHANGED;
    Words pinned = {0};
    bool can_tell = pin_upstream(m, function, &pinned);
    if (can_tell) {
        m->floats.withheld = 0;
        hn_simplify_pass.on_function(o, function);
        m->floats.withheld = FLAG_PERMISSIONS;
    }
    for (uint32_t i = 0; i < pinned.count; i++)
        ir_at(m, pinned.items[i])->flags &= ~(uint32_t)FLAG_PINNED;
    return unsettled_if(can_tell);
}

const Pass hn_simplify_variant_pass = {
    .name = "simplify",
    .on_function = simplify_variant_code,
    .option = OPTION_SIMPLIFY,
    .needs = HAS_NO_TEMPORARIES,
    .keeps = HAS_NO_TEMPORARIES | IS_TIDY,
};
