// Removes debug information, or whatever is non-semantic. Strings and constants that only those used are then
// left out by the writer.
#include "opt/pipeline/pipeline.h"

typedef struct Stripper {
    Module *m;
    bool debug, non_semantic;
} Stripper;

static bool strips_set(const Stripper *s, Ref import) {
    ImportKind kind = ir_import_kind(s->m, import);
    return kind == IMPORT_DEBUG || (kind == IMPORT_NON_SEMANTIC && s->non_semantic);
}

static bool strips_extension(const Stripper *s, const char *name) {
    return s->non_semantic &&
           (strcmp(name, "SPV_KHR_non_semantic_info") == 0 || strcmp(name, "SPV_GOOGLE_user_type") == 0 ||
            strcmp(name, "SPV_GOOGLE_hlsl_functionality1") == 0);
}

static bool strips_inst(const Stripper *s, Ref ref) {
    const Inst *inst = ir_at(s->m, ref);
    switch (inst->op) {
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpModuleProcessed: return s->debug;
    case SpvOpExtension: return strips_extension(s, ir_string(s->m, ref));
    case SpvOpExtInstImport: return strips_set(s, ref);
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR: return strips_set(s, ext_inst_set(inst));
    default: return op_is_debug(inst->op);
    }
}

static bool strips_annotation(const uint32_t *words, const void *context) {
    const Stripper *s = context;
    if (annotation_kind(words) != ANNOTATION_DECORATION)
        return annotation_kind(words) == ANNOTATION_NAME && s->debug;
    uint32_t kind = parse_decoration(words).kind;
    return s->non_semantic && (kind == SpvDecorationUserSemantic || kind == SpvDecorationUserTypeGOOGLE ||
                               kind == SpvDecorationCounterBuffer);
}

static void strip(Optimizer *o) {
    Module *m = o->m;
    Stripper s = {m, o->options->flags & HONE_STRIP_DEBUG, o->options->flags & HONE_STRIP_NONSEMANTIC};
    hn_drop_annotations(m, strips_annotation, &s);
    for (Place *place = m->places.items; place < m->places.items + m->places.count; place++)
        *place = (Place){.line = s.debug ? NO_REF : place->line};
    uint32_t count = 0;
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (!strips_inst(&s, m->globals.items[i]))
            m->globals.items[count++] = m->globals.items[i];
    m->globals.count = count;
    for (uint32_t i = 0; i < m->functions.count; i++)
        FOR_EACH_INST (m, ref, m->functions.items[i])
            if (strips_inst(&s, ref))
                ir_unlink(m, ref, ref);
}

const Pass hn_strip_pass = {.name = "strip", .on_module = strip, .keeps = HAS_NO_TEMPORARIES | IS_TIDY};
