// A vector whose components are all computed in the same way is computed whole, where that takes fewer
// instructions. It runs when nothing else is left to do, as it hides the components from the other passes.
//
//     %x = i2f32 (CompositeExtract %v 0)
//     %y = i2f32 (CompositeExtract %v 1)       =>     %r = i2f32 %v
//     %r = CompositeConstruct %x, %y
//
// Only instructions that nothing else uses are joined, and only within a stretch of code with no control flow
// in it, so no work is added or moved to where it would run more often.
#include "generated/alu_ops.h"
#include "opt/analysis/stand_in.h"
#include "opt/values/values.h"

enum { MAX_LANES = 4, MAX_JOINED_DEPTH = 6, MAX_DISTANCE = 128 };

// Scalars of one type that are wanted as a vector.
typedef struct Bundle {
    Ref lanes[MAX_LANES];
    unsigned count;
} Bundle;

typedef struct Vectorizer {
    Module *m;
    // Which instructions come shortly before the construct in hand, with no control flow between. Most
    // constructs fail even if all are taken to be, so this is NULL at first.
    const RefMap *is_near;
} Vectorizer;

static Bundle operand_bundle(const Module *m, const Bundle *results, unsigned position) {
    Bundle operands = {.count = results->count};
    for (unsigned i = 0; i < operands.count; i++)
        operands.lanes[i] = ir_arg(m, results->lanes[i], position);
    return operands;
}

static bool has_vector_form(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if (inst->op == SpvOpBitcast) {
        Shape source = ir_shape(m, only_source(inst));
        return source.components == 1 && source.bits == 32 && ir_shape(m, ref).bits == source.bits;
    }
    const OpInfo *info = ir_op_info(m, inst->op);
    unsigned form = hn_native_form(m, ref);
    // SPIR-V has one offset and one count for all the components of a bit field.
    if (form == NO_FORM || (form >= SpvOpBitFieldInsert && form <= SpvOpBitFieldUExtract) ||
        info->result.components || info->properties & OP_DERIVATIVE || !hn_may_join_lanes(m, ref))
        return false;
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (info->sources[i].components || !type_is_plain(m, ir_type(m, inst->args[i])))
            return false;
    return type_shape(m, inst->type).components == 1 && type_is_plain(m, inst->type);
}

static bool can_join(const Vectorizer *v, Ref first, Ref other) {
    const Module *m = v->m;
    const Inst *model = ir_at(m, first);
    const Inst *inst = ir_at(m, other);
    if (inst->uses != 1 || inst->op != model->op || (!op_is_alu(inst->op) && inst->op != SpvOpBitcast) ||
        inst->type != model->type || !flags_are_interchangeable(inst->flags, model->flags) ||
        inst->flags & (FLAG_PINNED | FLAG_NON_UNIFORM) || (v->is_near && !map_get(v->is_near, other)))
        return false;
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (ir_type(m, inst->args[i]) != ir_type(m, model->args[i]))
            return false;
    return true;
}

static bool is_parallel(const Vectorizer *v, const Bundle *bundle) {
    for (unsigned i = 0; i < bundle->count; i++)
        if (!can_join(v, *bundle->lanes, bundle->lanes[i]))
            return false;
    return has_vector_form(v->m, *bundle->lanes);
}

// The vector that a scalar was extracted from, or NO_REF.
static Ref vector_behind(const Module *m, Ref scalar) {
    const Inst *inst = ir_at(m, scalar);
    return inst->op == SpvOpCompositeExtract && ir_shape(m, extract_composite(inst)).bits
               ? extract_composite(inst)
               : NO_REF;
}

// Costs are the instructions that are added less those that go. This is that of leaving the scalars as they
// are, and putting them together.
static int gathering_cost(const Module *m, const Bundle *bundle) {
    Ref vector = vector_behind(m, *bundle->lanes);
    bool is_constant = true;
    bool is_in_order = ir_shape(m, vector).components == bundle->count;
    int freed = 0;
    for (unsigned i = 0; i < bundle->count; i++) {
        Ref lane = bundle->lanes[i];
        is_constant = is_constant && is_scalar_constant(m, lane);
        vector = vector_behind(m, lane) == vector ? vector : NO_REF;
        is_in_order = is_in_order && vector && path_start(ir_at(m, lane)) == i;
        freed += ir_uses(m, lane) == 1;
    }
    return is_constant ? 0 : !is_in_order - (vector ? freed : 0);
}

static bool is_one_scalar(const Bundle *bundle) {
    for (unsigned i = 1; i < bundle->count; i++)
        if (bundle->lanes[i] != *bundle->lanes)
            return false;
    return true;
}

// More than gathering costs, if they cannot be joined.
static int joining_cost(const Vectorizer *v, const Bundle *bundle, unsigned depth) {
    if (depth == MAX_JOINED_DEPTH || !is_parallel(v, bundle))
        return MAX_LANES;
    const Inst *model = ir_at(v->m, *bundle->lanes);
    int cost = 1 - (int)bundle->count;
    for (unsigned i = 0; i < model->arg_count; i++) {
        Bundle operands = operand_bundle(v->m, bundle, i);
        if (model->op == OP_ALU(ALU_FMUL) && is_one_scalar(&operands))
            continue; // for OpVectorTimesScalar
        int joined = joining_cost(v, &operands, depth + 1);
        int gathered = gathering_cost(v->m, &operands);
        cost += MIN(joined, gathered);
    }
    return cost;
}

static Ref emit_bundle(const Vectorizer *v, const Bundle *bundle, unsigned depth) {
    Module *m = v->m;
    const Inst *model = ir_at(m, *bundle->lanes);
    Shape shape = type_shape(m, model->type);
    Ref type = hn_type_numeric(m, shape.base, shape.bits, bundle->count);
    if (depth && joining_cost(v, bundle, depth) >= gathering_cost(m, bundle)) {
        Ref construct = hn_ir_emit(m, SpvOpCompositeConstruct, type, bundle->lanes, bundle->count);
        Ref simpler = hn_simplify_vector(m, construct);
        if (simpler)
            hn_ir_replace(m, construct, simpler);
        return simpler ? simpler : construct;
    }
    Ref sources[MAX_SOURCES];
    for (unsigned i = 0; i < model->arg_count; i++) {
        Bundle operands = operand_bundle(m, bundle, i);
        sources[i] = emit_bundle(v, &operands, depth + 1);
    }
    Ref joined = hn_ir_emit(m, model->op, type, sources, model->arg_count);
    ir_at(m, joined)->flags = model->flags & ~(uint32_t)FLAG_SETTLED;
    return joined;
}

// The first parts of a construct, or all of them; or none, if joining them would not pay.
static Bundle parts_to_join(const Vectorizer *v, const Inst *construct) {
    Bundle bundle = {0};
    for (; bundle.count < MIN(construct->arg_count, MAX_LANES); bundle.count++) {
        if (!can_join(v, first_member(construct), construct->args[bundle.count]))
            break;
        bundle.lanes[bundle.count] = construct->args[bundle.count];
    }
    bool frees_construct = bundle.count == construct->arg_count;
    return bundle.count > 1 && joining_cost(v, &bundle, 0) < frees_construct ? bundle : (Bundle){0};
}

// For a value that has lost a use. A debugger's notes may still name it, and then it is left to `prune`.
static void remove_if_dead(Module *m, Ref value, unsigned depth) {
    const Inst *inst = ir_at(m, value);
    if (inst->uses || m->has_debug_info || depth > MAX_JOINED_DEPTH || inst->flags & FLAG_GLOBAL ||
        !(op_is_alu(inst->op) || inst->op == SpvOpBitcast || inst->op == SpvOpCompositeExtract))
        return;
    ir_unlink(m, value, value);
    for (unsigned i = 0; i < inst->arg_count; i++) {
        ir_drop_use(m, inst->args[i]);
        remove_if_dead(m, inst->args[i], depth + 1);
    }
}

static bool join_parts(Module *m, Ref ref, RefMap *is_near) {
    Inst *construct = ir_at(m, ref);
    if (!parts_to_join(&(Vectorizer){m, NULL}, construct).count)
        return false;
    hn_map_clear(m, is_near);
    unsigned distance = 0;
    for (Ref at = ref; distance < MAX_DISTANCE && !op_is_label(ir_op(m, at)); at = ir_prev(m, at)) {
        map_set(is_near, at, true);
        distance += !op_is_debug(ir_op(m, at));
    }
    Vectorizer v = {m, is_near};
    Bundle bundle = parts_to_join(&v, construct);
    if (!bundle.count)
        return false;
    ir_set_cursor(m, ref);
    Ref joined = emit_bundle(&v, &bundle, 0);
    unsigned others = construct->arg_count - bundle.count;
    memmove(construct->args + 1, construct->args + bundle.count, others * sizeof(Ref));
    hn_ir_resize_args(m, ref, others + 1)[FIRST_MEMBER] = joined;
    ir_at(m, joined)->uses++;
    if (!others)
        hn_ir_replace(m, ref, joined);
    for (unsigned i = 0; i < bundle.count; i++) {
        ir_drop_use(m, bundle.lanes[i]);
        remove_if_dead(m, bundle.lanes[i], 0);
    }
    return true;
}

static Outcome vectorize(Optimizer *o, Ref function) {
    Module *m = o->m;
    RefMap is_near;
    map_take(m, &is_near);
    bool changed = false;
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        if (changed)
            ir_resolve_args(m, inst);
        if (inst->op == SpvOpCompositeConstruct && has_parallel_parts(m, inst))
            changed |= join_parts(m, ref, &is_near);
    }
    map_give_back(m, &is_near);
    return unsettled_if(changed);
}

const Pass hn_vectorize_pass = {
    .name = "vectorize",
    .on_function = vectorize,
    .option = OPTION_VECTORIZE,
    .wants = SEEN_PARALLEL,
    .needs = IS_COUNTED,
    .keeps = HAS_NO_TEMPORARIES | IS_TIDY | IS_COUNTED,
};
