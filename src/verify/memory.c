// Loads, stores and atomics. Memory with an explicit layout is bytes, so that two views of one buffer agree,
// and each byte keeps the marks of the value that it came from. A value that was read in a race is unsure.
#include "verify/machine.h"

enum { WORD_SIZE = 4 };

void hn_use_inputs(Machine *m, const Inputs *inputs) {
    m->inputs = inputs;
    m->words.count = m->reads.count = 0;
    key_map_clear(&m->addresses);
    key_map_clear(&m->read_keys);
    memset(m->read_counts, 0, sizeof m->read_counts);
}

Cell hn_note_read(Machine *m, Choice read) {
    static const uint32_t most_reads[] = {
        [ROLE_PARAMETER] = 256, [ROLE_POSITION] = 8, [ROLE_VARYING] = 512, [ROLE_DATA] = 48};
    if (m->read_counts[read.role] == most_reads[read.role])
        return exact_cell(read.bits);
    uint32_t index = hn_key_add(m->arena, &m->read_keys, observation_key(read.key, read.invocation));
    if (index == m->reads.count) {
        m->read_counts[read.role]++;
        VECTOR_PUSH(m->arena, m->reads, read);
    }
    return (Cell){.bits = read.bits, .origin = index < UINT8_MAX ? (uint8_t)(index + 1) : 0};
}

Cell hn_read_input(Machine *m, Choice wanted, uint64_t salt) {
    wanted.bits = hn_made_up(m->inputs, wanted.key, wanted.scalar, wanted.role, salt);
    return hn_note_read(m, wanted);
}

// Where an address lies in the buffers of `hone run`. The size is 0 if it lies in none.
static Bytes real_memory(const Machine *m, uint64_t address) {
    uint64_t offset = low_bits(address, ELEMENT_SHIFT);
    Bytes bytes =
        address - offset == key_in(AREA_PUSH_CONSTANT, 0) ? m->dispatch->push_constants : (Bytes){0};
    for (size_t i = 0; i < m->dispatch->buffer_count; i++)
        if (hn_device_address(&m->dispatch->buffers[i]) == address - offset)
            bytes = m->dispatch->buffers[i].contents;
    return offset < bytes.size ? (Bytes){(char *)bytes.data + offset, bytes.size - (size_t)offset}
                               : (Bytes){0};
}

uint64_t hn_buffer_room(const Machine *m, uint64_t address) {
    return real_memory(m, address).size;
}

// One scalar's place in memory with an explicit layout.
typedef struct Site {
    uint64_t address;
    Scalar scalar;
    Role role;
    bool is_atomic;
} Site;

static unsigned size_of(Scalar scalar) {
    return scalar.bits == 1 ? WORD_SIZE : scalar.bits / 8U;
}

static Site site_of(const DataType *pointer, uint64_t address, const DataType *type, uint32_t cell) {
    uint64_t offset;
    Scalar scalar = hn_leaf(type, cell, &offset);
    bool is_parameter = pointer->storage_class == SpvStorageClassPushConstant ||
                        pointer->storage_class == SpvStorageClassUniform ||
                        pointer->storage_class == SpvStorageClassShaderRecordBufferKHR;
    address += offset;
    if (scalar.kind != SCALAR_HANDLE) // A made-up device address may be misaligned.
        address -= address % MIN(size_of(scalar), WORD_SIZE);
    return (Site){address, scalar, is_parameter ? ROLE_PARAMETER : ROLE_DATA, false};
}

static Word *word_at(Machine *m, uint64_t address) {
    uint32_t index = hn_key_add(m->arena, &m->addresses, address / WORD_SIZE);
    if (index == m->words.count)
        VECTOR_PUSH(m->arena, m->words, (Word){0});
    Word *word = &m->words.items[index];
    if (word->run != m->run) {
        word->run = m->run;
        word->written = 0;
    }
    return word;
}

static bool is_race(const Machine *m, const Invocation *self, Stamp stamp) {
    return stamp.epoch == m->epoch && stamp.writer != self->index;
}

// Makes up those of a scalar's bytes in `word` that have no value yet. `done` of its bytes lie before the
// word.
static void choose_bytes(Machine *m, Word *word, Site site, unsigned done, unsigned wanted) {
    Cell cell =
        hn_read_input(m, (Choice){.key = site.address, .scalar = site.scalar, .role = (uint8_t)site.role}, 0);
    for (unsigned at = site.address % WORD_SIZE; at < WORD_SIZE; at++, done++) {
        if ((wanted & ~word->chosen) >> at & 1) {
            word->initial[at] = (uint8_t)(cell.bits >> 8 * done);
            word->origins[at] = cell.origin;
        }
    }
    word->chosen |= (uint8_t)wanted;
}

static Cell read_made_up(Machine *m, const Invocation *self, Site site) {
    unsigned size = size_of(site.scalar), first = site.address % WORD_SIZE, count = MIN(size, WORD_SIZE);
    unsigned wanted = ((1U << count) - 1) << first,
             float_bits = site.scalar.kind == SCALAR_FLOAT ? site.scalar.bits : 0;
    bool is_workgroup = area_of(site.address) == AREA_WORKGROUP, is_retyped = false;
    Cell cell = {0};
    for (unsigned done = 0; done < size; done += count) {
        Word *word = word_at(m, site.address + done);
        if (wanted & ~word->chosen & ~word->written && !is_workgroup)
            choose_bytes(m, word, site, done, wanted);
        cell.origin = word->origins[first];
        for (unsigned i = 0, at = first; i < count; i++, at++) {
            bool is_written = word->written >> at & 1;
            cell.bits |= (uint64_t)(is_written ? word->bytes[at] : word->initial[at]) << 8 * (done + i);
            if (is_written) {
                cell.marks |=
                    word->marks[at] | (!site.is_atomic && is_race(m, self, word->stamp) ? CELL_UNSURE : 0);
                cell.error = MAX(cell.error, word->errors[at / 2]);
                is_retyped |= word->float_bits[at / 2] != float_bits;
            } else if (is_workgroup && !m->runner->program.clears_workgroup) {
                cell.marks |= CELL_UNDEFINED;
            }
        }
    }
    cell.bits = low_bits(cell.bits, site.scalar.bits);
    return is_retyped ? (Cell){.bits = cell.bits, .marks = reinterpreted_marks(cell, site.scalar.bits)}
                      : cell;
}

static void write_made_up(Machine *m, const Invocation *self, Site site, Cell cell) {
    unsigned size = size_of(site.scalar), first = site.address % WORD_SIZE, count = MIN(size, WORD_SIZE);
    for (unsigned done = 0; done < size; done += count) {
        Word *word = word_at(m, site.address + done);
        for (unsigned i = 0, at = first; i < count; i++, at++) {
            uint8_t byte = (uint8_t)(cell.bits >> 8 * (done + i));
            bool clashes = word->written >> at & 1 && word->bytes[at] != byte && !site.is_atomic &&
                           is_race(m, self, word->stamp);
            word->bytes[at] = byte;
            word->marks[at] = (uint8_t)(cell.marks | (clashes ? CELL_UNSURE : 0));
            word->errors[at / 2] = cell.error;
            word->float_bits[at / 2] = site.scalar.kind == SCALAR_FLOAT ? site.scalar.bits : 0;
            word->written |= (uint8_t)(1U << at);
        }
        word->stamp = (Stamp){m->epoch, self->index};
    }
}

// NULL, and the invocation lost, if the site is in no buffer.
static uint8_t *real_bytes(Machine *m, Invocation *self, Site site) {
    Bytes bytes = real_memory(m, site.address);
    if (bytes.size >= size_of(site.scalar))
        return bytes.data;
    m->stray_address = is_lost(self) ? m->stray_address : site.address;
    hn_lose(m, self, STATE_UNDEFINED, "reaches outside the memory that it was given");
    return NULL;
}

static Cell read_site(Machine *m, Invocation *self, Site site) {
    if (site.scalar.kind == SCALAR_HANDLE)
        return exact_cell(site.address);
    if (!m->dispatch || area_of(site.address) == AREA_WORKGROUP)
        return read_made_up(m, self, site);
    const uint8_t *bytes = real_bytes(m, self, site);
    uint64_t bits = 0;
    for (unsigned i = 0; bytes && i < size_of(site.scalar); i++)
        bits |= (uint64_t)bytes[i] << 8 * i;
    return exact_cell(low_bits(bits, site.scalar.bits));
}

static void write_site(Machine *m, Invocation *self, Site site, Cell cell) {
    if (self->is_helper || site.scalar.kind == SCALAR_HANDLE)
        return;
    if (area_of(site.address) == AREA_WORKGROUP) {
        write_made_up(m, self, site, cell);
    } else if (m->dispatch) {
        uint8_t *bytes = real_bytes(m, self, site);
        for (unsigned i = 0; bytes && i < size_of(site.scalar); i++)
            bytes[i] = (uint8_t)(cell.bits >> 8 * i);
        if (cell.marks & CELL_UNDEFINED && !m->undefined_store)
            m->undefined_store = self->step;
    } else {
        if (!site.is_atomic)
            hn_observe(m, (Observation){site.address, site.address, cell, read_made_up(m, self, site),
                                        self->step, self->index, site.scalar, false});
        write_made_up(m, self, site, cell);
    }
}

static bool is_in_bounds(const Machine *m, const DataType *pointer, Cell address, uint32_t size) {
    uint32_t room =
        pointer->space == SPACE_OWN ? m->runner->program.own_size : m->runner->program.shared_size;
    return !(address.marks & (CELL_OUTSIDE | CELL_UNDEFINED)) &&
           (pointer->space == SPACE_BYTES || (address.bits <= room && size <= room - address.bits));
}

Cell *hn_own_pointee(const Machine *m, const Invocation *self, Argument argument) {
    const DataType *pointer = argument.type;
    if (!argument.size || pointer->opcode != SpvOpTypePointer || pointer->space != SPACE_OWN ||
        !pointer->element)
        return NULL;
    Cell address = self->cells[argument.cell];
    return !address.marks && is_in_bounds(m, pointer, address, pointer->element->size)
               ? &self->cells[address.bits]
               : NULL;
}

void hn_load(Machine *m, Invocation *self, const DataType *pointer, Cell address, const DataType *type,
             Cell *to) {
    uint32_t size = type->size;
    if (!is_in_bounds(m, pointer, address, size)) {
        self->overstep = self->overstep ? self->overstep : self->step;
        for (uint32_t i = 0; i < size; i++)
            to[i] = UNDEFINED_CELL;
    } else if (pointer->space == SPACE_OWN) {
        for (uint32_t i = 0; i < size; i++)
            to[i] = self->cells[address.bits + i];
    } else if (pointer->space == SPACE_SHARED) {
        for (uint32_t i = 0; i < size; i++) {
            to[i] = m->shared.items[address.bits + i];
            to[i].marks |= is_race(m, self, m->stamps.items[address.bits + i]) ? CELL_UNSURE : 0;
        }
    } else {
        for (uint32_t i = 0; i < size; i++)
            to[i] = read_site(m, self, site_of(pointer, address.bits, type, i));
    }
    for (uint32_t i = 0; address.marks & CELL_UNSURE && i < size; i++)
        to[i].marks |= CELL_UNSURE;
}

static bool can_store(Machine *m, Invocation *self, const DataType *pointer, Cell address, uint32_t size) {
    if (is_unsure(m, address))
        hn_lose_by(m, self, address, "stores at an index that rounding or a race could change");
    else if (!is_in_bounds(m, pointer, address, size))
        hn_lose_by(m, self, address, "stores at an index that is out of bounds or undefined");
    return !is_lost(self);
}

void hn_store(Machine *m, Invocation *self, const DataType *pointer, Cell address, const DataType *type,
              const Cell *from) {
    if (!can_store(m, self, pointer, address, type->size))
        return;
    for (uint32_t i = 0; i < type->size; i++) {
        Cell cell = from[i];
        cell.line = self->step->line;
        if (pointer->space == SPACE_OWN) {
            self->cells[address.bits + i] = cell;
        } else if (pointer->space == SPACE_SHARED) {
            Cell *shared = &m->shared.items[address.bits + i];
            Stamp *stamp = &m->stamps.items[address.bits + i];
            if (is_race(m, self, *stamp))
                cell.marks |= shared->bits != cell.bits ? CELL_UNSURE : shared->marks & CELL_UNSURE;
            *shared = cell;
            *stamp = (Stamp){m->epoch, self->index};
        } else {
            write_site(m, self, site_of(pointer, address.bits, type, i), cell);
        }
    }
}

static Cell atomic_update(const Invocation *self, Cell old, uint32_t index, Scalar scalar) {
    enum { VALUE = 3, EXCHANGED, COMPARATOR };
    Operation like = {.width = scalar.bits, .grants = self->step->operation.grants};
    Cell value = operand(self, VALUE, index);
    unsigned alu;
    switch (self->step->opcode) {
    case SpvOpAtomicIIncrement: return hn_combine(like, ALU_IADD, old, exact_cell(1));
    case SpvOpAtomicIDecrement: return hn_combine(like, ALU_ISUB, old, exact_cell(1));
    case SpvOpAtomicCompareExchange:
        return hn_select(hn_combine(like, ALU_IEQ, old, operand(self, COMPARATOR, 0)),
                         operand(self, EXCHANGED, 0), old, scalar);
    case SpvOpAtomicIAdd: alu = ALU_IADD; break;
    case SpvOpAtomicISub: alu = ALU_ISUB; break;
    case SpvOpAtomicSMin: alu = ALU_IMIN; break;
    case SpvOpAtomicUMin: alu = ALU_UMIN; break;
    case SpvOpAtomicSMax: alu = ALU_IMAX; break;
    case SpvOpAtomicUMax: alu = ALU_UMAX; break;
    case SpvOpAtomicAnd: alu = ALU_IAND; break;
    case SpvOpAtomicOr: alu = ALU_IOR; break;
    case SpvOpAtomicXor: alu = ALU_IXOR; break;
    case SpvOpAtomicFAddEXT: alu = ALU_FADD; break;
    case SpvOpAtomicFMinEXT: alu = ALU_FMIN; break;
    case SpvOpAtomicFMaxEXT: alu = ALU_FMAX; break;
    default: return value;
    }
    bool is_float = hn_builtin_ops.ops[alu].result.base == BASE_FLOAT;
    return is_float == (scalar.kind == SCALAR_FLOAT) ? hn_combine(like, alu, old, value) : UNDEFINED_CELL;
}

void hn_run_atomic(Machine *m, Invocation *self) {
    const Step *step = self->step;
    const DataType *pointer = step->arguments[0].type,
                   *type = step->size ? step->type : step->arguments[step->count - 1].type;
    Cell address = operand(self, 0, 0);
    if (pointer->opcode != SpvOpTypePointer || type->scalar.bits < 8)
        hn_lose(m, self, STATE_UNSUPPORTED, "has an atomic that is not valid");
    if (!can_store(m, self, pointer, address, type->size))
        return;
    if (step->opcode != SpvOpAtomicLoad && !self->is_helper)
        hn_observe_event(m, self);
    Cell *cells = pointer->space == SPACE_SHARED ? m->shared.items : self->cells;
    for (uint32_t i = 0; i < type->size; i++) {
        Site site = site_of(pointer, address.bits, type, i);
        site.is_atomic = true;
        Cell old = pointer->space == SPACE_BYTES ? read_site(m, self, site) : cells[address.bits + i];
        // An invocation that was lost might have come here first.
        old.marks |= (m->runner->has_loss ? CELL_UNSURE : 0) | (self->is_helper ? CELL_UNDEFINED : 0);
        if (step->size)
            self->cells[step->to + i] = old;
        if (step->opcode == SpvOpAtomicLoad)
            continue;
        if (pointer->space == SPACE_BYTES)
            write_site(m, self, site, atomic_update(self, old, i, site.scalar));
        else
            cells[address.bits + i] = atomic_update(self, old, i, site.scalar);
    }
    // It may have released or acquired other memory.
    enum { SEMANTICS = 2 };
    m->epoch += operand(self, SEMANTICS, 0).bits != SpvMemorySemanticsMaskNone;
}
