// GLSL.std.450's InterpolateAt* take a pointer to an input, but HLSL's EvaluateAttribute* take a value, which
// may have been copied and swizzled. Once the copies are gone, this interpolates the input itself.
//
//     %v = Load %in                          %w = InterpolateAtCentroid %in
//     %s = VectorShuffle %v, %v 1 0    =>    %r = VectorShuffle %w, %w 1 0
//     %r = InterpolateAtCentroid %s
#include "opt/analysis/pointers.h"
#include "opt/requests/requests.h"

enum { MAX_GATHERS = 4 }; // between the input and its interpolation

static Ref emit_like(Module *m, Ref model, Ref type) {
    const Inst *inst = ir_at(m, model);
    Ref copy = hn_ir_emit_with(m, inst->op, type, inst->args, inst->arg_count, inst_literals(inst),
                               inst->literal_count);
    ir_at(m, copy)->flags = inst->flags;
    return copy;
}

static Ref interpolate(Module *m, Ref interpolation, Ref value, unsigned gathers) {
    const Inst *inst = ir_at(m, value);
    bool takes_component = inst->op == SpvOpCompositeExtract && ir_shape(m, extract_composite(inst)).bits;
    bool is_float = ir_shape(m, value).bits && ir_shape(m, value).base == BASE_FLOAT;
    Ref pointer =
        takes_component || !is_float ? NO_REF : hn_pointer_to_loaded(m, value, SpvStorageClassInput);
    if (pointer) {
        Ref result = emit_like(m, interpolation, inst->type);
        ir_set_arg(m, ir_at(m, result), INTERPOLANT, pointer);
        return result;
    }
    // These are the same at every point of a primitive.
    if (is_float && (op_is_constant(inst->op) || inst->op == SpvOpUndef))
        return value;
    bool is_gather = takes_component || inst->op == SpvOpVectorShuffle ||
                     inst->op == SpvOpCompositeConstruct || inst->op == SpvOpCompositeInsert;
    if (!is_float || !is_gather || gathers == MAX_GATHERS) {
        while (ir_op(m, value) != SpvOpLoad && !ir_has(m, value, FLAG_GLOBAL) && ir_at(m, value)->arg_count)
            value = only_source(ir_at(m, value));
        Ref root = pointer_root(m, pointer_operand(ir_at(m, value)));
        hn_refuse(m, interpolation,
                  ir_op(m, root) == SpvOpVariable ? hn_variable_label(m, root) : "a computed value",
                  "is interpolated, which only a float input can be, as the shader was given it");
    }
    Ref *parts = ARENA_RAW(&m->scratch, Ref, inst->arg_count);
    for (unsigned i = 0; i < inst->arg_count; i++)
        parts[i] = i && inst->args[i] == inst->args[i - 1]
                       ? parts[i - 1]
                       : interpolate(m, interpolation, inst->args[i], gathers + 1);
    return hn_ir_emit_with(m, inst->op, inst->type, parts, inst->arg_count, inst_literals(inst),
                           inst->literal_count);
}

static Outcome fix_interpolation(Optimizer *o, Ref function) {
    Module *m = o->m;
    bool changed = false;
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        if (!is_interpolation(m, inst) || type_is_pointer(m, ir_type(m, interpolant_of(inst))))
            continue;
        if (ir_type(m, interpolant_of(inst)) != inst->type)
            hn_refuse(m, ref, "an interpolation", "has another type than its operand");
        ir_set_cursor(m, ref);
        hn_ir_replace(m, ref, interpolate(m, ref, interpolant_of(inst), 0));
        changed = true;
    }
    return unsettled_if(changed);
}

const Pass hn_fix_interpolation_pass = {
    .name = "interpolation", .on_function = fix_interpolation, .keeps = HAS_NO_TEMPORARIES};
