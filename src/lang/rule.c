// Where a rule fires: the widths and float modes that it stands for, and its literals' bits at each width.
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

// SPIR-V has no other way to write what its pass lowers, and an approximate lowering has no exactness to
// lose.
unsigned hn_rule_modes(const Rule *rule) {
    bool everywhere =
        strcmp(rule->pass, "spirv") == 0 || (rule->approx && strcmp(rule->pass, "simplify") != 0);
    return (everywhere ? FOLD_EVERY_MODE : rule->under) & ~(unsigned)rule->unless;
}

static bool gives_float(const OpTable *ops, const Rule *rule, const Term *term) {
    if (term->kind == TERM_VARIABLE)
        return rule->variables[term->index].base == BASE_FLOAT;
    if (term->kind != TERM_OP)
        return term->kind == TERM_SWIZZLE && gives_float(ops, rule, term->operands[0]);
    const OpInfo *op = &ops->ops[term->index];
    for (unsigned i = 0; i < op->source_count && (op->properties & OP_MOVES_BITS); i++)
        if (!op->sources[i].bits && op->sources[i].base != BASE_BOOL &&
            gives_float(ops, rule, term->operands[i]))
            return true;
    return op->result.base == BASE_FLOAT;
}

bool hn_rule_gives_float(const OpTable *ops, const Rule *rule) {
    return gives_float(ops, rule, rule->pattern);
}

bool hn_rule_is_required(const Rule *rule) {
    const Term *root = rule->pattern;
    if (strcmp(rule->pass, "simplify") == 0 || rule->guard_count || (rule->needs & ~NEEDS_TOTAL) ||
        (root->flags & TERM_ONCE) || rule->variable_count != root->operand_count)
        return false;
    for (unsigned i = 0; i < root->operand_count; i++)
        if (root->operands[i]->kind != TERM_VARIABLE || (root->operands[i]->flags & ~TERM_FLOATING))
            return false;
    return true;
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
