// Local variables, access chains, loads and stores. Unoptimised code is mostly these, on pointers that are
// known before it runs, and those become plain copies between cells.
#include "verify/decoder.h"

static Argument pointer_argument(const Decoder *d, uint32_t id) {
    Argument pointer = hn_argument(d, id);
    require(d, pointer.type->opcode == SpvOpTypePointer);
    return pointer;
}

static void point_at(Decoder *d, uint32_t id, const DataType *type, uint32_t cell) {
    uint32_t pointer = hn_define(d, id, type);
    hn_entity(d, id)->pointee = type->element ? cell : 0;
    Step *step = hn_add_step(d, DO_POINT);
    step->to = pointer;
    step->from = cell;
}

static void decode_variable(Decoder *d, Parts parts) {
    const DataType *type = hn_data_type(d, parts.type);
    require(d, type->opcode == SpvOpTypePointer && type->element && type->space == SPACE_OWN);
    uint32_t size = type->element->size, cell = hn_reserve_cells(d, size);
    point_at(d, parts.result, type, cell);
    if (parts.count > 1) {
        Argument initializer = hn_argument(d, parts.operands[1]);
        require(d, initializer.size == size);
        hn_add_copy(d, cell, initializer.cell, size);
    } else {
        Step *step = hn_add_step(d, DO_UNDEFINE);
        step->to = cell;
        step->size = size;
    }
}

typedef struct Chain {
    const DataType *pointee;
    bool in_bytes;
    uint64_t offset;
    Link *links;
    uint32_t link_count;
} Chain;

static void add_index(Decoder *d, Chain *chain, uint32_t id, uint64_t scale, uint32_t limit) {
    Argument index = hn_argument(d, id);
    require(d, index.size == 1);
    const Cell *constant =
        index.cell < d->program->constants.count ? &d->program->constants.items[index.cell] : NULL;
    if (constant && !constant->marks && constant->bits < limit)
        chain->offset += constant->bits * scale;
    else
        chain->links[chain->link_count++] = (Link){scale, index.cell, limit, index.type->scalar.bits};
}

static void descend(Decoder *d, Chain *chain, uint32_t id) {
    const DataType *type = chain->pointee;
    if (type->fields) {
        uint64_t member = hn_constant_bits(d, id);
        require(d, member < type->count);
        chain->offset += chain->in_bytes ? type->fields[member].offset : type->fields[member].cell;
        chain->pointee = type->fields[member].type;
    } else {
        require(d, type->count || type->opcode == SpvOpTypeRuntimeArray);
        chain->pointee = type->element;
        add_index(d, chain, id, chain->in_bytes ? type->stride : type->element->size, type->count);
    }
}

static void decode_chain(Decoder *d, Parts parts, bool is_untyped, bool has_element) {
    uint32_t at = is_untyped, base_id = parts.operands[at++];
    Argument base = pointer_argument(d, base_id);
    Chain chain = {.pointee = is_untyped ? hn_data_type(d, parts.operands[0]) : base.type->element,
                   .in_bytes = base.type->space == SPACE_BYTES,
                   .links = ARENA_RAW(d->arena, Link, parts.count)};
    require(d, chain.pointee != NULL);
    if (has_element)
        add_index(d, &chain, parts.operands[at++], chain.in_bytes ? base.type->stride : chain.pointee->size,
                  0);
    while (at < parts.count)
        descend(d, &chain, parts.operands[at++]);

    const DataType *type = hn_data_type(d, parts.type);
    require(d, type->opcode == SpvOpTypePointer && type->space == base.type->space &&
                   (!type->element || type->element->size == chain.pointee->size));
    uint32_t known = hn_entity(d, base_id)->pointee;
    if (known && !chain.link_count && !is_untyped) {
        point_at(d, parts.result, type, known + (uint32_t)chain.offset);
        return;
    }
    uint32_t result = hn_define(d, parts.result, hn_pointer_to(d, type, chain.pointee));
    Step *step = hn_add_step(d, DO_CHAIN);
    step->to = result;
    step->from = base.cell;
    step->offset = chain.offset;
    step->links = chain.links;
    step->count = chain.link_count;
}

// A load into `cell`, or a store from it. An untyped pointer takes its layout from the value's type.
static void add_access(Decoder *d, Action action, uint32_t pointer_id, const DataType *type, uint32_t cell) {
    Argument *pointer = ARENA_RAW(d->arena, Argument, 1);
    *pointer = pointer_argument(d, pointer_id);
    require(d, !pointer->type->element || pointer->type->element->size == type->size);
    uint32_t known = hn_entity(d, pointer_id)->pointee, storage_class = pointer->type->storage_class;
    if (known && action == DO_LOAD) {
        hn_add_copy(d, cell, known, type->size);
    } else if (known &&
               (storage_class == SpvStorageClassFunction || storage_class == SpvStorageClassPrivate)) {
        hn_add_copy(d, known, cell, type->size);
    } else {
        Step *step = hn_add_step(d, action);
        step->to = step->from = cell;
        step->size = type->size;
        step->type = pointer->type->element ? pointer->type->element : type;
        step->arguments = pointer;
        step->count = 1;
    }
}

static void decode_copy(Decoder *d, uint32_t target, uint32_t source) {
    const DataType *type = pointer_argument(d, source).type->element;
    if (!type)
        type = pointer_argument(d, target).type->element;
    require(d, type != NULL);
    uint32_t cell = hn_reserve_cells(d, type->size);
    add_access(d, DO_LOAD, source, type, cell);
    add_access(d, DO_STORE, target, type, cell);
}

bool hn_decode_access(Decoder *d, Parts parts) {
    switch (parts.opcode) {
    case SpvOpVariable: decode_variable(d, parts); break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: decode_chain(d, parts, false, false); break;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: decode_chain(d, parts, false, true); break;
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR: decode_chain(d, parts, true, false); break;
    case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpUntypedInBoundsPtrAccessChainKHR: decode_chain(d, parts, true, true); break;
    case SpvOpLoad: {
        const DataType *type = hn_data_type(d, parts.type);
        add_access(d, DO_LOAD, parts.operands[0], type, hn_define(d, parts.result, type));
        break;
    }
    case SpvOpStore: {
        Argument value = hn_argument(d, parts.operands[1]);
        add_access(d, DO_STORE, parts.operands[0], value.type, value.cell);
        break;
    }
    case SpvOpCopyMemory: decode_copy(d, parts.operands[0], parts.operands[1]); break;
    case SpvOpUntypedVariableKHR:
    case SpvOpCopyMemorySized: REFUSE(d, "it has an %s in a function", opcode_name(parts.opcode));
    default: return false;
    }
    return true;
}
