// What the program needs of an operating system, beyond C11. This folder's headers are the whole of it, and
// linux/ and windows/ each provide it; the library uses none of it. Text and paths are UTF-8 everywhere.
#ifndef HONE_PLATFORM_SYSTEM_H
#define HONE_PLATFORM_SYSTEM_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/compiler.h"

// As realloc, asprintf and vasprintf, but the program ends if there is no memory.
void *hn_grow(void *memory, size_t size);
char *hn_format(const char *format, ...) PRINTF_LIKE(1);
char *hn_format_list(const char *format, va_list arguments);

// Calls `run` with UTF-8 arguments, and with standard streams that carry bytes unchanged.
int hn_run_program(int (*run)(int argc, char **argv), int argc, char **argv);

// Whether `path`, as in argv[0], names a program called `name`.
bool hn_is_program_named(const char *path, const char *name);

// Whether `stdout` or `stderr` goes to a terminal that understands ANSI escapes.
bool hn_is_terminal(FILE *stream);

// Seconds since some moment: by a clock that never goes back, and of this thread's use of a processor.
// Windows has only the first.
double hn_wall_seconds(void);
double hn_thread_seconds(void);

#endif
