// The hash table of value numbering. See opt/values/numbering.h.
#include "opt/values/numbering.h"

#include "base/hash.h"
#include "opt/analysis/stand_in.h"

enum { SMALLEST_TABLE = 256, LARGEST_FIRST_TABLE = 8192 };

static inline bool commutes(const Module *m, const Inst *inst) {
    return op_is_alu(inst->op) && ir_op_info(m, inst->op)->properties & OP_COMMUTATIVE;
}

// The order of the first two operands makes no difference, so there is no need to ask whether they commute.
static inline uint32_t hash_of(const Inst *inst) {
    Ref first = first_arg_or_none(inst);
    unsigned count = (unsigned)inst->arg_count + inst->literal_count;
    uint32_t second = right_source(inst) & -(uint32_t)(count > 1);
    uint64_t hash = hash_step((uint64_t)inst->op << 32 | MIN(first, second), MAX(first, second));
    for (unsigned i = USUAL_OPERANDS; i < count; i++)
        hash = hash_step(hash, inst->args[i]);
    return hash_finish(hash);
}

static inline bool are_equal(const Module *m, const Inst *a, const Inst *b) {
    if (a->op != b->op || a->type != b->type || !flags_are_interchangeable(a->flags, b->flags) ||
        a->arg_count != b->arg_count || a->literal_count != b->literal_count)
        return false;
    bool is_swapped =
        commutes(m, a) && left_source(a) == right_source(b) && right_source(a) == left_source(b);
    for (unsigned i = is_swapped ? RIGHT_SOURCE + 1 : 0; i < (unsigned)a->arg_count + a->literal_count; i++)
        if (a->args[i] != b->args[i])
            return false;
    return true;
}

static inline Ref *find_entry(const Numbering *numbering, const Module *m, const Inst *inst) {
    for (uint32_t at = hash_of(inst);; at++) {
        Ref *entry = &numbering->entries[at & (numbering->capacity - 1)];
        if (!*entry || are_equal(m, ir_at(m, *entry), inst))
            return entry;
    }
}

// Clearing a table is much cheaper than growing one, so it starts with room for a function of the average
// size.
static uint32_t first_capacity(const Module *m) {
    uint32_t capacity = SMALLEST_TABLE;
    while (capacity < LARGEST_FIRST_TABLE &&
           capacity / 4 < (m->inst_count - m->globals.count) / m->functions.count)
        capacity *= 2;
    return capacity;
}

static NOINLINE void grow(Numbering *numbering) {
    Module *m = numbering->m;
    Numbering old = *numbering;
    numbering->capacity = old.capacity ? old.capacity * 4 : first_capacity(m);
    numbering->entries = ARENA_NEW(&m->scratch, Ref, numbering->capacity);
    numbering->count = 0;
    for (const Ref *entry = old.entries; old.capacity--; entry++) {
        if (visible_entry(numbering, entry)) {
            *find_entry(numbering, m, ir_at(m, *entry)) = *entry;
            numbering->count++;
        }
    }
}

Ref *hn_number(Numbering *numbering, Ref ref) {
    if (numbering->count * 3 >= numbering->capacity)
        grow(numbering);
    Ref *entry = find_entry(numbering, numbering->m, ir_at(numbering->m, ref));
    numbering->count += !*entry;
    return entry;
}
