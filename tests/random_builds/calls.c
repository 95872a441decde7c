// The steps know next to nothing of the rules: they lean toward arguments of the right sort, and leave it to
// the builder to refuse the rest.
#include "calls.h"

#include <string.h>

#include "hone/ops.h"
#include "ir/grammar.h"

#define ONE_OF(build, ...) one_of(build, REFS(__VA_ARGS__))

uint64_t next_random(uint64_t *state) { // SplitMix64
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static uint32_t below(Build *build, size_t bound) {
    return (uint32_t)(next_random(&build->random) % bound);
}

static bool one_in(Build *build, unsigned odds) {
    return below(build, odds) == 0;
}

static uint32_t one_of(Build *build, const uint32_t *choices, size_t count) {
    return choices[below(build, count)];
}

static void add_to(Pool *pool, hone_value value) {
    if (value && pool->count < POOL_SIZE)
        pool->items[pool->count++] = value;
}

// The newest are the likeliest to be in scope. Now and then it is any number at all.
static hone_value pick(Build *build, const Pool *pool) {
    if (!pool->count || one_in(build, 60))
        return below(build, hone_value_bound(build->m) + 2);
    return pool->items[pool->count - 1 - below(build, one_in(build, 2) ? pool->count : MIN(pool->count, 4U))];
}

static hone_type_info info_of(const Build *build, hone_value value) {
    return hone_type_info_of(build->m, hone_type_of(build->m, value));
}

static hone_value keep(Build *build, hone_value value) {
    hone_type_info type = info_of(build, value);
    if (type.kind == HONE_TYPE_POINTER && hone_type_info_of(build->m, type.element).kind == HONE_TYPE_IMAGE)
        add_to(&build->images, value);
    add_to(type.kind == HONE_TYPE_POINTER ? &build->pointers : &build->values, value);
    return value;
}

// Types

static hone_type usual_type(Build *build, hone_base base, uint32_t components) {
    return hone_numeric_type(build->b, base, base == HONE_BOOL ? 1 : 32, components);
}

static hone_type some_number_type(Build *build) {
    hone_base base =
        (hone_base)ONE_OF(build, HONE_BOOL, HONE_INT, HONE_UINT, HONE_UINT, HONE_FLOAT, HONE_FLOAT);
    uint32_t bits = base == HONE_BOOL  ? 1
                    : one_in(build, 4) ? ONE_OF(build, base == HONE_FLOAT ? 16 : 8, 16, 64)
                                       : 32;
    return hone_numeric_type(build->b, base, bits,
                             one_in(build, 30) ? ONE_OF(build, 5, 8, 16) : ONE_OF(build, 1, 1, 1, 2, 3, 4));
}

static hone_type some_matrix_type(Build *build) {
    uint32_t bits = ONE_OF(build, 16, 32, 32, 32, 32, 64);
    hone_type column = hone_numeric_type(build->b, HONE_FLOAT, bits, 2 + below(build, 3));
    return hone_matrix_type(build->b, column, 2 + below(build, 3));
}

static hone_type some_type(Build *build) {
    if (one_in(build, 8))
        return some_matrix_type(build);
    return one_in(build, 3) && build->types.count ? pick(build, &build->types) : some_number_type(build);
}

static hone_value some_immediate(Build *build) {
    enum {
        BUFFERS = HONE_SEMANTICS_BUFFER_MEMORY,
        SHARED = HONE_SEMANTICS_WORKGROUP_MEMORY,
        SEQUENTIAL = 0x10
    };
    uint32_t value = below(build, 5);
    if (one_in(build, 4))
        value = ONE_OF(build, 0, 2, 4, 8, SEQUENTIAL) |
                ONE_OF(build, 0, BUFFERS, BUFFERS | SHARED, 1U << below(build, 16));
    return one_in(build, 4) ? hone_imm_int(build->b, 32, value) : hone_imm_uint(build->b, 32, value);
}

static hone_type some_array_type(Build *build, hone_type element) {
    if (!one_in(build, 4))
        return hone_array_type(build->b, element, ONE_OF(build, 1, 2, 3, 3, 4, 32));
    hone_value length =
        one_in(build, 2) ? 0 : hone_spec_constant(build->b, below(build, 1000), some_immediate(build));
    return hone_array_type_of(build->b, element, length);
}

static hone_type some_struct_type(Build *build) {
    hone_type members[4];
    uint32_t count = 1 + below(build, COUNT_OF(members));
    for (uint32_t i = 0; i < count; i++) {
        members[i] = some_type(build);
        if (one_in(build, 4))
            members[i] = some_array_type(build, members[i]);
    }
    hone_type type = hone_struct_type(build->b, members, count);
    int member = (int)below(build, count);
    if (one_in(build, 4))
        hone_decorate(build->b, type, member, HONE_DECORATION_OFFSET, REFS(4U << below(build, 8)));
    if (hone_type_info_of(build->m, members[member]).kind == HONE_TYPE_MATRIX)
        hone_decorate(build->b, type, member, HONE_DECORATION_ROW_MAJOR, NULL, 0);
    add_to(&build->types, type);
    return type;
}

static hone_type some_block_type(Build *build) {
    hone_layout layout = (hone_layout)ONE_OF(build, HONE_STD140, HONE_STD140, HONE_STD430, HONE_SCALAR);
    build->has_std430 |= layout == HONE_STD430;
    build->has_scalar_layout |= layout == HONE_SCALAR;
    return hone_block_type(build->b, one_in(build, 4) ? pick(build, &build->types) : some_struct_type(build),
                           layout);
}

static hone_type some_image_type(Build *build) {
    hone_base base = (hone_base)ONE_OF(build, HONE_FLOAT, HONE_FLOAT, HONE_INT, HONE_UINT);
    hone_type texel = hone_numeric_type(build->b, base, one_in(build, 8) ? 64 : 32, 1);
    uint32_t traits = ONE_OF(build, 0, HONE_IMAGE_STORAGE, HONE_IMAGE_COMBINED);
    for (uint32_t trait = HONE_IMAGE_ARRAYED; trait <= HONE_IMAGE_DEPTH; trait *= 2)
        traits |= one_in(build, 4) ? trait : 0;
    uint32_t format = 0;
    if (traits & HONE_IMAGE_STORAGE || one_in(build, 20))
        format = one_in(build, 2) ? below(build, HONE_R64I + 2)
                                  : ONE_OF(build, 0, HONE_R32F, HONE_R32I, HONE_R32UI, HONE_R64I);
    hone_dimension dimension =
        one_in(build, 3) ? HONE_2D : (hone_dimension)below(build, HONE_SUBPASS_DATA + 1);
    return hone_image_type(build->b, texel, dimension, traits, (hone_image_format)format);
}

static void make_type(Build *build) {
    add_to(&build->types, one_in(build, 2)   ? some_array_type(build, some_type(build))
                          : one_in(build, 2) ? some_block_type(build)
                          : one_in(build, 2) ? some_image_type(build)
                                             : some_struct_type(build));
}

// Values

static hone_value buffer_element(Build *build, hone_type type) {
    hone_value buffer = hone_storage_buffer(build->b, 0, below(build, 4), type);
    return hone_element(build->b, buffer, hone_imm_uint(build->b, 32, below(build, 4)));
}

// A constant, one that was made before, or one that the optimiser cannot know.
static hone_value value_of_type(Build *build, hone_type type) {
    hone_shape shape = hone_shape_of(build->m, type);
    for (unsigned tries = below(build, 8); tries--;) {
        hone_value value = pick(build, &build->values);
        if (hone_type_of(build->m, value) == type)
            return value;
    }
    if (shape.bits && one_in(build, 3)) {
        uint64_t lanes[HONE_MAX_COMPONENTS];
        for (size_t i = 0; i < COUNT_OF(lanes); i++)
            lanes[i] = below(build, 2);
        return hone_imm(build->b, type, lanes);
    }
    if (shape.bits == 1) {
        hone_value number = value_of_type(build, usual_type(build, HONE_UINT, shape.components));
        return hone_ult(build->b, number, hone_imm_uint(build->b, 32, 1));
    }
    if (shape.components > 4 || (!shape.bits && one_in(build, 2)))
        return one_in(build, 2) ? hone_construct(build->b, type, NULL, 0)
                                : hone_load(build->b, hone_local(build->b, type));
    return hone_load(build->b, buffer_element(build, type));
}

static hone_value some_value(Build *build) {
    return one_in(build, 2) ? pick(build, &build->values) : value_of_type(build, some_type(build));
}

static hone_value value_like(Build *build, hone_base base, uint32_t components) {
    return one_in(build, 20) ? some_value(build) : value_of_type(build, usual_type(build, base, components));
}

static void make_constant(Build *build) {
    if (one_in(build, 2))
        keep(build, hone_imm_floats(build->b, ONE_OF(build, 16, 32, 64), (const double[]){1, -2, 0.5, 0},
                                    below(build, 5)));
    else
        keep(build, hone_spec_constant(build->b, below(build, 30), some_value(build)));
}

static void make_composite(Build *build) {
    hone_type type = some_type(build);
    hone_type_info info = hone_type_info_of(build->m, type);
    hone_value parts[8];
    uint32_t count = one_in(build, 10) ? below(build, 3) : MIN(info.length, COUNT_OF(parts));
    for (uint32_t i = 0; i < count; i++)
        parts[i] =
            value_of_type(build, info.element ? info.element : hone_member_info_of(build->m, type, i).type);
    keep(build, one_in(build, 6) ? hone_vector(build->b, parts, count)
                                 : hone_construct(build->b, type, parts, count));
}

static void take_apart(Build *build) {
    hone_value whole = some_value(build);
    uint32_t lanes[] = {below(build, 2), below(build, 3), below(build, 4), 0, 1};
    if (one_in(build, 2))
        keep(build, hone_channel(build->b, whole, lanes[2]));
    else if (one_in(build, 3))
        keep(build, hone_bitcast(build->b, whole, (hone_base)below(build, HONE_FLOAT + 1)));
    else
        keep(build, hone_shuffle(build->b, whole, one_in(build, 4) ? NULL : lanes,
                                 1 + below(build, COUNT_OF(lanes))));
}

static void compute(Build *build) {
    uint32_t opcode;
    while ((opcode = hone_op_at(NULL, below(build, MAX_OPS))) == HONE_NONE)
        continue;
    hone_op_info op = hone_op_info_of(NULL, opcode);
    hone_shape model = hone_shape_of(build->m, some_number_type(build));
    hone_value sources[HONE_MAX_SOURCES];
    for (uint32_t i = 0; i < op.source_count; i++) {
        hone_shape shape = op.sources[i];
        sources[i] =
            value_of_type(build, hone_numeric_type(build->b, shape.base, shape.bits ? shape.bits : model.bits,
                                                   shape.components ? shape.components : model.components));
    }
    keep(build, hone_alu(build->b, opcode, sources, op.source_count));
}

static void set_flags(Build *build) {
    hone_set_flags(build->b, below(build, HONE_NON_UNIFORM * 2));
}

// Declarations

static uint32_t some_storage(Build *build) {
    return ONE_OF(build, HONE_STORAGE_FUNCTION, HONE_STORAGE_PRIVATE, HONE_STORAGE_WORKGROUP,
                  HONE_STORAGE_PUSH_CONSTANT, HONE_STORAGE_CALLABLE_DATA, HONE_STORAGE_INCOMING_CALLABLE_DATA,
                  HONE_STORAGE_RAY_PAYLOAD, HONE_STORAGE_HIT_ATTRIBUTE, HONE_STORAGE_INCOMING_RAY_PAYLOAD,
                  HONE_STORAGE_SHADER_RECORD, HONE_STORAGE_TASK_PAYLOAD,
                  below(build, HONE_STORAGE_BUFFER + 1));
}

// SPIR-V's numbers lie in a few runs.
static uint32_t some_enumerant(Build *build) {
    uint32_t start = ONE_OF(build, 0, 0, 0, 0, 0, 4415, 4440, 5000, 5260, 5280, 5320, 5350, 6000);
    return start + below(build, start ? 32 : 45);
}

static void decorate_target(Build *build, hone_value target, int member) {
    uint32_t kind = one_in(build, 3) ? ONE_OF(build, HONE_DECORATION_PATCH, HONE_DECORATION_PER_VERTEX,
                                              HONE_DECORATION_PER_PRIMITIVE, HONE_DECORATION_COMPONENT)
                                     : some_enumerant(build);
    uint32_t operand = below(build, 4);
    hone_decorate(build->b, target, member, (hone_decoration_name)kind, &operand, one_in(build, 2));
}

static void decorate(Build *build) {
    if (one_in(build, 5))
        decorate_target(build, pick(build, &build->types), (int)below(build, 3) - 1);
    else
        decorate_target(build, pick(build, &build->pointers), -1);
}

static void give_name(Build *build) {
    const Pool *pools[] = {&build->types, &build->values, &build->pointers, &build->functions};
    hone_value target = pick(build, pools[below(build, COUNT_OF(pools))]);
    int member = one_in(build, 4) ? (int)below(build, 3) : -1;
    hone_set_name(build->b, target, member, &"a_name"[below(build, sizeof "a_name")]);
}

static void set_mode(Build *build) {
    uint32_t operands[3];
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        operands[i] = ONE_OF(build, 0, 1, 2, 3, 4, 16, 32, 64);
    hone_mode mode = (hone_mode)some_enumerant(build);
    hone_set_mode(build->b, mode, operands, ONE_OF(build, 0, 0, 1, 3));
}

static void specialize_workgroup(Build *build) {
    hone_value x = hone_spec_constant(build->b, below(build, 30), some_immediate(build));
    hone_value size =
        hone_construct(build->b, usual_type(build, HONE_UINT, 3), REFS(x, x, some_immediate(build)));
    hone_decorate(build->b, keep(build, size), -1, HONE_DECORATION_BUILT_IN, REFS(HONE_WORKGROUP_SIZE));
}

static void declare_variable(Build *build) {
    hone_storage storage = (hone_storage)some_storage(build);
    keep(build,
         hone_variable(build->b, storage, one_in(build, 4) ? some_block_type(build) : some_type(build)));
}

static void declare_located(Build *build) {
    hone_type type = some_type(build);
    if (one_in(build, 2))
        type = some_array_type(build, type);
    uint32_t location = below(build, 10);
    hone_value variable = keep(build, one_in(build, 2) ? hone_input(build->b, location, type)
                                                       : hone_output(build->b, location, type));
    if (one_in(build, 3))
        decorate_target(build, variable, -1);
}

static void declare_builtin(Build *build) {
    hone_builtin_name name = (hone_builtin_name)some_enumerant(build);
    hone_storage storage = one_in(build, 2) ? HONE_STORAGE_INPUT : HONE_STORAGE_OUTPUT;
    keep(build, one_in(build, 2) ? hone_builtin(build->b, name)
                                 : hone_builtin_variable(build->b, storage, name, ONE_OF(build, 0, 0, 2)));
}

static hone_value declare_descriptor(Build *build, hone_storage storage, hone_type type) {
    bool is_array = one_in(build, 4);
    hone_value variable =
        keep(build, hone_resource(build->b, storage, 0, 1, is_array ? some_array_type(build, type) : type));
    if (hone_type_info_of(build->m, type).dimension == HONE_SUBPASS_DATA && !one_in(build, 4))
        hone_decorate(build->b, variable, -1, HONE_DECORATION_INPUT_ATTACHMENT_INDEX, REFS(0));
    return is_array ? keep(build, hone_element(build->b, variable, value_like(build, HONE_UINT, 1)))
                    : variable;
}

static hone_value declare_handle(Build *build, hone_type_kind kind) {
    return declare_descriptor(build, HONE_STORAGE_UNIFORM_CONSTANT,
                              kind == HONE_TYPE_IMAGE ? some_image_type(build)
                                                      : hone_opaque_type(build->b, kind));
}

static void declare_resource(Build *build) {
    hone_type member = some_type(build);
    switch (below(build, 8)) {
    case 0: keep(build, hone_uniform_buffer(build->b, 0, 0, &member, 1)); break;
    case 1: keep(build, hone_push_constants(build->b, &member, 1)); break;
    case 2: keep(build, hone_storage_buffer(build->b, 0, 0, member)); break;
    case 3: declare_descriptor(build, (hone_storage)some_storage(build), member); break;
    case 4: declare_handle(build, (hone_type_kind)(HONE_TYPE_IMAGE + below(build, 4))); break;
    default: {
        hone_type block = some_block_type(build);
        declare_descriptor(build, one_in(build, 2) ? HONE_STORAGE_UNIFORM : HONE_STORAGE_BUFFER, block);
    }
    }
}

// Memory

static hone_value some_pointer(Build *build) {
    hone_value pointer = pick(build, &build->pointers);
    for (hone_type_info type;
         !one_in(build, 3) &&
         (type = hone_type_info_of(build->m, info_of(build, pointer).element)).kind >= HONE_TYPE_VECTOR &&
         type.kind <= HONE_TYPE_STRUCT;) {
        hone_value index = type.kind != HONE_TYPE_STRUCT && one_in(build, 3)
                               ? value_like(build, HONE_INT, 1)
                               : hone_imm_uint(build->b, 32, below(build, MAX(type.length, 1U)));
        pointer = hone_element(build->b, pointer, index);
    }
    return pointer;
}

static void load(Build *build) {
    hone_value value = keep(build, hone_load(build->b, keep(build, some_pointer(build))));
    if (one_in(build, 4))
        add_to(&build->types, hone_type_of(build->m, value));
}

static void store(Build *build) {
    hone_value pointer = some_pointer(build);
    hone_store(build->b, pointer, value_of_type(build, info_of(build, pointer).element));
}

// So that the optimiser has to keep it.
static void publish(Build *build) {
    hone_value value = pick(build, &build->values);
    if (hone_shape_of(build->m, value).bits == 1)
        value = hone_b2i32(build->b, value);
    hone_store(build->b, buffer_element(build, hone_type_of(build->m, value)), value);
}

static hone_value image_source(Build *build, hone_image_role role, hone_type_info image, bool has_sampler) {
    uint32_t axes = image.dimension == HONE_1D || image.dimension == HONE_TEXEL_BUFFER ? 1
                    : image.dimension == HONE_3D || image.dimension == HONE_CUBE       ? 3
                                                                                       : 2;
    hone_shape texel = hone_shape_of(build->m, image.element);
    switch (role) {
    case HONE_ROLE_POSITION:
        return value_like(build, has_sampler ? HONE_FLOAT : HONE_INT,
                          axes + (image.traits & HONE_IMAGE_ARRAYED && !one_in(build, 4)));
    case HONE_ROLE_SAMPLER: return declare_handle(build, HONE_TYPE_SAMPLER);
    case HONE_ROLE_TEXEL: return value_of_type(build, hone_numeric_type(build->b, texel.base, texel.bits, 4));
    case HONE_ROLE_GRADIENT_X:
    case HONE_ROLE_GRADIENT_Y: return value_like(build, HONE_FLOAT, axes);
    case HONE_ROLE_OFFSET:
        return one_in(build, 4)
                   ? hone_construct(build->b, hone_array_type(build->b, usual_type(build, HONE_INT, 2), 4),
                                    NULL, 0)
                   : value_like(build, HONE_INT, axes);
    case HONE_ROLE_COMPONENT:
    case HONE_ROLE_SAMPLE: return value_like(build, HONE_INT, 1);
    default: return value_like(build, has_sampler ? HONE_FLOAT : HONE_INT, 1);
    }
}

static void use_image(Build *build) {
    hone_value image = one_in(build, 3) && build->images.count ? pick(build, &build->images)
                                                               : declare_handle(build, HONE_TYPE_IMAGE);
    hone_type_info info = hone_type_info_of(build->m, info_of(build, image).element);
    hone_image_action action =
        one_in(build, 4) ? HONE_IMAGE_SAMPLE : (hone_image_action)below(build, HONE_IMAGE_SPARSE_LOAD + 1);
    bool has_sampler =
        action <= HONE_IMAGE_GATHER || (action >= HONE_IMAGE_QUERY_LOD && action <= HONE_IMAGE_SPARSE_GATHER);
    bool has_position = action < HONE_IMAGE_QUERY_SIZE || action > HONE_IMAGE_QUERY_SAMPLES;
    const bool is_usual[HONE_ROLE_MIN_LEVEL + 1] = {
        [HONE_ROLE_POSITION] = has_position && info.dimension != HONE_SUBPASS_DATA,
        [HONE_ROLE_SAMPLER] = has_sampler && !(info.traits & HONE_IMAGE_COMBINED),
        [HONE_ROLE_TEXEL] = action == HONE_IMAGE_STORE,
        [HONE_ROLE_SAMPLE] = has_position && info.traits & HONE_IMAGE_MULTISAMPLED};
    hone_image_source sources[COUNT_OF(is_usual)];
    size_t count = 0;
    for (unsigned role = 0; role < COUNT_OF(is_usual); role++) {
        bool is_given = role == HONE_ROLE_GRADIENT_Y
                            ? count && sources[count - 1].role == HONE_ROLE_GRADIENT_X
                            : is_usual[role] != one_in(build, role < HONE_ROLE_REFERENCE ? 40 : 5);
        if (is_given)
            sources[count++] = (hone_image_source){role, image_source(build, role, info, has_sampler)};
    }
    keep(build, hone_image(build->b, action, image, sources, count));
}

// Instructions

static hone_value some_operand(Build *build, const hone_value *earlier, unsigned earlier_count) {
    switch (below(build, 12)) {
    case 0: return some_pointer(build);
    case 1: return buffer_element(build, some_number_type(build));
    case 2: return hone_variable(build->b, (hone_storage)some_storage(build), some_type(build));
    case 3:
        return one_in(build, 2)
                   ? hone_input(build->b, 20 + below(build, 100), some_number_type(build))
                   : hone_load(build->b,
                               declare_handle(build, (hone_type_kind)(HONE_TYPE_IMAGE + below(build, 3))));
    case 4: return value_of_type(build, some_matrix_type(build));
    case 5:
        return value_like(build, ONE_OF(build, HONE_FLOAT, HONE_FLOAT, HONE_UINT, HONE_BOOL),
                          1 + below(build, 4));
    case 6:
    case 7: return some_value(build);
    case 8:
        if (earlier_count) {
            hone_value model = earlier[below(build, earlier_count)];
            hone_type_info info = info_of(build, model);
            return value_of_type(build, info.kind == HONE_TYPE_POINTER || (info.element && one_in(build, 2))
                                            ? info.element
                                            : hone_type_of(build->m, model));
        }
        return some_immediate(build);
    default: return some_immediate(build);
    }
}

static void build_instruction(Build *build, const Step *step) {
    hone_value operands[MAX_STEP_OPERANDS];
    for (unsigned i = 0; i < step->operand_count; i++) {
        build->random = step->operand_seeds[i];
        operands[i] = some_operand(build, operands, i);
        if (!operands[i] && !build->unmade_operand)
            build->unmade_operand = i + 1;
    }
    build->random = step->seed;
    if (strstr(step->instruction, "Interlock") && one_in(build, 2)) // too rare a mode to be left to chance
        hone_set_mode(build->b, HONE_MODE_PIXEL_INTERLOCK_ORDERED, NULL, 0);
    if (one_in(build, 2) || step->instruction_op & GLSL_FORM) {
        keep(build, hone_instruction(build->b, step->instruction, operands, step->operand_count));
        return;
    }
    uint32_t opcode = step->instruction_op;
    hone_type type = !core_grammar(opcode)->has_type || one_in(build, 3) ? 0
                     : one_in(build, 2) && step->operand_count
                         ? hone_type_of(build->m, operands[step->operand_count - 1])
                         : some_type(build);
    uint32_t literals[] = {below(build, 4), below(build, 5)};
    keep(build, hone_spirv(build->b, opcode, type, operands, step->operand_count, literals,
                           ONE_OF(build, 0, 0, 0, 1, 2)));
}

// Control flow and functions

static void open_construct(Build *build) {
    if (one_in(build, 3)) {
        hone_value head = hone_switch(build->b, value_of_type(build, some_number_type(build)));
        add_to(&build->heads, head);
        hone_case(build->b, head, (const int64_t[]){1}, below(build, 2), false);
    } else {
        add_to(&build->heads,
               one_in(build, 3) ? hone_loop(build->b) : hone_if(build->b, value_like(build, HONE_BOOL, 1)));
    }
}

static void go_on_in_construct(Build *build) {
    hone_value head = pick(build, &build->heads);
    int64_t values[] = {(int64_t)below(build, 20) - 5, below(build, 300)};
    uint32_t count = below(build, 3);
    if (one_in(build, 2))
        hone_end(build->b, head);
    else if (hone_kind_of(build->m, head) == HONE_KIND_SWITCH)
        hone_case(build->b, head, values, count, one_in(build, 2));
    else
        hone_else(build->b, head);
}

static void join_arms(Build *build) {
    hone_value head = pick(build, &build->heads), first = pick(build, &build->values);
    hone_else(build->b, head);
    hone_value second = value_of_type(build, hone_type_of(build->m, first));
    hone_end(build->b, head);
    keep(build, hone_phi(build->b, head, first, second));
}

static void jump(Build *build) {
    hone_value head = pick(build, &build->heads);
    switch (below(build, 6)) {
    case 0: hone_return(build->b); break;
    case 1: hone_discard(build->b); break;
    case 2:
        hone_return_value(build->b,
                          value_of_type(build, hone_type_of(build->m, pick(build, &build->functions))));
        break;
    case 3: hone_continue(build->b, head); break;
    default: hone_break(build->b, head);
    }
    hone_end(build->b, pick(build, &build->heads));
}

static void move_cursor(Build *build) {
    hone_value arm = pick(build, one_in(build, 2) ? &build->heads : &build->functions);
    switch (below(build, 6)) {
    case 0: hone_cursor_before(build->b, pick(build, &build->values)); break;
    case 1: hone_cursor_after(build->b, pick(build, &build->values)); break;
    case 2: hone_cursor_at_start(build->b, arm); break;
    default: hone_cursor_at_end(build->b, arm);
    }
}

static void edit(Build *build) {
    const Pool *pool = one_in(build, 4) ? &build->pointers : &build->values;
    hone_value inst = pick(build, pool);
    if (one_in(build, 2))
        hone_move(build->b, inst);
    else
        hone_replace(build->b, inst, pick(build, pool));
}

static void define_function(Build *build) {
    hone_type parameters[3] = {0};
    uint32_t count = below(build, COUNT_OF(parameters) + 1);
    for (uint32_t i = 0; i < count; i++) {
        parameters[i] =
            one_in(build, 5) ? hone_type_of(build->m, pick(build, &build->pointers)) : some_type(build);
        if (one_in(build, 4))
            parameters[i] = hone_pointer_type(build->b, (hone_storage)some_storage(build), parameters[i]);
    }
    hone_value function =
        hone_define_function(build->b, one_in(build, 2) ? 0 : some_type(build), parameters, count);
    add_to(&build->functions, function);
    for (uint32_t i = 0; i < count; i++)
        keep(build, hone_parameter(build->b, function, i));
}

static hone_value some_argument(Build *build, hone_type type) {
    hone_type_info info = hone_type_info_of(build->m, type);
    if (info.kind != HONE_TYPE_POINTER)
        return value_of_type(build, type);
    if (one_in(build, 2))
        return some_pointer(build);
    return info.storage == HONE_STORAGE_UNIFORM_CONSTANT
               ? declare_descriptor(build, info.storage, info.element)
               : hone_variable(build->b, info.storage, info.element);
}

static void call(Build *build) {
    hone_value function = pick(build, &build->functions), arguments[8];
    if (one_in(build, 2))
        hone_cursor_at_end(build->b, pick(build, &build->functions));
    size_t count = 0;
    for (hone_value parameter = hone_next(build->m, hone_next(build->m, function));
         hone_kind_of(build->m, parameter) == HONE_KIND_PHI && count < COUNT_OF(arguments);
         parameter = hone_next(build->m, parameter))
        arguments[count++] = some_argument(build, hone_type_of(build->m, parameter));
    keep(build, hone_call(build->b, function, arguments, count));
}

// Steps

#define KIND(function, weight, is_hard)                                                                      \
    { function, #function, weight, is_hard }
static const struct StepKind {
    void (*play)(Build *build); // NULL for an instruction
    const char *name;
    unsigned weight;
    bool is_hard_to_hit;
} step_kinds[] = {
    {NULL, "instruction", 12, true},
    KIND(make_type, 2, true),
    KIND(make_constant, 1, false),
    KIND(make_composite, 2, false),
    KIND(take_apart, 2, false),
    KIND(compute, 4, true),
    KIND(set_flags, 1, false),
    KIND(decorate, 2, true),
    KIND(give_name, 1, false),
    KIND(set_mode, 2, true),
    KIND(specialize_workgroup, 1, false),
    KIND(declare_variable, 2, true),
    KIND(declare_located, 3, true),
    KIND(declare_builtin, 2, true),
    KIND(declare_resource, 3, true),
    KIND(load, 4, false),
    KIND(store, 4, true),
    KIND(publish, 6, false),
    KIND(use_image, 5, true),
    KIND(open_construct, 3, false),
    KIND(go_on_in_construct, 4, false),
    KIND(join_arms, 2, false),
    KIND(jump, 3, false),
    KIND(move_cursor, 1, false),
    KIND(edit, 2, false),
    KIND(define_function, 1, false),
    KIND(call, 4, false),
};

const unsigned step_kind_count = COUNT_OF(step_kinds);

const char *instruction_name(unsigned op) {
    return grammar_name((op & GLSL_FORM ? glsl_grammar(op - GLSL_FORM) : core_grammar(op))->name);
}

const char *step_name(const Step *step) {
    return step->instruction ? step->instruction : step_kinds[step->kind].name;
}

bool is_hard_to_hit(const Step *step) {
    return step_kinds[step->kind].is_hard_to_hit;
}

Step random_step(uint64_t *state, const unsigned *instructions, unsigned instruction_count) {
    enum { GREATEST_WEIGHT = 12 };
    Step step = {.seed = next_random(state)};
    do
        step.kind = (unsigned)(next_random(state) % step_kind_count);
    while (next_random(state) % GREATEST_WEIGHT >= step_kinds[step.kind].weight);
    if (!step_kinds[step.kind].play) {
        step.instruction_op = instructions[next_random(state) % instruction_count];
        step.instruction = instruction_name(step.instruction_op);
    }
    step.operand_count = (unsigned)(next_random(state) % 4);
    for (unsigned i = 0; i < MAX_STEP_OPERANDS; i++)
        step.operand_seeds[i] = next_random(state);
    return step;
}

Step step_toward(uint64_t *state, unsigned op, bool is_on_image) {
    Step step;
    do
        step = random_step(state, &op, 1);
    while (step_kinds[step.kind].play != (is_on_image ? use_image : NULL));
    return step;
}

void play_step(Build *build, const Step *step) {
    build->random = step->seed;
    build->unmade_operand = 0;
    if (step->instruction)
        build_instruction(build, step);
    else
        step_kinds[step->kind].play(build);
}

void start_build(Build *build) {
    hone_buffer variables;
    hone_list(build->m, HONE_LIST_VARIABLES, 0, &variables, NULL);
    for (const hone_value *variable = variables.data; *variable; variable++)
        keep(build, *variable);
    hone_buffer_free(&variables);
    hone_value function;
    for (size_t i = 0; (function = hone_function(build->m, i)) != 0; i++) {
        add_to(&build->functions, function);
        for (hone_value inst = hone_next(build->m, function); inst; inst = hone_next(build->m, inst)) {
            hone_kind kind = hone_kind_of(build->m, inst);
            if (kind >= HONE_KIND_IF && kind <= HONE_KIND_BLOCK)
                add_to(&build->heads, inst);
            else if (hone_type_of(build->m, inst))
                keep(build, inst);
        }
    }
}

void close_build(Build *build) {
    for (unsigned i = 0; i < build->functions.count; i++) {
        hone_value function = build->functions.items[i], end = hone_link(build->m, function);
        if (ir_op(build->m, ir_prev(build->m, end)) != SpvOpUnreachable ||
            info_of(build, function).kind == HONE_TYPE_VOID)
            continue;
        hone_cursor_at_end(build->b, function);
        hone_return_value(build->b, hone_construct(build->b, hone_type_of(build->m, function), NULL, 0));
    }
}
