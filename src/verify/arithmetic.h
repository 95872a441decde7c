// Arithmetic on cells. The bits of a result come from the opcode table's folder. This adds what SPIR-V says
// of them: where they are poison, and how far an optimiser may move a float.
#ifndef HONE_VERIFY_ARITHMETIC_H
#define HONE_VERIFY_ARITHMETIC_H

#include "generated/alu_ops.h"
#include "lang/opcode.h"
#include "verify/cell.h"

// What a module lets an optimiser do to one float instruction.
enum {
    GRANT_REARRANGING = CELL_ROUNDED,
    GRANT_EITHER_ZERO = CELL_SIGNLESS,
    GRANT_ONLY_NUMBERS = CELL_UNSURE, // it may assume that there is no NaN or infinity
    GRANT_ALL = GRANT_REARRANGING | GRANT_EITHER_ZERO | GRANT_ONLY_NUMBERS,
};

enum { MOST_OPERANDS = 4 };

typedef struct Operation {
    uint16_t alu;  // an ALU_ enumerator
    uint8_t width; // of the opcode's unsized types
    uint8_t grants;
    uint8_t mode; // as for hn_fold
} Operation;

static inline const OpInfo *operation_info(Operation operation) {
    return &hn_builtin_ops.ops[operation.alu];
}

// Works on one component, or on whole vectors if the opcode fixes their length. Returns false for undefined
// behaviour.
bool hn_calculate(Operation operation, const Cell *const operands[], Cell *result);

// Another opcode, of one or two scalar operands, under the same width and permissions.
Cell hn_combine(Operation like, unsigned alu, Cell a, Cell b);

// x * y + sum, rounded twice.
static inline Cell add_product(Operation like, Cell sum, Cell x, Cell y) {
    return hn_combine(like, ALU_FADD, sum, hn_combine(like, ALU_FMUL, x, y));
}

// conversions.c. The first is between two kinds of float, or two of integer.
Cell hn_convert(Operation like, Cell value, Scalar from, Scalar to);
Cell hn_select(Cell condition, Cell if_true, Cell if_false, Scalar scalar);

// A 32-bit float that is RelaxedPrecision. If it was only moved, it may have been cut to 16 bits already.
Cell hn_relaxed_cell(Cell value, bool is_computed);

// The cell of type `to` that lies so many bits into a run of cells of type `from`.
Cell hn_reinterpret(const Cell *cells, Scalar from, uint64_t bit, Scalar to);

#endif
