// Names and decorations. Each is kept as the whole SPIR-V instruction that gave it, in a list for its target,
// so the writer can copy it. SPIR-V has six instructions that decorate, and groups besides; this is the one
// place that knows their layouts, and everything else asks for a Decoration.
//
// RelaxedPrecision, NonUniform and NoContraction are flags of the instruction instead, unless they are on a
// member, so that they follow a value through the passes.
#ifndef HONE_IR_ANNOTATIONS_H
#define HONE_IR_ANNOTATIONS_H

#include "ir/module.h"

// In place of a member's index: the target itself, or either.
#define NO_MEMBER UINT32_MAX
#define ANY_MEMBER (UINT32_MAX - 1)

typedef struct Decoration {
    uint32_t kind, member;
    const uint32_t *operands; // NULL if there is no such decoration
    uint32_t operand_count;
} Decoration;

typedef enum AnnotationKind { ANNOTATION_NAME, ANNOTATION_DECORATION, ANNOTATION_GROUP } AnnotationKind;

// The words of any annotation start with its opcode and its target. One that applies a group to a target ends
// with the group.
enum { ANNOTATION_TARGET = 1, AFTER_TARGET };

static inline unsigned opcode_of(const uint32_t *words) {
    return words[0] & SpvOpCodeMask;
}

static inline unsigned word_count_of(const uint32_t *words) {
    return words[0] >> SpvWordCountShift;
}

static inline AnnotationKind annotation_kind(const uint32_t *words) {
    unsigned op = opcode_of(words);
    if (op == SpvOpName || op == SpvOpMemberName)
        return ANNOTATION_NAME;
    return op == SpvOpGroupDecorate || op == SpvOpGroupMemberDecorate ? ANNOTATION_GROUP
                                                                      : ANNOTATION_DECORATION;
}

// Of an ANNOTATION_DECORATION.
static inline Decoration parse_decoration(const uint32_t *words) {
    unsigned op = opcode_of(words);
    bool is_of_member = op != SpvOpDecorate && op != SpvOpDecorateId && op != SpvOpDecorateString;
    unsigned kind_at = AFTER_TARGET + is_of_member;
    return (Decoration){words[kind_at], is_of_member ? words[AFTER_TARGET] : NO_MEMBER, words + kind_at + 1,
                        word_count_of(words) - kind_at - 1};
}

// The index of the target's first annotation, or 0.
static inline uint32_t ir_annotations(const Module *m, Ref ref) {
    return ref < m->first_annotation.count ? m->first_annotation.items[ref] : 0;
}

#define FOR_EACH_ANNOTATION(m, annotation, target)                                                           \
    for (const Annotation *(annotation) = (m)->annotations.items + ir_annotations(m, target);                \
         (annotation) != (m)->annotations.items; (annotation) = (m)->annotations.items + (annotation)->next)

// Targets may share a list, or its tail.
void hn_set_annotations(Module *m, Ref target, uint32_t first);
// Copies the instruction, whose target is ignored.
void hn_annotate(Module *m, Ref target, const uint32_t *words);
// `member` may be NO_MEMBER. The operands are literals.
void hn_decorate(Module *m, Ref target, uint32_t member, uint32_t kind, const uint32_t *operands,
                 size_t count);
// Removes, from every target, the annotations for which `is_dropped` holds.
void hn_drop_annotations(Module *m, bool (*is_dropped)(const uint32_t *words, const void *context),
                         const void *context);

// Calls `visit` for each decoration of the target and its members, whether it has it directly or through a
// group, until that returns true. Returns whether it did.
bool hn_visit_decorations(const Module *m, Ref target, bool (*visit)(Decoration decoration, void *context),
                          void *context);
Decoration hn_get_decoration(const Module *m, Ref target, uint32_t member, uint32_t kind);
// The first operand of that decoration, or `otherwise`.
uint32_t hn_decoration_value(const Module *m, Ref target, uint32_t member, uint32_t kind, uint32_t otherwise);

static inline bool ir_is_decorated(const Module *m, Ref target, uint32_t kind) {
    return ir_annotations(m, target) && hn_get_decoration(m, target, NO_MEMBER, kind).operands;
}

// Fills `values`, which has room for each member of the struct, in one search.
void hn_member_decoration_values(const Module *m, Ref type, uint32_t kind, uint32_t otherwise,
                                 uint32_t *values);

// The flag that stands for a decoration, or 0.
unsigned hn_flag_of_decoration(uint32_t kind);

// NULL if it has none.
const char *hn_find_name(const Module *m, Ref target);

#endif
