// The history of writes, and how loads and stores search it. opt/memory/forward.h gives the idea.
#include "opt/memory/forward.h"

#include "ir/family.h"
#include "ir/grammar.h"
#include "opt/analysis/stand_in.h"
#include "opt/memory/origins.h"

enum { MAX_LOOK_BACK = 32, MAX_FORWARDED_DEPTH = 8 };

static void add_write(Memory *memory, Space space, Ref pointer, Ref store) {
    uint32_t previous = memory->last_write[space];
    VECTOR_PUSH(&memory->m->scratch, memory->writes, (Write){pointer, store, previous});
    memory->last_write[space] = memory->writes.count;
}

static void observe_all(Memory *memory) {
    for (unsigned space = 0; space < SPACE_COUNT; space++)
        memory->last_observed[space] = memory->writes.count;
}

static Ref resolved_root(const Module *m, Ref pointer) {
    for (pointer = ir_resolve(m, pointer); op_is_chain(ir_op(m, pointer));)
        pointer = ir_resolve(m, chain_base(ir_at(m, pointer)));
    return pointer;
}

// Notes that anything in the pointer's object, or with NO_REF in the space, may have been written.
static void clobber(Memory *memory, Space space, Ref pointer, uint32_t since) {
    Ref root = pointer ? resolved_root(memory->m, pointer) : NO_REF;
    if (ir_op(memory->m, root) != SpvOpVariable)
        root = NO_REF;
    unsigned steps = 0;
    for (uint32_t at = memory->last_write[space]; at > since && steps++ < MAX_LOOK_BACK;
         at = memory->writes.items[at - 1].previous)
        if (!memory->writes.items[at - 1].pointer || memory->writes.items[at - 1].pointer == root)
            return;
    add_write(memory, space, root, NO_REF);
}

// Clobbers made after `since` are not repeated.
static void note_writes(Memory *memory, const Inst *inst, uint32_t since) {
    const Module *m = memory->m;
    if (inst->op == SpvOpStore && hn_space_of(m, ir_resolve(m, access_pointer(inst))) != SPACE_COUNT) {
        clobber(memory, hn_space_of(m, ir_resolve(m, access_pointer(inst))), access_pointer(inst), since);
        return;
    }
    // Nothing can reach a function's variable unless it is handed a pointer to it.
    for (unsigned space = SPACE_FUNCTION + 1; space < SPACE_COUNT; space++)
        clobber(memory, space, NO_REF, since);
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (hn_space_of(m, ir_resolve(m, inst->args[i])) == SPACE_FUNCTION)
            clobber(memory, SPACE_FUNCTION, inst->args[i], since);
}

static bool may_write(const Module *m, const Inst *inst) {
    return inst->op < OP_FIRST_OWN && inst->op != SpvOpVariable && inst_effect(m, inst) == EFFECT_ANY;
}

void hn_note_effects(Memory *memory, Ref ref) {
    const Inst *inst = ir_at(memory->m, ref);
    if (op_is_debug(inst->op) || inst->op == SpvOpVariable)
        return;
    if (may_write(memory->m, inst))
        note_writes(memory, inst, memory->writes.count);
    observe_all(memory);
}

// Lists what writes in an outermost loop. The time of each head and END in it is its position in that list.
static void list_writers(Memory *memory, Ref loop) {
    enum { MAY_WRITE = 1 << FAMILY_STORE | 1 << FAMILY_CALL | 1 << FAMILY_OTHER };
    Module *m = memory->m;
    memory->writers.count = 0;
    memory->end_of_listed = head_end(m, loop);
    for (Ref ref = loop, done = NO_REF; done != memory->end_of_listed; done = ref, ref = ir_next(m, ref)) {
        memory->time.of[ref] = memory->writers.count;
        if (op_is_among(ir_op(m, ref), MAY_WRITE) && may_write(m, ir_at(m, ref)))
            VECTOR_PUSH(&m->scratch, memory->writers, ref);
    }
}

void hn_note_control(Memory *memory, Ref ref) {
    const Module *m = memory->m;
    if (ir_op(m, ref) == OP_LOOP) {
        if (!memory->end_of_listed)
            list_writers(memory, ref);
        uint32_t since = memory->writes.count;
        for (uint32_t i = memory->time.of[ref]; i < memory->time.of[head_end(m, ref)]; i++)
            note_writes(memory, ir_at(m, memory->writers.items[i]), since);
    }
    if (ref == memory->end_of_listed)
        memory->end_of_listed = NO_REF;
    observe_all(memory);
}

// The part of a stored value that a load from inside it reads, or NO_REF.
static Ref stored_part(Module *m, const Write *write, Ref load) {
    const Inst *chain = ir_at(m, access_pointer(ir_at(m, load)));
    unsigned first = address_of(m, write->pointer).count;
    unsigned end = chain_depth(chain);
    Ref value = store_value(ir_at(m, write->store));
    if (end - first > MAX_FORWARDED_DEPTH || !type_is_plain(m, ir_type(m, value)))
        return NO_REF;
    if (!hn_chain_is_fixed(m, chain, first, end))
        return is_local_variable(m, chain_base(chain)) ? hn_look_up_in_sources(m, value, chain, first)
                                                       : NO_REF;
    uint32_t path[MAX_FORWARDED_DEPTH];
    for (unsigned level = first; level < end; level++)
        path[level - first] = (uint32_t)const_bits(m, chain_index(chain, level));
    return hn_ir_emit_with(m, SpvOpCompositeExtract, ir_type(m, load), &value, 1, path, end - first);
}

// The last write after `since` that may touch the pointer's memory; NULL if there is surely none.
static const Write *last_write_to(const Memory *memory, Space space, Ref pointer, uint32_t since,
                                  Overlap *how) {
    const Module *m = memory->m;
    unsigned steps = 0;
    for (uint32_t at = memory->last_write[space]; at > since; at = memory->writes.items[at - 1].previous) {
        const Write *write = &memory->writes.items[at - 1];
        *how = write->pointer && steps++ < MAX_LOOK_BACK ? overlap(m, space, write->pointer, pointer)
                                                         : MAY_OVERLAP;
        if (*how != APART)
            return write;
    }
    return NULL;
}

Ref hn_simplify_load(Memory *memory, Ref load) {
    Module *m = memory->m;
    Ref pointer = access_pointer(ir_at(m, load));
    Space space = hn_space_of(m, pointer);
    memory->time.of[load] = memory->writes.count;
    if (space == SPACE_COUNT || is_volatile_access(m, ir_at(m, load))) {
        observe_all(memory);
        return NO_REF;
    }
    Ref *entry = hn_number(memory->numbering, load);
    Ref earlier = visible_entry(memory->numbering, entry);
    if (!ir_has(m, pointer_root(m, pointer), FLAG_READ_ONLY)) {
        Overlap how;
        const Write *write =
            last_write_to(memory, space, pointer, earlier ? memory->time.of[earlier] : 0, &how);
        if (write && write->store && is_in_scope(m, memory->numbering->scopes, write->store) &&
            may_gain_users(m, store_value(ir_at(m, write->store)))) {
            Ref stored = how == SAME       ? store_value(ir_at(m, write->store))
                         : how == CONTAINS ? stored_part(m, write, load)
                                           : NO_REF;
            if (stored)
                return stored;
        }
        if (write)
            earlier = NO_REF;
        if (!earlier)
            memory->last_observed[space] = memory->writes.count;
    }
    if (!earlier)
        *entry = load;
    return earlier;
}

static void remove_dead_stores(Memory *memory, Space space, Ref pointer) {
    Module *m = memory->m;
    unsigned steps = 0;
    for (uint32_t at = memory->last_write[space];
         at > memory->last_observed[space] && steps++ < MAX_LOOK_BACK;) {
        Write *write = &memory->writes.items[at - 1];
        Overlap how = write->store ? overlap(m, space, pointer, write->pointer) : APART;
        if (how == SAME || how == CONTAINS) {
            ir_remove(m, write->store);
            write->store = NO_REF;
        }
        at = write->previous;
    }
}

static bool stores_what_is_there(const Memory *memory, Space space, const Inst *store) {
    const Module *m = memory->m;
    Ref value = store_value(store);
    Overlap how;
    return ir_op(m, value) == SpvOpLoad && access_pointer(ir_at(m, value)) == access_pointer(store) &&
           !ir_has(m, value, FLAG_PINNED) &&
           !last_write_to(memory, space, access_pointer(store), memory->time.of[value], &how);
}

// The type that a chain's last index is into, if storing it whole could do for storing each of its members.
static Ref container_of(Module *m, Space space, Ref pointer) {
    const Inst *chain = ir_at(m, pointer);
    if (!op_is_chain(chain->op) || !chain_depth(chain))
        return NO_REF;
    Ref last = chain_index(chain, chain_depth(chain) - 1);
    if (!is_scalar_constant(m, last))
        return NO_REF;
    Ref type = hn_chain_type(m, chain, chain_depth(chain) - 1);
    uint32_t length = hn_type_length(m, type);
    bool is_suitable =
        type_shape(m, type).bits || (space == SPACE_FUNCTION && const_bits(m, last) + 1 == length &&
                                     (ir_op(m, type) != SpvOpTypeArray || hn_may_gain_array_value(m, type)));
    return is_suitable && type_is_plain(m, type) && length <= MAX_COMPONENTS && const_bits(m, last) < length
               ? type
               : NO_REF;
}

static uint64_t last_index(const Module *m, Address address) {
    Ref index = address.indices[address.count - 1];
    return ir_op(m, index) == SpvOpConstant ? const_bits(m, index) : UINT64_MAX;
}

// If this store of one member completes a vector or a local aggregate, with nothing reading in between: the
// whole.
static Ref completed_value(Memory *memory, Space space, Ref store) {
    Module *m = memory->m;
    Ref type =
        ir_at(m, store)->literal_count ? NO_REF : container_of(m, space, access_pointer(ir_at(m, store)));
    if (!type || !may_gain_users(m, store_value(ir_at(m, store))))
        return NO_REF;
    Address whole = address_of(m, access_pointer(ir_at(m, store)));
    uint32_t own_index = (uint32_t)last_index(m, whole);
    whole.count--;
    unsigned count = hn_type_length(m, type);
    Ref members[MAX_COMPONENTS] = {NO_REF};
    members[own_index] = store_value(ir_at(m, store));
    unsigned known = 1;
    unsigned steps = 0;
    for (uint32_t at = memory->last_write[space]; known < count; at = memory->writes.items[at - 1].previous) {
        if (at <= memory->last_observed[space] || steps++ == MAX_LOOK_BACK)
            return NO_REF;
        const Write *write = &memory->writes.items[at - 1];
        if (!write->store)
            continue;
        Ref value = store_value(ir_at(m, write->store));
        Address written = address_of(m, write->pointer);
        Overlap how = hn_overlap(m, space, written, whole);
        if (how != APART && !may_gain_users(m, value))
            return NO_REF;
        if (known == 1 && how == SAME)
            return hn_ir_emit_with(m, SpvOpCompositeInsert, type, REFS(members[own_index], value), &own_index,
                                   1);
        uint64_t index =
            how == INSIDE && written.count == whole.count + 1 ? last_index(m, written) : UINT64_MAX;
        if (index < count && !members[index]) {
            members[index] = value;
            known++;
        } else if (how != APART) {
            return NO_REF;
        }
    }
    return count > 1 ? hn_ir_emit(m, SpvOpCompositeConstruct, type, members, count) : NO_REF;
}

static void store_whole(Module *m, Ref store, Ref value) {
    const Inst *member = ir_at(m, access_pointer(ir_at(m, store)));
    Ref pointer = chain_base(member);
    if (chain_depth(member) > 1) {
        Ref type = hn_type_pointer(m, type_storage_class(m, member->type), ir_type(m, value));
        pointer = hn_ir_emit(m, member->op, type, member->args, member->arg_count - 1U);
        ir_at(m, pointer)->flags = member->flags;
    }
    hn_ir_store(m, pointer, value);
    ir_remove(m, store);
}

Ref hn_simplify_store(Memory *memory, Ref store) {
    Module *m = memory->m;
    const Inst *inst = ir_at(m, store);
    Ref next = inst->next;
    Space space = hn_space_of(m, access_pointer(inst));
    if (space == SPACE_COUNT || is_volatile_access(m, inst)) {
        hn_note_effects(memory, store);
        return next;
    }
    // What is there will do for an undefined value. A local's store also shows where its life starts.
    if (stores_what_is_there(memory, space, inst) ||
        (space == SPACE_OTHER && ir_op(m, store_value(inst)) == SpvOpUndef)) {
        ir_remove(m, store);
        return next;
    }
    remove_dead_stores(memory, space, access_pointer(inst));
    Ref before = ir_prev(m, store);
    ir_set_cursor(m, store);
    Ref whole = completed_value(memory, space, store);
    if (whole) {
        store_whole(m, store, whole);
        return ir_next(m, before);
    }
    add_write(memory, space, access_pointer(inst), store);
    return next;
}
