// Arithmetic on vectors whose components are all the same is done once, on the scalars.
//
//     %x = CompositeConstruct %a, %a, %a
//     %y = CompositeConstruct %b, %b, %b     =>     %s = fadd %a, %b
//     %r = fadd %x, %y                              %r = CompositeConstruct %s, %s, %s
#include "generated/alu_ops.h"
#include "opt/analysis/stand_in.h"
#include "opt/values/values.h"

static Ref repeated_scalar(const Module *m, const Inst *vector) {
    if ((vector->op != SpvOpCompositeConstruct && vector->op != SpvOpConstantComposite) ||
        vector->flags & FLAG_PINNED || vector->arg_count != type_shape(m, vector->type).components)
        return NO_REF;
    for (unsigned i = 1; i < vector->arg_count; i++)
        if (vector->args[i] != first_member(vector))
            return NO_REF;
    return first_member(vector);
}

Ref hn_compute_on_scalars(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    const OpInfo *info = ir_op_info(m, inst->op);
    Ref scalars[MAX_SOURCES];
    unsigned freed = 0;

    for (unsigned i = 0; i < inst->arg_count; i++) {
        const Inst *source = ir_at(m, inst->args[i]);
        scalars[i] = repeated_scalar(m, source);
        if (!scalars[i] || info->sources[i].components)
            return NO_REF;
        freed += source->op == SpvOpCompositeConstruct && source->uses == 1;
    }
    // A product is written as OpVectorTimesScalar, which needs no vector for one of its factors.
    if (freed <= (inst->op == OP_ALU(ALU_FMUL)) || info->result.components || !may_change_width(m, inst) ||
        !type_is_plain(m, inst->type))
        return NO_REF;
    Ref scalar = hn_ir_alu(m, inst->op - OP_FIRST_ALU, type_element(m, inst->type), inst->flags, scalars);
    Ref splat = hn_ir_splat(m, scalar, type_shape(m, inst->type).components);
    ir_at(m, splat)->flags = inst->flags & FLAG_RELAXED;
    return splat;
}
