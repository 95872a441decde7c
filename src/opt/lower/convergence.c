// SPIRV-Cross prints a value that has one use inside its user's expression. In an arm of `?:`, or on the
// right of `&&` or `||`, only some invocations then compute it, and a subgroup operation or a derivative
// gives something else. A second use, though idle, makes it keep the value in a variable.
//
//     %sum = GroupNonUniformIAdd %x          %sum = GroupNonUniformIAdd %x
//     %r = bcsel %c, %sum, 7           =>    CopyObject %sum
//                                            %r = bcsel %c, %sum, 7           =>    split
//                                            %r = bcsel %c, %sum, 7
#include "opt/lower/lower.h"

bool hn_depends_on_neighbours(unsigned op) {
    switch (op) {
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageSparseSampleImplicitLod:
    case SpvOpImageSparseSampleDrefImplicitLod:
    case SpvOpImageQueryLod:
    case SpvOpGroupNonUniformQuadAllKHR:
    case SpvOpGroupNonUniformQuadAnyKHR: return true;
    default:
        return (op >= SpvOpGroupAll && op <= SpvOpGroupSMax) ||
               (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap) ||
               (op >= SpvOpSubgroupBallotKHR && op <= SpvOpSubgroupReadInvocationKHR) ||
               (op >= SpvOpGroupIAddNonUniformAMD && op <= SpvOpGroupSMaxNonUniformAMD);
    }
}

// Whether its first operand decides, for each invocation, which of the others is computed.
static bool is_lazy(const Module *m, const Inst *inst) {
    return op_may_choose(inst->op) && ir_shape(m, first_arg_or_none(inst)).bits == 1 &&
           ir_shape(m, first_arg_or_none(inst)).components == 1 &&
           !ir_has(m, first_arg_or_none(inst), FLAG_GLOBAL);
}

static bool is_only_user(const Module *m, const Inst *inst, Ref value) {
    unsigned uses = 0;
    for (unsigned i = 0; i < inst->arg_count; i++)
        uses += inst->args[i] == value;
    return uses == ir_uses(m, value);
}

void hn_keep_out_of_choices(Module *m, Ref function) {
    // The values whose expressions hold such an operation. SPIRV-Cross carries none of them past a branch.
    RefMap is_exposed;
    map_take(m, &is_exposed);
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        if (op_is_control(inst->op)) {
            hn_map_clear(m, &is_exposed);
            continue;
        }
        bool holds_one = inst_depends_on_neighbours(m, inst);
        for (unsigned i = 0; i < inst->arg_count; i++) {
            Ref operand = inst->args[i];
            if (!map_get(&is_exposed, operand) || !is_only_user(m, inst, operand))
                continue;
            if (i && is_lazy(m, inst)) {
                ir_set_cursor(m, ref);
                hn_ir_emit(m, SpvOpCopyObject, ir_type(m, operand), &operand, 1);
            } else {
                holds_one = true;
            }
        }
        if (holds_one)
            map_set(&is_exposed, ref, true);
    }
    map_give_back(m, &is_exposed);
}
