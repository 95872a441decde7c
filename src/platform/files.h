// Files and folders. A function that fails leaves the cause in errno. A string that is returned is the
// caller's to free.
#ifndef HONE_PLATFORM_FILES_H
#define HONE_PLATFORM_FILES_H

#include "platform/system.h"

typedef enum FileKind { FILE_MISSING, FILE_PLAIN, FILE_FOLDER, FILE_SPECIAL } FileKind;

// Links give a file many names, but it has one of these. All zeros for a file that is missing.
typedef struct FileId {
    uint64_t device, number;
} FileId;

typedef struct FileInfo {
    FileKind kind;
    FileId id;
} FileInfo;

// Of the file that `path` leads to, through any links.
FileInfo hn_file_info(const char *path);

bool hn_is_separator(char character);

// An absolute path with no link in it, and with / between its names. NULL if there is no such file.
char *hn_real_path(const char *path);

// As fopen with a `mode` of "r", "w" or "a+", but always binary, and not passed on to child processes.
FILE *hn_open_file(const char *path, const char *mode);

// After an error or an interrupt, `path` holds either its old contents or all of the new.
bool hn_replace_file(const char *path, const void *bytes, size_t size);

// Past the buffer of `stdout`.
bool hn_write_standard_output(const void *bytes, size_t size);

// Of a file, or of an empty folder.
bool hn_remove(const char *path);

bool hn_make_folder(const char *path);

// A new, empty folder among the system's temporary files, for the caller to remove. NULL on failure.
char *hn_make_temporary_folder(void);

// Where this user's programs keep their caches; it is made if need be. NULL if there is no such place.
char *hn_cache_folder(void);

// Calls `visit` with each name in a folder, in any order. "." and ".." are among them.
bool hn_list_folder(const char *path, void (*visit)(void *context, const char *name), void *context);

#endif
