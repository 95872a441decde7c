// Following a value back to the memory that it was loaded from. See opt/memory/origins.h.
#include "opt/memory/origins.h"

#include "opt/analysis/pointers.h"

static bool spend_step(size_t *budget) {
    return *budget && (*budget)--;
}

bool hn_trace_to_load(const Module *m, Ref value, LoadedPart *part) {
    part->depth = 0;
    for (unsigned step = 0; step <= MAX_ORIGIN_DEPTH; step++) {
        const Inst *inst = ir_at(m, value);
        if (inst->op != SpvOpCopyLogical && inst->op != SpvOpCompositeExtract) {
            part->load = value;
            return inst->op == SpvOpLoad;
        }
        if (part->depth + inst->literal_count > MAX_ORIGIN_DEPTH)
            return false;
        memmove(part->path + inst->literal_count, part->path, part->depth * sizeof *part->path);
        memcpy(part->path, inst_literals(inst), inst->literal_count * sizeof *part->path);
        part->depth += inst->literal_count;
        value = only_source(inst);
    }
    return false;
}

static bool is_built_from_members(const Module *m, const Inst *inst) {
    return inst->op == SpvOpCompositeConstruct && inst->arg_count &&
           inst->arg_count == hn_type_length(m, inst->type);
}

static bool is_that_part(const Module *m, Ref value, LoadedPart *wanted, size_t *budget) {
    const Inst *inst = ir_at(m, value);
    if (!spend_step(budget))
        return false;
    if (!is_built_from_members(m, inst)) {
        LoadedPart found;
        return hn_trace_to_load(m, value, &found) && found.load == wanted->load &&
               found.depth == wanted->depth &&
               memcmp(found.path, wanted->path, found.depth * sizeof *found.path) == 0;
    }
    if (wanted->depth == MAX_ORIGIN_DEPTH)
        return false;
    unsigned level = wanted->depth++;
    bool holds = true;
    for (unsigned i = 0; holds && i < inst->arg_count; i++) {
        wanted->path[level] = i;
        holds = is_that_part(m, inst->args[i], wanted, budget);
    }
    wanted->depth--;
    return holds;
}

bool hn_stores_from_origin(const Module *m, const Inst *store, const LoadedPart *origin, size_t *budget) {
    LoadedPart wanted = *origin;
    Address target = address_of(m, access_pointer(store));
    if (wanted.depth + target.count > MAX_ORIGIN_DEPTH ||
        (target.count && !hn_chain_is_fixed(m, ir_at(m, access_pointer(store)), 0, target.count)))
        return false;
    for (unsigned i = 0; i < target.count; i++)
        wanted.path[wanted.depth++] = (uint32_t)const_bits(m, target.indices[i]);
    return is_that_part(m, store_value(store), &wanted, budget);
}

static bool differ_only_in_layout(const Module *m, Ref a, Ref b, size_t *budget) {
    if (a == b)
        return true;
    const Inst *first = ir_at(m, a);
    const Inst *second = ir_at(m, b);
    if (!type_is_aggregate(m, a) || first->op != second->op || hn_type_length(m, a) != hn_type_length(m, b) ||
        !spend_step(budget))
        return false;
    if (first->op == SpvOpTypeArray)
        return (hn_type_length(m, a) || length_operand(first) == length_operand(second)) &&
               differ_only_in_layout(m, element_type(first), element_type(second), budget);
    for (unsigned i = 0; i < first->arg_count; i++)
        if (!differ_only_in_layout(m, first->args[i], second->args[i], budget))
            return false;
    return true;
}

bool hn_find_origin(const Module *m, const Inst *store, LoadedPart *origin, size_t *budget) {
    Address target = address_of(m, access_pointer(store));
    Ref value = store_value(store);
    unsigned levels = target.count;
    for (; is_built_from_members(m, ir_at(m, value)); levels++)
        value = first_member(ir_at(m, value));
    if (!hn_trace_to_load(m, value, origin) || origin->depth < levels)
        return false;
    origin->depth -= levels;
    Ref type = hn_type_along(m, ir_type(m, origin->load), origin->path, origin->depth);
    return type && differ_only_in_layout(m, type, ir_pointee(m, target.root), budget);
}
