// A new module for each stage, which stage the cursor is in, and the capabilities and extensions that the
// builder can declare.
#include "api/builder/builder.h"
#include "base/text.h"
#include "opt/rules/user_rules.h"

// In the order of the IN_ bits.
static const struct StageFacts {
    uint16_t model, capability;
    char name[24];
} stage_facts[] = {
    {SpvExecutionModelVertex, SpvCapabilityShader, "vertex"},
    {SpvExecutionModelTessellationControl, SpvCapabilityTessellation, "tessellation control"},
    {SpvExecutionModelTessellationEvaluation, SpvCapabilityTessellation, "tessellation evaluation"},
    {SpvExecutionModelGeometry, SpvCapabilityGeometry, "geometry"},
    {SpvExecutionModelFragment, SpvCapabilityShader, "fragment"},
    {SpvExecutionModelGLCompute, SpvCapabilityShader, "compute"},
    {SpvExecutionModelTaskEXT, SpvCapabilityMeshShadingEXT, "task"},
    {SpvExecutionModelMeshEXT, SpvCapabilityMeshShadingEXT, "mesh"},
    {SpvExecutionModelRayGenerationKHR, SpvCapabilityRayTracingKHR, "ray generation"},
    {SpvExecutionModelIntersectionKHR, SpvCapabilityRayTracingKHR, "intersection"},
    {SpvExecutionModelAnyHitKHR, SpvCapabilityRayTracingKHR, "any-hit"},
    {SpvExecutionModelClosestHitKHR, SpvCapabilityRayTracingKHR, "closest-hit"},
    {SpvExecutionModelMissKHR, SpvCapabilityRayTracingKHR, "miss"},
    {SpvExecutionModelCallableKHR, SpvCapabilityRayTracingKHR, "callable"},
};

static unsigned stage_index(uint32_t model) {
    unsigned index = 0;
    while (index < COUNT_OF(stage_facts) && stage_facts[index].model != model)
        index++;
    return index;
}

// Capabilities and extensions

enum { NEVER_CORE = 0xFF };

// A capability that is not here needs no extension.
static const struct ExtensionFacts {
    uint16_t first_need, last_need;
    uint8_t core_since; // SPIR-V's minor version
    const char *name;
} extension_facts[] = {
    {NEEDS_STORAGE_BUFFER_CLASS, NEEDS_STORAGE_BUFFER_CLASS, 3, "SPV_KHR_storage_buffer_storage_class"},
    {NEEDS_TERMINATE_INVOCATION, NEEDS_TERMINATE_INVOCATION, 6, "SPV_KHR_terminate_invocation"},
    {NEEDS_HELPER_QUERY, NEEDS_HELPER_QUERY, NEVER_CORE, "SPV_EXT_demote_to_helper_invocation"},
    {NEEDS_UNIFORM_CONTROL_FLOW, NEEDS_UNIFORM_CONTROL_FLOW, NEVER_CORE,
     "SPV_KHR_subgroup_uniform_control_flow"},
    {NEEDS_MAXIMAL_RECONVERGENCE, NEEDS_MAXIMAL_RECONVERGENCE, NEVER_CORE, "SPV_KHR_maximal_reconvergence"},
#define FROM(first, last) SpvCapability##first, SpvCapability##last
#define ONLY(capability) FROM(capability, capability)
    {ONLY(FragmentShadingRateKHR), NEVER_CORE, "SPV_KHR_fragment_shading_rate"},
    {ONLY(DrawParameters), 3, "SPV_KHR_shader_draw_parameters"},
    {FROM(StorageBuffer16BitAccess, StorageInputOutput16), 3, "SPV_KHR_16bit_storage"},
    {ONLY(DeviceGroup), 3, "SPV_KHR_device_group"},
    {ONLY(MultiView), 3, "SPV_KHR_multiview"},
    {ONLY(SampleMaskPostDepthCoverage), NEVER_CORE, "SPV_KHR_post_depth_coverage"},
    {FROM(StorageBuffer8BitAccess, StoragePushConstant8), 5, "SPV_KHR_8bit_storage"},
    {FROM(DenormPreserve, RoundingModeRTZ), 4, "SPV_KHR_float_controls"},
    {ONLY(RayTracingKHR), NEVER_CORE, "SPV_KHR_ray_tracing"},
    {ONLY(StencilExportEXT), NEVER_CORE, "SPV_EXT_shader_stencil_export"},
    {ONLY(Int64ImageEXT), NEVER_CORE, "SPV_EXT_shader_image_int64"},
    {ONLY(ShaderViewportIndexLayerEXT), NEVER_CORE, "SPV_EXT_shader_viewport_index_layer"},
    {ONLY(FragmentFullyCoveredEXT), NEVER_CORE, "SPV_EXT_fragment_fully_covered"},
    {ONLY(MeshShadingEXT), NEVER_CORE, "SPV_EXT_mesh_shader"},
    {ONLY(FragmentBarycentricKHR), NEVER_CORE, "SPV_KHR_fragment_shader_barycentric"},
    {ONLY(ComputeDerivativeGroupQuadsNV), NEVER_CORE, "SPV_NV_compute_shader_derivatives"},
    {ONLY(ComputeDerivativeGroupLinearNV), NEVER_CORE, "SPV_NV_compute_shader_derivatives"},
    {ONLY(FragmentDensityEXT), NEVER_CORE, "SPV_EXT_fragment_invocation_density"},
    {FROM(ShaderNonUniform, StorageTexelBufferArrayNonUniformIndexing), 5, "SPV_EXT_descriptor_indexing"},
    {ONLY(RayTracingPositionFetchKHR), NEVER_CORE, "SPV_KHR_ray_tracing_position_fetch"},
    {ONLY(FragmentShaderSampleInterlockEXT), NEVER_CORE, "SPV_EXT_fragment_shader_interlock"},
    {ONLY(FragmentShaderPixelInterlockEXT), NEVER_CORE, "SPV_EXT_fragment_shader_interlock"},
    {ONLY(DemoteToHelperInvocation), 6, "SPV_EXT_demote_to_helper_invocation"},
    {FROM(AtomicFloat32MinMaxEXT, AtomicFloat16MinMaxEXT), NEVER_CORE, "SPV_EXT_shader_atomic_float_min_max"},
    {ONLY(RayCullMaskKHR), NEVER_CORE, "SPV_KHR_ray_cull_mask"},
    {ONLY(GroupNonUniformRotateKHR), NEVER_CORE, "SPV_KHR_subgroup_rotate"},
    {FROM(AtomicFloat32AddEXT, AtomicFloat64AddEXT), NEVER_CORE, "SPV_EXT_shader_atomic_float_add"},
    {ONLY(AtomicFloat16AddEXT), NEVER_CORE, "SPV_EXT_shader_atomic_float_add"},
    {ONLY(AtomicFloat16AddEXT), NEVER_CORE, "SPV_EXT_shader_atomic_float16_add"},
#undef ONLY
#undef FROM
};

// A capability that the module has already has whichever extension its author chose.
static void declare_need(Module *m, uint32_t need) {
    if (need < NEEDS_STORAGE_BUFFER_CLASS) {
        uint32_t count_before = m->globals.count;
        hn_require_capability(m, need);
        if (m->globals.count == count_before)
            return;
    }
    for (size_t i = 0; i < COUNT_OF(extension_facts); i++) {
        const struct ExtensionFacts *facts = &extension_facts[i];
        if (need >= facts->first_need && need <= facts->last_need &&
            spirv_minor_version(m->version) < facts->core_since)
            hn_require_extension(m, facts->name);
    }
}

void hn_builder_require(hone_builder *b, uint32_t need) {
    if (need >= SpvCapabilityGroupNonUniform && need <= SpvCapabilityGroupNonUniformQuad) {
        hn_builder_require_version(b, SPIRV_1_3, "working with subgroups");
        declare_need(b->m, SpvCapabilityGroupNonUniform);
    }
    if (need == NEEDS_HELPER_QUERY)
        declare_need(b->m, SpvCapabilityDemoteToHelperInvocation);
    if (need != NEEDS_NOTHING)
        declare_need(b->m, need);
}

void hn_builder_require_version(hone_builder *b, uint32_t version, const char *what) {
    if (b->m->version < version)
        hn_misuse(b, "%s needs SPIR-V 1.%u, and the module is in 1.%u", what, spirv_minor_version(version),
                  spirv_minor_version(b->m->version));
}

void hn_builder_raise_to_1_4(hone_builder *b) {
    Module *m = b->m;
    if (m->version >= SPIRV_1_4)
        return;
    // SPIR-V 1.4 has no BufferBlock.
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (!b->sole_entry || ir_is_decorated(m, m->globals.items[i], SpvDecorationBufferBlock))
            hn_builder_require_version(b, SPIRV_1_4, "that");
    m->version = SPIRV_1_4; // and hone_builder_finish lists the variables that the code uses
}

static bool is_foreign_extension(const char *name) {
    for (size_t i = 0; i < COUNT_OF(extension_facts); i++)
        if (strcmp(name, extension_facts[i].name) == 0)
            return false;
    return true;
}

bool hn_uses_foreign_extension(const Module *m) {
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (ir_op(m, m->globals.items[i]) == SpvOpExtension &&
            is_foreign_extension(ir_string(m, m->globals.items[i])))
            return true;
    return hn_has_capability(m, SpvCapabilityPhysicalStorageBufferAddresses) ||
           hn_has_capability(m, SpvCapabilityDotProduct) ||
           hn_has_capability(m, SpvCapabilityVariablePointers) ||
           hn_has_capability(m, SpvCapabilityVariablePointersStorageBuffer);
}

// The cursor's stage

static Ref find_entry_of_cursor(hone_builder *b) {
    if (b->sole_entry)
        return b->sole_entry;
    const Module *m = b->m;
    Ref function = hn_builder_function(b), entry = NO_REF;
    unsigned count = 0;
    FOR_EACH_ENTRY_POINT(m, ref)
    if (entry_point_function(ir_at(m, ref)) == function)
        entry = count++ ? NO_REF : ref;
    return entry;
}

Ref hn_builder_entry(hone_builder *b) {
    Ref entry = find_entry_of_cursor(b);
    if (!entry)
        hn_misuse(b, "the cursor's function must be that of one entry point");
    return entry;
}

unsigned hn_builder_stages(hone_builder *b) {
    const Module *m = b->m;
    Ref entry = find_entry_of_cursor(b);
    if (entry)
        return 1U << stage_index(entry_point_model(ir_at(m, entry)));
    unsigned stages = 0;
    FOR_EACH_ENTRY_POINT(m, each)
    stages |= 1U << stage_index(entry_point_model(ir_at(m, each)));
    return stages ? stages : IN_ANY_STAGE;
}

void hn_builder_require_stage(hone_builder *b, unsigned stages, const char *what) {
    if (hn_builder_stages(b) & stages)
        return;
    Text names = {.arena = &b->arena};
    stages &= ~(unsigned)IN_OTHER_STAGE;
    for (unsigned index = 0; stages; index++, stages >>= 1)
        if (stages & 1)
            hn_text_printf(&names, "%s%s",
                           !names.chars.count ? ""
                           : stages == 1      ? " or "
                                              : ", ",
                           stage_facts[index].name);
    hn_misuse(b, "%s is only for a%s %s shader", what, strchr("ai", *text_string(&names)) ? "n" : "",
              text_string(&names));
}

void hn_builder_require_neighbours(hone_builder *b, const char *what) {
    if (hn_builder_stages(b) & IN_FRAGMENT ||
        hn_has_capability(b->m, SpvCapabilityComputeDerivativeGroupQuadsNV) ||
        hn_has_capability(b->m, SpvCapabilityComputeDerivativeGroupLinearNV))
        return;
    hn_builder_require_stage(b, IN_FRAGMENT, what);
}

// A new module

// What a stage cannot do without. A mode has as many operands as are not 0.
static const struct FirstMode {
    uint16_t stages, mode;
    uint8_t operands[3];
} first_modes[] = {
    {IN_WORKGROUP, SpvExecutionModeLocalSize, {1, 1, 1}},
    {IN_FRAGMENT, SpvExecutionModeOriginUpperLeft, {0}},
    {IN_CONTROL | IN_GEOMETRY | IN_MESH, SpvExecutionModeOutputVertices, {3}},
    {IN_EVALUATION | IN_GEOMETRY, SpvExecutionModeTriangles, {0}},
    {IN_EVALUATION, SpvExecutionModeSpacingEqual, {0}},
    {IN_EVALUATION, SpvExecutionModeVertexOrderCcw, {0}},
    {IN_GEOMETRY, SpvExecutionModeInvocations, {1}},
    {IN_GEOMETRY, SpvExecutionModeOutputTriangleStrip, {0}},
    {IN_MESH, SpvExecutionModeOutputPrimitivesEXT, {1}},
    {IN_MESH, SpvExecutionModeOutputTrianglesEXT, {0}},
};

// `function` may be NO_REF.
static void declare_setting(Module *m, unsigned op, Ref function, const uint32_t *literals, size_t count) {
    Ref ref = hn_ir_new(m, op, NO_REF, function != NO_REF, count);
    if (function)
        ir_at(m, ref)->args[MODE_FUNCTION] = function;
    memcpy(ir_literals(m, ref), literals, count * sizeof *literals);
    ir_at(m, ref)->flags = FLAG_PINNED;
    hn_ir_declare(m, ref);
}

void hn_declare_mode(Module *m, Ref function, uint32_t mode, const uint32_t *operands, size_t count) {
    uint32_t literals[4] = {[MODE_KIND] = mode};
    for (size_t i = 0; i < count; i++)
        literals[MODE_NUMBERS + i] = operands[i];
    declare_setting(m, SpvOpExecutionMode, function, literals, MODE_NUMBERS + count);
}

static void declare_main(Module *m, hone_stage stage) {
    Ref nothing = hn_ir_intern(m, SpvOpTypeVoid, NO_REF, NULL, 0, NULL, 0);
    Ref function = hn_ir_function(m, hn_ir_intern(m, SpvOpTypeFunction, NO_REF, &nothing, 1, NULL, 0));
    hn_ir_exit(m, head_end(m, function), NULL, 0);
    uint32_t entry[3] = {[ENTRY_POINT_MODEL] = stage};
    memcpy(entry + ENTRY_POINT_NAME, "main", sizeof "main");
    declare_setting(m, SpvOpEntryPoint, function, entry, COUNT_OF(entry));
    unsigned stage_bit = 1U << stage_index(stage);
    for (const struct FirstMode *first = first_modes; first < first_modes + COUNT_OF(first_modes); first++) {
        uint32_t operands[COUNT_OF(first->operands)], count = 0;
        if (!(first->stages & stage_bit))
            continue;
        for (; count < COUNT_OF(operands) && first->operands[count]; count++)
            operands[count] = first->operands[count];
        hn_declare_mode(m, function, first->mode, operands, count);
    }
}

typedef struct Creation {
    hone_stage stage;
    hone_options options;
    Module *m, **destination;
} Creation;

static void create_module(Failure *failure, void *context) {
    Creation *creation = context;
    unsigned index = stage_index(creation->stage);
    if (!creation->destination)
        hn_fail(failure, HONE_ERROR_USAGE, "hone_module_create: the place for the result is NULL");
    if (index == COUNT_OF(stage_facts))
        hn_fail(failure, HONE_ERROR_USAGE, "hone_module_create: %d is not a hone_stage",
                (int)creation->stage);
    if (creation->options.size < offsetof(hone_options, user) + sizeof(void *))
        hn_fail(failure, HONE_ERROR_USAGE, "the options' size is not set; start from HONE_OPTIONS_INIT");
    hn_module_create(failure, &creation->options.allocator, &creation->m);
    Module *m = creation->m;
    m->rules = creation->options.rules;
    m->ops = rules_ops(m->rules);
    m->version = 1U << index & (IN_TASK | IN_MESH | IN_RAY) ? SPIRV_1_4 : SPIRV_1_3;
    m->int_widths = m->float_widths = 32;
    hn_require_capability(m, SpvCapabilityShader);
    declare_need(m, stage_facts[index].capability);
    declare_setting(m, SpvOpMemoryModel, NO_REF, REFS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));
    declare_main(m, creation->stage);
}

hone_status hone_module_create(hone_stage stage, const hone_options *options, hone_module **module,
                               hone_message *message) {
    Creation creation = {stage, HONE_OPTIONS_INIT, NULL, module};
    if (options)
        memcpy(&creation.options, options, MAX(MIN(options->size, sizeof *options), sizeof options->size));
    hone_status status = hn_try(create_module, &creation, message);
    if (status != HONE_OK)
        hn_module_destroy(creation.m);
    if (module)
        *module = status == HONE_OK ? creation.m : NULL;
    return status;
}
