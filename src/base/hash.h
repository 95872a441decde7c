// Multiplicative hashing of a sequence of words.
#ifndef HONE_BASE_HASH_H
#define HONE_BASE_HASH_H

#include <stdint.h>

static inline uint64_t hash_step(uint64_t hash, uint32_t word) {
    return ((hash << 23 | hash >> 41) ^ word) * UINT64_C(0x9E3779B97F4A7C15);
}

// A product's high bits depend on all of its factors' bits and its low ones do not, so this takes the high
// half.
static inline uint32_t hash_finish(uint64_t hash) {
    return (uint32_t)(hash >> 32);
}

#endif
