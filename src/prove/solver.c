// Runs a solver on one query, and reads its answer. See prove/solver.h.
#include "prove/solver.h"

#include <stdlib.h>

#include "platform/child.h"
#include "platform/system.h"

const char *hn_solver_name(Solver solver) {
    return solver == SOLVER_Z3 ? "z3" : "cvc5";
}

// By the clock, how long a solver may go without using the processor. A script that stands for a solver waits
// for it all the while, so this is longer than the solver's own limit.
static double idle_limit(double seconds) {
    return 5 + 2 * seconds;
}

// And how long it may take in all. The solver is told this too, in case hone is killed first.
static double wall_limit(double seconds) {
    return 30 + 60 * seconds;
}

static ChildResult run_solver(Solver solver, const char *query, double seconds) {
    char limit[48];
    if (solver == SOLVER_Z3)
        snprintf(limit, sizeof limit, "-T:%.0f", wall_limit(seconds));
    else
        snprintf(limit, sizeof limit, "--tlimit=%.0f", 1000 * wall_limit(seconds));
    char *z3[] = {"z3", "-smt2", "-in", "-memory:2048", limit, NULL};
    char *cvc5[] = {"cvc5", "--lang=smt2", "--fp-exp", "--no-incremental", limit, NULL};
    return hn_run_child(&(ChildRequest){.arguments = solver == SOLVER_Z3 ? z3 : cvc5,
                                        .input = query,
                                        .processor_limit = seconds,
                                        .idle_limit = idle_limit(seconds),
                                        .wall_limit = wall_limit(seconds)});
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// z3 goes on after an error and still answers, so only an answer on the first line counts.
static Answer answer_in(const char *reply) {
    if (starts_with(reply, "unsat\n"))
        return ANSWER_UNSAT;
    if (starts_with(reply, "sat\n"))
        return ANSWER_SAT;
    bool gave_up =
        starts_with(reply, "unknown\n") || (starts_with(reply, "(error") && strstr(reply, "out of memory"));
    return gave_up ? ANSWER_UNKNOWN : ANSWER_ERROR;
}

static Answer judge(const ChildResult *result) {
    switch (result->ending) {
    case CHILD_EXITED: return answer_in(result->output);
    case CHILD_OUT_OF_TIME: return strchr(result->output, '\n') ? answer_in(result->output) : ANSWER_UNKNOWN;
    case CHILD_STALLED: return ANSWER_STALLED;
    case CHILD_NOT_FOUND: return ANSWER_ABSENT;
    default: return ANSWER_ERROR;
    }
}

Answer hn_solver_ask(Solver solver, const char *query, double *seconds, Text *reply) {
    ChildResult result = run_solver(solver, query, *seconds);
    Answer answer = judge(&result);
    bool has_spoken = result.ending == CHILD_EXITED || result.ending == CHILD_OUT_OF_TIME;
    if (answer < ANSWER_ERROR)
        text_puts(reply, result.output);
    else if (has_spoken && *result.output)
        hn_text_printf(reply, "%.*s", (int)MIN(strcspn(result.output, "\n"), 200), result.output);
    else
        hn_text_printf(reply, "%s%s", result.summary, has_spoken ? " and no answer" : "");
    free(result.output);
    *seconds = result.processor_seconds;
    return answer;
}

Answer hn_solver_greet(Solver solver, Text *reply) {
    return hn_solver_ask(solver, "(set-logic QF_BV)(assert false)(check-sat)\n", &(double){2}, reply);
}

// A reply is ((name value) ...). Names start with a letter and hold no space.
bool hn_solver_next_value(const char **reply, uint64_t *value) {
    const char *name = strstr(*reply, "(v");
    if (!name)
        return false;
    const char *text = name + strcspn(name, " \n");
    text += strspn(text, " \n");
    *reply = text;
    if (starts_with(text, "true") || starts_with(text, "false")) {
        *value = *text == 't';
        return true;
    }
    int base = starts_with(text, "#x") ? 16 : starts_with(text, "#b") ? 2 : 10;
    const char *digits = base == 10 ? text : text + 2;
    char *end;
    *value = strtoull(digits, &end, base);
    return end != digits;
}
