// When a rule may fire, and what its new instructions inherit. Each case gives a rule and a program, which is
// written as a pattern too.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "hone/rules.h"
#include "opt/rules/match.h"
#include "opt/rules/user_rules.h"
#include "pattern_program.h"

typedef struct Case {
    const char *rule, *program;
    bool fires;
    bool inner_is_shared;
    uint8_t missing_widths;
    unsigned root_lacks, root_has;   // flags
    unsigned inner_lacks, inner_has; // those of the root's first operand
    unsigned result_lacks, result_has;
    FloatControls floats;
    Purpose purpose;
} Case;

#define REASSOCIATE "fadd(fadd(a, b), c) -> fadd(a, fadd(b, c)) needs reassoc", "fadd(fadd(a@32, b), c)"
#define MERGE_SHIFTS "ishl(ishl(a, 1), 2) -> ishl(a, 3)", "ishl(ishl(a@32, 1), 2)"
#define TIMES_ONE "fmul(a@32, 1.0)"

static const Case cases[] = {
    // Patterns
    {"iadd(a, 1) -> a", "iadd(1, a@32)", .fires = true},
    {"isub(a, 1) -> a", "isub(1, a@32)", .fires = false},
    {"isub(a, a) -> 0", "isub(a@32, b)", .fires = false},
    {"iadd(imul(a, b), imul(a, c)) -> a", "iadd(imul(x@32, y), imul(z, y))", .fires = true},
    {"iadd(a@16, 1) -> a", "iadd(a@32, 1)", .fires = false},
    {"iadd(a, -1) -> a", "iadd(a@8, 255)", .fires = true},
    {"iadd(a, 256) -> a", "iadd(a@8, 0)", .fires = false},
    {"iadd(a, #b) -> a", "iadd(a@32, b)", .fires = false},
    {"iadd(varying a, varying b) -> a", "iadd(a@32, 1)", .fires = false},
    {"fadd(a, 0.0) -> a", "fadd(a@32, -0.0)", .fires = false},
    {"fadd(a, nan) -> a", "fadd(a@32, nan)", .fires = true},
    {"iand(fneg(a), 1) -> iand(a, 1)", "iand(fneg(a@32), 1)", .fires = true},
    {"fadd(a.x, a.y) -> fsum2(a)", "fadd(v.y@32, v.x)", .fires = true},
    {"fadd(a.x, a.y) -> fsum2(a)", "fadd(v.y@32, w.y)", .fires = false},
    {"fdot2(vec2(a, 0.0), b) -> fmul(a, b.x)", "fdot2(v, vec2(s@32, 0.0))", .fires = true},
    {"ineg(once imul(a, b)) -> a", "ineg(imul(a@32, b))", .fires = true},
    {"ineg(once imul(a, b)) -> a", "ineg(imul(a@32, b))", .fires = false, .inner_is_shared = true},
    {"fneg(fddx(a)) -> fddx(fneg(a))", "fneg(fddx(a@32))", .fires = false},
    {"fddx(fneg(a)) -> fneg(fddx(a))", "fddx(fneg(a@32))", .fires = true},
    {MERGE_SHIFTS, .fires = false, .inner_has = FLAG_PINNED},

    // Guards
    {"iabs(a) -> a if ige(a, 0)", "iabs(ushr(a@32, 1))", .fires = true},
    {"iabs(a) -> a if ige(a, 0)", "iabs(ishr(a@32, 1))", .fires = false},
    {"ineg(a) -> a if ieq(bit_count(a), 1)", "ineg(4@32)", .fires = true},
    {"ineg(a) -> a if ieq(width(a), 16)", "ineg(a@32)", .fires = false},
    {"fneg(a) -> a if fge(a, 0.0)", "fneg(fsat(a@32))", .fires = true},
    {"fneg(a) -> a if fge(a, 0.0)", "fneg(fabs(a@32))", .fires = false},

    // Permissions
    {REASSOCIATE, .fires = true, .result_has = EVERY_FLAG},
    {REASSOCIATE, .fires = false, .inner_lacks = FLAG_REASSOC},
    {REASSOCIATE, .fires = false, .root_lacks = FLAG_REASSOC},
    {REASSOCIATE, .fires = false, .inner_has = FLAG_PRECISE},
    {REASSOCIATE, .fires = false, .floats.withheld = FLAG_REASSOC},
    {REASSOCIATE, .fires = true, .inner_lacks = FLAG_NSZ, .result_lacks = FLAG_NSZ, .result_has = FLAG_NNAN},
    {"fadd(fneg(a), b) -> fsub(b, a)", "fadd(fneg(a@32), b)", .fires = true, .root_has = FLAG_PRECISE,
     .result_has = FLAG_PRECISE, .result_lacks = FLAG_PERMISSIONS},
    {"fneg(a) -> exact fsub(-0.0, a)", "fneg(a@32)", .fires = true, .result_has = FLAG_PRECISE,
     .result_lacks = FLAG_PERMISSIONS},
    {"fneu(a, a) -> false needs nnan", "fneu(a@32, a)", .fires = false},
    {"fisnan(a) -> false needs nnan", "fisnan(a@32)", .fires = false},
    {"fsin(a) -> a approx", "fsin(a@32)", .fires = false, .root_lacks = FLAG_RECIP},
    {"fsin(a) -> a approx", "fsin(a@32)", .fires = true, .root_lacks = FLAG_PERMISSIONS, .purpose = TO_LOWER},

    // Float modes
    {"fmul(a, 1.0) -> a", TIMES_ONE, .fires = false, .floats.flush_to_zero = 32},
    {"fmul(a, 1.0) -> a", TIMES_ONE, .fires = true, .floats.flush_to_zero = 16},
    {"fmul(a, 1.0) -> a", TIMES_ONE, .fires = false, .floats.round_to_zero = 32},
    {"fmul(a, 1.0) -> a under rtz", TIMES_ONE, .fires = true, .floats.round_to_zero = 32},
    {"fmul(a, 1.0) -> a under rtz", TIMES_ONE, .fires = false, .floats.flush_to_zero = 32},
    {MERGE_SHIFTS, .fires = true, .floats.flush_to_zero = 32},

    // Domains and decorations
    {MERGE_SHIFTS, .fires = true, .result_has = FLAG_IN_DOMAIN},
    {MERGE_SHIFTS, .fires = true, .inner_lacks = FLAG_IN_DOMAIN, .result_lacks = FLAG_IN_DOMAIN},
    {"ishl(iand(a, b), 1) -> ishl(a, b) needs total", "ishl(iand(a@32, b), 1)", .fires = true,
     .result_lacks = FLAG_IN_DOMAIN},
    {"ishl(a, b) -> ishl(a, iand(b, 31)) gives in_domain", "ishl(a@32, b)", .fires = false},
    {"ishl(a, b) -> ishl(a, iand(b, 31)) gives in_domain", "ishl(a@32, b)", .fires = true,
     .root_lacks = FLAG_IN_DOMAIN, .result_has = FLAG_IN_DOMAIN},
    {REASSOCIATE, .fires = true, .root_has = FLAG_RELAXED, .result_lacks = FLAG_RELAXED},
    {REASSOCIATE, .fires = true, .inner_has = FLAG_RELAXED, .result_lacks = FLAG_RELAXED},
    {REASSOCIATE, .fires = false, .root_has = FLAG_RELAXED, .inner_has = FLAG_RELAXED},
    {"fadd(a, fneg(b)) -> fsub(a, b)", "fadd(fneg(b@32), a)", .fires = true, .root_has = FLAG_RELAXED,
     .inner_has = FLAG_RELAXED, .result_has = FLAG_RELAXED},
    {"fadd(a, fneg(b)) -> f2f32(fsub(f2f64(a), f2f64(b)))", "fadd(fneg(b@32), a)", .fires = false,
     .root_has = FLAG_RELAXED, .inner_has = FLAG_RELAXED},
    {MERGE_SHIFTS, .fires = true, .root_has = FLAG_NON_UNIFORM, .result_has = FLAG_NON_UNIFORM},

    // Types that the module lacks, or may only store
    {"ineg(a@32) -> u2u32(ineg(u2u64(a)))", "ineg(a@32)", .fires = false, .missing_widths = 64},
    {"ineg(a@32) -> u2u32(ineg(u2u64(a)))", "ineg(a@32)", .fires = true, .missing_widths = 64,
     .purpose = TO_LOWER},
    {"u2u16(inot(u2u32(a@16))) -> inot(a)", "u2u16(inot(u2u32(a@16)))", .fires = false, .missing_widths = 16},
    {"f2f16(f2f32(a@16)) -> a", "f2f16(f2f32(a@16))", .fires = true, .missing_widths = 16},
};

static void change_flags(Module *m, Ref ref, unsigned lacks, unsigned has) {
    ir_at(m, ref)->flags = (uint16_t)((ir_at(m, ref)->flags & ~lacks) | has);
}

static const Rule *parse(RuleSet *set, const char *text) {
    hn_rules_parse(set, "case", text, strlen(text));
    return &VECTOR_LAST(set->rules);
}

static Ref build_case(Program *p, const Case *c) {
    Module *m = p->m;
    hn_rule_case(p->rule, 0, p->widths);
    Ref root = program_pattern(p);
    change_flags(m, root, c->root_lacks, c->root_has);
    change_flags(m, ir_arg(m, root, 0), c->inner_lacks, c->inner_has);
    ir_at(m, left_source(ir_at(m, root)))->uses += c->inner_is_shared;
    m->floats.withheld = c->floats.withheld;
    m->floats.round_to_zero = c->floats.round_to_zero;
    m->floats.flush_to_zero = c->floats.flush_to_zero;
    m->int_widths = m->float_widths = m->int_widths & (uint8_t)~c->missing_widths;
    return root;
}

static void run_case(Failure *failure, void *context) {
    const Case *c = context;
    Program p = {.lanes = 3, .sign = BASE_INT, .flags = EVERY_FLAG};
    hn_program_start(&p, failure, &(hone_allocator){0});
    Arena *arena = &p.m->scratch;
    RuleSet rules = {.arena = arena, .ops = p.m->ops};
    RuleSet programs = rules;
    parse(&rules, c->rule);
    Text text = {.arena = arena};
    hn_text_printf(&text, "%s -> 0", c->program);
    p.rule = parse(&programs, text_string(&text));
    Ref root = build_case(&p, c);

    MatchArrays arrays = hn_match_compile(
        arena, p.m->ops, hn_rules_of_pass(arena, &rules, "simplify", &(Names){0}), TREE_ROOMY);
    MatchTable table = hn_match_table(&arrays);
    Matcher matcher;
    hn_matcher_start(&matcher, p.m, c->purpose, table.max_steps);
    bool fired = hn_match(&matcher, &table, root);
    Ref result = fired ? hn_build_replacement(&matcher) : root;
    unsigned flags = ir_at(p.m, result)->flags;
    bool typed = ir_type(p.m, result) == ir_type(p.m, root);
    bool has_capability = hn_has_capability(p.m, SpvCapabilityInt64);
    hn_module_destroy(p.m);
    if (fired != c->fires || !typed || (flags & c->result_lacks) || (~flags & c->result_has) ||
        has_capability != (fired && c->missing_widths == 64))
        fail_msg("case %d: `%s` on `%s`: fired %d, flags %#x", (int)(c - cases), c->rule, c->program, fired,
                 flags);
}

static void rules_fire_just_where_they_may(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        hone_message message;
        hn_try(run_case, (void *)&cases[i], &message);
        assert_string_equal(message.text, "");
    }
}

// An operand whose own two operands are constant is folded before any rule sees it, so that case is left out.
static uint32_t longest_leaf(const MatchTable *table, uint32_t branch, unsigned inner_constants) {
    if (inner_constants == 2)
        return 0;
    uint32_t longest = 0;
    if (branch & BRANCH_LEAF) {
        while (table->candidates[(branch & ~BRANCH_LEAF) + longest] != END_OF_CANDIDATES)
            longest++;
        return longest;
    }
    for (uint32_t i = 0; branch && i <= table->tests[branch].mask + 1U; i++) {
        const MatchTest *test = &table->tests[branch];
        MatchEdge edge =
            i > test->mask ? (MatchEdge){KEY_OTHER, test->otherwise} : table->edges[test->edges + i];
        bool is_inner_constant = test->inner && test->kind == TEST_OPCODE && edge.key == KEY_CONSTANT;
        uint32_t length = longest_leaf(table, edge.branch, inner_constants + is_inner_constant);
        longest = MAX(longest, length);
    }
    return longest;
}

static void a_thousand_rules_leave_few_candidates(void **state) {
    (void)state;
    static char text[64 * 1000];
    size_t size = 0;
    for (unsigned i = 0; i < 1000; i++)
        size += (size_t)snprintf(text + size, sizeof text - size,
                                 i % 2 ? "isub(a@32, %u) -> a\n" : "isub(b, imul(a@32, %u)) -> a\n", i);
    hone_rules *rules;
    assert_int_equal(hone_rules_create(NULL, &rules, NULL), HONE_OK);
    assert_int_equal(hone_rules_add(rules, "many", text, size, NULL), HONE_OK);
    const MatchTable *table = &rules->passes.items[0].table;
    assert_in_range(longest_leaf(table, table->roots[ALU_ISUB], 0), 1, 4);
    hone_rules_free(rules);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rules_fire_just_where_they_may),
                                       cmocka_unit_test(a_thousand_rules_leave_few_candidates)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
