// The flags of `hone opt` that watch the optimiser at work, or stop it early, as the library's callbacks.
// What they show goes to standard error.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/files.h"
#include "cli/opt.h"

static void time_pass(void *user, const char *pass) {
    const OptWatcher *watcher = user;
    hn_stats_phase(watcher->stats, pass ? pass : "write");
}

void hn_trace_rewrite(void *user, const char *file, unsigned line, const char *rule) {
    (void)user;
    fprintf(stderr, "%s:%u: %s\n", file, line, rule);
}

char *hn_describe_change(const hone_change *change) {
    if (change->rule)
        return hn_format("rule %s:%u: %s", change->file, change->line, change->rule);
    if (change->function)
        return hn_format("pass %s on %s", change->pass, change->function);
    return hn_format("pass %s", change->pass);
}

static int count_change(void *user, const hone_change *change) {
    OptWatcher *watcher = user;
    const OptRequest *request = watcher->request;
    if (request->has_change_limit && watcher->change_count == request->change_limit)
        return false;
    watcher->change_count++;
    if (request->lists_changes) {
        char *description = hn_describe_change(change);
        fprintf(stderr, "%zu: %s\n", watcher->change_count, description);
        free(description);
    }
    return true;
}

static void print_ir(void *user, const char *pass, const char *text) {
    OptWatcher *watcher = user;
    const Strings *wanted = &watcher->request->printed_passes;
    for (size_t i = 0; i < wanted->count; i++) {
        if (strcmp(wanted->items[i], pass) == 0 || strcmp(wanted->items[i], "all") == 0) {
            fprintf(stderr, "// after %s%s\n", pass, text);
            watcher->has_printed = true;
            return;
        }
    }
}

hone_options hn_watched_options(OptWatcher *watcher) {
    const OptRequest *request = watcher->request;
    hone_options options = request->options;
    options.user = watcher;
    options.on_pass = request->stats ? time_pass : NULL;
    options.on_rewrite = request->trace ? hn_trace_rewrite : NULL;
    options.on_change = request->lists_changes || request->has_change_limit ? count_change : NULL;
    options.on_ir = request->printed_passes.count ? print_ir : NULL;
    return options;
}
