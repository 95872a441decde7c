// Names for the positions of the operands and literals that the public API reads.
#ifndef HONE_API_OPERANDS_H
#define HONE_API_OPERANDS_H

#include "ir/control.h"

// OpTypeImage's literals.
enum { IMAGE_DIM, IMAGE_DEPTH, IMAGE_ARRAYED, IMAGE_MULTISAMPLED, IMAGE_USE, IMAGE_FORMAT };
enum { USE_SAMPLED = 1, USE_STORAGE = 2 };

enum { ENTRY_FIRST_VARIABLE = 1 };

// Whether `ref` names an instruction at all. Any number may come from a caller.
static inline bool is_instruction(const Module *m, Ref ref) {
    return m && ref != NO_REF && ref < m->inst_count;
}

// Of an OpEntryPoint or an execution mode.
static inline Ref entry_function(const Module *m, Ref entry) {
    return ir_arg(m, entry, 0);
}

static inline uint32_t entry_model(const Module *m, Ref entry) {
    return ir_literals(m, entry)[0];
}

static inline const char *entry_name(const Module *m, Ref entry) {
    return (const char *)(ir_literals(m, entry) + 1);
}

static inline uint32_t mode_number(const Module *m, Ref mode) {
    return ir_literals(m, mode)[0];
}

static inline uint32_t *mode_literals(const Module *m, Ref mode) {
    return ir_literals(m, mode) + 1;
}

static inline const Ref *mode_constants(const Module *m, Ref mode) {
    return ir_at(m, mode)->args + 1;
}

static inline Ref array_length_id(const Module *m, Ref array) {
    return ir_arg(m, array, 1);
}

static inline Ref image_sampled_type(const Module *m, Ref image) {
    return ir_arg(m, image, 0);
}

// The OpTypeImage of an OpTypeSampledImage, or else the type itself.
static inline Ref type_without_sampler(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypeSampledImage ? ir_arg(m, type, 0) : type;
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
