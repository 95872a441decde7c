// Takes vectors apart: for a back end that wants scalars, and for Vulkan, whose vectors stop at four. Each
// per-component ALU instruction, shuffle and bitcast of a vector that is too long is split, so that such a
// vector is then made only from scalars.
//
//     %r = fadd %a, %b     =>     %r = CompositeConstruct (fadd %a.x, %b.x), (fadd %a.y, %b.y)
#include "generated/alu_ops.h"
#include "opt/lower/lower.h"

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
        if (lane == UNDEFINED_LANE)
            return hn_undef(m, type_element(m, inst->type));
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

static Ref component_at_index(Module *m, Ref vector, Ref index) {
    Ref value = component_of(m, vector, 0);
    for (uint32_t lane = 1; lane < ir_shape(m, vector).components; lane++)
        value = select_by_index(m, index, lane, component_of(m, vector, lane), value);
    return value;
}

static Ref scalar_lane(Module *m, Ref ref, uint32_t lane) {
    const Inst *inst = ir_at(m, ref);
    Ref type = type_element(m, inst->type);
    if (inst->op == SpvOpBitcast)
        return hn_ir_coerce(m, component_of(m, only_source(inst), lane), type);
    if (inst->op == SpvOpVectorInsertDynamic)
        return select_by_index(m, dynamic_index(inst), lane, inserted_component(inst),
                               component_of(m, dynamic_vector(inst), lane));
    if (!op_is_alu(inst->op))
        return component_of(m, ref, lane);
    Ref sources[MAX_SOURCES];
    for (unsigned i = 0; i < inst->arg_count; i++)
        sources[i] = ir_op_info(m, inst->op)->sources[i].components ? inst->args[i]
                                                                    : component_of(m, inst->args[i], lane);
    return hn_ir_alu(m, inst->op - OP_FIRST_ALU, type, inst->flags, sources);
}

static bool needs_splitting(const Module *m, const Inst *inst, unsigned longest) {
    unsigned components = type_shape(m, inst->type).components;
    if (components < 2 || inst->flags & FLAG_PINNED)
        return false;
    switch (inst->op) {
    case SpvOpBitcast: return components > longest && ir_shape(m, only_source(inst)).components == components;
    case SpvOpVectorInsertDynamic: return components > LONGEST_VULKAN_VECTOR;
    case SpvOpCompositeConstruct: return components > longest && inst->arg_count < components;
    case SpvOpVectorShuffle: {
        unsigned first = ir_shape(m, shuffle_first(inst)).components,
                 second = ir_shape(m, shuffle_second(inst)).components;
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
           ir_op(m, extract_composite(inst)) == SpvOpCompositeConstruct &&
           ir_shape(m, extract_composite(inst)).components > longest;
}

static void split_vectors(Module *m, Ref function, unsigned longest) {
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        ir_set_cursor(m, ref);
        if (needs_splitting(m, inst, longest))
            split(m, ref);
        else if (extracts_from_construct(m, inst, longest))
            hn_ir_replace(m, ref, component_of(m, extract_composite(inst), path_start(inst)));
        else if (inst->op == SpvOpVectorExtractDynamic &&
                 ir_shape(m, dynamic_vector(inst)).components > LONGEST_VULKAN_VECTOR)
            hn_ir_replace(m, ref, component_at_index(m, dynamic_vector(inst), dynamic_index(inst)));
    }
}

static bool is_long_vector_type(const Module *m, Ref ref) {
    return ir_op(m, ref) == SpvOpTypeVector && hn_type_length(m, ref) > LONGEST_VULKAN_VECTOR;
}

static void declare_first(Module *m, Ref ref) {
    uint32_t at = 0;
    while (m->globals.items[at] != ref)
        at++;
    memmove(m->globals.items + 1, m->globals.items, at * sizeof(Ref));
    *m->globals.items = ref;
}

// Each type changes in place, so its users need not. Declarations that move go before those already passed.
static void long_vectors_to_arrays(Optimizer *o) {
    Module *m = o->m;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref type = m->globals.items[i];
        if (!is_long_vector_type(m, type))
            continue;
        Ref length = hn_const_uint(m, hn_type_length(m, type));
        declare_first(m, length);
        declare_first(m, ir_type(m, length));
        Inst *inst = ir_at(m, type);
        inst->op = SpvOpTypeArray;
        inst->shape = (Shape){0};
        hn_ir_resize(m, type, LENGTH_OPERAND + 1, 0)->args[LENGTH_OPERAND] = length;
    }
}

static Outcome scalarize(Optimizer *o, Ref function) {
    split_vectors(o->m, function, 1);
    return CHANGED;
}

static Outcome split_long_vectors(Optimizer *o, Ref function) {
    split_vectors(o->m, function, LONGEST_VULKAN_VECTOR);
    return CHANGED;
}

const Pass hn_scalarize_pass = {
    .name = "scalarize", .on_function = scalarize, .keeps = HAS_NO_TEMPORARIES | IS_TIDY};

const Pass hn_split_long_vectors_pass = {
    .name = "legalize",
    .on_function = split_long_vectors,
    .keeps = HAS_NO_TEMPORARIES | IS_TIDY | HAS_NATIVE_OPS,
};

const Pass hn_long_vectors_to_arrays_pass = {
    .name = "legalize",
    .on_module = long_vectors_to_arrays,
    .keeps = IS_WRITABLE,
};
