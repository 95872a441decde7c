// How time and memory grow with a shader. Each shape is written as GLSL at one size and at ten times that,
// and compiled by glslangValidator. Memory is the most that the library held at once.
#define _GNU_SOURCE
#include <malloc.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/files.h"
#include "support/measure.h"

enum { SMALL = 500, FACTOR = 10, ROUNDS = 31 };

static void straight_code(FILE *out, int size) {
    fputs("void main() {\nuint a = w[0], b = w[1];\n", out);
    for (int i = 0; i < size; i++)
        fprintf(out, "a = a * b + w[%d]; b ^= a >> %d; w[%d] = b;\n", i + 2, i % 31 + 1, i);
    fputs("w[0] = a;\n}\n", out);
}

static void many_branches(FILE *out, int size) {
    fputs("void main() {\nuint a = w[0], b = w[1];\n", out);
    for (int i = 0; i < size; i++)
        fprintf(out, "if (a > w[%d]) { a += b; w[%d] = a; } else { b ^= a + %du; }\n", i + 2, i, i);
    fputs("w[0] = a + b;\n}\n", out);
}

// All are live across all the branches, which is the hard case for building SSA.
static void many_variables(FILE *out, int size) {
    fputs("void main() {\n", out);
    for (int i = 0; i < size; i++)
        fprintf(out, "uint v%d = w[%d];\n", i, i);
    for (int i = 0; i < size; i++)
        fprintf(out, "if (v%d > 9u) v%d += w[v%d];\n", i, (i * 7 + 1) % size, i);
    for (int i = 0; i < size; i++)
        fprintf(out, "w[%d] = v%d;\n", i, i);
    fputs("}\n", out);
}

// A binary tree of calls, with an early return in each.
static void many_functions(FILE *out, int size) {
    for (int i = size; i > 0; i--) {
        fprintf(out, "uint f%d(uint a, inout uint b) {\nif (a == w[%d]) return b;\nb += a * %du;\n", i, i, i);
        for (int child = 2 * i; child <= 2 * i + 1 && child <= size; child++)
            fprintf(out, "a = f%d(a, b);\n", child);
        fputs("return a ^ b;\n}\n", out);
    }
    fputs("void main() { uint b = w[1]; w[0] = f1(w[0], b) + b; }\n", out);
}

static const struct Shape {
    const char *name;
    void (*write)(FILE *out, int size);
} shapes[] = {{"straight", straight_code},
              {"branches", many_branches},
              {"variables", many_variables},
              {"functions", many_functions},
              {NULL, NULL}};

static _Noreturn void give_up(const struct Shape *shape, const char *why) {
    hn_complain("%s: %s", shape->name, why);
    exit(EXIT_FAILURE);
}

static Sample compile(const struct Shape *shape, int size) {
    char path[] = P_tmpdir "/hone-scaling-XXXXXX";
    FILE *source = fdopen(mkstemp(path), "w");
    if (!source)
        give_up(shape, "cannot make a temporary file");
    fputs("#version 450\nlayout(binding = 0) buffer Words { uint w[]; };\n", source);
    shape->write(source, size);
    fclose(source);
    // The module takes the place of its source.
    char *command[] = {"glslangValidator", "-V", "--quiet", "-S", "comp", path, "-o", path, NULL};
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0)
        waitpid(child, &status, 0);
    Sample sample;
    sample.spirv = status == 0 ? hn_read_file(path, &sample.size) : NULL;
    unlink(path);
    if (!sample.spirv)
        give_up(shape, "glslangValidator failed");
    return sample;
}

typedef struct Usage {
    size_t held, peak;
} Usage;

static void *count_memory(void *user, void *memory, size_t size) {
    Usage *usage = user;
    usage->held -= malloc_usable_size(memory);
    if (size == 0) {
        free(memory);
        return NULL;
    }
    void *moved = hn_grow(memory, size);
    usage->held += malloc_usable_size(moved);
    if (usage->held > usage->peak)
        usage->peak = usage->held;
    return moved;
}

typedef struct Cost {
    double milliseconds, kilobytes_held;
} Cost;

static Cost measure(const struct Shape *shape, const Sample *sample, int runs) {
    Usage usage = {0};
    hone_options options = HONE_OPTIONS_INIT;
    options.allocator = (hone_allocator){count_memory, &usage};
    double start = cpu_seconds();
    for (int run = 0; run < runs; run++)
        if (!optimize_sample(sample, &options))
            give_up(shape, "hone failed");
    return (Cost){(cpu_seconds() - start) * 1e3 / runs, (double)usage.peak / 1e3};
}

// The two sizes take turns, for about as long each, so that both meet the same noise.
static void compare_sizes(const struct Shape *shape) {
    Sample samples[] = {compile(shape, SMALL), compile(shape, SMALL * FACTOR)};
    double small_times[ROUNDS], large_times[ROUNDS];
    Cost small, large;
    for (int round = 0; round < ROUNDS; round++) {
        small = measure(shape, &samples[0], FACTOR);
        large = measure(shape, &samples[1], 1);
        small_times[round] = small.milliseconds;
        large_times[round] = large.milliseconds;
    }
    double small_time = median(small_times, ROUNDS), large_time = median(large_times, ROUNDS);
    printf("%-10s %7.0f -> %6.0f %7.2f -> %6.2f (%4.1fx) %7.0f -> %7.0f (%4.1fx)\n", shape->name,
           (double)samples[0].size / 1e3, (double)samples[1].size / 1e3, small_time, large_time,
           large_time / small_time, small.kilobytes_held, large.kilobytes_held,
           large.kilobytes_held / small.kilobytes_held);
    free(samples[0].spirv);
    free(samples[1].spirv);
}

// An argument picks one shape.
int main(int argc, char **argv) {
    // Left alone, malloc recycles the small run's memory but has the kernel clear the large one's afresh.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    printf("%-10s %17s %24s %26s\n", "shape", "input, kB", "time, ms", "peak memory, kB");
    for (const struct Shape *shape = shapes; shape->name; shape++)
        if (argc == 1 || strcmp(argv[1], shape->name) == 0)
            compare_sizes(shape);
    return EXIT_SUCCESS;
}
