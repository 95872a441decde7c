// A growing, NUL-terminated string in an arena. Start with `Text text = {.arena = arena}`.
#ifndef HONE_BASE_TEXT_H
#define HONE_BASE_TEXT_H

#include "base/arena.h"

typedef struct Text {
    Arena *arena;
    VECTOR(char) chars;
} Text;

void hn_text_append(Text *text, const char *chars, size_t length);
void hn_text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);

// The bytes and a NUL, as the initialiser of a C array of unsigned char.
void hn_text_c_bytes(Text *text, const void *bytes, size_t size);

static inline void text_puts(Text *text, const char *string) {
    hn_text_append(text, string, strlen(string));
}

static inline const char *text_string(const Text *text) {
    return text->chars.items ? text->chars.items : "";
}

#endif
