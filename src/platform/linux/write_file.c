// Writes an output so that nothing is lost. The usual way is a new file that is then renamed, which leaves
// the old contents whole whatever happens. But a rename swaps the file for another: other names for it, and
// anyone who holds it open, would keep the old bytes. Such a file is written in place, in an order that lets
// a lack of room show before a byte has changed. Either way, a signal that ends the program waits for the
// write.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/files.h"

// Signals. Blocking them would not do, since another thread would take them.

static atomic_int writes_under_way, waiting_signal;

static void die_of(int number) {
    signal(number, SIG_DFL);
    kill(getpid(), number);
}

static void on_signal(int number) {
    waiting_signal = number;
    if (writes_under_way == 0)
        die_of(number);
}

static void catch_signals(void) {
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXCPU};
    const struct sigaction waiting = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction old;
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(fatal[i], &waiting, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); // past a limit on file size, fail the write and tidy up
    signal(SIGIO, SIG_IGN);   // sent if someone opens the file during is_open_for_writing
}

// Once a signal has come, this does not return: the last write to end delivers it.
static void end_write(void) {
    if (--writes_under_way == 0 && waiting_signal)
        die_of(waiting_signal);
    while (waiting_signal)
        pause();
}

static void begin_write(void) {
    writes_under_way++;
    if (waiting_signal)
        end_write();
}

// The ways to write. Each leaves the cause of a failure in errno.

static bool write_all(int file, const char *bytes, size_t size) {
    for (ssize_t written; size && (written = write(file, bytes, size)) > 0; size -= (size_t)written)
        bytes += written;
    return size == 0;
}

static bool write_and_close(int file, const char *bytes, size_t size) {
    if (file < 0)
        return false;
    bool written = write_all(file, bytes, size);
    return close(file) == 0 && written;
}

static bool write_range(int file, const char *bytes, size_t start, size_t end) {
    return lseek(file, (off_t)start, SEEK_SET) >= 0 && write_all(file, bytes + start, end - start);
}

// Writes in place. The end goes first (all that lies past the old contents, or else the last byte), so that a
// full disk shows while the old contents are whole.
static bool overwrite(const char *path, const struct stat *old, const char *bytes, size_t size) {
    int file = open(path, O_WRONLY);
    if (file < 0)
        return false;
    size_t tail = size > (size_t)old->st_size ? (size_t)old->st_size : size - (size > 0);
    bool written = write_range(file, bytes, tail, size) && write_range(file, bytes, 0, tail);
    written = ftruncate(file, written ? (off_t)size : old->st_size) == 0 && written;
    return close(file) == 0 && written;
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

// Unlike realpath, this follows a link to a file that is not there yet.
static char *without_links(const char *path) {
    enum { MOST_LINKS = 40 };
    char *name = hn_format("%s", path), target[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(name, target, sizeof target)) > 0; i++) {
        char *next =
            hn_format("%.*s%.*s", target[0] == '/' ? 0 : folder_length(name), name, (int)length, target);
        free(name);
        name = next;
    }
    return name;
}

static int create_beside(const char *path, char **name) {
    static atomic_uint serial;
    for (;; free(*name)) {
        *name = hn_format("%.*s.hone-%d-%u", folder_length(path), path, (int)getpid(), serial++);
        int file = open(*name, O_WRONLY | O_CREAT | O_EXCL, DEFFILEMODE);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

static bool takes_after(int file, const struct stat *old) {
    return fchown(file, old->st_uid, old->st_gid) == 0 && fchmod(file, old->st_mode & ACCESSPERMS) == 0;
}

// `old` describes the file that is there, if any.
static bool replace(const char *path, const struct stat *old, const char *bytes, size_t size) {
    char *target = without_links(path), *temporary;
    int file = create_beside(target, &temporary);
    bool done = false;
    if (file >= 0) {
        done = (!old || takes_after(file, old)) && write_all(file, bytes, size);
        done = close(file) == 0 && done && rename(temporary, target) == 0;
        int cause = errno;
        if (!done)
            unlink(temporary);
        errno = cause;
    }
    free(temporary);
    free(target);
    return done;
}

// Choosing a way.

// Whether any process has the file open for writing. Linux refuses a read lease on just such a file.
static bool is_open_for_writing(const char *path) {
    int file = open(path, O_RDONLY);
    if (file < 0)
        return false;
    bool is_open = fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(file);
    return is_open;
}

static bool write_over(const char *path, const struct stat *old, const char *bytes, size_t size) {
    // An empty file has nothing to keep whole, and was most likely made to be read back.
    if (old->st_size == 0 || old->st_nlink != 1 || is_open_for_writing(path))
        return overwrite(path, old, bytes, size);
    if (access(path, W_OK) != 0)
        return false;
    if (replace(path, old, bytes, size))
        return true;
    // The folder may be read-only, or the file someone else's or mounted on its own.
    bool is_barred = errno == EACCES || errno == EPERM || errno == EROFS || errno == EBUSY || errno == EINVAL;
    return is_barred && overwrite(path, old, bytes, size);
}

static bool write_path(const char *path, const char *bytes, size_t size) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return false;
    // A device or a pipe may block for ever, so no signal waits for it.
    if (exists && !S_ISREG(old.st_mode))
        return write_and_close(open(path, O_WRONLY), bytes, size);
    begin_write();
    bool done = exists ? write_over(path, &old, bytes, size) : replace(path, NULL, bytes, size);
    end_write();
    return done;
}

static void prepare_to_write(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_signals);
}

bool hn_write_standard_output(const void *bytes, size_t size) {
    prepare_to_write();
    return write_and_close(dup(STDOUT_FILENO), bytes, size);
}

bool hn_replace_file(const char *path, const void *bytes, size_t size) {
    prepare_to_write();
    return write_path(path, bytes, size);
}
