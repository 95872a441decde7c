// Writes an output so that nothing is lost, in the two ways that linux/write_file.c explains: as a new file
// that is then renamed, or in place where a rename would part the file from its other names or is refused.
#include <errno.h>
#include <stdlib.h>

#include "platform/files.h"
#include "platform/windows/wide.h"

// Each write shares this. Ctrl-C comes on a thread of its own, which waits for them all and lets no more
// start.
static SRWLOCK writing = SRWLOCK_INIT;

static BOOL WINAPI on_interrupt(DWORD event) {
    (void)event;
    AcquireSRWLockExclusive(&writing);
    return FALSE; // the next handler ends the program
}

static bool seek(HANDLE file, size_t offset) {
    return hn_succeeded(
        SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = (LONGLONG)offset}, NULL, FILE_BEGIN));
}

static bool close_after(HANDLE file, bool is_written) {
    return hn_succeeded(CloseHandle(file)) && is_written;
}

// Windows finds the room when a file is made longer, so a lack of it shows before a byte has changed.
static bool overwrite(const char *path, const char *bytes, size_t size) {
    HANDLE file = hn_open_handle(path, GENERIC_WRITE, OPEN_EXISTING, 0);
    return file && close_after(file, seek(file, size) && hn_succeeded(SetEndOfFile(file)) && seek(file, 0) &&
                                         hn_write_handle(file, bytes, size));
}

static bool move_over(const char *from, const char *to) {
    wchar_t *wide_from = hn_widen(from), *wide_to = hn_widen(to);
    bool is_moved = hn_succeeded(MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING));
    free(wide_from);
    free(wide_to);
    return is_moved;
}

// The temporary file is named by the thread's id, which no other running thread has, even in another process.
static bool replace(const char *path, const char *bytes, size_t size) {
    char *temporary = hn_format("%s.hone-%u", path, (unsigned)GetCurrentThreadId());
    HANDLE file = hn_open_handle(temporary, GENERIC_WRITE, CREATE_ALWAYS, 0);
    bool done = file && close_after(file, hn_write_handle(file, bytes, size)) && move_over(temporary, path);
    int cause = errno;
    if (file && !done)
        hn_remove(temporary);
    free(temporary);
    errno = cause;
    return done;
}

static bool write_over(const char *path, bool has_other_names, const char *bytes, size_t size) {
    char *target = has_other_names ? NULL : hn_real_path(path);
    bool done = target && replace(target, bytes, size);
    // The folder may be read-only, or someone may hold the file open.
    bool is_barred = !target || errno == EACCES || errno == EBUSY;
    free(target);
    return done || (is_barred && overwrite(path, bytes, size));
}

bool hn_replace_file(const char *path, const void *bytes, size_t size) {
    static LONG is_handler_set;
    if (!InterlockedExchange(&is_handler_set, true))
        SetConsoleCtrlHandler(on_interrupt, TRUE);

    HANDLE old = hn_open_handle(path, GENERIC_WRITE, OPEN_EXISTING, 0);
    if (!old && errno != ENOENT)
        return false;
    // A device or a pipe may block for ever, so no interrupt waits for it.
    if (old && GetFileType(old) != FILE_TYPE_DISK)
        return close_after(old, hn_write_handle(old, bytes, size));
    BY_HANDLE_FILE_INFORMATION facts = {0};
    if (old && !close_after(old, hn_succeeded(GetFileInformationByHandle(old, &facts))))
        return false;
    AcquireSRWLockShared(&writing);
    bool done = old ? write_over(path, facts.nNumberOfLinks > 1, bytes, size) : replace(path, bytes, size);
    ReleaseSRWLockShared(&writing);
    return done;
}

bool hn_write_standard_output(const void *bytes, size_t size) {
    return hn_write_handle(GetStdHandle(STD_OUTPUT_HANDLE), bytes, size);
}
