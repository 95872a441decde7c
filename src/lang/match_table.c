// Flattens checked rules into the arrays that the matcher reads.
#include "lang/match_table.h"

#include <math.h>

enum { UNSEEN = 0xff, LITERAL_BUCKETS = 4096 };

typedef struct Flattener {
    Arena *arena;
    const OpTable *ops;
    MatchArrays *out;
    const Rule *rule;
    MatchRule flat;
    // For each variable and each width class, the first term of the pattern that has it.
    uint8_t of_variable[MAX_RULE_VARIABLES], of_class[MAX_WIDTH_CLASSES];
    // The literals, from 1, in chains by their hash: the last of each chain, and the one before each literal.
    uint32_t *last_literal;
    Words earlier_literal;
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
        if (strcmp(rule->pass, pass) == 0 && (!rule->when || !enabled || holds(rule->when, enabled)))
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

static uint16_t narrow_index(const Flattener *f, uint32_t index) {
    if (index > UINT16_MAX)
        hn_fail(f->arena->failure, HONE_ERROR_LIMIT,
                "%s:%u: a pass may have %d literals, and a rule as many operands", f->rule->file,
                f->rule->line, UINT16_MAX);
    return (uint16_t)index;
}

static uint16_t add_operands(const Flattener *f, const uint16_t *operands, size_t count) {
    uint32_t start = f->out->operands.count - f->flat.operands;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(f->arena, f->out->operands, operands[i]);
    return narrow_index(f, start);
}

static uint16_t add_literal(Flattener *f, const Term *literal) {
    uint64_t bits[WIDTH_RANKS] = {0};
    uint8_t widths[MAX_WIDTH_CLASSES];
    memcpy(widths, f->rule->widths, sizeof widths);
    for (unsigned width = 1; width <= 64; width *= 2) {
        widths[literal->width] = (uint8_t)width;
        if (f->rule->widths[literal->width] & width)
            bits[width_rank(width)] = hn_literal_bits(literal, widths);
    }
    uint64_t sum = 0;
    for (unsigned rank = 0; rank < WIDTH_RANKS; rank++)
        sum += bits[rank] ^ bits[rank] >> 32;
    uint32_t *last = &f->last_literal[value_key(sum) % LITERAL_BUCKETS];
    for (uint32_t at = *last; at; at = f->earlier_literal.items[at - 1])
        if (memcmp(&f->out->literals.items[(size_t)(at - 1) * WIDTH_RANKS], bits, sizeof bits) == 0)
            return (uint16_t)(at - 1);
    for (unsigned rank = 0; rank < WIDTH_RANKS; rank++)
        VECTOR_PUSH(f->arena, f->out->literals, bits[rank]);
    VECTOR_PUSH(f->arena, f->earlier_literal, *last);
    *last = f->earlier_literal.count;
    return narrow_index(f, *last - 1);
}

static MatchTerm flat_term(const Flattener *f, const Term *term, MatchKind kind) {
    return (MatchTerm){.kind = kind,
                       .flags = term->flags,
                       .widths = f->rule->widths[term->width],
                       .width_from = f->of_class[term->width],
                       .components = term->components,
                       .index = term->index};
}

static uint16_t add_swizzle(const Flattener *f, const Term *term) {
    uint16_t components[MAX_COMPONENTS] = {0};
    for (unsigned i = 0; i < term->components; i++)
        components[i] = term->swizzle[i];
    const uint16_t *own = &f->out->operands.items[f->flat.operands];
    uint32_t count = f->out->operands.count - f->flat.operands;
    for (uint32_t start = f->flat.guard_count + 1U; start + term->components <= count; start++)
        if (memcmp(&own[start], components, term->components * sizeof *own) == 0)
            return narrow_index(f, start);
    return add_operands(f, components, term->components);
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
        flat = flat_term(f, term, MATCH_SWIZZLE);
        flat.index = add_swizzle(f, term);
    } else {
        flat = flat_term(f, term, term->kind == TERM_FLOAT && isnan(term->real) ? MATCH_NAN : MATCH_LITERAL);
        flat.index = add_literal(f, term);
    }
    flat.link = (uint16_t)(parent * MAX_SOURCES + slot);
    VECTOR_PUSH(f->arena, f->out->terms, flat);
    for (uint8_t i = 0; i < term->operand_count; i++)
        add_pattern(f, term->operands[i], self, i);
}

static bool same_step(const Flattener *f, const MatchTerm *a, const MatchTerm *b, const uint16_t *operands,
                      size_t count) {
    return a->kind == b->kind && a->index == b->index && a->flags == b->flags && a->widths == b->widths &&
           a->width_from == b->width_from && a->components == b->components &&
           memcmp(&f->out->operands.items[f->flat.operands + a->link], operands, count * sizeof *operands) ==
               0;
}

static uint16_t add_step(Flattener *f, const Term *term) {
    uint16_t operands[MAX_SOURCES] = {0};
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
        step.index = add_swizzle(f, term);
    } else if (term->kind == TERM_WIDTH_OF && f->of_class[term->op_width] != UNSEEN) {
        step = flat_term(f, term, MATCH_WIDTH_OF);
        step.index = f->of_class[term->op_width];
    } else {
        step = flat_term(f, term, MATCH_LITERAL);
        step.index = add_literal(f, term);
    }
    const MatchTerm *steps = &f->out->terms.items[f->flat.terms + f->flat.pattern_count];
    for (uint16_t i = 0; i < f->flat.step_count; i++)
        if (same_step(f, &steps[i], &step, operands, count))
            return i;
    if (count)
        step.link = add_operands(f, operands, count);
    VECTOR_PUSH(f->arena, f->out->terms, step);
    return f->flat.step_count++;
}

// Rules that stand together are often alike. If the items from `start` on are found shortly before it too,
// they are taken away. Returns where they now start.
static uint32_t share_run(const void *items, uint32_t *count, uint32_t start, size_t item_size) {
    enum { MAX_LOOK_BACK = 1024 };
    const char *bytes = items;
    uint32_t length = *count - start;
    for (uint32_t distance = length; distance <= MIN(start, MAX_LOOK_BACK); distance++) {
        if (memcmp(bytes + (start - distance) * item_size, bytes + start * item_size, length * item_size) ==
            0) {
            *count = start;
            return start - distance;
        }
    }
    return start;
}

static void add_rule(Flattener *f, const Rule *rule) {
    MatchArrays *out = f->out;
    bool same_file = f->rule && f->rule->file == rule->file;
    f->rule = rule;
    f->flat = (MatchRule){.terms = out->terms.count,
                          .operands = out->operands.count,
                          .guard_count = (uint16_t)rule->guard_count,
                          .needs = rule->needs,
                          .modes = (uint8_t)hn_rule_modes(rule),
                          .required_modes = hn_rule_is_required(rule) ? FOLD_EVERY_MODE & ~rule->unless : 0,
                          .approx = rule->approx,
                          .gives_in_domain = rule->gives_in_domain,
                          .gives_float = hn_rule_gives_float(f->ops, rule),
                          .file = same_file ? f->flat.file : add_string(f, rule->file),
                          .line = rule->line};
    // Writing SPIR-V is never traced.
    f->flat.text = add_string(f, strcmp(rule->pass, "spirv") == 0 ? "" : rule->text);
    memset(f->of_variable, UNSEEN, sizeof f->of_variable);
    memset(f->of_class, UNSEEN, sizeof f->of_class);
    for (uint32_t i = 0; i <= rule->guard_count; i++)
        VECTOR_PUSH(f->arena, out->operands, 0);
    add_pattern(f, rule->pattern, 0, 0);
    for (uint32_t i = 0; i <= rule->guard_count; i++) {
        uint16_t step = add_step(f, i < rule->guard_count ? rule->guards[i] : rule->replacement);
        out->operands.items[f->flat.operands + i] = step;
    }
    out->max_steps = MAX(out->max_steps, f->flat.step_count);
    f->flat.terms = share_run(out->terms.items, &out->terms.count, f->flat.terms, sizeof(MatchTerm));
    f->flat.operands =
        share_run(out->operands.items, &out->operands.count, f->flat.operands, sizeof(uint16_t));
    VECTOR_PUSH(f->arena, out->rules, f->flat);
}

MatchArrays hn_match_compile(Arena *arena, const OpTable *ops, RuleList rules, TreeSpace space) {
    MatchArrays arrays = {0};
    Flattener f = {.arena = arena,
                   .ops = ops,
                   .out = &arrays,
                   .last_literal = ARENA_NEW(arena, uint32_t, LITERAL_BUCKETS)};
    for (uint32_t i = 0; i < rules.count; i++)
        add_rule(&f, rules.items[i]);
    hn_match_build_tree(arena, ops, rules, space, &arrays);
    return arrays;
}

MatchTable hn_match_table(const MatchArrays *arrays) {
    return (MatchTable){arrays->roots.count,
                        arrays->max_steps,
                        arrays->roots.items,
                        arrays->tests.items,
                        arrays->edges.items,
                        arrays->candidates.items,
                        arrays->rules.items,
                        arrays->terms.items,
                        arrays->operands.items,
                        arrays->literals.items,
                        arrays->strings.items,
                        arrays->rules.count,
                        NULL};
}
