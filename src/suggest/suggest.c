// The first term that is proved equal, at the expression's widths and with every permission, wins. The rule
// is then made as general as it can be proved: without each permission in turn, and for all widths.
#include "suggest/suggest.h"

#include "lang/rule_syntax.h"
#include "suggest/enumerate.h"

// Samples can miss the few inputs on which a comparison is true, and then a great many terms agree.
enum { MOST_PROOFS = 12, ASSUMPTIONS = NEEDS_NNAN | NEEDS_NINF | NEEDS_NSZ };

typedef struct Draft {
    const char *replacement;
    unsigned needs;
    bool with_widths;
} Draft;

typedef struct Suggester {
    Arena *arena;
    const Prover *prover;
    const Expression *expression;
    Draft best;
    unsigned proofs;
} Suggester;

static const char *text_of(const Suggester *s, Draft draft) {
    Text text = {.arena = s->arena};
    hn_put_expression(&text, s->expression, draft.with_widths);
    hn_text_printf(&text, " -> %s", draft.replacement);
    const char *separator = " needs ";
    for (const Word *word = hn_needs_words; word->name; word++) {
        if (draft.needs & word->bit) {
            hn_text_printf(&text, "%s%s", separator, word->name);
            separator = ", ";
        }
    }
    return text_string(&text);
}

typedef struct Reading {
    const char *text;
    Arena arena;
    RuleSet set;
} Reading;

static void read_rule(Failure *failure, void *context) {
    Reading *r = context;
    r->arena.failure = failure;
    r->set = (RuleSet){.arena = &r->arena, .ops = &hn_builtin_ops};
    hn_rules_parse(&r->set, "suggestion", r->text, strlen(r->text));
}

// A draft may be no rule at all, if nothing settles a literal's width.
static bool adopt_if_proved(Suggester *s, Draft draft) {
    Reading r = {.text = text_of(s, draft)};
    Outcome outcome = {.verdict = VERDICT_ERROR};
    if (hn_try(read_rule, &r, NULL) == HONE_OK)
        outcome = hn_prove(s->prover, r.set.rules.items, &r.arena);
    bool has_failed = outcome.verdict == VERDICT_ERROR && outcome.solver_error;
    hn_arena_free(&r.arena);
    if (has_failed)
        hn_fail(s->arena->failure, HONE_ERROR_INVALID, "%s", outcome.message.text);
    if (outcome.verdict == VERDICT_PROVED)
        s->best = draft;
    return outcome.verdict == VERDICT_PROVED;
}

static bool judge_term(const char *term, void *context) {
    Suggester *s = context;
    return adopt_if_proved(s, (Draft){term, ASSUMPTIONS, true}) || ++s->proofs == MOST_PROOFS;
}

const char *hn_suggest_rule(Arena *arena, const Prover *prover, const Expression *expression) {
    Suggester s = {arena, prover, .expression = expression};
    hn_enumerate_equals(arena, expression, judge_term, &s);
    if (!s.best.replacement)
        return NULL;
    for (unsigned permission = 1; permission & ASSUMPTIONS; permission *= 2)
        adopt_if_proved(&s, (Draft){s.best.replacement, s.best.needs & ~permission, true});
    adopt_if_proved(&s, (Draft){s.best.replacement, s.best.needs, false});
    return text_of(&s, s.best);
}
