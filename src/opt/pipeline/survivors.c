// Copying only the code that a variant's constants leave alive. opt/pipeline/survivors.h gives the idea.
#include "opt/pipeline/survivors.h"

#include "opt/flow/copier.h"

static Ref declaration(Copier *c, Ref ref) {
    if (!ref || map_get(c->copies, ref))
        return map_get(c->copies, ref);
    return ir_op(c->from, ref) == OP_REPLACED ? declaration(c, ir_resolve(c->from, ref))
                                              : hn_duplicate(c, ref);
}

static void take_declarations(Copier *c, Ref *refs, size_t count) {
    for (size_t i = 0; i < count; i++)
        refs[i] = declaration(c, refs[i]);
}

static void take_annotation(Copier *c, Annotation *annotation) {
    unsigned length = word_count_of(annotation->words);
    uint32_t *words = ARENA_RAW(&c->m->arena, uint32_t, length);
    annotation->words = memcpy(words, annotation->words, length * sizeof *words);
    take_declarations(c, words + annotation->first_ref, length - annotation->first_ref);
}

Original hn_copy_declarations(Failure *failure, const Module *original, Loan loan, Module **made) {
    enum { ROOM_FOR_CODE = 1024 };
    hn_module_copy_lists(failure, original, loan, made);
    Module *m = *made;
    RefMap copies = {ARENA_NEW(&m->arena, MapEntry, original->inst_count), .stamp = 1};
    Copier c = {.m = m, .from = original, .copies = &copies};
    hn_ir_reserve(m, (size_t)m->globals.count + ROOM_FOR_CODE);
    hn_duplicate(&c, NO_REF);
    take_declarations(&c, m->globals.items, m->globals.count);
    take_declarations(&c, m->functions.items, m->functions.count);
    for (Place *place = m->places.items; place < m->places.items + m->places.count; place++)
        *place = (Place){declaration(&c, place->line), declaration(&c, place->debug_line),
                         declaration(&c, place->scope)};
    for (uint32_t i = 0; m->has_id_decorations && i < m->annotations.count; i++)
        if (m->annotations.items[i].first_ref)
            take_annotation(&c, &m->annotations.items[i]);
    for (Ref ref = 1; ref < m->inst_count; ref++) {
        Inst *inst = ir_at(m, ref);
        inst->type = declaration(&c, inst->type);
        take_declarations(&c, inst->args, inst->arg_count);
    }
    return (Original){original, copies};
}

void hn_copy_surviving_code(Module *m, Original *original) {
    Copier c = {.m = m, .from = original->module, .copies = &original->copies};
    for (uint32_t i = 0; i < c.from->globals.count; i++) {
        Ref global = c.from->globals.items[i];
        map_set(c.copies, global, ir_resolve(m, map_get(c.copies, global)));
    }
    for (uint32_t i = 0; i < c.from->functions.count; i++)
        hn_copy_body(&c, c.from->functions.items[i]);
}
