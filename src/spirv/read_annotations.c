// Names and decorations. They come before what they annotate, so each is put on a list for its target's id,
// and stays in the module's words. The few that matter to the optimiser also set flags for the target.
#include "spirv/reader.h"

static inline void append_annotation(Reader *r, Id *target, const uint32_t *words, uint32_t first_ref) {
    Module *m = r->m;
    uint32_t index = m->annotations.count;
    VECTOR_PUSH(&m->arena, m->annotations, (Annotation){.words = words, .first_ref = first_ref});
    *(target->last_annotation ? &m->annotations.items[target->last_annotation].next
                              : &target->first_annotation) = index;
    target->last_annotation = index;
}

void hn_read_apply_annotations(Reader *r, const Id *id, Ref ref) {
    Inst *inst = ir_at(r->m, ref);
    if (id->first_annotation)
        hn_set_annotations(r->m, ref, id->first_annotation);
    // A constant is shared by all that are equal, and a type takes only some flags.
    if (!op_is_constant(inst->op) && inst->op != SpvOpUndef && inst->type)
        inst->flags |= id->flags;
}

// Notes what the decoration means for the optimiser. False if a flag now stands for it, or it is only a hint
// that would not survive rewriting.
static inline bool note_decoration(Reader *r, Id *target, Decoration decoration) {
    Module *m = r->m;
    unsigned flag = 0;
    switch (decoration.kind) {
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
        if (*decoration.operands == SpvBuiltInHelperInvocation ||
            *decoration.operands == SpvBuiltInRayTmaxKHR)
            target->flags |= FLAG_VOLATILE;
        break;
    case SpvDecorationVolatile:
    case SpvDecorationCoherent:
        target->flags |= FLAG_VOLATILE;
        m->has_volatile = true;
        break;
    default: break;
    }
    if (decoration.member != NO_MEMBER)
        return true;
    target->flags |= (flag ? flag : FLAG_PINNED);
    return !flag;
}

static void append_with_ids(Reader *r, Id *target, const uint32_t *words, Decoration decoration) {
    Module *m = r->m;
    unsigned length = word_count_of(words);
    uint32_t *copy = memcpy(ARENA_RAW(&m->arena, uint32_t, length), words, length * sizeof *words);
    unsigned first_id = length - decoration.operand_count;
    for (unsigned i = first_id; i < length; i++)
        VECTOR_PUSH(&m->scratch, r->fixups, (Fixup){&copy[i], words[i], false});
    append_annotation(r, target, copy, first_id);
    m->has_id_decorations = true;
}

// Whether the grammar has the decoration, and it takes just the one integer or none that it is given.
static inline bool is_plain(Decoration decoration) {
    const OperandList *operands = &known_grammar(SpvOpDecorate)->operands;
    const Enumerant *known =
        find_enumerant(hn_operands[operands->first + operands->count - 1].kind, decoration.kind);
    unsigned given = decoration.operand_count;
    return known && given == known->parameters.count &&
           (!given || (given == 1 && hn_operands[known->parameters.first].kind == KIND_LITERAL));
}

static inline void read_decoration(Reader *r, const uint32_t *words) {
    Decoration decoration = parse_decoration(words);
    if (!is_plain(decoration))
        hn_read_classify(r, words, ANNOTATION_TARGET);
    Id *target = id_at(r, words[ANNOTATION_TARGET]);
    if (!note_decoration(r, target, decoration))
        return;
    if (opcode_of(words) == SpvOpDecorateId || opcode_of(words) == SpvOpMemberDecorateIdEXT)
        append_with_ids(r, target, words, decoration);
    else
        append_annotation(r, target, words, 0);
}

static void declare_group(Reader *r, const uint32_t *words) {
    Ref group = hn_ir_new(r->m, SpvOpDecorationGroup, NO_REF, 0, 0);
    ir_at(r->m, group)->flags = FLAG_PINNED;
    hn_ir_declare(r->m, group);
    define_global(r, id_at(r, words[WORD_FIRST]), group);
}

// An annotation of hone's own making. Its last word is a reference if `ends_in_group`.
static void append_made(Reader *r, Id *target, unsigned op, bool ends_in_group, const uint32_t *operands,
                        size_t count) {
    size_t length = AFTER_TARGET + count;
    uint32_t *words = ARENA_NEW(&r->m->arena, uint32_t, length);
    *words = (uint32_t)length << SpvWordCountShift | op;
    memcpy(words + AFTER_TARGET, operands, count * sizeof *words);
    append_annotation(r, target, words, ends_in_group ? (uint32_t)length - 1 : 0);
}

static void apply_group(Reader *r, const uint32_t *words) {
    unsigned op = opcode_of(words);
    bool on_members = op == SpvOpGroupMemberDecorate;
    const Id *group = id_at(r, words[WORD_FIRST]);
    if (ir_op(r->m, group->ref) != SpvOpDecorationGroup)
        hn_read_invalid(r, "the id is not a decoration group");
    r->m->has_id_decorations = true;
    for (unsigned i = WORD_AFTER_FIRST; i + on_members < word_count_of(words); i += 1U + on_members) {
        Id *target = id_at(r, words[i]);
        if (on_members) {
            uint32_t member = words[i + 1];
            target->flags |= group->flags & FLAG_VOLATILE;
            append_made(r, target, op, true, REFS(member, group->ref));
            if (group->flags & FLAG_RELAXED)
                append_made(r, target, SpvOpMemberDecorate, false,
                            REFS(member, SpvDecorationRelaxedPrecision));
        } else {
            target->flags |= group->flags | (group->has_fast_math ? FLAG_PINNED : 0);
            target->is_linked |= group->is_linked;
            append_made(r, target, op, true, REFS(group->ref));
        }
    }
}

const uint32_t *hn_read_annotations(Reader *r, const uint32_t *words) {
    for (; words < r->end; words += word_count_of(words)) {
        start_instruction(r, words);
        switch (opcode_of(words)) {
        case SpvOpName:
        case SpvOpMemberName:
            if (words[word_count_of(words) - 1] >> 24)
                hn_read_invalid(r, "the name has no end");
            append_annotation(r, id_at(r, words[ANNOTATION_TARGET]), words, 0);
            break;
        case SpvOpDecorate:
        case SpvOpMemberDecorate:
        case SpvOpDecorateId:
        case SpvOpDecorateString:
        case SpvOpMemberDecorateString:
        case SpvOpMemberDecorateIdEXT: read_decoration(r, words); break;
        case SpvOpDecorationGroup: declare_group(r, words); break;
        case SpvOpGroupDecorate:
        case SpvOpGroupMemberDecorate: apply_group(r, words); break;
        default: return words;
        }
    }
    return words;
}
