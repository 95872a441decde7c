// What `hone prove` prints: a few lines for each rule that needs attention, or a line of JSON for every rule.
#ifndef HONE_CLI_PROVE_REPORT_H
#define HONE_CLI_PROVE_REPORT_H

#include "prove/pool.h"

typedef struct Report {
    Arena *arena;
    bool as_json, verbose;
    bool shows_progress; // on standard error
    uint32_t rule_count, counts[VERDICT_COUNT];
    bool failed; // a solver has failed, or printing has, or an opcode's property
} Report;

Listener hn_report_listener(Report *report);

// On standard error, if all is not well with a property of the opcode that is declared at `at`.
void hn_report_property(Report *report, Location at, const Outcome *outcome, bool is_relied_on);

// The count of each verdict, on standard error.
void hn_report_summary(const Report *report);

#endif
