// Applies one rule, with the real matcher, to random instructions that are or resemble its pattern.
#ifndef HONE_TESTS_RANDOM_RULES_INSTANCE_H
#define HONE_TESTS_RANDOM_RULES_INSTANCE_H

#include "lang/match_table.h"
#include "values.h"

typedef struct Experiment {
    Meanings *meanings;
    const Rule *rule;
    MatchTable table; // of that rule alone
    uint64_t random;
    bool has_fired;
    bool is_skipped; // a required lowering neither fired nor failed
    Text harm;       // empty unless the rule changed a value
} Experiment;

// Tries every choice of widths, each in several mixtures of float modes, until the rule does harm.
void run_experiment(Experiment *e);

#endif
