// The end of legalising. HLSL declares whatever its headers do, and only what is used has to be bound or even
// to be legal, so the rest goes. If Vulkan would still refuse a use of a resource, the call fails and says
// which.
#include "base/text.h"
#include "ir/interface.h"
#include "opt/analysis/pointers.h"
#include "opt/hlsl/hlsl.h"

// Front ends copy the whole struct that an entry point returns to the outputs, whether or not it was filled.
static void drop_unset_outputs(Optimizer *o) {
    Module *m = o->m;
    FOR_ALL_CODE (m, ref) {
        const Inst *inst = ir_at(m, ref);
        if (inst->op == SpvOpStore && ir_op(m, store_value(inst)) == SpvOpUndef &&
            !is_volatile_access(m, inst) &&
            is_variable_in(m, pointer_root(m, access_pointer(inst)), SpvStorageClassOutput))
            ir_remove(m, ref);
    }
}

static bool may_go_if_unused(const Optimizer *o, Ref variable) {
    switch (ir_storage_class(o->m, variable)) {
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer: return !(o->options->flags & HONE_PRESERVE_BINDINGS);
    case SpvStorageClassInput:
        return !(o->options->flags & HONE_PRESERVE_INTERFACE) && !hn_input_has_effect(o->m, variable);
    default: return false;
    }
}

static void drop_unused_resources(Optimizer *o) {
    hn_drop_unused_variables(o, may_go_if_unused);
}

// Extensions make some handles ordinary values.
static bool must_be_resolved(const Module *m, Ref type) {
    if (!type_holds_handle(m, type))
        return false;
    if (type_is_pointer(m, type))
        return !hn_has_capability(m, SpvCapabilityVariablePointers) &&
               !hn_has_capability(m, SpvCapabilityVariablePointersStorageBuffer);
    return !hn_has_capability(m, SpvCapabilityBindlessTextureNV);
}

static const char *label_of_handle(Module *m, Ref handle) {
    while (ir_op(m, handle) == SpvOpLoad || op_is_chain(ir_op(m, handle)) ||
           ir_op(m, handle) == SpvOpSampledImage || ir_op(m, handle) == SpvOpCompositeExtract ||
           (ir_op(m, handle) == SpvOpCompositeConstruct && ir_at(m, handle)->arg_count))
        handle = only_source(ir_at(m, handle));
    return ir_op(m, handle) == SpvOpVariable ? hn_variable_label(m, handle) : "another resource";
}

static _Noreturn void fail_choice(Module *m, Ref function, Ref user, Ref phi) {
    Choices choices;
    map_take(m, &choices.one);
    map_take(m, &choices.other);
    hn_find_choices(m, function, &choices);
    Text subject = {.arena = &m->scratch};
    hn_text_printf(&subject, "%s or %s", label_of_handle(m, map_get(&choices.one, phi)),
                   label_of_handle(m, map_get(&choices.other, phi)));
    hn_refuse(m, user, text_string(&subject),
              "is chosen at run time; Vulkan can choose only among the elements of one array");
}

// A part of a struct that has been split has no name, but what it is given has.
static _Noreturn void fail_copy(Module *m, Ref function, Ref user, Ref variable) {
    Text subject = {.arena = &m->scratch};
    Ref held = NO_REF;
    bool is_indexed = false;
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        if (pointer_root(m, pointer_operand(inst)) != variable)
            continue;
        held = inst->op == SpvOpStore && !held ? store_value(inst) : held;
        if (op_is_chain(inst->op) && !is_indexed && !hn_chain_is_fixed(m, inst, 0, chain_depth(inst))) {
            is_indexed = true;
            user = ref;
        }
    }
    if (hn_find_name(m, variable) || !held)
        text_puts(&subject, hn_variable_label(m, variable));
    else
        hn_text_printf(&subject, "a local copy of %s", label_of_handle(m, held));
    hn_refuse(m, user, text_string(&subject),
              is_indexed ? "holds resources, and its index is not known until run time"
                         : "holds a resource, and hone cannot tell which");
}

static void check_for_copies(Module *m, Ref function, Ref user) {
    const Inst *inst = ir_at(m, user);
    for (unsigned i = 0; i < inst->arg_count; i++) {
        Ref value = inst->args[i];
        if ((is_local_variable(m, value) || is_variable_in(m, value, SpvStorageClassPrivate)) &&
            must_be_resolved(m, ir_pointee(m, value)))
            fail_copy(m, function, user, value);
    }
}

static void check_operand(Module *m, Ref function, Ref user, Ref value) {
    const Inst *inst = ir_at(m, value);
    if (inst->op == SpvOpVariable || inst->op == SpvOpFunction || !must_be_resolved(m, inst->type))
        return;
    if (inst->op == OP_PHI && ir_op(m, label_head(m, hn_phi_label(m, value))) != SpvOpFunction)
        fail_choice(m, function, user, value);
    if (inst->op == SpvOpUndef && type_is_pointer(m, inst->type))
        hn_refuse(m, user, "a buffer", "is used through a variable that was never given one");
    if (inst->op == SpvOpFunctionCall || ir_op(m, inst->type) == SpvOpTypeStruct)
        hn_refuse(m, user, label_of_handle(m, value), "is passed or returned where hone cannot inline");
}

static void check_instruction(Module *m, Ref function, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    for (unsigned i = 0; i < inst->arg_count; i++)
        check_operand(m, function, ref, inst->args[i]);
    Ref offset = hn_image_offset(inst);
    if (offset && !(image_operand_mask(inst) & SpvImageOperandsOffsetMask) && !ir_has(m, offset, FLAG_GLOBAL))
        hn_refuse(m, ref, label_of_handle(m, only_source(inst)),
                  "is read at offsets that have to be constants, and are not");
    Ref target = inst->op >= SpvOpAtomicLoad && inst->op <= SpvOpAtomicXor
                     ? pointer_root(m, access_pointer(inst))
                     : NO_REF;
    if (is_local_variable(m, target) || is_variable_in(m, target, SpvStorageClassPrivate))
        hn_refuse(m, ref, hn_variable_label(m, target),
                  "is the target of an atomic operation, but is in no buffer or shared memory");
    if (inst->op == SpvOpImageTexelPointer && !type_is_pointer(m, ir_type(m, texel_pointer_image(inst))))
        hn_refuse(m, ref, "an image",
                  "is the target of an atomic operation, through a variable that was never given one");
}

// HLSL has matrices of one column, and SPIR-V has not.
static void check_matrices(Module *m) {
    static const char complaint[] = "is or holds a matrix of one column, which SPIR-V lacks";
    bool *has_one = ARENA_NEW(&m->scratch, bool, m->inst_count);
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        const Inst *inst = ir_at(m, ref);
        has_one[ref] = has_one[inst->type] || (inst->op == SpvOpTypeMatrix && element_count(inst) == 1);
        for (unsigned at = 0; !inst->type && at < inst->arg_count; at++)
            has_one[ref] |= has_one[inst->args[at]];
        if (has_one[ref] && inst->op == SpvOpVariable && hn_is_interface_variable(m, ref))
            hn_refuse(m, ref, hn_variable_label(m, ref), complaint);
    }
    FOR_ALL_CODE (m, ref) {
        const Inst *inst = ir_at(m, ref);
        for (unsigned at = 0; at < inst->arg_count; at++)
            if (has_one[ir_type(m, inst->args[at])])
                hn_refuse(m, ref,
                          ir_op(m, inst->args[at]) == SpvOpVariable ? hn_variable_label(m, inst->args[at])
                                                                    : "a value",
                          complaint);
    }
}

static void check_legal(Optimizer *o) {
    Module *m = o->m;
    check_matrices(m);
    // A variable that is left is the cause of whatever fills it, so those come first.
    FOR_ALL_CODE (m, ref)
        if (!op_is_debug(ir_op(m, ref)))
            check_for_copies(m, function, ref);
    FOR_ALL_CODE (m, ref)
        if (!op_is_control(ir_op(m, ref)) && !op_is_debug(ir_op(m, ref)))
            check_instruction(m, function, ref);
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        Ref type = ir_op(m, ref) == SpvOpVariable ? without_arrays(m, ir_pointee(m, ref)) : NO_REF;
        if (ir_op(m, type) == SpvOpTypeStruct && must_be_resolved(m, type) &&
            !is_variable_in(m, ref, SpvStorageClassPrivate))
            hn_refuse(m, ref, hn_variable_label(m, ref),
                      "is a struct that holds resources; --descriptor-composite-scalar-replacement gives "
                      "each a binding");
    }
}

const Pass hn_drop_unset_outputs_pass = {
    .name = "hlsl", .on_module = drop_unset_outputs, .keeps = HAS_NO_TEMPORARIES};
const Pass hn_drop_unused_resources_pass = {
    .name = "hlsl", .on_module = drop_unused_resources, .keeps = HAS_NO_TEMPORARIES | IS_TIDY | IS_COUNTED};
const Pass hn_check_legal_pass = {
    .name = "hlsl", .on_module = check_legal, .keeps = HAS_NO_TEMPORARIES | IS_TIDY | IS_COUNTED};
