// What can be told of a pointer from how it was made.
#ifndef HONE_OPT_POINTERS_H
#define HONE_OPT_POINTERS_H

#include "ir/ir.h"

// The variable, parameter or other pointer that access chains start from.
static inline Ref pointer_root(const Module *m, Ref pointer) {
    while (op_is_chain(ir_op(m, pointer)))
        pointer = ir_arg(m, pointer, 0);
    return pointer;
}

static inline bool is_local_variable(const Module *m, Ref ref) {
    return ir_op(m, ref) == SpvOpVariable && !ir_has(m, ref, FLAG_GLOBAL);
}

// Of a load or store: it must happen exactly as written.
bool hn_is_volatile_access(const Module *m, const Inst *access);

// Makes a chain whose base is a chain start from that one's base instead.
void hn_merge_chain(Module *m, Ref chain);

// Whether the chain's operands from `first` to before `end` are constants that are surely in bounds.
bool hn_chain_is_fixed(const Module *m, Ref chain, unsigned first, unsigned end);

// The type that the chain's indices before `end` lead to; NO_REF if hone cannot see into the types.
Ref hn_chain_type(const Module *m, Ref chain, unsigned end);

// Gives the chain another base, from which its indices but the first `skipped` lead to the same type.
void hn_rebase_chain(Module *m, Ref chain, Ref base, unsigned skipped);

// Pointers in different spaces never overlap.
typedef enum Space {
    SPACE_FUNCTION,
    SPACE_PRIVATE,
    SPACE_OUTPUT,
    SPACE_WORKGROUP,
    SPACE_OTHER,
    SPACE_COUNT
} Space;

// SPACE_COUNT unless it is a typed pointer.
Space hn_space_of(const Module *m, Ref pointer);

// A root, and the indices that follow it.
typedef struct Address {
    Ref root;
    const Ref *indices;
    unsigned count;
} Address;

static inline Address address_of(const Module *m, Ref pointer) {
    const Inst *inst = ir_at(m, pointer);
    return op_is_chain(inst->op) ? (Address){inst->args[0], inst->args + 1, inst->arg_count - 1U}
                                 : (Address){pointer, NULL, 0};
}

// How the memory of a first pointer lies to that of a second.
typedef enum Overlap { APART, MAY_OVERLAP, SAME, CONTAINS, INSIDE } Overlap;

Overlap hn_overlap(const Module *m, Space space, Address a, Address b);

static inline Overlap overlap(const Module *m, Space space, Ref a, Ref b) {
    return a == b ? SAME : hn_overlap(m, space, address_of(m, a), address_of(m, b));
}

#endif
