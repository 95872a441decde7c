// Front ends keep every source variable in memory, and half of all they write is loads and stores of those.
// So when the module is to be optimised, the reader follows what each simple variable holds, and gives a load
// that value rather than make an instruction. A variable that is then never read goes, with its stores.
//
//     Store %v, %a
//     %x = Load %v
//     %y = fmul %x, %x      =>     %y = fmul %a, %a
//
// This makes no phi. Where a value would need one, the load is made after all, and `promote` sees to it.
//
// What a variable holds is known while the scope of its last access is open. There is one exception: inside a
// loop or a case that was entered after that access, a store that the reader has not yet come to may run
// first. There the value is known only if it came from the variable's only store.
#ifndef HONE_SPIRV_READ_LOCALS_H
#define HONE_SPIRV_READ_LOCALS_H

#include "spirv/reader.h"

static inline void mention(Reader *r, const Id *variable, Ref inst) {
    VECTOR_PUSH(&r->m->scratch, r->mentions, (Mention){inst, variable});
}

static inline void hold(Reader *r, Id *variable, Ref value, bool is_stored) {
    variable->held = value;
    variable->held_scope = r->scope;
    variable->is_final = is_stored && variable->store_count == 1;
}

// NO_REF if it is not known here.
static inline Ref held_by(const Reader *r, const Id *variable) {
    bool is_current = variable->held_scope >= r->reentered_scope || variable->is_final;
    return is_current && r->scope_is_open.items[variable->held_scope] ? variable->held : NO_REF;
}

static inline void follow_if_simple(Reader *r, Id *id) {
    const Inst *variable = ir_at(r->m, id->ref);
    if (!r->follows_locals || id->is_exposed || id->base ||
        variable->flags & (FLAG_VOLATILE | FLAG_NON_UNIFORM) ||
        !type_is_plain(r->m, type_pointee(r->m, variable->type)) || variable_initializer(variable) ||
        type_is_pointer(r->m, type_pointee(r->m, variable->type)))
        return;
    id->is_followed = true;
    mention(r, id, id->ref);
}

// Once the function is read.
static inline void drop_unread_locals(Reader *r) {
    Module *m = r->m;
    const Mention *mentions = r->mentions.items;
    for (uint32_t i = 0; i < r->mentions.count; i++)
        if (op_is_chain(ir_op(m, mentions[i].inst)) && !ir_uses(m, mentions[i].inst))
            ir_remove(m, mentions[i].inst);
    for (uint32_t i = 0; i < r->mentions.count; i++) {
        const Inst *inst = ir_at(m, mentions[i].inst);
        if (op_is_chain(inst->op) ||
            ir_uses(m, mentions[i].variable->ref) != mentions[i].variable->stores_made)
            continue;
        if (inst->op == SpvOpStore)
            ir_drop_use(m, store_value(inst));
        ir_unlink(m, mentions[i].inst, mentions[i].inst);
    }
    r->mentions.count = 0;
}

#endif
