// The program's start, its terminal and its clocks, on Linux.
#define _GNU_SOURCE
#include "platform/system.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

int hn_run_program(int (*run)(int argc, char **argv), int argc, char **argv) {
    return run(argc, argv);
}

bool hn_is_program_named(const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    return strcmp(slash ? slash + 1 : path, name) == 0;
}

bool hn_is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}

static double seconds_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double hn_wall_seconds(void) {
    return seconds_on(CLOCK_MONOTONIC);
}

double hn_thread_seconds(void) {
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}
