// See suggest/expression.h.
#include "suggest/expression.h"

#include <stdio.h>
#include <stdlib.h>

#include "lang/primitives.h"

bool hn_is_plain_opcode(const OpInfo *op) {
    bool is_plain =
        !op->result.components && op->source_count <= MOST_OPERANDS && !(op->properties & OP_DERIVATIVE);
    for (unsigned i = 0; i < op->source_count; i++)
        is_plain &= !op->sources[i].components;
    return is_plain;
}

// With as few digits as give the value back.
static void put_real(Text *out, uint64_t literal, unsigned bits) {
    char digits[32];
    int precision = 6;
    do
        snprintf(digits, sizeof digits, "%.*g", precision++, hn_float_value(literal, bits));
    while (precision <= 17 && hn_float_from_double(strtod(digits, NULL), bits, false) != literal);
    hn_text_printf(out, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
}

void hn_put_leaf(Text *out, Part leaf) {
    enum { MOST_DECIMAL = 254 };
    int64_t value = (int64_t)sign_filled(leaf.literal, leaf.bits);
    if (leaf.kind != PART_LITERAL)
        hn_text_printf(out, "%c", 'a' + leaf.index);
    else if (leaf.bits == 1)
        text_puts(out, leaf.literal ? "true" : "false");
    else if (leaf.is_float)
        put_real(out, leaf.literal, leaf.bits);
    else if (value >= -MOST_DECIMAL && value <= MOST_DECIMAL)
        hn_text_printf(out, "%d", (int)value);
    else
        hn_text_printf(out, "%#llx", (unsigned long long)leaf.literal);
}

typedef struct Speller {
    Text *out;
    const Part *first, *next;
    bool with_widths;
    unsigned names_seen;
} Speller;

static void put_parts(Speller *s) {
    const Part *part = s->next++;
    if (part->kind != PART_OPCODE) {
        bool is_new = part->kind != PART_LITERAL && part->index == s->names_seen;
        s->names_seen += is_new;
        text_puts(s->out, is_new && part->kind == PART_ANY_CONSTANT ? "#" : "");
        hn_put_leaf(s->out, *part);
        if (is_new && s->with_widths)
            hn_text_printf(s->out, "@%u", part->bits);
        return;
    }
    const OpInfo *op = &hn_builtin_ops.ops[part->index];
    hn_text_printf(s->out, "%s%s(", part->is_freed && part != s->first ? "once " : "", op->name);
    for (unsigned i = 0; i < op->source_count; i++) {
        put_parts(s);
        text_puts(s->out, i + 1 < op->source_count ? ", " : ")");
    }
}

void hn_put_expression(Text *out, const Expression *expression, bool with_widths) {
    put_parts(&(Speller){out, expression->parts, expression->parts, with_widths, 0});
}
