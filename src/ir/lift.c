// From a carried SPIR-V instruction to the ALU opcode that has it as a form.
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
    // The writer can undo a widening for free, but not a narrowing.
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
    case SpvOpShiftRightArithmetic: sources[1] = shift_count(m, sources[1]); break;
    default: break;
    }
}

bool hn_lift(Module *m, Ref ref) {
    const Inst carried = *ir_at(m, ref);
    bool is_glsl = carried.op == SpvOpExtInst && ir_import_kind(m, carried.args[0]) == IMPORT_GLSL;
    const Grammar *grammar = is_glsl ? glsl_grammar(inst_literals(&carried)[0]) : core_grammar(carried.op);
    unsigned count = carried.arg_count - is_glsl;
    if (!grammar->lifting_count || count > MAX_SOURCES || carried.literal_count != is_glsl)
        return false;
    Ref sources[MAX_SOURCES] = {NO_REF};
    for (unsigned i = 0; i < count; i++)
        sources[i] = carried.args[is_glsl + i];
    adapt_operands(m, carried.op, carried.type, sources, count);
    for (unsigned i = 0; i < grammar->lifting_count; i++) {
        Lifting lifting = hn_liftings[grammar->first_lifting + i];
        const OpInfo *info = &m->ops->ops[lifting.alu];
        if (info->source_count != count || !hn_alu_fits(m, info, carried.type, sources) ||
            (info->widths && !(lifting.widths & hn_width_of_sources(m, info, carried.type, sources))))
            continue;
        Inst *inst = ir_at(m, ref);
        *inst = (Inst){.op = (uint16_t)OP_ALU(lifting.alu),
                       .flags = lifting.is_total ? 0 : FLAG_IN_DOMAIN,
                       .type = carried.type,
                       .args = carried.args,
                       .arg_count = (uint16_t)count,
                       .place = carried.place};
        for (unsigned j = 0; j < count; j++)
            inst->args[j] = sources[lifting.is_swapped ? count - 1 - j : j];
        return true;
    }
    return false;
}
