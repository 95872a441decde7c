// Which values may differ between the invocations of a subgroup that compute them together. A value diverges
// if its instruction says so, if an operand does, or if it is a phi that invocations reach by different exits
// or at different times. Values leave a loop only through phis, so that also covers those that are uniform in
// each round but are read after invocations have left in different rounds.
//
// A construct is *split* once some of the invocations that entered it may be elsewhere. An exit from within a
// split construct splits all that it leaves, and makes the phis of its label diverge. The walk repeats until
// nothing changes, for the sake of loops. Whatever is not known to be uniform diverges.
#include "backend/lowering.h"

// Each round carries divergence one phi further round a loop. After so many, all the phis of loops diverge.
enum { MAX_DIVERGENCE_ROUNDS = 16 };
LITERAL(group_operation, GROUP_OPERATION, 0);

typedef struct Divergence {
    const Module *m;
    uint8_t *diverges; // of a value; of a head, whether it is split
    Ref open[MAX_NESTING + 1];
    unsigned depth;
    bool has_changed, gives_up_on_loops;
} Divergence;

bool hn_is_uniform_builtin(uint32_t builtin) {
    switch (builtin) {
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInSubgroupId:
    case SpvBuiltInDeviceIndex: return true;
    default: return false;
    }
}

// A pointer diverges if what it points to may, so a load need only follow its operand.
static bool is_uniform_variable(const Module *m, Ref variable) {
    switch (variable_storage_class(ir_at(m, variable))) {
    case SpvStorageClassInput:
        return hn_is_uniform_builtin(
            hn_decoration_value(m, variable, NO_MEMBER, SpvDecorationBuiltIn, HONE_NONE));
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassPushConstant:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassWorkgroup: return !ir_has(m, variable, FLAG_VOLATILE);
    default: return false;
    }
}

static hone_divergence divergence_of(const Module *m, const Inst *inst) {
    switch (inst->op) {
    case OP_INTRINSIC: return (hone_divergence)intrinsic_divergence(inst);
    case SpvOpGroupNonUniformAll:
    case SpvOpGroupNonUniformAny:
    case SpvOpGroupNonUniformAllEqual:
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformBroadcastFirst:
    case SpvOpGroupNonUniformBallot: return HONE_DIVERGES_NEVER;
    case SpvOpGroupNonUniformBallotBitCount:
        return group_operation(inst) == SpvGroupOperationReduce ? HONE_DIVERGES_WITH_OPERANDS
                                                                : HONE_DIVERGES_ALWAYS;
    case SpvOpLoad: return inst->flags & FLAG_PINNED ? HONE_DIVERGES_ALWAYS : HONE_DIVERGES_WITH_OPERANDS;
    default: break;
    }
    if (inst->op >= SpvOpGroupNonUniformIAdd && inst->op <= SpvOpGroupNonUniformLogicalXor)
        return group_operation(inst) == SpvGroupOperationReduce ? HONE_DIVERGES_NEVER : HONE_DIVERGES_ALWAYS;
    // The instructions before the derivatives are memory, images and arithmetic.
    bool is_ordinary = inst->op < SpvOpDPdx || inst->op == SpvOpCopyLogical || op_is_alu(inst->op);
    Effect effect = inst_effect(m, inst);
    return is_ordinary && (effect == EFFECT_PURE || effect == EFFECT_ANCHORED) ? HONE_DIVERGES_WITH_OPERANDS
                                                                               : HONE_DIVERGES_ALWAYS;
}

static void mark_divergent(Divergence *d, Ref ref, bool diverges) {
    d->has_changed |= diverges && !d->diverges[ref];
    d->diverges[ref] |= diverges;
}

static bool operand_diverges(const Divergence *d, const Inst *inst, unsigned position) {
    return d->diverges[ir_resolve(d->m, inst->args[position])];
}

static bool any_operand_diverges(const Divergence *d, const Inst *inst) {
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (operand_diverges(d, inst, i))
            return true;
    return false;
}

static void pass_to_phis(Divergence *d, const Inst *edge, Ref label, bool arrive_apart) {
    unsigned position = 0;
    FOR_EACH_PHI (d->m, phi, label)
        mark_divergent(d, phi,
                       arrive_apart || position >= edge->arg_count || operand_diverges(d, edge, position++));
}

static void follow_exit(Divergence *d, Ref exit) {
    const Module *m = d->m;
    Ref label = exit_target(m, exit), head = label_head(m, label);
    // All that are still in a loop repeat it together.
    if (ir_op(m, label) == OP_ARM && ir_op(m, head) == OP_LOOP) {
        pass_to_phis(d, ir_at(m, exit), label, d->gives_up_on_loops);
        return;
    }
    bool is_partial = false;
    unsigned level = d->depth;
    do
        is_partial |= d->diverges[d->open[--level]];
    while (level && d->open[level] != head);
    for (; level < d->depth; level++)
        mark_divergent(d, d->open[level], is_partial);
    pass_to_phis(d, ir_at(m, exit), label, is_partial);
}

static void spread_divergence(Divergence *d, Ref function) {
    const Module *m = d->m;
    d->depth = 0;
    d->open[d->depth++] = function;
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        if (op_is_head(inst->op)) {
            d->open[d->depth++] = ref;
            mark_divergent(d, ref, any_operand_diverges(d, inst));
        } else if (inst->op == OP_END) {
            d->depth--;
        } else if (inst->op == OP_ARM) {
            pass_to_phis(d, inst, ref, false);
        } else if (inst->op == OP_EXIT) {
            follow_exit(d, ref);
        } else if (inst->op != OP_PHI && inst->type) {
            hone_divergence kind = divergence_of(m, inst);
            mark_divergent(d, ref,
                           kind == HONE_DIVERGES_ALWAYS ||
                               (kind == HONE_DIVERGES_WITH_OPERANDS && any_operand_diverges(d, inst)));
        }
    }
}

typedef struct DivergenceJob {
    const Module *m;
    hone_buffer *out;
} DivergenceJob;

static void find_divergence(Failure *failure, void *context) {
    const DivergenceJob *job = context;
    const Module *m = job->m;
    if (!job->out)
        hn_fail(failure, HONE_ERROR_USAGE, "the place for the result is NULL");
    hn_module_check_usable(failure, m, false);
    Arena arena = {.failure = failure, .allocator = m->arena.allocator};
    Divergence d = {.m = m, .diverges = hn_buffer_allocate(&arena, job->out, m->inst_count)};
    for (Ref ref = 0; ref < m->inst_count; ref++)
        d.diverges[ref] = ir_op(m, ref) == SpvOpVariable && !is_uniform_variable(m, ref);
    for (uint32_t i = 0; i < m->functions.count; i++) {
        d.has_changed = true;
        for (unsigned round = 0; d.has_changed; round++) {
            d.has_changed = false;
            d.gives_up_on_loops = round >= MAX_DIVERGENCE_ROUNDS;
            spread_divergence(&d, m->functions.items[i]);
        }
    }
}

hone_status hone_find_divergence(const hone_module *module, hone_buffer *out, hone_message *message) {
    if (out)
        *out = (hone_buffer){0};
    return hn_try(find_divergence, &(DivergenceJob){module, out}, message);
}
