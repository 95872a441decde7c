// Files and folders on Windows. Writing has a file of its own.
#include "platform/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "platform/windows/wide.h"

// With no right to read or write, which also opens a folder.
static HANDLE open_to_ask(const char *path) {
    return hn_open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

FileInfo hn_file_info(const char *path) {
    HANDLE file = open_to_ask(path);
    if (!file)
        return (FileInfo){.kind = FILE_MISSING};
    FileInfo info = {.kind = FILE_SPECIAL};
    BY_HANDLE_FILE_INFORMATION facts;
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts))
        info = (FileInfo){
            facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_PLAIN,
            {facts.dwVolumeSerialNumber, (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow}};
    CloseHandle(file);
    return info;
}

bool hn_is_separator(char character) {
    return character == '/' || character == '\\';
}

// Windows answers \\?\C:\name or \\?\UNC\server\name, a form in which / would be no separator.
static char *usual_form(const wchar_t *final) {
    static const char local[] = "//?/", remote[] = "//?/UNC/";
    char *full = hn_narrow(final);
    for (char *slash = full; (slash = strchr(slash, '\\'));)
        *slash = '/';
    char *path = strncmp(full, remote, strlen(remote)) == 0 ? hn_format("//%s", full + strlen(remote))
                                                            : hn_format("%s", full + strlen(local));
    free(full);
    return path;
}

char *hn_real_path(const char *path) {
    HANDLE file = open_to_ask(path);
    if (!file)
        return NULL;
    DWORD size = GetFinalPathNameByHandleW(file, NULL, 0, 0) + 1;
    wchar_t *final = hn_grow(NULL, size * sizeof *final);
    DWORD length = GetFinalPathNameByHandleW(file, final, size, 0);
    char *real = hn_succeeded(length && length < size) ? usual_form(final) : NULL;
    free(final);
    CloseHandle(file);
    return real;
}

// No child process inherits it, since process.c lists the handles that one gets.
FILE *hn_open_file(const char *path, const char *mode) {
    char full_mode[8];
    snprintf(full_mode, sizeof full_mode, "%sb", mode);
    wchar_t *wide_path = hn_widen(path), *wide_mode = hn_widen(full_mode);
    FILE *file = _wfopen(wide_path, wide_mode);
    free(wide_path);
    free(wide_mode);
    return file;
}

bool hn_remove(const char *path) {
    wchar_t *wide = hn_widen(path);
    bool is_gone =
        hn_succeeded(hn_file_info(path).kind == FILE_FOLDER ? RemoveDirectoryW(wide) : DeleteFileW(wide));
    free(wide);
    return is_gone;
}

bool hn_make_folder(const char *path) {
    wchar_t *wide = hn_widen(path);
    bool is_made = hn_succeeded(CreateDirectoryW(wide, NULL));
    free(wide);
    return is_made;
}

char *hn_make_temporary_folder(void) {
    wchar_t wide_root[MAX_PATH + 1];
    if (!hn_succeeded(GetTempPathW(MAX_PATH + 1, wide_root) != 0))
        return NULL;
    char *root = hn_narrow(wide_root), *path = NULL;
    for (unsigned serial = 0; !path && (serial == 0 || errno == EEXIST); serial++) {
        path = hn_format("%shone-%u-%u", root, (unsigned)GetCurrentThreadId(), serial);
        if (!hn_make_folder(path)) {
            free(path);
            path = NULL;
        }
    }
    free(root);
    return path;
}

char *hn_cache_folder(void) {
    const wchar_t *path = _wgetenv(L"LOCALAPPDATA");
    return path ? hn_narrow(path) : NULL;
}

bool hn_list_folder(const char *path, void (*visit)(void *context, const char *name), void *context) {
    char *pattern = hn_format("%s/*", path);
    wchar_t *wide = hn_widen(pattern);
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wide, &entry);
    bool is_open = hn_succeeded(search != INVALID_HANDLE_VALUE);
    free(wide);
    free(pattern);
    if (!is_open)
        return false;
    do {
        char *name = hn_narrow(entry.cFileName);
        visit(context, name);
        free(name);
    } while (FindNextFileW(search, &entry));
    bool is_whole = hn_succeeded(GetLastError() == ERROR_NO_MORE_FILES);
    FindClose(search);
    return is_whole;
}
