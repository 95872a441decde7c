// hone: from a shader to what a back end can select instructions for.
//
// A back end lowers a module as far as its machine needs, runs passes of its own, asks which values are
// divergent, leaves SSA, and then walks the result with <hone/ir.h>. After an error from a call that changes
// it, a module can only be freed.
#ifndef HONE_BACKEND_H
#define HONE_BACKEND_H

#include <hone/builder.h>

#ifdef __cplusplus
extern "C" {
#endif

// Lowering

enum {
    HONE_LOWER_CALLS = 1 << 0,             // inline every call
    HONE_LOWER_INTERFACE = 1 << 1,         // inputs and outputs, to accesses at locations and built-ins
    HONE_LOWER_BUFFERS = 1 << 2,           // buffers, descriptors and shared memory, to accesses at offsets
    HONE_LOWER_LOCALS = 1 << 3,            // the variables that cannot be values, to scratch memory
    HONE_LOWER_SCALARS = 1 << 4,           // vectors, matrices, arrays and structs, to their scalars
    HONE_LOWER_OPERATIONS = 1 << 5,        // all arithmetic, to the basic opcodes that the manual lists
    HONE_LOWER_CONSTANT_DIVISION = 1 << 6, // integer division by a constant of up to 32 bits, to products
    HONE_LOWER_DIVISION = 1 << 7,          // all integer division
    HONE_LOWER_INT64 = 1 << 8,             // 64-bit integers, to pairs; it implies HONE_LOWER_SCALARS
    HONE_LOWER_ALL = (1 << 9) - 1
};

// Freezes the specialisation constants, optimises, lowers, runs the passes of the options' rules, and cleans
// up. `kept` names opcodes that the machine has, or that those rules lower, joined by commas. It may be NULL.
// HONE_LOWER_INT64 overrides it.
HONE_API hone_status hone_module_lower(hone_module *module, uint32_t lowerings, const char *kept,
                                       const hone_options *options, hone_message *message);

// Folds constants, merges equal values and removes dead code. It applies no rule, so it undoes no lowering.
HONE_API hone_status hone_module_clean_up(hone_module *module, hone_message *message);

// The intrinsics that lowering makes, as hone_opcode gives them. Each starts with the operands `element` and
// `offset` of hone_access.
enum {
    HONE_LOAD = 0x10000,
    HONE_STORE = 0x10001,       // then the value
    HONE_ATOMIC = 0x10002,      // then the operands that follow the pointer in its SPIR-V instruction
    HONE_INTERPOLATE = 0x10003, // the same
    HONE_BUFFER_SIZE = 0x10004, // in bytes, of the whole binding
    HONE_FIRST_OWN_INTRINSIC = 0x20000
};

// An access's qualifiers, from the decorations of these names.
enum {
    HONE_ACCESS_VOLATILE = 1 << 0, // or Coherent, or ordered by a memory operand
    HONE_ACCESS_FLAT = 1 << 1,
    HONE_ACCESS_NO_PERSPECTIVE = 1 << 2,
    HONE_ACCESS_CENTROID = 1 << 3,
    HONE_ACCESS_SAMPLE = 1 << 4,
    HONE_ACCESS_PATCH = 1 << 5,
    HONE_ACCESS_PER_PRIMITIVE = 1 << 6,
    HONE_ACCESS_PER_VERTEX = 1 << 7,
    HONE_ACCESS_SECOND_SOURCE = 1 << 8 // Index 1
};

// A number that the access does not have is HONE_NONE.
typedef struct hone_access {
    hone_storage
        storage; // HONE_STORAGE_FUNCTION is scratch memory; any storage buffer is HONE_STORAGE_BUFFER
    uint32_t set, binding, location, builtin;
    uint32_t qualifiers;
    uint32_t operation; // an atomic's SPIR-V opcode, or an interpolation's number in GLSL.std.450
    // Both are 32-bit integers. The element is an index in an array of descriptors or of vertices, or the
    // high half of an address. The offset is in bytes, of which a location has 16.
    hone_value element, offset;
} hone_access;

// All zeros for anything but those intrinsics.
HONE_API hone_access hone_access_of(const hone_module *module, hone_value inst);

// The bytes that lowering has laid out in HONE_STORAGE_FUNCTION or HONE_STORAGE_WORKGROUP.
HONE_API uint32_t hone_memory_size(const hone_module *module, hone_storage storage);

// A pass of your own

// What the passes may do with an intrinsic.
typedef enum hone_effect {
    HONE_EFFECT_ANY = 0,      // nothing: it may read or write any memory
    HONE_EFFECT_PURE = 1,     // merge it with an equal one, remove it, or run it where it was not
    HONE_EFFECT_ANCHORED = 2, // merge it with an equal one that has already run, or remove it
    HONE_EFFECT_READS = 3     // only remove it: it depends on memory, or on which invocations are active
} hone_effect;

// Whether its result may differ within a subgroup.
typedef enum hone_divergence {
    HONE_DIVERGES_ALWAYS = 0,
    HONE_DIVERGES_WITH_OPERANDS = 1,
    HONE_DIVERGES_NEVER = 2
} hone_divergence;

typedef struct hone_intrinsic_info {
    const char *name;
    uint32_t opcode; // any from HONE_FIRST_OWN_INTRINSIC on
    hone_effect effect;
    hone_divergence divergence;
} hone_intrinsic_info;

// An instruction of HONE_KIND_INTRINSIC. `type` is 0 if it has no result. A module that holds one can be
// optimised and printed, but not written.
HONE_API hone_value hone_intrinsic(hone_builder *b, const hone_intrinsic_info *info, hone_type type,
                                   const hone_value *operands, size_t operand_count, const uint32_t *literals,
                                   size_t literal_count);

// Operand `index` of `user`.
typedef struct hone_use {
    hone_value user;
    uint32_t index;
} hone_use;

// Each use of `value` in a function, in no order. The array lasts until this is next called.
HONE_API const hone_use *hone_uses_of(hone_builder *b, hone_value value, size_t *count);

// `value` must have the operand's type, but for an integer's sign.
HONE_API void hone_set_operand(hone_builder *b, hone_value inst, size_t index, hone_value value);

// Calls `visit` for each instruction that the functions have at the start, in order. The builder's cursor is
// then before the instruction, or as soon after it as code can stand, and its flags are the instruction's.
// `changed`, if it is not NULL, tells whether any call returned other than 0.
HONE_API hone_status hone_module_visit(hone_module *module,
                                       int (*visit)(hone_builder *b, hone_value inst, void *user), void *user,
                                       int *changed, hone_message *message);

// Registers

// Fills `out` with a byte for each hone_value: 0 if the invocations of a subgroup that compute it together
// surely agree on it, and otherwise 1. It holds of the same values after hone_module_leave_ssa.
HONE_API hone_status hone_find_divergence(const hone_module *module, hone_buffer *out, hone_message *message);

// The intrinsics that take the phis' place.
enum {
    HONE_REGISTER = 0x10005, // declares one at the start of the function; as an operand, it is read
    HONE_MOVE = 0x10006      // its operands are the register and the value
};

// Turns each phi into a register, under the same hone_value, and each jump's operands into moves, which run
// one after another. A function's parameters and result stay phis. Afterwards the module can only be read.
HONE_API hone_status hone_module_leave_ssa(hone_module *module, hone_message *message);

#ifdef __cplusplus
}
#endif

#endif
