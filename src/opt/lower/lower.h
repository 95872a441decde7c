// The passes that bring a function into the shape that the writer, or a back end, needs.
#ifndef HONE_OPT_LOWER_LOWER_H
#define HONE_OPT_LOWER_LOWER_H

#include "generated/alu_ops.h"
#include "opt/analysis/loops.h"
#include "opt/pass.h"

// by_rules.c: the rules of a target, and those that leave each ALU instruction with a SPIR-V form.
extern const Pass hn_target_rules_pass, hn_spirv_rules_pass;

// scalarize.c: takes all vectors apart, for a back end; or those that are longer than Vulkan's. Both leave
// dead code.
extern const Pass hn_scalarize_pass, hn_split_long_vectors_pass;
// Turns the long vectors' types into arrays, once no instruction computes with them.
extern const Pass hn_long_vectors_to_arrays_pass;

// exits.c. It is UNSETTLED if it has made temporaries, and has to run again once they are promoted.
extern const Pass hn_legalize_exits_pass;
bool hn_legalize_cases(Module *m, Ref head); // cases.c: the part of it that sees each switch first

// operands.c. After it the function is fit only to be written.
extern const Pass hn_legalize_operands_pass;

// Parts of that one.
void hn_legalize_indices(Module *m, Ref function, Ref ref); // indices.c
bool hn_has_index_out_of_range(const Module *m, Ref ref);
void hn_add_latch(Loop *loop, Ref head); // latches.c
void hn_copy_swapped_phis(Loop *loop, Ref head);
void hn_initialize_false_tables(Module *m, Ref function); // tables.c
void hn_legalize_debug(Module *m, Ref function);          // debug_notes.c
void hn_copy_escaping_values(Module *m, Ref function);    // escapes.c
void hn_keep_out_of_choices(Module *m, Ref function);     // convergence.c
bool hn_depends_on_neighbours(unsigned op);               // of one of SPIR-V's opcodes

static inline bool inst_depends_on_neighbours(const Module *m, const Inst *inst) {
    return op_is_alu(inst->op) ? ir_op_info(m, inst->op)->properties & OP_DERIVATIVE
                               : hn_depends_on_neighbours(inst->op);
}

static inline bool op_may_choose(unsigned op) {
    return op == OP_ALU(ALU_BCSEL) || op == OP_ALU(ALU_IAND) || op == OP_ALU(ALU_IOR) || op == SpvOpSelect;
}

static inline bool constructs_aggregate(const Module *m, const Inst *inst) {
    return inst->op == SpvOpCompositeConstruct && type_is_aggregate(m, inst->type);
}

#endif
