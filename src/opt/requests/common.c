// What several requests need: messages that name the source, changes to global variables, and ways to follow
// a value back to the memory or the loops that it came from.
#include "base/text.h"
#include "ir/debug.h"
#include "ir/interface.h"
#include "opt/requests/requests.h"

const char *hn_variable_label(Module *m, Ref variable) {
    Text label = {.arena = &m->scratch};
    const char *name = hn_find_name(m, variable);
    if (name && *name)
        hn_text_printf(&label, "`%.100s`", name);
    else if (ir_is_decorated(m, variable, SpvDecorationBinding))
        hn_text_printf(&label, "the variable at set %u, binding %u",
                       hn_decoration_value(m, variable, NO_MEMBER, SpvDecorationDescriptorSet, 0),
                       hn_decoration_value(m, variable, NO_MEMBER, SpvDecorationBinding, 0));
    else
        text_puts(&label, "a variable with no name");
    return text_string(&label);
}

// A DebugLine, and the DebugSource that it names.
OPERAND(debug_line_source, DEBUG_LINE_SOURCE, EXT_INST_OPERANDS);
OPERAND(debug_line_start, DEBUG_LINE_START, EXT_INST_OPERANDS + 1);
OPERAND(debug_source_file, DEBUG_SOURCE_FILE, EXT_INST_OPERANDS);

_Noreturn void hn_refuse(Module *m, Ref culprit, const char *subject, const char *complaint) {
    Place place = m->places.items[ir_at(m, culprit)->place];
    const Inst *marker = ir_at(m, place.line ? place.line : place.debug_line);
    Ref file = place.line ? line_file(marker) : NO_REF;
    uint32_t line = place.line ? line_number(marker) : 0;
    if (!place.line && marker->arg_count > DEBUG_LINE_START &&
        is_scalar_constant(m, debug_line_start(marker))) {
        const Inst *source = ir_at(m, debug_line_source(marker));
        file = source->arg_count > DEBUG_SOURCE_FILE ? debug_source_file(source) : NO_REF;
        line = (uint32_t)const_bits(m, debug_line_start(marker));
    }
    if (ir_op(m, file) == SpvOpString)
        hn_fail(m->arena.failure, HONE_ERROR_INVALID, "%.150s:%u: %s %s", ir_string(m, file), line, subject,
                complaint);
    hn_fail(m->arena.failure, HONE_ERROR_INVALID, "%s %s", subject, complaint);
}

Ref hn_add_global_variable(Module *m, uint32_t storage_class, Ref type) {
    Ref variable = hn_ir_new(m, SpvOpVariable, hn_type_pointer(m, storage_class, type), 0, 1);
    ir_literals(m, variable)[VARIABLE_STORAGE_CLASS] = storage_class;
    hn_ir_declare(m, variable);
    return variable;
}

void hn_retype_variable(Module *m, Ref variable, Ref type) {
    Ref pointer = hn_type_pointer(m, ir_storage_class(m, variable), type);
    ir_at(m, variable)->type = pointer;
    // Debug information may name the variable, so that moves to the end with it.
    Words moved = {0};
    bool *is_moved = ARENA_NEW(&m->scratch, bool, m->inst_count);
    is_moved[variable] = true;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        const Inst *inst = ir_at(m, ref);
        for (unsigned at = 0; inst->op != SpvOpEntryPoint && at < inst->arg_count; at++)
            is_moved[ref] |= is_moved[inst->args[at]];
        if (is_moved[ref])
            VECTOR_PUSH(&m->scratch, moved, ref);
        else
            m->globals.items[kept++] = ref;
    }
    for (uint32_t i = 0; i < moved.count; i++)
        m->globals.items[kept++] = moved.items[i];
}

static void mark_operands(const Module *m, const Inst *inst, bool *is_used) {
    if (op_is_debug(inst->op))
        return;
    for (unsigned i = 0; i < inst->arg_count; i++)
        is_used[ir_resolve(m, inst->args[i])] = true;
}

static void unlist_dropped(Module *m, Ref entry_point, const bool *is_dropped) {
    const Inst *inst = ir_at(m, entry_point);
    bool *is_kept = ARENA_RAW(&m->scratch, bool, inst->arg_count);
    for (unsigned i = 0; i < inst->arg_count; i++)
        is_kept[i] = !is_dropped[inst->args[i]];
    hn_ir_drop_args(m, entry_point, is_kept);
}

void hn_drop_unused_variables(Optimizer *o, bool (*may_go)(const Optimizer *o, Ref variable)) {
    Module *m = o->m;
    bool *is_used = ARENA_NEW(&m->scratch, bool, m->inst_count);
    bool *is_dropped = ARENA_NEW(&m->scratch, bool, m->inst_count);
    FOR_ALL_CODE (m, ref)
        mark_operands(m, ir_at(m, ref), is_used);
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        if (ir_op(m, ref) == SpvOpVariable)
            mark_operands(m, ir_at(m, ref), is_used);
        FOR_EACH_ANNOTATION(m, annotation, ref)
        for (unsigned at = annotation->first_ref; at && at < word_count_of(annotation->words); at++)
            is_used[ir_resolve(m, annotation->words[at])] = true;
    }
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        is_dropped[ref] =
            ir_op(m, ref) == SpvOpVariable && !is_used[ref] && !is_linked(m, ref) && may_go(o, ref);
    }
    FOR_ALL_CODE (m, ref)
        if (op_is_debug(ir_op(m, ref)) && is_dropped[ir_resolve(m, note_subject(ir_at(m, ref)))])
            ir_unlink(m, ref, ref);
    uint32_t count = 0;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        if (ir_op(m, ref) == SpvOpEntryPoint)
            unlist_dropped(m, ref, is_dropped);
        if (!is_dropped[ref])
            m->globals.items[count++] = ref;
    }
    m->globals.count = count;
}

Ref hn_pointer_to_loaded(Module *m, Ref value, uint32_t storage_class) {
    Words path = {0}; // innermost first
    const Inst *inst = ir_at(m, value);
    for (; inst->op == SpvOpCompositeExtract; inst = ir_at(m, extract_composite(inst)))
        for (unsigned level = inst->literal_count; level--;)
            VECTOR_PUSH(&m->scratch, path, inst_literals(inst)[level]);
    if (inst->op != SpvOpLoad || !type_is_pointer(m, ir_type(m, access_pointer(inst))) ||
        ir_storage_class(m, access_pointer(inst)) != storage_class)
        return NO_REF;
    if (!path.count)
        return access_pointer(inst);
    Words operands = {0};
    VECTOR_PUSH(&m->scratch, operands, access_pointer(inst));
    while (path.count) {
        Ref index = hn_const_uint(m, VECTOR_POP(path));
        VECTOR_PUSH(&m->scratch, operands, index);
    }
    Ref type = hn_type_pointer(m, storage_class, ir_type(m, value));
    Ref chain = hn_ir_emit(m, SpvOpAccessChain, type, operands.items, operands.count);
    ir_at(m, chain)->flags = inst->flags & FLAG_NON_UNIFORM;
    return chain;
}

Ref hn_enter_edge(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    if ((inst->op != OP_EXIT && inst->op != OP_ARM) || !inst->arg_count)
        return NO_REF;
    Ref label = inst->op == OP_EXIT ? exit_target(m, ref) : ref;
    if (ir_op(m, label_head(m, label)) == SpvOpFunction)
        return NO_REF;
    ir_set_cursor(m, inst->op == OP_EXIT ? ref : label_head(m, ref));
    return label;
}

Ref hn_phi_label(const Module *m, Ref phi) {
    while (ir_op(m, phi) == OP_PHI)
        phi = ir_prev(m, phi);
    return phi;
}

// A phi depends on what its construct tests, and on what it is first given or its arms end with.
static void push_causes_of_phi(Module *m, Words *pending, Ref head) {
    Ref test = head;
    while (ir_op(m, head) == OP_LOOP && test != head_end(m, head) && !hn_guard_exit(m, test))
        test = ir_next(m, test);
    VECTOR_PUSH(&m->scratch, *pending, test);
    FOR_EACH_ARM (m, arm, head)
        VECTOR_PUSH(&m->scratch, *pending, ir_op(m, head) == OP_LOOP ? arm : arm_terminator(m, arm));
}

bool hn_unroll_to_fix(Module *m, Ref value) {
    RefMap is_seen;
    map_take(m, &is_seen);
    Words pending = {0};
    VECTOR_PUSH(&m->scratch, pending, value);
    bool has_asked = false;
    while (pending.count) {
        Ref ref = VECTOR_POP(pending);
        const Inst *inst = ir_at(m, ref);
        if (inst->flags & FLAG_GLOBAL || map_get(&is_seen, ref))
            continue;
        map_set(&is_seen, ref, true);
        for (unsigned i = 0; i < inst->arg_count; i++)
            VECTOR_PUSH(&m->scratch, pending, inst->args[i]);
        Ref head = inst->op == OP_PHI ? label_head(m, hn_phi_label(m, ref)) : NO_REF;
        if (!op_is_head(ir_op(m, head)))
            continue;
        push_causes_of_phi(m, &pending, head);
        if (ir_op(m, head) == OP_LOOP && !ir_has(m, head, FLAG_MUST_EXPAND)) {
            ir_at(m, head)->flags |= FLAG_MUST_EXPAND;
            has_asked = true;
        }
    }
    map_give_back(m, &is_seen);
    return has_asked;
}
