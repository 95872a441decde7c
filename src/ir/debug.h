// Source-level debug information. hone reads three sets of it, which number their instructions alike:
// NonSemantic.Shader.DebugInfo.100, and the older OpenCL.DebugInfo.100 and DebugInfo. The older ones give
// lines and flags as literals. The reader makes those constants and the writer turns them back, so that
// passes see one form.
//
// A DebugDeclare or DebugValue is called a note here. A note keeps nothing alive, and it must never be left
// to show a variable's old value: where the new one is gone, the note says that the value is undefined.
#ifndef HONE_IR_DEBUG_H
#define HONE_IR_DEBUG_H

#include "ir/ir.h"

typedef enum DebugNumber {
    DEBUG_INFO_NONE = 0,
    DEBUG_SCOPE = 23,
    DEBUG_NO_SCOPE = 24,
    DEBUG_INLINED_AT = 25,
    DEBUG_DECLARE = 28,
    DEBUG_VALUE = 29,
    DEBUG_FUNCTION_DEFINITION = 101,
    DEBUG_LINE = 103,
    DEBUG_NO_LINE = 104,
} DebugNumber;

// A note's subject is the variable that holds the source's variable, or the value that it has. After an
// expression come the indices of the member that it is about.
OPERAND(note_subject, NOTE_SUBJECT, 2);
enum { NOTE_INDICES = 4 };

static inline DebugSet debug_set_of(const Module *m, const Inst *inst) {
    return ir_at(m, ext_inst_set(inst))->debug_set;
}

// Whether `inst` is an instruction of a debug set, other than a note or a function's definition.
bool hn_is_debug_declaration(const Module *m, const Inst *inst);

// Whether hone knows which of the instruction's operands are literals.
bool hn_debug_layout_is_known(DebugSet set, uint32_t number);
// `operand` counts from 0, after the number.
bool hn_debug_operand_is_literal(DebugSet set, uint32_t number, unsigned operand);

// Adds a DebugValue at the cursor, which gives `value` to the variable of another note.
Ref hn_debug_describe(Module *m, Ref note, Ref value);
// Makes the note one about a member of what it was about.
void hn_debug_add_index(Module *m, Ref note, uint32_t index);
// Makes a DebugValue say that the value is undefined.
void hn_debug_lose_value(Module *m, Ref note);
// For a note in code that will no longer run as it did: takes it out and, if it gave the variable a value,
// says before `position` that the value is undefined.
void hn_debug_retract(Module *m, Ref note, Ref position);

#endif
