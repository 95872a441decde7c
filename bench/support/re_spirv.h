// re-spirv, a library that only specialises, which bench_variants measures hone against.
#ifndef HONE_BENCH_RE_SPIRV_H
#define HONE_BENCH_RE_SPIRV_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ReSpirv ReSpirv;

// NULL if it refuses the module. The words must outlive the result.
ReSpirv *re_spirv_read(const void *spirv, size_t size);
// Gives the constants with the ids 0, 1, ... these values. Returns the size of the output, or 0 on failure.
size_t re_spirv_specialize(const ReSpirv *shader, const uint32_t *values, uint32_t count);
void re_spirv_free(ReSpirv *shader);

#ifdef __cplusplus
}
#endif

#endif
