// Cooperative matrices. A driver may share out a matrix's elements as it likes; here element i, counted along
// the rows, belongs to the invocation i % subgroup_size. Each loads and stores its own.
#include "verify/machine.h"

// Where a matrix lies: from `base` on, in memory whose type is `pointer`'s pointee.
typedef struct Storage {
    const DataType *pointer;
    Cell base;
    uint64_t room; // in cells, to the end of a shared variable
} Storage;

static uint64_t room_after(const Program *program, uint64_t cell) {
    for (const Port *port = program->ports.items; port != END_OF(program->ports); port++)
        if (port->space == SPACE_SHARED && cell - port->cell < port->type->size)
            return port->cell + port->type->size - cell;
    return 0;
}

// Shared memory may be declared with another type than the matrix has, so the cells that hold an element are
// loaded whole, and any of it that a store leaves is put back.
static void access_shared(Machine *m, Invocation *self, Storage storage, uint64_t bit, Scalar scalar,
                          Cell *value, bool stores) {
    enum { MOST_PARTS = 8 };
    DataType part = {.scalar = storage.pointer->element->scalar, .size = 1};
    unsigned width = part.scalar.bits, count = MAX(scalar.bits / width, 1);
    Cell parts[MOST_PARTS] = {0}, address = storage.base;
    address.bits += bit / width;
    address.marks |= bit / width + count > storage.room ? CELL_OUTSIDE : 0;
    for (unsigned i = 0; i < count; i++, address.bits++) {
        if (!stores || scalar.bits < width)
            hn_load(m, self, storage.pointer, address, &part, &parts[i]);
        if (!stores)
            continue;
        if (scalar.bits >= width) {
            parts[i] = hn_reinterpret(value, scalar, (uint64_t)i * width, part.scalar);
        } else {
            uint64_t mask = width_mask(scalar.bits) << bit % width;
            parts[i].bits = (parts[i].bits & ~mask) | value->bits << bit % width;
            parts[i].marks = reinterpreted_marks(*value, scalar.bits) | CELL_UNSURE;
        }
        hn_store(m, self, storage.pointer, address, &part, &parts[i]);
    }
    if (!stores)
        *value = hn_reinterpret(parts, part.scalar, bit % width, scalar);
}

void hn_access_matrix(Machine *m, Invocation *self) {
    const Step *step = self->step;
    const Program *program = &m->runner->program;
    bool stores = !step->size, is_older = step->opcode == SpvOpCooperativeMatrixLoadNV ||
                                          step->opcode == SpvOpCooperativeMatrixStoreNV;
    Argument matrix = stores ? step->arguments[1] : (Argument){step->type, step->to, step->size};
    Cell layout = operand(self, 1 + stores + is_older, 0), stride = operand(self, 2 + stores - is_older, 0);
    Storage storage = {step->arguments[0].type, operand(self, 0, 0), 0};
    const DataType *type = matrix.type,
                   *unit = storage.pointer->element ? storage.pointer->element : type->element;
    if (!matrix.size || !type->rows || storage.pointer->opcode != SpvOpTypePointer ||
        storage.pointer->space == SPACE_OWN || unit->scalar.bits < 8 ||
        (storage.pointer->space == SPACE_SHARED && !storage.pointer->element)) {
        hn_lose(m, self, STATE_UNSUPPORTED,
                "loads or stores a cooperative matrix in a way that hone does not know");
        return;
    }
    storage.base.marks |= (layout.marks | stride.marks) & CELL_UNKNOWN;
    storage.room = room_after(program, storage.base.bits);
    uint64_t line_bits = stride.bits * unit->size * unit->scalar.bits;
    for (uint32_t i = 0; i < type->size; i++) {
        uint32_t element = i * program->subgroup_size + self->index % program->subgroup_size;
        uint64_t row = element / type->columns, column = element % type->columns;
        uint64_t bit =
            (layout.bits ? column : row) * line_bits + (layout.bits ? row : column) * type->scalar.bits;
        Cell *value = &self->cells[matrix.cell + i], address = storage.base;
        address.bits += bit / 8;
        if (row >= type->rows)
            *value = stores ? *value : exact_cell(0);
        else if (storage.pointer->space == SPACE_SHARED)
            access_shared(m, self, storage, bit, type->scalar, value, stores);
        else if (stores)
            hn_store(m, self, storage.pointer, address, type->element, value);
        else
            hn_load(m, self, storage.pointer, address, type->element, value);
    }
}

// An element of one of a product's three operands, as the result's type.
static Cell element_of(const Machine *m, Invocation *const lanes[], const Step *step, uint32_t argument,
                       uint32_t element) {
    uint32_t size = m->runner->program.subgroup_size;
    Scalar from = argument_scalar(step, argument);
    if (from.kind != SCALAR_FLOAT && step->opcode == SpvOpCooperativeMatrixMulAddKHR)
        from.kind = literal_or_zero(step, 0) & SpvCooperativeMatrixOperandsMatrixASignedComponentsKHRMask
                                                   << argument
                        ? SCALAR_INT
                        : SCALAR_UINT;
    const Invocation *holder = lanes[element % size];
    return holder ? hn_convert(step->operation, operand(holder, argument, element / size), from,
                               step->type->scalar)
                  : UNDEFINED_CELL;
}

void hn_multiply_matrices(const Machine *m, Invocation *const lanes[], Invocation *self) {
    enum { LEFT, RIGHT, ADDEND };
    const Step *step = self->step;
    uint32_t size = m->runner->program.subgroup_size, columns = MAX(step->type->columns, 1),
             depth = step->arguments[LEFT].type->columns;
    bool is_float = step->type->scalar.kind == SCALAR_FLOAT;
    for (uint32_t i = 0; i < step->size; i++) {
        uint32_t element = i * size + self->index % size, row = element / columns, column = element % columns;
        Cell sum = operand(self, ADDEND, i);
        if (row < step->type->rows)
            sum = element_of(m, lanes, step, ADDEND, element);
        for (uint32_t k = 0; row < step->type->rows && k < depth; k++) {
            Cell product = hn_combine(step->operation, is_float ? ALU_FMUL : ALU_IMUL,
                                      element_of(m, lanes, step, LEFT, row * depth + k),
                                      element_of(m, lanes, step, RIGHT, k * columns + column));
            sum = hn_combine(step->operation, is_float ? ALU_FADD : ALU_IADD, sum, product);
        }
        self->cells[step->to + i] = sum;
    }
    m->runner->steps += (uint64_t)8 * step->size * depth;
}
