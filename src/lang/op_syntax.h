// The expressions of an .ops file as parsed. Names are resolved, but types are not known until a width is:
// see op_expand.c.
#ifndef HONE_LANG_OP_SYNTAX_H
#define HONE_LANG_OP_SYNTAX_H

#include "lang/op_set.h"

enum { MAX_VARIABLES = 48, MAX_EXPR_DEPTH = 64 };

typedef enum ExprKind {
    EXPR_INTEGER,  // `value`
    EXPR_REAL,     // `value` is a double's bits
    EXPR_BOOL,     // `value`
    EXPR_BITS,     // the instruction's width
    EXPR_VARIABLE, // slot `value`
    EXPR_LET,      // the second argument, with the first in slot `value`
    EXPR_VECTOR,   // the arguments, joined
    EXPR_INDEX,    // component `value`
    EXPR_SELECT,
    EXPR_CONVERT,  // to `type`
    EXPR_FUNCTION, // `function`, which may be an operator
    EXPR_HELPER,   // `helper`
    EXPR_OPCODE,   // opcode `value`
} ExprKind;

typedef enum FunctionKind {
    FUNCTION_PRIMITIVE, // per component; the result has the operands' type
    FUNCTION_TEST,      // per component; the result is a bool
    FUNCTION_NEGATE,
    FUNCTION_DERIVATIVE,
    FUNCTION_ROUNDING,
    FUNCTION_BITS_OF,
    FUNCTION_FLOAT_OF,
    FUNCTION_SIGNEDNESS,
    FUNCTION_WIDE,
    FUNCTION_CONVERT_LIKE,
    FUNCTION_REDUCE,
    FUNCTION_REVERSE,
    FUNCTION_PACK,
    FUNCTION_UNPACK,
} FunctionKind;

enum { TEST_SWAPPED = 1 << 0, TEST_INVERTED = 1 << 1 };

// An operator, or a function that the language provides.
typedef struct Function {
    char name[13];
    uint8_t arguments;
    uint8_t precedence;    // of a binary operator; higher binds tighter
    uint8_t kind;          // FunctionKind
    uint8_t primitives[4]; // by the operands' BaseType; 0 where that type is not allowed
    uint8_t variant;       // TEST_ flags, a LibmFunction, a Rounding or a BaseType
} Function;

struct Expr {
    ExprKind kind;
    Location at;
    uint64_t value;
    OpType type;
    const Function *function;
    const Helper *helper;
    uint32_t count;
    const Expr **arguments;
};

// The variables in sight, by slot.
typedef struct Scope {
    const char *names[MAX_VARIABLES];
    const Expr *values[MAX_VARIABLES]; // of a `let`; NULL for a parameter
    uint32_t count;
} Scope;

// `name` as a type without a component count, such as `uint` or `float16`.
bool hn_op_type_named(const char *name, OpType *type);

// Whether the language itself gives `name` a meaning.
bool hn_op_name_is_reserved(const char *name);

void hn_scope_add(Scope *scope, Arena *arena, Token name, const Expr *value);

// An expression that can see `scope`, whose `let`s it must be given by hn_expr_with_lets before it is used.
const Expr *hn_parse_expr(Lexer *lexer, const OpSet *set, const Scope *scope);
const Expr *hn_expr_with_lets(Arena *arena, const Scope *scope, const Expr *body);

#endif
