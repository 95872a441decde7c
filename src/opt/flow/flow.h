// The passes that change control flow, or remove what it never needs.
#ifndef HONE_OPT_FLOW_FLOW_H
#define HONE_OPT_FLOW_FLOW_H

#include "opt/pass.h"

extern const Pass hn_splice_pass, hn_inline_pass, hn_drop_uncalled_pass; // inline.c
extern const Pass hn_prune_pass, hn_count_pass;                          // prune.c
extern const Pass hn_tidy_pass;
extern const Pass hn_flatten_pass;
extern const Pass hn_unroll_pass;
extern const Pass hn_hoist_pass;
extern const Pass hn_split_phis_pass;

// inlined_at.c: tells a debugger that the code in `block` was inlined at `call`.
void hn_mark_inlined(Module *m, Ref block, Ref call);

// prune_debug.c: for a debug instruction that stays where it is, and for a construct that is about to go.
void hn_prune_debug(Module *m, Ref ref);
void hn_retract_notes_in(Module *m, Ref head);

#endif
