// The least that a user of the library writes: `consumer IN.spv OUT.spv`. It is also valid C++.
#include <hone/hone.h>
#include <stdio.h>

int main(int argc, char **argv) {
    static uint32_t words[1 << 20];
    FILE *in = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!in)
        return 2;
    size_t size = fread(words, 1, sizeof words, in);
    fclose(in);

    hone_options options = HONE_OPTIONS_INIT;
    options.flags = HONE_STRICT;
    hone_buffer result;
    hone_message message;
    if (hone_optimize(words, size, &options, &result, &message) < 0) {
        fprintf(stderr, "%s: %s\n", argv[1], message.text);
        return 1;
    }
    FILE *out = fopen(argv[2], "wb");
    int written = out && fwrite(result.data, 1, result.size, out) == result.size;
    hone_buffer_free(&result);
    return out && fclose(out) == 0 && written ? 0 : 1;
}
