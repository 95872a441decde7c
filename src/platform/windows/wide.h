// Windows takes text as UTF-16, and reports errors in numbers of its own.
#ifndef HONE_PLATFORM_WINDOWS_WIDE_H
#define HONE_PLATFORM_WINDOWS_WIDE_H

#define WIN32_LEAN_AND_MEAN
#include <stdbool.h>
#include <windows.h>

// The caller frees each result.
wchar_t *hn_widen(const char *text);
char *hn_narrow(const wchar_t *text);

// As CreateFile, but others may do anything with the file meanwhile, and a failure gives NULL and sets errno.
HANDLE hn_open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags);

bool hn_write_handle(HANDLE file, const char *bytes, size_t size);

// Returns whether a call of Windows succeeded, and sets errno if it did not.
bool hn_succeeded(BOOL result);

#endif
