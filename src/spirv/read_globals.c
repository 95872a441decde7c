// Declarations: capabilities, imports, types, constants and global variables. Types and constants are
// interned as they are read, unless a decoration or a layout could tell two equal ones apart.
#include "ir/interface.h"
#include "spirv/reader.h"

enum { MAX_TYPE_NESTING = 255 }; // SPIR-V's own limit for structs

static void read_capability(Reader *r, uint32_t capability) {
    Module *m = r->m;
    hn_require_capability(m, capability);
    switch (capability) {
    case SpvCapabilityInt8: m->int_widths |= 8; break;
    case SpvCapabilityInt16: m->int_widths |= 16; break;
    case SpvCapabilityInt64:
    case SpvCapabilityInt64Atomics: m->int_widths |= 64; break;
    case SpvCapabilityFloat16: m->float_widths |= 16; break;
    case SpvCapabilityFloat64: m->float_widths |= 64; break;
    // Accesses then say for themselves that they are volatile.
    case SpvCapabilityVulkanMemoryModel: m->has_volatile = true; break;
    case SpvCapabilityKernel:
        hn_fail(m->arena.failure, HONE_ERROR_INVALID,
                "the module is an OpenCL kernel, and hone reads only shaders");
    default: break;
    }
}

static Ref read_scalar_type(Reader *r, const uint32_t *words, bool is_boolean) {
    Ref type = read_type_id(r, words[WORD_RESULT_TYPE]);
    unsigned type_op = ir_op(r->m, type);
    if (is_boolean ? type_op != SpvOpTypeBool : type_op != SpvOpTypeInt && type_op != SpvOpTypeFloat)
        hn_read_invalid(r, "the type does not fit the constant");
    if (!is_boolean &&
        word_count_of(words) != WORD_OPERANDS + (number_width(ir_at(r->m, type)) > 32 ? 2U : 1U))
        hn_read_invalid(r, "the value does not fit the constant's width");
    return type;
}

static Ref read_scalar_constant(Reader *r, const uint32_t *words) {
    unsigned op = opcode_of(words);
    Ref type = read_scalar_type(r, words, op != SpvOpConstant);
    if (op != SpvOpConstant)
        return hn_const_scalar(r->m, type, op == SpvOpConstantTrue);
    return hn_const_scalar(
        r->m, type,
        words[WORD_CONSTANT_LOW] |
            (word_count_of(words) > WORD_CONSTANT_HIGH ? (uint64_t)words[WORD_CONSTANT_HIGH] << 32 : 0));
}

static void read_forward_pointer(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    hn_read_classify(r, words, 1);
    Ref pointer = hn_ir_new(m, SpvOpTypePointer, NO_REF, 1, 1);
    Inst *inst = ir_at(m, pointer);
    r->has_forward_pointers = true;
    inst->args[POINTER_POINTEE] = NO_REF;
    inst_literals(inst)[POINTER_STORAGE_CLASS] = words[WORD_POINTER_CLASS];
    inst->flags = FLAG_GLOBAL | FLAG_PLAIN | FLAG_PINNED;
    inst->place = 0;
    define_global(r, id_at(r, words[WORD_FIRST]), pointer);
    id_at(r, words[WORD_FIRST])->is_type = id_at(r, words[WORD_FIRST])->is_forward = true;
    hn_ir_intern(m, SpvOpTypeForwardPointer, NO_REF, &pointer, 1, &words[WORD_POINTER_CLASS], 1);
}

static bool is_width(uint32_t bits, uint32_t narrowest) {
    return bits >= narrowest && bits <= 64 && (bits & (bits - 1)) == 0;
}

static bool type_is_well_formed(const Module *m, const Inst *type) {
    switch (type->op) {
    case SpvOpTypeInt:
        return integer_is_signed(type) <= 1 &&
               (is_width(number_width(type), 8) ||
                (number_width(type) && hn_has_capability(m, SpvCapabilityArbitraryPrecisionIntegersINTEL)));
    case SpvOpTypeFloat: return type->literal_count > 1 || is_width(number_width(type), 16);
    case SpvOpTypeVector:
        return ir_op(m, element_type(type)) >= SpvOpTypeBool &&
               ir_op(m, element_type(type)) <= SpvOpTypeFloat && element_count(type) >= 1 &&
               element_count(type) <= UINT16_MAX;
    case SpvOpTypeMatrix:
        return ir_op(m, element_type(type)) == SpvOpTypeVector && element_count(type) <= 4 &&
               element_count(type) >= (m->requests & HONE_LEGALIZE_HLSL ? 1U : 2U);
    case SpvOpTypeArray:
        return ir_op(m, ir_type(m, length_operand(type))) == SpvOpTypeInt &&
               (ir_op(m, length_operand(type)) != SpvOpConstant || const_bits(m, length_operand(type)));
    default: return true;
    }
}

static void require_member_types(Reader *r, const uint32_t *words) {
    switch (opcode_of(words)) {
    case SpvOpTypeStruct:
    case SpvOpTypeFunction:
        for (unsigned i = WORD_AFTER_FIRST; i < word_count_of(words); i++)
            read_type_id(r, words[i]);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: read_type_id(r, words[WORD_AFTER_FIRST]); break;
    case SpvOpTypePointer: read_type_id(r, words[WORD_POINTEE]); break;
    default: break;
    }
}

static void read_type(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    Id *id = id_at(r, words[WORD_FIRST]);
    require_member_types(r, words);
    Ref type = hn_read_carried(r, words);
    Inst *inst = ir_at(m, type);
    if (!type_is_well_formed(m, inst))
        hn_read_invalid(r, "the type is malformed");
    if (id->is_forward && inst->op == SpvOpTypePointer) {
        id->is_forward = false;
        memcpy(ir_at(m, id->ref)->args, inst->args, inst->room * sizeof(Ref));
        hn_ir_declare(m, id->ref);
        return;
    }
    // Layouts tell otherwise equal aggregates and pointers apart.
    bool is_distinct =
        inst->op == SpvOpTypeStruct || inst->op == SpvOpTypeArray || inst->op == SpvOpTypeRuntimeArray ||
        (id->flags & FLAG_PINNED && (inst->op == SpvOpTypePointer || inst->op > SpvOpTypeForwardPointer));
    inst->flags = (id->flags & FLAG_VOLATILE) | (is_distinct ? FLAG_PINNED : 0);
    if (known_grammar(inst->op)->effect == EFFECT_PURE)
        inst->flags |= FLAG_PLAIN;
    if (is_distinct)
        hn_ir_declare(m, type);
    else
        type = hn_ir_intern_made(m, type);
    if (ir_at(m, type)->nesting > MAX_TYPE_NESTING)
        hn_fail(m->arena.failure, HONE_ERROR_LIMIT, "types nest past the limit of %d", MAX_TYPE_NESTING);
    m->declares_long_vectors |= ir_op(m, type) == SpvOpTypeVector && hn_type_length(m, type) > 4;
    define_global(r, id_at(r, words[WORD_FIRST]), type);
    id->is_type = true;
}

static bool has_odd_width(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypeInt && !type_shape(m, type).bits;
}

// Elsewhere a null number is the constant 0, but Vulkan lets shared memory start only from an OpConstantNull.
static void keep_initializer_null(Module *m, Ref variable) {
    if (ir_storage_class(m, variable) != SpvStorageClassWorkgroup || !ir_at(m, variable)->arg_count)
        return;
    Ref null = hn_ir_intern(m, SpvOpConstantNull, ir_pointee(m, variable), NULL, 0, NULL, 0);
    ir_at(m, variable)->args[VARIABLE_INITIALIZER] = null;
}

static void read_value(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    unsigned op = opcode_of(words);
    Ref ref;
    if (op == SpvOpConstant && has_odd_width(m, read_type_id(r, words[WORD_RESULT_TYPE]))) {
        hn_fail(m->arena.failure, HONE_ERROR_UNSUPPORTED, "hone cannot hold an integer constant of %u bits",
                number_width(ir_at(m, read_type_id(r, words[WORD_RESULT_TYPE]))));
    } else if (op == SpvOpConstant || op == SpvOpConstantTrue || op == SpvOpConstantFalse) {
        ref = read_scalar_constant(r, words);
    } else if (op == SpvOpConstantNull) {
        ref = hn_const_null(m, read_type_id(r, words[WORD_RESULT_TYPE]));
    } else {
        if (op == SpvOpSpecConstant || op == SpvOpSpecConstantTrue || op == SpvOpSpecConstantFalse)
            read_scalar_type(r, words, op != SpvOpSpecConstant);
        ref = hn_read_carried(r, words);
        check_types(r, ref);
        const Id *id = id_at(r, words[WORD_RESULT]);
        bool is_derived = op == SpvOpSpecConstantOp || op == SpvOpSpecConstantComposite;

        if (is_derived ? !id->first_annotation && !id->flags
                       : (op == SpvOpConstantComposite || op == SpvOpUndef) && !(id->flags & FLAG_PINNED)) {
            ref = hn_ir_intern_made(m, ref);
        } else {
            ir_at(m, ref)->flags |= FLAG_PINNED;
            hn_ir_declare(m, ref);
        }
    }
    define_global(r, id_at(r, words[WORD_RESULT]), ref);
}

static void read_global_variable(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    Ref ref = hn_read_variable(r, words);
    Inst *variable = ir_at(m, ref);
    if (variable_storage_class(variable) == SpvStorageClassFunction)
        hn_read_invalid(r, "a variable of the Function storage class is outside any function");
    keep_initializer_null(m, ref);
    hn_ir_declare(m, ref);
    define_global(r, id_at(r, words[WORD_RESULT]), ref);
    variable->place = m->place;
    variable->flags |= FLAG_PINNED | (ir_at(m, variable->type)->flags & FLAG_VOLATILE) |
                       (hn_is_read_only_variable(m, ref) ? FLAG_READ_ONLY : 0);
}

// The commonest declarations, in their plainest forms. Returns NO_REF for any other.
static inline Ref read_simple_type(Reader *r, const uint32_t *words) {
    enum { PLAIN_WORDS = 4, LAST_WORD = 3 };
    Module *m = r->m;
    if (word_count_of(words) != PLAIN_WORDS)
        return NO_REF;
    if (opcode_of(words) == SpvOpTypePointer)
        return words[WORD_POINTER_CLASS] <= SpvStorageClassStorageBuffer
                   ? hn_type_pointer(m, words[WORD_POINTER_CLASS], read_type_id(r, words[WORD_POINTEE]))
                   : NO_REF;
    Ref element = read_type_id(r, words[WORD_AFTER_FIRST]);
    bool is_plain =
        type_shape(m, element).components == 1 && words[LAST_WORD] - 2 <= LONGEST_VULKAN_VECTOR - 2;
    return is_plain ? hn_type_vector(m, element, words[LAST_WORD]) : NO_REF;
}

static NOINLINE void read_any_declaration(Reader *r, const uint32_t *words, const Grammar *grammar) {
    Module *m = r->m;
    unsigned op = opcode_of(words);
    if (!grammar->may_be_global)
        hn_read_invalid(r, "the instruction is outside any function");
    if (op == SpvOpCapability) {
        read_capability(r, words[WORD_FIRST]);
    } else if (op == SpvOpTypeForwardPointer) {
        read_forward_pointer(r, words);
    } else if (op == SpvOpExtension || op == SpvOpExtInstImport) {
        Ref ref = hn_ir_intern_made(m, hn_read_carried(r, words));
        // These came before the capabilities for the same.
        if (op == SpvOpExtension && strcmp(ir_string(m, ref), "SPV_AMD_gpu_shader_half_float") == 0)
            m->float_widths |= 16;
        if (op == SpvOpExtension && strcmp(ir_string(m, ref), "SPV_AMD_gpu_shader_int16") == 0)
            m->int_widths |= 16;
        m->has_debug_info |= op == SpvOpExtInstImport && ir_import_kind(m, ref) == IMPORT_DEBUG;
        if (grammar->has_result)
            define_global(r, id_at(r, words[WORD_FIRST]), ref);
    } else if (grammar->has_type) {
        read_value(r, words);
    } else if (grammar->is_type) {
        read_type(r, words);
    } else {
        Ref ref = hn_read_carried(r, words);
        ir_at(m, ref)->flags |= FLAG_PINNED;
        hn_ir_declare(m, ref);
        if (grammar->has_result)
            define_global(r, id_at(r, words[WORD_FIRST]), ref);
    }
}

void hn_read_declaration(Reader *r, const uint32_t *words, const Grammar *grammar) {
    switch (opcode_of(words)) {
    case SpvOpVariable: read_global_variable(r, words); return;
    case SpvOpTypePointer:
    case SpvOpTypeVector: {
        Id *id = id_at(r, words[WORD_FIRST]);
        Ref type = id->flags || id->is_forward ? NO_REF : read_simple_type(r, words);
        if (!type)
            break;
        define_global(r, id, type);
        id->is_type = true;
        return;
    }
    default: break;
    }
    read_any_declaration(r, words, grammar);
}
