// The widths that a rule stands for, and its literals' bits at each.
#include "lang/rule.h"

#include "base/float_bits.h"

uint32_t hn_rule_case_count(const Rule *rule) {
    uint64_t count = 1;
    for (unsigned i = 0; i < rule->width_count; i++)
        count = MIN(count * count_set_bits(rule->widths[i]), UINT32_MAX);
    return (uint32_t)count;
}

void hn_rule_case(const Rule *rule, uint32_t index, uint8_t widths[MAX_WIDTH_CLASSES]) {
    for (unsigned i = 0; i < rule->width_count; i++) {
        unsigned legal = rule->widths[i];
        unsigned choices = count_set_bits(legal);
        for (unsigned skip = index % choices; skip; skip--)
            legal &= legal - 1;
        widths[i] = (uint8_t)(legal & -legal);
        index /= choices;
    }
}

uint64_t hn_literal_bits(const Term *literal, const uint8_t widths[]) {
    unsigned bits = widths[literal->width];
    uint64_t all = UINT64_MAX >> (64 - bits);
    switch (literal->kind) {
    case TERM_FLOAT: return hn_float_from_double(literal->real, bits, false);
    case TERM_INT_MIN: return all ^ (all >> 1);
    case TERM_INT_MAX: return all >> 1;
    case TERM_WIDTH_OF: return widths[literal->op_width];
    default: return literal->integer & all;
    }
}

const char *hn_find_in_names(const Names *names, const char *name) {
    for (uint32_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return names->items[i];
    return NULL;
}
