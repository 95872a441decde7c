#include "opt/lower/scalarize.h"

#include "generated/alu_ops.h"

enum { MAX_LOOK_THROUGH = 16 };

static bool is_vector(const Module *m, Ref value) {
    return ir_shape(m, value).components > 1;
}

// A module may be able to store and convert whole vectors of a width without computing in it.
static void allow_taking_apart(Module *m, Ref vector) {
    Shape shape = ir_shape(m, vector);
    hn_require_width(m, (BaseType)shape.base, shape.bits);
}

// Component `lane` of `value`, from where it was made if that is near.
static Ref component_of(Module *m, Ref value, uint32_t lane) {
    for (unsigned step = 0; step < MAX_LOOK_THROUGH && is_vector(m, value); step++) {
        const Inst *inst = ir_at(m, value);
        if (inst->op == SpvOpVectorShuffle)
            lane = inst_literals(inst)[lane];
        else if (inst->op != SpvOpCompositeConstruct)
            break;
        if (lane == UINT32_MAX)
            return hn_undef(m, ir_arg(m, inst->type, 0));
        const Ref *part = inst->args;
        for (; lane >= ir_shape(m, *part).components; part++)
            lane -= ir_shape(m, *part).components;
        value = *part;
    }
    if (!is_vector(m, value))
        return value;
    allow_taking_apart(m, value);
    return hn_ir_extract(m, value, lane);
}

// `chosen` if `index` is `lane`, and otherwise `other`.
static Ref select_by_index(Module *m, Ref index, uint32_t lane, Ref chosen, Ref other) {
    unsigned flags = FLAG_PERMISSIONS | FLAG_IN_DOMAIN;
    Ref compared[] = {index, hn_const_scalar(m, ir_type(m, index), lane)};
    Ref is_chosen = hn_ir_alu(m, ALU_IEQ, hn_type_numeric(m, BASE_BOOL, 1, 1), flags, compared);
    return hn_ir_alu(m, ALU_BCSEL, ir_type(m, chosen), FLAG_IN_DOMAIN,
                     (const Ref[]){is_chosen, chosen, other});
}

static Ref dynamic_component(Module *m, Ref vector, Ref index) {
    Ref value = component_of(m, vector, 0);
    for (uint32_t lane = 1; lane < ir_shape(m, vector).components; lane++)
        value = select_by_index(m, index, lane, component_of(m, vector, lane), value);
    return value;
}

static Ref scalar_lane(Module *m, Ref ref, uint32_t lane) {
    const Inst inst = *ir_at(m, ref);
    Ref type = ir_arg(m, inst.type, 0);
    if (inst.op == SpvOpBitcast)
        return hn_ir_coerce(m, component_of(m, inst.args[0], lane), type);
    if (inst.op == SpvOpVectorInsertDynamic)
        return select_by_index(m, inst.args[2], lane, inst.args[1], component_of(m, inst.args[0], lane));
    if (!op_is_alu(inst.op))
        return component_of(m, ref, lane);
    Ref sources[MAX_SOURCES];
    for (unsigned i = 0; i < inst.arg_count; i++)
        sources[i] = ir_op_info(m, inst.op)->sources[i].components ? inst.args[i]
                                                                   : component_of(m, inst.args[i], lane);
    return hn_ir_alu(m, inst.op - OP_FIRST_ALU, type, inst.flags, sources);
}

static bool needs_splitting(const Module *m, const Inst *inst, unsigned longest) {
    unsigned components = type_shape(m, inst->type).components;
    if (components < 2 || inst->flags & FLAG_PINNED)
        return false;
    switch (inst->op) {
    case SpvOpBitcast: return components > longest && ir_shape(m, inst->args[0]).components == components;
    case SpvOpVectorInsertDynamic: return components > LONGEST_VULKAN_VECTOR;
    case SpvOpCompositeConstruct: return components > longest && inst->arg_count < components;
    case SpvOpVectorShuffle: {
        unsigned first = ir_shape(m, inst->args[0]).components,
                 second = ir_shape(m, inst->args[1]).components;
        return first && second && MAX(components, MAX(first, second)) > longest;
    }
    default:
        return op_is_alu(inst->op) && components > longest && !ir_op_info(m, inst->op)->result.components;
    }
}

static void split(Module *m, Ref ref) {
    unsigned components = ir_shape(m, ref).components;
    allow_taking_apart(m, ref);
    Ref lanes[MAX_COMPONENTS];
    for (unsigned lane = 0; lane < components; lane++)
        lanes[lane] = scalar_lane(m, ref, lane);
    hn_ir_replace(m, ref, hn_ir_emit(m, SpvOpCompositeConstruct, ir_type(m, ref), lanes, components));
}

static bool extracts_from_construct(const Module *m, const Inst *inst, unsigned longest) {
    return inst->op == SpvOpCompositeExtract && !(inst->flags & FLAG_PINNED) &&
           ir_op(m, inst->args[0]) == SpvOpCompositeConstruct &&
           ir_shape(m, inst->args[0]).components > longest;
}

void hn_scalarize(Module *m, Ref function, unsigned longest) {
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        ir_set_cursor(m, ref);
        if (needs_splitting(m, inst, longest))
            split(m, ref);
        else if (extracts_from_construct(m, inst, longest))
            hn_ir_replace(m, ref, component_of(m, inst->args[0], inst_literals(inst)[0]));
        else if (inst->op == SpvOpVectorExtractDynamic &&
                 ir_shape(m, inst->args[0]).components > LONGEST_VULKAN_VECTOR)
            hn_ir_replace(m, ref, dynamic_component(m, inst->args[0], inst->args[1]));
    }
}

static bool is_long_vector_type(const Module *m, Ref ref) {
    return ir_op(m, ref) == SpvOpTypeVector && hn_type_length(m, ref) > LONGEST_VULKAN_VECTOR;
}

bool hn_has_long_vectors(const Module *m) {
    for (uint32_t i = 0; i < m->globals.count && !m->declares_long_vectors; i++)
        if (is_long_vector_type(m, m->globals.items[i]))
            return true;
    return false;
}

static void declare_first(Module *m, Ref ref) {
    uint32_t at = 0;
    while (m->globals.items[at] != ref)
        at++;
    memmove(m->globals.items + 1, m->globals.items, at * sizeof(Ref));
    m->globals.items[0] = ref;
}

// Each type changes in place, so its users need not. Declarations that move go before those already passed.
void hn_long_vectors_to_arrays(Module *m) {
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref type = m->globals.items[i];
        if (!is_long_vector_type(m, type))
            continue;
        Ref length = hn_const_uint(m, hn_type_length(m, type));
        declare_first(m, length);
        declare_first(m, ir_type(m, length));
        Inst *inst = ir_at(m, type);
        inst->op = SpvOpTypeArray;
        inst->args[1] = length;
        inst->arg_count = 2;
        inst->literal_count = 0;
        inst->shape = (Shape){0};
    }
}
