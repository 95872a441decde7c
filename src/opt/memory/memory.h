// The passes that turn memory into values. Loads and stores are a quarter of a typical module, and most of
// the gain is here. What these leave, `simplify` forwards with the help of forward.h.
#ifndef HONE_OPT_MEMORY_MEMORY_H
#define HONE_OPT_MEMORY_MEMORY_H

#include "opt/analysis/locals.h"
#include "opt/pass.h"

extern const Pass hn_localize_pass;
extern const Pass hn_promote_pass, hn_promote_temporaries_pass;
extern const Pass hn_trim_loads_pass;         // loads.c
extern const Pass hn_drop_unread_stores_pass; // unread.c

// localize.c
bool hn_is_only_an_entry_point(const Optimizer *o, Ref function);

// split.c and copies.c, which `promote` runs first. Each returns whether it has changed anything, which
// outdates the survey.
bool hn_split_locals(Module *m, Ref function, Survey *survey);
bool hn_remove_copies(Module *m, Ref function, const Survey *survey);

#endif
