#include "values.h"

#include "lang/primitives.h"

typedef struct Step {
    const Computed *values;
    const Inst *inst;
    const OpInfo *op;
    Computed *result;
} Step;

static void read_value(const Step *s, BaseType base, Shape shape, const Computed *value) {
    for (unsigned i = 0; i < shape.components; i++) {
        uint64_t bits = value->lanes[i];
        if (base == BASE_BOOL && value != s->result)
            s->result->is_undefined |= bits && bits != low_bits(UINT64_MAX, shape.bits);
        if (base != BASE_FLOAT)
            continue;
        bool is_infinite = (bits & ~float_sign_mask(shape.bits)) == float_infinity(shape.bits);
        s->result->is_excused |= ((s->inst->flags & FLAG_NNAN) && float_is_nan(bits, shape.bits)) ||
                                 ((s->inst->flags & FLAG_NINF) && is_infinite);
    }
}

// A select passes on only the poison of the arm that it chooses, whose bits it then has.
static bool inherits_poison(const Step *s, unsigned lane) {
    uint32_t poisoned = 0; // a bit for each source
    bool is_clean_choice = false, is_first_true = false;
    for (unsigned i = 0; i < s->op->source_count; i++) {
        const Computed *source = &s->values[s->inst->args[i]];
        bool is_poison = source->poisoned & (s->op->sources[i].components ? UINT32_MAX : 1U << lane);
        poisoned |= (uint32_t)is_poison << i;
        is_first_true |= !i && source->lanes[lane];
        is_clean_choice |= i && !is_poison && source->lanes[lane] == s->result->lanes[lane];
    }
    bool selects = (s->op->properties & OP_SELECTION) && s->inst->op < OP_ALU(hn_builtin_ops.count);
    if (!selects || (poisoned & 1))
        return poisoned;
    return s->op->sources[0].base == BASE_BOOL ? poisoned >> (is_first_true ? 1 : 2) & 1
                                               : poisoned && !is_clean_choice;
}

static void check_domain(const Step *s, const Meaning *meaning, unsigned lane, unsigned mode,
                         const uint64_t *const *sources) {
    uint64_t nodes[MAX_NODES];
    bool fails[CONDITION_COUNT] = {0}, has_run = false;
    for (unsigned i = 0; i < CONDITION_COUNT; i++) {
        if (meaning->conditions[i] == NO_NODE ||
            (i != CONDITION_SPECIFIED && !(s->inst->flags & FLAG_IN_DOMAIN)))
            continue;
        if (!has_run)
            hn_meaning_run(meaning, s->op, s->op->result.components ? 0 : lane, mode, sources, nodes);
        has_run = true;
        fails[i] = !nodes[meaning->conditions[i]];
    }
    s->result->is_undefined |= fails[CONDITION_DEFINED];
    if (fails[CONDITION_SPECIFIED] || fails[CONDITION_NOT_POISON] || inherits_poison(s, lane))
        s->result->poisoned |= 1U << lane;
}

static void run_alu(const Module *m, Meanings *meanings, Ref ref, unsigned mode, Computed *values) {
    Step s = {values, ir_at(m, ref), ir_op_info(m, ir_op(m, ref)), .result = &values[ref]};
    unsigned index = s.inst->op - OP_FIRST_ALU, bits = hn_alu_width(m, ref);
    const Meaning **meaning = &meanings->made[index][width_index(bits)];
    if (!*meaning)
        *meaning = hn_op_meaning(meanings->ops, meanings->ops->arena, index, bits);
    *s.result = (Computed){0};
    const uint64_t *sources[MAX_SOURCES];
    for (unsigned i = 0; i < s.op->source_count; i++) {
        Ref source = s.inst->args[i];
        sources[i] = values[source].lanes;
        read_value(&s, s.op->sources[i].base, ir_shape(m, source), &values[source]);
    }
    Shape shape = ir_shape(m, ref);
    hn_fold(s.op, bits, shape.components, mode, sources, s.result->lanes);
    read_value(&s, s.op->result.base, shape, s.result);
    for (unsigned lane = 0; lane < shape.components; lane++)
        check_domain(&s, *meaning, lane, mode, sources);
}

static void run_move(const Module *m, Ref ref, Computed *values) {
    const Inst *inst = ir_at(m, ref);
    values[ref].poisoned = 0;
    for (unsigned i = 0; i < ir_shape(m, ref).components; i++) {
        bool constructs = inst->op == SpvOpCompositeConstruct;
        const Computed *source = &values[inst->args[constructs ? i : 0]];
        unsigned lane = constructs ? 0 : inst->op == SpvOpBitcast ? i : inst_literals(inst)[i];
        values[ref].lanes[i] = source->lanes[lane];
        values[ref].poisoned |= (source->poisoned >> lane & 1) << i;
    }
}

void run_instructions(const Module *m, Meanings *meanings, unsigned round_to_zero, unsigned flush_to_zero,
                      Computed *values) {
    for (Ref ref = 1; ref < m->inst_count; ref++)
        if (op_is_constant(ir_op(m, ref)))
            hn_const_lanes(m, ref, values[ref].lanes);
    for (Ref ref = 1; ref < m->inst_count; ref++) {
        unsigned op = ir_op(m, ref);
        if (op_is_alu(op)) {
            unsigned width = ir_op_info(m, op)->result.base == BASE_FLOAT ? ir_shape(m, ref).bits : 0;
            run_alu(m, meanings, ref,
                    (width & round_to_zero ? FOLD_ROUND_TOWARD_ZERO : 0) |
                        (width & flush_to_zero ? FOLD_FLUSH_TO_ZERO : 0),
                    values);
        } else if (op == SpvOpBitcast || op == SpvOpCompositeConstruct || op == SpvOpCompositeExtract ||
                   op == SpvOpVectorShuffle) {
            run_move(m, ref, values);
        }
    }
}
