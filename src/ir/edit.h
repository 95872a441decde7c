// Making, moving and replacing instructions. These keep the counts of uses as near as they cheaply can.
#ifndef HONE_IR_EDIT_H
#define HONE_IR_EDIT_H

#include "ir/module.h"

enum { MAX_OPERANDS = 0xFFFF - 1 }; // what one SPIR-V instruction can hold

_Noreturn void hn_ir_fail_operands(const Module *m);

static inline Inst *inst_allocate(Module *m, size_t operand_count) {
    if (operand_count > MAX_OPERANDS)
        hn_ir_fail_operands(m);
    return arena_alloc(&m->arena, inst_size(operand_count));
}

static inline Ref ir_new(Module *m, unsigned op, Ref type, size_t arg_count, size_t literal_count) {
    if (m->inst_count == m->inst_capacity)
        hn_ir_reserve(m, 1);
    Inst *inst = inst_allocate(m, arg_count + literal_count);
    *inst = (Inst){.op = (uint16_t)op,
                   .arg_count = (uint16_t)arg_count,
                   .literal_count = (uint16_t)literal_count,
                   .room = (uint16_t)(arg_count + literal_count),
                   .type = type,
                   .place = m->place};
    m->insts[m->inst_count] = inst;
    return m->inst_count++;
}

// A copy in every respect, links included, of an instruction of this module or another.
static inline Ref ir_duplicate(Module *m, const Inst *original) {
    if (m->inst_count == m->inst_capacity)
        hn_ir_reserve(m, 1);
    unsigned count = (unsigned)original->arg_count + original->literal_count;
    Inst *inst = memcpy(arena_alloc(&m->arena, inst_size(count)), original, inst_size(USUAL_OPERANDS));
    inst->room = (uint16_t)count;
    if (count > USUAL_OPERANDS)
        memcpy(inst->args, original->args, count * sizeof(Ref));
    m->insts[m->inst_count] = inst;
    return m->inst_count++;
}

// In no list, and with its operands unset. ir_new is the same, for the few loops that make most instructions.
Ref hn_ir_new(Module *m, unsigned op, Ref type, size_t arg_count, size_t literal_count);

// These insert at the cursor.
Ref hn_ir_emit(Module *m, unsigned op, Ref type, const Ref *args, size_t arg_count);
Ref hn_ir_emit_with(Module *m, unsigned op, Ref type, const Ref *args, size_t arg_count,
                    const uint32_t *literals, size_t literal_count);
// `mov` gives its source, and `vecN` an OpCompositeConstruct; the sources must then have the result's sign.
Ref hn_ir_alu(Module *m, unsigned alu_index, Ref type, unsigned flags, const Ref *sources);
Ref hn_ir_load(Module *m, Ref pointer);
Ref hn_ir_store(Module *m, Ref pointer, Ref value);
Ref hn_ir_extract(Module *m, Ref composite, uint32_t index);
Ref hn_ir_splat(Module *m, Ref scalar, unsigned components);
// The same bits as another type: `value` itself, a constant, the source of a bitcast, or an OpBitcast.
Ref hn_ir_coerce(Module *m, Ref value, Ref type);

// An array of references and its length, as two arguments.
#define REFS(...) (const Ref[]){__VA_ARGS__}, sizeof((const Ref[]){__VA_ARGS__}) / sizeof(Ref)

// Gives the instruction so many operands of each kind, keeping the first ones of each. This is the only thing
// that can move an instruction, so use what it returns; ASan catches a pointer from before.
Inst *hn_ir_resize(Module *m, Ref ref, size_t arg_count, size_t literal_count);
// The same for the references alone, which it returns.
Ref *hn_ir_resize_args(Module *m, Ref ref, size_t arg_count);

static inline void ir_drop_use(const Module *m, Ref value) {
    Inst *inst = ir_at(m, value);
    inst->uses -= inst->uses != 0;
}

static inline void ir_set_arg(const Module *m, Inst *inst, unsigned position, Ref value) {
    inst->flags &= ~(uint32_t)FLAG_SETTLED;
    ir_drop_use(m, inst->args[position]);
    ir_at(m, value)->uses++;
    inst->args[position] = value;
}

static inline void ir_set_cursor(Module *m, Ref before) {
    m->cursor = before;
    m->place = ir_at(m, before)->place;
}

// Both take the run of instructions from `first` to `last`.
static inline void ir_link_before(Module *m, Ref position, Ref first, Ref last) {
    Ref before = ir_prev(m, position);
    ir_at(m, before)->next = first;
    ir_at(m, first)->prev = before;
    ir_at(m, last)->next = position;
    ir_at(m, position)->prev = last;
}

// Puts an instruction that is in no list at the cursor.
static inline void ir_insert(Module *m, Ref ref) {
    ir_link_before(m, m->cursor, ref, ref);
}

static inline void ir_unlink(Module *m, Ref first, Ref last) {
    Ref before = ir_prev(m, first);
    Ref after = ir_next(m, last);
    ir_at(m, before)->next = after;
    ir_at(m, after)->prev = before;
}

static inline void ir_move_before(Module *m, Ref position, Ref first, Ref last) {
    ir_unlink(m, first, last);
    ir_link_before(m, position, first, last);
}

// Unlinks an instruction whose result is not needed.
static inline void ir_remove(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    for (unsigned i = 0; i < inst->arg_count; i++)
        ir_drop_use(m, inst->args[i]);
    ir_unlink(m, ref, ref);
}

// There are no use lists. A replaced instruction is unlinked and left pointing at `value`, which has its
// type; its users are mended when a walk reaches them and calls ir_resolve_args. A definition comes before
// all its uses, so one forward walk mends everything that it replaces.
void hn_ir_replace(Module *m, Ref ref, Ref value);

static inline Ref ir_resolve(const Module *m, Ref ref) {
    while (ir_op(m, ref) == OP_REPLACED)
        ref = ir_at(m, ref)->replacement;
    return ref;
}

static inline void ir_resolve_args(const Module *m, Inst *inst) {
    if (!((ir_op(m, first_arg_or_none(inst)) == OP_REPLACED) +
          (ir_op(m, second_arg_or_none(inst)) == OP_REPLACED) + (inst->arg_count > USUAL_OPERANDS)))
        return;
    for (Ref *arg = inst->args, *end = arg + inst->arg_count; arg < end; arg++) {
        if (ir_op(m, *arg) == OP_REPLACED) {
            *arg = ir_resolve(m, *arg);
            inst->flags &= ~(uint32_t)FLAG_SETTLED;
        }
    }
}

// Mends every instruction from `first` to the end of its function.
void hn_ir_resolve_from(Module *m, Ref first);

// The width of an ALU instruction's unsized types, or 0 if it has none.
unsigned hn_alu_width(const Module *m, Ref ref);
unsigned hn_width_of_sources(const Module *m, const OpInfo *info, Ref type, const Ref *sources);
// The permissions that it has unless it says otherwise.
unsigned hn_default_permissions(const Module *m, Ref ref);
// The same, by the types of its result and its first source.
unsigned hn_permissions_of_types(const Module *m, Ref result, Ref source);

#endif
