// Watches a child process: gathers what it prints, and holds it to its limits.
#include <errno.h>
#include <string.h>

#include "platform/process.h"
#include "platform/system.h"

enum { POLL_MILLISECONDS = 20, LONGEST_OUTPUT = 1 << 20 };

// Returns false if there was nothing to read. Output past LONGEST_OUTPUT is read and dropped, so that the
// child never blocks on a full pipe.
static bool gather(Process *process, char **output, size_t *size) {
    char chunk[1 << 14];
    size_t length = hn_process_read(process, chunk, sizeof chunk);
    if (length && *size < LONGEST_OUTPUT) {
        *output = hn_grow(*output, *size + length + 1);
        memcpy(*output + *size, chunk, length);
        (*output)[ *size += length] = '\0';
    }
    return length > 0;
}

static void drop_carriage_returns(char *text) {
    char *end = text;
    for (; *text; text++)
        if (text[0] != '\r' || text[1] != '\n')
            *end++ = *text;
    *end = '\0';
}

static bool is_past(double seconds, double limit) {
    return limit > 0 && seconds >= limit;
}

static ChildEnding watch(Process *process, const ChildRequest *request, char **output) {
    double started = hn_wall_seconds(), last_busy = started, used = 0;
    size_t size = 0;
    while (!hn_process_wait(process, POLL_MILLISECONDS)) {
        gather(process, output, &size);
        double now = hn_wall_seconds(), before = used;
        used = hn_process_seconds(process);
        last_busy = used != before ? now : last_busy;
        if (is_past(used, request->processor_limit))
            return CHILD_OUT_OF_TIME;
        if (is_past(now - last_busy, request->idle_limit) || is_past(now - started, request->wall_limit))
            return CHILD_STALLED;
    }
    // The child may have started another process that goes on printing, hence the bound.
    while (size < LONGEST_OUTPUT && gather(process, output, &size))
        continue;
    return CHILD_EXITED;
}

ChildResult hn_run_child(const ChildRequest *request) {
    ChildResult result = {.output = hn_format("%s", "")};
    char *summary = result.summary;
    double started = hn_wall_seconds();
    Process *process = hn_process_start(request);
    if (!process) {
        result.ending = errno == ENOENT ? CHILD_NOT_FOUND : CHILD_NOT_STARTED;
        snprintf(summary, sizeof result.summary, "cannot be started: %s", strerror(errno));
        return result;
    }
    result.ending = watch(process, request, &result.output);
    hn_process_finish(process, &result);
    drop_carriage_returns(result.output);
    result.wall_seconds = hn_wall_seconds() - started;
    if (result.ending == CHILD_EXITED)
        snprintf(summary, sizeof result.summary, "ended with status %d", result.status);
    else if (result.ending == CHILD_OUT_OF_TIME)
        snprintf(summary, sizeof result.summary, "was stopped after %g s of work", request->processor_limit);
    else if (result.ending == CHILD_STALLED)
        snprintf(summary, sizeof result.summary, "stalled, and was stopped after %.0f s",
                 result.wall_seconds);
    return result;
}
