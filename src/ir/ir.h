// The IR, as most code needs it. Control flow is in ir/control.h, and what is known of SPIR-V's instructions
// in ir/grammar.h.
#ifndef HONE_IR_IR_H
#define HONE_IR_IR_H

#include "ir/annotations.h" // names and decorations
#include "ir/edit.h"        // making, moving and replacing instructions
#include "ir/module.h"      // a module and its instructions
#include "ir/operands.h"    // the operands of each kind of instruction, by name
#include "ir/types.h"       // types and constants

// check.c: NULL if the instruction's operands and type fit its opcode, or else what is wrong.
const char *hn_ir_check(const Module *m, Ref ref);
bool hn_alu_fits(const Module *m, const OpInfo *info, Ref type, const Ref *sources);

// validate.c: fails with HONE_ERROR_INTERNAL, naming `after`, if the function breaks an invariant.
void hn_ir_validate(Module *m, Ref function, const char *after);

#endif
