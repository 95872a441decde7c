// `hone opt`: a file goes through hone_optimize, and is written only if that succeeds.
#include "cli/opt.h"

#include <stdlib.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/folders.h"
#include "cli/verify.h"
#include "hone/rules.h"

void hn_optimize_file(const OptRequest *request, const char *input, const char *output, OptStats *stats) {
    size_t size;
    char *spirv = hn_read_file(input, &size);
    if (!spirv) {
        stats->failed++;
        return;
    }
    OptWatcher watcher = {.request = request, .stats = stats};
    hone_options options = hn_watched_options(&watcher);
    hone_buffer result;
    hone_message message;
    hn_stats_phase(stats, "read");
    hone_status status = hone_optimize(spirv, size, &options, &result, &message);
    hn_stats_phase(stats, NULL);

    if (status != HONE_OK)
        hn_complain("%s: %s%s", hn_input_name(input), status < 0 ? "" : "warning: ", message.text);
    else if (options.on_ir && !watcher.has_printed)
        hn_complain("%s: warning: no pass that --print-after names has run", hn_input_name(input));
    bool differs = request->verifies && status == HONE_OK &&
                   hn_verify_output(hn_input_name(input), (Bytes){spirv, size},
                                    (Bytes){result.data, result.size}, &options) == OUTCOME_FAULT;
    if (status < 0 || differs || !hn_write_file(output, result.data, result.size)) {
        stats->failed++;
    } else {
        ++*(status == HONE_OK ? &stats->optimized : &stats->copied);
        hn_stats_measure(&stats->before, spirv, size);
        hn_stats_measure(&stats->after, result.data, result.size);
    }
    hone_buffer_free(&result);
    free(spirv);
}

static int carry_out(OptRequest *request) {
    OptStats stats = {0};
    hone_rules *rules;
    bool loaded = hn_load_opt_rules(request, &rules);
    request->options.rules = rules;
    if (!loaded || !hn_load_next_stage(request, request->next_stage))
        stats.failed++;
    else if (request->is_pipeline)
        hn_optimize_pipeline(request, &stats);
    else if (hn_is_folder(request->input))
        hn_optimize_folder(request, &stats);
    else
        hn_optimize_file(request, request->input, request->output, &stats);
    if (request->stats && stats.before.bytes)
        hn_stats_print(&stats, hn_input_name(request->input));
    hone_rules_free(rules);
    return stats.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(int argc, char **argv, bool as_spirv_opt) {
    OptRequest request;
    int status = EXIT_USAGE;
    if (hn_parse_opt_request(&request, argc, argv, as_spirv_opt))
        status = request.answered ? EXIT_SUCCESS : carry_out(&request);
    hn_free_opt_request(&request);
    return status;
}

int hn_opt_command(int argc, char **argv) {
    return run(argc, argv, false);
}

int hn_spirv_opt_command(int argc, char **argv) {
    return run(argc, argv, true);
}
