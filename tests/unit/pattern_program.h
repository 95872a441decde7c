// Turns a rule's pattern into a function, and runs such functions, for tests of the matcher.
#ifndef HONE_TESTS_PATTERN_PROGRAM_H
#define HONE_TESTS_PATTERN_PROGRAM_H

#include "generated/alu_ops.h"
#include "ir/control.h"
#include "lang/rule.h"

enum { EVERY_FLAG = FLAG_PERMISSIONS | FLAG_IN_DOMAIN };

typedef struct Program {
    Module *m;
    Ref function;
    const Rule *rule;
    uint8_t widths[MAX_WIDTH_CLASSES];
    unsigned lanes; // of the terms that may have any number
    BaseType sign;  // of its integers
    unsigned flags;
    Ref variables[MAX_RULE_VARIABLES];
} Program;

// An empty function, with the cursor in it.
static inline void program_start(Program *p, Failure *failure) {
    hn_module_create(failure, &(hone_allocator){0}, &p->m);
    Ref nothing = hn_ir_intern(p->m, SpvOpTypeVoid, NO_REF, NULL, 0, NULL, 0);
    p->function = hn_ir_function(p->m, hn_ir_intern(p->m, SpvOpTypeFunction, NO_REF, &nothing, 1, NULL, 0));
    p->m->cursor = hn_ir_exit(p->m, head_end(p->m, p->function), NULL, 0);
}

static inline Ref program_type(const Program *p, BaseType base, unsigned class, unsigned components) {
    return hn_type_numeric(p->m, base == BASE_FLOAT ? base : p->sign, p->widths[class],
                           components ? components : p->lanes);
}

// A value of which nothing is known.
static inline Ref program_input(Module *m, Ref type) {
    return hn_ir_emit(m, SpvOpCopyObject, type, REFS(hn_undef(m, type)));
}

static inline Ref program_splat(Module *m, Ref type, uint64_t bits) {
    uint64_t lanes[MAX_COMPONENTS];
    for (unsigned i = 0; i < MAX_COMPONENTS; i++)
        lanes[i] = bits & width_mask(type_shape(m, type).bits);
    return hn_const_from_lanes(m, type, lanes);
}

// The term as a value of `base`. A variable that is still NO_REF becomes an input.
static inline Ref program_term(Program *p, const Term *term, BaseType base) {
    Module *m = p->m;
    Ref type = program_type(p, base, term->width, term->components);
    if (term_is_literal(term))
        return program_splat(m, type, hn_literal_bits(term, p->widths));
    if (term->kind == TERM_VARIABLE) {
        if (!p->variables[term->index])
            p->variables[term->index] = program_input(m, type);
        return hn_ir_coerce(m, p->variables[term->index], type);
    }
    if (term->kind == TERM_SWIZZLE) {
        Ref vector = program_term(p, term->operands[0], base);
        uint32_t components[MAX_COMPONENTS];
        for (unsigned i = 0; i < term->components; i++)
            components[i] = term->swizzle[i];
        return term->components == 1 ? hn_ir_extract(m, vector, components[0])
                                     : hn_ir_emit_with(m, SpvOpVectorShuffle, type, REFS(vector, vector),
                                                       components, term->components);
    }
    const OpInfo *op = &m->ops->ops[term->index];
    bool moves = op->properties & OP_MOVES_BITS;
    Ref sources[MAX_SOURCES];
    for (unsigned i = 0; i < op->source_count; i++)
        sources[i] = program_term(p, term->operands[i], moves ? base : op->sources[i].base);
    Ref own_type = moves ? type : program_type(p, op->result.base, term->width, term->components);
    return hn_ir_coerce(m, hn_ir_alu(m, term->index, own_type, p->flags, sources), type);
}

static inline Ref program_pattern(Program *p) {
    return program_term(p, p->rule->pattern, p->rule->pattern->base);
}

typedef uint64_t Lanes[MAX_COMPONENTS];

static inline void program_run_move(const Module *m, Ref ref, Lanes *values) {
    const Inst *inst = ir_at(m, ref);
    for (unsigned i = 0; i < ir_shape(m, ref).components; i++) {
        if (inst->op == SpvOpCompositeConstruct)
            values[ref][i] = values[inst->args[i]][0];
        else
            values[ref][i] = values[inst->args[0]][inst->op == SpvOpBitcast ? i : inst_literals(inst)[i]];
    }
}

// Fills in `values`, by reference, in which the inputs are set, under the total meaning.
static inline void program_run(const Program *p, Lanes *values) {
    const Module *m = p->m;
    for (Ref ref = 1; ref < m->inst_count; ref++) {
        const Inst *inst = ir_at(m, ref);
        if (op_is_alu(inst->op)) {
            const uint64_t *sources[MAX_SOURCES];
            for (unsigned i = 0; i < inst->arg_count; i++)
                sources[i] = values[inst->args[i]];
            hn_fold(ir_op_info(m, inst->op), hn_alu_width(m, ref), ir_shape(m, ref).components, 0, sources,
                    values[ref]);
        } else if (inst->op == SpvOpBitcast || inst->op == SpvOpCompositeConstruct ||
                   inst->op == SpvOpCompositeExtract || inst->op == SpvOpVectorShuffle) {
            program_run_move(m, ref, values);
        } else {
            hn_const_lanes(m, ref, values[ref]);
        }
    }
}

#endif
