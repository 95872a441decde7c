// JSON on standard output, for every subcommand.
#ifndef HONE_CLI_JSON_H
#define HONE_CLI_JSON_H

#include <cjson/cJSON.h>
#include <stdbool.h>

// Prints `json` and a newline. Returns false if there is no memory.
bool hn_print_json(const cJSON *json, bool is_indented);

#endif
