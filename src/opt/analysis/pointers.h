// What can be told of a pointer from how it was made: which variable it is in, and whether its memory can be
// another's. Passes keep chains merged, so a pointer is usually a variable or one chain from one.
#ifndef HONE_OPT_ANALYSIS_POINTERS_H
#define HONE_OPT_ANALYSIS_POINTERS_H

#include "ir/ir.h"

// The variable, parameter or other pointer that access chains start from.
static inline Ref pointer_root(const Module *m, Ref pointer) {
    while (op_is_chain(ir_op(m, pointer)))
        pointer = chain_base(ir_at(m, pointer));
    return pointer;
}

// The pointer that a load, a store or a chain goes through; NO_REF for any other instruction.
static inline Ref pointer_operand(const Inst *inst) {
    return op_is_access(inst->op) ? access_pointer(inst) : op_is_chain(inst->op) ? chain_base(inst) : NO_REF;
}

static inline void set_pointer_operand(Inst *inst, Ref pointer) {
    inst->args[op_is_chain(inst->op) ? (unsigned)CHAIN_BASE : (unsigned)ACCESS_POINTER] = pointer;
}

static inline bool is_local_variable(const Module *m, Ref ref) {
    return ir_op(m, ref) == SpvOpVariable && !ir_has(m, ref, FLAG_GLOBAL);
}

static inline bool is_variable_in(const Module *m, Ref ref, uint32_t storage_class) {
    return ir_op(m, ref) == SpvOpVariable && variable_storage_class(ir_at(m, ref)) == storage_class;
}

// Of a load or store: it must happen exactly as written.
static inline bool is_volatile_access(const Module *m, const Inst *access) {
    if (access->flags & FLAG_PINNED)
        return true;
    const Inst *root = ir_at(m, pointer_root(m, access_pointer(access)));
    return root->op == SpvOpVariable ? root->flags & FLAG_VOLATILE : m->has_volatile;
}

// The load of an aggregate that the value is, or is another layout of; or NO_REF.
static inline Ref loaded_aggregate(const Module *m, Ref value) {
    if (ir_op(m, value) == SpvOpCopyLogical)
        value = only_source(ir_at(m, value));
    return ir_op(m, value) == SpvOpLoad && type_is_aggregate(m, ir_type(m, value)) ? value : NO_REF;
}

// Makes a chain whose base is a chain start from that one's base instead. The instruction may move.
void hn_merge_chain(Module *m, Ref chain);

// Whether the chain's indices from level `first` to before `end` are constants that are surely in bounds.
bool hn_chain_is_fixed(const Module *m, const Inst *chain, unsigned first, unsigned end);

// The type that the chain's first `depth` indices lead to; NO_REF if hone cannot see into the types.
Ref hn_chain_type(const Module *m, const Inst *chain, unsigned depth);

// Gives the chain another base, from which its indices but the first `skipped` lead to the same type.
void hn_rebase_chain(Module *m, Inst *chain, Ref base, unsigned skipped);

// members.c

// The type of the member that a path of indices leads to; NO_REF unless they are surely in bounds.
Ref hn_type_along(const Module *m, Ref type, const uint32_t *path, unsigned depth);
// How many scalars and vectors a value of the type is made of, up to some thousands.
uint32_t hn_vectors_in(const Module *m, Ref type);
// Makes a chain at the cursor, unless the path is empty.
Ref hn_point_to_member(Module *m, Ref pointer, const uint32_t *path, unsigned depth);
// A load through an address has to state its alignment. These give it what every layout ensures; or what
// follows from that of the load `whole`, if it states one.
void hn_align_as_scalars(Module *m, Ref load);
void hn_align_as_member(Module *m, Ref load, const Inst *whole, const uint32_t *path, unsigned depth);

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
    return op_is_chain(inst->op) ? (Address){chain_base(inst), inst->args + CHAIN_INDICES, chain_depth(inst)}
                                 : (Address){pointer, inst->args, 0};
}

// How the memory of a first pointer lies to that of a second.
typedef enum Overlap { APART, MAY_OVERLAP, SAME, CONTAINS, INSIDE } Overlap;

Overlap hn_overlap(const Module *m, Space space, Address a, Address b);

static inline Overlap overlap(const Module *m, Space space, Ref a, Ref b) {
    return a == b ? SAME : hn_overlap(m, space, address_of(m, a), address_of(m, b));
}

#endif
