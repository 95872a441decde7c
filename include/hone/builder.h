// hone: make a shader from nothing, or change one.
//
// A builder puts new instructions at its cursor. The first error sticks: from then on each call does nothing
// and returns 0, so check only hone_builder_finish. While a module has a builder it may be walked, but not
// optimised or written. What the builder accepts is written as valid SPIR-V for Vulkan, with the capabilities
// and extensions that it needs.
#ifndef HONE_BUILDER_H
#define HONE_BUILDER_H

#include <hone/reflect.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hone_builder hone_builder;

// A module with an empty entry point, "main", in SPIR-V 1.3 (Vulkan 1.1), or 1.4 for the mesh and ray stages.
// It takes the options' allocator and rules.
HONE_API hone_status hone_module_create(hone_stage stage, const hone_options *options, hone_module **module,
                                        hone_message *message);

// The cursor starts at the end of the first entry point. NULL if there is no memory, or no module; that too
// is an error that sticks.
HONE_API hone_builder *hone_builder_create(hone_module *module);

// Checks what only the whole can show, such as scopes, frees the builder, and returns the first error.
// After an error the module can only be freed.
HONE_API hone_status hone_builder_finish(hone_builder *b, hone_message *message);

// The flags of <hone/ir.h> for the ALU instructions that follow. At first they are HONE_FAST_FLOAT, as far as
// the module grants it. A pass that replaces an instruction should give it that instruction's.
HONE_API void hone_set_flags(hone_builder *b, uint32_t flags);

// Gives the entry point an execution mode, in place of any that says otherwise. A mode that decides the
// length of an input or output must come before it.
HONE_API void hone_set_mode(hone_builder *b, hone_mode mode, const uint32_t *operands, size_t count);
// It is 1, 1, 1 until this is called.
HONE_API void hone_set_workgroup_size(hone_builder *b, uint32_t x, uint32_t y, uint32_t z);

// These take a value, a function or a type. `member` is a struct member's index, or -1. A member is decorated
// with its layout (an offset, or row-major order), before the struct is put in a block.
HONE_API void hone_set_name(hone_builder *b, hone_value target, int member, const char *name);
HONE_API void hone_decorate(hone_builder *b, hone_value target, int member, hone_decoration_name decoration,
                            const uint32_t *operands, size_t count);

// The cursor. An `arm` is an ARM, or a head for its first arm; its end is just before its terminator.

HONE_API void hone_cursor_before(hone_builder *b, hone_value inst);
HONE_API void hone_cursor_after(hone_builder *b, hone_value inst); // of a head: after the whole construct
HONE_API void hone_cursor_at_start(hone_builder *b, hone_value arm);
HONE_API void hone_cursor_at_end(hone_builder *b, hone_value arm);

// Removes `inst`, and gives its users `value`, which must not depend on it. An instruction with no result
// takes a `value` of 0.
HONE_API void hone_replace(hone_builder *b, hone_value inst, hone_value value);

// Takes `inst` from where it is, and puts it at the cursor.
HONE_API void hone_move(hone_builder *b, hone_value inst);

// Types. A vector has 2, 3, 4, 5, 8 or 16 components; one in a matrix, a block or an interface, at most 4.

HONE_API hone_type hone_numeric_type(hone_builder *b, hone_base base, uint32_t bits, uint32_t components);
HONE_API hone_type hone_array_type(hone_builder *b, hone_type element, uint32_t length);
// `length` is a specialisation constant or an immediate; or 0, for an array as long as its buffer or binding.
HONE_API hone_type hone_array_type_of(hone_builder *b, hone_type element, hone_value length);
HONE_API hone_type hone_matrix_type(hone_builder *b, hone_type column, uint32_t columns);
// A new type at each call.
HONE_API hone_type hone_struct_type(hone_builder *b, const hone_type *members, size_t count);

// A uniform block that is not std140, and any block that is scalar, needs that feature of the device.
typedef enum hone_layout { HONE_STD140 = 0, HONE_STD430 = 1, HONE_SCALAR = 2 } hone_layout;

// A struct, laid out as a buffer's block. Wherever a type is wanted, a value of the same type in another
// layout will do.
HONE_API hone_type hone_block_type(hone_builder *b, hone_type structure, hone_layout layout);

// `texel` is the type of a component: 32-bit, or a 64-bit integer. `traits` are those of <hone/reflect.h>.
// Only a storage image has a format, and it need not.
HONE_API hone_type hone_image_type(hone_builder *b, hone_type texel, hone_dimension dimension,
                                   uint32_t traits, hone_image_format format);
// HONE_TYPE_SAMPLER or HONE_TYPE_ACCELERATION_STRUCTURE.
HONE_API hone_type hone_opaque_type(hone_builder *b, hone_type_kind kind);
// For a function's parameter.
HONE_API hone_type hone_pointer_type(hone_builder *b, hone_storage storage, hone_type type);

// Values.

HONE_API hone_value hone_imm_bool(hone_builder *b, int value);
HONE_API hone_value hone_imm_int(hone_builder *b, uint32_t bits, int64_t value);
HONE_API hone_value hone_imm_uint(hone_builder *b, uint32_t bits, uint64_t value);
HONE_API hone_value hone_imm_float(hone_builder *b, uint32_t bits, double value);
// A scalar or vector, from the bits of each component.
HONE_API hone_value hone_imm(hone_builder *b, hone_type type, const uint64_t *components);
HONE_API hone_value hone_imm_floats(hone_builder *b, uint32_t bits, const double *components, size_t count);
// Its type and default are those of `initial`, a scalar immediate.
HONE_API hone_value hone_spec_constant(hone_builder *b, uint32_t id, hone_value initial);

// A struct, array, matrix or vector, from each of its parts. It is a constant if they all are. With no parts,
// it is the zero of any type.
HONE_API hone_value hone_construct(hone_builder *b, hone_type type, const hone_value *parts, size_t count);
// Joins scalars and vectors.
HONE_API hone_value hone_vector(hone_builder *b, const hone_value *parts, size_t count);
// A vector's component, or a part of a struct, array or matrix.
HONE_API hone_value hone_channel(hone_builder *b, hone_value vector, uint32_t index);
// Components are named x, y, z, w, and then e to p.
HONE_API hone_value hone_swizzle(hone_builder *b, hone_value vector, const char *components);
// The same by number. NULL picks the first `count`.
HONE_API hone_value hone_shuffle(hone_builder *b, hone_value vector, const uint32_t *components,
                                 size_t count);
// The same bits in each component, as another kind of number.
HONE_API hone_value hone_bitcast(hone_builder *b, hone_value value, hone_base base);

// Any opcode, by its number from hone_find_opcode. Each built-in one also has a function of its own, such as
// hone_fadd(b, x, y). The width and length come from the sources, and a scalar is repeated to fit. Integers
// may have either sign.
HONE_API hone_value hone_alu(hone_builder *b, uint32_t opcode, const hone_value *sources, size_t count);

// An instruction of SPIR-V or GLSL.std.450 that is not an ALU opcode, by its name there: "OpAtomicIAdd",
// "OpGroupNonUniformBallot", "OpMatrixTimesVector", "Refract". The operands are the specification's, in its
// order, with an immediate for each literal. The result's type follows from them.
HONE_API hone_value hone_instruction(hone_builder *b, const char *name, const hone_value *operands,
                                     size_t count);
// The same in the form that <hone/ir.h> shows, for SPIR-V's own. `type` is the result's; it may be 0 if that
// follows from the operands.
HONE_API hone_value hone_spirv(hone_builder *b, uint32_t opcode, hone_type type, const hone_value *operands,
                               size_t operand_count, const uint32_t *literals, size_t literal_count);

// Control flow. hone_if, hone_loop and hone_switch return the construct's head. The first two leave the
// cursor inside.

HONE_API hone_value hone_if(hone_builder *b, hone_value condition);
HONE_API void hone_else(hone_builder *b, hone_value if_head);
HONE_API hone_value hone_loop(hone_builder *b);
HONE_API hone_value hone_switch(hone_builder *b, hone_value selector);
// Adds the arm for these values, or the default if there are none, and puts the cursor in it. An arm that
// runs to its end leaves the switch, unless the next one `is_fallen_into`.
HONE_API void hone_case(hone_builder *b, hone_value switch_head, const int64_t *values, size_t count,
                        int is_fallen_into);
// Puts the cursor after the construct.
HONE_API void hone_end(hone_builder *b, hone_value head);
// A value for after the if, chosen by the arm that ran. That of an arm which jumps away may be 0.
HONE_API hone_value hone_phi(hone_builder *b, hone_value if_head, hone_value if_true, hone_value if_false);

// A jump ends its arm, so the cursor must be at the end of one, and must be moved before more is built.
HONE_API void hone_break(hone_builder *b, hone_value head); // of a loop or a switch
HONE_API void hone_continue(hone_builder *b, hone_value loop_head);
HONE_API void hone_return(hone_builder *b);
HONE_API void hone_return_value(hone_builder *b, hone_value value);
HONE_API void hone_discard(hone_builder *b);

// Functions. They may be defined in any order, and none may call itself.

// Adds a function and puts the cursor in it. `result` is 0 if it returns nothing.
HONE_API hone_value hone_define_function(hone_builder *b, hone_type result, const hone_type *parameters,
                                         size_t count);
HONE_API hone_value hone_parameter(hone_builder *b, hone_value function, uint32_t index);
// An argument that is a pointer must be a whole variable or parameter, or an image or sampler.
HONE_API hone_value hone_call(hone_builder *b, hone_value function, const hone_value *arguments,
                              size_t count);

// Memory. Each of these declares a variable, and returns a pointer that is visible in the whole function.

// One that needs no location or binding. Push constants and a shader record are blocks.
HONE_API hone_value hone_variable(hone_builder *b, hone_storage storage, hone_type type);
// A block, image, sampler or acceleration structure, or an array of them.
HONE_API hone_value hone_resource(hone_builder *b, hone_storage storage, uint32_t set, uint32_t binding,
                                  hone_type type);
// Where a stage has one for each vertex or primitive, `type` is the array of them.
HONE_API hone_value hone_input(hone_builder *b, uint32_t location, hone_type type);
HONE_API hone_value hone_output(hone_builder *b, uint32_t location, hone_type type);
// `storage` is HONE_STORAGE_INPUT or HONE_STORAGE_OUTPUT, and `length` the number of clip or cull distances,
// or 0. Asking again gives the same variable.
HONE_API hone_value hone_builtin_variable(hone_builder *b, hone_storage storage, hone_builtin_name name,
                                          uint32_t length);

// Short forms of those.

HONE_API hone_value hone_local(hone_builder *b, hone_type type);
HONE_API hone_value hone_shared(hone_builder *b, hone_type type);
// An array as long as the buffer, in std430 layout.
HONE_API hone_value hone_storage_buffer(hone_builder *b, uint32_t set, uint32_t binding, hone_type element);
// Blocks, in std140 and in std430 layout.
HONE_API hone_value hone_uniform_buffer(hone_builder *b, uint32_t set, uint32_t binding,
                                        const hone_type *members, size_t count);
HONE_API hone_value hone_push_constants(hone_builder *b, const hone_type *members, size_t count);
// The output of that name if the stage has one, and otherwise the input.
HONE_API hone_value hone_builtin(hone_builder *b, hone_builtin_name name);

// A pointer to an element, component or member. A member's index must be an immediate.
HONE_API hone_value hone_element(hone_builder *b, hone_value pointer, hone_value index);
HONE_API hone_value hone_load(hone_builder *b, hone_value pointer);
HONE_API void hone_store(hone_builder *b, hone_value pointer, hone_value value);

// Images. A texel has four components, and a comparison's result one.

typedef enum hone_image_action {
    HONE_IMAGE_SAMPLE = 0, // with no level or gradients, a fragment shader finds the level for itself
    HONE_IMAGE_GATHER = 1,
    HONE_IMAGE_LOAD = 2, // with no sampler, from any kind of image
    HONE_IMAGE_STORE = 3,
    HONE_IMAGE_TEXEL_POINTER = 4, // for atomics
    HONE_IMAGE_QUERY_SIZE = 5,
    HONE_IMAGE_QUERY_LEVELS = 6,
    HONE_IMAGE_QUERY_SAMPLES = 7,
    HONE_IMAGE_QUERY_LOD = 8,
    // These give a struct: a code for OpImageSparseTexelsResident, and the texel.
    HONE_IMAGE_SPARSE_SAMPLE = 9,
    HONE_IMAGE_SPARSE_GATHER = 10,
    HONE_IMAGE_SPARSE_LOAD = 11
} hone_image_action;

typedef enum hone_image_role {
    HONE_ROLE_POSITION = 0,  // with the layer last; floats if there is a sampler, and otherwise integers
    HONE_ROLE_SAMPLER = 1,   // a pointer, for an image that is not combined with one
    HONE_ROLE_TEXEL = 2,     // to store
    HONE_ROLE_REFERENCE = 3, // the depth to compare with
    HONE_ROLE_COMPONENT = 4, // to gather
    HONE_ROLE_PROJECTOR = 5, // that the position is divided by
    HONE_ROLE_BIAS = 6,
    HONE_ROLE_LEVEL = 7,
    HONE_ROLE_GRADIENT_X = 8,
    HONE_ROLE_GRADIENT_Y = 9,
    HONE_ROLE_OFFSET = 10, // a constant; to gather, any value, or a constant array of four
    HONE_ROLE_SAMPLE = 11, // of a multisampled image
    HONE_ROLE_MIN_LEVEL = 12
} hone_image_role;

typedef struct hone_image_source {
    hone_image_role role;
    hone_value value;
} hone_image_source;

// `image` is a pointer to one. The sources may come in any order.
HONE_API hone_value hone_image(hone_builder *b, hone_image_action action, hone_value image,
                               const hone_image_source *sources, size_t count);

// Short forms, for the usual images.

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
