// Inserts, shuffles and constructs of vectors. Each component is traced back to where it was computed; then
// the cheapest single instruction that gathers them from there, if there is one, takes the chain's place.
//
//     %x = CompositeExtract %v 0
//     %z = CompositeExtract %v 2
//     %r = CompositeConstruct %z, %x     =>     %r = VectorShuffle %v, %v 2 0
#include "opt/values/values.h"

enum { MAX_STEPS = 8 };

// Where a component comes from: a scalar, a component of a vector, both, or, if undefined, neither.
typedef struct Lane {
    Ref scalar, vector;
    uint32_t index;
} Lane;

// The instruction that is wanted.
typedef struct Gather {
    unsigned op;
    unsigned arg_count, literal_count;
    Ref args[MAX_COMPONENTS];
    uint32_t literals[MAX_COMPONENTS];
} Gather;

static bool only_moves_lanes(const Inst *inst) {
    return inst->op == SpvOpCompositeInsert || inst->op == SpvOpVectorShuffle ||
           inst->op == SpvOpCompositeConstruct || inst->op == SpvOpConstantComposite ||
           inst->op == SpvOpUndef;
}

static Lane of_scalar(const Module *m, Ref scalar) {
    const Inst *inst = ir_at(m, scalar);
    if (inst->op == SpvOpCompositeExtract && ir_shape(m, extract_composite(inst)).bits)
        return (Lane){scalar, extract_composite(inst), path_start(inst)};
    return (Lane){.scalar = inst->op == SpvOpUndef ? NO_REF : scalar};
}

// One step back from a vector for which only_moves_lanes holds.
static Lane step_back(const Module *m, const Inst *inst, uint32_t index) {
    if (inst->op == SpvOpCompositeInsert)
        return path_start(inst) == index ? of_scalar(m, insert_object(inst))
                                         : (Lane){NO_REF, insert_composite(inst), index};
    if (inst->op == SpvOpVectorShuffle && (index = inst_literals(inst)[index]) == UNDEFINED_LANE)
        return (Lane){0};
    for (unsigned i = 0; i < inst->arg_count; i++) {
        unsigned length = ir_shape(m, inst->args[i]).components;
        if (index < length)
            return length == 1 ? of_scalar(m, inst->args[i]) : (Lane){NO_REF, inst->args[i], index};
        index -= length;
    }
    return (Lane){0};
}

static bool has_known_operands(const Module *m, const Inst *inst) {
    return inst->op != SpvOpVectorShuffle ||
           (ir_shape(m, shuffle_first(inst)).bits && ir_shape(m, shuffle_second(inst)).bits);
}

static Lane trace(const Module *m, Ref vector, uint32_t index, unsigned steps) {
    Lane lane = {NO_REF, vector, index};
    for (; steps && lane.vector && !lane.scalar; steps--) {
        const Inst *inst = ir_at(m, lane.vector);
        if (!only_moves_lanes(inst) || !has_known_operands(m, inst))
            break;
        lane = step_back(m, inst, lane.index);
    }
    return lane;
}

static bool is_undefined(Lane lane) {
    return !lane.scalar && !lane.vector;
}

static bool is_constant(const Module *m, Lane lane) {
    return ir_op(m, lane.scalar) == SpvOpConstant;
}

// Whether the lanes from `first` on start with all of that lane's vector, in order.
static bool starts_run(const Module *m, const Lane *lanes, unsigned first, unsigned count) {
    Ref vector = lanes[first].vector;
    unsigned length = ir_shape(m, vector).components;
    if (!vector || first + length > count)
        return false;
    for (unsigned i = 0; i < length; i++)
        if (!is_undefined(lanes[first + i]) &&
            (lanes[first + i].vector != vector || lanes[first + i].index != i))
            return false;
    return true;
}

// Returns how many extracts the construct needs, or -1 if a lane has no scalar.
static int as_construct(const Module *m, const Lane *lanes, unsigned count, Gather *gather) {
    *gather = (Gather){.op = SpvOpCompositeConstruct};
    int extract_count = 0;
    Ref filler = NO_REF;
    for (unsigned i = 0; i < count && !filler; i++)
        filler = lanes[i].scalar;
    for (unsigned i = 0; i < count;) {
        bool is_run = starts_run(m, lanes, i, count);
        Ref part = is_run ? lanes[i].vector : is_undefined(lanes[i]) ? filler : lanes[i].scalar;
        if (!part)
            return -1;
        extract_count += !is_run && lanes[i].vector;
        gather->args[gather->arg_count++] = part;
        i += ir_shape(m, part).components;
    }
    return extract_count;
}

// All but one lane are one vector's, where they were.
static bool as_insert(const Module *m, const Lane *lanes, unsigned count, Ref type, Gather *gather) {
    for (unsigned odd = 0; odd < count; odd++) {
        Ref vector = lanes[odd ? 0 : 1].vector;
        bool fits = lanes[odd].scalar && vector && ir_type(m, vector) == type;
        for (unsigned i = 0; fits && i < count; i++)
            fits = i == odd || is_undefined(lanes[i]) || (lanes[i].vector == vector && lanes[i].index == i);
        if (fits) {
            *gather = (Gather){SpvOpCompositeInsert, 2, 1, {lanes[odd].scalar, vector}, {odd}};
            return true;
        }
    }
    return false;
}

static Ref constant_of(Module *m, const Lane *lanes, unsigned count, Ref type) {
    uint64_t bits[MAX_COMPONENTS];
    uint64_t filler = 0;
    for (unsigned i = count; i--;)
        filler = is_constant(m, lanes[i]) ? const_bits(m, lanes[i].scalar) : filler;
    for (unsigned i = 0; i < count; i++)
        bits[i] = is_constant(m, lanes[i]) ? const_bits(m, lanes[i].scalar) : filler;
    return hn_const_from_lanes(m, type, bits);
}

// At most two vectors, of which the constants count as one.
static bool as_shuffle(Module *m, const Lane *lanes, unsigned count, Ref type, Gather *gather) {
    Ref sources[2] = {NO_REF, NO_REF};
    bool has_constants = false;
    for (unsigned i = 0; i < count; i++) {
        Ref vector = lanes[i].vector;
        has_constants |= is_constant(m, lanes[i]);
        if (!vector ? lanes[i].scalar && !is_constant(m, lanes[i])
                    : sources[SHUFFLE_SECOND] && vector != sources[SHUFFLE_FIRST] &&
                          vector != sources[SHUFFLE_SECOND])
            return false;
        if (vector && vector != sources[SHUFFLE_FIRST])
            sources[sources[SHUFFLE_FIRST] != NO_REF] = vector;
    }
    if (has_constants && sources[SHUFFLE_SECOND])
        return false;
    Ref second = has_constants             ? constant_of(m, lanes, count, type)
                 : sources[SHUFFLE_SECOND] ? sources[SHUFFLE_SECOND]
                                           : sources[SHUFFLE_FIRST];
    *gather = (Gather){SpvOpVectorShuffle, 2, count, {sources[SHUFFLE_FIRST], second}, {0}};
    unsigned first_length = ir_shape(m, sources[SHUFFLE_FIRST]).components;
    for (unsigned i = 0; i < count; i++)
        if (!is_undefined(lanes[i]))
            gather->literals[i] = (lanes[i].vector == sources[SHUFFLE_FIRST] ? 0 : first_length) +
                                  (lanes[i].vector ? lanes[i].index : i);
    return true;
}

static bool is_splat(const Gather *construct, unsigned count) {
    for (unsigned i = 1; i < construct->arg_count; i++)
        if (construct->args[i] != construct->args[FIRST_MEMBER])
            return false;
    return construct->arg_count == count;
}

static bool choose_gather(Module *m, const Lane *lanes, unsigned count, Ref type, Gather *gather) {
    int extract_count = as_construct(m, lanes, count, gather);
    // A splat stays one, since SPIR-V can often use its scalar directly.
    if (extract_count == 0 || (extract_count > 0 && is_splat(gather, count)))
        return true;
    Gather insert;
    bool can_insert = as_insert(m, lanes, count, type, &insert);
    // An insert is the shorter, unless its scalar has to be extracted first.
    bool prefers_insert = can_insert && !lanes[insert.literals[PATH_START]].vector;
    if (!prefers_insert && as_shuffle(m, lanes, count, type, gather))
        return true;
    if (can_insert)
        *gather = insert;
    return can_insert || extract_count > 0;
}

static bool is_same(const Gather *gather, const Inst *inst) {
    return gather->op == inst->op && gather->arg_count == inst->arg_count &&
           memcmp(gather->args, inst->args, gather->arg_count * sizeof(Ref)) == 0 &&
           memcmp(gather->literals, inst_literals(inst), gather->literal_count * sizeof(uint32_t)) == 0;
}

// Most are made straight from computed values, and are already as good as they can be.
static bool may_improve(const Module *m, const Inst *inst) {
    bool all_constant = true;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        const Inst *operand = ir_at(m, inst->args[i]);
        if (only_moves_lanes(operand) || operand->op == SpvOpCompositeExtract)
            return true;
        all_constant = all_constant && operand->op == SpvOpConstant;
    }
    if (inst->op != SpvOpVectorShuffle)
        return all_constant || inst->arg_count == 1;
    return shuffle_first(inst) != shuffle_second(inst) || ir_type(m, shuffle_first(inst)) == inst->type;
}

Ref hn_simplify_vector(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if (!may_improve(m, inst) || !has_known_operands(m, inst))
        return NO_REF;
    unsigned count = type_shape(m, inst->type).components;
    Lane lanes[MAX_COMPONENTS];
    unsigned undefined_count = 0;
    unsigned constant_count = 0;
    for (unsigned i = 0; i < count; i++) {
        lanes[i] = trace(m, ref, i, MAX_STEPS);
        undefined_count += is_undefined(lanes[i]);
        constant_count += is_constant(m, lanes[i]);
    }
    if (undefined_count == count)
        return hn_undef(m, inst->type);
    if (undefined_count + constant_count == count)
        return constant_of(m, lanes, count, inst->type);
    Gather gather;
    if (!choose_gather(m, lanes, count, inst->type, &gather) || is_same(&gather, inst))
        return NO_REF;
    if (gather.arg_count == 1)
        return gather.args[FIRST_MEMBER];
    return hn_ir_emit_with(m, gather.op, inst->type, gather.args, gather.arg_count, gather.literals,
                           gather.literal_count);
}
