// The public view of names and decorations, however the module holds them: as one of SPIR-V's six
// instructions, through a group, or as a flag.
#include "api/operands.h"
#include "hone/ir.h"
#include "ir/grammar.h"

const char *hone_name_of(const hone_module *module, hone_value value) {
    return is_instruction(module, value) ? hn_find_name(module, value) : NULL;
}

const uint32_t *hone_decoration_words(const hone_module *module, hone_value value, int member,
                                      uint32_t decoration, size_t *count) {
    static const uint32_t no_words;
    Decoration found = {0};
    if (is_instruction(module, value) && member < 0 &&
        ir_has(module, value, hn_flag_of_decoration(decoration)))
        found.operands = &no_words;
    else if (is_instruction(module, value))
        found = hn_get_decoration(module, value, member < 0 ? NO_MEMBER : (uint32_t)member, decoration);
    if (count)
        *count = found.operand_count;
    return found.operands;
}

const uint32_t *hone_decoration(const hone_module *module, hone_value value, int member,
                                uint32_t decoration) {
    return hone_decoration_words(module, value, member, decoration, NULL);
}
