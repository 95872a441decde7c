// Fuzzes the reader, the passes, the printer and the writer. The options come from the header's generator
// word, which hone has no other use for, so that every input is also a file that `hone opt` takes.
#include <stdbool.h>
#include <string.h>

#include "fuzz.h"
#include "generated/spirv.h"
#include "hone/hone.h"

enum { GENERATOR_WORD = 2, BOUND_WORD = 3, HEADER_WORDS = 5, MOST_WORDS = 1 << 14 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const hone_level levels[] = {HONE_LEVEL_DEFAULT, HONE_LEVEL_DEFAULT, HONE_LEVEL_SIZE,
                                        HONE_LEVEL_NONE};
    static const char *const specs[] = {NULL, NULL, "0=3", "0=0 1=1 2=1"};
    hone_options options = HONE_OPTIONS_INIT;
    bool prints = false;
    if (size >= HEADER_WORDS * sizeof(uint32_t)) {
        const uint8_t *choices = data + GENERATOR_WORD * sizeof(uint32_t);
        options.flags = choices[1] & (2 * HONE_SET_SPEC_DEFAULTS - 1);
        options.level = levels[choices[3] & 3];
        options.spec_text = specs[choices[3] >> 2 & 3];
        prints = (choices[3] >> 4 & 3) == 3;
    }
    hone_buffer out;
    hone_message message;
    hone_optimize(data, size, &options, &out, &message);
    hone_buffer_free(&out);

    hone_module *module = NULL;
    if (prints && hone_module_read(data, size, NULL, &module, &message) == HONE_OK) {
        hone_module_print(module, HONE_FORMAT_TEXT, &out, &message);
        hone_buffer_free(&out);
        hone_module_print(module, HONE_FORMAT_DOT, &out, &message);
        hone_buffer_free(&out);
        hone_module_specialize(module, &options, &out, &message);
        hone_buffer_free(&out);
    }
    hone_module_free(module);
    return 0;
}

typedef struct Mutation {
    uint64_t random;
    uint32_t words[2 * MOST_WORDS], count;
    uint32_t starts[MOST_WORDS + 1], instructions;
} Mutation;

static uint32_t below(Mutation *m, uint32_t limit) {
    m->random = m->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(((m->random >> 32) * limit) >> 32);
}

static bool find_instructions(Mutation *m) {
    m->instructions = 0;
    uint32_t at = HEADER_WORDS;
    for (; at < m->count && m->words[at] >> SpvWordCountShift; at += m->words[at] >> SpvWordCountShift)
        m->starts[m->instructions++] = at;
    m->starts[m->instructions] = at;
    return at == m->count && m->instructions;
}

// Puts `added` words from `from` in the place of `removed` words at `at`.
static void splice(Mutation *m, uint32_t at, uint32_t removed, uint32_t from, uint32_t added) {
    static uint32_t copy[MOST_WORDS];
    memcpy(copy, m->words + from, added * sizeof *copy);
    memmove(m->words + at + added, m->words + at + removed, (m->count - at - removed) * sizeof *copy);
    memcpy(m->words + at, copy, added * sizeof *copy);
    m->count += added - removed;
}

static void mutate_instruction(Mutation *m) {
    uint32_t one = below(m, m->instructions), other = below(m, m->instructions);
    uint32_t at = m->starts[one], length = m->starts[one + 1] - at;
    uint32_t from = m->starts[other], from_length = m->starts[other + 1] - from;
    uint32_t *operand = &m->words[length > 1 ? at + 1 + below(m, length - 1) : GENERATOR_WORD];
    switch (below(m, 12)) {
    case 0: m->words[GENERATOR_WORD] = below(m, UINT32_MAX); break;
    case 1: splice(m, at, length, 0, 0); break;
    case 2: // move
        splice(m, at, 0, from, from_length);
        splice(m, from < at ? from : from + from_length, from_length, 0, 0);
        break;
    case 3: // copy, with a new id where most instructions have theirs
        splice(m, at, 0, from, from_length);
        if (from_length > 2)
            m->words[at + 2] = m->words[BOUND_WORD]++;
        break;
    case 4: // another operand
        splice(m, at + length, 0, at + below(m, length), 1);
        m->words[at] += 1 << SpvWordCountShift;
        break;
    case 5: // one fewer
        m->words[at] -= 1 << SpvWordCountShift;
        splice(m, at + length - 1, 1, 0, 0);
        break;
    case 6: m->words[at] = length << SpvWordCountShift | (m->words[from] & SpvOpCodeMask); break;
    case 7: m->words[at] = length << SpvWordCountShift | below(m, SpvOpPtrDiff + 1); break;
    case 8: *operand += below(m, 9) - 4; break;
    case 9: *operand = below(m, m->words[BOUND_WORD]); break;
    case 10: *operand = m->words[from + below(m, from_length)]; break;
    default: LLVMFuzzerMutate((uint8_t *)operand, sizeof *operand, sizeof *operand); break;
    }
}

// Changes to bytes nearly always break the framing, so most changes are to whole instructions and operands.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static Mutation m;
    m.random = seed;
    m.count = (uint32_t)(size / sizeof(uint32_t));
    if (below(&m, 10) == 0 || m.count > MOST_WORDS)
        return LLVMFuzzerMutate(data, size, room);
    memcpy(m.words, data, m.count * sizeof(uint32_t));
    if (!find_instructions(&m))
        return LLVMFuzzerMutate(data, size, room);
    mutate_instruction(&m);
    size = m.count * sizeof(uint32_t) < room ? m.count * sizeof(uint32_t) : room;
    memcpy(data, m.words, size);
    return size;
}
