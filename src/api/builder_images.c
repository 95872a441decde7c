// The builder's textures and storage images.
#include "api/builder.h"

static Ref image_type(hone_builder *b, BaseType base, hone_dimension dimension, uint32_t use,
                      uint32_t format) {
    if (dimension != HONE_2D && dimension != HONE_3D && dimension != HONE_CUBE)
        hn_misuse(b, "%d is not a hone_dimension", (int)dimension);
    return hn_ir_intern(b->m, SpvOpTypeImage, NO_REF, REFS(hn_type_numeric(b->m, base, 32, 1)),
                        REFS(dimension, false, false, false, use, format));
}

static Ref bound_image(hone_builder *b, Ref type, uint32_t set, uint32_t binding) {
    Ref variable = hn_builder_global(b, SpvStorageClassUniformConstant, type);
    hn_builder_bind(b, variable, set, binding);
    return variable;
}

hone_value hone_texture(hone_builder *b, uint32_t set, uint32_t binding, hone_dimension dimension) {
    BUILD_CALL(b, 0);
    Ref image = image_type(b, BASE_FLOAT, dimension, USE_SAMPLED, SpvImageFormatUnknown);
    return bound_image(b, hn_ir_intern(b->m, SpvOpTypeSampledImage, NO_REF, REFS(image), NULL, 0), set,
                       binding);
}

static BaseType texel_base(hone_builder *b, hone_image_format format) {
    switch (format) {
    case HONE_RGBA32F:
    case HONE_RGBA16F:
    case HONE_R32F:
    case HONE_RGBA8: return BASE_FLOAT;
    case HONE_RGBA32I:
    case HONE_R32I: return BASE_INT;
    case HONE_RGBA32UI:
    case HONE_R32UI: return BASE_UINT;
    default: hn_misuse(b, "%d is not a hone_image_format", (int)format);
    }
}

hone_value hone_storage_image(hone_builder *b, uint32_t set, uint32_t binding, hone_dimension dimension,
                              hone_image_format format) {
    BUILD_CALL(b, 0);
    return bound_image(b, image_type(b, texel_base(b, format), dimension, USE_STORAGE, format), set, binding);
}

// An image that has been loaded for one instruction.
typedef struct Access {
    Ref image, position, texel_type;
} Access;

static Access start_access(hone_builder *b, Ref pointer, Ref position, uint32_t use) {
    Module *m = builder_emitter(b);
    Ref variable = hn_checked_value(b, pointer, "the image");
    Ref type = ir_op(m, ir_type(m, variable)) == SpvOpTypePointer ? ir_pointee(m, variable) : NO_REF;
    bool is_combined = ir_op(m, type) == SpvOpTypeSampledImage;
    Ref image = is_combined ? ir_arg(m, type, 0) : type;
    const uint32_t *traits = ir_op(m, image) == SpvOpTypeImage ? ir_literals(m, image) : NULL;
    if (!traits || is_combined != (use == USE_SAMPLED) || traits[IMAGE_USE] != use || traits[IMAGE_ARRAYED] ||
        traits[IMAGE_MULTISAMPLED] || traits[IMAGE_DIM] < SpvDim2D || traits[IMAGE_DIM] > SpvDimCube)
        hn_misuse(b, "the image is not one of %s",
                  use == USE_SAMPLED ? "hone_texture's" : "hone_storage_image's");
    Ref position_type = hn_type_numeric(m, use == USE_SAMPLED ? BASE_FLOAT : BASE_INT, 32,
                                        traits[IMAGE_DIM] == SpvDim2D ? 2 : 3);
    Shape component = type_shape(m, ir_arg(m, image, 0));
    Access access = {.position = hn_checked_as(b, position, position_type, "the position")};
    access.texel_type = hn_type_numeric(m, component.base, component.bits, 4);
    access.image = hn_ir_emit(m, SpvOpLoad, type, &variable, 1);
    ir_at(m, access.image)->flags |= ir_at(m, variable)->flags & FLAG_NON_UNIFORM;
    return access;
}

hone_value hone_sample(hone_builder *b, hone_value texture, hone_value position, hone_value level) {
    BUILD_CALL(b, 0);
    Module *m = b->m;
    Access access = start_access(b, texture, position, USE_SAMPLED);
    if (!level) {
        hn_builder_require_stage(b, HONE_STAGE_FRAGMENT, "sampling with no level");
        return hn_ir_emit(m, SpvOpImageSampleImplicitLod, access.texel_type,
                          REFS(access.image, access.position));
    }
    Ref lod = hn_checked_as(b, level, hn_type_numeric(m, BASE_FLOAT, 32, 1), "the level");
    return hn_ir_emit_with(m, SpvOpImageSampleExplicitLod, access.texel_type,
                           REFS(access.image, access.position, lod), REFS(SpvImageOperandsLodMask));
}

hone_value hone_image_load(hone_builder *b, hone_value image, hone_value position) {
    BUILD_CALL(b, 0);
    Access access = start_access(b, image, position, USE_STORAGE);
    return hn_ir_emit(b->m, SpvOpImageRead, access.texel_type, REFS(access.image, access.position));
}

void hone_image_store(hone_builder *b, hone_value image, hone_value position, hone_value texel) {
    BUILD_CALL(b, );
    Access access = start_access(b, image, position, USE_STORAGE);
    Ref value = hn_checked_as(b, texel, access.texel_type, "the texel");
    hn_ir_emit(b->m, SpvOpImageWrite, NO_REF, REFS(access.image, access.position, value));
}
