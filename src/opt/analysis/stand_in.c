// What SPIR-V, devices and translators each ask of a value that takes another's place. See
// opt/analysis/stand_in.h.
#include "opt/analysis/stand_in.h"

#include <math.h>

#include "base/float_bits.h"
#include "generated/alu_ops.h"
#include "ir/grammar.h"
#include "ir/interface.h"

bool hn_may_hold_for(const Module *m, Ref pointer, Ref instead_of) {
    if (ir_has(m, instead_of, FLAG_RELAXED))
        return true;
    const Inst *chain = ir_at(m, pointer);
    if (!op_is_chain(chain->op))
        return !(chain->flags & FLAG_RELAXED);
    Ref type = ir_pointee(m, chain_base(chain));
    for (unsigned level = 0; level < chain_depth(chain); level++) {
        if (hn_get_decoration(m, type, ANY_MEMBER, SpvDecorationRelaxedPrecision).operands)
            return false;
        type = hn_type_at_index(m, type, chain_index(chain, level));
    }
    return hn_may_hold_for(m, chain_base(chain), instead_of);
}

// SPIRV-Cross declares no constant for a size that can be specialised, and knows it only as a component of
// gl_WorkGroupSize.
bool hn_may_use_member(const Module *m, Ref composite, Ref member) {
    return op_is_constant(ir_op(m, member)) || !is_workgroup_size(m, composite);
}

// Whether Vulkan lets a device's result differ from the nearest one.
static bool is_approximate(const Module *m, Ref ref) {
    if (ir_op_info(m, ir_op(m, ref))->properties & OP_USES_LIBM)
        return true;
    switch (ir_op(m, ref) - OP_FIRST_ALU) {
    case ALU_FDIV:
    case ALU_FRCP:
    case ALU_FMOD:
    case ALU_FREM:
    case ALU_FSQRT:
    case ALU_FRSQ:
    case ALU_FFMA:
    case ALU_FLRP:
    case ALU_FSMOOTHSTEP:
    case ALU_FROUND:
    case ALU_FRADIANS:
    case ALU_FDEGREES: return true;
    default: break;
    }
    // What combines a vector's components may do so in any order.
    const OpInfo *op = ir_op_info(m, ir_op(m, ref));
    return op->result.base == BASE_FLOAT && op->sources[0].base == BASE_FLOAT &&
           op->sources[0].components > 1;
}

bool hn_may_fold(const Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    // These hold halves in integers, so the widths of their types do not show which modes apply.
    if (inst->op == OP_ALU(ALU_PACK_HALF_2X16) || inst->op == OP_ALU(ALU_UNPACK_HALF_2X16))
        return !(m->floats.flush_to_zero | m->floats.round_to_zero);
    // Another shader may compute the same at run time, and have to agree.
    return !((m->floats.withheld || inst->flags & FLAG_PRECISE) && is_approximate(m, ref));
}

bool hn_may_rearrange(const Module *m, Ref ref) {
    return hn_default_permissions(m, ref) & ~m->floats.withheld & FLAG_REASSOC &&
           !ir_has(m, ref, FLAG_PRECISE);
}

static bool is_finite(uint64_t value, unsigned bits) {
    return isfinite(hn_float_value(value, bits));
}

static bool has_non_finite_constant(Module *m) {
    Translation *known = &m->translation;
    for (; known->globals_seen < m->globals.count && !known->has_non_finite; known->globals_seen++) {
        Ref ref = m->globals.items[known->globals_seen];
        known->has_non_finite = ir_op(m, ref) == SpvOpConstant && ir_shape(m, ref).base == BASE_FLOAT &&
                                !is_finite(const_bits(m, ref), ir_shape(m, ref).bits);
    }
    return known->has_non_finite;
}

// WGSL cannot write an infinity or a NaN, so wgpu refuses a module that has one.
bool hn_may_gain_constant(Module *m, Shape shape, const uint64_t *lanes) {
    for (unsigned i = 0; shape.base == BASE_FLOAT && i < shape.components; i++)
        if (!is_finite(lanes[i], shape.bits))
            return has_non_finite_constant(m);
    return true;
}

static Dialect dialect_of_op(unsigned alu_index, unsigned bits) {
    switch (alu_index) {
    case ALU_UBITFIELD_EXTRACT:
    case ALU_IBITFIELD_EXTRACT:
    case ALU_BITFIELD_INSERT:
    case ALU_BITFIELD_REVERSE:
    case ALU_BIT_COUNT:
    case ALU_FIND_LSB:
    case ALU_UFIND_MSB:
    case ALU_IFIND_MSB: return DIALECT_FULL;
    case ALU_INOT:
    case ALU_IAND:
    case ALU_IOR:
    case ALU_IXOR: return bits == 1 ? DIALECT_ES_100 : DIALECT_ES_300;
    case ALU_ISHL:
    case ALU_ISHR:
    case ALU_USHR:
    case ALU_IABS:
    case ALU_ISIGN:
    case ALU_IMIN:
    case ALU_IMAX:
    case ALU_ICLAMP:
    case ALU_UMIN:
    case ALU_UMAX:
    case ALU_UCLAMP:
    case ALU_ULT:
    case ALU_UGE:
    case ALU_UDIV:
    case ALU_UMOD:
    case ALU_IMOD:
    case ALU_U2F32:
    case ALU_F2U32: return DIALECT_ES_300;
    default: return DIALECT_ES_100;
    }
}

// It is found when first asked for, which most modules never do.
static Dialect dialect_of_module(Module *m) {
    Dialect *dialect = &m->translation.dialect;
    if (*dialect)
        return *dialect;
    bool may_become_glsl_es =
        hn_has_stage(m, SpvExecutionModelVertex) || hn_has_stage(m, SpvExecutionModelFragment);
    *dialect = may_become_glsl_es ? DIALECT_ES_100 : DIALECT_FULL;
    for (uint32_t i = 0; i < m->functions.count && *dialect != DIALECT_FULL; i++) {
        FOR_EACH_INST (m, ref, m->functions.items[i]) {
            if (op_is_alu(ir_op(m, ref))) {
                Dialect needed = dialect_of_op(ir_op(m, ref) - OP_FIRST_ALU, ir_shape(m, ref).bits);
                *dialect = MAX(*dialect, needed);
            }
        }
    }
    return *dialect;
}

bool hn_may_gain_op(Module *m, unsigned alu_index, unsigned bits) {
    Dialect needed = dialect_of_op(alu_index, bits);
    return needed == DIALECT_ES_100 || needed <= dialect_of_module(m);
}

// GLSL ES has few operations on vectors of booleans, and no language has logic on them.
bool hn_may_join_lanes(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if (!may_change_width(m, inst))
        return false;
    if (ir_shape(m, left_source(inst)).bits == 1)
        return inst->op == OP_ALU(ALU_BCSEL) && ir_shape(m, ref).bits > 1 &&
               dialect_of_module(m) == DIALECT_FULL;
    return ir_shape(m, ref).bits > 1 || dialect_of_module(m) == DIALECT_FULL;
}

// For Metal, SPIRV-Cross cannot copy an array of addresses.
bool hn_may_gain_array_value(Module *m, Ref type) {
    return ir_op(m, hn_type_member(m, type, 0)) != SpvOpTypePointer && dialect_of_module(m) >= DIALECT_ES_300;
}

// A shift count or a bit field that fits 32 bits need not fit 16.
bool hn_op_can_be_relaxed(const OpInfo *op, unsigned bits) {
    bool has_integer_domain =
        op->sources[0].base != BASE_FLOAT && op->properties & (OP_MAY_BE_POISON | OP_MAY_BE_UNDEFINED);
    return (bits == 32 || bits == 1) && !has_integer_domain;
}

// The ranges are those that SPIR-V promises for RelaxedPrecision.
static bool is_in_relaxed_range(Shape shape, uint64_t value) {
    if (shape.base == BASE_INT)
        return sign_extended(value, shape.bits) >= INT16_MIN && sign_extended(value, shape.bits) <= INT16_MAX;
    if (shape.base != BASE_FLOAT)
        return value <= UINT16_MAX;
    double magnitude = fabs(hn_float_value(value, shape.bits));
    return magnitude == 0 || (magnitude > 0x1p-14 && magnitude < 0x1p14);
}

bool hn_constant_can_be_relaxed(Shape shape, const uint64_t *lanes) {
    for (unsigned i = 0; i < shape.components; i++)
        if (!is_in_relaxed_range(shape, lanes[i]))
            return false;
    return true;
}
