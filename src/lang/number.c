// Reading integers and floats without the locale. See lang/number.h.
#include "lang/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIGITS = 800, MAX_EXPONENT = 100000 };

static bool has_hex_prefix(const char *text) {
    return text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

// At least `base` if `c` is not a digit.
static unsigned digit_value(char c) {
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    if (c >= 'a' && c <= 'f')
        return (unsigned)(c - 'a') + 10;
    return c >= 'A' && c <= 'F' ? (unsigned)(c - 'A') + 10 : 16;
}

bool hn_parse_integer(const char *text, uint64_t *value) {
    unsigned base = has_hex_prefix(text) ? 16 : 10;
    text += base == 16 ? 2 : 0;
    *value = 0;
    do {
        unsigned digit = digit_value(*text);
        if (digit >= base || *value > (UINT64_MAX - digit) / base)
            return false;
        *value = *value * base + digit;
    } while (*++text);
    return true;
}

static bool parse_exponent(const char *text, long *exponent) {
    bool negative = *text == '-';
    text += *text == '-' || *text == '+';
    uint64_t magnitude;
    if (has_hex_prefix(text) || !hn_parse_integer(text, &magnitude))
        return false;
    *exponent = (magnitude > MAX_EXPONENT ? MAX_EXPONENT : (long)magnitude) * (negative ? -1 : 1);
    return true;
}

// The decimal point is all that strtod takes from the locale, so it is moved into the exponent.
bool hn_parse_real(const char *text, double *value) {
    bool hex = has_hex_prefix(text), after_point = false;
    char plain[MAX_DIGITS + 32];
    size_t length = 0;
    long shift = 0, exponent = 0;
    if (hex) {
        plain[length++] = *text++;
        plain[length++] = *text++;
    }
    size_t prefix_length = length;
    for (; length < MAX_DIGITS; text++) {
        if (*text == '.' && !after_point) {
            after_point = true;
        } else if (digit_value(*text) < (hex ? 16U : 10U)) {
            plain[length++] = *text;
            shift += after_point ? (hex ? 4 : 1) : 0;
        } else {
            break;
        }
    }
    if (length == prefix_length)
        return false;
    if (*text && !(strchr(hex ? "pP" : "eE", *text) && parse_exponent(text + 1, &exponent)))
        return false;
    snprintf(plain + length, sizeof plain - length, "%c%ld", hex ? 'p' : 'e', exponent - shift);
    *value = strtod(plain, NULL);
    return true;
}
