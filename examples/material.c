// Turns the node graph of a lit, textured material into a fragment shader, as a material editor would, and
// writes it as SPIR-V. Each node becomes a few calls of the builder; the optimiser removes the nodes that
// nothing uses, and inlines the lighting.
#include <hone/builder.h>
#include <stdio.h>

// The graph

typedef enum NodeKind { UV, NORMAL, NUMBER, TINT, TEXTURE, ALPHA, MULTIPLY, MIX, LIT } NodeKind;

typedef struct Node {
    NodeKind kind;
    unsigned inputs[3]; // earlier nodes
    double number;      // of a NUMBER
    uint32_t binding;   // of a TEXTURE
} Node;

// Moss grows on tinted bricks, where the alpha of its texture says. The last node is the colour.
enum { COORDINATES, TILING, TILED, BRICK, MOSS, COVER, PAINT, PAINTED, ALBEDO, FACING, COLOUR, NODE_COUNT };

static const Node graph[NODE_COUNT] = {
    [COORDINATES] = {.kind = UV},
    [TILING] = {.kind = NUMBER, .number = 3},
    [TILED] = {.kind = MULTIPLY, .inputs = {COORDINATES, TILING}},
    [BRICK] = {.kind = TEXTURE, .inputs = {TILED}, .binding = 0},
    [MOSS] = {.kind = TEXTURE, .inputs = {COORDINATES}, .binding = 1},
    [COVER] = {.kind = ALPHA, .inputs = {MOSS}},
    [PAINT] = {.kind = TINT},
    [PAINTED] = {.kind = MULTIPLY, .inputs = {BRICK, PAINT}},
    [ALBEDO] = {.kind = MIX, .inputs = {PAINTED, MOSS, COVER}},
    [FACING] = {.kind = NORMAL},
    [COLOUR] = {.kind = LIT, .inputs = {ALBEDO, FACING}},
};

// What the engine gives every material

enum { SCENE_SET, TEXTURE_SET };
enum { SAMPLER_BINDING = 2, LIGHT_COUNT_ID = 0, MAX_LIGHTS = 4 };
enum { UV_LOCATION, NORMAL_LOCATION };
enum { LIGHT_DIRECTION, LIGHT_COLOUR };
enum { SCENE_NORMAL_MATRIX, SCENE_TINT, SCENE_AMBIENT, SCENE_LIGHTS };

typedef struct Material {
    hone_builder *b;
    hone_type scalar, vec2, vec3, vec4, light;
    hone_value uv, normal, scene, sampler; // variables
    hone_value light_count, diffuse;
} Material;

static void declare_scene(Material *m) {
    hone_builder *b = m->b;
    m->light = hone_struct_type(b, (hone_type[]){[LIGHT_DIRECTION] = m->vec3, [LIGHT_COLOUR] = m->vec3}, 2);
    hone_type normal_matrix = hone_matrix_type(b, m->vec3, 3);
    hone_type members[] = {[SCENE_NORMAL_MATRIX] = normal_matrix,
                           [SCENE_TINT] = m->vec4,
                           [SCENE_AMBIENT] = m->vec3,
                           [SCENE_LIGHTS] = hone_array_type(b, m->light, MAX_LIGHTS)};
    hone_type block = hone_block_type(b, hone_struct_type(b, members, 4), HONE_STD140);
    m->scene = hone_resource(b, HONE_STORAGE_UNIFORM, SCENE_SET, 0, block);
    hone_set_name(b, m->scene, -1, "scene");
    m->light_count = hone_spec_constant(b, LIGHT_COUNT_ID, hone_imm_uint(b, 32, MAX_LIGHTS));
}

// vec3 diffuse(Light light, vec3 normal) { return light.colour * saturate(dot(light.direction, normal)); }
static void define_diffuse(Material *m) {
    hone_builder *b = m->b;
    m->diffuse = hone_define_function(b, m->vec3, (hone_type[]){m->light, m->vec3}, 2);
    hone_value light = hone_parameter(b, m->diffuse, 0), normal = hone_parameter(b, m->diffuse, 1);
    hone_value strength = hone_fsat(b, hone_fdot3(b, hone_channel(b, light, LIGHT_DIRECTION), normal));
    hone_return_value(b, hone_fmul(b, hone_channel(b, light, LIGHT_COLOUR), strength));
}

static Material start_material(hone_builder *b) {
    Material m = {.b = b};
    m.scalar = hone_numeric_type(b, HONE_FLOAT, 32, 1);
    m.vec2 = hone_numeric_type(b, HONE_FLOAT, 32, 2);
    m.vec3 = hone_numeric_type(b, HONE_FLOAT, 32, 3);
    m.vec4 = hone_numeric_type(b, HONE_FLOAT, 32, 4);
    m.uv = hone_input(b, UV_LOCATION, m.vec2);
    m.normal = hone_input(b, NORMAL_LOCATION, m.vec3);
    m.sampler = hone_resource(b, HONE_STORAGE_UNIFORM_CONSTANT, TEXTURE_SET, SAMPLER_BINDING,
                              hone_opaque_type(b, HONE_TYPE_SAMPLER));
    declare_scene(&m);
    define_diffuse(&m);
    return m;
}

// Nodes

static hone_value scene_member(const Material *m, uint32_t member) {
    return hone_element(m->b, m->scene, hone_imm_uint(m->b, 32, member));
}

static hone_value build_normal(const Material *m) {
    hone_value matrix = hone_load(m->b, scene_member(m, SCENE_NORMAL_MATRIX));
    hone_value factors[] = {matrix, hone_load(m->b, m->normal)};
    return hone_fnormalize3(m->b, hone_instruction(m->b, "OpMatrixTimesVector", factors, 2));
}

static hone_value build_texture(const Material *m, uint32_t binding, hone_value uv) {
    hone_type type = hone_image_type(m->b, m->scalar, HONE_2D, 0, HONE_UNKNOWN_FORMAT);
    hone_value image = hone_resource(m->b, HONE_STORAGE_UNIFORM_CONSTANT, TEXTURE_SET, binding, type);
    const hone_image_source sources[] = {{HONE_ROLE_SAMPLER, m->sampler}, {HONE_ROLE_POSITION, uv}};
    return hone_image(m->b, HONE_IMAGE_SAMPLE, image, sources, 2);
}

// The ambient light, and that of each lamp.
static hone_value build_incoming_light(const Material *m, hone_value normal) {
    hone_builder *b = m->b;
    hone_value sum = hone_local(b, m->vec3), counter = hone_local(b, hone_numeric_type(b, HONE_UINT, 32, 1));
    hone_store(b, sum, hone_load(b, scene_member(m, SCENE_AMBIENT)));
    hone_store(b, counter, hone_imm_uint(b, 32, 0));

    hone_value loop = hone_loop(b);
    hone_value index = hone_load(b, counter);
    hone_value done = hone_if(b, hone_uge(b, index, m->light_count));
    hone_break(b, loop);
    hone_end(b, done);
    hone_value light = hone_load(b, hone_element(b, scene_member(m, SCENE_LIGHTS), index));
    hone_value added = hone_call(b, m->diffuse, (hone_value[]){light, normal}, 2);
    hone_store(b, sum, hone_fadd(b, hone_load(b, sum), added));
    hone_store(b, counter, hone_iadd(b, index, hone_imm_uint(b, 32, 1)));
    hone_end(b, loop);
    return hone_load(b, sum);
}

static hone_value build_lit(const Material *m, hone_value albedo, hone_value normal) {
    hone_value light = build_incoming_light(m, normal);
    hone_value parts[] = {light, hone_imm_float(m->b, 32, 1)}; // which leaves the alpha as it is
    return hone_fmul(m->b, albedo, hone_vector(m->b, parts, 2));
}

// `values` are those of the earlier nodes. A scalar is repeated to fit a vector, so nodes need no types.
static hone_value build_node(const Material *m, const Node *node, const hone_value *values) {
    hone_builder *b = m->b;
    hone_value x = values[node->inputs[0]], y = values[node->inputs[1]], z = values[node->inputs[2]];
    switch (node->kind) {
    case UV: return hone_load(b, m->uv);
    case NORMAL: return build_normal(m);
    case NUMBER: return hone_imm_float(b, 32, node->number);
    case TINT: return hone_load(b, scene_member(m, SCENE_TINT));
    case TEXTURE: return build_texture(m, node->binding, x);
    case ALPHA: return hone_fsat(b, hone_swizzle(b, x, "w"));
    case MULTIPLY: return hone_fmul(b, x, y);
    case MIX: return hone_flrp(b, x, y, z);
    case LIT: return build_lit(m, x, y);
    }
    return 0;
}

// A graph that makes no sense, such as a texture read at a colour, is reported by hone_builder_finish.
static hone_status build_material(hone_module *module, hone_message *message) {
    hone_builder *b = hone_builder_create(module);
    Material material = start_material(b);
    hone_cursor_at_end(b, hone_entry_point(module, "main"));
    hone_value values[NODE_COUNT] = {0};
    for (unsigned i = 0; i < NODE_COUNT; i++)
        values[i] = build_node(&material, &graph[i], values);
    hone_store(b, hone_output(b, 0, material.vec4), values[NODE_COUNT - 1]);
    return hone_builder_finish(b, message);
}

int main(void) {
    hone_module *module;
    hone_message message;
    hone_buffer spirv = {0};
    hone_status status = hone_module_create(HONE_STAGE_FRAGMENT, NULL, &module, &message);
    if (status == HONE_OK)
        status = build_material(module, &message);
    if (status == HONE_OK)
        status = hone_module_specialize(module, NULL, &spirv, &message);
    if (status == HONE_OK)
        fwrite(spirv.data, 1, spirv.size, stdout);
    else
        fprintf(stderr, "%s\n", message.text);
    hone_buffer_free(&spirv);
    hone_module_free(module);
    return status != HONE_OK;
}
