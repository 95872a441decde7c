// Stands in for what the interpreter cannot compute: a texture sample, a traced ray, a vendor's instruction.
// The result is a repeatable function of the operands. Integers and handles go through a hash; floats go
// through a sine of their weighted sum, so that a rounding error in a coordinate stays a small error in the
// texel.
//
// An instruction that may have an effect is also an event, and overwrites whatever its pointers lead to.
#include <math.h>

#include "verify/machine.h"

typedef struct Digest {
    uint64_t hash; // a sum, so the order of the operands does not matter: only their tags
    double sum, error;
    uint8_t marks;
} Digest;

static void absorb(Digest *digest, uint64_t tag, Cell cell, Scalar scalar) {
    digest->marks |= cell.marks & (CELL_UNKNOWN | CELL_ROUNDED | CELL_DIVERGENT);
    if (scalar.kind != SCALAR_FLOAT) {
        // A zero adds nothing, as an offset of zero is no offset.
        digest->hash += cell.bits ? scramble(tag, cell.bits) : 0;
        return;
    }
    double weight = 1 + 2 * fraction_of(scramble(tag, 0)), value = real_of(cell.bits, scalar.bits);
    if (fabs(value) < 0x1p200)
        digest->sum += weight * value;
    else
        digest->marks |= CELL_UNSURE;
    digest->error += weight * cell.error;
}

static void absorb_cells(Digest *digest, uint64_t tag, const Cell *cells, const DataType *type,
                         uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        absorb(digest, scramble(tag, i), cells[i], hn_leaf(type, i, NULL));
}

static void absorb_argument(Digest *digest, uint64_t tag, const Step *step, const Cell *cells, uint32_t index,
                            uint32_t most) {
    if (index < step->count)
        absorb_cells(digest, tag, &cells[step->arguments[index].cell], step->arguments[index].type,
                     MIN(step->arguments[index].size, most));
}

// An optimiser may turn an Offset into a ConstOffset, so they share a tag. Hints are left out.
static void absorb_image_operands(Digest *digest, const Step *step, const Cell *cells, uint32_t at) {
    uint32_t mask = literal_or_zero(step, 0);
    for (uint32_t bit = 1; bit && bit <= mask; bit <<= 1) {
        uint64_t tag = (uint64_t)bit << 32;
        switch (mask & bit) {
        case SpvImageOperandsConstOffsetMask: tag = (uint64_t)SpvImageOperandsOffsetMask << 32; break;
        case SpvImageOperandsConstOffsetsMask: tag = (uint64_t)SpvImageOperandsOffsetsMask << 32; break;
        case SpvImageOperandsGradMask:
            absorb_argument(digest, ~tag, step, cells, at++, MAX_COMPONENTS);
            break;
        case SpvImageOperandsBiasMask:
        case SpvImageOperandsLodMask:
        case SpvImageOperandsOffsetMask:
        case SpvImageOperandsSampleMask:
        case SpvImageOperandsMinLodMask:
        case SpvImageOperandsOffsetsMask: break;
        case SpvImageOperandsMakeTexelAvailableMask:
        case SpvImageOperandsMakeTexelVisibleMask: at++; continue;
        default: continue;
        }
        absorb_argument(digest, tag, step, cells, at++, MAX_COMPONENTS);
    }
}

Cell hn_texel_address(const Step *step, const Cell *cells, Cell image, const DataType *type,
                      uint32_t coordinate) {
    enum { TEXEL_SHIFT = 6 };
    Digest digest = {.hash = scramble(0, image.bits), .marks = image.marks};
    // The faces of a cube's layers are counted by one number.
    absorb_argument(&digest, 0, step, cells, coordinate,
                    type->dimension == SpvDimCube ? 3 : type->coordinates);
    if (step->opcode == SpvOpImageRead || step->opcode == SpvOpImageWrite)
        absorb_image_operands(&digest, step, cells, grammar_of(step->opcode)->required);
    else
        absorb_argument(&digest, (uint64_t)SpvImageOperandsSampleMask << 32, step, cells, coordinate + 1, 1);
    return (Cell){.bits = key_in(AREA_TEXEL, digest.hash << TEXEL_SHIFT),
                  .marks = digest.marks & CELL_UNKNOWN};
}

// A coordinate may have more components than the image has use for.
static void absorb_image_access(Digest *digest, const Step *step, const Cell *cells, const DataType *image) {
    const char *name = opcode_name(step->opcode);
    uint32_t required = grammar_of(step->opcode)->required - (strstr(name, "ExplicitLod") != NULL);
    for (uint32_t i = 0; i < required; i++)
        absorb_argument(digest, i, step, cells, i,
                        i == 1 ? image->coordinates + (strstr(name, "Proj") != NULL) : MAX_COMPONENTS);
    absorb_image_operands(digest, step, cells, required);
}

static Digest digest_operands(const Machine *m, const Invocation *self, bool is_event) {
    const Step *step = self->step;
    Digest digest = {.hash = scramble(m->inputs->data_seed, step->opcode)};
    const DataType *first = step->arguments[0].type,
                   *image = first->opcode == SpvOpTypeSampledImage ? first->element : first;
    if (image->opcode == SpvOpTypeImage && step->opcode != SpvOpExtInst && step->opcode < UNKNOWN_VALUE &&
        !step->is_glsl) {
        absorb_image_access(&digest, step, self->cells, image);
        digest.hash += image->dimension == SpvDimSubpassData ? self->index : 0;
        return digest;
    }
    for (uint32_t i = 0; i < step->literals[0]; i++)
        digest.hash += scramble(~i, step->literals[1 + i]);
    // An event has shown its operands to the comparison already, and may have been given undefined ones.
    for (uint32_t i = 0; !is_event && i < step->count; i++) {
        Argument argument = step->arguments[i];
        const Cell *pointee = hn_own_pointee(m, self, argument);
        if (pointee)
            absorb_cells(&digest, i, pointee, argument.type->element, argument.type->element->size);
        else if (argument.type->opcode == SpvOpTypePointer && argument.type->space != SPACE_BYTES)
            digest.marks |= CELL_UNSURE;
        else
            absorb_argument(&digest, i, step, self->cells, i, argument.size);
    }
    digest.hash += is_event ? scramble(self->index, self->event_count) : 0;
    return digest;
}

static Cell made_up_float(const Inputs *inputs, Digest digest, uint64_t random, unsigned bits) {
    double wave = sin(digest.sum + 8 * fraction_of(random)), slope = 1;
    switch (inputs->style.floats) {
    case FLOATS_POSITIVE: wave = (wave + 1) / 2; break;
    case FLOATS_SIGNED: break;
    case FLOATS_WIDE: wave = wave * (slope = 3) + 1; break;
    default: wave = fmin(fmax(wave + 0.5, 0), 1); // real textures are full of zeros and ones
    }
    Cell cell = {.bits = hn_float_from_double(wave, bits, false), .marks = digest.marks};
    bool is_saturated = inputs->style.floats == FLOATS_WHOLE &&
                        fabs(sin(digest.sum + 8 * fraction_of(random))) > 0.5 + digest.error;
    if (digest.error > 0 && !is_saturated)
        cell.error =
            (float)fmin(slope * digest.error + float_epsilon(bits) * (fabs(wave) + 0x1p-12), 2 * slope);
    return cell;
}

static Cell made_up_cell(const Machine *m, const Step *step, Digest digest, uint64_t random, Scalar scalar) {
    if (scalar.kind == SCALAR_FLOAT)
        return made_up_float(m->inputs, digest, random, scalar.bits);
    // It takes one value where a wave is high, and another where it is low.
    double wave = sin(digest.sum + 8 * fraction_of(random));
    random = scramble(random, wave > 0);
    Cell cell = {.marks = (uint8_t)((digest.marks & CELL_UNKNOWN) |
                                    (digest.error > 0 && fabs(wave) <= digest.error ? CELL_UNSURE : 0))};
    bool is_size =
        !step->is_glsl && step->opcode >= SpvOpImageQuerySizeLod && step->opcode <= SpvOpImageQuerySamples;
    if (is_size)
        cell.bits = 1 + low_bits(random, MIN(m->inputs->style.integer_bits, 6));
    else if (scalar.kind == SCALAR_BOOL)
        cell.bits = random % 8 < 5;
    else if (scalar.kind == SCALAR_HANDLE || scalar.kind == SCALAR_POINTER || random >> 63)
        cell.bits = hn_styled_value(m->inputs, scalar, random);
    else
        cell.bits = random % 3;
    return cell;
}

static void make_up_cells(const Machine *m, const Step *step, Digest digest, uint64_t tag,
                          const DataType *type, Cell *cells) {
    for (uint32_t i = 0; i < type->size; i++)
        cells[i] = made_up_cell(m, step, digest, scramble(digest.hash + tag, i), hn_leaf(type, i, NULL));
}

// One with a result and no pointer to write through is taken for a function, which an optimiser may drop.
static bool is_event(const Step *step) {
    if (!step->size || step->opcode == SpvOpReportIntersectionKHR)
        return true;
    if (step->is_glsl || step->opcode == SpvOpExtInst)
        return false;
    const char *name = opcode_name(step->opcode);
    if (strstr(name, "Get") || strstr(name, "ObjectIs") || strstr(name, "QueryIs"))
        return false;
    for (uint32_t i = 0; i < step->count; i++)
        if (step->arguments[i].size && step->arguments[i].type->opcode == SpvOpTypePointer &&
            step->arguments[i].type->space == SPACE_OWN)
            return true;
    return false;
}

// NVIDIA's first ray-tracing instructions name their payload by its location.
static void exchange_payload_at(Machine *m, Invocation *self, Digest digest, uint64_t event) {
    const Program *program = &m->runner->program;
    uint32_t storage_class = self->step->opcode == SpvOpExecuteCallableNV ? SpvStorageClassCallableDataKHR
                                                                          : SpvStorageClassRayPayloadKHR;
    hn_observe_ports(m, self, storage_class, event);
    for (const Port *port = program->ports.items; port != END_OF(program->ports); port++)
        if (port->storage_class == storage_class &&
            port->location == operand(self, self->step->count - 1, 0).bits)
            make_up_cells(m, self->step, digest, 1, port->type, &self->cells[port->cell]);
}

void hn_run_opaque(Machine *m, Invocation *self) {
    const Step *step = self->step;
    if (m->dispatch) {
        hn_lose(m, self, STATE_UNSUPPORTED, "needs a GPU");
        return;
    }
    bool has_effect = is_event(step);
    uint64_t event = has_effect ? hn_observe_event(m, self) : 0;
    Digest digest = digest_operands(m, self, has_effect);
    make_up_cells(m, step, digest, 0, step->type, &self->cells[step->to]);
    if (!has_effect || ends_invocation(step->opcode))
        return;
    if (step->opcode == SpvOpReportIntersectionKHR)
        hn_observe_ports(m, self, SpvStorageClassHitAttributeKHR, event);
    if (step->opcode == SpvOpTraceNV || step->opcode == SpvOpExecuteCallableNV)
        exchange_payload_at(m, self, digest, event);
    for (uint32_t i = 0; i < step->count; i++) {
        Argument argument = step->arguments[i];
        Cell *pointee = hn_own_pointee(m, self, argument);
        if (pointee)
            make_up_cells(m, step, digest, 1 + i, argument.type->element, pointee);
        else if (argument.size && argument.type->opcode == SpvOpTypePointer &&
                 argument.type->space == SPACE_OWN)
            hn_lose(m, self, STATE_UNSURE, "passes a pointer whose index is out of bounds or unsure");
    }
}
