// `hone opt` on a folder. Each thread takes the next file until there are none.
#include <stdio.h>
#include <stdlib.h>

#include "cli/files.h"
#include "cli/folders.h"
#include "cli/opt.h"
#include "platform/threads.h"

typedef struct Batch {
    const OptRequest *request;
    FilePairs files;
    bool shows_progress;
    Lock lock; // over the rest
    size_t taken, done;
    OptStats *stats;
} Batch;

static void work(void *context) {
    Batch *batch = context;
    hn_lock(&batch->lock);
    while (batch->taken < batch->files.count) {
        const FilePair *file = &batch->files.items[batch->taken++];
        hn_unlock(&batch->lock);

        OptStats stats = {0};
        hn_make_parents(file->output);
        hn_optimize_file(batch->request, file->input, file->output, &stats);

        hn_lock(&batch->lock);
        hn_stats_add(batch->stats, &stats);
        if (batch->shows_progress)
            fprintf(stderr, "\r%zu of %zu", ++batch->done, batch->files.count);
    }
    hn_unlock(&batch->lock);
}

// This thread is one of the workers, so the work gets done even if no other can start.
static void run_workers(Batch *batch) {
    size_t jobs = batch->request->jobs ? batch->request->jobs : hn_processor_count(), started = 0;
    Thread *threads = hn_grow(NULL, jobs * sizeof *threads);
    while (started + 1 < jobs && started + 1 < batch->files.count &&
           hn_thread_start(&threads[started], work, batch))
        started++;
    work(batch);
    while (started)
        hn_thread_join(&threads[--started]);
    free(threads);
}

void hn_optimize_folder(const OptRequest *request, OptStats *stats) {
    Batch batch = {.request = request,
                   .files = hn_pair_modules(request->input, request->output),
                   .shows_progress = hn_is_terminal(stderr),
                   .lock = LOCK_INIT,
                   .stats = stats};
    stats->failed += batch.files.failed;
    if (batch.files.count) {
        run_workers(&batch);
        hn_complain("%zu optimised, %zu copied through, %zu failed; %zu bytes became %zu", stats->optimized,
                    stats->copied, stats->failed, stats->before.bytes, stats->after.bytes);
    }
    hn_free_pairs(&batch.files);
}
