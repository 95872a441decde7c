// The builder's execution modes. Modes that answer one question, such as how a tessellator spaces its
// vertices, form a group, and a new one takes the place of the old.
#include "api/builder/builder.h"

typedef enum ModeGroup {
    GROUP_OF_ONE,
    GROUP_SPACING,
    GROUP_WINDING,
    GROUP_DEPTH,
    GROUP_INPUT,
    GROUP_OUTPUT,
    GROUP_DERIVATIVES,
    GROUP_INTERLOCK,
    // One of each of these for each width:
    GROUP_DENORMS,
    GROUP_ROUNDING,
    GROUP_PRESERVE,
} ModeGroup;

typedef struct ModeFacts {
    uint16_t mode, stages;
    uint8_t group, operand_count;
    uint16_t need;
    uint16_t sizes_arrays; // in these stages
} ModeFacts;

#define MODE(name, where, ...)                                                                               \
    { .mode = SpvExecutionMode##name, .stages = (where), __VA_ARGS__ }
static const ModeFacts mode_facts[] = {
    MODE(Invocations, IN_GEOMETRY, .operand_count = 1),
    MODE(SpacingEqual, IN_TESSELLATION, .group = GROUP_SPACING),
    MODE(SpacingFractionalEven, IN_TESSELLATION, .group = GROUP_SPACING),
    MODE(SpacingFractionalOdd, IN_TESSELLATION, .group = GROUP_SPACING),
    MODE(VertexOrderCw, IN_TESSELLATION, .group = GROUP_WINDING),
    MODE(VertexOrderCcw, IN_TESSELLATION, .group = GROUP_WINDING),
    MODE(OriginUpperLeft, IN_FRAGMENT, .group = GROUP_OF_ONE),
    MODE(EarlyFragmentTests, IN_FRAGMENT, .group = GROUP_OF_ONE),
    MODE(PointMode, IN_TESSELLATION, .group = GROUP_OF_ONE),
    MODE(Xfb, IN_LAST_VERTEX, .need = SpvCapabilityTransformFeedback),
    MODE(DepthReplacing, IN_FRAGMENT, .group = GROUP_OF_ONE),
    MODE(DepthGreater, IN_FRAGMENT, .group = GROUP_DEPTH),
    MODE(DepthLess, IN_FRAGMENT, .group = GROUP_DEPTH),
    MODE(DepthUnchanged, IN_FRAGMENT, .group = GROUP_DEPTH),
    MODE(LocalSize, IN_WORKGROUP, .operand_count = 3),
    MODE(InputPoints, IN_GEOMETRY, .group = GROUP_INPUT, .sizes_arrays = IN_GEOMETRY),
    MODE(InputLines, IN_GEOMETRY, .group = GROUP_INPUT, .sizes_arrays = IN_GEOMETRY),
    MODE(InputLinesAdjacency, IN_GEOMETRY, .group = GROUP_INPUT, .sizes_arrays = IN_GEOMETRY),
    MODE(Triangles, IN_GEOMETRY | IN_TESSELLATION, .group = GROUP_INPUT, .sizes_arrays = IN_GEOMETRY),
    MODE(InputTrianglesAdjacency, IN_GEOMETRY, .group = GROUP_INPUT, .sizes_arrays = IN_GEOMETRY),
    MODE(Quads, IN_TESSELLATION, .group = GROUP_INPUT),
    MODE(Isolines, IN_TESSELLATION, .group = GROUP_INPUT),
    MODE(OutputVertices, IN_GEOMETRY | IN_TESSELLATION | IN_MESH, .operand_count = 1,
         .sizes_arrays = IN_CONTROL | IN_MESH),
    MODE(OutputPrimitivesEXT, IN_MESH, .operand_count = 1, .sizes_arrays = IN_MESH),
    MODE(OutputPoints, IN_GEOMETRY | IN_MESH, .group = GROUP_OUTPUT, .sizes_arrays = IN_MESH),
    MODE(OutputLineStrip, IN_GEOMETRY, .group = GROUP_OUTPUT),
    MODE(OutputTriangleStrip, IN_GEOMETRY, .group = GROUP_OUTPUT),
    MODE(OutputLinesEXT, IN_MESH, .group = GROUP_OUTPUT, .sizes_arrays = IN_MESH),
    MODE(OutputTrianglesEXT, IN_MESH, .group = GROUP_OUTPUT, .sizes_arrays = IN_MESH),
    MODE(SubgroupUniformControlFlowKHR, IN_ANY_STAGE, .need = NEEDS_UNIFORM_CONTROL_FLOW),
    MODE(MaximallyReconvergesKHR, IN_ANY_STAGE, .need = NEEDS_MAXIMAL_RECONVERGENCE),
    MODE(PostDepthCoverage, IN_FRAGMENT, .need = SpvCapabilitySampleMaskPostDepthCoverage),
    MODE(StencilRefReplacingEXT, IN_FRAGMENT, .need = SpvCapabilityStencilExportEXT),
    MODE(DenormPreserve, IN_ANY_STAGE, .group = GROUP_DENORMS, .operand_count = 1,
         .need = SpvCapabilityDenormPreserve),
    MODE(DenormFlushToZero, IN_ANY_STAGE, .group = GROUP_DENORMS, .operand_count = 1,
         .need = SpvCapabilityDenormFlushToZero),
    MODE(SignedZeroInfNanPreserve, IN_ANY_STAGE, .group = GROUP_PRESERVE, .operand_count = 1,
         .need = SpvCapabilitySignedZeroInfNanPreserve),
    MODE(RoundingModeRTE, IN_ANY_STAGE, .group = GROUP_ROUNDING, .operand_count = 1,
         .need = SpvCapabilityRoundingModeRTE),
    MODE(RoundingModeRTZ, IN_ANY_STAGE, .group = GROUP_ROUNDING, .operand_count = 1,
         .need = SpvCapabilityRoundingModeRTZ),
    MODE(DerivativeGroupQuadsNV, IN_COMPUTE, .group = GROUP_DERIVATIVES,
         .need = SpvCapabilityComputeDerivativeGroupQuadsNV),
    MODE(DerivativeGroupLinearNV, IN_COMPUTE, .group = GROUP_DERIVATIVES,
         .need = SpvCapabilityComputeDerivativeGroupLinearNV),
    MODE(PixelInterlockOrderedEXT, IN_FRAGMENT, .group = GROUP_INTERLOCK,
         .need = SpvCapabilityFragmentShaderPixelInterlockEXT),
    MODE(PixelInterlockUnorderedEXT, IN_FRAGMENT, .group = GROUP_INTERLOCK,
         .need = SpvCapabilityFragmentShaderPixelInterlockEXT),
    MODE(SampleInterlockOrderedEXT, IN_FRAGMENT, .group = GROUP_INTERLOCK,
         .need = SpvCapabilityFragmentShaderSampleInterlockEXT),
    MODE(SampleInterlockUnorderedEXT, IN_FRAGMENT, .group = GROUP_INTERLOCK,
         .need = SpvCapabilityFragmentShaderSampleInterlockEXT),
};
#undef MODE

static const ModeFacts *facts_of_mode(uint32_t mode) {
    for (size_t i = 0; i < COUNT_OF(mode_facts); i++)
        if (mode_facts[i].mode == mode)
            return &mode_facts[i];
    return NULL;
}

static bool is_mode_of(const Module *m, Ref ref, Ref function) {
    return op_is_mode(ir_op(m, ref)) && mode_function(ir_at(m, ref)) == function;
}

Ref hn_builder_find_mode(hone_builder *b, uint32_t mode) {
    const Module *m = b->m;
    Ref function = entry_point_function(ir_at(m, hn_builder_entry(b)));
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (is_mode_of(m, m->globals.items[i], function) && mode_kind(ir_at(m, m->globals.items[i])) == mode)
            return m->globals.items[i];
    return NO_REF;
}

// The entry point's mode that the new one would contradict, or repeat.
static Ref find_rival_mode(hone_builder *b, const ModeFacts *facts, const uint32_t *operands) {
    const Module *m = b->m;
    if (facts->group == GROUP_OF_ONE)
        return hn_builder_find_mode(b, facts->mode);
    Ref function = entry_point_function(ir_at(m, hn_builder_entry(b)));
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        const ModeFacts *other =
            is_mode_of(m, ref, function) ? facts_of_mode(mode_kind(ir_at(m, ref))) : NULL;
        if (other && other->group == facts->group &&
            (facts->group < GROUP_DENORMS || *mode_numbers(ir_at(m, ref)) == *operands))
            return ref;
    }
    return NO_REF;
}

// Lengths

static uint32_t count_in_mode(hone_builder *b, uint32_t mode) {
    Ref found = hn_builder_find_mode(b, mode);
    return found ? *mode_numbers(ir_at(b->m, found)) : 0;
}

static uint32_t vertices_of_input_primitive(hone_builder *b) {
    static const uint8_t counts[] = {[SpvExecutionModeInputPoints] = 1,
                                     [SpvExecutionModeInputLines] = 2,
                                     [SpvExecutionModeTriangles] = 3,
                                     [SpvExecutionModeInputLinesAdjacency] = 4,
                                     [SpvExecutionModeInputTrianglesAdjacency] = 6};
    for (uint32_t mode = SpvExecutionModeInputPoints; mode < COUNT_OF(counts); mode++)
        if (hn_builder_find_mode(b, mode))
            return counts[mode];
    return 0;
}

uint32_t hn_builder_array_length(hone_builder *b, uint32_t storage_class, bool is_per_primitive) {
    enum { MAX_PATCH_VERTICES = 32 };
    unsigned stage = hn_builder_stages(b);
    if (storage_class == SpvStorageClassInput)
        return stage & IN_TESSELLATION ? MAX_PATCH_VERTICES
               : stage & IN_GEOMETRY   ? vertices_of_input_primitive(b)
                                       : 0;
    if (!(stage & (IN_CONTROL | IN_MESH)))
        return 0;
    return count_in_mode(b, is_per_primitive ? SpvExecutionModeOutputPrimitivesEXT
                                             : SpvExecutionModeOutputVertices);
}

static bool relies_on_lengths(hone_builder *b) {
    const Module *m = b->m;
    uint32_t sized_class = hn_builder_stages(b) & IN_GEOMETRY ? SpvStorageClassInput : SpvStorageClassOutput;
    for (Ref ref = 1; ref < m->inst_count; ref++)
        if (ir_op(m, ref) == SpvOpSetMeshOutputsEXT ||
            (ir_op(m, ref) == SpvOpVariable && ir_storage_class(m, ref) == sized_class &&
             type_is_array(m, ir_pointee(m, ref))))
            return true;
    return false;
}

// Workgroups

Ref hn_workgroup_size_constant(const Module *m) {
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (is_any_constant(m, m->globals.items[i]) && is_workgroup_size(m, m->globals.items[i]))
            return m->globals.items[i];
    return NO_REF;
}

void hn_builder_check_workgroup(hone_builder *b) {
    hone_entry_info entry = hone_entry_info_of(b->m, hn_builder_entry(b));
    uint32_t x = entry.workgroup_size[0], y = entry.workgroup_size[1], z = entry.workgroup_size[2];
    if (!x || !y || !z || (uint64_t)x * y > UINT32_MAX / z)
        hn_misuse(b, "a workgroup cannot be empty, or have 2^32 invocations");
    if (hn_builder_find_mode(b, SpvExecutionModeDerivativeGroupQuadsNV) && (x | y) % 2)
        hn_misuse(b, "derivatives in quads need a workgroup of even width and height");
    if (hn_builder_find_mode(b, SpvExecutionModeDerivativeGroupLinearNV) && x * y * z % 4)
        hn_misuse(b, "linear derivatives need a multiple of four invocations");
}

// Float controls

// What has been built so far loses the permissions too.
static void preserve_special_floats(hone_builder *b, uint32_t bits) {
    Module *m = b->m;
    if (m->floats.has_default_mode)
        hn_misuse(b, "the module says with FPFastMathDefault what is preserved");
    enum { SPECIAL_FLOATS = FLAG_NNAN | FLAG_NINF | FLAG_NSZ };
    m->floats.defaults[float_width_index(bits)] &= (uint16_t)~SPECIAL_FLOATS;
    m->floats.defaults_are_unclear |= !b->sole_entry;
    for (Ref ref = 1; ref < m->inst_count; ref++)
        if (op_is_alu(ir_op(m, ref)))
            ir_at(m, ref)->flags &= hn_default_permissions(m, ref) | ~(unsigned)SPECIAL_FLOATS;
    memset(b->precedents, 0, sizeof b->precedents);
}

static void set_float_control(hone_builder *b, const ModeFacts *facts, uint32_t bits) {
    FloatControls *floats = &b->m->floats;
    if (!base_type_has_width(BASE_FLOAT, bits))
        hn_misuse(b, "no float has %u bits", (unsigned)bits);
    if (facts->group == GROUP_PRESERVE) {
        preserve_special_floats(b, bits);
        return;
    }
    uint8_t *widths = facts->group == GROUP_DENORMS ? &floats->flush_to_zero : &floats->round_to_zero;
    if (facts->mode == SpvExecutionModeDenormFlushToZero || facts->mode == SpvExecutionModeRoundingModeRTZ)
        *widths |= (uint8_t)bits;
    else if (b->sole_entry)
        *widths &= (uint8_t)~bits;
    if (!b->sole_entry)
        floats->disputed |= *widths & bits;
}

// Setting one

static const ModeFacts *checked_mode(hone_builder *b, uint32_t mode, const uint32_t *operands, size_t count) {
    const ModeFacts *facts = facts_of_mode(mode);
    if (!facts)
        hn_misuse(b, "%u is not a hone_mode", (unsigned)mode);
    hn_builder_require_stage(b, facts->stages, mode == SpvExecutionModeLocalSize ? "LocalSize" : "that mode");
    if (count != facts->operand_count || (count && !operands))
        hn_misuse(b, "that mode takes %u operand%s", facts->operand_count,
                  facts->operand_count == 1 ? "" : "s");
    if (count == 1 && !*operands)
        hn_misuse(b, "that mode's operand cannot be 0");
    if (mode == SpvExecutionModeLocalSize &&
        (hn_workgroup_size_constant(b->m) || hn_builder_find_mode(b, SpvExecutionModeLocalSizeId)))
        hn_misuse(b, "the module's WorkgroupSize constant decides the size");
    return facts;
}

void hn_builder_set_mode(hone_builder *b, uint32_t mode, const uint32_t *operands, size_t count) {
    Module *m = b->m;
    const ModeFacts *facts = checked_mode(b, mode, operands, count);
    hn_builder_require(b, facts->need);
    if (facts->group >= GROUP_DENORMS && count)
        set_float_control(b, facts, *operands);
    Ref rival = find_rival_mode(b, facts, operands);
    if (!rival) {
        hn_declare_mode(m, entry_point_function(ir_at(m, hn_builder_entry(b))), mode, operands, count);
    } else {
        bool differs = mode_kind(ir_at(m, rival)) != mode;
        ir_literals(m, rival)[MODE_KIND] = mode;
        for (size_t i = 0; i < count; i++) {
            differs |= mode_numbers(ir_at(m, rival))[i] != operands[i];
            mode_numbers(ir_at(m, rival))[i] = operands[i];
        }
        if (differs && hn_builder_stages(b) & facts->sizes_arrays && relies_on_lengths(b))
            hn_misuse(b, "that mode must be set before the arrays and counts that it bounds");
    }
    if (mode == SpvExecutionModeLocalSize || facts->group == GROUP_DERIVATIVES)
        hn_builder_check_workgroup(b);
    if (mode == SpvExecutionModePostDepthCoverage)
        hn_builder_set_mode(b, SpvExecutionModeEarlyFragmentTests, NULL, 0);
}

void hone_set_mode(hone_builder *b, hone_mode mode, const uint32_t *operands, size_t count) {
    BUILD_CALL(b, );
    hn_builder_set_mode(b, mode, operands, count);
}

void hone_set_workgroup_size(hone_builder *b, uint32_t x, uint32_t y, uint32_t z) {
    BUILD_CALL(b, );
    hn_builder_set_mode(b, SpvExecutionModeLocalSize, REFS(x, y, z));
}
