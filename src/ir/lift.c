// From a carried SPIR-V instruction to the ALU opcode that has it as a form. The opcode table lists the
// forms, so this only has to find the one whose signature fits, and to mend the few operands that SPIR-V
// takes in another shape than the opcode does.
//
//     %r = VectorTimesScalar %v, %s     =>     %r = fmul %v, {%s, %s, %s}
#include "generated/alu_ops.h"
#include "ir/grammar.h"

static Ref shift_count(Module *m, Ref count) {
    Shape shape = ir_shape(m, count);
    uint64_t lanes[MAX_COMPONENTS];
    if (shape.bits <= 1 || shape.bits == 32 || shape.base == BASE_FLOAT)
        return count;
    Ref type = hn_type_numeric(m, BASE_UINT, 32, shape.components);
    if (hn_const_lanes(m, count, lanes))
        return hn_const_from_lanes(m, type, lanes);
    // Only a narrower count is converted: the writer can look through a widening, but a narrowing would stay
    // as an instruction.
    return shape.bits < 32 ? hn_ir_alu(m, ALU_U2U32, type, FLAG_PERMISSIONS | FLAG_IN_DOMAIN, &count) : count;
}

// SPIR-V takes some operands as scalars where the opcode wants vectors, and shift counts at any width.
static void adapt_operands(Module *m, unsigned op, Ref type, Ref *sources, unsigned count) {
    Shape result = type_shape(m, type);
    switch (op) {
    case SpvOpVectorTimesScalar:
    case SpvOpSelect:
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        for (unsigned i = 0; i < count; i++)
            if (result.bits && ir_shape(m, sources[i]).components == 1)
                sources[i] = hn_ir_splat(m, sources[i], result.components);
        break;
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic: sources[RIGHT_SOURCE] = shift_count(m, sources[RIGHT_SOURCE]); break;
    default: break;
    }
}

const Lifting *hn_find_lifting(const Module *m, const Grammar *grammar, Ref type, const Ref *sources,
                               unsigned count) {
    const Lifting *lifting = &hn_liftings[grammar->first_lifting];
    for (const Lifting *end = lifting + grammar->lifting_count; lifting < end; lifting++) {
        const OpInfo *info = &m->ops->ops[lifting->alu];
        if (info->source_count == count && hn_alu_fits(m, info, type, sources) &&
            (!info->widths || lifting->widths & hn_width_of_sources(m, info, type, sources)))
            return lifting;
    }
    return NULL;
}

bool hn_lift(Module *m, Ref ref) {
    Inst *inst = ir_at(m, ref);
    bool is_glsl = inst->op == SpvOpExtInst && ir_import_kind(m, ext_inst_set(inst)) == IMPORT_GLSL;
    const Grammar *grammar = is_glsl ? glsl_grammar(ext_inst_number(inst)) : core_grammar(inst->op);
    unsigned count = inst->arg_count - is_glsl;
    if (!grammar->lifting_count || count > MAX_SOURCES || inst->literal_count != is_glsl)
        return false;
    Ref sources[MAX_SOURCES] = {NO_REF};
    for (unsigned i = 0; i < count; i++)
        sources[i] = inst->args[is_glsl + i];
    adapt_operands(m, inst->op, inst->type, sources, count);
    const Lifting *lifting = hn_find_lifting(m, grammar, inst->type, sources, count);
    if (!lifting)
        return false;
    inst->op = (uint16_t)OP_ALU(lifting->alu);
    inst->flags = lifting->is_total ? 0 : FLAG_IN_DOMAIN;
    inst->arg_count = (uint16_t)count;
    inst->literal_count = 0;
    for (unsigned i = 0; i < count; i++)
        inst->args[i] = sources[lifting->is_swapped ? count - 1 - i : i];
    return true;
}
