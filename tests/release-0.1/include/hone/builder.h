// hone: make a shader from nothing, or change one.
//
// A builder puts new instructions at its cursor. The first error sticks: from then on each call does nothing
// and returns 0, so check only hone_builder_finish. While a module has a builder it may be walked, but not
// optimised or written.
#ifndef HONE_BUILDER_H
#define HONE_BUILDER_H

#include <hone/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hone_builder hone_builder;

typedef enum hone_stage { HONE_STAGE_VERTEX = 0, HONE_STAGE_FRAGMENT = 4, HONE_STAGE_COMPUTE = 5 } hone_stage;

// A module for Vulkan 1.1 with an empty entry point, "main". It takes the options' allocator and rules.
HONE_API hone_status hone_module_create(hone_stage stage, const hone_options *options, hone_module **module,
                                        hone_message *message);

// The cursor starts at the end of the first entry point. NULL if there is no memory, or no module; that too
// is an error that sticks.
HONE_API hone_builder *hone_builder_create(hone_module *module);

// Checks that each value is used only where it is visible, frees the builder, and returns the first error.
// After an error the module can only be freed.
HONE_API hone_status hone_builder_finish(hone_builder *b, hone_message *message);

// The flags of <hone/ir.h> for the ALU instructions that follow. At first they are HONE_FAST_FLOAT, as far as
// the module grants it. A pass that replaces an instruction should give it that instruction's.
HONE_API void hone_set_flags(hone_builder *b, uint32_t flags);

// The cursor. An `arm` is an ARM, or a head for its first arm; its end is just before its terminator.

HONE_API void hone_cursor_before(hone_builder *b, hone_value inst);
HONE_API void hone_cursor_after(hone_builder *b, hone_value inst); // of a head: after the whole construct
HONE_API void hone_cursor_at_start(hone_builder *b, hone_value arm);
HONE_API void hone_cursor_at_end(hone_builder *b, hone_value arm);

// Removes `inst`, and gives its users `value`, which must not depend on it. An instruction with no result
// takes a `value` of 0.
HONE_API void hone_replace(hone_builder *b, hone_value inst, hone_value value);

// Types and values. A vector has 2, 3, 4, 5, 8 or 16 components; one in a buffer or an interface, at most 4.

HONE_API hone_type hone_numeric_type(hone_builder *b, hone_base base, uint32_t bits, uint32_t components);
HONE_API hone_type hone_array_type(hone_builder *b, hone_type element, uint32_t length);

HONE_API hone_value hone_imm_bool(hone_builder *b, int value);
HONE_API hone_value hone_imm_int(hone_builder *b, uint32_t bits, int64_t value);
HONE_API hone_value hone_imm_uint(hone_builder *b, uint32_t bits, uint64_t value);
HONE_API hone_value hone_imm_float(hone_builder *b, uint32_t bits, double value);
// A scalar or vector, from the bits of each component.
HONE_API hone_value hone_imm(hone_builder *b, hone_type type, const uint64_t *components);

// Joins scalars and vectors.
HONE_API hone_value hone_vector(hone_builder *b, const hone_value *parts, size_t count);
HONE_API hone_value hone_channel(hone_builder *b, hone_value vector, uint32_t index);
// Components are named x, y, z, w, and then e to p.
HONE_API hone_value hone_swizzle(hone_builder *b, hone_value vector, const char *components);
// The same bits in each component, as another kind of number.
HONE_API hone_value hone_bitcast(hone_builder *b, hone_value value, hone_base base);

// Any opcode, by its number from hone_find_opcode. Each built-in one also has a function of its own, such as
// hone_fadd(b, x, y). The width and length come from the sources, and a scalar is repeated to fit. Integers
// may have either sign.
HONE_API hone_value hone_alu(hone_builder *b, uint32_t opcode, const hone_value *sources, size_t count);

// Any other instruction that may stand in a block and does not jump, such as an atomic or a barrier. `type`
// is 0 if it has no result. That its operands' types are valid SPIR-V is up to the caller.
HONE_API hone_value hone_spirv(hone_builder *b, uint32_t opcode, hone_type type, const hone_value *operands,
                               size_t operand_count, const uint32_t *literals, size_t literal_count);

// Control flow. hone_if and hone_loop return the construct's head, and leave the cursor inside.

HONE_API hone_value hone_if(hone_builder *b, hone_value condition);
HONE_API void hone_else(hone_builder *b, hone_value if_head);
HONE_API hone_value hone_loop(hone_builder *b);
// Puts the cursor after the construct.
HONE_API void hone_end(hone_builder *b, hone_value head);
// A value for after the if, chosen by the arm that ran. That of an arm which jumps away may be 0.
HONE_API hone_value hone_phi(hone_builder *b, hone_value if_head, hone_value if_true, hone_value if_false);

// A jump ends its arm, so the cursor must be at the end of one, and must be moved before more is built.
HONE_API void hone_break(hone_builder *b, hone_value loop_head);
HONE_API void hone_continue(hone_builder *b, hone_value loop_head);
HONE_API void hone_return(hone_builder *b);
HONE_API void hone_discard(hone_builder *b);

// Memory. Each of these declares a variable, and returns a pointer that is visible in the whole function.

HONE_API hone_value hone_local(hone_builder *b, hone_type type);
HONE_API hone_value hone_shared(hone_builder *b, hone_type type);
HONE_API hone_value hone_input(hone_builder *b, uint32_t location, hone_type type);
HONE_API hone_value hone_output(hone_builder *b, uint32_t location, hone_type type);

// An array of scalars or vectors, as long as the buffer, in std430 layout.
HONE_API hone_value hone_storage_buffer(hone_builder *b, uint32_t set, uint32_t binding, hone_type element);
// Blocks of scalars and vectors, each at the next offset that std140 allows.
HONE_API hone_value hone_uniform_buffer(hone_builder *b, uint32_t set, uint32_t binding,
                                        const hone_type *members, size_t count);
HONE_API hone_value hone_push_constants(hone_builder *b, const hone_type *members, size_t count);

// The numbers are SPIR-V's.
typedef enum hone_builtin_name {
    HONE_POSITION = 0,
    HONE_POINT_SIZE = 1,
    HONE_FRAG_COORD = 15,
    HONE_POINT_COORD = 16,
    HONE_FRONT_FACING = 17,
    HONE_FRAG_DEPTH = 22,
    HONE_NUM_WORKGROUPS = 24,
    HONE_WORKGROUP_ID = 26,
    HONE_LOCAL_INVOCATION_ID = 27,
    HONE_GLOBAL_INVOCATION_ID = 28,
    HONE_LOCAL_INVOCATION_INDEX = 29,
    HONE_VERTEX_INDEX = 42,
    HONE_INSTANCE_INDEX = 43
} hone_builtin_name;

HONE_API hone_value hone_builtin(hone_builder *b, hone_builtin_name name);

// A pointer to an element, component or member. A member's index must be an immediate.
HONE_API hone_value hone_element(hone_builder *b, hone_value pointer, hone_value index);
HONE_API hone_value hone_load(hone_builder *b, hone_value pointer);
HONE_API void hone_store(hone_builder *b, hone_value pointer, hone_value value);

// It is 1, 1, 1 until this is called.
HONE_API void hone_set_workgroup_size(hone_builder *b, uint32_t x, uint32_t y, uint32_t z);

// Images. The numbers are SPIR-V's, and a texel is four 32-bit components.

typedef enum hone_dimension { HONE_2D = 1, HONE_3D = 2, HONE_CUBE = 3 } hone_dimension;

typedef enum hone_image_format {
    HONE_RGBA32F = 1,
    HONE_RGBA16F = 2,
    HONE_R32F = 3,
    HONE_RGBA8 = 4,
    HONE_RGBA32I = 21,
    HONE_R32I = 24,
    HONE_RGBA32UI = 30,
    HONE_R32UI = 33
} hone_image_format;

// A combined image and sampler, of floats.
HONE_API hone_value hone_texture(hone_builder *b, uint32_t set, uint32_t binding, hone_dimension dimension);
// With a `level` of 0, rather than a value, a fragment shader finds the level of detail for itself.
HONE_API hone_value hone_sample(hone_builder *b, hone_value texture, hone_value position, hone_value level);

HONE_API hone_value hone_storage_image(hone_builder *b, uint32_t set, uint32_t binding,
                                       hone_dimension dimension, hone_image_format format);
HONE_API hone_value hone_image_load(hone_builder *b, hone_value image, hone_value position);
HONE_API void hone_image_store(hone_builder *b, hone_value image, hone_value position, hone_value texel);

#include <hone/builder_ops.h>

#ifdef __cplusplus
}
#endif

#endif
