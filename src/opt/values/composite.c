// Structs, arrays and matrices that are taken apart and put together again. An extract is followed back
// through the instructions that made its composite, to the value that the member came from. A construct of
// another value's members is that value, and a run of inserts that sets every member is one construct. Each
// search takes a bounded number of steps. Whole vectors are in vectors.c.
//
//     %s = CompositeConstruct %a, %b
//     %t = CompositeInsert %c, %s 0
//     %r = CompositeExtract %t 1         =>     %b
#include "opt/analysis/stand_in.h"
#include "opt/values/values.h"

enum { MAX_STEPS = 64, MAX_STEPS_TO_MEMBER = 256, MAX_PATH = 16, MAX_REBUILT = 16 };
enum { COLUMN, ROW }; // the path to an element of a matrix

// A member of a value, some levels down.
typedef struct Part {
    Ref whole;
    unsigned depth;
    uint32_t path[MAX_PATH];
} Part;

static void descend(Part *part, Ref member, unsigned levels) {
    part->whole = member;
    part->depth -= levels;
    memmove(part->path, part->path + levels, part->depth * sizeof *part->path);
}

static bool look_through_insert(Part *part, const Inst *insert) {
    const uint32_t *indices = inst_literals(insert);
    for (unsigned i = 0; i < MIN(part->depth, insert->literal_count); i++) {
        if (indices[i] != part->path[i]) {
            part->whole = insert_composite(insert);
            return true;
        }
    }
    if (insert->literal_count > part->depth)
        return false;
    descend(part, insert_object(insert), insert->literal_count);
    return true;
}

static bool look_through_vector(const Module *m, Part *part, const Inst *construct) {
    for (unsigned i = 0; i < construct->arg_count; i++) {
        Ref member = construct->args[i];
        uint32_t length = hn_type_length(m, ir_type(m, member));
        if (*part->path < MAX(length, 1)) {
            descend(part, member, length ? 0 : 1);
            return true;
        }
        *part->path -= MAX(length, 1);
    }
    return false;
}

static bool look_through_shuffle(const Module *m, Part *part, const Inst *shuffle) {
    uint32_t lane = inst_literals(shuffle)[*part->path];
    uint32_t first_length = hn_type_length(m, ir_type(m, shuffle_first(shuffle)));
    if (lane == UNDEFINED_LANE || !first_length || !hn_type_length(m, ir_type(m, shuffle_second(shuffle))))
        return false;
    part->whole = lane < first_length ? shuffle_first(shuffle) : shuffle_second(shuffle);
    *part->path = lane >= first_length ? lane - first_length : lane;
    return true;
}

// Finds the same part in an earlier value, if the whole was made from one.
static bool look_back(const Module *m, Part *part, Ref type) {
    const Inst *inst = ir_at(m, part->whole);
    if (!hn_type_member(m, inst->type, 0) || (inst->flags & FLAG_PINNED && !(inst->flags & FLAG_GLOBAL)))
        return false;
    switch (inst->op) {
    case SpvOpCompositeInsert: return look_through_insert(part, inst);
    case SpvOpVectorShuffle: return look_through_shuffle(m, part, inst);
    case SpvOpCompositeConstruct:
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        if (inst->flags & FLAG_PINNED && *part->path < inst->arg_count &&
            !hn_may_use_member(m, part->whole, inst->args[*part->path]))
            return false;
        if (ir_op(m, inst->type) == SpvOpTypeVector)
            return look_through_vector(m, part, inst);
        if (*part->path >= inst->arg_count)
            return false;
        descend(part, inst->args[*part->path], 1);
        return true;
    case SpvOpCompositeConstructReplicateEXT:
    case SpvOpConstantCompositeReplicateEXT:
    case SpvOpSpecConstantCompositeReplicateEXT:
        if (!hn_may_use_member(m, part->whole, only_source(inst)))
            return false;
        descend(part, only_source(inst), 1);
        return true;
    case SpvOpCompositeExtract:
        if (part->depth + inst->literal_count > MAX_PATH)
            return false;
        memmove(part->path + inst->literal_count, part->path, part->depth * sizeof *part->path);
        memcpy(part->path, inst_literals(inst), inst->literal_count * sizeof *part->path);
        part->depth += inst->literal_count;
        part->whole = extract_composite(inst);
        return true;
    case SpvOpCopyLogical:
        if (type_is_aggregate(m, type))
            return false;
        part->whole = only_source(inst);
        return true;
    case SpvOpTranspose:
        if (part->depth != 2)
            return false;
        *part = (Part){only_source(inst), 2, {[COLUMN] = part->path[ROW], [ROW] = part->path[COLUMN]}};
        return true;
    default: return false;
    }
}

static bool part_has_type(const Module *m, const Part *part, Ref type) {
    Ref found = ir_type(m, part->whole);
    for (unsigned i = 0; i < part->depth; i++) {
        uint32_t length = hn_type_length(m, found);
        found = length && part->path[i] >= length ? NO_REF : hn_type_member(m, found, part->path[i]);
    }
    return found == type;
}

static Ref emit_part(Module *m, const Part *part, Ref type) {
    if (!part->depth)
        return part->whole;
    if (ir_op(m, part->whole) == SpvOpUndef)
        return hn_undef(m, type);
    if (ir_op(m, part->whole) == SpvOpConstantNull)
        return hn_const_null(m, type);
    return hn_ir_emit_with(m, SpvOpCompositeExtract, type, &part->whole, 1, part->path, part->depth);
}

static Ref simplify_extract(Module *m, const Inst *inst) {
    unsigned source_op = ir_op(m, extract_composite(inst));
    if (inst->literal_count > MAX_PATH || op_is_alu(source_op) || source_op == SpvOpLoad)
        return NO_REF;
    Part part = {.whole = extract_composite(inst), .depth = inst->literal_count};
    for (unsigned i = 0; i < part.depth; i++)
        part.path[i] = inst_literals(inst)[i];
    for (unsigned step = 0; part.depth; step++) {
        // An extract from part of the way back would be visited in turn, and so on to the end.
        if (step == MAX_STEPS_TO_MEMBER)
            return NO_REF;
        // Components stay those of their vector, where opt/values/vectors.c can see them.
        const Inst *whole = ir_at(m, part.whole);
        if (whole->op == SpvOpCompositeExtract && type_shape(m, whole->type).bits &&
            ir_uses(m, part.whole) > 1)
            break;
        if (!look_back(m, &part, inst->type))
            break;
    }
    unsigned op = ir_op(m, part.whole);
    bool is_known = (op == SpvOpUndef || op == SpvOpConstantNull) && type_is_plain(m, inst->type);
    if ((part.whole == extract_composite(inst) && !is_known) || !part_has_type(m, &part, inst->type))
        return NO_REF;
    if (part.depth && !type_is_plain(m, inst->type) && (op == SpvOpUndef || op == SpvOpConstantNull))
        return NO_REF;
    return emit_part(m, &part, inst->type);
}

// If the members are those of one value, in order: that value.
static Ref find_original(Module *m, const Inst *construct) {
    const Inst *first = ir_at(m, first_member(construct));
    if (first->op != SpvOpCompositeExtract || first->literal_count > MAX_PATH)
        return NO_REF;
    Part part = {.whole = extract_composite(first), .depth = first->literal_count - 1U};
    memcpy(part.path, inst_literals(first), part.depth * sizeof *part.path);
    for (unsigned i = 0; i < construct->arg_count; i++) {
        const Inst *member = ir_at(m, construct->args[i]);
        if (member->op != SpvOpCompositeExtract || extract_composite(member) != part.whole ||
            member->literal_count != part.depth + 1 || inst_literals(member)[part.depth] != i ||
            memcmp(inst_literals(member), part.path, part.depth * sizeof *part.path) != 0)
            return NO_REF;
    }
    return part_has_type(m, &part, construct->type) ? emit_part(m, &part, construct->type) : NO_REF;
}

static Ref build_aggregate(Module *m, Ref type, const Ref *members, unsigned count, bool may_construct) {
    unsigned constant_count = 0;
    unsigned undefined_count = 0;
    for (unsigned i = 0; i < count; i++) {
        constant_count += op_is_constant(ir_op(m, members[i]));
        undefined_count += ir_op(m, members[i]) == SpvOpUndef;
    }
    if (undefined_count == count)
        return hn_undef(m, type);
    if (constant_count == count)
        return hn_ir_intern(m, SpvOpConstantComposite, type, members, count, NULL, 0);
    return may_construct ? hn_ir_emit(m, SpvOpCompositeConstruct, type, members, count) : NO_REF;
}

static Ref simplify_construct(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if (!inst->arg_count || !type_is_plain(m, inst->type) || hn_type_length(m, inst->type) == 0)
        return NO_REF;
    Ref original = find_original(m, inst);
    if (!original && ir_op(m, inst->type) == SpvOpTypeMatrix)
        original = hn_find_transpose(m, ref);
    if (original)
        return original;
    return type_shape(m, inst->type).bits
               ? hn_simplify_vector(m, ref)
               : build_aggregate(m, inst->type, inst->args, inst->arg_count, false);
}

static Ref simplify_insert(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if (!type_is_plain(m, inst->type))
        return NO_REF;
    if (type_shape(m, inst->type).bits)
        return hn_simplify_vector(m, ref);
    uint32_t length = hn_type_length(m, inst->type);
    if (!length || length > MAX_REBUILT)
        return NO_REF;
    // A run of inserts that sets every member, or that starts from known members, is one construct.
    Ref members[MAX_REBUILT] = {NO_REF};
    unsigned known = 0;
    const Inst *base = inst;
    for (unsigned step = 0; step < MAX_STEPS && known < length && base->op == SpvOpCompositeInsert; step++) {
        uint32_t index = path_start(base);
        if (base->literal_count > 1 || index >= length)
            return NO_REF;
        known += !members[index];
        members[index] = members[index] ? members[index] : insert_object(base);
        base = ir_at(m, insert_composite(base));
    }
    bool has_members = (base->op == SpvOpCompositeConstruct || base->op == SpvOpConstantComposite) &&
                       base->arg_count == length;
    if (known < length && !has_members)
        return NO_REF;
    for (unsigned i = 0; i < length; i++)
        members[i] = members[i] ? members[i] : base->args[i];
    return build_aggregate(m, inst->type, members, length, true);
}

static Ref simplify_dynamic_lane(Module *m, const Inst *inst) {
    Ref index = dynamic_index(inst);
    if (ir_op(m, index) != SpvOpConstant ||
        const_bits(m, index) >= hn_type_length(m, ir_type(m, dynamic_vector(inst))))
        return NO_REF;
    uint32_t lane = (uint32_t)const_bits(m, index);
    if (inst->op == SpvOpVectorExtractDynamic)
        return hn_ir_extract(m, dynamic_vector(inst), lane);
    return hn_ir_emit_with(m, SpvOpCompositeInsert, inst->type,
                           REFS(inserted_component(inst), dynamic_vector(inst)), &lane, 1);
}

// OpCopyLogical and OpTranspose, each of which undoes itself.
static Ref simplify_conversion(const Module *m, const Inst *inst) {
    const Inst *source = ir_at(m, only_source(inst));
    return source->op == inst->op && ir_type(m, only_source(source)) == inst->type ? only_source(source)
                                                                                   : NO_REF;
}

static Ref simplify_shuffle(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if (!type_is_plain(m, inst->type) || !type_shape(m, inst->type).bits)
        return NO_REF;
    Ref product =
        ir_op(m, shuffle_first(inst)) == SpvOpVectorTimesMatrix ? hn_drop_unused_columns(m, ref) : NO_REF;
    return product ? product : hn_simplify_vector(m, ref);
}

static Ref simplify_matrix_op(Module *m, Ref ref) {
    Ref folded = hn_fold_matrix(m, ref);
    if (folded)
        return folded;
    return ir_op(m, ref) == SpvOpTranspose ? simplify_conversion(m, ir_at(m, ref))
                                           : hn_simplify_product(m, ref);
}

static Ref simplify_replicate(Module *m, const Inst *inst) {
    Shape shape = type_shape(m, inst->type);
    bool is_vector = shape.components > 1 && type_is_plain(m, inst->type) &&
                     ir_type(m, only_source(inst)) == type_element(m, inst->type);
    return is_vector ? hn_ir_splat(m, only_source(inst), shape.components) : NO_REF;
}

Ref hn_simplify_composite(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    switch (inst->op) {
    case SpvOpCompositeExtract: return simplify_extract(m, inst);
    case SpvOpCompositeConstruct: return simplify_construct(m, ref);
    case SpvOpCompositeInsert: return simplify_insert(m, ref);
    case SpvOpVectorShuffle: return simplify_shuffle(m, ref);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic: return simplify_dynamic_lane(m, inst);
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
    case SpvOpMatrixTimesScalar:
    case SpvOpOuterProduct:
    case SpvOpTranspose: return simplify_matrix_op(m, ref);
    case SpvOpCopyLogical: return simplify_conversion(m, inst);
    case SpvOpCompositeConstructReplicateEXT: return simplify_replicate(m, inst);
    default: return NO_REF;
    }
}
