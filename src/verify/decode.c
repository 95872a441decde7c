// Decodes what lies outside functions: constants, and the entry point's execution modes. An OpSpecConstantOp
// is decoded as code is, and its steps are run at once.
#include "verify/decoder.h"

enum { MOST_INVOCATIONS = 1024 };

Entity *hn_entity(const Decoder *d, uint32_t id) {
    return &d->entities[hn_definition(d->binary, id) - d->binary->definitions.items];
}

Argument hn_argument(const Decoder *d, uint32_t id) {
    const Entity *entity = hn_entity(d, id);
    if (!entity->type)
        REFUSE(d, "%%%u is used where it has no value", (unsigned)id);
    return (Argument){entity->type, entity->cell, entity->type->size};
}

// Until the first variable is laid out, all cells are constants.
uint32_t hn_reserve_cells(Decoder *d, uint32_t size) {
    Program *program = d->program;
    if (size >= MOST_CELLS - program->own_size)
        REFUSE(d, "its values and variables are too large");
    program->own_size += size;
    while (!d->in_function && program->constants.count < program->own_size)
        VECTOR_PUSH(d->arena, program->constants, (Cell){0});
    return program->own_size - size;
}

uint32_t hn_define(Decoder *d, uint32_t id, const DataType *type) {
    Entity *entity = hn_entity(d, id);
    entity->cell = hn_reserve_cells(d, type->size);
    entity->type = type;
    return entity->cell;
}

Step *hn_add_step(Decoder *d, Action action) {
    Step step = {.action = (uint8_t)action,
                 .line = d->line,
                 .opcode = *d->instruction & SpvOpCodeMask,
                 .instruction = d->instruction};
    VECTOR_PUSH(d->arena, d->program->steps, step);
    return &VECTOR_LAST(d->program->steps);
}

void hn_add_copy(Decoder *d, uint32_t to, uint32_t from, uint32_t size) {
    Step *step = hn_add_step(d, DO_COPY);
    step->to = to;
    step->from = from;
    step->size = size;
}

uint64_t hn_constant_bits(const Decoder *d, uint32_t id) {
    Argument constant = hn_argument(d, id);
    require(d, constant.size == 1 && constant.cell < d->program->constants.count);
    Cell cell = d->program->constants.items[constant.cell];
    if (cell.marks & CELL_UNDEFINED)
        REFUSE(d, "the constant %%%u is undefined", (unsigned)id);
    return cell.bits;
}

static void evaluate(Decoder *d, Parts parts) {
    hn_decode_instruction(d, parts);
    Cell *cells = d->program->constants.items;
    for (uint32_t i = 0; i < d->program->steps.count; i++) {
        const Step *step = &d->program->steps.items[i];
        switch (step->action) {
        case DO_COPY: memmove(&cells[step->to], &cells[step->from], step->size * sizeof *cells); break;
        case DO_INTEGERS:
        case DO_ALU: hn_run_alu(step, cells); break;
        case DO_COMPUTE: hn_compute(step, cells); break;
        case DO_UNDEFINE:
            for (uint32_t k = 0; k < step->size; k++)
                cells[step->to + k] = UNDEFINED_CELL;
            break;
        default: REFUSE(d, "it has a constant made by %s", opcode_name(parts.opcode));
        }
    }
    d->program->steps.count = 0;
}

static void decode_scalar_constant(Decoder *d, Parts parts) {
    const DataType *type = hn_data_type(d, parts.type);
    require(d, type->size == 1);
    Cell value = exact_cell(hn_constant_literal(parts, type->scalar));
    const uint32_t *spec_id = hn_decoration(d->binary, parts.result, WHOLE_ID, SpvDecorationSpecId);
    for (uint32_t i = 0; spec_id && i < d->setting->spec_count; i++) {
        SpecValue given = d->setting->specs[i];
        if (given.spec_id != *spec_id)
            continue;
        value.origin = given.origin;
        if (!given.is_unset)
            value.bits =
                type->scalar.kind == SCALAR_BOOL ? given.bits != 0 : low_bits(given.bits, type->scalar.bits);
    }
    uint32_t cell = hn_define(d, parts.result, type);
    d->program->constants.items[cell] = value;
}

// An array of integers, packed into the instruction's words.
static void decode_data(Decoder *d, Parts parts) {
    const DataType *type = hn_data_type(d, parts.type);
    uint32_t first = hn_define(d, parts.result, type), bits = type->scalar.bits;
    for (uint32_t i = 0; i < type->size && (i + (uint64_t)1) * bits <= (uint64_t)32 * parts.count; i++) {
        const uint32_t *words = &parts.operands[i * bits / 32];
        d->program->constants.items[first + i].bits =
            bits == 64 ? (uint64_t)words[1] << 32 | words[0] : low_bits(words[0] >> i * bits % 32, bits);
    }
}

static void decode_constant(Decoder *d, Parts parts) {
    enum { DESCRIPTOR_SIZE = 64 }; // any will do
    switch (parts.opcode) {
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse: decode_scalar_constant(d, parts); return;
    case SpvOpConstantSizeOfEXT:
        parts.operands = (const uint32_t[]){DESCRIPTOR_SIZE};
        parts.count = 1;
        decode_scalar_constant(d, parts);
        return;
    case SpvOpConstantDataKHR:
    case SpvOpSpecConstantDataKHR: decode_data(d, parts); return;
    case SpvOpConstantNull: hn_define(d, parts.result, hn_data_type(d, parts.type)); return;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: parts.opcode = SpvOpCompositeConstruct; break;
    case SpvOpConstantCompositeReplicateEXT:
    case SpvOpSpecConstantCompositeReplicateEXT: parts.opcode = SpvOpCompositeConstructReplicateEXT; break;
    case SpvOpSpecConstantOp: {
        parts.opcode = *parts.operands++;
        const Grammar *grammar = core_grammar(parts.opcode);
        require(d, grammar && grammar->has_type && --parts.count >= grammar->required);
        break;
    }
    case SpvOpUndef:
    case SpvOpPoisonKHR: break;
    default: return; // A use of it will be refused.
    }
    evaluate(d, parts);
}

static void read_workgroup_size(Decoder *d, const uint32_t *operands, bool are_ids) {
    for (unsigned axis = 0; axis < 3; axis++)
        d->program->workgroup_size[axis] =
            are_ids ? (uint32_t)hn_constant_bits(d, operands[axis]) : operands[axis];
}

static void read_mode(Decoder *d, uint32_t mode, const uint32_t *operands) {
    FloatRules *rules = &d->floats[width_index(operands[0])];
    switch (mode) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        read_workgroup_size(d, operands, mode == SpvExecutionModeLocalSizeId);
        break;
    case SpvExecutionModeOutputVertices:
        if (d->program->stage == SpvExecutionModelTessellationControl)
            d->program->workgroup_size[0] = operands[0];
        break;
    case SpvExecutionModeInvocations: d->program->workgroup_size[0] = operands[0]; break;
    case SpvExecutionModeSignedZeroInfNanPreserve: rules->grants &= GRANT_REARRANGING; break;
    case SpvExecutionModeRoundingModeRTZ: rules->mode |= FOLD_ROUND_TOWARD_ZERO; break;
    case SpvExecutionModeDenormFlushToZero: rules->mode |= FOLD_FLUSH_TO_ZERO; break;
    default: break;
    }
}

static void read_modes(Decoder *d, uint32_t function) {
    bool has_default = false;
    for (uint32_t i = 0; i < d->binary->modes.count; i++) {
        Parts parts = hn_parts(d->instruction = d->binary->modes.items[i]);
        if (parts.operands[0] != function)
            continue;
        if (parts.operands[1] != SpvExecutionModeFPFastMathDefault) {
            read_mode(d, parts.operands[1], parts.operands + 2);
            continue;
        }
        // Once one type has a default, the types that have none get no permissions.
        for (unsigned width = 0; !has_default && width < WIDTH_COUNT; width++)
            d->floats[width].grants = 0;
        has_default = true;
        d->floats[width_index(hn_scalar_of(d->binary, parts.operands[2]).bits)].grants =
            grants_of_mask((uint32_t)hn_constant_bits(d, parts.operands[3]));
    }
}

static bool is_variable(Parts parts) {
    return parts.opcode == SpvOpVariable || parts.opcode == SpvOpUntypedVariableKHR;
}

static bool has_workgroup_layout(const Binary *binary) {
    for (uint32_t i = 0; i < binary->globals.count; i++) {
        Parts parts = hn_parts(binary->globals.items[i]);
        if (parts.opcode == SpvOpTypeUntypedPointerKHR && parts.operands[0] == SpvStorageClassWorkgroup)
            return true;
        if (parts.opcode == SpvOpTypePointer && parts.operands[0] == SpvStorageClassWorkgroup &&
            hn_decoration(binary, parts.operands[1], WHOLE_ID, SpvDecorationBlock))
            return true;
    }
    return false;
}

// The WorkgroupSize built-in overrides the execution mode.
static void settle_workgroup_size(Decoder *d) {
    Program *program = d->program;
    for (uint32_t i = 0; i < d->binary->globals.count; i++) {
        Parts parts = hn_parts(d->instruction = d->binary->globals.items[i]);
        if (!parts.type || is_variable(parts) || !stage_has_workgroups(program->stage) ||
            hn_decoration_or(d->binary, parts.result, WHOLE_ID, SpvDecorationBuiltIn, NO_NUMBER) !=
                SpvBuiltInWorkgroupSize)
            continue;
        Argument size = hn_argument(d, parts.result);
        require(d, size.size == 3);
        for (unsigned axis = 0; axis < 3; axis++)
            program->workgroup_size[axis] = (uint32_t)program->constants.items[size.cell + axis].bits;
    }
    const uint32_t *size = program->workgroup_size;
    double count = (double)size[0] * size[1] * size[2];
    if (count < 1 || count > MOST_INVOCATIONS)
        REFUSE(d, "its workgroups have %.0f invocations, not 1 to %d", count, MOST_INVOCATIONS);
}

void hn_decode(Program *program, Arena *arena, const Binary *binary, const EntryPoint *entry,
               const Setting *setting) {
    enum { TWO_QUADS = 8, A_FEW = 4 };
    *program =
        (Program){.binary = binary,
                  .stage = entry->stage,
                  .subgroup_size = setting->subgroup_size,
                  .workgroup_size = {entry->stage == SpvExecutionModelFragment ? TWO_QUADS : A_FEW, 1, 1},
                  .feature_count = 1};
    Decoder d = {.arena = arena,
                 .binary = binary,
                 .setting = setting,
                 .program = program,
                 .entities = ARENA_NEW(arena, Entity, binary->definitions.count),
                 .has_workgroup_layout = has_workgroup_layout(binary)};
    VECTOR_PUSH(arena, program->lines, (SourceLine){0});
    hn_reserve_cells(&d, 1); // so that 0 can mean no cell
    for (uint32_t i = 0; i < binary->globals.count; i++) {
        Parts parts = hn_parts(d.instruction = binary->globals.items[i]);
        if (is_variable(parts))
            hn_define(&d, parts.result, hn_data_type(&d, parts.type));
        else if (!hn_decode_type(&d, parts))
            decode_constant(&d, parts);
    }
    for (unsigned width = 0; width < WIDTH_COUNT; width++)
        d.floats[width].grants = GRANT_ALL;
    read_modes(&d, entry->function);
    settle_workgroup_size(&d);

    d.in_function = true;
    for (uint32_t i = 0; i < binary->globals.count; i++) {
        Parts parts = hn_parts(d.instruction = binary->globals.items[i]);
        if (is_variable(parts))
            hn_decode_global_variable(&d, parts);
    }
    hn_decode_functions(&d, entry->function);
}
