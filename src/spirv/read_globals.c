// Names, decorations and declarations.
#include "ir/interface.h"
#include "spirv/reader.h"

enum { MAX_TYPE_NESTING = 255 }; // SPIR-V's own limit for structs

static void append_annotation(Reader *r, Id *target, const uint32_t *words, uint32_t first_ref) {
    Module *m = r->m;
    uint32_t index = m->annotations.count;
    VECTOR_PUSH(&m->arena, m->annotations, (Annotation){.words = words, .first_ref = first_ref});
    *(target->last_annotation ? &m->annotations.items[target->last_annotation].next
                              : &target->first_annotation) = index;
    target->last_annotation = index;
}

// Notes what the decoration means for the optimiser. False if a flag now stands for it, or it is only a hint
// that would not survive rewriting.
static bool note_decoration(Reader *r, Id *target, const uint32_t *decoration, bool on_member) {
    Module *m = r->m;
    unsigned flag = 0;
    switch (decoration[0]) {
    case SpvDecorationRelaxedPrecision: flag = FLAG_RELAXED; break;
    case SpvDecorationNonUniform: flag = FLAG_NON_UNIFORM; break;
    case SpvDecorationNoContraction: flag = FLAG_PRECISE; break;
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap: return false;
    case SpvDecorationFPFastMathMode: target->has_fast_math = true; return true;
    case SpvDecorationLinkageAttributes: target->is_linked = true; break;
    // Two shaders must agree on such an output, whatever else each of them computes.
    case SpvDecorationInvariant: m->floats.withheld = FLAG_PERMISSIONS; break;
    case SpvDecorationBuiltIn:
        // These change as the shader runs, and older modules do not say so.
        if (decoration[1] == SpvBuiltInHelperInvocation || decoration[1] == SpvBuiltInRayTmaxKHR)
            target->flags |= FLAG_VOLATILE;
        break;
    case SpvDecorationVolatile:
    case SpvDecorationCoherent:
        target->flags |= FLAG_VOLATILE;
        m->has_volatile = true;
        break;
    default: break;
    }
    if (on_member)
        return true;
    target->flags |= (flag ? flag : FLAG_PINNED);
    return !flag;
}

static bool decorates_member(unsigned op) {
    return op == SpvOpMemberDecorate || op == SpvOpMemberDecorateString || op == OPCODE_MEMBER_DECORATE_ID;
}

static void decorate(Reader *r, Id *target, const uint32_t *words) {
    Module *m = r->m;
    unsigned op = opcode_of(words);
    unsigned decoration_at = decorates_member(op) ? 3 : 2;
    if (!note_decoration(r, target, words + decoration_at, decorates_member(op)))
        return;
    if (op != SpvOpDecorateId && op != OPCODE_MEMBER_DECORATE_ID) {
        append_annotation(r, target, words, 0);
        return;
    }
    uint32_t *copy = memcpy(ARENA_RAW(&m->arena, uint32_t, word_count_of(words)), words,
                            word_count_of(words) * sizeof *words);
    for (unsigned i = decoration_at + 1; i < word_count_of(words); i++) {
        if (names_function(r, words[i]))
            hn_read_invalid(r, "a function is used as a value");
        VECTOR_PUSH(&m->scratch, r->fixups, (Fixup){&copy[i], words[i]});
    }
    append_annotation(r, target, copy, decoration_at + 1);
    m->has_id_decorations = true;
}

static void declare_group(Reader *r, const uint32_t *words) {
    Ref group = hn_ir_new(r->m, SpvOpDecorationGroup, NO_REF, 0, 0);
    ir_at(r->m, group)->flags = FLAG_PINNED;
    hn_ir_declare(r->m, group);
    define_id(r, id_at(r, words[1]), group);
}

static const uint32_t *keep_words(Reader *r, unsigned op, const uint32_t *operands, size_t count) {
    uint32_t *words = ARENA_RAW(&r->m->arena, uint32_t, count + 1);
    words[0] = (uint32_t)(count + 1) << SpvWordCountShift | op;
    memcpy(words + 1, operands, count * sizeof *words);
    return words;
}

static void apply_group(Reader *r, const uint32_t *words) {
    unsigned op = opcode_of(words);
    bool on_members = op == SpvOpGroupMemberDecorate;
    const Id *group = id_at(r, words[1]);
    if (ir_op(r->m, group->ref) != SpvOpDecorationGroup)
        hn_read_invalid(r, "the id is not a decoration group");
    r->m->has_id_decorations = true;
    for (unsigned i = 2; i + on_members < word_count_of(words); i += 1U + on_members) {
        Id *target = id_at(r, words[i]);
        if (on_members) {
            target->flags |= group->flags & FLAG_VOLATILE;
            append_annotation(r, target, keep_words(r, op, REFS(0, words[i + 1], group->ref)), 3);
            if (group->flags & FLAG_RELAXED)
                decorate(
                    r, target,
                    keep_words(r, SpvOpMemberDecorate, REFS(0, words[i + 1], SpvDecorationRelaxedPrecision)));
        } else {
            target->flags |= group->flags | (group->has_fast_math ? FLAG_PINNED : 0);
            target->is_linked |= group->is_linked;
            append_annotation(r, target, keep_words(r, op, REFS(0, group->ref)), 2);
        }
    }
}

// Whether the grammar has the decoration, and it takes just the one integer or none that it is given.
static bool is_plain_decoration(const uint32_t *words) {
    const Grammar *grammar = known_grammar(opcode_of(words));
    unsigned decoration_at = grammar->operands.count;
    const Enumerant *decoration =
        find_enumerant(hn_operands[grammar->operands.first + decoration_at - 1].kind, words[decoration_at]);
    unsigned given = word_count_of(words) - decoration_at - 1;
    return decoration && given == decoration->parameters.count &&
           (!given || (given == 1 && hn_operands[decoration->parameters.first].kind == KIND_LITERAL));
}

void hn_read_annotation(Reader *r, const uint32_t *words) {
    switch (opcode_of(words)) {
    case SpvOpDecorationGroup: declare_group(r, words); break;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate: apply_group(r, words); break;
    case SpvOpName:
    case SpvOpMemberName:
        if (words[word_count_of(words) - 1] >> 24)
            hn_read_invalid(r, "the name has no end");
        append_annotation(r, id_at(r, words[1]), words, 0);
        break;
    default:
        if (!is_plain_decoration(words))
            hn_read_classify(r, words, 1);
        decorate(r, id_at(r, words[1]), words);
    }
}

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
    Ref type = read_type_id(r, words[1]);
    unsigned type_op = ir_op(r->m, type);
    if (is_boolean ? type_op != SpvOpTypeBool : type_op != SpvOpTypeInt && type_op != SpvOpTypeFloat)
        hn_read_invalid(r, "the type does not fit the constant");
    if (!is_boolean && word_count_of(words) != (ir_literals(r->m, type)[0] > 32 ? 5 : 4))
        hn_read_invalid(r, "the value does not fit the constant's width");
    return type;
}

static Ref read_scalar_constant(Reader *r, const uint32_t *words) {
    unsigned op = opcode_of(words);
    Ref type = read_scalar_type(r, words, op != SpvOpConstant);
    if (op != SpvOpConstant)
        return hn_const_scalar(r->m, type, op == SpvOpConstantTrue);
    return hn_const_scalar(r->m, type, words[3] | (word_count_of(words) > 4 ? (uint64_t)words[4] << 32 : 0));
}

static void read_forward_pointer(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    hn_read_classify(r, words, 1);
    Ref pointer = hn_ir_new(m, SpvOpTypePointer, NO_REF, 1, 1);
    Inst *inst = ir_at(m, pointer);
    inst->args[0] = NO_REF;
    inst->args[1] = words[2];
    inst->flags = FLAG_GLOBAL | FLAG_PLAIN | FLAG_PINNED;
    inst->place = 0;
    define_id(r, id_at(r, words[1]), pointer);
    id_at(r, words[1])->is_type = id_at(r, words[1])->is_forward = true;
    hn_ir_intern(m, SpvOpTypeForwardPointer, NO_REF, &pointer, 1, &words[2], 1);
}

static bool is_width(uint32_t bits, uint32_t narrowest) {
    return bits >= narrowest && bits <= 64 && (bits & (bits - 1)) == 0;
}

static bool type_is_well_formed(const Module *m, const Inst *type) {
    const uint32_t *literals = inst_literals(type);
    switch (type->op) {
    case SpvOpTypeInt:
        return literals[1] <= 1 &&
               (is_width(literals[0], 8) ||
                (literals[0] && hn_has_capability(m, SpvCapabilityArbitraryPrecisionIntegersINTEL)));
    case SpvOpTypeFloat: return type->literal_count > 1 || is_width(literals[0], 16);
    case SpvOpTypeVector:
        return ir_op(m, type->args[0]) >= SpvOpTypeBool && ir_op(m, type->args[0]) <= SpvOpTypeFloat &&
               literals[0] >= 1 && literals[0] <= UINT16_MAX;
    case SpvOpTypeMatrix:
        return ir_op(m, type->args[0]) == SpvOpTypeVector && literals[0] >= 2 && literals[0] <= 4;
    case SpvOpTypeArray:
        return ir_op(m, ir_type(m, type->args[1])) == SpvOpTypeInt &&
               (ir_op(m, type->args[1]) != SpvOpConstant || const_bits(m, type->args[1]));
    default: return true;
    }
}

static void require_member_types(Reader *r, const uint32_t *words) {
    switch (opcode_of(words)) {
    case SpvOpTypeStruct:
    case SpvOpTypeFunction:
        for (unsigned i = 2; i < word_count_of(words); i++)
            read_type_id(r, words[i]);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: read_type_id(r, words[2]); break;
    case SpvOpTypePointer: read_type_id(r, words[3]); break;
    default: break;
    }
}

static void read_type(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    Id *id = id_at(r, words[1]);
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
    define_id(r, id_at(r, words[1]), type);
    id->is_type = true;
}

static bool has_odd_width(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypeInt && !type_shape(m, type).bits;
}

// Elsewhere a null number is the constant 0, but Vulkan lets shared memory start only from an OpConstantNull.
static void keep_initializer_null(Module *m, Ref variable) {
    if (ir_literals(m, variable)[0] != SpvStorageClassWorkgroup || !ir_at(m, variable)->arg_count)
        return;
    Ref null = hn_ir_intern(m, SpvOpConstantNull, ir_type(m, ir_arg(m, variable, 0)), NULL, 0, NULL, 0);
    ir_at(m, variable)->args[0] = null;
}

static void read_value(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    unsigned op = opcode_of(words);
    Ref ref;
    if (op == SpvOpConstant && has_odd_width(m, read_type_id(r, words[1]))) {
        hn_fail(m->arena.failure, HONE_ERROR_UNSUPPORTED, "hone cannot hold an integer constant of %u bits",
                ir_literals(m, read_type_id(r, words[1]))[0]);
    } else if (op == SpvOpConstant || op == SpvOpConstantTrue || op == SpvOpConstantFalse) {
        ref = read_scalar_constant(r, words);
    } else if (op == SpvOpConstantNull) {
        ref = hn_const_null(m, read_type_id(r, words[1]));
    } else {
        if (op == SpvOpSpecConstant || op == SpvOpSpecConstantTrue || op == SpvOpSpecConstantFalse)
            read_scalar_type(r, words, op != SpvOpSpecConstant);
        ref = hn_read_carried(r, words);
        check_types(r, ref);
        const Id *id = id_at(r, words[2]);
        bool is_derived = op == SpvOpSpecConstantOp || op == SpvOpSpecConstantComposite;
        if (op == SpvOpVariable)
            keep_initializer_null(m, ref);
        if (is_derived ? !id->first_annotation && !id->flags
                       : (op == SpvOpConstantComposite || op == SpvOpUndef) && !(id->flags & FLAG_PINNED)) {
            ref = hn_ir_intern_made(m, ref);
        } else {
            ir_at(m, ref)->flags |= FLAG_PINNED;
            hn_ir_declare(m, ref);
        }
    }
    define_id(r, id_at(r, words[2]), ref);
    if (op == SpvOpVariable) {
        Inst *variable = ir_at(m, ref);
        if (inst_literals(variable)[0] == SpvStorageClassFunction)
            hn_read_invalid(r, "a variable of the Function storage class is outside any function");
        variable->place = m->place;
        variable->flags |= (ir_at(m, variable->type)->flags & FLAG_VOLATILE) |
                           (hn_is_read_only_variable(m, ref) ? FLAG_READ_ONLY : 0);
    }
}

void hn_read_declaration(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    unsigned op = opcode_of(words);
    const Grammar *grammar = known_grammar(op);
    if (!grammar->may_be_global)
        hn_read_invalid(r, "the instruction is outside any function");
    if (op == SpvOpCapability) {
        read_capability(r, words[1]);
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
            define_id(r, id_at(r, words[1]), ref);
    } else if (grammar->has_type) {
        read_value(r, words);
    } else if (grammar->has_result && op != SpvOpString) {
        read_type(r, words);
    } else {
        Ref ref = hn_read_carried(r, words);
        ir_at(m, ref)->flags |= FLAG_PINNED;
        hn_ir_declare(m, ref);
        if (grammar->has_result)
            define_id(r, id_at(r, words[1]), ref);
    }
}
