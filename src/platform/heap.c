// The program's own allocations, which either succeed or end it.
#include <stdlib.h>

#include "platform/system.h"

static _Noreturn void out_of_memory(void) {
    fputs("hone: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

void *hn_grow(void *memory, size_t size) {
    void *moved = realloc(memory, size);
    if (!moved)
        out_of_memory();
    return moved;
}

char *hn_format_list(const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        out_of_memory();
    char *text = hn_grow(NULL, (size_t)length + 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *hn_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = hn_format_list(format, arguments);
    va_end(arguments);
    return text;
}
