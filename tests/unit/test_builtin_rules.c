// Every built-in rule and every rule of a target, on the real matcher: each can fire, what it builds is well
// typed and computes what the pattern did, and those of `simplify` never make more SPIR-V.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "api/targets.h"
#include "opt/rules/match.h"
#include "pattern_program.h"
#include "sample_values.h"

enum { MAX_ATTEMPTS = 20000, FIRINGS = 4, RUNS = 24 };

typedef struct Suite {
    Arena arena;
    OpSet ops;
    RuleSet set;
    uint64_t random;
    unsigned faults;
} Suite;

static void load(Suite *s, Failure *failure) {
    s->arena.failure = failure;
    s->ops.arena = &s->arena;
    hn_op_set_add_builtin(&s->ops);
    s->set = hn_rule_set(&s->ops);
    for (const RuleFile *file = hn_rule_files; file->path; file++)
        hn_rules_parse(&s->set, file->path, file->text, file->size);
    hn_add_every_target(&s->set);
    assert_int_equal(s->set.warnings.count, 0);
    assert_true(s->set.rules.count > 500);
}

static void blame(Suite *s, const Rule *rule, const char *fault) {
    print_error("%s:%u: %s: %s\n", rule->file, rule->line, fault, rule->text);
    s->faults++;
}

static unsigned pick(Suite *s, unsigned count) {
    return (unsigned)(next_random(&s->random) % count);
}

static uint64_t some_bits(Suite *s, Shape shape) {
    static const int64_t integers[] = {0, 1, 2, 3, 4, 5, 7, 8, 16, 31, 64, 255, 0xffff, -1, -2, -8, -256};
    static const double reals[] = {0, 0.5, 1, 3, -1, -2.5, 100};
    if (shape.base == BASE_FLOAT)
        return hn_float_from_double(reals[pick(s, COUNT_OF(reals))], shape.bits, false);
    return pick(s, 8) ? (uint64_t)integers[pick(s, COUNT_OF(integers))]
                      : UINT64_MAX >> (64 - shape.bits / 2 - (shape.bits == 1));
}

// An input, or for the sake of guards a value of which something is known.
static Ref some_value(Suite *s, const Program *p, const RuleVariable *variable) {
    static const unsigned integer_ops[] = {ALU_UMIN, ALU_UMAX, ALU_IAND, ALU_UCLAMP};
    Module *m = p->m;
    Ref type = hn_program_type(p, variable->base, variable->width, variable->components);
    Shape shape = type_shape(m, type);
    Ref constant = hn_program_splat(m, type, some_bits(s, shape));
    if (variable->constant)
        return constant;
    Ref input = hn_program_input(m, type);
    if (!p->rule->guard_count || shape.bits == 1 || variable->base == BASE_BOOL || pick(s, 3) == 0)
        return input;
    Ref sources[] = {input, constant, hn_program_splat(m, type, some_bits(s, shape))};
    unsigned op = shape.base == BASE_FLOAT ? ALU_NCLAMP : integer_ops[pick(s, COUNT_OF(integer_ops))];
    return hn_ir_alu(m, op, type, EVERY_FLAG, sources);
}

static bool may_be_unspecified(const Suite *s, const Term *term) {
    bool may = term->kind == TERM_OP && s->ops.entries.items[term->index].conditions[CONDITION_SPECIFIED];
    for (unsigned i = 0; i < term->operand_count; i++)
        may |= may_be_unspecified(s, term->operands[i]);
    return may;
}

static void sample_inputs(Suite *s, const Program *p, Lanes *values) {
    for (Ref ref = 1; ref < p->m->inst_count; ref++) {
        if (ir_op(p->m, ref) != SpvOpCopyObject)
            continue;
        OpType type = {ir_shape(p->m, ref).base, ir_shape(p->m, ref).bits, 0};
        for (unsigned i = 0; i < p->rule->variable_count; i++)
            if (p->variables[i] == ref)
                type.base = p->rule->variables[i].base;
        for (unsigned lane = 0; lane < MAX_COMPONENTS; lane++)
            values[ref][lane] = sample_value(&s->random, type, 0);
    }
}

static bool computes_the_same(Suite *s, const Program *p, Ref before, Ref after) {
    if (p->rule->approx || (p->rule->needs & FLAG_PERMISSIONS) || may_be_unspecified(s, p->rule->pattern))
        return true;
    Lanes *values = ARENA_NEW(&p->m->scratch, Lanes, p->m->inst_count);
    Shape shape = ir_shape(p->m, before);
    for (unsigned run = 0; run < RUNS; run++) {
        sample_inputs(s, p, values);
        program_run(p, values);
        for (unsigned i = 0; i < shape.components; i++) {
            uint64_t a = values[before][i];
            uint64_t b = values[after][i];
            if (a != b &&
                !(shape.base == BASE_FLOAT && float_is_nan(a, shape.bits) && float_is_nan(b, shape.bits)))
                return false;
        }
    }
    return true;
}

static void check_replacement(Suite *s, Program *p, Matcher *matcher, Ref root) {
    Ref first = p->m->inst_count;
    Ref result = hn_build_replacement(matcher);
    if (ir_type(p->m, result) != ir_type(p->m, root))
        blame(s, p->rule, "the result has another type");
    for (Ref ref = first; ref < p->m->inst_count; ref++)
        if (!ir_has(p->m, ref, FLAG_GLOBAL) && hn_ir_check(p->m, ref))
            blame(s, p->rule, hn_ir_check(p->m, ref));
    if (!computes_the_same(s, p, root, result))
        blame(s, p->rule, "the result differs");
}

static bool try_to_fire(Suite *s, const Rule *rule, const MatchTable *table, uint32_t position) {
    Program p = {.rule = rule, .lanes = 1 + pick(s, 4), .sign = pick(s, 2) ? BASE_INT : BASE_UINT};
    p.flags = rule->gives_in_domain ? FLAG_PERMISSIONS : EVERY_FLAG;
    hn_program_start(&p, s->arena.failure, &(hone_allocator){0});
    p.m->ops = s->set.ops;
    // Some rules are there only for the modes that an earlier one leaves out.
    if (pick(s, 2)) {
        p.m->floats.round_to_zero = (uint8_t)(pick(s, 8) * 16);
        p.m->floats.flush_to_zero = (uint8_t)(pick(s, 8) * 16);
    }
    hn_rule_case(rule, pick(s, hn_rule_case_count(rule)), p.widths);
    for (unsigned i = 0; i < rule->variable_count; i++)
        p.variables[i] = some_value(s, &p, &rule->variables[i]);
    Ref root = hn_program_term(&p, rule->pattern,
                               hn_rule_gives_float(s->set.ops, rule) ? BASE_FLOAT : rule->pattern->base);

    Matcher *matcher = ARENA_RAW(&p.m->scratch, Matcher, 1);
    hn_matcher_start(matcher, p.m, strcmp(rule->pass, "simplify") == 0 ? TO_SIMPLIFY : TO_LOWER,
                     table->max_steps);
    bool fired = hn_match(matcher, table, root) && matcher->rule == &table->rules[position];
    if (fired)
        check_replacement(s, &p, matcher, root);
    hn_module_destroy(p.m);
    return fired;
}

static MatchTable table_of(Suite *s, const Rule *first) {
    bool is_spirv = strcmp(first->pass, "spirv") == 0;
    if (!first->from_target && (is_spirv || strcmp(first->pass, "simplify") == 0))
        return is_spirv ? hn_spirv_table : hn_simplify_table;
    RuleList rules = {0};
    for (const Rule *rule = first; rule <= &VECTOR_LAST(s->set.rules) && rule->pass == first->pass; rule++)
        VECTOR_PUSH(&s->arena, rules, rule);
    MatchArrays arrays = hn_match_compile(&s->arena, s->set.ops, rules, TREE_COMPACT);
    return hn_match_table(&arrays);
}

static void fire_every_rule(Failure *failure, void *context) {
    Suite *s = context;
    load(s, failure);
    MatchTable table = {0};
    for (uint32_t i = 0, position = 0; i < s->set.rules.count; i++, position++) {
        const Rule *rule = &s->set.rules.items[i];
        if (i == 0 || rule->pass != rule[-1].pass || rule->from_target != rule[-1].from_target) {
            table = table_of(s, rule);
            position = 0;
        }
        unsigned firings = 0;
        for (unsigned attempt = 0; attempt < MAX_ATTEMPTS && firings < FIRINGS; attempt++)
            firings += try_to_fire(s, rule, &table, position);
        if (!firings)
            blame(s, rule, "never fires");
    }
}

static bool is_native(const Suite *s, const Term *term) {
    return s->ops.entries.items[term->index].forms.count > 0;
}

// The root, and what only it uses.
static unsigned freed_by(const Term *term, bool is_root) {
    if (term->kind != TERM_OP || !(is_root || (term->flags & TERM_ONCE)))
        return 0;
    unsigned count = 1;
    for (unsigned i = 0; i < term->operand_count; i++)
        count += freed_by(term->operands[i], false);
    return count;
}

static unsigned made_by(Suite *s, const Rule *rule, const Term *term) {
    if ((term->flags & TERM_CONSTANT) || term->kind == TERM_VARIABLE)
        return 0;
    if (term->kind == TERM_OP && !is_native(s, term))
        blame(s, rule, "makes an opcode that SPIR-V lacks");
    if (term->kind == TERM_OP && term->index == ALU_FFMA && rule->pattern->index != ALU_FFMA)
        blame(s, rule, "fuses a multiply-add");
    unsigned count = 1;
    for (unsigned i = 0; i < term->operand_count; i++)
        count += made_by(s, rule, term->operands[i]);
    return count;
}

static void weigh_every_rule(Failure *failure, void *context) {
    Suite *s = context;
    load(s, failure);
    for (const Rule *rule = s->set.rules.items; rule < s->set.rules.items + s->set.rules.count; rule++) {
        if (strcmp(rule->pass, "simplify") != 0)
            continue;
        if (made_by(s, rule, rule->replacement) > freed_by(rule->pattern, true))
            blame(s, rule, "makes more instructions than it frees");
        if ((rule->needs & NEEDS_TOTAL) || rule->approx)
            blame(s, rule, "is approximate, or would bring in masks");
    }
}

static void run_suite(void (*work)(Failure *failure, void *context)) {
    Suite suite = {0};
    hone_message message;
    hn_try(work, &suite, &message);
    hn_arena_free(&suite.arena);
    assert_string_equal(message.text, "");
    assert_int_equal(suite.faults, 0);
}

static void every_rule_fires_and_keeps_the_value(void **state) {
    (void)state;
    run_suite(fire_every_rule);
}

static void simplifying_never_makes_more_spirv(void **state) {
    (void)state;
    run_suite(weigh_every_rule);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_rule_fires_and_keeps_the_value),
                                       cmocka_unit_test(simplifying_never_makes_more_spirv)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
