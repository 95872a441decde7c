// Lower precision. One pass marks every 32-bit float operation RelaxedPrecision. The other does what is so
// marked in 16 bits, for drivers that ignore the mark.
//
//     %s = fadd relaxed %a, %b           %s = fadd (f2f16 %a), (f2f16 %b)
//     %p = fmul relaxed %s, %s     =>    %p = fmul %s, %s
//     Store %out, %p                     Store %out, (f2f32 %p)
//
// Each converted value is widened again straight away, so that its users need not change. A user that is
// converted too takes the half from before the widening, and `prune` removes the widenings that are left
// idle. Memory, calls, images and derivatives stay at 32 bits.
#include "generated/alu_ops.h"
#include "opt/requests/requests.h"

static bool is_single(const Module *m, Ref type) {
    Shape shape = type_shape(m, ir_op(m, type) == SpvOpTypeMatrix ? type_element(m, type) : type);
    return shape.base == BASE_FLOAT && shape.bits == 32;
}

static bool only_moves_floats(unsigned op) {
    return op == SpvOpCompositeExtract || op == SpvOpCompositeInsert || op == SpvOpCompositeConstruct ||
           op == SpvOpVectorShuffle || op == SpvOpVectorExtractDynamic || op == SpvOpVectorInsertDynamic ||
           op == SpvOpCopyObject || op == SpvOpSelect || op == SpvOpTranspose;
}

static bool is_float_operation(const Module *m, const Inst *inst) {
    if (op_is_alu(inst->op))
        return is_single(m, inst->type) ||
               (type_shape(m, inst->type).bits == 1 && is_single(m, ir_type(m, left_source(inst))));
    return is_single(m, inst->type) && inst->op != SpvOpFunctionCall && inst->op != SpvOpBitcast;
}

static bool is_parameter_or_result(const Module *m, Ref ref) {
    return ir_op(m, ref) == OP_PHI && ir_op(m, label_head(m, hn_phi_label(m, ref))) == SpvOpFunction;
}

static Outcome relax_floats(Optimizer *o, Ref function) {
    Module *m = o->m;
    FOR_EACH_INST (m, ref, function)
        if (is_float_operation(m, ir_at(m, ref)) && !is_parameter_or_result(m, ref))
            ir_at(m, ref)->flags |= FLAG_RELAXED;
    return CHANGED;
}

typedef struct Halver {
    Module *m;
    RefMap widened; // for each value that has become a half
    RefMap half;    // the other way
} Halver;

static Ref float_type_at(Module *m, Ref type, unsigned bits) {
    // The type may have been declared while the module could only store it.
    hn_require_width(m, BASE_FLOAT, bits);
    bool is_matrix = ir_op(m, type) == SpvOpTypeMatrix;
    Ref result = hn_type_numeric(m, BASE_FLOAT, bits,
                                 type_shape(m, is_matrix ? type_element(m, type) : type).components);
    return is_matrix ? hn_ir_intern(m, SpvOpTypeMatrix, NO_REF, &result, 1, REFS(hn_type_length(m, type)))
                     : result;
}

static Ref convert_floats(Module *m, Ref value, unsigned bits) {
    Ref type = float_type_at(m, ir_type(m, value), bits);
    if (ir_op(m, value) == SpvOpUndef)
        return hn_undef(m, type);
    if (ir_op(m, type) != SpvOpTypeMatrix) {
        Ref converted = hn_ir_alu(m, bits == 16 ? ALU_F2F16 : ALU_F2F32, type, FLAG_IN_DOMAIN, &value);
        ir_at(m, converted)->flags |= hn_default_permissions(m, converted);
        return converted;
    }
    Ref columns[MAX_COMPONENTS];
    for (uint32_t i = 0; i < hn_type_length(m, type); i++)
        columns[i] = convert_floats(m, hn_ir_extract(m, value, i), bits);
    return hn_ir_emit(m, SpvOpCompositeConstruct, type, columns, hn_type_length(m, type));
}

static void narrow_operand(Halver *h, Ref user, unsigned position) {
    Ref value = ir_arg(h->m, user, position);
    Ref half = map_get(&h->half, value);
    half = half ? half : convert_floats(h->m, value, 16);
    ir_set_arg(h->m, ir_at(h->m, user), position, half);
}

static void narrow_result(Halver *h, Ref ref, Ref position) {
    Module *m = h->m;
    Ref type = float_type_at(m, ir_type(m, ref), 16);
    ir_at(m, ref)->type = type;
    m->cursor = position;
    Ref wide = convert_floats(m, ref, 32);
    map_set(&h->widened, ref, wide);
    map_set(&h->half, wide, ref);
}

// Whether its floats are all of the opcode's own width, which may be 16.
static bool alu_has_half_form(const Module *m, const Inst *inst) {
    const OpInfo *info = ir_op_info(m, inst->op);
    bool fits = inst->op < OP_ALU(ALU_COUNT) && info->widths & 16 && !(info->properties & OP_DERIVATIVE) &&
                !(hn_native_forms[inst->op - OP_FIRST_ALU].missing_widths & 16) &&
                (is_single(m, inst->type) ? !info->result.bits : info->result.bits == 1);
    for (unsigned i = 0; i < inst->arg_count; i++)
        fits = fits && is_single(m, ir_type(m, inst->args[i])) == !info->sources[i].bits;
    return fits;
}

static bool is_to_be_halved(const Halver *h, const Inst *inst) {
    const Module *m = h->m;
    if (inst->flags & FLAG_PINNED || !is_float_operation(m, inst))
        return false;
    if (op_is_alu(inst->op))
        return inst->flags & FLAG_RELAXED && alu_has_half_form(m, inst);
    if (inst->op >= SpvOpMatrixTimesScalar && inst->op <= SpvOpOuterProduct)
        return inst->flags & FLAG_RELAXED;
    // A move gains nothing unless some of its operands are halves, and loses nothing if all are.
    bool has_half = false;
    bool has_single = false;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        Ref type = ir_type(m, inst->args[i]);
        if (!is_single(m, type) && !type_shape(m, type).bits)
            return false;
        has_half |= map_get(&h->half, inst->args[i]) != NO_REF;
        has_single |= is_single(m, type) && !map_get(&h->half, inst->args[i]);
    }
    return only_moves_floats(inst->op) && has_half && (!has_single || inst->flags & FLAG_RELAXED);
}

static bool is_half_phi(const Halver *h, Ref phi) {
    return map_get(&h->widened, phi) ||
           (ir_has(h->m, phi, FLAG_RELAXED) && is_single(h->m, ir_type(h->m, phi)));
}

static void halve(Halver *h, Ref ref) {
    Module *m = h->m;
    Ref label = hn_enter_edge(m, ref);
    unsigned position = 0;
    if (label) {
        FOR_EACH_PHI (m, phi, label) {
            if (is_half_phi(h, phi))
                narrow_operand(h, ref, position);
            position++;
        }
    } else if (ir_op(m, ref) == OP_PHI) {
        if (!is_half_phi(h, ref) || is_parameter_or_result(m, ref))
            return;
        ir_at(m, ref)->flags &= ~(uint32_t)FLAG_RELAXED;
        narrow_result(h, ref, after_phis(m, ref));
    } else if (is_to_be_halved(h, ir_at(m, ref))) {
        ir_set_cursor(m, ref);
        for (; position < ir_at(m, ref)->arg_count; position++)
            if (is_single(m, ir_type(m, ir_arg(m, ref, position))))
                narrow_operand(h, ref, position);
        ir_at(m, ref)->flags &= ~(uint32_t)FLAG_RELAXED;
        if (is_single(m, ir_type(m, ref)))
            narrow_result(h, ref, ir_next(m, ref));
    }
}

static Outcome relaxed_to_half(Optimizer *o, Ref function) {
    Module *m = o->m;
    Halver h = {.m = m};
    map_take(m, &h.widened);
    map_take(m, &h.half);
    Ref first_made = m->inst_count;
    FOR_EACH_INST (m, ref, function) {
        if (ref >= first_made)
            continue;
        Inst *inst = ir_at(m, ref);
        for (unsigned i = 0; i < inst->arg_count; i++)
            inst->args[i] = map_through(&h.widened, inst->args[i]);
        halve(&h, ref);
    }
    map_give_back(m, &h.widened);
    map_give_back(m, &h.half);
    return UNSETTLED;
}

const Pass hn_relax_floats_pass = {
    .name = "precision", .on_function = relax_floats, .keeps = HAS_NO_TEMPORARIES | IS_TIDY | IS_COUNTED};
const Pass hn_relaxed_to_half_pass = {.name = "precision",
                                      .on_function = relaxed_to_half,
                                      .needs = HAS_NO_TEMPORARIES,
                                      .keeps = HAS_NO_TEMPORARIES};
