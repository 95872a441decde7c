// A module under the interpreter, with all that is made from it. Both commands work through this.
#ifndef HONE_VERIFY_SUBJECT_H
#define HONE_VERIFY_SUBJECT_H

#include "verify/machine.h"

typedef VECTOR(SpecValue) SpecValues;

// All zeros to begin with.
typedef struct Subject {
    Arena binary_arena, program_arena;
    Binary binary;
    Runner runner;
    uint64_t decoded_for; // a hash of the entry point and the setting
    bool is_decoded;
    hone_message problem; // why the last of the calls below failed
} Subject;

bool hn_open_subject(Subject *subject, Bytes module);

// Decodes an entry point, unless that is what was done last. Later failures go to `failure`.
bool hn_prepare_subject(Subject *subject, const EntryPoint *entry, const Setting *setting, Failure *failure);

void hn_close_subject(Subject *subject);

// Reads "ID=VALUE NAME=VALUE" for a module's constants. Fails through the arena.
SpecValues hn_given_specs(Arena *arena, const Binary *binary, const char *text);

#endif
