// Writes the image that api/rule_image.h describes, and after it the text that it was made from.
#include "cli/rules_emit.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/rule_image.h"
#include "cli/files.h"

static void put(Text *image, const void *bytes, uint64_t size) {
    static const char zeros[IMAGE_ALIGNMENT];
    hn_text_append(image, (const char *)&size, sizeof size);
    if (size)
        hn_text_append(image, bytes, size);
    hn_text_append(image, zeros, -size % IMAGE_ALIGNMENT);
}

static void put_number(Text *image, uint32_t number) {
    put(image, &number, sizeof number);
}

static void put_string(Text *image, const char *string) {
    put(image, string, strlen(string) + 1);
}

static void put_meaning(Text *image, const Meaning *meaning) {
    ImageMeaning stored = {.result_count = meaning->result_count};
    memcpy(stored.results, meaning->results, meaning->result_count * sizeof *stored.results);
    memcpy(stored.conditions, meaning->conditions, sizeof stored.conditions);
    put(image, &stored, sizeof stored);
    // A node has padding, which must be the same on every run.
    Node *nodes = ARENA_NEW(image->arena, Node, meaning->node_count);
    for (unsigned i = 0; i < meaning->node_count; i++) {
        memcpy(&nodes[i], &meaning->nodes[i], offsetof(Node, operands) + sizeof nodes->operands);
        nodes[i].value = meaning->nodes[i].value;
    }
    put(image, nodes, meaning->node_count * sizeof *nodes);
}

static void put_ops(Text *image, const OpTable *ops) {
    put_number(image, ops->count - hn_builtin_ops.count);
    for (const OpInfo *op = ops->ops + hn_builtin_ops.count; op < ops->ops + ops->count; op++) {
        ImageOp stored = {op->properties, op->widths, op->source_count, .result = op->result};
        memcpy(stored.sources, op->sources, sizeof stored.sources);
        put_string(image, op->name);
        put(image, &stored, sizeof stored);
        for (int bits = -1; (bits = op_next_width(op, bits)) >= 0;)
            put_meaning(image, op->meanings[width_index((unsigned)bits)]);
    }
    // A file may add nothing but an alias, which only the parser needs.
    bool has_own = ops->count > hn_builtin_ops.count;
    put_number(image, has_own ? ops->name_count - hn_builtin_ops.name_count : 0);
    for (const OpName *name = ops->names; has_own && name < ops->names + ops->name_count; name++) {
        if (hn_op_find(&hn_builtin_ops, name->name) < 0) {
            put_string(image, name->name);
            put_number(image, name->op);
        }
    }
}

static void add_condition(const RuleSet *set, const When *when, Words *words) {
    VECTOR_PUSH(set->arena, *words, when ? (uint32_t)when->kind : WHEN_ALWAYS);
    if (!when)
        return;
    if (when->kind == WHEN_OPTION) {
        uint32_t index = 0;
        while (set->options.items[index] != when->option)
            index++;
        VECTOR_PUSH(set->arena, *words, index);
        return;
    }
    add_condition(set, when->left, words);
    if (when->kind != WHEN_NOT)
        add_condition(set, when->right, words);
}

static void put_pass(Text *image, const RuleSet *set, const char *name) {
    RuleList rules = hn_rules_of_pass(set->arena, set, name, NULL);
    MatchArrays arrays = hn_match_compile(set->arena, set->ops, rules, TREE_COMPACT);
    ImagePass stored = {hn_find_in_names(&set->single_passes, name) != NULL, rules.count, arrays.roots.count,
                        arrays.max_steps};
    put_string(image, name);
    put(image, &stored, sizeof stored);
#define PUT_ARRAY(member) put(image, arrays.member.items, arrays.member.count * sizeof *arrays.member.items);
    FOR_EACH_TABLE_ARRAY(PUT_ARRAY)
#undef PUT_ARRAY
    Words conditions = {0};
    for (uint32_t i = 0; i < rules.count; i++)
        add_condition(set, rules.items[i]->when, &conditions);
    put(image, conditions.items, conditions.count * sizeof *conditions.items);
}

static Text make_image(const RuleSet *set) {
    Text image = {.arena = set->arena};
    put(&image, &(uint64_t){hn_image_stamp()}, sizeof(uint64_t));
    put_ops(&image, set->ops);
    put_number(&image, set->options.count);
    for (uint32_t i = 0; i < set->options.count; i++)
        put_string(&image, set->options.items[i]);
    put_number(&image, set->passes.count);
    for (uint32_t i = 0; i < set->passes.count; i++)
        put_pass(&image, set, set->passes.items[i]);
    return image;
}

// Declares each file's name and text in `out`, and adds its hone_rule_file to `list`.
static bool embed_files(Text *out, Text *list, char *const *paths, const char *kind) {
    for (unsigned i = 0; paths[i]; i++) {
        size_t size;
        char *text = hn_read_file(paths[i], &size);
        if (!text)
            return false;
        hn_text_printf(out, "    static const unsigned char %s_name_%u[] = ", kind, i);
        hn_text_c_bytes(out, paths[i], strlen(paths[i]));
        hn_text_printf(out, ";\n    static const unsigned char %s_text_%u[] = ", kind, i);
        hn_text_c_bytes(out, text, size);
        text_puts(out, ";\n");
        free(text);
        hn_text_printf(list, "        {(const char *)%s_name_%u, (const char *)%s_text_%u, %zu, %d},\n", kind,
                       i, kind, i, size, strcmp(kind, "ops") == 0);
    }
    return true;
}

bool hn_emit_rules(const RuleSet *set, const char *function, char *const *op_files, char *const *rule_files) {
    Text out = {.arena = set->arena}, list = out, image = make_image(set);
    hn_text_printf(&out,
                   "// Made by `hone rules --emit-c`. Do not edit.\n#include <hone/rules.h>\n\n"
                   "hone_status %s(hone_rules *rules, hone_message *message);\n\n"
                   "hone_status %s(hone_rules *rules, hone_message *message) {\n"
                   "    static const union {\n        unsigned char bytes[%u];\n"
                   "        uint64_t aligned;\n    } tables = {",
                   function, function, image.chars.count + 1);
    hn_text_c_bytes(&out, image.chars.items, image.chars.count);
    text_puts(&out, "};\n");
    if (!embed_files(&out, &list, op_files, "ops") || !embed_files(&out, &list, rule_files, "rules"))
        return false;
    printf("%s    static const hone_rule_file files[] = {\n%s    };\n"
           "    return hone_rules_add_compiled(rules, tables.bytes, %u, files, sizeof files / sizeof *files, "
           "message);\n}\n",
           text_string(&out), text_string(&list), image.chars.count);
    return true;
}
