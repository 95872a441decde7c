// The hash table of value numbering. See opt/values/numbering.h.
#include "opt/values/numbering.h"

#include "base/hash.h"
#include "opt/analysis/stand_in.h"

enum { FIRST_CAPACITY = 256 };

static inline bool commutes(const Module *m, const Inst *inst) {
    return op_is_alu(inst->op) && ir_op_info(m, inst->op)->properties & OP_COMMUTATIVE;
}

static inline uint32_t hash_of(const Module *m, const Inst *inst) {
    const uint32_t *word = inst->args;
    const uint32_t *end = word + inst->arg_count + inst->literal_count;
    uint64_t hash = inst->op;
    if (commutes(m, inst)) {
        hash = hash_step(hash_step(hash, MIN(left_source(inst), right_source(inst))),
                         MAX(left_source(inst), right_source(inst)));
        word += 2;
    }
    for (; word < end; word++)
        hash = hash_step(hash, *word);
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
    for (uint32_t at = hash_of(m, inst);; at++) {
        Ref *entry = &numbering->entries[at & (numbering->capacity - 1)];
        if (!*entry || are_equal(m, ir_at(m, *entry), inst))
            return entry;
    }
}

static void grow(Numbering *numbering) {
    Module *m = numbering->m;
    Numbering old = *numbering;
    numbering->capacity = MAX(old.capacity * 4, FIRST_CAPACITY);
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
    if (numbering->count * 2 >= numbering->capacity)
        grow(numbering);
    Ref *entry = find_entry(numbering, numbering->m, ir_at(numbering->m, ref));
    numbering->count += !*entry;
    return entry;
}
