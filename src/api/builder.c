// The builder's lifetime, its cursor, and its checks of what a caller hands it.
#include "api/builder.h"

#include <stdarg.h>
#include <stdio.h>

#include "ir/grammar.h"
#include "lang/op_set.h"
#include "opt/rules/user_rules.h"

void hn_misuse(hone_builder *b, const char *format, ...) {
    char cause[sizeof(hone_message)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    hn_fail(&b->failure, HONE_ERROR_USAGE, "%s: %s", b->call, cause);
}

// A new module

typedef struct Creation {
    hone_stage stage;
    hone_options options;
    Module *m, **destination;
} Creation;

void hn_declare_for(Module *m, unsigned op, Ref function, const uint32_t *literals, size_t literal_count) {
    Ref ref = hn_ir_new(m, op, NO_REF, function != NO_REF, literal_count);
    if (function)
        ir_at(m, ref)->args[0] = function;
    memcpy(ir_literals(m, ref), literals, literal_count * sizeof *literals);
    ir_at(m, ref)->flags = FLAG_PINNED;
    hn_ir_declare(m, ref);
}

static void create_module(Failure *failure, void *context) {
    Creation *creation = context;
    hone_stage stage = creation->stage;
    if (!creation->destination)
        hn_fail(failure, HONE_ERROR_USAGE, "hone_module_create: the place for the result is NULL");
    if (stage != HONE_STAGE_VERTEX && stage != HONE_STAGE_FRAGMENT && stage != HONE_STAGE_COMPUTE)
        hn_fail(failure, HONE_ERROR_USAGE, "hone_module_create: %d is not a hone_stage", (int)stage);
    if (creation->options.size < offsetof(hone_options, user) + sizeof(void *))
        hn_fail(failure, HONE_ERROR_USAGE, "the options' size is not set; start from HONE_OPTIONS_INIT");
    hn_module_create(failure, &creation->options.allocator, &creation->m);
    Module *m = creation->m;
    m->rules = creation->options.rules;
    m->ops = rules_ops(m->rules);
    m->version = SPIRV_1_3;
    m->int_widths = m->float_widths = 32;
    hn_require_capability(m, SpvCapabilityShader);
    hn_declare_for(m, SpvOpMemoryModel, NO_REF, REFS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));

    Ref nothing = hn_ir_intern(m, SpvOpTypeVoid, NO_REF, NULL, 0, NULL, 0);
    Ref function = hn_ir_function(m, hn_ir_intern(m, SpvOpTypeFunction, NO_REF, &nothing, 1, NULL, 0));
    hn_ir_exit(m, head_end(m, function), NULL, 0);
    uint32_t entry[3] = {stage};
    memcpy(entry + 1, "main", sizeof "main");
    hn_declare_for(m, SpvOpEntryPoint, function, entry, COUNT_OF(entry));
    if (stage == HONE_STAGE_COMPUTE)
        hn_declare_for(m, SpvOpExecutionMode, function, REFS(SpvExecutionModeLocalSize, 1, 1, 1));
    else if (stage == HONE_STAGE_FRAGMENT)
        hn_declare_for(m, SpvOpExecutionMode, function, REFS(SpvExecutionModeOriginUpperLeft));
}

hone_status hone_module_create(hone_stage stage, const hone_options *options, hone_module **module,
                               hone_message *message) {
    Creation creation = {stage, HONE_OPTIONS_INIT, NULL, module};
    if (options)
        memcpy(&creation.options, options, MAX(MIN(options->size, sizeof *options), sizeof options->size));
    hone_status status = hn_try(create_module, &creation, message);
    if (status != HONE_OK)
        hn_module_destroy(creation.m);
    if (module)
        *module = status == HONE_OK ? creation.m : NULL;
    return status;
}

// Lifetime

// A builder that cannot have the module keeps none, and its error sticks.
static void take_module(hone_builder *b, Module *m) {
    if (setjmp(b->failure.unwind))
        return;
    hn_module_check_usable(&b->failure, m, true);
    b->m = m;
    m->builder_count++;
    m->is_tidy = false;
}

hone_builder *hone_builder_create(hone_module *module) {
    hone_builder *b = module ? hn_reallocate(&module->arena.allocator, NULL, sizeof *b) : NULL;
    if (!b)
        return NULL;
    *b = (hone_builder){
        .allocator = module->arena.allocator, .failure.message = &b->message, .flags = FLAG_PERMISSIONS};
    Ref entry = hone_entry_point(module, NULL);
    take_module(b, module);
    if (entry)
        hone_cursor_at_end(b, entry);
    return b;
}

// `homes` holds the arm that each instruction seen so far is in. An arm, and the END of its construct, are
// their own homes for as long as they can be jumped to.
static bool is_open(const Ref *homes, Ref label) {
    return label && homes[label] == label;
}

static Ref visible_operand(hone_builder *b, const Ref *homes, Ref user, unsigned index) {
    const Module *m = b->m;
    Ref operand = ir_resolve(m, ir_arg(m, user, index));
    if (!is_open(homes, homes[operand]) && !ir_has(m, operand, FLAG_GLOBAL))
        hn_misuse(b, "operand %u of %s %u is %s %u, which is made later or inside another arm", index + 1,
                  hone_opcode_name(m, user), (unsigned)user, hone_opcode_name(m, operand), (unsigned)operand);
    return operand;
}

// Returns the arm that the code after `ref` is in.
static Ref follow_control(hone_builder *b, Ref *homes, Ref ref, Ref arm, unsigned *depth) {
    const Module *m = b->m;
    unsigned op = ir_op(m, ref);
    if (op_is_head(op)) {
        homes[head_end(m, ref)] = head_end(m, ref);
        if (++*depth >= MAX_NESTING)
            hn_fail(&b->failure, HONE_ERROR_LIMIT, "constructs nest past the limit of %d", MAX_NESTING);
    } else if (op == OP_EXIT && !is_open(homes, head_end(m, label_head(m, exit_target(m, ref))))) {
        hn_misuse(b, "a break or continue is outside its loop");
    } else if (op_is_label(op)) {
        if (ir_prev(m, ref) != label_head(m, ref))
            homes[arm] = NO_REF;
        *depth -= op == OP_END;
        return op == OP_ARM ? ref : homes[label_head(m, ref)];
    }
    return arm;
}

static void check_function(hone_builder *b, Ref *homes, Ref function) {
    const Module *m = b->m;
    Ref arm = NO_REF;
    unsigned depth = 1;
    homes[head_end(m, function)] = head_end(m, function);
    for (Ref ref = ir_next(m, function); ref; ref = ir_next(m, ref)) {
        Inst *inst = ir_at(m, ref);
        if (op_is_control(inst->op))
            arm = follow_control(b, homes, ref, arm, &depth);
        for (unsigned i = 0; i < inst->arg_count; i++)
            if (homes[inst->args[i]] != arm)
                inst->args[i] = visible_operand(b, homes, ref, i);
        homes[ref] = arm;
    }
}

static void finish_module(hone_builder *b) {
    BUILD_CALL(b, );
    b->call = "hone_builder_finish";
    Module *m = b->m;
    Ref *homes = ARENA_NEW(&m->scratch, Ref, m->inst_count);
    for (uint32_t i = 0; i < m->functions.count; i++)
        check_function(b, homes, m->functions.items[i]);
    // A finished module may be kept for long, so it gives back the room that it had to grow in.
    hn_ir_shrink(m);
}

hone_status hone_builder_finish(hone_builder *b, hone_message *message) {
    if (!b) {
        if (message)
            *message = (hone_message){"hone_builder_create had no memory, or no module"};
        return HONE_ERROR_OUT_OF_MEMORY;
    }
    finish_module(b);
    hone_status status = b->failure.status;
    if (message)
        *message = b->message;
    if (b->m) {
        b->m->builder_count--;
        b->m->is_spoilt |= status != HONE_OK;
        hn_arena_free(&b->m->scratch);
    }
    hone_allocator allocator = b->allocator;
    hn_reallocate(&allocator, b, 0);
    return status;
}

void hone_set_flags(hone_builder *b, uint32_t flags) {
    BUILD_CALL(b, );
    if (flags >= HONE_NON_UNIFORM * 2)
        hn_misuse(b, "0x%x holds flags that this release does not know", (unsigned)flags);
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
    if (!ir_type(m, ref) || ir_op(m, ref) == SpvOpFunction)
        hn_misuse(b, "%s is not a value of this module", what);
    return ref;
}

Ref hn_checked_number(hone_builder *b, Ref value, const char *what) {
    Ref ref = hn_checked_value(b, value, what);
    if (!ir_shape(b->m, ref).bits)
        hn_misuse(b, "%s is an %s, not a scalar or vector", what, hn_type_text(b, ir_type(b->m, ref)));
    return ref;
}

Ref hn_checked_type(hone_builder *b, Ref type, const char *what) {
    unsigned op = is_instruction(b->m, type) ? ir_op(b->m, type) : SpvOpNop;
    if ((op < SpvOpTypeBool || op > SpvOpTypeMatrix) && op != SpvOpTypeArray && op != SpvOpTypeStruct)
        hn_misuse(b, "%s is not a type of this module that a value can have", what);
    return type;
}

Ref hn_checked_as(hone_builder *b, Ref value, Ref type, const char *what) {
    Ref ref = hn_checked_value(b, value, what);
    Shape from = ir_shape(b->m, ref), to = type_shape(b->m, type);
    bool differs_in_sign = from.bits > 1 && from.bits == to.bits && from.components == to.components &&
                           from.base != BASE_FLOAT && to.base != BASE_FLOAT;
    if (ir_type(b->m, ref) != type && !differs_in_sign)
        hn_misuse(b, "%s is %s, not %s", what, hn_type_text(b, ir_type(b->m, ref)), hn_type_text(b, type));
    return hn_ir_coerce(b->m, ref, type);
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

Ref hn_builder_entry(hone_builder *b) {
    const Module *m = b->m;
    Ref function = hn_builder_function(b), entry = NO_REF;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        if (ir_op(m, ref) == SpvOpEntryPoint && ir_arg(m, ref, 0) == function)
            entry = entry ? NO_REF : ref;
    }
    if (!entry)
        hn_misuse(b, "the cursor's function must be that of one entry point");
    return entry;
}

static Ref checked_place(hone_builder *b, Ref inst) {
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
    if (ir_op(m, checked_place(b, arm)) == OP_ARM)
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
    move_cursor(b, checked_place(b, inst));
}

void hone_cursor_after(hone_builder *b, hone_value inst) {
    BUILD_CALL(b, );
    const Module *m = b->m;
    move_cursor(b, ir_next(m, op_is_head(ir_op(m, checked_place(b, inst))) ? head_end(m, inst) : inst));
}

void hone_cursor_at_start(hone_builder *b, hone_value arm) {
    BUILD_CALL(b, );
    move_cursor(b, ir_next(b->m, checked_arm(b, arm)));
}

void hone_cursor_at_end(hone_builder *b, hone_value arm) {
    BUILD_CALL(b, );
    move_cursor(b, arm_terminator(b->m, checked_arm(b, arm)));
}

void hone_replace(hone_builder *b, hone_value inst, hone_value value) {
    BUILD_CALL(b, );
    Module *m = b->m;
    const Inst *old = ir_at(m, checked_place(b, inst));
    if (op_is_control(old->op) || old->op == SpvOpVariable || inst_is_terminator(m, old))
        hn_misuse(b, "%s cannot be replaced", hone_opcode_name(m, inst));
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
}
