// hone_instruction and hone_spirv: instructions that have no call of their own. Each is checked as one of
// five kinds: by its signature; as an image's; as an access to memory; as a composite's, which ir/check.c
// knows; or as arithmetic, which becomes an ALU opcode.
#include <stdio.h>

#include "api/builder/draft.h"
#include "generated/alu_ops.h"
#include "hone/ops.h"
#include "ir/grammar.h"

Ref *hn_draft_take(hone_builder *b, Draft *draft) {
    if (draft->args_taken == draft->arg_count)
        hn_misuse(b, "there are too few operands");
    Ref *operand = &draft->args[draft->args_taken++];
    snprintf(draft->what, sizeof draft->what, "operand %u", draft->args_taken);
    return operand;
}

static Ref take_pointer(hone_builder *b, Draft *draft) {
    Ref pointer = *hn_draft_take(b, draft);
    return hn_checked_pointer(b, pointer, draft->what);
}

// Returns its type.
static Ref take_data(hone_builder *b, Draft *draft) {
    Ref value = *hn_draft_take(b, draft);
    return hn_checked_type(b, ir_type(b->m, value), draft->what);
}

static void take_as(hone_builder *b, Draft *draft, Ref type) {
    Ref *operand = hn_draft_take(b, draft);
    *operand = hn_checked_as(b, *operand, type, draft->what);
}

// Memory

// Returns whether they give an alignment.
static bool check_memory_operands(hone_builder *b, Draft *draft) {
    enum {
        HINTS = SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask
    };
    const uint32_t *word = draft->literals;
    uint32_t mask = *word++;
    bool is_aligned = mask & SpvMemoryAccessAlignedMask;
    if (is_aligned && (!*word || *word & (*word - 1)))
        hn_misuse(b, "the alignment is not a power of two");
    if (draft->literal_count > 1U + is_aligned)
        hn_misuse(b, "there can be only one set of memory operands");
    if (mask & ~(uint32_t)HINTS && !b->has_memory_model)
        hn_misuse(b, "those memory operands need the Vulkan memory model");
    return is_aligned;
}

static Ref take_accessed(hone_builder *b, Draft *draft, bool writes) {
    return hn_checked_access(b, take_pointer(b, draft), writes, check_memory_operands(b, draft));
}

static void check_array_length(hone_builder *b, Draft *draft) {
    Module *m = b->m;
    Ref block = ir_pointee(m, take_pointer(b, draft));
    if (ir_op(m, block) != SpvOpTypeStruct ||
        ir_op(m, hn_type_member(m, block, *draft->literals)) != SpvOpTypeRuntimeArray)
        hn_misuse(b, "operand 1 does not point to a block in which that member is a runtime array");
    draft->type = hn_type_numeric(m, BASE_UINT, 32, 1);
}

static bool check_memory_access(hone_builder *b, Draft *draft) {
    switch (draft->op) {
    case SpvOpLoad: draft->type = take_accessed(b, draft, false); break;
    case SpvOpStore: take_as(b, draft, take_accessed(b, draft, true)); break;
    case SpvOpCopyMemory: {
        Ref target_type = take_accessed(b, draft, true);
        if (take_accessed(b, draft, false) != target_type)
            hn_misuse(b, "operand 2 points to another type than operand 1");
        hn_checked_type(b, target_type, "what is copied");
        break;
    }
    case SpvOpArrayLength: check_array_length(b, draft); break;
    default: return false;
    }
    while (draft->args_taken < draft->arg_count)
        hn_take_memory_scope(b, draft);
    return true;
}

// Composites

static Ref type_of_part(hone_builder *b, const Draft *draft, Ref type) {
    for (unsigned i = 0; i < draft->literal_count; i++) {
        if (draft->literals[i] >= hn_type_length(b->m, type))
            hn_misuse(b, "%s has no part %u", hn_type_text(b, type), (unsigned)draft->literals[i]);
        type = hn_type_member(b->m, type, draft->literals[i]);
    }
    return type;
}

// Returns the vector's type.
static Ref take_vector(hone_builder *b, Draft *draft) {
    Ref type = take_data(b, draft);
    if (type_shape(b->m, type).components < 2)
        hn_misuse(b, "%s is %s, not a vector", draft->what, hn_type_text(b, type));
    return type;
}

static Ref asked_type(hone_builder *b, const Draft *draft) {
    if (!draft->type)
        hn_misuse(b, "the result needs a type, which hone_spirv takes");
    return hn_checked_type(b, draft->type, "the result's type");
}

static void check_bitcast_shapes(hone_builder *b, Draft *draft) {
    Ref from = take_data(b, draft), to = asked_type(b, draft);
    Shape from_shape = type_shape(b->m, from), to_shape = type_shape(b->m, to);
    bool is_long = (hn_type_contents(b, from) | hn_type_contents(b, to)) & HOLDS_LONG_VECTOR;
    if (!from_shape.bits || !to_shape.bits || (is_long && from_shape.bits != to_shape.bits))
        hn_misuse(b, "only scalars and vectors can be cast, and long vectors only to their own width");
}

// Infers the type. Whether the rest agrees is left to hn_ir_check.
static bool check_composite_use(hone_builder *b, Draft *draft) {
    Module *m = b->m;
    switch (draft->op) {
    case SpvOpCompositeExtract: draft->type = type_of_part(b, draft, take_data(b, draft)); break;
    case SpvOpCompositeInsert: {
        Ref *part = hn_draft_take(b, draft);
        draft->type = take_data(b, draft);
        *part = hn_checked_as(b, *part, type_of_part(b, draft, draft->type), "operand 1");
        break;
    }
    case SpvOpVectorExtractDynamic: draft->type = type_element(m, take_vector(b, draft)); break;
    case SpvOpVectorInsertDynamic:
        draft->type = take_vector(b, draft);
        take_as(b, draft, type_element(m, draft->type));
        break;
    case SpvOpVectorShuffle: {
        Shape shape = type_shape(m, take_vector(b, draft));
        draft->type = hn_builder_numeric_type(b, shape.base, shape.bits, draft->literal_count);
        break;
    }
    case SpvOpCompositeConstruct:
        if (draft->arg_count < 1U + (ir_op(m, asked_type(b, draft)) == SpvOpTypeVector) ||
            !hn_type_length(m, draft->type))
            hn_misuse(b, "the type has other parts than those");
        break;
    case SpvOpBitcast: check_bitcast_shapes(b, draft); break;
    default: return false;
    }
    while (draft->args_taken < draft->arg_count)
        take_data(b, draft);
    return true;
}

// Arithmetic

// The opcodes take shift counts and the bounds of bit fields at 32 bits.
static void narrow_counts(hone_builder *b, Draft *draft) {
    Module *m = b->m;
    bool is_shift = draft->op >= SpvOpShiftRightLogical && draft->op <= SpvOpShiftLeftLogical;
    bool is_field = draft->op >= SpvOpBitFieldInsert && draft->op <= SpvOpBitFieldUExtract;
    for (unsigned i = draft->arg_count - (is_shift ? 1 : is_field ? 2 : 0); i < draft->arg_count; i++) {
        Shape shape = ir_shape(m, draft->args[i]);
        if (shape_is_integer(shape) && shape.bits != 32)
            draft->args[i] = hn_ir_alu(m, ALU_U2U32, hn_type_numeric(m, BASE_UINT, 32, shape.components),
                                       FLAG_PERMISSIONS | FLAG_IN_DOMAIN, &draft->args[i]);
    }
}

static Ref build_as_alu(hone_builder *b, Draft *draft) {
    Module *m = b->m;
    if (!draft->type)
        hn_misuse(b, "it is an ALU opcode, such as hone_%s makes",
                  m->ops->ops[hn_liftings[known_grammar(draft->op)->first_lifting].alu].name);
    asked_type(b, draft);
    while (draft->args_taken < draft->arg_count)
        take_data(b, draft);
    narrow_counts(b, draft);
    Ref ref = hn_ir_new(m, draft->op, draft->type, draft->arg_count, 0);
    memcpy(ir_at(m, ref)->args, draft->args, draft->arg_count * sizeof(Ref));
    if (!hn_lift(m, ref))
        hn_misuse(b, "the operands and the result do not agree in type");
    if (ir_op_info(m, ir_op(m, ref))->properties & OP_DERIVATIVE)
        hn_builder_allow_derivative(b, ir_op(m, ref) - OP_FIRST_ALU);
    ir_link_before(m, m->cursor, ref, ref);
    return ref;
}

// Building

static const Grammar *grammar_of_draft(const Draft *draft) {
    return draft->op & GLSL_FORM ? glsl_grammar(draft->op - GLSL_FORM) : core_grammar(draft->op);
}

static Ref emit_glsl(Module *m, const Draft *draft) {
    Ref operands[EXT_INST_OPERANDS + MAX_DRAFT_WORDS] = {[EXT_INST_SET] =
                                                             hn_require_import(m, "GLSL.std.450")};
    memcpy(operands + EXT_INST_OPERANDS, draft->args, draft->arg_count * sizeof(Ref));
    return hn_ir_emit_with(m, SpvOpExtInst, draft->type, operands, EXT_INST_OPERANDS + draft->arg_count,
                           REFS(draft->op - GLSL_FORM));
}

static Ref emit_draft(hone_builder *b, const Draft *draft) {
    Module *m = b->m;
    bool is_jump = grammar_of_draft(draft)->effect == EFFECT_TERMINATOR;
    if (is_jump)
        hn_builder_start_jump(b);
    Ref ref = draft->op & GLSL_FORM
                  ? emit_glsl(m, draft)
                  : hn_ir_emit_with(m, draft->op, draft->type, draft->args, draft->arg_count, draft->literals,
                                    draft->literal_count);
    const char *complaint = hn_ir_check(m, ref);
    if (complaint)
        hn_misuse(b, "%s", complaint);
    // A memory operand may order the access.
    if (op_is_access(draft->op) && draft->literal_count)
        ir_at(m, ref)->flags |= FLAG_PINNED;
    ir_at(m, ref)->flags |= draft->flags;
    for (unsigned i = 0; i < draft->arg_count && draft->type; i++)
        if (hn_type_contents(b, draft->type) & HOLDS_OPAQUE)
            ir_at(m, ref)->flags |= ir_at(m, draft->args[i])->flags & FLAG_NON_UNIFORM;
    if (is_jump)
        hn_builder_end_jump(b);
    return ref;
}

static bool involves_foreign_types(hone_builder *b, const Draft *draft) {
    unsigned contents = draft->type ? hn_type_contents(b, draft->type) : 0;
    for (unsigned i = 0; i < draft->arg_count; i++)
        contents |= hn_type_contents(b, ir_type(b->m, draft->args[i]));
    return contents & HOLDS_FOREIGN;
}

// hone does not know the rules of every extension that a module which was read may use, and leaves them to
// the caller, who must then give the type.
static Ref build_unchecked(hone_builder *b, const Draft *draft) {
    if (!hn_uses_foreign_extension(b->m))
        hn_misuse(
            b, "the builder has no rules for it, and the module declares no extension that might bring it");
    if (grammar_of_draft(draft)->has_type && !draft->type)
        hn_misuse(b, "the result needs a type, which hone_spirv takes");
    return emit_draft(b, draft);
}

static Ref build_checked(hone_builder *b, Draft *draft) {
    Module *m = b->m;
    if (op_is_chain(draft->op)) {
        take_pointer(b, draft);
        return hn_builder_chain(b, draft->op, draft->args, draft->arg_count);
    }
    if (draft->op == SpvOpUndef)
        return hn_undef(m, asked_type(b, draft));
    if (draft->op == SpvOpCopyObject)
        return draft->args[ONLY_SOURCE];
    if (draft->op == SpvOpCopyLogical)
        return hn_checked_as(b, draft->args[ONLY_SOURCE], asked_type(b, draft), "operand 1");
    if (check_memory_access(b, draft))
        return emit_draft(b, draft);
    if (involves_foreign_types(b, draft) && draft->type)
        return build_unchecked(b, draft);
    if (check_composite_use(b, draft) || hn_check_image_use(b, draft) || hn_check_by_signature(b, draft)) {
        if (draft->args_taken < draft->arg_count)
            hn_misuse(b, "there are too many operands");
        return emit_draft(b, draft);
    }
    return grammar_of_draft(draft)->lifting_count ? build_as_alu(b, draft) : build_unchecked(b, draft);
}

Ref hn_draft_build(hone_builder *b, Draft *draft) {
    builder_emitter(b);
    Ref asked = draft->type;
    for (unsigned i = 0; i < draft->arg_count; i++) {
        Ref *operand = hn_draft_take(b, draft);
        *operand = hn_checked_value(b, *operand, draft->what);
    }
    draft->args_taken = 0;
    Ref built = build_checked(b, draft);
    return asked && ir_type(b->m, built) != asked ? hn_checked_as(b, built, asked, "the result") : built;
}

// The calls

static const Grammar *checked_grammar(hone_builder *b, uint32_t opcode) {
    const Grammar *grammar = core_grammar(opcode);
    bool is_structure = opcode == SpvOpVariable || opcode == SpvOpExtInst || opcode == SpvOpLine ||
                        opcode == SpvOpNoLine || (opcode >= SpvOpFunction && opcode <= SpvOpFunctionCall) ||
                        (opcode >= SpvOpPhi && opcode <= SpvOpReturnValue && opcode != SpvOpKill);
    if (!grammar || !grammar->may_be_local || is_structure)
        hn_misuse(b, "%s cannot be built this way", grammar ? grammar_name(grammar->name) : "that opcode");
    b->call = grammar_name(grammar->name);
    return grammar;
}

static Ref build_spirv(hone_builder *b, const Grammar *grammar, Draft *draft) {
    OperandWalk walk = {
        .words = draft->literals, .only_literals = true, .count = draft->arg_count + draft->literal_count};
    hn_walk_operands(&walk, grammar->operands);
    if (walk.malformed || walk.unknown || walk.literals_seen != draft->literal_count)
        hn_misuse(b, "the operands and literals do not fit the grammar");
    if (draft->type && !grammar->has_type)
        hn_misuse(b, "there is no result, so the type must be 0");
    if (draft->type && !hone_type_info_of(b->m, draft->type).kind)
        hn_misuse(b, "the result's type is not a type of this module");
    return hn_draft_build(b, draft);
}

hone_value hone_spirv(hone_builder *b, uint32_t opcode, hone_type type, const hone_value *operands,
                      size_t operand_count, const uint32_t *literals, size_t literal_count) {
    BUILD_CALL(b, 0);
    const Grammar *grammar = checked_grammar(b, opcode);
    hn_check_array(b, operands, operand_count, MAX_DRAFT_WORDS, "operands");
    hn_check_array(b, literals, literal_count, MAX_DRAFT_WORDS, "literals");
    Draft draft = {.op = opcode, .type = type};
    for (; draft.arg_count < operand_count; draft.arg_count++)
        draft.args[draft.arg_count] = operands[draft.arg_count];
    for (; draft.literal_count < literal_count; draft.literal_count++)
        draft.literals[draft.literal_count] = literals[draft.literal_count];
    return build_spirv(b, grammar, &draft);
}

static unsigned opcode_named(hone_builder *b, const char *name) {
    if (!name)
        hn_misuse(b, "the name is NULL");
    unsigned op = hn_find_signature(name);
    if (op & GLSL_FORM) {
        b->call = grammar_name(glsl_grammar(op - GLSL_FORM)->name);
        return op;
    }
    uint32_t opcode = op;
    if (op || (hone_op_find(b->m->rules, name, &opcode, NULL) == HONE_OK && !op_is_alu(opcode))) {
        checked_grammar(b, opcode);
        return opcode;
    }
    hn_misuse(b, "'%.100s' is no instruction that it makes; an ALU opcode has a function of its own", name);
}

// The grammar tells the literals from the ids, by the values of those before them.
static void sort_operands(hone_builder *b, Draft *draft, const Ref *operands, size_t count) {
    const Module *m = b->m;
    uint32_t words[MAX_DRAFT_WORDS] = {0};
    bool is_id[MAX_DRAFT_WORDS] = {0}, is_word[MAX_DRAFT_WORDS] = {0};
    for (size_t i = 0; i < count; i++) {
        is_word[i] = is_instruction(m, operands[i]) && ir_op(m, operands[i]) == SpvOpConstant &&
                     shape_is_integer(ir_shape(m, operands[i])) && const_bits(m, operands[i]) <= UINT32_MAX;
        words[i] = is_word[i] ? (uint32_t)const_bits(m, operands[i]) : 0;
    }
    OperandWalk walk = {.words = words, .count = (uint32_t)count, .is_id = is_id};
    hn_walk_operands(&walk, grammar_of_draft(draft)->operands);
    for (size_t i = 0; i < walk.at; i++) {
        if (is_id[i])
            draft->args[draft->arg_count++] = operands[i];
        else if (is_word[i])
            draft->literals[draft->literal_count++] = words[i];
        else
            hn_misuse(b, "argument %u is a literal, so it must be an integer immediate", (unsigned)i + 1);
    }
    if (walk.unknown)
        hn_misuse(b, "%u is no %s", (unsigned)walk.unknown_value, walk.unknown);
    if (walk.malformed)
        hn_misuse(b, "there are too %s operands", walk.at < count ? "many" : "few");
}

hone_value hone_instruction(hone_builder *b, const char *name, const hone_value *operands, size_t count) {
    BUILD_CALL(b, 0);
    Draft draft = {.op = opcode_named(b, name)};
    hn_check_array(b, operands, count, MAX_DRAFT_WORDS, "operands");
    sort_operands(b, &draft, operands, count);
    return hn_draft_build(b, &draft);
}
