#define _GNU_SOURCE
#include "cli/files.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The largest is far above what the library accepts; it only stops an endless stream.
enum { FIRST_READ = 64 << 10, LARGEST_FILE = 1 << 30 };

bool hn_complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    // On a terminal, a progress line may be in the way.
    fputs(isatty(STDERR_FILENO) ? "\r\033[Khone: " : "hone: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
    return false;
}

static _Noreturn void out_of_memory(void) {
    hn_complain("out of memory");
    _exit(EXIT_FAILURE);
}

void *hn_grow(void *memory, size_t size) {
    void *moved = realloc(memory, size);
    if (!moved)
        out_of_memory();
    return moved;
}

char *hn_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    va_end(arguments);
    return text;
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
    FILE *file = hn_is_stream(path) ? stdin : fopen(path, "rb");
    char *bytes = file ? read_all(file, size) : NULL;
    if (!bytes)
        hn_complain("%s: cannot read: %s", hn_input_name(path), strerror(errno));
    if (file && file != stdin)
        fclose(file);
    return bytes;
}
