// `hone print`: a module as hone's IR, in text or as a graph.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "hone/hone.h"

static const char help[] = "usage: hone print [--dot] INPUT [-o OUTPUT]\n"
                           "Shows a SPIR-V file as hone's IR. - is a standard stream.\n"
                           "\n"
                           "  --dot   draw each function's control flow, for Graphviz\n"
                           "\n"
                           "example: hone opt blur.spv -o - | hone print --dot - | dot -Tsvg > blur.svg\n";

static bool print_file(const char *input, const char *output, hone_format format) {
    size_t size;
    char *spirv = hn_read_file(input, &size);
    if (!spirv)
        return false;
    hone_options options = HONE_OPTIONS_INIT;
    options.flags = HONE_STRICT;
    hone_module *module = NULL;
    hone_buffer text = {0};
    hone_message message;
    bool done = hone_module_read(spirv, size, &options, &module, &message) == HONE_OK &&
                        hone_module_print(module, format, &text, &message) == HONE_OK
                    ? hn_write_file(output, text.data, text.size)
                    : hn_complain("%s: %s", hn_input_name(input), message.text);
    hone_buffer_free(&text);
    hone_module_free(module);
    free(spirv);
    return done;
}

int hn_print_command(int argc, char **argv) {
    static const struct option flags[] = {{"dot", no_argument, NULL, 'd'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    hone_format format = HONE_FORMAT_TEXT;
    const char *output = "-";
    for (int flag; (flag = getopt_long(argc, argv, "o:h", flags, NULL)) != -1;) {
        switch (flag) {
        case 'd': format = HONE_FORMAT_DOT; break;
        case 'o': output = optarg; break;
        case 'h': fputs(help, stdout); return EXIT_SUCCESS;
        default: return EXIT_USAGE;
        }
    }
    if (optind != argc - 1) {
        hn_complain("print needs one input; see hone print --help");
        return EXIT_USAGE;
    }
    return print_file(argv[optind], output, format) ? EXIT_SUCCESS : EXIT_FAILURE;
}
