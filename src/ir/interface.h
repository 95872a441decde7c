// What the application and the other stages can see of a module: its entry points, and the variables that are
// more than its own working memory. The reader, the passes and the writer all ask here.
#ifndef HONE_IR_INTERFACE_H
#define HONE_IR_INTERFACE_H

#include "ir/ir.h"

// An OpEntryPoint. Its variables follow the function, and its name the model.
OPERAND(entry_point_function, ENTRY_POINT_FUNCTION, 0);
enum { ENTRY_POINT_VARIABLES = 1 };
LITERAL(entry_point_model, ENTRY_POINT_MODEL, 0);
enum { ENTRY_POINT_NAME = 1 };

static inline const char *entry_point_name(const Inst *entry_point) {
    return (const char *)(inst_literals(entry_point) + ENTRY_POINT_NAME);
}

// An OpExecutionMode or OpExecutionModeId.
OPERAND(mode_function, MODE_FUNCTION, 0);
LITERAL(mode_kind, MODE_KIND, 0);
LITERAL(mode_value, MODE_VALUE, 1); // the first, if it has any

// The entry points, one at a time: `*position` starts at 0, and NO_REF follows the last.
Ref hn_next_entry_point(const Module *m, uint32_t *position);

#define FOR_EACH_ENTRY_POINT(m, entry_point)                                                                 \
    for (uint32_t entry_point##_at = 0, entry_point;                                                         \
         ((entry_point) = hn_next_entry_point(m, &entry_point##_at)) != NO_REF;)

bool hn_has_stage(const Module *m, uint32_t execution_model);

// Whether another module can refer to the function or variable.
static inline bool is_linked(const Module *m, Ref ref) {
    return ir_is_decorated(m, ref, SpvDecorationLinkageAttributes);
}

// Whether the constant is the one that gives the size of a workgroup: no other can be a built-in.
static inline bool is_workgroup_size(const Module *m, Ref constant) {
    return ir_has(m, constant, FLAG_PINNED) && ir_is_decorated(m, constant, SpvDecorationBuiltIn);
}

// Whether declaring the input does something, even if no code reads it.
bool hn_input_has_effect(const Module *m, Ref input);
// Whether a global variable has to be written even if no code uses it.
bool hn_is_interface_variable(const Module *m, Ref variable);
// Whether nothing can write a global variable while the shader runs.
bool hn_is_read_only_variable(const Module *m, Ref variable);

#endif
