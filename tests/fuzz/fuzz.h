// libFuzzer's entry points, and what the targets share.
#ifndef HONE_FUZZ_H
#define HONE_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

// Loads the two texts and, if they are accepted, optimises the module that $HONE_FUZZ_MODULE names with them.
void apply_rules(const char *ops, size_t ops_size, const char *rules, size_t rules_size);

#endif
