// Numbers as text, the same in every locale.
#ifndef HONE_LANG_NUMBER_H
#define HONE_LANG_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

// All of `text` as a decimal or 0x number with no sign. False if it is not one, or is too large.
bool hn_parse_integer(const char *text, uint64_t *value);

// All of `text` as a decimal or hex float with no sign, rounded to nearest.
bool hn_parse_real(const char *text, double *value);

#endif
