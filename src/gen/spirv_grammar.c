// The tables of ir/grammar.h, from ir/grammar.txt and from the SPIR-V forms of the opcodes.
#include "gen/grammar_table.h"

typedef struct Tables {
    Generator *g;
    GrammarTable table;
    Text names, operands, enumerants, enumerations, liftings, grammars;
    unsigned name_bytes, operand_count, enumerant_count, lifting_count, grammar_count;
} Tables;

// A word of the table, and the C that it stands for.
typedef struct Spelling {
    const char *word, *code;
} Spelling;

// Only a switch and a group's decorations have mixed pairs, and the reader takes those apart itself.
static const Spelling kinds[] = {
    {"id", "KIND_ID"},
    {"id+id", "KIND_ID"},
    {"integer", "KIND_LITERAL"},
    {"float", "KIND_LITERAL"},
    {"integer+id", "KIND_LITERAL"},
    {"id+integer", "KIND_LITERAL"},
    {"string", "KIND_STRING"},
    {"number", "KIND_NUMBER"},
    {"opcode", "KIND_SPEC_OPCODE"},
    {NULL, NULL},
};

static const Spelling places[] = {
    {"local", ", .may_be_local = true"},
    {"global", ", .may_be_global = true"},
    {"type", ", .may_be_global = true, .is_type = true"},
    {"either", ", .may_be_global = true, .may_be_local = true"},
    {"frame", ""},
    {NULL, NULL},
};

static const Spelling effects[] = {
    {"pure", "EFFECT_PURE"},   {"anchored", "EFFECT_ANCHORED"},
    {"reads", "EFFECT_READS"}, {"terminator", "EFFECT_TERMINATOR"},
    {"any", "EFFECT_ANY"},     {"unread", "EFFECT_ANY"},
    {"-", "EFFECT_ANY"},       {NULL, NULL},
};

static const char *code_for(const Tables *t, const Row *row, const Spelling *spellings, const char *word) {
    for (; spellings->word; spellings++)
        if (is(spellings->word, word))
            return spellings->code;
    fail_in_table(&t->table, row->line, "unknown word", word);
}

static unsigned add_name(Tables *t, const char *name) {
    unsigned offset = t->name_bytes;
    do {
        hn_text_printf(&t->names, "%d,%s", *name, *name ? "" : "\n");
        t->name_bytes++;
    } while (*name++);
    return offset;
}

static void put_kind(Tables *t, const Row *row, const char *name) {
    for (uint32_t i = 0; i < t->table.enumerations.count; i++) {
        if (is(t->table.enumerations.items[i].name, name)) {
            hn_text_printf(&t->operands, "KIND_FIRST_ENUM + %u", (unsigned)i);
            return;
        }
    }
    text_puts(&t->operands, code_for(t, row, kinds, name));
}

static void put_operand_list(Tables *t, Text *out, const Row *row) {
    hn_text_printf(out, "{%u, %u}", t->operand_count, (unsigned)row->operands.count);
    for (uint32_t i = 0; i < row->operands.count; i++, t->operand_count++) {
        RowOperand operand = row->operands.items[i];
        text_puts(&t->operands, "{");
        put_kind(t, row, operand.kind);
        hn_text_printf(&t->operands, ", QUANTITY_%s},\n",
                       operand.quantifier == '*' ? "ANY"
                       : operand.quantifier      ? "OPTIONAL"
                                                 : "ONE");
    }
}

static void add_enumeration(Tables *t, const EnumerationRows *kind) {
    // A value of these cannot change what any instruction means or what its operands are.
    bool is_open = is(kind->name, "Capability") || is(kind->name, "SourceLanguage");
    hn_text_printf(&t->enumerations, "{%u, %u, %u, %d, %d},\n", add_name(t, kind->name), t->enumerant_count,
                   (unsigned)kind->rows.count, kind->is_mask, is_open);
    for (uint32_t i = 0; i < kind->rows.count; i++, t->enumerant_count++) {
        const Row *row = &kind->rows.items[i];
        hn_text_printf(&t->enumerants, "{%uU, %u, ", (unsigned)row->number, add_name(t, row->names.items[0]));
        put_operand_list(t, &t->enumerants, row);
        text_puts(&t->enumerants, "},\n");
    }
}

static bool has_name(const Row *row, const char *name) {
    for (uint32_t i = 0; i < row->names.count; i++)
        if (is(row->names.items[i], name))
            return true;
    return false;
}

static void put_liftings(Tables *t, const InstructionSet *set, const Row *row) {
    const OpSet *ops = &t->g->ops;
    unsigned first = t->lifting_count;
    // A bitcast stays one, whatever its sizes, so that chains of them can be seen through.
    for (uint32_t op = 0; op < ops->entries.count && !has_name(row, "OpBitcast"); op++) {
        for (uint32_t i = 0; i < ops->entries.items[op].forms.count; i++) {
            const SpirvForm *form = &ops->entries.items[op].forms.items[i];
            if (is(set->table, form->is_glsl ? "glsl" : "core") && has_name(row, form->name)) {
                hn_text_printf(&t->liftings, "{%u, %u, %d, %d},\n", op, form->widths,
                               (form->flags & FORM_SWAPPED) != 0, (form->flags & FORM_TOTAL) != 0);
                t->lifting_count++;
            }
        }
    }
    hn_text_printf(&t->grammars, ", .first_lifting = %u, .lifting_count = %u", first,
                   t->lifting_count - first);
}

static void put_operand_summary(Tables *t, const Row *row) {
    unsigned required = 0;
    unsigned leading_ids = 0;
    bool has_literal = false;
    bool is_ids_then_integers = true;
    bool is_class_then_ids = true;
    for (uint32_t i = 0; i < row->operands.count; i++) {
        RowOperand operand = row->operands.items[i];
        bool is_id = is(operand.kind, "id") || is(operand.kind, "id+id");
        required += !operand.quantifier;
        if (is_id && !has_literal)
            leading_ids = operand.quantifier == '*' ? UINT16_MAX : leading_ids + 1;
        is_ids_then_integers &= is_id ? !has_literal : is(operand.kind, "integer");
        is_class_then_ids &= i ? is_id : is(operand.kind, "StorageClass");
        has_literal |= !is_id;
    }
    const char *layout = !has_literal           ? "OTHER"
                         : is_ids_then_integers ? "IDS_THEN_INTEGERS"
                         : is_class_then_ids    ? "STORAGE_CLASS_THEN_IDS"
                                                : "OTHER";
    hn_text_printf(
        &t->grammars,
        ", .has_type = %d, .has_result = %d, .required = %u, .leading_ids = %u, .layout = LAYOUT_%s",
        row->has_type, row->has_result, required, leading_ids, layout);
}

static void add_instructions(Tables *t, const InstructionSet *set) {
    Text *out = &t->g->out;
    unsigned end = 0;
    hn_text_printf(out, "const uint16_t hn_%s_grammar[] = {\n", set->table);
    for (uint32_t i = 0; i < set->rows.count; i++) {
        const Row *row = &set->rows.items[i];
        if (is(row->place, "none"))
            continue;
        end = row->number + 1;
        hn_text_printf(out, "[%u] = %u,\n", (unsigned)row->number, ++t->grammar_count);
        hn_text_printf(&t->grammars, "{.name = %u, .operands = ", add_name(t, row->names.items[0]));
        put_operand_list(t, &t->grammars, row);
        put_operand_summary(t, row);
        put_liftings(t, set, row);
        hn_text_printf(&t->grammars, "%s, .effect = %s},\n", code_for(t, row, places, row->place),
                       code_for(t, row, effects, row->effect));
    }
    hn_text_printf(out, "};\nconst uint32_t hn_%s_grammar_count = %u;\n", set->table, end);
}

static void put_native_forms(Generator *g) {
    text_puts(&g->out, "const NativeForms hn_native_forms[] = {\n");
    for (uint32_t op = 0; op < g->ops.entries.count; op++) {
        const OpEntry *entry = &g->ops.entries.items[op];
        unsigned seen = 0;
        unsigned missing_widths = 0;
        text_puts(&g->out, "{");
        for (uint32_t i = 0; i < entry->forms.count; i++) {
            const SpirvForm *form = &entry->forms.items[i];
            if (form->flags & FORM_SWAPPED || seen & 1U << form->flags)
                continue;
            seen |= 1U << form->flags;
            missing_widths |= form->flags & FORM_BOOL ? 0 : g->ops.table.ops[op].widths & ~form->widths;
            const char *role = form->flags & FORM_BOOL    ? "boolean"
                               : form->flags & FORM_TOTAL ? "total"
                                                          : "plain";
            hn_text_printf(&g->out, ".%s = %s%s, ", role, form->is_glsl ? "GLSL_FORM + GLSLstd450" : "Spv",
                           form->name);
        }
        hn_text_printf(&g->out, ".missing_widths = %u},\n", missing_widths);
    }
    text_puts(&g->out, "};\n");
}

void generate_spirv_grammar(Generator *g) {
    Text empty = {.arena = g->arena};
    Tables t = {.g = g,
                .table = read_grammar_table(g),
                .names = empty,
                .operands = empty,
                .enumerants = empty,
                .enumerations = empty,
                .liftings = empty,
                .grammars = empty};
    for (uint32_t i = 0; i < t.table.enumerations.count && t.table.enumerations.items[i].set == CORE_SET; i++)
        add_enumeration(&t, &t.table.enumerations.items[i]);
    text_puts(&g->out, "#include \"ir/grammar.h\"\n\n");
    for (uint32_t i = 0; i < t.table.sets.count; i++)
        if (!is(t.table.sets.items[i].table, "-"))
            add_instructions(&t, &t.table.sets.items[i]);
    put_native_forms(g);
    hn_text_printf(&g->out, "const unsigned char hn_grammar_names[] = {\n%s};\n", text_string(&t.names));
    hn_text_printf(&g->out, "const Operand hn_operands[] = {\n%s};\n", text_string(&t.operands));
    hn_text_printf(&g->out, "const Enumerant hn_enumerants[] = {\n%s};\n", text_string(&t.enumerants));
    hn_text_printf(&g->out, "const Enumeration hn_enumerations[] = {\n%s};\n", text_string(&t.enumerations));
    hn_text_printf(&g->out, "const Lifting hn_liftings[] = {\n%s};\n", text_string(&t.liftings));
    hn_text_printf(&g->out, "const Grammar hn_grammars[] = {\n{0},\n%s};\n", text_string(&t.grammars));
}
