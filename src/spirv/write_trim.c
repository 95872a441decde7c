// Which capabilities a trimmed module can do without. Only those whose every use hone can see are ever
// dropped; any other stays. An extension goes with the last of its capabilities.
#include "spirv/writer.h"

#define FOR_EACH_WRITTEN(words, section)                                                                     \
    for (const uint32_t *(words) = (section)->items;                                                         \
         (section)->count && (words) < (section)->items + (section)->count; (words) += word_count_of(words))

enum { WORD_NUMBER_WIDTH = 2, WORD_IMAGE_DIMENSION = 3, WORD_IMAGE_SAMPLED = 7, WORD_IMAGE_FORMAT };
enum { WORD_DECORATION = 2, WORD_GROUP_OPERATION = WORD_OPERANDS + 1, IS_STORAGE_IMAGE = 2 };

// Whether a section has an instruction with an opcode in the range. If `operand` is not 0, that word must
// also be `value`.
static bool has_inst(const Words *section, unsigned first_op, unsigned last_op, unsigned operand,
                     uint32_t value) {
    FOR_EACH_WRITTEN (words, section) {
        if (opcode_of(words) >= first_op && opcode_of(words) <= last_op &&
            (!operand || (operand < word_count_of(words) && words[operand] == value)))
            return true;
    }
    return false;
}

static bool has_type(const Writer *w, unsigned op, unsigned operand, uint32_t value) {
    return has_inst(&w->sections[SECTION_DECLARATIONS], op, op, operand, value);
}

static bool has_scalar(const Writer *w, unsigned op, uint32_t bits) {
    return has_type(w, op, WORD_NUMBER_WIDTH, bits);
}

static bool has_code(const Writer *w, unsigned first_op, unsigned last_op) {
    return has_inst(&w->sections[SECTION_FUNCTIONS], first_op, last_op, 0, 0);
}

static bool has_mode(const Writer *w, uint32_t mode) {
    return has_inst(&w->sections[SECTION_MODES], SpvOpExecutionMode, SpvOpExecutionMode, WORD_MODE, mode);
}

static bool has_either_mode(const Writer *w, uint32_t one, uint32_t other) {
    return has_mode(w, one) || has_mode(w, other);
}

static bool takes_operand(const Grammar *grammar, const char *enumeration) {
    const Operand *operands = hn_operands + grammar->operands.first;
    for (unsigned i = 0; i < grammar->operands.count; i++)
        if (operands[i].kind >= KIND_FIRST_ENUM &&
            strcmp(grammar_name(hn_enumerations[operands[i].kind - KIND_FIRST_ENUM].name), enumeration) == 0)
            return true;
    return false;
}

// Whether some instruction has a GroupOperation in the range. One of another layout counts as having them
// all.
static bool has_group_operation(const Writer *w, uint32_t first, uint32_t last) {
    FOR_EACH_WRITTEN (words, &w->sections[SECTION_FUNCTIONS]) {
        unsigned op = opcode_of(words);
        if (op == SpvOpGroupNonUniformBallotBitCount || !takes_operand(known_grammar(op), "GroupOperation"))
            continue;
        if (op < SpvOpGroupNonUniformIAdd || op > SpvOpGroupNonUniformLogicalXor ||
            (words[WORD_GROUP_OPERATION] >= first && words[WORD_GROUP_OPERATION] <= last))
            return true;
    }
    return false;
}

// Plain reductions and scans need the capability only if the module lacks their own.
static bool needs_group_operations(const Writer *w, uint32_t first, uint32_t last) {
    return has_group_operation(w, first, last) ||
           (!hn_has_capability(w->m, SpvCapabilityGroupNonUniformArithmetic) &&
            has_group_operation(w, SpvGroupOperationReduce, SpvGroupOperationExclusiveScan));
}

static bool has_image_operand(const Module *m, uint32_t mask) {
    for (uint32_t i = 0; i < m->functions.count; i++) {
        FOR_EACH_INST (m, ref, m->functions.items[i]) {
            const Inst *inst = ir_at(m, ref);
            if (inst->op < OP_FIRST_OWN && inst->literal_count && image_operand_mask(inst) & mask &&
                takes_operand(known_grammar(inst->op), "ImageOperands"))
                return true;
        }
    }
    return false;
}

static bool has_image_without_format(const Writer *w) {
    FOR_EACH_WRITTEN (words, &w->sections[SECTION_DECLARATIONS]) {
        if (opcode_of(words) == SpvOpTypeImage && words[WORD_IMAGE_SAMPLED] == IS_STORAGE_IMAGE &&
            words[WORD_IMAGE_FORMAT] == SpvImageFormatUnknown &&
            words[WORD_IMAGE_DIMENSION] != SpvDimSubpassData)
            return true;
    }
    return false;
}

static bool has_interpolation(const Writer *w) {
    FOR_EACH_WRITTEN (words, &w->sections[SECTION_FUNCTIONS]) {
        // AMD's sets have an interpolation too.
        if (opcode_of(words) == SpvOpExtInst &&
            (words[WORD_EXT_SET] == w->ids[w->glsl]
                 ? words[WORD_EXT_NUMBER] >= GLSLstd450InterpolateAtCentroid &&
                       words[WORD_EXT_NUMBER] <= GLSLstd450InterpolateAtOffset
                 : words[WORD_EXT_NUMBER] == 1))
            return true;
    }
    return false;
}

// Any of the three capabilities allows the instructions, and each allows two modes.
static bool needs_interlock(const Writer *w, uint32_t ordered_mode) {
    bool has_any = false;
    for (uint32_t mode = SpvExecutionModePixelInterlockOrderedEXT;
         mode <= SpvExecutionModeShadingRateInterlockOrderedEXT; mode += 2)
        has_any |= has_either_mode(w, mode, mode + 1);
    return has_any ? has_either_mode(w, ordered_mode, ordered_mode + 1)
                   : has_code(w, SpvOpBeginInvocationInterlockEXT, SpvOpEndInvocationInterlockEXT);
}

static bool is_used(const Writer *w, uint32_t capability) {
    switch (capability) {
    case SpvCapabilityFloat16: return has_scalar(w, SpvOpTypeFloat, 16);
    case SpvCapabilityFloat64: return has_scalar(w, SpvOpTypeFloat, 64);
    case SpvCapabilityInt8:
    case SpvCapabilityStorageBuffer8BitAccess:
    case SpvCapabilityUniformAndStorageBuffer8BitAccess:
    case SpvCapabilityStoragePushConstant8:
        return has_scalar(w, SpvOpTypeInt, 8) || has_scalar(w, SpvOpTypeFloat, 8);
    case SpvCapabilityInt16: return has_scalar(w, SpvOpTypeInt, 16);
    case SpvCapabilityInt64:
    case SpvCapabilityInt64Atomics: return has_scalar(w, SpvOpTypeInt, 64);
    case SpvCapabilityStorageBuffer16BitAccess:
    case SpvCapabilityUniformAndStorageBuffer16BitAccess:
    case SpvCapabilityStoragePushConstant16:
    case SpvCapabilityStorageInputOutput16:
        return has_scalar(w, SpvOpTypeInt, 16) || has_scalar(w, SpvOpTypeFloat, 16);

    case SpvCapabilityImageQuery: return has_code(w, SpvOpImageQuerySizeLod, SpvOpImageQuerySamples);
    case SpvCapabilityMinLod: return has_image_operand(w->m, SpvImageOperandsMinLodMask);
    case SpvCapabilityImageGatherExtended:
        return has_image_operand(w->m, SpvImageOperandsOffsetMask | SpvImageOperandsConstOffsetsMask |
                                           SpvImageOperandsOffsetsMask);
    case SpvCapabilityStorageImageReadWithoutFormat:
        return has_image_without_format(w) && (has_code(w, SpvOpImageRead, SpvOpImageRead) ||
                                               has_code(w, SpvOpImageSparseRead, SpvOpImageSparseRead));
    case SpvCapabilityStorageImageWriteWithoutFormat:
        return has_image_without_format(w) && has_code(w, SpvOpImageWrite, SpvOpImageWrite);
    case SpvCapabilitySparseResidency:
        return has_code(w, SpvOpImageSparseSampleImplicitLod, SpvOpImageSparseTexelsResident) ||
               has_code(w, SpvOpImageSparseRead, SpvOpImageSparseRead);
    case SpvCapabilityInputAttachment:
        return has_type(w, SpvOpTypeImage, WORD_IMAGE_DIMENSION, SpvDimSubpassData) ||
               has_inst(&w->sections[SECTION_DECORATIONS], SpvOpDecorate, SpvOpDecorate, WORD_DECORATION,
                        SpvDecorationInputAttachmentIndex);

    case SpvCapabilityGroupNonUniformVote:
        return has_code(w, SpvOpGroupNonUniformAll, SpvOpGroupNonUniformAllEqual);
    case SpvCapabilityGroupNonUniformShuffle:
        return has_code(w, SpvOpGroupNonUniformShuffle, SpvOpGroupNonUniformShuffleXor);
    case SpvCapabilityGroupNonUniformShuffleRelative:
        return has_code(w, SpvOpGroupNonUniformShuffleUp, SpvOpGroupNonUniformShuffleDown);
    case SpvCapabilityGroupNonUniformQuad:
        return has_code(w, SpvOpGroupNonUniformQuadBroadcast, SpvOpGroupNonUniformQuadSwap);
    case SpvCapabilityGroupNonUniformArithmetic: return has_group_operation(w, 0, UINT32_MAX);
    case SpvCapabilityGroupNonUniformClustered:
        return needs_group_operations(w, SpvGroupOperationClusteredReduce,
                                      SpvGroupOperationClusteredReduce) ||
               has_code(w, SpvOpGroupNonUniformRotateKHR, SpvOpGroupNonUniformRotateKHR);
    case SpvCapabilityGroupNonUniformPartitionedNV:
        return needs_group_operations(w, SpvGroupOperationPartitionedReduceNV,
                                      SpvGroupOperationPartitionedExclusiveScanNV) ||
               has_code(w, SpvOpGroupNonUniformPartitionNV, SpvOpGroupNonUniformPartitionNV);
    case SpvCapabilityQuadControlKHR:
        return has_code(w, SpvOpGroupNonUniformQuadAllKHR, SpvOpGroupNonUniformQuadAnyKHR) ||
               has_either_mode(w, SpvExecutionModeQuadDerivativesKHR, SpvExecutionModeRequireFullQuadsKHR);

    case SpvCapabilityComputeDerivativeGroupQuadsKHR:
        return has_mode(w, SpvExecutionModeDerivativeGroupQuadsKHR);
    case SpvCapabilityComputeDerivativeGroupLinearKHR:
        return has_mode(w, SpvExecutionModeDerivativeGroupLinearKHR);
    case SpvCapabilityDerivativeControl: return has_code(w, SpvOpDPdxFine, SpvOpFwidthCoarse);
    case SpvCapabilityInterpolationFunction: return has_interpolation(w);
    case SpvCapabilityDemoteToHelperInvocation:
        return has_code(w, SpvOpDemoteToHelperInvocation, SpvOpIsHelperInvocationEXT);
    case SpvCapabilityFragmentShaderPixelInterlockEXT:
        return needs_interlock(w, SpvExecutionModePixelInterlockOrderedEXT);
    case SpvCapabilityFragmentShaderSampleInterlockEXT:
        return needs_interlock(w, SpvExecutionModeSampleInterlockOrderedEXT);
    case SpvCapabilityFragmentShaderShadingRateInterlockEXT:
        return needs_interlock(w, SpvExecutionModeShadingRateInterlockOrderedEXT);
    case SpvCapabilityShaderClockKHR: return has_code(w, SpvOpReadClockKHR, SpvOpReadClockKHR);
    case SpvCapabilityRayQueryKHR:
        return has_type(w, SpvOpTypeRayQueryKHR, 0, 0) ||
               (has_type(w, SpvOpTypeAccelerationStructureKHR, 0, 0) &&
                !hn_has_capability(w->m, SpvCapabilityRayTracingKHR));
    default: return true;
    }
}

// The extension, without its vendor, that brings the capability and nothing but capabilities that may go;
// otherwise "".
static const char *extension_of(uint32_t capability) {
    if (capability >= SpvCapabilityStorageBuffer16BitAccess &&
        capability <= SpvCapabilityStorageInputOutput16)
        return "16bit_storage";
    if (capability >= SpvCapabilityStorageBuffer8BitAccess && capability <= SpvCapabilityStoragePushConstant8)
        return "8bit_storage";
    switch (capability) {
    case SpvCapabilityDemoteToHelperInvocation: return "demote_to_helper_invocation";
    case SpvCapabilityFragmentShaderPixelInterlockEXT:
    case SpvCapabilityFragmentShaderSampleInterlockEXT:
    case SpvCapabilityFragmentShaderShadingRateInterlockEXT: return "fragment_shader_interlock";
    case SpvCapabilityComputeDerivativeGroupQuadsKHR:
    case SpvCapabilityComputeDerivativeGroupLinearKHR: return "compute_shader_derivatives";
    case SpvCapabilityGroupNonUniformPartitionedNV: return "shader_subgroup_partitioned";
    case SpvCapabilityQuadControlKHR: return "quad_control";
    case SpvCapabilityShaderClockKHR: return "shader_clock";
    case SpvCapabilityRayQueryKHR:
    case SpvCapabilityRayTraversalPrimitiveCullingKHR: return "ray_query";
    default: return "";
    }
}

static bool brings_any(const char *extension, const Words *capabilities) {
    for (unsigned prefixes = 0; prefixes < 2 && strchr(extension, '_'); prefixes++)
        extension = strchr(extension, '_') + 1;
    FOR_EACH_WRITTEN (words, capabilities) {
        if (*extension && strcmp(extension_of(words[WORD_FIRST]), extension) == 0)
            return true;
    }
    return false;
}

// What declaring the capability also declares, if that may be all that the module has of it.
static uint32_t implied_by(uint32_t capability) {
    bool is_of_groups =
        capability > SpvCapabilityGroupNonUniform && capability <= SpvCapabilityGroupNonUniformQuad;
    return is_of_groups ? SpvCapabilityGroupNonUniform : SpvCapabilityShader;
}

void hn_trim_capabilities(Writer *w) {
    const Words capabilities = w->sections[SECTION_CAPABILITIES];
    const Words extensions = w->sections[SECTION_EXTENSIONS];
    Words *kept = w->out = &w->sections[SECTION_CAPABILITIES];
    *kept = (Words){0};
    FOR_EACH_WRITTEN (words, &capabilities) {
        uint32_t capability =
            is_used(w, words[WORD_FIRST]) ? words[WORD_FIRST] : implied_by(words[WORD_FIRST]);
        if (!has_inst(kept, SpvOpCapability, SpvOpCapability, WORD_FIRST, capability))
            put_words(w, SpvOpCapability, &capability, 1);
    }
    w->out = &w->sections[SECTION_EXTENSIONS];
    *w->out = (Words){0};
    FOR_EACH_WRITTEN (words, &extensions) {
        const char *name = (const char *)(words + WORD_FIRST);
        if (brings_any(name, kept) || !brings_any(name, &capabilities))
            put_words(w, SpvOpExtension, words + WORD_FIRST, word_count_of(words) - WORD_FIRST);
    }
}
