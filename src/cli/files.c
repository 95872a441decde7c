#define _GNU_SOURCE
#include "cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

static bool is_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

const char *hn_input_name(const char *path) {
    return is_stream(path) ? "standard input" : path;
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
    FILE *file = is_stream(path) ? stdin : fopen(path, "rb");
    char *bytes = file ? read_all(file, size) : NULL;
    if (!bytes)
        hn_complain("%s: cannot read: %s", hn_input_name(path), strerror(errno));
    if (file && file != stdin)
        fclose(file);
    return bytes;
}

static bool write_and_close(int file, const char *bytes, size_t size) {
    if (file < 0)
        return false;
    for (ssize_t written; size && (written = write(file, bytes, size)) > 0; size -= (size_t)written)
        bytes += written;
    return close(file) == 0 && size == 0;
}

// Writes a new file beside `path` and renames it. `old` describes the file that is there, if any.
static bool replace(const char *path, const struct stat *old, const void *bytes, size_t size) {
    static atomic_uint serial;
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    char *temporary = NULL;
    int file;
    do {
        free(temporary);
        temporary = hn_format("%.*s.hone-%d-%u", folder_length, path, (int)getpid(), serial++);
        file = open(temporary, O_WRONLY | O_CREAT | O_EXCL, DEFFILEMODE);
    } while (file < 0 && errno == EEXIST);
    if (file >= 0 && old)
        fchmod(file, old->st_mode & ACCESSPERMS);
    bool done = write_and_close(file, bytes, size) && rename(temporary, path) == 0;
    if (!done && file >= 0) {
        int cause = errno;
        unlink(temporary);
        errno = cause;
    }
    free(temporary);
    return done;
}

static bool write_path(const char *path, const void *bytes, size_t size) {
    struct stat old;
    if (stat(path, &old) != 0)
        return replace(path, NULL, bytes, size);
    // A device or a pipe must not be replaced, nor must a symbolic link: its file is.
    if (!S_ISREG(old.st_mode))
        return write_and_close(open(path, O_WRONLY), bytes, size);
    char *resolved = realpath(path, NULL);
    bool done = resolved && access(resolved, W_OK) == 0 && replace(resolved, &old, bytes, size);
    free(resolved);
    return done;
}

bool hn_write_file(const char *path, const void *bytes, size_t size) {
    if (is_stream(path))
        return write_and_close(dup(STDOUT_FILENO), bytes, size) ||
               hn_complain("standard output: cannot write: %s", strerror(errno));
    return write_path(path, bytes, size) || hn_complain("%s: cannot write: %s", path, strerror(errno));
}
