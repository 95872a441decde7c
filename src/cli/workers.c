// Each thread takes the next index until there are none.
#include "cli/workers.h"

#include <stdlib.h>

#include "cli/files.h"
#include "platform/threads.h"

enum { MOST_JOBS = 1024 };

typedef struct Queue {
    void (*work)(void *context, size_t index);
    void *context;
    Lock lock; // over `taken`
    size_t taken, count;
} Queue;

bool hn_take_jobs(const char *text, unsigned *jobs) {
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > MOST_JOBS)
        return hn_complain("-j needs a number from 1 to %d, not '%s'", MOST_JOBS, text);
    *jobs = (unsigned)number;
    return true;
}

static void drain(void *context) {
    Queue *queue = context;
    for (;;) {
        hn_lock(&queue->lock);
        size_t index = queue->taken++;
        hn_unlock(&queue->lock);
        if (index >= queue->count)
            return;
        queue->work(queue->context, index);
    }
}

// This thread is one of the workers, so the work gets done even if no other can start.
void hn_share_out(size_t count, unsigned jobs, void (*work)(void *context, size_t index), void *context) {
    Queue queue = {.work = work, .context = context, .lock = LOCK_INIT, .count = count};
    size_t most = jobs ? jobs : hn_processor_count(), started = 0;
    Thread *threads = hn_grow(NULL, most * sizeof *threads);
    while (started + 1 < most && started + 1 < count && hn_thread_start(&threads[started], drain, &queue))
        started++;
    drain(&queue);
    while (started)
        hn_thread_join(&threads[--started]);
    free(threads);
}
