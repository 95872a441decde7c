// Runs another program to its end, or to a limit. Any number of threads may do so at once.
#ifndef HONE_PLATFORM_CHILD_H
#define HONE_PLATFORM_CHILD_H

#include <stdbool.h>

typedef struct ChildRequest {
    char *const *arguments; // ends with NULL; the first is looked for on the PATH, and no shell sees them
    const char *input;      // all of its standard input; NULL is empty
    bool shares_output;     // it prints where this program does, rather than to the result
    // Limits in seconds, where 0 is none: on its use of a processor, on a time in which it uses none, and on
    // the whole time by the clock.
    double processor_limit, idle_limit, wall_limit;
} ChildRequest;

typedef enum ChildEnding {
    CHILD_EXITED,
    CHILD_CRASHED,
    CHILD_OUT_OF_TIME, // it was stopped at `processor_limit`
    CHILD_STALLED,     // it was stopped by the clock, at one of the other two
    CHILD_NOT_FOUND,
    CHILD_NOT_STARTED,
} ChildEnding;

typedef struct ChildResult {
    ChildEnding ending;
    int status; // if it exited
    // Its standard output and error, with lines that end in \n, up to a megabyte. The caller always frees it.
    char *output;
    double processor_seconds, wall_seconds;
    char summary[128]; // to follow its name: "ended with status 1", "died of signal 11 (Segmentation fault)"
} ChildResult;

ChildResult hn_run_child(const ChildRequest *request);

#endif
