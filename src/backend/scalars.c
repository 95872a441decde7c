// Takes every vector, matrix, array and struct apart into its *leaves*: its scalars, in order. What only
// moves members about vanishes, arithmetic is repeated for each leaf, and a phi becomes a phi for each. A
// device address is a leaf too, as a 64-bit integer.
//
//     loop (%v: f32x2 = %a)                 loop (%x = %a.x, %y = %a.y)
//       %w = VectorShuffle %v 1 0     =>      repeat (fneg %y, fneg %x)
//       repeat (fneg %w)
//
// An instruction that cannot be split, such as a sample, stays whole: each of its composite operands is a
// constant, another's whole result or an OpCompositeConstruct, and its result is read by OpCompositeExtract.
#include "backend/lowering.h"

enum { GROUP_VALUE = 1 }; // the operand of a subgroup operation that follows its scope

typedef struct Splitter {
    Module *m;
    bool splits_int64; // in phis
    Words leaves;
    RefMap first_leaf;  // of a value that has been split: an index in `leaves`, plus 1
    RefMap leaf_counts; // of a type, plus 1
} Splitter;

static bool has_members(const Module *m, Ref type) {
    return hn_type_length(m, type) || ir_op(m, type) == SpvOpTypeStruct;
}

static bool is_split_type(const Module *m, Ref type) {
    return has_members(m, type) || type_is_address(m, type);
}

static uint32_t leaf_count(Splitter *s, Ref type);

static uint64_t leaves_before(Splitter *s, Ref type, uint32_t member) {
    if (ir_op(s->m, type) != SpvOpTypeStruct)
        return (uint64_t)member * leaf_count(s, type_element(s->m, type));
    uint64_t count = 0;
    for (uint32_t i = 0; i < member; i++)
        count += leaf_count(s, hn_type_member(s->m, type, i));
    return count;
}

static uint32_t leaf_count(Splitter *s, Ref type) {
    if (!has_members(s->m, type))
        return 1;
    if (!map_get(&s->leaf_counts, type)) {
        uint64_t count = leaves_before(s, type, hn_type_length(s->m, type));
        if (count > MAX_OPERANDS)
            hn_fail(s->m->arena.failure, HONE_ERROR_LIMIT, "a value is past the limit of %d scalars",
                    MAX_OPERANDS);
        map_set(&s->leaf_counts, type, (uint32_t)count + 1);
    }
    return map_get(&s->leaf_counts, type) - 1;
}

// Goes from a type and one of its leaves to the member that holds it. Returns that member's index.
static uint32_t enter_toward(Splitter *s, Ref *type, uint32_t *leaf) {
    uint32_t member = 0;
    if (ir_op(s->m, *type) == SpvOpTypeStruct) {
        for (uint32_t count; *leaf >= (count = leaf_count(s, hn_type_member(s->m, *type, member))); member++)
            *leaf -= count;
    } else {
        uint32_t count = leaf_count(s, type_element(s->m, *type));
        count = MAX(count, 1);
        member = *leaf / count;
        *leaf %= count;
    }
    *type = hn_type_member(s->m, *type, member);
    return member;
}

static Ref leaf_type(Splitter *s, Ref type, uint32_t leaf) {
    while (has_members(s->m, type))
        enter_toward(s, &type, &leaf);
    return type_is_address(s->m, type) ? hn_word_type(s->m, 64) : type;
}

static Ref leaf_of(Splitter *s, Ref value, uint32_t leaf) {
    Module *m = s->m;
    if (map_get(&s->first_leaf, value))
        return s->leaves.items[map_get(&s->first_leaf, value) - 1 + leaf];
    Ref type = ir_type(m, value);
    if (ir_op(m, value) == SpvOpUndef || ir_op(m, value) == SpvOpConstantNull)
        return (ir_op(m, value) == SpvOpUndef ? hn_undef : hn_const_null)(m, leaf_type(s, type, leaf));
    if (ir_op(m, value) == SpvOpConstantComposite && has_members(m, type)) {
        uint32_t member = enter_toward(s, &type, &leaf);
        return leaf_of(s, ir_resolve(m, ir_arg(m, value, member)), leaf);
    }
    Words path = {0};
    while (has_members(m, type))
        VECTOR_PUSH(&m->scratch, path, enter_toward(s, &type, &leaf));
    if (path.count)
        value = hn_ir_emit_with(m, SpvOpCompositeExtract, type, &value, 1, path.items, path.count);
    return type_is_address(m, type) ? hn_ir_emit(m, SpvOpConvertPtrToU, hn_word_type(m, 64), &value, 1)
                                    : value;
}

static void add_leaf(Splitter *s, Ref leaf) {
    VECTOR_PUSH(&s->m->scratch, s->leaves, leaf);
}

static void add_leaves(Splitter *s, Ref value, uint32_t first, uint32_t end) {
    for (uint32_t leaf = first; leaf < end; leaf++)
        add_leaf(s, leaf_of(s, value, leaf));
}

static uint32_t leaves_in(Splitter *s, Ref value) {
    return leaf_count(s, ir_type(s->m, value));
}

// The leaves from `start` on take the instruction's place.
static void become_leaves(Splitter *s, Ref ref, uint32_t start) {
    if (is_split_type(s->m, ir_type(s->m, ref))) {
        map_set(&s->first_leaf, ref, start + 1);
        ir_remove(s->m, ref);
    } else {
        hn_ir_replace(s->m, ref, VECTOR_POP(s->leaves));
    }
}

static Ref put_together(Splitter *s, Ref type, uint32_t *next_leaf) {
    Module *m = s->m;
    if (!has_members(m, type)) {
        Ref leaf = s->leaves.items[(*next_leaf)++];
        return type_is_address(m, type) ? hn_ir_emit(m, SpvOpConvertUToPtr, type, &leaf, 1) : leaf;
    }
    uint32_t count = hn_type_length(m, type);
    Ref *members = ARENA_RAW(&m->scratch, Ref, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = put_together(s, hn_type_member(m, type, i), next_leaf);
    return hn_ir_emit(m, SpvOpCompositeConstruct, type, members, count);
}

static void make_operands_whole(Splitter *s, Inst *inst) {
    for (unsigned i = 0; i < inst->arg_count; i++) {
        uint32_t next_leaf = map_get(&s->first_leaf, inst->args[i]);
        if (next_leaf--)
            ir_set_arg(s->m, inst, i, put_together(s, ir_type(s->m, inst->args[i]), &next_leaf));
    }
}

// Values

// The first leaf of the member that an extract's or an insert's path leads to.
static uint32_t leaf_at_path(Splitter *s, Ref type, const Inst *inst) {
    uint64_t leaf = 0;
    for (unsigned i = 0; i < inst->literal_count; i++) {
        leaf += leaves_before(s, type, inst_literals(inst)[i]);
        type = hn_type_member(s->m, type, inst_literals(inst)[i]);
    }
    return (uint32_t)leaf;
}

static Ref chosen_at(Module *m, Ref index, uint32_t lane, Ref chosen, Ref other) {
    Calculator c = integer_calculator(m);
    return hn_calculate(c, ALU_BCSEL, calculate2(c, ALU_IEQ, index, hn_integer_like(m, index, lane)), chosen,
                        other);
}

// Leaf `leaf` of a bitcast, in which the lower components have the lower bits.
static Ref recast_leaf(Splitter *s, Ref source, Ref type, uint32_t leaf) {
    Module *m = s->m;
    Calculator c = integer_calculator(m);
    unsigned from = type_shape(m, leaf_type(s, ir_type(m, source), 0)).bits, to = type_shape(m, type).bits;
    if (from == to)
        return hn_ir_coerce(m, leaf_of(s, source, leaf), type);
    Ref word = hn_word_type(m, from);
    if (from > to) {
        Ref whole = hn_ir_coerce(m, leaf_of(s, source, leaf * to / from), word);
        unsigned shift = leaf * to % from;
        if (from == 64)
            whole = hn_half_of(m, whole, shift >= 32);
        if (shift % 32)
            whole = calculate2(c, ALU_USHR, whole, hn_const_uint(m, shift % 32));
        return hn_ir_coerce(m, hn_change_width(c, whole, to, false), type);
    }
    Ref halves[2] = {NO_REF};
    for (unsigned shift = 0; shift < to; shift += from) {
        Ref part = hn_ir_coerce(m, leaf_of(s, source, (leaf * to + shift) / from), word);
        Ref *half = &halves[shift / 32];
        part = hn_change_width(c, part, MIN(to, 32), false);
        *half =
            *half ? calculate2(c, ALU_IOR, *half, calculate2(c, ALU_ISHL, part, hn_const_uint(m, shift % 32)))
                  : part;
    }
    return to == 64 ? hn_from_halves(m, halves[0], halves[1], type) : hn_ir_coerce(m, halves[0], type);
}

// Of an instruction that does the same to each leaf. A scalar operand serves them all.
static Ref repeated_leaf(Splitter *s, const Inst *inst, Ref type, uint32_t leaf) {
    Module *m = s->m;
    Ref sources[MAX_SOURCES];
    for (unsigned i = 0; i < inst->arg_count; i++)
        sources[i] = leaf_of(s, inst->args[i], has_members(m, ir_type(m, inst->args[i])) ? leaf : 0);
    bool selects = inst->op == SpvOpSelect && type_shape(m, type).bits;
    Ref ref = hn_ir_emit_with(m, selects ? OP_ALU(ALU_BCSEL) : inst->op, type, sources, inst->arg_count,
                              inst_literals(inst), inst->literal_count);
    ir_at(m, ref)->flags = (inst->flags & ~(unsigned)FLAG_PINNED) | (selects ? FLAG_IN_DOMAIN : 0);
    return ref;
}

static Ref computed_leaf(Splitter *s, const Inst *inst, uint32_t leaf) {
    Module *m = s->m;
    Ref type = leaf_type(s, inst->type, leaf);
    switch (inst->op) {
    case SpvOpCopyObject:
    case SpvOpCopyLogical: return leaf_of(s, only_source(inst), leaf);
    case SpvOpBitcast: return recast_leaf(s, only_source(inst), type, leaf);
    case SpvOpConvertUToPtr:
    case SpvOpConvertPtrToU: {
        Ref address = leaf_of(s, only_source(inst), 0);
        return hn_ir_coerce(
            m, hn_change_width(integer_calculator(m), address, type_shape(m, type).bits, false), type);
    }
    case SpvOpVectorShuffle: {
        uint32_t lane = inst_literals(inst)[leaf], first_count = leaves_in(s, shuffle_first(inst));
        return lane == UNDEFINED_LANE ? hn_undef(m, type)
               : lane < first_count   ? leaf_of(s, shuffle_first(inst), lane)
                                      : leaf_of(s, shuffle_second(inst), lane - first_count);
    }
    case SpvOpVectorInsertDynamic:
        return chosen_at(m, dynamic_index(inst), leaf, inserted_component(inst),
                         leaf_of(s, dynamic_vector(inst), leaf));
    case SpvOpVectorExtractDynamic: {
        Ref value = leaf_of(s, dynamic_vector(inst), 0);
        for (uint32_t lane = 1; lane < leaves_in(s, dynamic_vector(inst)); lane++)
            value = chosen_at(m, dynamic_index(inst), lane, leaf_of(s, dynamic_vector(inst), lane), value);
        return value;
    }
    default: return repeated_leaf(s, inst, type, leaf);
    }
}

static bool is_numbers_or_address(const Module *m, Ref type) {
    return type_shape(m, type).bits || type_is_address(m, type);
}

static bool works_on_each_component(const OpInfo *info) {
    for (unsigned i = 0; i < info->source_count; i++)
        if (info->sources[i].components)
            return false;
    return !info->result.components;
}

// A partitioned operation has a second vector, its ballot, which has to stay whole.
static bool is_group_operation_on_each(const Module *m, const Inst *inst) {
    if (inst->op < SpvOpGroupNonUniformBroadcast || inst->op > SpvOpGroupNonUniformQuadSwap ||
        inst->arg_count > MAX_SOURCES || ir_type(m, inst->args[GROUP_VALUE]) != inst->type)
        return false;
    return inst->arg_count == GROUP_VALUE + 1 || !has_members(m, ir_type(m, inst->args[GROUP_VALUE + 1]));
}

// Types of extensions, such as cooperative matrices, have members that hone cannot see.
static bool can_split(const Splitter *s, const Inst *inst) {
    const Module *m = s->m;
    bool is_split = is_split_type(m, inst->type);
    switch (inst->op) {
    case SpvOpCompositeExtract:
        return map_get(&s->first_leaf, extract_composite(inst)) ||
               (has_members(m, ir_type(m, extract_composite(inst))) &&
                (is_split || ir_has(m, extract_composite(inst), FLAG_GLOBAL)));
    case SpvOpBitcast:
    case SpvOpConvertUToPtr:
    case SpvOpConvertPtrToU:
        return (is_split || is_split_type(m, ir_type(m, only_source(inst)))) &&
               is_numbers_or_address(m, inst->type) &&
               is_numbers_or_address(m, ir_type(m, only_source(inst)));
    case SpvOpVectorExtractDynamic: return has_members(m, ir_type(m, dynamic_vector(inst)));
    case SpvOpVectorInsertDynamic:
    case SpvOpVectorShuffle:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpSelect: return is_split;
    default:
        if (op_is_alu(inst->op))
            return is_split && works_on_each_component(ir_op_info(m, inst->op));
        return is_split && is_group_operation_on_each(m, inst);
    }
}

static void split_value(Splitter *s, Ref ref) {
    const Inst *inst = ir_at(s->m, ref);
    uint32_t start = s->leaves.count, count = leaves_in(s, ref);
    if (inst->op == SpvOpCompositeConstruct) {
        for (unsigned i = 0; i < inst->arg_count; i++)
            add_leaves(s, inst->args[i], 0, leaves_in(s, inst->args[i]));
    } else if (inst->op == SpvOpCompositeExtract) {
        uint32_t first = leaf_at_path(s, ir_type(s->m, extract_composite(inst)), inst);
        add_leaves(s, extract_composite(inst), first, first + count);
    } else if (inst->op == SpvOpCompositeInsert) {
        uint32_t first = leaf_at_path(s, inst->type, inst), inserted = leaves_in(s, insert_object(inst));
        add_leaves(s, insert_composite(inst), 0, first);
        add_leaves(s, insert_object(inst), 0, inserted);
        add_leaves(s, insert_composite(inst), first + inserted, count);
    } else {
        for (uint32_t leaf = 0; leaf < count; leaf++)
            add_leaf(s, computed_leaf(s, inst, leaf));
    }
    become_leaves(s, ref, start);
}

// Phis

static bool takes_two_phis(const Splitter *s, Ref type) {
    return s->splits_int64 && is_int64(type_shape(s->m, type));
}

static void split_edge(Splitter *s, Ref edge) {
    Module *m = s->m;
    const Inst *inst = ir_at(m, edge);
    uint32_t start = s->leaves.count;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        for (uint32_t leaf = 0; leaf < leaves_in(s, inst->args[i]); leaf++) {
            Ref value = leaf_of(s, inst->args[i], leaf);
            bool is_pair = takes_two_phis(s, ir_type(m, value));
            add_leaf(s, is_pair ? hn_half_of(m, value, false) : value);
            if (is_pair)
                add_leaf(s, hn_half_of(m, value, true));
        }
    }
    Ref *args = hn_ir_resize_args(m, edge, s->leaves.count - start);
    for (uint32_t i = start; i < s->leaves.count; i++)
        args[i - start] = s->leaves.items[i];
    s->leaves.count = start;
}

// Returns the first instruction after the phis, and after whatever now packs them.
static Ref split_phis(Splitter *s, Ref label) {
    Module *m = s->m;
    Ref code = after_phis(m, label);
    ir_set_cursor(m, code);
    FOR_EACH_PHI (m, phi, label) {
        if (!is_split_type(m, ir_type(m, phi)) && !takes_two_phis(s, ir_type(m, phi)))
            continue;
        uint32_t start = s->leaves.count;
        for (uint32_t leaf = 0; leaf < leaves_in(s, phi); leaf++) {
            Ref type = leaf_type(s, ir_type(m, phi), leaf);
            Ref part = hn_ir_phi(m, phi, takes_two_phis(s, type) ? hn_word_type(m, 32) : type);
            if (takes_two_phis(s, type))
                part = hn_from_halves(m, part, hn_ir_phi(m, phi, ir_type(m, part)), type);
            add_leaf(s, part);
        }
        become_leaves(s, phi, start);
    }
    return code;
}

static Outcome split_into_scalars(Optimizer *o, Ref function) {
    Module *m = o->m;
    Splitter s = {.m = m, .splits_int64 = lowers(o, HONE_LOWER_INT64)};
    map_take(m, &s.first_leaf);
    map_take(m, &s.leaf_counts);
    for (Ref ref = ir_next(m, function), next; ref; ref = next) {
        Inst *inst = ir_at(m, ref);
        next = inst->next;
        ir_resolve_args(m, inst);
        set_cursor_for_operands(m, ref);
        if (inner_label_of_edge(m, ref))
            split_edge(&s, ref);
        else if (can_split(&s, inst))
            split_value(&s, ref);
        else
            make_operands_whole(&s, inst);
        if (op_is_label(ir_op(m, ref)) && !is_function_label(m, ref))
            next = split_phis(&s, ref);
    }
    map_give_back(m, &s.first_leaf);
    map_give_back(m, &s.leaf_counts);
    return CHANGED;
}

const Pass hn_scalars_pass = {
    .name = "scalars", .on_function = split_into_scalars, .keeps = HAS_NO_TEMPORARIES};
