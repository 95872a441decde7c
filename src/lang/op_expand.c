// Turns an opcode's expressions into a Meaning at one width, checking types as it goes. Calls are inlined and
// vectors split into components. A literal has no type of its own: it is a 64-bit constant, or a choice
// between such constants, until it meets a typed value and is made again in that type.
#include <stdarg.h>
#include <stdio.h>

#include "lang/node_graph.h"
#include "lang/op_syntax.h"
#include "lang/primitives.h"

enum { MAX_STEPS = 20000, DERIVATIVE_KINDS = 6 };

// `type.components` is at least 1, and a bool has 1 bit.
typedef struct Value {
    OpType type;
    bool is_literal;
    uint16_t nodes[MAX_COMPONENTS];
} Value;

typedef struct Expander {
    const OpSet *set;
    NodeGraph graph;
    const char *name;        // of the opcode asked for
    unsigned outer_bits;     // its width
    unsigned bits;           // the width of the opcode being inlined
    const Expr *expr, *call; // the expression at hand, and the outermost call that it is inside
    Rounding rounding;
    unsigned depth, steps;
} Expander;

static _Noreturn PRINTF_LIKE(2) void fail(const Expander *x, const char *format, ...) {
    char cause[sizeof(hone_message)], width[8] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (x->outer_bits)
        snprintf(width, sizeof width, "@%u", (uint8_t)x->outer_bits);
    hn_fail_at(x->graph.arena, (x->call ? x->call : x->expr)->at, "%s (in %s%s)", cause, x->name, width);
}

static const char *type_text(const Expander *x, Value value) {
    if (value.is_literal)
        return value.type.base == BASE_FLOAT ? "a float literal" : "an integer literal";
    value.type.components = value.type.components == 1 ? 0 : value.type.components;
    return hn_op_type_text(x->graph.arena, value.type);
}

// Nodes

static OpType scalar_type(unsigned base, unsigned bits) {
    return (OpType){(uint8_t)base, (uint8_t)(base == BASE_BOOL ? 1 : bits), 1};
}

static bool takes_rounding(unsigned primitive) {
    return (primitive >= PRIM_FADD && primitive <= PRIM_U_TO_F) || primitive == PRIM_LIBM1 ||
           primitive == PRIM_LIBM2;
}

static Value leaf(Expander *x, Primitive primitive, OpType type, uint64_t value) {
    Node node = {primitive, type.bits, type.base == BASE_FLOAT, ROUND_BY_MODE, {NO_NODE, NO_NODE, NO_NODE},
                 value};
    type.components = 1;
    return (Value){.type = type, .nodes = {hn_graph_add(&x->graph, node)}};
}

static Value constant(Expander *x, OpType type, uint64_t value) {
    return leaf(x, PRIM_CONSTANT, type, low_bits(value, type.bits));
}

static Value literal(Expander *x, unsigned base, uint64_t value) {
    Value result = constant(x, scalar_type(base, 64), value);
    result.is_literal = true;
    return result;
}

static Value component(Value value, unsigned index) {
    value.nodes[0] = value.nodes[value.type.components == 1 ? 0 : index];
    value.type.components = 1;
    return value;
}

static unsigned common_length(const Expander *x, const Value *values, unsigned count) {
    unsigned length = 1;
    for (unsigned i = 0; i < count; i++) {
        unsigned own = values[i].type.components;
        if (own != 1 && length != 1 && own != length)
            fail(x, "vectors of %u and %u components do not match", length, own);
        length = MAX(length, own);
    }
    return length;
}

// A primitive on each component, with scalars broadcast.
static Value apply_variant(Expander *x, unsigned primitive, uint64_t variant, OpType type,
                           const Value *operands, unsigned count) {
    type.components = (uint8_t)common_length(x, operands, count);
    Value result = {.type = type};
    Rounding rounding = takes_rounding(primitive) ? x->rounding : ROUND_BY_MODE;
    Node node = {(uint8_t)primitive,          type.bits, type.base == BASE_FLOAT, rounding,
                 {NO_NODE, NO_NODE, NO_NODE}, variant};
    for (unsigned i = 0; i < type.components; i++) {
        for (unsigned k = 0; k < count; k++)
            node.operands[k] = component(operands[k], i).nodes[0];
        result.nodes[i] = hn_graph_add(&x->graph, node);
    }
    return result;
}

static Value unary(Expander *x, unsigned primitive, OpType type, Value a) {
    return apply_variant(x, primitive, 0, type, &a, 1);
}

static Value binary(Expander *x, unsigned primitive, OpType type, Value a, Value b) {
    return apply_variant(x, primitive, 0, type, (Value[]){a, b}, 2);
}

static Value choose(Expander *x, Value condition, Value a, Value b) {
    return apply_variant(x, PRIM_SELECT, 0, a.type, (Value[]){condition, a, b}, 3);
}

// Types

static bool is_integer(OpType type) {
    return type.base == BASE_INT || type.base == BASE_UINT;
}

static uint64_t literal_bits(const Expander *x, const Node *node, OpType type) {
    bool negative = top_bit(node->value, 64);
    if (type.base == BASE_FLOAT)
        return node->is_float
                   ? hn_float_from_double(hn_float_value(node->value, 64), type.bits, false)
                   : hn_float_from_integer(negative, magnitude_of(node->value, 64), type.bits, false);
    if (node->is_float || type.base == BASE_BOOL)
        fail(x, "%s cannot be %s", node->is_float ? "a float literal" : "a number",
             node->is_float ? "an integer or a bool" : "a bool");
    uint64_t low = low_bits(node->value, type.bits);
    if (node->value != low && node->value != sign_filled(low, type.bits))
        fail(x, "%s%llu does not fit in %u bits", negative ? "-" : "",
             (unsigned long long)magnitude_of(node->value, 64), type.bits);
    return low;
}

static void step_in(Expander *x) {
    if (++x->depth > MAX_EXPR_DEPTH)
        fail(x, "an expression nests at most %d deep, calls included", MAX_EXPR_DEPTH);
    if (++x->steps > MAX_STEPS)
        fail(x, "with its calls inlined, the meaning takes over %d steps", MAX_STEPS);
}

static uint16_t retyped_literal(Expander *x, uint16_t index, OpType type) {
    Node node = x->graph.nodes.items[index];
    if (node.primitive == PRIM_CONSTANT)
        return constant(x, type, literal_bits(x, &node, type)).nodes[0];
    step_in(x);
    node.operands[1] = retyped_literal(x, node.operands[1], type);
    node.operands[2] = retyped_literal(x, node.operands[2], type);
    node.bits = type.bits;
    node.is_float = type.base == BASE_FLOAT;
    x->depth--;
    return hn_graph_add(&x->graph, node);
}

static Value literal_as(Expander *x, Value value, OpType type) {
    type.components = value.type.components;
    Value result = {.type = type};
    for (unsigned i = 0; i < type.components; i++)
        result.nodes[i] = retyped_literal(x, value.nodes[i], type);
    return result;
}

// Gives the values one type. Returns whether they are all literals, which they then stay.
static bool unify(Expander *x, Value *values, unsigned count) {
    Value model = values[0];
    for (unsigned i = 1; i < count; i++)
        if (model.is_literal && (!values[i].is_literal || values[i].type.base == BASE_FLOAT))
            model = values[i];
    for (unsigned i = 0; i < count; i++) {
        if (values[i].is_literal)
            values[i] = literal_as(x, values[i], model.type);
        if (values[i].type.base != model.type.base || values[i].type.bits != model.type.bits)
            fail(x, "%s does not match %s; convert one", type_text(x, model), type_text(x, values[i]));
    }
    return model.is_literal;
}

static Value convert(Expander *x, Value value, OpType to) {
    OpType from = value.type;
    to.components = from.components;
    if (value.is_literal && to.base != BASE_BOOL && (to.base == BASE_FLOAT || from.base != BASE_FLOAT))
        return literal_as(x, value, to);
    if (from.base != BASE_BOOL && to.base == BASE_BOOL)
        fail(x, "nothing converts to a bool; compare it with 0");
    if (from.base == BASE_BOOL && to.base == BASE_FLOAT)
        return choose(x, value, constant(x, to, hn_float_from_double(1, to.bits, false)), constant(x, to, 0));
    if (from.base == BASE_FLOAT && to.base != BASE_FLOAT)
        return unary(x, to.base == BASE_INT ? PRIM_F_TO_S : PRIM_F_TO_U, to, value);
    if (from.base != BASE_FLOAT && to.base == BASE_FLOAT)
        return unary(x, from.base == BASE_INT ? PRIM_S_TO_F : PRIM_U_TO_F, to, value);
    if (from.bits == to.bits) {
        value.type = to;
        return value;
    }
    if (to.base == BASE_FLOAT)
        return unary(x, PRIM_F_TO_F, to, value);
    return unary(x,
                 to.bits < from.bits     ? PRIM_TRUNC
                 : from.base == BASE_INT ? PRIM_SEXT
                                         : PRIM_ZEXT,
                 to, value);
}

static OpType sized_type(const Expander *x, OpType type, unsigned bits) {
    if (!type.bits && type.base != BASE_BOOL && !base_type_has_width(type.base, bits))
        fail(x, "'%s' needs a width here", hn_base_type_name(type.base));
    OpType sized = scalar_type(type.base, op_type_bits(type, bits));
    sized.components = MAX(type.components, 1);
    return sized;
}

// `value` as an opcode's source or result. Signedness does not matter there, and a bool is a 1-bit integer.
static Value passed_as(Expander *x, Value value, OpType type, const char *what) {
    if (value.is_literal)
        value = literal_as(x, value, type);
    if (value.type.bits != type.bits || (value.type.base == BASE_FLOAT) != (type.base == BASE_FLOAT) ||
        value.type.components != type.components)
        fail(x, "%s must be %s, not %s", what, type_text(x, (Value){.type = type}), type_text(x, value));
    value.type = type;
    return value;
}

static uint64_t literal_integer(const Expander *x, Value value) {
    const Node *node = &x->graph.nodes.items[value.nodes[0]];
    if (!value.is_literal || node->is_float || node->primitive != PRIM_CONSTANT || value.type.components != 1)
        fail(x, "the last argument of '%s' must be an integer literal", x->expr->function->name);
    return node->value;
}

// The language's own functions

static unsigned primitive_for(const Expander *x, const Function *function, Value operand) {
    unsigned primitive = function->primitives[operand.type.base];
    if (!primitive)
        fail(x, "'%s' does not take %s", function->name, type_text(x, operand));
    return primitive;
}

static Value test(Expander *x, const Function *function, Value *operands) {
    unify(x, operands, function->arguments);
    unsigned primitive = primitive_for(x, function, operands[0]), flags = function->variant;
    if (primitive == PRIM_FLE) // with NaNs, `a <= b` is not `!(b < a)`
        flags ^= TEST_SWAPPED | TEST_INVERTED;
    OpType type = scalar_type(BASE_BOOL, 1);
    Value result = flags & TEST_SWAPPED ? binary(x, primitive, type, operands[1], operands[0])
                                        : apply_variant(x, primitive, 0, type, operands, function->arguments);
    return flags & TEST_INVERTED ? unary(x, PRIM_NOT, type, result) : result;
}

static Value arithmetic(Expander *x, const Function *function, Value *operands) {
    bool is_literal = unify(x, operands, function->arguments);
    unsigned primitive = primitive_for(x, function, operands[0]);
    OpType type = operands[0].type;
    Rounding outer = x->rounding;
    x->rounding = is_literal ? ROUND_NEAREST : outer;
    Value result = function->kind == FUNCTION_NEGATE && is_integer(type)
                       ? binary(x, primitive, type, constant(x, type, 0), operands[0])
                       : apply_variant(x, primitive, function->variant, type, operands, function->arguments);
    x->rounding = outer;
    for (unsigned i = 0; i < result.type.components; i++)
        is_literal &= x->graph.nodes.items[result.nodes[i]].primitive == PRIM_CONSTANT;
    result.is_literal = is_literal;
    return result;
}

static Value reduce(Expander *x, unsigned primitive, Value vector) {
    Value result = component(vector, 0);
    for (unsigned i = 1; i < vector.type.components; i++)
        result = binary(x, primitive, result.type, result, component(vector, i));
    return result;
}

// 0, step, 2 * step and so on.
static Value offsets(Expander *x, OpType type, unsigned count, uint64_t step) {
    Value result = {.type = {type.base, type.bits, (uint8_t)count}};
    for (unsigned i = 0; i < count; i++)
        result.nodes[i] = constant(x, type, i * step).nodes[0];
    return result;
}

static Value pack(Expander *x, Value parts) {
    unsigned count = parts.type.components, bits = parts.type.bits;
    if (!base_type_has_width(BASE_UINT, (uint64_t)count * bits))
        fail(x, "%s does not fill an integer", type_text(x, parts));
    OpType type = scalar_type(BASE_UINT, count * bits);
    parts.type.base = BASE_UINT;
    Value widened = convert(x, parts, type);
    return reduce(x, PRIM_OR, binary(x, PRIM_SHL, type, widened, offsets(x, type, count, bits)));
}

static Value unpack(Expander *x, Value whole, uint64_t count) {
    if (whole.type.components != 1 || count < 2 || count > MAX_COMPONENTS || whole.type.bits % count ||
        !base_type_has_width(BASE_UINT, whole.type.bits / count))
        fail(x, "%s does not split into that many integers", type_text(x, whole));
    unsigned bits = whole.type.bits / (unsigned)count;
    Value shifted = binary(x, PRIM_LSHR, whole.type, whole, offsets(x, whole.type, (unsigned)count, bits));
    return unary(x, PRIM_TRUNC, scalar_type(BASE_UINT, bits), shifted);
}

static Value reversed(Value vector) {
    Value result = vector;
    for (unsigned i = 0; i < vector.type.components; i++)
        result.nodes[i] = vector.nodes[vector.type.components - 1 - i];
    return result;
}

static Value call_function(Expander *x, const Function *function, Value *arguments) {
    Value first = arguments[0];
    switch (function->kind) {
    case FUNCTION_PRIMITIVE:
    case FUNCTION_NEGATE: return arithmetic(x, function, arguments);
    case FUNCTION_TEST: return test(x, function, arguments);
    case FUNCTION_ROUNDING: return first;
    case FUNCTION_REVERSE: return reversed(first);
    case FUNCTION_CONVERT_LIKE: return convert(x, first, arguments[1].type);
    default: break;
    }
    if (first.is_literal)
        fail(x, "'%s' needs a typed value, not a literal", function->name);
    unsigned primitive = primitive_for(x, function, first), bits = first.type.bits;
    switch (function->kind) {
    case FUNCTION_DERIVATIVE:
        if (literal_integer(x, arguments[1]) >= DERIVATIVE_KINDS)
            fail(x, "a derivative's kind is 0 to %d", DERIVATIVE_KINDS - 1);
        return apply_variant(x, primitive, literal_integer(x, arguments[1]), first.type, &first, 1);
    case FUNCTION_BITS_OF: return unary(x, primitive, scalar_type(BASE_UINT, bits), first);
    case FUNCTION_FLOAT_OF:
        if (!base_type_has_width(BASE_FLOAT, bits))
            fail(x, "no float has %u bits", bits);
        return unary(x, primitive, scalar_type(BASE_FLOAT, bits), first);
    case FUNCTION_SIGNEDNESS: return convert(x, first, scalar_type(function->variant, bits));
    case FUNCTION_WIDE: return convert(x, first, scalar_type(BASE_FLOAT, MAX(bits, 32)));
    case FUNCTION_PACK: return pack(x, first);
    case FUNCTION_UNPACK: return unpack(x, first, literal_integer(x, arguments[1]));
    default: return reduce(x, primitive, first);
    }
}

// Expressions

static Value expand(Expander *x, const Expr *expr, Value *variables);

static Value inline_body(Expander *x, const Expr *body, const Value *arguments, unsigned count) {
    Value variables[MAX_VARIABLES];
    memcpy(variables, arguments, count * sizeof(Value));
    const Expr *site = x->expr, *outer_call = x->call;
    x->call = outer_call ? outer_call : site;
    step_in(x); // this frame is as large as an expression's
    Value result = expand(x, body, variables);
    x->depth--;
    x->expr = site;
    x->call = outer_call;
    return result;
}

// A called opcode's width is that of its first typed argument in an unsized place, or else the caller's.
static unsigned call_width(const Expander *x, const OpInfo *op, const Value *arguments) {
    if (!op->widths)
        return 0;
    unsigned bits = x->bits;
    for (unsigned i = op->source_count; i--;)
        if (!op->sources[i].bits && !arguments[i].is_literal)
            bits = arguments[i].type.bits;
    if (!(op->widths & bits))
        fail(x, "'%s' has no width %u", op->name, bits);
    return bits;
}

static Value call_opcode(Expander *x, unsigned index, const Value *arguments) {
    const OpInfo *op = &x->set->table.ops[index];
    unsigned outer_bits = x->bits, bits = call_width(x, op, arguments), lanes = 1;
    for (unsigned i = 0; i < op->source_count; i++)
        if (!op->sources[i].components)
            lanes = common_length(x, (Value[]){arguments[i], {.type.components = (uint8_t)lanes}}, 2);
    x->bits = bits;
    Value result = {.type = sized_type(x, op->result, bits)};
    for (unsigned lane = 0; lane < lanes; lane++) {
        Value sources[MAX_SOURCES];
        for (unsigned i = 0; i < op->source_count; i++) {
            Value source = op->sources[i].components ? arguments[i] : component(arguments[i], lane);
            sources[i] = passed_as(x, source, sized_type(x, op->sources[i], bits), "an argument");
        }
        Value part = inline_body(x, x->set->entries.items[index].meaning, sources, op->source_count);
        part = passed_as(x, part, result.type, "the result");
        memcpy(result.nodes + lane, part.nodes, part.type.components * sizeof(uint16_t));
    }
    result.type.components = (uint8_t)MAX(lanes, result.type.components);
    x->bits = outer_bits;
    return result;
}

static Value join(Expander *x, Value *parts, unsigned count) {
    Value result = {.is_literal = unify(x, parts, count)};
    result.type = (OpType){parts[0].type.base, parts[0].type.bits, 0};
    for (unsigned i = 0; i < count; i++) {
        if (result.type.components + parts[i].type.components > MAX_COMPONENTS)
            fail(x, "a vector has at most %d components", MAX_COMPONENTS);
        for (unsigned k = 0; k < parts[i].type.components; k++)
            result.nodes[result.type.components++] = parts[i].nodes[k];
    }
    return result;
}

static Value select_value(Expander *x, Value *parts) {
    if (parts[0].type.base != BASE_BOOL)
        fail(x, "a condition must be a bool, not %s", type_text(x, parts[0]));
    bool is_literal = unify(x, parts + 1, 2);
    Value result = choose(x, parts[0], parts[1], parts[2]);
    result.is_literal = is_literal;
    return result;
}

static Value combine(Expander *x, const Expr *expr, Value *arguments) {
    switch (expr->kind) {
    case EXPR_INTEGER: return literal(x, BASE_INT, expr->value);
    case EXPR_REAL: return literal(x, BASE_FLOAT, expr->value);
    case EXPR_BOOL: return constant(x, scalar_type(BASE_BOOL, 1), expr->value);
    case EXPR_BITS:
        if (!x->bits)
            fail(x, "an opcode with no unsized type has no 'bits'");
        return literal(x, BASE_INT, x->bits);
    case EXPR_VECTOR: return join(x, arguments, expr->count);
    case EXPR_INDEX:
        if (expr->value >= arguments[0].type.components)
            fail(x, "%s has no such component", type_text(x, arguments[0]));
        return component(arguments[0], (unsigned)expr->value);
    case EXPR_SELECT: return select_value(x, arguments);
    case EXPR_CONVERT: return convert(x, arguments[0], sized_type(x, expr->type, x->bits));
    case EXPR_HELPER: return inline_body(x, expr->helper->body, arguments, expr->count);
    case EXPR_OPCODE: return call_opcode(x, (unsigned)expr->value, arguments);
    case EXPR_FUNCTION: return call_function(x, expr->function, arguments);
    default: return arguments[0]; // `expand` itself has dealt with variables
    }
}

static Value expand(Expander *x, const Expr *expr, Value *variables) {
    for (; expr->kind == EXPR_LET; expr = expr->arguments[1])
        variables[expr->value] = expand(x, expr->arguments[0], variables);
    if (expr->kind == EXPR_VARIABLE)
        return variables[expr->value];
    x->expr = expr;
    step_in(x);
    Rounding outer = x->rounding;
    if (expr->kind == EXPR_FUNCTION && expr->function->kind == FUNCTION_ROUNDING)
        x->rounding = (Rounding)expr->function->variant;
    Value arguments[MAX_SOURCES] = {0};
    for (uint32_t i = 0; i < expr->count; i++)
        arguments[i] = expand(x, expr->arguments[i], variables);
    x->rounding = outer;
    x->expr = expr;
    Value result = combine(x, expr, arguments);
    x->depth--;
    return result;
}

// The whole opcode

static Value source_value(Expander *x, OpType declared, unsigned index) {
    Value result = {.type = sized_type(x, declared, x->bits)};
    OpType stored = {declared.base, (uint8_t)op_type_bits(declared, x->bits), 1};
    for (unsigned i = 0; i < result.type.components; i++) {
        Value part = leaf(x, PRIM_SOURCE, stored, index * MAX_COMPONENTS + i);
        if (stored.bits != result.type.bits) // a wide boolean
            part = unary(x, PRIM_NOT, result.type,
                         binary(x, PRIM_EQ, result.type, part, constant(x, stored, 0)));
        result.nodes[i] = part.nodes[0];
    }
    return result;
}

static Value result_value(Expander *x, OpType declared, Value value) {
    value = passed_as(x, value, sized_type(x, declared, x->bits), "the result");
    OpType stored = {declared.base, (uint8_t)op_type_bits(declared, x->bits), 1};
    if (declared.base == BASE_FLOAT)
        return unary(x, PRIM_FLUSH, stored, value);
    return stored.bits != value.type.bits ? unary(x, PRIM_SEXT, stored, value) : value;
}

static uint16_t condition_node(Expander *x, const Expr *expr, Value *variables) {
    if (!expr)
        return NO_NODE;
    Value holds = expand(x, expr, variables);
    x->expr = expr;
    uint16_t index = passed_as(x, holds, scalar_type(BASE_BOOL, 1), "a condition").nodes[0];
    const Node *node = &x->graph.nodes.items[index];
    return node->primitive == PRIM_CONSTANT && node->value ? NO_NODE : index;
}

const Meaning *hn_op_meaning(const OpSet *set, Arena *arena, unsigned op, unsigned bits) {
    const OpInfo *info = &set->table.ops[op];
    const OpEntry *entry = &set->entries.items[op];
    bits = info->widths ? bits : 0;
    Expander x = {.set = set,
                  .graph = {.arena = arena, .at = entry->at},
                  .name = info->name,
                  .outer_bits = bits,
                  .bits = bits,
                  .expr = entry->meaning};
    Value variables[MAX_VARIABLES];
    for (unsigned i = 0; i < info->source_count; i++)
        variables[i] = source_value(&x, info->sources[i], i);
    Value result = expand(&x, entry->meaning, variables);
    x.expr = entry->meaning;
    result = result_value(&x, info->result, result);

    Meaning *meaning = ARENA_NEW(arena, Meaning, 1);
    meaning->result_count = result.type.components;
    memcpy(meaning->results, result.nodes, sizeof meaning->results);
    for (unsigned kind = 0; kind < CONDITION_COUNT; kind++)
        meaning->conditions[kind] = condition_node(&x, entry->conditions[kind], variables);
    hn_graph_finish(&x.graph, meaning);
    return meaning;
}
