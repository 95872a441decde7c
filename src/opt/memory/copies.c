// Local arrays that are indexed at run time stay in memory, and compilers copy them freely: into a parameter,
// out of a uniform block, from a constant before each use. This removes such a copy where the original can
// serve instead.
#include "opt/analysis/locals.h"
#include "opt/analysis/stand_in.h"

enum { SCANS_OF_THE_MODULE = 4 }; // how much scanning one call may do

typedef struct Copier {
    Module *m;
    const Survey *survey;
    bool *is_outdated; // by local: it has been tried, or has taken over another's accesses
    size_t budget;
} Copier;

// What happens between the load of the original and the last mention of the copy.
typedef struct Span {
    Ref last_mention;
    bool ends_in_own_arm;
    bool writes_copy, reads_original, writes_original, is_left;
} Span;

static bool is_aggregate(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypeStruct || ir_op(m, type) == SpvOpTypeArray;
}

// The value that this one has the members of, though maybe in another layout.
static Ref before_relayout(const Module *m, Ref value) {
    const Inst *inst = ir_at(m, value);
    if (inst->op == SpvOpCopyLogical)
        return inst->args[0];
    if (inst->op != SpvOpCompositeConstruct || ir_op(m, inst->type) != SpvOpTypeArray)
        return value;
    const Inst *first = ir_at(m, inst->args[0]);
    for (unsigned i = 0; i < inst->arg_count; i++) {
        const Inst *member = ir_at(m, inst->args[i]);
        if (member->op != SpvOpCompositeExtract || member->args[0] != first->args[0] ||
            member->literal_count != 1 || inst_literals(member)[0] != i)
            return value;
    }
    return ir_op(m, ir_type(m, first->args[0])) == SpvOpTypeArray ? first->args[0] : value;
}

// Push constants are left out, as they may be indexed only uniformly, and so are temporaries, which must
// stay fit for promotion.
static bool can_serve(const Copier *c, Ref pointer) {
    const Module *m = c->m;
    const Local *local = local_of(m, c->survey, pointer);
    if (local)
        return !local->escapes && !ir_has(m, local->variable, FLAG_TEMPORARY);
    Ref root = address_of(m, pointer).root;
    if (ir_op(m, root) != SpvOpVariable || !ir_has(m, root, FLAG_READ_ONLY) || ir_has(m, root, FLAG_VOLATILE))
        return false;
    return ir_literals(m, root)[0] == SpvStorageClassUniform ||
           ir_literals(m, root)[0] == SpvStorageClassInput;
}

static Ref pointer_operand(const Inst *inst) {
    return inst->op == SpvOpLoad || inst->op == SpvOpStore || op_is_chain(inst->op) ? inst->args[0] : NO_REF;
}

// False if the copy is mentioned outside the rest of the load's arm. Heads in the span get it in slot `b`.
static bool scan(Copier *c, const Local *copy, Ref load, bool is_relaid, Span *span) {
    const Module *m = c->m;
    Ref original = address_of(m, ir_arg(m, load, 0)).root;
    uint32_t remaining = copy->mention_count;
    unsigned depth = 0;
    for (Ref ref = ir_next(m, load); remaining || depth; ref = ir_next(m, ref), c->budget--) {
        const Inst *inst = ir_at(m, ref);
        if (!c->budget || (op_is_label(inst->op) && !depth))
            return false;
        depth += op_is_head(inst->op);
        depth -= inst->op == OP_END;
        if (op_is_head(inst->op))
            m->slots[ref].b = copy->variable;
        if (inst->op == OP_EXIT) {
            Ref head = label_head(m, exit_target(m, ref));
            span->is_left |= ir_op(m, head) != SpvOpFunction && m->slots[head].b != copy->variable;
        }
        Ref root = address_of(m, pointer_operand(inst)).root;
        if (root == copy->variable) {
            if (is_relaid && inst->op == SpvOpLoad && is_aggregate(m, inst->type))
                return false;
            remaining--;
            span->last_mention = ref;
            span->ends_in_own_arm = !depth;
            span->writes_copy |= inst->op == SpvOpStore && ref != copy->first_store;
        } else if (root == original) {
            span->reads_original |= inst->op == SpvOpLoad;
            span->writes_original |= inst->op == SpvOpStore;
        }
    }
    return true;
}

static bool is_copied_back(const Module *m, const Local *copy, Ref load, const Span *span) {
    const Inst *last = ir_at(m, span->last_mention);
    const Inst *next = ir_at(m, skip_debug(m, last->next));
    return span->ends_in_own_arm && last->op == SpvOpLoad && last->args[0] == copy->variable &&
           next->op == SpvOpStore && next->args[0] == ir_arg(m, load, 0) &&
           next->args[1] == span->last_mention;
}

static void redirect(Module *m, const Local *copy, Ref load, Ref last) {
    Ref original = ir_arg(m, load, 0);
    uint32_t storage_class = type_storage_class(m, ir_type(m, original));
    for (Ref ref = load; ref != last;) {
        Inst *inst = ir_at(m, ref = ir_next(m, ref));
        if (pointer_operand(inst) != copy->variable)
            continue;
        inst->args[0] = original;
        if (op_is_chain(inst->op)) {
            hn_merge_chain(m, ref);
            // Inside a type that hone cannot see into, no layout can have changed.
            Ref pointee = hn_chain_type(m, ref, ir_at(m, ref)->arg_count);
            Ref type =
                hn_type_pointer(m, storage_class, pointee ? pointee : type_pointee(m, ir_type(m, ref)));
            ir_at(m, ref)->type = type;
        }
    }
    ir_remove(m, copy->first_store);
}

static bool forward_copy(Copier *c, const Local *copy) {
    Module *m = c->m;
    Ref value = ir_arg(m, copy->first_store, 1);
    Ref load = before_relayout(m, value);
    if (ir_op(m, load) != SpvOpLoad || ir_has(m, load, FLAG_PINNED) || !can_serve(c, ir_arg(m, load, 0)))
        return false;
    Span span = {0};
    if (!scan(c, copy, load, load != value, &span) || span.writes_original)
        return false;
    Local *original = local_of(m, c->survey, ir_arg(m, load, 0));
    if (span.writes_copy &&
        (!original || span.reads_original || span.is_left || !is_copied_back(m, copy, load, &span) ||
         !hn_may_hold_for(m, ir_arg(m, load, 0), copy->variable)))
        return false;
    redirect(m, copy, load, span.last_mention);
    if (original)
        c->is_outdated[original - c->survey->locals] = true;
    return true;
}

// A variable that only ever holds one constant gets it as its initialiser, and equal ones become one. The
// constant's `copy` slot is that one.
static bool share_tables(Module *m, Ref function, const Survey *survey) {
    Words constants = {0};
    bool changed = false;
    for (const Local *local = survey->locals; local < survey->locals + survey->count; local++) {
        Ref constant = local->only_value;
        if (local->escapes || !local->has_varying_index || local->has_partial_store ||
            !op_is_constant(ir_op(m, constant)))
            continue;
        changed |= local->store_count || m->slots[constant].copy;
        if (m->slots[constant].copy) {
            if (!hn_may_hold_for(m, m->slots[constant].copy, local->variable))
                ir_at(m, m->slots[constant].copy)->flags &= (uint16_t)~FLAG_RELAXED;
            hn_ir_replace(m, local->variable, m->slots[constant].copy);
            continue;
        }
        VECTOR_PUSH(&m->scratch, constants, constant);
        m->slots[constant].copy = local->variable;
        hn_ir_resize_args(m, local->variable, 1)[0] = constant;
        ir_at(m, local->variable)->flags |= FLAG_READ_ONLY;
    }
    for (uint32_t i = 0; i < constants.count; i++)
        m->slots[constants.items[i]].copy = NO_REF;
    if (!changed)
        return false;
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        if (inst->op == SpvOpStore && is_local_variable(m, inst->args[0]) &&
            ir_has(m, inst->args[0], FLAG_READ_ONLY))
            ir_remove(m, ref);
    }
    return true;
}

bool hn_remove_copies(Module *m, Ref function, const Survey *survey) {
    if (share_tables(m, function, survey))
        return true;
    Copier c = {m, survey, ARENA_NEW(&m->scratch, bool, survey->count),
                (size_t)m->inst_count * SCANS_OF_THE_MODULE};
    bool changed = false;
    for (uint32_t i = 0; i < survey->stores.count; i++) {
        uint32_t index = survey->stores.items[i].local;
        const Local *local = &survey->locals[index];
        if (local->has_varying_index && !local->escapes && local->starts_with_store &&
            local->first_store_arm == local->home && !c.is_outdated[index] &&
            type_is_plain(m, type_pointee(m, ir_type(m, local->variable))))
            changed |= forward_copy(&c, local);
        c.is_outdated[index] = true;
    }
    return changed;
}
