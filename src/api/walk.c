// The public view of the IR. Any number may be passed as an instruction, so each call checks it.
#include "api/operands.h"
#include "hone/ir.h"
#include "ir/grammar.h"
#include "opt/pipeline/pipeline.h"

_Static_assert((int)HONE_FAST_FLOAT == FLAG_PERMISSIONS && (int)HONE_NNAN == FLAG_NNAN &&
                   (int)HONE_NINF == FLAG_NINF && (int)HONE_NSZ == FLAG_NSZ &&
                   (int)HONE_RECIP == FLAG_RECIP && (int)HONE_CONTRACT == FLAG_CONTRACT &&
                   (int)HONE_IN_DOMAIN == FLAG_IN_DOMAIN && (int)HONE_RELAXED == FLAG_RELAXED &&
                   (int)HONE_PRECISE == FLAG_PRECISE && (int)HONE_NON_UNIFORM == FLAG_NON_UNIFORM,
               "the public flags are the IR's");
_Static_assert((int)HONE_BOOL == BASE_BOOL && (int)HONE_INT == BASE_INT && (int)HONE_UINT == BASE_UINT &&
                   (int)HONE_FLOAT == BASE_FLOAT,
               "the public base types are the IR's");

static const struct OwnOp {
    hone_kind kind;
    char name[8];
} own_ops[] = {
    [OP_IF - OP_FIRST_OWN] = {HONE_KIND_IF, "if"},
    [OP_SWITCH - OP_FIRST_OWN] = {HONE_KIND_SWITCH, "switch"},
    [OP_LOOP - OP_FIRST_OWN] = {HONE_KIND_LOOP, "loop"},
    [OP_BLOCK - OP_FIRST_OWN] = {HONE_KIND_BLOCK, "block"},
    [OP_ARM - OP_FIRST_OWN] = {HONE_KIND_ARM, "arm"},
    [OP_END - OP_FIRST_OWN] = {HONE_KIND_END, "end"},
    [OP_PHI - OP_FIRST_OWN] = {HONE_KIND_PHI, "phi"},
    [OP_EXIT - OP_FIRST_OWN] = {HONE_KIND_EXIT, "exit"},
};

// An empty instruction for what is not one, or no longer is.
static const Inst *look_at(const Module *m, Ref ref) {
    static const Inst nothing;
    return is_instruction(m, ref) && ir_op(m, ref) != OP_REPLACED ? ir_at(m, ref) : &nothing;
}

uint32_t hone_value_bound(const hone_module *module) {
    return module ? module->inst_count : 0;
}

hone_value hone_function(const hone_module *module, size_t index) {
    return module && index < module->functions.count ? module->functions.items[index] : NO_REF;
}

hone_value hone_entry_point(const hone_module *module, const char *name) {
    for (uint32_t i = 0; module && i < module->globals.count; i++) {
        const Inst *inst = ir_at(module, module->globals.items[i]);
        if (inst->op == SpvOpEntryPoint &&
            (!name || strcmp(name, (const char *)(inst_literals(inst) + ENTRY_POINT_NAME)) == 0))
            return entry_point_function(inst);
    }
    return NO_REF;
}

// A replaced instruction still knows what came before it.
hone_value hone_next(const hone_module *module, hone_value inst) {
    if (!is_instruction(module, inst) ||
        (ir_has(module, inst, FLAG_GLOBAL) && ir_op(module, inst) != SpvOpFunction))
        return NO_REF;
    while (ir_op(module, inst) == OP_REPLACED)
        inst = ir_prev(module, inst);
    return skip_debug(module, ir_next(module, inst));
}

hone_kind hone_kind_of(const hone_module *module, hone_value inst) {
    unsigned op = look_at(module, inst)->op;
    uint64_t lanes[MAX_COMPONENTS];
    if (op == SpvOpNop)
        return HONE_KIND_NONE;
    if (op_is_alu(op))
        return HONE_KIND_ALU;
    if (op_is_control(op))
        return own_ops[op - OP_FIRST_OWN].kind;
    if (op == SpvOpFunction)
        return HONE_KIND_FUNCTION;
    if (op == OP_INTRINSIC)
        return HONE_KIND_INTRINSIC;
    return hn_const_lanes(module, inst, lanes) ? HONE_KIND_CONSTANT : HONE_KIND_SPIRV;
}

uint32_t hone_opcode(const hone_module *module, hone_value inst) {
    unsigned op = look_at(module, inst)->op;
    if (op == OP_INTRINSIC)
        return intrinsic_number(ir_at(module, inst));
    return op_is_debug(op) ? SpvOpExtInst : op_is_control(op) ? 0 : op;
}

uint32_t hone_find_opcode(const hone_module *module, const char *name) {
    int index = module && name ? hn_op_find(module->ops, name) : -1;
    return index < 0 ? 0 : OP_ALU((uint32_t)index);
}

const char *hone_opcode_name(const hone_module *module, hone_value inst) {
    unsigned op = look_at(module, inst)->op;
    if (op_is_alu(op))
        return ir_op_info(module, op)->name;
    if (op_is_control(op))
        return own_ops[op - OP_FIRST_OWN].name;
    if (op == OP_INTRINSIC)
        return intrinsic_name(ir_at(module, inst));
    return op == SpvOpNop ? NULL : grammar_name(core_grammar(hone_opcode(module, inst))->name);
}

hone_value hone_operand(const hone_module *module, hone_value inst, size_t index) {
    const Inst *found = look_at(module, inst);
    return index < found->arg_count ? ir_resolve(module, found->args[index]) : NO_REF;
}

const uint32_t *hone_literals(const hone_module *module, hone_value inst, size_t *count) {
    const Inst *found = look_at(module, inst);
    bool is_own = op_is_control(found->op) || found->op == SpvOpFunction;
    unsigned hidden = found->op == OP_ARM ? ARM_IS_DEFAULT : is_own ? found->literal_count : 0U;
    if (found->op == OP_INTRINSIC)
        hidden = intrinsic_own_start(found);
    if (count)
        *count = found->literal_count - hidden;
    return found->literal_count > hidden ? inst_literals(found) + hidden : NULL;
}

hone_value hone_link(const hone_module *module, hone_value inst) {
    unsigned op = look_at(module, inst)->op;
    if (op == OP_EXIT)
        return exit_target(module, inst);
    if (op_is_label(op))
        return label_head(module, inst);
    return op_is_head(op) || op == SpvOpFunction ? head_end(module, inst) : NO_REF;
}

hone_type hone_type_of(const hone_module *module, hone_value value) {
    return look_at(module, value)->type;
}

hone_shape hone_shape_of(const hone_module *module, hone_value value) {
    const Inst *type = look_at(module, hone_type_of(module, value) ? hone_type_of(module, value) : value);
    Shape shape = type->op >= SpvOpTypeBool && type->op <= SpvOpTypeVector ? type->shape : (Shape){0};
    return (hone_shape){(hone_base)shape.base, shape.bits, shape.components};
}

uint32_t hone_flags_of(const hone_module *module, hone_value inst) {
    const Inst *found = look_at(module, inst);
    return found->type ? found->flags & (HONE_NON_UNIFORM * 2 - 1) & ~(uint32_t)module->floats.withheld : 0;
}

uint64_t hone_constant_bits(const hone_module *module, hone_value constant, uint32_t component) {
    uint64_t lanes[MAX_COMPONENTS];
    bool is_there =
        component < hone_shape_of(module, constant).components && hn_const_lanes(module, constant, lanes);
    return is_there ? lanes[component] : 0;
}

static void scalarize_module(Failure *failure, void *context) {
    Module *m = context;
    hn_module_check_usable(failure, m, false);
    module_set_failure(m, failure);
    m->is_spoilt = true;
    if (!m->is_tidy)
        hn_finish_reading(m);
    hn_scalarize_module(m);
    m->is_spoilt = false;
}

hone_status hone_module_scalarize(hone_module *module, hone_message *message) {
    return hn_try(scalarize_module, module, message);
}
