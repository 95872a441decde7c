// Compiles GLSL and HLSL with glslang, which takes far longer to start than to compile a small shader.
//
// A request is the source, the stage as a file's suffix, and words that say how: a target such as vulkan1.2
// for a reply that holds the module, and any of hlsl, webgl, lines and debugger. With no target the source is
// only checked, as OpenGL's compiler would.
#include "message.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <glslang/build_info.h>
#include <string.h>

enum { SOURCE, STAGE, WORDS, REQUEST_PARTS };

static const struct {
    const char *suffix;
    glslang_stage_t stage;
} stages[] = {{"vert", GLSLANG_STAGE_VERTEX},         {"tesc", GLSLANG_STAGE_TESSCONTROL},
              {"tese", GLSLANG_STAGE_TESSEVALUATION}, {"geom", GLSLANG_STAGE_GEOMETRY},
              {"frag", GLSLANG_STAGE_FRAGMENT},       {"comp", GLSLANG_STAGE_COMPUTE}};

static const struct {
    const char *name;
    glslang_target_client_version_t vulkan;
    glslang_target_language_version_t spirv;
} targets[] = {{"vulkan1.0", GLSLANG_TARGET_VULKAN_1_0, GLSLANG_TARGET_SPV_1_0},
               {"vulkan1.1", GLSLANG_TARGET_VULKAN_1_1, GLSLANG_TARGET_SPV_1_3},
               {"vulkan1.2", GLSLANG_TARGET_VULKAN_1_2, GLSLANG_TARGET_SPV_1_5},
               {"vulkan1.3", GLSLANG_TARGET_VULKAN_1_3, GLSLANG_TARGET_SPV_1_6}};

static bool asks_for(const Message *request, const char *word) {
    return strstr(request->parts[WORDS].bytes, word) != NULL;
}

static bool wants_lines(const Message *request) {
    return asks_for(request, "lines") || asks_for(request, "debugger");
}

static glslang_input_t describe(const Message *request, const glslang_resource_t *limits) {
    glslang_input_t input = {.stage = GLSLANG_STAGE_COUNT,
                             .code = request->parts[SOURCE].bytes,
                             .default_version = 100,
                             .default_profile = GLSLANG_NO_PROFILE,
                             .resource = limits};
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++)
        if (strcmp(request->parts[STAGE].bytes, stages[i].suffix) == 0)
            input.stage = stages[i].stage;
    require(input.stage != GLSLANG_STAGE_COUNT, "knowing the stage");
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        if (asks_for(request, targets[i].name)) {
            input.client = GLSLANG_CLIENT_VULKAN;
            input.client_version = targets[i].vulkan;
            input.target_language = GLSLANG_TARGET_SPV;
            input.target_language_version = targets[i].spirv;
            input.messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT;
        }
    }
    if (asks_for(request, "hlsl")) {
        input.language = GLSLANG_SOURCE_HLSL;
        input.messages |= GLSLANG_MSG_READ_HLSL_BIT;
    }
    if (wants_lines(request))
        input.messages |= GLSLANG_MSG_DEBUG_INFO_BIT;
    return input;
}

static void reply_with_module(const Message *request, glslang_program_t *program, glslang_stage_t stage) {
    // glslang 12 reads memory that it never set when it writes for a debugger, so it gives only lines.
    bool debugger = asks_for(request, "debugger") && GLSLANG_VERSION_MAJOR > 12;
    glslang_spv_options_t options = {.generate_debug_info = wants_lines(request),
                                     .disable_optimizer = true,
                                     .emit_nonsemantic_shader_debug_info = debugger,
                                     .emit_nonsemantic_shader_debug_source = debugger};
    if (options.generate_debug_info) {
        glslang_program_set_source_file(program, stage, "shader");
        glslang_program_add_source_text(program, stage, request->parts[SOURCE].bytes,
                                        request->parts[SOURCE].size);
    }
    glslang_program_SPIRV_generate_with_options(program, stage, &options);
    size_t words = glslang_program_SPIRV_get_size(program);
    reply(&(Part){glslang_program_SPIRV_get_ptr(program), (uint32_t)(words * sizeof(uint32_t))}, 1);
}

static void serve(const Message *request) {
    require(request->count == REQUEST_PARTS, "having a source, a stage and words");
    glslang_resource_t limits = *glslang_default_resource();
    if (asks_for(request, "webgl")) // only the loops that appendix A of GLSL ES 1.00 demands
        limits.limits.non_inductive_for_loops = limits.limits.while_loops = limits.limits.do_while_loops =
            false;
    glslang_input_t input = describe(request, &limits);
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_program_t *program = glslang_program_create();
    require(shader && program, "making a shader");
    glslang_program_add_shader(program, shader);
    if (!glslang_shader_preprocess(shader, &input) || !glslang_shader_parse(shader, &input))
        refuse(glslang_shader_get_info_log(shader));
    else if (!glslang_program_link(program, (int)input.messages))
        refuse(glslang_program_get_info_log(program));
    else if (input.client == GLSLANG_CLIENT_NONE || input.language == GLSLANG_SOURCE_HLSL)
        reply(NULL, 0);
    else
        reply_with_module(request, program, input.stage);
    glslang_program_delete(program);
    glslang_shader_delete(shader);
}

int main(void) {
    require(glslang_initialize_process(), "starting glslang");
    for (Message request = {0}; next_request(&request);)
        serve(&request);
    return 0;
}
