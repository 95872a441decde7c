// The one sweep that folds constants, applies the rules, simplifies composites, forwards memory, numbers
// values and takes branches whose conditions are known. It goes forward, so an instruction's operands are
// done before it is looked at, and what a rewrite makes is visited next.
//
//     %c = ilt 1, 2
//     if %c                             %x = imul %a, %b
//       then: %x = imul %a, %b    =>    Store %p, %x
//             %y = imul %b, %a
//             Store %p, (%y + 0)
//
// The work itself is in the other folders. This file only hands each instruction to the right part.
#include "generated/alu_ops.h"
#include "opt/flow/flow.h"
#include "opt/flow/tidy.h"
#include "opt/memory/forward.h"
#include "opt/pipeline/pipeline.h"
#include "opt/rules/rewrite.h"
#include "opt/values/fold.h"
#include "opt/values/signs.h"
#include "opt/values/values.h"

// The value that an if's condition has throughout one of its arms.
typedef struct Assumption {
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
    RefMap assumption_about; // each condition's latest, as an index from 1
} Simplifier;

static void assume(Simplifier *s, Ref condition, bool value) {
    if (is_scalar_constant(s->m, condition))
        return;
    VECTOR_PUSH(&s->m->scratch, s->assumptions, (Assumption){s->walk.scopes.current, value});
    map_set(&s->assumption_about, condition, s->assumptions.count);
}

static inline Ref as_assumed(Simplifier *s, Ref condition) {
    uint32_t index = map_get(&s->assumption_about, condition);
    if (!index || !s->walk.scopes.is_open.items[s->assumptions.items[index - 1].scope])
        return condition;
    return hn_const_bool(s->m, s->assumptions.items[index - 1].value);
}

static inline void change_arg(const Module *m, Inst *inst, unsigned position, Ref value) {
    if (inst->args[position] != value)
        ir_set_arg(m, inst, position, value);
}

// Patterns and facts look a few steps up from an instruction, so a change is news that far down. Each step
// takes one bit off the mark.
static inline bool is_near_change(const Module *m, Inst *inst) {
    uint32_t above = 0;
    for (unsigned i = 0; i < inst->arg_count; i++)
        above |= ir_at(m, inst->args[i])->flags & FLAG_NEAR_CHANGE;
    uint32_t own = inst->flags & FLAG_SETTLED ? above >> 1 & FLAG_NEAR_CHANGE : FLAG_NEAR_CHANGE;
    inst->flags = (inst->flags & ~(uint32_t)FLAG_NEAR_CHANGE) | own | FLAG_SETTLED;
    return above | own;
}

static Ref apply_rules(Simplifier *s, Ref ref) {
    if (!is_enabled(s->o, OPTION_RULES) || (!is_near_change(s->m, ir_at(s->m, ref)) && !s->o->options->rules))
        return NO_REF;
    if (!s->rewriter)
        s->rewriter = hn_simplify_rewriter(s->m, s->o->options);
    return hn_rewrite(s->rewriter, ref);
}

static Ref simplify_alu(Simplifier *s, Ref ref) {
    Module *m = s->m;
    Inst *inst = ir_at(m, ref);
    bool is_constant = true;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (ir_op(m, inst->args[i]) == SpvOpBitcast && hn_operand_sign_is_free(m, inst, i))
            change_arg(m, inst, i, ignoring_sign(m, inst->args[i]));
        change_arg(m, inst, i, as_assumed(s, inst->args[i]));
        is_constant = is_constant && ir_has(m, inst->args[i], FLAG_GLOBAL);
    }
    Ref folded = is_constant ? hn_fold_alu(m, ref) : NO_REF;
    if (folded)
        return folded;
    if (inst->op == OP_ALU(ALU_BCSEL) && ir_op(m, select_if_true(inst)) == SpvOpUndef)
        return select_if_false(inst);
    if (inst->op == OP_ALU(ALU_BCSEL) && ir_op(m, select_if_false(inst)) == SpvOpUndef)
        return select_if_true(inst);
    Ref rewritten = apply_rules(s, ref);
    if (!rewritten && has_constructed_source(m, inst))
        rewritten = hn_compute_on_scalars(m, ref);
    // Casts that are made now can still be shared, or cancel.
    return rewritten || !sign_needs(inst->op).sign ? rewritten : hn_with_right_signs(m, ref);
}

static Ref simplify_chain(Module *m, Ref ref) {
    hn_merge_chain(m, ref);
    Inst *inst = ir_at(m, ref);
    for (unsigned i = CHAIN_INDICES; i < inst->arg_count; i++) {
        Ref index = ignoring_sign(m, inst->args[i]);
        // One constant for each index lets equal chains be seen as equal.
        bool is_small = ir_op(m, index) == SpvOpConstant && ir_shape(m, index).bits == 32 &&
                        const_bits(m, index) <= INT32_MAX;
        if (is_small && !m->index_type)
            m->index_type = ir_type(m, index);
        if (is_small && ir_type(m, index) != m->index_type)
            index = hn_const_scalar(m, m->index_type, const_bits(m, index));
        change_arg(m, inst, i, index);
    }
    return !chain_depth(inst) && ir_type(m, chain_base(inst)) == inst->type ? chain_base(inst) : NO_REF;
}

static Ref simplify_select(Simplifier *s, const Inst *inst) {
    Ref condition = as_assumed(s, select_condition(inst));
    if (is_scalar_constant(s->m, condition))
        return const_bits(s->m, condition) ? select_if_true(inst) : select_if_false(inst);
    return select_if_true(inst) == select_if_false(inst) ? select_if_true(inst) : NO_REF;
}

static Ref simplify_image(const Module *m, const Inst *inst) {
    const Inst *pair = ir_at(m, only_source(inst));
    return pair->op == SpvOpSampledImage && ir_type(m, sampled_image_image(pair)) == inst->type
               ? sampled_image_image(pair)
               : NO_REF;
}

static Ref simplify_value(Simplifier *s, Ref ref) {
    Module *m = s->m;
    const Inst *inst = ir_at(m, ref);
    if (op_is_alu(inst->op))
        return simplify_alu(s, ref);
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: return simplify_chain(m, ref);
    case SpvOpBitcast: is_near_change(m, ir_at(m, ref)); return hn_simplify_bitcast(m, ref);
    case SpvOpCopyObject: return only_source(inst);
    case SpvOpSelect: return simplify_select(s, inst);
    case SpvOpImage: return simplify_image(m, inst);
    case SpvOpImageFetch:
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageGather:
    case SpvOpImageDrefGather:
    case SpvOpImageSparseGather:
    case SpvOpImageSparseDrefGather: hn_mark_constant_offset(m, ir_at(m, ref)); return NO_REF;
    case SpvOpCompositeConstruct: {
        Ref simpler = hn_simplify_composite(m, ref);
        return simpler || !s->o->options->rules ? simpler : apply_rules(s, ref);
    }
    default: return hn_simplify_composite(m, ref);
    }
}

static Ref earlier_equal(Simplifier *s, Ref ref) {
    Ref *entry = hn_number(&s->numbering, ref);
    if (visible_entry(&s->numbering, entry))
        return *entry;
    *entry = ref;
    return NO_REF;
}

// Spells a plain copy as a load and a store, which other passes understand.
static bool expand_copy(Module *m, Ref copy) {
    const Inst *inst = ir_at(m, copy);
    Ref target = copy_target(inst);
    Ref source = copy_source(inst);
    if (inst->literal_count || hn_space_of(m, target) == SPACE_COUNT ||
        hn_space_of(m, source) == SPACE_COUNT || !type_is_plain(m, ir_pointee(m, target)) ||
        ir_pointee(m, target) != ir_pointee(m, source))
        return false;
    hn_ir_store(m, target, hn_ir_load(m, source));
    ir_remove(m, copy);
    return true;
}

// Returns the next instruction to visit.
static Ref visit_code(Simplifier *s, Ref ref) {
    Module *m = s->m;
    const Inst *inst = ir_at(m, ref);
    bool tracks_memory = is_enabled(s->o, OPTION_MEMORY);
    if (inst->op == SpvOpStore) {
        put_in_scope(&s->walk.scopes, ref);
        return tracks_memory ? hn_simplify_store(&s->memory, ref) : inst->next;
    }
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
    // Only now, or one that is visited again would find itself.
    put_in_scope(&s->walk.scopes, ref);
    if (!value)
        return ir_next(m, ref);
    hn_ir_replace(m, ref, value);
    return ir_next(m, before);
}

static void swap_arms(Module *m, Ref head) {
    Ref end = head_end(m, head);
    Ref first = first_arm(m, head);
    Ref second = arm_next(m, first);
    Ref last = ir_prev(m, second);
    ir_move_before(m, end, first, last);
    ir_literals(m, second)[LABEL_NEXT] = first;
    ir_literals(m, first)[LABEL_NEXT] = end;
}

static void simplify_if(Simplifier *s, Ref head) {
    Module *m = s->m;
    const Inst *condition = ir_at(m, condition_of(m, head));
    if (condition->op == OP_ALU(ALU_INOT)) {
        ir_set_arg(m, ir_at(m, head), IF_CONDITION, only_source(condition));
        swap_arms(m, head);
    }
    Ref known = as_assumed(s, condition_of(m, head));
    if (is_scalar_constant(m, known))
        hn_ir_keep_only_arm(m, hn_arm_taken(m, head, const_bits(m, known)));
}

static void simplify_switch(Module *m, Ref head) {
    Ref selector = ignoring_sign(m, switch_selector(ir_at(m, head)));
    change_arg(m, ir_at(m, head), SWITCH_SELECTOR, selector);
    if (ir_op(m, selector) == SpvOpConstant)
        hn_ir_keep_only_arm(m, hn_arm_taken(m, head, const_bits(m, selector)));
}

// The condition of an if whose END only its first arm can reach; or NO_REF.
static Ref condition_that_held(const Module *m, Ref end) {
    Ref head = label_head(m, end);
    return ir_op(m, head) == OP_IF && !is_exit_to(m, ir_prev(m, end), end) &&
                   is_exit_to(m, arm_terminator(m, first_arm(m, head)), end)
               ? condition_of(m, head)
               : NO_REF;
}

static Ref visit_control(Simplifier *s, Ref ref) {
    Module *m = s->m;
    unsigned op = ir_op(m, ref);
    Ref flattened =
        op == OP_END && is_enabled(s->o, OPTION_FLATTEN) ? hn_flatten_behind(&s->walk, ref) : NO_REF;
    if (flattened)
        return flattened;
    if (op == OP_IF)
        simplify_if(s, ref);
    else if (op == OP_SWITCH)
        simplify_switch(m, ref);
    hn_note_control(&s->memory, ref);
    Ref survivor = op == OP_END ? condition_that_held(m, ref) : NO_REF;
    Ref next = hn_walk_control(&s->walk, ref);
    if (survivor)
        assume(s, survivor, true);
    // If the second arm is hoisted its scope stays open, and so its assumption goes on holding.
    if (op == OP_ARM && ir_op(m, label_head(m, ref)) == OP_IF)
        assume(s, condition_of(m, label_head(m, ref)), ir_prev(m, ref) == label_head(m, ref));
    return next;
}

static Outcome simplify(Optimizer *o, Ref function) {
    Module *m = o->m;
    Simplifier s = {.o = o, .m = m};
    s.numbering = (Numbering){.m = m, .scopes = &s.walk.scopes};
    s.memory = (Memory){.m = m, .numbering = &s.numbering};
    TAKE_NOTES(m, s.memory.time);
    map_take(m, &s.assumption_about);
    for (Ref ref = hn_start_walk(&s.walk, m, function); ref;) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        ref = op_is_control(inst->op) ? visit_control(&s, ref) : visit_code(&s, ref);
    }
    hn_end_walk(&s.walk);

    GIVE_BACK_NOTES(m, s.memory.time);
    map_give_back(m, &s.assumption_about);
    return s.walk.has_moved_code ? UNSETTLED : CHANGED;
}

const Pass hn_simplify_pass = {
    .name = "simplify",
    .on_function = simplify,
    .option = OPTION_SIMPLIFY,
    .when_disabled = &hn_tidy_pass,
    .needs = HAS_NO_TEMPORARIES,
    .ensures = IS_TIDY,
    .keeps = HAS_NO_TEMPORARIES,
};
