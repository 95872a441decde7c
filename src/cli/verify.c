// `hone verify`: checks a module against another, or each module of a folder against its namesake in another.
#include "cli/verify.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/folders.h"
#include "cli/opt.h"
#include "lang/number.h"

static const char help[] =
    "usage: hone verify [FLAGS] BEFORE AFTER\n"
    "Runs two SPIR-V files, or two folders of them, on the same made-up inputs, and\n"
    "compares what they do. It needs no GPU. It is a check, not a proof.\n"
    "\n"
    "  --spec ID=VALUE   the value that AFTER has a specialisation constant frozen at\n"
    "  --strict-float    ask for the same bits, whatever the module permits\n"
    "  --effort N        try N times as many inputs, for N times as long\n"
    "  --seed N          try other inputs\n"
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

Outcome hn_verify_output(const char *name, Bytes input, Bytes output, const hone_options *options) {
    CheckOptions check = {
        .specs = options->spec_text, .strict_float = options->flags & HONE_STRICT_FLOAT, .effort = 1};
    Finding finding = hn_check_modules(input, output, &check);
    if (finding.is_after_unreadable)
        finding.outcome = OUTCOME_FAULT;
    if (finding.outcome == OUTCOME_FAULT)
        hn_complain("%s: not written, as the output differs from the input: %s", name, explanation(finding));
    else if (finding.outcome == OUTCOME_UNKNOWN)
        hn_complain("%s: warning: not checked: %s", name, explanation(finding));
    free(finding.text);
    return finding.outcome;
}

static Finding verify_files(const char *before_path, const char *after_path, const CheckOptions *options,
                            bool is_quiet) {
    Bytes before, after = {0};
    before.data = hn_read_file(before_path, &before.size);
    after.data = before.data ? hn_read_file(after_path, &after.size) : NULL;
    Finding finding = {.outcome = OUTCOME_UNKNOWN};
    if (after.data) {
        const char *name = hn_input_name(after_path);
        finding = hn_check_modules(before, after, options);
        if (finding.outcome != OUTCOME_GOOD)
            printf("%s: %s: %s\n", name, finding.outcome == OUTCOME_FAULT ? "differs" : "not checked",
                   explanation(finding));
        else if (!is_quiet)
            printf("%s: no difference on %u inputs, which reached %u of %u blocks (%.0f%%)\n", name,
                   finding.inputs, finding.blocks_reached, finding.blocks, percent_reached(finding));
        fflush(stdout);
    }
    free(finding.text);
    finding.text = NULL;
    free(before.data);
    free(after.data);
    return finding;
}

static int by_size(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static Outcome verify_folders(const char *before, const char *after, const CheckOptions *options,
                              bool is_verbose) {
    FilePairs pairs = hn_pair_modules(before, after);
    size_t counts[] = {[OUTCOME_GOOD] = 0, [OUTCOME_FAULT] = 0, [OUTCOME_UNKNOWN] = pairs.failed};
    double *reached = hn_grow(NULL, (pairs.count + 1) * sizeof *reached);
    for (size_t i = 0; i < pairs.count; i++) {
        Finding finding = verify_files(pairs.items[i].input, pairs.items[i].output, options, !is_verbose);
        reached[counts[OUTCOME_GOOD]] = percent_reached(finding);
        counts[finding.outcome]++;
    }
    qsort(reached, counts[OUTCOME_GOOD], sizeof *reached, by_size);
    if (pairs.count)
        printf("%zu with no difference, %zu different, %zu not checked", counts[OUTCOME_GOOD],
               counts[OUTCOME_FAULT], counts[OUTCOME_UNKNOWN]);
    if (counts[OUTCOME_GOOD])
        printf("; a median of %.0f%% of blocks reached", reached[(counts[OUTCOME_GOOD] - 1) / 2]);
    if (pairs.count)
        putchar('\n');
    free(reached);
    hn_free_pairs(&pairs);
    return counts[OUTCOME_FAULT] ? OUTCOME_FAULT : counts[OUTCOME_UNKNOWN] ? OUTCOME_UNKNOWN : OUTCOME_GOOD;
}

static int run(int argc, char **argv, char **specs) {
    static const struct option flags[] = {{"spec", required_argument, NULL, 's'},
                                          {"strict-float", no_argument, NULL, 'f'},
                                          {"effort", required_argument, NULL, 'e'},
                                          {"seed", required_argument, NULL, 'r'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    CheckOptions options = {0};
    uint64_t effort = 1;
    bool is_verbose = false, is_valid = true;
    for (int flag; is_valid && (flag = getopt_long(argc, argv, "vh", flags, NULL)) != -1;) {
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
    return (int)(hn_is_folder(before) ? verify_folders(before, after, &options, is_verbose)
                                      : verify_files(before, after, &options, false).outcome);
}

int hn_verify_command(int argc, char **argv) {
    char *specs = NULL;
    int status = run(argc, argv, &specs);
    free(specs);
    return status;
}
