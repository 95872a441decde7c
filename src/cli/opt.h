// The parts of `hone opt`: opt_flags.c and spirv_opt_flags.c make a request of the command line, opt.c
// carries it out on one file, opt_folder.c on many and opt_stages.c on a pipeline; opt_rules.c loads rules,
// opt_stats.c keeps figures, and opt_watch.c shows and limits what the optimiser does.
#ifndef HONE_CLI_OPT_H
#define HONE_CLI_OPT_H

#include <stdbool.h>

#include "hone/hone.h"

typedef struct Strings {
    char **items;
    size_t count;
} Strings;

// The list takes over `string`, which is from malloc.
void hn_strings_add(Strings *list, char *string);
void hn_strings_free(Strings *list);

typedef struct OptRequest {
    const char *input, *output;
    hone_options options;
    Strings inputs; // `input` is the first; only a pipeline has more
    bool is_pipeline;
    const char *next_stage;
    hone_stage_inputs next_inputs;
    Strings arguments; // the command line, with each -Oconfig file in its place
    char *disabled_passes, *spec_text;
    Strings ops_files, rules_files, targets, rule_options;
    unsigned jobs; // 0 is one for each core
    bool stats, trace, verifies;
    char *disabled_rules;
    Strings printed_passes; // may hold "all"
    bool lists_changes, has_change_limit;
    size_t change_limit;
    bool answered; // by --help or --version, so there is no more to do

    // Which flags were given, so that those which conflict can be reported once all are read.
    bool has_level, has_spec, has_spec_defaults;
    const char *preserving_flag;
} OptRequest;

// Returns false after a complaint. Either way the request must be freed.
bool hn_parse_opt_request(OptRequest *request, int argc, char **argv, bool as_spirv_opt);
void hn_free_opt_request(OptRequest *request);

// Appends `item` to a string from malloc, or to NULL.
void hn_join(char **list, char separator, const char *item);

// Takes a flag that only spirv-opt has, given as "--name" or "--name=value".
bool hn_take_spirv_opt_flag(OptRequest *request, const char *flag);
bool hn_check_target_env(const char *name);

// `rules` stays NULL if the request names none. The caller frees it, even after a failure.
bool hn_load_opt_rules(const OptRequest *request, hone_rules **rules);

// Points the options at what the stage in that file reads, or at nothing if `path` is NULL.
bool hn_load_next_stage(OptRequest *request, const char *path);

// The on_rewrite of --trace.
void hn_trace_rewrite(void *user, const char *file, unsigned line, const char *rule);

enum { MOST_PHASES = 32 };

typedef struct OptStats {
    size_t optimized, copied, failed;
    struct ModuleSize {
        size_t instructions, bytes;
    } before, after;
    struct Phase {
        const char *name;
        double seconds;
    } phases[MOST_PHASES], *running;
    double started;
} OptStats;

// Ends the phase that is running, and starts the one named unless that is NULL.
void hn_stats_phase(OptStats *stats, const char *name);
void hn_stats_measure(struct ModuleSize *total, const void *spirv, size_t size);
void hn_stats_add(OptStats *total, const OptStats *part);
void hn_stats_print(const OptStats *stats, const char *title);

// What the library's callbacks keep while one module is optimised.
typedef struct OptWatcher {
    const OptRequest *request;
    OptStats *stats;
    size_t change_count;
    bool has_printed;
} OptWatcher;

// The request's options, with the callbacks that its flags ask for.
hone_options hn_watched_options(OptWatcher *watcher);
// One line, without its end, for the caller to free.
char *hn_describe_change(const hone_change *change);

// These count what happened in `stats`.
void hn_optimize_file(const OptRequest *request, const char *input, const char *output, OptStats *stats);
void hn_optimize_folder(const OptRequest *request, OptStats *stats);
void hn_optimize_pipeline(OptRequest *request, OptStats *stats);

#endif
