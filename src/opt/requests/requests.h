// The passes that run only when they are asked for, because they change what a module means, what the
// application sees of it, or how it is spelt. opt/pipeline/requests.c says when each runs.
#ifndef HONE_OPT_REQUESTS_REQUESTS_H
#define HONE_OPT_REQUESTS_REQUESTS_H

#include "opt/pass.h"

// The body may remove or replace `ref`, and insert before it. `function` is the one that holds it.
#define FOR_ALL_CODE(m, ref)                                                                                 \
    for (uint32_t function_at = 0, function;                                                                 \
         function_at < (m)->functions.count && (function = (m)->functions.items[function_at]);               \
         function_at++)                                                                                      \
        FOR_EACH_INST (m, ref, function)

static inline bool type_is_array(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypeArray || ir_op(m, type) == SpvOpTypeRuntimeArray;
}

static inline Ref without_arrays(const Module *m, Ref type) {
    while (type_is_array(m, type))
        type = type_element(m, type);
    return type;
}

// common.c

// For a message: the name that the variable has in the source, or else what it is bound to.
const char *hn_variable_label(Module *m, Ref variable);
// Fails as HONE_ERROR_INVALID, with the file and line of `culprit` if they are known.
_Noreturn void hn_refuse(Module *m, Ref culprit, const char *subject, const char *complaint);

Ref hn_add_global_variable(Module *m, uint32_t storage_class, Ref type);
// Takes out of the module each global variable that no code uses and for which `may_go` holds.
void hn_drop_unused_variables(Optimizer *o, bool (*may_go)(const Optimizer *o, Ref variable));
// Gives a global variable another type, and the chains that start at it must fit that.
void hn_retype_variable(Module *m, Ref variable, Ref type);

// If `value` is a load from the storage class, or a member of one: a pointer to it, made at the cursor.
// Otherwise NO_REF.
Ref hn_pointer_to_loaded(Module *m, Ref value, uint32_t storage_class);

// If `ref` is an EXIT or ARM that gives values to phis inside a function: their label. The cursor is then
// where such values can be computed. Otherwise NO_REF.
Ref hn_enter_edge(Module *m, Ref ref);
Ref hn_phi_label(const Module *m, Ref phi);

// Asks for the loops to be unrolled that `value` varies with. Returns whether any was not asked before.
bool hn_unroll_to_fix(Module *m, Ref value);

// descriptors.c

// The first two change something until there is no more to do, and the optimiser runs between.
extern const Pass hn_narrow_descriptor_loads_pass, hn_fix_descriptor_indices_pass;
extern const Pass hn_split_descriptors_pass, hn_flatten_descriptor_arrays_pass;

// interpolation.c
extern const Pass hn_fix_interpolation_pass;

OPERAND(interpolant_of, INTERPOLANT, EXT_INST_OPERANDS);

static inline bool is_interpolation(const Module *m, const Inst *inst) {
    return inst->op == SpvOpExtInst && ir_import_kind(m, ext_inst_set(inst)) == IMPORT_GLSL &&
           ext_inst_number(inst) >= GLSLstd450InterpolateAtCentroid &&
           ext_inst_number(inst) <= GLSLstd450InterpolateAtOffset;
}

// marks.c
extern const Pass hn_remove_dont_inline_pass, hn_inline_all_pass, hn_check_inlined_pass;
extern const Pass hn_spread_volatile_pass, hn_fix_ext_inst_opcodes_pass;

// precision.c
extern const Pass hn_relax_floats_pass, hn_relaxed_to_half_pass;

// stages.c
extern const Pass hn_drop_output_stores_pass, hn_drop_outputs_pass, hn_trim_inputs_pass;
void hn_find_stage_inputs(Module *m, hone_stage_inputs *inputs);

#endif
