// Times the constant folder, called through the opcode table as the optimiser calls it.
#include <stdio.h>

#include "base/arena.h"
#include "base/float_bits.h"
#include "generated/alu_ops.h"
#include "lang/opcode.h"
#include "support/measure.h"

enum { FOLDS = 1000000, ROUNDS = 9, VALUES = 256 };

static const struct Fold {
    unsigned op, bits, components, mode;
} folds[] = {
    {ALU_IADD, 32, 1, 0}, {ALU_FADD, 32, 4, 0},  {ALU_FADD, 32, 1, 0},
    {ALU_FADD, 16, 1, 0}, {ALU_FADD, 64, 1, 0},  {ALU_FADD, 32, 1, FOLD_ROUND_TOWARD_ZERO},
    {ALU_FFMA, 32, 1, 0}, {ALU_FDOT4, 32, 1, 0}, {ALU_FSIN, 32, 1, 0},
};

static double nanoseconds_each(const struct Fold *fold) {
    uint64_t values[VALUES + 3 * MAX_COMPONENTS], result[MAX_COMPONENTS];
    for (unsigned i = 0; i < COUNT_OF(values); i++)
        values[i] = hn_float_from_double(0.37 * i - 20, fold->bits, false);
    const OpInfo *op = &hn_builtin_ops.ops[fold->op];
    double times[ROUNDS];
    for (unsigned round = 0; round < ROUNDS; round++) {
        double start = cpu_seconds();
        for (unsigned i = 0; i < FOLDS; i++) {
            const uint64_t *first = &values[i % VALUES];
            const uint64_t *sources[] = {first, first + MAX_COMPONENTS, first + 2 * MAX_COMPONENTS};
            hn_fold(op, fold->bits, fold->components, fold->mode, sources, result);
        }
        times[round] = (cpu_seconds() - start) * 1e9 / FOLDS;
    }
    return median(times, ROUNDS);
}

int main(void) {
    for (const struct Fold *fold = folds; fold < folds + COUNT_OF(folds); fold++)
        printf("fold %-5s %u bits x %u %-3s %6.1f ns\n", hn_builtin_ops.ops[fold->op].name, fold->bits,
               fold->components, fold->mode ? "rtz" : "", nanoseconds_each(fold));
    return 0;
}
