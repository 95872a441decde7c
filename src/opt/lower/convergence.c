// SPIRV-Cross prints a value that has one use inside its user's expression. That may be in an arm of `?:`,
// after `&&` or `||`, or where one way of a branch assigns a phi. Only some invocations then compute it, and
// a subgroup operation or a derivative gives something else. A second use, though idle, makes it keep the
// value in a variable.
//
//     %sum = GroupNonUniformIAdd %x          %sum = GroupNonUniformIAdd %x
//     %r = bcsel %c, %sum, 7           =>    CopyObject %sum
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
    // Of each value whose expression holds such an operation: the stretch of straight code that it is in.
    RefMap exposed_in;
    map_take(m, &exposed_in);
    uint32_t stretch = 1;
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        bool is_edge = inst->op == OP_EXIT || inst->op == OP_ARM;
        bool holds_one = inst_depends_on_neighbours(m, inst);
        for (unsigned i = 0; i < inst->arg_count; i++) {
            Ref operand = inst->args[i];
            if (!map_get(&exposed_in, operand) || !is_only_user(m, inst, operand))
                continue;
            // Any other user in a later block does get a variable.
            bool is_near = map_get(&exposed_in, operand) == stretch;
            if (is_near ? i && is_lazy(m, inst) : is_edge) {
                ir_set_cursor(m, ir_next(m, operand));
                hn_ir_emit(m, SpvOpCopyObject, ir_type(m, operand), &operand, 1);
            } else {
                holds_one |= is_near;
            }
        }
        if (op_is_control(inst->op))
            stretch++;
        else if (holds_one)
            map_set(&exposed_in, ref, stretch);
    }
    map_give_back(m, &exposed_in);
}
