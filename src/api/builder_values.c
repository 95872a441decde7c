// The builder's types, constants, vectors and arithmetic.
#include "api/builder.h"
#include "base/float_bits.h"
#include "ir/grammar.h"
#include "lang/op_set.h"

static bool is_vector_length(size_t components) {
    return (components >= 1 && components <= 5) || components == 8 || components == MAX_COMPONENTS;
}

static Ref numeric_type(hone_builder *b, unsigned base, unsigned bits, size_t components) {
    Module *m = b->m;
    if (base > BASE_FLOAT)
        hn_misuse(b, "%u is not a hone_base", base);
    if (!base_type_has_width(base, bits))
        hn_misuse(b, "no %s has %u bits", hn_base_type_name(base), bits);
    if (!is_vector_length(components))
        hn_misuse(b, "a vector cannot have %u components", (unsigned)components);
    hn_require_width(m, (BaseType)base, bits);
    return hn_type_numeric(m, (BaseType)base, bits, (unsigned)components);
}

hone_type hone_numeric_type(hone_builder *b, hone_base base, uint32_t bits, uint32_t components) {
    BUILD_CALL(b, 0);
    return numeric_type(b, base, bits, components);
}

hone_type hone_array_type(hone_builder *b, hone_type element, uint32_t length) {
    BUILD_CALL(b, 0);
    enum { MAX_ARRAY_NESTING = 16 };
    Module *m = b->m;
    if (ir_at(m, hn_checked_type(b, element, "the element"))->nesting >= MAX_ARRAY_NESTING)
        hn_misuse(b, "arrays nest at most %d deep", MAX_ARRAY_NESTING);
    if (!length)
        hn_misuse(b, "an array cannot be empty");
    return hn_ir_intern(m, SpvOpTypeArray, NO_REF, REFS(element, hn_const_uint(m, length)), NULL, 0);
}

// Constants

hone_value hone_imm_bool(hone_builder *b, int value) {
    BUILD_CALL(b, 0);
    return hn_const_bool(b->m, value != 0);
}

hone_value hone_imm_int(hone_builder *b, uint32_t bits, int64_t value) {
    BUILD_CALL(b, 0);
    Ref type = numeric_type(b, BASE_INT, bits, 1);
    if ((value < 0 ? ~(uint64_t)value : (uint64_t)value) >> (bits - 1))
        hn_misuse(b, "%lld does not fit in %u bits", (long long)value, (unsigned)bits);
    return hn_const_scalar(b->m, type, (uint64_t)value);
}

static void check_fits(hone_builder *b, uint64_t value, unsigned bits) {
    if (value > width_mask(bits))
        hn_misuse(b, "%llu does not fit in %u bits", (unsigned long long)value, bits);
}

hone_value hone_imm_uint(hone_builder *b, uint32_t bits, uint64_t value) {
    BUILD_CALL(b, 0);
    Ref type = numeric_type(b, BASE_UINT, bits, 1);
    check_fits(b, value, bits);
    return hn_const_scalar(b->m, type, value);
}

hone_value hone_imm_float(hone_builder *b, uint32_t bits, double value) {
    BUILD_CALL(b, 0);
    Ref type = numeric_type(b, BASE_FLOAT, bits, 1);
    return hn_const_scalar(b->m, type, hn_float_from_double(value, bits, false));
}

hone_value hone_imm(hone_builder *b, hone_type type, const uint64_t *components) {
    BUILD_CALL(b, 0);
    Shape shape = type_shape(b->m, hn_checked_type(b, type, "the type"));
    if (!shape.bits || !components)
        hn_misuse(b, "an immediate needs a scalar or vector type, and its components");
    for (unsigned i = 0; i < shape.components; i++)
        check_fits(b, components[i], shape.bits);
    return hn_const_from_lanes(b->m, type, components);
}

// Vectors

hone_value hone_vector(hone_builder *b, const hone_value *parts, size_t count) {
    BUILD_CALL(b, 0);
    Module *m = builder_emitter(b);
    if (!parts || count < 1 || count > MAX_COMPONENTS)
        hn_misuse(b, "a vector is made of 1 to %d parts", MAX_COMPONENTS);
    Shape first = ir_shape(m, hn_checked_number(b, parts[0], "a part"));
    Ref checked[MAX_COMPONENTS];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned components = ir_shape(m, hn_checked_number(b, parts[i], "a part")).components;
        checked[i] =
            hn_checked_as(b, parts[i], numeric_type(b, first.base, first.bits, components), "a part");
        length += components;
    }
    if (count == 1)
        return checked[0];
    return hn_ir_emit(m, SpvOpCompositeConstruct, numeric_type(b, first.base, first.bits, length), checked,
                      count);
}

static Ref pick(hone_builder *b, Ref vector, const uint32_t *lanes, size_t count) {
    Module *m = builder_emitter(b);
    Shape shape = ir_shape(m, vector);
    for (size_t i = 0; i < count; i++)
        if (lanes[i] >= shape.components)
            hn_misuse(b, "%s has no component %u", hn_type_text(b, ir_type(m, vector)), (unsigned)lanes[i]);
    Ref type = numeric_type(b, shape.base, shape.bits, count);
    if (shape.components == 1)
        return hn_ir_splat(m, vector, (unsigned)count);
    if (count == 1)
        return hn_ir_extract(m, vector, lanes[0]);
    return hn_ir_emit_with(m, SpvOpVectorShuffle, type, REFS(vector, vector), lanes, count);
}

hone_value hone_channel(hone_builder *b, hone_value vector, uint32_t index) {
    BUILD_CALL(b, 0);
    return pick(b, hn_checked_number(b, vector, "the vector"), REFS(index));
}

static Ref swizzle(hone_builder *b, Ref vector, const char *components) {
    static const char names[] = "xyzwefghijklmnop";
    size_t count = strlen(components);
    if (count > MAX_COMPONENTS || strspn(components, names) != count)
        hn_misuse(b, "'%.40s' is not up to 16 of the letters %s", components, names);
    uint32_t lanes[MAX_COMPONENTS] = {0};
    for (size_t i = 0; i < count; i++)
        lanes[i] = (uint32_t)(strchr(names, components[i]) - names);
    return pick(b, vector, lanes, count);
}

hone_value hone_swizzle(hone_builder *b, hone_value vector, const char *components) {
    BUILD_CALL(b, 0);
    return swizzle(b, hn_checked_number(b, vector, "the vector"), components ? components : "");
}

hone_value hone_bitcast(hone_builder *b, hone_value value, hone_base base) {
    BUILD_CALL(b, 0);
    Module *m = builder_emitter(b);
    Ref ref = hn_checked_number(b, value, "the value");
    Shape shape = ir_shape(m, ref);
    return hn_ir_coerce(m, ref, numeric_type(b, base, shape.bits, shape.components));
}

// Arithmetic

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
        return numeric_type(b, wanted.base, wanted.bits, components);
    if (!inference->model)
        hn_misuse(b, "no source gives the result its width");
    bool like_model =
        op->properties & OP_MOVES_BITS || (wanted.base == BASE_FLOAT) == (model.base == BASE_FLOAT);
    if (like_model && components == model.components && hn_can_compute_in(b->m, model.base, model.bits))
        return inference->model;
    return numeric_type(b, like_model ? model.base : wanted.base, model.bits, components);
}

static unsigned alu_flags(const hone_builder *b, const OpInfo *op, bool has_float, Ref ref) {
    unsigned flags = b->flags & ~(unsigned)FLAG_PERMISSIONS;
    if (!(op->properties & (OP_MAY_BE_POISON | OP_MAY_BE_UNDEFINED)))
        flags |= FLAG_IN_DOMAIN;
    if (!has_float && op->result.base != BASE_FLOAT)
        return (flags & ~(unsigned)FLAG_PRECISE) | FLAG_PERMISSIONS;
    return flags & FLAG_PRECISE ? flags : flags | (b->flags & hn_default_permissions(b->m, ref));
}

// Derivatives need pixels, or a compute shader whose invocations are grouped like them.
static void allow_derivative(hone_builder *b, unsigned index) {
    Module *m = b->m;
    bool has_neighbours = hn_has_capability(m, SpvCapabilityComputeDerivativeGroupQuadsNV) ||
                          hn_has_capability(m, SpvCapabilityComputeDerivativeGroupLinearNV);
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        has_neighbours |=
            ir_op(m, ref) == SpvOpEntryPoint && ir_literals(m, ref)[0] == SpvExecutionModelFragment;
    }
    if (!has_neighbours)
        hn_misuse(b, "a derivative is only for a fragment shader");
    unsigned form = index < hn_builtin_ops.count ? hn_native_forms[index].plain : NO_FORM;
    if (form >= SpvOpDPdxFine && form <= SpvOpFwidthCoarse)
        hn_require_capability(m, SpvCapabilityDerivativeControl);
}

static Ref build_alu(hone_builder *b, unsigned index, const Ref *given) {
    Module *m = builder_emitter(b);
    const OpInfo *op = &m->ops->ops[index];
    Ref sources[MAX_SOURCES] = {0};
    Inference inference = {.components = 1};
    for (unsigned i = 0; i < op->source_count; i++) {
        sources[i] = given[i] < m->inst_count ? ir_resolve(m, given[i]) : NO_REF;
        infer_from(b, op, i, sources[i], &inference);
    }
    if (op->properties & OP_DERIVATIVE)
        allow_derivative(b, index);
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
    return build_alu(b, opcode - OP_FIRST_ALU, sources);
}

static bool follows(const Module *m, const Precedent *precedent, unsigned op, const Ref *sources,
                    unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (sources[i] >= m->inst_count || ir_type(m, sources[i]) != precedent->source_types[i] ||
            ir_op(m, sources[i]) == SpvOpFunction)
            return false;
    return precedent->op == op;
}

static void set_precedent(const Module *m, Precedent *precedent, Ref ref, unsigned op, const Ref *sources) {
    const Inst *inst = ir_at(m, ref);
    if (inst->op != op || memcmp(inst->args, sources, inst->arg_count * sizeof *sources) != 0)
        return;
    *precedent = (Precedent){.op = inst->op, .flags = inst->flags, .type = inst->type};
    for (unsigned i = 0; i < inst->arg_count; i++)
        precedent->source_types[i] = ir_type(m, sources[i]);
}

static Precedent *precedent_for(hone_builder *b, unsigned index, Ref first_source) {
    Ref first_type = first_source < b->m->inst_count ? ir_type(b->m, first_source) : NO_REF;
    return &b->precedents[(index + first_type * 37) % PRECEDENTS];
}

static hone_value build_new_precedent(hone_builder *b, volatile unsigned index, const Ref *sources) {
    BUILD_CALL(b, 0);
    b->call = hn_builtin_ops.ops[index].name;
    Ref ref = build_alu(b, index, sources);
    set_precedent(b->m, precedent_for(b, index, sources[0]), ref, OP_ALU(index), sources);
    return ref;
}

static bool has_room_for_short_alu(const Module *m) {
    return m->inst_count < m->inst_capacity && arena_has_room(&m->arena, SHORT_SOURCES * sizeof(Ref));
}

// Following a precedent cannot fail, so it needs no setjmp, which would be much of its time.
hone_value hn_build_short_alu(hone_builder *b, Ref x, Ref y, Ref z, Ref w, unsigned alu_index) {
    if (!b || b->failure.status != HONE_OK)
        return 0;
    const Ref sources[] = {x, y, z, w};
    unsigned count = hn_builtin_ops.ops[alu_index].source_count;
    const Precedent *precedent = precedent_for(b, alu_index, x);
    Module *m = b->m;
    if (!b->cursor || !has_room_for_short_alu(m) || !follows(m, precedent, OP_ALU(alu_index), sources, count))
        return build_new_precedent(b, alu_index, sources);
    ir_set_cursor(m, b->cursor);
    Ref ref = ir_new(m, precedent->op, precedent->type, count, 0);
    Inst *inst = ir_at(m, ref);
    inst->flags = precedent->flags;
    for (unsigned i = 0; i < count; i++)
        inst->args[i] = sources[i];
    ir_link_before(m, b->cursor, ref, ref);
    return ref;
}

// Other instructions

static const Grammar *checked_grammar(hone_builder *b, uint32_t opcode) {
    const Grammar *grammar = core_grammar(opcode);
    bool is_structure = opcode == SpvOpVariable || opcode == SpvOpExtInst || opcode == SpvOpUndef ||
                        opcode == SpvOpLine || opcode == SpvOpNoLine ||
                        (opcode >= SpvOpFunction && opcode <= SpvOpFunctionCall) ||
                        (opcode >= SpvOpPhi && opcode <= SpvOpUnreachable);
    if (!grammar || !grammar->may_be_local || is_structure || grammar->effect == EFFECT_TERMINATOR)
        hn_misuse(b, "opcode %u cannot be built this way", (unsigned)opcode);
    return grammar;
}

static Ref build_spirv(hone_builder *b, Inst wanted, const Ref *operands, const uint32_t *literals) {
    Module *m = builder_emitter(b);
    const Grammar *grammar = core_grammar(wanted.op);
    OperandWalk walk = {
        .words = literals, .only_literals = true, .count = (uint32_t)wanted.arg_count + wanted.literal_count};
    hn_walk_operands(&walk, grammar->operands);
    if (walk.malformed || walk.unknown || walk.literals_seen != wanted.literal_count)
        hn_misuse(b, "the operands and literals do not fit the grammar");
    if (grammar->has_type ? !is_instruction(m, wanted.type) || !ir_has(m, wanted.type, FLAG_GLOBAL) ||
                                ir_type(m, wanted.type)
                          : wanted.type != NO_REF)
        hn_misuse(b, grammar->has_type ? "the result needs a type"
                                       : "there is no result, so the type must be 0");
    Ref *args = ARENA_RAW(&m->scratch, Ref, wanted.arg_count);
    for (unsigned i = 0; i < wanted.arg_count; i++)
        args[i] = hn_checked_value(b, operands[i], "an operand");
    Ref ref =
        hn_ir_emit_with(m, wanted.op, wanted.type, args, wanted.arg_count, literals, wanted.literal_count);
    const char *complaint = hn_ir_check(m, ref);
    if (complaint)
        hn_misuse(b, "%s", complaint);
    // A memory operand may order the access.
    if ((wanted.op == SpvOpLoad || wanted.op == SpvOpStore) && wanted.literal_count)
        ir_at(m, ref)->flags |= FLAG_PINNED;
    return ref;
}

hone_value hone_spirv(hone_builder *b, uint32_t opcode, hone_type type, const hone_value *operands,
                      size_t operand_count, const uint32_t *literals, size_t literal_count) {
    BUILD_CALL(b, 0);
    enum { MAX_GIVEN = 64 };
    b->call = grammar_name(checked_grammar(b, opcode)->name);
    if (operand_count > (operands ? MAX_GIVEN : 0) || literal_count > (literals ? MAX_GIVEN : 0))
        hn_misuse(b, "there are too many operands or literals, or they are NULL");
    uint32_t padded[2 * MAX_GIVEN] = {0}; // the grammar may ask for more literals than there are
    if (literal_count)
        memcpy(padded, literals, literal_count * sizeof *literals);
    Inst wanted = {.op = (uint16_t)opcode,
                   .type = type,
                   .arg_count = (uint16_t)operand_count,
                   .literal_count = (uint16_t)literal_count};
    return build_spirv(b, wanted, operands, padded);
}
