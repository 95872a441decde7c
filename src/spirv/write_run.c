// Most code is runs of arithmetic, loads, stores and swizzles that have no name, decoration or source line of
// their own. All of these are written the same way: type, id, operands, literals. This does so with the
// writer's state in registers and next to no branches, and stops at the first instruction that needs more.
#include "ir/family.h"
#include "spirv/writer.h"

enum {
    SIMPLE_FAMILIES = 1 << FAMILY_LOAD | 1 << FAMILY_STORE | 1 << FAMILY_CHAIN | 1 << FAMILY_EXTRACT |
                      1 << FAMILY_INSERT | 1 << FAMILY_CONSTRUCT | 1 << FAMILY_SHUFFLE | 1 << FAMILY_BITCAST,
    MOST_OPERANDS = 16,
    MOST_WORDS = WORD_EXT_OPERANDS + MOST_OPERANDS,
};

typedef struct Ids {
    uint32_t *of;
    uint32_t bound;
    Ref *unvisited;
} Ids;

// As id_of, for a declaration or a value that has been written. It sets the entry after the unvisited ones.
static inline uint32_t operand_id(Ids *ids, Ref ref) {
    uint32_t is_new = !ids->of[ref];
    uint32_t id = ids->of[ref] |= ids->bound & -is_new;
    *ids->unvisited = ref;
    ids->unvisited += is_new;
    ids->bound += is_new;
    return id;
}

// NO_FORM unless the instruction is written as it stands.
static inline unsigned simple_form(const Writer *w, const Inst *inst) {
    const Module *m = w->m;
    if (!op_is_among(inst->op, SIMPLE_FAMILIES | 1 << FAMILY_ALU))
        return NO_FORM;
    Ref right_type = ir_type(m, second_arg_or_none(inst) ? right_source(inst) : first_arg_or_none(inst));
    if (!op_is_alu(inst->op)) {
        // An image may have to be made again in the block that uses it.
        bool is_ordinary = ir_has(m, inst->type ? inst->type : right_type, FLAG_PLAIN);
        return is_ordinary || op_is_chain(inst->op) ? inst->op : NO_FORM;
    }
    if (!alu_is_plainly_native(inst) || w->has_fast_math)
        return NO_FORM;
    const NativeForms *forms = &hn_native_forms[inst->op - OP_FIRST_ALU];
    if (forms->boolean && type_shape(m, right_type).bits == 1)
        return forms->boolean;
    return inst->op == OP_ALU(ALU_FMUL) && right_type != inst->type ? SpvOpVectorTimesScalar : forms->plain;
}

Ref hn_write_run(Writer *w, Ref ref) {
    const Module *m = w->m;
    Ids ids = {w->ids, w->bound, w->unvisited.items + w->unvisited.count};
    uint32_t *out = w->out->items + w->out->count;
    const uint32_t *end = w->out->items + w->out->capacity;
    uint32_t place = w->place;
    for (const Inst *inst = ir_at(m, ref); end - out > MOST_WORDS; inst = ir_at(m, ref = inst->next)) {
        unsigned form = simple_form(w, inst);
        unsigned count = (unsigned)inst->arg_count + inst->literal_count;
        unsigned is_special = (inst->flags & (FLAG_RELAXED | FLAG_NON_UNIFORM | FLAG_PRECISE | FLAG_PINNED)) |
                              (inst->place ^ place) | ir_annotations(m, ref) | (count > MOST_OPERANDS) |
                              ids.of[ref];
        if (!form || is_special)
            break;
        uint32_t *start = out++;
        if (inst->type) {
            *out++ = operand_id(&ids, inst->type);
            *out++ = ids.of[ref] = ids.bound++;
        }
        if (form & GLSL_FORM) {
            *out++ = operand_id(&ids, w->glsl);
            *out++ = form - GLSL_FORM;
            form = SpvOpExtInst;
        }
        unsigned arg_count = inst->arg_count;
        for (unsigned i = 0; i < count; i++)
            *out++ = i < arg_count ? operand_id(&ids, inst->args[i]) : inst->args[i];
        *start = (uint32_t)(out - start) << SpvWordCountShift | form;
    }
    w->out->count = (uint32_t)(out - w->out->items);
    w->unvisited.count = (uint32_t)(ids.unvisited - w->unvisited.items);
    w->bound = ids.bound;
    return ref;
}
