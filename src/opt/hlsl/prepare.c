// Gets a module into a state in which the ordinary passes can work on handles, and out of it again.
//
// DXC gives every parameter the Function storage class, whatever is passed, and may pass a struct with a
// layout for the same struct without. So once calls are inlined, the types are worked out afresh from the
// variables.
//
//     %p = AccessChain ptr Function %shared, %i     =>     %p = AccessChain ptr Workgroup %shared, %i
//
// An instruction that needs a pointer to an image or an input would keep a local copy of it in memory. It is
// given the loaded value for now, and gets a pointer back when the copy is gone.
#include "ir/debug.h"
#include "opt/analysis/pointers.h"
#include "opt/hlsl/hlsl.h"

static bool is_local_class(uint32_t storage_class) {
    return storage_class == SpvStorageClassFunction || storage_class == SpvStorageClassPrivate;
}

static bool is_legal_argument(const Module *m, Ref argument, Ref parameter_type) {
    Ref type = ir_type(m, argument);
    if (type != parameter_type || !type_is_logical_pointer(m, type))
        return type == parameter_type && (type_is_handle(m, type) || !type_holds_handle(m, type));
    uint32_t storage_class = type_storage_class(m, type);
    if (storage_class == SpvStorageClassUniformConstant)
        return true;
    return (is_local_class(storage_class) || storage_class == SpvStorageClassWorkgroup) &&
           !type_holds_handle(m, type_pointee(m, type)) && !op_is_chain(ir_op(m, argument));
}

static void must_inline(const Module *m, Ref function, bool even_if_asked_not_to) {
    ir_at(m, function)->flags |= FLAG_MUST_EXPAND;
    if (even_if_asked_not_to)
        ir_literals(m, function)[HEAD_CONTROL] &= ~(uint32_t)SpvFunctionControlDontInlineMask;
}

static void look_at_call(const Module *m, Ref function, const Inst *call) {
    Ref callee = call_callee(call);
    const Ref *parameter = ir_at(m, function_signature(ir_at(m, callee)))->args + SIGNATURE_PARAMETERS;
    if (type_holds_handle(m, call->type))
        must_inline(m, callee, true);
    for (unsigned i = CALL_ARGUMENTS; i < call->arg_count; i++, parameter++) {
        Ref passed = type_is_pointer(m, *parameter) ? type_pointee(m, *parameter) : *parameter;
        bool is_legal = is_legal_argument(m, call->args[i], *parameter);
        if (!is_legal || type_holds_handle(m, passed))
            must_inline(m, callee, !is_legal);
    }
    // What the callee needs may come from further up.
    if (ir_has(m, callee, FLAG_MUST_EXPAND))
        must_inline(m, function, false);
}

static bool needs_its_caller(const Module *m, const Inst *inst) {
    Ref root = pointer_root(m, pointer_operand(inst));
    return (is_variable_in(m, root, SpvStorageClassPrivate) && type_holds_handle(m, ir_pointee(m, root))) ||
           is_interpolation(m, inst) || inst->op == SpvOpBeginInvocationInterlockEXT ||
           inst->op == SpvOpEndInvocationInterlockEXT;
}

static bool has_varying_offset(const Module *m, const Inst *inst) {
    Ref offset = hn_image_offset(inst);
    return offset && !ir_has(m, offset, FLAG_GLOBAL);
}

static unsigned member_type_count(const Inst *type) {
    return type->op == SpvOpTypeStruct ? type->arg_count : 1;
}

// Marks the holders, and the functions that have to be inlined.
static void find_holders(Optimizer *o) {
    Module *m = o->m;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Inst *type = ir_at(m, m->globals.items[i]);
        for (unsigned at = 0; type_is_aggregate(m, m->globals.items[i]) && at < member_type_count(type); at++)
            type->flags |= type_holds_handle(m, type->args[at]) ? FLAG_HOLDER : 0;
    }
    FOR_ALL_CODE (m, ref) {
        const Inst *inst = ir_at(m, ref);
        if (inst->op == SpvOpFunctionCall)
            look_at_call(m, function, inst);
        else if (needs_its_caller(m, inst) || has_varying_offset(m, inst))
            must_inline(m, function, needs_its_caller(m, inst));
    }
    // Only the types that are held or returned, so that no pass takes any other pointer for an address.
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        Inst *type = ir_at(m, ref);
        bool is_holder = type_is_aggregate(m, ref) && type->flags & FLAG_HOLDER;
        if (!is_holder && type->op != SpvOpTypePointer && type->op != SpvOpTypeFunction)
            continue;
        bool is_plain = type->op != SpvOpTypeRuntimeArray;
        for (unsigned at = 0; at < member_type_count(type); at++) {
            ir_at(m, type->args[at])->flags |= type_is_handle(m, type->args[at]) ? FLAG_PLAIN : 0;
            is_plain = is_plain && type_is_plain(m, type->args[at]);
        }
        type->flags |= is_holder && is_plain ? FLAG_PLAIN : 0;
    }
}

// The same members in a type that is laid out otherwise.
static Ref relaid(Module *m, Ref value, Ref type) {
    uint32_t length = hn_type_length(m, type);
    if (ir_type(m, value) == type || !type_is_aggregate(m, type) ||
        length != hn_type_length(m, ir_type(m, value)))
        return value;
    if (length >= MAX_OPERANDS || m->inst_count > MAX_EXPANDED_INSTS)
        hn_fail(m->arena.failure, HONE_ERROR_LIMIT, "a value is too large to copy to another layout");
    Ref *members = ARENA_RAW(&m->scratch, Ref, length);
    for (uint32_t i = 0; i < length; i++)
        members[i] = relaid(m, hn_ir_extract(m, value, i), hn_type_member(m, type, i));
    return hn_ir_emit(m, SpvOpCompositeConstruct, type, members, length);
}

// A copy of an image is declared with a default format, and takes that of what it is given.
static void take_format(Module *m, Ref variable, Ref image_type) {
    if (is_local_variable(m, variable))
        ir_at(m, variable)->type = hn_type_pointer(m, SpvStorageClassFunction, image_type);
    else if (is_variable_in(m, variable, SpvStorageClassPrivate))
        hn_retype_variable(m, variable, image_type);
}

// Gives the phis that the instruction feeds, if any, the types of their values. Returns whether they had
// them.
static bool mend_phis(Module *m, Ref ref) {
    Ref label = hn_enter_edge(m, ref);
    const Ref *value = ir_at(m, ref)->args;
    bool were_right = true;
    if (!label)
        return true;
    FOR_EACH_PHI (m, phi, label) {
        were_right = were_right && ir_type(m, phi) == ir_type(m, *value);
        ir_at(m, phi)->type = ir_type(m, *value++);
    }
    return were_right;
}

static void mend_types(Module *m, Ref ref) {
    Inst *inst = ir_at(m, ref);
    Ref pointer = inst->op == SpvOpCopyObject ? only_source(inst) : pointer_operand(inst);
    if (!type_is_pointer(m, ir_type(m, pointer)))
        return;
    Ref pointee = ir_pointee(m, pointer);
    if (inst->op == SpvOpCopyObject) {
        hn_ir_replace(m, ref, pointer);
    } else if (inst->op == SpvOpStore) {
        if (ir_op(m, pointee) == SpvOpTypeImage && pointee != ir_type(m, store_value(inst)))
            take_format(m, pointer, ir_type(m, store_value(inst)));
        ir_set_arg(m, inst, STORE_VALUE, relaid(m, store_value(inst), pointee));
    } else if (inst->op == SpvOpLoad && inst->type != pointee) {
        Ref load = hn_ir_emit_with(m, SpvOpLoad, pointee, inst->args, inst->arg_count, inst_literals(inst),
                                   inst->literal_count);
        ir_at(m, load)->flags = inst->flags;
        hn_ir_replace(m, ref, relaid(m, load, inst->type));
    } else if (op_is_chain(inst->op)) {
        Ref member = hn_chain_type(m, inst, chain_depth(inst));
        member = member ? member : type_pointee(m, inst->type);
        if (member != type_pointee(m, inst->type) || ir_storage_class(m, pointer) != ir_storage_class(m, ref))
            inst->type = hn_type_pointer(m, ir_storage_class(m, pointer), member);
    }
}

static void load_if_local(Module *m, Inst *inst, unsigned position) {
    Ref pointer = inst->args[position];
    if (type_is_pointer(m, ir_type(m, pointer)) && is_local_class(ir_storage_class(m, pointer)))
        ir_set_arg(m, inst, position, hn_ir_load(m, pointer));
}

static void free_handles(Optimizer *o) {
    Module *m = o->m;
    FOR_ALL_CODE (m, ref) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        ir_set_cursor(m, ref);
        if (inst->op == SpvOpImageTexelPointer)
            load_if_local(m, inst, TEXEL_POINTER_IMAGE);
        else if (is_interpolation(m, inst))
            load_if_local(m, inst, INTERPOLANT);
        else if (inst->op == SpvOpSelect)
            inst->type = ir_type(m, select_if_true(inst));
        else if (op_is_control(inst->op))
            mend_phis(m, ref);
        else
            mend_types(m, ref);
    }
    m->requests &= ~(uint32_t)HONE_LEGALIZE_HLSL;
    FOR_ALL_CODE (m, ref) {
        const char *complaint =
            mend_phis(m, ref) ? hn_ir_check(m, ref) : "two paths give a value different types";
        if (complaint)
            hn_refuse(m, ref, "types differ in a way that inlining does not mend:", complaint);
    }
}

static void bind_handles(Optimizer *o) {
    Module *m = o->m;
    FOR_ALL_CODE (m, ref) {
        Inst *inst = ir_at(m, ref);
        ir_set_cursor(m, ref);
        if (inst->op == SpvOpImageTexelPointer) {
            Ref pointer = hn_pointer_to_loaded(m, texel_pointer_image(inst), SpvStorageClassUniformConstant);
            if (pointer)
                ir_set_arg(m, inst, TEXEL_POINTER_IMAGE, pointer);
        } else if (inst->op == OP_DEBUG_VALUE && type_holds_handle(m, ir_type(m, note_subject(inst)))) {
            // Even an undefined value would keep its type in the module.
            ir_unlink(m, ref, ref);
        }
    }
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (type_holds_handle(m, m->globals.items[i]))
            ir_at(m, m->globals.items[i])->flags &= ~(uint32_t)FLAG_PLAIN;
}

const Pass hn_find_holders_pass = {.name = "hlsl", .on_module = find_holders};
const Pass hn_free_handles_pass = {.name = "hlsl", .on_module = free_handles};
const Pass hn_bind_handles_pass = {.name = "hlsl", .on_module = bind_handles};
