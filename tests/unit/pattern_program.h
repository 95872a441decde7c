// Runs the functions that are made of rules' patterns, for tests of the matcher.
#ifndef HONE_TESTS_PATTERN_PROGRAM_H
#define HONE_TESTS_PATTERN_PROGRAM_H

#include "generated/alu_ops.h"
#include "ir/control.h"
#include "opt/rules/pattern_instance.h"

static inline Ref program_pattern(Program *p) {
    return hn_program_term(p, p->rule->pattern, p->rule->pattern->base);
}

typedef uint64_t Lanes[MAX_COMPONENTS];

static inline void program_run_move(const Module *m, Ref ref, Lanes *values) {
    const Inst *inst = ir_at(m, ref);
    for (unsigned i = 0; i < ir_shape(m, ref).components; i++) {
        if (inst->op == SpvOpCompositeConstruct)
            values[ref][i] = values[inst->args[i]][0];
        else
            values[ref][i] = values[inst->args[0]][inst->op == SpvOpBitcast ? i : inst_literals(inst)[i]];
    }
}

static inline unsigned program_mode(const Module *m, Ref ref) {
    unsigned width = ir_op_info(m, ir_op(m, ref))->result.base == BASE_FLOAT ? ir_shape(m, ref).bits : 0;
    return (width & m->floats.round_to_zero ? FOLD_ROUND_TOWARD_ZERO : 0) |
           (width & m->floats.flush_to_zero ? FOLD_FLUSH_TO_ZERO : 0);
}

// Fills in `values`, by reference, in which the inputs are set, under the total meaning.
static inline void program_run(const Program *p, Lanes *values) {
    const Module *m = p->m;
    for (Ref ref = 1; ref < m->inst_count; ref++) {
        const Inst *inst = ir_at(m, ref);
        if (op_is_alu(inst->op)) {
            const uint64_t *sources[MAX_SOURCES];
            for (unsigned i = 0; i < inst->arg_count; i++)
                sources[i] = values[inst->args[i]];
            hn_fold(ir_op_info(m, inst->op), hn_alu_width(m, ref), ir_shape(m, ref).components,
                    program_mode(m, ref), sources, values[ref]);
        } else if (inst->op == SpvOpBitcast || inst->op == SpvOpCompositeConstruct ||
                   inst->op == SpvOpCompositeExtract || inst->op == SpvOpVectorShuffle) {
            program_run_move(m, ref, values);
        } else {
            hn_const_lanes(m, ref, values[ref]);
        }
    }
}

#endif
