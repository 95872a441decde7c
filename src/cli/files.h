// Whole files in and out, for every subcommand. The path "-" is the standard stream. A function that fails
// has said why on standard error, in one line that names the file.
#ifndef HONE_CLI_FILES_H
#define HONE_CLI_FILES_H

#include "platform/system.h"

enum { EXIT_USAGE = 2 };

// Prints "hone: " and a line to standard error, and returns false.
bool hn_complain(const char *format, ...) PRINTF_LIKE(1);

bool hn_is_stream(const char *path);

// How to name an input in a message.
const char *hn_input_name(const char *path);

// The bytes with a NUL after them, for the caller to free; NULL on failure.
char *hn_read_file(const char *path, size_t *size);

// After an error or an interrupt, `path` holds either its old contents or all of the new.
bool hn_write_file(const char *path, const void *bytes, size_t size);

#endif
