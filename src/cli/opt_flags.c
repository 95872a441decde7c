// The command line of `hone opt`. Flags that mean the same to hone and to spirv-opt are here; those that
// only spirv-opt has are in spirv_opt_flags.c.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/files.h"
#include "cli/opt.h"
#include "cli/workers.h"
#include "generated/spirv.h"

static const char help[] =
    "usage: hone opt [FLAGS] INPUT -o OUTPUT\n"
    "Optimises a SPIR-V file, or each .spv file under a folder. - is stdin or stdout.\n"
    "\n"
    "  -O, -Os, -O0          optimise (the default); for size; only read and write\n"
    "  --strict-float        make no rewrite that could change a float's bits\n"
    "  --disable PASS        leave a pass out; --disable-rule FILE:LINE, a rule\n"
    "  --spec ID=VALUE       freeze a specialisation constant, given by id or name\n"
    "  --freeze-spec-const   freeze the others too, at their defaults\n"
    "  --strip-debug         remove debug information; --strip-nonsemantic, the rest\n"
    "  --pipeline            drop outputs that no stage reads; or --next-stage FILE\n"
    "  --trim-interface      remove unused resources, inputs and capabilities\n"
    "  --strict              fail on a module too new to read, rather than copy it\n"
    "  --rules FILE          apply these rules too; --ops FILE adds opcodes for them\n"
    "  --target NAME         lower for a target; --option NAME turns an option on\n"
    "  --verify              as hone verify: write nothing if the output differs\n"
    "  --trace               show each rewrite by a rule; --print-after PASS, the IR\n"
    "  --list-changes        number the changes; --stop-after N makes only so many\n"
    "  --stats               show sizes before and after, and the time of each pass\n"
    "  -j N                  work on N files at once (the default is one a core)\n"
    "\n"
    "spirv-opt's flags, such as --legalize-hlsl, are accepted too; see hone(1).\n"
    "example: hone opt -Os --strip-debug --spec 0=64 blur.spv -o blur.small.spv\n";

enum {
    FLAG_DISABLE = 256,
    FLAG_SPEC,
    FLAG_SPEC_DEFAULTS,
    FLAG_OPS,
    FLAG_RULES,
    FLAG_TARGET,
    FLAG_OPTION,
    FLAG_TRACE,
    FLAG_DISABLE_RULE,
    FLAG_LIST_CHANGES,
    FLAG_STOP_AFTER,
    FLAG_PRINT_AFTER,
    FLAG_STATS,
    FLAG_VERIFY,
    FLAG_PIPELINE,
    FLAG_NEXT_STAGE,
    FLAG_TARGET_ENV,
    FLAG_VERSION,
    FLAG_OF_LIBRARY = 1 << 16 // with the library's flag in the low bits
};

static const struct option flags[] = {
    {"output", required_argument, NULL, 'o'},
    {"jobs", required_argument, NULL, 'j'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, FLAG_VERSION},
    {"disable", required_argument, NULL, FLAG_DISABLE},
    {"spec", required_argument, NULL, FLAG_SPEC},
    {"set-spec-const-default-value", required_argument, NULL, FLAG_SPEC_DEFAULTS},
    {"ops", required_argument, NULL, FLAG_OPS},
    {"rules", required_argument, NULL, FLAG_RULES},
    {"target", required_argument, NULL, FLAG_TARGET},
    {"option", required_argument, NULL, FLAG_OPTION},
    {"trace", no_argument, NULL, FLAG_TRACE},
    {"disable-rule", required_argument, NULL, FLAG_DISABLE_RULE},
    {"list-changes", no_argument, NULL, FLAG_LIST_CHANGES},
    {"stop-after", required_argument, NULL, FLAG_STOP_AFTER},
    {"print-after", required_argument, NULL, FLAG_PRINT_AFTER},
    {"print-all", no_argument, NULL, FLAG_PRINT_AFTER},
    {"stats", no_argument, NULL, FLAG_STATS},
    {"verify", no_argument, NULL, FLAG_VERIFY},
    {"pipeline", no_argument, NULL, FLAG_PIPELINE},
    {"next-stage", required_argument, NULL, FLAG_NEXT_STAGE},
    {"time-report", no_argument, NULL, FLAG_STATS},
    {"target-env", required_argument, NULL, FLAG_TARGET_ENV},
    {"strict", no_argument, NULL, FLAG_OF_LIBRARY | HONE_STRICT},
    {"strict-float", no_argument, NULL, FLAG_OF_LIBRARY | HONE_STRICT_FLOAT},
    {"strip-debug", no_argument, NULL, FLAG_OF_LIBRARY | HONE_STRIP_DEBUG},
    {"strip-nonsemantic", no_argument, NULL, FLAG_OF_LIBRARY | HONE_STRIP_NONSEMANTIC},
    {"trim-interface", no_argument, NULL, FLAG_OF_LIBRARY | HONE_TRIM_INTERFACE},
    {"freeze-spec-const", no_argument, NULL, FLAG_OF_LIBRARY | HONE_FREEZE_SPEC_CONSTANTS},
    {0},
};

void hn_strings_add(Strings *list, char *string) {
    if ((list->count & (list->count + 1)) == 0)
        list->items = hn_grow(list->items, 2 * (list->count + 1) * sizeof *list->items);
    list->items[list->count++] = string;
    list->items[list->count] = NULL;
}

void hn_strings_free(Strings *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

void hn_join(char **list, char separator, const char *item) {
    char *joined = *list ? hn_format("%s%c%s", *list, separator, item) : hn_format("%s", item);
    free(*list);
    *list = joined;
}

static const char config_flag[] = "-Oconfig=", blanks[] = " \t\r\n", line_ends[] = "\r\n";

// Moves past the word at `*cursor` and returns it without its double quotes.
static char *take_word(const char **cursor) {
    char *word = hn_format("%.*s", (int)strcspn(*cursor, line_ends), *cursor), *end = word;
    for (bool quoted = false; **cursor && !strchr(quoted ? line_ends : blanks, **cursor); ++*cursor) {
        if (**cursor == '"')
            quoted = !quoted;
        else
            *end++ = **cursor;
    }
    *end = '\0';
    return word;
}

// A -Oconfig file holds flags between blanks, and comments from # to the end of the line.
static bool add_config_file(Strings *arguments, const char *path) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t size;
    char *text = hn_read_file(path, &size);
    if (!text)
        return false;
    bool is_text = strlen(text) == size;
    const char *cursor = text;
    if (strncmp(cursor, byte_order_mark, strlen(byte_order_mark)) == 0)
        cursor += strlen(byte_order_mark);
    while (*(cursor += strspn(cursor, blanks))) {
        if (*cursor == '#')
            cursor += strcspn(cursor, line_ends);
        else
            hn_strings_add(arguments, take_word(&cursor));
    }
    free(text);
    return is_text || hn_complain("%s: a file of flags must be UTF-8 text", path);
}

static bool take_level(OptRequest *request, const char *suffix) {
    request->has_level = true;
    if (!suffix)
        request->options.level = HONE_LEVEL_DEFAULT;
    else if (strcmp(suffix, "s") == 0)
        request->options.level = HONE_LEVEL_SIZE;
    else if (strcmp(suffix, "0") == 0)
        request->options.level = HONE_LEVEL_NONE;
    else if (strncmp(suffix, "config=", strlen("config=")) == 0)
        return hn_complain("-O%s: one file of flags cannot name another", suffix);
    else
        return hn_complain("no level -O%s; the levels are -O, -Os and -O0", suffix);
    return true;
}

static bool take_change_limit(OptRequest *request, const char *text) {
    if (!*text || text[strspn(text, "0123456789")])
        return hn_complain("--stop-after needs a number of changes, not '%s'", text);
    request->has_change_limit = true;
    request->change_limit = (size_t)strtoull(text, NULL, 10);
    return true;
}

// spirv-opt writes ID:VALUE where the library reads ID=VALUE.
static void take_spec_defaults(OptRequest *request, char *pairs) {
    for (char *colon = pairs; (colon = strchr(colon, ':'));)
        *colon = '=';
    hn_join(&request->spec_text, ' ', pairs);
    request->has_spec_defaults = true;
}

// `word` is the argument that getopt_long was looking at.
static bool take_flag(OptRequest *request, int flag, const char *word) {
    switch (flag) {
    case 'O': return take_level(request, optarg);
    case 'j': return hn_take_jobs(optarg, &request->jobs);
    case ':': return hn_complain("%s needs a value", word);
    case '?': return hn_take_spirv_opt_flag(request, word);
    case FLAG_TARGET_ENV: return hn_check_target_env(optarg);
    case 1: hn_strings_add(&request->inputs, hn_format("%s", optarg)); break;
    case 'o': request->output = optarg; break;
    case FLAG_PIPELINE: request->is_pipeline = true; break;
    case FLAG_NEXT_STAGE: request->next_stage = optarg; break;
    case FLAG_DISABLE: hn_join(&request->disabled_passes, ',', optarg); break;
    case FLAG_SPEC_DEFAULTS: take_spec_defaults(request, optarg); break;
    case FLAG_OPS: hn_strings_add(&request->ops_files, hn_format("%s", optarg)); break;
    case FLAG_RULES: hn_strings_add(&request->rules_files, hn_format("%s", optarg)); break;
    case FLAG_TARGET: hn_strings_add(&request->targets, hn_format("%s", optarg)); break;
    case FLAG_OPTION: hn_strings_add(&request->rule_options, hn_format("%s", optarg)); break;
    case FLAG_TRACE: request->trace = true; break;
    case FLAG_DISABLE_RULE: hn_join(&request->disabled_rules, '\n', optarg); break;
    case FLAG_LIST_CHANGES: request->lists_changes = true; break;
    case FLAG_STOP_AFTER: return take_change_limit(request, optarg);
    case FLAG_PRINT_AFTER:
        hn_strings_add(&request->printed_passes, hn_format("%s", optarg ? optarg : "all"));
        break;
    case FLAG_VERIFY: request->verifies = true; break;
    case FLAG_STATS: request->stats = true; break;
    case FLAG_SPEC:
        hn_join(&request->spec_text, ' ', optarg);
        request->has_spec = true;
        break;
    case 'h':
        fputs(help, stdout);
        request->answered = true;
        break;
    case FLAG_VERSION:
        printf("hone %s\nSPIR-V grammar " SPV_GRAMMAR_NAME "\n", hone_version());
        request->answered = true;
        break;
    default: request->options.flags |= (uint32_t)(flag & ~FLAG_OF_LIBRARY); break;
    }
    return true;
}

static bool settle_inputs(OptRequest *request) {
    const Strings *inputs = &request->inputs;
    request->input = inputs->count ? inputs->items[0] : "-";
    if (!request->is_pipeline)
        return inputs->count < 2 ||
               hn_complain("two inputs, %s and %s; give one file or one folder, or --pipeline",
                           inputs->items[0], inputs->items[1]);
    bool has_stream = !inputs->count || hn_is_stream(request->output);
    for (size_t i = 0; i < inputs->count; i++)
        has_stream |= hn_is_stream(inputs->items[i]);
    return !(has_stream || request->next_stage) ||
           hn_complain("--pipeline takes a file for each stage and -o FOLDER, and no --next-stage");
}

// Settles what depends on more than one flag.
static bool finish(OptRequest *request, bool as_spirv_opt) {
    hone_options *options = &request->options;
    if (!request->output || !*request->output)
        return hn_complain("no output; add -o FILE, or see hone opt --help");
    if (!settle_inputs(request))
        return false;
    if (request->preserving_flag && (options->flags & HONE_TRIM_INTERFACE))
        return hn_complain("%s contradicts --trim-interface", request->preserving_flag);
    if (request->has_spec_defaults && !(options->flags & HONE_FREEZE_SPEC_CONSTANTS)) {
        if (request->has_spec)
            return hn_complain("--spec and --set-spec-const-default-value need a run each");
        options->flags |= HONE_SET_SPEC_DEFAULTS;
    }
    if (as_spirv_opt && !request->has_level)
        options->level = HONE_LEVEL_NONE;
    options->disabled_passes = request->disabled_passes;
    options->disabled_rules = request->disabled_rules;
    options->spec_text = request->spec_text;
    return true;
}

bool hn_parse_opt_request(OptRequest *request, int argc, char **argv, bool as_spirv_opt) {
    *request = (OptRequest){.options = HONE_OPTIONS_INIT};
    for (int i = 0; i < argc; i++) {
        if (strncmp(argv[i], config_flag, strlen(config_flag)) != 0)
            hn_strings_add(&request->arguments, hn_format("%s", argv[i]));
        else if (!add_config_file(&request->arguments, argv[i] + strlen(config_flag)))
            return false;
    }
    char **words = request->arguments.items;
    int count = (int)request->arguments.count;
    while (optind < count) {
        const char *word = words[optind];
        int flag = getopt_long(count, words, "-:O::o:j:h", flags, NULL);
        if (flag == -1)
            break;
        if (!take_flag(request, flag, word))
            return false;
        if (request->answered)
            return true;
    }
    for (; optind < count; optind++)
        hn_strings_add(&request->inputs, hn_format("%s", words[optind]));
    return finish(request, as_spirv_opt);
}

void hn_free_opt_request(OptRequest *request) {
    hn_strings_free(&request->arguments);
    hn_strings_free(&request->inputs);
    hn_strings_free(&request->ops_files);
    hn_strings_free(&request->rules_files);
    hn_strings_free(&request->targets);
    hn_strings_free(&request->rule_options);
    hn_strings_free(&request->printed_passes);
    free(request->disabled_passes);
    free(request->disabled_rules);
    free(request->spec_text);
}
