// Turns a claim's inputs into what a person is shown.
#ifndef HONE_PROVE_EXAMPLE_H
#define HONE_PROVE_EXAMPLE_H

#include "prove/claim.h"
#include "prove/prove.h"

typedef enum Fault { FAULT_NONE, FAULT_VALUE, FAULT_DOMAIN, FAULT_CANCELS } Fault;

// Sets the outcome's inputs and results, and for a fault its reason. `values` is by gate.
void hn_show_example(Outcome *outcome, Arena *arena, const Claim *claim, Fault fault, const uint64_t *values);

// Looks for the inputs on which the two sides are furthest apart, and returns how far in units in the last
// place. If the sides are apart only by one being NaN, that is infinite.
double hn_largest_error(const Claim *claim, uint64_t *inputs);

#endif
