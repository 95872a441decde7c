// Picks the subcommand.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/files.h"

static const struct Command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"opt", hn_opt_command, "optimise, specialise or strip SPIR-V"},
    {"verify", hn_verify_command, "check that two modules do the same, with no GPU"},
    {"bisect", hn_bisect_command, "find the change that makes a test fail"},
    {"run", hn_run_command, "run a compute shader on files"},
    {"print", hn_print_command, "show SPIR-V as hone's IR"},
    {"eval", hn_eval_command, "fold an opcode on constants"},
    {"ops", hn_ops_command, "list or explain the opcodes"},
    {"rules", hn_rules_command, "check rewrite rules, or turn them into C"},
    {"prove", hn_prove_command, "prove rewrite rules, or refute them"},
    {NULL, NULL, NULL},
};

static void usage(FILE *out) {
    fputs("usage: hone COMMAND [ARGUMENTS]\n\n", out);
    for (const struct Command *command = commands; command->name; command++)
        fprintf(out, "  %-7s %s\n", command->name, command->summary);
    fputs("\nexample: hone opt shader.spv -o smaller.spv\n`hone COMMAND --help` says more.\n", out);
}

static int run(int argc, char **argv) {
    if (hn_is_program_named(argv[0], "spirv-opt"))
        return hn_spirv_opt_command(argc, argv);
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return hn_opt_command(argc, argv);
    if (argc < 2) {
        usage(stderr);
        return 2;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        usage(stdout);
        return 0;
    }
    for (const struct Command *command = commands; command->name; command++)
        if (strcmp(argv[1], command->name) == 0)
            return command->run(argc - 1, argv + 1);
    fprintf(stderr, "hone: no command '%s'; see hone --help\n", argv[1]);
    return 2;
}

static int run_and_flush(int argc, char **argv) {
    int status = run(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    hn_complain("standard output: cannot write: %s", strerror(errno));
    return EXIT_FAILURE;
}

int main(int argc, char **argv) {
    return hn_run_program(run_and_flush, argc, argv);
}
