// The instructions that reach beyond their operands, and whose meaning the interpreter knows.

#include "verify/machine.h"

static const DataType texel_pointer = {
    .opcode = SpvOpTypePointer, .storage_class = SpvStorageClassImage, .space = SPACE_BYTES};

static void set_result(Invocation *self, Cell value) {
    for (uint32_t i = 0; i < self->step->size; i++)
        self->cells[self->step->to + i] = value;
}

static void discard(Machine *m, Invocation *self) {
    if (!self->is_helper)
        hn_observe_event(m, self);
    self->is_helper = true;
    const Program *program = &m->runner->program;
    // A load of the built-in that is not volatile may see either value.
    for (const Port *port = program->ports.items; port != END_OF(program->ports); port++)
        if (port->built_in == SpvBuiltInHelperInvocation && port->space == SPACE_OWN && port->type->size)
            self->cells[port->cell] = (Cell){.bits = true, .marks = CELL_UNSURE};
}

static void emit_vertex(Machine *m, Invocation *self) {
    const Program *program = &m->runner->program;
    hn_observe_ports(m, self, SpvStorageClassOutput, hn_observe_event(m, self));
    for (const Port *port = program->ports.items; port != END_OF(program->ports); port++)
        for (uint32_t i = 0; port->is_output && port->space == SPACE_OWN && i < port->type->size; i++)
            self->cells[port->cell + i] = UNDEFINED_CELL;
}

// Modf and Frexp give one part, and store the other.
static void split_through_pointer(Machine *m, Invocation *self) {
    const Step *step = self->step;
    const DataType *pointer = step->arguments[step->count - !!step->count].type;
    if (pointer->opcode != SpvOpTypePointer || !pointer->element || pointer->element->size != step->size ||
        step->size > MAX_COMPONENTS || step->type->scalar.kind != SCALAR_FLOAT) {
        hn_lose(m, self, STATE_UNSUPPORTED, "has a Modf or Frexp that is not valid");
        return;
    }
    Cell stored[MAX_COMPONENTS];
    bool is_modf = step->opcode == GLSLstd450Modf;
    for (uint32_t i = 0; i < step->size; i++) {
        Cell x = operand(self, 0, i);
        stored[i] = hn_combine(step->operation, is_modf ? ALU_FTRUNC : ALU_FREXP_EXP, x, x);
        self->cells[step->to + i] =
            hn_combine(step->operation, is_modf ? ALU_FSUB : ALU_FREXP_SIG, x, stored[i]);
    }
    hn_store(m, self, pointer, operand(self, 1, 0), pointer->element, stored);
}

static void array_length(Machine *m, Invocation *self) {
    const Step *step = self->step;
    bool is_untyped = step->opcode == SpvOpUntypedArrayLengthKHR;
    const DataType *block = is_untyped ? step->arguments[0].type : step->arguments[0].type->element;
    uint32_t member = literal_or_zero(step, 0);
    Cell pointer = operand(self, is_untyped, 0);
    if (!block || !block->fields || member >= block->count || !block->fields[member].type->stride) {
        hn_lose(m, self, STATE_UNSUPPORTED, "asks for the length of what is no runtime array");
        return;
    }
    uint64_t address = pointer.bits + block->fields[member].offset;
    Choice wanted = {.key = key_in(AREA_LENGTH, address), .scalar = UINT32_SCALAR, .role = ROLE_PARAMETER};
    Cell length = m->dispatch ? exact_cell(hn_buffer_room(m, address) / block->fields[member].type->stride)
                              : hn_read_input(m, wanted, 0);
    length.marks = pointer.marks & CELL_UNKNOWN;
    set_result(self, length);
}

// A storage image is memory, with each texel at an address that its coordinates give.
static void access_texel(Machine *m, Invocation *self) {
    const Step *step = self->step;
    Cell image = operand(self, 0, 0);
    const DataType *type = step->arguments[0].type;
    switch (step->opcode) {
    case SpvOpImageRead:
        hn_load(m, self, &texel_pointer, hn_texel_address(step, self->cells, image, type, 1), step->type,
                &self->cells[step->to]);
        break;
    case SpvOpImageWrite: {
        Argument texel = step->arguments[2];
        hn_store(m, self, &texel_pointer, hn_texel_address(step, self->cells, image, type, 1), texel.type,
                 &self->cells[texel.cell]);
        break;
    }
    case SpvOpImageTexelPointer: // The address of an image's descriptor is also its handle.
        set_result(self, hn_texel_address(step, self->cells, image, type->element ? type->element : type, 1));
        break;
    default: set_result(self, hn_texel_address(step, self->cells, operand(self, 1, 0), type, 2));
    }
}

void hn_run_effect(Machine *m, Invocation *self) {
    const Step *step = self->step;
    if (step->is_glsl) {
        if (step->opcode == GLSLstd450Modf || step->opcode == GLSLstd450Frexp)
            split_through_pointer(m, self);
        else
            hn_run_opaque(m, self);
        return;
    }
    switch (step->opcode) {
    case SpvOpUnreachable: hn_lose(m, self, STATE_UNDEFINED, "reaches an OpUnreachable"); break;
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpDemoteToHelperInvocation: discard(m, self); break;
    case SpvOpIsHelperInvocationEXT: set_result(self, exact_cell(self->is_helper)); break;
    case SpvOpEmitVertex:
    case SpvOpEmitStreamVertex: emit_vertex(m, self); break;
    case SpvOpMemoryBarrier: hn_observe_event(m, self); break;
    case SpvOpArrayLength:
    case SpvOpUntypedArrayLengthKHR: array_length(m, self); break;
    case SpvOpCooperativeMatrixLoadKHR:
    case SpvOpCooperativeMatrixLoadNV:
    case SpvOpCooperativeMatrixStoreKHR:
    case SpvOpCooperativeMatrixStoreNV: hn_access_matrix(m, self); break;
    case SpvOpImageRead:
    case SpvOpImageWrite:
    case SpvOpImageTexelPointer:
    case SpvOpUntypedImageTexelPointerEXT:
        if (m->dispatch || step->arguments[0].type->dimension == SpvDimSubpassData)
            hn_run_opaque(m, self);
        else
            access_texel(m, self);
        break;
    default: hn_run_opaque(m, self);
    }
    if (ends_invocation(step->opcode) && !is_lost(self))
        self->state = STATE_FINISHED;
}
