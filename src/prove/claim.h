// What a rule claims at one choice of widths, as a formula. Each way for it to be wrong is a 1-bit gate, a
// *goal*, and the rule holds if no input makes a goal true.
#ifndef HONE_PROVE_CLAIM_H
#define HONE_PROVE_CLAIM_H

#include "lang/op_set.h"
#include "lang/rule.h"
#include "prove/formula.h"

// The widths, ORed together, at which a shader asks for each mode. An opcode follows the mode at the width of
// its result, if that is a float.
typedef struct FloatModes {
    uint8_t round_to_zero, flush_to_zero;
} FloatModes;

// A term's value. Each component carries the conditions under which it is worth nothing.
typedef struct Value {
    unsigned count;
    Ref components[MAX_COMPONENTS];
    Ref unspecified[MAX_COMPONENTS]; // under the total meaning
    Ref poison[MAX_COMPONENTS];      // with every instruction in_domain
} Value;

// A variable's value in one pixel. Pixel 0 is the one that runs the rule, and derivatives look at others.
typedef struct Binding {
    const RuleVariable *variable;
    uint32_t pixel;
    Value value;
} Binding;

// An opcode that was applied, kept so that the folder can confirm a counterexample step by step.
typedef struct Application {
    const OpInfo *op;
    unsigned bits, mode;
    const Value *sources, *result;
} Application;

typedef struct Claim {
    Formula formula;
    FloatModes modes;
    VECTOR(Binding *) bindings;
    VECTOR(Application) applications;
    Value pattern, replacement;
    bool is_float;        // the results are compared as floats
    Ref guards;           // they all hold
    Ref applies;          // and so does what the permissions let the proof assume
    Ref differs;          // the results are not the same
    Ref newly_undefined;  // only the replacement is undefined behaviour
    Ref wrong_value;      // goal
    Ref wrong_domain;     // goal
    Ref wrong_boolean;    // goal: the replacement reads a wide boolean that is neither 0 nor all ones
    Ref in_range;         // it applies, and its error bound is claimed
    Ref cancels;          // goal, for an identity over the reals: it hides an infinity or a NaN without leave
    Ref end, input_count; // of the gates and the inputs that the claim itself made
} Claim;

// `widths` is from hn_rule_case.
Claim *hn_claim(Arena *arena, const OpSet *ops, const Rule *rule, const uint8_t *widths, FloatModes modes);

// Whether the folder gives every application the result that it has in `values`, which is by gate.
bool hn_claim_agrees_with_folder(const Claim *claim, const uint64_t *values);

#endif
