// Terms have no types, so each takes the one that its user reads, with a bitcast where it has another.
#include "opt/rules/pattern_instance.h"

#include "ir/control.h"

void hn_program_start(Program *p, Failure *failure, const hone_allocator *allocator) {
    hn_module_create(failure, allocator, &p->m);
    Ref nothing = hn_ir_intern(p->m, SpvOpTypeVoid, NO_REF, NULL, 0, NULL, 0);
    p->function = hn_ir_function(p->m, hn_ir_intern(p->m, SpvOpTypeFunction, NO_REF, &nothing, 1, NULL, 0));
    p->m->cursor = hn_ir_exit(p->m, head_end(p->m, p->function), NULL, 0);
}

Ref hn_program_type(const Program *p, BaseType base, unsigned class, unsigned components) {
    return hn_type_numeric(p->m, base == BASE_FLOAT ? base : p->sign, p->widths[class],
                           components ? components : p->lanes);
}

Ref hn_program_input(Module *m, Ref type) {
    return hn_ir_emit(m, SpvOpCopyObject, type, REFS(hn_undef(m, type)));
}

Ref hn_program_splat(Module *m, Ref type, uint64_t bits) {
    uint64_t lanes[MAX_COMPONENTS];
    for (unsigned i = 0; i < MAX_COMPONENTS; i++)
        lanes[i] = bits & width_mask(type_shape(m, type).bits);
    return hn_const_from_lanes(m, type, lanes);
}

static Ref build_swizzle(Program *p, const Term *term, BaseType base, Ref type) {
    Ref vector = hn_program_term(p, term->operands[0], base);
    if (ir_shape(p->m, vector).components == 1)
        return term->components == 1 ? vector : hn_ir_splat(p->m, vector, term->components);
    if (term->components == 1)
        return hn_ir_extract(p->m, vector, term->swizzle[0]);
    uint32_t components[MAX_COMPONENTS];
    for (unsigned i = 0; i < term->components; i++)
        components[i] = term->swizzle[i];
    return hn_ir_emit_with(p->m, SpvOpVectorShuffle, type, REFS(vector, vector), components,
                           term->components);
}

static Ref build_operation(Program *p, const Term *term, BaseType base) {
    const OpInfo *op = &p->m->ops->ops[term->index];
    bool moves = op->properties & OP_MOVES_BITS;
    Ref sources[MAX_SOURCES];
    for (unsigned i = 0; i < op->source_count; i++)
        sources[i] =
            hn_program_term(p, term->operands[i], moves && !op->sources[i].bits ? base : op->sources[i].base);
    Ref type = hn_program_type(p, moves ? base : op->result.base, term->width, term->components);
    return hn_ir_alu(p->m, term->index, type, p->flags, sources);
}

Ref hn_program_term(Program *p, const Term *term, BaseType base) {
    Module *m = p->m;
    Ref type = hn_program_type(p, base, term->width, term->components);
    switch (term->kind) {
    case TERM_VARIABLE:
        if (!p->variables[term->index])
            p->variables[term->index] = hn_program_input(m, type);
        return hn_ir_coerce(m, p->variables[term->index], type);
    case TERM_SWIZZLE: return build_swizzle(p, term, base, type);
    case TERM_OP: return hn_ir_coerce(m, build_operation(p, term, base), type);
    default: return hn_program_splat(m, type, hn_literal_bits(term, p->widths));
    }
}
