// The builder's image types, and hone_image, which picks the SPIR-V instruction for an action and its
// sources.
#include "api/builder/draft.h"

// Types

static Shape texel_of_format(hone_image_format format) {
    if (format >= HONE_R64UI)
        return (Shape){format == HONE_R64I ? BASE_INT : BASE_UINT, 64, 1};
    return (Shape){format >= HONE_RGBA32UI  ? BASE_UINT
                   : format >= HONE_RGBA32I ? BASE_INT
                                            : BASE_FLOAT,
                   32, 1};
}

static bool is_extended_format(hone_image_format format) {
    return (format >= HONE_RG32F && format <= HONE_R8_SNORM) ||
           (format >= HONE_RG32I && format <= HONE_R8I) || (format >= HONE_RGB10_A2UI && format <= HONE_R8UI);
}

static void check_texel_type(hone_builder *b, Ref texel, uint32_t traits, hone_image_format format) {
    Shape shape = type_shape(b->m, hn_checked_type(b, texel, "the texel's type")),
          wanted = texel_of_format(format);
    if (shape.components != 1 || (shape.bits != 32 && (shape.bits != 64 || shape.base == BASE_FLOAT)))
        hn_misuse(b, "a texel's component cannot be %s", hn_type_text(b, texel));
    if (format && (!(traits & HONE_IMAGE_STORAGE) || shape.base != wanted.base || shape.bits != wanted.bits))
        hn_misuse(b, "the format is not one that a storage image of %s can have", hn_type_text(b, texel));
    if (shape.bits == 64)
        hn_builder_require(b, SpvCapabilityInt64ImageEXT);
    if (is_extended_format(format))
        hn_builder_require(b, SpvCapabilityStorageImageExtendedFormats);
}

// The traits that an image of each dimension can have, and the capability that it then needs.
static uint32_t traits_of_dimension(hone_builder *b, hone_dimension dimension, uint32_t traits) {
    enum {
        USUAL = HONE_IMAGE_STORAGE | HONE_IMAGE_COMBINED,
        LAYERED = USUAL | HONE_IMAGE_DEPTH | HONE_IMAGE_ARRAYED
    };
    bool is_storage = traits & HONE_IMAGE_STORAGE;
    switch (dimension) {
    case HONE_1D:
        hn_builder_require(b, is_storage ? SpvCapabilityImage1D : SpvCapabilitySampled1D);
        return LAYERED;
    case HONE_2D:
        if (is_storage && traits & HONE_IMAGE_MULTISAMPLED) {
            hn_builder_require(b, SpvCapabilityStorageImageMultisample);
            hn_builder_require(b, traits & HONE_IMAGE_ARRAYED ? SpvCapabilityImageMSArray : NEEDS_NOTHING);
        }
        return LAYERED | HONE_IMAGE_MULTISAMPLED;
    case HONE_3D: return USUAL;
    case HONE_CUBE:
        if (traits & HONE_IMAGE_ARRAYED)
            hn_builder_require(b, is_storage ? SpvCapabilityImageCubeArray : SpvCapabilitySampledCubeArray);
        return LAYERED;
    case HONE_TEXEL_BUFFER:
        hn_builder_require(b, is_storage ? SpvCapabilityImageBuffer : SpvCapabilitySampledBuffer);
        return HONE_IMAGE_STORAGE;
    case HONE_SUBPASS_DATA:
        hn_builder_require_stage(b, IN_FRAGMENT, "subpass data");
        hn_builder_require(b, SpvCapabilityInputAttachment);
        return HONE_IMAGE_STORAGE | HONE_IMAGE_MULTISAMPLED;
    default: hn_misuse(b, "%d is not a hone_dimension", (int)dimension);
    }
}

static Ref build_image_type(hone_builder *b, Ref texel, hone_dimension dimension, uint32_t traits,
                            hone_image_format format) {
    Module *m = b->m;
    if ((unsigned)format > HONE_R64I || (format && dimension == HONE_SUBPASS_DATA))
        hn_misuse(b, "%d is not a hone_image_format that it can have", (int)format);
    bool is_storage = traits & HONE_IMAGE_STORAGE || dimension == HONE_SUBPASS_DATA;
    if (traits & ~traits_of_dimension(b, dimension, traits) || (is_storage && traits & HONE_IMAGE_COMBINED))
        hn_misuse(b, "an image of that dimension cannot have the traits 0x%x", (unsigned)traits);
    check_texel_type(b, texel, traits, format);
    const uint32_t literals[] = {[IMAGE_DIM] = dimension,
                                 [IMAGE_DEPTH] = (traits & HONE_IMAGE_DEPTH) != 0,
                                 [IMAGE_ARRAYED] = (traits & HONE_IMAGE_ARRAYED) != 0,
                                 [IMAGE_MULTISAMPLED] = (traits & HONE_IMAGE_MULTISAMPLED) != 0,
                                 [IMAGE_USE] = is_storage ? USE_STORAGE : USE_SAMPLED,
                                 [IMAGE_FORMAT] = format};
    Ref image = hn_ir_intern(m, SpvOpTypeImage, NO_REF, REFS(texel), literals, COUNT_OF(literals));
    return traits & HONE_IMAGE_COMBINED ? hn_ir_intern(m, SpvOpTypeSampledImage, NO_REF, REFS(image), NULL, 0)
                                        : image;
}

hone_type hone_image_type(hone_builder *b, hone_type texel, hone_dimension dimension, uint32_t traits,
                          hone_image_format format) {
    BUILD_CALL(b, 0);
    return build_image_type(b, texel, dimension, traits, format);
}

// Actions

enum { ROLE_COUNT = HONE_ROLE_MIN_LEVEL + 1 };

static const char *const role_names[ROLE_COUNT] = {
    "the position",  "the sampler", "the texel",      "the reference",     "the component",
    "the projector", "the bias",    "the level",      "the gradient in x", "the gradient in y",
    "the offset",    "the sample",  "the least level"};

typedef struct ImageRequest {
    hone_builder *b;
    Ref pointer;
    hone_type_info info;
    Ref sources[ROLE_COUNT]; // each is cleared as it is used
    Draft draft;
} ImageRequest;

static Ref use_source(ImageRequest *request, hone_image_role role) {
    Ref value = request->sources[role];
    if (!value)
        hn_misuse(request->b, "%s must be given", role_names[role]);
    request->sources[role] = NO_REF;
    return value;
}

static void add_draft_operand(ImageRequest *request, Ref value) {
    request->draft.args[request->draft.arg_count++] = value;
}

static void add_source_or_zero(ImageRequest *request, hone_image_role role) {
    add_draft_operand(request,
                      request->sources[role] ? use_source(request, role) : hn_const_uint(request->b->m, 0));
}

static void add_loaded_image(ImageRequest *request, bool needs_sampler) {
    hone_builder *b = request->b;
    Ref image = hn_builder_load(b, request->pointer);
    bool is_combined = request->info.traits & HONE_IMAGE_COMBINED;
    if (needs_sampler && !is_combined) {
        Ref sampler =
            hn_builder_load(b, hn_checked_pointer(b, use_source(request, HONE_ROLE_SAMPLER), "the sampler"));
        image =
            hn_draft_build(b, &(Draft){.op = SpvOpSampledImage, .args = {image, sampler}, .arg_count = 2});
    } else if (is_combined && !needs_sampler) {
        image = hn_draft_build(b, &(Draft){.op = SpvOpImage, .args = {image}, .arg_count = 1});
    }
    add_draft_operand(request, image);
}

static void add_position(ImageRequest *request, bool has_sampler, unsigned length) {
    hone_builder *b = request->b;
    Ref type = hn_type_numeric(b->m, has_sampler ? BASE_FLOAT : BASE_INT, 32, length);
    Ref position = request->info.dimension == HONE_SUBPASS_DATA && !request->sources[HONE_ROLE_POSITION]
                       ? hn_const_null(b->m, type)
                       : hn_checked_as(b, use_source(request, HONE_ROLE_POSITION), type, "the position");
    if (has_sampler && request->draft.op != SpvOpImageQueryLod && request->sources[HONE_ROLE_PROJECTOR]) {
        Ref scalar = hn_type_numeric(b->m, BASE_FLOAT, 32, 1);
        position =
            hn_builder_vector(b, REFS(position, hn_checked_as(b, use_source(request, HONE_ROLE_PROJECTOR),
                                                              scalar, "the projector")));
    }
    add_draft_operand(request, position);
}

// In the order of their bits, as SPIR-V has them.
static void add_masked_sources(ImageRequest *request) {
    const Module *m = request->b->m;
    Ref offset = request->sources[HONE_ROLE_OFFSET];
    const uint32_t bits[ROLE_COUNT] = {[HONE_ROLE_BIAS] = SpvImageOperandsBiasMask,
                                       [HONE_ROLE_LEVEL] = SpvImageOperandsLodMask,
                                       [HONE_ROLE_GRADIENT_X] = SpvImageOperandsGradMask,
                                       [HONE_ROLE_OFFSET] =
                                           !ir_shape(m, offset).bits    ? SpvImageOperandsConstOffsetsMask
                                           : is_any_constant(m, offset) ? SpvImageOperandsConstOffsetMask
                                                                        : SpvImageOperandsOffsetMask,
                                       [HONE_ROLE_SAMPLE] = SpvImageOperandsSampleMask,
                                       [HONE_ROLE_MIN_LEVEL] = SpvImageOperandsMinLodMask};
    for (int role = HONE_ROLE_BIAS; role < ROLE_COUNT; role++) {
        if (!bits[role] || !request->sources[role])
            continue;
        request->draft.literals[IMAGE_OPERAND_MASK] |= bits[role];
        request->draft.literal_count = 1;
        add_draft_operand(request, use_source(request, (hone_image_role)role));
        if (role == HONE_ROLE_GRADIENT_X)
            add_draft_operand(request, use_source(request, HONE_ROLE_GRADIENT_Y));
    }
}

static void draft_texel_action(ImageRequest *request, unsigned traits) {
    bool has_sampler = traits & TEXELS_WITH_SAMPLER;
    if (has_sampler && request->sources[HONE_ROLE_REFERENCE])
        traits |= TEXELS_COMPARED;
    if (has_sampler && request->sources[HONE_ROLE_PROJECTOR])
        traits |= TEXELS_PROJECTED;
    request->draft.op = hn_texel_opcode(traits);
    if (!request->draft.op)
        hn_misuse(request->b, "that action cannot take the projector");
    add_loaded_image(request, has_sampler);
    add_position(request, has_sampler, hn_position_length(&request->info, has_sampler));
    if (traits & TEXELS_WRITTEN) {
        Shape component = type_shape(request->b->m, request->info.element);
        Ref texel_type = hn_type_numeric(request->b->m, component.base, component.bits, 4);
        add_draft_operand(request, hn_checked_as(request->b, use_source(request, HONE_ROLE_TEXEL), texel_type,
                                                 "the texel"));
    } else if (traits & TEXELS_COMPARED) {
        add_draft_operand(request, use_source(request, HONE_ROLE_REFERENCE));
    } else if (traits & TEXELS_GATHERED) {
        add_source_or_zero(request, HONE_ROLE_COMPONENT);
    }
    add_masked_sources(request);
}

static void draft_query(ImageRequest *request, unsigned op) {
    request->draft.op = op;
    add_loaded_image(request, op == SpvOpImageQueryLod);
    hone_type_info one_layer = request->info;
    one_layer.traits &= ~(uint32_t)HONE_IMAGE_ARRAYED;
    if (op == SpvOpImageQueryLod)
        add_position(request, true, hn_position_length(&one_layer, true));
    if (op == SpvOpImageQuerySizeLod)
        add_source_or_zero(request, HONE_ROLE_LEVEL);
}

static void draft_texel_pointer(ImageRequest *request) {
    request->draft.op = SpvOpImageTexelPointer;
    add_draft_operand(request, request->pointer);
    add_position(request, false, hn_position_length(&request->info, false));
    add_source_or_zero(request, HONE_ROLE_SAMPLE);
}

static void draft_action(ImageRequest *request, hone_image_action action) {
    const Ref *sources = request->sources;
    unsigned sampling =
        sources[HONE_ROLE_LEVEL] || sources[HONE_ROLE_GRADIENT_X] ? TEXELS_EXPLICIT : TEXELS_IMPLICIT;
    unsigned loading = request->info.traits & HONE_IMAGE_STORAGE ? TEXELS_READ : TEXELS_FETCHED;
    switch (action) {
    case HONE_IMAGE_SAMPLE: draft_texel_action(request, sampling); break;
    case HONE_IMAGE_GATHER: draft_texel_action(request, TEXELS_GATHERED); break;
    case HONE_IMAGE_LOAD: draft_texel_action(request, loading); break;
    case HONE_IMAGE_STORE: draft_texel_action(request, TEXELS_WRITTEN); break;
    case HONE_IMAGE_SPARSE_SAMPLE: draft_texel_action(request, TEXELS_SPARSE | sampling); break;
    case HONE_IMAGE_SPARSE_GATHER: draft_texel_action(request, TEXELS_SPARSE | TEXELS_GATHERED); break;
    case HONE_IMAGE_SPARSE_LOAD: draft_texel_action(request, TEXELS_SPARSE | loading); break;
    case HONE_IMAGE_TEXEL_POINTER: draft_texel_pointer(request); break;
    case HONE_IMAGE_QUERY_SIZE:
        draft_query(request, image_has_levels(&request->info) ? SpvOpImageQuerySizeLod : SpvOpImageQuerySize);
        break;
    case HONE_IMAGE_QUERY_LEVELS: draft_query(request, SpvOpImageQueryLevels); break;
    case HONE_IMAGE_QUERY_SAMPLES: draft_query(request, SpvOpImageQuerySamples); break;
    case HONE_IMAGE_QUERY_LOD: draft_query(request, SpvOpImageQueryLod); break;
    default: hn_misuse(request->b, "%d is not a hone_image_action", (int)action);
    }
}

static Ref build_image_action(hone_builder *b, hone_image_action action, Ref image,
                              const hone_image_source *sources, size_t count) {
    const Module *m = builder_emitter(b);
    ImageRequest request = {.b = b, .pointer = hn_checked_pointer(b, image, "the image")};
    request.info = hone_type_info_of(m, ir_pointee(m, request.pointer));
    if (request.info.kind != HONE_TYPE_IMAGE)
        hn_misuse(b, "the pointer is not to one image");
    hn_check_array(b, sources, count, ROLE_COUNT, "sources");
    for (size_t i = 0; i < count; i++) {
        hone_image_role role = sources[i].role;
        if ((unsigned)role >= ROLE_COUNT || request.sources[role])
            hn_misuse(b, "%d is not a hone_image_role, or is given twice", (int)role);
        request.sources[role] = hn_checked_value(b, sources[i].value, role_names[role]);
    }
    draft_action(&request, action);
    for (int role = 0; role < ROLE_COUNT; role++)
        if (request.sources[role])
            hn_misuse(b, "that action on that image cannot take %s", role_names[role]);
    return hn_draft_build(b, &request.draft);
}

hone_value hone_image(hone_builder *b, hone_image_action action, hone_value image,
                      const hone_image_source *sources, size_t count) {
    BUILD_CALL(b, 0);
    return build_image_action(b, action, image, sources, count);
}

// Short forms

hone_value hone_texture(hone_builder *b, uint32_t set, uint32_t binding, hone_dimension dimension) {
    BUILD_CALL(b, 0);
    Ref type = build_image_type(b, hn_type_numeric(b->m, BASE_FLOAT, 32, 1), dimension, HONE_IMAGE_COMBINED,
                                HONE_UNKNOWN_FORMAT);
    return hn_builder_resource(b, SpvStorageClassUniformConstant, set, binding, type);
}

hone_value hone_storage_image(hone_builder *b, uint32_t set, uint32_t binding, hone_dimension dimension,
                              hone_image_format format) {
    BUILD_CALL(b, 0);
    Shape texel = texel_of_format(format);
    Ref type = build_image_type(b, hn_builder_numeric_type(b, texel.base, texel.bits, 1), dimension,
                                HONE_IMAGE_STORAGE, format);
    return hn_builder_resource(b, SpvStorageClassUniformConstant, set, binding, type);
}

hone_value hone_sample(hone_builder *b, hone_value texture, hone_value position, hone_value level) {
    BUILD_CALL(b, 0);
    const hone_image_source sources[] = {{HONE_ROLE_POSITION, position}, {HONE_ROLE_LEVEL, level}};
    return build_image_action(b, HONE_IMAGE_SAMPLE, texture, sources, level ? 2 : 1);
}

hone_value hone_image_load(hone_builder *b, hone_value image, hone_value position) {
    BUILD_CALL(b, 0);
    return build_image_action(b, HONE_IMAGE_LOAD, image, &(hone_image_source){HONE_ROLE_POSITION, position},
                              1);
}

void hone_image_store(hone_builder *b, hone_value image, hone_value position, hone_value texel) {
    BUILD_CALL(b, );
    const hone_image_source sources[] = {{HONE_ROLE_POSITION, position}, {HONE_ROLE_TEXEL, texel}};
    build_image_action(b, HONE_IMAGE_STORE, image, sources, COUNT_OF(sources));
}
