// Runs straight-line IR under SPIR-V's reading of each instruction's flags. It shares the opcodes' meanings
// with the prover, and nothing else: modes, poison and permissions are all worked out again here.
#ifndef HONE_TESTS_RANDOM_RULES_VALUES_H
#define HONE_TESTS_RANDOM_RULES_VALUES_H

#include "ir/ir.h"
#include "lang/op_set.h"

typedef struct Computed {
    uint64_t lanes[MAX_COMPONENTS];
    uint32_t poisoned; // a bit for each lane
    bool is_undefined; // it left its domain, or read a wide boolean that is neither 0 nor all ones
    bool is_excused;   // it met a NaN or an infinity, which its flags say that it will not
} Computed;

// The meanings of opcodes, by opcode and width, made as they are first needed.
typedef struct Meanings {
    const OpSet *ops;
    const Meaning *made[MAX_OPS][WIDTH_COUNT];
} Meanings;

// Fills `values`, by reference. Those of the inputs are set.
void run_instructions(const Module *m, Meanings *meanings, unsigned round_to_zero, unsigned flush_to_zero,
                      Computed *values);

#endif
