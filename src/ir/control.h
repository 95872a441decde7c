// Control flow. A function is one linked list of instructions, in which constructs nest like brackets:
//
//     head   (ARM phis... code... terminator)+   END phis...
//
// The head is OP_IF (two arms), OP_SWITCH, OP_LOOP, OP_BLOCK or the OpFunction itself (one arm each). ARM and
// END are labels. A label's phis take the ARM's own operands when it is entered from the head, and an EXIT's
// operands when that jumps to it. A function's parameters are its ARM's phis, and its result its END's.
//
// An EXIT ends an arm, and jumps to one of:
//  - the END of any enclosing switch, loop, block or function (a break or a return);
//  - the END of the if that the arm belongs to;
//  - the next ARM of the switch that the arm belongs to (a fallthrough);
//  - the arm's own ARM, in a loop. That is the only way to repeat: `continue` leaves a block in the body.
//
// Scope is lexical: a value is visible in the rest of its arm, and leaves only as an EXIT's operand. Local
// variables come first in the function. Invocations reconverge at every END.
#ifndef HONE_IR_CONTROL_H
#define HONE_IR_CONTROL_H

#include "ir/ir.h"

enum { MAX_NESTING = 1023 }; // SPIR-V's own limit

// Literals of a head. An if's one operand is its condition, a switch's its selector, a function's its type.
enum { HEAD_END, HEAD_CONTROL, HEAD_PARAMETERS };
// Literals of a label. A switch's arm goes on with whether it is the default, then two words for each value.
enum { LABEL_HEAD, LABEL_NEXT, ARM_IS_DEFAULT, ARM_VALUES };

static inline bool op_is_head(unsigned op) {
    return op >= OP_IF && op <= OP_BLOCK;
}

static inline bool op_is_label(unsigned op) {
    return op == OP_ARM || op == OP_END;
}

static inline bool op_is_control(unsigned op) {
    return op >= OP_IF && op <= OP_EXIT;
}

static inline Ref head_end(const Module *m, Ref head) {
    return ir_literals(m, head)[HEAD_END];
}

static inline uint32_t head_control(const Module *m, Ref head) {
    return ir_literals(m, head)[HEAD_CONTROL];
}

static inline Ref label_head(const Module *m, Ref label) {
    return ir_literals(m, label)[LABEL_HEAD];
}

// The ARM or END that follows an arm.
static inline Ref arm_next(const Module *m, Ref arm) {
    return ir_literals(m, arm)[LABEL_NEXT];
}

static inline Ref arm_terminator(const Module *m, Ref arm) {
    return ir_prev(m, arm_next(m, arm));
}

static inline Ref exit_target(const Module *m, Ref exit) {
    return ir_literals(m, exit)[0];
}

static inline bool is_exit_to(const Module *m, Ref ref, Ref label) {
    return ir_op(m, ref) == OP_EXIT && exit_target(m, ref) == label;
}

static inline Ref after_phis(const Module *m, Ref label) {
    Ref ref = ir_next(m, label);
    while (ir_op(m, ref) == OP_PHI)
        ref = ir_next(m, ref);
    return ref;
}

// `ref`, or the first instruction after it that is not debug information.
static inline Ref skip_debug(const Module *m, Ref ref) {
    while (op_is_debug(ir_op(m, ref)))
        ref = ir_next(m, ref);
    return ref;
}

static inline bool arm_is_empty(const Module *m, Ref arm) {
    return skip_debug(m, ir_next(m, arm)) == arm_terminator(m, arm);
}

#define FOR_EACH_ARM(m, arm, head)                                                                           \
    for (Ref arm = ir_next(m, head); ir_op(m, arm) == OP_ARM; (arm) = arm_next(m, arm))

// The body may remove or replace `phi`.
#define FOR_EACH_PHI(m, phi, label)                                                                          \
    for (Ref phi = ir_next(m, label), phi##_next = ir_next(m, phi); ir_op(m, phi) == OP_PHI;                 \
         (phi) = phi##_next, phi##_next = ir_next(m, phi))

// A head and its END, at the cursor, as yet with no arm. `operand` is NO_REF for a loop or block.
Ref hn_ir_construct(Module *m, unsigned op, Ref operand);
// A function with one arm, in which the parameters are, but no terminator yet. It is added to `functions`.
Ref hn_ir_function(Module *m, Ref function_type);
// The same for an instruction that is already referred to, but without adding it.
void hn_ir_give_body(Module *m, Ref function, Ref function_type);
// Adds an arm after `previous`, which is the head or its last arm; the cursor is left in the new one.
Ref hn_ir_arm(Module *m, Ref previous, size_t extra_literals);
Ref hn_ir_exit(Module *m, Ref label, const Ref *args, size_t arg_count);
// Adds a phi before `position`, which follows a label or one of its phis.
Ref hn_ir_phi(Module *m, Ref position, Ref type);
// Adds a variable of the Function storage class.
Ref hn_ir_local(Module *m, Ref function, Ref type);

// `if (condition == when) exit label(args)`, at the cursor.
void hn_ir_guard(Module *m, Ref condition, bool when, Ref label, const Ref *args, size_t arg_count);
// The EXIT of such an if, or NO_REF if `head` is anything else.
Ref hn_guard_exit(const Module *m, Ref head);

// Turns the arm's construct into a block that holds only that arm, and any that it falls to.
void hn_ir_keep_only_arm(Module *m, Ref arm);
// Replaces a label's phis by the operands of `edge`, an ARM or an EXIT.
void hn_ir_replace_phis(Module *m, Ref label, Ref edge);

// Copies the instructions from `first` to `last`, in which constructs are whole, to the cursor. Each
// original's `copy` slot names its copy until hn_ir_forget_copies; references are mapped through those slots,
// so the caller may set them for values from outside too.
void hn_ir_clone(Module *m, Ref first, Ref last);
void hn_ir_forget_copies(Module *m, Ref first, Ref last);

static inline Ref ir_copy_of(const Module *m, Ref ref) {
    return m->slots[ref].copy ? m->slots[ref].copy : ref;
}

#endif
