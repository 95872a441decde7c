// Loads that read more than is used. A struct or an array of which only a few members are taken is read
// member by member, at the same point, so what may be written afterwards does not matter.
//
//     %s = Load %p                             %q = AccessChain %p, 1, 7
//     %t = CopyLogical %s               =>     %x = Load %q
//     %x = CompositeExtract %t 1 7
//
// A read of Coherent memory that nothing uses goes too. `prune` keeps those, since a loop that does nothing
// else may be waiting for another invocation.
#include "opt/analysis/pointers.h"
#include "opt/memory/memory.h"

enum { MIN_LARGE_SIZE = 16, LARGEST_SHARE_READ = 4 }; // in vectors; as a divisor

// What the extracts from one load, or from its OpCopyLogical, come to.
typedef struct Reading {
    enum { UNDECIDED, NARROWED, KEPT } verdict;
    uint32_t extract_count, size;
    uint32_t uses_seen; // of the load itself or, in the entry of the OpCopyLogical, of that
} Reading;

typedef struct Trimmer {
    Module *m;
    NOTES(Reading) readings;
    Words extracts;
} Trimmer;

static void note_extract(Trimmer *t, Ref ref) {
    Module *m = t->m;
    const Inst *extract = ir_at(m, ref);
    Ref source = extract_composite(extract);
    Ref load = loaded_aggregate(m, source);
    if (!load || extract->flags & FLAG_PINNED ||
        !hn_type_along(m, ir_type(m, load), inst_literals(extract), extract->literal_count))
        return;
    // SPIRV-Cross's HLSL can read an array from a buffer only as a part of a struct.
    if (ir_op(m, extract->type) == SpvOpTypeArray &&
        hn_space_of(m, access_pointer(ir_at(m, load))) == SPACE_OTHER)
        return;
    Reading *reading = &t->readings.of[load];
    if (source == load || ++t->readings.of[source].uses_seen == ir_uses(m, source))
        reading->uses_seen++;
    reading->extract_count++;
    reading->size += ir_shape(m, ref).bits ? 1 : hn_vectors_in(m, extract->type);
    VECTOR_PUSH(&m->scratch, t->extracts, ref);
}

// Each member costs a chain and a load, where it cost an extract. That is worth it to leave most of a large
// value unread.
static bool is_worth_narrowing(const Trimmer *t, Ref load) {
    const Module *m = t->m;
    const Reading *reading = &t->readings.of[load];
    const Inst *inst = ir_at(m, load);
    if (reading->uses_seen != inst->uses || is_volatile_access(m, inst) ||
        hn_space_of(m, access_pointer(inst)) == SPACE_COUNT)
        return false;
    uint32_t size = hn_vectors_in(m, inst->type);
    unsigned freed =
        1U + (op_is_chain(ir_op(m, access_pointer(inst))) && ir_uses(m, access_pointer(inst)) == 1);
    return reading->extract_count <= freed ||
           (size >= MIN_LARGE_SIZE && reading->size <= size / LARGEST_SHARE_READ);
}

static void load_member(Module *m, Ref ref, Ref load) {
    const Inst *extract = ir_at(m, ref);
    const Inst *whole = ir_at(m, load);
    ir_set_cursor(m, load);
    Ref pointer =
        hn_point_to_member(m, access_pointer(whole), inst_literals(extract), extract->literal_count);
    Ref value = hn_ir_load(m, pointer);
    hn_align_as_member(m, value, whole, inst_literals(extract), extract->literal_count);
    ir_at(m, value)->flags = (whole->flags | extract->flags) & FLAG_NON_UNIFORM;
    if (ir_type(m, value) != extract->type)
        value = hn_ir_emit(m, SpvOpCopyLogical, extract->type, &value, 1);
    else
        ir_at(m, value)->flags |= extract->flags & FLAG_RELAXED;
    hn_ir_replace(m, ref, value);
}

static bool has_volatile_member(const Module *m, Ref type) {
    if (!ir_has(m, type, FLAG_VOLATILE))
        return false;
    const Inst *inst = ir_at(m, type);
    if (inst->op != SpvOpTypeStruct)
        return inst->op == SpvOpTypePointer || has_volatile_member(m, element_type(inst));
    // Front ends decorate only a block's own members, so no more than that is searched.
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (ir_has(m, inst->args[i], FLAG_VOLATILE))
            return true;
    return hn_get_decoration(m, type, ANY_MEMBER, SpvDecorationVolatile).operands;
}

// Whether it reads a variable that may be Coherent, but is not Volatile, and asks for no order.
static bool is_read_without_effect(const Module *m, const Inst *read) {
    if (read->flags & (FLAG_PINNED | FLAG_VOLATILE))
        return false;
    const Inst *load = read->op == SpvOpLoad ? read : ir_at(m, only_source(read));
    if (load->op != SpvOpLoad)
        return false;
    Ref variable = pointer_root(m, access_pointer(load));
    return ir_op(m, variable) == SpvOpVariable && !ir_is_decorated(m, variable, SpvDecorationVolatile) &&
           !has_volatile_member(m, ir_pointee(m, variable));
}

static bool remove_if_unused(Module *m, Ref ref) {
    if (ir_uses(m, ref) || !is_read_without_effect(m, ir_at(m, ref)))
        return false;
    if (m->has_debug_info) // a note may name it
        hn_ir_replace(m, ref, hn_undef(m, ir_type(m, ref)));
    else
        ir_remove(m, ref);
    return true;
}

static Outcome trim_loads(Optimizer *o, Ref function) {
    Module *m = o->m;
    Trimmer t = {.m = m};
    TAKE_NOTES(m, t.readings);
    bool changed = false;
    FOR_EACH_INST (m, ref, function) {
        unsigned op = ir_op(m, ref);
        if (op >= OP_FIRST_OWN)
            continue;
        if (op == SpvOpCompositeExtract)
            note_extract(&t, ref);
        if (op == SpvOpLoad || op == SpvOpCopyLogical)
            t.readings.of[ref] = (Reading){0};
        if (m->has_volatile && (op == SpvOpLoad || op == SpvOpImageRead))
            changed |= remove_if_unused(m, ref);
    }
    // All is decided first, as replacing changes the counts.
    Ref *loads = ARENA_RAW(&m->scratch, Ref, t.extracts.count);
    for (uint32_t i = 0; i < t.extracts.count; i++) {
        Ref load = loaded_aggregate(m, extract_composite(ir_at(m, t.extracts.items[i])));
        Reading *reading = &t.readings.of[load];
        if (reading->verdict == UNDECIDED)
            reading->verdict = is_worth_narrowing(&t, load) ? NARROWED : KEPT;
        loads[i] = reading->verdict == NARROWED ? load : NO_REF;
    }
    GIVE_BACK_NOTES(m, t.readings);
    for (uint32_t i = 0; i < t.extracts.count; i++) {
        if (loads[i])
            load_member(m, t.extracts.items[i], loads[i]);
        changed |= loads[i] != NO_REF;
    }
    if (changed)
        hn_ir_resolve_from(m, first_arm(m, function));
    return unsettled_if(changed);
}

const Pass hn_trim_loads_pass = {
    .name = "memory",
    .on_function = trim_loads,
    .option = OPTION_MEMORY,
    .wants = SEEN_WIDE_LOAD,
    .needs = IS_COUNTED,
    .keeps = HAS_NO_TEMPORARIES | IS_TIDY,
};
