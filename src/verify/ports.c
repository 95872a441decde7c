// Gives global variables their first values, and observes the outputs when their owner ends. The built-ins
// that tell an invocation where it is are consistent with each other; any other input is made up.
#include "verify/machine.h"

enum { QUAD = 4 };

static Cell made_up_size(Machine *m, uint32_t built_in, uint32_t axis) {
    return hn_read_input(
        m, (Choice){.key = size_key(built_in, axis), .scalar = UINT32_SCALAR, .role = ROLE_POSITION}, 0);
}

static Cell workgroup_id(Machine *m, uint32_t axis) {
    return m->dispatch ? exact_cell(m->workgroup[axis]) : made_up_size(m, SpvBuiltInWorkgroupId, axis);
}

static uint64_t local_id(const Program *program, uint32_t index, uint32_t axis) {
    for (uint32_t i = 0; i < axis; i++)
        index /= program->workgroup_size[i];
    return index % program->workgroup_size[axis];
}

static uint64_t subgroup_mask(uint32_t built_in, uint32_t lane, uint32_t size, uint32_t word) {
    uint64_t mask = 0;
    for (uint32_t other = 32 * word; other < MIN(size, 32 * word + 32); other++) {
        bool is_in =
            other == lane  ? built_in != SpvBuiltInSubgroupGtMask && built_in != SpvBuiltInSubgroupLtMask
            : other > lane ? built_in == SpvBuiltInSubgroupGtMask || built_in == SpvBuiltInSubgroupGeMask
                           : built_in == SpvBuiltInSubgroupLtMask || built_in == SpvBuiltInSubgroupLeMask;
        mask |= (uint64_t)is_in << other % 32;
    }
    return mask;
}

// False for a built-in that is simply made up.
static bool integer_built_in(Machine *m, uint32_t built_in, uint32_t index, uint32_t cell, Cell *value) {
    const Program *program = &m->runner->program;
    uint32_t axis = cell % 3, size = program->subgroup_size;
    uint64_t *bits = &value->bits;
    switch (built_in) {
    case SpvBuiltInWorkgroupId: *value = workgroup_id(m, axis); break;
    case SpvBuiltInLocalInvocationId: *bits = local_id(program, index, axis); break;
    case SpvBuiltInWorkgroupSize: *bits = program->workgroup_size[axis]; break;
    case SpvBuiltInLaunchIdKHR:
    case SpvBuiltInGlobalInvocationId:
        *value = workgroup_id(m, axis);
        *bits = *bits * program->workgroup_size[axis] + local_id(program, index, axis);
        break;
    case SpvBuiltInNumWorkgroups:
        *value = m->dispatch ? exact_cell(m->dispatch->workgroups[axis]) : made_up_size(m, built_in, axis);
        *bits += m->dispatch ? 0 : workgroup_id(m, axis).bits + 1;
        break;
    case SpvBuiltInLaunchSizeKHR:
        *value = made_up_size(m, built_in, axis);
        *bits += (workgroup_id(m, axis).bits + 1) * program->workgroup_size[axis];
        break;
    case SpvBuiltInInvocationId:
    case SpvBuiltInLocalInvocationIndex: *bits = index; break;
    case SpvBuiltInSubgroupSize: *bits = size; break;
    case SpvBuiltInSubgroupLocalInvocationId: *bits = index % size; break;
    case SpvBuiltInSubgroupId: *bits = index / size; break;
    case SpvBuiltInNumSubgroups: *bits = (m->runner->invocations.count - 1) / size + 1; break;
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask: *bits = subgroup_mask(built_in, index % size, size, cell); break;
    case SpvBuiltInHelperInvocation: *bits = false; break;
    default: return false;
    }
    return true;
}

static Cell input_cell(Machine *m, const Port *port, uint32_t index, uint32_t cell) {
    Scalar scalar = hn_leaf(port->type, cell, NULL);
    Cell known = {0};
    if (integer_built_in(m, port->built_in, index, cell, &known) || m->dispatch)
        return (Cell){.bits = low_bits(known.bits, scalar.bits), .origin = known.origin};
    uint32_t stage = m->runner->program.stage;
    Choice wanted = {.key = port->key + cell, .scalar = scalar, .role = ROLE_VARYING, .invocation = index};
    if (stage != SpvExecutionModelFragment) {
        bool is_common = stage_has_workgroups(stage) || stage == SpvExecutionModelTessellationControl;
        return hn_read_input(m, wanted, is_common ? 0 : index);
    }
    // A quad lies in one primitive, so only its floats can vary.
    if (scalar.kind != SCALAR_FLOAT)
        return hn_read_input(m, wanted, index / QUAD);
    double value;
    if (port->built_in == SpvBuiltInFragCoord && cell < 2) {
        uint64_t quad = scramble(scramble(m->inputs->data_seed, index / QUAD), cell) % 32;
        value = (double)(2 * quad + (index >> cell & 1)) + 0.5;
    } else if (m->inputs->style.is_smooth && index % QUAD && !hn_find_override(m->inputs, wanted.key)) {
        value = real_of(hn_made_up(m->inputs, wanted.key, scalar, ROLE_VARYING, index - index % QUAD),
                        scalar.bits) +
                fraction_of(scramble(wanted.key + m->inputs->data_seed, index)) / 64;
    } else {
        return hn_read_input(m, wanted, index);
    }
    wanted.bits = hn_float_from_double(value, scalar.bits, false);
    return hn_note_read(m, wanted);
}

void hn_start_ports(Machine *m, Invocation *self, Space space) {
    const Program *program = &m->runner->program;
    for (const Port *port = program->ports.items; port != END_OF(program->ports); port++) {
        if (port->space != space)
            continue;
        Cell *cells = (space == SPACE_OWN ? self->cells : m->shared.items) + port->cell;
        for (uint32_t i = 0; i < port->type->size; i++)
            cells[i] = port->is_input      ? input_cell(m, port, self->index, i)
                       : port->initializer ? program->constants.items[port->initializer + i]
                                           : UNDEFINED_CELL;
        m->runner->steps += port->type->size / 4;
    }
}

void hn_finish_ports(Machine *m, Invocation *self, Space space) {
    const Program *program = &m->runner->program;
    // A geometry shader's outputs count only when it emits them.
    if (self->is_helper || program->stage == SpvExecutionModelGeometry)
        return;
    for (const Port *port = program->ports.items; port != END_OF(program->ports); port++) {
        for (uint32_t i = 0; port->space == space && port->is_output && i < port->type->size; i++) {
            Cell value = (space == SPACE_OWN ? self->cells : m->shared.items)[port->cell + i];
            Cell otherwise = port->is_input ? input_cell(m, port, self->index, i) : UNDEFINED_CELL;
            if (value.marks == otherwise.marks && value.bits == otherwise.bits)
                continue;
            uint32_t owner = space == SPACE_OWN ? self->index : WHOLE_WORKGROUP;
            hn_observe(m, (Observation){port->key + i, port->key + i, value, otherwise, NULL, owner,
                                        hn_leaf(port->type, i, NULL), false});
        }
    }
}
