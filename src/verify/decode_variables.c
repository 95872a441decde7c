// Global variables. An optimiser may renumber, rename or drop them, so each gets a key from what the pipeline
// knows it by: a buffer from its binding, and an input or output from its location or built-in.
#include "verify/decoder.h"

static uint32_t decoration_of(const Decoder *d, uint32_t id, uint32_t member, SpvDecoration kind) {
    return hn_decoration_or(d->binary, id, member, kind, NO_NUMBER);
}

static const char *name_of(const Decoder *d, uint32_t variable, const DataType *type) {
    const char *name = hn_definition(d->binary, variable)->name;
    if ((!name || !*name) && type)
        name = hn_definition(d->binary, type->id)->name;
    return name && *name ? name : NULL;
}

static uint64_t place_resource(Decoder *d, uint32_t id, uint32_t storage_class, const DataType *type) {
    Resource resource = {.type = type,
                         .name = name_of(d, id, type),
                         .set = hn_decoration_or(d->binary, id, WHOLE_ID, SpvDecorationDescriptorSet, 0),
                         .binding = decoration_of(d, id, WHOLE_ID, SpvDecorationBinding)};
    uint64_t built_in = decoration_of(d, id, WHOLE_ID, SpvDecorationBuiltIn);
    if (storage_class == SpvStorageClassPushConstant)
        resource.address = key_in(AREA_PUSH_CONSTANT, 0);
    else if (storage_class == SpvStorageClassShaderRecordBufferKHR)
        resource.address = key_in(AREA_SHADER_RECORD, 0);
    else if (storage_class == SpvStorageClassWorkgroup)
        resource.address = key_in(AREA_WORKGROUP, 0);
    else if (resource.binding == NO_NUMBER)
        resource.address =
            key_in(AREA_HEAP, scramble(built_in, decoration_of(d, id, WHOLE_ID, SpvDecorationLocation))
                                  << BINDING_SHIFT);
    else if (d->setting->joins_aliased && storage_class != SpvStorageClassUniformConstant &&
             hn_decoration(d->binary, id, WHOLE_ID, SpvDecorationAliased))
        resource.address = key_in(AREA_DEVICE, 0);
    else
        resource.address = descriptor_address(resource.set, resource.binding);
    d->program->cooperates |= storage_class == SpvStorageClassWorkgroup;
    VECTOR_PUSH(d->arena, d->program->resources, resource);
    return resource.address;
}

static void set_direction(Port *port, uint32_t stage) {
    switch (port->storage_class) {
    case SpvStorageClassInput: port->is_input = true; break;
    case SpvStorageClassOutput: port->is_output = true; break;
    case SpvStorageClassIncomingRayPayloadKHR:
    case SpvStorageClassIncomingCallableDataKHR: port->is_input = port->is_output = true; break;
    case SpvStorageClassHitAttributeKHR: port->is_input = stage != SpvExecutionModelIntersectionKHR; break;
    case SpvStorageClassTaskPayloadWorkgroupEXT:
        port->is_input = stage_is_mesh(stage);
        port->is_output = !port->is_input;
        break;
    default: break;
    }
}

// `id` and `member` say where the decorations are.
static void add_port(Decoder *d, Port port, uint32_t id, uint32_t member, uint32_t element) {
    static const SpvDecoration telling[] = {SpvDecorationComponent, SpvDecorationIndex, SpvDecorationStream};
    port.element = element;
    port.built_in = decoration_of(d, id, member, SpvDecorationBuiltIn);
    port.location = decoration_of(d, id, member, SpvDecorationLocation);
    uint64_t identity = scramble(scramble(port.storage_class, element), port.built_in);
    if (port.storage_class == SpvStorageClassInput || port.storage_class == SpvStorageClassOutput) {
        identity = scramble(identity, port.location);
        identity = scramble(identity, hn_decoration(d->binary, id, member, SpvDecorationPatch) != NULL);
        for (unsigned i = 0; i < COUNT_OF(telling); i++)
            identity = scramble(identity, hn_decoration_or(d->binary, id, member, telling[i], 0));
    }
    port.key = key_in(AREA_PORT, identity << INDEX_BITS);
    VECTOR_PUSH(d->arena, d->program->ports, port);
}

// A block whose members have their own locations or built-ins is a port for each.
static void add_ports(Decoder *d, Port whole, uint32_t id) {
    const DataType *block = whole.type->opcode == SpvOpTypeArray ? whole.type->element : whole.type;
    if (!block->fields || !block->size ||
        (!hn_decoration(d->binary, block->id, 0, SpvDecorationBuiltIn) &&
         !hn_decoration(d->binary, block->id, 0, SpvDecorationLocation))) {
        add_port(d, whole, id, WHOLE_ID, NO_NUMBER);
        return;
    }
    for (uint32_t element = 0; element < whole.type->size / block->size; element++) {
        for (uint32_t member = 0; member < block->count; member++) {
            Port port = whole;
            uint32_t offset = element * block->size + block->fields[member].cell;
            port.type = block->fields[member].type;
            port.name = hn_member_name(d->binary, block->id, member);
            port.cell += offset;
            port.initializer += whole.initializer ? offset : 0;
            if (port.type->size)
                add_port(d, port, block->id, member, block == whole.type ? NO_NUMBER : element);
        }
    }
}

static uint32_t reserve_shared(Decoder *d, uint32_t size) {
    if (size >= MOST_CELLS - d->program->shared_size)
        REFUSE(d, "its shared variables are too large");
    d->program->cooperates = true;
    d->program->shared_size += size;
    return d->program->shared_size - size;
}

void hn_decode_global_variable(Decoder *d, Parts parts) {
    Entity *entity = hn_entity(d, parts.result);
    const DataType *pointer = entity->type, *type = pointer->element;
    require(d, pointer->opcode == SpvOpTypePointer);
    uint32_t initializer_at = 1;
    if (parts.opcode == SpvOpUntypedVariableKHR && parts.count > initializer_at)
        type = hn_data_type(d, parts.operands[initializer_at++]);
    Cell *value = &d->program->constants.items[entity->cell];
    if (pointer->space == SPACE_BYTES) {
        value->bits = place_resource(d, parts.result, pointer->storage_class, type);
        if (parts.count > initializer_at && pointer->storage_class == SpvStorageClassWorkgroup)
            d->program->clears_workgroup = true;
        return;
    }
    require(d, type != NULL);
    Port port = {.type = type,
                 .name = name_of(d, parts.result, type),
                 .storage_class = pointer->storage_class,
                 .space = pointer->space,
                 .cell = pointer->space == SPACE_OWN ? hn_reserve_cells(d, type->size)
                                                     : reserve_shared(d, type->size)};
    if (parts.count > initializer_at) {
        Argument initializer = hn_argument(d, parts.operands[initializer_at]);
        require(d, initializer.size == type->size);
        port.initializer = initializer.cell;
    }
    set_direction(&port, d->program->stage);
    value->bits = port.cell;
    entity->pointee = pointer->space == SPACE_OWN ? port.cell : 0;
    add_ports(d, port, parts.result);
}
