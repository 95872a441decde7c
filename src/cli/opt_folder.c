// `hone opt` on a folder.
#include <stdio.h>

#include "cli/files.h"
#include "cli/folders.h"
#include "cli/opt.h"
#include "cli/workers.h"
#include "platform/threads.h"

typedef struct Batch {
    const OptRequest *request;
    FilePairs files;
    bool shows_progress;
    Lock lock; // over the rest
    size_t done;
    OptStats *stats;
} Batch;

static void optimize_one(void *context, size_t index) {
    Batch *batch = context;
    const FilePair *file = &batch->files.items[index];
    OptStats stats = {0};
    hn_make_parents(file->output);
    hn_optimize_file(batch->request, file->input, file->output, &stats);

    hn_lock(&batch->lock);
    hn_stats_add(batch->stats, &stats);
    if (batch->shows_progress)
        fprintf(stderr, "\r%zu of %zu", ++batch->done, batch->files.count);
    hn_unlock(&batch->lock);
}

void hn_optimize_folder(const OptRequest *request, OptStats *stats) {
    Batch batch = {.request = request,
                   .files = hn_pair_modules(request->input, request->output),
                   .shows_progress = hn_is_terminal(stderr),
                   .lock = LOCK_INIT,
                   .stats = stats};
    stats->failed += batch.files.failed;
    if (batch.files.count) {
        hn_share_out(batch.files.count, request->jobs, optimize_one, &batch);
        hn_complain("%zu optimised, %zu copied through, %zu failed; %zu bytes became %zu", stats->optimized,
                    stats->copied, stats->failed, stats->before.bytes, stats->after.bytes);
    }
    hn_free_pairs(&batch.files);
}
