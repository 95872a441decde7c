// Finds a rule that can never fire because an earlier one of its pass matches all that it does and asks for
// no more. The test errs on the side of silence: guards are compared only for being the same.
//
// A rule can shadow only one that has its opcode and each of its literals. So it is shelved under the opcode
// and one literal, if it has any, and a later rule looks only on the shelves that it could go on itself.
#include "base/hash.h"
#include "lang/rule_syntax.h"

// Long enough for any real pattern; commutative operands would make the search exponential.
enum { MAX_STEPS = 4096 };
enum { SHELF_COUNT = 2048 };

typedef struct Cover {
    const OpTable *ops;
    const Rule *early, *late;
    unsigned *steps;
    const Term *bindings[MAX_RULE_VARIABLES]; // the late term that each early variable stands for
    uint8_t classes[MAX_WIDTH_CLASSES];       // one more than the late class that each early one is
} Cover;

static bool same_head(const Term *a, const Term *b) {
    if (a->kind != b->kind || a->index != b->index)
        return false;
    if (a->kind == TERM_SWIZZLE)
        return a->components == b->components && memcmp(a->swizzle, b->swizzle, a->components) == 0;
    return a->integer == b->integer;
}

// With `bindings`, the variables of `a` stand for those terms.
static bool same_term(const Term *a, const Term *b, const Term *const *bindings) {
    if (bindings && a->kind == TERM_VARIABLE)
        return bindings[a->index] && same_term(bindings[a->index], b, NULL);
    bool same = same_head(a, b) && (bindings || a->width == b->width) && a->op_width == b->op_width;
    for (unsigned i = 0; same && i < a->operand_count; i++)
        same = same_term(a->operands[i], b->operands[i], bindings);
    return same;
}

static bool covers_type(Cover *cover, const Term *early, const Term *late) {
    uint8_t *class = &cover->classes[early->width];
    if (!*class)
        *class = late->width + 1;
    return *class == late->width + 1 &&
           !(cover->late->widths[late->width] & ~cover->early->widths[early->width]) &&
           (!early->components || early->components == late->components);
}

static bool covers(Cover *cover, const Term *early, const Term *late);

static bool covers_operands(Cover *cover, const Term *early, const Term *late, unsigned swap) {
    Cover attempt = *cover;
    for (unsigned i = 0; i < early->operand_count; i++)
        if (!covers(&attempt, early->operands[i], late->operands[i < 2 ? i ^ swap : i]))
            return false;
    *cover = attempt;
    return true;
}

static bool covers(Cover *cover, const Term *early, const Term *late) {
    if (++*cover->steps > MAX_STEPS || (early->flags & ~late->flags & (TERM_ONCE | TERM_VARYING)) ||
        !covers_type(cover, early, late))
        return false;
    if (early->kind == TERM_VARIABLE) {
        const Term **binding = &cover->bindings[early->index];
        if (!*binding)
            *binding = late;
        bool constant = late->operand_count == 0 && (late->flags & TERM_CONSTANT);
        return (constant || !cover->early->variables[early->index].constant) &&
               same_term(*binding, late, NULL);
    }
    if (!same_head(early, late))
        return false;
    bool commutes = early->kind == TERM_OP && (cover->ops->ops[early->index].properties & OP_COMMUTATIVE);
    return covers_operands(cover, early, late, 0) || (commutes && covers_operands(cover, early, late, 1));
}

static bool same_condition(const When *a, const When *b) {
    if (!a || !b)
        return a == b;
    return a->kind == b->kind && a->option == b->option && same_condition(a->left, b->left) &&
           same_condition(a->right, b->right);
}

static bool asks_no_more(const Rule *early, const Rule *late) {
    return !(early->needs & ~late->needs & ~NEEDS_TOTAL) && !(hn_rule_modes(late) & ~hn_rule_modes(early)) &&
           early->approx == late->approx && early->gives_in_domain <= late->gives_in_domain &&
           (!early->when || same_condition(early->when, late->when));
}

static bool shadows(const OpTable *ops, const Rule *early, const Rule *late) {
    if (early->pass != late->pass || early->pattern->index != late->pattern->index ||
        !asks_no_more(early, late))
        return false;
    unsigned steps = 0;
    Cover cover = {.ops = ops, .early = early, .late = late, .steps = &steps};
    bool covered = covers(&cover, early->pattern, late->pattern);
    for (uint32_t i = 0; covered && i < early->guard_count; i++) {
        covered = false;
        for (uint32_t j = 0; !covered && j < late->guard_count; j++)
            covered = same_term(early->guards[i], late->guards[j], cover.bindings);
    }
    return covered;
}

typedef struct Search {
    const RuleSet *set;
    const Rule *late;
    const Rule *first_shadow; // `late`, until one is found
    Words *emptiest;          // of its literals' shelves
} Search;

static Words *search_shelf(Search *s, const Term *literal) {
    uint64_t hash = hash_step(literal != NULL, s->late->pattern->index);
    if (literal)
        hash = hash_step(hash_step(hash, (uint32_t)literal->integer), (uint32_t)(literal->integer >> 32));
    Words *shelf = &s->set->shelves[hash_finish(hash) % SHELF_COUNT];
    for (uint32_t i = 0; i < shelf->count && s->set->rules.items + shelf->items[i] < s->first_shadow; i++)
        if (shadows(s->set->ops, &s->set->rules.items[shelf->items[i]], s->late))
            s->first_shadow = &s->set->rules.items[shelf->items[i]];
    return shelf;
}

static void search_by_literals(Search *s, const Term *term) {
    if (term_is_literal(term)) {
        Words *shelf = search_shelf(s, term);
        s->emptiest = s->emptiest && s->emptiest->count <= shelf->count ? s->emptiest : shelf;
    }
    for (unsigned i = 0; i < term->operand_count; i++)
        search_by_literals(s, term->operands[i]);
}

void hn_rule_check_shadowed(RuleSet *set) {
    if (!set->shelves)
        set->shelves = ARENA_NEW(set->arena, Words, SHELF_COUNT);
    const Rule *late = &VECTOR_LAST(set->rules);
    Search s = {set, late, late, NULL};
    Words *plain = search_shelf(&s, NULL);
    search_by_literals(&s, late->pattern);
    for (uint32_t i = 0; i < late->guard_count; i++)
        search_by_literals(&s, late->guards[i]);
    Words *shelf = s.emptiest ? s.emptiest : plain;
    VECTOR_PUSH(set->arena, *shelf, set->rules.count - 1);
    if (s.first_shadow == late)
        return;
    Text warning = {.arena = set->arena};
    hn_text_printf(&warning, "%s:%u:%u: warning: `%s` never fires: the rule at %s:%u comes first", late->file,
                   late->line, late->column, late->text, s.first_shadow->file, s.first_shadow->line);
    VECTOR_PUSH(set->arena, set->warnings, text_string(&warning));
}
