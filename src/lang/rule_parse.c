// Parses .rules text; each function mirrors a line of the grammar.
//
//     statement = 'pass' NAME ['once'] | 'use' NAME | 'option' NAME,...
//               | 'let' NAME ['(' NAME,... ')'] '=' term | loop | rule
//     rule      = term '->' term clause...
//     term      = ['once'] ['varying'] ['exact'] atom ('.' SWIZZLE [widths])...
//     atom      = '(' term ')' | literal [widths] | ['#'] NAME [widths] ['(' term,... ')']
//     widths    = '@' INTEGER ('|' INTEGER)...
//
// `use`, `unless`, `within` and `where` are not reserved: each is a keyword only where no term could be
// meant.
#include <math.h>

#include "lang/rule_syntax.h"

const Word hn_needs_words[] = {
    {"nnan", NEEDS_NNAN},         {"ninf", NEEDS_NINF},       {"nsz", NEEDS_NSZ},     {"recip", NEEDS_RECIP},
    {"contract", NEEDS_CONTRACT}, {"reassoc", NEEDS_REASSOC}, {"total", NEEDS_TOTAL}, {NULL, 0},
};
const Word hn_mode_words[] = {{"rtz", FOLD_ROUND_TOWARD_ZERO}, {"ftz", FOLD_FLUSH_TO_ZERO}, {NULL, 0}};
const Word hn_measure_words[] = {
    {"ulp", MEASURE_ULP}, {"absolute", MEASURE_ABSOLUTE}, {"relative", MEASURE_RELATIVE}, {NULL, 0}};
static const Word marks[] = {
    {"once", TERM_ONCE}, {"varying", TERM_VARYING}, {"exact", TERM_EXACT}, {NULL, 0}};
static const char *const keywords[] = {"pass",  "option", "let",   "for", "if", "needs", "when",
                                       "under", "approx", "gives", "and", "or", "not"};

typedef struct Let {
    const char *name;
    Names parameters;
    const Syntax *body;
} Let;

typedef struct Parser {
    Lexer lexer;
    Arena *arena;
    RuleSet *set;
    const char *pass; // NULL until it is first needed
    VECTOR(Let) lets;
    unsigned depth; // of the term or condition being read
    unsigned size;  // of the statement so far
} Parser;

static void grow(Parser *p, Location at) {
    if (p->depth > MAX_RULE_DEPTH || ++p->size > 4 * MAX_RULE_TERMS)
        hn_fail_at(p->arena, at, "the rule is too large: the limits are %d levels and %d terms",
                   MAX_RULE_DEPTH, MAX_RULE_TERMS);
}

static Syntax *new_syntax(Parser *p, TermKind kind, const char *name, Location at) {
    grow(p, at);
    Syntax *syntax = ARENA_NEW(p->arena, Syntax, 1);
    syntax->term.kind = (uint8_t)kind;
    syntax->term.line = at.line;
    syntax->term.column = at.column;
    syntax->name = name;
    return syntax;
}

static Syntax *copy_syntax(Parser *p, const Syntax *syntax, Location at) {
    grow(p, at);
    return memcpy(ARENA_RAW(p->arena, Syntax, 1), syntax, sizeof *syntax);
}

static const char *intern(Parser *p, Names *names, const char *name) {
    const char *known = hn_find_in_names(names, name);
    if (!known)
        VECTOR_PUSH(p->arena, *names, name);
    return known ? known : name;
}

static Token parse_name(Parser *p, const char *what) {
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (hn_lex_is(&p->lexer, keywords[i]))
            hn_lex_unexpected(&p->lexer, what);
    return hn_lex_expect_kind(&p->lexer, TOKEN_NAME, what);
}

// Consumes `word` if it is next and a token of this kind follows on its line, as none does a term's name.
static bool accept_before(Parser *p, const char *word, TokenKind kind) {
    if (!hn_lex_is(&p->lexer, word))
        return false;
    Lexer ahead = p->lexer;
    hn_lex_next(&ahead);
    return ahead.token.kind == kind && !ahead.token.starts_line && hn_lex_accept(&p->lexer, word);
}

// The bit of the word that is next, which is consumed; or 0.
static uint8_t accept_word(Parser *p, const Word *words) {
    while (words->name && !hn_lex_accept(&p->lexer, words->name))
        words++;
    return words->bit;
}

static uint8_t parse_words(Parser *p, const Word *words, const char *what) {
    uint8_t bits = 0;
    do {
        uint8_t bit = accept_word(p, words);
        if (!bit)
            hn_lex_unexpected(&p->lexer, what);
        bits |= bit;
    } while (hn_lex_accept(&p->lexer, ","));
    // `needs nnan ninf` reads as well as with commas.
    for (uint8_t bit; !p->lexer.token.starts_line && (bit = accept_word(p, words));)
        bits |= bit;
    return bits;
}

static uint8_t parse_widths(Parser *p) {
    if (!hn_lex_accept(&p->lexer, "@"))
        return 0;
    uint8_t widths = 0;
    do {
        Token bits = hn_lex_expect_kind(&p->lexer, TOKEN_INTEGER, "a width");
        if (!(bits.integer & ANY_WIDTH) || (bits.integer & (bits.integer - 1)))
            hn_fail_at(p->arena, bits.at, "a width is 1, 8, 16, 32 or 64, not %s", bits.text);
        widths |= (uint8_t)bits.integer;
    } while (hn_lex_accept(&p->lexer, "|"));
    return widths;
}

// NULL if no literal is next.
static Syntax *parse_literal(Parser *p) {
    Location at = p->lexer.token.at;
    bool minus = hn_lex_accept(&p->lexer, "-");
    Token token = p->lexer.token;
    Term value = {.kind = TERM_FLOAT};
    if (token.kind == TOKEN_INTEGER) {
        if (minus && token.integer > (uint64_t)INT64_MAX + 1)
            hn_fail_at(p->arena, at, "-%s does not fit in 64 bits", token.text);
        value = (Term){.kind = TERM_INTEGER, .integer = minus ? -token.integer : token.integer};
    } else if (token.kind == TOKEN_FLOAT || hn_lex_is(&p->lexer, "inf")) {
        value.real = (token.kind == TOKEN_FLOAT ? token.real : INFINITY) * (minus ? -1 : 1);
    } else if (minus) {
        hn_lex_unexpected(&p->lexer, "a number");
    } else if (hn_lex_is(&p->lexer, "nan")) {
        value.real = NAN;
    } else if (hn_lex_is(&p->lexer, "true") || hn_lex_is(&p->lexer, "false")) {
        value = (Term){.kind = TERM_BOOLEAN, .integer = hn_lex_is(&p->lexer, "true") ? UINT64_MAX : 0};
    } else if (hn_lex_is(&p->lexer, "int_min") || hn_lex_is(&p->lexer, "int_max")) {
        value.kind = hn_lex_is(&p->lexer, "int_min") ? TERM_INT_MIN : TERM_INT_MAX;
    } else {
        return NULL;
    }
    Text spelling = {.arena = p->arena};
    hn_text_printf(&spelling, "%s%s", minus ? "-" : "", hn_lex_next(&p->lexer).text);
    Syntax *literal = new_syntax(p, value.kind, text_string(&spelling), at);
    literal->term.integer = value.integer;
    literal->negative = minus && token.integer != 0;
    literal->widths = parse_widths(p);
    return literal;
}

// A copy of `term` that also has the marks and widths of `use`.
static const Syntax *with_marks(Parser *p, const Syntax *term, const Syntax *use, Location at) {
    if (!use->term.flags && !use->widths)
        return term;
    if ((use->term.flags & TERM_CONSTANT) && term->term.kind != TERM_VARIABLE)
        hn_fail_at(p->arena, at, "only a variable can be marked with #");
    Syntax *marked = copy_syntax(p, term, at);
    marked->term.flags |= use->term.flags;
    if (use->widths)
        marked->widths = term->widths ? term->widths & use->widths : use->widths;
    if (use->widths && !marked->widths)
        hn_fail_at(p->arena, at, "the two widths given for '%s' disagree", term->name);
    return marked;
}

// The copy is placed at the use, which is where a mistake in it is reported.
static const Syntax *substitute(Parser *p, const Let *let, const Syntax *body, const Syntax *use,
                                Location at) {
    for (uint32_t i = 0; i < let->parameters.count && body->term.kind == TERM_VARIABLE; i++)
        if (strcmp(let->parameters.items[i], body->name) == 0)
            return with_marks(p, use->operands[i], body, at);
    Syntax *copy = copy_syntax(p, body, at);
    copy->term.line = at.line;
    copy->term.column = at.column;
    copy->operands = ARENA_RAW(p->arena, const Syntax *, body->term.operand_count);
    p->depth++;
    for (unsigned i = 0; i < body->term.operand_count; i++)
        copy->operands[i] = substitute(p, let, body->operands[i], use, at);
    p->depth--;
    return copy;
}

static const Let *find_let(const Parser *p, const char *name) {
    for (uint32_t i = p->lets.count; i-- > 0;)
        if (strcmp(p->lets.items[i].name, name) == 0)
            return &p->lets.items[i];
    return NULL;
}

static void resolve_call(Parser *p, Syntax *call, Location at) {
    const OpTable *ops = p->set->ops;
    int op = hn_op_find(ops, call->name);
    call->term.kind = TERM_OP;
    if (call->term.flags & TERM_CONSTANT)
        hn_fail_at(p->arena, at, "only a variable can be marked with #");
    if (op >= 0)
        call->term.index = (uint16_t)op;
    else if (strcmp(call->name, "width") == 0 && call->term.operand_count == 1)
        call->term.kind = TERM_WIDTH_OF;
    else if (hn_sized_conversion(ops, call->name, 32) >= 0 && hn_sized_conversion(ops, call->name, 16) >= 0)
        call->unsized = true;
    else
        hn_fail_at(p->arena, at, "there is no opcode '%s'%s", call->name,
                   hn_op_suggestion(ops, p->arena, call->name));
}

static const Syntax *parse_term(Parser *p);

static void parse_operands(Parser *p, Syntax *call) {
    SyntaxList operands = {0};
    do {
        if (operands.count == MAX_SOURCES)
            hn_lex_unexpected(&p->lexer, "no more operands");
        const Syntax *operand = parse_term(p);
        VECTOR_PUSH(p->arena, operands, operand);
    } while (hn_lex_accept(&p->lexer, ","));
    hn_lex_expect(&p->lexer, ")");
    call->operands = operands.items;
    call->term.operand_count = (uint8_t)operands.count;
}

static const Syntax *parse_atom(Parser *p) {
    if (hn_lex_accept(&p->lexer, "(")) {
        const Syntax *inner = parse_term(p);
        hn_lex_expect(&p->lexer, ")");
        return inner;
    }
    Syntax *atom = parse_literal(p);
    if (atom)
        return atom;
    bool constant = hn_lex_accept(&p->lexer, "#");
    Token name = parse_name(p, "an opcode, a variable or a literal");
    atom = new_syntax(p, TERM_VARIABLE, name.text, name.at);
    atom->term.flags = constant ? TERM_CONSTANT : 0;
    atom->widths = parse_widths(p);
    if (hn_lex_accept(&p->lexer, "("))
        parse_operands(p, atom);

    const Let *let = find_let(p, name.text);
    if (let && let->parameters.count != atom->term.operand_count)
        hn_fail_at(p->arena, name.at, "%s takes %u operands, not %u", name.text, let->parameters.count,
                   atom->term.operand_count);
    if (let)
        return with_marks(p, substitute(p, let, let->body, atom, name.at), atom, name.at);
    if (atom->term.operand_count)
        resolve_call(p, atom, name.at);
    return atom;
}

static const Syntax *parse_swizzle(Parser *p, const Syntax *vector) {
    Token name = hn_lex_expect_kind(&p->lexer, TOKEN_NAME, "components, such as xy");
    size_t length = strlen(name.text);
    const char *letters = strspn(name.text, "xyzw") == length ? "xyzw" : "abcdefghijklmnop";
    if (strspn(name.text, letters) != length || length > MAX_COMPONENTS)
        hn_fail_at(p->arena, name.at, "'%s' is not a swizzle: use up to 16 of xyzw, or of a to p", name.text);
    Syntax *swizzle = new_syntax(p, TERM_SWIZZLE, name.text, name.at);
    for (size_t i = 0; i < length; i++)
        swizzle->term.swizzle[i] = (uint8_t)(strchr(letters, name.text[i]) - letters);
    swizzle->term.components = (uint8_t)length;
    swizzle->term.operand_count = 1;
    swizzle->operands = ARENA_RAW(p->arena, const Syntax *, 1);
    swizzle->operands[0] = vector;
    swizzle->widths = parse_widths(p);
    return swizzle;
}

static const Syntax *parse_term(Parser *p) {
    Location at = p->lexer.token.at;
    Syntax use = {0};
    for (uint8_t mark; (mark = accept_word(p, marks));)
        use.term.flags |= mark;
    p->depth++;
    grow(p, at);
    const Syntax *term = with_marks(p, parse_atom(p), &use, at);
    p->depth--;
    while (hn_lex_accept(&p->lexer, "."))
        term = parse_swizzle(p, term);
    return term;
}

static const When *parse_option(Parser *p) {
    Token name = parse_name(p, "an option");
    When *condition = ARENA_NEW(p->arena, When, 1);
    condition->option = hn_find_in_names(&p->set->options, name.text);
    if (!condition->option)
        hn_fail_at(p->arena, name.at, "there is no option '%s'; declare it with `option %s`", name.text,
                   name.text);
    return condition;
}

// Reads operators that bind no more loosely than `level`.
static const When *parse_condition(Parser *p, WhenKind level) {
    When made = {.kind = level};
    const When *result = NULL;
    p->depth += level == WHEN_NOT;
    grow(p, p->lexer.token.at);
    if (level != WHEN_NOT) {
        result = made.left = parse_condition(p, level - 1);
        if (hn_lex_accept(&p->lexer, level == WHEN_AND ? "and" : "or")) {
            p->depth++;
            made.right = parse_condition(p, level);
            p->depth--;
            result = NULL;
        }
    } else if (hn_lex_accept(&p->lexer, "not")) {
        made.left = parse_condition(p, WHEN_NOT);
    } else if (hn_lex_accept(&p->lexer, "(")) {
        result = parse_condition(p, WHEN_OR);
        hn_lex_expect(&p->lexer, ")");
    } else {
        result = parse_option(p);
    }
    p->depth -= level == WHEN_NOT;
    return result ? result : memcpy(ARENA_RAW(p->arena, When, 1), &made, sizeof made);
}

static void parse_terms(Parser *p, SyntaxList *list) {
    do {
        const Syntax *term = parse_term(p);
        VECTOR_PUSH(p->arena, *list, term);
    } while (hn_lex_accept(&p->lexer, ","));
}

// What follows `within`.
static void parse_bound(Parser *p, RuleSyntax *syntax) {
    Token limit = hn_lex_next(&p->lexer);
    Measure measure = accept_word(p, hn_measure_words);
    if (!measure)
        hn_lex_unexpected(&p->lexer, "ulp, absolute or relative");
    syntax->rule.bound = (ErrorBound){.measure = measure, .limit = limit.real, .spelling = limit.text};
    if (accept_before(p, "where", TOKEN_NAME))
        parse_terms(p, &syntax->range);
}

static bool parse_clause(Parser *p, RuleSyntax *syntax) {
    Rule *rule = &syntax->rule;
    if (hn_lex_accept(&p->lexer, "if")) {
        parse_terms(p, &syntax->guards);
    } else if (hn_lex_accept(&p->lexer, "needs")) {
        rule->needs |= parse_words(p, hn_needs_words, "nnan, ninf, nsz, recip, contract, reassoc or total");
    } else if (hn_lex_accept(&p->lexer, "under")) {
        rule->under |= parse_words(p, hn_mode_words, "rtz or ftz");
    } else if (accept_before(p, "unless", TOKEN_NAME)) {
        rule->unless |= parse_words(p, hn_mode_words, "rtz or ftz");
    } else if (!rule->when && hn_lex_accept(&p->lexer, "when")) {
        rule->when = parse_condition(p, WHEN_OR);
    } else if (hn_lex_accept(&p->lexer, "gives")) {
        hn_lex_expect(&p->lexer, "in_domain");
        rule->gives_in_domain = true;
    } else if (hn_lex_accept(&p->lexer, "approx")) {
        rule->approx = true;
        if (accept_before(p, "within", TOKEN_INTEGER) || accept_before(p, "within", TOKEN_FLOAT))
            parse_bound(p, syntax);
    } else {
        return false;
    }
    return true;
}

static void parse_rule(Parser *p) {
    Location at = p->lexer.token.at;
    if (!p->pass)
        p->pass = intern(p, &p->set->passes, "simplify");
    RuleSyntax syntax = {.rule = {.file = at.file, .line = at.line, .column = at.column, .pass = p->pass}};
    syntax.pattern = parse_term(p);
    hn_lex_expect(&p->lexer, "->");
    syntax.replacement = parse_term(p);
    while (parse_clause(p, &syntax))
        continue;
    if (p->lexer.token.kind != TOKEN_END && !p->lexer.token.starts_line && !hn_lex_is(&p->lexer, "}"))
        hn_lex_unexpected(&p->lexer, "if, needs, when, under, unless, approx, gives or a new line");
    if (syntax.rule.gives_in_domain && (syntax.rule.needs & NEEDS_TOTAL))
        hn_fail_at(p->arena, at, "a rule cannot both need total and give in_domain");
    if (syntax.rule.under & syntax.rule.unless)
        hn_fail_at(p->arena, at, "'under' and 'unless' name the same mode");
    hn_rule_check(p->set, &syntax);
}

static void parse_let(Parser *p) {
    Token name = parse_name(p, "a name");
    if (hn_op_find(p->set->ops, name.text) >= 0)
        hn_fail_at(p->arena, name.at, "'%s' is already an opcode", name.text);
    Let let = {.name = name.text};
    if (hn_lex_accept(&p->lexer, "(")) {
        do {
            const char *parameter = parse_name(p, "a parameter").text;
            VECTOR_PUSH(p->arena, let.parameters, parameter);
        } while (hn_lex_accept(&p->lexer, ","));
        hn_lex_expect(&p->lexer, ")");
    }
    hn_lex_expect(&p->lexer, "=");
    let.body = parse_term(p);
    VECTOR_PUSH(p->arena, p->lets, let);
}

static void parse_pass(Parser *p) {
    Token name = parse_name(p, "the name of a pass");
    p->pass = intern(p, &p->set->passes, name.text);
    if (p->lexer.token.starts_line || !hn_lex_is(&p->lexer, "once"))
        return;
    // If more follows on the line, the word is a rule's hint.
    Lexer ahead = p->lexer;
    hn_lex_next(&ahead);
    if (ahead.token.kind != TOKEN_END && !ahead.token.starts_line)
        return;
    if (strcmp(p->pass, "simplify") == 0 || strcmp(p->pass, "spirv") == 0)
        hn_fail_at(p->arena, name.at, "the pass %s runs until no rule fires, so it cannot be 'once'",
                   p->pass);
    hn_lex_next(&p->lexer);
    intern(p, &p->set->single_passes, p->pass);
}

static void parse_use(Parser *p) {
    Token name = parse_name(p, "the name of a target");
    if (!p->set->add_target)
        hn_fail_at(p->arena, name.at, "these rules cannot use a target");
    p->set->add_target(p->set, name.text, &name.at);
}

static void parse_statement(void *context) {
    Parser *p = context;
    p->size = 0;
    if (hn_lex_accept(&p->lexer, "pass")) {
        parse_pass(p);
    } else if (accept_before(p, "use", TOKEN_NAME)) {
        parse_use(p);
    } else if (hn_lex_accept(&p->lexer, "option")) {
        do
            intern(p, &p->set->options, parse_name(p, "the name of an option").text);
        while (hn_lex_accept(&p->lexer, ","));
    } else if (hn_lex_accept(&p->lexer, "let")) {
        parse_let(p);
    } else if (hn_lex_is(&p->lexer, "for")) {
        hn_lex_for(&p->lexer, parse_statement, p);
    } else {
        parse_rule(p);
    }
}

void hn_rules_parse(RuleSet *set, const char *file, const char *text, size_t size) {
    Parser p = {.arena = set->arena, .set = set};
    hn_lex_start(&p.lexer, set->arena, file, text, size);
    while (p.lexer.token.kind != TOKEN_END)
        parse_statement(&p);
}
