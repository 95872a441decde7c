// Simpler forms of single values. Each function here looks at one instruction whose operands are already
// simplified. It returns NO_REF, having made nothing; or the instruction's replacement, having put whatever
// that needs at the cursor. The pass `simplify` then visits what was made.
#ifndef HONE_OPT_VALUES_VALUES_H
#define HONE_OPT_VALUES_VALUES_H

#include "opt/pass.h"

extern const Pass hn_narrow_pass, hn_vectorize_pass;

// Whether `vectorize` may find something in a construct.
static inline bool has_parallel_parts(const Module *m, const Inst *construct) {
    if (construct->arg_count < 2)
        return false;
    Ref second = construct->args[FIRST_MEMBER + 1];
    return op_is_alu(ir_op(m, second)) && ir_op(m, first_member(construct)) == ir_op(m, second) &&
           first_member(construct) != second && type_shape(m, construct->type).bits;
}

// casts.c
Ref hn_simplify_bitcast(Module *m, Ref ref);

// The value under a bitcast that changes only the sign.
static inline Ref ignoring_sign(const Module *m, Ref value) {
    const Inst *cast = ir_at(m, value);
    if (cast->op != SpvOpBitcast || cast->flags & FLAG_NON_UNIFORM)
        return value;
    Shape from = ir_shape(m, only_source(cast));
    Shape to = type_shape(m, cast->type);
    return shape_is_integer(from) && shape_is_integer(to) && from.bits == to.bits ? only_source(cast) : value;
}

// composite.c: extracts, inserts, shuffles and constructs, and whatever else moves members about.
Ref hn_simplify_composite(Module *m, Ref ref);
// vectors.c: the best single instruction for one that only moves a vector's components about.
Ref hn_simplify_vector(Module *m, Ref ref);

// matrices.c
Ref hn_find_transpose(Module *m, Ref construct);
Ref hn_simplify_product(Module *m, Ref ref);
// For a shuffle of a vector times a matrix, which leaves out some of the columns' products.
Ref hn_drop_unused_columns(Module *m, Ref ref);
// constant_matrices.c: for a product or a transpose.
Ref hn_fold_matrix(Module *m, Ref ref);

// splats.c: for an ALU instruction of which the first holds.
static inline bool has_constructed_source(const Module *m, const Inst *inst) {
    return ir_op(m, left_source(inst)) == SpvOpCompositeConstruct ||
           ir_op(m, inst->args[inst->arg_count - 1]) == SpvOpCompositeConstruct;
}
Ref hn_compute_on_scalars(Module *m, Ref ref);

// images.c: changes the instruction in place.
void hn_mark_constant_offset(const Module *m, Inst *inst);

#endif
