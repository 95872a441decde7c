// Times the builder on chains of two-source instructions, from hone_module_create to hone_builder_finish, and
// counts the bytes that the finished module holds.
#include <stdio.h>
#include <stdlib.h>

#include "hone/builder.h"
#include "support/measure.h"

enum { INSTRUCTIONS_IN_ALL = 4000000, ROUNDS = 5 };

typedef union Header {
    size_t size;
    max_align_t alignment;
} Header;

static void *counting_reallocate(void *user, void *memory, size_t size) {
    size_t *held = user;
    Header *header = memory ? (Header *)memory - 1 : NULL;
    *held += size - (header ? header->size : 0);
    if (!size) {
        free(header);
        return NULL;
    }
    header = realloc(header, sizeof *header + size);
    if (!header)
        abort();
    header->size = size;
    return header + 1;
}

// Returns the bytes held.
static size_t build_chain(unsigned length) {
    size_t held = 0;
    hone_options options = HONE_OPTIONS_INIT;
    options.allocator = (hone_allocator){counting_reallocate, &held};
    hone_module *module;
    hone_module_create(HONE_STAGE_FRAGMENT, &options, &module, NULL);
    hone_builder *b = hone_builder_create(module);
    hone_type vec4 = hone_numeric_type(b, HONE_FLOAT, 32, 4);
    hone_value x = hone_load(b, hone_input(b, 0, vec4)), y = x;
    hone_value n = hone_load(b, hone_input(b, 1, hone_numeric_type(b, HONE_INT, 32, 1))), k = n;
    for (unsigned i = 0; i < length; i += 5) {
        x = hone_fadd(b, x, y);
        y = hone_fmul(b, x, y);
        n = hone_iadd(b, n, k);
        k = hone_ixor(b, n, k);
        y = hone_fmax(b, x, y);
    }
    hone_store(b, hone_output(b, 0, vec4), y);
    hone_message message;
    if (hone_builder_finish(b, &message) != HONE_OK) {
        fprintf(stderr, "%s\n", message.text);
        exit(1);
    }
    size_t result = held;
    hone_module_free(module);
    return result;
}

int main(void) {
    for (unsigned length = 1000; length <= 1000000; length *= 10) {
        double times[ROUNDS];
        size_t bytes = 0;
        for (unsigned round = 0; round < ROUNDS; round++) {
            double start = cpu_seconds();
            for (unsigned built = 0; built < INSTRUCTIONS_IN_ALL; built += length)
                bytes = build_chain(length);
            times[round] = (cpu_seconds() - start) * 1e9 / INSTRUCTIONS_IN_ALL;
        }
        printf("build %7u instructions: %5.1f ns and %5.1f bytes each\n", length, median(times, ROUNDS),
               (double)bytes / length);
    }
    return 0;
}
