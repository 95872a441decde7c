// Puts what the interpreter found into the shader's own words: variables, members and source lines.
#ifndef HONE_VERIFY_REPORT_H
#define HONE_VERIFY_REPORT_H

#include "base/text.h"
#include "verify/machine.h"

// As in "lights.colour[2] (set 0, binding 1, byte 24)".
void hn_put_subject(Text *out, const Program *program, uint64_t key);
void hn_put_cell(Text *out, Cell cell, Scalar scalar);

// As in "at blur.comp:12", or else by the instruction. Either may be missing: `step` NULL, or `line` 0.
void hn_put_place(Text *out, const Program *program, const Step *step, uint16_t line);
const char *hn_step_name(const Step *step);

// As in "divides by zero, at blur.comp:12".
void hn_put_loss(Text *out, const Runner *runner, const Invocation *invocation);

// The inputs that the last runs read, as far as they concern one invocation.
void hn_put_inputs(Text *out, const Machine *m, const Program *program, uint32_t invocation);

// Judges the last runs of two programs. If they differ it says how, and for which invocation.
bool hn_find_difference(Text *out, const Runner *before, const Runner *after, uint32_t *invocation);

// The outputs and stores that have been compared. Where rounding or a race has always left one so open that
// a change in it proves nothing, the user must be told. All zeros to begin with.
typedef struct Doubt {
    bool is_settled;    // some comparison of it has meant something
    const char *change; // what and where it is, once it has changed
} Doubt;

typedef struct Doubts {
    KeyMap sources;
    VECTOR(Doubt) list; // in step with them
} Doubts;

// Takes in two runs that do not differ.
void hn_note_doubts(Doubts *doubts, Arena *arena, const Runner *before, const Runner *after);
const char *hn_first_doubt(const Doubts *doubts); // NULL if there is none

// A copy from malloc, or NULL if there is no memory or no text.
char *hn_keep_text(const char *text);

#endif
