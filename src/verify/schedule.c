// Decides which invocations go next. In each subgroup, those that are furthest behind do their subgroup
// operation together: none of the others can still come to join them, so this is maximal reconvergence. When
// no subgroup can go on, the waiting atomics are done in order, and when there are none the barrier opens.
#include "verify/machine.h"

enum { SAMPLE_SIZE = 8 };

static const size_t most_context_bytes = (size_t)1 << 30;

void hn_fit_contexts(Runner *runner) {
    const Program *program = &runner->program;
    if (program->own_size > runner->cell_room || program->deepest > runner->frame_room ||
        program->feature_count > runner->feature_room) {
        hn_arena_free(&runner->contexts);
        runner->all_contexts = NULL;
        runner->context_count = 0;
        runner->cell_room = program->own_size + program->own_size / 4;
        runner->frame_room = program->deepest;
        runner->feature_room = program->feature_count;
    }
    runner->free_contexts = runner->all_contexts;
    for (Context *context = runner->all_contexts; context; context = context->next) {
        context->has_constants = false;
        context->next_free = context->next;
    }
}

static Context *take_context(Runner *runner) {
    Context *context = runner->free_contexts;
    if (context) {
        runner->free_contexts = context->next_free;
    } else {
        Arena *arena = &runner->contexts;
        if (++runner->context_count * sizeof(Cell) * runner->cell_room > most_context_bytes)
            hn_fail(arena->failure, HONE_ERROR_LIMIT, "a workgroup needs more than 1 GiB of memory");
        context = ARENA_RAW(arena, Context, 1);
        *context = (Context){.cells = ARENA_NEW(arena, Cell, runner->cell_room),
                             .frames = ARENA_RAW(arena, Frame, runner->frame_room),
                             .features = ARENA_RAW(arena, uint8_t, runner->feature_room),
                             .next = runner->all_contexts};
        runner->all_contexts = context;
    }
    const Program *program = &runner->program;
    if (!context->has_constants)
        memcpy(context->cells, program->constants.items, program->constants.count * sizeof(Cell));
    context->has_constants = true;
    memset(context->features, 0, program->feature_count);
    return context;
}

static void retire(Machine *m, Invocation *self) {
    Runner *runner = m->runner;
    if (self->state == STATE_FINISHED)
        hn_finish_ports(m, self, SPACE_OWN);
    uint8_t reach = self->state != STATE_FINISHED                     ? REACH_SEEN
                    : self->is_observed || runner->program.cooperates ? REACH_OBSERVED
                                                                      : REACH_CHECKED;
    const uint8_t *reached = self->context->features;
    uint8_t *features = runner->features.items;
    for (uint32_t i = 0, count = runner->features.count; i < count; i++)
        features[i] = MAX(features[i], (uint8_t)(reached[i] * reach));
    self->context->next_free = runner->free_contexts;
    runner->free_contexts = self->context;
    self->context = NULL;
}

static void advance(Machine *m, Invocation *self) {
    if (self->state == STATE_READY && !self->context) {
        self->context = take_context(m->runner);
        self->cells = self->context->cells;
        hn_start_ports(m, self, SPACE_OWN);
    }
    if (self->state == STATE_READY)
        hn_execute(m, self);
    if (self->context && self->state >= STATE_FINISHED)
        retire(m, self);
}

static void resume(Invocation *self) {
    if (self->state == STATE_WAITING) {
        self->state = STATE_READY;
        self->step++;
    }
}

// Negative if `a` is behind `b`, and 0 if they are at the same step of the same trips and calls.
static int compare_progress(const Step *steps, const Invocation *a, const Invocation *b) {
    for (uint32_t level = 0;; level++) {
        Frame x = level < a->depth ? a->context->frames[level] : (Frame){(uint32_t)(a->step - steps), 0};
        Frame y = level < b->depth ? b->context->frames[level] : (Frame){(uint32_t)(b->step - steps), 0};
        if (x.step != y.step)
            return x.step < y.step ? -1 : 1;
        if (x.trip != y.trip)
            return x.trip < y.trip ? -1 : 1;
        if (level >= a->depth)
            return 0;
    }
}

static bool run_subgroup(Machine *m, Invocation *first, uint32_t count) {
    const Step *steps = m->runner->program.steps.items;
    const Invocation *last = NULL;
    for (const Invocation *self = first; self < first + count; self++)
        if (self->state == STATE_WAITING && (!last || compare_progress(steps, self, last) < 0))
            last = self;
    if (!last || last->step->action != DO_GROUP)
        return false;
    Invocation *lanes[LARGEST_SUBGROUP] = {NULL};
    for (uint32_t i = 0; i < count; i++)
        if (first[i].state == STATE_WAITING && compare_progress(steps, &first[i], last) == 0)
            lanes[i] = &first[i];
    hn_run_group(m, lanes, first);
    for (uint32_t i = 0; i < count; i++)
        if (lanes[i])
            resume(lanes[i]);
    return true;
}

static bool run_atomics(Machine *m, Invocation *all, uint32_t count) {
    bool has_any = false;
    for (Invocation *self = all; self < all + count; self++) {
        if (self->state == STATE_WAITING && self->step->action == DO_ATOMIC) {
            hn_run_atomic(m, self);
            resume(self);
            has_any = true;
        }
    }
    return has_any;
}

// Invocations that have returned are not waited for, as on real GPUs.
static bool open_barrier(Machine *m, Invocation *all, uint32_t count) {
    const Invocation *leader = NULL;
    bool has_loss = m->runner->has_loss, is_split = false;
    for (const Invocation *self = all; self < all + count; self++) {
        if (self->state == STATE_WAITING) {
            leader = leader ? leader : self;
            is_split |= compare_progress(m->runner->program.steps.items, self, leader) != 0;
        }
    }
    for (Invocation *self = all; self < all + count; self++) {
        if (self->state != STATE_WAITING)
            continue;
        if (has_loss)
            hn_lose(m, self, STATE_UNSURE, NULL);
        else if (is_split)
            hn_lose(m, self, STATE_UNDEFINED,
                    "waits at a barrier while others of its workgroup wait elsewhere");
        else
            hn_observe_event(m, self);
        resume(self);
    }
    m->epoch++;
    return leader;
}

static bool is_sampled(const Machine *m, uint32_t index, uint32_t count) {
    return !m->samples || count <= SAMPLE_SIZE || index < 2 || index == count - 1 ||
           scramble(m->inputs->data_seed, index) % count < SAMPLE_SIZE - 3;
}

#define RESET_VECTOR(arena, vector, size)                                                                    \
    ((vector).count = 0, VECTOR_RESERVE(arena, vector, (size) + 1), (vector).count = (size),                 \
     memset((vector).items, 0, (size) * sizeof *(vector).items))

void hn_run_workgroup(Machine *m, Runner *runner, uint64_t step_limit) {
    const Program *program = &runner->program;
    uint32_t count = invocation_count(program);
    m->runner = runner;
    m->runner->step_limit = step_limit;
    runner->has_loss = false;
    runner->output_count = runner->known_count = 0;
    m->run++;
    m->epoch++;
    runner->steps = 0;
    runner->observations.count = 0;
    key_map_clear(&runner->observed);
    RESET_VECTOR(m->arena, runner->invocations, count);
    RESET_VECTOR(m->arena, runner->features, program->feature_count);
    RESET_VECTOR(m->arena, runner->comparisons, program->feature_count);
    RESET_VECTOR(m->arena, m->shared, program->shared_size);
    RESET_VECTOR(m->arena, m->stamps, program->shared_size);
    Invocation *all = runner->invocations.items;
    for (uint32_t i = 0; i < count; i++)
        all[i] = (Invocation){.index = i,
                              .state = is_sampled(m, i, count) ? STATE_READY : STATE_SKIPPED,
                              .step = program->steps.items};
    hn_start_ports(m, all, SPACE_SHARED);

    for (bool goes_on = true; goes_on;) {
        for (uint32_t i = 0; i < count; i++)
            advance(m, &all[i]);
        goes_on = false;
        for (uint32_t i = 0; i < count; i += program->subgroup_size)
            goes_on |= run_subgroup(m, &all[i], MIN(program->subgroup_size, count - i));
        goes_on = goes_on || run_atomics(m, all, count) || open_barrier(m, all, count);
    }
    hn_finish_ports(m, all, SPACE_SHARED);
    for (uint32_t i = 0; !runner->known_count && i < program->feature_count; i++)
        runner->features.items[i] = MIN(runner->features.items[i], REACH_CHECKED);
}
