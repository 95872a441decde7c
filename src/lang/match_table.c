// Flattens checked rules into the arrays that the matcher reads.
#include "lang/match_table.h"

#include <math.h>

enum { WIDTH_RANKS = 5, UNSEEN = 0xff };

typedef struct Flattener {
    Arena *arena;
    MatchArrays *out;
    const Rule *rule;
    MatchRule flat;
    // The first term of the pattern that has each.
    uint8_t of_variable[MAX_RULE_VARIABLES], of_class[MAX_WIDTH_CLASSES];
} Flattener;

static bool holds(const When *when, const Names *enabled) {
    switch (when->kind) {
    case WHEN_NOT: return !holds(when->left, enabled);
    case WHEN_AND: return holds(when->left, enabled) && holds(when->right, enabled);
    case WHEN_OR: return holds(when->left, enabled) || holds(when->right, enabled);
    default: return hn_find_in_names(enabled, when->option) != NULL;
    }
}

RuleList hn_rules_of_pass(Arena *arena, const RuleSet *set, const char *pass, const Names *enabled) {
    RuleList list = {0};
    for (uint32_t i = 0; i < set->rules.count; i++) {
        const Rule *rule = &set->rules.items[i];
        if (strcmp(rule->pass, pass) == 0 && (!rule->when || holds(rule->when, enabled)))
            VECTOR_PUSH(arena, list, rule);
    }
    return list;
}

static uint32_t add_string(const Flattener *f, const char *string) {
    size_t size = strlen(string) + 1;
    uint32_t start = f->out->strings.count;
    VECTOR_RESERVE(f->arena, f->out->strings, size);
    memcpy(f->out->strings.items + start, string, size);
    f->out->strings.count += (uint32_t)size;
    return start;
}

static uint32_t add_operands(const Flattener *f, const uint16_t *operands, size_t count) {
    uint32_t start = f->out->operands.count;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(f->arena, f->out->operands, operands[i]);
    return start;
}

static uint32_t add_literal(const Flattener *f, const Term *literal) {
    uint64_t bits[WIDTH_RANKS] = {0};
    uint8_t widths[MAX_WIDTH_CLASSES];
    memcpy(widths, f->rule->widths, sizeof widths);
    for (unsigned width = 1; width <= 64; width *= 2) {
        widths[literal->width] = (uint8_t)width;
        if (f->rule->widths[literal->width] & width)
            bits[width_rank(width)] = hn_literal_bits(literal, widths);
    }
    uint32_t start = 0;
    while (start < f->out->literals.count && memcmp(&f->out->literals.items[start], bits, sizeof bits) != 0)
        start += WIDTH_RANKS;
    for (unsigned rank = 0; f->out->literals.count < start + WIDTH_RANKS; rank++)
        VECTOR_PUSH(f->arena, f->out->literals, bits[rank]);
    return start;
}

static MatchTerm flat_term(const Flattener *f, const Term *term, MatchKind kind) {
    return (MatchTerm){.kind = (uint8_t)kind,
                       .flags = term->flags,
                       .base = term->base,
                       .widths = f->rule->widths[term->width],
                       .width_from = f->of_class[term->width],
                       .components = term->components,
                       .index = term->index};
}

// `operands` has room for the components after its first item.
static size_t append_swizzle(const Term *term, uint16_t *operands) {
    for (unsigned i = 0; i < term->components; i++)
        operands[1 + i] = term->swizzle[i];
    return 1 + term->components;
}

static void add_pattern(Flattener *f, const Term *term, uint8_t parent, uint8_t slot) {
    uint8_t self = (uint8_t)f->flat.pattern_count++;
    if (f->of_class[term->width] == UNSEEN)
        f->of_class[term->width] = self;
    MatchTerm flat;
    if (term->kind == TERM_VARIABLE) {
        uint8_t *first = &f->of_variable[term->index];
        *first = MIN(*first, self);
        flat = flat_term(f, term, *first == self ? MATCH_VALUE : MATCH_REPEAT);
        flat.index = *first;
        flat.flags |= f->rule->variables[term->index].constant ? TERM_CONSTANT : 0;
    } else if (term->kind == TERM_OP) {
        flat = flat_term(f, term, MATCH_OP);
    } else if (term->kind == TERM_SWIZZLE) {
        uint16_t operands[1 + MAX_COMPONENTS] = {0};
        flat = flat_term(f, term, MATCH_SWIZZLE);
        flat.data = add_operands(f, operands, append_swizzle(term, operands));
    } else {
        flat = flat_term(f, term, term->kind == TERM_FLOAT && isnan(term->real) ? MATCH_NAN : MATCH_LITERAL);
        flat.data = add_literal(f, term);
    }
    flat.parent = parent;
    flat.slot = slot;
    VECTOR_PUSH(f->arena, f->out->terms, flat);
    for (uint8_t i = 0; i < term->operand_count; i++)
        add_pattern(f, term->operands[i], self, i);
}

static bool same_step(const Flattener *f, const MatchTerm *a, const MatchTerm *b, const uint16_t *operands,
                      size_t count) {
    if (a->kind != b->kind || a->index != b->index || a->flags != b->flags || a->base != b->base ||
        a->widths != b->widths || a->width_from != b->width_from || a->components != b->components)
        return false;
    return count ? memcmp(&f->out->operands.items[a->data], operands, count * sizeof *operands) == 0
                 : a->data == b->data;
}

static uint16_t add_step(Flattener *f, const Term *term) {
    uint16_t operands[1 + MAX_COMPONENTS] = {0};
    size_t count = term->operand_count;
    for (size_t i = 0; i < count; i++)
        operands[i] = add_step(f, term->operands[i]);
    MatchTerm step;
    if (term->kind == TERM_VARIABLE) {
        step = flat_term(f, term, MATCH_VALUE);
        step.index = f->of_variable[term->index];
    } else if (term->kind == TERM_OP) {
        step = flat_term(f, term, MATCH_OP);
    } else if (term->kind == TERM_SWIZZLE) {
        step = flat_term(f, term, MATCH_SWIZZLE);
        count = append_swizzle(term, operands);
    } else if (term->kind == TERM_WIDTH_OF && f->of_class[term->op_width] != UNSEEN) {
        step = flat_term(f, term, MATCH_WIDTH_OF);
        step.index = f->of_class[term->op_width];
    } else {
        step = flat_term(f, term, MATCH_LITERAL);
        step.data = add_literal(f, term);
    }
    const MatchTerm *steps = &f->out->terms.items[f->flat.terms + f->flat.pattern_count];
    for (uint16_t i = 0; i < f->flat.step_count; i++)
        if (same_step(f, &steps[i], &step, operands, count))
            return i;
    if (count)
        step.data = add_operands(f, operands, count);
    VECTOR_PUSH(f->arena, f->out->terms, step);
    return f->flat.step_count++;
}

static void add_rule(Flattener *f, const Rule *rule) {
    MatchArrays *out = f->out;
    bool same_file = f->rule && f->rule->file == rule->file;
    f->rule = rule;
    f->flat = (MatchRule){.terms = out->terms.count,
                          .guard_count = (uint16_t)rule->guard_count,
                          .needs = rule->needs,
                          .modes = rule->modes,
                          .approx = rule->approx,
                          .gives_in_domain = rule->gives_in_domain,
                          .file = same_file ? f->flat.file : add_string(f, rule->file),
                          .line = rule->line};
    f->flat.text = add_string(f, rule->text);
    memset(f->of_variable, UNSEEN, sizeof f->of_variable);
    memset(f->of_class, UNSEEN, sizeof f->of_class);
    add_pattern(f, rule->pattern, 0, 0);

    uint16_t *roots = ARENA_RAW(f->arena, uint16_t, rule->guard_count + 1);
    for (uint32_t i = 0; i < rule->guard_count; i++)
        roots[i] = add_step(f, rule->guards[i]);
    roots[rule->guard_count] = add_step(f, rule->replacement);
    f->flat.roots = add_operands(f, roots, rule->guard_count + 1);
    out->max_steps = MAX(out->max_steps, f->flat.step_count);
    VECTOR_PUSH(f->arena, out->rules, f->flat);
}

MatchArrays hn_match_compile(Arena *arena, const OpTable *ops, RuleList rules) {
    MatchArrays arrays = {0};
    Flattener f = {.arena = arena, .out = &arrays};
    for (uint32_t i = 0; i < rules.count; i++)
        add_rule(&f, rules.items[i]);
    hn_match_build_tree(arena, ops, rules, &arrays);
    return arrays;
}

MatchTable hn_match_table(const MatchArrays *arrays) {
    return (MatchTable){arrays->roots.count,    arrays->max_steps,    arrays->roots.items,
                        arrays->tests.items,    arrays->edges.items,  arrays->candidates.items,
                        arrays->rules.items,    arrays->terms.items,  arrays->operands.items,
                        arrays->literals.items, arrays->strings.items};
}
