// Gives every term of a rule a width and a length. Both are inferred the same way: each term starts with a
// set of possibilities, and the signatures merge the sets that must agree.
//
// A rule with unsized conversions is inferred once with their results left open, to learn which of them must
// be equally wide, and then once more for each way to close them.
#include <math.h>
#include <stdio.h>

#include "lang/lexer.h"
#include "lang/rule_syntax.h"

enum {
    FLOAT_WIDTHS = 16 | 32 | 64,
    ANY_LENGTH = (2 << MAX_COMPONENTS) - 2,
    MAX_SIZINGS = 1024,
    NO_CLASS = 0xff
};

// A union-find set. For a width `allowed` ORs the widths, and for a length it has bit n for n components.
typedef struct Unknown {
    uint32_t parent, allowed;
    bool in_pattern;
    uint8_t class;
} Unknown;

typedef struct Typed {
    Term *term;
    uint32_t width, op_width, length; // unknowns
} Typed;

typedef enum Side { PATTERN, REPLACEMENT, GUARD } Side;

typedef struct Checker {
    RuleSet *set;
    Rule rule;
    Side side;
    const uint8_t *sizes; // of the unsized conversions; NULL while they are open
    VECTOR(Unknown) unknowns;
    VECTOR(Typed) terms, conversions;
    RuleVariable variables[MAX_RULE_VARIABLES];
    Typed bindings[MAX_RULE_VARIABLES];
} Checker;

#define FAIL_AT(c, term, ...)                                                                                \
    hn_fail_at((c)->set->arena, (Location){(c)->rule.file, (term)->line, (term)->column}, __VA_ARGS__)

static uint32_t new_unknown(Checker *c, uint32_t allowed) {
    uint32_t index = c->unknowns.count;
    VECTOR_PUSH(c->set->arena, c->unknowns, (Unknown){index, allowed, c->side == PATTERN, NO_CLASS});
    return index;
}

static Unknown *find(const Checker *c, uint32_t index) {
    Unknown *all = c->unknowns.items;
    while (all[index].parent != index)
        index = all[index].parent = all[all[index].parent].parent;
    return &all[index];
}

static bool merge(const Checker *c, uint32_t first, uint32_t second) {
    Unknown *a = find(c, first);
    Unknown *b = find(c, second);
    if (!(a->allowed & b->allowed))
        return false;
    a->allowed &= b->allowed;
    a->in_pattern |= b->in_pattern;
    b->parent = a->parent;
    return true;
}

static bool is_single(uint32_t allowed) {
    return (allowed & (allowed - 1)) == 0;
}

static const char *width_list(const Checker *c, uint32_t width) {
    Text text = {.arena = c->set->arena};
    for (unsigned bits = 1; bits <= 64; bits *= 2)
        if (find(c, width)->allowed & bits)
            hn_text_printf(&text, "%s%u", text.chars.count ? "|" : "", bits);
    return text_string(&text);
}

static unsigned least_length(const Checker *c, uint32_t length) {
    return count_trailing_zeros(find(c, length)->allowed);
}

// `role` says what asks for that width and length, as in "operand 2 of ishl".
static void expect(const Checker *c, Typed value, uint32_t width, uint32_t length, const char *role) {
    if (!merge(c, value.width, width))
        FAIL_AT(c, value.term, "%s must be %s bits wide, but this is %s", role, width_list(c, width),
                width_list(c, value.width));
    if (!merge(c, value.length, length))
        FAIL_AT(c, value.term, "%s must have %u components, but this has %u", role, least_length(c, length),
                least_length(c, value.length));
}

static unsigned widths_holding_integer(const Syntax *literal) {
    uint64_t value = literal->term.integer;
    unsigned widths = 64;
    for (unsigned bits = 1; bits < 64; bits *= 2)
        if (literal->negative ? ~value >> (bits - 1) == 0 : value >> bits == 0)
            widths |= bits;
    return widths & ANY_WIDTH;
}

// The float widths at which the value rounds neither to infinity nor to zero.
static unsigned widths_holding_float(double value) {
    double size = fabs(value);
    if (size == 0 || !isfinite(size))
        return FLOAT_WIDTHS;
    return (size > 0x1p-25 && size < 0x1.ffep15 ? 16U : 0) |
           (size > 0x1p-150 && size < 0x1.ffffffp127 ? 32U : 0) | 64U;
}

static unsigned infer_literal(const Syntax *syntax, Term *term) {
    term->flags |= TERM_CONSTANT;
    if (term->kind == TERM_INTEGER && term->base == BASE_FLOAT) {
        term->kind = TERM_FLOAT;
        term->real = syntax->negative ? (double)(int64_t)term->integer : (double)term->integer;
    }
    switch (term->kind) {
    case TERM_INTEGER: return widths_holding_integer(syntax);
    case TERM_FLOAT: term->base = BASE_FLOAT; return widths_holding_float(term->real);
    case TERM_BOOLEAN: return ANY_WIDTH;
    default: return ANY_WIDTH & ~1U;
    }
}

static void infer_variable(Checker *c, const Syntax *syntax, Typed *typed) {
    Term *term = typed->term;
    unsigned index = 0;
    while (index < c->rule.variable_count && strcmp(c->variables[index].name, syntax->name) != 0)
        index++;
    if (index == c->rule.variable_count) {
        if (c->side != PATTERN)
            FAIL_AT(c, term, "the pattern does not bind '%s'", syntax->name);
        if (index == MAX_RULE_VARIABLES)
            FAIL_AT(c, term, "a rule may have at most %d variables", MAX_RULE_VARIABLES);
        c->variables[c->rule.variable_count++] = (RuleVariable){.name = syntax->name, .base = term->base};
        c->bindings[index] = (Typed){term, new_unknown(c, ANY_WIDTH), 0, new_unknown(c, ANY_LENGTH)};
    }
    RuleVariable *variable = &c->variables[index];
    if (c->side == PATTERN) {
        variable->constant |= (term->flags & TERM_CONSTANT) != 0;
        if (term->base == BASE_BOOL || (term->base == BASE_FLOAT && variable->base != BASE_BOOL))
            variable->base = term->base;
    } else if ((term->flags & TERM_CONSTANT) && !variable->constant) {
        FAIL_AT(c, term, "the pattern does not mark '%s' with #", syntax->name);
    }
    if (variable->constant)
        term->flags |= TERM_CONSTANT;
    term->index = (uint16_t)index;
    typed->width = c->bindings[index].width;
    typed->length = c->bindings[index].length;
}

static Typed infer(Checker *c, const Syntax *syntax, unsigned base, unsigned depth);

int hn_sized_conversion(const OpTable *ops, const char *family, unsigned bits) {
    char name[32];
    snprintf(name, sizeof name, "%s%u", family, bits);
    int op = hn_op_find(ops, name);
    return op >= 0 && ops->ops[op].source_count == 1 && ops->ops[op].result.bits == bits ? op : -1;
}

// Picks the opcode, which while the conversions are open is any of the family, and returns its result's
// widths.
static unsigned size_conversion(Checker *c, const Syntax *syntax, Term *term) {
    unsigned widths = 0;
    for (unsigned bits = 8; bits <= 64; bits *= 2) {
        int op = hn_sized_conversion(c->set->ops, syntax->name, bits);
        if (op >= 0 && (!c->sizes || c->sizes[c->conversions.count] == bits)) {
            term->index = (uint16_t)op;
            widths |= bits;
        }
    }
    return widths;
}

static void infer_op(Checker *c, const Syntax *syntax, Typed *typed, unsigned depth) {
    Term *term = typed->term;
    if (syntax->unsized) {
        typed->width = new_unknown(c, size_conversion(c, syntax, term));
        VECTOR_PUSH(c->set->arena, c->conversions, *typed);
    }
    const OpInfo *op = &c->set->ops->ops[term->index];
    if (term->operand_count != op->source_count)
        FAIL_AT(c, term, "%s takes %u operands, not %u", syntax->name, op->source_count, term->operand_count);
    uint32_t lanes = new_unknown(c, ANY_LENGTH);
    typed->op_width = new_unknown(c, op->widths ? op->widths : op->result.bits);
    if (!syntax->unsized)
        typed->width = op->result.bits ? new_unknown(c, op->result.bits) : typed->op_width;
    typed->length = op->result.components ? new_unknown(c, 1U << op->result.components) : lanes;
    term->base = op->result.base;
    term->flags |= TERM_CONSTANT | (term->base == BASE_FLOAT ? TERM_FLOATING : 0);
    for (unsigned i = 0; i < op->source_count; i++) {
        OpType type = op->sources[i];
        Typed operand = infer(c, syntax->operands[i], type.base, depth + 1);
        char role[96];
        snprintf(role, sizeof role, "operand %u of %s", i + 1, syntax->name);
        expect(c, operand, type.bits ? new_unknown(c, type.bits) : typed->op_width,
               type.components ? new_unknown(c, 1U << type.components) : lanes, role);
        term->operands[i] = operand.term;
        operand.term->flags |= type.base == BASE_FLOAT ? TERM_FLOATING : 0;
        if (!(operand.term->flags & TERM_CONSTANT))
            term->flags &= (uint8_t)~TERM_CONSTANT;
    }
}

static void infer_swizzle(Checker *c, const Syntax *syntax, Typed *typed, unsigned depth) {
    Term *term = typed->term;
    Typed vector = infer(c, syntax->operands[0], term->base, depth + 1);
    unsigned last = 0;
    for (unsigned i = 0; i < term->components; i++)
        last = MAX(last, term->swizzle[i]);
    if (!merge(c, vector.length, new_unknown(c, ANY_LENGTH & ~((2U << last) - 1))))
        FAIL_AT(c, term, "'.%s' reads past the end of a value with %u components", syntax->name,
                least_length(c, vector.length));
    term->operands[0] = vector.term;
    term->base = vector.term->base;
    term->flags |= vector.term->flags & TERM_CONSTANT;
    typed->width = vector.width;
    typed->length = new_unknown(c, 1U << term->components);
}

static void check_marks(const Checker *c, const Term *term) {
    if (c->side != PATTERN && (term->flags & (TERM_ONCE | TERM_VARYING)))
        FAIL_AT(c, term, "'once' and 'varying' belong in the pattern");
    if (c->side != REPLACEMENT && (term->flags & TERM_EXACT))
        FAIL_AT(c, term, "'exact' belongs in the replacement");
    if (c->side == PATTERN && term->kind == TERM_WIDTH_OF)
        FAIL_AT(c, term, "width() cannot be matched; match #w and compare it in a guard");
}

// `base` is what the term's user reads it as.
static Typed infer(Checker *c, const Syntax *syntax, unsigned base, unsigned depth) {
    Term *term = ARENA_RAW(c->set->arena, Term, 1);
    *term = syntax->term;
    term->base = (uint8_t)base;
    term->operands = ARENA_NEW(c->set->arena, Term *, term->operand_count);
    if (depth > MAX_RULE_DEPTH || c->terms.count >= (c->side == PATTERN ? MAX_PATTERN_TERMS : MAX_RULE_TERMS))
        FAIL_AT(c, term, "the rule is too large: the limits are %d levels, %d terms, and %d in the pattern",
                MAX_RULE_DEPTH, MAX_RULE_TERMS, MAX_PATTERN_TERMS);
    check_marks(c, term);

    Typed typed = {.term = term};
    uint32_t slot = c->terms.count;
    VECTOR_PUSH(c->set->arena, c->terms, typed);
    if (term->kind == TERM_VARIABLE) {
        infer_variable(c, syntax, &typed);
    } else if (term->kind == TERM_OP) {
        infer_op(c, syntax, &typed, depth);
    } else if (term->kind == TERM_SWIZZLE) {
        infer_swizzle(c, syntax, &typed, depth);
    } else {
        if (term->kind == TERM_WIDTH_OF)
            typed.op_width = infer(c, syntax->operands[0], BASE_UINT, depth + 1).width;
        term->operand_count = 0;
        typed.width = new_unknown(c, infer_literal(syntax, term));
        typed.length = new_unknown(c, ANY_LENGTH);
    }
    uint32_t marked = term->kind == TERM_OP && !syntax->unsized ? typed.op_width : typed.width;
    if (syntax->widths && !merge(c, marked, new_unknown(c, syntax->widths)))
        FAIL_AT(c, term, "'%s' is %s bits wide, which its @ rules out", syntax->name, width_list(c, marked));
    c->terms.items[slot] = typed;
    return typed;
}

static Term **infer_conditions(Checker *c, const SyntaxList *list) {
    Term **terms = ARENA_NEW(c->set->arena, Term *, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        Typed condition = infer(c, list->items[i], BASE_BOOL, 0);
        expect(c, condition, new_unknown(c, 1), condition.length, "a guard");
        terms[i] = condition.term;
    }
    return terms;
}

static void infer_rule(Checker *c, const RuleSyntax *syntax) {
    c->rule = syntax->rule;
    c->unknowns.count = c->terms.count = c->conversions.count = 0;
    if (syntax->pattern->term.kind != TERM_OP)
        FAIL_AT(c, &syntax->pattern->term, "a pattern must start with an opcode");
    c->side = PATTERN;
    Typed pattern = infer(c, syntax->pattern, BASE_UINT, 0);
    c->side = REPLACEMENT;
    Typed replacement = infer(c, syntax->replacement, pattern.term->base, 0);
    expect(c, replacement, pattern.width, pattern.length, "the replacement");
    c->side = GUARD;
    c->rule.guard_count = syntax->guards.count;
    c->rule.guards = infer_conditions(c, &syntax->guards);
    c->rule.bound.range_count = syntax->range.count;
    c->rule.bound.range = infer_conditions(c, &syntax->range);
    if (c->rule.bound.measure > MEASURE_ULP && pattern.term->base != BASE_FLOAT)
        FAIL_AT(c, pattern.term, "the error of a result that is not a float is bounded in ulp");
    c->rule.pattern = pattern.term;
    c->rule.replacement = replacement.term;
}

// Numbers the width classes. All terms of one fixed width share a class.
static uint8_t class_of(Checker *c, uint32_t width, const Term *at) {
    Unknown *unknown = find(c, width);
    Rule *rule = &c->rule;
    if (unknown->class != NO_CLASS)
        return unknown->class;
    if (!unknown->in_pattern && !is_single(unknown->allowed)) {
        if (!(unknown->allowed & 32))
            FAIL_AT(c, at, "nothing settles the width of this; give it one with @");
        unknown->allowed = 32;
    }
    for (uint8_t class = 0; class < rule->width_count && is_single(unknown->allowed); class ++)
        if (rule->widths[class] == unknown->allowed)
            return unknown->class = class;
    if (rule->width_count == MAX_WIDTH_CLASSES)
        FAIL_AT(c, at, "a rule may have at most %d independent widths", MAX_WIDTH_CLASSES);
    rule->widths[rule->width_count] = (uint8_t)unknown->allowed;
    return unknown->class = rule->width_count++;
}

// A vector that is only swizzled is just long enough.
static void settle_swizzled_lengths(const Checker *c) {
    for (uint32_t i = 0; i + 1 < c->terms.count; i++) {
        if (c->terms.items[i].term->kind == TERM_SWIZZLE) {
            uint32_t length = c->terms.items[i + 1].length;
            find(c, length)->allowed = 1U << least_length(c, length);
        }
    }
}

// `true` and `false` are one bit wide, unless they are read as a wider boolean or the pattern says otherwise.
static void settle_booleans(const Checker *c) {
    for (uint32_t i = 0; i < c->terms.count; i++) {
        Term *term = c->terms.items[i].term;
        Unknown *width = find(c, c->terms.items[i].width);
        if (term->kind == TERM_BOOLEAN && (term->base != BASE_BOOL || !width->in_pattern) &&
            (width->allowed & 1))
            width->allowed = 1;
    }
}

static void add_rule(Checker *c, const RuleSyntax *syntax) {
    enum { MAX_CASES = 1 << 20 };
    settle_swizzled_lengths(c);
    settle_booleans(c);
    for (uint32_t i = 0; i < c->terms.count; i++) {
        Typed typed = c->terms.items[i];
        Term *term = typed.term;
        term->width = class_of(c, typed.width, term);
        if (term->kind == TERM_OP || term->kind == TERM_WIDTH_OF)
            term->op_width = class_of(c, typed.op_width, term);
        term->components =
            is_single(find(c, typed.length)->allowed) ? (uint8_t)least_length(c, typed.length) : 0;
    }
    Rule *rule = &c->rule;
    if (hn_rule_case_count(rule) > MAX_CASES)
        FAIL_AT(c, rule->pattern, "the rule stands for more than %d choices of widths", MAX_CASES);
    rule->variables = ARENA_RAW(c->set->arena, RuleVariable, rule->variable_count);
    for (unsigned i = 0; i < rule->variable_count; i++) {
        rule->variables[i] = c->variables[i];
        rule->variables[i].width = c->bindings[i].term->width;
        rule->variables[i].components = c->bindings[i].term->components;
    }
    rule->text = hn_rule_text(c->set->arena, syntax, c->sizes);
    VECTOR_PUSH(c->set->arena, c->set->rules, *rule);
    hn_rule_check_shadowed(c->set);
}

// Every way to size the open conversions, as a row of widths each.
static uint8_t *list_sizings(const Checker *c, uint32_t *count) {
    uint32_t columns = c->conversions.count;
    Rule open = {0};
    uint8_t *class_of_column = ARENA_RAW(c->set->arena, uint8_t, columns);
    for (uint32_t i = 0; i < columns; i++) {
        const Term *term = c->conversions.items[i].term;
        Unknown *width = find(c, c->conversions.items[i].width);
        if (!width->in_pattern && !is_single(width->allowed))
            FAIL_AT(c, term, "nothing settles the width that this converts to; add it to the name");
        if (width->class == NO_CLASS) {
            if (open.width_count == MAX_WIDTH_CLASSES || hn_rule_case_count(&open) > MAX_SIZINGS)
                FAIL_AT(c, term, "the rule has too many unsized conversions");
            open.widths[open.width_count] = (uint8_t)width->allowed;
            width->class = open.width_count++;
        }
        class_of_column[i] = width->class;
    }
    *count = hn_rule_case_count(&open);
    uint8_t *rows = ARENA_RAW(c->set->arena, uint8_t, (size_t)*count * columns);
    for (uint32_t row = 0; row < *count; row++) {
        uint8_t widths[MAX_WIDTH_CLASSES];
        hn_rule_case(&open, row, widths);
        for (uint32_t i = 0; i < columns; i++)
            rows[row * columns + i] = widths[class_of_column[i]];
    }
    return rows;
}

void hn_rule_check(RuleSet *set, const RuleSyntax *syntax) {
    Checker c = {.set = set};
    infer_rule(&c, syntax);
    uint32_t columns = c.conversions.count;
    if (columns == 0) {
        add_rule(&c, syntax);
        return;
    }
    settle_booleans(&c);
    uint32_t count;
    const uint8_t *sizings = list_sizings(&c, &count);
    for (uint32_t row = 0; row < count; row++) {
        c.sizes = sizings + (size_t)row * columns;
        infer_rule(&c, syntax);
        add_rule(&c, syntax);
    }
}
