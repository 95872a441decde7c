// Splits a local struct, array or matrix into a variable for each member, where that lets `promote` go
// further. It goes one level down, and is run again while it makes progress.
//
//     %v = Variable {f32, f32[8]}              %v1 = Variable f32[8]
//     %p = AccessChain %v, 1, %i        =>     %p = AccessChain %v1, %i
#include "ir/debug.h"
#include "opt/memory/memory.h"

enum { MAX_MEMBERS = 1024, MAX_MEMBERS_IF_COPIED = 64 };

typedef struct Splitter {
    Module *m;
    Ref function;
    Survey *survey;
    Ref **parts; // by local: NULL, or its members' variables, made as they are needed
} Splitter;

static bool is_worth_splitting(const Module *m, const Local *local) {
    const Inst *variable = ir_at(m, local->variable);
    Ref type = type_pointee(m, variable->type);
    uint32_t length = ir_op(m, type) == SpvOpTypeVector ? 0 : hn_type_length(m, type);
    if (local->escapes || local->has_varying_first_index || !length ||
        length > (local->has_whole_access ? MAX_MEMBERS_IF_COPIED : MAX_MEMBERS))
        return false;
    if (variable_initializer(variable) && !op_is_constant(ir_op(m, variable_initializer(variable))))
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
        type = type_element(m, type);
    if (ir_op(m, type) == SpvOpTypePointer &&
        type_storage_class(m, type) == SpvStorageClassPhysicalStorageBuffer)
        hn_decorate(m, variable, NO_MEMBER, SpvDecorationAliasedPointer, NULL, 0);
}

static void declare_parts(const Splitter *s, Ref declare) {
    Module *m = s->m;
    Ref whole = note_subject(ir_at(m, declare));
    const Ref *parts = s->parts[s->survey->index.of[whole]];
    ir_set_cursor(m, declare);
    for (uint32_t i = 0; parts && i < hn_type_length(m, ir_pointee(m, whole)); i++) {
        if (!parts[i])
            continue;
        const Inst *model = ir_at(m, declare);
        Ref note =
            hn_ir_emit_with(m, model->op, model->type, model->args, model->arg_count, REFS(DEBUG_DECLARE));
        ir_at(m, note)->args[NOTE_SUBJECT] = parts[i];
        hn_debug_add_index(m, note, i);
    }
}

static Ref part_of(Splitter *s, const Local *local, uint32_t index) {
    Module *m = s->m;
    Ref *part = &s->parts[local - s->survey->locals][index];
    if (*part)
        return *part;
    const Inst *whole = ir_at(m, local->variable);
    Ref type = hn_type_member(m, type_pointee(m, whole->type), index);
    *part = hn_ir_local(m, s->function, type);
    ir_at(m, *part)->flags = whole->flags & FLAG_RELAXED;
    allow_aliasing(m, *part, type);
    if (variable_initializer(whole)) {
        Ref initial = constant_member(m, variable_initializer(whole), index);
        hn_ir_resize_args(m, *part, 1)[VARIABLE_INITIALIZER] = initial;
    }
    s->survey->index.of[*part] = s->survey->count;
    return *part;
}

static void split_chain(Splitter *s, const Local *local, Ref chain) {
    Module *m = s->m;
    Ref part = part_of(s, local, (uint32_t)const_bits(m, chain_first_index(ir_at(m, chain))));
    if (chain_depth(ir_at(m, chain)) > 1) {
        hn_rebase_chain(m, ir_at(m, chain), part, 1);
    } else {
        ir_at(m, chain)->flags = 0;
        hn_ir_replace(m, chain, part);
    }
}

static void split_access(Splitter *s, const Local *local, Ref ref) {
    Module *m = s->m;
    const Inst *access = ir_at(m, ref);
    Ref type = ir_pointee(m, local->variable);
    uint32_t length = hn_type_length(m, type);
    Ref members[MAX_MEMBERS_IF_COPIED];
    ir_set_cursor(m, ref);
    for (uint32_t i = 0; i < length; i++) {
        Ref part = part_of(s, local, i);
        if (access->op == SpvOpLoad)
            members[i] = hn_ir_load(m, part);
        else
            hn_ir_store(m, part, hn_ir_extract(m, store_value(access), i));
    }
    if (access->op == SpvOpLoad)
        hn_ir_replace(m, ref, hn_ir_emit(m, SpvOpCompositeConstruct, type, members, length));
    else
        ir_remove(m, ref);
}

bool hn_split_locals(Module *m, Ref function, Survey *survey) {
    Splitter s = {.m = m, .function = function, .survey = survey};
    // The extra entry is for the parts themselves.
    s.parts = ARENA_NEW(&m->scratch, Ref *, survey->count + 1);
    bool splits_any = false;
    for (uint32_t i = 0; i < survey->count; i++) {
        const Local *local = &survey->locals[i];
        if (is_worth_splitting(m, local)) {
            s.parts[i] = ARENA_NEW(&m->scratch, Ref, hn_type_length(m, ir_pointee(m, local->variable)));
            splits_any = true;
        }
    }
    if (!splits_any)
        return false;
    Words declares = {0};
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        if (inst->op == OP_DEBUG_DECLARE && is_local_variable(m, note_subject(inst)))
            VECTOR_PUSH(&m->scratch, declares, ref);
        bool is_access = op_is_access(inst->op);
        if (!is_local_variable(m, pointer_operand(inst)))
            continue;
        uint32_t index = survey->index.of[pointer_operand(inst)];
        if (s.parts[index] && is_access)
            split_access(&s, &survey->locals[index], ref);
        else if (s.parts[index])
            split_chain(&s, &survey->locals[index], ref);
    }
    for (uint32_t i = 0; i < declares.count; i++)
        declare_parts(&s, declares.items[i]);
    return true;
}
