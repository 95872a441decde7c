// The structs that hone's calls take, kept here so that index.ts need not know how they are laid out. An
// instance of WebAssembly runs one call at a time, so one of each is enough.
#include <hone/hone.h>

#define EXPORT __attribute__((used)) // Emscripten exports what is so marked

static hone_context *context;
static hone_options options;
static hone_buffer result;
static hone_message message;
static hone_module *module;

EXPORT void web_set_options(hone_level level, uint32_t flags, const char *disabled_passes,
                            const char *spec_text) {
    if (!context)
        context = hone_context_create(NULL);
    options = (hone_options)HONE_OPTIONS_INIT;
    options.level = level;
    options.flags = flags;
    options.disabled_passes = disabled_passes;
    options.spec_text = spec_text;
    options.context = context;
}

EXPORT hone_status web_add_flag(const char *flag) {
    return hone_options_add_flag(&options, flag, &message);
}

EXPORT hone_status web_optimize(const void *spirv, size_t size) {
    return hone_optimize(spirv, size, &options, &result, &message);
}

EXPORT hone_status web_read(const void *spirv, size_t size) {
    return hone_module_read(spirv, size, NULL, &module, &message);
}

EXPORT hone_status web_specialize(const hone_module *original) {
    return hone_module_specialize(original, &options, &result, &message);
}

EXPORT hone_status web_print(const hone_module *original) {
    return hone_module_print(original, HONE_FORMAT_TEXT, &result, &message);
}

// What the last call made.

EXPORT hone_module *web_module(void) {
    return module;
}

EXPORT const char *web_message(void) {
    return message.text;
}

EXPORT void *web_result_data(void) {
    return result.data;
}

EXPORT size_t web_result_size(void) {
    return result.size;
}

EXPORT void web_free_result(void) {
    hone_buffer_free(&result);
}
