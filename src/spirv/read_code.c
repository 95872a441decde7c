// The instructions inside a block. The commonest each have a function of their own. Any other is read as it
// stands, and then lifted to an ALU opcode if one fits.
#include "ir/debug.h"
#include "spirv/read_locals.h"

// An ALU instruction's FPFastMathMode becomes its flags. Returns the mask, and takes the decoration away.
static uint32_t take_fast_math(Module *m, Id *id) {
    uint32_t mask = 0;
    for (uint32_t *link = &id->first_annotation; *link;) {
        Annotation *annotation = &m->annotations.items[*link];
        if (opcode_of(annotation->words) == SpvOpDecorate &&
            parse_decoration(annotation->words).kind == SpvDecorationFPFastMathMode) {
            mask = *parse_decoration(annotation->words).operands;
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
    Ref variable = hn_read_variable(r, words);
    if (ir_storage_class(m, variable) != SpvStorageClassFunction)
        hn_read_invalid(r, "a variable in a function has another storage class than Function");
    ir_link_before(m, ir_next(m, r->last_variable), variable, variable);
    r->last_variable = variable;
    Id *id = id_at(r, words[WORD_RESULT]);
    r->origins.of[variable] = (Origin){.scope = r->first_scope};
    define_in_scope(r, id, variable, r->first_scope);
    ir_at(m, variable)->flags |= ir_at(m, ir_type(m, variable))->flags & FLAG_VOLATILE;
    follow_if_simple(r, id);
}

Ref hn_read_phi_variable(Reader *r, const uint32_t *phi) {
    Id *id = id_at(r, phi[WORD_RESULT]);
    if (!id->phi_variable) {
        id->phi_variable = hn_ir_local(r->m, r->function, read_type_id(r, phi[WORD_RESULT_TYPE]));
        ir_at(r->m, id->phi_variable)->flags |=
            FLAG_TEMPORARY | (id->flags & (FLAG_RELAXED | FLAG_NON_UNIFORM));
        r->origins.of[id->phi_variable] = (Origin){.scope = r->first_scope};
    }
    if (id->offset || r->origins.of[id->phi_variable].scope != r->first_scope)
        hn_read_invalid(r, "an id is defined twice");
    return id->phi_variable;
}

static void read_phi(Reader *r, const uint32_t *words) {
    Ref type = read_type_id(r, words[WORD_RESULT_TYPE]);
    Ref load = hn_ir_emit(r->m, SpvOpLoad, type, REFS(hn_read_phi_variable(r, words)));
    check_types(r, load);
    Id *id = id_at(r, words[WORD_RESULT]);
    id->flags &= (uint16_t) ~(FLAG_PINNED | FLAG_VOLATILE);
    r->m->floats.has_strict_phis |= id->has_fast_math;
    define_value(r, id, load);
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

// Returns the instruction.
static Ref read_any(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    const Grammar *grammar = known_grammar(opcode_of(words));
    if (!grammar->may_be_local)
        hn_read_invalid(r, "the instruction cannot stand in a block");
    Ref ref = hn_read_carried(r, words);
    check_types(r, ref);
    Id *id = grammar->has_result ? id_at(r, words[WORD_FIRST + grammar->has_type]) : NULL;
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
    ir_insert(m, ref);
    if (id)
        define_value(r, id, ref);
    return ref;
}

static inline bool needs_care(const Id *id) {
    return id->flags & (FLAG_PINNED | FLAG_PRECISE | FLAG_NON_UNIFORM) || id->has_fast_math;
}

static inline bool is_visible(const Reader *r, const Id *id) {
    return r->scope_is_open.items[id->scope];
}

// Returns false, and leaves the precedent as it was, if no opcode takes the operands as they are.
static NOINLINE bool set_precedent(const Module *m, Precedent *precedent, uint32_t form, Ref type,
                                   const Ref *sources, unsigned count) {
    const Grammar *grammar = form & GLSL_FORM ? glsl_grammar(form - GLSL_FORM) : known_grammar(form);
    const Lifting *lifting =
        grammar && grammar->required == count ? hn_find_lifting(m, grammar, type, sources, count) : NULL;
    if (!lifting)
        return false;
    unsigned flags =
        (lifting->is_total ? 0 : FLAG_IN_DOMAIN) |
        hn_permissions_of_types(m, type, ir_type(m, sources[lifting->is_swapped ? count - 1 : 0]));
    *precedent = (Precedent){form << 2 | count,
                             type,
                             ir_type(m, *sources),
                             ir_type(m, sources[count - 1]),
                             (uint16_t)OP_ALU(lifting->alu),
                             (uint16_t)flags,
                             lifting->is_swapped};
    return true;
}

// Finding the opcode that fits, and checking the types against it, need be done only once for each set of
// types. `operands` is where one or two ids start.
static inline void read_arithmetic(Reader *r, const uint32_t *words, uint32_t form, unsigned operands) {
    Module *m = r->m;
    unsigned count = word_count_of(words) - operands;
    Id *id = id_at(r, words[WORD_RESULT]);
    const Id *first = id_at(r, words[operands]);
    const Id *last = id_at(r, words[operands + count - 1]);
    if (needs_care(id) || !is_visible(r, first) || !is_visible(r, last)) {
        read_any(r, words);
        return;
    }
    Ref type = read_type_id(r, words[WORD_RESULT_TYPE]);
    Inst *left = ir_at(m, first->ref);
    Inst *right = ir_at(m, last->ref);
    Precedent *known = &r->precedents[(form * 5 + type + left->type * 2) % PRECEDENT_COUNT];
    bool is_known = known->form == (form << 2 | count) && known->type == type &&
                    known->first_type == left->type && known->last_type == right->type;
    if (!is_known &&
        !set_precedent(m, known, form, type, (const Ref[MAX_SOURCES]){first->ref, last->ref}, count)) {
        read_any(r, words);
        return;
    }
    Ref ref = ir_new(m, known->op, type, count, 0);
    Inst *inst = ir_at(m, ref);
    inst->flags = known->flags;
    inst->args[count - 1] = known->is_swapped ? first->ref : last->ref;
    inst->args[LEFT_SOURCE] = known->is_swapped ? last->ref : first->ref;
    left->uses++;
    right->uses += count - 1;
    ir_insert(m, ref);
    define_value(r, id, ref);
}

void hn_read_ext_inst(Reader *r, const uint32_t *words) {
    const Inst *set = ir_at(r->m, id_at(r, words[WORD_EXT_SET])->ref);
    unsigned count = word_count_of(words) - WORD_EXT_OPERANDS;
    if (set->op == SpvOpExtInstImport && set->import_kind == IMPORT_GLSL && (count == 1 || count == 2) &&
        words[WORD_EXT_NUMBER] < GLSL_FORM) {
        read_arithmetic(r, words, GLSL_FORM | words[WORD_EXT_NUMBER], WORD_EXT_OPERANDS);
        return;
    }
    if (hn_read_place(r, words))
        return;
    // This is the one instruction by which a function may refer to itself.
    uint32_t reference_count = r->references.count;
    if (ir_op(r->m, read_any(r, words)) != OP_DEBUG_DEFINITION)
        return;
    while (r->references.count > reference_count)
        if (r->callees.items[VECTOR_POP(r->references)].function != r->function)
            hn_read_invalid(r, "a DebugFunctionDefinition names another function");
}

// For an instruction that is never lifted, and whose operands are so many ids and then literals.
static inline Ref read_plain(Reader *r, const uint32_t *words, unsigned id_count) {
    Id *id = id_at(r, words[WORD_RESULT]);
    Ref ref =
        read_ids_then_literals(r, words, read_type_id(r, words[WORD_RESULT_TYPE]), WORD_OPERANDS, id_count);
    if (id->has_fast_math)
        ir_at(r->m, ref)->flags = FLAG_PINNED;
    ir_insert(r->m, ref);
    define_value(r, id, ref);
    return ref;
}

static inline void check_pointee(const Reader *r, Ref access, Ref pointer, Ref value_type) {
    const Inst *type = ir_at(r->m, ir_type(r->m, pointer));
    if (type->op != SpvOpTypePointer || pointer_pointee(type) != value_type)
        check_types(r, access);
}

// The member of a followed variable that a chain of one constant index points to, or NO_REF.
static Ref held_member(Reader *r, const Id *pointer, const Id *variable, Ref type) {
    Module *m = r->m;
    const Inst *chain = ir_at(m, pointer->ref);
    Ref whole = held_by(r, variable);
    if (!whole || !op_is_chain(chain->op) || chain_depth(chain) != 1 || chain_base(chain) != variable->ref ||
        type_pointee(m, chain->type) != type || !is_scalar_constant(m, chain_first_index(chain)))
        return NO_REF;
    uint64_t index = const_bits(m, chain_first_index(chain));
    if (index >= hn_type_length(m, ir_type(m, whole)))
        return NO_REF;
    Ref member = hn_ir_extract(m, whole, (uint32_t)index);
    r->origins.of[member] = (Origin){.scope = r->scope};
    return member;
}

static inline void read_load(Reader *r, const uint32_t *words) {
    Id *id = id_at(r, words[WORD_RESULT]);
    Id *pointer = id_at(r, words[WORD_LOAD_POINTER]);
    Id *variable = pointer->base ? &r->ids[pointer->base] : pointer;
    bool is_ordinary = word_count_of(words) == LOAD_WORDS;
    bool may_follow = variable->is_followed && is_ordinary && !needs_care(id) && is_visible(r, pointer);
    if (may_follow) {
        Ref type = read_type_id(r, words[WORD_RESULT_TYPE]);
        Ref value = variable == pointer ? held_by(r, variable) : held_member(r, pointer, variable, type);
        if (value && ir_type(r->m, value) == type && !id->ref && !id->offset) {
            id->ref = value;
            id->scope = r->scope;
            return;
        }
    }
    Ref load = is_ordinary ? read_plain(r, words, 1) : read_any(r, words);
    check_pointee(r, load, access_pointer(ir_at(r->m, load)), ir_type(r->m, load));
    if (may_follow && variable == pointer)
        hold(r, variable, load, false);
}

static inline void read_store(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    bool is_ordinary = word_count_of(words) == STORE_WORDS;
    Ref store =
        is_ordinary ? read_ids_then_literals(r, words, NO_REF, WORD_STORE_POINTER, 2) : read_any(r, words);
    const Inst *inst = ir_at(m, store);
    if (is_ordinary) {
        check_pointee(r, store, access_pointer(inst), ir_type(m, store_value(inst)));
        ir_insert(m, store);
    }
    Id *variable = id_at(r, words[WORD_STORE_POINTER]);
    if (variable->is_followed) {
        hold(r, variable, store_value(inst), true);
        mention(r, variable, store);
        variable->stores_made += is_ordinary;
    }
}

static inline void read_chain(Reader *r, const uint32_t *words) {
    Ref chain = read_plain(r, words, word_count_of(words) - WORD_OPERANDS);
    check_types(r, chain);
    Id *base = id_at(r, words[WORD_CHAIN_BASE]);
    if (base->is_followed)
        mention(r, base, chain);
}

const uint32_t *hn_read_code(Reader *r, const uint32_t *words) {
    for (;; words += word_count_of(words)) {
        r->current = words;
        unsigned count = word_count_of(words) - WORD_OPERANDS;
        switch (opcode_of(words)) {
        case SpvOpLoad: read_load(r, words); break;
        case SpvOpStore: read_store(r, words); break;
        case SpvOpAccessChain: read_chain(r, words); break;
        case SpvOpCompositeExtract: check_types(r, read_plain(r, words, 1)); break;
        case SpvOpCompositeInsert:
        case SpvOpVectorShuffle: check_types(r, read_plain(r, words, 2)); break;
        case SpvOpCompositeConstruct: check_types(r, read_plain(r, words, count)); break;
        case SpvOpExtInst: hn_read_ext_inst(r, words); break;
        case SpvOpVariable: read_variable(r, words); break;
        case SpvOpPhi: read_phi(r, words); break;
        case SpvOpUndef:
            define_global(r, id_at(r, words[WORD_RESULT]),
                          hn_undef(r->m, read_type_id(r, words[WORD_RESULT_TYPE])));
            break;
        case SpvOpLine:
        case SpvOpNoLine: hn_read_place(r, words); break;
        case SpvOpNop: break;
        case SpvOpLoopMerge:
        case SpvOpSelectionMerge:
        case SpvOpBranch:
        case SpvOpBranchConditional:
        case SpvOpSwitch:
        case SpvOpReturn:
        case SpvOpReturnValue: return words;
        default:
            if (known_grammar(opcode_of(words))->lifting_count && (count == 1 || count == 2))
                read_arithmetic(r, words, opcode_of(words), WORD_OPERANDS);
            else if (inst_effect(r->m, ir_at(r->m, read_any(r, words))) == EFFECT_TERMINATOR)
                return NULL;
        }
    }
}
