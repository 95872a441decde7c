// The figures of --stats. Times are the thread's CPU time, so they add up over the files of a folder.
#include <stdio.h>
#include <string.h>

#include "cli/opt.h"
#include "generated/spirv.h"
#include "platform/system.h"

enum { HEADER_WORDS = 5 };

// Once the table is full, the time of each new phase is added to its last entry.
static struct Phase *phase_named(OptStats *stats, const char *name) {
    struct Phase *phase = stats->phases;
    while (phase < &stats->phases[MOST_PHASES - 1] && phase->name && strcmp(phase->name, name) != 0)
        phase++;
    phase->name = name;
    return phase;
}

void hn_stats_phase(OptStats *stats, const char *name) {
    double now = hn_thread_seconds();
    if (stats->running)
        stats->running->seconds += now - stats->started;
    stats->running = name ? phase_named(stats, name) : NULL;
    stats->started = now;
}

void hn_stats_measure(struct ModuleSize *total, const void *spirv, size_t size) {
    const uint32_t *words = spirv;
    total->bytes += size;
    for (size_t at = HEADER_WORDS, length = 1; length && at < size / sizeof *words; at += length) {
        uint32_t word = words[at]; // in the other byte order, the count is its low two bytes, swapped
        length =
            words[0] == SpvMagicNumber ? word >> SpvWordCountShift : (word & 0xFF) << 8 | (word >> 8 & 0xFF);
        total->instructions++;
    }
}

void hn_stats_add(OptStats *total, const OptStats *part) {
    total->optimized += part->optimized;
    total->copied += part->copied;
    total->failed += part->failed;
    total->before.instructions += part->before.instructions;
    total->before.bytes += part->before.bytes;
    total->after.instructions += part->after.instructions;
    total->after.bytes += part->after.bytes;
    for (size_t i = 0; i < MOST_PHASES && part->phases[i].name; i++)
        phase_named(total, part->phases[i].name)->seconds += part->phases[i].seconds;
}

static void print_change(const char *name, size_t before, size_t after) {
    fprintf(stderr, "  %-12s %9zu -> %-9zu %+6.1f%%\n", name, before, after,
            100.0 * ((double)after / (double)before - 1));
}

void hn_stats_print(const OptStats *stats, const char *title) {
    fprintf(stderr, "%s\n", title);
    print_change("instructions", stats->before.instructions, stats->after.instructions);
    print_change("bytes", stats->before.bytes, stats->after.bytes);
    double total = 0;
    for (size_t i = 0; i < MOST_PHASES && stats->phases[i].name; i++) {
        fprintf(stderr, "  %-12s %9.3f ms\n", stats->phases[i].name, stats->phases[i].seconds * 1e3);
        total += stats->phases[i].seconds;
    }
    fprintf(stderr, "  %-12s %9.3f ms\n", "total", total * 1e3);
}
