// A context is one block of memory, large enough that nearly every call works in it alone. A call that is
// given none makes its own for the while, which the C library can recycle whole where many pieces would each
// go back to the system. Pages of the block that a call does not reach cost nothing.
#ifndef HONE_API_CONTEXT_H
#define HONE_API_CONTEXT_H

#include "base/arena.h"

// All zeros is an empty one, on the C library's allocator.
struct hone_context {
    hone_allocator allocator;
    Loan block;
};

// Memory for the work on a module of this size. It is empty if the allocator has none to spare.
Loan hn_context_lend(hone_context *context, size_t spirv_size);
void hn_context_empty(hone_context *context);

#endif
