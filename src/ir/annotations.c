// Adding, finding and removing names and decorations. See ir/annotations.h.
#include "ir/annotations.h"

// A large table gets a block of its own, rather than start a chunk that may stay empty.
static void reserve_table(Module *m, Words *table, uint32_t needed) {
    enum { LARGE = 1024 };
    if (needed < LARGE) {
        VECTOR_RESERVE(&m->arena, *table, needed - table->count);
        return;
    }
    uint32_t capacity = MAX(needed, 2 * table->count);
    uint32_t *items = hn_arena_resize(&m->arena, NULL, capacity * sizeof *items);
    if (table->count)
        memcpy(items, table->items, table->count * sizeof *items);
    table->items = items;
    table->capacity = capacity;
}

void hn_set_annotations(Module *m, Ref target, uint32_t first) {
    Words *table = &m->first_annotation;
    if (target >= table->count) {
        if (!first)
            return;
        reserve_table(m, table, target + 1);
        memset(table->items + table->count, 0, (table->capacity - table->count) * sizeof(uint32_t));
        table->count = table->capacity;
    }
    table->items[target] = first;
}

static void add_annotation(Module *m, Ref target, const uint32_t *words) {
    VECTOR_PUSH(&m->arena, m->annotations, (Annotation){.words = words, .next = ir_annotations(m, target)});
    hn_set_annotations(m, target, m->annotations.count - 1);
}

void hn_annotate(Module *m, Ref target, const uint32_t *words) {
    size_t size = word_count_of(words) * sizeof *words;
    add_annotation(m, target, memcpy(arena_alloc(&m->arena, size), words, size));
}

void hn_decorate(Module *m, Ref target, uint32_t member, uint32_t kind, const uint32_t *operands,
                 size_t count) {
    bool is_of_member = member != NO_MEMBER;
    size_t length = AFTER_TARGET + is_of_member + 1 + count;
    uint32_t *words = ARENA_NEW(&m->arena, uint32_t, length);
    *words = (uint32_t)length << SpvWordCountShift | (is_of_member ? SpvOpMemberDecorate : SpvOpDecorate);
    words[AFTER_TARGET] = member;
    words[AFTER_TARGET + is_of_member] = kind;
    for (size_t i = 0; i < count; i++)
        words[length - count + i] = operands[i];
    add_annotation(m, target, words);
}

void hn_drop_annotations(Module *m, bool (*is_dropped)(const uint32_t *words, const void *context),
                         const void *context) {
    for (uint32_t i = 0; i < m->first_annotation.count; i++) {
        for (uint32_t *link = &m->first_annotation.items[i]; *link;) {
            Annotation *annotation = &m->annotations.items[*link];
            if (is_dropped(annotation->words, context))
                *link = annotation->next;
            else
                link = &annotation->next;
        }
    }
}

// A group that is applied to a group means nothing, and is not followed.
static bool visit_group(const Module *m, const uint32_t *use, bool (*visit)(Decoration, void *),
                        void *context) {
    FOR_EACH_ANNOTATION(m, annotation, use[word_count_of(use) - 1]) {
        if (annotation_kind(annotation->words) != ANNOTATION_DECORATION)
            continue;
        Decoration decoration = parse_decoration(annotation->words);
        if (opcode_of(use) == SpvOpGroupMemberDecorate)
            decoration.member = use[AFTER_TARGET];
        if (visit(decoration, context))
            return true;
    }
    return false;
}

bool hn_visit_decorations(const Module *m, Ref target, bool (*visit)(Decoration decoration, void *context),
                          void *context) {
    FOR_EACH_ANNOTATION(m, annotation, target) {
        AnnotationKind kind = annotation_kind(annotation->words);
        if (kind == ANNOTATION_GROUP
                ? visit_group(m, annotation->words, visit, context)
                : kind != ANNOTATION_NAME && visit(parse_decoration(annotation->words), context))
            return true;
    }
    return false;
}

static bool take_if_wanted(Decoration decoration, void *context) {
    Decoration *wanted = context;
    bool is_wanted = decoration.kind == wanted->kind &&
                     (decoration.member == wanted->member || wanted->member == ANY_MEMBER);
    if (is_wanted)
        *wanted = decoration;
    return is_wanted;
}

Decoration hn_get_decoration(const Module *m, Ref target, uint32_t member, uint32_t kind) {
    Decoration wanted = {.kind = kind, .member = member};
    hn_visit_decorations(m, target, take_if_wanted, &wanted);
    return wanted;
}

uint32_t hn_decoration_value(const Module *m, Ref target, uint32_t member, uint32_t kind,
                             uint32_t otherwise) {
    Decoration found = hn_get_decoration(m, target, member, kind);
    return found.operand_count ? *found.operands : otherwise;
}

typedef struct MemberValues {
    uint32_t kind, count;
    uint32_t *values;
} MemberValues;

static bool take_member_value(Decoration decoration, void *context) {
    const MemberValues *wanted = context;
    if (decoration.kind == wanted->kind && decoration.member < wanted->count && decoration.operand_count)
        wanted->values[decoration.member] = *decoration.operands;
    return false;
}

void hn_member_decoration_values(const Module *m, Ref type, uint32_t kind, uint32_t otherwise,
                                 uint32_t *values) {
    MemberValues wanted = {kind, ir_at(m, type)->arg_count, values};
    for (uint32_t i = 0; i < wanted.count; i++)
        values[i] = otherwise;
    hn_visit_decorations(m, type, take_member_value, &wanted);
}

unsigned hn_flag_of_decoration(uint32_t kind) {
    switch (kind) {
    case SpvDecorationRelaxedPrecision: return FLAG_RELAXED;
    case SpvDecorationNonUniform: return FLAG_NON_UNIFORM;
    case SpvDecorationNoContraction: return FLAG_PRECISE;
    default: return 0;
    }
}

const char *hn_find_name(const Module *m, Ref target) {
    FOR_EACH_ANNOTATION(m, annotation, target)
    if (opcode_of(annotation->words) == SpvOpName)
        return (const char *)(annotation->words + AFTER_TARGET);
    return NULL;
}
