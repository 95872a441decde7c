// Specialises a shader as an engine does for each pipeline: it is read once, and then serves any number of
// variants.
//
//     specialize SHADER.spv "0=4 USE_FOG=false" FIRST.spv "0=8" SECOND.spv
#include <hone/hone.h>
#include <stdio.h>
#include <stdlib.h>

static hone_module *read_module(const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *words = size > 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size) : NULL;
    hone_module *module = NULL;
    hone_message message = {"it cannot be read"};
    if (!words || fread(words, 1, (size_t)size, file) != (size_t)size ||
        hone_module_read(words, (size_t)size, NULL, &module, &message) != HONE_OK)
        fprintf(stderr, "%s: %s\n", path, message.text);
    free(words);
    if (file)
        fclose(file);
    return module;
}

static int write_variant(const hone_module *module, const hone_options *options, const char *path) {
    hone_buffer code;
    hone_message message;
    if (hone_module_specialize(module, options, &code, &message) != HONE_OK) {
        fprintf(stderr, "%s: %s\n", options->spec_text, message.text);
        return EXIT_FAILURE;
    }
    FILE *file = fopen(path, "wb");
    size_t left = code.size - (file ? fwrite(code.data, 1, code.size, file) : 0);
    hone_buffer_free(&code);
    if (file && fclose(file) == 0 && !left)
        return EXIT_SUCCESS;
    perror(path);
    return EXIT_FAILURE;
}

int main(int argc, char **argv) {
    if (argc < 4 || argc % 2) {
        fputs("usage: specialize SHADER.spv VALUES OUT.spv [VALUES OUT.spv]...\n", stderr);
        return EXIT_FAILURE;
    }
    hone_module *module = read_module(argv[1]);
    hone_options options = HONE_OPTIONS_INIT;
    options.context = hone_context_create(NULL);
    int status = module ? EXIT_SUCCESS : EXIT_FAILURE;
    for (int i = 2; i < argc && status == EXIT_SUCCESS; i += 2) {
        options.spec_text = argv[i];
        status = write_variant(module, &options, argv[i + 1]);
    }
    hone_context_free(options.context);
    hone_module_free(module);
    return status;
}
