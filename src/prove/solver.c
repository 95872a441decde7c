// The query goes in through a temporary file, so that neither side can block the other, and the reply comes
// back through a pipe.
#define _GNU_SOURCE
#include "prove/solver.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 20, LONGEST_REPLY = 1 << 20 };

const char *hn_solver_name(Solver solver) {
    return solver == SOLVER_Z3 ? "z3" : "cvc5";
}

static double seconds_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// Ends a solver that hangs without working. The solver is told it too, in case hone is killed first.
static double wall_limit(double seconds) {
    return 30 + 60 * seconds;
}

static pid_t start(Solver solver, double seconds, int input, int output) {
    char limit[48];
    if (solver == SOLVER_Z3)
        snprintf(limit, sizeof limit, "-T:%.0f", wall_limit(seconds));
    else
        snprintf(limit, sizeof limit, "--tlimit=%.0f", 1000 * wall_limit(seconds));
    char *z3[] = {"z3", "-smt2", "-in", "-memory:2048", limit, NULL};
    char *cvc5[] = {"cvc5", "--lang=smt2", "--fp-exp", "--no-incremental", limit, NULL};
    char **arguments = solver == SOLVER_Z3 ? z3 : cvc5;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error ? -1 : child;
}

static void collect(pid_t child, int output, double seconds, Text *reply) {
    clockid_t processor;
    if (clock_getcpuclockid(child, &processor) != 0)
        processor = CLOCK_MONOTONIC;
    double limit = seconds_on(processor) + seconds;
    double deadline = seconds_on(CLOCK_MONOTONIC) + wall_limit(seconds);
    while (seconds_on(processor) < limit && seconds_on(CLOCK_MONOTONIC) < deadline) {
        if (poll(&(struct pollfd){.fd = output, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        char chunk[4096];
        ssize_t length = read(output, chunk, sizeof chunk);
        if (length <= 0 || reply->chars.count > LONGEST_REPLY)
            return;
        hn_text_append(reply, chunk, (size_t)length);
    }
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
    return starts_with(reply, "(error") && !strstr(reply, "out of memory") ? ANSWER_ERROR : ANSWER_UNKNOWN;
}

static Answer ask_from_file(Solver solver, FILE *query, double *seconds, Text *reply) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        text_puts(reply, "cannot make a pipe");
        return ANSWER_ERROR;
    }
    pid_t child = start(solver, *seconds, fileno(query), ends[1]);
    close(ends[1]);
    if (child < 0) {
        text_puts(reply, "cannot be started");
    } else {
        collect(child, ends[0], *seconds, reply);
        kill(child, SIGKILL);
        struct rusage used = {0};
        wait4(child, NULL, 0, &used);
        *seconds = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                   (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1e-6;
    }
    close(ends[0]);
    return child < 0 ? ANSWER_ERROR : answer_in(text_string(reply));
}

Answer hn_solver_ask(Solver solver, const char *query, double *seconds, Text *reply) {
    Answer answer = ANSWER_ERROR;
    FILE *file = tmpfile();
    if (file && fputs(query, file) >= 0 && fseek(file, 0, SEEK_SET) == 0)
        answer = ask_from_file(solver, file, seconds, reply);
    else
        text_puts(reply, "cannot write a temporary file");
    if (file)
        fclose(file);
    return answer;
}

bool hn_solver_works(Solver solver, Arena *arena) {
    Text reply = {.arena = arena};
    return hn_solver_ask(solver, "(set-logic QF_BV)(assert false)(check-sat)\n", &(double){10}, &reply) ==
           ANSWER_UNSAT;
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
