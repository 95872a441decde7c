// Across stages. What passes from one stage to the next is matched by location and component, so each pointer
// to an input or output is turned into a footprint: the components and built-ins that it may reach. A store
// whose footprint the next stage never reads is removed, and `prune` then takes the code that fed it.
//
//     %a = Variable Output, Location 0
//     %b = Variable Output, Location 1     =>     %a = Variable Output, Location 0
//     Store %a, %x                                Store %a, %x
//     Store %b, %y
//
// An output stays if the stage reads it back, or if transform feedback captures it. Its declaration also
// stays if the next stage declares it, since Vulkan wants an output for every input.
#include "ir/interface.h"
#include "opt/analysis/pointers.h"
#include "opt/requests/requests.h"

enum {
    NOWHERE = HONE_MAX_LOCATIONS, // for a location that is unknown, or past the last
    // The rasteriser is the only other reader of these, so only they can be dead.
    OPTIONAL_BUILT_INS = 1 << SpvBuiltInPointSize | 1 << SpvBuiltInClipDistance | 1 << SpvBuiltInCullDistance,
};

typedef struct Footprint {
    uint8_t components[NOWHERE + 1];
    uint32_t built_ins; // of the optional ones; any other counts as NOWHERE
} Footprint;

// A part of an input or output.
typedef struct Varying {
    Ref type;
    uint32_t location, component, built_in;
    bool has_vertex_index; // the type is an array over vertices, which takes no locations
    bool is_vague;         // an index was not constant, so the pointer is to somewhere inside this
} Varying;

static uint32_t only_stage(const Module *m) {
    unsigned count = 0;
    uint32_t stage = 0;
    FOR_EACH_ENTRY_POINT(m, entry_point) {
        stage = entry_point_model(ir_at(m, entry_point));
        count++;
    }
    if (count != 1)
        hn_fail(m->arena.failure, HONE_ERROR_USAGE,
                "a stage of a pipeline needs one entry point, and the module has %u", count);
    return stage;
}

static bool is_mesh_stage(uint32_t stage) {
    return stage == SpvExecutionModelMeshEXT || stage == SpvExecutionModelMeshNV;
}

// Whether the variable, or a member of its block, has the decoration.
static bool varying_has(const Module *m, Ref variable, uint32_t kind) {
    Ref type = without_arrays(m, ir_pointee(m, variable));
    return ir_is_decorated(m, variable, kind) || hn_get_decoration(m, type, ANY_MEMBER, kind).operands;
}

static bool is_per_vertex(const Module *m, uint32_t stage, Ref variable) {
    bool is_input = ir_storage_class(m, variable) == SpvStorageClassInput;
    if (stage == SpvExecutionModelFragment)
        return varying_has(m, variable, SpvDecorationPerVertexKHR);
    if (varying_has(m, variable, SpvDecorationPatch))
        return false;
    return stage == SpvExecutionModelTessellationControl ||
           (is_input ? stage == SpvExecutionModelTessellationEvaluation || stage == SpvExecutionModelGeometry
                     : is_mesh_stage(stage));
}

// At most NOWHERE, which is also the answer if a specialisation decides.
static uint32_t locations_taken(const Module *m, Ref type) {
    Shape shape = type_shape(m, type);
    if (shape.bits || type_is_pointer(m, type))
        return shape.bits == 64 && shape.components > 2 ? 2 : 1;
    uint64_t length = hn_type_length(m, type);
    if (ir_op(m, type) != SpvOpTypeStruct)
        return length ? (uint32_t)MIN(length * locations_taken(m, type_element(m, type)), NOWHERE) : NOWHERE;
    uint32_t total = 0;
    for (uint32_t i = 0; i < length && total < NOWHERE; i++)
        total += MAX(locations_taken(m, hn_type_member(m, type, i)), 1);
    return MIN(total, NOWHERE);
}

static void take_decorations(const Module *m, Varying *varying, Ref target, uint32_t member) {
    varying->location =
        MIN(hn_decoration_value(m, target, member, SpvDecorationLocation, varying->location), NOWHERE);
    varying->component = hn_decoration_value(m, target, member, SpvDecorationComponent, 0) % 4;
    varying->built_in = hn_decoration_value(m, target, member, SpvDecorationBuiltIn, varying->built_in);
}

// Goes from member `index` - 1 of the struct, or from the struct itself, to member `index`.
static void step_to_member(const Module *m, Varying *varying, Ref structure, uint32_t index) {
    varying->location += index ? locations_taken(m, varying->type) : 0;
    varying->type = hn_type_member(m, structure, index);
    varying->built_in = SpvBuiltInMax;
    take_decorations(m, varying, structure, index);
}

static void step_by_index(const Module *m, Varying *varying, Ref index) {
    Ref type = varying->type;
    if (varying->has_vertex_index) {
        varying->has_vertex_index = false;
        varying->type = type_element(m, type);
        return;
    }
    varying->is_vague |= !is_scalar_constant(m, index) || const_bits(m, index) >= hn_type_length(m, type) ||
                         ir_op(m, type) == SpvOpTypeVector;
    if (varying->is_vague)
        return;
    if (ir_op(m, type) == SpvOpTypeStruct) {
        for (uint32_t i = 0; i <= const_bits(m, index); i++)
            step_to_member(m, varying, type, i);
    } else {
        varying->type = type_element(m, type);
        varying->location = (uint32_t)MIN(
            varying->location + const_bits(m, index) * locations_taken(m, varying->type), NOWHERE);
    }
}

static Varying varying_at(Module *m, uint32_t stage, Ref pointer) {
    Words indices = {0};
    for (; op_is_chain(ir_op(m, pointer)); pointer = chain_base(ir_at(m, pointer)))
        for (unsigned level = chain_depth(ir_at(m, pointer)); level--;)
            VECTOR_PUSH(&m->scratch, indices, chain_index(ir_at(m, pointer), level));
    Varying varying = {.type = ir_pointee(m, pointer), .location = NOWHERE, .built_in = SpvBuiltInMax};
    take_decorations(m, &varying, pointer, NO_MEMBER);
    varying.has_vertex_index = ir_op(m, varying.type) == SpvOpTypeArray && is_per_vertex(m, stage, pointer);
    while (indices.count)
        step_by_index(m, &varying, VECTOR_POP(indices));
    if (varying.has_vertex_index)
        step_by_index(m, &varying, NO_REF);
    return varying;
}

// Its members may have locations of their own.
static bool is_varying_block(const Module *m, Ref type) {
    return ir_is_decorated(m, without_arrays(m, type), SpvDecorationBlock);
}

static void add_to_footprint(const Module *m, Footprint *footprint, Varying varying) {
    Ref type = varying.type;
    Shape shape = type_is_pointer(m, type) ? (Shape){BASE_UINT, 64, 1} : type_shape(m, type);
    if (varying.built_in < 32 && OPTIONAL_BUILT_INS >> varying.built_in & 1) {
        footprint->built_ins |= 1U << varying.built_in;
    } else if (varying.built_in != SpvBuiltInMax ||
               (varying.location == NOWHERE && !is_varying_block(m, type))) {
        footprint->components[NOWHERE] = 1;
    } else if (shape.bits) {
        unsigned end = varying.component + shape.components * (shape.bits == 64 ? 2U : 1U);
        for (unsigned i = varying.component; i < end; i++)
            footprint->components[MIN(varying.location + i / 4, NOWHERE)] |= (uint8_t)(1 << i % 4);
    } else if (ir_op(m, type) == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < hn_type_length(m, type); i++) {
            step_to_member(m, &varying, type, i);
            add_to_footprint(m, footprint, varying);
        }
    } else if ((varying.type = hn_type_member(m, type, 0))) {
        // An array whose length a specialisation decides may reach any later location.
        for (uint32_t left = hn_type_length(m, type); left != 1 && varying.location < NOWHERE; left--) {
            add_to_footprint(m, footprint, varying);
            varying.location = MIN(varying.location + MAX(locations_taken(m, varying.type), 1), NOWHERE);
        }
        add_to_footprint(m, footprint, varying);
    }
}

static void add_pointer(Module *m, uint32_t stage, Footprint *footprint, Ref pointer) {
    add_to_footprint(m, footprint, varying_at(m, stage, pointer));
}

// What the code does anything with, but store to.
static void add_reads(Module *m, uint32_t stage, Footprint *footprint, uint32_t storage_class) {
    FOR_ALL_CODE (m, ref) {
        const Inst *inst = ir_at(m, ref);
        if (op_is_chain(inst->op) || op_is_debug(inst->op))
            continue;
        for (unsigned i = inst->op == SpvOpStore ? STORE_VALUE : 0; i < inst->arg_count; i++)
            if (is_variable_in(m, pointer_root(m, inst->args[i]), storage_class))
                add_pointer(m, stage, footprint, inst->args[i]);
    }
}

void hn_find_stage_inputs(Module *m, hone_stage_inputs *inputs) {
    uint32_t stage = only_stage(m);
    if (stage < SpvExecutionModelTessellationControl || stage > SpvExecutionModelFragment)
        hn_fail(m->arena.failure, HONE_ERROR_USAGE,
                "only tessellation, geometry and fragment shaders take the outputs of another stage");
    Footprint read = {.built_ins = stage == SpvExecutionModelFragment ? OPTIONAL_BUILT_INS : 0};
    Footprint declared = {0};
    add_reads(m, stage, &read, SpvStorageClassInput);
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        if (is_variable_in(m, ref, SpvStorageClassInput))
            add_pointer(m, stage, varying_has(m, ref, SpvDecorationPassthroughNV) ? &read : &declared, ref);
    }
    for (unsigned i = 0; i < HONE_MAX_LOCATIONS; i++) {
        inputs->read[i] = read.components[i];
        inputs->declared[i] = declared.components[i] | read.components[i];
    }
    inputs->built_ins = read.built_ins;
}

static bool output_meets(Module *m, uint32_t stage, Ref pointer, const Footprint *needed) {
    Footprint own = {0};
    add_pointer(m, stage, &own, pointer);
    bool meets = own.components[NOWHERE] || own.built_ins & needed->built_ins ||
                 varying_has(m, pointer_root(m, pointer), SpvDecorationOffset);
    for (unsigned i = 0; i < HONE_MAX_LOCATIONS; i++)
        meets |= (own.components[i] & needed->components[i]) != 0;
    return meets;
}

static void drop_output_stores(Optimizer *o) {
    Module *m = o->m;
    uint32_t stage = only_stage(m);
    if (stage > SpvExecutionModelGeometry && !is_mesh_stage(stage))
        hn_fail(m->arena.failure, HONE_ERROR_USAGE,
                "only vertex, tessellation, geometry and mesh shaders have outputs for a next stage");
    Footprint needed = {.built_ins = o->options->next_stage->built_ins};
    memcpy(needed.components, o->options->next_stage->read, HONE_MAX_LOCATIONS);
    add_reads(m, stage, &needed, SpvStorageClassOutput);
    FOR_ALL_CODE (m, ref) {
        const Inst *inst = ir_at(m, ref);
        if (inst->op == SpvOpStore &&
            is_variable_in(m, pointer_root(m, access_pointer(inst)), SpvStorageClassOutput) &&
            !output_meets(m, stage, access_pointer(inst), &needed))
            ir_remove(m, ref);
    }
}

static bool is_unmatched_output(const Optimizer *o, Ref variable) {
    const hone_stage_inputs *next = o->options->next_stage;
    Footprint needed = {.built_ins = OPTIONAL_BUILT_INS};
    for (unsigned i = 0; i < HONE_MAX_LOCATIONS; i++)
        needed.components[i] = next->declared[i] | next->read[i];
    return is_variable_in(o->m, variable, SpvStorageClassOutput) &&
           !output_meets(o->m, only_stage(o->m), variable, &needed);
}

static void drop_outputs(Optimizer *o) {
    hn_drop_unused_variables(o, is_unmatched_output);
}

// One more than the last element of the array that the code may use.
static uint32_t length_used(Module *m, Ref variable) {
    uint32_t length = hn_type_length(m, ir_pointee(m, variable));
    uint32_t used = 1;
    FOR_ALL_CODE (m, ref) {
        const Inst *inst = ir_at(m, ref);
        for (unsigned i = 0; i < inst->arg_count && !op_is_debug(inst->op); i++) {
            if (inst->args[i] != variable)
                continue;
            if (!op_is_chain(inst->op) || !chain_depth(inst) || !hn_chain_is_fixed(m, inst, 0, 1))
                return length;
            used = MAX(used, (uint32_t)const_bits(m, chain_first_index(inst)) + 1);
        }
    }
    return MIN(used, length);
}

// Any other stage's inputs have to keep the types of the outputs that they match.
static void shorten_vertex_arrays(Module *m) {
    Words arrays = {0};
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        if (is_variable_in(m, ref, SpvStorageClassInput) && ir_op(m, ir_pointee(m, ref)) == SpvOpTypeArray &&
            ir_is_decorated(m, ref, SpvDecorationLocation))
            VECTOR_PUSH(&m->scratch, arrays, ref);
    }
    for (uint32_t i = 0; i < arrays.count; i++) {
        Ref type = ir_pointee(m, arrays.items[i]);
        uint32_t length = length_used(m, arrays.items[i]);
        if (length < hn_type_length(m, type))
            hn_retype_variable(m, arrays.items[i],
                               hn_ir_intern(m, SpvOpTypeArray, NO_REF,
                                            REFS(type_element(m, type), hn_const_uint(m, length)), NULL, 0));
    }
}

static bool is_optional_input(const Optimizer *o, Ref variable) {
    return is_variable_in(o->m, variable, SpvStorageClassInput) && !hn_input_has_effect(o->m, variable);
}

static void trim_inputs(Optimizer *o) {
    hn_drop_unused_variables(o, is_optional_input);
    FOR_EACH_ENTRY_POINT(o->m, entry_point) {
        if (entry_point_model(ir_at(o->m, entry_point)) != SpvExecutionModelVertex)
            return;
    }
    shorten_vertex_arrays(o->m);
}

const Pass hn_trim_inputs_pass = {
    .name = "inputs", .on_module = trim_inputs, .keeps = HAS_NO_TEMPORARIES | IS_TIDY | IS_COUNTED};
const Pass hn_drop_output_stores_pass = {
    .name = "outputs", .on_module = drop_output_stores, .keeps = HAS_NO_TEMPORARIES};
const Pass hn_drop_outputs_pass = {
    .name = "outputs", .on_module = drop_outputs, .keeps = HAS_NO_TEMPORARIES | IS_TIDY | IS_COUNTED};
