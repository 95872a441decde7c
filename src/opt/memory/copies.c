// Local arrays that are indexed at run time stay in memory, and compilers copy them freely: into a parameter,
// out of a uniform block, from a constant before each use. This removes such a copy where the original can
// serve instead.
//
//     Store %copy, (Load %original)
//     %p = AccessChain %copy, %i         =>     %p = AccessChain %original, %i
#include "opt/analysis/stand_in.h"
#include "opt/memory/memory.h"

enum { SCANS_OF_THE_MODULE = 4 }; // how much scanning one call may do

typedef struct Copier {
    Module *m;
    const Survey *survey;
    bool *is_outdated; // by local: it has been tried, or has taken over another's accesses
    size_t budget;
    Region region;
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
        return only_source(inst);
    if (inst->op != SpvOpCompositeConstruct || ir_op(m, inst->type) != SpvOpTypeArray)
        return value;
    const Inst *first = ir_at(m, first_member(inst));
    for (unsigned i = 0; i < inst->arg_count; i++) {
        const Inst *member = ir_at(m, inst->args[i]);
        if (member->op != SpvOpCompositeExtract || first->op != member->op ||
            extract_composite(member) != extract_composite(first) || member->literal_count != 1 ||
            path_start(member) != i)
            return value;
    }
    return ir_op(m, ir_type(m, extract_composite(first))) == SpvOpTypeArray ? extract_composite(first)
                                                                            : value;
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
    return ir_storage_class(m, root) == SpvStorageClassUniform ||
           (ir_storage_class(m, root) == SpvStorageClassUniformConstant &&
            ir_has(m, ir_pointee(m, root), FLAG_HOLDER)) ||
           ir_storage_class(m, root) == SpvStorageClassInput;
}

// False if the copy is mentioned outside the rest of the load's arm.
static bool scan(Copier *c, const Local *copy, Ref load, bool is_relaid, Span *span) {
    const Module *m = c->m;
    Ref original = address_of(m, access_pointer(ir_at(m, load))).root;
    uint32_t remaining = copy->mention_count;
    unsigned depth = 0;
    for (Ref ref = ir_next(m, load); remaining || depth; ref = ir_next(m, ref), c->budget--) {
        const Inst *inst = ir_at(m, ref);
        if (!c->budget || (op_is_label(inst->op) && !depth))
            return false;
        depth += (unsigned)depth_change(inst->op);
        span->is_left |= leaves_region(m, &c->region, ref) && ir_op(m, exit_head(m, ref)) != SpvOpFunction;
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
    return span->ends_in_own_arm && last->op == SpvOpLoad && access_pointer(last) == copy->variable &&
           next->op == SpvOpStore && access_pointer(next) == access_pointer(ir_at(m, load)) &&
           store_value(next) == span->last_mention;
}

static void redirect(Module *m, const Local *copy, Ref load, Ref last) {
    Ref original = access_pointer(ir_at(m, load));
    uint32_t storage_class = ir_storage_class(m, original);
    for (Ref ref = load; ref != last;) {
        Inst *inst = ir_at(m, ref = ir_next(m, ref));
        if (pointer_operand(inst) != copy->variable)
            continue;
        set_pointer_operand(inst, original);
        if (op_is_chain(inst->op)) {
            hn_merge_chain(m, ref);
            Inst *chain = ir_at(m, ref);
            // Inside a type that hone cannot see into, no layout can have changed.
            Ref pointee = hn_chain_type(m, chain, chain_depth(chain));
            chain->type = hn_type_pointer(m, storage_class, pointee ? pointee : type_pointee(m, chain->type));
        }
    }
    ir_remove(m, copy->first_store);
}

static bool forward_copy(Copier *c, const Local *copy) {
    Module *m = c->m;
    Ref value = store_value(ir_at(m, copy->first_store));
    Ref load = before_relayout(m, value);
    if (ir_op(m, load) != SpvOpLoad || ir_has(m, load, FLAG_PINNED) ||
        !can_serve(c, access_pointer(ir_at(m, load))))
        return false;
    Span span = {0};
    hn_map_clear(m, &c->region);
    if (!scan(c, copy, load, load != value, &span) || span.writes_original)
        return false;
    Local *original = local_of(m, c->survey, access_pointer(ir_at(m, load)));
    if (span.writes_copy &&
        (!original || span.reads_original || span.is_left || !is_copied_back(m, copy, load, &span) ||
         !hn_may_hold_for(m, access_pointer(ir_at(m, load)), copy->variable)))
        return false;
    redirect(m, copy, load, span.last_mention);
    if (original)
        c->is_outdated[original - c->survey->locals] = true;
    return true;
}

// A variable that only ever holds one constant gets it as its initialiser, and equal ones become one.
static bool share_tables(Module *m, Ref function, const Survey *survey) {
    RefMap holders; // of each constant
    map_take(m, &holders);
    bool changed = false;
    for (const Local *local = survey->locals; local < survey->locals + survey->count; local++) {
        Ref constant = local->only_value;
        if (local->escapes || !local->has_varying_index || local->has_partial_store ||
            !op_is_constant(ir_op(m, constant)))
            continue;
        Ref holder = map_get(&holders, constant);
        changed |= local->store_count || holder;
        if (holder) {
            if (!hn_may_hold_for(m, holder, local->variable))
                ir_at(m, holder)->flags &= ~(uint32_t)FLAG_RELAXED;
            hn_ir_replace(m, local->variable, holder);
            continue;
        }
        map_set(&holders, constant, local->variable);
        hn_ir_resize_args(m, local->variable, 1)[VARIABLE_INITIALIZER] = constant;
        ir_at(m, local->variable)->flags |= FLAG_READ_ONLY;
    }
    map_give_back(m, &holders);
    if (!changed)
        return false;
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        if (inst->op == SpvOpStore && is_local_variable(m, access_pointer(inst)) &&
            ir_has(m, access_pointer(inst), FLAG_READ_ONLY))
            ir_remove(m, ref);
    }
    return true;
}

bool hn_remove_copies(Module *m, Ref function, const Survey *survey) {
    if (share_tables(m, function, survey))
        return true;
    Copier c = {.m = m,
                .survey = survey,
                .is_outdated = ARENA_NEW(&m->scratch, bool, survey->count),
                .budget = (size_t)m->inst_count * SCANS_OF_THE_MODULE};
    map_take(m, &c.region);
    bool changed = false;
    for (uint32_t i = 0; i < survey->stores.count; i++) {
        uint32_t index = survey->stores.items[i].local;
        const Local *local = &survey->locals[index];
        if (local->has_varying_index && !local->escapes && starts_afresh(local) && !c.is_outdated[index] &&
            type_is_plain(m, ir_pointee(m, local->variable)))
            changed |= forward_copy(&c, local);
        c.is_outdated[index] = true;
    }
    map_give_back(m, &c.region);
    return changed;
}
