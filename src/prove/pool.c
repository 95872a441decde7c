// Workers take the next rule under one lock. The calling thread only waits and reports.
#include "prove/pool.h"

#include <pthread.h>

typedef struct Job {
    Arena arena; // holds the outcome
    Outcome outcome;
    bool is_done;
} Job;

typedef struct Pool {
    const Prover *prover;
    const RuleSet *set;
    Job *jobs;
    pthread_mutex_t lock;
    pthread_cond_t progressed;
    uint32_t started, done;
} Pool;

static void *work(void *context) {
    Pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (pool->started < pool->set->rules.count) {
        uint32_t index = pool->started++;
        Job *job = &pool->jobs[index];
        pthread_mutex_unlock(&pool->lock);
        job->outcome = hn_prove(pool->prover, &pool->set->rules.items[index], &job->arena);
        pthread_mutex_lock(&pool->lock);
        job->is_done = true;
        pool->done++;
        pthread_cond_signal(&pool->progressed);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void report(Pool *pool, const Listener *listener) {
    uint32_t count = pool->set->rules.count;
    listener->on_progress(listener->context, 0);
    for (uint32_t reported = 0, seen = 0; reported < count;) {
        pthread_mutex_lock(&pool->lock);
        while (pool->done == seen)
            pthread_cond_wait(&pool->progressed, &pool->lock);
        seen = pool->done;
        uint32_t ready = reported;
        while (ready < count && pool->jobs[ready].is_done)
            ready++;
        pthread_mutex_unlock(&pool->lock);
        for (; reported < ready; reported++) {
            listener->on_outcome(listener->context, &pool->set->rules.items[reported],
                                 &pool->jobs[reported].outcome);
            hn_arena_free(&pool->jobs[reported].arena);
        }
        listener->on_progress(listener->context, seen);
    }
}

void hn_prove_all(const Prover *prover, const RuleSet *set, const Listener *listener) {
    Pool pool = {prover, set, ARENA_NEW(set->arena, Job, set->rules.count), .lock = PTHREAD_MUTEX_INITIALIZER,
                 .progressed = PTHREAD_COND_INITIALIZER};
    pthread_t *threads = ARENA_NEW(set->arena, pthread_t, prover->tools.threads);
    unsigned started = 0;
    while (started < prover->tools.threads && pthread_create(&threads[started], NULL, work, &pool) == 0)
        started++;
    if (!started)
        hn_fail(set->arena->failure, HONE_ERROR_OUT_OF_MEMORY, "cannot start a thread");
    report(&pool, listener);
    while (started)
        pthread_join(threads[--started], NULL);
}
