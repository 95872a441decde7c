// Threads on Linux: those of POSIX.
#define _GNU_SOURCE
#include "platform/threads.h"

#include <sched.h>

static void *run_thread(void *context) {
    const Thread *thread = context;
    thread->work(thread->context);
    return NULL;
}

bool hn_thread_start(Thread *thread, void (*work)(void *context), void *context) {
    *thread = (Thread){.work = work, .context = context};
    return pthread_create(&thread->handle, NULL, run_thread, thread) == 0;
}

void hn_thread_join(Thread *thread) {
    pthread_join(thread->handle, NULL);
}

void hn_lock(Lock *lock) {
    pthread_mutex_lock(lock);
}

void hn_unlock(Lock *lock) {
    pthread_mutex_unlock(lock);
}

void hn_wait(Wakeup *wakeup, Lock *lock) {
    pthread_cond_wait(wakeup, lock);
}

void hn_wake_all(Wakeup *wakeup) {
    pthread_cond_broadcast(wakeup);
}

unsigned hn_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}
