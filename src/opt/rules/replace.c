// Runs the steps of a rule whose pattern has matched. A constant step is folded to plain bits, and becomes a
// constant of the module only where an instruction needs it. Any other step is judged by its facts in a
// guard, and built as an instruction in the replacement.
//
// Rules know no types. They flow down from the root, whose type the replacement must have, so that a bitcast
// is needed only where a variable already has another.
#include "opt/analysis/stand_in.h"
#include "opt/rules/match.h"

static const uint16_t *operands_of(const Matcher *matcher, const MatchTerm *step) {
    return &matcher->operands[step->link];
}

static const OpInfo *op_of(const Matcher *matcher, const MatchTerm *step) {
    return &matcher->m->ops->ops[step->index];
}

// The width of an opcode's unsized types, or 0.
static unsigned op_bits(const Matcher *matcher, const MatchTerm *step) {
    const OpInfo *op = op_of(matcher, step);
    for (unsigned i = 0; i < op->source_count; i++)
        if (!op->sources[i].bits)
            return term_bits(matcher, &matcher->steps[operands_of(matcher, step)[i]]);
    return op->result.bits ? 0 : term_bits(matcher, step);
}

static const uint64_t *fold_step(Matcher *matcher, unsigned index);

// The width whose float mode governs an opcode, or 0.
static unsigned rounded_width(const Matcher *matcher, const MatchTerm *step) {
    return op_of(matcher, step)->result.base == BASE_FLOAT ? term_bits(matcher, step) : 0;
}

// In the module's mode, less the modes in `ignored`.
static void fold_op(Matcher *matcher, const MatchTerm *step, unsigned ignored, uint64_t *lanes) {
    const OpInfo *op = op_of(matcher, step);
    const uint64_t *sources[MAX_SOURCES];
    for (unsigned i = 0; i < op->source_count; i++)
        sources[i] = fold_step(matcher, operands_of(matcher, step)[i]);
    const FloatControls *controls = &matcher->m->floats;
    unsigned width = rounded_width(matcher, step);
    unsigned mode = (width & controls->round_to_zero ? FOLD_ROUND_TOWARD_ZERO : 0) |
                    (width & controls->flush_to_zero ? FOLD_FLUSH_TO_ZERO : 0);
    hn_fold(op, op_bits(matcher, step), term_components(matcher, step), mode & ~ignored, sources, lanes);
}

static const uint64_t *fold_step(Matcher *matcher, unsigned index) {
    const MatchTerm *step = &matcher->steps[index];
    StepValue *value = &matcher->step_values[index];
    if (matcher->step_attempts[index] == matcher->attempt)
        return value->lanes;
    matcher->step_attempts[index] = matcher->attempt;
    unsigned components = term_components(matcher, step);
    if (step->kind == MATCH_VALUE) {
        hn_const_lanes(matcher->m, matcher->sources[step->index], value->lanes);
    } else if (step->kind == MATCH_OP) {
        fold_op(matcher, step, 0, value->lanes);
    } else if (step->kind == MATCH_SWIZZLE) {
        const uint16_t *operands = operands_of(matcher, step);
        const uint64_t *vector = fold_step(matcher, operands[ONLY_SOURCE]);
        for (unsigned i = 0; i < components; i++)
            value->lanes[i] = vector[matcher->operands[step->index + i]];
    } else {
        uint64_t bits = step->kind == MATCH_WIDTH_OF ? ir_shape(matcher->m, matcher->values[step->index]).bits
                                                     : literal_bits(matcher, step, term_bits(matcher, step));
        for (unsigned i = 0; i < components; i++)
            value->lanes[i] = bits;
    }
    return value->lanes;
}

// Whether the step can be folded: a plain variable may be a constant too.
static bool is_foldable(const Matcher *matcher, const MatchTerm *step) {
    if (step->flags & TERM_CONSTANT)
        return true;
    if (step->kind == MATCH_VALUE) {
        uint64_t lanes[MAX_COMPONENTS];
        Ref value = matcher->sources[step->index];
        return op_is_constant(ir_op(matcher->m, value)) && hn_const_lanes(matcher->m, value, lanes);
    }
    unsigned count = step->kind == MATCH_OP ? op_of(matcher, step)->source_count : 1;
    for (unsigned i = 0; i < count; i++)
        if (!is_foldable(matcher, &matcher->steps[operands_of(matcher, step)[i]]))
            return false;
    return true;
}

bool hn_constants_are_undisputed(Matcher *matcher) {
    for (unsigned i = 0; i < matcher->rule->step_count; i++) {
        const MatchTerm *step = &matcher->steps[i];
        if (step->kind != MATCH_OP || !(rounded_width(matcher, step) & matcher->m->floats.disputed) ||
            !is_foldable(matcher, step))
            continue;
        for (unsigned ignored = 1; ignored <= FOLD_EVERY_MODE; ignored++) {
            uint64_t lanes[MAX_COMPONENTS];
            fold_op(matcher, step, ignored, lanes);
            if (memcmp(lanes, fold_step(matcher, i), term_components(matcher, step) * sizeof *lanes) != 0)
                return false;
        }
    }
    return true;
}

static Facts step_facts(Matcher *matcher, unsigned index, unsigned lane, BaseType base) {
    const MatchTerm *step = &matcher->steps[index];
    unsigned bits = term_bits(matcher, step);
    if (is_foldable(matcher, step))
        return hn_facts_of_constant(fold_step(matcher, index)[lane], bits, base);
    if (step->kind == MATCH_VALUE)
        return hn_facts_of_value(matcher->m, &matcher->facts, matcher->values[step->index]);
    const uint16_t *operands = operands_of(matcher, step);
    if (step->kind == MATCH_SWIZZLE)
        return step_facts(matcher, operands[ONLY_SOURCE], matcher->operands[step->index + lane], base);
    const OpInfo *op = op_of(matcher, step);
    if (!facts_cover_op(op))
        return hn_facts_unknown(bits);
    Facts sources[MAX_FACT_SOURCES] = {0};
    for (unsigned i = 0; i < op->source_count; i++)
        sources[i] = step_facts(matcher, operands[i], lane, op->sources[i].base);
    bool same = op->source_count > 1 && operands[LEFT_SOURCE] == operands[RIGHT_SOURCE];
    return hn_facts_of_op(matcher->m->ops, step->index, op_bits(matcher, step), sources, same);
}

bool hn_guards_hold(Matcher *matcher) {
    const uint16_t *guards = matcher->operands;
    for (unsigned i = 0; i < matcher->rule->guard_count; i++) {
        const MatchTerm *guard = &matcher->steps[guards[i]];
        for (unsigned lane = term_components(matcher, guard); lane-- > 0;) {
            bool holds = guard->flags & TERM_CONSTANT ? fold_step(matcher, guards[i])[lane]
                                                      : step_facts(matcher, guards[i], lane, BASE_BOOL).least;
            if (!holds)
                return false;
        }
    }
    return true;
}

static unsigned result_step(const Matcher *matcher) {
    return matcher->operands[matcher->rule->guard_count];
}

// What an opcode's operand is read as, if its result is a `base`.
static BaseType operand_base(const OpInfo *op, unsigned operand, BaseType base) {
    return op->properties & OP_MOVES_BITS && !op->sources[operand].bits ? base : op->sources[operand].base;
}

// Whether building the step, as a value of `base`, needs only types that the module may compute in.
static bool uses_present_types(const Matcher *matcher, const MatchTerm *step, BaseType base) {
    const Module *m = matcher->m;
    unsigned bits = term_bits(matcher, step);
    if (!hn_can_compute_in(m, base, bits) || term_components(matcher, step) > 4)
        return false;
    if (step->flags & TERM_CONSTANT)
        return true;
    if (step->kind == MATCH_VALUE)
        return hn_can_compute_in(m, ir_shape(m, matcher->values[step->index]).base, bits);
    const uint16_t *operands = operands_of(matcher, step);
    if (step->kind == MATCH_SWIZZLE)
        return uses_present_types(matcher, &matcher->steps[operands[ONLY_SOURCE]], base);
    const OpInfo *op = op_of(matcher, step);
    bool moves = op->properties & OP_MOVES_BITS;
    for (unsigned i = 0; i < op->source_count; i++)
        if (!uses_present_types(matcher, &matcher->steps[operands[i]], operand_base(op, i, base)))
            return false;
    return moves || hn_can_compute_in(m, op->result.base, bits);
}

static Shape step_shape(const Matcher *matcher, const MatchTerm *step, BaseType base) {
    return (Shape){(uint8_t)base, (uint8_t)term_bits(matcher, step), (uint8_t)term_components(matcher, step)};
}

// Whether the step brings in no constant or opcode that would keep a translator from taking the module.
static bool stays_translatable(Matcher *matcher, unsigned index, BaseType base) {
    const MatchTerm *step = &matcher->steps[index];
    if (step->flags & TERM_CONSTANT)
        return base != BASE_FLOAT ||
               hn_may_gain_constant(matcher->m, step_shape(matcher, step, base), fold_step(matcher, index));
    if (step->kind != MATCH_OP)
        return true;
    const OpInfo *op = op_of(matcher, step);
    for (unsigned i = 0; i < op->source_count; i++)
        if (!stays_translatable(matcher, operands_of(matcher, step)[i], operand_base(op, i, base)))
            return false;
    return hn_may_gain_op(matcher->m, step->index, term_bits(matcher, step));
}

// A relaxed instruction may cut its operands and its result to 16 bits. That is known to do no harm only to
// the values that the pattern had, so a replacement stays relaxed only if it makes no others.
static bool stays_relaxed(Matcher *matcher) {
    const MatchTerm *result = &matcher->steps[result_step(matcher)];
    const OpInfo *op = op_of(matcher, result);
    BaseType root = ir_shape(matcher->m, matcher->values[0]).base;
    for (unsigned i = 0; i < op->source_count; i++) {
        unsigned index = operands_of(matcher, result)[i];
        const MatchTerm *operand = &matcher->steps[index];
        BaseType base = operand_base(op, i, root);
        Shape shape = step_shape(matcher, operand, base == BASE_INT && root == BASE_UINT ? root : base);
        if (!hn_op_can_be_relaxed(op, shape.bits) ||
            (operand->flags & TERM_CONSTANT ? !hn_constant_can_be_relaxed(shape, fold_step(matcher, index))
                                            : operand->kind != MATCH_VALUE))
            return false;
    }
    return true;
}

bool hn_replacement_is_allowed(Matcher *matcher) {
    const MatchTerm *result = &matcher->steps[result_step(matcher)];
    bool computes = result->kind == MATCH_OP && !(result->flags & TERM_CONSTANT);
    if (matcher->all_flags & FLAG_RELAXED && computes && !stays_relaxed(matcher)) {
        // Full precision is always right, but costs more than a simpler form saves.
        if (matcher->purpose == TO_SIMPLIFY)
            return false;
        matcher->all_flags &= ~(unsigned)FLAG_RELAXED;
    }
    if (matcher->purpose != TO_SIMPLIFY)
        return true;
    const Module *m = matcher->m;
    Ref root = matcher->values[0];
    if (result->kind == MATCH_VALUE && !(result->flags & TERM_CONSTANT) &&
        ir_type(m, matcher->values[result->index]) == ir_type(m, root))
        return true;
    BaseType base = ir_shape(m, root).base;
    return uses_present_types(matcher, result, base) &&
           (matcher->table != &hn_simplify_table || stays_translatable(matcher, result_step(matcher), base));
}

static Ref step_type(const Matcher *matcher, const MatchTerm *step, BaseType base) {
    unsigned bits = term_bits(matcher, step);
    hn_require_width(matcher->m, base, bits);
    return hn_type_numeric(matcher->m, base == BASE_BOOL ? BASE_UINT : base, bits,
                           term_components(matcher, step));
}

static bool is_integer(BaseType base) {
    return base == BASE_INT || base == BASE_UINT;
}

// SPIR-V gives these an unsigned result.
static bool is_unsigned_op(const OpInfo *op) {
    return op->result.base == BASE_UINT &&
           ((op->properties & OP_MAY_BE_UNDEFINED) || (op->result.bits && !op->sources[0].bits));
}

static unsigned new_flags(const Matcher *matcher, const MatchTerm *step, const Ref *sources, Ref type) {
    const Module *m = matcher->m;
    const OpInfo *op = op_of(matcher, step);
    unsigned flags = matcher->all_flags & (FLAG_PERMISSIONS | FLAG_IN_DOMAIN | FLAG_RELAXED);
    if (matcher->rule->needs & NEEDS_TOTAL)
        flags &= ~(unsigned)FLAG_IN_DOMAIN;
    if (matcher->rule->gives_in_domain || !(op->properties & (OP_MAY_BE_POISON | OP_MAY_BE_UNDEFINED)))
        flags |= FLAG_IN_DOMAIN;
    flags |= matcher->some_flags & FLAG_NON_UNIFORM;

    Shape shape = type_shape(m, type);
    for (unsigned i = 0; i < op->source_count && shape.base != BASE_FLOAT; i++)
        shape = ir_shape(m, sources[i]);
    if (shape.base != BASE_FLOAT)
        return flags | FLAG_PERMISSIONS;
    if ((step->flags & TERM_EXACT) || (matcher->some_flags & FLAG_PRECISE))
        return (flags & ~(unsigned)FLAG_PERMISSIONS) | FLAG_PRECISE;
    // If the pattern has no float of this width, its flags say nothing of what is allowed there.
    for (unsigned i = 0; i < matcher->rule->pattern_count; i++)
        if ((matcher->pattern[i].flags & TERM_FLOATING) &&
            term_bits(matcher, &matcher->pattern[i]) == shape.bits)
            return flags;
    return flags &
           (m->floats.defaults[width_rank(shape.bits) - width_rank(16)] | ~(unsigned)FLAG_PERMISSIONS);
}

static Ref build(Matcher *matcher, unsigned index, BaseType wanted);

static Ref build_as(Matcher *matcher, unsigned index, BaseType base) {
    Ref value = build(matcher, index, base);
    if (ir_shape(matcher->m, value).base == base || ir_shape(matcher->m, value).bits == 1)
        return value;
    return hn_ir_coerce(matcher->m, value, step_type(matcher, &matcher->steps[index], base));
}

// The sign for an opcode's integer operands, which is free: that of a variable among them, or else `usual`.
static BaseType operand_sign(const Matcher *matcher, const MatchTerm *step, BaseType usual) {
    for (unsigned i = 0; i < op_of(matcher, step)->source_count; i++) {
        const MatchTerm *operand = &matcher->steps[operands_of(matcher, step)[i]];
        if (operand->kind == MATCH_VALUE &&
            is_integer(ir_shape(matcher->m, matcher->values[operand->index]).base))
            return ir_shape(matcher->m, matcher->values[operand->index]).base;
    }
    return is_integer(usual) ? usual : BASE_UINT;
}

static Ref build_op(Matcher *matcher, unsigned index, BaseType wanted) {
    const MatchTerm *step = &matcher->steps[index];
    const OpInfo *op = op_of(matcher, step);
    bool moves = op->properties & OP_MOVES_BITS;
    BaseType base = op->result.base;
    if (moves ||
        (is_integer(base) && is_integer(wanted) && (index == result_step(matcher) || !is_unsigned_op(op))))
        base = wanted;
    BaseType sign =
        is_integer(base) && !op->result.bits ? base : operand_sign(matcher, step, op->sources[0].base);

    Ref sources[MAX_SOURCES] = {0};
    for (unsigned i = 0; i < op->source_count; i++) {
        unsigned operand = operands_of(matcher, step)[i];
        if (moves && !op->sources[i].bits) {
            sources[i] = build_as(matcher, operand, base);
        } else if (op->sources[i].base == BASE_FLOAT) {
            sources[i] = build_as(matcher, operand, BASE_FLOAT);
        } else {
            sources[i] = build(matcher, operand, sign);
            if (ir_shape(matcher->m, sources[i]).base == BASE_FLOAT)
                sources[i] =
                    hn_ir_coerce(matcher->m, sources[i], step_type(matcher, &matcher->steps[operand], sign));
        }
    }
    Ref type = step_type(matcher, step, base);
    return hn_ir_alu(matcher->m, step->index, type, new_flags(matcher, step, sources, type), sources);
}

static Ref build_swizzle(Matcher *matcher, const MatchTerm *step, BaseType wanted) {
    Module *m = matcher->m;
    const uint16_t *operands = operands_of(matcher, step);
    Ref vector = build(matcher, operands[ONLY_SOURCE], wanted);
    if (ir_shape(m, vector).components == 1)
        return step->components == 1 ? vector : hn_ir_splat(m, vector, step->components);
    if (step->components == 1)
        return hn_ir_extract(m, vector, matcher->operands[step->index]);
    uint32_t components[MAX_COMPONENTS];
    for (unsigned i = 0; i < step->components; i++)
        components[i] = matcher->operands[step->index + i];
    return hn_ir_emit_with(m, SpvOpVectorShuffle, step_type(matcher, step, ir_shape(m, vector).base),
                           REFS(vector, vector), components, step->components);
}

// The step's value, as `wanted` where that costs nothing.
static Ref build(Matcher *matcher, unsigned index, BaseType wanted) {
    const MatchTerm *step = &matcher->steps[index];
    if (step->flags & TERM_CONSTANT)
        return hn_const_from_lanes(matcher->m, step_type(matcher, step, wanted), fold_step(matcher, index));
    if (step->kind == MATCH_VALUE)
        return matcher->values[step->index];
    StepValue *value = &matcher->step_values[index];
    if (matcher->step_attempts[index] != matcher->attempt) {
        value->ref =
            step->kind == MATCH_OP ? build_op(matcher, index, wanted) : build_swizzle(matcher, step, wanted);
        matcher->step_attempts[index] = matcher->attempt;
    }
    return value->ref;
}

Ref hn_build_replacement(Matcher *matcher) {
    Ref root = matcher->values[0];
    Ref type = ir_type(matcher->m, root);
    matcher->attempt++;
    ir_set_cursor(matcher->m, root);
    return hn_ir_coerce(matcher->m, build(matcher, result_step(matcher), type_shape(matcher->m, type).base),
                        type);
}
