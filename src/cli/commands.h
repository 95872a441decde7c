// The subcommands, a file each. `argv[0]` is the subcommand's name; the result is the exit status.
#ifndef HONE_CLI_COMMANDS_H
#define HONE_CLI_COMMANDS_H

#endif
