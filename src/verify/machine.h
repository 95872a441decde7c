// Runs one workgroup of a program, or a few invocations of a stage that has none, and records what can be
// observed of it.
//
// An invocation runs alone until it comes to a barrier, an atomic or a subgroup operation. Optimisers keep
// the meaning of such a stretch, so both modules interleave alike. An invocation is lost when nothing more
// can be said of it: after undefined behaviour, or a branch that could go either way. So is one that then
// waits for it.
#ifndef HONE_VERIFY_MACHINE_H
#define HONE_VERIFY_MACHINE_H

#include "verify/inputs.h"
#include "verify/program.h"

typedef enum State {
    STATE_SKIPPED, // it is not among those that are run
    STATE_READY,
    STATE_WAITING,
    STATE_FINISHED,
    // The rest are lost.
    STATE_UNSURE,
    STATE_UNDEFINED,
    STATE_ENDLESS,
    STATE_UNSUPPORTED,
} State;

// A call, or a loop that is under way.
typedef struct Frame {
    uint32_t step;
    uint32_t trip; // from 1; 0 for a call
} Frame;

// The memory of a running invocation. It is passed on to the next when that one ends.
typedef struct Context {
    Cell *cells;
    Frame *frames;
    uint8_t *features;
    bool has_constants;
    struct Context *next_free, *next;
} Context;

typedef struct Invocation {
    uint32_t index;
    State state;
    const Step *step; // the next to run, or where it ended
    const char *why;  // it was lost
    uint8_t blamed;   // and the origin of the value that did it
    Context *context;
    Cell *cells;
    uint32_t depth, event_count;
    bool is_helper, is_observed;
    // A load out of bounds or a conversion out of range is undefined behaviour, but so common on made-up
    // inputs that it only gives an undefined value. This is the first.
    const Step *overstep;
} Invocation;

#define WHOLE_WORKGROUP UINT32_MAX // in place of an invocation, for the outputs that they share

// One scalar that an invocation stored, output, or passed to an instruction with an effect.
typedef struct Observation {
    uint64_t key;
    uint64_t subject; // the key of what it is about, for the report
    Cell value;
    Cell otherwise;   // what would have been observed if it had done nothing
    const Step *step; // NULL for an output
    uint32_t invocation;
    Scalar scalar;
    bool is_required; // there is no `otherwise`
} Observation;

// The last operands of a step that has a feature.
typedef struct Comparison {
    const Step *step;
    Cell left, right;
} Comparison;

// A program, and what it did in its last run.
typedef struct Runner {
    Program program;
    Arena contexts; // reset when they become too small
    Context *all_contexts, *free_contexts;
    uint32_t cell_room, frame_room, feature_room, context_count;

    VECTOR(Invocation) invocations;
    VECTOR(Observation) observations;
    KeyMap observed;
    VECTOR(uint8_t) features;       // a Reach each
    VECTOR(Comparison) comparisons; // by feature
    uint64_t steps, step_limit;
    bool has_loss;
    uint32_t output_count, known_count; // of what it observed, apart from barriers
} Runner;

// How well a feature has been reached: the best over the invocations.
typedef enum Reach {
    REACH_NONE,
    REACH_SEEN,     // by one that was lost
    REACH_CHECKED,  // by one that finished
    REACH_OBSERVED, // by one whose work may show in what was compared
} Reach;

// Who last wrote some memory, and between which barriers. Reading it in the same epoch is a race.
typedef struct Stamp {
    uint32_t epoch, writer;
} Stamp;

// Four bytes of memory with an explicit layout.
typedef struct Word {
    uint8_t initial[4], bytes[4], marks[4];
    uint8_t origins[4];
    uint8_t chosen, written; // sets of bytes
    uint8_t float_bits[2];   // for each half: the width of the float that was stored there, or 0
    float errors[2];
    uint32_t run; // in which all but `initial` and `chosen` were set
    Stamp stamp;
} Word;

typedef struct Machine {
    Arena *arena;
    const Inputs *inputs;
    const Dispatch *dispatch; // only for `hone run`, whose inputs are real
    uint32_t workgroup[3];
    bool samples; // only a few invocations of a large workgroup are run
    Runner *runner;
    uint32_t run, epoch;
    const Step *undefined_store; // the first, in `hone run`
    uint64_t stray_address;      // and the one that lay outside its buffers

    // Memory is made up when it is first read, by the type that it is read as. Both modules then find it so.
    KeyMap addresses;
    VECTOR(Word) words;
    VECTOR(Cell) shared;
    VECTOR(Stamp) stamps;

    Choices reads; // the first inputs of each role, for the search and the report
    KeyMap read_keys;
    uint32_t read_counts[ROLE_DATA + 1];
} Machine;

// schedule.c
void hn_fit_contexts(Runner *runner); // after its program has been decoded
void hn_run_workgroup(Machine *m, Runner *runner, uint64_t step_limit);

// execute.c
void hn_execute(Machine *m, Invocation *self);
void hn_lose(Machine *m, Invocation *self, State state, const char *why);
void hn_lose_by(Machine *m, Invocation *self, Cell cause,
                const char *why);                      // which is unsure, or else undefined behaviour
const Invocation *hn_first_loss(const Runner *runner); // that had a reason of its own, or NULL

// memory.c. `pointer` is the type of `address`. A load or a store may lose the invocation.
void hn_use_inputs(Machine *m, const Inputs *inputs);
Cell hn_note_read(Machine *m, Choice read);
Cell hn_read_input(Machine *m, Choice wanted, uint64_t salt);
void hn_load(Machine *m, Invocation *self, const DataType *pointer, Cell address, const DataType *type,
             Cell *to);
void hn_store(Machine *m, Invocation *self, const DataType *pointer, Cell address, const DataType *type,
              const Cell *from);
// The cells that an argument points at, or NULL unless they are surely some of the invocation's own.
Cell *hn_own_pointee(const Machine *m, const Invocation *self, Argument argument);
void hn_run_atomic(Machine *m, Invocation *self);
uint64_t hn_buffer_room(const Machine *m,
                        uint64_t address); // the bytes from there to the end of a real buffer

// observe.c
void hn_observe(Machine *m, Observation observation);
uint64_t hn_observe_event(Machine *m,
                          Invocation *self); // its step, with the operands; returns the event's key
void hn_observe_ports(Machine *m, Invocation *self, uint32_t storage_class, uint64_t event);

// ports.c
void hn_start_ports(Machine *m, Invocation *self, Space space);
void hn_finish_ports(Machine *m, Invocation *self, Space space);

// effects.c
void hn_run_effect(Machine *m, Invocation *self);

// opaque.c: what cannot be computed.
void hn_run_opaque(Machine *m, Invocation *self);
Cell hn_texel_address(const Step *step, const Cell *cells, Cell image, const DataType *type,
                      uint32_t coordinate);

// groups.c. `lanes` is a whole subgroup, with NULL for the invocations that are not at the step.
void hn_run_group(Machine *m, Invocation *const lanes[], const Invocation *first);

// matrices.c: cooperative ones.
void hn_access_matrix(Machine *m, Invocation *self);
void hn_multiply_matrices(const Machine *m, Invocation *const lanes[], Invocation *self);

static inline bool is_lost(const Invocation *invocation) {
    return invocation->state > STATE_FINISHED;
}

// `hone run` goes by the bits that it has, where a check must allow for others.
static inline bool is_unsure(const Machine *m, Cell cell) {
    return cell.marks & CELL_UNSURE && !m->dispatch;
}

static inline Cell operand(const Invocation *self, uint32_t argument, uint32_t index) {
    return component(self->step, self->cells, argument, index);
}

static inline uint64_t observation_key(uint64_t key, uint32_t invocation) {
    return scramble(invocation, key);
}

#endif
