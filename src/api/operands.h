// What the files of the public API share to look at a caller's instructions, and names for the operands that
// only they read.
#ifndef HONE_API_OPERANDS_H
#define HONE_API_OPERANDS_H

#include "ir/control.h"
#include "ir/interface.h"

// Whether `ref` names an instruction at all. Any number may come from a caller.
static inline bool is_instruction(const Module *m, Ref ref) {
    return m && ref != NO_REF && ref < m->inst_count;
}

// An OpTypeImage, and the one of an OpTypeSampledImage.
OPERAND(image_texel_type, IMAGE_TEXEL_TYPE, 0);
enum { IMAGE_DIM, IMAGE_DEPTH, IMAGE_ARRAYED, IMAGE_MULTISAMPLED, IMAGE_USE, IMAGE_FORMAT };
enum { USE_SAMPLED = 1, USE_STORAGE = 2 };
OPERAND(combined_image_type, COMBINED_IMAGE_TYPE, 0);

// A mode's own operands follow its function, if they are constants, or else its kind.
enum { MODE_CONSTANTS = MODE_FUNCTION + 1, MODE_NUMBERS = MODE_KIND + 1 };

static inline bool op_is_mode(unsigned op) {
    return op == SpvOpExecutionMode || op == SpvOpExecutionModeId;
}

static inline uint32_t *mode_numbers(const Inst *mode) {
    return inst_literals(mode) + MODE_NUMBERS;
}

// The OpTypeImage of an OpTypeSampledImage, or else the type itself.
static inline Ref type_without_sampler(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypeSampledImage ? combined_image_type(ir_at(m, type)) : type;
}

static inline bool type_is_array(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypeArray || ir_op(m, type) == SpvOpTypeRuntimeArray;
}

static inline Ref type_without_arrays(const Module *m, Ref type) {
    while (type_is_array(m, type))
        type = type_element(m, type);
    return type;
}

#endif
