// Binary decision diagrams. A function of ordered 1-bit variables is a node, and equal functions are the same
// node, so one that is never true is BDD_FALSE.
#ifndef HONE_PROVE_BDD_H
#define HONE_PROVE_BDD_H

#include "base/arena.h"

typedef uint32_t Bdd;
enum { BDD_FALSE, BDD_TRUE };

typedef struct BddNode {
    uint32_t variable; // smaller ones are nearer the root
    Bdd low, high;     // what is left if it is 0, or 1
} BddNode;

typedef struct BddMemo {
    Bdd f, g, h, result;
} BddMemo;

// Start with `Diagrams d = {.arena = arena, .steps_left = n}`, and hn_bdd_start.
typedef struct Diagrams {
    Arena *arena;
    int64_t steps_left; // once it is negative, results mean nothing
    VECTOR(BddNode) nodes;
    Bdd *unique;    // open addressing; 0 is a free slot
    BddMemo *memos; // a later result replaces an earlier one
    uint32_t table_size;
} Diagrams;

void hn_bdd_start(Diagrams *d);
Bdd hn_bdd_variable(Diagrams *d, uint32_t variable);

// f ? g : h
Bdd hn_bdd_choose(Diagrams *d, Bdd f, Bdd g, Bdd h);

// A function that equals `f` where `care` holds, and elsewhere takes its value at the nearest point where it
// does. So this can be done to the inputs of a circuit instead of its output. `care` is not BDD_FALSE.
Bdd hn_bdd_constrain(Diagrams *d, Bdd f, Bdd care);

#endif
