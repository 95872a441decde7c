// The instructions of a block, apart from memory and control flow. Building and taking apart composites needs
// only copies, and a part of a value simply shares its cells. Arithmetic is matched with an opcode of the
// table. Everything else keeps its SPIR-V opcode, with its ids and its literals told apart by the grammar.
#include "verify/decoder.h"

static const DataType no_type = {.opcode = SpvOpTypeVoid};

// The part of a composite that literal indices name.
static Argument part_of(const Decoder *d, Argument whole, const uint32_t *indices, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const DataType *type = whole.type;
        // The size of a cooperative matrix is the driver's choice, so a valid module may overstep it.
        uint32_t index = type->rows ? indices[i] % type->count : indices[i];
        require(d, index < type->count);
        whole.type = type->fields ? type->fields[index].type : type->element;
        whole.cell += type->fields ? type->fields[index].cell : index * type->element->size;
    }
    whole.size = whole.type->size;
    return whole;
}

static void share_cells(Decoder *d, Parts parts, Argument value) {
    const DataType *type = hn_data_type(d, parts.type);
    require(d, type->size == value.size);
    Entity *entity = hn_entity(d, parts.result);
    entity->type = type->opcode == SpvOpTypePointer ? value.type : type;
    entity->cell = value.cell;
}

static void undefine(Decoder *d, uint32_t cell, uint32_t size) {
    Step *step = hn_add_step(d, DO_UNDEFINE);
    step->to = cell;
    step->size = size;
}

static void decode_construct(Decoder *d, Parts parts) {
    const DataType *type = hn_data_type(d, parts.type);
    bool repeats = parts.opcode == SpvOpCompositeConstructReplicateEXT || (type->rows && parts.count == 1);
    uint32_t result = hn_reserve_cells(d, type->size), filled = 0;
    for (uint32_t i = 0; repeats ? filled < type->size : i < parts.count; i++) {
        Argument part = hn_argument(d, parts.operands[repeats ? 0 : i]);
        require(d, part.size <= type->size - filled && (part.size || !repeats));
        hn_add_copy(d, result + filled, part.cell, part.size);
        filled += part.size;
    }
    require(d, filled == type->size);
    share_cells(d, parts, (Argument){type, result, type->size});
}

static void decode_insert(Decoder *d, Parts parts) {
    Argument object = hn_argument(d, parts.operands[0]), whole = hn_argument(d, parts.operands[1]);
    Argument result = {whole.type, hn_reserve_cells(d, whole.size), whole.size};
    Argument part = part_of(d, result, parts.operands + 2, parts.count - 2);
    require(d, part.size == object.size);
    hn_add_copy(d, result.cell, whole.cell, whole.size);
    hn_add_copy(d, part.cell, object.cell, object.size);
    share_cells(d, parts, result);
}

static void decode_shuffle(Decoder *d, Parts parts) {
    Argument first = hn_argument(d, parts.operands[0]), second = hn_argument(d, parts.operands[1]);
    const DataType *type = hn_data_type(d, parts.type);
    require(d, type->size == parts.count - 2);
    uint32_t result = hn_define(d, parts.result, type);
    for (uint32_t i = 0; i < type->size; i++) {
        uint32_t index = parts.operands[2 + i];
        if (index < first.size + second.size)
            hn_add_copy(d, result + i,
                        index < first.size ? first.cell + index : second.cell + index - first.size, 1);
        else
            undefine(d, result + i, 1);
    }
}

static bool decode_composite(Decoder *d, Parts parts) {
    switch (parts.opcode) {
    case SpvOpUndef:
    case SpvOpPoisonKHR: {
        const DataType *type = hn_data_type(d, parts.type);
        undefine(d, hn_define(d, parts.result, type), type->size);
        break;
    }
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpExpectKHR: share_cells(d, parts, hn_argument(d, parts.operands[0])); break;
    case SpvOpImage:
        share_cells(d, parts, (Argument){&no_type, hn_argument(d, parts.operands[0]).cell, 1});
        break;
    case SpvOpCompositeExtract:
        share_cells(d, parts,
                    part_of(d, hn_argument(d, parts.operands[0]), parts.operands + 1, parts.count - 1));
        break;
    case SpvOpCompositeConstruct:
    case SpvOpCompositeConstructReplicateEXT: decode_construct(d, parts); break;
    case SpvOpCompositeInsert: decode_insert(d, parts); break;
    case SpvOpVectorShuffle: decode_shuffle(d, parts); break;
    case SpvOpAssumeTrueKHR: break;
    default: return false;
    }
    return true;
}

// An id that is a type becomes an argument of that type with no cells.
static void gather_operands(Decoder *d, Step *step, Parts parts) {
    bool *is_id = ARENA_NEW(d->arena, bool, parts.count);
    uint32_t first = 0;
    if (parts.opcode == SpvOpExtInst) {
        first = step->is_glsl ? 2 : 1;
        for (uint32_t i = 2; i < parts.count; i++)
            is_id[i] = true;
    } else if (parts.opcode >= UNKNOWN_VALUE) {
        for (uint32_t i = 0; i < parts.count; i++) {
            uint32_t index = hn_key_find(&d->binary->ids, parts.operands[i]);
            is_id[i] = index != NO_NUMBER && d->entities[index].type;
        }
    } else {
        OperandWalk walk = {.words = parts.operands, .count = parts.count, .is_id = is_id};
        hn_walk_operands(&walk, grammar_of(parts.opcode)->operands);
        if (walk.unknown)
            REFUSE(d, "it has the %s %u, which hone does not know", walk.unknown,
                   (unsigned)walk.unknown_value);
        require(d, !walk.malformed);
    }
    Argument *arguments = ARENA_NEW(d->arena, Argument, parts.count + 1);
    uint32_t *literals = ARENA_NEW(d->arena, uint32_t, parts.count + 2);
    arguments[0].type = &no_type;
    for (uint32_t i = 0; parts.opcode >= UNKNOWN_VALUE && i < d->binary->unknowns.count; i++)
        if (d->binary->unknowns.items[i].instruction == d->instruction)
            literals[++literals[0]] = d->binary->unknowns.items[i].opcode;
    for (uint32_t i = first; i < parts.count; i++) {
        const Entity *entity = is_id[i] ? hn_entity(d, parts.operands[i]) : NULL;
        if (!entity)
            literals[++literals[0]] = parts.operands[i];
        else if (entity->declared || !parts_of_id(d->binary, parts.operands[i]).type)
            arguments[step->count++] = (Argument){entity->declared ? entity->declared : &no_type, 0, 0};
        else if (parts_of_id(d->binary, parts.operands[i]).opcode == SpvOpFunction)
            REFUSE(d, "it passes a function to %s", opcode_name(parts.opcode));
        else
            arguments[step->count++] = hn_argument(d, parts.operands[i]);
    }
    step->arguments = arguments;
    step->literals = literals;
}

// The permissions go by the width of the operands, and the rounding by that of the result.
static void read_float_rules(const Decoder *d, Step *step, uint32_t id) {
    Scalar result = step->type->size ? hn_leaf(step->type, 0, NULL) : UINT32_SCALAR,
           operand = argument_scalar(step, 0);
    bool gives_float = result.kind == SCALAR_FLOAT, takes_float = operand.kind == SCALAR_FLOAT;
    step->operation.width = gives_float || !takes_float ? result.bits : operand.bits;
    if (!id || (!gives_float && !takes_float))
        return;
    FloatRules rules = d->floats[width_index(step->operation.width)];
    if (takes_float) {
        rules.grants |= d->floats[width_index(operand.bits)].grants;
        rules.mode |= gives_float ? 0 : d->floats[width_index(operand.bits)].mode;
    }
    const uint32_t *fast_math = hn_decoration(d->binary, id, WHOLE_ID, SpvDecorationFPFastMathMode);
    const uint32_t *rounding = hn_decoration(d->binary, id, WHOLE_ID, SpvDecorationFPRoundingMode);
    if (fast_math)
        rules.grants = grants_of_mask(*fast_math);
    if (rounding)
        rules.mode = *rounding == SpvFPRoundingModeRTZ ? rules.mode | FOLD_ROUND_TOWARD_ZERO
                                                       : rules.mode & ~FOLD_ROUND_TOWARD_ZERO;
    if (rounding || hn_decoration(d->binary, id, WHOLE_ID, SpvDecorationNoContraction))
        rules.grants &= (uint8_t)~GRANT_REARRANGING;
    step->operation.grants = rules.grants & d->setting->grants;
    step->operation.mode = rules.mode;
}

// Whether a value can be an opcode's source or result. The first unsized one settles `width`.
static bool fits(OpType wanted, const DataType *type, bool is_count, unsigned *width) {
    if ((wanted.base == BASE_FLOAT) != (type->scalar.kind == SCALAR_FLOAT) || !type->scalar.bits ||
        !type->size || (wanted.components && wanted.components != type->size))
        return false;
    if (!wanted.bits && !*width)
        *width = type->scalar.bits;
    return is_count || type->scalar.bits == op_type_bits(wanted, *width);
}

// The domains of these are a range of the second operand, which DO_INTEGERS tests for itself.
static bool is_simple_integer_step(Step *step, const OpInfo *info) {
    unsigned alu = step->operation.alu;
    bool shifts = alu == ALU_ISHL || alu == ALU_ISHR || alu == ALU_USHR,
         divides = alu == ALU_UDIV || alu == ALU_UMOD;
    if (step->count > 2 || step->size != 1 || info->result.components ||
        info->sources[0].base == BASE_FLOAT || info->result.base == BASE_FLOAT ||
        (info->properties & (OP_MAY_BE_POISON | OP_MAY_BE_UNDEFINED) && !shifts && !divides))
        return false;
    step->from = step->arguments[0].cell;
    step->second.cell = step->arguments[step->count - 1].cell;
    step->second.least = divides;
    step->second.most = shifts ? step->operation.width - 1U : UINT64_MAX;
    return true;
}

// A wrong sum or product often shows only if neither operand is zero, so that case is a feature for coverage.
static bool hides_behind_zero(unsigned alu) {
    return alu == ALU_IADD || alu == ALU_ISUB || alu == ALU_IMUL || alu == ALU_FADD || alu == ALU_FSUB ||
           alu == ALU_FMUL;
}

static bool match_opcode(Decoder *d, Step *step, Lifting lifting) {
    const OpInfo *info = &hn_builtin_ops.ops[lifting.alu];
    unsigned width = 0;
    if (info->source_count != step->count || step->count > MOST_OPERANDS ||
        info->properties & OP_DERIVATIVE || !fits(info->result, step->type, false, &width))
        return false;
    for (uint32_t k = 0; k < step->count; k++) {
        // SPIR-V takes shift counts, bit offsets and exponents at any width.
        bool is_count = k && info->sources[k].bits == 32 && info->sources[k].base != BASE_FLOAT;
        uint32_t size = step->arguments[k].size;
        if (!size || !fits(info->sources[k], step->arguments[k].type, is_count, &width) ||
            (!info->sources[k].components && size != 1 && size != step->size))
            return false;
    }
    if (info->widths && !(info->widths & width))
        return false;
    if (lifting.is_swapped) {
        Argument *swapped = ARENA_RAW(d->arena, Argument, step->count);
        for (uint32_t k = 0; k < step->count; k++)
            swapped[k] = step->arguments[step->count - 1 - k];
        step->arguments = swapped;
    }
    step->operation.alu = lifting.alu;
    step->operation.width = (uint8_t)width;
    step->action = is_simple_integer_step(step, info) ? DO_INTEGERS : DO_ALU;
    if (step->count == 2 && width > 1 && (info->result.base == BASE_BOOL || hides_behind_zero(lifting.alu))) {
        step->site = d->program->feature_count;
        d->program->feature_count += is_comparison(step) ? 2 * step->size : 1;
    }
    return true;
}

static bool match_arithmetic(Decoder *d, Step *step) {
    if (!step->is_glsl && step->opcode == SpvOpSelect)
        return false;
    if (!step->is_glsl && (step->opcode == SpvOpMatrixTimesScalar || step->opcode == SpvOpFmaKHR))
        return match_opcode(d, step, (Lifting){.alu = step->opcode == SpvOpFmaKHR ? ALU_FFMA : ALU_FMUL});
    const Grammar *grammar = step->is_glsl ? glsl_grammar(step->opcode) : grammar_of(step->opcode);
    for (unsigned i = 0; i < grammar->lifting_count; i++)
        if (match_opcode(d, step, hn_liftings[grammar->first_lifting + i]))
            return true;
    return false;
}

static bool name_has(const char *name, const char *part) {
    return strstr(name, part) != NULL;
}

// SPIR-V names its families of instructions consistently, and keeps adding to them.
static Action choose_action(Decoder *d, const Step *step) {
    if (hn_can_compute(step->opcode, step->is_glsl))
        return DO_COMPUTE;
    if (step->is_glsl)
        return DO_EFFECT;
    const char *name = opcode_name(step->opcode);
    if (name_has(name, "OpAtomic"))
        return DO_ATOMIC;
    if (step->opcode == SpvOpControlBarrier)
        return hn_constant_bits(d, hn_parts(step->instruction).operands[0]) == SpvScopeSubgroup ? DO_GROUP
                                                                                                : DO_BARRIER;
    bool is_joint = name_has(name, "OpGroup") || name_has(name, "OpSubgroup") || name_has(name, "OpDPd") ||
                    name_has(name, "OpFwidth") || name_has(name, "ImplicitLod") ||
                    name_has(name, "OpCooperativeMatrixMulAdd");
    return is_joint ? DO_GROUP : DO_EFFECT;
}

void hn_relax_result(Decoder *d, Parts parts) {
    if (!d->setting->may_relax || !parts.type ||
        !hn_decoration(d->binary, parts.result, WHOLE_ID, SpvDecorationRelaxedPrecision))
        return;
    Argument value = hn_argument(d, parts.result);
    if (value.type->scalar.kind != SCALAR_FLOAT || value.type->scalar.bits != 32)
        return;
    const Step *last = &VECTOR_LAST(d->program->steps);
    bool is_computed =
        last->instruction == d->instruction && (last->action == DO_ALU || last->action == DO_COMPUTE);
    hn_add_copy(d, hn_define(d, parts.result, value.type), value.cell, value.size);
    VECTOR_LAST(d->program->steps).action = DO_RELAX;
    VECTOR_LAST(d->program->steps).count = is_computed;
}

void hn_decode_instruction(Decoder *d, Parts parts) {
    if (decode_composite(d, parts) || hn_decode_access(d, parts))
        return;
    Step *step = hn_add_step(d, DO_EFFECT);
    step->is_glsl = parts.opcode == SpvOpExtInst &&
                    strcmp(hn_string_of(d->binary, parts.operands[0]), "GLSL.std.450") == 0;
    step->opcode = step->is_glsl ? parts.operands[1] : parts.opcode;
    require(d, !step->is_glsl || glsl_grammar(step->opcode));
    gather_operands(d, step, parts);
    step->type = parts.type ? hn_data_type(d, parts.type) : &no_type;
    step->size = step->type->size;
    step->to = parts.type ? hn_define(d, parts.result, step->type) : 0;
    read_float_rules(d, step, parts.result);
    if (!match_arithmetic(d, step))
        step->action = (uint8_t)choose_action(d, step);
    d->program->cooperates |= step->action == DO_GROUP || step->action == DO_BARRIER;
}
