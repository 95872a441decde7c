// The tokens of .ops and .rules files, and their errors. A parser looks at `lexer->token` and moves on with
// hn_lex_next. A Lexer is a plain value: to look ahead, copy it.
//
// Both languages repeat text in the same way, so that is here too:
//
//     for N in 2 3 4 { ... fdot$N ... }
//     for OP, UNIT in (iadd, 0) (imul, 1) { ... $OP(a, $UNIT) ... ${OP}_sat ... }
#ifndef HONE_LANG_LEXER_H
#define HONE_LANG_LEXER_H

#include "base/text.h"

typedef struct Location {
    const char *file;
    uint32_t line, column; // from 1; a column is a character, and so is a tab
} Location;

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_NAME,    // letters, digits and _
    TOKEN_INTEGER, // decimal or hex; a minus sign is a token of its own
    TOKEN_FLOAT,   // has a point or an exponent; `inf` and `nan` are names
    TOKEN_STRING,  // "text" on one line, with no escapes; `text` is without the quotes
    TOKEN_SYMBOL,  // one of -> == != <= >= << >> && || .. or any other single punctuation mark
} TokenKind;

typedef struct Token {
    TokenKind kind;
    const char *text; // NUL-terminated, in the arena
    uint64_t integer;
    double real; // of an integer too
    Location at;
    bool starts_line, follows_space;
    const char *doc; // the `///` lines just before the token, joined by newlines; or NULL
} Token;

typedef struct Binding Binding;

typedef struct Lexer {
    Arena *arena;
    Token token;
    const char *cursor, *end;
    Location at; // of the cursor
    const Binding *bindings;
    const char *unsigned_part; // the next token, after a variable with a negative value
    Text *echo;                // if not NULL, gets each token that is passed, laid out as in the file
    uint32_t echo_column;
    unsigned loop_depth;
    uint32_t repeats; // how many loop bodies have been read, which is limited
} Lexer;

// Reads the first token. `file` is copied; `text` must last as long as the lexer is used.
void hn_lex_start(Lexer *lexer, Arena *arena, const char *file, const char *text, size_t size);

// Returns the current token and moves to the next.
Token hn_lex_next(Lexer *lexer);

// These take the text of a name or a symbol.
bool hn_lex_is(const Lexer *lexer, const char *text);
bool hn_lex_accept(Lexer *lexer, const char *text);
void hn_lex_expect(Lexer *lexer, const char *text);

// `what` completes "expected ...", as in "an opcode".
Token hn_lex_expect_kind(Lexer *lexer, TokenKind kind, const char *what);
_Noreturn void hn_lex_unexpected(const Lexer *lexer, const char *what);

// At `for`: reads the whole loop. For each row of values, calls `item` until the closing brace is next.
// A value is a name or a number (with its sign), or a string, which may be empty. A word that holds `$X`
// must come to one name, or to one number with or without a minus sign. `$X` works in `///` lines too.
void hn_lex_for(Lexer *lexer, void (*item)(void *context), void *context);

// Fails with HONE_ERROR_INVALID and "file:line:column: cause".
_Noreturn void hn_fail_at(Arena *arena, Location at, const char *format, ...) PRINTF_LIKE(3);

// Finds the candidate nearest to a misspelt word. Start with `Suggestion s = {.word = word}`.
typedef struct Suggestion {
    const char *word;
    const char *best; // NULL if nothing was near
    unsigned distance;
} Suggestion;

void hn_suggest(Suggestion *suggestion, const char *candidate);

// "; did you mean 'fadd'?", or "".
const char *hn_suggestion_text(Arena *arena, const Suggestion *suggestion);

#endif
