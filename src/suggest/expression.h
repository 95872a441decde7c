// A small tree of per-component opcodes, as it was found in a shader. It is flat and has no padding, so equal
// expressions have equal bytes.
#ifndef HONE_SUGGEST_EXPRESSION_H
#define HONE_SUGGEST_EXPRESSION_H

#include "base/text.h"
#include "lang/opcode.h"

enum { MOST_OPCODES = 3, MOST_OPERANDS = 3, MOST_PARTS = 1 + MOST_OPCODES * MOST_OPERANDS };

typedef enum PartKind { PART_OPCODE, PART_VARIABLE, PART_ANY_CONSTANT, PART_LITERAL } PartKind;

typedef struct Part {
    uint64_t literal;
    uint16_t index;   // of the opcode, or of the name
    uint8_t kind;     // PartKind
    uint8_t bits;     // of the value
    uint8_t op_width; // as hn_fold takes it
    bool is_float;
    bool is_freed; // an opcode that goes when the whole is replaced
    uint8_t unused;
} Part;

typedef struct Expression {
    Part parts[MOST_PARTS]; // in preorder
    uint32_t part_count, name_count;
} Expression;

// Whether an expression may hold the opcode.
bool hn_is_plain_opcode(const OpInfo *op);

// A name or a literal, as a rule's replacement spells it.
void hn_put_leaf(Text *out, Part leaf);

// As a rule's pattern.
void hn_put_expression(Text *out, const Expression *expression, bool with_widths);

#endif
