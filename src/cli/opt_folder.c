// `hone opt` on a folder. The files are listed first, so that none of the outputs is taken for an input;
// then each thread takes the next file until there are none.
#define _GNU_SOURCE
#include <errno.h>
#include <fts.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/files.h"
#include "cli/opt.h"

typedef struct Batch {
    const OptRequest *request;
    Strings files; // relative to the input folder
    bool shows_progress;
    pthread_mutex_t lock; // over the rest
    size_t taken, done;
    OptStats *stats;
} Batch;

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_module(const FTSENT *entry) {
    const char *suffix = strrchr(entry->fts_name, '.');
    return suffix && strcasecmp(suffix, ".spv") == 0;
}

// Follows links, but not round a cycle, and leaves out the output folder if that is inside the input.
static void list_files(Batch *batch, const struct stat *output) {
    char *root = hn_format("%s/.", batch->request->input);
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_LOGICAL, by_name);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        int kind = entry->fts_info;
        if (kind == FTS_D && entry->fts_level > 0 && entry->fts_statp->st_dev == output->st_dev &&
            entry->fts_statp->st_ino == output->st_ino) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (kind == FTS_DNR || kind == FTS_ERR) {
            hn_complain("%s: cannot read: %s", entry->fts_path, strerror(entry->fts_errno));
            batch->stats->failed++;
        } else if ((kind == FTS_F || kind == FTS_NS || kind == FTS_SLNONE) && is_module(entry)) {
            hn_strings_add(&batch->files, hn_format("%s", entry->fts_path + strlen(root) + 1));
        }
    }
    if (walk)
        fts_close(walk);
    free(root);
}

// Makes the folders that lead to `path`. A failure shows when the file is written.
static void make_parents(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, ACCESSPERMS);
        *slash = '/';
    }
}

static char *path_in(const char *folder, const char *file) {
    size_t length = strlen(folder);
    return hn_format("%s%s%s", folder, length && folder[length - 1] == '/' ? "" : "/", file);
}

static void *work(void *context) {
    Batch *batch = context;
    pthread_mutex_lock(&batch->lock);
    while (batch->taken < batch->files.count) {
        const char *file = batch->files.items[batch->taken++];
        pthread_mutex_unlock(&batch->lock);

        char *input = path_in(batch->request->input, file), *output = path_in(batch->request->output, file);
        OptStats stats = {0};
        make_parents(output);
        hn_optimize_file(batch->request, input, output, &stats);
        free(input);
        free(output);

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
                   .shows_progress = isatty(STDERR_FILENO),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .stats = stats};
    struct stat output = {0};
    if (strcmp(request->output, "-") == 0 ||
        (stat(request->output, &output) == 0 && !S_ISDIR(output.st_mode))) {
        hn_complain("%s: the input is a folder, so the output must be one too", request->output);
        stats->failed++;
        return;
    }
    list_files(&batch, &output);
    if (batch.files.count == 0) {
        hn_complain("%s: no .spv file in this folder", request->input);
        stats->failed++;
        return;
    }
    run_workers(&batch);
    hn_complain("%zu optimised, %zu copied through, %zu failed; %zu bytes became %zu", stats->optimized,
                stats->copied, stats->failed, stats->before.bytes, stats->after.bytes);
    hn_strings_free(&batch.files);
}
