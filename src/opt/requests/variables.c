// What several requests need to do with a module's global variables.
#include "base/text.h"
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
