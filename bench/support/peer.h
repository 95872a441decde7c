// The SPIRV-Tools optimiser, which the benchmarks measure hone against.
#ifndef HONE_BENCH_PEER_H
#define HONE_BENCH_PEER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

const char *peer_version(void);

// Does what spirv-opt does with these flags, which end with NULL, but with its validator off.
bool peer_optimize(const void *spirv, size_t size, const char *const *flags);

#ifdef __cplusplus
}
#endif

#endif
