// From ids to references, for any instruction that the grammar describes. SPIR-V lets a value be used
// wherever its definition dominates; one that is used outside its arm is passed through a temporary here.
#include "ir/debug.h"
#include "spirv/reader.h"

enum { MAX_REMADE = 256 };

const bool *hn_read_classify(Reader *r, const uint32_t *words, unsigned first) {
    VECTOR_RESERVE(&r->m->scratch, r->is_id, word_count_of(words));
    OperandWalk walk = {
        .words = words + first, .count = word_count_of(words) - first, .is_id = r->is_id.items};
    hn_walk_operands(&walk, known_grammar(opcode_of(words))->operands);
    if (walk.unknown)
        hn_read_unknown(r, walk.unknown, walk.unknown_value);
    if (walk.malformed)
        hn_read_invalid(r, "the operands do not fit the grammar");
    return walk.is_id;
}

// Images, logical pointers and conversions with a rounding mode cannot pass through phis, so they are worked
// out again where they are needed.
static bool can_be_remade(const Module *m, const Inst *inst) {
    if (type_is_plain(m, inst->type) && !(inst->op == SpvOpFConvert && inst->flags & FLAG_PINNED))
        return false;
    if (inst->op == SpvOpLoad) {
        Ref pointer_type = ir_type(m, access_pointer(inst));
        return ir_op(m, pointer_type) == SpvOpTypePointer &&
               type_storage_class(m, pointer_type) == SpvStorageClassUniformConstant;
    }
    return inst_effect(m, inst) == EFFECT_PURE || inst_effect(m, inst) == EFFECT_ANCHORED;
}

static Ref through_temporary(Reader *r, Ref value) {
    Module *m = r->m;
    if (!r->origins.of[value].temporary) {
        Ref variable = hn_ir_local(m, r->function, ir_type(m, value));
        ir_at(m, variable)->flags |= FLAG_TEMPORARY;
        m->has_unwritable_phis |= hn_type_is_storage_only(m, ir_type(m, value));
        r->origins.of[value].temporary = variable;
        Ref cursor = m->cursor;
        m->cursor = ir_next(m, value);
        hn_ir_store(m, variable, value);
        m->cursor = cursor;
    }
    Ref load = hn_ir_load(m, r->origins.of[value].temporary);
    r->origins.of[load] = (Origin){.scope = r->scope};
    return load;
}

static Ref bring_into_scope(Reader *r, Ref value, unsigned *budget) {
    Module *m = r->m;
    uint32_t scope = ir_has(m, value, FLAG_GLOBAL) ? SCOPE_GLOBAL : r->origins.of[value].scope;
    if (r->scope_is_open.items[scope])
        return value;
    if (scope < r->first_scope)
        hn_read_invalid(r, "a value is used outside its function");
    const Inst *inst = ir_at(m, value);
    if (!can_be_remade(m, inst) || !*budget)
        return through_temporary(r, value);
    --*budget;
    Ref copy = hn_ir_new(m, inst->op, inst->type, inst->arg_count, inst->literal_count);
    Ref *args = ir_at(m, copy)->args;
    for (unsigned i = 0; i < (unsigned)inst->arg_count + inst->literal_count; i++)
        args[i] = i < inst->arg_count ? bring_into_scope(r, inst->args[i], budget) : inst->args[i];
    for (unsigned i = 0; i < inst->arg_count; i++)
        ir_at(m, args[i])->uses++;
    ir_at(m, copy)->flags = inst->flags;
    hn_set_annotations(m, copy, ir_annotations(m, value));
    ir_link_before(m, m->cursor, copy, copy);
    r->origins.of[copy] = (Origin){.scope = r->scope};
    return copy;
}

static bool may_name_function(Reader *r, uint32_t id) {
    const uint32_t *words = r->current;
    switch (opcode_of(words)) {
    case SpvOpFunctionCall: return words[WORD_CALLEE] == id; // one that is also an argument fails its check
    case SpvOpExtInst: return ir_import_kind(r->m, id_at(r, words[WORD_EXT_SET])->ref) != IMPORT_GLSL;
    default: return op_may_name_function(opcode_of(words)) && !known_grammar(opcode_of(words))->lifting_count;
    }
}

Ref hn_read_unusual_operand(Reader *r, uint32_t id) {
    if (names_function(r, id)) {
        if (!may_name_function(r, id))
            hn_read_invalid(r, "a function is used as a value");
        return hn_read_function_reference(r, id);
    }
    const Id *entry = id_at(r, id);
    if (!entry->ref)
        hn_read_invalid(r, "an id is used but not defined; the module may be cut short");
    unsigned budget = MAX_REMADE;
    return bring_into_scope(r, entry->ref, &budget);
}

static Ref read_ext_inst(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    Ref import = read_operand(r, words[WORD_EXT_SET]);
    if (ir_op(m, import) != SpvOpExtInstImport)
        hn_read_invalid(r, "the set is not an OpExtInstImport");
    ImportKind kind = ir_import_kind(m, import);
    unsigned count = word_count_of(words) - WORD_EXT_OPERANDS;
    if (kind == IMPORT_UNKNOWN)
        hn_fail(m->arena.failure, HONE_ERROR_UNSUPPORTED,
                "the instruction set \"%.100s\" is not in this build's SPIR-V grammar; compile the shader "
                "without it",
                ir_string(m, import));
    if (kind == IMPORT_GLSL && !glsl_grammar(words[WORD_EXT_NUMBER]))
        hn_read_unknown(r, "GLSL.std.450 instruction", words[WORD_EXT_NUMBER]);
    if (kind == IMPORT_GLSL && count != glsl_grammar(words[WORD_EXT_NUMBER])->required)
        hn_read_invalid(r, "the operands do not fit the grammar");
    DebugSet set = ir_at(m, import)->debug_set;
    if (!hn_debug_layout_is_known(set, words[WORD_EXT_NUMBER]))
        hn_read_unknown(r, "debug instruction", words[WORD_EXT_NUMBER]);
    Ref ref = hn_ir_new(m, opcode_of(words), read_type_id(r, words[WORD_RESULT_TYPE]), 1 + count, 1);
    Ref *args = ir_at(m, ref)->args;
    args[EXT_INST_SET] = import;
    args[EXT_INST_OPERANDS + count + EXT_INST_NUMBER] = words[WORD_EXT_NUMBER];
    for (unsigned i = 0; i < count; i++) {
        uint32_t id = words[WORD_EXT_OPERANDS + i];
        args[EXT_INST_OPERANDS + i] = NO_REF;
        if (kind == IMPORT_DEBUG && hn_debug_operand_is_literal(set, words[WORD_EXT_NUMBER], i))
            args[EXT_INST_OPERANDS + i] = hn_const_uint(m, id);
        else if (!r->function && !id_at(r, id)->ref)
            VECTOR_PUSH(&m->scratch, r->fixups, (Fixup){&args[EXT_INST_OPERANDS + i], id, true});
        else
            args[EXT_INST_OPERANDS + i] = read_operand(r, id);
    }
    return ref;
}

static Ref read_any_layout(Reader *r, const uint32_t *words, unsigned first, Ref type) {
    const bool *is_id = hn_read_classify(r, words, first);
    unsigned count = word_count_of(words) - first;
    unsigned id_count = 0;
    for (unsigned i = 0; i < count; i++)
        id_count += is_id[i];
    Ref ref = hn_ir_new(r->m, opcode_of(words), type, id_count, count - id_count);
    Ref *args = ir_at(r->m, ref)->args;
    uint32_t *literals = args + id_count;
    for (unsigned i = 0; i < count; i++) {
        if (is_id[i])
            *args++ = read_operand(r, words[first + i]);
        else
            *literals++ = words[first + i];
    }
    return ref;
}

Ref hn_read_carried(Reader *r, const uint32_t *words) {
    unsigned op = opcode_of(words);
    if (op == SpvOpExtInst || op == SpvOpExtInstWithForwardRefsKHR)
        return read_ext_inst(r, words);
    const Grammar *grammar = known_grammar(op);
    unsigned first = 1U + grammar->has_type + grammar->has_result;
    unsigned count = word_count_of(words) - first;
    Ref type = grammar->has_type ? read_type_id(r, words[WORD_RESULT_TYPE]) : NO_REF;
    const uint32_t *ids = words + first;
    unsigned id_count = MIN(count, grammar->leading_ids);
    const uint32_t *literals = ids + id_count;
    if (id_count < count && grammar->layout != LAYOUT_IDS_THEN_INTEGERS) {
        if (grammar->layout != LAYOUT_STORAGE_CLASS_THEN_IDS || count > grammar->operands.count ||
            !find_enumerant(hn_operands[grammar->operands.first].kind, *ids))
            return read_any_layout(r, words, first, type);
        literals = ids++;
        id_count = count - 1;
    }
    Ref ref = ir_new(r->m, op, type, id_count, count - id_count);
    Ref *args = ir_at(r->m, ref)->args;
    for (unsigned i = 0; i < id_count; i++)
        args[i] = read_operand(r, ids[i]);
    for (unsigned i = id_count; i < count; i++)
        args[i] = *literals++;
    return ref;
}

Ref hn_read_variable(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    Ref type = read_type_id(r, words[WORD_RESULT_TYPE]);
    if (word_count_of(words) == WORD_OPERANDS + 1 && ir_op(m, type) == SpvOpTypePointer &&
        type_storage_class(m, type) == words[WORD_OPERANDS])
        return read_ids_then_literals(r, words, type, WORD_OPERANDS, 0);
    Ref variable = hn_read_carried(r, words);
    check_types(r, variable);
    return variable;
}

static void enter_place(Reader *r) {
    Module *m = r->m;
    bool is_known = r->place.line || r->place.debug_line || r->place.scope;
    m->place = is_known ? m->places.count : 0;
    if (is_known)
        VECTOR_PUSH(&m->arena, m->places, r->place);
}

static Ref read_marker(Reader *r, const uint32_t *words) {
    Ref ref = hn_read_carried(r, words);
    Inst *inst = ir_at(r->m, ref);
    inst->flags |= FLAG_GLOBAL;
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (!ir_has(r->m, inst->args[i], FLAG_GLOBAL) || ir_op(r->m, inst->args[i]) == SpvOpFunction)
            hn_read_invalid(r, "a source location refers to a value or a function");
    return ref;
}

static bool read_debug_place(Reader *r, const uint32_t *words) {
    Ref import = id_at(r, words[WORD_EXT_SET])->ref;
    if (!r->function || ir_op(r->m, import) != SpvOpExtInstImport ||
        ir_import_kind(r->m, import) != IMPORT_DEBUG)
        return false;
    switch (words[WORD_EXT_NUMBER]) {
    case DEBUG_LINE: r->place.debug_line = read_marker(r, words); return true;
    case DEBUG_NO_LINE: r->place.debug_line = NO_REF; return true;
    case DEBUG_SCOPE: r->place.scope = read_marker(r, words); return true;
    case DEBUG_NO_SCOPE: r->place.scope = NO_REF; return true;
    default: return false;
    }
}

bool hn_read_place(Reader *r, const uint32_t *words) {
    unsigned op = opcode_of(words);
    if (op == SpvOpLine || op == SpvOpNoLine)
        r->place.line = op == SpvOpLine ? read_marker(r, words) : NO_REF;
    else if (op != SpvOpExtInst || !read_debug_place(r, words))
        return false;
    enter_place(r);
    return true;
}
