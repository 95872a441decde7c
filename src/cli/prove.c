// `hone prove`: reads rules, finds the solvers and the cache, and has every rule proved.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/op_values.h"
#include "cli/prove_report.h"
#include "cli/rule_files.h"
#include "cli/solvers.h"
#include "lang/number.h"
#include "platform/files.h"
#include "platform/threads.h"

enum { MOST_JOBS = 1024, DEFAULT_SECONDS = 10, MOST_SECONDS = 36000 };

static const char help[] = "usage: hone prove [OPTIONS] [FILE.rules...]\n\n"
                           "Proves the rules in the files, or else the built-in ones. Ends with status 1\n"
                           "if any is refuted, or if a solver breaks down.\n\n"
                           "  -j, --jobs N           threads (default: one for each processor)\n"
                           "  -t, --timeout SECONDS  solver time for each width of a rule (default: 10);\n"
                           "                         0 uses no solver\n"
                           "  -v, --verbose          also list the rules that are proved or real\n"
                           "  --json                 print an object for each rule, one to a line\n"
                           "  --ops FILE             add the opcodes of an .ops file\n"
                           "  --cache FILE           where results are kept (default: ~/.cache/hone-proofs)\n"
                           "  --no-cache             neither read nor write it\n\n"
                           "example: hone prove my.rules\n";

typedef struct Request {
    char **files; // ends with NULL
    const char *cache_path;
    bool no_cache;
    Prover prover;
    Stalls stalls;
    Report report;
} Request;

static const char *default_cache_path(Arena *arena) {
    char *folder = hn_cache_folder();
    if (!folder)
        return NULL;
    Text path = {.arena = arena};
    hn_text_printf(&path, "%s/hone-proofs", folder);
    free(folder);
    return text_string(&path);
}

// A cache only saves time, so proofs go on without one that cannot be opened.
static Cache *open_cache(const Request *request, Arena *arena) {
    const char *path = request->no_cache     ? NULL
                       : request->cache_path ? request->cache_path
                                             : default_cache_path(arena);
    const char *problem;
    Cache *cache = hn_cache_open(path, &problem);
    if (!cache && path) {
        hn_complain("warning: %s: %s; going on without a cache", path, problem);
        cache = hn_cache_open(NULL, &problem);
    }
    if (!cache)
        hn_fail(arena->failure, HONE_ERROR_OUT_OF_MEMORY, "%s", problem);
    return cache;
}

// hone does nothing on the word of `associative` or `selection`, so a false one is only warned of, on
// samples.
static void check_properties(const Prover *prover, unsigned op, bool is_users, Report *report) {
    for (const OpPropertyName *property = hn_op_property_names; property->flag; property++) {
        bool is_relied_on = property->flag & PROPERTIES_RELIED_ON;
        if (!(prover->ops->table.ops[op].properties & property->flag) || !(is_relied_on || is_users))
            continue;
        Prover own = *prover;
        own.seconds = is_relied_on ? prover->seconds : 0;
        Arena arena = {0};
        Outcome outcome = hn_prove_property(&own, op, property->flag, &arena);
        if (outcome.verdict != VERDICT_TESTED || own.seconds > 0)
            hn_report_property(report, prover->ops->entries.items[op].at, &outcome, is_relied_on);
        hn_arena_free(&arena);
    }
}

static void prove(const OpSet *ops, void *context) {
    Request *request = context;
    Prover *prover = &request->prover;
    Report *report = &request->report;
    RuleSet rules;
    if (!hn_read_rule_files(&rules, ops, request->files) ||
        (prover->seconds > 0 && !hn_find_solvers(&prover->tools, ops->arena))) {
        report->failed = true;
        return;
    }
    if (*request->files)
        hn_drop_target_rules(&rules);
    prover->ops = rules.op_set;
    prover->tools.stalls = &request->stalls;
    prover->tools.cache = open_cache(request, ops->arena);
    report->arena = ops->arena;
    report->rule_count = rules.rules.count;
    report->shows_progress = hn_is_terminal(stderr);
    Listener listener = hn_report_listener(report);
    hn_prove_all(prover, &rules, &listener);
    // Without files, it is hone's own opcodes that are in question.
    unsigned first = *request->files ? hn_builtin_ops.count : 0;
    for (unsigned op = first; op < (*request->files ? ops : prover->ops)->table.count; op++)
        check_properties(prover, op, *request->files, report);
    hn_cache_close(prover->tools.cache);
    hn_report_summary(report);
}

static bool parse_jobs(const char *text, unsigned *jobs) {
    uint64_t value;
    if (!hn_parse_integer(text, &value) || value < 1 || value > MOST_JOBS)
        return hn_complain("--jobs takes a number from 1 to %d, not '%s'", MOST_JOBS, text);
    *jobs = (unsigned)value;
    return true;
}

static bool parse_seconds(const char *text, double *seconds) {
    return (hn_parse_real(text, seconds) && *seconds <= MOST_SECONDS) ||
           hn_complain("--timeout takes seconds from 0 to %d, not '%s'", MOST_SECONDS, text);
}

static int run(int argc, char **argv, char **op_files) {
    static const struct option options[] = {{"jobs", required_argument, NULL, 'j'},
                                            {"timeout", required_argument, NULL, 't'},
                                            {"verbose", no_argument, NULL, 'v'},
                                            {"json", no_argument, NULL, 'J'},
                                            {"ops", required_argument, NULL, 'p'},
                                            {"cache", required_argument, NULL, 'c'},
                                            {"no-cache", no_argument, NULL, 'n'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    Request request = {.prover = {.tools.threads = hn_processor_count(), .seconds = DEFAULT_SECONDS},
                       .stalls.lock = LOCK_INIT};
    char **next_file = op_files;
    bool understood = true;
    for (int option; understood && (option = getopt_long(argc, argv, "j:t:vh", options, NULL)) != -1;) {
        switch (option) {
        case 'j': understood = parse_jobs(optarg, &request.prover.tools.threads); break;
        case 't': understood = parse_seconds(optarg, &request.prover.seconds); break;
        case 'v': request.report.verbose = true; break;
        case 'J': request.report.as_json = true; break;
        case 'p': *next_file++ = optarg; break;
        case 'c': request.cache_path = optarg; break;
        case 'n': request.no_cache = true; break;
        case 'h': fputs(help, stdout); return EXIT_SUCCESS;
        default: understood = false;
        }
    }
    if (!understood)
        return EXIT_USAGE;
    *next_file = NULL;
    request.files = argv + optind;
    int status = hn_with_op_set(op_files, prove, &request);
    const Report *report = &request.report;
    return status ? status
                  : report->failed || report->counts[VERDICT_REFUTED] || report->counts[VERDICT_ERROR];
}

int hn_prove_command(int argc, char **argv) {
    char **op_files = hn_grow(NULL, (size_t)argc * sizeof(char *));
    int status = run(argc, argv, op_files);
    free(op_files);
    return status;
}
