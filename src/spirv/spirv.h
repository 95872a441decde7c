// SPIR-V to the IR and back.
#ifndef HONE_SPIRV_SPIRV_H
#define HONE_SPIRV_SPIRV_H

#include "ir/ir.h"
#include "spirv/words.h"

enum { MAX_MODULE_BYTES = 256 << 20 };

// The module's words in the host's byte order: a copy in `arena`, unless `may_borrow` and they can serve.
// Fails, saying what the bytes seem to be, if they are not SPIR-V.
const uint32_t *hn_spirv_words(Arena *arena, const void *bytes, size_t size, bool may_borrow);

// Fills an empty module, which goes on to use `words`. Phis come out as variables with FLAG_TEMPORARY.
// Fails with HONE_ERROR_UNSUPPORTED, and only then, if the module holds something that the grammar lacks.
// With `follows_locals` it does the easy part of `promote` as it goes: see read_locals.h.
void hn_spirv_read(Module *m, const uint32_t *words, size_t word_count, bool follows_locals);

// The module must have been legalised. Declarations and functions that nothing needs are left out.
void hn_spirv_write(Module *m, hone_buffer *out);

#endif
