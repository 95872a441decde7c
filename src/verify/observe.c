// Records what an invocation lets the world see. Of its stores to one address only the last counts, since an
// optimiser may drop the others. Instructions with an effect are events, which count in order.
#include "verify/machine.h"

void hn_observe(Machine *m, Observation observation) {
    Runner *runner = m->runner;
    if (m->dispatch)
        return;
    bool is_barrier = observation.step && (observation.step->opcode == SpvOpControlBarrier ||
                                           observation.step->opcode == SpvOpMemoryBarrier);
    runner->output_count += !is_barrier;
    if (!is_barrier && !(observation.value.marks & CELL_UNKNOWN)) {
        runner->known_count++;
        if (observation.invocation != WHOLE_WORKGROUP)
            runner->invocations.items[observation.invocation].is_observed = true;
    }
    uint32_t index =
        hn_key_add(m->arena, &runner->observed, observation_key(observation.key, observation.invocation));
    if (index == runner->observations.count) {
        VECTOR_PUSH(m->arena, runner->observations, observation);
    } else {
        observation.otherwise = runner->observations.items[index].otherwise;
        runner->observations.items[index] = observation;
    }
}

// The next cell of an event. Its first says what kind it is.
static void add_to_event(Machine *m, const Invocation *self, uint64_t *key, Cell value, Scalar scalar) {
    hn_observe(m, (Observation){*key, *key, value, UNDEFINED_CELL, self->step, self->index, scalar, true});
    ++*key;
}

// A pointer to cells means nothing in the other module, but what it points at does.
static void add_argument(Machine *m, Invocation *self, uint64_t *key, Argument argument) {
    const Cell *pointee = hn_own_pointee(m, self, argument),
               *cells = pointee ? pointee : &self->cells[argument.cell];
    const DataType *type = pointee ? argument.type->element : argument.type;
    if (!argument.size || (type->opcode == SpvOpTypePointer && type->space != SPACE_BYTES))
        return;
    for (uint32_t i = 0; i < type->size; i++)
        add_to_event(m, self, key, cells[i], hn_leaf(type, i, NULL));
}

uint64_t hn_observe_event(Machine *m, Invocation *self) {
    const Step *step = self->step;
    uint64_t event = key_in(AREA_EVENT, (uint64_t)++self->event_count << INDEX_BITS), key = event;
    add_to_event(m, self, &key, exact_cell(step->opcode), (Scalar){SCALAR_NONE, 32});
    // Other instructions' literals are hints, and masks that say which operands follow.
    for (uint32_t i = 0;
         (step->opcode == SpvOpExtInst || step->opcode >= UNKNOWN_VALUE) && i < step->literals[0]; i++)
        add_to_event(m, self, &key, exact_cell(step->literals[1 + i]), UINT32_SCALAR);
    for (uint32_t i = 0; i < step->count; i++)
        add_argument(m, self, &key, step->arguments[i]);
    return event;
}

void hn_observe_ports(Machine *m, Invocation *self, uint32_t storage_class, uint64_t event) {
    const Program *program = &m->runner->program;
    for (const Port *port = program->ports.items; port != END_OF(program->ports); port++) {
        if (port->storage_class != storage_class || port->space != SPACE_OWN)
            continue;
        for (uint32_t i = 0; i < port->type->size; i++) {
            Cell value = self->cells[port->cell + i];
            uint64_t key = key_in(AREA_EVENT, scramble(event, port->key + i));
            if (!(value.marks & CELL_UNDEFINED))
                hn_observe(m, (Observation){key, port->key + i, value, UNDEFINED_CELL, self->step,
                                            self->index, hn_leaf(port->type, i, NULL), false});
        }
    }
}
