// Checks a module's encoding, and indexes its ids and decorations. See verify/binary.h.
#include "verify/binary.h"

enum { HEADER_WORDS = 5, MEMBER_NAME = -1 };

#define INVALID(binary, ...) hn_fail((binary)->arena->failure, HONE_ERROR_INVALID, __VA_ARGS__)

Parts hn_parts(Instruction instruction) {
    Parts parts = {.opcode = *instruction & SpvOpCodeMask, .operands = instruction + 1};
    const Grammar *grammar = grammar_of(parts.opcode);
    if (grammar->has_type)
        parts.type = *parts.operands++;
    if (grammar->has_result)
        parts.result = *parts.operands++;
    parts.count = (uint32_t)(next_instruction(instruction) - parts.operands);
    return parts;
}

const Definition *hn_definition(const Binary *binary, uint32_t id) {
    uint32_t index = hn_key_find(&binary->ids, id);
    if (index == NO_NUMBER || !binary->definitions.items[index].instruction)
        INVALID(binary, "nothing defines %%%u", (unsigned)id);
    return &binary->definitions.items[index];
}

static const uint32_t *find_remark(const Binary *binary, uint32_t id, uint32_t member, uint32_t kind) {
    for (const Remark *remark = hn_definition(binary, id)->remarks; remark; remark = remark->next)
        if (remark->member == member && remark->kind == kind)
            return remark->operands;
    return NULL;
}

const uint32_t *hn_decoration(const Binary *binary, uint32_t id, uint32_t member, SpvDecoration kind) {
    return find_remark(binary, id, member, kind);
}

uint32_t hn_decoration_or(const Binary *binary, uint32_t id, uint32_t member, SpvDecoration kind,
                          uint32_t absent) {
    const uint32_t *operands = find_remark(binary, id, member, kind);
    return operands ? *operands : absent;
}

const char *hn_member_name(const Binary *binary, uint32_t id, uint32_t member) {
    return (const char *)find_remark(binary, id, member, (uint32_t)MEMBER_NAME);
}

const char *hn_string_of(const Binary *binary, uint32_t id) {
    Parts parts = parts_of_id(binary, id);
    return parts.opcode == SpvOpString || parts.opcode == SpvOpExtInstImport ? (const char *)parts.operands
                                                                             : "";
}

Scalar hn_scalar_of(const Binary *binary, uint32_t type) {
    Parts parts = parts_of_id(binary, type);
    if (parts.opcode == SpvOpTypeBool)
        return (Scalar){SCALAR_BOOL, 1};
    if (parts.opcode != SpvOpTypeInt && parts.opcode != SpvOpTypeFloat)
        INVALID(binary, "%%%u is not a scalar type", (unsigned)type);
    uint32_t bits = parts.operands[0];
    bool is_float = parts.opcode == SpvOpTypeFloat;
    if (is_float && parts.count > 1 &&
        (bits == 8 || (bits == 16 && parts.operands[1] == SpvFPEncodingBFloat16KHR)))
        return (Scalar){bits == 8 ? SCALAR_SMALL_FLOAT : SCALAR_BFLOAT, (uint8_t)bits};
    if (bits == 1 || (is_float && parts.count > 1) ||
        !base_type_has_width(is_float ? BASE_FLOAT : BASE_INT, bits))
        INVALID(binary, "it has a number type of %u bits", (unsigned)bits);
    return (Scalar){is_float ? SCALAR_FLOAT : parts.operands[1] ? SCALAR_INT : SCALAR_UINT, (uint8_t)bits};
}

bool hn_have_same_unknowns(const Binary *a, const Binary *b) {
    bool are_same = a->unknowns.count == b->unknowns.count;
    for (uint32_t i = 0; are_same && i < a->unknowns.count; i++) {
        Instruction x = a->unknowns.items[i].instruction, y = b->unknowns.items[i].instruction;
        are_same = *x == *y && memcmp(x, y, (size_t)(next_instruction(x) - x) * sizeof *x) == 0;
    }
    return are_same;
}

uint64_t hn_constant_literal(Parts constant, Scalar scalar) {
    if (!constant.count)
        return constant.opcode == SpvOpConstantTrue || constant.opcode == SpvOpSpecConstantTrue;
    uint64_t high = constant.count > 1 ? constant.operands[1] : 0;
    return low_bits(high << 32 | constant.operands[0], scalar.bits);
}

static Definition *mention(Binary *binary, uint32_t id) {
    uint32_t index = hn_key_add(binary->arena, &binary->ids, id);
    if (index == binary->definitions.count)
        VECTOR_PUSH(binary->arena, binary->definitions, (Definition){0});
    return &binary->definitions.items[index];
}

static void add_remark(Binary *binary, uint32_t id, uint32_t member, uint32_t kind,
                       const uint32_t *operands) {
    Definition *definition = mention(binary, id);
    Remark *remark = ARENA_RAW(binary->arena, Remark, 1);
    *remark = (Remark){member, kind, operands, definition->remarks};
    definition->remarks = remark;
    binary->has_aliased |= kind == SpvDecorationAliased;
}

static void apply_group(Binary *binary, Parts parts) {
    bool to_members = parts.opcode == SpvOpGroupMemberDecorate;
    const Remark *remarks = mention(binary, parts.operands[0])->remarks;
    for (uint32_t i = 1; i + to_members < parts.count; i += 1 + to_members) {
        if (parts_of_id(binary, parts.operands[0]).opcode != SpvOpDecorationGroup ||
            mention(binary, parts.operands[i])->instruction)
            INVALID(binary, "a decoration group is misused");
        for (const Remark *remark = remarks; remark; remark = remark->next)
            add_remark(binary, parts.operands[i], to_members ? parts.operands[i + 1] : WHOLE_ID, remark->kind,
                       remark->operands);
    }
}

static void note_spec_constant(Binary *binary, Parts parts) {
    const uint32_t *spec_id = hn_decoration(binary, parts.result, WHOLE_ID, SpvDecorationSpecId);
    if (!spec_id)
        return;
    Scalar scalar = hn_scalar_of(binary, parts.type);
    const char *name = hn_definition(binary, parts.result)->name;
    VECTOR_PUSH(
        binary->arena, binary->specs,
        (SpecConstant){*spec_id, scalar, hn_constant_literal(parts, scalar), name, parts.result, false});
}

static void note_global(Binary *binary, Instruction instruction, Parts parts) {
    const uint32_t *operands = parts.operands;
    switch (parts.opcode) {
    case SpvOpEntryPoint:
        if (operands[0] == SpvExecutionModelKernel)
            INVALID(binary, "it is an OpenCL kernel, not a shader");
        VECTOR_PUSH(binary->arena, binary->entries,
                    (EntryPoint){operands[0], operands[1], (const char *)&operands[2]});
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: VECTOR_PUSH(binary->arena, binary->modes, instruction); break;
    case SpvOpName: mention(binary, operands[0])->name = (const char *)&operands[1]; break;
    case SpvOpMemberName:
        add_remark(binary, operands[0], operands[1], (uint32_t)MEMBER_NAME, operands + 2);
        break;
    case SpvOpDecorate:
    case SpvOpDecorateId: add_remark(binary, operands[0], WHOLE_ID, operands[1], operands + 2); break;
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateIdEXT:
        add_remark(binary, operands[0], operands[1], operands[2], operands + 3);
        break;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate: apply_group(binary, parts); break;
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse: note_spec_constant(binary, parts); // fall through
    default:
        if (parts.result || parts.opcode == SpvOpTypeForwardPointer)
            VECTOR_PUSH(binary->arena, binary->globals, instruction);
    }
}

static void note_workgroup_width(Binary *binary, uint32_t id) {
    for (uint32_t i = 0; i < binary->specs.count; i++)
        binary->specs.items[i].is_workgroup_width |= binary->specs.items[i].id == id;
}

static void find_workgroup_widths(Binary *binary) {
    for (uint32_t i = 0; i < binary->modes.count; i++) {
        const uint32_t *operands = hn_parts(binary->modes.items[i]).operands;
        if (operands[1] == SpvExecutionModeLocalSizeId)
            note_workgroup_width(binary, operands[2]);
    }
    for (uint32_t i = 0; i < binary->globals.count; i++) {
        Parts parts = hn_parts(binary->globals.items[i]);
        if (parts.opcode == SpvOpSpecConstantComposite &&
            hn_decoration(binary, parts.result, WHOLE_ID, SpvDecorationBuiltIn))
            note_workgroup_width(binary, parts.operands[0]);
    }
}

// For an instruction that the grammar lacks. If it starts with a type and then a new id, it is taken to have
// a result.
static void adopt_unknown(Binary *binary, uint32_t *instruction, uint32_t length) {
    VECTOR_PUSH(binary->arena, binary->unknowns, (Unknown){instruction, *instruction & SpvOpCodeMask});
    Instruction type = length > 2 ? mention(binary, instruction[1])->instruction : NULL;
    bool has_result =
        type && declares_type(hn_parts(type).opcode) && !mention(binary, instruction[2])->instruction;
    *instruction = length << SpvWordCountShift | (has_result ? UNKNOWN_VALUE : UNKNOWN_EFFECT);
}

static Parts checked_parts(Binary *binary, uint32_t *instruction, bool in_function) {
    uint32_t opcode = *instruction & SpvOpCodeMask, length = *instruction >> SpvWordCountShift;
    const Grammar *grammar = core_grammar(opcode);
    if (!length || length > (size_t)(binary->end - instruction))
        INVALID(binary, "it is cut short or damaged");
    if (!grammar && !in_function)
        INVALID(binary, "it declares something with the opcode %u, which hone does not know",
                (unsigned)opcode);
    if (!grammar)
        adopt_unknown(binary, instruction, length);
    else if (length < 1U + grammar->has_type + grammar->has_result + grammar->required)
        INVALID(binary, "an %s lacks operands", opcode_name(opcode));
    return hn_parts(instruction);
}

static uint32_t byte_swapped(uint32_t word) {
    return word >> 24 | (word >> 8 & 0xFF00) | (word & 0xFF00) << 8 | word << 24;
}

void hn_index_binary(Binary *binary, Arena *arena, const void *bytes, size_t size) {
    // The zeros after the copy end any string, and stand in for the operands that a last decoration lacks.
    enum { PADDING = 8 };
    size_t count = size / sizeof(uint32_t);
    uint32_t *words = ARENA_NEW(arena, uint32_t, count + PADDING);
    memcpy(words, bytes, size);
    *binary = (Binary){.arena = arena, .start = words, .end = words + count};
    if (byte_swapped(words[0]) == SpvMagicNumber)
        for (size_t i = 0; i < count; i++)
            words[i] = byte_swapped(words[i]);
    if (words[0] != SpvMagicNumber)
        INVALID(binary, "it is not a SPIR-V binary");
    if (size % sizeof(uint32_t) || count < HEADER_WORDS)
        INVALID(binary, "it is cut short or damaged");

    bool in_function = false;
    for (uint32_t *at = words + HEADER_WORDS; at < binary->end; at += *at >> SpvWordCountShift) {
        Parts parts = checked_parts(binary, at, in_function);
        if (grammar_of(parts.opcode)->has_result) {
            if (!parts.result || mention(binary, parts.result)->instruction)
                INVALID(binary, "%%%u is defined twice, or is no id", (unsigned)parts.result);
            mention(binary, parts.result)->instruction = at;
        }
        if (parts.opcode == (in_function ? SpvOpFunctionEnd : SpvOpFunction))
            in_function = !in_function;
        else if (!in_function)
            note_global(binary, at, parts);
    }
    if (in_function)
        INVALID(binary, "it is cut short or damaged");
    if (!binary->entries.count)
        INVALID(binary, "it has no entry point");
    find_workgroup_widths(binary);
}
