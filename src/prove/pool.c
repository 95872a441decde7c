// Workers take the next rule under one lock. The calling thread only waits and reports.
#include "prove/pool.h"

#include "platform/threads.h"

typedef struct Job {
    Arena arena; // holds the outcome
    Outcome outcome;
    bool is_done;
} Job;

typedef struct Pool {
    const Prover *prover;
    const RuleSet *set;
    Job *jobs;
    Lock lock;
    Wakeup progressed;
    uint32_t started, done;
} Pool;

static void work(void *context) {
    Pool *pool = context;
    hn_lock(&pool->lock);
    while (pool->started < pool->set->rules.count) {
        uint32_t index = pool->started++;
        Job *job = &pool->jobs[index];
        hn_unlock(&pool->lock);
        job->outcome = hn_prove(pool->prover, &pool->set->rules.items[index], &job->arena);
        hn_lock(&pool->lock);
        job->is_done = true;
        pool->done++;
        hn_wake_all(&pool->progressed);
    }
    hn_unlock(&pool->lock);
}

static void report(Pool *pool, const Listener *listener) {
    uint32_t count = pool->set->rules.count;
    listener->on_progress(listener->context, 0);
    for (uint32_t reported = 0, seen = 0; reported < count;) {
        hn_lock(&pool->lock);
        while (pool->done == seen)
            hn_wait(&pool->progressed, &pool->lock);
        seen = pool->done;
        uint32_t ready = reported;
        while (ready < count && pool->jobs[ready].is_done)
            ready++;
        hn_unlock(&pool->lock);
        for (; reported < ready; reported++) {
            listener->on_outcome(listener->context, &pool->set->rules.items[reported],
                                 &pool->jobs[reported].outcome);
            hn_arena_free(&pool->jobs[reported].arena);
        }
        listener->on_progress(listener->context, seen);
    }
}

void hn_prove_all(const Prover *prover, const RuleSet *set, const Listener *listener) {
    Pool pool = {prover, set, ARENA_NEW(set->arena, Job, set->rules.count), .lock = LOCK_INIT,
                 .progressed = WAKEUP_INIT};
    Thread *threads = ARENA_NEW(set->arena, Thread, prover->tools.threads);
    unsigned started = 0;
    while (started < prover->tools.threads && hn_thread_start(&threads[started], work, &pool))
        started++;
    if (!started)
        hn_fail(set->arena->failure, HONE_ERROR_OUT_OF_MEMORY, "cannot start a thread");
    report(&pool, listener);
    while (started)
        hn_thread_join(&threads[--started]);
}
