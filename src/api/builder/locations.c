// The checks of a variable that depend on all its decorations together: whether an input or output is an
// array where the stage wants one, and whether it overlaps another.
#include "api/builder/builder.h"

enum { COMPONENTS_IN_LOCATION = 4, ALL_COMPONENTS = (1 << COMPONENTS_IN_LOCATION) - 1 };

// The part of the interface that a variable takes.
typedef struct Footprint {
    uint64_t first, end;  // locations
    unsigned components;  // a mask, of each of them
    uint32_t blend_index; // a fragment shader's outputs have two sets of locations
} Footprint;

void hn_builder_check_later(hone_builder *b, Ref variable) {
    UncheckedVariable unchecked = {variable, hn_builder_entry(b), b->call};
    VECTOR_PUSH(&b->arena, b->unchecked_variables, unchecked);
}

// A vector of more than 128 bits takes two. Counting stops at a number that no device has.
static uint64_t count_locations(const Module *m, Ref type) {
    enum { VERY_MANY = 1 << 16 };
    Shape shape = type_shape(m, type);
    uint32_t length = hn_type_length(m, type);
    if (shape.bits || !length)
        return shape.bits * shape.components > 128 ? 2 : 1;
    if (ir_op(m, type) != SpvOpTypeStruct)
        return MIN(length * count_locations(m, type_element(m, type)), (uint64_t)UINT32_MAX);
    uint64_t count = 0;
    for (uint32_t i = 0; i < length && count < VERY_MANY; i++)
        count += count_locations(m, hn_type_member(m, type, i));
    return count;
}

// The length of the array that the stage wraps the variable in, or 0.
static uint32_t outer_length(hone_builder *b, Ref variable) {
    enum { TRIANGLE_VERTICES = 3 };
    const Module *m = b->m;
    if (hn_builder_stages(b) & (IN_VERTEX | IN_FRAGMENT))
        return ir_is_decorated(m, variable, SpvDecorationPerVertexKHR) ? TRIANGLE_VERTICES : 0;
    if (ir_is_decorated(m, variable, SpvDecorationPatch))
        return 0;
    return hn_builder_array_length(b, ir_storage_class(m, variable),
                                   ir_is_decorated(m, variable, SpvDecorationPerPrimitiveEXT));
}

static Ref type_for_one_vertex(hone_builder *b, Ref variable) {
    Ref type = ir_pointee(b->m, variable);
    return type_is_array(b->m, type) && outer_length(b, variable) ? type_element(b->m, type) : type;
}

static Footprint footprint_of(hone_builder *b, Ref variable, uint32_t location) {
    const Module *m = b->m;
    Ref type = type_for_one_vertex(b, variable);
    Footprint footprint = {location, location + count_locations(m, type), ALL_COMPONENTS, 0};
    Shape shape = type_shape(m, type_without_arrays(m, type));
    unsigned count = shape.components * (shape.bits == 64 ? 2U : 1U);
    const uint32_t *first = hn_get_decoration(m, variable, NO_MEMBER, SpvDecorationComponent).operands;
    if (count && count < COMPONENTS_IN_LOCATION)
        footprint.components = ((1U << count) - 1) << (first ? *first % COMPONENTS_IN_LOCATION : 0);
    const uint32_t *index = hn_get_decoration(m, variable, NO_MEMBER, SpvDecorationIndex).operands;
    footprint.blend_index = index ? *index : 0;
    return footprint;
}

static void check_outer_array(hone_builder *b, Ref variable) {
    const Module *m = b->m;
    uint32_t wanted = outer_length(b, variable);
    if (!wanted)
        return;
    Ref type = ir_pointee(m, variable);
    uint32_t length = ir_op(m, type) == SpvOpTypeArray ? hn_type_length(m, type) : 0;
    // The pipeline, not the shader, says how many vertices a patch or a pixel's primitive has.
    bool may_be_shorter =
        ir_storage_class(m, variable) == SpvStorageClassInput && !(hn_builder_stages(b) & IN_GEOMETRY);
    if (!length || length > wanted || (length < wanted && !may_be_shorter))
        hn_misuse(b, "the type must be an array of %s%u, one for each vertex or primitive",
                  may_be_shorter ? "up to " : "", (unsigned)wanted);
}

static void check_overlaps(hone_builder *b, Ref entry, Ref variable, uint32_t location) {
    const Module *m = b->m;
    Footprint own = footprint_of(b, variable, location);
    for (unsigned i = ENTRY_POINT_VARIABLES; i < ir_at(m, entry)->arg_count; i++) {
        Ref other = ir_arg(m, entry, i);
        if (other == variable || ir_storage_class(m, other) != ir_storage_class(m, variable))
            continue;
        const uint32_t *other_location =
            hn_get_decoration(m, other, NO_MEMBER, SpvDecorationLocation).operands;
        if (!other_location || *other_location >= own.end)
            continue;
        Footprint taken = footprint_of(b, other, *other_location);
        if (own.first < taken.end && taken.components & own.components &&
            taken.blend_index == own.blend_index)
            hn_misuse(b, "location %u is taken", (unsigned)MAX(own.first, taken.first));
    }
}

void hn_builder_check_variables(hone_builder *b) {
    const Module *m = b->m;
    for (uint32_t i = b->unchecked_variables.count; i--;) {
        UncheckedVariable each = b->unchecked_variables.items[i];
        b->call = each.call;
        b->sole_entry = each.entry; // so that the stage is the variable's, wherever the cursor is
        const uint32_t *location =
            hn_get_decoration(m, each.variable, NO_MEMBER, SpvDecorationLocation).operands;
        if (location) {
            check_outer_array(b, each.variable);
            check_overlaps(b, each.entry, each.variable, *location);
        } else if (ir_storage_class(m, each.variable) == SpvStorageClassUniformConstant &&
                   !ir_is_decorated(m, each.variable, SpvDecorationInputAttachmentIndex)) {
            hn_misuse(b, "subpass data needs HONE_DECORATION_INPUT_ATTACHMENT_INDEX");
        }
    }
}
