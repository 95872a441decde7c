// The builder's arithmetic. An instruction's width and length are inferred from its sources.
#include "api/builder/builder.h"
#include "ir/grammar.h"
#include "lang/op_set.h"

// What the sources settle between them.
typedef struct Inference {
    Ref model; // the type of the first source of an unsized type
    unsigned model_index;
    unsigned components;
    bool has_float;
} Inference;

static _Noreturn void refuse_source(hone_builder *b, unsigned index, Ref type, const char *wanted) {
    hn_misuse(b, "source %u is %s, but must be %s", index + 1, type ? hn_type_text(b, type) : "not a value",
              wanted);
}

static _Noreturn void refuse_unlike(hone_builder *b, unsigned index, Ref type, const Inference *so_far) {
    Text wanted = {.arena = &b->m->scratch};
    hn_text_printf(&wanted, "like source %u, which is %s", so_far->model_index + 1,
                   hn_type_text(b, so_far->model));
    refuse_source(b, index, type, text_string(&wanted));
}

static _Noreturn void refuse_length(hone_builder *b, unsigned index, Ref type, unsigned length) {
    Text wanted = {.arena = &b->m->scratch};
    hn_text_printf(&wanted, length > 1 ? "a scalar or have %u components" : "a scalar", length);
    refuse_source(b, index, type, text_string(&wanted));
}

static _Noreturn void refuse_width(hone_builder *b, const OpInfo *op, unsigned index, Ref type) {
    Text wanted = {.arena = &b->m->scratch};
    text_puts(&wanted, "of one of the widths");
    for (int bits = -1; (bits = op_next_width(op, bits)) > 0;)
        hn_text_printf(&wanted, " %d", bits);
    refuse_source(b, index, type, text_string(&wanted));
}

static inline void infer_from(hone_builder *b, const OpInfo *op, unsigned index, Ref source,
                              Inference *inference) {
    Module *m = b->m;
    OpType wanted = op->sources[index];
    Ref type = ir_op(m, source) == SpvOpFunction ? NO_REF : ir_type(m, source);
    Shape shape = type_shape(m, type);
    bool is_float = shape.base == BASE_FLOAT, any_kind = !wanted.bits && op->properties & OP_MOVES_BITS;
    if (!type || !shape.bits || (wanted.bits && shape.bits != wanted.bits) ||
        (is_float != (wanted.base == BASE_FLOAT) && !any_kind))
        refuse_source(b, index, type, hn_op_type_text(&m->scratch, wanted));
    inference->has_float |= is_float;

    if (!wanted.bits && !inference->model) {
        if (!(shape.bits & op->widths))
            refuse_width(b, op, index, type);
        inference->model = type;
        inference->model_index = index;
    } else if (!wanted.bits) {
        Shape model = type_shape(m, inference->model);
        if (shape.bits != model.bits || (any_kind && is_float != (model.base == BASE_FLOAT)))
            refuse_unlike(b, index, type, inference);
    }

    if (!wanted.components && inference->components == 1)
        inference->components = shape.components;
    unsigned length = wanted.components ? wanted.components : inference->components;
    if (shape.components != length && shape.components != 1)
        refuse_length(b, index, type, length);
}

// An unsized integer result has its source's sign, which saves a cast when it is written.
static Ref result_type(hone_builder *b, const OpInfo *op, const Inference *inference) {
    OpType wanted = op->result;
    Shape model = type_shape(b->m, inference->model);
    unsigned components = wanted.components ? wanted.components : inference->components;
    if (wanted.bits)
        return hn_builder_numeric_type(b, wanted.base, wanted.bits, components);
    if (!inference->model)
        hn_misuse(b, "no source gives the result its width");
    bool like_model =
        op->properties & OP_MOVES_BITS || (wanted.base == BASE_FLOAT) == (model.base == BASE_FLOAT);
    if (like_model && components == model.components && hn_can_compute_in(b->m, model.base, model.bits))
        return inference->model;
    return hn_builder_numeric_type(b, like_model ? model.base : wanted.base, model.bits, components);
}

static unsigned alu_flags(const hone_builder *b, const OpInfo *op, bool has_float, Ref ref) {
    unsigned flags = b->flags & ~(unsigned)FLAG_PERMISSIONS;
    if (!(op->properties & (OP_MAY_BE_POISON | OP_MAY_BE_UNDEFINED)))
        flags |= FLAG_IN_DOMAIN;
    if (!has_float && op->result.base != BASE_FLOAT)
        return (flags & ~(unsigned)FLAG_PRECISE) | FLAG_PERMISSIONS;
    return flags & FLAG_PRECISE ? flags : flags | (b->flags & hn_default_permissions(b->m, ref));
}

void hn_builder_allow_derivative(hone_builder *b, unsigned alu_index) {
    hn_builder_require_neighbours(b, "a derivative");
    unsigned form = alu_index < hn_builtin_ops.count ? hn_native_forms[alu_index].plain : NO_FORM;
    if (form >= SpvOpDPdxFine && form <= SpvOpFwidthCoarse)
        hn_builder_require(b, SpvCapabilityDerivativeControl);
}

Ref hn_builder_alu(hone_builder *b, unsigned index, const Ref *given) {
    Module *m = builder_emitter(b);
    const OpInfo *op = &m->ops->ops[index];
    Ref sources[MAX_SOURCES] = {0};
    Inference inference = {.components = 1};
    for (unsigned i = 0; i < op->source_count; i++) {
        sources[i] = given[i] < m->inst_count ? ir_resolve(m, given[i]) : NO_REF;
        infer_from(b, op, i, sources[i], &inference);
    }
    if (op->properties & OP_DERIVATIVE)
        hn_builder_allow_derivative(b, index);
    Ref type = result_type(b, op, &inference);
    for (unsigned i = 0; i < op->source_count; i++) {
        Shape shape = ir_shape(m, sources[i]), result = type_shape(m, type);
        unsigned length = op->sources[i].components ? op->sources[i].components : inference.components;
        if (op->properties & OP_MOVES_BITS && !op->sources[i].bits && shape.base != result.base)
            sources[i] =
                hn_ir_coerce(m, sources[i], hn_type_numeric(m, result.base, shape.bits, shape.components));
        if (shape.components != length)
            sources[i] = hn_ir_splat(m, sources[i], length);
    }
    uint32_t first_new = m->inst_count;
    Ref ref = hn_ir_alu(m, index, type, b->flags, sources);
    if (ref >= first_new && op_is_alu(ir_op(m, ref)))
        ir_at(m, ref)->flags = alu_flags(b, op, inference.has_float, ref);
    return ref;
}

hone_value hone_alu(hone_builder *b, uint32_t opcode, const hone_value *sources, size_t count) {
    BUILD_CALL(b, 0);
    if (!op_is_alu(opcode) || opcode - OP_FIRST_ALU >= b->m->ops->count)
        hn_misuse(b, "%u is not an ALU opcode", (unsigned)opcode);
    const OpInfo *op = ir_op_info(b->m, opcode);
    b->call = op->name;
    if (!sources || count != op->source_count)
        hn_misuse(b, "there must be %u source%s", op->source_count, op->source_count == 1 ? "" : "s");
    return hn_builder_alu(b, opcode - OP_FIRST_ALU, sources);
}
