// Parses the expressions of an .ops file. Operators and their precedence are C's.
#include "base/float_bits.h"
#include "lang/number.h"
#include "lang/op_syntax.h"

// clang-format off
#define ON_BOOLS(primitive) {[BASE_BOOL] = PRIM_##primitive}
#define ON_FLOATS(primitive) {[BASE_FLOAT] = PRIM_##primitive}
#define ON_INTEGERS(for_int, for_uint) {[BASE_INT] = PRIM_##for_int, [BASE_UINT] = PRIM_##for_uint}
#define ON_NUMBERS(for_int, for_uint, for_float) {0, PRIM_##for_int, PRIM_##for_uint, PRIM_##for_float}

static const Function operators[] = {
    {"||", 2, 1, FUNCTION_PRIMITIVE, ON_BOOLS(OR), 0},
    {"&&", 2, 2, FUNCTION_PRIMITIVE, ON_BOOLS(AND), 0},
    {"|", 2, 3, FUNCTION_PRIMITIVE, ON_INTEGERS(OR, OR), 0},
    {"^", 2, 4, FUNCTION_PRIMITIVE, ON_INTEGERS(XOR, XOR), 0},
    {"&", 2, 5, FUNCTION_PRIMITIVE, ON_INTEGERS(AND, AND), 0},
    {"==", 2, 6, FUNCTION_TEST, {PRIM_EQ, PRIM_EQ, PRIM_EQ, PRIM_FEQ}, 0},
    {"!=", 2, 6, FUNCTION_TEST, {PRIM_EQ, PRIM_EQ, PRIM_EQ, PRIM_FEQ}, TEST_INVERTED},
    {"<", 2, 7, FUNCTION_TEST, ON_NUMBERS(SLT, ULT, FLT), 0},
    {">", 2, 7, FUNCTION_TEST, ON_NUMBERS(SLT, ULT, FLT), TEST_SWAPPED},
    {"<=", 2, 7, FUNCTION_TEST, ON_NUMBERS(SLT, ULT, FLE), TEST_SWAPPED | TEST_INVERTED},
    {">=", 2, 7, FUNCTION_TEST, ON_NUMBERS(SLT, ULT, FLE), TEST_INVERTED},
    {"<<", 2, 8, FUNCTION_PRIMITIVE, ON_INTEGERS(SHL, SHL), 0},
    {">>", 2, 8, FUNCTION_PRIMITIVE, ON_INTEGERS(ASHR, LSHR), 0},
    {"+", 2, 9, FUNCTION_PRIMITIVE, ON_NUMBERS(ADD, ADD, FADD), 0},
    {"-", 2, 9, FUNCTION_PRIMITIVE, ON_NUMBERS(SUB, SUB, FSUB), 0},
    {"*", 2, 10, FUNCTION_PRIMITIVE, ON_NUMBERS(MUL, MUL, FMUL), 0},
    {"/", 2, 10, FUNCTION_PRIMITIVE, ON_NUMBERS(SDIV, UDIV, FDIV), 0},
    {"%", 2, 10, FUNCTION_PRIMITIVE, ON_INTEGERS(SREM, UREM), 0},
    {"-", 1, 0, FUNCTION_NEGATE, ON_NUMBERS(SUB, SUB, FNEG), 0},
    {"~", 1, 0, FUNCTION_PRIMITIVE, ON_INTEGERS(NOT, NOT), 0},
    {"!", 1, 0, FUNCTION_PRIMITIVE, ON_BOOLS(NOT), 0},
};

static const Function functions[] = {
    {"mul_high", 2, 0, FUNCTION_PRIMITIVE, ON_INTEGERS(SMUL_HIGH, UMUL_HIGH), 0},
    {"popcount", 1, 0, FUNCTION_PRIMITIVE, ON_INTEGERS(POPCOUNT, POPCOUNT), 0},
    {"clz", 1, 0, FUNCTION_PRIMITIVE, ON_INTEGERS(CLZ, CLZ), 0},
    {"ctz", 1, 0, FUNCTION_PRIMITIVE, ON_INTEGERS(CTZ, CTZ), 0},
    {"reverse_bits", 1, 0, FUNCTION_PRIMITIVE, ON_INTEGERS(REVERSE, REVERSE), 0},
    {"fma", 3, 0, FUNCTION_PRIMITIVE, ON_FLOATS(FMA), 0},
    {"sqrt", 1, 0, FUNCTION_PRIMITIVE, ON_FLOATS(FSQRT), 0},
    {"abs", 1, 0, FUNCTION_PRIMITIVE, ON_FLOATS(FABS), 0},
    {"floor", 1, 0, FUNCTION_PRIMITIVE, ON_FLOATS(FLOOR), 0},
    {"ceil", 1, 0, FUNCTION_PRIMITIVE, ON_FLOATS(CEIL), 0},
    {"trunc", 1, 0, FUNCTION_PRIMITIVE, ON_FLOATS(FTRUNC), 0},
    {"round_even", 1, 0, FUNCTION_PRIMITIVE, ON_FLOATS(ROUND_EVEN), 0},
    {"sign_bit", 1, 0, FUNCTION_TEST, ON_FLOATS(SIGN_BIT), 0},
    {"derivative", 2, 0, FUNCTION_DERIVATIVE, ON_FLOATS(DERIVATIVE), 0},
#define X(enumerator, name, operands) \
    {#name, operands, 0, FUNCTION_PRIMITIVE, ON_FLOATS(LIBM##operands), LIBM_##enumerator},
    LIBM_FUNCTIONS(X)
#undef X
    {"nearest", 1, 0, FUNCTION_ROUNDING, {0}, ROUND_NEAREST},
    {"toward_zero", 1, 0, FUNCTION_ROUNDING, {0}, ROUND_TOWARD_ZERO},
    {"bits_of", 1, 0, FUNCTION_BITS_OF, ON_FLOATS(BITCAST), 0},
    {"float_of", 1, 0, FUNCTION_FLOAT_OF, ON_INTEGERS(BITCAST, BITCAST), 0},
    {"signed", 1, 0, FUNCTION_SIGNEDNESS, ON_INTEGERS(BITCAST, BITCAST), BASE_INT},
    {"unsigned", 1, 0, FUNCTION_SIGNEDNESS, ON_INTEGERS(BITCAST, BITCAST), BASE_UINT},
    {"wide", 1, 0, FUNCTION_WIDE, ON_FLOATS(F_TO_F), 0},
    {"convert_like", 2, 0, FUNCTION_CONVERT_LIKE, {0}, 0},
    {"all", 1, 0, FUNCTION_REDUCE, ON_BOOLS(AND), 0},
    {"any", 1, 0, FUNCTION_REDUCE, ON_BOOLS(OR), 0},
    {"sum", 1, 0, FUNCTION_REDUCE, ON_NUMBERS(ADD, ADD, FADD), 0},
    {"reverse", 1, 0, FUNCTION_REVERSE, {0}, 0},
    {"pack", 1, 0, FUNCTION_PACK, ON_INTEGERS(OR, OR), 0},
    {"unpack", 2, 0, FUNCTION_UNPACK, ON_INTEGERS(LSHR, LSHR), 0},
};
// clang-format on

typedef struct Parser {
    Lexer *lexer;
    Arena *arena;
    const OpSet *set;
    const Scope *scope;
    unsigned depth;
} Parser;

bool hn_op_type_named(const char *name, OpType *type) {
    for (unsigned base = BASE_BOOL; base <= BASE_FLOAT; base++) {
        const char *prefix = hn_base_type_name(base);
        if (strncmp(name, prefix, strlen(prefix)) != 0)
            continue;
        const char *size = name + strlen(prefix);
        uint64_t bits = 0;
        if (*size && (*size == '0' || !hn_parse_integer(size, &bits) || !base_type_has_width(base, bits)))
            return false;
        *type = (OpType){(uint8_t)base, (uint8_t)bits, 0};
        return true;
    }
    return false;
}

static const Function *find_function(const char *name) {
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    return NULL;
}

static const struct NamedValue {
    char name[6];
    ExprKind kind;
    uint64_t value;
} named_values[] = {
    {"bits", EXPR_BITS, 0},
    {"true", EXPR_BOOL, 1},
    {"false", EXPR_BOOL, 0},
    {"inf", EXPR_REAL, 0x7ff0000000000000},
    {"nan", EXPR_REAL, 0x7ff8000000000000},
};

static const struct NamedValue *find_named_value(const char *name) {
    for (size_t i = 0; i < COUNT_OF(named_values); i++)
        if (strcmp(named_values[i].name, name) == 0)
            return &named_values[i];
    return NULL;
}

bool hn_op_name_is_reserved(const char *name) {
    OpType type;
    return find_function(name) || find_named_value(name) || hn_op_type_named(name, &type);
}

void hn_scope_add(Scope *scope, Arena *arena, Token name, const Expr *value) {
    if (find_named_value(name.text))
        hn_fail_at(arena, name.at, "'%s' is a word of the language", name.text);
    for (uint32_t i = 0; i < scope->count; i++)
        if (strcmp(scope->names[i], name.text) == 0)
            hn_fail_at(arena, name.at, "there is already a variable '%s'", name.text);
    if (scope->count == MAX_VARIABLES)
        hn_fail_at(arena, name.at, "an entry has at most %d variables", MAX_VARIABLES);
    scope->names[scope->count] = name.text;
    scope->values[scope->count++] = value;
}

static Expr *new_expr(Arena *arena, ExprKind kind, Location at, uint64_t value) {
    Expr *expr = ARENA_NEW(arena, Expr, 1);
    *expr = (Expr){.kind = kind, .at = at, .value = value};
    return expr;
}

static Expr *with_arguments(Arena *arena, Expr *expr, uint32_t count, const Expr *const *arguments) {
    expr->count = count;
    expr->arguments = ARENA_NEW(arena, const Expr *, count);
    for (uint32_t i = 0; i < count; i++)
        expr->arguments[i] = arguments[i];
    return expr;
}

const Expr *hn_expr_with_lets(Arena *arena, const Scope *scope, const Expr *body) {
    for (uint32_t slot = scope->count; slot-- && scope->values[slot];) {
        const Expr *parts[] = {scope->values[slot], body};
        body = with_arguments(arena, new_expr(arena, EXPR_LET, body->at, slot), 2, parts);
    }
    return body;
}

static const Expr *parse_select(Parser *p);

static Expr *parse_list(Parser *p, Expr *expr, const char *closing) {
    const Expr *items[MAX_SOURCES];
    uint32_t count = 0;
    do {
        if (count == MAX_SOURCES)
            hn_fail_at(p->arena, p->lexer->token.at, "a list has at most %d items", MAX_SOURCES);
        items[count++] = parse_select(p);
    } while (hn_lex_accept(p->lexer, ","));
    hn_lex_expect(p->lexer, closing);
    return with_arguments(p->arena, expr, count, items);
}

static _Noreturn void fail_unknown_function(const Parser *p, Token name) {
    Suggestion suggestion = {.word = name.text};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        hn_suggest(&suggestion, functions[i].name);
    for (uint32_t i = 0; i < p->set->helpers.count; i++)
        hn_suggest(&suggestion, p->set->helpers.items[i]->name);
    for (uint32_t i = 0; i < p->set->table.count; i++)
        hn_suggest(&suggestion, p->set->table.ops[i].name);
    hn_fail_at(p->arena, name.at, "no function or earlier opcode '%s'%s", name.text,
               hn_suggestion_text(p->arena, &suggestion));
}

// Returns how many arguments the callee takes. The newest helper wins, so that a user's file is not broken
// by a built-in helper that comes to have the same name.
static uint32_t resolve_callee(const Parser *p, Token name, Expr *call) {
    int op = hn_op_find(&p->set->table, name.text);
    for (uint32_t i = p->set->helpers.count; i--;) {
        const Helper *helper = p->set->helpers.items[i];
        if (strcmp(helper->name, name.text) == 0 && (op < 0 || (uint32_t)op < helper->earlier_ops)) {
            call->kind = EXPR_HELPER;
            call->helper = helper;
            return helper->parameter_count;
        }
    }
    if (op >= 0) {
        call->kind = EXPR_OPCODE;
        call->value = (uint64_t)op;
        return p->set->table.ops[op].source_count;
    }
    if (hn_op_type_named(name.text, &call->type)) {
        call->kind = EXPR_CONVERT;
        return 1;
    }
    call->function = find_function(name.text);
    if (!call->function)
        fail_unknown_function(p, name);
    return call->function->arguments;
}

static const Expr *parse_call(Parser *p, Token name) {
    Expr *call = new_expr(p->arena, EXPR_FUNCTION, name.at, 0);
    uint32_t expected = resolve_callee(p, name, call);
    if (parse_list(p, call, ")")->count != expected)
        hn_fail_at(p->arena, name.at, "'%s' takes %u argument%s, not %u", name.text, (unsigned)expected,
                   expected == 1 ? "" : "s", (unsigned)call->count);
    return call;
}

static const Expr *variable(const Parser *p, Token name) {
    const struct NamedValue *named = find_named_value(name.text);
    if (named)
        return new_expr(p->arena, named->kind, name.at, named->value);
    for (uint32_t slot = 0; slot < p->scope->count; slot++)
        if (strcmp(p->scope->names[slot], name.text) == 0)
            return new_expr(p->arena, EXPR_VARIABLE, name.at, slot);
    Suggestion suggestion = {.word = name.text};
    for (uint32_t slot = 0; slot < p->scope->count; slot++)
        hn_suggest(&suggestion, p->scope->names[slot]);
    hn_fail_at(p->arena, name.at, "no variable '%s'%s", name.text, hn_suggestion_text(p->arena, &suggestion));
}

static const Expr *parse_primary(Parser *p) {
    Token token = p->lexer->token;
    if (hn_lex_accept(p->lexer, "(")) {
        const Expr *inner = parse_select(p);
        hn_lex_expect(p->lexer, ")");
        return inner;
    }
    if (hn_lex_accept(p->lexer, "["))
        return parse_list(p, new_expr(p->arena, EXPR_VECTOR, token.at, 0), "]");
    if (token.kind == TOKEN_INTEGER)
        return new_expr(p->arena, EXPR_INTEGER, token.at, hn_lex_next(p->lexer).integer);
    if (token.kind == TOKEN_FLOAT)
        return new_expr(p->arena, EXPR_REAL, token.at, bits_of_double(hn_lex_next(p->lexer).real));
    hn_lex_expect_kind(p->lexer, TOKEN_NAME, "an expression");
    return hn_lex_accept(p->lexer, "(") ? parse_call(p, token) : variable(p, token);
}

static const Expr *parse_indexed(Parser *p) {
    const Expr *expr = parse_primary(p);
    while (hn_lex_accept(p->lexer, "[")) {
        Token index = hn_lex_expect_kind(p->lexer, TOKEN_INTEGER, "a component's number");
        hn_lex_expect(p->lexer, "]");
        expr = with_arguments(p->arena, new_expr(p->arena, EXPR_INDEX, index.at, index.integer), 1, &expr);
    }
    return expr;
}

static const Function *next_operator(const Parser *p, unsigned arguments) {
    for (size_t i = 0; p->lexer->token.kind == TOKEN_SYMBOL && i < COUNT_OF(operators); i++)
        if (operators[i].arguments == arguments && hn_lex_is(p->lexer, operators[i].name))
            return &operators[i];
    return NULL;
}

static Expr *take_operator(Parser *p, const Function *function) {
    Expr *expr = new_expr(p->arena, EXPR_FUNCTION, hn_lex_next(p->lexer).at, 0);
    expr->function = function;
    return expr;
}

static void descend(Parser *p) {
    if (++p->depth > MAX_EXPR_DEPTH)
        hn_fail_at(p->arena, p->lexer->token.at, "an expression nests at most %d deep", MAX_EXPR_DEPTH);
}

static const Expr *parse_unary(Parser *p) {
    const Function *function = next_operator(p, 1);
    if (!function)
        return parse_indexed(p);
    Expr *expr = take_operator(p, function);
    descend(p);
    const Expr *operand = parse_unary(p);
    p->depth--;
    return with_arguments(p->arena, expr, 1, &operand);
}

static const Expr *parse_binary(Parser *p, unsigned above) {
    const Expr *left = parse_unary(p);
    for (const Function *function; (function = next_operator(p, 2)) && function->precedence > above;) {
        Expr *expr = take_operator(p, function);
        descend(p);
        const Expr *operands[] = {left, parse_binary(p, function->precedence)};
        p->depth--;
        left = with_arguments(p->arena, expr, 2, operands);
    }
    return left;
}

static const Expr *parse_select(Parser *p) {
    descend(p);
    const Expr *parts[3] = {parse_binary(p, 0)};
    Location at = p->lexer->token.at;
    if (hn_lex_accept(p->lexer, "?")) {
        parts[1] = parse_select(p);
        hn_lex_expect(p->lexer, ":");
        parts[2] = parse_select(p);
        parts[0] = with_arguments(p->arena, new_expr(p->arena, EXPR_SELECT, at, 0), 3, parts);
    }
    p->depth--;
    return parts[0];
}

const Expr *hn_parse_expr(Lexer *lexer, const OpSet *set, const Scope *scope) {
    Parser parser = {lexer, lexer->arena, set, scope, 0};
    return parse_select(&parser);
}
