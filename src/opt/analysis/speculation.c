// What it costs to run an instruction where it was not run. See opt/analysis/speculation.h.
#include "opt/analysis/speculation.h"

#include "ir/control.h"
#include "ir/grammar.h"
#include "opt/analysis/pointers.h"

static bool is_nonzero_and_not_minus_one(const Module *m, Ref value) {
    uint64_t lanes[MAX_COMPONENTS];
    Shape shape = ir_shape(m, value);
    bool holds = hn_const_lanes(m, value, lanes);
    for (unsigned i = 0; holds && i < shape.components; i++)
        holds = lanes[i] && lanes[i] != width_mask(shape.bits);
    return holds;
}

static unsigned alu_cost(const Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    switch (hn_native_form(m, ref)) {
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem: return is_nonzero_and_not_minus_one(m, right_source(inst)) ? COST_HIGH : COST_FORBIDDEN;
    case SpvOpFDiv:
    case SpvOpFMod:
    case SpvOpFRem: return COST_HIGH;
    case GLSL_FORM | GLSLstd450FAbs:
    case GLSL_FORM | GLSLstd450FMin:
    case GLSL_FORM | GLSLstd450FMax:
    case GLSL_FORM | GLSLstd450FClamp:
    case GLSL_FORM | GLSLstd450Floor:
    case GLSL_FORM | GLSLstd450Ceil:
    case GLSL_FORM | GLSLstd450Trunc:
    case GLSL_FORM | GLSLstd450Fract:
    case GLSL_FORM | GLSLstd450Fma: return 1;
    default:
        if (inst_effect(m, inst) != EFFECT_PURE)
            return COST_FORBIDDEN;
        return hn_native_form(m, ref) & GLSL_FORM && ir_shape(m, ref).base == BASE_FLOAT ? COST_HIGH : 1;
    }
}

// A descriptor that no invocation uses need not be valid, so only memory that needs none is always there.
static bool is_always_there(const Module *m, Ref pointer) {
    Address address = address_of(m, pointer);
    if (ir_op(m, address.root) != SpvOpVariable || ir_has(m, address.root, FLAG_VOLATILE) ||
        (address.count && !hn_chain_is_fixed(m, ir_at(m, pointer), 0, address.count)))
        return false;
    uint32_t storage_class = ir_storage_class(m, address.root);
    return storage_class == SpvStorageClassInput || storage_class == SpvStorageClassPushConstant ||
           storage_class == SpvStorageClassFunction || storage_class == SpvStorageClassPrivate;
}

unsigned hn_speculation_cost(const Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if (op_is_alu(inst->op))
        return alu_cost(m, ref);
    if (op_is_debug(inst->op))
        return 0;
    if (inst->flags & FLAG_PINNED || op_is_control(inst->op))
        return COST_FORBIDDEN;
    if (op_is_chain(inst->op))
        return is_always_there(m, ref) ? 0 : COST_FORBIDDEN;
    if (inst->op == SpvOpLoad)
        return is_always_there(m, access_pointer(inst)) ? 1 : COST_FORBIDDEN;
    if (inst_effect(m, inst) != EFFECT_PURE || !type_shape(m, inst->type).bits)
        return COST_FORBIDDEN;
    return inst->op == SpvOpExtInst ? COST_HIGH : inst->op == SpvOpCompositeExtract ? 0 : 1;
}
