// Proves many rules on many threads, and reports on them in order.
#ifndef HONE_PROVE_POOL_H
#define HONE_PROVE_POOL_H

#include "prove/prove.h"

// Both are called on the thread that started the work.
typedef struct Listener {
    void (*on_outcome)(void *context, const Rule *rule, const Outcome *outcome);
    void (*on_progress)(void *context, uint32_t done);
    void *context;
} Listener;

// Uses as many threads as the prover's tools allow, and fails through the set's arena if it can start none.
void hn_prove_all(const Prover *prover, const RuleSet *set, const Listener *listener);

#endif
