// Cuts text into tokens, expands `for` loops, and suggests a name for a misspelt one. See lang/lexer.h.
#include "lang/lexer.h"

#include <stdarg.h>
#include <stdio.h>

#include "lang/number.h"

enum { MAX_LOOP_DEPTH = 8, MAX_LOOP_VARIABLES = 8, MAX_REPEATS = 100000, MAX_WORD = 1000 };

struct Binding {
    const char *name, *value;
    const Binding *outer;
};

void hn_fail_at(Arena *arena, Location at, const char *format, ...) {
    char cause[sizeof(hone_message)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    hn_fail(arena->failure, HONE_ERROR_INVALID, "%s:%u:%u: %s", at.file, (unsigned)at.line,
            (unsigned)at.column, cause);
}

// Characters

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_word_char(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static char peek(const Lexer *lexer, size_t ahead) {
    if ((size_t)(lexer->end - lexer->cursor) <= ahead)
        return '\0';
    return lexer->cursor[ahead];
}

static bool looking_at(const Lexer *lexer, const char *text) {
    size_t length = strlen(text);
    return (size_t)(lexer->end - lexer->cursor) >= length && memcmp(lexer->cursor, text, length) == 0;
}

static bool at_line_end(const Lexer *lexer) {
    return lexer->cursor == lexer->end || *lexer->cursor == '\n' || *lexer->cursor == '\r';
}

static void advance(Lexer *lexer, size_t count) {
    while (count--) {
        char c = *lexer->cursor++;
        if (c == '\n' || (c == '\r' && peek(lexer, 0) != '\n')) {
            lexer->at.line++;
            lexer->at.column = 1;
        } else if (((unsigned char)c & 0xc0) != 0x80) { // not a UTF-8 continuation byte
            lexer->at.column++;
        }
    }
}

static void take_char(Lexer *lexer, Text *text) {
    hn_text_append(text, lexer->cursor, 1);
    advance(lexer, 1);
}

// At `$`: appends the variable's value. False, having moved nowhere, if no loop binds it.
static bool take_variable(Lexer *lexer, Text *text) {
    bool braced = peek(lexer, 1) == '{';
    size_t start = braced ? 2 : 1, length = 0;
    while (is_word_char(peek(lexer, start + length)))
        length++;
    if (braced && peek(lexer, start + length) != '}')
        return false;
    for (const Binding *binding = lexer->bindings; binding; binding = binding->outer) {
        if (strlen(binding->name) == length && memcmp(binding->name, lexer->cursor + start, length) == 0) {
            text_puts(text, binding->value);
            advance(lexer, start + length + braced);
            return true;
        }
    }
    return false;
}

// Tokens

static void read_doc_line(Lexer *lexer, Text *doc) {
    advance(lexer, looking_at(lexer, "/// ") ? 4 : 3);
    if (doc->chars.count)
        text_puts(doc, "\n");
    while (!at_line_end(lexer))
        if (peek(lexer, 0) != '$' || !take_variable(lexer, doc))
            take_char(lexer, doc);
}

static void skip_space(Lexer *lexer, Token *token) {
    const char *start = lexer->cursor;
    uint32_t line = lexer->at.line;
    Text doc = {.arena = lexer->arena};
    while (lexer->cursor < lexer->end) {
        if (looking_at(lexer, "///") && peek(lexer, 3) != '/') {
            read_doc_line(lexer, &doc);
        } else if (looking_at(lexer, "//")) {
            while (!at_line_end(lexer))
                advance(lexer, 1);
        } else if (*lexer->cursor && strchr(" \t\r\n\f\v", *lexer->cursor)) {
            advance(lexer, 1);
        } else {
            break;
        }
    }
    token->doc = doc.chars.count ? text_string(&doc) : NULL;
    token->follows_space = lexer->cursor != start;
    token->starts_line = lexer->at.line != line || lexer->cursor == lexer->end;
}

// Whether the next character belongs to the number begun in `word`, though no name could hold it.
// In `a@32.x` and `0..3` the point does not.
static bool continues_number(const Lexer *lexer, const char *word, size_t length) {
    if (!is_digit(word[0]))
        return false;
    bool hex = word[1] == 'x' || word[1] == 'X';
    char c = peek(lexer, 0), next = peek(lexer, 1);
    if (c == '.')
        return next != '.' && (hex || is_digit(next) || !is_word_char(next));
    return (c == '+' || c == '-') && strchr(hex ? "pP" : "eE", word[length - 1]);
}

static const char *read_word(Lexer *lexer, Location at) {
    char word[MAX_WORD + 1] = "";
    size_t length = 0;
    for (;;) {
        const char *part = lexer->cursor;
        size_t size = 1;
        if (peek(lexer, 0) == '$') {
            Text value = {.arena = lexer->arena};
            if (!take_variable(lexer, &value))
                hn_fail_at(lexer->arena, lexer->at, "no enclosing 'for' has this variable");
            part = text_string(&value);
            size = value.chars.count;
        } else if (is_word_char(peek(lexer, 0)) || continues_number(lexer, word, length)) {
            advance(lexer, 1);
        } else {
            return hn_arena_string(lexer->arena, word, length);
        }
        if (length + size > MAX_WORD)
            hn_fail_at(lexer->arena, at, "a word is longer than %d characters", MAX_WORD);
        memcpy(word + length, part, size);
        length += size;
    }
}

static void classify_word(Lexer *lexer, Token *token) {
    const char *word = token->text;
    if (!is_digit(word[0])) {
        token->kind = TOKEN_NAME;
        size_t length = 0;
        while (is_word_char(word[length]))
            length++;
        if (length == 0 || word[length])
            hn_fail_at(lexer->arena, token->at, "'%s' is not a name or a number", word);
    } else if (hn_parse_integer(word, &token->integer)) {
        token->kind = TOKEN_INTEGER;
        token->real = (double)token->integer;
    } else if (!hn_parse_real(word, &token->real)) {
        hn_fail_at(lexer->arena, token->at, "'%s' is not a number", word);
    } else if (strpbrk(word, word[1] == 'x' || word[1] == 'X' ? ".pP" : ".eE")) {
        token->kind = TOKEN_FLOAT;
    } else {
        hn_fail_at(lexer->arena, token->at, "%s does not fit in 64 bits", word);
    }
}

static const char *read_string(Lexer *lexer, Location at) {
    Text text = {.arena = lexer->arena};
    advance(lexer, 1);
    while (peek(lexer, 0) != '"') {
        if (at_line_end(lexer) || !*lexer->cursor)
            hn_fail_at(lexer->arena, at, "this string has no closing quote");
        if (peek(lexer, 0) != '$' || !take_variable(lexer, &text))
            take_char(lexer, &text);
    }
    advance(lexer, 1);
    if (text.chars.count > MAX_WORD)
        hn_fail_at(lexer->arena, at, "a string is longer than %d characters", MAX_WORD);
    return text_string(&text);
}

static const char *read_symbol(Lexer *lexer) {
    static const char pairs[][3] = {"->", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||", ".."};
    unsigned char c = (unsigned char)*lexer->cursor;
    if (c <= ' ' || c > '~')
        hn_fail_at(lexer->arena, lexer->at, "byte 0x%02x can stand only in a comment; the file must be UTF-8",
                   c);
    size_t length = 1;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (looking_at(lexer, pairs[i]))
            length = 2;
    advance(lexer, length);
    return hn_arena_string(lexer->arena, lexer->cursor - length, length);
}

static Token read_token(Lexer *lexer) {
    if (lexer->unsigned_part) {
        Token token = {.text = lexer->unsigned_part, .at = lexer->token.at};
        lexer->unsigned_part = NULL;
        classify_word(lexer, &token);
        return token;
    }
    Token token = {.kind = TOKEN_SYMBOL};
    skip_space(lexer, &token);
    token.at = lexer->at;
    if (lexer->cursor == lexer->end) {
        token.kind = TOKEN_END;
        token.text = "";
    } else if (*lexer->cursor == '"') {
        token.kind = TOKEN_STRING;
        token.text = read_string(lexer, token.at);
    } else if (*lexer->cursor == '$' || is_word_char(*lexer->cursor)) {
        token.text = read_word(lexer, token.at);
        if (token.text[0] == '-') {
            lexer->unsigned_part = token.text + 1;
            token.text = "-";
        } else {
            classify_word(lexer, &token);
        }
    } else {
        token.text = read_symbol(lexer);
    }
    return token;
}

void hn_lex_start(Lexer *lexer, Arena *arena, const char *file, const char *text, size_t size) {
    *lexer = (Lexer){.arena = arena, .cursor = size ? text : "", .at = {.line = 1, .column = 1}};
    lexer->end = lexer->cursor + size;
    lexer->at.file = hn_arena_string(arena, file, strlen(file));
    if (looking_at(lexer, "\xef\xbb\xbf"))
        lexer->cursor += 3;
    lexer->token = read_token(lexer);
    lexer->token.starts_line = true;
}

// Lines are indented relative to the first token, which is taken to start its own.
static void echo_token(Lexer *lexer, const Token *token) {
    Text *echo = lexer->echo;
    if (!echo->chars.count)
        lexer->echo_column = token->at.column;
    else if (token->starts_line)
        hn_text_printf(echo, "\n%*s", (int)(token->at.column - MIN(token->at.column, lexer->echo_column)),
                       "");
    else if (token->follows_space)
        text_puts(echo, " ");
    text_puts(echo, token->text);
}

Token hn_lex_next(Lexer *lexer) {
    Token current = lexer->token;
    if (lexer->echo)
        echo_token(lexer, &current);
    lexer->token = read_token(lexer);
    return current;
}

bool hn_lex_is(const Lexer *lexer, const char *text) {
    const Token *token = &lexer->token;
    return token->text[0] == text[0] && token->kind != TOKEN_STRING && strcmp(token->text, text) == 0;
}

bool hn_lex_accept(Lexer *lexer, const char *text) {
    if (!hn_lex_is(lexer, text))
        return false;
    hn_lex_next(lexer);
    return true;
}

void hn_lex_unexpected(const Lexer *lexer, const char *what) {
    if (lexer->token.kind == TOKEN_END)
        hn_fail_at(lexer->arena, lexer->token.at, "expected %s, but the file ends", what);
    hn_fail_at(lexer->arena, lexer->token.at, "expected %s, found '%s'", what, lexer->token.text);
}

void hn_lex_expect(Lexer *lexer, const char *text) {
    if (hn_lex_accept(lexer, text))
        return;
    char quoted[64];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    hn_lex_unexpected(lexer, quoted);
}

Token hn_lex_expect_kind(Lexer *lexer, TokenKind kind, const char *what) {
    if (lexer->token.kind != kind)
        hn_lex_unexpected(lexer, what);
    return hn_lex_next(lexer);
}

// Loops

static const char *read_loop_value(Lexer *lexer) {
    bool negative = hn_lex_accept(lexer, "-");
    if (lexer->token.kind == TOKEN_SYMBOL || lexer->token.kind == TOKEN_END)
        hn_lex_unexpected(lexer, "a name, a number or a string");
    Text value = {.arena = lexer->arena};
    hn_text_printf(&value, "%s%s", negative ? "-" : "", hn_lex_next(lexer).text);
    return text_string(&value);
}

// One row of values, bound to `names` in front of the enclosing loops' variables.
static const Binding *read_loop_row(Lexer *lexer, const char *const *names, unsigned count) {
    const Binding *row = lexer->bindings;
    if (count > 1)
        hn_lex_expect(lexer, "(");
    for (unsigned i = 0; i < count; i++) {
        if (i)
            hn_lex_expect(lexer, ",");
        Binding *binding = ARENA_NEW(lexer->arena, Binding, 1);
        *binding = (Binding){names[i], read_loop_value(lexer), row};
        row = binding;
    }
    if (count > 1)
        hn_lex_expect(lexer, ")");
    return row;
}

void hn_lex_for(Lexer *lexer, void (*item)(void *context), void *context) {
    Location at = hn_lex_next(lexer).at;
    const char *names[MAX_LOOP_VARIABLES];
    unsigned count = 0;
    do {
        if (count == MAX_LOOP_VARIABLES)
            hn_fail_at(lexer->arena, at, "a loop has at most %d variables", MAX_LOOP_VARIABLES);
        names[count++] = hn_lex_expect_kind(lexer, TOKEN_NAME, "a loop variable").text;
    } while (hn_lex_accept(lexer, ","));
    hn_lex_expect(lexer, "in");

    VECTOR(Binding) rows = {0};
    do {
        Binding row = *read_loop_row(lexer, names, count);
        VECTOR_PUSH(lexer->arena, rows, row);
        hn_lex_accept(lexer, ",");
    } while (!hn_lex_is(lexer, "{"));
    if (lexer->loop_depth == MAX_LOOP_DEPTH)
        hn_fail_at(lexer->arena, at, "loops nest at most %d deep", MAX_LOOP_DEPTH);

    Lexer body = *lexer;
    for (uint32_t row = 0; row < rows.count; row++) {
        body.repeats = lexer->repeats + 1;
        if (body.repeats > MAX_REPEATS)
            hn_fail_at(lexer->arena, at, "a file's loops repeat at most %d times in all", MAX_REPEATS);
        *lexer = body;
        lexer->bindings = &rows.items[row];
        lexer->loop_depth++;
        hn_lex_next(lexer);
        while (!hn_lex_is(lexer, "}")) {
            if (lexer->token.kind == TOKEN_END)
                hn_fail_at(lexer->arena, at, "this loop has no closing '}'");
            item(context);
        }
    }
    lexer->bindings = body.bindings;
    lexer->loop_depth = body.loop_depth;
    hn_lex_next(lexer);
}

// Suggestions

enum { MAX_SUGGESTED = 63 };

static int lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

// Insertions, deletions, changes and swaps of neighbours each count as one.
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t cost[MAX_SUGGESTED + 1][MAX_SUGGESTED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + (lower_case(a[i - 1]) != lower_case(b[j - 1])));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

void hn_suggest(Suggestion *suggestion, const char *candidate) {
    size_t length = strlen(suggestion->word), candidate_length = strlen(candidate);
    if (length > MAX_SUGGESTED || candidate_length > MAX_SUGGESTED)
        return;
    unsigned distance = edit_distance(suggestion->word, length, candidate, candidate_length);
    if (distance <= (length + 2) / 3 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *hn_suggestion_text(Arena *arena, const Suggestion *suggestion) {
    Text text = {.arena = arena};
    if (suggestion->best)
        hn_text_printf(&text, "; did you mean '%s'?", suggestion->best);
    return text_string(&text);
}
