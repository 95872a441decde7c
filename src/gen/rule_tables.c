// Prints the built-in rules twice: compiled, as the tables of the passes `simplify` and `spirv`, and as text,
// from which targets are loaded and every rule is proved.
#include <inttypes.h>

#include "gen/generate.h"
#include "lang/match_table.h"

#define PUT_ARRAY(out, type, name, vector, item, ...)                                                        \
    do {                                                                                                     \
        hn_text_printf(out, "    .%s = (const %s[]){", #name, type);                                         \
        for (uint32_t i = 0; i < (vector).count; i++)                                                        \
            hn_text_printf(out, "%s" item ",", i % 8 ? "" : "\n", __VA_ARGS__);                              \
        text_puts(out, "},\n");                                                                              \
    } while (0)

static void put_tree(Text *out, const MatchArrays *a) {
    PUT_ARRAY(out, "uint32_t", roots, a->roots, "%#x", a->roots.items[i]);
    PUT_ARRAY(out, "MatchTest", tests, a->tests, "{%d,%d,%d,%d,%u,%#x}", a->tests.items[i].kind,
              a->tests.items[i].operand, a->tests.items[i].inner, a->tests.items[i].mask,
              a->tests.items[i].edges, a->tests.items[i].otherwise);
    PUT_ARRAY(out, "MatchEdge", edges, a->edges, "{%#x,%#x}", a->edges.items[i].key,
              a->edges.items[i].branch);
    PUT_ARRAY(out, "uint32_t", candidates, a->candidates, "%#x", a->candidates.items[i]);
}

static void put_rules(Text *out, const MatchArrays *a) {
    text_puts(out, "    .rules = (const MatchRule[]){\n");
    for (const MatchRule *r = a->rules.items; r < a->rules.items + a->rules.count; r++)
        hn_text_printf(out, "{%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%d,%d,%d}, // %s:%u\n", r->terms, r->operands,
                       r->file, r->text, r->line, r->pattern_count, r->step_count, r->guard_count, r->needs,
                       r->modes, r->required_modes, r->approx, r->gives_in_domain, r->gives_float,
                       a->strings.items + r->file, r->line);
    text_puts(out, "},\n    .terms = (const MatchTerm[]){\n");
    for (const MatchTerm *t = a->terms.items; t < a->terms.items + a->terms.count; t++)
        hn_text_printf(out, "{%d,%d,%d,%d,%d,%u,%u},\n", t->kind, t->flags, t->widths, t->width_from,
                       t->components, t->index, t->link);
    text_puts(out, "},\n");
    PUT_ARRAY(out, "uint16_t", operands, a->operands, "%u", a->operands.items[i]);
    PUT_ARRAY(out, "uint64_t", literals, a->literals, "%#" PRIx64, a->literals.items[i]);
    text_puts(out, "    .strings = (const char *)(const unsigned char[])");
    hn_text_c_bytes(out, a->strings.items, a->strings.count);
}

static void put_table(Generator *g, const RuleSet *set, const char *pass) {
    RuleList rules = hn_rules_of_pass(g->arena, set, pass, &(Names){0});
    MatchArrays arrays = hn_match_compile(g->arena, set->ops, rules, TREE_COMPACT);
    hn_text_printf(&g->out,
                   "\nconst MatchTable hn_%s_table = {\n    .root_count = %u,\n    .max_steps = %u,\n", pass,
                   arrays.roots.count, arrays.max_steps);
    hn_text_printf(&g->out, "    .rule_count = %u,\n", arrays.rules.count);
    put_tree(&g->out, &arrays);
    put_rules(&g->out, &arrays);
    text_puts(&g->out, "};\n");
}

static RuleSet read_rules(Generator *g) {
    RuleSet set = {.arena = g->arena, .ops = &g->ops.table};
    for (int i = 0; i < g->input_count; i++) {
        size_t size;
        const char *text = read_input(g, g->inputs[i], &size);
        hn_rules_parse(&set, shown_path(g->inputs[i]), text, size);
    }
    if (set.warnings.count)
        hn_fail(g->arena->failure, HONE_ERROR_INVALID, "%s", set.warnings.items[0]);
    text_puts(&g->out, "#include \"lang/match_table.h\"\n");
    return set;
}

void generate_rule_tables(Generator *g) {
    RuleSet set = read_rules(g);
    put_table(g, &set, "simplify");
    put_table(g, &set, "spirv");
}

// These are in a file of their own, which only a back end links. Nothing traces them, so they need no text.
void generate_back_end_tables(Generator *g) {
    RuleSet set = read_rules(g);
    for (uint32_t i = 0; i < set.rules.count; i++)
        set.rules.items[i].text = "";
    put_table(g, &set, "basic");
    put_table(g, &set, "division");
    put_table(g, &set, "int64");
}

static void put_files(Generator *g, const char *name) {
    Text *out = &g->out;
    hn_text_printf(out, "#include \"lang/rule.h\"\n\nconst RuleFile %s[] = {\n", name);
    for (int i = 0; i < g->input_count; i++) {
        size_t size;
        const char *text = read_input(g, g->inputs[i], &size);
        hn_text_printf(out, "{\"%s\", (const char *)(const unsigned char[])", shown_path(g->inputs[i]));
        hn_text_c_bytes(out, text, size);
        hn_text_printf(out, ", %zu},\n", size);
    }
    text_puts(out, "{NULL, NULL, 0},\n};\n");
}

void generate_rule_text(Generator *g) {
    put_files(g, "hn_rule_files");
}

void generate_target_text(Generator *g) {
    put_files(g, "hn_target_files");
}
