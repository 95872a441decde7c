// Value numbering: a hash table of instructions by opcode, type, flags and operands. An entry whose arm has
// closed is not removed; the next equal instruction takes its place.
#include "base/hash.h"
#include "opt/analysis/stand_in.h"
#include "opt/pipeline/simplify.h"

enum { FIRST_CAPACITY = 256 };

static inline bool commutes(const Module *m, const Inst *inst) {
    return op_is_alu(inst->op) && ir_op_info(m, inst->op)->properties & OP_COMMUTATIVE;
}

static inline uint32_t hash_of(const Module *m, const Inst *inst) {
    const uint32_t *word = inst->args;
    const uint32_t *end = word + inst->arg_count + inst->literal_count;
    uint64_t hash = inst->op;
    if (commutes(m, inst)) {
        hash = hash_step(hash_step(hash, MIN(word[0], word[1])), MAX(word[0], word[1]));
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
    unsigned first = commutes(m, a) && a->args[0] == b->args[1] && a->args[1] == b->args[0] ? 2 : 0;
    for (unsigned i = first; i < (unsigned)a->arg_count + a->literal_count; i++)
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

static void grow(Numbering *numbering, const Walk *walk) {
    Module *m = walk->m;
    Numbering old = *numbering;
    numbering->capacity = MAX(old.capacity * 4, FIRST_CAPACITY);
    numbering->entries = ARENA_NEW(&m->scratch, Ref, numbering->capacity);
    numbering->count = 0;
    for (const Ref *entry = old.entries; old.capacity--; entry++) {
        if (*entry && is_in_scope(walk, *entry)) {
            *find_entry(numbering, m, ir_at(m, *entry)) = *entry;
            numbering->count++;
        }
    }
}

Ref *hn_number(Numbering *numbering, const Walk *walk, Ref ref) {
    if (numbering->count * 2 >= numbering->capacity)
        grow(numbering, walk);
    Ref *entry = find_entry(numbering, walk->m, ir_at(walk->m, ref));
    numbering->count += !*entry;
    return entry;
}
