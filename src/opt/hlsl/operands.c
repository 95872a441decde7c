// What HLSL leaves to the optimiser besides resources: operands that have to be constants, and the one
// critical section that a shader with rasteriser-ordered views may have.
#include "opt/analysis/pointers.h"
#include "opt/hlsl/hlsl.h"

enum {
    ANY_OFFSET =
        SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask | SpvImageOperandsConstOffsetsMask,
    // Those of the operands after the offset that have an id.
    AFTER_OFFSET = SpvImageOperandsSampleMask | SpvImageOperandsMinLodMask |
                   SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask |
                   SpvImageOperandsOffsetsMask,
};

Ref hn_image_offset(const Inst *inst) {
    bool takes_image_operands =
        (inst->op >= SpvOpImageSampleImplicitLod && inst->op <= SpvOpImageWrite) ||
        (inst->op >= SpvOpImageSparseSampleImplicitLod && inst->op <= SpvOpImageSparseRead);
    if (!takes_image_operands || !inst->literal_count || !(image_operand_mask(inst) & ANY_OFFSET))
        return NO_REF;
    unsigned from_end = 1;
    for (uint32_t later = image_operand_mask(inst) & AFTER_OFFSET; later; later &= later - 1)
        from_end++;
    return inst->args[inst->arg_count - from_end];
}

static bool is_gather(unsigned op) {
    return op == SpvOpImageGather || op == SpvOpImageDrefGather || op == SpvOpImageSparseGather ||
           op == SpvOpImageSparseDrefGather;
}

// An Offset that has become a constant says so. Loops that keep any other needed constant from being one are
// marked for unrolling, which is the only change that asks for another round.
static Outcome fix_constant_operands(Optimizer *o, Ref function) {
    Module *m = o->m;
    bool has_asked = false;
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        Ref offset = hn_image_offset(inst);
        bool may_vary = offset && image_operand_mask(inst) & SpvImageOperandsOffsetMask;
        if (may_vary && op_is_constant(ir_op(m, offset)))
            inst_literals(inst)[IMAGE_OPERAND_MASK] ^=
                SpvImageOperandsOffsetMask | SpvImageOperandsConstOffsetMask;
        else if (offset && !(may_vary && is_gather(inst->op)))
            has_asked |= hn_unroll_to_fix(m, offset);
        Ref root = op_is_chain(inst->op) ? pointer_root(m, ref) : NO_REF;
        if (is_local_variable(m, root) && type_holds_handle(m, ir_pointee(m, root)))
            for (unsigned level = 0; level < chain_depth(inst); level++)
                if (type_holds_handle(m, hn_chain_type(m, inst, level)))
                    has_asked |= hn_unroll_to_fix(m, chain_index(inst, level));
    }
    return has_asked ? UNSETTLED : CHANGED;
}

static void mark_interlock(Module *m, Ref before, unsigned op) {
    ir_set_cursor(m, before);
    hn_ir_emit(m, op, NO_REF, NULL, 0);
}

// DXC brackets each access to such a view, but an invocation has to begin and end just once. So the section
// becomes the run of outermost constructs that holds them all, and a return from inside it ends it too.
static Outcome place_interlocks(Optimizer *o, Ref function) {
    Module *m = o->m;
    Ref first = NO_REF;
    Ref last = NO_REF;
    Ref outermost = NO_REF;
    unsigned depth = 0;
    Words marks = {0};
    for (Ref ref = first_local(m, function); ref != head_end(m, function); ref = ir_next(m, ref)) {
        unsigned op = ir_op(m, ref);
        outermost = depth ? outermost : ref;
        depth += (unsigned)depth_change(op);
        if (op == SpvOpBeginInvocationInterlockEXT || op == SpvOpEndInvocationInterlockEXT) {
            VECTOR_PUSH(&m->scratch, marks, ref);
            first = first ? first : outermost;
            last = outermost;
        }
    }
    if (!first)
        return UNCHANGED;
    Ref after = op_is_head(ir_op(m, last)) ? after_phis(m, head_end(m, last)) : ir_next(m, last);
    mark_interlock(m, first, SpvOpBeginInvocationInterlockEXT);
    for (Ref ref = first; ref != after; ref = ir_next(m, ref))
        if (is_exit_to(m, ref, head_end(m, function)))
            mark_interlock(m, ref, SpvOpEndInvocationInterlockEXT);
    mark_interlock(m, after, SpvOpEndInvocationInterlockEXT);
    for (uint32_t i = 0; i < marks.count; i++)
        ir_remove(m, marks.items[i]);
    return UNSETTLED;
}

const Pass hn_fix_constant_operands_pass = {
    .name = "hlsl", .on_function = fix_constant_operands, .keeps = HAS_NO_TEMPORARIES};
const Pass hn_place_interlocks_pass = {
    .name = "hlsl", .on_function = place_interlocks, .keeps = HAS_NO_TEMPORARIES};
