// The builder's start, its cursor, and its checks of what a caller hands it.
#include "api/builder/builder.h"

#include <stdarg.h>
#include <stdio.h>

#include "ir/grammar.h"
#include "lang/op_set.h"

void hn_misuse(hone_builder *b, const char *format, ...) {
    char cause[sizeof(hone_message)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    hn_fail(&b->failure, HONE_ERROR_USAGE, "%s: %s", b->call, cause);
}

// A builder that cannot have the module keeps none, and its error sticks.
static void take_module(hone_builder *b, Module *m) {
    if (setjmp(b->failure.unwind))
        return;
    hn_module_check_usable(&b->failure, m, !m->has_left_ssa);
    b->m = m;
    m->builder_count++;
    m->is_tidy = false;
}

static void go_to_first_entry(hone_builder *b) {
    const Module *m = b->m;
    unsigned entry_count = 0;
    FOR_EACH_ENTRY_POINT(m, ref) {
        b->sole_entry = entry_count++ ? NO_REF : ref;
        if (b->sole_entry) {
            b->function = entry_point_function(ir_at(m, ref));
            b->cursor = arm_terminator(m, first_arm(m, b->function));
        }
    }
}

hone_builder *hone_builder_create(hone_module *module) {
    hone_builder *b = module ? hn_reallocate(&module->arena.allocator, NULL, sizeof *b) : NULL;
    if (!b)
        return NULL;
    *b = (hone_builder){.failure.message = &b->message,
                        .flags = FLAG_PERMISSIONS,
                        .arena = {.failure = &b->failure, .allocator = module->arena.allocator}};
    take_module(b, module);
    if (b->m)
        go_to_first_entry(b);
    b->has_memory_model = hn_has_capability(module, SpvCapabilityVulkanMemoryModel);
    return b;
}

void hone_set_flags(hone_builder *b, uint32_t flags) {
    BUILD_CALL(b, );
    if (flags >= HONE_NON_UNIFORM * 2)
        hn_misuse(b, "0x%x holds flags that this release does not know", (unsigned)flags);
    if (flags & HONE_NON_UNIFORM)
        hn_builder_require(b, SpvCapabilityShaderNonUniform);
    if (flags != b->flags)
        memset(b->precedents, 0, sizeof b->precedents);
    b->flags = flags;
}

// Arguments

const char *hn_type_text(hone_builder *b, Ref type) {
    Shape shape = type_shape(b->m, type);
    if (!shape.bits)
        return hone_opcode_name(b->m, type);
    return hn_op_type_text(&b->m->scratch,
                           (OpType){shape.base, shape.bits, shape.components > 1 ? shape.components : 0});
}

Ref hn_checked_value(hone_builder *b, Ref value, const char *what) {
    const Module *m = b->m;
    Ref ref = is_instruction(m, value) ? ir_resolve(m, value) : NO_REF;
    if (!ir_type(m, ref) || ir_op(m, ir_type(m, ref)) == SpvOpTypeVoid || ir_op(m, ref) == SpvOpFunction)
        hn_misuse(b, "%s is not a value of this module", what);
    return ref;
}

Ref hn_checked_number(hone_builder *b, Ref value, const char *what) {
    Ref ref = hn_checked_value(b, value, what);
    if (!ir_shape(b->m, ref).bits)
        hn_misuse(b, "%s is an %s, not a scalar or vector", what, hn_type_text(b, ir_type(b->m, ref)));
    return ref;
}

Ref hn_checked_pointer(hone_builder *b, Ref value, const char *what) {
    Ref ref = hn_checked_value(b, value, what), type = ir_type(b->m, ref);
    if (!type_is_pointer(b->m, type))
        hn_misuse(b, "%s is %s, not a pointer", what, hn_type_text(b, type));
    return ref;
}

Ref hn_checked_as(hone_builder *b, Ref value, Ref type, const char *what) {
    Ref ref = hn_checked_value(b, value, what), given = ir_type(b->m, ref);
    if (given == type)
        return ref;
    Shape from = type_shape(b->m, given), to = type_shape(b->m, type);
    if (shape_is_integer(from) && shape_is_integer(to) && from.bits == to.bits &&
        from.components == to.components)
        return hn_ir_coerce(b->m, ref, hn_checked_type(b, type, what));
    Ref changed = hn_change_layout(b, ref, type);
    if (!changed)
        hn_misuse(b, "%s is %s, not %s%s", what, hn_type_text(b, given),
                  !from.bits && ir_op(b->m, given) == ir_op(b->m, type) ? "the right " : "",
                  hn_type_text(b, type));
    return changed;
}

void hn_check_array(hone_builder *b, const void *items, size_t count, size_t most, const char *what) {
    if (count && !items)
        hn_misuse(b, "the %s are NULL", what);
    if (count > most)
        hn_misuse(b, "there can be at most %u %s", (unsigned)most, what);
}

// The cursor

Ref hn_builder_function(hone_builder *b) {
    const Module *m = builder_emitter(b);
    for (Ref ref = b->cursor; !b->function;
         ref = ir_op(m, ref) == OP_ARM ? label_head(m, ref) : ir_prev(m, ref))
        if (ir_op(m, ref) == SpvOpFunction)
            b->function = ref;
    return b->function;
}

Ref hn_checked_place(hone_builder *b, Ref inst) {
    const Module *m = b->m;
    if (!is_instruction(m, inst) || ir_has(m, inst, FLAG_GLOBAL) || ir_op(m, inst) == OP_REPLACED ||
        ir_next(m, ir_prev(m, inst)) != inst)
        hn_misuse(b, "%u is not an instruction in a function", (unsigned)inst);
    return inst;
}

static Ref checked_arm(hone_builder *b, Ref arm) {
    const Module *m = b->m;
    if (is_instruction(m, arm) && ir_op(m, arm) == SpvOpFunction)
        return ir_next(m, arm);
    if (ir_op(m, hn_checked_place(b, arm)) == OP_ARM)
        return arm;
    if (!op_is_head(ir_op(m, arm)))
        hn_misuse(b, "%s %u is not an arm or a head", hone_opcode_name(m, arm), (unsigned)arm);
    return ir_next(m, arm);
}

// Code cannot come before phis and variables.
static void move_cursor(hone_builder *b, Ref position) {
    const Module *m = b->m;
    while (ir_op(m, position) == OP_PHI || ir_op(m, position) == SpvOpVariable)
        position = ir_next(m, position);
    if (!position || op_is_label(ir_op(m, position)))
        hn_misuse(b, "nothing can stand after a terminator or between arms");
    b->cursor = position;
    b->function = m->functions.count == 1 ? m->functions.items[0] : NO_REF;
}

void hone_cursor_before(hone_builder *b, hone_value inst) {
    BUILD_CALL(b, );
    move_cursor(b, hn_checked_place(b, inst));
}

void hone_cursor_after(hone_builder *b, hone_value inst) {
    BUILD_CALL(b, );
    const Module *m = b->m;
    move_cursor(b, ir_next(m, op_is_head(ir_op(m, hn_checked_place(b, inst))) ? head_end(m, inst) : inst));
}

void hone_cursor_at_start(hone_builder *b, hone_value arm) {
    BUILD_CALL(b, );
    move_cursor(b, ir_next(b->m, checked_arm(b, arm)));
}

void hone_cursor_at_end(hone_builder *b, hone_value arm) {
    BUILD_CALL(b, );
    move_cursor(b, arm_terminator(b->m, checked_arm(b, arm)));
}

static Ref checked_code(hone_builder *b, Ref ref, const char *verb) {
    const Inst *inst = ir_at(b->m, hn_checked_place(b, ref));
    if (op_is_control(inst->op) || inst->op == SpvOpVariable || inst_is_terminator(b->m, inst))
        hn_misuse(b, "%s cannot be %s", hone_opcode_name(b->m, ref), verb);
    return ref;
}

void hone_move(hone_builder *b, hone_value inst) {
    BUILD_CALL(b, );
    Module *m = builder_emitter(b);
    b->has_calls |= ir_op(m, checked_code(b, inst, "moved")) == SpvOpFunctionCall;
    if (b->cursor == inst)
        b->cursor = ir_next(m, inst);
    ir_move_before(m, b->cursor, inst, inst);
}

void hone_replace(hone_builder *b, hone_value inst, hone_value value) {
    BUILD_CALL(b, );
    Module *m = b->m;
    if (ir_op(m, hn_checked_place(b, inst)) == OP_PHI) {
        hn_builder_replace_phi(b, inst, value);
        return;
    }
    const Inst *old = ir_at(m, checked_code(b, inst, "replaced"));
    Ref replacement = NO_REF;
    if (value || (old->type && ir_op(m, old->type) != SpvOpTypeVoid)) {
        if (!old->type)
            hn_misuse(b, "%s has no result, so the value must be 0", hone_opcode_name(m, inst));
        if (hn_checked_value(b, value, "the value") == inst)
            hn_misuse(b, "an instruction cannot replace itself");
        ir_set_cursor(m, ir_next(m, inst));
        replacement = hn_checked_as(b, value, old->type, "the value");
    }
    if (b->cursor == inst)
        b->cursor = ir_next(m, inst);
    hn_ir_replace(m, inst, replacement);
    builder_note_edit(b, inst);
}
