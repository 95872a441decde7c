// Converting between UTF-8 and UTF-16, and from Windows' errors to errno. See platform/windows/wide.h.
#include "platform/windows/wide.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/system.h"

wchar_t *hn_widen(const char *text) {
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = hn_grow(NULL, (size_t)length * sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

char *hn_narrow(const wchar_t *text) {
    int length = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = hn_grow(NULL, (size_t)length);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, length, NULL, NULL);
    return narrow;
}

static int errno_of(DWORD error) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH: return ENOENT;
    case ERROR_ACCESS_DENIED: return EACCES;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE: return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA: return EPIPE;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_DIR_NOT_EMPTY: return ENOTEMPTY;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_BAD_EXE_FORMAT: return ENOEXEC;
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_PARAMETER: return EINVAL;
    default: return EIO;
    }
}

bool hn_succeeded(BOOL result) {
    if (!result)
        errno = errno_of(GetLastError());
    return result != 0;
}

HANDLE hn_open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags) {
    const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    wchar_t *wide = hn_widen(path);
    HANDLE file = CreateFileW(wide, access, sharing, NULL, disposition, flags, NULL);
    bool is_open = hn_succeeded(file != INVALID_HANDLE_VALUE);
    free(wide);
    return is_open ? file : NULL;
}

bool hn_write_handle(HANDLE file, const char *bytes, size_t size) {
    const DWORD most = 1 << 24;
    for (DWORD written; size; bytes += written, size -= written)
        if (!hn_succeeded(WriteFile(file, bytes, size < most ? (DWORD)size : most, &written, NULL)))
            return false;
    return true;
}
