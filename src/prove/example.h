// Turns a claim's inputs into what a person is shown.
#ifndef HONE_PROVE_EXAMPLE_H
#define HONE_PROVE_EXAMPLE_H

#include "prove/claim.h"
#include "prove/prove.h"

typedef enum Fault { FAULT_NONE, FAULT_VALUE, FAULT_DOMAIN, FAULT_CANCELS, FAULT_BOOLEAN, FAULT_BOUND } Fault;

// Sets the outcome's inputs and results, and for a fault its reason. `values` is by gate.
void hn_show_example(Outcome *outcome, Arena *arena, const Claim *claim, Fault fault, const uint64_t *values);

#endif
