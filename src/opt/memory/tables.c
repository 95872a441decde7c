// A local table that was filled from the elements of read-only arrays, in order, is those arrays in another
// arrangement. HLSL's front ends build one for each patch or primitive. A load from it can go to the arrays,
// and then the table is usually dead.
//
//     %a = CompositeConstruct (Load %place[0]), (Load %normal[0])
//     %b = CompositeConstruct (Load %place[1]), (Load %normal[1])
//     Store %table, (CompositeConstruct %a, %b)
//     %n = Load %table[%i].1                                          =>     %n = Load %normal[%i]
#include "opt/analysis/pointers.h"
#include "opt/memory/origins.h"

enum { MAX_ROWS = 32, MAX_CELLS_COMPARED = 1024 };

// The same member of each of a table's elements.
typedef struct Column {
    Ref cells[MAX_ROWS];
    unsigned count;
} Column;

// A place in a read-only variable.
typedef struct Source {
    Ref variable;
    LoadedPart part; // whose path starts at the variable
} Source;

static bool find_source(const Module *m, Ref value, Source *source) {
    LoadedPart *part = &source->part;
    if (!hn_trace_to_load(m, value, part) || is_volatile_access(m, ir_at(m, part->load)))
        return false;
    Ref pointer = access_pointer(ir_at(m, part->load));
    Address address = address_of(m, pointer);
    source->variable = address.root;
    if (!ir_has(m, address.root, FLAG_READ_ONLY) || part->depth + address.count > MAX_ORIGIN_DEPTH ||
        (address.count && !hn_chain_is_fixed(m, ir_at(m, pointer), 0, address.count)))
        return false;
    memmove(part->path + address.count, part->path, part->depth * sizeof *part->path);
    for (unsigned i = 0; i < address.count; i++)
        part->path[i] = (uint32_t)const_bits(m, address.indices[i]);
    part->depth += address.count;
    return hn_type_along(m, ir_pointee(m, address.root), part->path, part->depth) == ir_type(m, value);
}

// Push constants and arrays of descriptors have their own rules for indexing.
static bool may_index(const Module *m, const Source *source, unsigned level) {
    Ref type = ir_pointee(m, source->variable);
    uint32_t storage_class = ir_storage_class(m, source->variable);
    return ir_op(m, hn_type_along(m, type, source->part.path, level)) == SpvOpTypeArray &&
           (storage_class == SpvStorageClassInput ||
            (storage_class == SpvStorageClassUniform && ir_op(m, type) == SpvOpTypeStruct));
}

// Whether the cells come from places that differ only at one level, where they are 0, 1, 2 and so on.
static bool runs_along_array(const Module *m, const Column *column, Source *first, unsigned *level) {
    if (!find_source(m, *column->cells, first))
        return false;
    *level = 0;
    for (unsigned row = 1; row < column->count; row++) {
        Source other;
        if (!find_source(m, column->cells[row], &other) || other.variable != first->variable ||
            other.part.depth != first->part.depth)
            return false;
        uint32_t *path = other.part.path;
        while (row == 1 && *level < other.part.depth && path[*level] == first->part.path[*level])
            ++*level;
        if (*level == other.part.depth || path[*level] != row)
            return false;
        path[*level] = 0;
        if (memcmp(path, first->part.path, other.part.depth * sizeof *path) != 0)
            return false;
    }
    return may_index(m, first, *level);
}

static bool take_member(const Module *m, const Column *whole, uint64_t member, Column *column) {
    column->count = whole->count;
    for (unsigned row = 0; row < whole->count; row++) {
        const Inst *cell = ir_at(m, whole->cells[row]);
        if (cell->op != SpvOpCompositeConstruct || !type_is_aggregate(m, cell->type) ||
            member >= cell->arg_count)
            return false;
        column->cells[row] = cell->args[member];
    }
    return true;
}

static bool can_look_up(const Module *m, const Column *column, unsigned *budget) {
    if (*budget < MAX_ROWS)
        return false;
    *budget -= MAX_ROWS;
    const Inst *first = ir_at(m, *column->cells);
    if (first->op != SpvOpCompositeConstruct) {
        Source source;
        unsigned level;
        return runs_along_array(m, column, &source, &level);
    }
    Column members;
    for (unsigned i = 0; i < first->arg_count; i++)
        if (!take_member(m, column, i, &members) || !can_look_up(m, &members, budget))
            return false;
    return true;
}

static Ref look_up(Module *m, const Column *column, Ref index) {
    const Inst *first = ir_at(m, *column->cells);
    Source source;
    unsigned level;
    if (runs_along_array(m, column, &source, &level)) {
        Ref pointer = hn_point_to_member(m, source.variable, source.part.path, source.part.depth);
        ir_set_arg(m, ir_at(m, pointer), CHAIN_INDICES + level, index);
        return hn_ir_load(m, pointer);
    }
    Ref *values = ARENA_RAW(&m->scratch, Ref, first->arg_count);
    Column members;
    for (unsigned i = 0; i < first->arg_count && take_member(m, column, i, &members); i++)
        values[i] = look_up(m, &members, index);
    return hn_ir_emit(m, SpvOpCompositeConstruct, first->type, values, first->arg_count);
}

Ref hn_look_up_in_sources(Module *m, Ref table, const Inst *chain, unsigned level) {
    const Inst *rows = ir_at(m, table);
    if (rows->op != SpvOpCompositeConstruct || ir_op(m, rows->type) != SpvOpTypeArray ||
        rows->arg_count < 2 || rows->arg_count > MAX_ROWS ||
        is_scalar_constant(m, chain_index(chain, level)) ||
        !hn_chain_is_fixed(m, chain, level + 1, chain_depth(chain)))
        return NO_REF;
    Column column = {.count = rows->arg_count};
    memcpy(column.cells, rows->args, column.count * sizeof(Ref));
    for (unsigned i = level + 1; i < chain_depth(chain); i++)
        if (!take_member(m, &column, const_bits(m, chain_index(chain, i)), &column))
            return NO_REF;
    unsigned budget = MAX_CELLS_COMPARED;
    return can_look_up(m, &column, &budget) ? look_up(m, &column, chain_index(chain, level)) : NO_REF;
}
