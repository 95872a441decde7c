// `optimize_shader [FLAGS] INPUT -o OUTPUT` does what `hone opt` does with the flags that are plain options
// of the library. hone_add_shaders builds it in the user's project, as C or as C++.
#ifndef _CRT_SECURE_NO_WARNINGS
#define _CRT_SECURE_NO_WARNINGS // NOLINT(bugprone-reserved-identifier)
#endif
#include <errno.h>
#include <hone/hone.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hone_message message;

static void require(int holds, const char *path, const char *cause) {
    if (holds)
        return;
    fprintf(stderr, "hone: %s: %s\n", path, cause ? cause : strerror(errno));
    exit(EXIT_FAILURE);
}

static void append(char *list, size_t size, const char *item) {
    size_t length = strlen(list);
    require(length + strlen(item) + 1 < size, item, "too many values");
    snprintf(list + length, size - length, "%s%s", length ? "," : "", item);
}

static void add_flag(hone_options *options, const char *flag) {
    static char constants[1 << 14], passes[1 << 10];
    if (strcmp(flag, "-O0") == 0) {
        options->level = HONE_LEVEL_NONE;
    } else if (strcmp(flag, "--strict") == 0) {
        options->flags |= HONE_STRICT;
    } else if (strcmp(flag, "--strict-float") == 0) {
        options->flags |= HONE_STRICT_FLOAT;
    } else if (strcmp(flag, "--trim-interface") == 0) {
        options->flags |= HONE_TRIM_INTERFACE;
    } else if (strstr(flag, "--spec=") == flag) {
        append(constants, sizeof constants, strchr(flag, '=') + 1);
        options->spec_text = constants;
    } else if (strstr(flag, "--disable=") == flag) {
        append(passes, sizeof passes, strchr(flag, '=') + 1);
        options->disabled_passes = passes;
    } else if (hone_options_add_flag(options, flag, &message) != HONE_OK) {
        fprintf(stderr, "hone: %s\n", message.text);
        require(0, flag, "set HONE_PROGRAM to use the flags that only the program has");
    }
}

int main(int argc, char **argv) {
    require(argc >= 4 && strcmp(argv[argc - 2], "-o") == 0, "usage", "[FLAGS] INPUT -o OUTPUT");
    const char *input = argv[argc - 3], *output = argv[argc - 1];
    hone_options options = HONE_OPTIONS_INIT;
    for (int i = 1; i < argc - 3; i++)
        add_flag(&options, argv[i]);

    FILE *file = fopen(input, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *spirv = size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size + 1) : NULL;
    require(spirv && fread(spirv, 1, (size_t)size, file) == (size_t)size && fclose(file) == 0, input, NULL);

    hone_buffer result;
    hone_status status = hone_optimize(spirv, (size_t)size, &options, &result, &message);
    free(spirv);
    require(status >= 0, input, message.text);
    if (status == HONE_COPIED_THROUGH)
        fprintf(stderr, "hone: %s: warning: copied unchanged: %s\n", input, message.text);

    file = fopen(output, "wb");
    require(file != NULL, output, NULL);
    int is_written = fwrite(result.data, 1, result.size, file) == result.size;
    is_written &= fclose(file) == 0;
    hone_buffer_free(&result);
    if (!is_written) // or the next build would take it for done
        remove(output);
    require(is_written, output, "cannot write all of it");
    return EXIT_SUCCESS;
}
