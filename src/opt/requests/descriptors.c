// Arrays and structs of descriptors. Vulkan has neither structs of them nor arrays of arrays, and some
// targets have no arrays at all. Splitting gives each element that is used a variable of its own, whose
// binding follows those of the elements before it. Flattening makes an array of arrays one array, at the same
// binding.
//
//     %t = Variable image[4], Binding 2              %t3 = Variable image, Binding 5
//     %p = AccessChain %t, 3                   =>    %i = Load %t3
//     %i = Load %p
//
// Both need every use to be a chain that goes far enough, so functions that pass descriptors are inlined
// first.
#include "base/text.h"
#include "generated/alu_ops.h"
#include "ir/interface.h"
#include "opt/analysis/pointers.h"
#include "opt/requests/requests.h"

static bool is_descriptor(const Module *m, Ref ref) {
    return is_variable_in(m, ref, SpvStorageClassUniformConstant) ||
           is_variable_in(m, ref, SpvStorageClassUniform) ||
           is_variable_in(m, ref, SpvStorageClassStorageBuffer);
}

// A struct of descriptors, and not the contents of a buffer.
static bool is_descriptor_struct(const Module *m, Ref type) {
    return ir_op(m, type) == SpvOpTypeStruct && !ir_is_decorated(m, type, SpvDecorationBlock) &&
           !ir_is_decorated(m, type, SpvDecorationBufferBlock) &&
           !hn_get_decoration(m, type, ANY_MEMBER, SpvDecorationOffset).operands;
}

static bool is_to_be_split(const Optimizer *o, Ref variable) {
    const Module *m = o->m;
    if (!is_descriptor(m, variable) || !ir_is_decorated(m, variable, SpvDecorationBinding))
        return false;
    Ref type = ir_pointee(m, variable);
    if (ir_op(m, type) != SpvOpTypeArray)
        return o->options->flags & HONE_SPLIT_DESCRIPTOR_STRUCTS && is_descriptor_struct(m, type);
    return hn_type_length(m, type) && (o->options->flags & HONE_SPLIT_DESCRIPTOR_ARRAYS ||
                                       (o->options->flags & HONE_SPLIT_DESCRIPTOR_STRUCTS &&
                                        is_descriptor_struct(m, without_arrays(m, type))));
}

// A member of a loaded array or struct of descriptors is loaded by itself instead.
static Outcome narrow_descriptor_loads(Optimizer *o, Ref function) {
    Module *m = o->m;
    bool changed = false;
    FOR_EACH_INST (m, ref, function) {
        ir_resolve_args(m, ir_at(m, ref));
        if (ir_op(m, ref) != SpvOpCompositeExtract)
            continue;
        ir_set_cursor(m, ref);
        Ref pointer = hn_pointer_to_loaded(m, ref, SpvStorageClassUniformConstant);
        if (pointer) {
            Ref load = hn_ir_load(m, pointer);
            ir_at(m, load)->flags |= ir_at(m, pointer)->flags & FLAG_NON_UNIFORM;
            hn_ir_replace(m, ref, load);
            changed = true;
        }
    }
    return unsettled_if(changed);
}

static Outcome fix_descriptor_indices(Optimizer *o, Ref function) {
    Module *m = o->m;
    bool has_asked = false;
    FOR_EACH_INST (m, ref, function) {
        const Inst *chain = ir_at(m, ref);
        if (!op_is_chain(chain->op) || !is_to_be_split(o, chain_base(chain)))
            continue;
        for (unsigned level = 0; level < chain_depth(chain); level++) {
            Ref type = hn_chain_type(m, chain, level);
            if (ir_op(m, type) != SpvOpTypeArray && !is_descriptor_struct(m, type))
                break;
            has_asked |= hn_unroll_to_fix(m, chain_index(chain, level));
        }
    }
    return unsettled_if(has_asked);
}

// How many bindings the first `count` elements or members take.
static uint64_t bindings_before(Module *m, Ref type, uint32_t count, RefMap *taken) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < (type_is_array(m, type) ? 1 : count); i++) {
        Ref member = hn_type_member(m, type, i);
        bool is_whole =
            hn_type_length(m, member) && (type_is_array(m, member) || is_descriptor_struct(m, member));
        if (is_whole && !map_get(taken, member))
            map_set(taken, member,
                    (uint32_t)MIN(bindings_before(m, member, hn_type_length(m, member), taken), UINT32_MAX));
        total += is_whole ? map_get(taken, member) : 1;
    }
    return type_is_array(m, type) ? total * count : total;
}

static void name_part(Module *m, Ref part, Ref whole, uint32_t index) {
    if (!hn_find_name(m, whole))
        return;
    Ref type = ir_pointee(m, whole);
    const char *member = NULL;
    FOR_EACH_ANNOTATION(m, annotation, type) {
        if (opcode_of(annotation->words) == SpvOpMemberName && annotation->words[AFTER_TARGET] == index)
            member = (const char *)(annotation->words + AFTER_TARGET + 1);
    }
    Text name = {.arena = &m->scratch};
    if (member)
        hn_text_printf(&name, "%.1000s.%.1000s", hn_find_name(m, whole), member);
    else
        hn_text_printf(&name, type_is_array(m, type) ? "%.1000s[%u]" : "%.1000s.%u", hn_find_name(m, whole),
                       index);
    uint32_t length = AFTER_TARGET + name.chars.count / 4 + 1;
    uint32_t *words = ARENA_NEW(&m->scratch, uint32_t, length);
    *words = length << SpvWordCountShift | SpvOpName;
    memcpy(words + AFTER_TARGET, text_string(&name), name.chars.count);
    hn_annotate(m, part, words);
}

typedef struct Inheritance {
    Module *m;
    uint32_t member;
    VECTOR(Decoration) decorations;
} Inheritance;

static bool inherit(Decoration decoration, void *context) {
    Inheritance *heir = context;
    // The others are strings or ids, for reflection, and are about the whole.
    if (decoration.member == heir->member && decoration.kind != SpvDecorationBinding &&
        decoration.kind != SpvDecorationUserTypeGOOGLE && decoration.kind != SpvDecorationUserSemantic &&
        decoration.kind != SpvDecorationCounterBuffer)
        VECTOR_PUSH(&heir->m->scratch, heir->decorations, decoration);
    return false;
}

static void decorate_part(Module *m, Ref part, Ref whole, uint32_t index) {
    Inheritance heir = {.m = m, .member = NO_MEMBER};
    hn_visit_decorations(m, whole, inherit, &heir);
    heir.member = index;
    hn_visit_decorations(m, ir_pointee(m, whole), inherit, &heir);
    for (uint32_t i = 0; i < heir.decorations.count; i++) {
        Decoration each = heir.decorations.items[i];
        if (each.kind == SpvDecorationInputAttachmentIndex && each.operand_count)
            hn_decorate(m, part, NO_MEMBER, each.kind, REFS(*each.operands + index));
        else
            hn_decorate(m, part, NO_MEMBER, each.kind, each.operands, each.operand_count);
    }
    RefMap taken;
    map_take(m, &taken);
    uint64_t binding = hn_decoration_value(m, whole, NO_MEMBER, SpvDecorationBinding, 0) +
                       bindings_before(m, ir_pointee(m, whole), index, &taken);
    map_give_back(m, &taken);
    if (binding >= UINT32_MAX)
        hn_refuse(m, whole, hn_variable_label(m, whole), "has more elements than there are bindings");
    hn_decorate(m, part, NO_MEMBER, SpvDecorationBinding, REFS((uint32_t)binding));
}

static void list_beside(Module *m, Ref part, Ref whole) {
    FOR_EACH_ENTRY_POINT(m, entry_point) {
        unsigned count = ir_at(m, entry_point)->arg_count;
        for (unsigned i = ENTRY_POINT_VARIABLES; i < count; i++)
            if (ir_arg(m, entry_point, i) == whole)
                hn_ir_resize_args(m, entry_point, count + 1)[count] = part;
    }
}

typedef struct DescriptorPart {
    Ref whole, variable;
    uint32_t index;
} DescriptorPart;

typedef VECTOR(DescriptorPart) DescriptorParts;

static Ref descriptor_part(Module *m, DescriptorParts *parts, Ref whole, uint32_t index) {
    for (uint32_t i = 0; i < parts->count; i++)
        if (parts->items[i].whole == whole && parts->items[i].index == index)
            return parts->items[i].variable;
    Ref part =
        hn_add_global_variable(m, ir_storage_class(m, whole), hn_type_member(m, ir_pointee(m, whole), index));
    ir_at(m, part)->flags = ir_at(m, whole)->flags;
    name_part(m, part, whole, index);
    decorate_part(m, part, whole, index);
    list_beside(m, part, whole);
    VECTOR_PUSH(&m->scratch, *parts, (DescriptorPart){whole, part, index});
    return part;
}

static void split_descriptors(Optimizer *o) {
    Module *m = o->m;
    DescriptorParts parts = {0};
    FOR_ALL_CODE (m, ref) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        while (op_is_chain(inst->op) && chain_depth(inst) && is_to_be_split(o, chain_base(inst))) {
            if (!hn_chain_is_fixed(m, inst, 0, 1))
                hn_refuse(m, ref, hn_variable_label(m, chain_base(inst)),
                          "cannot be split, as this index is not a constant within its bounds");
            uint32_t index = (uint32_t)const_bits(m, chain_first_index(inst));
            hn_rebase_chain(m, inst, descriptor_part(m, &parts, chain_base(inst), index), 1);
        }
        for (unsigned i = 0; i < inst->arg_count && !op_is_debug(inst->op); i++)
            if (is_to_be_split(o, inst->args[i]))
                hn_refuse(m, ref, hn_variable_label(m, inst->args[i]),
                          "cannot be split, as it is used whole");
        if (op_is_chain(inst->op) && !chain_depth(inst) && ir_type(m, chain_base(inst)) == inst->type &&
            !(inst->flags & FLAG_PINNED))
            hn_ir_replace(m, ref, chain_base(inst));
    }
    hn_drop_unused_variables(o, is_to_be_split);
}

static bool is_array_of_arrays(const Module *m, Ref variable) {
    return is_descriptor(m, variable) && type_is_array(m, ir_pointee(m, variable)) &&
           type_is_array(m, type_element(m, ir_pointee(m, variable)));
}

static Ref index_arithmetic(Module *m, unsigned alu, Ref left, Ref right) {
    unsigned varies = (ir_at(m, left)->flags | ir_at(m, right)->flags) & FLAG_NON_UNIFORM;
    return hn_ir_alu(m, alu, ir_type(m, left), FLAG_PERMISSIONS | FLAG_IN_DOMAIN | varies,
                     (const Ref[]){left, right});
}

static void flatten_chain(Module *m, Ref chain) {
    Ref variable = chain_base(ir_at(m, chain));
    Ref index_type = hn_type_numeric(m, BASE_UINT, 32, 1);
    ir_set_cursor(m, chain);
    Ref flat = hn_const_uint(m, 0);
    unsigned level = 0;
    for (Ref type = ir_pointee(m, variable); type_is_array(m, type); type = type_element(m, type), level++) {
        if (level == chain_depth(ir_at(m, chain)) ||
            ir_shape(m, chain_index(ir_at(m, chain), level)).bits != 32)
            hn_refuse(m, chain, hn_variable_label(m, variable),
                      "is an array of arrays of resources, and needs a 32-bit index for each dimension");
        flat = index_arithmetic(m, ALU_IMUL, flat, hn_const_uint(m, hn_type_length(m, type)));
        flat = index_arithmetic(m, ALU_IADD, flat,
                                hn_ir_coerce(m, chain_index(ir_at(m, chain), level), index_type));
    }
    hn_rebase_chain(m, ir_at(m, chain), variable, level - 1);
    ir_set_arg(m, ir_at(m, chain), CHAIN_INDICES, flat);
}

static void flatten_type_of(Module *m, Ref variable) {
    Ref outer = ir_pointee(m, variable);
    Ref type = outer;
    uint64_t length = 1;
    for (; type_is_array(m, type); type = type_element(m, type)) {
        if (type == outer && ir_op(m, type) == SpvOpTypeRuntimeArray)
            continue;
        length *= hn_type_length(m, type);
        if (!length || length > UINT32_MAX)
            hn_refuse(m, variable, hn_variable_label(m, variable),
                      "is an array of arrays of resources whose length is not a 32-bit constant");
    }
    Ref operands[] = {[ELEMENT_TYPE] = type, [LENGTH_OPERAND] = hn_const_uint(m, (uint32_t)length)};
    hn_retype_variable(
        m, variable, hn_ir_intern(m, ir_op(m, outer), NO_REF, operands, ir_at(m, outer)->arg_count, NULL, 0));
}

static void flatten_descriptor_arrays(Optimizer *o) {
    Module *m = o->m;
    Words variables = {0};
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (is_array_of_arrays(m, m->globals.items[i]))
            VECTOR_PUSH(&m->scratch, variables, m->globals.items[i]);
    FOR_ALL_CODE (m, ref) {
        const Inst *inst = ir_at(m, ref);
        if (op_is_chain(inst->op) && is_array_of_arrays(m, chain_base(inst))) {
            flatten_chain(m, ref);
            continue;
        }
        for (unsigned i = 0; i < inst->arg_count && !op_is_debug(inst->op); i++)
            if (is_array_of_arrays(m, inst->args[i]))
                hn_refuse(m, ref, hn_variable_label(m, inst->args[i]),
                          "is an array of arrays of resources, and is used whole");
    }
    for (uint32_t i = 0; i < variables.count; i++)
        flatten_type_of(m, variables.items[i]);
}

const Pass hn_narrow_descriptor_loads_pass = {
    .name = "descriptors", .on_function = narrow_descriptor_loads, .keeps = HAS_NO_TEMPORARIES};
const Pass hn_fix_descriptor_indices_pass = {
    .name = "descriptors", .on_function = fix_descriptor_indices, .keeps = HAS_NO_TEMPORARIES};
const Pass hn_split_descriptors_pass = {
    .name = "descriptors", .on_module = split_descriptors, .keeps = HAS_NO_TEMPORARIES};
const Pass hn_flatten_descriptor_arrays_pass = {
    .name = "descriptors", .on_module = flatten_descriptor_arrays, .keeps = HAS_NO_TEMPORARIES};
