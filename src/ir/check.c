// Type checks for the instructions that passes look into. The reader runs them on all input, so no pass has
// to doubt an index or a type; what hone merely carries is not checked.
#include "ir/control.h"

static bool base_fits(const OpInfo *info, OpType wanted, Shape shape) {
    if (wanted.base == BASE_FLOAT || shape.base != BASE_FLOAT)
        return (wanted.base == BASE_FLOAT) == (shape.base == BASE_FLOAT);
    return !wanted.bits && wanted.base != BASE_BOOL && info->properties & OP_MOVES_BITS;
}

// `shared` holds the width and length that the unsized operands have settled on so far.
static inline bool operand_fits(const OpInfo *info, OpType wanted, Shape shape, Shape *shared) {
    if (!wanted.bits && !shared->bits)
        shared->bits = shape.bits;
    if (!wanted.components && !shared->components)
        shared->components = shape.components;
    return shape.bits && shape.bits == (wanted.bits ? wanted.bits : shared->bits & info->widths) &&
           shape.components == (wanted.components ? wanted.components : shared->components) &&
           base_fits(info, wanted, shape);
}

bool hn_alu_fits(const Module *m, const OpInfo *info, Ref type, const Ref *sources) {
    Shape shared = {0};
    if (!operand_fits(info, info->result, type_shape(m, type), &shared))
        return false;
    for (unsigned i = 0; i < info->source_count; i++) {
        if (!operand_fits(info, info->sources[i], ir_shape(m, sources[i]), &shared))
            return false;
        if (info->properties & OP_SELECTION && info->properties & OP_MOVES_BITS && i &&
            ir_type(m, sources[i]) != type)
            return false;
    }
    return true;
}

static bool is_scalar_integer(const Module *m, Ref value) {
    return ir_shape(m, value).components == 1 && shape_is_integer(ir_shape(m, value));
}

// An extension's type, whose members hone does not know.
static bool is_foreign(const Module *m, Ref type) {
    return ir_op(m, type) > SpvOpTypeForwardPointer;
}

static const char *check_path(const Module *m, const Inst *inst, Ref type, Ref member_type) {
    if (!inst->literal_count)
        return "there is no index";
    for (unsigned i = 0; i < inst->literal_count; i++) {
        if (is_foreign(m, type))
            return NULL;
        uint32_t index = inst_literals(inst)[i];
        uint32_t length = hn_type_length(m, type);
        type = hn_type_member(m, type, index);
        if (!type || (length && index >= length))
            return "an index is out of range";
    }
    return type == member_type ? NULL : "the member has another type";
}

static const char *check_construct(const Module *m, const Inst *inst) {
    if (is_foreign(m, inst->type))
        return NULL;
    uint32_t length = hn_type_length(m, inst->type);
    bool joins_vectors = inst->op == SpvOpCompositeConstruct && ir_op(m, inst->type) == SpvOpTypeVector;
    uint32_t given = 0;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        Ref type = ir_type(m, inst->args[i]);
        bool is_part = joins_vectors && ir_op(m, type) == SpvOpTypeVector;
        if (!type || (is_part ? type_element(m, type) : type) != hn_type_member(m, inst->type, i))
            return "a constituent has the wrong type";
        given += is_part ? hn_type_length(m, type) : 1;
    }
    unsigned op = ir_op(m, inst->type);
    bool fits =
        op == SpvOpTypeArray && !length ? given > 0 : given == length && (length || op == SpvOpTypeStruct);
    return fits ? NULL : "the number of constituents is wrong";
}

static bool is_vector_of(const Module *m, Ref type, Ref component) {
    return ir_op(m, type) == SpvOpTypeVector && type_element(m, type) == component;
}

static const char *check_shuffle(const Module *m, const Inst *inst) {
    Ref first = ir_type(m, shuffle_first(inst));
    Ref second = ir_type(m, shuffle_second(inst));
    if (is_foreign(m, inst->type) || is_foreign(m, first) || is_foreign(m, second))
        return NULL;
    Ref component = hn_type_member(m, inst->type, 0);
    if (!is_vector_of(m, inst->type, component) || !is_vector_of(m, first, component) ||
        !is_vector_of(m, second, component) || inst->literal_count != hn_type_length(m, inst->type))
        return "the vector types do not agree";
    uint32_t lane_count = hn_type_length(m, first) + hn_type_length(m, second);
    for (unsigned i = 0; i < inst->literal_count; i++)
        if (inst_literals(inst)[i] >= lane_count && inst_literals(inst)[i] != UNDEFINED_LANE)
            return "a component is out of range";
    return NULL;
}

// Whether two types differ only in layout. `budget` bounds the search.
static bool have_same_members(const Module *m, Ref a, Ref b, unsigned *budget) {
    unsigned op = ir_op(m, a);
    if (a == b || (op != SpvOpTypeStruct && op != SpvOpTypeArray && op != SpvOpTypeRuntimeArray))
        return a == b;
    bool is_same = *budget && --*budget && op == ir_op(m, b) && hn_type_length(m, a) == hn_type_length(m, b);
    for (uint32_t i = 0; is_same && i < (op == SpvOpTypeStruct ? hn_type_length(m, a) : 1); i++)
        is_same = have_same_members(m, hn_type_member(m, a, i), hn_type_member(m, b, i), budget);
    return is_same;
}

static bool differ_in_format(const Inst *a, const Inst *b) {
    enum { LITERALS_BEFORE_FORMAT = 5 };
    return a->op == SpvOpTypeImage && b->op == SpvOpTypeImage && only_source(a) == only_source(b) &&
           memcmp(inst_literals(a), inst_literals(b), LITERALS_BEFORE_FORMAT * sizeof(uint32_t)) == 0;
}

// Until HLSL is legalised, a pointer's storage class and its pointee's layout or format may be wrong.
static bool is_lax(const Module *m) {
    return m->requests & HONE_LEGALIZE_HLSL;
}

static bool is_scalar_type(const Module *m, Ref type) {
    return ir_op(m, type) >= SpvOpTypeBool && ir_op(m, type) <= SpvOpTypeFloat;
}

static bool pointee_fits(const Module *m, Ref a, Ref b) {
    unsigned budget = 4096;
    return a == b ||
           (is_lax(m) && (have_same_members(m, a, b, &budget) || differ_in_format(ir_at(m, a), ir_at(m, b))));
}

static bool pointer_fits(const Module *m, Ref a, Ref b) {
    return a == b || (is_lax(m) && type_is_pointer(m, a) && type_is_pointer(m, b) &&
                      pointee_fits(m, type_pointee(m, a), type_pointee(m, b)));
}

static const char *check_chain(const Module *m, const Inst *inst) {
    Ref base = ir_type(m, chain_base(inst));
    if (!type_is_pointer(m, base) || !type_is_pointer(m, inst->type) || !type_pointee(m, inst->type) ||
        (type_storage_class(m, base) != type_storage_class(m, inst->type) && !is_lax(m)))
        return "the base and the result are not pointers to one storage class";
    Ref type = type_pointee(m, base);
    for (unsigned level = 0; level < chain_depth(inst); level++) {
        if (!is_scalar_integer(m, chain_index(inst, level)))
            return "an index is not an integer";
        if (is_foreign(m, type))
            return NULL;
        type = hn_type_at_index(m, type, chain_index(inst, level));
        if (!type)
            return "an index names no member";
    }
    return pointee_fits(m, type, type_pointee(m, inst->type)) ? NULL : "the member has another type";
}

// A temporary is a phi before types are mended, so it has to be right. glslang stores some scalars as the
// wrong kind, which is forgiven if the store is dead.
static bool may_be_mended(const Module *m, const Inst *access, Ref value_type) {
    Ref type = ir_type(m, access_pointer(access));
    if (!is_lax(m) || !type_is_pointer(m, type) || ir_has(m, access_pointer(access), FLAG_TEMPORARY))
        return false;
    return pointee_fits(m, type_pointee(m, type), value_type) ||
           (access->op == SpvOpStore && is_scalar_type(m, type_pointee(m, type)) &&
            is_scalar_type(m, value_type));
}

static const char *check_access(const Module *m, const Inst *inst, Ref value_type) {
    Ref type = ir_type(m, access_pointer(inst));
    if (type_is_pointer(m, type) ? type_pointee(m, type) == value_type : is_foreign(m, type))
        return NULL;
    return may_be_mended(m, inst, value_type) ? NULL : "the pointer does not point to the value's type";
}

static const char *check_call(const Module *m, const Inst *inst) {
    if (ir_op(m, call_callee(inst)) != SpvOpFunction)
        return "the callee is not a function";
    const Inst *signature = ir_at(m, function_signature(ir_at(m, call_callee(inst))));
    if (signature->arg_count != inst->arg_count || signature_result(signature) != inst->type)
        return "the call does not fit the function's type";
    const Ref *parameter = signature->args + SIGNATURE_PARAMETERS;
    for (unsigned i = CALL_ARGUMENTS; i < inst->arg_count; i++)
        if (!pointer_fits(m, ir_type(m, inst->args[i]), *parameter++) ||
            ir_op(m, inst->args[i]) == SpvOpFunction)
            return "an argument has the wrong type";
    return NULL;
}

static const char *check_variable(const Module *m, const Inst *inst) {
    if (!type_is_pointer(m, inst->type) || type_storage_class(m, inst->type) != variable_storage_class(inst))
        return "the type is not a pointer to the storage class";
    Ref initial = variable_initializer(inst);
    if (initial && (!ir_has(m, initial, FLAG_GLOBAL) || ir_type(m, initial) != type_pointee(m, inst->type)))
        return "the initialiser does not fit";
    return NULL;
}

static const char *check_bitcast(const Module *m, const Inst *inst) {
    Shape from = ir_shape(m, only_source(inst));
    Shape to = type_shape(m, inst->type);
    bool fits = !from.bits || !to.bits || from.bits * from.components == to.bits * to.components;
    return fits && from.bits != 1 && to.bits != 1 ? NULL : "the sizes differ";
}

static const char *check_dynamic_lane(const Module *m, const Inst *inst) {
    Ref vector = ir_type(m, dynamic_vector(inst));
    bool inserts = inst->op == SpvOpVectorInsertDynamic;
    Ref component = inserts ? ir_type(m, inserted_component(inst)) : inst->type;
    bool fits = is_foreign(m, vector) || is_vector_of(m, vector, component);
    return fits && (!inserts || vector == inst->type) && is_scalar_integer(m, dynamic_index(inst))
               ? NULL
               : "the vector, component and index do not agree";
}

static const char *unless(bool holds, const char *complaint) {
    return holds ? NULL : complaint;
}

const char *hn_ir_check(const Module *m, Ref ref) {
    static const char mismatch[] = "the operands and the result do not agree in type";
    const Inst *inst = ir_at(m, ref);
    if (op_is_alu(inst->op)) {
        const OpInfo *info = ir_op_info(m, inst->op);
        return unless(inst->arg_count == info->source_count && hn_alu_fits(m, info, inst->type, inst->args),
                      mismatch);
    }
    switch (inst->op) {
    case SpvOpLoad: return check_access(m, inst, inst->type);
    case SpvOpStore: return check_access(m, inst, ir_type(m, store_value(inst)));
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: return check_chain(m, inst);
    case SpvOpCompositeExtract: return check_path(m, inst, ir_type(m, extract_composite(inst)), inst->type);
    case SpvOpCompositeInsert:
        if (ir_type(m, insert_composite(inst)) != inst->type)
            return mismatch;
        return check_path(m, inst, inst->type, ir_type(m, insert_object(inst)));
    case SpvOpCompositeConstruct:
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: return check_construct(m, inst);
    case SpvOpVectorShuffle: return check_shuffle(m, inst);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic: return check_dynamic_lane(m, inst);
    case SpvOpFunctionCall: return check_call(m, inst);
    case SpvOpVariable: return check_variable(m, inst);
    case SpvOpBitcast: return check_bitcast(m, inst);
    case SpvOpCopyObject: return unless(pointer_fits(m, ir_type(m, only_source(inst)), inst->type), mismatch);
    case SpvOpSelect:
        return unless(pointer_fits(m, ir_type(m, select_if_true(inst)), inst->type) &&
                          pointer_fits(m, ir_type(m, select_if_false(inst)), inst->type),
                      mismatch);
    case OP_IF:
        return unless(ir_op(m, ir_type(m, if_condition(inst))) == SpvOpTypeBool,
                      "the condition is not a boolean");
    case OP_SWITCH:
        return unless(is_scalar_integer(m, switch_selector(inst)), "the selector is not an integer");
    default: return NULL;
    }
}
