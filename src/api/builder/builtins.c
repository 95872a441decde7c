// The builder's built-in variables: those of Vulkan and of its KHR and EXT extensions.
#include "api/builder/builder.h"

typedef enum BuiltinType {
    A_BOOL,
    AN_INT,
    A_UINT,
    A_FLOAT,
    AN_IVEC2,
    A_UVEC2,
    A_UVEC3,
    A_UVEC4,
    A_VEC2,
    A_VEC3,
    A_VEC4,
    A_TRANSFORM, // four columns of three
} BuiltinType;

static const Shape builtin_shapes[] = {
    [A_BOOL] = {BASE_BOOL, 1, 1},    [AN_INT] = {BASE_INT, 32, 1},   [A_UINT] = {BASE_UINT, 32, 1},
    [A_FLOAT] = {BASE_FLOAT, 32, 1}, [AN_IVEC2] = {BASE_INT, 32, 2}, [A_UVEC2] = {BASE_UINT, 32, 2},
    [A_UVEC3] = {BASE_UINT, 32, 3},  [A_UVEC4] = {BASE_UINT, 32, 4}, [A_VEC2] = {BASE_FLOAT, 32, 2},
    [A_VEC3] = {BASE_FLOAT, 32, 3},  [A_VEC4] = {BASE_FLOAT, 32, 4}, [A_TRANSFORM] = {BASE_FLOAT, 32, 3},
};

// In a stage that sees many vertices or primitives at once, a built-in may be an array with an element for
// each.
typedef enum Frequency { PER_INVOCATION, PER_VERTEX, PER_PRIMITIVE, PER_PATCH } Frequency;

enum { ANY_LENGTH = 0xFF };

// A built-in has a row for each capability that some of its stages need.
typedef struct BuiltinFacts {
    uint16_t name;
    uint8_t type, frequency, length;
    uint16_t input, output; // in these stages
    uint16_t need, mode;    // `mode` is one that it needs, or 0
} BuiltinFacts;

enum {
    READS_VERTICES = IN_TESSELLATION | IN_GEOMETRY,
    WRITES_VERTICES = IN_LAST_VERTEX | IN_CONTROL | IN_MESH,
    HAS_RAY = IN_HIT | IN_MISS,
};

#define BUILTIN(id, kind, ...)                                                                               \
    { .name = SpvBuiltIn##id, .type = (kind), __VA_ARGS__ }
#define NEEDS(capability) .need = SpvCapability##capability
static const BuiltinFacts builtin_facts[] = {
    BUILTIN(Position, A_VEC4, .frequency = PER_VERTEX, .input = READS_VERTICES, .output = WRITES_VERTICES),
    BUILTIN(PointSize, A_FLOAT, .output = IN_VERTEX | IN_MESH, .frequency = PER_VERTEX),
    BUILTIN(PointSize, A_FLOAT, .input = IN_TESSELLATION, .output = IN_TESSELLATION, .frequency = PER_VERTEX,
            NEEDS(TessellationPointSize)),
    BUILTIN(PointSize, A_FLOAT, .input = IN_GEOMETRY, .output = IN_GEOMETRY, .frequency = PER_VERTEX,
            NEEDS(GeometryPointSize)),
    BUILTIN(ClipDistance, A_FLOAT, .length = ANY_LENGTH, .frequency = PER_VERTEX,
            .input = READS_VERTICES | IN_FRAGMENT, .output = WRITES_VERTICES, NEEDS(ClipDistance)),
    BUILTIN(CullDistance, A_FLOAT, .length = ANY_LENGTH, .frequency = PER_VERTEX,
            .input = READS_VERTICES | IN_FRAGMENT, .output = WRITES_VERTICES, NEEDS(CullDistance)),
    BUILTIN(VertexIndex, AN_INT, .input = IN_VERTEX),
    BUILTIN(InstanceIndex, AN_INT, .input = IN_VERTEX),
    BUILTIN(BaseVertex, AN_INT, .input = IN_VERTEX, NEEDS(DrawParameters)),
    BUILTIN(BaseInstance, AN_INT, .input = IN_VERTEX, NEEDS(DrawParameters)),
    BUILTIN(DrawIndex, AN_INT, .input = IN_VERTEX | IN_TASK | IN_MESH, NEEDS(DrawParameters)),
    BUILTIN(DeviceIndex, AN_INT, .input = IN_ANY_STAGE, NEEDS(DeviceGroup)),
    BUILTIN(ViewIndex, AN_INT, .input = IN_RASTER | IN_MESH, NEEDS(MultiView)),

    BUILTIN(PrimitiveId, AN_INT, .input = READS_VERTICES | IN_HIT, .output = IN_GEOMETRY),
    BUILTIN(PrimitiveId, AN_INT, .input = IN_FRAGMENT, NEEDS(Geometry)),
    BUILTIN(PrimitiveId, AN_INT, .output = IN_MESH, .frequency = PER_PRIMITIVE),
    BUILTIN(Layer, AN_INT, .input = IN_FRAGMENT, .output = IN_GEOMETRY, NEEDS(Geometry)),
    BUILTIN(Layer, AN_INT, .output = IN_VERTEX | IN_EVALUATION, NEEDS(ShaderViewportIndexLayerEXT)),
    BUILTIN(Layer, AN_INT, .output = IN_MESH, .frequency = PER_PRIMITIVE),
    BUILTIN(ViewportIndex, AN_INT, .input = IN_FRAGMENT, .output = IN_GEOMETRY, NEEDS(MultiViewport)),
    BUILTIN(ViewportIndex, AN_INT, .output = IN_VERTEX | IN_EVALUATION, NEEDS(ShaderViewportIndexLayerEXT)),
    BUILTIN(ViewportIndex, AN_INT, .output = IN_MESH, .frequency = PER_PRIMITIVE),
    BUILTIN(PrimitiveShadingRateKHR, AN_INT, .output = IN_VERTEX | IN_GEOMETRY,
            NEEDS(FragmentShadingRateKHR)),
    BUILTIN(PrimitiveShadingRateKHR, AN_INT, .output = IN_MESH, .frequency = PER_PRIMITIVE,
            NEEDS(FragmentShadingRateKHR)),
    BUILTIN(CullPrimitiveEXT, A_BOOL, .output = IN_MESH, .frequency = PER_PRIMITIVE),
    BUILTIN(PrimitivePointIndicesEXT, A_UINT, .output = IN_MESH, .frequency = PER_PRIMITIVE,
            .mode = SpvExecutionModeOutputPoints),
    BUILTIN(PrimitiveLineIndicesEXT, A_UVEC2, .output = IN_MESH, .frequency = PER_PRIMITIVE,
            .mode = SpvExecutionModeOutputLinesEXT),
    BUILTIN(PrimitiveTriangleIndicesEXT, A_UVEC3, .output = IN_MESH, .frequency = PER_PRIMITIVE,
            .mode = SpvExecutionModeOutputTrianglesEXT),

    BUILTIN(InvocationId, AN_INT, .input = IN_CONTROL | IN_GEOMETRY),
    BUILTIN(PatchVertices, AN_INT, .input = IN_TESSELLATION),
    BUILTIN(TessCoord, A_VEC3, .input = IN_EVALUATION),
    BUILTIN(TessLevelOuter, A_FLOAT, .length = 4, .frequency = PER_PATCH, .input = IN_EVALUATION,
            .output = IN_CONTROL),
    BUILTIN(TessLevelInner, A_FLOAT, .length = 2, .frequency = PER_PATCH, .input = IN_EVALUATION,
            .output = IN_CONTROL),

    BUILTIN(FragCoord, A_VEC4, .input = IN_FRAGMENT),
    BUILTIN(PointCoord, A_VEC2, .input = IN_FRAGMENT),
    BUILTIN(FrontFacing, A_BOOL, .input = IN_FRAGMENT),
    BUILTIN(HelperInvocation, A_BOOL, .input = IN_FRAGMENT),
    BUILTIN(SampleId, AN_INT, .input = IN_FRAGMENT, NEEDS(SampleRateShading)),
    BUILTIN(SamplePosition, A_VEC2, .input = IN_FRAGMENT, NEEDS(SampleRateShading)),
    BUILTIN(SampleMask, AN_INT, .length = 1, .input = IN_FRAGMENT, .output = IN_FRAGMENT),
    BUILTIN(FragDepth, A_FLOAT, .output = IN_FRAGMENT, .mode = SpvExecutionModeDepthReplacing),
    BUILTIN(FragStencilRefEXT, AN_INT, .output = IN_FRAGMENT, .mode = SpvExecutionModeStencilRefReplacingEXT),
    BUILTIN(ShadingRateKHR, AN_INT, .input = IN_FRAGMENT, NEEDS(FragmentShadingRateKHR)),
    BUILTIN(FullyCoveredEXT, A_BOOL, .input = IN_FRAGMENT, NEEDS(FragmentFullyCoveredEXT)),
    BUILTIN(BaryCoordKHR, A_VEC3, .input = IN_FRAGMENT, NEEDS(FragmentBarycentricKHR)),
    BUILTIN(BaryCoordNoPerspKHR, A_VEC3, .input = IN_FRAGMENT, NEEDS(FragmentBarycentricKHR)),
    BUILTIN(FragSizeEXT, AN_IVEC2, .input = IN_FRAGMENT, NEEDS(FragmentDensityEXT)),
    BUILTIN(FragInvocationCountEXT, AN_INT, .input = IN_FRAGMENT, NEEDS(FragmentDensityEXT)),

    BUILTIN(NumWorkgroups, A_UVEC3, .input = IN_WORKGROUP),
    BUILTIN(WorkgroupSize, A_UVEC3, .input = IN_WORKGROUP),
    BUILTIN(WorkgroupId, A_UVEC3, .input = IN_WORKGROUP),
    BUILTIN(LocalInvocationId, A_UVEC3, .input = IN_WORKGROUP),
    BUILTIN(GlobalInvocationId, A_UVEC3, .input = IN_WORKGROUP),
    BUILTIN(LocalInvocationIndex, A_UINT, .input = IN_WORKGROUP),
    BUILTIN(NumSubgroups, A_UINT, .input = IN_WORKGROUP, NEEDS(GroupNonUniform)),
    BUILTIN(SubgroupId, A_UINT, .input = IN_WORKGROUP, NEEDS(GroupNonUniform)),
    BUILTIN(SubgroupSize, A_UINT, .input = IN_ANY_STAGE, NEEDS(GroupNonUniform)),
    BUILTIN(SubgroupLocalInvocationId, A_UINT, .input = IN_ANY_STAGE, NEEDS(GroupNonUniform)),
    BUILTIN(SubgroupEqMask, A_UVEC4, .input = IN_ANY_STAGE, NEEDS(GroupNonUniformBallot)),
    BUILTIN(SubgroupGeMask, A_UVEC4, .input = IN_ANY_STAGE, NEEDS(GroupNonUniformBallot)),
    BUILTIN(SubgroupGtMask, A_UVEC4, .input = IN_ANY_STAGE, NEEDS(GroupNonUniformBallot)),
    BUILTIN(SubgroupLeMask, A_UVEC4, .input = IN_ANY_STAGE, NEEDS(GroupNonUniformBallot)),
    BUILTIN(SubgroupLtMask, A_UVEC4, .input = IN_ANY_STAGE, NEEDS(GroupNonUniformBallot)),

    BUILTIN(LaunchIdKHR, A_UVEC3, .input = IN_RAY),
    BUILTIN(LaunchSizeKHR, A_UVEC3, .input = IN_RAY),
    BUILTIN(WorldRayOriginKHR, A_VEC3, .input = HAS_RAY),
    BUILTIN(WorldRayDirectionKHR, A_VEC3, .input = HAS_RAY),
    BUILTIN(RayTminKHR, A_FLOAT, .input = HAS_RAY),
    BUILTIN(RayTmaxKHR, A_FLOAT, .input = HAS_RAY),
    BUILTIN(IncomingRayFlagsKHR, A_UINT, .input = HAS_RAY),
    BUILTIN(CullMaskKHR, A_UINT, .input = HAS_RAY, NEEDS(RayCullMaskKHR)),
    BUILTIN(ObjectRayOriginKHR, A_VEC3, .input = IN_HIT),
    BUILTIN(ObjectRayDirectionKHR, A_VEC3, .input = IN_HIT),
    BUILTIN(InstanceId, AN_INT, .input = IN_HIT),
    BUILTIN(InstanceCustomIndexKHR, AN_INT, .input = IN_HIT),
    BUILTIN(RayGeometryIndexKHR, AN_INT, .input = IN_HIT),
    BUILTIN(ObjectToWorldKHR, A_TRANSFORM, .input = IN_HIT),
    BUILTIN(WorldToObjectKHR, A_TRANSFORM, .input = IN_HIT),
    BUILTIN(HitKindKHR, A_UINT, .input = IN_ANY_HIT | IN_CLOSEST_HIT),
    BUILTIN(HitTriangleVertexPositionsKHR, A_VEC3, .length = 3, .input = IN_ANY_HIT | IN_CLOSEST_HIT,
            NEEDS(RayTracingPositionFetchKHR)),
};
#undef NEEDS
#undef BUILTIN

// The stages in which there is such an input, or such an output. `found` is the row for the present one.
static unsigned stages_with_builtin(hone_builder *b, uint32_t name, bool is_output,
                                    const BuiltinFacts **found) {
    unsigned stage = hn_builder_stages(b), stages = 0;
    for (const BuiltinFacts *facts = builtin_facts; facts < builtin_facts + COUNT_OF(builtin_facts);
         facts++) {
        unsigned row_stages = facts->name != name ? 0 : is_output ? facts->output : facts->input;
        stages |= row_stages;
        if (row_stages & stage)
            *found = facts;
    }
    return stages;
}

// A module that was read may have it in a block, such as gl_PerVertex.
static Ref find_builtin(hone_builder *b, uint32_t storage_class, uint32_t name) {
    Module *m = b->m;
    Ref entry = hn_builder_entry(b);
    for (unsigned i = ENTRY_POINT_VARIABLES; i < ir_at(m, entry)->arg_count; i++) {
        Ref variable = ir_arg(m, entry, i);
        if (ir_storage_class(m, variable) != storage_class)
            continue;
        hone_variable_info info = hone_variable_info_of(m, variable);
        if (info.builtin == name)
            return variable;
        Ref block = type_without_arrays(m, info.type);
        for (uint32_t member = 0; ir_op(m, block) == SpvOpTypeStruct && member < hn_type_length(m, block);
             member++) {
            if (hone_member_info_of(m, block, member).builtin != name)
                continue;
            if (block != info.type)
                hn_misuse(b, "the module has it in an array of blocks, variable %u", (unsigned)variable);
            return hn_builder_member_pointer(b, variable, member);
        }
    }
    return NO_REF;
}

static Ref array_of_length(Module *m, Ref element, uint32_t length) {
    return length ? hn_ir_intern(m, SpvOpTypeArray, NO_REF, REFS(element, hn_const_uint(m, length)), NULL, 0)
                  : element;
}

static Ref builtin_type(hone_builder *b, const BuiltinFacts *facts, uint32_t storage_class, uint32_t length) {
    Module *m = b->m;
    Shape shape = builtin_shapes[facts->type];
    Ref type = hn_type_numeric(m, shape.base, shape.bits, shape.components);
    if (facts->type == A_TRANSFORM)
        type = hn_builder_matrix_type(b, type, 4);
    type = array_of_length(m, type, facts->length == ANY_LENGTH ? MAX(length, 1U) : facts->length);
    if (facts->frequency != PER_VERTEX && facts->frequency != PER_PRIMITIVE)
        return type;
    return array_of_length(m, type,
                           hn_builder_array_length(b, storage_class, facts->frequency == PER_PRIMITIVE));
}

// SPIR-V's WorkgroupSize is a constant, but hone_builtin gives a pointer: so the constant goes in a private
// variable.
static Ref workgroup_size_variable(hone_builder *b, Ref type) {
    Module *m = b->m;
    Ref constant = hn_workgroup_size_constant(m),
        size_ids = hn_builder_find_mode(b, SpvExecutionModeLocalSizeId);
    if (!constant && size_ids)
        hn_misuse(b, "the operands of the entry point's LocalSizeId are the size");
    if (!constant) {
        hone_entry_info entry = hone_entry_info_of(m, hn_builder_entry(b));
        constant = hn_ir_new(m, SpvOpConstantComposite, type, COUNT_OF(entry.workgroup_size), 0);
        for (size_t axis = 0; axis < COUNT_OF(entry.workgroup_size); axis++) {
            Ref size = hn_const_uint(m, entry.workgroup_size[axis]);
            ir_at(m, constant)->args[axis] = size;
        }
        ir_at(m, constant)->flags = FLAG_PINNED;
        hn_ir_declare(m, constant);
        hn_decorate_with_effect(m, constant, SpvDecorationBuiltIn, REFS(SpvBuiltInWorkgroupSize));
    }
    Ref variable = hn_builder_global(b, SpvStorageClassPrivate, ir_type(m, constant));
    hn_ir_resize_args(m, variable, 1)[VARIABLE_INITIALIZER] = constant;
    ir_at(m, variable)->flags |= FLAG_READ_ONLY;
    return variable;
}

// Such a built-in must be Volatile. In ray tracing an invocation may move to another subgroup, and RayTmax
// shrinks with each hit.
static bool changes_while_running(hone_builder *b, const BuiltinFacts *facts) {
    bool is_of_subgroup =
        facts->need == SpvCapabilityGroupNonUniform || facts->need == SpvCapabilityGroupNonUniformBallot;
    return (is_of_subgroup && hn_builder_stages(b) & IN_RAY & ~(unsigned)IN_ANY_HIT) ||
           (facts->name == SpvBuiltInRayTmaxKHR && hn_builder_stages(b) & IN_INTERSECTION) ||
           (facts->name == SpvBuiltInHelperInvocation && b->m->version >= SPIRV_1_6);
}

static Ref declare_builtin(hone_builder *b, const BuiltinFacts *facts, uint32_t storage_class, Ref type) {
    Module *m = b->m;
    Ref variable = hn_builder_global(b, storage_class, type);
    hn_decorate_with_effect(m, variable, SpvDecorationBuiltIn, REFS(facts->name));
    if (facts->frequency == PER_PATCH)
        hn_decorate(m, variable, NO_MEMBER, SpvDecorationPatch, NULL, 0);
    if (facts->frequency == PER_PRIMITIVE && !facts->mode)
        hn_decorate(m, variable, NO_MEMBER, SpvDecorationPerPrimitiveEXT, NULL, 0);
    if (storage_class == SpvStorageClassInput && hn_builder_stages(b) & IN_FRAGMENT &&
        hn_type_contents(b, type) & HOLDS_INTEGER)
        hn_decorate(m, variable, NO_MEMBER, SpvDecorationFlat, NULL, 0);
    if (changes_while_running(b, facts) && !b->has_memory_model)
        hn_decorate_with_effect(m, variable, SpvDecorationVolatile, NULL, 0);
    return variable;
}

static Ref build_builtin(hone_builder *b, const BuiltinFacts *facts, uint32_t storage_class,
                         uint32_t length) {
    const Module *m = b->m;
    if (length && facts->length != ANY_LENGTH)
        hn_misuse(b, "only clip and cull distances take a length");
    hn_builder_require(b, facts->need);
    if (facts->mode && facts->frequency == PER_PRIMITIVE && !hn_builder_find_mode(b, facts->mode))
        hn_misuse(b, "those indices are not for the kind of primitive that the mode says");
    if (facts->mode)
        hn_builder_set_mode(b, facts->mode, NULL, 0);
    Ref type = builtin_type(b, facts, storage_class, length);
    if (facts->name == SpvBuiltInWorkgroupSize)
        return workgroup_size_variable(b, type);
    Ref pointer = find_builtin(b, storage_class, facts->name);
    if (!pointer)
        return declare_builtin(b, facts, storage_class, type);
    Ref distances = ir_pointee(m, pointer);
    while (length && type_is_array(m, type_element(m, distances)))
        distances = type_element(m, distances);
    if (length && hn_type_length(m, distances) != length)
        hn_misuse(b, "the module already has %u of those distances", (unsigned)hn_type_length(m, distances));
    return pointer;
}

// `storage_class` is HONE_NONE for whichever the stage has.
static Ref ask_for_builtin(hone_builder *b, uint32_t storage_class, uint32_t name, uint32_t length) {
    const BuiltinFacts *input = NULL, *output = NULL;
    unsigned input_stages = stages_with_builtin(b, name, false, &input);
    unsigned output_stages = stages_with_builtin(b, name, true, &output);
    if (!input_stages && !output_stages)
        hn_misuse(b, "%d is not a hone_builtin_name", (int)name);
    hn_builder_require_stage(b, input_stages | output_stages, "that built-in");
    if (output && storage_class != SpvStorageClassInput)
        return build_builtin(b, output, SpvStorageClassOutput, length);
    if (!input || storage_class == SpvStorageClassOutput)
        hn_misuse(b, "in this stage that built-in is only an %s", input ? "input" : "output");
    return build_builtin(b, input, SpvStorageClassInput, length);
}

hone_value hone_builtin_variable(hone_builder *b, hone_storage storage, hone_builtin_name name,
                                 uint32_t length) {
    BUILD_CALL(b, 0);
    if (storage != HONE_STORAGE_INPUT && storage != HONE_STORAGE_OUTPUT)
        hn_misuse(b, "a built-in is an input or an output");
    return ask_for_builtin(b, storage, name, length);
}

hone_value hone_builtin(hone_builder *b, hone_builtin_name name) {
    BUILD_CALL(b, 0);
    return ask_for_builtin(b, HONE_NONE, name, 0);
}
