// Threads on Windows.
#include "platform/threads.h"

#include "platform/windows/wide.h"

_Static_assert(sizeof(Lock) == sizeof(SRWLOCK) && sizeof(Wakeup) == sizeof(CONDITION_VARIABLE),
               "threads.h describes these without <windows.h>");

static DWORD WINAPI run_thread(void *context) {
    const Thread *thread = context;
    thread->work(thread->context);
    return 0;
}

bool hn_thread_start(Thread *thread, void (*work)(void *context), void *context) {
    *thread = (Thread){.work = work, .context = context};
    thread->handle = CreateThread(NULL, 0, run_thread, thread, 0, NULL);
    return thread->handle != NULL;
}

void hn_thread_join(Thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void hn_lock(Lock *lock) {
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

void hn_unlock(Lock *lock) {
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}

void hn_wait(Wakeup *wakeup, Lock *lock) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)wakeup, (SRWLOCK *)lock, INFINITE, 0);
}

void hn_wake_all(Wakeup *wakeup) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)wakeup);
}

unsigned hn_processor_count(void) {
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return info.dwNumberOfProcessors;
}
