// Writes a rule back as one line, with its loops, `let`s and unsized conversions expanded.
#include "lang/rule_syntax.h"

typedef struct Printer {
    Text text;
    const uint8_t *sizes;
} Printer;

static void print_widths(Printer *p, unsigned widths) {
    char separator = '@';
    for (unsigned bits = 1; bits <= 64; bits *= 2) {
        if (widths & bits) {
            hn_text_printf(&p->text, "%c%u", separator, bits);
            separator = '|';
        }
    }
}

static void print_term(Printer *p, const Syntax *syntax) {
    const Term *term = &syntax->term;
    hn_text_printf(&p->text, "%s%s%s%s", term->flags & TERM_ONCE ? "once " : "",
                   term->flags & TERM_VARYING ? "varying " : "", term->flags & TERM_EXACT ? "exact " : "",
                   term->flags & TERM_CONSTANT ? "#" : "");
    if (term->kind == TERM_SWIZZLE) {
        // Without the brackets, `a@32.x` would start a number.
        const Syntax *vector = syntax->operands[0];
        bool brackets = vector->term.kind != TERM_OP && (vector->widths || term_is_literal(&vector->term));
        text_puts(&p->text, brackets ? "(" : "");
        print_term(p, vector);
        hn_text_printf(&p->text, "%s.%s", brackets ? ")" : "", syntax->name);
        print_widths(p, syntax->widths);
        return;
    }
    text_puts(&p->text, syntax->name);
    if (syntax->unsized)
        hn_text_printf(&p->text, "%u", *p->sizes++);
    else
        print_widths(p, syntax->widths);
    for (unsigned i = 0; i < term->operand_count; i++) {
        text_puts(&p->text, i ? ", " : "(");
        print_term(p, syntax->operands[i]);
    }
    text_puts(&p->text, term->operand_count ? ")" : "");
}

static void print_terms(Printer *p, const char *keyword, const SyntaxList *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        text_puts(&p->text, i ? ", " : keyword);
        print_term(p, list->items[i]);
    }
}

static void print_words(Printer *p, const char *keyword, const Word *words, unsigned bits) {
    for (; words->name; words++) {
        if (bits & words->bit) {
            hn_text_printf(&p->text, "%s %s", keyword, words->name);
            keyword = ",";
        }
    }
}

static void print_condition(Printer *p, const When *condition, WhenKind outer) {
    if (condition->kind == WHEN_OPTION) {
        text_puts(&p->text, condition->option);
    } else if (condition->kind == WHEN_NOT) {
        text_puts(&p->text, "not ");
        print_condition(p, condition->left, WHEN_NOT);
    } else {
        bool brackets = condition->kind > outer;
        text_puts(&p->text, brackets ? "(" : "");
        print_condition(p, condition->left, condition->kind);
        text_puts(&p->text, condition->kind == WHEN_AND ? " and " : " or ");
        print_condition(p, condition->right, condition->kind);
        text_puts(&p->text, brackets ? ")" : "");
    }
}

const char *hn_rule_text(Arena *arena, const RuleSyntax *syntax, const uint8_t *sizes) {
    Printer p = {{.arena = arena}, sizes};
    const Rule *rule = &syntax->rule;
    print_term(&p, syntax->pattern);
    text_puts(&p.text, " -> ");
    print_term(&p, syntax->replacement);
    print_terms(&p, " if ", &syntax->guards);
    print_words(&p, " needs", hn_needs_words, rule->needs);
    print_words(&p, " under", hn_mode_words, rule->under);
    print_words(&p, " unless", hn_mode_words, rule->unless);
    text_puts(&p.text, rule->approx ? " approx" : "");
    if (rule->bound.measure)
        hn_text_printf(&p.text, " within %s %s", rule->bound.spelling, measure_word(rule->bound.measure));
    print_terms(&p, " where ", &syntax->range);
    text_puts(&p.text, rule->gives_in_domain ? " gives in_domain" : "");
    if (rule->when) {
        text_puts(&p.text, " when ");
        print_condition(&p, rule->when, WHEN_OR);
    }
    return text_string(&p.text);
}
