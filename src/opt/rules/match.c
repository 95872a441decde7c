// Finds the first rule that applies to an instruction. The decision tree names a few candidates. Each one's
// pattern is then matched a term at a time, in preorder, backing up to try commutative operands the other way
// round.
//
// Rules are about bits, so a bitcast that keeps the width is looked through.
#include "opt/rules/match.h"

#include "base/float_bits.h"
#include "generated/alu_ops.h"

_Static_assert(NEEDS_NNAN == (int)FLAG_NNAN && NEEDS_NINF == (int)FLAG_NINF && NEEDS_NSZ == (int)FLAG_NSZ &&
                   NEEDS_RECIP == (int)FLAG_RECIP && NEEDS_CONTRACT == (int)FLAG_CONTRACT &&
                   NEEDS_REASSOC == (int)FLAG_REASSOC,
               "what a rule needs is compared with what an instruction grants");

// A pattern with n commutative opcodes has 2^n orders, nearly all of which fail early.
enum { MAX_EFFORT = 1 << 14 };

static NOINLINE Ref look_through(const Module *m, Ref value) {
    value = ir_resolve(m, value);
    if (ir_op(m, value) != SpvOpBitcast)
        return value;
    Ref source = ir_resolve(m, only_source(ir_at(m, value)));
    return ir_shape(m, source).bits == ir_shape(m, value).bits ? source : value;
}

static inline Ref source_of(const Module *m, Ref value) {
    return ir_op(m, value) == SpvOpBitcast || ir_op(m, value) == OP_REPLACED ? look_through(m, value) : value;
}

static unsigned vector_key(const Module *m, const Inst *construct) {
    if (type_shape(m, construct->type).components != construct->arg_count ||
        !type_shape(m, construct->type).bits)
        return KEY_OTHER;
    switch (construct->arg_count) {
    case 2: return ALU_VEC2;
    case 3: return ALU_VEC3;
    case 4: return ALU_VEC4;
    case 5: return ALU_VEC5;
    case 8: return ALU_VEC8;
    default: return construct->arg_count == 16 ? ALU_VEC16 : KEY_OTHER;
    }
}

static inline unsigned opcode_key(const Module *m, Ref value) {
    const Inst *inst = ir_at(m, value);
    if (op_is_alu(inst->op))
        return inst->op - OP_FIRST_ALU;
    if (inst->op == SpvOpConstant || inst->op == SpvOpConstantComposite)
        return KEY_CONSTANT;
    return inst->op == SpvOpCompositeConstruct ? vector_key(m, inst) : KEY_OTHER;
}

// The scalar constant that every component is, or NO_REF.
static inline Ref splat_of(const Module *m, Ref value) {
    const Inst *inst = ir_at(m, value);
    if (inst->op != SpvOpConstantComposite)
        return inst->op == SpvOpConstant ? value : NO_REF;
    for (unsigned i = 1; i < inst->arg_count; i++)
        if (inst->args[i] != first_member(inst))
            return NO_REF;
    return ir_op(m, first_member(inst)) == SpvOpConstant ? first_member(inst) : NO_REF;
}

static bool is_constant(const Module *m, Ref value) {
    const Inst *inst = ir_at(m, value);
    if (inst->op != SpvOpConstantComposite)
        return inst->op == SpvOpConstant;
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (ir_op(m, inst->args[i]) != SpvOpConstant)
            return false;
    return true;
}

static bool same_lanes(const Module *m, Ref a, Ref b) {
    uint64_t first[MAX_COMPONENTS] = {0};
    uint64_t second[MAX_COMPONENTS] = {0};
    return hn_const_lanes(m, a, first) && hn_const_lanes(m, b, second) &&
           memcmp(first, second, sizeof first) == 0;
}

// Constants that differ only in sign are the same.
static inline bool same_value(const Module *m, Ref a, Ref b) {
    return a == b || (ir_has(m, a, FLAG_GLOBAL) && ir_type(m, a) != ir_type(m, b) && same_lanes(m, a, b));
}

static inline uint32_t test_key(const Module *m, const MatchTest *test, const Ref *operands) {
    Ref value = source_of(m, operands[test->operand]);
    if (test->inner)
        value = source_of(m, ir_arg(m, value, test->inner - 1U));
    if (test->kind == TEST_OPCODE)
        return opcode_key(m, value);
    if (test->kind == TEST_SAME) {
        Ref other = source_of(m, operands[RIGHT_SOURCE]);
        return value == other || (ir_has(m, value, FLAG_GLOBAL) && ir_has(m, other, FLAG_GLOBAL)) ? 1
                                                                                                  : KEY_OTHER;
    }
    Ref scalar = splat_of(m, value);
    return scalar ? value_key(const_bits(m, scalar)) : KEY_OTHER;
}

static inline uint32_t descend(const Module *m, const MatchTable *table, uint32_t branch,
                               const Ref *operands) {
    while (branch && !(branch & BRANCH_LEAF)) {
        const MatchTest *test = &table->tests[branch];
        uint32_t key = test_key(m, test, operands);
        branch = test->otherwise;
        if (key == KEY_OTHER)
            continue;
        const MatchEdge *edges = &table->edges[test->edges];
        const MatchEdge *edge = &edges[key & test->mask];
        for (uint32_t step = 1; edge->key != key && edge->key != KEY_OTHER && step <= test->mask; step++)
            edge = &edges[(key + step) & test->mask];
        branch = edge->key == key ? edge->branch : branch;
    }
    return branch;
}

static bool matches_literal(const Matcher *matcher, const MatchTerm *term, Ref value) {
    Ref scalar = splat_of(matcher->m, value);
    unsigned bits = ir_shape(matcher->m, value).bits;
    if (!scalar || !(bits & term->widths))
        return false;
    uint64_t actual = const_bits(matcher->m, scalar);
    return term->kind == MATCH_NAN ? float_is_nan(actual, bits) : actual == literal_bits(matcher, term, bits);
}

static bool matches_swizzle(const Matcher *matcher, const MatchTerm *term, const Inst *inst) {
    if ((inst->op != SpvOpCompositeExtract && inst->op != SpvOpVectorShuffle) ||
        inst->literal_count != term->components)
        return false;
    // The pattern's vector is long enough for its components, so these are all of the first operand.
    for (unsigned i = 0; i < term->components; i++)
        if (inst_literals(inst)[i] != matcher->operands[term->index + i])
            return false;
    return true;
}

static inline bool matches_op(const Module *m, const MatchTerm *term, Ref value) {
    // The replacement stands where the root does, and other invocations may be active there.
    return opcode_key(m, value) == term->index && !ir_has(m, value, FLAG_PINNED) &&
           !(m->ops->ops[term->index].properties & OP_DERIVATIVE);
}

static inline bool matches_shape(Matcher *matcher, const MatchTerm *term, unsigned index) {
    Shape shape = matcher->shapes[index] = ir_shape(matcher->m, matcher->sources[index]);
    return (shape.bits & term->widths) && shape.bits == term_bits(matcher, term) &&
           shape.components == term_components(matcher, term);
}

static inline bool matches_hints(const Module *m, const MatchTerm *term, Ref value) {
    return !((term->flags & TERM_ONCE) && ir_uses(m, value) > 1) &&
           !((term->flags & TERM_VARYING) && opcode_key(m, value) == KEY_CONSTANT);
}

static inline bool matches_kind(const Matcher *matcher, const MatchTerm *term, Ref value) {
    const Module *m = matcher->m;
    switch (term->kind) {
    case MATCH_VALUE: return !(term->flags & TERM_CONSTANT) || is_constant(m, value);
    case MATCH_REPEAT: return same_value(m, value, matcher->sources[term->index]);
    case MATCH_OP: return matches_op(m, term, value);
    case MATCH_SWIZZLE: return matches_swizzle(matcher, term, ir_at(m, value));
    default: return matches_literal(matcher, term, value);
    }
}

// People write these on purpose, so no permission lets a rule assume their answer.
static bool asks_about_nan(const Module *m, const Inst *inst) {
    switch (inst->op - OP_FIRST_ALU) {
    case ALU_FISNAN:
    case ALU_FISINF:
    case ALU_FISFINITE:
    case ALU_FISNORMAL: return true;
    case ALU_FEQ:
    case ALU_FNEU: return source_of(m, left_source(inst)) == source_of(m, right_source(inst));
    default: return false;
    }
}

static void gather_flags(Matcher *matcher) {
    const Module *m = matcher->m;
    matcher->all_flags = ~(unsigned)m->floats.withheld;
    matcher->some_flags = 0;
    for (unsigned i = 0; i < matcher->rule->pattern_count; i++) {
        if (matcher->pattern[i].kind != MATCH_OP)
            continue;
        const Inst *inst = ir_at(m, matcher->sources[i]);
        matcher->some_flags |= inst->flags;
        matcher->all_flags &= inst->flags | (op_is_alu(inst->op) ? 0 : FLAG_PERMISSIONS | FLAG_IN_DOMAIN);
        if (asks_about_nan(m, inst))
            matcher->all_flags &= ~(unsigned)(FLAG_NNAN | FLAG_NINF);
    }
    if (matcher->some_flags & FLAG_PRECISE)
        matcher->all_flags &= ~(unsigned)FLAG_PERMISSIONS;
}

// The modes that the module asks for at the widths of the rule's floats.
static unsigned float_modes(const Matcher *matcher) {
    const FloatControls *controls = &matcher->m->floats;
    if (!(controls->round_to_zero | controls->flush_to_zero))
        return 0;
    unsigned widths = 0;
    for (unsigned i = 0; i < matcher->rule->pattern_count + matcher->rule->step_count; i++)
        if (matcher->pattern[i].flags & TERM_FLOATING)
            widths |= term_bits(matcher, &matcher->pattern[i]);
    return (widths & controls->round_to_zero ? FOLD_ROUND_TOWARD_ZERO : 0) |
           (widths & controls->flush_to_zero ? FOLD_FLUSH_TO_ZERO : 0);
}

static bool is_permitted(Matcher *matcher) {
    const MatchRule *rule = matcher->rule;
    gather_flags(matcher);
    unsigned needs =
        rule->approx && matcher->purpose == TO_SIMPLIFY ? FLAG_PERMISSIONS : rule->needs & FLAG_PERMISSIONS;
    if ((needs & ~matcher->all_flags) || (rule->gives_float && matcher->shapes[0].base != BASE_FLOAT))
        return false;
    unsigned modes = float_modes(matcher);
    if (!(modes & ~rule->modes) && (!modes || hn_constants_are_undisputed(matcher)))
        return true;
    if (!(modes & ~rule->required_modes)) {
        matcher->stopped = rule;
        matcher->stopped_by = modes & ~rule->modes;
    }
    return false;
}

// Once every term is of the right kind, which is where nearly all candidates fail.
static NOINLINE bool applies(Matcher *matcher) {
    bool pays = true;
    for (unsigned i = 0; i < matcher->rule->pattern_count; i++) {
        if (!matches_shape(matcher, &matcher->pattern[i], i))
            return false;
        pays = pays && matches_hints(matcher->m, &matcher->pattern[i], matcher->sources[i]);
    }
    matcher->attempt++;
    if (pays && !hn_guards_hold(matcher))
        return false;
    // Uses and permissions can change while the instruction does not.
    ir_at(matcher->m, *matcher->values)->flags &= ~(uint32_t)FLAG_SETTLED;
    return pays && is_permitted(matcher) && hn_replacement_is_allowed(matcher);
}

// Matches the terms from `index` on, and then all that depends on the whole match.
static bool match_from(Matcher *matcher, unsigned index) {
    const Module *m = matcher->m;
    for (unsigned end = matcher->rule->pattern_count; index < end; index++) {
        const MatchTerm *term = &matcher->pattern[index];
        unsigned parent = term->link / MAX_SOURCES;
        unsigned slot = term->link % MAX_SOURCES;
        slot ^= slot < 2 && matcher->swapped[parent];
        Ref value = matcher->values[index] = ir_resolve(m, ir_arg(m, matcher->sources[parent], slot));
        value = matcher->sources[index] = source_of(m, value);
        if (!matches_kind(matcher, term, value))
            return false;
        matcher->swapped[index] = false;
        if (term->kind == MATCH_OP && (m->ops->ops[term->index].properties & OP_COMMUTATIVE)) {
            if (++matcher->effort > MAX_EFFORT)
                return false;
            if (match_from(matcher, index + 1))
                return true;
            matcher->swapped[index] = true;
        }
    }
    return applies(matcher);
}

// Out of line, so that the common case of no candidates saves no registers.
static NOINLINE bool try_candidates(Matcher *matcher, const MatchTable *table, const uint32_t *candidate,
                                    Ref root) {
    matcher->table = table;
    matcher->values[0] = matcher->sources[0] = root;
    if (ir_has(matcher->m, root, FLAG_PINNED))
        return false;
    for (; *candidate != END_OF_CANDIDATES; candidate++) {
        const MatchRule *rule = &table->rules[*candidate / ORDER_COUNT];
        if ((rule->gives_in_domain && ir_has(matcher->m, root, FLAG_IN_DOMAIN)) ||
            (table->is_off && table->is_off[*candidate / ORDER_COUNT]))
            continue;
        matcher->rule = rule;
        matcher->pattern = &table->terms[rule->terms];
        matcher->steps = matcher->pattern + rule->pattern_count;
        matcher->operands = &table->operands[rule->operands];
        matcher->effort = 0;

        for (unsigned order = ORDER_AS_WRITTEN; order <= ORDER_SWAPPED; order++) {
            matcher->swapped[0] = order == ORDER_SWAPPED;
            if (!(*candidate & order) || !match_from(matcher, 1))
                continue;
            if (!matcher->user_say || hn_user_permits_rule(matcher))
                return true;
            break;
        }
    }
    return false;
}

// Most of a matcher is written before it is read, and a module may have thousands of small functions.
void hn_matcher_start(Matcher *matcher, Module *m, Purpose purpose, uint32_t max_steps) {
    matcher->m = m;
    matcher->purpose = purpose;
    matcher->user_say = NULL;
    matcher->attempt = 0;
    matcher->stopped = NULL;
    matcher->step_attempts = ARENA_NEW(&m->scratch, uint64_t, max_steps);
    matcher->step_values = ARENA_RAW(&m->scratch, StepValue, max_steps);
    memset(matcher->facts.values, 0, sizeof matcher->facts.values);
}

bool hn_match(Matcher *matcher, const MatchTable *table, Ref root) {
    const Module *m = matcher->m;
    unsigned op = opcode_key(m, root);
    if (op >= table->root_count)
        return false;
    uint32_t leaf = descend(m, table, table->roots[op], ir_at(m, root)->args);
    return leaf && try_candidates(matcher, table, &table->candidates[leaf & ~BRANCH_LEAF], root);
}
