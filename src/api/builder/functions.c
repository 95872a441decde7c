// The builder's functions and calls. A new function goes last in the module; hone_builder_finish sorts them.
#include "api/builder/builder.h"

enum { MAX_PARAMETERS = 255 }; // SPIR-V's limit

static Ref checked_function(hone_builder *b, Ref function) {
    const Module *m = b->m;
    for (uint32_t i = m->functions.count; i--;)
        if (m->functions.items[i] == function)
            return function;
    hn_misuse(b, "%u is not a function of this module", (unsigned)function);
}

// Other pointers would need variable pointers.
static bool can_be_passed(uint32_t storage_class) {
    return storage_class == SpvStorageClassFunction || storage_class == SpvStorageClassPrivate ||
           storage_class == SpvStorageClassWorkgroup || storage_class == SpvStorageClassUniformConstant;
}

static Ref parameter_pointer_type(hone_builder *b, uint32_t storage_class, Ref pointee) {
    Module *m = b->m;
    if (!can_be_passed(storage_class))
        hn_misuse(b, "a parameter cannot point to storage class %u", (unsigned)storage_class);
    if (storage_class == SpvStorageClassWorkgroup)
        hn_builder_require_stage(b, IN_WORKGROUP, "shared memory");
    if (storage_class != SpvStorageClassUniformConstant)
        return hn_type_pointer(m, storage_class, hn_type_to_store(b, storage_class, pointee));
    hone_type_kind kind = hone_type_info_of(m, pointee).kind;
    if (kind != HONE_TYPE_IMAGE && kind != HONE_TYPE_SAMPLER && kind != HONE_TYPE_ACCELERATION_STRUCTURE)
        hn_misuse(b, "a parameter in that storage class points to one image, sampler or the like");
    return hn_type_pointer(m, storage_class, pointee);
}

hone_type hone_pointer_type(hone_builder *b, hone_storage storage, hone_type type) {
    BUILD_CALL(b, 0);
    return parameter_pointer_type(b, storage, type);
}

static Ref checked_parameter_type(hone_builder *b, Ref type) {
    const Module *m = b->m;
    if (!is_instruction(m, type) || !type_is_pointer(m, type))
        return hn_checked_type(b, type, "a parameter's type");
    return parameter_pointer_type(b, type_storage_class(m, type), type_pointee(m, type));
}

static Ref define_function(hone_builder *b, Ref result, const Ref *parameters, size_t count) {
    Module *m = b->m;
    hn_check_array(b, parameters, count, MAX_PARAMETERS, "parameters");
    Ref types[SIGNATURE_PARAMETERS + MAX_PARAMETERS], *next = types;
    *next++ = result ? hn_checked_type(b, result, "the result's type")
                     : hn_ir_intern(m, SpvOpTypeVoid, NO_REF, NULL, 0, NULL, 0);
    for (size_t i = 0; i < count; i++)
        *next++ = checked_parameter_type(b, parameters[i]);
    m->place = 0;
    b->function = hn_ir_function(
        m, hn_ir_intern(m, SpvOpTypeFunction, NO_REF, types, SIGNATURE_PARAMETERS + count, NULL, 0));
    if (result) {
        b->cursor = hn_ir_emit(m, SpvOpUnreachable, NO_REF, NULL, 0);
        VECTOR_PUSH(&b->arena, b->unreturned, b->cursor);
    } else {
        b->cursor = hn_ir_exit(m, head_end(m, b->function), NULL, 0);
    }
    return b->function;
}

hone_value hone_define_function(hone_builder *b, hone_type result, const hone_type *parameters,
                                size_t count) {
    BUILD_CALL(b, 0);
    return define_function(b, result, parameters, count);
}

static Ref find_parameter(hone_builder *b, Ref function, uint32_t index) {
    uint32_t seen = 0;
    FOR_EACH_PHI (b->m, parameter, first_arm(b->m, function))
        if (seen++ == index)
            return parameter;
    hn_misuse(b, "the function has no parameter %u", (unsigned)index);
}

hone_value hone_parameter(hone_builder *b, hone_value function, uint32_t index) {
    BUILD_CALL(b, 0);
    return find_parameter(b, checked_function(b, function), index);
}

static Ref checked_argument(hone_builder *b, Ref given, Ref type) {
    const Module *m = b->m;
    Ref argument = hn_checked_as(b, given, type, "an argument");
    if (type_is_pointer(m, type) && !type_is_plain(m, type) &&
        type_storage_class(m, type) != SpvStorageClassUniformConstant &&
        ir_op(m, argument) != SpvOpVariable && ir_op(m, argument) != OP_PHI)
        hn_misuse(b, "an argument points into a variable, not to the whole of one");
    if (type_is_pointer(m, type) && type_storage_class(m, type) != SpvStorageClassUniformConstant)
        hn_check_writable(b, argument);
    return argument;
}

// With several entry points, each would have to be checked for the callee's stage and variables.
static Ref build_call(hone_builder *b, Ref function, const Ref *arguments, size_t count) {
    Module *m = builder_emitter(b);
    if (!b->sole_entry)
        hn_misuse(b, "the module must have exactly one entry point");
    if (function == entry_point_function(ir_at(m, b->sole_entry)))
        hn_misuse(b, "an entry point cannot be called");
    hn_check_array(b, arguments, count, MAX_PARAMETERS, "arguments");
    unsigned parameter_count =
        ir_at(m, function_signature(ir_at(m, function)))->arg_count - (unsigned)SIGNATURE_PARAMETERS;
    if (count != parameter_count)
        hn_misuse(b, "the function takes %u argument%s", parameter_count, parameter_count == 1 ? "" : "s");
    Ref operands[CALL_ARGUMENTS + MAX_PARAMETERS] = {[CALL_CALLEE] = function},
                                  parameter = first_arm(m, function);
    for (size_t i = 0; i < count; i++) {
        parameter = ir_next(m, parameter);
        operands[CALL_ARGUMENTS + i] = checked_argument(b, arguments[i], ir_type(m, parameter));
    }
    b->has_calls = true;
    return hn_ir_emit(m, SpvOpFunctionCall, ir_type(m, function), operands, CALL_ARGUMENTS + count);
}

hone_value hone_call(hone_builder *b, hone_value function, const hone_value *arguments, size_t count) {
    BUILD_CALL(b, 0);
    return build_call(b, checked_function(b, function), arguments, count);
}
