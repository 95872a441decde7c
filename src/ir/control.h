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
#include "ir/notes.h"

enum { MAX_NESTING = 1023 }; // SPIR-V's own limit

OPERAND(if_condition, IF_CONDITION, 0);
OPERAND(switch_selector, SWITCH_SELECTOR, 0);

// Literals of a head. HEAD_CONTROL is SPIR-V's mask of hints, which in a loop may have parameters after it. A
// function has its properties there instead, and what `prune` last saw in it.
enum { HEAD_END, HEAD_CONTROL, HEAD_PARAMETERS, FUNCTION_PROPERTIES = HEAD_PARAMETERS, FUNCTION_CENSUS };
// Literals of a label. A switch's arm goes on with whether it is the default, then two words for each value.
enum { LABEL_HEAD, LABEL_NEXT, ARM_IS_DEFAULT, ARM_VALUES };
enum { EXIT_TARGET };

// What can hold of a function beyond the invariants above. Passes require and ensure these: see opt/pass.h.
typedef enum Property {
    HAS_NO_TEMPORARIES = 1 << 0,
    IS_TIDY = 1 << 1,         // control flow is in the plain form of opt/flow/tidy.c
    IS_COUNTED = 1 << 2,      // each value's `uses` is exact, and no phi is dead
    HAS_NATIVE_OPS = 1 << 3,  // each ALU instruction has a SPIR-V form
    HAS_LEGAL_EXITS = 1 << 4, // each exit is one that SPIR-V allows, and each block is a loop's body
    IS_WRITABLE = 1 << 5,     // operands, indices and loops are as the writer wants, and fit for nothing else
} Property;

static inline unsigned function_properties(const Module *m, Ref function) {
    return ir_literals(m, function)[FUNCTION_PROPERTIES];
}

static inline unsigned case_value_count(const Inst *arm) {
    return (arm->literal_count - (unsigned)ARM_VALUES) / 2;
}

static inline uint64_t case_value(const Inst *arm, unsigned index) {
    const uint32_t *words = inst_literals(arm) + ARM_VALUES + 2 * (size_t)index;
    return words[CONSTANT_LOW_WORD] | (uint64_t)words[CONSTANT_HIGH_WORD] << 32;
}

static inline void set_case_value(Inst *arm, unsigned index, uint64_t value) {
    uint32_t *words = inst_literals(arm) + ARM_VALUES + 2 * (size_t)index;
    words[CONSTANT_LOW_WORD] = (uint32_t)value;
    words[CONSTANT_HIGH_WORD] = (uint32_t)(value >> 32);
}

static inline bool op_is_head(unsigned op) {
    return op >= OP_IF && op <= OP_BLOCK;
}

static inline bool op_is_label(unsigned op) {
    return op == OP_ARM || op == OP_END;
}

static inline bool op_is_control(unsigned op) {
    return op >= OP_IF && op <= OP_EXIT;
}

// What an instruction adds to the number of open constructs.
static inline int depth_change(unsigned op) {
    return op_is_head(op) - (op == OP_END);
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
    return ir_literals(m, exit)[EXIT_TARGET];
}

static inline void set_exit_target(const Module *m, Ref exit, Ref label) {
    ir_literals(m, exit)[EXIT_TARGET] = label;
}

// The head of the construct that the exit leaves, repeats or falls through.
static inline Ref exit_head(const Module *m, Ref exit) {
    return label_head(m, exit_target(m, exit));
}

// The only arm of a loop, a block or a function, and the one that an if takes when its condition holds.
static inline Ref first_arm(const Module *m, Ref head) {
    return ir_next(m, head);
}

static inline Ref else_arm(const Module *m, Ref head) {
    return arm_next(m, first_arm(m, head));
}

static inline Ref condition_of(const Module *m, Ref head) {
    return if_condition(ir_at(m, head));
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

// Where a function's variables start, and where they end.
static inline Ref first_local(const Module *m, Ref function) {
    return after_phis(m, first_arm(m, function));
}

static inline Ref after_locals(const Module *m, Ref function) {
    Ref ref = first_local(m, function);
    while (ir_op(m, ref) == SpvOpVariable)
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

// Of such an if: whether it leaves when its condition holds.
static inline bool guard_leaves_when(const Module *m, Ref head, Ref exit) {
    return ir_next(m, exit) != head_end(m, head);
}

// Drops the operands of an ARM or EXIT for which `is_kept` is false.
void hn_ir_drop_args(Module *m, Ref edge, const bool *is_kept);
// Of an if or a switch whose operand has this value.
Ref hn_arm_taken(const Module *m, Ref head, uint64_t value);
// Turns the arm's construct into a block that holds only that arm, and any that it falls to.
void hn_ir_keep_only_arm(Module *m, Ref arm);
// Replaces a label's phis by the operands of `edge`, an ARM or an EXIT.
void hn_ir_replace_phis(Module *m, Ref label, Ref edge);

// Copies the instructions from `first` to `last`, in which constructs are whole, to the cursor. `copies`
// gains each original's copy. Operands are mapped through it, so it may give values from outside a new
// meaning too.
void hn_ir_clone(Module *m, Ref first, Ref last, RefMap *copies);

#endif
