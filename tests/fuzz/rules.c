// Fuzzes the rule language, through to the matcher.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    apply_rules("", 0, (const char *)data, size);
    return 0;
}
