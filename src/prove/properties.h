// What an opcode's entry says of it besides its meaning. The matcher swaps the operands of a `commutative`
// opcode, and gives a `moves_bits` one floats, so a proof that took those words on trust would be no proof.
#ifndef HONE_PROVE_PROPERTIES_H
#define HONE_PROVE_PROPERTIES_H

#include "lang/meaning.h"
#include "lang/rule.h"

// Looks through the nodes that only hand a value on.
Node hn_copied_from(const Meaning *meaning, unsigned node);

// Whether the meaning is a choice, by the first source alone, between two sources.
bool hn_selects(const OpInfo *op, const Meaning *meaning);

// Whether the unsized sources are only copied to the result, or chosen between.
bool hn_only_moves(const OpInfo *op, const Meaning *meaning);

// The rule that holds if the opcode has the property, which is OP_COMMUTATIVE or OP_ASSOCIATIVE; or NULL if
// its signature leaves nothing to state.
const Rule *hn_rule_of_property(Arena *arena, const OpSet *ops, unsigned op, unsigned property);

#endif
