// Phis of handles. Promoting a variable that holds a resource leaves a phi wherever two paths meet, and
// Vulkan has none such. If every source is the same global variable, only the indices need phis.
//
//     if %c                                           if %c
//       then: exit ^end(Load t[%i])                     then: exit ^end(%i)
//       else: exit ^end(Load t[2])          =>          else: exit ^end(2)
//     end(%image)                                     end(%index)
//                                                     %image = Load t[%index]
//
// A phi of a holder becomes one for each member, which a later round takes further. The new phis are made by
// `promote`, from temporaries that are stored on each edge, and the old ones are left for `prune`.
#include "opt/analysis/pointers.h"
#include "opt/hlsl/hlsl.h"

enum { MAX_CARRIED_MEMBERS = 1024 };

// Where a handle is: the pointer that it is, or is loaded from. The root is NO_REF unless that is a variable.
static Address address_of_handle(const Module *m, Ref handle) {
    bool is_pointer = type_is_pointer(m, ir_type(m, handle));
    if (!is_pointer && ir_op(m, handle) != SpvOpLoad)
        return (Address){0};
    Address address = address_of(m, is_pointer ? handle : access_pointer(ir_at(m, handle)));
    bool is_fixed = is_pointer ? ir_op(m, address.root) == SpvOpVariable
                               : is_variable_in(m, address.root, SpvStorageClassUniformConstant);
    for (unsigned i = 0; i < address.count; i++)
        is_fixed = is_fixed && ir_shape(m, address.indices[i]).bits == 32;
    return is_fixed ? address : (Address){0};
}

static bool differ_only_in_elements(const Module *m, Address a, Address b) {
    if (!a.root || a.root != b.root || a.count != b.count)
        return false;
    Ref type = ir_pointee(m, a.root);
    for (unsigned i = 0; i < a.count; i++) {
        if (ir_op(m, type) == SpvOpTypeStruct && const_bits(m, a.indices[i]) != const_bits(m, b.indices[i]))
            return false;
        type = hn_type_at_index(m, type, a.indices[i]);
    }
    return true;
}

static bool is_inner_phi(const Module *m, Ref ref) {
    return ir_op(m, ref) == OP_PHI && ir_op(m, label_head(m, hn_phi_label(m, ref))) != SpvOpFunction;
}

// Returns whether that is news.
static bool add_source(const Module *m, Choices *choices, Ref phi, Ref source) {
    if (!source || ir_op(m, source) == SpvOpUndef || map_get(&choices->other, phi))
        return false;
    Ref one = map_get(&choices->one, phi);
    if (!one)
        map_set(&choices->one, phi, source);
    else if (!differ_only_in_elements(m, address_of_handle(m, one), address_of_handle(m, source)))
        map_set(&choices->other, phi, source);
    return !one || map_get(&choices->other, phi);
}

static bool add_sources(Module *m, Choices *choices, Ref phi, Ref value) {
    unsigned varies =
        (ir_at(m, value)->flags | ir_at(m, pointer_operand(ir_at(m, value)))->flags) & FLAG_NON_UNIFORM;
    bool is_news = varies & ~ir_at(m, phi)->flags;
    ir_at(m, phi)->flags |= varies;
    if (!is_inner_phi(m, value))
        return add_source(m, choices, phi, value) || is_news;
    is_news |= add_source(m, choices, phi, map_get(&choices->one, value));
    return add_source(m, choices, phi, map_get(&choices->other, value)) || is_news;
}

void hn_find_choices(Module *m, Ref function, Choices *choices) {
    for (bool has_news = true; has_news;) {
        has_news = false;
        FOR_EACH_INST (m, ref, function) {
            Ref label = hn_enter_edge(m, ref);
            const Ref *value = ir_at(m, ref)->args;
            if (!label)
                continue;
            FOR_EACH_PHI (m, phi, label) {
                if (type_is_handle(m, ir_type(m, phi)))
                    has_news |= add_sources(m, choices, phi, *value);
                value++;
            }
        }
    }
}

typedef struct Resolver {
    Module *m;
    Ref function;
    Choices choices;
    RefMap first_temporary; // of each phi, as an index from 1
    Words temporaries;
    RefMap replacements;
} Resolver;

static bool is_resolvable(const Resolver *r, Ref phi) {
    const Module *m = r->m;
    Ref type = ir_type(m, phi);
    if (!type_is_handle(m, type))
        return type_holds_handle(m, type) && hn_type_length(m, type) - 1 < MAX_CARRIED_MEMBERS;
    Ref one = map_get(&r->choices.one, phi);
    return !map_get(&r->choices.other, phi) && (!one || address_of_handle(m, one).root);
}

// A holder is carried as its members, and a handle as its indices.
static unsigned carried_count(const Resolver *r, Ref phi) {
    Ref type = ir_type(r->m, phi);
    return type_is_handle(r->m, type) ? address_of_handle(r->m, map_get(&r->choices.one, phi)).count
                                      : hn_type_length(r->m, type);
}

static Ref temporary_for(Resolver *r, Ref phi, unsigned part) {
    Module *m = r->m;
    if (!map_get(&r->first_temporary, phi)) {
        map_set(&r->first_temporary, phi, r->temporaries.count + 1);
        Ref type = ir_type(m, phi);
        for (unsigned i = 0; i < carried_count(r, phi); i++) {
            Ref variable = hn_ir_local(m, r->function,
                                       type_is_handle(m, type) ? hn_type_numeric(m, BASE_UINT, 32, 1)
                                                               : hn_type_member(m, type, i));
            ir_at(m, variable)->flags |= FLAG_TEMPORARY | (ir_at(m, phi)->flags & FLAG_NON_UNIFORM);
            VECTOR_PUSH(&m->scratch, r->temporaries, variable);
        }
    }
    return r->temporaries.items[map_get(&r->first_temporary, phi) - 1 + part];
}

static void store_parts(Resolver *r, Ref phi, Ref value) {
    Module *m = r->m;
    for (unsigned i = 0; i < carried_count(r, phi) && ir_op(m, value) != SpvOpUndef; i++) {
        Ref temporary = temporary_for(r, phi, i);
        Address address = type_is_handle(m, ir_type(m, phi)) ? address_of_handle(m, value) : (Address){0};
        Ref part = i < address.count ? hn_ir_coerce(m, address.indices[i], ir_pointee(m, temporary))
                                     : hn_ir_extract(m, value, i);
        hn_ir_store(m, temporary, part);
    }
}

static Ref remake_handle(Resolver *r, Ref phi, Ref *operands) {
    Module *m = r->m;
    Ref model = map_get(&r->choices.one, phi);
    if (!model)
        return hn_undef(m, ir_type(m, phi));
    Address address = address_of_handle(m, model);
    Ref type = ir_pointee(m, address.root);
    operands[CHAIN_BASE] = address.root;
    for (unsigned i = 0; i < address.count; i++) {
        if (ir_op(m, type) == SpvOpTypeStruct)
            operands[CHAIN_INDICES + i] = address.indices[i];
        type = hn_type_at_index(m, type, address.indices[i]);
    }
    bool is_loaded = !type_is_pointer(m, ir_type(m, phi));
    unsigned varies = ir_at(m, phi)->flags & FLAG_NON_UNIFORM;
    Ref handle = address.root;
    if (address.count) {
        Ref pointer_type = ir_type(m, is_loaded ? access_pointer(ir_at(m, model)) : model);
        handle = hn_ir_emit(m, SpvOpAccessChain, pointer_type, operands, CHAIN_INDICES + address.count);
        ir_at(m, handle)->flags |= varies;
    }
    if (is_loaded) {
        handle = hn_ir_load(m, handle);
        ir_at(m, handle)->flags |= varies;
    }
    return handle;
}

static Ref remake_from_parts(Resolver *r, Ref phi) {
    Module *m = r->m;
    unsigned count = carried_count(r, phi);
    Ref *operands = ARENA_RAW(&m->scratch, Ref, CHAIN_INDICES + count);
    Ref *parts = operands + CHAIN_INDICES;
    ir_set_cursor(m, after_phis(m, phi));
    for (unsigned i = 0; i < count; i++)
        parts[i] = hn_ir_load(m, temporary_for(r, phi, i));
    return type_is_handle(m, ir_type(m, phi))
               ? remake_handle(r, phi, operands)
               : hn_ir_emit(m, SpvOpCompositeConstruct, ir_type(m, phi), parts, count);
}

static bool selects_to_phis(Module *m, Ref function) {
    bool changed = false;
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        if (inst->op != SpvOpSelect || !type_holds_handle(m, inst->type) ||
            ir_op(m, ir_type(m, select_condition(inst))) != SpvOpTypeBool)
            continue;
        ir_set_cursor(m, ref);
        Ref arm = hn_ir_construct(m, OP_IF, select_condition(inst));
        Ref end = head_end(m, arm);
        for (unsigned position = SELECT_IF_TRUE; position <= SELECT_IF_FALSE; position++) {
            arm = hn_ir_arm(m, arm, 0);
            hn_ir_exit(m, end, inst->args + position, 1);
        }
        hn_ir_replace(m, ref, hn_ir_phi(m, ref, inst->type));
        changed = true;
    }
    return changed;
}

static Outcome resolve_choices(Optimizer *o, Ref function) {
    Module *m = o->m;
    Resolver r = {.m = m, .function = function};
    RefMap *maps[] = {&r.choices.one, &r.choices.other, &r.first_temporary, &r.replacements};
    bool changed = selects_to_phis(m, function);
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_take(m, maps[i]);
    hn_find_choices(m, function, &r.choices);
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        for (unsigned i = 0; i < inst->arg_count; i++)
            inst->args[i] = map_through(&r.replacements, inst->args[i]);
        Ref label = hn_enter_edge(m, ref);
        const Ref *value = inst->args;
        if (label) {
            FOR_EACH_PHI (m, phi, label) {
                if (is_resolvable(&r, phi))
                    store_parts(&r, phi, *value);
                value++;
            }
        } else if (type_holds_handle(m, inst->type) && is_inner_phi(m, ref) && is_resolvable(&r, ref)) {
            Ref remade = remake_from_parts(&r, ref);
            map_set(&r.replacements, ref, remade);
            changed = true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_give_back(m, maps[i]);
    return unsettled_if(changed);
}

const Pass hn_resolve_choices_pass = {.name = "hlsl", .on_function = resolve_choices};
