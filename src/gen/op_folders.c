// Prints the constant folder, a C function for each opcode, and the table that points at them.
//
// A meaning is printed as a line for each node, with the instruction's width written as `bits` wherever it
// occurs. Most opcodes then read the same at every width, so they get one body; so do opcodes that are alike.
#include "gen/generate.h"

static const char *const primitive_names[PRIM_COUNT] = {
#define X(enumerator, name, operands) [PRIM_##enumerator] = #name,
    PRIMITIVES(X)
#undef X
};

static const char *const mode_by_rounding[] = {
    [ROUND_BY_MODE] = "mode",
    [ROUND_NEAREST] = "0",
    [ROUND_TOWARD_ZERO] = "FOLD_ROUND_TOWARD_ZERO",
};

// Prints the word `bits` if `width` is the instruction's, and otherwise the number. A `bits` of 0 matches no
// width.
static void put_width(Text *out, unsigned width, unsigned bits) {
    if (width == bits)
        text_puts(out, "bits, ");
    else
        hn_text_printf(out, "%u, ", width);
}

static void put_node(Text *out, const OpInfo *op, const Meaning *meaning, const Node *node, unsigned bits) {
    unsigned value = (unsigned)node->value;
    if (node->primitive == PRIM_CONSTANT) {
        hn_text_printf(out, "0x%llxU", (unsigned long long)node->value);
    } else if (node->primitive == PRIM_SOURCE && op->sources[value / MAX_COMPONENTS].components) {
        hn_text_printf(out, "sources[%u][%u]", value / MAX_COMPONENTS, value % MAX_COMPONENTS);
    } else if (node->primitive == PRIM_SOURCE) {
        hn_text_printf(out, "sources[%u][i]", value / MAX_COMPONENTS);
    } else {
        hn_text_printf(out, "prim_%s((PrimShape){", primitive_names[node->primitive]);
        put_width(out, node->bits, bits);
        put_width(out, meaning->nodes[node->operands[0]].bits, bits);
        hn_text_printf(out, "%s, %u}", mode_by_rounding[node->rounding], value);
        for (unsigned k = 0; k < 3 && node->operands[k] != NO_NODE; k++)
            hn_text_printf(out, ", v%u", node->operands[k]);
        text_puts(out, ")");
    }
}

static const char *body_text(Arena *arena, const OpInfo *op, unsigned width, unsigned bits) {
    const Meaning *meaning = op->meanings[width_index(width)];
    bool *needed = ARENA_NEW(arena, bool, meaning->node_count);
    for (unsigned i = 0; i < meaning->result_count; i++)
        needed[meaning->results[i]] = true;
    for (unsigned i = meaning->node_count; i--;)
        for (unsigned k = 0; needed[i] && k < 3 && meaning->nodes[i].operands[k] != NO_NODE; k++)
            needed[meaning->nodes[i].operands[k]] = true;

    Text out = {.arena = arena};
    text_puts(&out, op->result.components ? "{\n" : "for (unsigned i = 0; i < components; i++) {\n");
    for (unsigned i = 0; i < meaning->node_count; i++) {
        if (needed[i]) {
            hn_text_printf(&out, "        uint64_t v%u = ", i);
            put_node(&out, op, meaning, &meaning->nodes[i], bits);
            text_puts(&out, ";\n");
        }
    }
    if (!op->result.components)
        hn_text_printf(&out, "        result[i] = v%u;\n", meaning->results[0]);
    for (unsigned i = 0; i < op->result.components; i++)
        hn_text_printf(&out, "        result[%u] = v%u;\n", i, meaning->results[i]);
    text_puts(&out, "    }\n");
    return text_string(&out);
}

// The set of widths whose body has the same text as that for `bits`, and so can share it.
static unsigned widths_like(const OpInfo *op, const char *const *bodies, unsigned bits) {
    unsigned group = 0;
    for (int other = -1; (other = op_next_width(op, other)) >= 0;)
        if (strcmp(bodies[width_index(bits)], bodies[width_index((unsigned)other)]) == 0)
            group |= (unsigned)other;
    return group;
}

// Nearly all that is folded has 32 bits, and is a scalar integer or a float in the default mode. A short body
// gets a copy for that, and the other opcodes are compiled for size.
static bool deserves_fast_copy(const OpInfo *op) {
    enum { SHORT_MEANING = 8 };
    return (op->widths & 32) && !op->result.components && !op->result.bits &&
           !(op->properties & OP_USES_LIBM) && op->meanings[width_index(32)]->node_count <= SHORT_MEANING;
}

static const char *function_text(Arena *arena, const OpInfo *op) {
    const char *bodies[WIDTH_COUNT] = {"", "", "", "", ""};
    for (int bits = -1; (bits = op_next_width(op, bits)) >= 0;)
        bodies[width_index((unsigned)bits)] = body_text(arena, op, (unsigned)bits, (unsigned)bits);
    Text out = {.arena = arena};
    unsigned left = op->widths;
    do {
        unsigned first = left & -left, group = widths_like(op, bodies, first);
        left &= ~group;
        text_puts(&out, "    ");
        if (left)
            hn_text_printf(&out, "if (bits & %u) ", group);
        text_puts(&out, group == first ? body_text(arena, op, first, 0) : bodies[width_index(first)]);
        text_puts(&out, left ? "    else\n" : "");
    } while (left);
    return text_string(&out);
}

// The fast copy is a function of its own, so that it saves no registers for the general one.
static void put_folder(Arena *arena, Text *out, const OpInfo *op, const char *general) {
    bool has_fast_copy = deserves_fast_copy(op);
    hn_text_printf(out, "\nCOLD NOINLINE FOLDER(%s%s) {\n%s}\n", op->name, has_fast_copy ? "__general" : "",
                   general);
    if (has_fast_copy)
        hn_text_printf(out,
                       "\nFOLDER(%s) {\n    if (bits == 32 && %s) %s    else\n"
                       "        fold_%s__general(op, bits, components, mode, sources, result);\n}\n",
                       op->name, op->result.base == BASE_FLOAT ? "!mode" : "components == 1",
                       body_text(arena, op, 32, 0), op->name);
}

static void put_type(Text *out, OpType type) {
    hn_text_printf(out, "{%u, %u, %u}, ", type.base, type.bits, type.components);
}

static void put_table(Text *out, const OpTable *table, const char *const *folder_names) {
    text_puts(out, "\nstatic const OpInfo ops[] = {\n");
    for (uint32_t i = 0; i < table->count; i++) {
        const OpInfo *op = &table->ops[i];
        hn_text_printf(out, "    {\"%s\", fold_%s, NULL, %u, %u, %u, ", op->name, folder_names[i],
                       op->properties, op->widths, op->source_count);
        put_type(out, op->result);
        text_puts(out, "{");
        for (unsigned k = 0; k < op->source_count; k++)
            put_type(out, op->sources[k]);
        text_puts(out, "}},\n");
    }
    text_puts(out, "};\n\nstatic const OpName names[] = {\n");
    for (uint32_t i = 0; i < table->name_count; i++)
        hn_text_printf(out, "    {\"%s\", %u},\n", table->names[i].name, (unsigned)table->names[i].op);
    hn_text_printf(out, "};\n\nconst OpTable hn_builtin_ops = {ops, %u, names, %u};\n",
                   (unsigned)table->count, (unsigned)table->name_count);
}

void generate_op_folders(Generator *g) {
    const OpTable *table = &g->ops.table;
    const char **functions = ARENA_NEW(g->arena, const char *, table->count);
    const char **folder_names = ARENA_NEW(g->arena, const char *, table->count);
    text_puts(&g->out, "#include \"lang/primitives.h\"\n\n"
                       "#define FOLDER(name) static void fold_##name(MAYBE_UNUSED const OpInfo *op, \\\n"
                       "    MAYBE_UNUSED unsigned bits, MAYBE_UNUSED unsigned components, \\\n"
                       "    MAYBE_UNUSED unsigned mode, MAYBE_UNUSED const uint64_t *const sources[], \\\n"
                       "    uint64_t *restrict result)\n");
    for (uint32_t i = 0; i < table->count; i++) {
        functions[i] = function_text(g->arena, &table->ops[i]);
        uint32_t same = 0;
        while (strcmp(functions[same], functions[i]) != 0)
            same++;
        folder_names[i] = table->ops[same].name;
        if (same == i)
            put_folder(g->arena, &g->out, &table->ops[i], functions[i]);
    }
    put_table(&g->out, table, folder_names);
}
