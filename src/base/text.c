// Appending to a Text. See base/text.h.
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void hn_text_append(Text *text, const char *chars, size_t length) {
    VECTOR_RESERVE(text->arena, text->chars, length + 1);
    memcpy(text->chars.items + text->chars.count, chars, length);
    text->chars.count += (uint32_t)length;
    text->chars.items[text->chars.count] = '\0';
}

void hn_text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    VECTOR_RESERVE(text->arena, text->chars, length + 1);
    va_start(arguments, format);
    vsnprintf(text->chars.items + text->chars.count, length + 1, format, arguments);
    va_end(arguments);
    text->chars.count += (uint32_t)length;
}

void hn_text_c_bytes(Text *text, const void *bytes, size_t size) {
    text_puts(text, "{");
    for (size_t i = 0; i < size; i++)
        hn_text_printf(text, "%s%u,", i % 32 ? "" : "\n", ((const unsigned char *)bytes)[i]);
    text_puts(text, "0}");
}
