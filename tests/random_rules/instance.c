// An instance starts as the pattern itself, with any types, flags and modes. It may then be disturbed, since
// the matcher is only in the right if it turns down what the proof did not cover: operands change places, and
// constants change a few bits.
#include "instance.h"

#include "../unit/sample_values.h"
#include "opt/rules/match.h"
#include "opt/rules/pattern_instance.h"
#include "opt/rules/rewrite.h"

enum { INSTANCES = 24, RUNS = 12, MOST_WIDTH_CHOICES = 64 };

typedef struct Instance {
    Experiment *e;
    Program p;
    Ref inputs[MAX_RULE_VARIABLES]; // NO_REF for a constant
    Words constants;                // the scalar ones that the pattern holds
    bool is_matching;
} Instance;

static unsigned pick(Experiment *e, unsigned count) {
    return (unsigned)(next_random(&e->random) % count);
}

static unsigned some_widths(Experiment *e) {
    return pick(e, 2) ? 0 : pick(e, 8) * 16;
}

static uint64_t some_value(Experiment *e, const RuleVariable *variable, unsigned bits) {
    bool as_float =
        variable->base == BASE_FLOAT || (bits >= 16 && variable->base != BASE_BOOL && !pick(e, 8));
    return sample_value(&e->random, (OpType){as_float ? BASE_FLOAT : variable->base, (uint8_t)bits, 0}, 0);
}

static Ref some_constant(Instance *it, const RuleVariable *variable, Ref type) {
    Shape shape = type_shape(it->p.m, type);
    uint64_t lanes[MAX_COMPONENTS];
    bool is_splat = pick(it->e, 4);
    for (unsigned i = 0; i < shape.components; i++)
        lanes[i] = i && is_splat ? lanes[0] : some_value(it->e, variable, shape.bits);
    return hn_const_from_lanes(it->p.m, type, lanes);
}

// A guard can hold only of a value of which something is known.
static void make_variable(Instance *it, unsigned index) {
    static const char *const integer_bounds[] = {"umin", "umax", "imin", "imax", "iand", "ior"};
    Program *p = &it->p;
    const RuleVariable *variable = &p->rule->variables[index];
    Ref type = hn_program_type(p, variable->base, variable->width, variable->components);
    if (variable->constant || !pick(it->e, 12)) {
        p->variables[index] = some_constant(it, variable, type);
        return;
    }
    p->variables[index] = it->inputs[index] = hn_program_input(p->m, type);
    if (!p->rule->guard_count || variable->base == BASE_BOOL || p->widths[variable->width] == 1 ||
        !pick(it->e, 3))
        return;
    const char *name =
        variable->base == BASE_FLOAT ? "nclamp" : integer_bounds[pick(it->e, COUNT_OF(integer_bounds))];
    Ref sources[] = {it->inputs[index], some_constant(it, variable, type), NO_REF};
    sources[2] = some_constant(it, variable, type);
    p->variables[index] = hn_ir_alu(p->m, (unsigned)hn_op_find(p->m->ops, name), type, 0, sources);
}

static void disturb(Instance *it, Inst *inst) {
    Module *m = it->p.m;
    unsigned slot = pick(it->e, inst->arg_count);
    Ref operand = inst->args[slot];
    uint64_t lanes[MAX_COMPONENTS];
    if (pick(it->e, 2) && hn_const_lanes(m, operand, lanes)) {
        unsigned bits = ir_shape(m, operand).bits;
        uint64_t flipped = (uint64_t)1 << (pick(it->e, 2) ? bits - 1 : pick(it->e, bits));
        ir_set_arg(m, inst, slot, hn_program_splat(m, ir_type(m, operand), lanes[0] ^ flipped));
    } else if (slot && ir_type(m, operand) == ir_type(m, inst->args[slot - 1])) {
        inst->args[slot] = inst->args[slot - 1];
        inst->args[slot - 1] = operand;
    }
}

static Ref build_instance(Instance *it) {
    Experiment *e = it->e;
    Program *p = &it->p;
    Module *m = p->m;
    for (unsigned i = 0; i < p->rule->variable_count; i++)
        make_variable(it, i);
    const Term *pattern = p->rule->pattern;
    bool may_be_float =
        (m->ops->ops[pattern->index].properties & OP_MOVES_BITS) && p->widths[pattern->width] >= 16;
    Ref first = m->inst_count;
    Ref root = hn_program_term(p, pattern, may_be_float && pick(e, 2) ? BASE_FLOAT : pattern->base);
    bool disturbs = !pick(e, 3);
    for (Ref ref = first, end = m->inst_count; ref < end; ref++) {
        if (ir_op(m, ref) == SpvOpConstant)
            VECTOR_PUSH(&m->arena, it->constants, ref);
        if (!op_is_alu(ir_op(m, ref)) || !disturbs)
            continue;
        if (!pick(e, 4))
            ir_at(m, ref)->flags &= ~(1U << pick(e, 7)); // a permission, or in_domain
        if (pick(e, 2))
            disturb(it, ir_at(m, ref));
    }
    return root;
}

// Often near a constant of the pattern, or near the input before.
static void draw_inputs(Instance *it, Computed *values) {
    Experiment *e = it->e;
    const Module *m = it->p.m;
    for (unsigned i = 0; i < e->rule->variable_count; i++) {
        const RuleVariable *variable = &e->rule->variables[i];
        Shape shape = ir_shape(m, it->inputs[i]);
        for (unsigned lane = 0; it->inputs[i] && lane < shape.components; lane++) {
            uint64_t value = some_value(e, variable, shape.bits);
            unsigned choice = variable->base == BASE_BOOL ? UINT32_MAX : pick(e, 6);
            if (choice == 0 && it->constants.count)
                value = const_bits(m, it->constants.items[pick(e, it->constants.count)]) + pick(e, 3) - 1;
            else if (choice == 1 && i)
                value = values[it->inputs[pick(e, i)]].lanes[lane] + pick(e, 3) - 1;
            values[it->inputs[i]].lanes[lane] = low_bits(value, shape.bits);
        }
    }
}

static bool are_alike(Shape shape, unsigned flags, uint64_t a, uint64_t b) {
    if (a == b || shape.base != BASE_FLOAT)
        return a == b;
    bool are_zeros = !((a | b) & ~float_sign_mask(shape.bits));
    return (float_is_nan(a, shape.bits) && float_is_nan(b, shape.bits)) || (are_zeros && (flags & FLAG_NSZ));
}

// The instructions from `first_new` on are the replacement's.
static const char *find_harm(const Instance *it, const Computed *values, Ref root, Ref first_new,
                             Ref result) {
    const Module *m = it->p.m;
    for (Ref ref = 1; ref < first_new; ref++)
        if (values[ref].is_undefined || values[ref].is_excused)
            return NULL;
    const Computed *before = &values[root], *after = &values[result];
    for (Ref ref = first_new; ref < m->inst_count && !before->poisoned; ref++)
        if (values[ref].is_undefined)
            return "the replacement is undefined, or reads an improper boolean";
    if (after->poisoned & ~before->poisoned)
        return "the replacement is poison";
    Shape shape = ir_shape(m, root);
    unsigned flags = op_is_alu(ir_op(m, root)) ? ir_at(m, root)->flags : it->p.flags;
    for (unsigned i = 0; i < shape.components; i++)
        if (!(before->poisoned >> i & 1) && !are_alike(shape, flags, before->lanes[i], after->lanes[i]))
            return "the value differs";
    return NULL;
}

static void describe(const Instance *it, const Computed *values, const char *harm) {
    const Module *m = it->p.m;
    Text *text = &it->e->harm;
    hn_text_printf(text, "%s, with rtz at %u and ftz at %u:", harm, m->floats.round_to_zero,
                   m->floats.flush_to_zero);
    for (Ref ref = 1; ref < m->inst_count; ref++) {
        const Inst *inst = ir_at(m, ref);
        Shape shape = ir_shape(m, ref);
        if (!shape.bits || inst->op == SpvOpUndef)
            continue;
        hn_text_printf(text, "\n    %%%u = %s@%u", ref,
                       op_is_alu(inst->op) ? ir_op_info(m, inst->op)->name : "", shape.bits);
        for (unsigned i = 0; i < inst->arg_count; i++)
            hn_text_printf(text, " %%%u", inst->args[i]);
        hn_text_printf(text, " (flags %#x):", inst->flags);
        for (unsigned i = 0; i < shape.components; i++)
            hn_text_printf(text, " %#llx", (unsigned long long)values[ref].lanes[i]);
    }
}

static void compare(Instance *it, Ref root, Ref first_new, Ref result) {
    Module *m = it->p.m;
    Computed *values = ARENA_NEW(&m->scratch, Computed, m->inst_count);
    const char *harm = ir_type(m, result) == ir_type(m, root) ? NULL : "the result has another type";
    for (Ref ref = first_new; ref < m->inst_count && !harm; ref++)
        harm = ir_has(m, ref, FLAG_GLOBAL) ? NULL : hn_ir_check(m, ref);
    for (unsigned run = 0; run < RUNS && !harm; run++) {
        // Where the entry points differ, any one of them may be running.
        unsigned lacking = m->floats.disputed & some_widths(it->e);
        draw_inputs(it, values);
        run_instructions(m, it->e->meanings, m->floats.round_to_zero & ~lacking,
                         m->floats.flush_to_zero & ~lacking, values);
        harm = find_harm(it, values, root, first_new, result);
    }
    if (harm)
        describe(it, values, harm);
}

static Ref apply_rule(const Experiment *e, Module *m, Ref root) {
    if (strcmp(e->rule->pass, "simplify") != 0)
        return hn_rewrite(hn_lowering_rewriter(m, &e->table, NULL, NULL), root);
    Matcher *matcher = ARENA_RAW(&m->scratch, Matcher, 1);
    hn_matcher_start(matcher, m, TO_SIMPLIFY, e->table.max_steps);
    return hn_match(matcher, &e->table, root) ? hn_build_replacement(matcher) : NO_REF;
}

static void try_instance(Failure *failure, void *context) {
    Instance *it = context;
    Experiment *e = it->e;
    hn_program_start(&it->p, failure, &(hone_allocator){0});
    Module *m = it->p.m;
    m->ops = &e->meanings->ops->table;
    m->int_widths = m->float_widths = UINT8_MAX;
    m->floats.round_to_zero = (uint8_t)some_widths(e);
    m->floats.flush_to_zero = (uint8_t)some_widths(e);
    m->floats.disputed = pick(e, 4) ? 0 : m->floats.round_to_zero | m->floats.flush_to_zero;
    Ref root = build_instance(it), first_new = m->inst_count;
    it->is_matching = true;
    Ref result = apply_rule(e, m, root);
    it->is_matching = false;
    e->has_fired |= result != NO_REF;
    if (result) {
        compare(it, root, first_new, result);
    } else if (hn_rule_is_required(e->rule) && !e->rule->unless) {
        m->floats = (FloatControls){0};
        e->is_skipped |= apply_rule(e, m, root) != NO_REF;
    }
}

void run_experiment(Experiment *e) {
    uint32_t choices = hn_rule_case_count(e->rule);
    for (uint32_t i = 0; i < MAX(INSTANCES, 4 * MIN(choices, MOST_WIDTH_CHOICES)) && !e->harm.chars.count;
         i++) {
        Instance it = {e, .p = {.rule = e->rule, .lanes = 1 + pick(e, 4)}};
        it.p.sign = pick(e, 2) ? BASE_INT : BASE_UINT;
        it.p.flags = (e->rule->needs | (pick(e, 4) ? 0 : pick(e, UINT8_MAX))) & FLAG_PERMISSIONS;
        it.p.flags |= pick(e, 2) ? FLAG_IN_DOMAIN : 0;
        hn_rule_case(e->rule, choices > MOST_WIDTH_CHOICES ? pick(e, choices) : i % choices, it.p.widths);
        hone_message message;
        hone_status status = hn_try(try_instance, &it, &message);
        hn_module_destroy(it.p.m);
        // A required lowering may refuse a mode.
        if (status != HONE_OK && !(it.is_matching && status == HONE_ERROR_USAGE))
            hn_fail(e->harm.arena->failure, status, "%s: %s", e->rule->text, message.text);
    }
}
