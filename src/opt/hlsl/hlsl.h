// Legalising HLSL. There a resource is a value like any other: it can be copied to a variable, put in a
// struct, passed and returned. Front ends write all that down as it stands, and Vulkan allows none of it:
// each use has to name its global variable.
//
// A handle is an image, a sampler, an acceleration structure or a logical pointer, and a holder is a struct
// or array with a handle inside. While a module is legalised both count as plain types, so the ordinary
// passes inline, split and promote them like numbers. The passes here do the rest, and what is then left is
// an error. opt/pipeline/requests.c has the order.
#ifndef HONE_OPT_HLSL_HLSL_H
#define HONE_OPT_HLSL_HLSL_H

#include "opt/requests/requests.h"

static inline bool type_is_logical_pointer(const Module *m, Ref type) {
    return type_is_pointer(m, type) && type_storage_class(m, type) != SpvStorageClassPhysicalStorageBuffer;
}

static inline bool type_is_handle(const Module *m, Ref type) {
    unsigned op = ir_op(m, type);
    return (op >= SpvOpTypeImage && op <= SpvOpTypeSampledImage) || op == SpvOpTypeAccelerationStructureKHR ||
           type_is_logical_pointer(m, type);
}

// Once hn_find_holders_pass has run.
static inline bool type_holds_handle(const Module *m, Ref type) {
    return type_is_handle(m, type) || (type_is_aggregate(m, type) && ir_has(m, type, FLAG_HOLDER));
}

OPERAND(texel_pointer_image, TEXEL_POINTER_IMAGE, 0);

// prepare.c: before inlining; after it; and when no more is to be done with handles.
extern const Pass hn_find_holders_pass, hn_free_handles_pass, hn_bind_handles_pass;

// choices.c
extern const Pass hn_resolve_choices_pass;

// What each phi of a handle may be: `one` of its sources, and an `other` if no index can choose among them
// all.
typedef struct Choices {
    RefMap one, other;
} Choices;

// The caller takes the maps, and gives them back.
void hn_find_choices(Module *m, Ref function, Choices *choices);

// operands.c
extern const Pass hn_fix_constant_operands_pass, hn_place_interlocks_pass;
// The Offset, ConstOffset or ConstOffsets of an image instruction; NO_REF for any other instruction.
Ref hn_image_offset(const Inst *inst);

// verdict.c
extern const Pass hn_drop_unset_outputs_pass, hn_drop_unused_resources_pass, hn_check_legal_pass;

#endif
