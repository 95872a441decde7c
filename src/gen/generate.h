// The build-time generator. Each subcommand appends one file's text to `out`.
#ifndef HONE_GEN_GENERATE_H
#define HONE_GEN_GENERATE_H

#include "lang/op_set.h"

typedef struct Generator {
    Arena *arena;
    OpSet ops;               // from the .ops files on the command line
    VECTOR(OpFile) op_files; // their text
    char **inputs;           // the other files
    int input_count;
    Text out;
} Generator;

// The file's bytes, with a NUL after them.
char *read_input(Generator *g, const char *path, size_t *size);

// The path as an installed hone shows it: from the top of the source tree.
const char *shown_path(const char *path);

// Appends `name` in capitals.
void put_upper_case(Text *out, const char *name);

void generate_op_enum(Generator *g);
void generate_op_folders(Generator *g);
void generate_op_text(Generator *g);
void generate_builder_header(Generator *g);
void generate_builder_functions(Generator *g);
void generate_rule_tables(Generator *g);
void generate_back_end_tables(Generator *g);
void generate_rule_text(Generator *g);
void generate_target_text(Generator *g);
void generate_spirv_header(Generator *g);
void generate_spirv_grammar(Generator *g);

#endif
