// What the benchmarks share: a clock, and modules held in memory.
#ifndef HONE_BENCH_MEASURE_H
#define HONE_BENCH_MEASURE_H

#include <stdbool.h>
#include <stddef.h>

#include "hone/hone.h"

typedef struct Sample {
    void *spirv;
    size_t size;
} Sample;

typedef struct Samples {
    Sample *items;
    size_t count;
} Samples;

// This thread's CPU time.
double cpu_seconds(void);

// Sorts `values`, of which there is at least one.
double median(double *values, size_t count);

// The .spv files directly in `folder`, for which `wanted` holds. Ends the program if there are none.
Samples load_samples(const char *folder, bool (*wanted)(const Sample *sample));
void free_samples(Samples *samples);

// False if hone failed or only copied the module through. The output is thrown away.
bool optimize_sample(const Sample *sample, const hone_options *options);

#endif
