// `hone bisect`: finds the change that makes the user's test fail, and a flag that avoids it.
//
// The optimiser is deterministic, so "the first N changes" names a module. The search halves the range
// between an N that passes and one that fails. A flag is offered only once the test has passed with it.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/opt.h"
#include "hone/rules.h"
#include "platform/child.h"
#include "platform/files.h"

static const char help[] = "usage: hone bisect [FLAGS] INPUT -o OUTPUT -- COMMAND [ARGUMENTS]\n"
                           "Finds the change that makes a test fail, and the flag that avoids it.\n"
                           "\n"
                           "Again and again, INPUT is optimised up to some change and written to OUTPUT,\n"
                           "and COMMAND is run. It must exit with 0 just when OUTPUT is good. FLAGS are\n"
                           "those of hone opt. When a flag is found, OUTPUT is left as that flag makes it.\n"
                           "\n"
                           "example: hone bisect -Os blur.spv -o game/blur.spv -- ./render-test\n";

enum { MOST_CAUSES = 8, MOST_CURES = 3 };
#define ALL_CHANGES SIZE_MAX

typedef enum Verdict {
    TEST_PASSES,
    TEST_FAILS,
    NO_MODULE, // hone gave an error, as when a request cannot be met with so few changes
    GAVE_UP,   // after a complaint
} Verdict;

typedef struct Tested {
    hone_buffer module;
    Verdict verdict;
} Tested;

// The last change that a trial made.
typedef struct Suspect {
    char *description, *pass;
    char *place; // of a rule, as FILE:LINE; NULL for a pass
} Suspect;

typedef struct Bisection {
    OptRequest *request; // its lists of disabled passes and rules grow with each cause found
    char **command;
    const char *spirv;
    size_t size;
    Tested *tested; // many changes leave the same bytes, and the test may be slow
    size_t tested_count;
    char *flags; // that avoid the causes found

    // Of the latest trial.
    size_t limit, change_count;
    Suspect suspect;
    hone_message message;
    hone_buffer module; // `tested` owns it
} Bisection;

static void forget_suspect(Suspect *suspect) {
    free(suspect->description);
    free(suspect->pass);
    free(suspect->place);
    *suspect = (Suspect){0};
}

static int count_change(void *user, const hone_change *change) {
    Bisection *b = user;
    if (b->change_count == b->limit)
        return false;
    if (++b->change_count == b->limit) {
        forget_suspect(&b->suspect);
        b->suspect = (Suspect){hn_describe_change(change), hn_format("%s", change->pass),
                               change->rule ? hn_format("%s:%u", change->file, change->line) : NULL};
    }
    return true;
}

static Verdict run_test(const Bisection *b, const void *module, size_t size, const char *label) {
    if (!hn_write_file(b->request->output, module, size))
        return GAVE_UP;
    ChildResult result = hn_run_child(&(ChildRequest){.arguments = b->command});
    free(result.output);
    if (result.ending == CHILD_NOT_FOUND || result.ending == CHILD_NOT_STARTED) {
        hn_complain("%s %s", b->command[0], result.summary);
        return GAVE_UP;
    }
    bool passes = result.ending == CHILD_EXITED && !result.status;
    fprintf(stderr, "%s: the test %s\n", label, passes ? "passes" : result.summary);
    return passes ? TEST_PASSES : TEST_FAILS;
}

// Takes over `module`.
static Verdict verdict_on(Bisection *b, hone_buffer module, const char *label) {
    for (size_t i = 0; i < b->tested_count; i++) {
        b->module = b->tested[i].module;
        if (b->module.size == module.size && memcmp(b->module.data, module.data, module.size) == 0) {
            hone_buffer_free(&module);
            return b->tested[i].verdict;
        }
    }
    Verdict verdict = run_test(b, module.data, module.size, label);
    b->tested = hn_grow(b->tested, (b->tested_count + 1) * sizeof *b->tested);
    b->tested[b->tested_count++] = (Tested){module, verdict};
    b->module = module;
    return verdict;
}

static Verdict try_changes(Bisection *b, size_t limit) {
    hone_options options = b->request->options;
    options.disabled_passes = b->request->disabled_passes;
    options.disabled_rules = b->request->disabled_rules;
    options.on_change = count_change;
    options.user = b;
    b->limit = limit;
    b->change_count = 0;
    hone_buffer module;
    if (hone_optimize(b->spirv, b->size, &options, &module, &b->message) < 0)
        return NO_MODULE;
    char *label = limit == ALL_CHANGES
                      ? hn_format("all changes%s%s", b->flags ? " with " : "", b->flags ? b->flags : "")
                      : hn_format("%zu change%s", limit, limit == 1 ? "" : "s");
    Verdict verdict = verdict_on(b, module, label);
    free(label);
    return verdict;
}

// A change with which the test fails, and before which it does not.
typedef struct Cause {
    size_t number;             // 0 after a complaint
    hone_buffer module_before; // empty if hone could not stop there
} Cause;

// The test must fail with `failing` changes. The cause is left as the suspect.
static Cause find_cause(Bisection *b, size_t failing) {
    size_t passing = 0;
    while (failing - passing > 1) {
        size_t middle = passing + (failing - passing) / 2;
        Verdict verdict = try_changes(b, middle);
        if (verdict == GAVE_UP)
            return (Cause){0};
        *(verdict == TEST_FAILS ? &failing : &passing) = middle;
    }
    Cause cause = {.number = failing};
    if (try_changes(b, passing) == TEST_PASSES)
        cause.module_before = b->module;
    try_changes(b, failing);
    return cause;
}

static void add_flag(Bisection *b, const char *flag, const char *value) {
    bool needs_quotes = strpbrk(value, " \t\"$&()*;<>?[\\]`|") != NULL;
    char *text = hn_format(needs_quotes ? "%s '%s'" : "%s %s", flag, value);
    hn_join(&b->flags, ' ', text);
    free(text);
}

static char *copy_of(const char *text) {
    return text ? hn_format("%s", text) : NULL;
}

// Disables the suspect, and returns the verdict on all the other changes. Where a pass has parts that can be
// disabled alone, one of those is better, if it is enough.
static Verdict disable_suspect(Bisection *b) {
    OptRequest *request = b->request;
    if (b->suspect.place) {
        hn_join(&request->disabled_rules, '\n', b->suspect.place);
        add_flag(b, "--disable-rule", b->suspect.place);
        return try_changes(b, ALL_CHANGES);
    }
    const char *pass = b->suspect.pass;
    bool is_promote = strcmp(pass, "promote") == 0;
    const char *cures[MOST_CURES] = {is_promote ? "split" : NULL,
                                     is_promote || strcmp(pass, "simplify") == 0 ? "memory" : NULL, pass};
    for (size_t i = 0;; i++) {
        if (!cures[i])
            continue;
        char *passes_before = copy_of(request->disabled_passes);
        char *flags_before = copy_of(b->flags);
        hn_join(&request->disabled_passes, ',', cures[i]);
        add_flag(b, "--disable", cures[i]);
        Verdict verdict = try_changes(b, ALL_CHANGES);
        if (verdict == TEST_PASSES || verdict == GAVE_UP || cures[i] == pass) {
            free(passes_before);
            free(flags_before);
            return verdict;
        }
        free(request->disabled_passes);
        free(b->flags);
        request->disabled_passes = passes_before;
        b->flags = flags_before;
    }
}

// For when the test fails with no change made.
static bool blame_what_is_left(const Bisection *b) {
    Verdict verdict = run_test(b, b->spirv, b->size, "the input");
    if (verdict == TEST_PASSES)
        hn_complain("no change is at fault: the test fails with --stop-after 0, where hone only reads, does "
                    "what the flags ask, and writes");
    else if (verdict == TEST_FAILS)
        hn_complain("the test fails on the input too; it must exit with 0 on a good module");
    return false;
}

static bool offer(const Bisection *b, hone_buffer module) {
    printf("to avoid it, add: %s\n", b->flags);
    return hn_write_file(b->request->output, module.data, module.size);
}

static bool bisect(Bisection *b) {
    Verdict verdict = try_changes(b, ALL_CHANGES);
    size_t change_count = b->change_count;
    if (verdict == NO_MODULE)
        return hn_complain("%s: %s", hn_input_name(b->request->input), b->message.text);
    if (verdict == TEST_PASSES)
        return hn_complain("the test passes with every change, so there is nothing to find; does it read %s?",
                           b->request->output);
    Verdict with_none = verdict == GAVE_UP ? GAVE_UP : try_changes(b, 0);
    if (with_none == GAVE_UP || with_none == TEST_FAILS)
        return with_none == TEST_FAILS && blame_what_is_left(b);

    Cause first = {0};
    for (unsigned found = 0; verdict == TEST_FAILS && change_count && found < MOST_CAUSES; found++) {
        Cause cause = find_cause(b, change_count);
        if (!cause.number)
            return false;
        if (found)
            printf("with %s, ", b->flags);
        else
            first = cause;
        printf("change %zu of %zu is at fault: %s\n", cause.number, change_count, b->suspect.description);
        fflush(stdout);
        verdict = disable_suspect(b);
        change_count = b->change_count;
    }
    if (verdict == TEST_PASSES || verdict == GAVE_UP)
        return verdict == TEST_PASSES && offer(b, b->module);

    // The cure of last resort is to stop just before the first cause.
    if (!first.module_before.data)
        return hn_complain("no flag avoids it: the other flags cannot be carried out without that change");
    free(b->flags);
    b->flags = hn_format("--stop-after %zu", first.number - 1);
    return offer(b, first.module_before);
}

static bool can_bisect(const OptRequest *request) {
    FileInfo input = hn_file_info(request->input);
    FileInfo output = hn_file_info(request->output);
    if (input.kind == FILE_FOLDER || request->is_pipeline || hn_is_stream(request->output))
        return hn_complain("bisect needs one module as its input, and a file as its output");
    if (input.kind == FILE_PLAIN && input.id.device == output.id.device &&
        input.id.number == output.id.number)
        return hn_complain("%s: bisect writes bad modules to its output, so that cannot be the input",
                           request->output);
    bool watches = request->stats || request->trace || request->verifies || request->lists_changes ||
                   request->has_change_limit || request->printed_passes.count;
    return !watches || hn_complain("bisect takes the flags that say how to optimise, not those that watch, "
                                   "check or stop it");
}

static bool load_and_bisect(OptRequest *request, char **command) {
    Bisection b = {.request = request, .command = command};
    hone_rules *rules;
    char *spirv = hn_load_opt_rules(request, &rules) ? hn_read_file(request->input, &b.size) : NULL;
    request->options.rules = rules;
    b.spirv = spirv;
    bool found = spirv && hn_load_next_stage(request, request->next_stage) && bisect(&b);
    for (size_t i = 0; i < b.tested_count; i++)
        hone_buffer_free(&b.tested[i].module);
    forget_suspect(&b.suspect);
    free(b.tested);
    free(b.flags);
    free(spirv);
    hone_rules_free(rules);
    return found;
}

int hn_bisect_command(int argc, char **argv) {
    int own_count = 1;
    for (; own_count < argc && strcmp(argv[own_count], "--") != 0; own_count++) {
        if (strcmp(argv[own_count], "--help") == 0 || strcmp(argv[own_count], "-h") == 0) {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
    }
    if (own_count + 1 >= argc) {
        hn_complain("no test; add -- COMMAND, or see hone bisect --help");
        return EXIT_USAGE;
    }
    OptRequest request;
    int status = EXIT_USAGE;
    if (hn_parse_opt_request(&request, own_count, argv, false) && (request.answered || can_bisect(&request)))
        status =
            request.answered || load_and_bisect(&request, argv + own_count + 1) ? EXIT_SUCCESS : EXIT_FAILURE;
    hn_free_opt_request(&request);
    return status;
}
