// The rules of SPIR-V's image instructions in Vulkan. hone_image, hone_instruction and hone_spirv all come
// here.
#include "api/builder/draft.h"

static const struct TexelInstruction {
    uint16_t op, traits;
} texel_instructions[] = {
    {SpvOpImageSampleImplicitLod, TEXELS_IMPLICIT},
    {SpvOpImageSampleExplicitLod, TEXELS_EXPLICIT},
    {SpvOpImageSampleDrefImplicitLod, TEXELS_IMPLICIT | TEXELS_COMPARED},
    {SpvOpImageSampleDrefExplicitLod, TEXELS_EXPLICIT | TEXELS_COMPARED},
    {SpvOpImageSampleProjImplicitLod, TEXELS_IMPLICIT | TEXELS_PROJECTED},
    {SpvOpImageSampleProjExplicitLod, TEXELS_EXPLICIT | TEXELS_PROJECTED},
    {SpvOpImageSampleProjDrefImplicitLod, TEXELS_IMPLICIT | TEXELS_PROJECTED | TEXELS_COMPARED},
    {SpvOpImageSampleProjDrefExplicitLod, TEXELS_EXPLICIT | TEXELS_PROJECTED | TEXELS_COMPARED},
    {SpvOpImageGather, TEXELS_GATHERED},
    {SpvOpImageDrefGather, TEXELS_GATHERED | TEXELS_COMPARED},
    {SpvOpImageFetch, TEXELS_FETCHED},
    {SpvOpImageRead, TEXELS_READ},
    {SpvOpImageWrite, TEXELS_WRITTEN},
    {SpvOpImageSparseSampleImplicitLod, TEXELS_SPARSE | TEXELS_IMPLICIT},
    {SpvOpImageSparseSampleExplicitLod, TEXELS_SPARSE | TEXELS_EXPLICIT},
    {SpvOpImageSparseSampleDrefImplicitLod, TEXELS_SPARSE | TEXELS_IMPLICIT | TEXELS_COMPARED},
    {SpvOpImageSparseSampleDrefExplicitLod, TEXELS_SPARSE | TEXELS_EXPLICIT | TEXELS_COMPARED},
    {SpvOpImageSparseGather, TEXELS_SPARSE | TEXELS_GATHERED},
    {SpvOpImageSparseDrefGather, TEXELS_SPARSE | TEXELS_GATHERED | TEXELS_COMPARED},
    {SpvOpImageSparseFetch, TEXELS_SPARSE | TEXELS_FETCHED},
    {SpvOpImageSparseRead, TEXELS_SPARSE | TEXELS_READ},
};

unsigned hn_texel_opcode(unsigned texel_traits) {
    for (size_t i = 0; i < COUNT_OF(texel_instructions); i++)
        if (texel_instructions[i].traits == texel_traits)
            return texel_instructions[i].op;
    return 0;
}

// One instruction, as it is checked.
typedef struct ImageUse {
    hone_builder *b;
    Draft *draft;
    Ref image; // the value
    hone_type_info info;
    unsigned traits; // TEXELS_
} ImageUse;

// The axes of one layer. A cube is sampled by a direction.
static unsigned axis_count(const hone_type_info *image) {
    switch (image->dimension) {
    case HONE_1D:
    case HONE_TEXEL_BUFFER: return 1;
    case HONE_3D:
    case HONE_CUBE: return 3;
    default: return 2;
    }
}

// With no sampler, a cube's face and layer are one number.
unsigned hn_position_length(const hone_type_info *image, bool has_sampler) {
    return axis_count(image) +
           (image->traits & HONE_IMAGE_ARRAYED && (has_sampler || image->dimension != HONE_CUBE));
}

static void demand(const ImageUse *use, bool holds, const char *complaint) {
    if (!holds)
        hn_misuse(use->b, "%s", complaint);
}

static void take_image(ImageUse *use, bool has_sampler) {
    const Module *m = use->b->m;
    use->image = *hn_draft_take(use->b, use->draft);
    use->info = hone_type_info_of(m, ir_type(m, use->image));
    demand(use, use->info.kind == HONE_TYPE_IMAGE, "operand 1 is not an image that has been loaded");
    demand(use, has_sampler == ((use->info.traits & HONE_IMAGE_COMBINED) != 0),
           has_sampler ? "operand 1, the image, has no sampler"
                       : "operand 1, the image, must be without its sampler");
}

// Either sign will do for integers. `may_be_longer` allows components that are not used.
static Ref take_numbers(const ImageUse *use, BaseType base, unsigned count, bool may_be_longer,
                        const char *what) {
    Module *m = use->b->m;
    Ref value = *hn_draft_take(use->b, use->draft);
    Shape shape = ir_shape(m, value);
    if (shape.bits != 32 || (shape.base == BASE_FLOAT) != (base == BASE_FLOAT) || shape.components < count ||
        shape.components > (may_be_longer ? 4 : count))
        hn_misuse(use->b, "%s is %s, not %s", what, hn_type_text(use->b, ir_type(m, value)),
                  hn_type_text(use->b, hn_type_numeric(m, base, 32, count)));
    return value;
}

static Ref take_number(const ImageUse *use, BaseType base, const char *what) {
    return take_numbers(use, base, 1, false, what);
}

static bool is_zero_constant(const Module *m, Ref value) {
    uint64_t lanes[MAX_COMPONENTS];
    bool is_zero = hn_const_lanes(m, value, lanes);
    for (unsigned i = 0; is_zero && i < ir_shape(m, value).components; i++)
        is_zero = lanes[i] == 0;
    return is_zero;
}

// The operands that a mask brings

static void take_level_operands(const ImageUse *use, uint32_t mask) {
    enum { OF_LEVELS = SpvImageOperandsBiasMask | SpvImageOperandsLodMask | SpvImageOperandsGradMask };
    uint32_t given = mask & OF_LEVELS;
    demand(use, !(given & (given - 1)), "only one of a bias, a level and gradients can be given");
    demand(use, !(given || mask & SpvImageOperandsMinLodMask) || image_has_levels(&use->info),
           "the image has no levels");
    if (use->traits & TEXELS_EXPLICIT)
        demand(use, given && given != SpvImageOperandsBiasMask, "a level or gradients must be given");
    else
        demand(use,
               !given || (given == SpvImageOperandsBiasMask && use->traits & TEXELS_IMPLICIT) ||
                   (given == SpvImageOperandsLodMask && use->traits & TEXELS_FETCHED),
               "it cannot take that bias, level or gradient");
    if (given == SpvImageOperandsGradMask) {
        take_numbers(use, BASE_FLOAT, axis_count(&use->info), false, "the gradient in x");
        take_numbers(use, BASE_FLOAT, axis_count(&use->info), false, "the gradient in y");
    } else if (given) {
        take_number(use, use->traits & TEXELS_FETCHED ? BASE_INT : BASE_FLOAT,
                    given == SpvImageOperandsBiasMask ? "the bias" : "the level");
    }
}

static void take_offset_operands(const ImageUse *use, uint32_t mask) {
    enum { GATHERED_TEXELS = 4 };
    const Module *m = use->b->m;
    uint32_t given = mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask |
                             SpvImageOperandsConstOffsetsMask);
    if (!given)
        return;
    demand(use,
           !(given & (given - 1)) && use->info.dimension < HONE_CUBE &&
               !(use->info.traits & HONE_IMAGE_STORAGE),
           "the image cannot take that offset");
    if (given != SpvImageOperandsConstOffsetMask) {
        demand(use, use->traits & TEXELS_GATHERED,
               "the offset must be a constant vector, as hone_construct makes");
        hn_builder_require(use->b, SpvCapabilityImageGatherExtended);
    }
    Ref offset;
    if (given == SpvImageOperandsConstOffsetsMask) {
        offset = *hn_draft_take(use->b, use->draft);
        Ref type = ir_type(m, offset);
        Shape each = type_shape(m, hn_type_member(m, type, 0));
        demand(use,
               ir_op(m, type) == SpvOpTypeArray && hn_type_length(m, type) == GATHERED_TEXELS &&
                   shape_is_integer(each) && each.bits == 32 && each.components == 2,
               "the offsets are not an array of four int32[2]");
    } else {
        offset = take_numbers(use, BASE_INT, axis_count(&use->info), false, "the offset");
    }
    demand(use, given == SpvImageOperandsOffsetMask || is_any_constant(m, offset),
           "the offset is not a constant");
}

// A module that was read may have the memory model or the version for these.
static void take_later_operands(const ImageUse *use, uint32_t mask) {
    enum {
        SCOPED = SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask,
        OF_MODEL = SCOPED | SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsVolatileTexelMask,
        OF_1_0 = SpvImageOperandsMinLodMask * 2 - 1,
    };
    const Module *m = use->b->m;
    BaseType base = (BaseType)type_shape(m, use->info.element).base;
    uint32_t allowed = OF_1_0 | (use->b->has_memory_model ? OF_MODEL : 0);
    if (m->version >= SPIRV_1_4 && base != BASE_FLOAT)
        allowed |= base == BASE_INT ? SpvImageOperandsSignExtendMask : SpvImageOperandsZeroExtendMask;
    if (m->version >= SPIRV_1_6)
        allowed |= SpvImageOperandsNontemporalMask;
    demand(use, !(mask & ~allowed), "the mask has an image operand that the module or the image cannot have");
    if (mask & (SpvImageOperandsVolatileTexelMask | SpvImageOperandsMakeTexelVisibleMask))
        use->draft->flags |= FLAG_VOLATILE;
    if (mask & SCOPED)
        hn_take_memory_scope(use->b, use->draft);
}

static void take_masked_operands(const ImageUse *use) {
    uint32_t mask = use->draft->literals[IMAGE_OPERAND_MASK];
    take_level_operands(use, mask);
    take_offset_operands(use, mask);
    bool is_multisampled = use->info.traits & HONE_IMAGE_MULTISAMPLED;
    demand(use, is_multisampled == ((mask & SpvImageOperandsSampleMask) != 0),
           is_multisampled ? "the image is multisampled, so a sample must be given"
                           : "the image is not multisampled");
    if (is_multisampled)
        take_number(use, BASE_INT, "the sample");
    if (mask & SpvImageOperandsMinLodMask) {
        demand(use, use->traits & TEXELS_IMPLICIT || mask & SpvImageOperandsGradMask,
               "it cannot take a least level");
        take_number(use, BASE_FLOAT, "the least level");
        hn_builder_require(use->b, SpvCapabilityMinLod);
    }
    take_later_operands(use, mask);
}

// Texels

static void check_sampling(const ImageUse *use) {
    hone_dimension dimension = use->info.dimension;
    demand(use, image_has_levels(&use->info), "a buffer or a multisampled image cannot be sampled");
    if (use->traits & TEXELS_IMPLICIT)
        hn_builder_require_neighbours(use->b, "sampling with no level");
    if (use->traits & TEXELS_PROJECTED)
        demand(use, dimension != HONE_CUBE && !(use->info.traits & HONE_IMAGE_ARRAYED),
               "a cube or an array cannot be projected");
    if (use->traits & TEXELS_GATHERED)
        demand(use, dimension == HONE_2D || dimension == HONE_CUBE,
               "only a 2D image or a cube can be gathered from");
    if (use->traits & TEXELS_COMPARED)
        demand(use, dimension != HONE_3D && type_shape(use->b->m, use->info.element).base == BASE_FLOAT,
               "only floats can be compared, and not in a 3D image");
}

static void check_image_memory(const ImageUse *use, Ref pointer, bool writes) {
    const Module *m = use->b->m;
    demand(use,
           !ir_is_decorated(m, hn_builder_pointer_root(m, pointer),
                            writes ? SpvDecorationNonWritable : SpvDecorationNonReadable),
           writes ? "the image can only be read" : "the image can only be written");
}

static void check_storage_access(const ImageUse *use) {
    const Module *m = use->b->m;
    bool writes = use->traits & TEXELS_WRITTEN;
    demand(use, use->info.traits & HONE_IMAGE_STORAGE, "the image is not a storage image");
    if (ir_op(m, use->image) == SpvOpLoad)
        check_image_memory(use, ir_resolve(m, access_pointer(ir_at(m, use->image))), writes);
    if (use->info.dimension == HONE_SUBPASS_DATA)
        demand(use, use->traits == TEXELS_READ, "subpass data can only be read");
    else if (use->info.format == HONE_UNKNOWN_FORMAT)
        hn_builder_require(use->b, writes ? SpvCapabilityStorageImageWriteWithoutFormat
                                          : SpvCapabilityStorageImageReadWithoutFormat);
}

static void check_texel_instruction(ImageUse *use) {
    hone_builder *b = use->b;
    Module *m = b->m;
    bool has_sampler = use->traits & TEXELS_WITH_SAMPLER;
    take_image(use, has_sampler);
    if (has_sampler)
        check_sampling(use);
    else if (use->traits & TEXELS_FETCHED)
        demand(use, !(use->info.traits & HONE_IMAGE_STORAGE) && use->info.dimension != HONE_CUBE,
               "texels cannot be fetched from a storage image or a cube");
    else
        check_storage_access(use);
    unsigned length = hn_position_length(&use->info, has_sampler) + ((use->traits & TEXELS_PROJECTED) != 0);
    Ref position = take_numbers(use, has_sampler ? BASE_FLOAT : BASE_INT, length, true, "the position");
    if (use->info.dimension == HONE_SUBPASS_DATA)
        demand(use, is_zero_constant(m, position) && ir_shape(m, position).components == 2,
               "the position in subpass data must be the constant (0, 0)");
    Shape component = type_shape(m, use->info.element);
    Ref texel = hn_type_numeric(m, component.base, component.bits, 4);
    if (use->traits & TEXELS_WRITTEN) {
        Ref *value = hn_draft_take(b, use->draft);
        unsigned given = ir_shape(m, *value).components;
        *value = hn_checked_as(
            b, *value, hn_type_numeric(m, component.base, component.bits, given && given < 4 ? given : 4),
            "the texel");
    } else if (use->traits & TEXELS_COMPARED) {
        take_number(use, BASE_FLOAT, "the reference");
        texel = use->traits & TEXELS_GATHERED ? texel : use->info.element;
    } else if (use->traits & TEXELS_GATHERED) {
        Ref chosen = take_number(use, BASE_INT, "the component");
        demand(use, is_any_constant(m, chosen) && hone_constant_bits(m, chosen, 0) < 4,
               "the component is not a constant from 0 to 3");
    }
    take_masked_operands(use);
    if (use->traits & TEXELS_SPARSE) {
        hn_builder_require(b, SpvCapabilitySparseResidency);
        texel = hn_pair_type(m, hn_type_numeric(m, BASE_INT, 32, 1), texel);
    }
    use->draft->type = use->traits & TEXELS_WRITTEN ? NO_REF : texel;
}

// The rest

static Ref check_texel_pointer(ImageUse *use) {
    Module *m = use->b->m;
    Ref pointer = hn_checked_pointer(use->b, *hn_draft_take(use->b, use->draft), "operand 1");
    use->info = hone_type_info_of(m, ir_pointee(m, pointer));
    hone_image_format format = use->info.format;
    demand(use,
           use->info.traits & HONE_IMAGE_STORAGE &&
               (format == HONE_R32F || format == HONE_R32I || format == HONE_R32UI || format == HONE_R64I ||
                format == HONE_R64UI),
           "operand 1 does not point to a storage image of one 32- or 64-bit component");
    take_numbers(use, BASE_INT, hn_position_length(&use->info, false), false, "the position");
    Ref sample = take_number(use, BASE_INT, "the sample");
    demand(use, use->info.traits & HONE_IMAGE_MULTISAMPLED || is_zero_constant(m, sample),
           "the image is not multisampled");
    return hn_type_pointer(m, SpvStorageClassImage, use->info.element);
}

static Ref check_combining(ImageUse *use) {
    Module *m = use->b->m;
    take_image(use, false);
    demand(use, !(use->info.traits & HONE_IMAGE_STORAGE) && use->info.dimension != HONE_TEXEL_BUFFER,
           "operand 1, a storage image or a buffer, cannot have a sampler");
    demand(use, ir_op(m, ir_type(m, *hn_draft_take(use->b, use->draft))) == SpvOpTypeSampler,
           "operand 2 is not a sampler");
    return hn_ir_intern(m, SpvOpTypeSampledImage, NO_REF, REFS(ir_type(m, use->image)), NULL, 0);
}

static Ref check_query(ImageUse *use) {
    Module *m = use->b->m;
    unsigned op = use->draft->op;
    take_image(use, op == SpvOpImageQueryLod);
    hn_builder_require(use->b, SpvCapabilityImageQuery);
    demand(use, use->info.dimension != HONE_SUBPASS_DATA, "subpass data cannot be asked about");
    if (op == SpvOpImageQuerySamples)
        demand(use, use->info.traits & HONE_IMAGE_MULTISAMPLED, "the image is not multisampled");
    else
        demand(use, image_has_levels(&use->info) == (op != SpvOpImageQuerySize),
               image_has_levels(&use->info) ? "the image has levels, so one must be given"
                                            : "the image has no levels");
    if (op == SpvOpImageQueryLod) {
        hn_builder_require_neighbours(use->b, "finding a level of detail");
        take_numbers(use, BASE_FLOAT, axis_count(&use->info), true, "the position");
        return hn_type_numeric(m, BASE_FLOAT, 32, 2);
    }
    if (op == SpvOpImageQuerySizeLod)
        take_number(use, BASE_INT, "the level");
    unsigned sizes = hn_position_length(&use->info, true) - (use->info.dimension == HONE_CUBE);
    return hn_type_numeric(m, BASE_INT, 32,
                           op == SpvOpImageQuerySize || op == SpvOpImageQuerySizeLod ? sizes : 1);
}

bool hn_check_image_use(hone_builder *b, Draft *draft) {
    ImageUse use = {.b = b, .draft = draft};
    for (size_t i = 0; i < COUNT_OF(texel_instructions); i++)
        if (texel_instructions[i].op == draft->op)
            use.traits = texel_instructions[i].traits;
    if (use.traits) {
        check_texel_instruction(&use);
    } else if (draft->op == SpvOpImageTexelPointer) {
        draft->type = check_texel_pointer(&use);
    } else if (draft->op == SpvOpSampledImage) {
        draft->type = check_combining(&use);
    } else if (draft->op == SpvOpImage) {
        take_image(&use, true);
        draft->type = type_without_sampler(b->m, ir_type(b->m, use.image));
    } else if (draft->op >= SpvOpImageQuerySizeLod && draft->op <= SpvOpImageQuerySamples) {
        draft->type = check_query(&use);
    } else {
        return false;
    }
    return true;
}
