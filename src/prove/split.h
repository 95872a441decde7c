// Splits a goal into cases, in each of which a costly gate has a constant operand and so becomes a cheap one.
// The goal is true just where one of its cases is. There are none if the goal has nothing to split on.
#ifndef HONE_PROVE_SPLIT_H
#define HONE_PROVE_SPLIT_H

#include "prove/formula.h"

// On an input that the goal seems to allow to be only a power of two, or the negative of one.
Words hn_split_on_powers(Formula *formula, Ref goal);

// On a shift count.
Words hn_split_on_count(Formula *formula, Ref goal);

#endif
