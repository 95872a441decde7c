// The public view of names and decorations, however the module holds them: as one of SPIR-V's six
// instructions, through a group, or as a flag.
#include "api/operands.h"
#include "hone/ir.h"
#include "ir/grammar.h"

const char *hone_name_of(const hone_module *module, hone_value value) {
    return is_instruction(module, value) ? hn_find_name(module, value) : NULL;
}

static unsigned flag_for_decoration(uint32_t decoration) {
    switch (decoration) {
    case SpvDecorationRelaxedPrecision: return FLAG_RELAXED;
    case SpvDecorationNonUniform: return FLAG_NON_UNIFORM;
    case SpvDecorationNoContraction: return FLAG_PRECISE;
    default: return 0;
    }
}

static const uint32_t *search_annotations(const Module *m, Ref target, int member, uint32_t decoration,
                                          size_t *count) {
    enum { AFTER_TARGET = 2 };
    for (uint32_t at = ir_annotations(m, target); at; at = m->annotations.items[at].next) {
        const uint32_t *words = m->annotations.items[at].words, *next = words + AFTER_TARGET;
        unsigned op = *words & SpvOpCodeMask;
        bool is_of_member = op == SpvOpMemberDecorate || op == SpvOpMemberDecorateString ||
                            op == OPCODE_MEMBER_DECORATE_ID || op == SpvOpGroupMemberDecorate;
        if (op == SpvOpName || op == SpvOpMemberName || is_of_member != (member >= 0) ||
            (is_of_member && *next++ != (uint32_t)member))
            continue;
        if (op == SpvOpGroupDecorate || op == SpvOpGroupMemberDecorate) {
            bool is_group = ir_op(m, target) == SpvOpDecorationGroup;
            const uint32_t *found = is_group ? NULL : search_annotations(m, *next, -1, decoration, count);
            if (found)
                return found;
        } else if (*next++ == decoration) {
            *count = (*words >> SpvWordCountShift) - (size_t)(next - words);
            return next;
        }
    }
    return NULL;
}

const uint32_t *hone_decoration_words(const hone_module *module, hone_value value, int member,
                                      uint32_t decoration, size_t *count) {
    static const uint32_t no_words;
    size_t length = 0;
    const uint32_t *words = NULL;
    if (is_instruction(module, value))
        words = member < 0 && ir_has(module, value, flag_for_decoration(decoration))
                    ? &no_words
                    : search_annotations(module, value, member, decoration, &length);
    if (count)
        *count = length;
    return words;
}

const uint32_t *hone_decoration(const hone_module *module, hone_value value, int member,
                                uint32_t decoration) {
    return hone_decoration_words(module, value, member, decoration, NULL);
}
