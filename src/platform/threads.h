// Threads, locks and wakeups (condition variables). C11 has <threads.h> for this, but MinGW lacks it and TSan
// cannot see it.
#ifndef HONE_PLATFORM_THREADS_H
#define HONE_PLATFORM_THREADS_H

#include <stdbool.h>

// A lock starts as LOCK_INIT and a wakeup as WAKEUP_INIT. Neither needs to be destroyed.
#ifdef _WIN32
typedef void *Lock, *Wakeup, *ThreadHandle; // an SRWLOCK and a CONDITION_VARIABLE are a pointer each
#define LOCK_INIT 0
#define WAKEUP_INIT 0
#else
#include <pthread.h>
typedef pthread_mutex_t Lock;
typedef pthread_cond_t Wakeup;
typedef pthread_t ThreadHandle;
#define LOCK_INIT PTHREAD_MUTEX_INITIALIZER
#define WAKEUP_INIT PTHREAD_COND_INITIALIZER
#endif

typedef struct Thread {
    ThreadHandle handle;
    void (*work)(void *context);
    void *context;
} Thread;

// `thread` must stay where it is until it has been joined.
bool hn_thread_start(Thread *thread, void (*work)(void *context), void *context);
void hn_thread_join(Thread *thread);

void hn_lock(Lock *lock);
void hn_unlock(Lock *lock);

// Gives up `lock` while it waits. It may return for no reason, so call it in a loop.
void hn_wait(Wakeup *wakeup, Lock *lock);
void hn_wake_all(Wakeup *wakeup);

// Those that this process may use.
unsigned hn_processor_count(void);

#endif
