// hone ops: lists, explains and exports the opcodes. Everything is gathered as JSON, and the text is printed
// from that, so the two and the manual say the same.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/targets.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/json.h"
#include "cli/op_values.h"
#include "lang/op_syntax.h"

static const char help[] = "usage: hone ops [--json] [--ops FILE] [--target NAME] [OPCODE...]\n\n"
                           "Lists the opcodes, or explains those that are named.\n\n"
                           "  --json         print all that is known of each, as a JSON array\n"
                           "  --ops FILE     add the opcodes of an .ops file\n"
                           "  --target NAME  add those of a built-in target, such as agx\n\n"
                           "example: hone ops fmulz\n";

typedef struct Request {
    bool as_json;
    char **names;
    int name_count;
    const char **targets; // ends with NULL
    cJSON *ops;
} Request;

// Gathering

static void add_string(cJSON *array, const char *text) {
    cJSON_AddItemToArray(array, cJSON_CreateString(text));
}

static cJSON *add_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

static void describe_type(cJSON *object, OpType type) {
    cJSON_AddStringToObject(object, "base", hn_base_type_name(type.base));
    cJSON_AddNumberToObject(object, "bits", type.bits);
    cJSON_AddNumberToObject(object, "components", type.components);
}

static void describe_widths(cJSON *object, unsigned widths) {
    cJSON *array = cJSON_AddArrayToObject(object, "widths");
    for (unsigned bits = 1; bits <= 64; bits *= 2)
        if (widths & bits)
            cJSON_AddItemToArray(array, cJSON_CreateNumber(bits));
}

static const char *signature_text(Arena *arena, const OpInfo *op, const OpEntry *entry) {
    Text text = {.arena = arena};
    hn_text_printf(&text, "%s(", op->name);
    for (unsigned i = 0; i < op->source_count; i++) {
        hn_text_printf(&text, "%s%s", i ? ", " : "", entry->source_names[i]);
        if (i + 1 == op->source_count || memcmp(&op->sources[i], &op->sources[i + 1], sizeof(OpType)) != 0)
            hn_text_printf(&text, ": %s", hn_op_type_text(arena, op->sources[i]));
    }
    hn_text_printf(&text, ") -> %s", hn_op_type_text(arena, op->result));
    return text_string(&text);
}

static void describe_signature(cJSON *object, Arena *arena, const OpInfo *op, const OpEntry *entry) {
    cJSON_AddStringToObject(object, "signature", signature_text(arena, op, entry));
    describe_type(cJSON_AddObjectToObject(object, "result"), op->result);
    cJSON *sources = cJSON_AddArrayToObject(object, "sources");
    for (unsigned i = 0; i < op->source_count; i++) {
        cJSON *source = add_object(sources);
        cJSON_AddStringToObject(source, "name", entry->source_names[i]);
        describe_type(source, op->sources[i]);
    }
    describe_widths(object, op->widths);
}

static void describe_properties(cJSON *array, const OpInfo *op) {
    if (!op->result.components)
        add_string(array, "per_component");
    for (const OpPropertyName *property = hn_op_property_names; property->flag; property++)
        if (op->properties & property->flag)
            add_string(array, property->name);
    if (op->properties & OP_DERIVATIVE)
        add_string(array, "derivative");
    if (op->properties & OP_USES_LIBM)
        add_string(array, "uses_libm");
}

static void describe_forms(cJSON *array, Arena *arena, const OpEntry *entry) {
    for (uint32_t i = 0; i < entry->forms.count; i++) {
        const SpirvForm *form = &entry->forms.items[i];
        Text name = {.arena = arena};
        hn_text_printf(&name, "%s%s", form->is_glsl ? "GLSL." : "", form->name);
        cJSON *object = add_object(array);
        cJSON_AddStringToObject(object, "name", text_string(&name));
        describe_widths(object, form->widths);
        cJSON_AddBoolToObject(object, "swapped", (form->flags & FORM_SWAPPED) != 0);
        cJSON_AddBoolToObject(object, "total", (form->flags & FORM_TOTAL) != 0);
    }
}

// The helpers that `expr` calls, and theirs, by name.
static void describe_helpers(cJSON *helpers, const Expr *expr) {
    if (!expr)
        return;
    if (expr->helper && !cJSON_GetObjectItemCaseSensitive(helpers, expr->helper->name)) {
        cJSON *object = cJSON_AddObjectToObject(helpers, expr->helper->name);
        cJSON_AddStringToObject(object, "description", expr->helper->description);
        cJSON_AddStringToObject(object, "text", expr->helper->text);
        describe_helpers(helpers, expr->helper->body);
    }
    for (uint32_t i = 0; i < expr->count; i++)
        describe_helpers(helpers, expr->arguments[i]);
}

static void describe_meaning(cJSON *object, const OpEntry *entry) {
    cJSON_AddStringToObject(object, "meaning", entry->meaning_text);
    cJSON *domain = cJSON_AddObjectToObject(object, "domain");
    cJSON *helpers = cJSON_AddObjectToObject(object, "helpers");
    describe_helpers(helpers, entry->meaning);
    for (unsigned kind = 0; kind < CONDITION_COUNT; kind++) {
        if (entry->conditions[kind])
            cJSON_AddStringToObject(domain, hn_condition_word(kind), entry->condition_texts[kind]);
        describe_helpers(helpers, entry->conditions[kind]);
    }
}

// Sources for an entry that gives no example of its own.
static const char *plain_sources(Arena *arena, const OpInfo *op) {
    static const char *const values[][4] = {[BASE_BOOL] = {"true", "false", "true", "true"},
                                            [BASE_INT] = {"-20", "3", "7", "100"},
                                            [BASE_UINT] = {"29", "3", "8", "200"},
                                            [BASE_FLOAT] = {"2.5", "0.75", "4.0", "-1.0"}};
    Text text = {.arena = arena};
    for (unsigned i = 0; i < op->source_count; i++) {
        unsigned base =
            op_type_bits(op->sources[i], hn_usual_width(op)) == 1 ? BASE_BOOL : op->sources[i].base;
        for (unsigned k = 0; k < MAX(op->sources[i].components, 1U); k++)
            hn_text_printf(&text, "%s%s", k ? "," : i ? " " : "", values[base][(i + k) % 4]);
    }
    return text_string(&text);
}

typedef struct Working {
    Arena arena;
    const OpInfo *op;
    const char *sources;
    cJSON *object;
} Working;

static void work_example(Failure *failure, void *context) {
    Working *w = context;
    w->arena.failure = failure;
    OpCall call;
    hn_call_start(&w->arena, &call, w->op, hn_usual_width(w->op), 0);
    hn_call_add_sources(&w->arena, &call, w->sources, false);
    cJSON_AddStringToObject(w->object, "sources", w->sources);
    cJSON_AddStringToObject(w->object, "result", hn_call_answer(&w->arena, &call));
}

static void describe_example(cJSON *array, Arena *arena, const OpInfo *op, OpExample example) {
    Working working = {.op = op, .sources = example.sources, .object = add_object(array)};
    hone_message message;
    hone_status status = hn_try(work_example, &working, &message);
    hn_arena_free(&working.arena);
    if (status != HONE_OK)
        hn_fail_at(arena, example.at, "%s", message.text);
}

static const char *builder_text(Arena *arena, const OpInfo *op, const OpEntry *entry) {
    Text text = {.arena = arena};
    hn_text_printf(&text, "hone_value hone_%s(hone_builder *b", op->name);
    for (unsigned i = 0; i < op->source_count; i++)
        hn_text_printf(&text, ", hone_value %s", entry->source_names[i]);
    text_puts(&text, ")");
    return text_string(&text);
}

static void describe_op(cJSON *object, const OpSet *set, unsigned index) {
    const OpInfo *op = &set->table.ops[index];
    const OpEntry *entry = &set->entries.items[index];
    cJSON_AddStringToObject(object, "name", op->name);
    cJSON *aliases = cJSON_AddArrayToObject(object, "aliases");
    for (uint32_t i = 0; i < set->table.name_count; i++)
        if (set->table.names[i].op == index && strcmp(set->table.names[i].name, op->name) != 0)
            add_string(aliases, set->table.names[i].name);
    cJSON_AddStringToObject(object, "file", entry->at.file);
    cJSON_AddNumberToObject(object, "line", entry->at.line);
    describe_signature(object, set->arena, op, entry);
    describe_properties(cJSON_AddArrayToObject(object, "properties"), op);
    cJSON_AddStringToObject(object, "description", entry->description);
    describe_meaning(object, entry);
    describe_forms(cJSON_AddArrayToObject(object, "spirv"), set->arena, entry);
    if (index < hn_builtin_ops.count)
        cJSON_AddStringToObject(object, "builder", builder_text(set->arena, op, entry));
    cJSON *examples = cJSON_AddArrayToObject(object, "examples");
    for (uint32_t i = 0; i < entry->examples.count; i++)
        describe_example(examples, set->arena, op, entry->examples.items[i]);
    if (!entry->examples.count)
        describe_example(examples, set->arena, op, (OpExample){plain_sources(set->arena, op), entry->at});
}

// Printing

#define FOR_EACH_IN(item, object, key)                                                                       \
    for (const cJSON *(item) = cJSON_GetObjectItem(object, key)->child; (item); (item) = (item)->next)

static const char *text_of(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
}

static void print_indented(const char *text) {
    for (const char *end = text; *end; text = end + 1) {
        end = text + strcspn(text, "\n");
        printf("    %.*s\n", (int)(end - text), text);
    }
}

static void print_forms(const cJSON *op) {
    FOR_EACH_IN (form, op, "spirv") {
        printf("SPIR-V:     %s", text_of(form, "name"));
        FOR_EACH_IN (width, form, "widths")
            printf("%s %d", width->prev->next ? "" : " at", width->valueint);
        printf("%s%s\n", cJSON_IsTrue(cJSON_GetObjectItem(form, "swapped")) ? ", swapped" : "",
               cJSON_IsTrue(cJSON_GetObjectItem(form, "total")) ? ", total" : "");
    }
}

static void print_list(const cJSON *op, const char *key, const char *label) {
    FOR_EACH_IN (item, op, key) {
        printf("%s", item->prev->next ? ", " : label);
        if (cJSON_IsString(item))
            fputs(item->valuestring, stdout);
        else
            printf("%d", item->valueint);
        fputs(item->next ? "" : "\n", stdout);
    }
}

static void explain(const cJSON *op) {
    puts(text_of(op, "signature"));
    print_indented(text_of(op, "description"));
    puts("\nmeaning:");
    print_indented(text_of(op, "meaning"));
    FOR_EACH_IN (condition, op, "domain")
        printf("    %s unless %s\n", condition->string, condition->valuestring);
    FOR_EACH_IN (helper, op, "helpers")
        print_indented(text_of(helper, "text"));
    puts("");
    print_list(op, "widths", "widths:     ");
    print_list(op, "properties", "properties: ");
    print_list(op, "aliases", "also named: ");
    print_forms(op);
    if (text_of(op, "builder"))
        printf("builder:    %s\n", text_of(op, "builder"));
    FOR_EACH_IN (example, op, "examples")
        printf("example:    %s %s = %s\n", text_of(op, "name"), text_of(example, "sources"),
               text_of(example, "result"));
}

static void show(const OpSet *given, void *context) {
    const Request *request = context;
    OpSet all = *given, *set = &all;
    RuleSet rules = hn_rule_set(set);
    for (const char **target = request->targets; *target; target++)
        hn_add_target(&rules, *target, NULL);
    for (int i = 0; i < request->name_count; i++)
        describe_op(add_object(request->ops), set, hn_op_named(set, set->arena, request->names[i]));
    for (uint32_t i = 0; !request->name_count && i < set->table.count; i++)
        describe_op(add_object(request->ops), set, i);
    if (request->as_json) {
        if (!hn_print_json(request->ops, true))
            hn_fail(set->arena->failure, HONE_ERROR_OUT_OF_MEMORY, "out of memory");
        return;
    }
    for (const cJSON *op = request->ops->child; op; op = op->next) {
        if (request->name_count)
            explain(op);
        else
            puts(text_of(op, "signature"));
        fputs(request->name_count && op->next ? "\n" : "", stdout);
    }
}

static int run(int argc, char **argv, char **op_files, Request *request) {
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"ops", required_argument, NULL, 'p'},
                                            {"target", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    char **next_file = op_files;
    const char **next_target = request->targets;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'j': request->as_json = true; break;
        case 'p': *next_file++ = optarg; break;
        case 't': *next_target++ = optarg; break;
        case 'h': fputs(help, stdout); return 0;
        default: return EXIT_USAGE;
        }
    }
    *next_target = *next_file = NULL;
    request->names = argv + optind;
    request->name_count = argc - optind;
    return hn_with_op_set(op_files, show, request);
}

int hn_ops_command(int argc, char **argv) {
    char **op_files = hn_grow(NULL, (size_t)argc * sizeof(char *));
    Request request = {.targets = hn_grow(NULL, (size_t)argc * sizeof(char *)), .ops = cJSON_CreateArray()};
    int status = run(argc, argv, op_files, &request);
    cJSON_Delete(request.ops);
    free(request.targets);
    free(op_files);
    return status;
}
