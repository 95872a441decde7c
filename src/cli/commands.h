// The subcommands, a file each. `argv[0]` is the subcommand's name; the result is the exit status.
#ifndef HONE_CLI_COMMANDS_H
#define HONE_CLI_COMMANDS_H

int hn_opt_command(int argc, char **argv);
int hn_spirv_opt_command(int argc, char **argv); // `hone opt`, doing only what the flags ask
int hn_verify_command(int argc, char **argv);
int hn_bisect_command(int argc, char **argv);
int hn_run_command(int argc, char **argv);
int hn_print_command(int argc, char **argv);
int hn_eval_command(int argc, char **argv);
int hn_ops_command(int argc, char **argv);
int hn_rules_command(int argc, char **argv);
int hn_prove_command(int argc, char **argv);

#endif
