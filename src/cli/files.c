// Reading and writing whole files, and complaining of what goes wrong. See cli/files.h.
#include "cli/files.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "platform/files.h"

// LARGEST_FILE is far above what the library accepts; it only stops an endless stream.
enum { FIRST_READ = 64 << 10, LARGEST_FILE = 1 << 30 };

bool hn_complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = hn_format_list(format, arguments);
    va_end(arguments);
    // On a terminal, a progress line may be in the way. One call keeps the line whole among threads.
    fprintf(stderr, "%shone: %s\n", hn_is_terminal(stderr) ? "\r\033[K" : "", text);
    free(text);
    return false;
}

bool hn_is_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

const char *hn_input_name(const char *path) {
    return hn_is_stream(path) ? "standard input" : path;
}

static char *read_all(FILE *file, size_t *size) {
    char *bytes = NULL;
    *size = 0;
    for (size_t room = FIRST_READ; room <= LARGEST_FILE; room *= 2) {
        bytes = hn_grow(bytes, room);
        *size += fread(bytes + *size, 1, room - *size, file);
        if (ferror(file))
            break;
        if (*size < room) {
            bytes[*size] = '\0';
            return bytes;
        }
        errno = EFBIG;
    }
    free(bytes);
    return NULL;
}

char *hn_read_file(const char *path, size_t *size) {
    FILE *file = hn_is_stream(path) ? stdin : hn_open_file(path, "r");
    char *bytes = file ? read_all(file, size) : NULL;
    if (!bytes)
        hn_complain("%s: cannot read: %s", hn_input_name(path), strerror(errno));
    if (file && file != stdin)
        fclose(file);
    return bytes;
}

bool hn_write_file(const char *path, const void *bytes, size_t size) {
    // Opening /dev/stdout anew would lose what a file already holds, and fails on a socket.
    if (hn_is_stream(path) || strcmp(path, "/dev/stdout") == 0)
        return hn_write_standard_output(bytes, size) ||
               hn_complain("standard output: cannot write: %s", strerror(errno));
    return hn_replace_file(path, bytes, size) || hn_complain("%s: cannot write: %s", path, strerror(errno));
}
