// `batch IN OUT` optimises many modules in one process, since Wine is slow to start one. A module in IN is
// its size and its bytes. Each is optimised in three ways, and a result in OUT is its status, size and bytes.
#define _CRT_SECURE_NO_WARNINGS // NOLINT(bugprone-reserved-identifier)
#include <fenv.h>
#include <stdbool.h>
#include <stdio.h>

#include "hone.h"

int main(int argc, char **argv) {
    static const struct {
        hone_level level;
        uint32_t flags;
    } ways[] = {{HONE_LEVEL_DEFAULT, 0},
                {HONE_LEVEL_SIZE, HONE_STRIP_DEBUG | HONE_FREEZE_SPEC_CONSTANTS},
                {HONE_LEVEL_DEFAULT, HONE_STRICT_FLOAT}};
    static uint32_t words[1 << 22];
    FILE *in = argc == 3 ? fopen(argv[1], "rb") : NULL, *out = in ? fopen(argv[2], "wb") : NULL;
    if (!out)
        return 2;
#ifdef FE_UPWARD
    fesetround(FE_UPWARD); // hone must undo this, which each C library does in its own way
#endif
    volatile float one = 1, tiny = 0x1p-30F, sum = one + tiny;
    for (uint32_t size; fread(&size, sizeof size, 1, in);) {
        if (size > sizeof words || fread(words, 1, size, in) != size)
            return 1;
        for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
            hone_options options = HONE_OPTIONS_INIT;
            options.level = ways[i].level;
            options.flags = ways[i].flags;
            hone_buffer result;
            hone_status status = hone_optimize(words, size, &options, &result, NULL);
            fwrite((int32_t[]){status, (int32_t)result.size}, sizeof(int32_t), 2, out);
            if (result.size)
                fwrite(result.data, 1, result.size, out);
            hone_buffer_free(&result);
        }
    }
    fclose(in);
    volatile float sum_now = one + tiny;
    bool rounds_as_before = sum_now == sum;
    return fclose(out) != 0 || !rounds_as_before;
}
