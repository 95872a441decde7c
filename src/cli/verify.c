// `hone verify`: checks a module against another, or each module of a folder against its namesake in another.
#include "cli/verify.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/folders.h"
#include "cli/opt.h"
#include "cli/workers.h"
#include "lang/number.h"
#include "platform/threads.h"

static const char help[] =
    "usage: hone verify [FLAGS] BEFORE AFTER\n"
    "Runs two SPIR-V files, or two folders of them, on the same made-up inputs, and\n"
    "compares what they do. It needs no GPU. It is a check, not a proof.\n"
    "\n"
    "  --spec ID=VALUE   the value that AFTER has a specialisation constant frozen at\n"
    "  --strict-float    ask for the same bits, whatever the module permits\n"
    "  --effort N        try N times as many inputs, for N times as long\n"
    "  --seed N          try other inputs\n"
    "  -j N              in a folder, check N modules at once (one for each core)\n"
    "  -v                in a folder, give a line to every module\n"
    "\n"
    "The exit status is 0 for no difference, 1 for one, and 2 if it could not check.\n"
    "example: hone verify blur.spv blur.small.spv\n";

enum { MOST_EFFORT = 1 << 16 };

static const char *explanation(Finding finding) {
    return finding.text ? finding.text : "out of memory";
}

static double percent_reached(Finding finding) {
    return finding.blocks ? 100.0 * finding.blocks_reached / finding.blocks : 100;
}

// Some requests are meant to change what a shader does. The output is then checked against the input with
// only those carried out. Returns false if there are none.
static bool make_baseline(Bytes input, const hone_options *options, hone_buffer *baseline) {
    hone_options requests = HONE_OPTIONS_INIT;
    requests.level = HONE_LEVEL_NONE;
    requests.next_stage = options->next_stage;
    uint32_t changes = HONE_RELAX_FLOAT_OPS | HONE_SPLIT_DESCRIPTOR_ARRAYS | HONE_SPLIT_DESCRIPTOR_STRUCTS;
    if (!options->next_stage && !(options->flags & changes))
        return false;
    requests.flags = options->flags & (changes | HONE_LEGALIZE_HLSL | HONE_PRESERVE_BINDINGS |
                                       HONE_FREEZE_SPEC_CONSTANTS | HONE_SET_SPEC_DEFAULTS);
    requests.spec_text = options->spec_text;
    return hone_optimize(input.data, input.size, &requests, baseline, NULL) == HONE_OK;
}

Outcome hn_verify_output(const char *name, Bytes input, Bytes output, const hone_options *options) {
    CheckOptions check = {
        .specs = options->spec_text, .strict_float = options->flags & HONE_STRICT_FLOAT, .effort = 1};
    hone_buffer baseline = {0};
    if (make_baseline(input, options, &baseline)) {
        input = (Bytes){baseline.data, baseline.size};
        check.specs = NULL;
    }
    Finding finding = hn_check_modules(input, output, &check);
    if (finding.is_after_unreadable)
        finding.outcome = OUTCOME_FAULT;
    if (finding.outcome == OUTCOME_FAULT)
        hn_complain("%s: not written, as the output differs from the input: %s", name, explanation(finding));
    else if (finding.outcome == OUTCOME_UNKNOWN)
        hn_complain("%s: warning: not checked: %s", name, explanation(finding));
    else if (finding.text)
        hn_complain("%s: warning: %s", name, finding.text);
    hone_buffer_free(&baseline);
    free(finding.text);
    return finding.outcome;
}

// What came of two files.
typedef struct Verdict {
    bool is_ready, was_read; // a file that cannot be read has had its complaint
    Finding finding;
} Verdict;

static Verdict verify_files(const char *before_path, const char *after_path, const CheckOptions *options) {
    Bytes before, after = {0};
    before.data = hn_read_file(before_path, &before.size);
    after.data = before.data ? hn_read_file(after_path, &after.size) : NULL;
    Verdict verdict = {.is_ready = true, .was_read = after.data, .finding.outcome = OUTCOME_UNKNOWN};
    if (verdict.was_read)
        verdict.finding = hn_check_modules(before, after, options);
    free(before.data);
    free(after.data);
    return verdict;
}

// Frees the verdict's text.
static Outcome announce(const char *path, Verdict verdict, bool is_quiet) {
    const char *name = hn_input_name(path);
    Finding finding = verdict.finding;
    if (verdict.was_read && finding.outcome != OUTCOME_GOOD)
        printf("%s: %s: %s\n", name, finding.outcome == OUTCOME_FAULT ? "differs" : "not checked",
               explanation(finding));
    if (finding.outcome == OUTCOME_GOOD && !is_quiet)
        printf("%s: no difference on %u inputs, which reached %u of %u blocks (%.0f%%)\n", name,
               finding.inputs, finding.blocks_reached, finding.blocks, percent_reached(finding));
    if (finding.outcome == OUTCOME_GOOD && finding.text)
        printf("%s: warning: %s\n", name, finding.text);
    fflush(stdout);
    free(finding.text);
    return finding.outcome;
}

// Two folders. The verdicts are announced in the order of the files, whichever thread is first.
typedef struct Survey {
    const CheckOptions *options;
    bool is_verbose;
    FilePairs pairs;
    Lock lock; // over the rest
    Verdict *verdicts;
    size_t announced, counts[OUTCOME_UNKNOWN + 1];
    double *reached; // by each module with no difference
} Survey;

static void verify_one(void *context, size_t index) {
    Survey *survey = context;
    const FilePair *pairs = survey->pairs.items;
    Verdict verdict = verify_files(pairs[index].input, pairs[index].output, survey->options);
    hn_lock(&survey->lock);
    survey->verdicts[index] = verdict;
    for (; survey->verdicts[survey->announced].is_ready; survey->announced++) {
        verdict = survey->verdicts[survey->announced];
        survey->reached[survey->counts[OUTCOME_GOOD]] = percent_reached(verdict.finding);
        survey->counts[announce(pairs[survey->announced].output, verdict, !survey->is_verbose)]++;
    }
    hn_unlock(&survey->lock);
}

static int by_size(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static Outcome verify_folders(Survey *survey, unsigned jobs) {
    size_t count = survey->pairs.count, *counts = survey->counts;
    counts[OUTCOME_UNKNOWN] = survey->pairs.failed;
    survey->reached = hn_grow(NULL, (count + 1) * sizeof(double));
    survey->verdicts = hn_grow(NULL, (count + 1) * sizeof(Verdict));
    for (size_t i = 0; i <= count; i++) // The extra one is never ready.
        survey->verdicts[i].is_ready = false;
    hn_share_out(count, jobs, verify_one, survey);

    qsort(survey->reached, counts[OUTCOME_GOOD], sizeof(double), by_size);
    if (count)
        printf("%zu with no difference, %zu different, %zu not checked", counts[OUTCOME_GOOD],
               counts[OUTCOME_FAULT], counts[OUTCOME_UNKNOWN]);
    if (counts[OUTCOME_GOOD])
        printf("; a median of %.0f%% of blocks reached", survey->reached[(counts[OUTCOME_GOOD] - 1) / 2]);
    if (count)
        putchar('\n');
    free(survey->reached);
    free(survey->verdicts);
    hn_free_pairs(&survey->pairs);
    return counts[OUTCOME_FAULT] ? OUTCOME_FAULT : counts[OUTCOME_UNKNOWN] ? OUTCOME_UNKNOWN : OUTCOME_GOOD;
}

static int run(int argc, char **argv, char **specs) {
    static const struct option flags[] = {
        {"spec", required_argument, NULL, 's'},   {"strict-float", no_argument, NULL, 'f'},
        {"effort", required_argument, NULL, 'e'}, {"seed", required_argument, NULL, 'r'},
        {"jobs", required_argument, NULL, 'j'},   {"verbose", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},         {0}};
    CheckOptions options = {0};
    uint64_t effort = 1;
    unsigned jobs = 0;
    bool is_verbose = false, is_valid = true;
    for (int flag; is_valid && (flag = getopt_long(argc, argv, "j:vh", flags, NULL)) != -1;) {
        switch (flag) {
        case 's': hn_join(specs, ' ', optarg); break;
        case 'f': options.strict_float = true; break;
        case 'e':
            is_valid = (hn_parse_integer(optarg, &effort) && effort - 1 < MOST_EFFORT) ||
                       hn_complain("--effort takes a number from 1 to %d, not '%s'", MOST_EFFORT, optarg);
            break;
        case 'r':
            is_valid = hn_parse_integer(optarg, &options.seed) ||
                       hn_complain("--seed takes a number, not '%s'", optarg);
            break;
        case 'j': is_valid = hn_take_jobs(optarg, &jobs); break;
        case 'v': is_verbose = true; break;
        case 'h': fputs(help, stdout); return EXIT_SUCCESS;
        default: return EXIT_USAGE;
        }
    }
    if (is_valid && optind != argc - 2)
        is_valid = hn_complain("verify needs two files or two folders; see hone verify --help");
    if (!is_valid)
        return EXIT_USAGE;
    const char *before = argv[optind], *after = argv[optind + 1];
    options.specs = *specs;
    options.effort = (unsigned)effort;
    if (hn_is_folder(before) != hn_is_folder(after)) {
        hn_complain("%s is a folder, but %s is not", hn_is_folder(before) ? before : after,
                    hn_is_folder(before) ? after : before);
        return EXIT_USAGE;
    }
    if (!hn_is_folder(before))
        return (int)announce(after, verify_files(before, after, &options), false);
    Survey survey = {.options = &options,
                     .is_verbose = is_verbose,
                     .pairs = hn_pair_modules(before, after),
                     .lock = LOCK_INIT};
    return (int)verify_folders(&survey, jobs);
}

int hn_verify_command(int argc, char **argv) {
    char *specs = NULL;
    int status = run(argc, argv, &specs);
    free(specs);
    return status;
}
