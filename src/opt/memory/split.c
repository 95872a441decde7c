// Splits a local struct, array or matrix into a variable for each member, where that lets `promote` go
// further. It goes one level down, and is run again while it makes progress.
#include "ir/debug.h"
#include "opt/analysis/locals.h"

enum { MAX_MEMBERS = 1024, MAX_MEMBERS_IF_COPIED = 64 };

typedef struct Splitter {
    Module *m;
    Ref function;
    Survey survey;
    Ref **parts; // by local: NULL, or its members' variables, made as they are needed
} Splitter;

static bool is_worth_splitting(const Module *m, const Local *local) {
    const Inst *variable = ir_at(m, local->variable);
    Ref type = type_pointee(m, variable->type);
    uint32_t length = ir_op(m, type) == SpvOpTypeVector ? 0 : hn_type_length(m, type);
    if (local->escapes || local->has_varying_first_index || !length ||
        length > (local->has_whole_access ? MAX_MEMBERS_IF_COPIED : MAX_MEMBERS))
        return false;
    if (variable->arg_count && !op_is_constant(ir_op(m, variable->args[0])))
        return false;
    return local->has_partial_store || local->has_varying_index ||
           (local->has_chains && !type_is_plain(m, type));
}

static Ref constant_member(Module *m, Ref constant, uint32_t index) {
    if (ir_op(m, constant) == SpvOpConstantComposite)
        return ir_arg(m, constant, index);
    return hn_const_null(m, hn_type_member(m, ir_type(m, constant), index));
}

// A variable that holds addresses has to say whether they may alias.
static void allow_aliasing(Module *m, Ref variable, Ref type) {
    while (ir_op(m, type) == SpvOpTypeArray)
        type = ir_arg(m, type, 0);
    if (ir_op(m, type) == SpvOpTypePointer &&
        type_storage_class(m, type) == SpvStorageClassPhysicalStorageBuffer)
        hn_annotate(
            m, variable,
            (const uint32_t[]){3 << SpvWordCountShift | SpvOpDecorate, 0, SpvDecorationAliasedPointer});
}

static void declare_parts(const Splitter *s, Ref declare) {
    Module *m = s->m;
    Ref whole = ir_arg(m, declare, NOTE_SUBJECT);
    const Ref *parts = s->parts[m->slots[whole].a];
    m->cursor = declare;
    for (uint32_t i = 0; parts && i < hn_type_length(m, type_pointee(m, ir_type(m, whole))); i++) {
        if (!parts[i])
            continue;
        hn_ir_clone(m, declare, declare);
        hn_ir_forget_copies(m, declare, declare);
        ir_at(m, ir_prev(m, declare))->args[NOTE_SUBJECT] = parts[i];
        hn_debug_add_index(m, ir_prev(m, declare), i);
    }
}

static Ref part_of(Splitter *s, const Local *local, uint32_t index) {
    Module *m = s->m;
    Ref *part = &s->parts[local - s->survey.locals][index];
    if (*part)
        return *part;
    const Inst whole = *ir_at(m, local->variable);
    Ref type = hn_type_member(m, type_pointee(m, whole.type), index);
    *part = hn_ir_local(m, s->function, type);
    ir_at(m, *part)->flags = whole.flags & FLAG_RELAXED;
    allow_aliasing(m, *part, type);
    if (whole.arg_count) {
        Ref initial = constant_member(m, whole.args[0], index);
        hn_ir_resize_args(m, *part, 1)[0] = initial;
    }
    m->slots[*part].a = s->survey.count;
    return *part;
}

static void split_chain(Splitter *s, const Local *local, Ref chain) {
    Module *m = s->m;
    Ref part = part_of(s, local, (uint32_t)const_bits(m, ir_arg(m, chain, 1)));
    if (ir_at(m, chain)->arg_count > 2) {
        hn_rebase_chain(m, chain, part, 1);
    } else {
        ir_at(m, chain)->flags = 0;
        hn_ir_replace(m, chain, part);
    }
}

static void split_access(Splitter *s, const Local *local, Ref ref) {
    Module *m = s->m;
    const Inst access = *ir_at(m, ref);
    Ref type = type_pointee(m, ir_type(m, local->variable));
    uint32_t length = hn_type_length(m, type);
    Ref members[MAX_MEMBERS_IF_COPIED];
    ir_set_cursor(m, ref);
    for (uint32_t i = 0; i < length; i++) {
        Ref part = part_of(s, local, i);
        if (access.op == SpvOpLoad)
            members[i] = hn_ir_emit(m, SpvOpLoad, hn_type_member(m, type, i), &part, 1);
        else
            hn_ir_emit(m, SpvOpStore, NO_REF, REFS(part, hn_ir_extract(m, access.args[1], i)));
    }
    if (access.op == SpvOpLoad)
        hn_ir_replace(m, ref, hn_ir_emit(m, SpvOpCompositeConstruct, type, members, length));
    else
        ir_remove(m, ref);
}

bool hn_split_locals(Module *m, Ref function, const Survey *survey) {
    Splitter s = {.m = m, .function = function, .survey = *survey};
    // The extra entry is for the parts themselves.
    s.parts = ARENA_NEW(&m->scratch, Ref *, s.survey.count + 1);
    bool splits_any = false;
    for (uint32_t i = 0; i < s.survey.count; i++) {
        const Local *local = &s.survey.locals[i];
        if (is_worth_splitting(m, local)) {
            s.parts[i] =
                ARENA_NEW(&m->scratch, Ref, hn_type_length(m, type_pointee(m, ir_type(m, local->variable))));
            splits_any = true;
        }
    }
    if (!splits_any)
        return false;
    Words declares = {0};
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        if (inst->op == OP_DEBUG_DECLARE && is_local_variable(m, inst->args[NOTE_SUBJECT]))
            VECTOR_PUSH(&m->scratch, declares, ref);
        bool is_access = inst->op == SpvOpLoad || inst->op == SpvOpStore;
        if ((!is_access && !op_is_chain(inst->op)) || !is_local_variable(m, inst->args[0]))
            continue;
        uint32_t index = m->slots[inst->args[0]].a;
        if (s.parts[index] && is_access)
            split_access(&s, &s.survey.locals[index], ref);
        else if (s.parts[index])
            split_chain(&s, &s.survey.locals[index], ref);
    }
    for (uint32_t i = 0; i < declares.count; i++)
        declare_parts(&s, declares.items[i]);
    return true;
}
