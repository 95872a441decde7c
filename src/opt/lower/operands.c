// The last walk before the writer. It gives ALU instructions the signs and the scalar operands that their
// SPIR-V forms want, after which they may no longer fit their opcodes' signatures. On its way it hides
// indices that are out of range, and gives each loop its latch.
//
//     %s = CompositeConstruct %x, %x, %x
//     %r = fmul %s, %v                       =>     %r = fmul %v, %x      (OpVectorTimesScalar)
//
// It keeps the counts of uses exact, and so can remove the instructions that it leaves idle, with no user.
#include "opt/lower/lower.h"
#include "opt/values/signs.h"

enum { VERSION_1_4 = 0x10400 };

// The scalar that is every component of the vector, or NO_REF.
static Ref splatted_scalar(const Module *m, Ref vector) {
    const Inst *inst = ir_at(m, vector);
    if ((inst->op != SpvOpCompositeConstruct && inst->op != SpvOpConstantComposite) || !inst->arg_count ||
        inst->arg_count != ir_shape(m, vector).components)
        return NO_REF;
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (inst->args[i] != first_member(inst))
            return NO_REF;
    return first_member(inst);
}

static bool use_scalar(const Module *m, Inst *inst, unsigned position) {
    Ref scalar = splatted_scalar(m, inst->args[position]);
    if (scalar)
        ir_set_arg(m, inst, position, scalar);
    return scalar;
}

static void legalize_product(const Module *m, Inst *inst) {
    Ref left = left_source(inst);
    if (use_scalar(m, inst, RIGHT_SOURCE) || !splatted_scalar(m, left))
        return;
    inst->args[LEFT_SOURCE] = right_source(inst);
    inst->args[RIGHT_SOURCE] = left;
    use_scalar(m, inst, RIGHT_SOURCE);
}

// A bit field's offset and count are scalars in SPIR-V, so different ones need an instruction each.
static Ref legalize_bit_field(Module *m, Inst *inst) {
    unsigned count = inst->arg_count - 1U;
    unsigned offset = count - 1;
    if (splatted_scalar(m, inst->args[offset]) && splatted_scalar(m, inst->args[count])) {
        use_scalar(m, inst, offset);
        use_scalar(m, inst, count);
        return NO_REF;
    }
    unsigned components = type_shape(m, inst->type).components;
    Ref lanes[MAX_COMPONENTS];
    for (unsigned lane = 0; lane < components; lane++) {
        Ref sources[MAX_SOURCES];
        for (unsigned i = 0; i < inst->arg_count; i++)
            sources[i] = hn_ir_extract(m, inst->args[i], lane);
        lanes[lane] =
            hn_ir_alu(m, inst->op - OP_FIRST_ALU, type_element(m, inst->type), inst->flags, sources);
    }
    return hn_ir_emit(m, SpvOpCompositeConstruct, inst->type, lanes, components);
}

// The opcodes shift by a 32-bit count, so the reader widened any narrower one. SPIRV-Cross takes a count that
// is wider than the value apart into a vector.
static void use_narrow_count(Module *m, Inst *shift) {
    uint64_t lanes[MAX_COMPONENTS];
    if (type_shape(m, shift->type).bits < 32 && hn_const_lanes(m, right_source(shift), lanes)) {
        ir_set_arg(m, shift, RIGHT_SOURCE, hn_const_from_lanes(m, shift->type, lanes));
        return;
    }
    const Inst *count = ir_at(m, right_source(shift));
    unsigned bits = count->op == OP_ALU(ALU_U2U32) ? ir_shape(m, only_source(count)).bits : 0;
    if (bits > 1 && bits < 32)
        ir_set_arg(m, shift, RIGHT_SOURCE, only_source(count));
}

// Returns NO_REF, or a replacement that has been put at the cursor.
static Ref legalize_alu(Module *m, Ref ref) {
    Inst *inst = ir_at(m, ref);
    Ref recast = sign_needs(inst->op).sign ? hn_with_right_signs(m, ref) : NO_REF;
    if (recast)
        return recast;
    Shape shape = type_shape(m, inst->type);
    switch (inst->op) {
    case OP_ALU(ALU_FMUL):
        if (shape.components > 1)
            legalize_product(m, inst);
        break;
    case OP_ALU(ALU_INEG): // WGSL cannot negate an unsigned integer
        if (shape.base == BASE_UINT)
            return hn_ir_alu(m, ALU_ISUB, inst->type, inst->flags,
                             (const Ref[]){hn_const_null(m, inst->type), only_source(inst)});
        break;
    case OP_ALU(ALU_BCSEL):
        if (shape.components > 1 && m->version >= VERSION_1_4)
            use_scalar(m, inst, SELECT_CONDITION);
        break;
    case OP_ALU(ALU_BITFIELD_INSERT):
    case OP_ALU(ALU_IBITFIELD_EXTRACT):
    case OP_ALU(ALU_UBITFIELD_EXTRACT): return shape.components > 1 ? legalize_bit_field(m, inst) : NO_REF;
    case OP_ALU(ALU_ISHL):
    case OP_ALU(ALU_ISHR):
    case OP_ALU(ALU_USHR): use_narrow_count(m, inst); break;
    default: break;
    }
    return NO_REF;
}

// What a phi is given has to be there before the branch, so the writer cannot put it off.
static void pin_operands(const Module *m, const Inst *edge) {
    for (unsigned i = 0; i < edge->arg_count; i++)
        if (ir_is_bound_to_block(m, ir_at(m, edge->args[i])))
            ir_at(m, edge->args[i])->flags |= FLAG_PINNED;
}

// A debug note may still name it.
static void remove_idle(Module *m, Ref ref) {
    if (m->has_debug_info)
        hn_ir_replace(m, ref, hn_undef(m, ir_type(m, ref)));
    else
        ir_unlink(m, ref, ref);
}

// A splat that is still needed, of a component that nothing else needs, is one shuffle.
static void splat_to_shuffle(Module *m, Ref splat) {
    Ref scalar = splatted_scalar(m, splat);
    const Inst *extract = ir_at(m, scalar);
    unsigned count = ir_at(m, splat)->arg_count;
    if (extract->op != SpvOpCompositeExtract || extract->uses != count ||
        ir_shape(m, extract_composite(extract)).components < 2)
        return;
    Inst *shuffle = hn_ir_resize(m, splat, SHUFFLE_SECOND + 1, count);
    shuffle->op = SpvOpVectorShuffle;
    shuffle->args[SHUFFLE_FIRST] = shuffle->args[SHUFFLE_SECOND] = extract_composite(extract);
    for (unsigned i = 0; i < count; i++)
        inst_literals(shuffle)[i] = path_start(extract);
    remove_idle(m, scalar);
}

static Outcome legalize_operands(Optimizer *o, Ref function) {
    Module *m = o->m;
    Words suspects = {0}; // of being left idle
    Loop loop;
    loop_take_notes(&loop, m);
    bool has_replaced = false;
    bool stores_table = false;
    bool has_aggregates = false;
    bool uses_neighbours = false;
    bool chooses_later = false; // than an instruction that does
    Ref fallen_into = NO_REF;   // the END of the outermost switch in which a case has fallen through
    unsigned seen_flags = 0;
    for (Ref ref = first_arm(m, function); ref; ref = ir_next(m, ref)) {
        Inst *inst = ir_at(m, ref);
        seen_flags |= inst->flags;
        if (has_replaced)
            ir_resolve_args(m, inst);
        chooses_later |= uses_neighbours && (op_may_choose(inst->op) || op_is_head(inst->op));
        if (op_is_alu(inst->op)) {
            uses_neighbours |= inst_depends_on_neighbours(m, inst);
            Ref before = inst->prev;
            ir_set_cursor(m, ref);
            Ref replacement = legalize_alu(m, ref);
            if (replacement) {
                hn_ir_replace(m, ref, replacement);
                has_replaced = true;
                ref = before;
            } else if (inst->op == OP_ALU(ALU_U2U32)) {
                VECTOR_PUSH(&m->scratch, suspects, ref);
            }
        } else if (inst->op == SpvOpCompositeConstruct) {
            has_aggregates |= constructs_aggregate(m, inst);
            VECTOR_PUSH(&m->scratch, suspects, ref);
        } else if (inst->op == OP_EXIT || inst->op == OP_ARM) {
            pin_operands(m, inst);
            if (inst->op == OP_EXIT && exit_target(m, ref) == inst->next && !fallen_into &&
                ir_op(m, inst->next) == OP_ARM)
                fallen_into = head_end(m, exit_head(m, ref));
        } else if (inst->op == SpvOpStore) {
            stores_table |= ir_has(m, store_value(inst), FLAG_GLOBAL) && !ir_shape(m, store_value(inst)).bits;
        } else if (ref == fallen_into) {
            fallen_into = NO_REF;
        } else if (inst->op == OP_END && ir_op(m, label_head(m, ref)) == OP_LOOP) {
            if (fallen_into)
                hn_copy_swapped_phis(&loop, label_head(m, ref));
            hn_add_latch(&loop, label_head(m, ref));
        } else if (inst->op != SpvOpLoad && inst->op != SpvOpCompositeExtract && !op_is_control(inst->op)) {
            uses_neighbours |= inst_depends_on_neighbours(m, inst);
            hn_legalize_indices(m, function, ref);
        }
    }
    loop_give_back_notes(&loop);
    for (uint32_t i = 0; i < suspects.count; i++) {
        Ref ref = suspects.items[i];
        if (!ir_uses(m, ref))
            remove_idle(m, ref);
        else if (ir_op(m, ref) == SpvOpCompositeConstruct)
            splat_to_shuffle(m, ref);
    }
    if (stores_table)
        hn_initialize_false_tables(m, function);
    if (seen_flags & FLAG_RELAXED || has_aggregates)
        hn_copy_escaping_values(m, function);
    if (chooses_later)
        hn_keep_out_of_choices(m, function);
    if (m->has_debug_info)
        hn_legalize_debug(m, function);
    return CHANGED;
}

const Pass hn_legalize_operands_pass = {
    .name = "legalize",
    .on_function = legalize_operands,
    .needs = HAS_NO_TEMPORARIES | IS_COUNTED | HAS_NATIVE_OPS | HAS_LEGAL_EXITS,
    .ensures = IS_WRITABLE,
};
