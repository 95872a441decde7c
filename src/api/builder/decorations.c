// The builder's names and decorations. Those that other calls see to, such as bindings and strides, are not
// for a caller to add.
#include "api/builder/builder.h"

// Adding them

// It sets the flags that the reader would set for the same decoration.
void hn_decorate_with_effect(Module *m, Ref target, uint32_t kind, const uint32_t *operands, size_t count) {
    hn_decorate(m, target, NO_MEMBER, kind, operands, count);
    bool is_volatile = kind == SpvDecorationVolatile || kind == SpvDecorationCoherent;
    if (is_volatile || (kind == SpvDecorationBuiltIn &&
                        (*operands == SpvBuiltInHelperInvocation || *operands == SpvBuiltInRayTmaxKHR)))
        ir_at(m, target)->flags |= FLAG_VOLATILE;
    m->has_volatile |= is_volatile;
    if (kind == SpvDecorationInvariant)
        m->floats.withheld = FLAG_PERMISSIONS;
}

// It takes the place of any earlier name.
void hn_add_name(Module *m, Ref target, uint32_t member, const char *name) {
    if (!name)
        return;
    uint32_t op = member == NO_MEMBER ? SpvOpName : SpvOpMemberName;
    uint32_t start = AFTER_TARGET + (member != NO_MEMBER), length = start + (uint32_t)strlen(name) / 4 + 1;
    uint32_t *words = ARENA_NEW(&m->scratch, uint32_t, length);
    *words = length << SpvWordCountShift | op;
    if (member != NO_MEMBER)
        words[AFTER_TARGET] = member;
    memcpy(words + start, name, strlen(name) + 1);
    hn_annotate(m, target, words);
    for (Annotation *newer = &m->annotations.items[ir_annotations(m, target)]; newer->next;) {
        Annotation *older = &m->annotations.items[newer->next];
        if (opcode_of(older->words) == op && (member == NO_MEMBER || older->words[AFTER_TARGET] == member))
            newer->next = older->next;
        else
            newer = older;
    }
}

// Targets

// hone_storage_buffer gives a pointer to its variable's one member, which then stands for the variable.
static Ref checked_target(hone_builder *b, Ref target, uint32_t member) {
    const Module *m = b->m;
    if (!is_instruction(m, target) || !(ir_type(m, target) || hone_type_info_of(m, target).kind) ||
        ir_op(m, target) == OP_REPLACED)
        hn_misuse(b, "%u is not a value, a function or a type of this module", (unsigned)target);
    if (member != NO_MEMBER && !hone_member_info_of(m, target, member).type)
        hn_misuse(b, "%s %u has no member %d", hone_opcode_name(m, target), (unsigned)target, (int)member);
    if (op_is_chain(ir_op(m, target)) && ir_op(m, ir_pointee(m, target)) == SpvOpTypeRuntimeArray &&
        hn_type_length(m, ir_pointee(m, chain_base(ir_at(m, target)))) == 1)
        return ir_resolve(m, chain_base(ir_at(m, target)));
    return target;
}

static void name_with_copies(hone_builder *b, Ref target, uint32_t member, const char *name) {
    enum { MAX_NAME_LENGTH = 4096 };
    if (!name || strlen(name) > MAX_NAME_LENGTH)
        hn_misuse(b, "the name is NULL, or longer than %d bytes", MAX_NAME_LENGTH);
    hn_add_name(b->m, target, member, name);
    for (uint32_t i = 0; i < b->copies.count; i++)
        if (b->copies.items[i].original == target)
            hn_add_name(b->m, b->copies.items[i].copy, member, name);
}

void hone_set_name(hone_builder *b, hone_value target, int member, const char *name) {
    BUILD_CALL(b, );
    name_with_copies(b, checked_target(b, target, (uint32_t)member), (uint32_t)member, name);
}

// Members

static void wish_for_layout(hone_builder *b, LayoutWish wish, size_t operand_count) {
    const Module *m = b->m;
    bool is_offset = wish.decoration == SpvDecorationOffset;
    if (!is_offset && wish.decoration != SpvDecorationRowMajor && wish.decoration != SpvDecorationColMajor)
        hn_misuse(b, "a member can have only an offset, or row- or column-major order");
    if (operand_count != is_offset)
        hn_misuse(b, "that decoration takes %s operand", is_offset ? "one" : "no");
    if (!is_offset &&
        ir_op(m, type_without_arrays(m, hn_type_member(m, wish.structure, wish.member))) != SpvOpTypeMatrix)
        hn_misuse(b, "member %u is not a matrix, or an array of them", (unsigned)wish.member);
    bool is_laid_out = hn_type_contents(b, wish.structure) & HOLDS_LAYOUT;
    for (uint32_t i = 0; i < b->copies.count; i++)
        is_laid_out |= b->copies.items[i].original == wish.structure;
    if (is_laid_out)
        hn_misuse(b, "the struct has already been laid out in a block");
    for (uint32_t i = 0; i < b->wishes.count; i++) {
        const LayoutWish *earlier = &b->wishes.items[i];
        if (earlier->structure == wish.structure && earlier->member == wish.member &&
            (earlier->decoration == SpvDecorationOffset) == is_offset)
            hn_misuse(b, "member %u already has its %s", (unsigned)wish.member,
                      is_offset ? "offset" : "order");
    }
    VECTOR_PUSH(&b->arena, b->wishes, wish);
}

// Variables

enum { ON_BUFFER = 1 << 0, ON_STORAGE_IMAGE = 1 << 1, ON_SUBPASS_DATA = 1 << 2, ON_BUILTIN_TOO = 1 << 3 };
enum { ON_MEMORY = ON_BUFFER | ON_STORAGE_IMAGE };

typedef struct DecorationFacts {
    uint16_t decoration;
    uint16_t input, output; // it may be on a variable with a location in these stages,
    uint8_t resources;      // and on these others
    bool has_operand;
    uint16_t need, rival; // `rival` cannot be there too
} DecorationFacts;

enum { TAKES_VARYINGS = IN_RASTER & ~IN_VERTEX, GIVES_VARYINGS = (IN_RASTER & ~IN_FRAGMENT) | IN_MESH };

#define DECORATION(name, ...)                                                                                \
    { .decoration = SpvDecoration##name, __VA_ARGS__ }
#define INTERPOLATION(name, other)                                                                           \
    .decoration = SpvDecoration##name, .input = TAKES_VARYINGS, .output = GIVES_VARYINGS,                    \
    .rival = SpvDecoration##other
#define FEEDBACK                                                                                             \
    .output = IN_LAST_VERTEX, .resources = ON_BUILTIN_TOO, .has_operand = true,                              \
    .need = SpvCapabilityTransformFeedback
static const DecorationFacts decoration_facts[] = {
    {INTERPOLATION(NoPerspective, Flat)},
    {INTERPOLATION(Flat, NoPerspective)},
    {INTERPOLATION(Centroid, Sample)},
    {INTERPOLATION(Sample, Centroid), .need = SpvCapabilitySampleRateShading},
    DECORATION(Patch, .input = IN_EVALUATION, .output = IN_CONTROL),
    DECORATION(PerPrimitiveEXT, .input = IN_FRAGMENT, .output = IN_MESH, .need = SpvCapabilityMeshShadingEXT,
               .rival = SpvDecorationPerVertexKHR),
    DECORATION(PerVertexKHR, .input = IN_FRAGMENT, .need = SpvCapabilityFragmentBarycentricKHR,
               .rival = SpvDecorationPerPrimitiveEXT),
    DECORATION(Invariant, .output = IN_RASTER | IN_MESH, .resources = ON_BUILTIN_TOO),
    DECORATION(Component, .input = IN_RASTER, .output = IN_RASTER | IN_MESH, .has_operand = true),
    DECORATION(Index, .output = IN_FRAGMENT, .has_operand = true),
    DECORATION(Stream, .output = IN_GEOMETRY, .resources = ON_BUILTIN_TOO, .has_operand = true,
               .need = SpvCapabilityGeometryStreams),
    DECORATION(XfbBuffer, FEEDBACK),
    DECORATION(XfbStride, FEEDBACK),
    DECORATION(Offset, FEEDBACK),
    DECORATION(Restrict, .resources = ON_MEMORY, .rival = SpvDecorationAliased),
    DECORATION(Aliased, .resources = ON_MEMORY, .rival = SpvDecorationRestrict),
    DECORATION(Volatile, .resources = ON_MEMORY),
    DECORATION(Coherent, .resources = ON_MEMORY),
    DECORATION(NonWritable, .resources = ON_MEMORY),
    DECORATION(NonReadable, .resources = ON_MEMORY),
    DECORATION(InputAttachmentIndex, .resources = ON_SUBPASS_DATA, .has_operand = true),
};
#undef FEEDBACK
#undef INTERPOLATION
#undef DECORATION

static bool may_decorate(hone_builder *b, const DecorationFacts *facts, const hone_variable_info *variable) {
    if (variable->storage == HONE_STORAGE_INPUT || variable->storage == HONE_STORAGE_OUTPUT)
        return (variable->storage == HONE_STORAGE_INPUT ? facts->input : facts->output) &
                   hn_builder_stages(b) &&
               (variable->location != HONE_NONE ||
                (variable->builtin != HONE_NONE && facts->resources & ON_BUILTIN_TOO));
    Ref type = type_without_arrays(b->m, variable->type);
    hone_type_info info = hone_type_info_of(b->m, type);
    if (variable->storage == HONE_STORAGE_BUFFER || ir_is_decorated(b->m, type, SpvDecorationBufferBlock))
        return facts->resources & ON_BUFFER;
    return info.traits & HONE_IMAGE_STORAGE &&
           facts->resources & (info.dimension == HONE_SUBPASS_DATA ? ON_SUBPASS_DATA : ON_STORAGE_IMAGE);
}

static void check_component(hone_builder *b, Ref type, uint32_t first) {
    enum { COMPONENT_COUNT = 4 };
    Shape shape = type_shape(b->m, type_without_arrays(b->m, type));
    unsigned step = shape.bits == 64 ? 2 : 1;
    if (!shape.bits || first >= COMPONENT_COUNT || first % step ||
        first + step * shape.components > COMPONENT_COUNT)
        hn_misuse(b, "%s cannot start at component %u", hn_type_text(b, type), (unsigned)first);
}

static void check_decoration_operand(hone_builder *b, Ref type, uint32_t decoration, uint32_t operand) {
    if (decoration == SpvDecorationComponent)
        check_component(b, type, operand);
    if (decoration == SpvDecorationIndex && operand > 1)
        hn_misuse(b, "the index for blending is 0 or 1");
}

static const DecorationFacts *facts_of_decoration(hone_builder *b, uint32_t decoration) {
    for (size_t i = 0; i < COUNT_OF(decoration_facts); i++)
        if (decoration_facts[i].decoration == decoration)
            return &decoration_facts[i];
    hn_misuse(b, "decoration %u is unknown, or is another call's to add", (unsigned)decoration);
}

static void decorate_variable(hone_builder *b, Ref variable, uint32_t decoration, const uint32_t *operands,
                              size_t count) {
    Module *m = b->m;
    const DecorationFacts *facts = facts_of_decoration(b, decoration);
    hone_variable_info info = hone_variable_info_of(m, variable);
    if (!may_decorate(b, facts, &info))
        hn_misuse(b, "decoration %u is not for that variable in this stage", (unsigned)decoration);
    if (count != facts->has_operand)
        hn_misuse(b, "that decoration takes %s operand", facts->has_operand ? "one" : "no");
    if (count)
        check_decoration_operand(b, info.type, decoration, *operands);
    const uint32_t *earlier = hn_get_decoration(m, variable, NO_MEMBER, decoration).operands;
    if ((earlier && count && *earlier != *operands) ||
        (facts->rival && ir_is_decorated(m, variable, facts->rival)))
        hn_misuse(b, "the variable already has a decoration that says otherwise");
    if ((decoration == SpvDecorationVolatile || decoration == SpvDecorationCoherent) && b->has_memory_model)
        hn_misuse(b, "under the Vulkan memory model each access says that for itself");
    if (earlier)
        return;
    // The extension for mesh shaders asks for SPIR-V 1.4, which a new fragment shader is not in.
    if (decoration == SpvDecorationPerPrimitiveEXT)
        hn_builder_raise_to_1_4(b);
    hn_builder_require(b, facts->need);
    hn_decorate_with_effect(m, variable, decoration, operands, count);
    if (facts->need == SpvCapabilityTransformFeedback)
        hn_builder_set_mode(b, SpvExecutionModeXfb, NULL, 0);
    if (info.location != HONE_NONE)
        hn_builder_check_later(b, variable);
}

// The constant overrides LocalSize, which lets the size be specialised.
static void decorate_workgroup_size(hone_builder *b, Ref constant, const uint32_t *operands, size_t count) {
    Module *m = b->m;
    Shape shape = ir_shape(m, constant);
    if (count != 1 || *operands != SpvBuiltInWorkgroupSize ||
        ir_op(m, constant) != SpvOpSpecConstantComposite || !shape_is_integer(shape) || shape.bits != 32 ||
        shape.components != 3)
        hn_misuse(b,
                  "only three 32-bit integers with a specialisation constant among them can be decorated as "
                  "a built-in, HONE_WORKGROUP_SIZE");
    hn_builder_require_stage(b, IN_WORKGROUP, "a workgroup's size");
    if (hn_workgroup_size_constant(m))
        hn_misuse(b, "the module already has a WorkgroupSize constant");
    ir_at(m, constant)->flags |= FLAG_PINNED;
    hn_decorate_with_effect(m, constant, SpvDecorationBuiltIn, operands, count);
    hn_builder_check_workgroup(b);
}

static void add_callers_decoration(hone_builder *b, Ref target, uint32_t member, uint32_t decoration,
                                   const uint32_t *operands, size_t count) {
    const Module *m = b->m;
    hn_check_array(b, operands, count, 1, "operands");
    if (member != NO_MEMBER)
        wish_for_layout(b, (LayoutWish){target, member, decoration, count ? *operands : 0}, count);
    else if (decoration == SpvDecorationBuiltIn)
        decorate_workgroup_size(b, target, operands, count);
    else if (ir_op(m, target) != SpvOpVariable)
        hn_misuse(b, "%s %u is not a variable; see hone_set_flags for other values",
                  hone_opcode_name(m, target), (unsigned)target);
    else if (decoration == SpvDecorationRelaxedPrecision && !count)
        ir_at(m, target)->flags |= FLAG_RELAXED;
    else
        decorate_variable(b, target, decoration, operands, count);
}

void hone_decorate(hone_builder *b, hone_value target, int member, hone_decoration_name decoration,
                   const uint32_t *operands, size_t count) {
    BUILD_CALL(b, );
    add_callers_decoration(b, checked_target(b, target, (uint32_t)member), (uint32_t)member, decoration,
                           operands, count);
}
