// A module that is read in order to be specialised many times should be optimised only once. But what is
// read must also stay as it is, for whoever prints it, walks it or asks for other options. So a module with
// specialisation constants gets an optimised twin, from which the usual requests start.
#ifndef HONE_API_PREPARED_H
#define HONE_API_PREPARED_H

#include "ir/module.h"

// For a module that has just been read with these options.
void hn_prepare_to_specialize(Module *m, const hone_options *options);

// The twin, if it was optimised as these options ask; or else the module.
const Module *hn_best_original(const Module *m, const hone_options *options);

// Whether the options want every pass as usual, with nobody watching each change.
bool hn_options_are_usual(const hone_options *options);

#endif
