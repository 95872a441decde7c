// The program's start, its console and its clocks, on Windows.
#include "platform/system.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

#include "platform/files.h"
#include "platform/windows/wide.h"
// After <windows.h>.
#include <shellapi.h>

// The arguments of main are in the user's code page, which may lack their characters.
int hn_run_program(int (*run)(int argc, char **argv), int argc, char **argv) {
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &argc);
    if (!wide)
        return EXIT_FAILURE;
    argv = hn_grow(NULL, ((size_t)argc + 1) * sizeof *argv);
    for (int i = 0; i < argc; i++)
        argv[i] = hn_narrow(wide[i]);
    argv[argc] = NULL;
    LocalFree(wide);

    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    UINT code_page = GetConsoleOutputCP(); // the shell shares it, and wants it back
    SetConsoleOutputCP(CP_UTF8);
    int status = run(argc, argv);
    SetConsoleOutputCP(code_page);
    return status;
}

bool hn_is_program_named(const char *path, const char *name) {
    const char *base = path + strlen(path);
    while (base > path && !hn_is_separator(base[-1]))
        base--;
    size_t length = strlen(name);
    return _strnicmp(base, name, length) == 0 && (!base[length] || _stricmp(base + length, ".exe") == 0);
}

bool hn_is_terminal(FILE *stream) {
    HANDLE console = GetStdHandle(stream == stderr ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE);
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

double hn_wall_seconds(void) {
    LARGE_INTEGER ticks, ticks_a_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&ticks_a_second);
    return (double)ticks.QuadPart / (double)ticks_a_second.QuadPart;
}

// Windows counts a thread's own time in steps of 16 ms, which is longer than most shaders take.
double hn_thread_seconds(void) {
    return hn_wall_seconds();
}
