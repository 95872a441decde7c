// hone rules: checks rule files, and prints them expanded, as JSON, or as C for a driver to compile in.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/folders.h"
#include "cli/json.h"
#include "cli/op_values.h"
#include "cli/rule_files.h"
#include "cli/rules_emit.h"
#include "cli/rules_suggest.h"
#include "lang/number.h"

enum { DEFAULT_EXPRESSIONS = 2000 };

static const char help[] =
    "usage: hone rules [--ops FILE] [--json | --emit-c NAME] [FILE.rules...]\n"
    "       hone rules --suggest FOLDER [--top N]\n\n"
    "Checks the rules in the files, or else the built-in ones, and prints them with\n"
    "loops and lets expanded.\n\n"
    "  --ops FILE        add the opcodes of an .ops file\n"
    "  --json            print each rule's file, line, pass, text and opcodes as JSON\n"
    "  --emit-c NAME     print C whose function NAME adds the files to a hone_rules\n"
    "  --suggest FOLDER  find and prove rules that would shrink the folder's shaders\n"
    "  --top N           try the N commonest expressions in them (default: 2000)\n\n"
    "example: hone rules my.rules --emit-c add_my_rules > my_rules.c\n";

typedef struct Request {
    char **op_files, **files; // each ends with NULL
    bool as_json;
    const char *function, *folder;
    uint64_t most_expressions; // 0 unless it was given
    bool succeeded;
} Request;

// The output is a rule file too.
static void print_rules(const RuleSet *set) {
    for (uint32_t i = 0; i < set->targets.count; i++)
        printf("use %s\n", set->targets.items[i]);
    for (uint32_t i = 0; i < set->options.count; i++)
        printf("option %s\n", set->options.items[i]);
    for (uint32_t i = 0; i < set->rules.count; i++) {
        const Rule *rule = &set->rules.items[i];
        if (i == 0 || rule->pass != rule[-1].pass)
            printf("pass %s%s\n", rule->pass,
                   hn_find_in_names(&set->single_passes, rule->pass) ? " once" : "");
        printf("%s  // %.*s:%u\n", rule->text, (int)strcspn(rule->file, "\r\n"), rule->file, rule->line);
    }
}

static void list_opcodes(const RuleSet *set, const Term *term, Names *names) {
    if (term->kind == TERM_OP && !hn_find_in_names(names, set->ops->ops[term->index].name))
        VECTOR_PUSH(set->arena, *names, set->ops->ops[term->index].name);
    for (unsigned i = 0; i < term->operand_count; i++)
        list_opcodes(set, term->operands[i], names);
}

static void print_json(const RuleSet *set) {
    cJSON *all = cJSON_CreateArray();
    for (uint32_t i = 0; i < set->rules.count; i++) {
        const Rule *rule = &set->rules.items[i];
        Names opcodes = {0};
        list_opcodes(set, rule->pattern, &opcodes);
        list_opcodes(set, rule->replacement, &opcodes);
        cJSON *object = cJSON_CreateObject();
        cJSON_AddItemToArray(all, object);
        cJSON_AddStringToObject(object, "file", rule->file);
        cJSON_AddNumberToObject(object, "line", rule->line);
        cJSON_AddStringToObject(object, "pass", rule->pass);
        cJSON_AddStringToObject(object, "text", rule->text);
        cJSON_AddItemToObject(object, "opcodes", cJSON_CreateStringArray(opcodes.items, (int)opcodes.count));
    }
    bool printed = hn_print_json(all, true);
    cJSON_Delete(all);
    if (!printed)
        hn_fail(set->arena->failure, HONE_ERROR_OUT_OF_MEMORY, "out of memory");
}

static void show(const OpSet *ops, void *context) {
    Request *request = context;
    RuleSet set;
    request->succeeded = hn_read_rule_files(&set, ops, request->files);
    if (!request->succeeded)
        return;
    if (request->function) {
        request->succeeded = hn_emit_rules(&set, request->function, request->op_files, request->files);
        return;
    }
    if (*request->files)
        hn_drop_target_rules(&set);
    if (request->as_json)
        print_json(&set);
    else
        print_rules(&set);
}

static void suggest(const OpSet *ops, void *context) {
    Request *request = context;
    uint64_t most = request->most_expressions ? request->most_expressions : DEFAULT_EXPRESSIONS;
    request->succeeded = hn_suggest_rules(ops, request->folder, (uint32_t)MIN(most, UINT32_MAX));
}

static bool can_suggest(const Request *request) {
    if (!request->folder)
        return hn_complain("--top goes with --suggest");
    if (request->as_json || request->function || *request->files || *request->op_files)
        return hn_complain("--suggest takes no file, and no other flag but --top");
    return hn_is_folder(request->folder) || hn_complain("%s: not a folder", request->folder);
}

static bool is_c_name(const char *name) {
    static const char digits[] = "0123456789";
    static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return *name && !strchr(digits, *name) && !name[strspn(name, letters)];
}

static bool can_emit(const Request *request) {
    if (!is_c_name(request->function))
        return hn_complain("--emit-c takes the name of a C function, not '%s'", request->function);
    if (request->as_json || !*request->files)
        return hn_complain("--emit-c needs a rule file, and cannot go with --json");
    for (char **path = request->files; *path; path++)
        if (strcmp(*path, "-") == 0)
            return hn_complain("--emit-c cannot read the standard input");
    return true;
}

static int run(int argc, char **argv, Request *request) {
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"ops", required_argument, NULL, 'p'},
                                            {"emit-c", required_argument, NULL, 'c'},
                                            {"suggest", required_argument, NULL, 's'},
                                            {"top", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    char **next_file = request->op_files;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'j': request->as_json = true; break;
        case 'p': *next_file++ = optarg; break;
        case 'c': request->function = optarg; break;
        case 's': request->folder = optarg; break;
        case 't':
            if (hn_parse_integer(optarg, &request->most_expressions) && *optarg != '-' &&
                request->most_expressions)
                break;
            hn_complain("--top takes a positive number, not '%s'", optarg);
            return EXIT_USAGE;
        case 'h': fputs(help, stdout); return 0;
        default: return EXIT_USAGE;
        }
    }
    *next_file = NULL;
    request->files = argv + optind;
    if (request->folder || request->most_expressions ? !can_suggest(request)
                                                     : request->function && !can_emit(request))
        return EXIT_USAGE;
    int status = hn_with_op_set(request->op_files, request->folder ? suggest : show, request);
    return status ? status : !request->succeeded;
}

int hn_rules_command(int argc, char **argv) {
    Request request = {.op_files = hn_grow(NULL, (size_t)argc * sizeof(char *))};
    int status = run(argc, argv, &request);
    free(request.op_files);
    return status;
}
