// The speed of hone and of the SPIRV-Tools optimiser on folders of modules: one process, one thread, CPU
// time. The two take turns in short slices, so that both meet the same noise. A module that either fails on,
// or that hone only copies through, is left out of both figures.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/files.h"
#include "support/measure.h"
#include "support/peer.h"

static const char help[] = "usage: bench_optimize [--size] [--alone] [--rounds N] FOLDER...\n"
                           "  --size      measure -Os rather than -O\n"
                           "  --alone     leave the peer out, for a profiler\n"
                           "  --rounds N  hone's runs over each module (10); the peer has one\n";

enum { SLICE = 16 };

static hone_options options = HONE_OPTIONS_INIT;
static const char *peer_flags[] = {"-O", NULL};
static bool alone;
static long rounds = 10;

static bool both_accept(const Sample *sample) {
    return optimize_sample(sample, &options) &&
           (alone || peer_optimize(sample->spirv, sample->size, peer_flags));
}

static void measure(const char *folder) {
    Samples samples = load_samples(folder, both_accept);
    double megabytes = 0, ours = 0, theirs = 0;
    for (size_t first = 0; first < samples.count; first += SLICE) {
        const Sample *begin = samples.items + first;
        const Sample *end = samples.items + (first + SLICE < samples.count ? first + SLICE : samples.count);
        double start = cpu_seconds();
        for (long round = 0; round < rounds; round++)
            for (const Sample *sample = begin; sample < end; sample++)
                optimize_sample(sample, &options);
        double middle = cpu_seconds();
        for (const Sample *sample = begin; sample < end; sample++) {
            megabytes += (double)sample->size / 1e6;
            if (!alone)
                peer_optimize(sample->spirv, sample->size, peer_flags);
        }
        ours += (middle - start) / (double)rounds;
        theirs += cpu_seconds() - middle;
    }
    printf("%s: %zu modules, %.2f MB; hone %.1f MB/s", folder, samples.count, megabytes, megabytes / ours);
    if (!alone)
        printf(", spirv-opt %s %.2f MB/s, ratio %.1f", peer_version(), megabytes / theirs, theirs / ours);
    putchar('\n');
    fflush(stdout);
    free_samples(&samples);
}

int main(int argc, char **argv) {
    static const struct option flags[] = {{"size", no_argument, NULL, 's'},
                                          {"alone", no_argument, NULL, 'a'},
                                          {"rounds", required_argument, NULL, 'r'},
                                          {0}};
    bool understood = true;
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        switch (flag) {
        case 's':
            options.level = HONE_LEVEL_SIZE;
            peer_flags[0] = "-Os";
            break;
        case 'a': alone = true; break;
        case 'r': rounds = strtol(optarg, NULL, 10); break;
        default: understood = false;
        }
    }
    if (!understood || rounds < 1 || optind == argc) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    options.context = hone_context_create(NULL);
    for (; optind < argc; optind++)
        measure(argv[optind]);
    hone_context_free(options.context);
    return EXIT_SUCCESS;
}
