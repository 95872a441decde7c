// `hone opt` on a folder. Each thread takes the next file until there are none.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/files.h"
#include "cli/folders.h"
#include "cli/opt.h"

typedef struct Batch {
    const OptRequest *request;
    FilePairs files;
    bool shows_progress;
    pthread_mutex_t lock; // over the rest
    size_t taken, done;
    OptStats *stats;
} Batch;

static void *work(void *context) {
    Batch *batch = context;
    pthread_mutex_lock(&batch->lock);
    while (batch->taken < batch->files.count) {
        const FilePair *file = &batch->files.items[batch->taken++];
        pthread_mutex_unlock(&batch->lock);

        OptStats stats = {0};
        hn_make_parents(file->output);
        hn_optimize_file(batch->request, file->input, file->output, &stats);

        pthread_mutex_lock(&batch->lock);
        hn_stats_add(batch->stats, &stats);
        if (batch->shows_progress)
            fprintf(stderr, "\r%zu of %zu", ++batch->done, batch->files.count);
    }
    pthread_mutex_unlock(&batch->lock);
    return NULL;
}

static size_t core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

// This thread is one of the workers, so the work gets done even if no other can start.
static void run_workers(Batch *batch) {
    size_t jobs = batch->request->jobs ? batch->request->jobs : core_count(), started = 0;
    pthread_t *threads = hn_grow(NULL, jobs * sizeof *threads);
    while (started + 1 < jobs && started + 1 < batch->files.count &&
           pthread_create(&threads[started], NULL, work, batch) == 0)
        started++;
    work(batch);
    while (started)
        pthread_join(threads[--started], NULL);
    free(threads);
}

void hn_optimize_folder(const OptRequest *request, OptStats *stats) {
    Batch batch = {.request = request,
                   .files = hn_pair_modules(request->input, request->output),
                   .shows_progress = isatty(STDERR_FILENO),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .stats = stats};
    stats->failed += batch.files.failed;
    if (batch.files.count) {
        run_workers(&batch);
        hn_complain("%zu optimised, %zu copied through, %zu failed; %zu bytes became %zu", stats->optimized,
                    stats->copied, stats->failed, stats->before.bytes, stats->after.bytes);
    }
    hn_free_pairs(&batch.files);
}
