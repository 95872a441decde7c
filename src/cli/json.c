// JSON must be UTF-8, but a name may hold any bytes, and cJSON passes them on. Each stray one becomes U+FFFD.
#include "cli/json.h"

#include <stdio.h>

// The length of the UTF-8 character that starts `text`, or 0 if none does.
static size_t character_length(const unsigned char *text) {
    static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xC0 || text[0] >= 0xF8)
        return 0;
    size_t length = text[0] < 0xE0 ? 2 : text[0] < 0xF0 ? 3 : 4;
    unsigned code = text[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

bool hn_print_json(const cJSON *json, bool is_indented) {
    char *text = is_indented ? cJSON_Print(json) : cJSON_PrintUnformatted(json);
    if (!text)
        return false;
    for (const char *at = text; *at;) {
        size_t length = character_length((const unsigned char *)at);
        if (length)
            fwrite(at, 1, length, stdout);
        else
            fputs("\\ufffd", stdout);
        at += length ? length : 1;
    }
    cJSON_free(text);
    putchar('\n');
    return true;
}
