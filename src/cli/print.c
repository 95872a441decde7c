// `hone print`: a module as hone's IR, in text or as a graph.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/opt.h"
#include "hone/rules.h"

static const char help[] = "usage: hone print [FLAGS] INPUT [-o OUTPUT]\n"
                           "Shows a SPIR-V file as hone's IR. - is a standard stream.\n"
                           "\n"
                           "  --dot           draw each function's control flow, for Graphviz\n"
                           "  -O              optimise first; the flags below imply it\n"
                           "  --rules FILE    apply these rules too; --ops FILE adds opcodes for them\n"
                           "  --target NAME   lower for a target; --option NAME turns an option on\n"
                           "  --trace         show each rewrite by a rule\n"
                           "\n"
                           "example: hone print -O --dot blur.spv | dot -Tsvg > blur.svg\n";

static bool print_file(const OptRequest *request, hone_format format) {
    size_t size;
    char *spirv = hn_read_file(request->input, &size);
    if (!spirv)
        return false;
    const hone_options *options = &request->options;
    bool optimizes = request->has_level || options->rules || options->on_rewrite;
    hone_module *module = NULL;
    hone_buffer text = {0};
    hone_message message;
    bool done = hone_module_read(spirv, size, options, &module, &message) == HONE_OK &&
                        (!optimizes || hone_module_optimize(module, options, &message) == HONE_OK) &&
                        hone_module_print(module, format, &text, &message) == HONE_OK
                    ? hn_write_file(request->output, text.data, text.size)
                    : hn_complain("%s: %s", hn_input_name(request->input), message.text);
    hone_buffer_free(&text);
    hone_module_free(module);
    free(spirv);
    return done;
}

static int run(int argc, char **argv, OptRequest *request) {
    static const struct option flags[] = {{"dot", no_argument, NULL, 'd'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"rules", required_argument, NULL, 'r'},
                                          {"ops", required_argument, NULL, 'p'},
                                          {"target", required_argument, NULL, 't'},
                                          {"option", required_argument, NULL, 'n'},
                                          {"trace", no_argument, NULL, 'v'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    hone_format format = HONE_FORMAT_TEXT;
    for (int flag; (flag = getopt_long(argc, argv, "Oo:h", flags, NULL)) != -1;) {
        switch (flag) {
        case 'd': format = HONE_FORMAT_DOT; break;
        case 'O': request->has_level = true; break;
        case 'o': request->output = optarg; break;
        case 'r': hn_strings_add(&request->rules_files, hn_format("%s", optarg)); break;
        case 'p': hn_strings_add(&request->ops_files, hn_format("%s", optarg)); break;
        case 't': hn_strings_add(&request->targets, hn_format("%s", optarg)); break;
        case 'n': hn_strings_add(&request->rule_options, hn_format("%s", optarg)); break;
        case 'v': request->options.on_rewrite = hn_trace_rewrite; break;
        case 'h': fputs(help, stdout); return EXIT_SUCCESS;
        default: return EXIT_USAGE;
        }
    }
    if (optind != argc - 1) {
        hn_complain("print needs one input; see hone print --help");
        return EXIT_USAGE;
    }
    request->input = argv[optind];
    hone_rules *rules;
    bool loaded = hn_load_opt_rules(request, &rules);
    request->options.rules = rules;
    bool done = loaded && print_file(request, format);
    hone_rules_free(rules);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int hn_print_command(int argc, char **argv) {
    OptRequest request = {.output = "-", .options = HONE_OPTIONS_INIT};
    request.options.flags = HONE_STRICT;
    int status = run(argc, argv, &request);
    hn_free_opt_request(&request);
    return status;
}
