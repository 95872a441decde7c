// Types and constants. All but structs and arrays are interned, so equal means identical. A scalar constant,
// boolean or not, is an OpConstant with two literals: its bits, zero-extended, low word first. A vector
// constant is always an OpConstantComposite.
#ifndef HONE_IR_TYPES_H
#define HONE_IR_TYPES_H

#include "ir/module.h"
#include "ir/operands.h"

enum { LONGEST_VULKAN_VECTOR = 4 };

// Adds a new instruction to `globals`, after working out a type's shape and flags.
void hn_ir_declare(Module *m, Ref ref);
// Types that could only be stored become plain once the module can compute at their width.
void hn_redescribe_types(Module *m);
// The declaration with these contents, made if need be.
Ref hn_ir_intern(Module *m, unsigned op, Ref type, const Ref *args, size_t arg_count,
                 const uint32_t *literals, size_t literal_count);
// The equal declaration that is already interned, or else `ref`, which is then interned and declared.
Ref hn_ir_intern_made(Module *m, Ref ref);

void hn_ir_reserve_interned(Module *m, size_t count);
// Forgets what is interned and declared, so that the declarations can be changed and added again.
Words hn_ir_take_globals(Module *m);

Ref hn_type_numeric(Module *m, BaseType base, unsigned bits, unsigned components);
Ref hn_type_vector(Module *m, Ref element, uint32_t components);
Ref hn_type_pointer(Module *m, uint32_t storage_class, Ref pointee);
// Whether the capabilities let the module hold constants of this type and compute in it.
bool hn_can_compute_in(const Module *m, BaseType base, unsigned bits);

// Whether a value of the type can be a constant, a phi or a local variable, and be taken apart.
static inline bool type_is_plain(const Module *m, Ref type) {
    return ir_has(m, type, FLAG_PLAIN);
}

// Whether it is or holds an 8- or 16-bit number that the module may load, store and convert, and nothing
// else.
bool hn_type_is_storage_only(const Module *m, Ref type);

static inline bool type_is_pointer(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypePointer;
}

static inline bool type_is_aggregate(const Module *m, Ref type) {
    unsigned op = ir_op(m, type);
    return op == SpvOpTypeArray || op == SpvOpTypeRuntimeArray || op == SpvOpTypeStruct;
}

// Of a vector, a matrix or an array.
static inline Ref type_element(const Module *m, Ref type) {
    return element_type(ir_at(m, type));
}

// The number of members, elements, columns or components; 0 if it has none or a specialisation decides.
uint32_t hn_type_length(const Module *m, Ref type);
// NO_REF if the type is not composite or has no such member.
Ref hn_type_member(const Module *m, Ref type, uint32_t index);
// The same for an access chain's index, which need not be a constant.
Ref hn_type_at_index(const Module *m, Ref type, Ref index);

static inline Ref type_pointee(const Module *m, Ref pointer_type) {
    return pointer_pointee(ir_at(m, pointer_type));
}

static inline uint32_t type_storage_class(const Module *m, Ref pointer_type) {
    return pointer_storage_class(ir_at(m, pointer_type));
}

// The same two, of a pointer rather than its type.
static inline Ref ir_pointee(const Module *m, Ref pointer) {
    return type_pointee(m, ir_type(m, pointer));
}

static inline uint32_t ir_storage_class(const Module *m, Ref pointer) {
    return type_storage_class(m, ir_type(m, pointer));
}

// Whether SPIR-V wants the value made in the block that uses it: an image, sampler or acceleration structure.
static inline bool ir_is_bound_to_block(const Module *m, const Inst *inst) {
    if (inst->op != SpvOpLoad)
        return inst->op == SpvOpSampledImage || (inst->op == SpvOpImage && !(inst->flags & FLAG_PINNED));
    unsigned type = ir_op(m, inst->type);
    if ((type < SpvOpTypeImage || type > SpvOpTypeSampledImage) && type != SpvOpTypeAccelerationStructureKHR)
        return false;
    return ir_storage_class(m, access_pointer(inst)) == SpvStorageClassUniformConstant &&
           !(inst->flags & FLAG_PINNED);
}

Ref hn_const_scalar(Module *m, Ref type, uint64_t bits);
Ref hn_const_uint(Module *m, uint32_t value);
Ref hn_const_bool(Module *m, bool value);
Ref hn_const_from_lanes(Module *m, Ref type, const uint64_t *lanes);
Ref hn_const_null(Module *m, Ref type);
Ref hn_undef(Module *m, Ref type);
// False unless `value` is a scalar or vector whose every component is known.
bool hn_const_lanes(const Module *m, Ref value, uint64_t lanes[MAX_COMPONENTS]);

static inline bool is_scalar_constant(const Module *m, Ref value) {
    return ir_op(m, value) == SpvOpConstant;
}

static inline uint64_t const_bits(const Module *m, Ref scalar_constant) {
    const uint32_t *words = ir_at(m, scalar_constant)->args; // it has no references
    return words[CONSTANT_LOW_WORD] | (uint64_t)words[CONSTANT_HIGH_WORD] << 32;
}

static inline int64_t sign_extended(uint64_t value, unsigned bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return (int64_t)((value ^ sign) - sign);
}

static inline uint64_t width_mask(unsigned bits) {
    return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

static inline bool shape_is_integer(Shape shape) {
    return shape.base == BASE_INT || shape.base == BASE_UINT;
}

#endif
