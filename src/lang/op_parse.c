// Parses the entries of an .ops file into an OpSet. docs/ops-language.md gives the grammar.
#include "lang/op_syntax.h"

typedef struct Parser {
    OpSet *set;
    Arena *arena;
    Lexer lexer;
    bool is_trusted; // built in, so the generator has checked it
} Parser;

// An `op` entry while its clauses are read.
typedef struct Draft {
    OpInfo info;
    OpEntry entry;
    Scope scope;
} Draft;

static Token expect_name(Parser *p, const char *what) {
    return hn_lex_expect_kind(&p->lexer, TOKEN_NAME, what);
}

static void start_echo(Parser *p, Text *text) {
    *text = (Text){.arena = p->arena};
    p->lexer.echo = text;
}

static const char *end_echo(Parser *p) {
    const char *text = text_string(p->lexer.echo);
    p->lexer.echo = NULL;
    return text;
}

static OpType parse_type(Parser *p) {
    Token name = expect_name(p, "a type");
    OpType type;
    if (!hn_op_type_named(name.text, &type))
        hn_fail_at(p->arena, name.at,
                   "no type '%s'; a type is bool, int, uint or float, with or without a width", name.text);
    if (hn_lex_accept(&p->lexer, "[")) {
        Token count = hn_lex_expect_kind(&p->lexer, TOKEN_INTEGER, "a number of components");
        if (count.integer < 1 || count.integer > MAX_COMPONENTS)
            hn_fail_at(p->arena, count.at, "a vector has 1 to %d components", MAX_COMPONENTS);
        type.components = (uint8_t)count.integer;
        hn_lex_expect(&p->lexer, "]");
    }
    return type;
}

// The widths that every unsized type of the opcode has, or 0 if it has no unsized type.
static unsigned possible_widths(const OpInfo *op, bool by_default) {
    static const uint8_t usual[] = {[BASE_BOOL] = 1 | 8 | 16 | 32,
                                    [BASE_INT] = 8 | 16 | 32 | 64,
                                    [BASE_UINT] = 8 | 16 | 32 | 64,
                                    [BASE_FLOAT] = 16 | 32 | 64};
    unsigned widths = UINT8_MAX;
    for (unsigned i = 0; i <= op->source_count; i++) {
        OpType type = i < op->source_count ? op->sources[i] : op->result;
        if (!type.bits)
            widths &= usual[type.base] | (unsigned)(!by_default && type.base != BASE_FLOAT);
    }
    return widths == UINT8_MAX ? 0 : widths;
}

// `(x, y: float, n: int32) -> float`: a type applies to the names since the last one.
static void parse_signature(Parser *p, Draft *draft) {
    OpInfo *op = &draft->info;
    hn_lex_expect(&p->lexer, "(");
    do {
        do {
            Token name = expect_name(p, "a source's name");
            if (draft->scope.count == MAX_SOURCES)
                hn_fail_at(p->arena, name.at, "an opcode has at most %d sources", MAX_SOURCES);
            draft->entry.source_names[draft->scope.count] = name.text;
            hn_scope_add(&draft->scope, p->arena, name, NULL);
        } while (hn_lex_accept(&p->lexer, ","));
        hn_lex_expect(&p->lexer, ":");
        OpType type = parse_type(p);
        while (op->source_count < draft->scope.count)
            op->sources[op->source_count++] = type;
    } while (hn_lex_accept(&p->lexer, ","));
    hn_lex_expect(&p->lexer, ")");
    hn_lex_expect(&p->lexer, "->");
    Location at = p->lexer.token.at;
    op->result = parse_type(p);
    op->widths = (uint8_t)possible_widths(op, true);
    for (unsigned i = 0; i < op->source_count; i++)
        if (op->result.components && !op->sources[i].components)
            hn_fail_at(p->arena, at, "the result has a fixed length, so '%s' needs one too",
                       draft->entry.source_names[i]);
}

static unsigned parse_widths(Parser *p, unsigned possible) {
    unsigned widths = 0;
    do {
        Token width = hn_lex_expect_kind(&p->lexer, TOKEN_INTEGER, "a width");
        if (!base_type_has_width(BASE_INT, width.integer) || !(possible & width.integer))
            hn_fail_at(p->arena, width.at, "the opcode has no unsized types of width %s", width.text);
        widths |= (unsigned)width.integer;
    } while (p->lexer.token.kind == TOKEN_INTEGER);
    return widths;
}

static void parse_form(Parser *p, Draft *draft) {
    SpirvForm form = {.at = p->lexer.token.at, .is_glsl = hn_lex_accept(&p->lexer, "GLSL")};
    if (form.is_glsl)
        hn_lex_expect(&p->lexer, ".");
    form.name = expect_name(p, "a SPIR-V instruction").text;
    for (;;) {
        if (hn_lex_accept(&p->lexer, "swapped"))
            form.flags |= FORM_SWAPPED;
        else if (hn_lex_accept(&p->lexer, "bool"))
            form.flags |= FORM_BOOL;
        else if (hn_lex_accept(&p->lexer, "total"))
            form.flags |= FORM_TOTAL;
        else if (hn_lex_accept(&p->lexer, "at"))
            form.widths = parse_widths(p, draft->info.widths);
        else
            break;
    }
    if ((form.flags & FORM_SWAPPED) && draft->info.source_count != 2)
        hn_fail_at(p->arena, form.at, "only a form with two sources can be swapped");
    VECTOR_PUSH(p->arena, draft->entry.forms, form);
}

static void parse_let(Parser *p, Scope *scope) {
    Token name = expect_name(p, "a variable's name");
    hn_lex_expect(&p->lexer, "=");
    hn_scope_add(scope, p->arena, name, hn_parse_expr(&p->lexer, p->set, scope));
}

// Any `let`s, then `= expression`.
static const Expr *parse_body(Parser *p, Scope *scope) {
    while (hn_lex_accept(&p->lexer, "let"))
        parse_let(p, scope);
    hn_lex_expect(&p->lexer, "=");
    return hn_expr_with_lets(p->arena, scope, hn_parse_expr(&p->lexer, p->set, scope));
}

static bool parse_property(Parser *p, Draft *draft) {
    for (const OpPropertyName *property = hn_op_property_names; property->flag; property++) {
        if (hn_lex_accept(&p->lexer, property->name)) {
            draft->info.properties |= property->flag;
            return true;
        }
    }
    return false;
}

static bool parse_condition(Parser *p, Draft *draft) {
    static const uint16_t properties[] = {
        [CONDITION_NOT_POISON] = OP_MAY_BE_POISON, [CONDITION_DEFINED] = OP_MAY_BE_UNDEFINED};
    for (unsigned kind = 0; kind < CONDITION_COUNT; kind++) {
        Token word = p->lexer.token;
        if (!hn_lex_accept(&p->lexer, hn_condition_word(kind)))
            continue;
        if (draft->entry.conditions[kind])
            hn_fail_at(p->arena, word.at, "a second '%s unless'; join the two with &&", word.text);
        hn_lex_expect(&p->lexer, "unless");
        Text text;
        start_echo(p, &text);
        const Expr *condition = hn_parse_expr(&p->lexer, p->set, &draft->scope);
        draft->entry.condition_texts[kind] = end_echo(p);
        draft->entry.conditions[kind] = hn_expr_with_lets(p->arena, &draft->scope, condition);
        draft->info.properties |= properties[kind];
        return true;
    }
    return false;
}

static void parse_meaning(Parser *p, Draft *draft) {
    if (draft->entry.meaning)
        hn_fail_at(p->arena, p->lexer.token.at, "'%s' already has a meaning", draft->info.name);
    Text text;
    start_echo(p, &text);
    draft->entry.meaning = parse_body(p, &draft->scope);
    draft->entry.meaning_text = end_echo(p);
}

static bool parse_clause(Parser *p, Draft *draft) {
    Lexer *lexer = &p->lexer;
    if (hn_lex_is(lexer, "let") || hn_lex_is(lexer, "=")) {
        parse_meaning(p, draft);
    } else if (hn_lex_accept(lexer, "widths")) {
        draft->info.widths = (uint8_t)parse_widths(p, possible_widths(&draft->info, false));
    } else if (hn_lex_accept(lexer, "spirv")) {
        do
            parse_form(p, draft);
        while (hn_lex_accept(lexer, ","));
    } else if (hn_lex_accept(lexer, "example")) {
        Token sources = hn_lex_expect_kind(lexer, TOKEN_STRING, "sources in quotes");
        VECTOR_PUSH(p->arena, draft->entry.examples, (OpExample){sources.text, sources.at});
    } else {
        return parse_property(p, draft) || parse_condition(p, draft);
    }
    return true;
}

static _Noreturn void fail_unknown_word(Parser *p) {
    static const char words[][8] = {"op", "fn", "for", "let", "widths", "spirv", "alias", "example"};
    if (p->lexer.token.kind != TOKEN_NAME)
        hn_lex_unexpected(&p->lexer, "an entry or a clause");
    Suggestion suggestion = {.word = p->lexer.token.text};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hn_suggest(&suggestion, words[i]);
    for (const OpPropertyName *property = hn_op_property_names; property->flag; property++)
        hn_suggest(&suggestion, property->name);
    for (unsigned kind = 0; kind < CONDITION_COUNT; kind++)
        hn_suggest(&suggestion, hn_condition_word(kind));
    if (suggestion.best && strcmp(suggestion.best, suggestion.word) == 0)
        hn_lex_unexpected(&p->lexer, "'op', 'fn', 'alias' or 'for'");
    hn_fail_at(p->arena, p->lexer.token.at, "'%s' starts no entry or clause%s", suggestion.word,
               hn_suggestion_text(p->arena, &suggestion));
}

static void check_draft(Parser *p, Draft *draft) {
    const OpInfo *op = &draft->info;
    Location at = draft->entry.at;
    if (!draft->entry.meaning)
        hn_fail_at(p->arena, at, "'%s' has no meaning; write '= expression'", op->name);
    if ((op->properties & (OP_COMMUTATIVE | OP_ASSOCIATIVE)) &&
        (op->source_count < 2 || memcmp(&op->sources[0], &op->sources[1], sizeof(OpType)) != 0))
        hn_fail_at(p->arena, at, "to be commutative or associative, '%s' needs two first sources of one type",
                   op->name);
    for (uint32_t i = 0; i < draft->entry.forms.count; i++) {
        SpirvForm *form = &draft->entry.forms.items[i];
        if (!form->widths)
            form->widths = form->flags & FORM_BOOL ? 1 : op->widths & ~1U;
        if (form->widths & ~(unsigned)op->widths)
            hn_fail_at(p->arena, form->at, "'%s' lacks a width that this form has", op->name);
    }
}

static void check_name_is_free(const Parser *p, Token name) {
    if (hn_op_name_is_reserved(name.text))
        hn_fail_at(p->arena, name.at, "'%s' is a word of the language", name.text);
}

static void add_name(Parser *p, Token name, uint32_t op) {
    OpSet *set = p->set;
    check_name_is_free(p, name);
    int earlier = hn_op_find(&set->table, name.text);
    if (earlier >= 0) {
        Location first = set->entries.items[earlier].at;
        hn_fail_at(p->arena, name.at, "there is already an opcode '%s', at %s:%u", name.text, first.file,
                   (unsigned)first.line);
    }
    VECTOR_RESERVE(p->arena, set->names, 1);
    uint32_t place = set->names.count++;
    for (; place && strcmp(set->names.items[place - 1].name, name.text) > 0; place--)
        set->names.items[place] = set->names.items[place - 1];
    set->names.items[place] = (OpName){name.text, op};
    set->table = (OpTable){set->infos.items, set->infos.count, set->names.items, set->names.count};
}

// Expanding the meaning at each width is also what checks its types.
static void expand_meanings(OpSet *set, uint32_t index) {
    OpInfo *op = &set->infos.items[index];
    const Meaning **meanings = ARENA_NEW(set->arena, const Meaning *, WIDTH_COUNT);
    for (int bits = -1; (bits = op_next_width(op, bits)) >= 0;) {
        const Meaning *meaning = hn_op_meaning(set, set->arena, index, (unsigned)bits);
        meanings[width_index((unsigned)bits)] = meaning;
        for (unsigned i = 0; i < meaning->node_count; i++) {
            unsigned primitive = meaning->nodes[i].primitive;
            op->properties |= primitive == PRIM_LIBM1 || primitive == PRIM_LIBM2 ? OP_USES_LIBM : 0;
            op->properties |= primitive == PRIM_DERIVATIVE ? OP_DERIVATIVE : 0;
        }
    }
    op->meanings = meanings;
    op->fold = hn_fold_by_meaning;
}

static bool at_item_end(const Lexer *lexer) {
    return lexer->token.kind == TOKEN_END || hn_lex_is(lexer, "op") || hn_lex_is(lexer, "fn") ||
           hn_lex_is(lexer, "alias") || hn_lex_is(lexer, "for") || hn_lex_is(lexer, "}");
}

static void parse_op(Parser *p) {
    OpSet *set = p->set;
    const char *description = hn_lex_next(&p->lexer).doc;
    Token name = expect_name(p, "the opcode's name");
    Draft draft = {.info.name = name.text,
                   .entry = {.at = name.at, .description = description ? description : ""}};
    parse_signature(p, &draft);
    while (!at_item_end(&p->lexer))
        if (!parse_clause(p, &draft))
            fail_unknown_word(p);
    check_draft(p, &draft);

    uint32_t index = set->infos.count;
    if (index == MAX_OPS)
        hn_fail_at(p->arena, name.at, "there can be at most %d opcodes", MAX_OPS);
    VECTOR_PUSH(p->arena, set->infos, draft.info);
    VECTOR_PUSH(p->arena, set->entries, draft.entry);
    add_name(p, name, index);
    if (!p->is_trusted)
        expand_meanings(set, index);
}

static void parse_helper(Parser *p) {
    Helper *helper = ARENA_NEW(p->arena, Helper, 1);
    const char *description = p->lexer.token.doc;
    Text text;
    start_echo(p, &text);
    hn_lex_next(&p->lexer);
    Token name = expect_name(p, "the function's name");
    check_name_is_free(p, name);
    Scope scope = {0};
    hn_lex_expect(&p->lexer, "(");
    do
        hn_scope_add(&scope, p->arena, expect_name(p, "a parameter's name"), NULL);
    while (hn_lex_accept(&p->lexer, ","));
    hn_lex_expect(&p->lexer, ")");
    *helper = (Helper){.name = name.text,
                       .description = description ? description : "",
                       .parameter_count = scope.count,
                       .earlier_ops = p->set->table.count};
    helper->body = parse_body(p, &scope);
    helper->text = end_echo(p);
    VECTOR_PUSH(p->arena, p->set->helpers, helper);
}

static void parse_alias(Parser *p) {
    Token name = expect_name(p, "another name for an opcode");
    hn_lex_expect(&p->lexer, "=");
    Token target = expect_name(p, "an opcode");
    int op = hn_op_find(&p->set->table, target.text);
    if (op < 0)
        hn_fail_at(p->arena, target.at, "no opcode '%s'%s", target.text,
                   hn_op_suggestion(&p->set->table, p->arena, target.text));
    add_name(p, name, (uint32_t)op);
}

static void parse_item(void *parser) {
    Parser *p = parser;
    if (hn_lex_is(&p->lexer, "op"))
        parse_op(p);
    else if (hn_lex_is(&p->lexer, "fn"))
        parse_helper(p);
    else if (hn_lex_accept(&p->lexer, "alias"))
        parse_alias(p);
    else if (hn_lex_is(&p->lexer, "for"))
        hn_lex_for(&p->lexer, parse_item, p);
    else
        fail_unknown_word(p);
}

static void parse_file(Parser *p, const char *file, const char *text, size_t size) {
    hn_lex_start(&p->lexer, p->arena, file, text, size);
    while (p->lexer.token.kind != TOKEN_END)
        parse_item(p);
}

void hn_op_set_parse(OpSet *set, const char *file, const char *text, size_t size) {
    Parser parser = {.set = set, .arena = set->arena};
    parse_file(&parser, file, text, size);
}

void hn_op_set_restore(OpSet *set, const OpFile *files, const OpTable *table) {
    Parser parser = {.set = set, .arena = set->arena, .is_trusted = true};
    for (const OpFile *file = files; file->name; file++)
        parse_file(&parser, file->name, (const char *)file->text, file->size);
    memcpy(set->infos.items, table->ops, table->count * sizeof(OpInfo));
}
