// Local arrays that are indexed at run time stay in memory, and compilers copy them freely: into a parameter,
// out of a buffer, from a constant before each use. This removes such a copy where the original can
// serve instead.
//
//     Store %copy, (Load %original)
//     %p = AccessChain %copy, %i         =>     %p = AccessChain %original, %i
#include "opt/analysis/stand_in.h"
#include "opt/memory/memory.h"
#include "opt/memory/origins.h"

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
    Words fills; // the stores that make the copy
    bool ends_in_own_arm;
    bool reads_copy, writes_copy, reads_original, writes_original, is_left;
    bool is_in_loop;        // the copy is mentioned in a loop that the load is not in
    bool follows_any_write; // or after anything that may write the original's space of memory
} Span;

// Push constants are left out, as they may be indexed only uniformly, and so are temporaries, which must
// stay fit for promotion.
static bool can_serve(const Copier *c, const Inst *load) {
    const Module *m = c->m;
    Ref pointer = access_pointer(load);
    if (hn_space_of(m, pointer) == SPACE_COUNT || is_volatile_access(m, load))
        return false;
    const Local *local = local_of(m, c->survey, pointer);
    if (local)
        return !local->escapes && !ir_has(m, local->variable, FLAG_TEMPORARY);
    bool is_in_variable = ir_op(m, address_of(m, pointer).root) == SpvOpVariable;
    switch (ir_storage_class(m, pointer)) {
    case SpvStorageClassPhysicalStorageBuffer: return true;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer: // an array of buffers has its own rules for indexing
        return is_in_variable && (address_of(m, pointer).count || ir_op(m, load->type) == SpvOpTypeStruct);
    case SpvStorageClassUniformConstant:
        return is_in_variable && ir_has(m, ir_pointee(m, address_of(m, pointer).root), FLAG_HOLDER);
    case SpvStorageClassInput:
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup: return is_in_variable;
    default: return false;
    }
}

static bool may_write_in(const Module *m, const Inst *inst, Space space) {
    if (inst->op == SpvOpStore && !is_volatile_access(m, inst)) {
        Space written = hn_space_of(m, access_pointer(inst));
        return written == space || written == SPACE_COUNT;
    }
    if (inst->op == SpvOpLoad) // it may make another invocation's writes visible
        return is_volatile_access(m, inst);
    return inst->op < OP_FIRST_OWN && inst_effect(m, inst) == EFFECT_ANY;
}

static void note_mention(Copier *c, const LoadedPart *origin, Ref ref, unsigned depth, Span *span) {
    const Inst *inst = ir_at(c->m, ref);
    span->last_mention = ref;
    span->ends_in_own_arm = !depth;
    span->reads_copy |= inst->op == SpvOpLoad;
    if (inst->op != SpvOpStore)
        return;
    if (!depth && !span->reads_copy && !span->writes_copy &&
        hn_stores_from_origin(c->m, inst, origin, &c->budget))
        VECTOR_PUSH(&c->m->scratch, span->fills, ref);
    else
        span->writes_copy = true;
}

// False if the copy is mentioned outside the rest of the load's arm, or has a member read whole whose layout
// is not the original's.
static bool scan(Copier *c, const Local *copy, const LoadedPart *origin, Span *span) {
    const Module *m = c->m;
    const Inst *load = ir_at(m, origin->load);
    Ref original = address_of(m, access_pointer(load)).root;
    Space space = hn_space_of(m, access_pointer(load));
    bool is_relaid =
        hn_type_along(m, load->type, origin->path, origin->depth) != ir_pointee(m, copy->variable);
    uint32_t remaining = copy->mention_count;
    unsigned depth = 0;
    Ref loop_end = NO_REF;
    bool has_written = false;
    for (Ref ref = load->next; remaining || depth; ref = ir_next(m, ref)) {
        const Inst *inst = ir_at(m, ref);
        if (!c->budget || (op_is_label(inst->op) && !depth))
            return false;
        c->budget--;
        depth += (unsigned)depth_change(inst->op);
        loop_end = ref == loop_end ? NO_REF : !loop_end && inst->op == OP_LOOP ? head_end(m, ref) : loop_end;
        span->is_left |= leaves_region(m, &c->region, ref) && ir_op(m, exit_head(m, ref)) != SpvOpFunction;
        Ref root = address_of(m, pointer_operand(inst)).root;
        if (root == copy->variable) {
            if (is_relaid && inst->op == SpvOpLoad && type_is_aggregate(m, inst->type))
                return false;
            remaining--;
            span->is_in_loop |= loop_end != NO_REF;
            span->follows_any_write |= has_written;
            note_mention(c, origin, ref, depth, span);
            continue;
        }
        span->reads_original |= root == original && inst->op == SpvOpLoad;
        span->writes_original |= root == original && inst->op == SpvOpStore;
        has_written = has_written || (space != SPACE_FUNCTION && may_write_in(m, inst, space));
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

static void redirect(Module *m, const Local *copy, const LoadedPart *origin, const Span *span) {
    const Inst *load = ir_at(m, origin->load);
    ir_set_cursor(m, origin->load);
    Ref original = hn_point_to_member(m, access_pointer(load), origin->path, origin->depth);
    uint32_t storage_class = ir_storage_class(m, original);
    for (Ref ref = origin->load; ref != span->last_mention;) {
        Inst *inst = ir_at(m, ref = ir_next(m, ref));
        bool is_direct = pointer_operand(inst) == copy->variable;
        if (is_direct)
            set_pointer_operand(inst, original);
        if (inst->op == SpvOpLoad && !inst->literal_count &&
            hn_space_of(m, access_pointer(inst)) != SPACE_COUNT &&
            ir_storage_class(m, access_pointer(inst)) == SpvStorageClassPhysicalStorageBuffer) {
            hn_align_as_scalars(m, ref);
        } else if (is_direct && op_is_chain(inst->op)) {
            hn_merge_chain(m, ref);
            Inst *chain = ir_at(m, ref);
            // Inside a type that hone cannot see into, no layout can have changed.
            Ref pointee = hn_chain_type(m, chain, chain_depth(chain));
            chain->type = hn_type_pointer(m, storage_class, pointee ? pointee : type_pointee(m, chain->type));
        }
    }
    for (uint32_t i = 0; i < span->fills.count; i++)
        ir_remove(m, span->fills.items[i]);
}

// Only the copy that is changed and then stored back may be written to.
static bool original_will_do(const Copier *c, const Local *copy, Ref load, const Span *span) {
    const Module *m = c->m;
    Ref pointer = access_pointer(ir_at(m, load));
    if (!span->fills.count || span->writes_original)
        return false;
    // A loop is quicker with its data at hand than with reading it anew.
    if (!local_of(m, c->survey, pointer))
        return !span->writes_copy && (ir_has(m, address_of(m, pointer).root, FLAG_READ_ONLY) ||
                                      (!span->follows_any_write && !span->is_in_loop));
    return !span->writes_copy ||
           (store_value(ir_at(m, copy->first_store)) == load && starts_afresh(copy) &&
            !span->reads_original && !span->is_left && is_copied_back(m, copy, load, span) &&
            hn_may_hold_for(m, pointer, copy->variable));
}

static bool forward_copy(Copier *c, const Local *copy) {
    Module *m = c->m;
    LoadedPart origin;
    if (!hn_find_origin(m, ir_at(m, copy->first_store), &origin, &c->budget) ||
        !can_serve(c, ir_at(m, origin.load)))
        return false;
    Local *original = local_of(m, c->survey, access_pointer(ir_at(m, origin.load)));
    Span span = {0};
    hn_map_clear(m, &c->region);
    if (original == copy || !scan(c, copy, &origin, &span) || !original_will_do(c, copy, origin.load, &span))
        return false;
    redirect(m, copy, &origin, &span);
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
        // A member that is never stored must be undefined, for the original's to do instead.
        bool is_filled = starts_afresh(local) || !variable_initializer(ir_at(m, local->variable));
        if (local->has_varying_index && !local->escapes && is_filled && !c.is_outdated[index] &&
            type_is_plain(m, ir_pointee(m, local->variable)))
            changed |= forward_copy(&c, local);
        c.is_outdated[index] = true;
    }
    map_give_back(m, &c.region);
    return changed;
}
