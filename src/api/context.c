// A context's block of memory, which it lends to one call after another. See api/context.h.
#include "api/context.h"

enum { SMALLEST_BLOCK = 256 << 10, LARGEST_BLOCK = 16 << 20, BLOCK_PER_BYTE = 64 };

Loan hn_context_lend(hone_context *context, size_t spirv_size) {
    size_t size = SMALLEST_BLOCK;
    while (size < LARGEST_BLOCK && size / BLOCK_PER_BYTE < spirv_size)
        size *= 2;
    if (context->block.size < size) {
        hn_context_empty(context);
        char *memory = hn_reallocate(&context->allocator, NULL, size);
        context->block = (Loan){memory, memory ? size : 0};
    }
    return context->block;
}

void hn_context_empty(hone_context *context) {
    if (context->block.memory)
        hn_reallocate(&context->allocator, context->block.memory, 0);
    context->block = (Loan){0};
}

hone_context *hone_context_create(const hone_allocator *allocator) {
    hone_context empty = {.allocator = allocator ? *allocator : (hone_allocator){0}};
    hone_context *context = hn_reallocate(&empty.allocator, NULL, sizeof *context);
    if (context)
        *context = empty;
    return context;
}

void hone_context_free(hone_context *context) {
    if (!context)
        return;
    hn_context_empty(context);
    hone_allocator allocator = context->allocator;
    hn_reallocate(&allocator, context, 0);
}
