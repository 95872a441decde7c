// Child processes on Windows.
#include "platform/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "platform/system.h"
#include "platform/windows/wide.h"

struct Process {
    HANDLE handle;
    HANDLE output; // a pipe, or NULL
    bool has_ended;
};

enum { STREAM_INPUT, STREAM_OUTPUT, STREAM_ERROR, STREAM_COUNT };

// A program gets one line, which its C library splits. Within quotes, a quote needs a backslash, and so does
// each backslash that comes just before a quote.
static char *put_argument(char *end, const char *argument) {
    bool needs_quotes = !*argument || strpbrk(argument, " \t\n\"");
    if (needs_quotes)
        *end++ = '"';
    for (const char *at = argument; *at; at++) {
        char after_backslashes = at[strspn(at, "\\")];
        if (needs_quotes && (after_backslashes == '"' || !after_backslashes))
            *end++ = '\\';
        *end++ = *at;
    }
    if (needs_quotes)
        *end++ = '"';
    return end;
}

static wchar_t *command_line(char *const *arguments) {
    size_t room = 1;
    for (char *const *argument = arguments; *argument; argument++)
        room += 2 * strlen(*argument) + strlen(" \"\"");
    char *line = hn_grow(NULL, room), *end = line;
    for (char *const *argument = arguments; *argument; argument++) {
        if (argument != arguments)
            *end++ = ' ';
        end = put_argument(end, *argument);
    }
    *end = '\0';
    wchar_t *wide = hn_widen(line);
    free(line);
    return wide;
}

// A file that goes when its last handle is closed.
static HANDLE temporary_file_of(const char *text) {
    wchar_t folder[MAX_PATH + 1], name[MAX_PATH];
    if (!hn_succeeded(GetTempPathW(MAX_PATH + 1, folder) && GetTempFileNameW(folder, L"hn", 0, name)))
        return NULL;
    char *path = hn_narrow(name);
    HANDLE file =
        hn_open_handle(path, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE);
    free(path);
    if (!file ||
        (hn_write_handle(file, text, strlen(text)) && SetFilePointer(file, 0, NULL, FILE_BEGIN) == 0))
        return file;
    CloseHandle(file);
    return NULL;
}

// The child gets copies of `streams` and no other handle, so it cannot hold another child's pipe open.
static HANDLE spawn(char *const *arguments, const HANDLE streams[STREAM_COUNT]) {
    HANDLE self = GetCurrentProcess(), copies[STREAM_COUNT] = {0}, inherited[STREAM_COUNT];
    unsigned count = 0;
    for (int i = 0; i < STREAM_COUNT; i++) // a program with no console has no streams to share
        if (DuplicateHandle(self, streams[i], self, &copies[i], 0, TRUE, DUPLICATE_SAME_ACCESS))
            inherited[count++] = copies[i];
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXW start = {{.cb = sizeof start,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = copies[STREAM_INPUT],
                             .hStdOutput = copies[STREAM_OUTPUT],
                             .hStdError = copies[STREAM_ERROR]},
                            hn_grow(NULL, size)};
    InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
    UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited,
                              count * sizeof *inherited, NULL, NULL);
    wchar_t *line = command_line(arguments);
    PROCESS_INFORMATION child = {0};
    if (hn_succeeded(CreateProcessW(NULL, line, NULL, NULL, TRUE, EXTENDED_STARTUPINFO_PRESENT, NULL, NULL,
                                    &start.StartupInfo, &child)))
        CloseHandle(child.hThread);
    free(line);
    DeleteProcThreadAttributeList(start.lpAttributeList);
    free(start.lpAttributeList);
    while (count)
        CloseHandle(inherited[--count]);
    return child.hProcess;
}

Process *hn_process_start(const ChildRequest *request) {
    enum { PIPE_SIZE = 1 << 16 };
    HANDLE input = temporary_file_of(request->input ? request->input : ""), ours = NULL, theirs, child = NULL;
    if (!input)
        return NULL;
    if (request->shares_output) {
        child = spawn(request->arguments,
                      (HANDLE[]){input, GetStdHandle(STD_OUTPUT_HANDLE), GetStdHandle(STD_ERROR_HANDLE)});
    } else if (hn_succeeded(CreatePipe(&ours, &theirs, NULL, PIPE_SIZE))) {
        child = spawn(request->arguments, (HANDLE[]){input, theirs, theirs});
        CloseHandle(theirs);
        if (!child)
            CloseHandle(ours);
    }
    CloseHandle(input);
    if (!child)
        return NULL;
    Process *process = hn_grow(NULL, sizeof *process);
    *process = (Process){child, ours, false};
    return process;
}

static bool has_output(const Process *process) {
    DWORD waiting;
    return process->output && PeekNamedPipe(process->output, NULL, 0, NULL, &waiting, NULL) && waiting;
}

size_t hn_process_read(Process *process, char *bytes, size_t size) {
    DWORD length;
    return has_output(process) && ReadFile(process->output, bytes, (DWORD)size, &length, NULL) ? length : 0;
}

bool hn_process_wait(Process *process, int milliseconds) {
    DWORD patience = has_output(process) ? 0 : (DWORD)milliseconds;
    process->has_ended = WaitForSingleObject(process->handle, patience) != WAIT_TIMEOUT;
    return process->has_ended;
}

double hn_process_seconds(const Process *process) {
    FILETIME created, ended, kernel, user;
    if (!GetProcessTimes(process->handle, &created, &ended, &kernel, &user))
        return 0;
    double high = (double)kernel.dwHighDateTime + user.dwHighDateTime;
    return (high * 0x1p32 + kernel.dwLowDateTime + user.dwLowDateTime) * 1e-7;
}

void hn_process_finish(Process *process, ChildResult *result) {
    DWORD status = 0;
    if (process->has_ended) {
        GetExitCodeProcess(process->handle, &status);
    } else {
        TerminateProcess(process->handle, EXIT_FAILURE);
        WaitForSingleObject(process->handle, INFINITE);
    }
    // The codes of exceptions start with 0xC, which leaves exit(-1) an exit.
    if (status >> 28 == 0xC) {
        result->ending = CHILD_CRASHED;
        snprintf(result->summary, sizeof result->summary, "died of exception 0x%08X", (unsigned)status);
    }
    result->status = (int)status;
    result->processor_seconds = hn_process_seconds(process);
    if (process->output)
        CloseHandle(process->output);
    CloseHandle(process->handle);
    free(process);
}
