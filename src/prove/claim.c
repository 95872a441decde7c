// Walks a rule's terms, and copies each opcode's meaning into the formula. Poison flows from operands to
// results, but a select passes on only that of the arm it chose; a variable may itself be poison. Undefined
// behaviour anywhere in a side is undefined behaviour of the side.
//
// Whatever an instruction reads as a wide boolean is 0 or all ones. A proof may count on that of the
// pattern's variables, so it must show it of the replacement.
#include "prove/claim.h"

#include "prove/properties.h"

enum { MOST_APPLICATIONS = 20000, DERIVATIVE_KINDS = 6 };

static const Ref LEFT_OUT = UINT32_MAX;

typedef enum Side { SIDE_PATTERN, SIDE_REPLACEMENT, SIDE_GUARD, SIDE_COUNT } Side;

typedef struct Pixel {
    uint32_t neighbours[DERIVATIVE_KINDS][2]; // 0 until a derivative of that kind asks
    Binding *bindings[MAX_RULE_VARIABLES];
} Pixel;

typedef struct Builder {
    Claim *claim;
    Formula *f;
    const OpSet *ops;
    const Rule *rule;
    const uint8_t *widths;
    Side side;
    Ref assumed, undefined[SIDE_COUNT], improper_boolean[SIDE_COUNT];
    VECTOR(Pixel) pixels;
} Builder;

static Value build(Builder *b, const Term *term, uint32_t pixel);

static Value build_variable(Builder *b, unsigned index, uint32_t pixel) {
    const RuleVariable *variable = &b->rule->variables[index];
    pixel = variable->constant ? 0 : pixel;
    if (b->pixels.items[pixel].bindings[index])
        return b->pixels.items[pixel].bindings[index]->value;
    Binding *binding = ARENA_NEW(b->f->arena, Binding, 1);
    *binding = (Binding){variable, pixel, {.count = MAX(variable->components, 1)}};
    unsigned bits = b->widths[variable->width];
    for (unsigned i = 0; i < binding->value.count; i++) {
        Ref input = hn_input(b->f, variable->base == BASE_BOOL ? 1 : bits, false);
        if (variable->base == BASE_BOOL)
            input = choose(b->f, input, constant(b->f, bits, UINT64_MAX), constant(b->f, bits, 0));
        binding->value.components[i] = input;
        binding->value.poison[i] = variable->constant ? NEVER : hn_input(b->f, 1, false);
    }
    b->pixels.items[pixel].bindings[index] = binding;
    VECTOR_PUSH(b->f->arena, b->claim->bindings, binding);
    return binding->value;
}

// In a pattern `nan` matches any NaN, and an integer opcode can tell them apart.
static Value build_any_nan(Builder *b, unsigned bits) {
    static const RuleVariable any_nan = {"nan", BASE_FLOAT, .constant = true};
    Formula *f = b->f;
    Ref input = hn_input(f, bits, false);
    Ref no_fraction =
        with_integer(f, PRIM_EQ, with_integer(f, PRIM_AND, input, all_ones(float_fraction_bits(bits))), 0);
    Ref added =
        choose(f, no_fraction, constant(f, bits, float_nan(bits)), constant(f, bits, float_infinity(bits)));
    Binding *binding = ARENA_NEW(f->arena, Binding, 1);
    *binding = (Binding){&any_nan, 0, {1, .components = {either(f, input, added)}}};
    VECTOR_PUSH(f->arena, b->claim->bindings, binding);
    return binding->value;
}

// A value of one component stands for that in every one.
static unsigned lane_of(const Value *value, unsigned lane) {
    return value->count == 1 ? 0 : lane;
}

static Ref component(const Value *value, unsigned lane) {
    return value->components[lane_of(value, lane)];
}

static Value build_swizzle(Builder *b, const Term *term, uint32_t pixel) {
    Value whole = build(b, term->operands[0], pixel), part = {.count = term->components};
    for (unsigned i = 0; i < part.count; i++) {
        unsigned from = lane_of(&whole, term->swizzle[i]);
        part.components[i] = whole.components[from];
        part.unspecified[i] = whole.unspecified[from];
        part.poison[i] = whole.poison[from];
    }
    return part;
}

static uint8_t rounding_in(Rounding rounding, unsigned mode) {
    return rounding == ROUND_BY_MODE && (mode & FOLD_ROUND_TOWARD_ZERO) ? ROUND_TOWARD_ZERO : rounding;
}

// The gate of each node. Those of the derivatives are given, by node, in `differences`; without it, they and
// all that follows from them are left out.
static Ref *instantiate(Formula *f, const Meaning *meaning, const OpInfo *op, const Value *sources,
                        unsigned lane, unsigned mode, const Ref *differences) {
    Ref *refs = ARENA_NEW(f->arena, Ref, meaning->node_count);
    for (unsigned i = 0; i < meaning->node_count; i++) {
        Node node = meaning->nodes[i];
        Gate gate = {node.primitive, node.bits, node.is_float, rounding_in(node.rounding, mode),
                     .value = node.value};
        for (unsigned j = 0; j < hn_gate_arity(gate); j++)
            gate.operands[j] = refs[node.operands[j]];
        if (node.primitive == PRIM_SOURCE) {
            uint64_t source = node.value / MAX_COMPONENTS;
            unsigned from = op->sources[source].components ? node.value % MAX_COMPONENTS : lane;
            refs[i] = read_as(f, component(&sources[source], from), node.is_float);
        } else if (node.primitive == PRIM_DERIVATIVE) {
            refs[i] = differences ? differences[i] : LEFT_OUT;
        } else if (gate.operands[0] == LEFT_OUT || gate.operands[1] == LEFT_OUT ||
                   gate.operands[2] == LEFT_OUT) {
            refs[i] = LEFT_OUT;
        } else if (node.primitive == PRIM_FLUSH && !(mode & FOLD_FLUSH_TO_ZERO)) {
            refs[i] = gate.operands[0];
        } else {
            refs[i] = hn_gate(f, gate);
        }
    }
    return refs;
}

static Ref flaw_of(const Value *value, bool poison, unsigned lane) {
    return (poison ? value->poison : value->unspecified)[lane_of(value, lane)];
}

typedef struct Instance {
    const OpInfo *op;
    const Meaning *meaning;
    const Ref *refs;
    const Value *sources;
    bool selects;          // see hn_selects
    unsigned lane, result; // the result's node
} Instance;

// Whether an operand spoils this component of the result.
static Ref inherited_flaw(Formula *f, const Instance *at, bool poison) {
    const OpInfo *op = at->op;
    Node origin = hn_copied_from(at->meaning, at->result);
    if (origin.primitive == PRIM_SOURCE && (op->properties & OP_MOVES_BITS) && op->result.components)
        return flaw_of(&at->sources[origin.value / MAX_COMPONENTS], poison, origin.value % MAX_COMPONENTS);
    if (at->selects) {
        Node first = hn_copied_from(at->meaning, origin.operands[1]);
        Node second = hn_copied_from(at->meaning, origin.operands[2]);
        Ref a = flaw_of(&at->sources[first.value / MAX_COMPONENTS], poison, at->lane);
        Ref b = flaw_of(&at->sources[second.value / MAX_COMPONENTS], poison, at->lane);
        return either(f, flaw_of(&at->sources[0], poison, at->lane),
                      choose(f, at->refs[origin.operands[0]], a, b));
    }
    Ref flaw = NEVER;
    for (unsigned i = 0; i < op->source_count; i++)
        for (unsigned j = 0; j < MAX(op->sources[i].components, 1); j++)
            flaw =
                either(f, flaw, flaw_of(&at->sources[i], poison, op->sources[i].components ? j : at->lane));
    return flaw;
}

static Ref violated(Formula *f, const Instance *at, Condition condition) {
    unsigned node = at->meaning->conditions[condition];
    return node == NO_NODE ? NEVER : negation(f, at->refs[node]);
}

// Whether the term never becomes an instruction.
static bool is_only_folded(const Builder *b, const Term *term) {
    return b->side == SIDE_GUARD || (b->side == SIDE_REPLACEMENT && (term->flags & TERM_CONSTANT));
}

static void set_component(Builder *b, const Term *term, const Instance *at, Value *value) {
    Formula *f = b->f;
    bool is_folded = is_only_folded(b, term);
    bool is_total = is_folded || (b->side == SIDE_PATTERN && b->rule->gives_in_domain);
    Ref unspecified = is_folded ? NEVER : violated(f, at, CONDITION_SPECIFIED);
    Ref poison = is_total ? unspecified : either(f, unspecified, violated(f, at, CONDITION_NOT_POISON));
    value->components[at->lane] = at->refs[at->result];
    value->unspecified[at->lane] = either(f, unspecified, inherited_flaw(f, at, false));
    value->poison[at->lane] = either(f, poison, inherited_flaw(f, at, true));
    if (!is_total)
        b->undefined[b->side] = either(f, b->undefined[b->side], violated(f, at, CONDITION_DEFINED));
}

static void assume_permissions(Builder *b, OpType type, const Value *value) {
    for (unsigned i = 0; i < value->count && type.base == BASE_FLOAT && b->side == SIDE_PATTERN; i++) {
        Ref real = read_as(b->f, value->components[i], true);
        if (b->rule->needs & NEEDS_NNAN)
            b->assumed = but_not(b->f, b->assumed, is_nan(b->f, real));
        if (b->rule->needs & NEEDS_NINF)
            b->assumed = but_not(b->f, b->assumed, is_infinite(b->f, real));
    }
}

static void note_boolean(Builder *b, const Value *value) {
    for (unsigned i = 0; i < value->count; i++) {
        Ref bits = value->components[i];
        Ref is_proper =
            either(b->f, with_integer(b->f, PRIM_EQ, bits, 0), with_integer(b->f, PRIM_EQ, bits, UINT64_MAX));
        b->improper_boolean[b->side] = either(b->f, b->improper_boolean[b->side], negation(b->f, is_proper));
    }
}

static Value *build_sources(Builder *b, const Term *term, const OpInfo *op, uint32_t pixel) {
    Value *sources = ARENA_NEW(b->f->arena, Value, op->source_count);
    for (unsigned i = 0; i < op->source_count; i++) {
        sources[i] = build(b, term->operands[i], pixel);
        assume_permissions(b, op->sources[i], &sources[i]);
        if (op->sources[i].base == BASE_BOOL && b->widths[term->operands[i]->width] > 1 &&
            !is_only_folded(b, term))
            note_boolean(b, &sources[i]);
    }
    return sources;
}

// Each kind of derivative gets two pixels of its own, since nothing says which two a GPU picks.
static uint32_t pixel_beside(Builder *b, uint32_t pixel, uint64_t kind, unsigned which) {
    if (!b->pixels.items[pixel].neighbours[kind][which]) {
        b->pixels.items[pixel].neighbours[kind][which] = b->pixels.count;
        VECTOR_PUSH(b->f->arena, b->pixels, (Pixel){0});
    }
    return b->pixels.items[pixel].neighbours[kind][which];
}

static void inherit_flaws(Formula *f, const OpInfo *op, Value *sources, const Value *others) {
    for (unsigned i = 0; i < op->source_count; i++)
        for (unsigned j = 0; j < sources[i].count; j++) {
            sources[i].unspecified[j] = either(f, sources[i].unspecified[j], others[i].unspecified[j]);
            sources[i].poison[j] = either(f, sources[i].poison[j], others[i].poison[j]);
        }
}

// For each lane, the gate of each node that is a derivative. The other pixels' flaws are added to `sources`.
static Ref *build_differences(Builder *b, const Term *term, const Meaning *meaning, uint32_t pixel,
                              unsigned mode, Value *sources) {
    const OpInfo *op = &b->ops->table.ops[term->index];
    Ref *differences = ARENA_NEW(b->f->arena, Ref, meaning->node_count * MAX_COMPONENTS);
    for (unsigned i = 0; i < meaning->node_count; i++) {
        Node node = meaning->nodes[i];
        if (node.primitive != PRIM_DERIVATIVE)
            continue;
        Value *near = build_sources(b, term, op, pixel_beside(b, pixel, node.value, 0));
        Value *far = build_sources(b, term, op, pixel_beside(b, pixel, node.value, 1));
        inherit_flaws(b->f, op, sources, near);
        inherit_flaws(b->f, op, sources, far);
        for (unsigned lane = 0; lane < MAX(term->components, 1); lane++) {
            Ref from = instantiate(b->f, meaning, op, near, lane, mode, NULL)[node.operands[0]];
            Ref to = instantiate(b->f, meaning, op, far, lane, mode, NULL)[node.operands[0]];
            if (from == LEFT_OUT)
                hn_fail(b->f->arena->failure, HONE_ERROR_INVALID,
                        "%s nests derivatives, which cannot be proved", op->name);
            Gate difference = {PRIM_FSUB, node.bits, true, rounding_in(ROUND_BY_MODE, mode),
                               .operands = {to, from}};
            differences[lane * meaning->node_count + i] = hn_gate(b->f, difference);
        }
    }
    return differences;
}

static unsigned mode_of(const Builder *b, const Term *term) {
    unsigned width = term->base == BASE_FLOAT ? b->widths[term->width] : 0;
    return (width & b->claim->modes.round_to_zero ? FOLD_ROUND_TOWARD_ZERO : 0) |
           (width & b->claim->modes.flush_to_zero ? FOLD_FLUSH_TO_ZERO : 0);
}

static Value build_operation(Builder *b, const Term *term, uint32_t pixel) {
    Formula *f = b->f;
    const OpInfo *op = &b->ops->table.ops[term->index];
    unsigned bits = op->widths ? b->widths[term->op_width] : 0, mode = mode_of(b, term);
    const Meaning *meaning = hn_op_meaning(b->ops, f->arena, term->index, bits);
    if (b->claim->applications.count + b->pixels.count > MOST_APPLICATIONS)
        hn_fail(f->arena->failure, HONE_ERROR_INVALID, "the rule is too large to prove");
    Value *sources = build_sources(b, term, op, pixel);
    const Ref *differences =
        op->properties & OP_DERIVATIVE ? build_differences(b, term, meaning, pixel, mode, sources) : NULL;

    Value *value = ARENA_NEW(f->arena, Value, 1);
    value->count = MAX(term->components, 1);
    Instance at = {op, meaning, .sources = sources,
                   .selects = (op->properties & OP_SELECTION) && hn_selects(op, meaning)};
    for (at.lane = 0; at.lane < value->count; at.lane++) {
        if (at.lane == 0 || !op->result.components)
            at.refs = instantiate(f, meaning, op, sources, at.lane, mode,
                                  differences ? differences + at.lane * meaning->node_count : NULL);
        at.result = meaning->results[op->result.components ? at.lane : 0];
        set_component(b, term, &at, value);
    }
    assume_permissions(b, op->result, value);
    if (!differences)
        VECTOR_PUSH(f->arena, b->claim->applications, (Application){op, bits, mode, sources, value});
    return *value;
}

static Value build(Builder *b, const Term *term, uint32_t pixel) {
    switch (term->kind) {
    case TERM_VARIABLE: return build_variable(b, term->index, pixel);
    case TERM_SWIZZLE: return build_swizzle(b, term, pixel);
    case TERM_OP: return build_operation(b, term, pixel);
    default:
        if (b->side == SIDE_PATTERN && term->kind == TERM_FLOAT && isnan(term->real))
            return build_any_nan(b, b->widths[term->width]);
        return (Value){
            1, .components = {constant(b->f, b->widths[term->width], hn_literal_bits(term, b->widths))}};
    }
}

// A fact about a value holds in every pixel.
static Ref build_guards(Builder *b, Term *const *guards, uint32_t count) {
    Ref all = ALWAYS;
    for (uint32_t pixel = b->pixels.count; pixel-- > 0;)
        for (uint32_t i = 0; i < count; i++) {
            Value guard = build(b, guards[i], pixel);
            for (unsigned j = 0; j < guard.count; j++)
                all = both(b->f, all, guard.components[j]);
        }
    return all;
}

static void compare_sides(Builder *b) {
    Formula *f = b->f;
    Claim *claim = b->claim;
    Value *left = &claim->pattern, *right = &claim->replacement;
    Ref wrong = NEVER, newly_poison = NEVER;
    for (unsigned i = 0; i < left->count; i++)
        left->components[i] = read_as(f, left->components[i], claim->is_float);
    for (unsigned i = 0; i < right->count; i++)
        right->components[i] = read_as(f, right->components[i], claim->is_float);
    for (unsigned i = 0; i < MAX(left->count, right->count); i++) {
        Ref same = binary(f, PRIM_EQ, component(left, i), component(right, i));
        if (claim->is_float && (b->rule->needs & NEEDS_NSZ))
            same = either(f, same, binary(f, PRIM_FEQ, component(left, i), component(right, i)));
        Ref worse = either(f, negation(f, same), flaw_of(right, false, i));
        claim->differs = either(f, claim->differs, negation(f, same));
        wrong = either(f, wrong, but_not(f, worse, flaw_of(left, false, i)));
        newly_poison = either(f, newly_poison, but_not(f, flaw_of(right, true, i), flaw_of(left, true, i)));
    }
    claim->wrong_value = both(f, claim->applies, wrong);
    claim->wrong_boolean =
        both(f, claim->applies,
             but_not(f, b->improper_boolean[SIDE_REPLACEMENT], b->improper_boolean[SIDE_PATTERN]));
    claim->newly_undefined = but_not(f, b->undefined[SIDE_REPLACEMENT], b->undefined[SIDE_PATTERN]);
    Ref outside = either(f, claim->newly_undefined, but_not(f, newly_poison, b->undefined[SIDE_PATTERN]));
    if (!(b->rule->needs & NEEDS_TOTAL) || b->rule->gives_in_domain)
        claim->wrong_domain = both(f, claim->applies, outside);
}

static bool depends_on(const Formula *f, const Value *value, Ref input) {
    Words under = hn_gates_under(f, value->components, value->count);
    for (uint32_t i = 0; i < under.count; i++)
        if (under.items[i] == input)
            return true;
    return false;
}

static Ref is_extreme(Formula *f, Ref a) {
    return either(f, float_equals(f, a, 0), is_infinite(f, a));
}

// Whether a step overflows or underflows, which rearranging is free to change.
static Ref leaves_the_range(Formula *f, const Value *value) {
    Words under = hn_gates_under(f, value->components, value->count);
    Ref any = NEVER;
    for (uint32_t i = 0; i < under.count; i++) {
        Gate gate = gate_at(f, under.items[i]);
        if ((gate.primitive < PRIM_FADD || gate.primitive > PRIM_F_TO_F) && gate.primitive < PRIM_LIBM1)
            continue;
        bool may_cancel = gate.primitive == PRIM_FADD || gate.primitive == PRIM_FMA;
        Ref leaves = may_cancel ? is_infinite(f, under.items[i]) : is_extreme(f, under.items[i]);
        for (unsigned j = 0; j < hn_gate_arity(gate); j++)
            leaves = but_not(f, leaves, is_extreme(f, gate.operands[j]));
        any = either(f, any, leaves);
    }
    return any;
}

// A term has cancelled if a variable that is not finite drops out, or if a NaN turns into a number. Merely
// regrouping a sum can turn one into an infinity, so that counts only if no sum is left.
static Ref build_cancels(Builder *b) {
    Formula *f = b->f;
    const Claim *claim = b->claim;
    Ref any_infinite = NEVER, hidden = NEVER;
    for (uint32_t i = 0; i < f->inputs.count; i++) {
        Input input = f->inputs.items[i];
        if (!input.read_as_float)
            continue;
        Ref real = read_as(f, input.gate, true);
        any_infinite = either(f, any_infinite, is_infinite(f, real));
        if (depends_on(f, &claim->pattern, input.gate) && !depends_on(f, &claim->replacement, input.gate))
            hidden = either(f, hidden, either(f, is_infinite(f, real), is_nan(f, real)));
    }
    for (unsigned i = 0; i < claim->pattern.count && claim->is_float; i++) {
        Ref after = component(&claim->replacement, i);
        Ref is_finite = binary(f, PRIM_FLT, unary(f, PRIM_FABS, after), float_like(f, after, INFINITY));
        bool sums = hn_has_gate_between(f, after, PRIM_FADD, PRIM_FADD) ||
                    hn_has_gate_between(f, after, PRIM_FMA, PRIM_FMA);
        Ref is_number = sums ? is_finite : negation(f, is_nan(f, after));
        hidden = either(f, hidden, both(f, is_nan(f, claim->pattern.components[i]), is_number));
    }
    Ref excused =
        choose(f, any_infinite, (b->rule->needs & NEEDS_NINF) != 0, (b->rule->needs & NEEDS_NNAN) != 0);
    excused = either(f, excused, leaves_the_range(f, &claim->pattern));
    excused = either(f, excused, leaves_the_range(f, &claim->replacement));
    return both(f, both(f, claim->guards, claim->differs), but_not(f, hidden, excused));
}

Claim *hn_claim(Arena *arena, const OpSet *ops, const Rule *rule, const uint8_t *widths, FloatModes modes) {
    Claim *claim = ARENA_NEW(arena, Claim, 1);
    hn_formula_start(&claim->formula, arena);
    claim->modes = modes;
    Builder b = {claim, &claim->formula, ops, rule, widths, .assumed = ALWAYS};
    VECTOR_PUSH(arena, b.pixels, (Pixel){0});
    claim->pattern = build(&b, rule->pattern, 0);
    b.side = SIDE_REPLACEMENT;
    claim->replacement = build(&b, rule->replacement, 0);
    b.side = SIDE_GUARD;
    claim->guards = build_guards(&b, rule->guards, rule->guard_count);
    claim->applies = both(b.f, claim->guards, b.assumed);
    claim->in_range = both(b.f, claim->applies, build_guards(&b, rule->bound.range, rule->bound.range_count));
    claim->is_float = hn_rule_gives_float(&ops->table, rule);
    compare_sides(&b);
    if (rule->needs & NEEDS_REASSOC)
        claim->cancels = build_cancels(&b);
    claim->end = b.f->gates.count;
    claim->input_count = b.f->inputs.count;
    return claim;
}

static bool folder_agrees(const Application *application, const uint64_t *values) {
    uint64_t sources[MAX_SOURCES][MAX_COMPONENTS], folded[MAX_COMPONENTS];
    const uint64_t *pointers[MAX_SOURCES];
    const OpInfo *op = application->op;
    const Value *result = application->result;
    for (unsigned i = 0; i < op->source_count; i++) {
        pointers[i] = sources[i];
        for (unsigned j = 0; j < MAX_COMPONENTS; j++)
            sources[i][j] = values[component(&application->sources[i], j)];
    }
    hn_fold(op, application->bits, result->count, application->mode, pointers, folded);
    for (unsigned i = 0; i < result->count; i++) {
        uint64_t value = values[result->components[i]];
        unsigned bits = op_type_bits(op->result, application->bits);
        bool both_nan =
            op->result.base == BASE_FLOAT && float_is_nan(value, bits) && float_is_nan(folded[i], bits);
        if (value != folded[i] && !both_nan)
            return false;
    }
    return true;
}

bool hn_claim_agrees_with_folder(const Claim *claim, const uint64_t *values) {
    for (uint32_t i = 0; i < claim->applications.count; i++)
        if (!folder_agrees(&claim->applications.items[i], values))
            return false;
    return true;
}
