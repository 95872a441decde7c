// hone eval: folds one opcode on constants, or a table of them.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/op_values.h"
#include "lang/number.h"

static const char help[] = "usage: hone eval [OPTIONS] OPCODE[@WIDTH] SOURCE...\n"
                           "       hone eval [OPTIONS] --batch\n\n"
                           "Prints an opcode's result as a value and as bits. The width is 32 unless given.\n"
                           "A source is a number, inf, nan, true or false; 0x gives its bits, and commas\n"
                           "make a vector.\n\n"
                           "  --mode MODE  default, rtz (round toward zero), ftz (flush to zero) or rtz+ftz\n"
                           "  --ops FILE   add the opcodes of an .ops file\n"
                           "  --batch      read lines of OPCODE, WIDTH, MODE and bare hex sources, with\n"
                           "               tabs between; answer each with a line of hex, or 'error: ...'\n\n"
                           "example: hone eval fmulz@32 0.0 inf\n";

typedef struct Request {
    const char *mode;
    char **words;
    int word_count;
    bool failed; // some line of a batch was an error
} Request;

static unsigned parse_mode(Arena *arena, const char *name) {
    static const char *const names[] = {
        [0] = "default",
        [FOLD_ROUND_TOWARD_ZERO] = "rtz",
        [FOLD_FLUSH_TO_ZERO] = "ftz",
        [FOLD_ROUND_TOWARD_ZERO | FOLD_FLUSH_TO_ZERO] = "rtz+ftz",
    };
    for (unsigned mode = 0; mode < COUNT_OF(names); mode++)
        if (strcmp(name, names[mode]) == 0)
            return mode;
    hn_fail(arena->failure, HONE_ERROR_USAGE, "no mode '%s'; the modes are default, rtz, ftz and rtz+ftz",
            name);
}

// `width` may be NULL.
static void start_call(const OpSet *set, Arena *arena, OpCall *call, const char *name, const char *width,
                       const char *mode) {
    const OpInfo *op = &set->table.ops[hn_op_named(set, arena, name)];
    uint64_t bits = hn_usual_width(op);
    if (width && !hn_parse_integer(width, &bits))
        hn_fail(arena->failure, HONE_ERROR_USAGE, "'%s' is not a width", width);
    hn_call_start(arena, call, op, bits, parse_mode(arena, mode));
}

// Ends `text` at the first `separator`, and returns what follows that, or NULL.
static char *split_at(char *text, char separator) {
    char *found = text ? strchr(text, separator) : NULL;
    if (found)
        *found++ = '\0';
    return found;
}

static void evaluate_one(const OpSet *set, void *context) {
    const Request *request = context;
    char *name = request->words[0];
    const char *width = split_at(name, '@');
    OpCall call;
    start_call(set, set->arena, &call, name, width, request->mode);
    for (int i = 1; i < request->word_count; i++)
        hn_call_add_sources(set->arena, &call, request->words[i], false);
    puts(hn_call_answer(set->arena, &call));
}

typedef struct Line {
    const OpSet *set;
    Arena arena;
    char *text;
} Line;

static void answer_line(Failure *failure, void *context) {
    Line *line = context;
    line->arena.failure = failure;
    char *width = split_at(line->text, '\t'), *mode = split_at(width, '\t'), *sources = split_at(mode, '\t');
    if (!sources)
        hn_fail(failure, HONE_ERROR_INVALID,
                "a line has an opcode, a width, a mode and sources, parted by tabs");
    split_at(sources, '\t');
    OpCall call;
    start_call(line->set, &line->arena, &call, line->text, width, mode);
    hn_call_add_sources(&line->arena, &call, sources, true);
    uint64_t result[MAX_COMPONENTS];
    unsigned count = hn_call_fold(&line->arena, &call, result);
    for (unsigned i = 0; i < count; i++)
        printf("%llx%c", (unsigned long long)result[i], i + 1 < count ? ',' : '\n');
}

static void evaluate_batch(const OpSet *set, void *context) {
    Request *request = context;
    size_t size;
    char *input = hn_read_file("-", &size);
    request->failed = !input;
    if (!input)
        return;
    Line line = {.set = set, .text = input + (strncmp(input, "\xef\xbb\xbf", 3) == 0 ? 3 : 0)};
    for (char *end = input + size, *line_end; line.text < end; line.text = line_end + 1) {
        line_end = memchr(line.text, '\n', (size_t)(end - line.text));
        line_end = line_end ? line_end : end;
        *line_end = '\0';
        split_at(line.text, '\r');
        hone_message message;
        if (hn_try(answer_line, &line, &message) != HONE_OK) {
            printf("error: %s\n", message.text);
            request->failed = true;
        }
        hn_arena_reset(&line.arena);
    }
    hn_arena_free(&line.arena);
    free(input);
}

static int evaluate(int argc, char **argv, char **op_files) {
    static const struct option options[] = {{"mode", required_argument, NULL, 'm'},
                                            {"ops", required_argument, NULL, 'p'},
                                            {"batch", no_argument, NULL, 'b'},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    Request request = {0};
    bool batch = false;
    char **next_file = op_files;
    // The "+" makes getopt stop at the opcode, so that a negative source is not taken for a flag.
    for (int option; (option = getopt_long(argc, argv, "+h", options, NULL)) != -1;) {
        switch (option) {
        case 'm': request.mode = optarg; break;
        case 'p': *next_file++ = optarg; break;
        case 'b': batch = true; break;
        case 'h': fputs(help, stdout); return 0;
        default: return EXIT_USAGE;
        }
    }
    *next_file = NULL;
    request.words = argv + optind;
    request.word_count = argc - optind;
    if (batch ? request.word_count || request.mode : !request.word_count) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    request.mode = request.mode ? request.mode : "default";
    int status = hn_with_op_set(op_files, batch ? evaluate_batch : evaluate_one, &request);
    return status ? status : request.failed;
}

int hn_eval_command(int argc, char **argv) {
    char **op_files = hn_grow(NULL, (size_t)argc * sizeof(char *));
    int status = evaluate(argc, argv, op_files);
    free(op_files);
    return status;
}
