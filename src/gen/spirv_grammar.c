// The tables of ir/grammar.h. Inputs: the core grammar, GLSL.std.450's, and ir/effects.txt.
#include <cjson/cJSON.h>
#include <stdlib.h>

#include "gen/generate.h"

typedef struct Tables {
    Generator *g;
    const cJSON *kinds;
    VECTOR(char *) effect_words;
    Text names, operands, enumerants, enumerations, liftings, grammars;
    unsigned name_bytes, operand_count, enumerant_count, lifting_count, grammar_count;
} Tables;

static const char *string_at(const cJSON *object, const char *key) {
    const char *string = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return string ? string : "";
}

static const cJSON *item_at(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static bool is(const char *text, const char *other) {
    return strcmp(text, other) == 0;
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static unsigned add_name(Tables *t, const char *name) {
    unsigned offset = t->name_bytes;
    do {
        hn_text_printf(&t->names, "%d,%s", *name, *name ? "" : "\n");
        t->name_bytes++;
    } while (*name++);
    return offset;
}

static bool is_enumeration(const cJSON *kind) {
    return item_at(kind, "enumerants") != NULL;
}

static bool is_id(const char *kind) {
    return starts_with(kind, "Id") || is(kind, "PairIdRefIdRef");
}

static void put_kind(Tables *t, const char *name) {
    unsigned index = 0;
    const cJSON *kind;
    cJSON_ArrayForEach(kind, t->kinds) {
        if (is_enumeration(kind) && is(string_at(kind, "kind"), name)) {
            hn_text_printf(&t->operands, "KIND_FIRST_ENUM + %u", index);
            return;
        }
        index += is_enumeration(kind);
    }
    text_puts(&t->operands, is_id(name)                                 ? "KIND_ID"
                            : is(name, "LiteralString")                 ? "KIND_STRING"
                            : is(name, "LiteralContextDependentNumber") ? "KIND_NUMBER"
                            : is(name, "LiteralSpecConstantOpInteger")  ? "KIND_SPEC_OPCODE"
                                                                        : "KIND_LITERAL");
}

static bool is_result(const cJSON *operand) {
    return starts_with(string_at(operand, "kind"), "IdResult");
}

static void put_operand_list(Tables *t, Text *out, const cJSON *operands) {
    unsigned first = t->operand_count;
    const cJSON *operand;
    cJSON_ArrayForEach(operand, operands) {
        if (is_result(operand))
            continue;
        char quantifier = string_at(operand, "quantifier")[0];
        text_puts(&t->operands, "{");
        put_kind(t, string_at(operand, "kind"));
        hn_text_printf(&t->operands, ", QUANTITY_%s},\n",
                       quantifier == '*' ? "ANY"
                       : quantifier      ? "OPTIONAL"
                                         : "ONE");
        t->operand_count++;
    }
    hn_text_printf(out, "{%u, %u}", first, t->operand_count - first);
}

static uint32_t value_of(const cJSON *enumerant) {
    const cJSON *value = item_at(enumerant, "value");
    return (uint32_t)(cJSON_IsString(value) ? strtoul(value->valuestring, NULL, 0)
                                            : (unsigned long)value->valuedouble);
}

// The enumerant with the least value that is at least `lowest`; an alias has the value of one before it.
static const cJSON *next_enumerant(const cJSON *kind, uint64_t lowest) {
    const cJSON *best = NULL;
    const cJSON *enumerant;
    cJSON_ArrayForEach(enumerant, item_at(kind, "enumerants")) {
        if (value_of(enumerant) >= lowest && (!best || value_of(enumerant) < value_of(best)))
            best = enumerant;
    }
    return best;
}

static void add_enumeration(Tables *t, const cJSON *kind) {
    unsigned first = t->enumerant_count;
    const char *name = string_at(kind, "kind");
    for (const cJSON *next = next_enumerant(kind, 0); next;
         next = next_enumerant(kind, value_of(next) + (uint64_t)1)) {
        hn_text_printf(&t->enumerants, "{%uU, %u, ", value_of(next),
                       add_name(t, string_at(next, "enumerant")));
        put_operand_list(t, &t->enumerants, item_at(next, "parameters"));
        text_puts(&t->enumerants, "},\n");
        t->enumerant_count++;
    }
    // A value of these cannot change what any instruction means or what its operands are.
    bool is_open = is(name, "Capability") || is(name, "SourceLanguage");
    hn_text_printf(&t->enumerations, "{%u, %u, %u, %d, %d},\n", add_name(t, name), first,
                   t->enumerant_count - first, is(string_at(kind, "category"), "BitEnum"), is_open);
}

static void read_effects(Tables *t, char *text) {
    for (char *comment = strchr(text, '#'); comment; comment = strchr(comment, '#'))
        memset(comment, ' ', strcspn(comment, "\n"));
    for (char *word = strtok(text, " \t\r\n"); word; word = strtok(NULL, " \t\r\n"))
        VECTOR_PUSH(t->g->arena, t->effect_words, word);
}

static void put_effect(Tables *t, const char *name) {
    const char *effect = "any:";
    const char *found = effect;
    for (uint32_t i = 0; i < t->effect_words.count; i++) {
        const char *word = t->effect_words.items[i];
        size_t last = strlen(word) - 1;
        if (word[last] == ':') {
            effect = word;
        } else if (word[last] == '*' ? strncmp(word, name, last) == 0 : is(word, name)) {
            found = effect;
            break;
        }
    }
    text_puts(&t->grammars, ", .effect = EFFECT_");
    put_upper_case(&t->grammars, hn_arena_string(t->g->arena, found, strlen(found) - 1));
}

static void put_liftings(Tables *t, const char *name, bool is_glsl) {
    const OpSet *ops = &t->g->ops;
    unsigned first = t->lifting_count;
    // A bitcast stays one, whatever its sizes, so that chains of them can be seen through.
    for (uint32_t op = 0; op < ops->entries.count && !is(name, "OpBitcast"); op++) {
        for (uint32_t i = 0; i < ops->entries.items[op].forms.count; i++) {
            const SpirvForm *form = &ops->entries.items[op].forms.items[i];
            if (form->is_glsl == is_glsl && is(form->name, name)) {
                hn_text_printf(&t->liftings, "{%u, %u, %d, %d},\n", op, form->widths,
                               (form->flags & FORM_SWAPPED) != 0, (form->flags & FORM_TOTAL) != 0);
                t->lifting_count++;
            }
        }
    }
    hn_text_printf(&t->grammars, ", .first_lifting = %u, .lifting_count = %u", first,
                   t->lifting_count - first);
}

static void put_operand_summary(Tables *t, const cJSON *operands) {
    unsigned count = 0;
    unsigned required = 0;
    unsigned leading_ids = 0;
    bool has_literal = false;
    bool is_ids_then_integers = true;
    bool is_class_then_ids = true;
    const cJSON *operand;
    cJSON_ArrayForEach(operand, operands) {
        const char *kind = string_at(operand, "kind");
        char quantifier = string_at(operand, "quantifier")[0];
        if (is_result(operand)) {
            text_puts(&t->grammars, is(kind, "IdResult") ? ", .has_result = true" : ", .has_type = true");
            continue;
        }
        required += !quantifier;
        if (is_id(kind) && !has_literal)
            leading_ids = quantifier == '*' ? UINT16_MAX : leading_ids + 1;
        is_ids_then_integers &= is_id(kind) ? !has_literal : is(kind, "LiteralInteger");
        is_class_then_ids &= count++ ? is_id(kind) : is(kind, "StorageClass");
        has_literal |= !is_id(kind);
    }
    const char *layout = !has_literal           ? "OTHER"
                         : is_ids_then_integers ? "IDS_THEN_INTEGERS"
                         : is_class_then_ids    ? "STORAGE_CLASS_THEN_IDS"
                                                : "OTHER";
    hn_text_printf(&t->grammars, ", .required = %u, .leading_ids = %u, .layout = LAYOUT_%s", required,
                   leading_ids, layout);
}

static void put_placement(Tables *t, const char *name, const char *class) {
    bool is_either = starts_with(name, "OpExtInst")
                         ? !is(name, "OpExtInstImport")
                         : is(name, "OpUndef") || is(name, "OpPoisonKHR") || is(name, "OpVariable") ||
                               is(name, "OpUntypedVariableKHR") || is(name, "OpLine") || is(name, "OpNoLine");
    bool is_global = is(class, "Debug") || is(class, "Annotation") || is(class, "Extension") ||
                     is(class, "Mode-Setting") || starts_with(name, "OpType") ||
                     starts_with(name, "OpConstant") || starts_with(name, "OpSpecConstant") ||
                     is(name, "OpSamplerImageAddressingModeNV");
    bool is_structure =
        is(name, "OpLabel") || (starts_with(name, "OpFunction") && !starts_with(name, "OpFunctionCall"));
    hn_text_printf(&t->grammars, ", .may_be_global = %d, .may_be_local = %d", is_either || is_global,
                   is_either || !(is_global || is_structure));
}

static void add_instructions(Tables *t, const cJSON *grammar, const char *set) {
    Text *out = &t->g->out;
    int last = -1;
    hn_text_printf(out, "const uint16_t hn_%s_grammar[] = {\n", set);
    const cJSON *instruction;
    cJSON_ArrayForEach(instruction, item_at(grammar, "instructions")) {
        const char *name = string_at(instruction, "opname");
        int opcode = item_at(instruction, "opcode")->valueint;
        // Graphs have bodies of their own kind, which hone does not read.
        if (opcode <= last || is(string_at(instruction, "class"), "Graph"))
            continue;
        last = opcode;
        hn_text_printf(out, "[%d] = %u,\n", opcode, ++t->grammar_count);
        hn_text_printf(&t->grammars, "{.name = %u, .operands = ", add_name(t, name));
        put_operand_list(t, &t->grammars, item_at(instruction, "operands"));
        put_operand_summary(t, item_at(instruction, "operands"));
        put_placement(t, name, string_at(instruction, "class"));
        put_liftings(t, name, is(set, "glsl"));
        put_effect(t, name);
        text_puts(&t->grammars, "},\n");
    }
    hn_text_printf(out, "};\nconst uint32_t hn_%s_grammar_count = %d;\n", set, last + 1);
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

static cJSON *read_json(Generator *g, const char *path) {
    size_t size;
    cJSON *json = cJSON_Parse(read_input(g, path, &size));
    if (!json)
        hn_fail(g->arena->failure, HONE_ERROR_INVALID, "%s: not JSON", path);
    return json;
}

void generate_spirv_grammar(Generator *g) {
    if (g->input_count != 3)
        hn_fail(g->arena->failure, HONE_ERROR_USAGE,
                "give the core grammar, GLSL.std.450's, and the effects");
    Text empty = {.arena = g->arena};
    Tables t = {.g = g,
                .names = empty,
                .operands = empty,
                .enumerants = empty,
                .enumerations = empty,
                .liftings = empty,
                .grammars = empty};
    size_t size;
    read_effects(&t, read_input(g, g->inputs[2], &size));
    cJSON *core = read_json(g, g->inputs[0]);
    cJSON *glsl = read_json(g, g->inputs[1]);
    t.kinds = item_at(core, "operand_kinds");
    const cJSON *kind;
    cJSON_ArrayForEach(kind, t.kinds) {
        if (is_enumeration(kind))
            add_enumeration(&t, kind);
    }
    text_puts(&g->out, "#include <spirv/unified1/GLSL.std.450.h>\n\n#include \"ir/grammar.h\"\n\n");
    add_instructions(&t, core, "core");
    add_instructions(&t, glsl, "glsl");
    cJSON_Delete(core);
    cJSON_Delete(glsl);
    put_native_forms(g);
    hn_text_printf(&g->out, "const unsigned char hn_grammar_names[] = {\n%s};\n", text_string(&t.names));
    hn_text_printf(&g->out, "const Operand hn_operands[] = {\n%s};\n", text_string(&t.operands));
    hn_text_printf(&g->out, "const Enumerant hn_enumerants[] = {\n%s};\n", text_string(&t.enumerants));
    hn_text_printf(&g->out, "const Enumeration hn_enumerations[] = {\n%s};\n", text_string(&t.enumerations));
    hn_text_printf(&g->out, "const Lifting hn_liftings[] = {\n%s};\n", text_string(&t.liftings));
    hn_text_printf(&g->out, "const Grammar hn_grammars[] = {\n{0},\n%s};\n", text_string(&t.grammars));
}
