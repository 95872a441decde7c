// hone: what a module declares: its entry points, variables and types.
//
// These calls only read, so threads may share a module. Given something that is not what they describe, they
// return all zeros. A name is NULL if there is none; it lasts, as values do, until the module is next
// changed.
#ifndef HONE_REFLECT_H
#define HONE_REFLECT_H

#include <hone/enums.h>
#include <hone/ir.h>

#ifdef __cplusplus
extern "C" {
#endif

// hone_literals gives the number of a mode or a capability, and then any operands that are numbers;
// hone_operand gives a mode's function, and then any operands that are constants. The literals of an
// extension are its name, and those of a specialisation constant its default, unless it is a boolean.
typedef enum hone_listing {
    HONE_LIST_ENTRY_POINTS = 0,
    HONE_LIST_MODES = 1,
    HONE_LIST_VARIABLES = 2,      // outside functions
    HONE_LIST_SPEC_CONSTANTS = 3, // that have a SpecId
    HONE_LIST_CAPABILITIES = 4,
    HONE_LIST_EXTENSIONS = 5
} hone_listing;

// Fills `out` with the hone_value of each such declaration, in order, and a 0 that its size does not count.
// `entry` is 0, or one of the entry points: then only its modes are listed, and only the variables that are
// in its interface or that its code refers to.
HONE_API hone_status hone_list(const hone_module *module, hone_listing listing, hone_value entry,
                               hone_buffer *out, hone_message *message);

typedef struct hone_entry_info {
    const char *name;
    hone_stage stage;
    hone_value function;
    // Zeros if it has none. A specialisation constant counts as its default, and an expression of them as 0.
    uint32_t workgroup_size[3];
} hone_entry_info;

HONE_API hone_entry_info hone_entry_info_of(const hone_module *module, hone_value entry);

// A number that the variable does not have is HONE_NONE.
typedef struct hone_variable_info {
    const char *name;
    hone_storage storage;
    hone_type type; // of what it holds
    uint32_t set, binding;
    uint32_t descriptor_type; // the VkDescriptorType that it, or each of its elements, is bound as
    uint32_t location, component;
    uint32_t builtin;
} hone_variable_info;

HONE_API hone_variable_info hone_variable_info_of(const hone_module *module, hone_value variable);

typedef enum hone_type_kind {
    HONE_TYPE_NONE = 0,
    HONE_TYPE_VOID = 1,
    HONE_TYPE_SCALAR = 2,
    HONE_TYPE_VECTOR = 3,
    HONE_TYPE_MATRIX = 4,
    HONE_TYPE_ARRAY = 5,
    HONE_TYPE_RUNTIME_ARRAY = 6,
    HONE_TYPE_STRUCT = 7,
    HONE_TYPE_POINTER = 8,
    HONE_TYPE_IMAGE = 9,
    HONE_TYPE_SAMPLER = 10,
    HONE_TYPE_ACCELERATION_STRUCTURE = 11,
    HONE_TYPE_RAY_QUERY = 12,
    HONE_TYPE_OTHER = 13 // hone_opcode tells which
} hone_type_kind;

// An image's traits.
enum {
    HONE_IMAGE_ARRAYED = 1 << 0,
    HONE_IMAGE_MULTISAMPLED = 1 << 1,
    HONE_IMAGE_DEPTH = 1 << 2,
    HONE_IMAGE_STORAGE = 1 << 3, // it is read and written with no sampler, as subpass data is too
    HONE_IMAGE_COMBINED = 1 << 4 // it comes with its sampler
};

// Sizes, strides and offsets are in bytes, as the module lays the type out. They are 0 where it does not.
typedef struct hone_type_info {
    const char *name;
    hone_type_kind kind;
    // A vector's component, a matrix's column, an array's element, a pointer's target or a texel's component.
    hone_type element;
    uint32_t length; // in components, columns, elements or members; see hone_entry_info for specialised ones
    uint32_t stride; // of an array
    uint64_t size;   // to the end of its last part, where a runtime array has no elements
    hone_storage storage; // of a pointer
    hone_dimension dimension;
    hone_image_format format;
    uint32_t traits;
} hone_type_info;

HONE_API hone_type_info hone_type_info_of(const hone_module *module, hone_type type);

// It is the member, not its type, that says how matrices are laid out.
typedef struct hone_member_info {
    const char *name;
    hone_type type;
    uint32_t offset;
    uint32_t matrix_stride;
    int is_row_major;
    uint64_t size;
    uint32_t location, builtin; // or HONE_NONE
} hone_member_info;

HONE_API hone_member_info hone_member_info_of(const hone_module *module, hone_type structure, uint32_t index);

#ifdef __cplusplus
}
#endif

#endif
