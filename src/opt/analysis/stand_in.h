// Whether one value may stand in for another. Two values can be equal as numbers and still differ in what
// SPIR-V, a GPU or a translator makes of them. Numbering, forwarding, folding, the merging of variables and
// the rules all ask here before they put one in another's place.
//
// One difference needs no question: an image or sampler belongs to the block that loaded it, but passes may
// reuse it anywhere, as the writer loads it again in each block (see ir_is_bound_to_block).
#ifndef HONE_OPT_STAND_IN_H
#define HONE_OPT_STAND_IN_H

#include "ir/ir.h"

// For two instructions that do the same to the same operands. NonUniform does not tell them apart, as
// hn_ir_replace passes it on.
static inline bool flags_are_interchangeable(unsigned a, unsigned b) {
    return !((a ^ b) & ~(unsigned)(FLAG_NON_UNIFORM | FLAG_SETTLED | FLAG_NEAR_CHANGE));
}

// Whether a stored value may be given to other instructions too. A conversion with a rounding mode of its own
// may be used by nothing but stores.
static inline bool may_gain_users(const Module *m, Ref value) {
    return ir_op(m, value) != SpvOpFConvert || !ir_has(m, value, FLAG_PINNED);
}

// Whether what was kept in the variable `instead_of` may be kept where `pointer` points, with no loss of
// precision.
bool hn_may_hold_for(const Module *m, Ref pointer, Ref instead_of);

// Whether an integer result may be given the other sign. A relaxed one is extended from 16 bits by its sign.
static inline bool may_change_sign(const Inst *inst) {
    return !(inst->flags & FLAG_RELAXED);
}

// Whether what follows from an instruction's opcode and operands holds of its result. A relaxed one may have
// been rounded, flushed or cut short.
static inline bool computes_as_written(const Inst *inst) {
    return !(inst->flags & FLAG_RELAXED);
}

// Whether a member of a declaration may be used in place of an extract from it.
bool hn_may_use_member(const Module *m, Ref composite, Ref member);

// Whether the host's result for an ALU instruction may stand in for the device's.
bool hn_may_fold(const Module *m, Ref ref);

// Whether a matrix instruction's products may be summed in another order.
bool hn_may_rearrange(const Module *m, Ref ref);
// Whether an ALU instruction may be done on more or fewer components at once. A driver may fuse vectors'
// arithmetic otherwise than scalars'.
static inline bool may_change_width(const Module *m, const Inst *inst) {
    return inst->flags & FLAG_CONTRACT && !m->floats.withheld;
}

// Whether scalar ALU instructions like this one may be done as one on vectors.
bool hn_may_join_lanes(Module *m, Ref ref);

// Whether the module may be given a constant with these components.
bool hn_may_gain_constant(Module *m, Shape shape, const uint64_t *lanes);
// Whether the module may be given this ALU opcode, at this width.
bool hn_may_gain_op(Module *m, unsigned alu_index, unsigned bits);
// Whether a local array may be given its value all at once, rather than element by element.
bool hn_may_gain_array_value(Module *m, Ref type);

// For one instruction that takes the place of several relaxed ones: whether it can be relaxed too, given that
// its other operands were theirs; and whether a new constant fits it.
bool hn_op_can_be_relaxed(const OpInfo *op, unsigned bits);
bool hn_constant_can_be_relaxed(Shape shape, const uint64_t *lanes);

#endif
