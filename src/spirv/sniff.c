// The first look at an input: its byte order, or what it is if it is not SPIR-V.
#include "spirv/spirv.h"

enum { SNIFFED_BYTES = 4096 };

static uint32_t swap_bytes(uint32_t word) {
    return word >> 24 | (word >> 8 & 0xFF00) | (word << 8 & 0xFF0000) | word << 24;
}

static const char *guess_format(const char *bytes, size_t size) {
    static const struct {
        const char *sign, *guess;
        bool at_start;
    } signs[] = {
        {"DXBC", "it seems to be DXIL or DXBC; compile with dxc -spirv", true},
        {"BC\xC0\xDE", "it seems to be DXIL or other LLVM bitcode; compile with dxc -spirv", true},
        {"OpCapability", "it seems to be SPIR-V assembly; assemble it with spirv-as", false},
        {"; SPIR-V", "it seems to be SPIR-V assembly; assemble it with spirv-as", false},
        {"07230203", "it seems to be a hex dump of SPIR-V; give the binary", false},
        {"03022307", "it seems to be a hex dump of SPIR-V; give the binary", false},
        {"0302 2307", "it seems to be a hex dump of SPIR-V; give the binary", false},
        {"0203 0723", "it seems to be a hex dump of SPIR-V; give the binary", false},
        {"03 02 23 07", "it seems to be a hex dump of SPIR-V; give the binary", false},
        {"0x03, 0x02, 0x23, 0x07", "it seems to be a hex dump of SPIR-V; give the binary", false},
        {"#version", "it seems to be GLSL source; compile it with glslang -V", false},
        {"SV_", "it seems to be HLSL or Slang source; compile it with dxc -spirv or slangc", false},
        {"numthreads", "it seems to be HLSL or Slang source; compile it with dxc -spirv or slangc", false},
        {"main(", "it seems to be shader source; compile it first", false},
    };
    char text[SNIFFED_BYTES + 1] = {0};
    memcpy(text, bytes, MIN(size, SNIFFED_BYTES));
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *found = strstr(text, signs[i].sign);
        if (found && (found == text || !signs[i].at_start))
            return signs[i].guess;
    }
    return "it does not start with the magic number";
}

const uint32_t *hn_spirv_words(Arena *arena, const void *bytes, size_t size, bool may_borrow) {
    if (!size)
        hn_fail(arena->failure, HONE_ERROR_INVALID, "not SPIR-V: it is empty");
    uint32_t magic = 0;
    memcpy(&magic, bytes, MIN(size, sizeof magic));
    if (magic != SpvMagicNumber && magic != swap_bytes(SpvMagicNumber))
        hn_fail(arena->failure, HONE_ERROR_INVALID, "not SPIR-V: %s", guess_format(bytes, size));
    if (size > MAX_MODULE_BYTES)
        hn_fail(arena->failure, HONE_ERROR_LIMIT, "the module is past the limit of %d MiB",
                MAX_MODULE_BYTES >> 20);
    if (size < HEADER_WORDS * sizeof(uint32_t))
        hn_fail(arena->failure, HONE_ERROR_INVALID, "the module is cut short in its header");
    if (size % sizeof(uint32_t))
        hn_fail(arena->failure, HONE_ERROR_INVALID, "the module is cut short in the middle of a word");
    if (may_borrow && magic == SpvMagicNumber && (uintptr_t)bytes % sizeof(uint32_t) == 0)
        return bytes;
    uint32_t *words = memcpy(arena_alloc(arena, size), bytes, size);
    if (magic != SpvMagicNumber)
        for (size_t i = 0; i < size / sizeof *words; i++)
            words[i] = swap_bytes(words[i]);
    return words;
}
