// The instructions inside a block. Each is read as it stands, and then lifted to an ALU opcode if one fits.
#include "ir/debug.h"
#include "spirv/reader.h"

// An ALU instruction's FPFastMathMode becomes its flags. Returns the mask, and takes the decoration away.
static uint32_t take_fast_math(Module *m, Id *id) {
    uint32_t mask = 0;
    for (uint32_t *link = &id->first_annotation; *link;) {
        Annotation *annotation = &m->annotations.items[*link];
        if (opcode_of(annotation->words) == SpvOpDecorate &&
            annotation->words[2] == SpvDecorationFPFastMathMode) {
            mask = annotation->words[3];
            *link = annotation->next;
        } else {
            link = &annotation->next;
        }
    }
    return mask;
}

static void grant_permissions(Module *m, Ref ref, Id *id) {
    unsigned permissions =
        id->has_fast_math ? hn_permissions_of_mask(take_fast_math(m, id)) : hn_default_permissions(m, ref);
    if (!(id->flags & FLAG_PRECISE))
        ir_at(m, ref)->flags |= permissions;
}

static void recognise_debug(const Module *m, Inst *inst) {
    if (ir_import_kind(m, ext_inst_set(inst)) != IMPORT_DEBUG)
        return;
    enum { DEFINITION_OPERANDS = 3 };
    uint32_t number = ext_inst_number(inst);
    bool is_note = inst->arg_count >= NOTE_INDICES || debug_set_of(m, inst) == DEBUG_SET_FIRST;
    if (number == DEBUG_DECLARE && inst->arg_count >= NOTE_INDICES)
        inst->op = OP_DEBUG_DECLARE;
    else if (number == DEBUG_VALUE && is_note && inst->arg_count > NOTE_SUBJECT)
        inst->op = OP_DEBUG_VALUE;
    else if (number == DEBUG_FUNCTION_DEFINITION && inst->arg_count >= DEFINITION_OPERANDS)
        inst->op = OP_DEBUG_DEFINITION;
    for (unsigned i = 0; op_is_debug(inst->op) && i < inst->arg_count; i++)
        ir_drop_use(m, inst->args[i]);
}

static void read_variable(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    Ref variable = hn_read_carried(r, words);
    check_types(r, variable);
    if (ir_storage_class(m, variable) != SpvStorageClassFunction)
        hn_read_invalid(r, "a variable in a function has another storage class than Function");
    ir_link_before(m, ir_next(m, r->last_variable), variable, variable);
    r->last_variable = variable;
    define_id(r, id_at(r, words[2]), variable);
    r->origins.of[variable].scope = r->first_scope;
    ir_at(m, variable)->flags |= ir_at(m, ir_type(m, variable))->flags & FLAG_VOLATILE;
}

Ref hn_read_phi_variable(Reader *r, const uint32_t *phi) {
    Id *id = id_at(r, phi[2]);
    if (id->offset)
        hn_read_invalid(r, "an id is defined twice");
    if (!id->index) {
        id->index = hn_ir_local(r->m, r->function, read_type_id(r, phi[1]));
        ir_at(r->m, id->index)->flags |= FLAG_TEMPORARY | (id->flags & (FLAG_RELAXED | FLAG_NON_UNIFORM));
        r->origins.of[id->index].scope = r->first_scope;
    }
    if (r->origins.of[id->index].scope != r->first_scope)
        hn_read_invalid(r, "an id is defined twice");
    return id->index;
}

static void read_phi(Reader *r, const uint32_t *words) {
    Ref load = hn_ir_emit(r->m, SpvOpLoad, read_type_id(r, words[1]), REFS(hn_read_phi_variable(r, words)));
    check_types(r, load);
    id_at(r, words[2])->flags &= ~(FLAG_PINNED | FLAG_VOLATILE);
    r->m->floats.has_strict_phis |= id_at(r, words[2])->has_fast_math;
    define_id(r, id_at(r, words[2]), load);
}

// Alignment and cache hints aside, a memory operand orders the access or makes it volatile.
static bool has_ordering_operand(const Inst *inst) {
    return (inst->op == SpvOpLoad || inst->op == SpvOpStore) && inst->literal_count &&
           memory_operand_mask(inst) &
               ~(uint32_t)(SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask);
}

// The mask of image operands is an image instruction's one literal.
static bool has_ordering_texel_operand(const Inst *inst) {
    enum { ORDERING = SpvImageOperandsVolatileTexelMask | SpvImageOperandsMakeTexelVisibleMask };
    bool is_image_access =
        (inst->op >= SpvOpImageSampleImplicitLod && inst->op <= SpvOpImageWrite) ||
        (inst->op >= SpvOpImageSparseSampleImplicitLod && inst->op <= SpvOpImageSparseRead) ||
        inst->op == SpvOpImageSampleFootprintNV;
    return is_image_access && inst->literal_count && image_operand_mask(inst) & ORDERING;
}

static void read_instruction(Reader *r, const uint32_t *words, const Grammar *grammar) {
    Module *m = r->m;
    Ref ref = hn_read_carried(r, words);
    check_types(r, ref);
    Id *id = grammar->has_result ? id_at(r, words[1 + grammar->has_type]) : NULL;
    bool may_lift = grammar->lifting_count || opcode_of(words) == SpvOpExtInst;
    if (id && may_lift && !(id->flags & FLAG_PINNED) && hn_lift(m, ref)) {
        grant_permissions(m, ref, id);
    } else {
        Inst *inst = ir_at(m, ref);
        if (inst->op == SpvOpExtInst)
            recognise_debug(m, inst);
        if ((id && id->has_fast_math) || has_ordering_operand(inst))
            inst->flags |= FLAG_PINNED;
        if (has_ordering_texel_operand(inst))
            inst->flags |= FLAG_VOLATILE;
    }
    ir_link_before(m, m->cursor, ref, ref);
    if (id)
        define_id(r, id, ref);
}

// This is the one instruction by which a function may refer to itself.
static void read_ext_inst(Reader *r, const uint32_t *words) {
    uint32_t reference_count = r->references.count;
    read_instruction(r, words, known_grammar(SpvOpExtInst));
    if (ir_op(r->m, id_at(r, words[2])->ref) != OP_DEBUG_DEFINITION)
        return;
    while (r->references.count > reference_count)
        if (r->callees.items[VECTOR_POP(r->references)].function != r->function)
            hn_read_invalid(r, "a DebugFunctionDefinition names another function");
}

void hn_read_code(Reader *r, const uint32_t *words) {
    const Grammar *grammar = known_grammar(opcode_of(words));
    if (!grammar->may_be_local)
        hn_read_invalid(r, "the instruction cannot stand in a block");
    switch (opcode_of(words)) {
    case SpvOpNop: break;
    case SpvOpLine:
    case SpvOpNoLine: hn_read_place(r, words); break;
    case SpvOpExtInst:
        if (!hn_read_place(r, words))
            read_ext_inst(r, words);
        break;
    case SpvOpVariable: read_variable(r, words); break;
    case SpvOpPhi: read_phi(r, words); break;
    case SpvOpUndef: define_id(r, id_at(r, words[2]), hn_undef(r->m, read_type_id(r, words[1]))); break;
    default: read_instruction(r, words, grammar);
    }
}
