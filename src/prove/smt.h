// Writes a goal as an SMT-LIB query. Gates are named g0, g1, ... and inputs v0, v1, ..., so no name from a
// rule file ever reaches a solver.
#ifndef HONE_PROVE_SMT_H
#define HONE_PROVE_SMT_H

#include "base/text.h"
#include "prove/formula.h"

typedef enum Theory {
    THEORY_BITS,     // bit vectors and IEEE floats. Which NaN a float is, when read as bits, is left open
    THEORY_INTEGERS, // a vector is a number below a power of two; what has no such reading is left open
    THEORY_REALS,    // floats as in prove/reals.h, and bit vectors
} Theory;

// The query, or NULL if the theory cannot say the goal. Except over the reals, the query ends by asking for
// the value of each gate in `*asked`, which are its inputs that are not floats.
const char *hn_smt_query(const Formula *formula, Ref goal, Theory theory, Words *asked);

// The rest is shared by the theories' files.

typedef struct Encoder {
    const Formula *formula;
    Theory theory;
    Text declarations, term, facts; // the gate at hand is written to `term`
    Ref ref;
    Gate gate, first; // the gate at hand and its first operand
    bool uses_logarithms;
    Words open; // over the reals: the gates that were left open
} Encoder;

// Appends `pattern`, in which $a, $b and $c are the gate's operands and $r the gate itself; $n is its width,
// $N its first operand's, and $R its rounding mode. Two to the power of those widths is $m and $M, and half
// of that $h and $H.
void hn_smt_write(const Encoder *encoder, Text *text, const char *pattern);

// Makes the gate a new unknown.
void hn_smt_leave_open(Encoder *encoder);

// Each writes the gate at hand, and returns false if it cannot.
bool hn_smt_bits(Encoder *encoder);
bool hn_smt_integers(Encoder *encoder);
bool hn_smt_reals(Encoder *encoder);

#endif
