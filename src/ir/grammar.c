// Walking an instruction's operands by the grammar, and finding its effect and its SPIR-V form. See
// ir/grammar.h.
#include "ir/grammar.h"

#include "generated/alu_ops.h"

static uint32_t take_literal(OperandWalk *walk) {
    uint32_t word = walk->words[walk->only_literals ? walk->literals_seen : walk->at];
    if (walk->is_id)
        walk->is_id[walk->at] = false;
    walk->at++;
    walk->literals_seen++;
    return word;
}

static void walk_list(OperandWalk *walk, OperandList operands);

static void walk_enumerant(OperandWalk *walk, unsigned kind, uint32_t value) {
    const Enumeration *enumeration = &hn_enumerations[kind - KIND_FIRST_ENUM];
    const Enumerant *enumerant = find_enumerant(kind, value);
    if (enumerant) {
        walk_list(walk, enumerant->parameters);
    } else if (!walk->unknown && !enumeration->is_open) {
        walk->unknown = grammar_name(enumeration->name);
        walk->unknown_value = value;
    }
}

static void walk_string(OperandWalk *walk) {
    while (walk->at < walk->count)
        if (take_literal(walk) >> 24 == 0)
            return;
    walk->malformed = true;
}

static void walk_spec_opcode(OperandWalk *walk) {
    uint32_t opcode = take_literal(walk);
    const Grammar *grammar = core_grammar(opcode);
    if (opcode == SpvOpSpecConstantOp) {
        walk->malformed = true;
    } else if (grammar) {
        walk_list(walk, grammar->operands);
    } else {
        walk->unknown = "instruction";
        walk->unknown_value = opcode;
    }
}

static void walk_operand(OperandWalk *walk, unsigned kind) {
    switch (kind) {
    case KIND_ID:
        if (walk->is_id)
            walk->is_id[walk->at] = true;
        walk->at++;
        return;
    case KIND_LITERAL: take_literal(walk); return;
    case KIND_STRING: walk_string(walk); return;
    case KIND_NUMBER:
        while (walk->at < walk->count)
            take_literal(walk);
        return;
    case KIND_SPEC_OPCODE: walk_spec_opcode(walk); return;
    default: break;
    }
    const Enumeration *enumeration = &hn_enumerations[kind - KIND_FIRST_ENUM];
    uint32_t value = take_literal(walk);
    if (!enumeration->is_mask)
        walk_enumerant(walk, kind, value);
    else
        for (; value; value &= value - 1)
            walk_enumerant(walk, kind, value & (~value + 1));
}

static void walk_list(OperandWalk *walk, OperandList operands) {
    for (const Operand *operand = hn_operands + operands.first; operands.count--; operand++) {
        if (walk->at == walk->count) {
            walk->malformed |= operand->quantity == QUANTITY_ONE;
            return;
        }
        do
            walk_operand(walk, operand->kind);
        while (operand->quantity == QUANTITY_ANY && walk->at < walk->count);
    }
}

void hn_walk_operands(OperandWalk *walk, OperandList operands) {
    walk_list(walk, operands);
    walk->malformed |= walk->at != walk->count;
}

Effect hn_ext_inst_effect(const Module *m, const Inst *inst) {
    switch (ir_import_kind(m, ext_inst_set(inst))) {
    case IMPORT_GLSL: return (Effect)glsl_grammar(ext_inst_number(inst))->effect;
    case IMPORT_AMD: return EFFECT_READS;
    default: return EFFECT_ANY;
    }
}

unsigned hn_native_form(const Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if (inst->op >= OP_ALU(ALU_COUNT))
        return NO_FORM;
    const NativeForms *forms = &hn_native_forms[inst->op - OP_FIRST_ALU];
    unsigned width = forms->boolean || forms->missing_widths ? hn_alu_width(m, ref) : 0;
    if (forms->boolean && width == 1)
        return forms->boolean;
    if (width & forms->missing_widths)
        return NO_FORM;
    if (inst->flags & FLAG_IN_DOMAIN ||
        !(ir_op_info(m, inst->op)->properties & (OP_MAY_BE_POISON | OP_MAY_BE_UNDEFINED)))
        return forms->plain ? forms->plain : forms->total;
    return forms->total;
}
