// Functions and their control flow. Only what the entry point can reach is decoded. A phi becomes two copies:
// each edge leaves its value in a spare place, and the block takes it from there, so that the phis of one
// block all read the values of before the edge.
#include "verify/decoder.h"

// The instructions that end a block.
typedef struct Ending {
    Parts merge; // its opcode is 0 if there is none
    Parts terminator;
} Ending;

static bool ends_block(uint32_t opcode) {
    switch (opcode) {
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpReturn:
    case SpvOpReturnValue: return true;
    default: return ends_invocation(opcode);
    }
}

static Instruction block_start(Decoder *d, uint32_t block) {
    Instruction label = hn_definition(d->binary, block)->instruction;
    if (hn_parts(label).opcode != SpvOpLabel)
        REFUSE(d, "%%%u is used as a block, and is none", (unsigned)block);
    return label;
}

static Ending ending_of(Decoder *d, uint32_t block) {
    Ending ending = {0};
    for (Instruction at = next_instruction(block_start(d, block));; at = next_instruction(at)) {
        uint32_t opcode = at < d->binary->end ? *at & SpvOpCodeMask : SpvOpFunctionEnd;
        if (opcode == SpvOpLabel || opcode == SpvOpFunctionEnd)
            REFUSE(d, "the block %%%u has no terminator", (unsigned)block);
        if (opcode == SpvOpSelectionMerge || opcode == SpvOpLoopMerge)
            ending.merge = hn_parts(at);
        if (ends_block(opcode)) {
            ending.terminator = hn_parts(at);
            return ending;
        }
    }
}

// The values and blocks of a terminator. A block is in the place of each step.
static uint32_t list_cases(Decoder *d, Parts parts, Case **cases) {
    uint32_t count = 0;
    *cases = ARENA_NEW(d->arena, Case, parts.count + 1);
    if (parts.opcode == SpvOpBranch)
        (*cases)[count++].step = parts.operands[0];
    if (parts.opcode == SpvOpBranchConditional || parts.opcode == SpvOpSwitch)
        (*cases)[count++].step = parts.operands[1];
    if (parts.opcode == SpvOpBranchConditional)
        (*cases)[count++].step = parts.operands[2];
    if (parts.opcode == SpvOpSwitch) {
        Scalar selector = hn_scalar_of(d->binary, parts_of_id(d->binary, parts.operands[0]).type);
        uint32_t width = selector.bits > 32 ? 2 : 1;
        for (uint32_t at = 2; at + width < parts.count; at += width + 1) {
            Parts literal = {.operands = &parts.operands[at], .count = width};
            (*cases)[count++] = (Case){hn_constant_literal(literal, selector), parts.operands[at + width]};
        }
    }
    return count;
}

// The blocks in postorder, by a search that tries a merge block first and a continue target second. It has a
// stack of its own, on which a block stands under a 0 while its successors are searched.
static Words blocks_in_postorder(Decoder *d, uint32_t first) {
    Words stack = {0}, order = {0};
    VECTOR_PUSH(d->arena, stack, first);
    while (stack.count) {
        uint32_t block = VECTOR_POP(stack);
        if (!block) {
            block = VECTOR_POP(stack);
            VECTOR_PUSH(d->arena, order, block);
            continue;
        }
        if (hn_entity(d, block)->is_queued)
            continue;
        hn_entity(d, block)->is_queued = true;
        Ending ending = ending_of(d, block);
        Case *cases;
        uint32_t count = list_cases(d, ending.terminator, &cases);
        if (ending.merge.opcode == SpvOpLoopMerge)
            cases[count++].step = ending.merge.operands[1];
        VECTOR_PUSH(d->arena, stack, block);
        VECTOR_PUSH(d->arena, stack, 0);
        for (uint32_t i = 0; i < count + (ending.merge.opcode != 0); i++) {
            uint32_t successor = i < count ? cases[i].step : ending.merge.operands[0];
            block_start(d, successor);
            VECTOR_PUSH(d->arena, stack, successor);
        }
    }
    return order;
}

static void set_line(Decoder *d, const char *file, uint32_t number) {
    SourceLine last = VECTOR_LAST(d->program->lines);
    if ((last.file != file || last.number != number) && d->program->lines.count <= UINT16_MAX)
        VECTOR_PUSH(d->arena, d->program->lines, (SourceLine){file, number});
    d->line = d->program->lines.count <= UINT16_MAX ? (uint16_t)(d->program->lines.count - 1) : 0;
}

// Returns false unless the instruction is one that says nothing of what the shader does.
static bool decode_debug(Decoder *d, Parts parts) {
    enum { DEBUG_LINE = 103, DEBUG_NO_LINE = 104 }; // of NonSemantic.Shader.DebugInfo
    enum { SET, NUMBER, SOURCE, FIRST_LINE, SOURCE_FILE = SOURCE };
    if (parts.opcode == SpvOpLine)
        set_line(d, hn_string_of(d->binary, parts.operands[0]), parts.operands[1]);
    if (parts.opcode == SpvOpNoLine)
        d->line = 0;
    if (parts.opcode != SpvOpExtInst && parts.opcode != SpvOpExtInstWithForwardRefsKHR)
        return parts.opcode == SpvOpLine || parts.opcode == SpvOpNoLine || parts.opcode == SpvOpNop;
    const char *set = hn_string_of(d->binary, parts.operands[SET]);
    if (strstr(set, "NonSemantic.Shader.DebugInfo") == set) {
        if (parts.operands[NUMBER] == DEBUG_NO_LINE)
            d->line = 0;
        if (parts.operands[NUMBER] == DEBUG_LINE && parts.count > FIRST_LINE) {
            Parts source = parts_of_id(d->binary, parts.operands[SOURCE]);
            require(d, source.count > SOURCE_FILE);
            set_line(d, hn_string_of(d->binary, source.operands[SOURCE_FILE]),
                     (uint32_t)hn_constant_bits(d, parts.operands[FIRST_LINE]));
        }
    }
    return strstr(set, "NonSemantic.") == set || strstr(set, "DebugInfo");
}

// Gives a function's result and parameters their cells. Returns its first parameter, or else its first block.
static Instruction queue_function(Decoder *d, uint32_t function) {
    Entity *entity = hn_entity(d, function);
    Instruction start = hn_definition(d->binary, function)->instruction;
    if (hn_parts(start).opcode != SpvOpFunction)
        REFUSE(d, "%%%u is used as a function, and is none", (unsigned)function);
    if (entity->is_queued)
        return next_instruction(start);
    entity->is_queued = true;
    entity->cell = hn_reserve_cells(d, hn_data_type(d, hn_parts(start).type)->size);
    VECTOR_PUSH(d->arena, d->functions, function);
    for (Instruction at = start; hn_parts(at).opcode != SpvOpLabel; at = next_instruction(at)) {
        Parts parts = hn_parts(at);
        if (parts.opcode == SpvOpFunctionEnd)
            REFUSE(d, "it calls %%%u, whose body is in another module", (unsigned)function);
        if (parts.opcode == SpvOpFunctionParameter)
            hn_define(d, parts.result, hn_data_type(d, parts.type));
    }
    return next_instruction(start);
}

static void decode_call(Decoder *d, Parts parts) {
    uint32_t callee = parts.operands[0], given = 1;
    for (Instruction at = queue_function(d, callee); hn_parts(at).opcode != SpvOpLabel;
         at = next_instruction(at)) {
        if (hn_parts(at).opcode != SpvOpFunctionParameter)
            continue;
        require(d, given < parts.count);
        Argument parameter = hn_argument(d, hn_parts(at).result),
                 argument = hn_argument(d, parts.operands[given++]);
        require(d, parameter.size == argument.size);
        hn_add_copy(d, parameter.cell, argument.cell, argument.size);
    }
    VECTOR_PUSH(d->arena, d->calls, (Jump){.step = d->program->steps.count, .target = callee});
    hn_add_step(d, DO_CALL);
    const DataType *type = hn_data_type(d, parts_of_id(d->binary, callee).type);
    uint32_t result = hn_define(d, parts.result, type);
    if (type->size)
        hn_add_copy(d, result, hn_entity(d, callee)->cell, type->size);
}

static void decode_terminator(Decoder *d, Parts parts, uint32_t function, uint32_t block) {
    if (parts.opcode == SpvOpReturnValue) {
        Argument value = hn_argument(d, parts.operands[0]);
        require(d, value.size == hn_data_type(d, parts_of_id(d->binary, function).type)->size);
        hn_add_copy(d, hn_entity(d, function)->cell, value.cell, value.size);
    }
    if (parts.opcode == SpvOpReturn || parts.opcode == SpvOpReturnValue) {
        hn_add_step(d, DO_RETURN);
        return;
    }
    if (ends_invocation(parts.opcode)) {
        hn_decode_instruction(d, parts);
        return;
    }
    Step *step = hn_add_step(d, parts.opcode == SpvOpBranch   ? DO_JUMP
                                : parts.opcode == SpvOpSwitch ? DO_SWITCH
                                                              : DO_BRANCH);
    step->count = list_cases(d, parts, &step->cases);
    if (step->action != DO_JUMP) {
        Argument selector = hn_argument(d, parts.operands[0]);
        require(d, selector.size == 1);
        step->from = selector.cell;
        step->type = selector.type;
    }
    // Comparisons of specialisation constants are made before the program runs, so the search sees only this.
    if (step->action == DO_SWITCH || (step->action == DO_BRANCH && step->from < d->program->constants.count))
        step->site = d->program->feature_count++;
    for (uint32_t i = 0; i < step->count; i++) {
        hn_entity(d, step->cases[i].step)->is_reached = true;
        VECTOR_PUSH(d->arena, d->jumps, (Jump){d->program->steps.count - 1, i, block, step->cases[i].step});
    }
}

static void decode_block(Decoder *d, uint32_t function, uint32_t block) {
    Program *program = d->program;
    Entity *entity = hn_entity(d, block);
    Ending ending = ending_of(d, block);
    d->instruction = block_start(d, block);
    d->line = 0;
    entity->step = program->steps.count;
    hn_add_step(d, DO_BLOCK)->site = program->feature_count;
    if (ending.terminator.opcode != SpvOpUnreachable)
        VECTOR_PUSH(d->arena, program->blocks, program->feature_count);
    program->feature_count++;
    if (entity->loop)
        hn_add_step(d, DO_LEAVE_LOOP)->from = entity->loop;
    if (ending.merge.opcode == SpvOpLoopMerge) {
        hn_entity(d, ending.merge.operands[0])->loop = program->steps.count;
        hn_add_step(d, DO_ENTER_LOOP)->site = program->feature_count++;
        program->deepest++;
    }
    for (;;) {
        Parts parts = hn_parts(d->instruction = next_instruction(d->instruction));
        if (ends_block(parts.opcode)) {
            decode_terminator(d, parts, function, block);
            return;
        }
        if (parts.opcode == SpvOpPhi) {
            const DataType *type = hn_data_type(d, parts.type);
            uint32_t incoming = hn_entity(d, parts.result)->incoming = hn_reserve_cells(d, type->size);
            hn_add_copy(d, hn_define(d, parts.result, type), incoming, type->size);
        } else if (parts.opcode == SpvOpFunctionCall) {
            decode_call(d, parts);
        } else if (parts.opcode != SpvOpSelectionMerge && parts.opcode != SpvOpLoopMerge &&
                   !decode_debug(d, parts)) {
            hn_decode_instruction(d, parts);
            hn_relax_result(d, parts);
        }
    }
}

// An edge into a block with phis goes by way of some copies after the function's last block.
static void aim_jump(Decoder *d, Jump jump) {
    uint32_t detour = d->program->steps.count, target = hn_entity(d, jump.target)->step;
    for (Instruction at = next_instruction(block_start(d, jump.target));; at = next_instruction(at)) {
        Parts phi = hn_parts(d->instruction = at);
        if (phi.opcode != SpvOpPhi && (ends_block(phi.opcode) || !decode_debug(d, phi)))
            break;
        for (uint32_t i = 0; phi.opcode == SpvOpPhi && i + 1 < phi.count; i += 2) {
            if (phi.operands[i + 1] != jump.from_block)
                continue;
            Argument value = hn_argument(d, phi.operands[i]);
            require(d, value.size == hn_argument(d, phi.result).size);
            hn_add_copy(d, hn_entity(d, phi.result)->incoming, value.cell, value.size);
        }
    }
    if (d->program->steps.count > detour) {
        hn_add_step(d, DO_JUMP)->to = target;
        target = detour;
    }
    Step *step = &d->program->steps.items[jump.step];
    step->to = step->cases[jump.case_index].step = target;
}

static void decode_function(Decoder *d, uint32_t function) {
    Instruction label = queue_function(d, function);
    while (hn_parts(label).opcode != SpvOpLabel)
        label = next_instruction(label);
    Words order = blocks_in_postorder(d, hn_parts(label).result);
    hn_entity(d, function)->step = d->program->steps.count;
    hn_entity(d, hn_parts(label).result)->is_reached = true;
    d->program->deepest++;
    d->jumps.count = 0;
    while (order.count) {
        uint32_t block = VECTOR_POP(order);
        if (hn_entity(d, block)->is_reached)
            decode_block(d, function, block);
    }
    for (uint32_t i = 0; i < d->jumps.count; i++) {
        if (!hn_entity(d, d->jumps.items[i].target)->step &&
            d->jumps.items[i].target != hn_parts(label).result)
            REFUSE(d, "its control flow is not structured");
        aim_jump(d, d->jumps.items[i]);
    }
}

void hn_decode_functions(Decoder *d, uint32_t entry) {
    queue_function(d, entry);
    for (uint32_t i = 0; i < d->functions.count; i++)
        decode_function(d, d->functions.items[i]);
    for (uint32_t i = 0; i < d->calls.count; i++)
        d->program->steps.items[d->calls.items[i].step].to = hn_entity(d, d->calls.items[i].target)->step;
}
