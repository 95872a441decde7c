// The one sweep that folds constants, applies the rules, simplifies composites, forwards memory, numbers
// values and takes branches whose conditions are known. It goes forward, so an instruction's operands are
// done before it is looked at, and what a rewrite makes is visited next.
#include "opt/pipeline/simplify.h"

#include "generated/alu_ops.h"
#include "opt/analysis/pointers.h"
#include "opt/analysis/stand_in.h"
#include "opt/rules/rewrite.h"
#include "opt/values/fold.h"
#include "opt/values/signs.h"

// A condition that has one value throughout a scope. The condition's `copy` slot is its index, from 1.
typedef struct Assumption {
    Ref condition;
    uint32_t scope;
    bool value;
} Assumption;

typedef struct Simplifier {
    const Optimizer *o;
    Module *m;
    Walk walk;
    Numbering numbering;
    Memory memory;
    Rewriter *rewriter; // made when first needed
    VECTOR(Assumption) assumptions;
} Simplifier;

static bool is_integer(Shape shape) {
    return shape.base == BASE_INT || shape.base == BASE_UINT;
}

// The value under a bitcast that changes only the sign.
static inline Ref ignoring_sign(const Module *m, Ref value) {
    if (ir_op(m, value) != SpvOpBitcast || ir_has(m, value, FLAG_NON_UNIFORM))
        return value;
    Ref source = ir_arg(m, value, 0);
    Shape from = ir_shape(m, source);
    Shape to = ir_shape(m, value);
    return is_integer(from) && is_integer(to) && from.bits == to.bits ? source : value;
}

static void set_arg(Module *m, Ref *arg, Ref value) {
    if (*arg == value)
        return;
    m->slots[*arg].uses -= m->slots[*arg].uses != 0;
    m->slots[value].uses++;
    *arg = value;
}

static void assume(Simplifier *s, Ref condition, bool value) {
    if (ir_has(s->m, condition, FLAG_GLOBAL) && ir_op(s->m, condition) == SpvOpConstant)
        return;
    VECTOR_PUSH(&s->m->scratch, s->assumptions, (Assumption){condition, s->walk.scope, value});
    s->m->slots[condition].copy = s->assumptions.count;
}

static Ref as_assumed(Simplifier *s, Ref condition) {
    uint32_t index = s->m->slots[condition].copy;
    if (!index || !s->walk.is_open.items[s->assumptions.items[index - 1].scope])
        return condition;
    return hn_const_bool(s->m, s->assumptions.items[index - 1].value);
}

static Ref apply_rules(Simplifier *s, Ref ref) {
    if (!is_enabled(s->o, PASS_RULES))
        return NO_REF;
    if (!s->rewriter)
        s->rewriter = hn_simplify_rewriter(s->m, s->o->options);
    return hn_rewrite(s->rewriter, ref);
}

static Ref simplify_alu(Simplifier *s, Ref ref) {
    Module *m = s->m;
    const Inst inst = *ir_at(m, ref);
    bool is_constant = true;
    for (unsigned i = 0; i < inst.arg_count; i++) {
        if (ir_op(m, inst.args[i]) == SpvOpBitcast && hn_operand_sign_is_free(m, &inst, i))
            set_arg(m, &inst.args[i], ignoring_sign(m, inst.args[i]));
        if (m->slots[inst.args[i]].copy)
            set_arg(m, &inst.args[i], as_assumed(s, inst.args[i]));
        is_constant = is_constant && ir_has(m, inst.args[i], FLAG_GLOBAL);
    }
    Ref folded = is_constant ? hn_fold_alu(m, ref) : NO_REF;
    if (folded)
        return folded;
    if (inst.op == OP_ALU(ALU_BCSEL))
        for (unsigned i = 1; i <= 2; i++)
            if (ir_op(m, inst.args[i]) == SpvOpUndef)
                return inst.args[3 - i];
    Ref rewritten = apply_rules(s, ref);
    // Casts that are made now can still be shared, or cancel.
    return rewritten || !sign_needs(inst.op).sign ? rewritten : hn_with_right_signs(m, ref);
}

static Ref simplify_bitcast(Module *m, Ref ref) {
    const Inst inst = *ir_at(m, ref);
    Ref value = inst.args[0];
    const Inst source = *ir_at(m, value);
    if (source.type == inst.type)
        return value;
    if (source.flags & FLAG_GLOBAL)
        return hn_fold_bitcast(m, value, inst.type);
    if (!type_shape(m, inst.type).bits || !type_is_plain(m, inst.type) || !type_is_plain(m, source.type))
        return NO_REF;
    if (source.op == SpvOpBitcast && ir_shape(m, source.args[0]).bits &&
        type_is_plain(m, ir_type(m, source.args[0]))) {
        // GLSL changes the number of components only between certain types.
        if (ir_shape(m, source.args[0]).components == type_shape(m, inst.type).components)
            return hn_ir_emit(m, SpvOpBitcast, inst.type, source.args, 1);
    }
    // Most integer instructions can just as well give their result the other sign.
    if (op_is_alu(source.op) && m->slots[value].uses == 1 && ignoring_sign(m, ref) == value &&
        hn_result_sign_is_free(m, &source) && inst_effect(m, &source) == EFFECT_PURE)
        return hn_ir_alu(m, source.op - OP_FIRST_ALU, inst.type, source.flags, source.args);
    return NO_REF;
}

static Ref simplify_chain(Module *m, Ref ref) {
    hn_merge_chain(m, ref);
    const Inst inst = *ir_at(m, ref);
    for (unsigned i = 1; i < inst.arg_count; i++) {
        Ref index = ignoring_sign(m, inst.args[i]);
        // One constant for each index lets equal chains be seen as equal.
        bool is_small = ir_op(m, index) == SpvOpConstant && ir_shape(m, index).bits == 32 &&
                        const_bits(m, index) <= INT32_MAX;
        if (is_small && !m->index_type)
            m->index_type = ir_type(m, index);
        if (is_small && ir_type(m, index) != m->index_type)
            index = hn_const_scalar(m, m->index_type, const_bits(m, index));
        set_arg(m, &inst.args[i], index);
    }
    return inst.arg_count == 1 && ir_type(m, inst.args[0]) == inst.type ? inst.args[0] : NO_REF;
}

static Ref simplify_select(Simplifier *s, const Inst *inst) {
    const Ref *args = inst->args;
    Ref condition = as_assumed(s, args[0]);
    if (ir_op(s->m, condition) == SpvOpConstant)
        return args[const_bits(s->m, condition) ? 1 : 2];
    return args[1] == args[2] ? args[1] : NO_REF;
}

static Ref simplify_value(Simplifier *s, Ref ref) {
    Module *m = s->m;
    const Inst *inst = ir_at(m, ref);
    if (op_is_alu(inst->op))
        return simplify_alu(s, ref);
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: return simplify_chain(m, ref);
    case SpvOpBitcast: return simplify_bitcast(m, ref);
    case SpvOpCopyObject: return inst->args[0];
    case SpvOpSelect: return simplify_select(s, inst);
    case SpvOpImage:
        return ir_op(m, inst->args[0]) == SpvOpSampledImage &&
                       ir_type(m, ir_arg(m, inst->args[0], 0)) == inst->type
                   ? ir_arg(m, inst->args[0], 0)
                   : NO_REF;
    case SpvOpCompositeConstruct: {
        Ref simpler = hn_simplify_composite(m, ref);
        return simpler || !s->o->options->rules ? simpler : apply_rules(s, ref);
    }
    default: return hn_simplify_composite(m, ref);
    }
}

static Ref earlier_equal(Simplifier *s, Ref ref) {
    Ref *entry = hn_number(&s->numbering, &s->walk, ref);
    if (*entry && is_in_scope(&s->walk, *entry))
        return *entry;
    *entry = ref;
    return NO_REF;
}

// Spells a plain copy as a load and a store, which other passes understand.
static bool expand_copy(Module *m, Ref copy) {
    const Inst inst = *ir_at(m, copy);
    if (inst.literal_count || hn_space_of(m, inst.args[0]) == SPACE_COUNT ||
        hn_space_of(m, inst.args[1]) == SPACE_COUNT)
        return false;
    Ref type = type_pointee(m, ir_type(m, inst.args[0]));
    if (!type_is_plain(m, type) || type != type_pointee(m, ir_type(m, inst.args[1])))
        return false;
    hn_ir_emit(m, SpvOpStore, NO_REF, REFS(inst.args[0], hn_ir_emit(m, SpvOpLoad, type, &inst.args[1], 1)));
    ir_remove(m, copy);
    return true;
}

// Returns the next instruction to visit.
static Ref visit_code(Simplifier *s, Ref ref) {
    Module *m = s->m;
    const Inst *inst = ir_at(m, ref);
    m->slots[ref].a = s->walk.scope;
    bool tracks_memory = is_enabled(s->o, PASS_MEMORY);
    if (inst->op == SpvOpStore)
        return tracks_memory ? hn_simplify_store(&s->memory, ref) : inst->next;
    Ref before = inst->prev;
    Ref value = NO_REF;
    Effect effect = inst_effect(m, inst);
    ir_set_cursor(m, ref);
    if (inst->op == SpvOpCopyMemory && expand_copy(m, ref))
        return ir_next(m, before);
    if (inst->op == SpvOpLoad) {
        value = tracks_memory ? hn_simplify_load(&s->memory, ref) : NO_REF;
    } else if (effect != EFFECT_PURE && effect != EFFECT_ANCHORED) {
        hn_note_effects(&s->memory, ref);
    } else if (!(inst->flags & FLAG_PINNED)) {
        value = simplify_value(s, ref);
        value = value ? value : earlier_equal(s, ref);
    }
    if (!value)
        return ir_next(m, ref);
    hn_ir_replace(m, ref, value);
    return ir_next(m, before);
}

static void swap_arms(Module *m, Ref head) {
    Ref end = head_end(m, head);
    Ref first = ir_next(m, head);
    Ref second = arm_next(m, first);
    Ref last = ir_prev(m, second);
    ir_unlink(m, first, last);
    ir_link_before(m, end, first, last);
    ir_literals(m, second)[LABEL_NEXT] = first;
    ir_literals(m, first)[LABEL_NEXT] = end;
}

static void simplify_if(Simplifier *s, Ref head) {
    Module *m = s->m;
    Ref *condition = ir_at(m, head)->args;
    if (ir_op(m, *condition) == OP_ALU(ALU_INOT)) {
        set_arg(m, condition, ir_arg(m, *condition, 0));
        swap_arms(m, head);
    }
    Ref known = as_assumed(s, *condition);
    if (ir_op(m, known) == SpvOpConstant)
        hn_ir_keep_only_arm(m, const_bits(m, known) ? ir_next(m, head) : arm_next(m, ir_next(m, head)));
}

static void simplify_switch(Module *m, Ref head) {
    Ref selector = ignoring_sign(m, ir_arg(m, head, 0));
    set_arg(m, ir_at(m, head)->args, selector);
    if (ir_op(m, selector) != SpvOpConstant)
        return;
    Ref taken = NO_REF;
    FOR_EACH_ARM (m, arm, head) {
        const uint32_t *literals = ir_literals(m, arm);
        if (literals[ARM_IS_DEFAULT] && !taken)
            taken = arm;
        for (unsigned i = ARM_VALUES; i < ir_at(m, arm)->literal_count; i += 2)
            if ((literals[i] | (uint64_t)literals[i + 1] << 32) == const_bits(m, selector))
                taken = arm;
    }
    hn_ir_keep_only_arm(m, taken);
}

static Ref visit_control(Simplifier *s, Ref ref) {
    Module *m = s->m;
    unsigned op = ir_op(m, ref);
    if (op == OP_IF)
        simplify_if(s, ref);
    else if (op == OP_SWITCH)
        simplify_switch(m, ref);
    hn_note_control(&s->memory, ref);
    Ref next = hn_walk_control(&s->walk, ref);
    // If the second arm is hoisted its scope stays open, and so its assumption goes on holding.
    if (op == OP_ARM && ir_op(m, label_head(m, ref)) == OP_IF)
        assume(s, ir_arg(m, label_head(m, ref), 0), ir_prev(m, ref) == label_head(m, ref));
    return next;
}

bool hn_simplify(Optimizer *o, Ref function) {
    Module *m = o->m;
    Simplifier s = {.o = o, .m = m, .walk.m = m};
    s.memory = (Memory){.walk = &s.walk, .numbering = &s.numbering};
    for (Ref ref = hn_walk_control(&s.walk, function); ref;) {
        const Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        ref = op_is_control(inst->op) ? visit_control(&s, ref) : visit_code(&s, ref);
    }
    for (uint32_t i = 0; i < s.assumptions.count; i++)
        m->slots[s.assumptions.items[i].condition].copy = NO_REF;
    return s.walk.changed;
}
