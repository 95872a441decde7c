// Which files under an input folder go where under an output folder.
#ifndef HONE_CLI_FOLDERS_H
#define HONE_CLI_FOLDERS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct FilePair {
    char *input, *output;
} FilePair;

typedef struct FilePairs {
    FilePair *items; // in the order of their names
    size_t count;
    size_t failed; // files and folders that were left out, each with a complaint
} FilePairs;

bool hn_is_folder(const char *path);

// Pairs each .spv file under `input` with the same place under `output`. No pair's output is another's input
// or output, so they may be worked on in any order, or at once. If there is no pair, something has failed.
FilePairs hn_pair_modules(const char *input, const char *output);
// The same files, for a command that writes none: their outputs mean nothing.
FilePairs hn_list_modules(const char *input);
void hn_free_pairs(FilePairs *pairs);

// Makes the folders that lead to `path`. A failure shows when the file is written.
void hn_make_parents(char *path);

#endif
