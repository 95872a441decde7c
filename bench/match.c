// Times the matcher on instructions that no rule matches, which is nearly all of them: with the built-in
// rules, and with ever more rules on the same opcodes.
#include <stdio.h>

#include "generated/alu_ops.h"
#include "ir/control.h"
#include "opt/rules/match.h"
#include "support/measure.h"

enum { INSTRUCTIONS = 1000, REPEATS = 200, ROUNDS = 9 };

static const unsigned opcodes[] = {ALU_IADD, ALU_IMUL, ALU_ISUB, ALU_IXOR};

// Each takes a fresh input, and either another or a constant.
static void make_instructions(Module *m, Ref *made) {
    Ref nothing = hn_ir_intern(m, SpvOpTypeVoid, NO_REF, NULL, 0, NULL, 0);
    Ref function = hn_ir_function(m, hn_ir_intern(m, SpvOpTypeFunction, NO_REF, &nothing, 1, NULL, 0));
    m->cursor = head_end(m, function);
    Ref type = hn_type_numeric(m, BASE_UINT, 32, 1);
    for (unsigned i = 0; i < INSTRUCTIONS; i++) {
        Ref input = hn_ir_emit(m, SpvOpCopyObject, type, REFS(hn_undef(m, type)));
        Ref other = i % 3 ? hn_ir_emit(m, SpvOpCopyObject, type, &input, 1) : hn_const_uint(m, 1000003);
        made[i] = hn_ir_alu(m, opcodes[i % COUNT_OF(opcodes)], type, FLAG_IN_DOMAIN, (Ref[]){input, other});
    }
}

static MatchTable make_table(Module *m, unsigned rule_count) {
    Text text = {.arena = &m->arena};
    for (unsigned i = 0; i < rule_count; i++)
        hn_text_printf(&text, "%s(a@32, %u) -> a\n", m->ops->ops[opcodes[i % COUNT_OF(opcodes)]].name, i);
    RuleSet set = {.arena = &m->arena, .ops = m->ops};
    hn_rules_parse(&set, "made", text_string(&text), text.chars.count);
    MatchArrays arrays = hn_match_compile(
        &m->arena, m->ops, hn_rules_of_pass(&m->arena, &set, "simplify", &(Names){0}), TREE_ROOMY);
    return hn_match_table(&arrays);
}

static double nanoseconds_each(Module *m, const MatchTable *table, const Ref *instructions) {
    Matcher matcher;
    hn_matcher_start(&matcher, m, TO_SIMPLIFY, table->max_steps);
    double times[ROUNDS];
    for (unsigned round = 0; round < ROUNDS; round++) {
        double start = cpu_seconds();
        for (unsigned i = 0; i < INSTRUCTIONS * REPEATS; i++)
            if (hn_match(&matcher, table, instructions[i % INSTRUCTIONS]))
                hn_fail(m->arena.failure, HONE_ERROR_INTERNAL, "a rule matched");
        times[round] = (cpu_seconds() - start) * 1e9 / (INSTRUCTIONS * REPEATS);
    }
    return median(times, ROUNDS);
}

static void measure(Failure *failure, void *context) {
    Module **made = context;
    hn_module_create(failure, &(hone_allocator){0}, made);
    Ref instructions[INSTRUCTIONS];
    make_instructions(*made, instructions);
    printf("match built-in rules %5.1f ns\n", nanoseconds_each(*made, &hn_simplify_table, instructions));
    for (unsigned count = 10; count <= 10000; count *= 10) {
        MatchTable table = make_table(*made, count);
        printf("match %8u rules %5.1f ns\n", count, nanoseconds_each(*made, &table, instructions));
    }
}

int main(void) {
    Module *m = NULL;
    hone_message message;
    hone_status status = hn_try(measure, &m, &message);
    hn_module_destroy(m);
    if (status != HONE_OK)
        fprintf(stderr, "%s\n", message.text);
    return status != HONE_OK;
}
