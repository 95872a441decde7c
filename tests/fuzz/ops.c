// Fuzzes the opcode language. What follows a NUL is rules, which can bring the new opcodes to the folder.
#include <string.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data, *end = memchr(text, '\0', size);
    if (end)
        apply_rules(text, (size_t)(end - text), end + 1, size - (size_t)(end + 1 - text));
    else
        apply_rules(text, size, "", 0);
    return 0;
}
