// Files and folders on Linux. Writing has a file of its own.
#define _GNU_SOURCE
#include "platform/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

FileInfo hn_file_info(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return (FileInfo){.kind = FILE_MISSING};
    FileKind kind = S_ISREG(status.st_mode)   ? FILE_PLAIN
                    : S_ISDIR(status.st_mode) ? FILE_FOLDER
                                              : FILE_SPECIAL;
    return (FileInfo){kind, {status.st_dev, status.st_ino}};
}

bool hn_is_separator(char character) {
    return character == '/';
}

char *hn_real_path(const char *path) {
    return realpath(path, NULL);
}

FILE *hn_open_file(const char *path, const char *mode) {
    char full_mode[8];
    snprintf(full_mode, sizeof full_mode, "%se", mode);
    return fopen(path, full_mode);
}

bool hn_remove(const char *path) {
    return remove(path) == 0;
}

bool hn_make_folder(const char *path) {
    return mkdir(path, ACCESSPERMS) == 0;
}

char *hn_make_temporary_folder(void) {
    const char *root = getenv("TMPDIR");
    char *path = hn_format("%s/hone-XXXXXX", root && *root ? root : P_tmpdir);
    if (mkdtemp(path))
        return path;
    free(path);
    return NULL;
}

char *hn_cache_folder(void) {
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *path = caches && *caches ? hn_format("%s", caches) : home ? hn_format("%s/.cache", home) : NULL;
    if (path)
        mkdir(path, S_IRWXU);
    return path;
}

bool hn_list_folder(const char *path, void (*visit)(void *context, const char *name), void *context) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
        visit(context, entry->d_name);
    int cause = errno;
    closedir(folder);
    errno = cause;
    return cause == 0;
}
