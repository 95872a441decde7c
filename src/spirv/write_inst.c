// One instruction's words, and the names, decorations and source lines that go with it.
#include "generated/alu_ops.h"
#include "spirv/writer.h"

static void decorate(Writer *w, uint32_t id, uint32_t decoration) {
    put_words_in(w, SECTION_DECORATIONS, SpvOpDecorate, REFS(id, decoration));
}

static void write_all_annotations(Writer *w, Ref ref) {
    const Module *m = w->m;
    uint32_t id = w->ids[ref];
    FOR_EACH_ANNOTATION(m, annotation, ref) {
        unsigned op = opcode_of(annotation->words);
        unsigned length = word_count_of(annotation->words);
        if (op == SpvOpGroupDecorate || op == SpvOpGroupMemberDecorate) {
            const uint32_t operands[] = {id_of(w, annotation->words[length - 1]), id,
                                         annotation->words[AFTER_TARGET]};
            put_words_in(w, SECTION_GROUP_USES, op, operands, length - 1);
            continue;
        }
        bool is_name = op == SpvOpName || op == SpvOpMemberName;
        uint32_t *words =
            put_in(w, &w->sections[is_name ? SECTION_NAMES : SECTION_DECORATIONS], op, length - 1) - 1;
        words[ANNOTATION_TARGET] = id;
        for (unsigned i = AFTER_TARGET; i < length; i++)
            words[i] = annotation->words[i];
        for (unsigned i = annotation->first_ref; i && i < length; i++)
            words[i] = id_of(w, ir_resolve(m, words[i]));
    }
    unsigned flags = ir_at(m, ref)->flags;
    if (flags & FLAG_RELAXED)
        decorate(w, id, SpvDecorationRelaxedPrecision);
    if (flags & FLAG_NON_UNIFORM)
        decorate(w, id, SpvDecorationNonUniform);
    if (flags & FLAG_PRECISE && !m->floats.has_default_mode)
        decorate(w, id, SpvDecorationNoContraction);
}

static inline void write_annotations(Writer *w, Ref ref) {
    if (ir_annotations(w->m, ref) || ir_has(w->m, ref, FLAG_RELAXED | FLAG_NON_UNIFORM | FLAG_PRECISE))
        write_all_annotations(w, ref);
}

void hn_write_annotations(Writer *w, Ref ref) {
    write_annotations(w, ref);
}

static void write_fast_math(Writer *w, Ref ref, unsigned flags) {
    uint32_t mask = (flags & FLAG_NNAN ? SpvFPFastMathModeNotNaNMask : 0) |
                    (flags & FLAG_NINF ? SpvFPFastMathModeNotInfMask : 0) |
                    (flags & FLAG_NSZ ? SpvFPFastMathModeNSZMask : 0) |
                    (flags & FLAG_RECIP ? SpvFPFastMathModeAllowRecipMask : 0) |
                    (flags & FLAG_CONTRACT ? SpvFPFastMathModeAllowContractMask : 0) |
                    (flags & FLAG_CONTRACT && flags & FLAG_REASSOC
                         ? SpvFPFastMathModeAllowReassocMask | SpvFPFastMathModeAllowTransformMask
                         : 0);
    put_words_in(w, SECTION_DECORATIONS, SpvOpDecorate, REFS(w->ids[ref], SpvDecorationFPFastMathMode, mask));
}

static void write_permissions(Writer *w, Ref ref) {
    const Module *m = w->m;
    unsigned flags = ir_at(m, ref)->flags;
    bool is_float =
        ir_shape(m, ref).base == BASE_FLOAT || ir_shape(m, left_source(ir_at(m, ref))).base == BASE_FLOAT;
    bool is_default =
        !m->floats.defaults_are_unclear && (flags & FLAG_PERMISSIONS) == hn_default_permissions(m, ref);
    if (is_float && !is_default && (!(flags & FLAG_PRECISE) || m->floats.has_default_mode))
        write_fast_math(w, ref, flags);
}

void hn_write_phi_annotations(Writer *w, Ref phi) {
    write_annotations(w, phi);
    if (w->m->floats.has_strict_phis && ir_shape(w->m, phi).base == BASE_FLOAT)
        write_fast_math(w, phi, 0);
}

static void write_alu(Writer *w, Ref ref) {
    const Module *m = w->m;
    const Inst *inst = ir_at(m, ref);
    unsigned form = hn_native_form(m, ref);
    if (form == NO_FORM)
        hn_fail(m->arena.failure, HONE_ERROR_USAGE,
                "SPIR-V has no form for %s, and no rule of the pass `spirv` lowers it",
                ir_op_info(m, inst->op)->name);
    if (inst->op == OP_ALU(ALU_FMUL) && ir_type(m, right_source(inst)) != inst->type)
        form = SpvOpVectorTimesScalar;
    bool is_glsl = form & GLSL_FORM;
    uint32_t *words = put(w, is_glsl ? SpvOpExtInst : form, (is_glsl ? 4U : 2U) + inst->arg_count);
    *words++ = id_of(w, inst->type);
    *words++ = id_of(w, ref);
    if (is_glsl) {
        *words++ = id_of(w, w->glsl);
        *words++ = form - GLSL_FORM;
    }
    for (unsigned i = 0; i < inst->arg_count; i++)
        words[i] = id_of(w, inst->args[i]);
    if (w->has_fast_math)
        write_permissions(w, ref);
}

static void write_scalar_constant(Writer *w, Ref ref) {
    const Module *m = w->m;
    Ref type = ir_type(m, ref);
    uint64_t bits = const_bits(m, ref);
    uint32_t type_id = w->ids[type];
    uint32_t id = w->ids[ref];
    if (ir_op(m, type) == SpvOpTypeBool) {
        put_words(w, bits ? SpvOpConstantTrue : SpvOpConstantFalse, REFS(type_id, id));
        return;
    }
    unsigned width = number_width(ir_at(m, type));
    if (type_shape(m, type).base == BASE_INT)
        bits = (uint64_t)sign_extended(bits, width);
    if (width > 32)
        put_words(w, SpvOpConstant, REFS(type_id, id, (uint32_t)bits, (uint32_t)(bits >> 32)));
    else
        put_words(w, SpvOpConstant, REFS(type_id, id, (uint32_t)bits));
}

bool hn_is_written_as_null(const Module *m, const Inst *inst) {
    if (inst->flags & FLAG_PINNED || !type_shape(m, inst->type).bits)
        return false;
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (ir_op(m, inst->args[i]) != SpvOpConstant || const_bits(m, inst->args[i]))
            return false;
    return true;
}

static void interleave(Writer *w, const Inst *inst, OperandList operands, uint32_t *words) {
    uint32_t count = (uint32_t)inst->arg_count + inst->literal_count;
    VECTOR_RESERVE(&w->m->scratch, w->is_id, count);
    OperandWalk walk = {
        .words = inst_literals(inst), .only_literals = true, .count = count, .is_id = w->is_id.items};
    hn_walk_operands(&walk, operands);
    const Ref *args = inst->args;
    const uint32_t *literals = inst_literals(inst);
    for (uint32_t i = 0; i < count; i++)
        words[i] = walk.is_id[i] ? id_of(w, *args++) : *literals++;
}

static inline void write_carried(Writer *w, Ref ref) {
    const Inst *inst = ir_at(w->m, ref);
    const Grammar *grammar = known_grammar(inst->op);
    uint32_t *words = put(
        w, inst->op, (size_t)grammar->has_type + grammar->has_result + inst->arg_count + inst->literal_count);
    if (grammar->has_type)
        *words++ = id_of(w, inst->type);
    if (grammar->has_result)
        *words++ = id_of(w, ref);
    unsigned arg_count = inst->arg_count;
    unsigned literal_count = inst->literal_count;
    const Ref *args = inst->args;
    uint32_t *literals = words + arg_count;
    if (grammar->layout == LAYOUT_STORAGE_CLASS_THEN_IDS) {
        literals = words++;
    } else if (literal_count && arg_count > grammar->leading_ids) {
        interleave(w, inst, grammar->operands, words);
        return;
    }
    for (unsigned i = 0; i < arg_count; i++)
        words[i] = id_of(w, args[i]);
    for (unsigned i = 0; i < literal_count; i++)
        literals[i] = args[arg_count + i];
}

void hn_write_deferred_operands(Writer *w, const Inst *user) {
    const Module *m = w->m;
    for (unsigned i = 0; i < user->arg_count; i++) {
        Ref arg = user->args[i];
        if (ir_is_bound_to_block(m, ir_at(m, arg)) && w->last_block.of[arg] != w->block) {
            hn_write_deferred_operands(w, ir_at(m, arg));
            w->last_block.of[arg] = w->block;
            w->ids[arg] = 0;
            write_carried(w, arg);
            write_annotations(w, arg);
        }
    }
}

void hn_write_inst(Writer *w, Ref ref) {
    const Module *m = w->m;
    const Inst *inst = ir_at(m, ref);
    if (op_is_alu(inst->op)) {
        write_alu(w, ref);
    } else if (ir_is_bound_to_block(m, inst)) {
        w->last_block.of[ref] = 0;
        w->has_deferred = true;
        return;
    } else {
        if (w->has_deferred)
            hn_write_deferred_operands(w, inst);
        if (inst->op == SpvOpExtInst || inst->op == SpvOpExtInstWithForwardRefsKHR || op_is_debug(inst->op))
            hn_write_ext_inst(w, inst, id_of(w, ref));
        else
            write_carried(w, ref);
    }
    write_annotations(w, ref);
}

void hn_write_declaration(Writer *w, Ref ref) {
    const Inst *inst = ir_at(w->m, ref);
    const uint32_t *ids = w->ids;
    switch (inst->op) {
    case SpvOpTypePointer:
        put_words(w, SpvOpTypePointer,
                  REFS(ids[ref], pointer_storage_class(inst), ids[pointer_pointee(inst)]));
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        put_words(w, inst->op, REFS(ids[ref], ids[element_type(inst)], element_count(inst)));
        break;
    case SpvOpConstant: write_scalar_constant(w, ref); break;
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR: hn_write_ext_inst(w, inst, ids[ref]); break;
    default:
        if (inst->op == SpvOpConstantComposite && hn_is_written_as_null(w->m, inst))
            put_words(w, SpvOpConstantNull, REFS(ids[inst->type], ids[ref]));
        else
            write_carried(w, ref);
    }
    write_annotations(w, ref);
}

void hn_write_line(Writer *w, Ref line) {
    if (line == w->written_place.line)
        return;
    w->written_place.line = line;
    if (line)
        write_carried(w, line);
    else
        put(w, SpvOpNoLine, 0);
}
