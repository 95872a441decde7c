// The time to freeze a module's specialisation constants at their defaults and optimise it: hone from a
// module that is already read, the SPIRV-Tools optimiser from words, which is all that it offers.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/files.h"
#include "support/measure.h"
#include "support/peer.h"

enum { ROUNDS = 5 };

static const char *const peer_flags[] = {"--freeze-spec-const", "--fold-spec-const-op-composite", "-O", NULL};

// The mean time of a call, or 0 if there is nothing to time: hone fails, or freezing changes nothing.
static double time_hone(const Sample *sample) {
    hone_options freeze = HONE_OPTIONS_INIT;
    freeze.flags = HONE_FREEZE_SPEC_CONSTANTS;
    hone_module *module = NULL;
    hone_buffer plain = {0}, frozen = {0};
    double seconds = 0;
    if (hone_module_read(sample->spirv, sample->size, NULL, &module, NULL) == HONE_OK &&
        hone_module_specialize(module, NULL, &plain, NULL) == HONE_OK &&
        hone_module_specialize(module, &freeze, &frozen, NULL) == HONE_OK &&
        (plain.size != frozen.size || memcmp(plain.data, frozen.data, plain.size) != 0)) {
        double start = cpu_seconds();
        for (int round = 0; round < ROUNDS; round++) {
            hone_buffer_free(&frozen);
            hone_module_specialize(module, &freeze, &frozen, NULL);
        }
        seconds = (cpu_seconds() - start) / ROUNDS;
    }
    hone_buffer_free(&plain);
    hone_buffer_free(&frozen);
    hone_module_free(module);
    return seconds;
}

static bool hone_accepts(const Sample *sample) {
    return optimize_sample(sample, NULL);
}

static void measure(const char *folder) {
    Samples samples = load_samples(folder, hone_accepts);
    double *ours = hn_grow(NULL, samples.count * sizeof *ours);
    double *theirs = hn_grow(NULL, samples.count * sizeof *theirs);
    size_t count = 0;
    for (const Sample *sample = samples.items; sample < samples.items + samples.count; sample++) {
        ours[count] = time_hone(sample);
        double start = cpu_seconds();
        if (ours[count] > 0 && peer_optimize(sample->spirv, sample->size, peer_flags))
            theirs[count++] = cpu_seconds() - start;
    }
    if (count) {
        double our_median = median(ours, count), their_median = median(theirs, count);
        printf("%s: %zu modules specialised; median hone %.3f ms (slowest %.3f), spirv-opt %s %.2f ms, "
               "ratio %.1f\n",
               folder, count, our_median * 1e3, ours[count - 1] * 1e3, peer_version(), their_median * 1e3,
               their_median / our_median);
    } else {
        printf("%s: no module to specialise\n", folder);
    }
    free(ours);
    free(theirs);
    free_samples(&samples);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: bench_specialize FOLDER...\n", stderr);
        return EXIT_USAGE;
    }
    for (int i = 1; i < argc; i++)
        measure(argv[i]);
    return EXIT_SUCCESS;
}
