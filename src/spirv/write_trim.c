// Which capabilities a trimmed module can do without. Only those whose every use hone can see are ever
// dropped; any other stays.
#include "spirv/writer.h"

// Whether a section has an instruction with an opcode in the range. If `operand` is not 0, that word must
// also be `value`.
static bool has_inst(const Words *section, unsigned first_op, unsigned last_op, unsigned operand,
                     uint32_t value) {
    for (uint32_t at = 0; at < section->count; at += section->items[at] >> SpvWordCountShift) {
        const uint32_t *words = section->items + at;
        unsigned op = words[0] & SpvOpCodeMask;
        if (op >= first_op && op <= last_op &&
            (!operand || (operand < words[0] >> SpvWordCountShift && words[operand] == value)))
            return true;
    }
    return false;
}

static bool has_scalar(const Writer *w, unsigned op, uint32_t bits) {
    return has_inst(&w->sections[SECTION_DECLARATIONS], op, op, 2, bits);
}

static bool has_code(const Writer *w, unsigned first_op, unsigned last_op) {
    return has_inst(&w->sections[SECTION_FUNCTIONS], first_op, last_op, 0, 0);
}

static bool is_needed(const Writer *w, uint32_t capability) {
    switch (capability) {
    case SpvCapabilityFloat16: return has_scalar(w, SpvOpTypeFloat, 16);
    case SpvCapabilityFloat64: return has_scalar(w, SpvOpTypeFloat, 64);
    case SpvCapabilityInt8:
    case SpvCapabilityStorageBuffer8BitAccess:
    case SpvCapabilityUniformAndStorageBuffer8BitAccess:
    case SpvCapabilityStoragePushConstant8: return has_scalar(w, SpvOpTypeInt, 8);
    case SpvCapabilityInt16: return has_scalar(w, SpvOpTypeInt, 16);
    case SpvCapabilityInt64:
    case SpvCapabilityInt64Atomics: return has_scalar(w, SpvOpTypeInt, 64);
    case SpvCapabilityStorageBuffer16BitAccess:
    case SpvCapabilityUniformAndStorageBuffer16BitAccess:
    case SpvCapabilityStoragePushConstant16:
    case SpvCapabilityStorageInputOutput16:
        return has_scalar(w, SpvOpTypeInt, 16) || has_scalar(w, SpvOpTypeFloat, 16);
    case SpvCapabilityImageQuery: return has_code(w, SpvOpImageQuerySizeLod, SpvOpImageQuerySamples);
    case SpvCapabilityDerivativeControl: return has_code(w, SpvOpDPdxFine, SpvOpFwidthCoarse);
    case SpvCapabilitySparseResidency:
        return has_code(w, SpvOpImageSparseSampleImplicitLod, SpvOpImageSparseTexelsResident) ||
               has_code(w, SpvOpImageSparseRead, SpvOpImageSparseRead);
    case SpvCapabilityInputAttachment:
        return has_inst(&w->sections[SECTION_DECLARATIONS], SpvOpTypeImage, SpvOpTypeImage, 3,
                        SpvDimSubpassData) ||
               has_inst(&w->sections[SECTION_DECORATIONS], SpvOpDecorate, SpvOpDecorate, 2,
                        SpvDecorationInputAttachmentIndex);
    case SpvCapabilityDemoteToHelperInvocation:
        return has_code(w, SpvOpDemoteToHelperInvocation, SpvOpIsHelperInvocationEXT);
    case SpvCapabilityShaderClockKHR: return has_code(w, SpvOpReadClockKHR, SpvOpReadClockKHR);
    default: return true;
    }
}

void hn_write_trimmed_capabilities(Writer *w) {
    const Module *m = w->m;
    w->out = &w->sections[SECTION_CAPABILITIES];
    bool drops_any = false;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        const Inst *inst = ir_at(m, m->globals.items[i]);
        if (inst->op == SpvOpCapability && is_needed(w, capability_of(inst)))
            hn_write_inst(w, m->globals.items[i]);
        else
            drops_any |= inst->op == SpvOpCapability;
    }
    // One that has gone may have been all that implied it.
    if (drops_any && !hn_has_capability(m, SpvCapabilityShader))
        *put(w, SpvOpCapability, 1) = SpvCapabilityShader;
}
