#define _GNU_SOURCE
#include "measure.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cli/files.h"

double cpu_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static int is_module(const struct dirent *entry) {
    return fnmatch("*.spv", entry->d_name, 0) == 0;
}

Samples load_samples(const char *folder, bool (*wanted)(const Sample *sample)) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_module, alphasort);
    Samples samples = {0};
    for (int i = 0; i < count; i++) {
        char *path = hn_format("%s/%s", folder, entries[i]->d_name);
        Sample sample;
        sample.spirv = hn_read_file(path, &sample.size);
        if (sample.spirv && wanted(&sample)) {
            samples.items = hn_grow(samples.items, (samples.count + 1) * sizeof sample);
            samples.items[samples.count++] = sample;
        } else {
            free(sample.spirv);
        }
        free(path);
        free(entries[i]);
    }
    free(entries);
    if (samples.count == 0) {
        hn_complain("%s: no .spv file to measure", folder);
        exit(EXIT_FAILURE);
    }
    if (samples.count < (size_t)count)
        printf("%s: %zu of %d modules left out\n", folder, (size_t)count - samples.count, count);
    return samples;
}

void free_samples(Samples *samples) {
    for (size_t i = 0; i < samples->count; i++)
        free(samples->items[i].spirv);
    free(samples->items);
}

bool optimize_sample(const Sample *sample, const hone_options *options) {
    hone_buffer result;
    hone_status status = hone_optimize(sample->spirv, sample->size, options, &result, NULL);
    hone_buffer_free(&result);
    return status == HONE_OK;
}
