// The operands of the instructions that passes look into, by name. Each line below gives a function that
// reads the operand, such as `store_value(inst)`, and an enumerator for its position, such as STORE_VALUE,
// with which to change it. Those of control flow are in ir/control.h, and those of debug information in
// ir/debug.h.
#ifndef HONE_IR_OPERANDS_H
#define HONE_IR_OPERANDS_H

#include "ir/inst.h"

// NOLINTBEGIN(bugprone-macro-parentheses): an enumerator takes none
#define OPERAND(name, POSITION, index)                                                                       \
    static inline Ref name(const Inst *inst) {                                                               \
        return inst->args[index];                                                                            \
    }                                                                                                        \
    enum { POSITION = (index) }

#define LITERAL(name, POSITION, index)                                                                       \
    static inline uint32_t name(const Inst *inst) {                                                          \
        return inst_literals(inst)[index];                                                                   \
    }                                                                                                        \
    enum { POSITION = (index) }

// NOLINTEND(bugprone-macro-parentheses)

// Arithmetic, and whatever else just computes from one or two values: a cast, a copy, a matrix product.
OPERAND(only_source, ONLY_SOURCE, 0);
OPERAND(left_source, LEFT_SOURCE, 0);
OPERAND(right_source, RIGHT_SOURCE, 1);

// `bcsel` and OpSelect
OPERAND(select_condition, SELECT_CONDITION, 0);
OPERAND(select_if_true, SELECT_IF_TRUE, 1);
OPERAND(select_if_false, SELECT_IF_FALSE, 2);

// A load or a store
OPERAND(access_pointer, ACCESS_POINTER, 0);
OPERAND(store_value, STORE_VALUE, 1);

OPERAND(copy_target, COPY_TARGET, 0);
OPERAND(copy_source, COPY_SOURCE, 1);

OPERAND(chain_base, CHAIN_BASE, 0);
OPERAND(chain_first_index, CHAIN_INDICES, 1);

static inline unsigned chain_depth(const Inst *chain) {
    return chain->arg_count - (unsigned)CHAIN_INDICES;
}

static inline Ref chain_index(const Inst *chain, unsigned level) {
    return chain->args[CHAIN_INDICES + level];
}

LITERAL(variable_storage_class, VARIABLE_STORAGE_CLASS, 0);
enum { VARIABLE_INITIALIZER };

// NO_REF if it has none.
static inline Ref variable_initializer(const Inst *variable) {
    return variable->arg_count ? variable->args[VARIABLE_INITIALIZER] : NO_REF;
}

// The literals of an extract or an insert are its path: an index for each level.
OPERAND(extract_composite, EXTRACT_COMPOSITE, 0);
OPERAND(insert_object, INSERT_OBJECT, 0);
OPERAND(insert_composite, INSERT_COMPOSITE, 1);
LITERAL(path_start, PATH_START, 0);

// A construct's or a composite constant's operands are its members, or the parts of a vector.
OPERAND(first_member, FIRST_MEMBER, 0);

// A shuffle's literals number the components of both vectors together.
OPERAND(shuffle_first, SHUFFLE_FIRST, 0);
OPERAND(shuffle_second, SHUFFLE_SECOND, 1);
#define UNDEFINED_LANE UINT32_MAX

// OpVectorExtractDynamic and OpVectorInsertDynamic
OPERAND(dynamic_vector, DYNAMIC_VECTOR, 0);
OPERAND(inserted_component, INSERTED_COMPONENT, 1);

static inline Ref dynamic_index(const Inst *inst) {
    return inst->args[inst->arg_count - 1];
}

OPERAND(sampled_image_image, SAMPLED_IMAGE_IMAGE, 0);
// Of an instruction that samples, reads or writes an image, if it has a literal at all.
LITERAL(image_operand_mask, IMAGE_OPERAND_MASK, 0);
// Of a load or a store, if it has a literal at all.
LITERAL(memory_operand_mask, MEMORY_OPERAND_MASK, 0);
LITERAL(memory_operand_alignment, MEMORY_OPERAND_ALIGNMENT, 1);

OPERAND(call_callee, CALL_CALLEE, 0);
enum { CALL_ARGUMENTS = 1 };
OPERAND(function_signature, FUNCTION_SIGNATURE, 0);

OPERAND(ext_inst_set, EXT_INST_SET, 0);
enum { EXT_INST_OPERANDS = 1 };
LITERAL(ext_inst_number, EXT_INST_NUMBER, 0);

// An OpSpecConstantOp has the operands of the instruction that it names, after this.
LITERAL(spec_operation, SPEC_OPERATION, 0);
// Of a scalar OpConstant or OpSpecConstant.
LITERAL(constant_low_word, CONSTANT_LOW_WORD, 0);
LITERAL(constant_high_word, CONSTANT_HIGH_WORD, 1);

LITERAL(capability_of, CAPABILITY_OF, 0);
OPERAND(line_file, LINE_FILE, 0);
LITERAL(line_number, LINE_NUMBER, 0);

// Types. A vector, a matrix and an array each have an element type.
OPERAND(element_type, ELEMENT_TYPE, 0);
LITERAL(element_count, ELEMENT_COUNT, 0); // of a vector or a matrix
OPERAND(length_operand, LENGTH_OPERAND, 1);
LITERAL(number_width, NUMBER_WIDTH, 0);
LITERAL(integer_is_signed, INTEGER_IS_SIGNED, 1);
OPERAND(pointer_pointee, POINTER_POINTEE, 0);
LITERAL(pointer_storage_class, POINTER_STORAGE_CLASS, 0);
OPERAND(forward_pointer_type, FORWARD_POINTER_TYPE, 0);
OPERAND(signature_result, SIGNATURE_RESULT, 0);
enum { SIGNATURE_PARAMETERS = 1 };

#endif
