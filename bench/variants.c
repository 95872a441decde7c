// The time to make one variant of an ubershader that is already read, by the manual's recipe and by re-spirv.
// The two take turns. The values given are measured first, and then random ones.
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "cli/files.h"
#include "support/measure.h"
#include "support/re_spirv.h"

enum { MOST_CONSTANTS = 64, ROUNDS = 21, RANDOM_VARIANTS = 50 };

typedef struct Shader {
    hone_module *ours;
    ReSpirv *theirs;
    uint32_t count;
    uint32_t values[MOST_CONSTANTS];
} Shader;

typedef struct Totals {
    double our_seconds, their_seconds, our_bytes, their_bytes;
} Totals;

static void measure(const Shader *shader, Totals *totals) {
    hone_spec_entry entries[MOST_CONSTANTS];
    for (uint32_t id = 0; id < shader->count; id++)
        entries[id] = (hone_spec_entry){id, id * sizeof(uint32_t), sizeof(uint32_t)};
    hone_options options = HONE_OPTIONS_INIT;
    options.specialization = &(hone_spec_info){shader->count, entries, sizeof shader->values, shader->values};
    options.flags = HONE_FREEZE_SPEC_CONSTANTS;
    double ours[ROUNDS], theirs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_seconds();
        hone_buffer code;
        hone_module_specialize(shader->ours, &options, &code, NULL);
        size_t our_size = code.size;
        hone_buffer_free(&code);
        double middle = cpu_seconds();
        size_t their_size = re_spirv_specialize(shader->theirs, shader->values, shader->count);
        theirs[round] = cpu_seconds() - middle;
        ours[round] = middle - start;
        if (!our_size || !their_size) {
            hn_complain("%s fails on a variant", our_size ? "re-spirv" : "hone");
            exit(EXIT_FAILURE);
        }
        totals->our_bytes += (double)our_size / ROUNDS;
        totals->their_bytes += (double)their_size / ROUNDS;
    }
    totals->our_seconds += median(ours, ROUNDS);
    totals->their_seconds += median(theirs, ROUNDS);
}

static void report(const char *what, Totals totals, int count) {
    printf("%s: hone %.3f ms and %.0f bytes, re-spirv %.3f ms and %.0f bytes; %.2f of its time\n", what,
           totals.our_seconds * 1e3 / count, totals.our_bytes / count, totals.their_seconds * 1e3 / count,
           totals.their_bytes / count, totals.our_seconds / totals.their_seconds);
}

static void compare(Shader *shader) {
    Totals given = {0}, random = {0};
    measure(shader, &given);
    report("the values given", given, 1);
    uint64_t state = 1;
    for (int variant = 0; variant < RANDOM_VARIANTS; variant++) {
        for (uint32_t id = 0; id < shader->count; id++)
            shader->values[id] = hash_finish(state = hash_step(state, id));
        measure(shader, &random);
    }
    report("the mean for random values", random, RANDOM_VARIANTS);
}

int main(int argc, char **argv) {
    if (argc < 3 || argc - 2 > MOST_CONSTANTS) {
        fputs("usage: bench_variants SHADER.spv VALUE...\n  for 32-bit constants with the ids 0, 1, ...\n",
              stderr);
        return EXIT_USAGE;
    }
    Shader shader = {.count = (uint32_t)argc - 2};
    for (uint32_t id = 0; id < shader.count; id++)
        shader.values[id] = (uint32_t)strtoul(argv[2 + id], NULL, 0);
    size_t size;
    char *spirv = hn_read_file(argv[1], &size);
    if (!spirv)
        return EXIT_FAILURE;
    double start = cpu_seconds();
    hone_module_read(spirv, size, NULL, &shader.ours, NULL);
    double middle = cpu_seconds();
    shader.theirs = re_spirv_read(spirv, size);
    bool both_accept = shader.ours && shader.theirs;
    if (both_accept) {
        printf("reading: hone %.1f ms, re-spirv %.1f ms\n", (middle - start) * 1e3,
               (cpu_seconds() - middle) * 1e3);
        compare(&shader);
    } else {
        hn_complain("%s: %s refuses it", argv[1], shader.ours ? "re-spirv" : "hone");
    }
    hone_module_free(shader.ours);
    re_spirv_free(shader.theirs);
    free(spirv);
    return both_accept ? EXIT_SUCCESS : EXIT_FAILURE;
}
