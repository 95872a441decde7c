// The loop that carries out an invocation's steps.
#include "verify/machine.h"

enum { CELLS_PER_STEP = 8 }; // what a long copy is charged

void hn_lose(Machine *m, Invocation *self, State state, const char *why) {
    if (is_lost(self))
        return;
    self->state = state;
    self->why = why;
    m->runner->has_loss = true;
}

void hn_lose_by(Machine *m, Invocation *self, Cell cause, const char *why) {
    self->blamed = is_lost(self) ? self->blamed : cause.origin;
    hn_lose(m, self, is_unsure(m, cause) ? STATE_UNSURE : STATE_UNDEFINED, why);
}

const Invocation *hn_first_loss(const Runner *runner) {
    for (uint32_t i = 0; i < runner->invocations.count; i++)
        if (runner->invocations.items[i].why)
            return &runner->invocations.items[i];
    return NULL;
}

static Cell follow_chain(const Step *step, const Cell *cells) {
    Cell pointer = cells[step->from];
    pointer.bits += step->offset;
    for (const Link *link = step->links; link < step->links + step->count; link++) {
        uint64_t index = (uint64_t)sign_extended(cells[link->cell].bits, link->bits);
        pointer.bits += index * link->scale;
        pointer.marks |= cells[link->cell].marks & CELL_UNKNOWN;
        if (link->limit && index >= link->limit) {
            pointer.marks |= CELL_OUTSIDE;
            pointer.origin = cells[link->cell].origin;
        }
    }
    return pointer;
}

static void note_feature(Machine *m, Invocation *self, const Step *step) {
    const Cell *left = &self->cells[step->arguments[0].cell], *right = &self->cells[step->arguments[1].cell];
    uint8_t *features = self->context->features;
    Comparison *comparisons = m->runner->comparisons.items;
    if (!is_comparison(step)) {
        if (!features[step->site] && !(features[step->site] = left->bits && right->bits))
            comparisons[step->site] = (Comparison){step, *left, *right};
        return;
    }
    for (uint32_t i = 0, site = step->site; i < step->size; i++, site += 2) {
        features[site + (self->cells[step->to + i].bits != 0)] = true;
        comparisons[site] = (Comparison){step, operand(self, 0, i), operand(self, 1, i)};
    }
}

static void run_alu(Machine *m, Invocation *self, const Step *step) {
    if (hn_run_alu(step, self->cells))
        return;
    if (operation_info(step->operation)->sources[0].base != BASE_FLOAT)
        hn_lose_by(m, self, operand(self, 1, 0), "divides by zero, or the least integer by -1");
    else if (!self->overstep)
        self->overstep = step;
}

// Returns false if a mark or the domain needs looking into.
static bool run_integers(const Step *step, Cell *cells) {
    const Cell *a = &cells[step->from], *b = &cells[step->second.cell];
    if (a->marks | b->marks || b->bits < step->second.least || b->bits > step->second.most)
        return false;
    uint64_t bits;
    hn_fold(operation_info(step->operation), step->operation.width, 1, 0,
            (const uint64_t *const[]){&a->bits, &b->bits}, &bits);
    cells[step->to] = (Cell){.bits = bits, .origin = either_origin(*a, *b)};
    return true;
}

static uint32_t choose_case(Machine *m, Invocation *self, const Step *step) {
    Cell selector = self->cells[step->from];
    if (is_unsure(m, selector))
        hn_lose_by(m, self, selector, "branches on a value that rounding or a race could change");
    else if (selector.marks & CELL_UNDEFINED)
        hn_lose_by(m, self, selector, "branches on an undefined value");
    if (step->site) {
        self->context->features[step->site] = true;
        m->runner->comparisons.items[step->site] = (Comparison){step, selector, selector};
    }
    if (step->action == DO_BRANCH)
        return step->cases[!selector.bits].step;
    for (uint32_t i = 1; i < step->count; i++)
        if (step->cases[i].value == selector.bits)
            return step->cases[i].step;
    return step->cases[0].step;
}

static void push_frame(Machine *m, Invocation *self, Frame frame) {
    if (self->depth < m->runner->program.deepest)
        self->context->frames[self->depth++] = frame;
    else
        hn_lose(m, self, STATE_UNSUPPORTED, "is recursive, or its control flow is not structured");
}

static bool is_in_loop(const Invocation *self, uint32_t step) {
    return self->depth && self->context->frames[self->depth - 1].step == step;
}

// The step after the call, or NULL at the end of the entry point.
static const Step *leave_function(Invocation *self, const Step *steps) {
    while (self->depth)
        if (!self->context->frames[--self->depth].trip)
            return &steps[self->context->frames[self->depth].step + 1];
    self->state = STATE_FINISHED;
    return NULL;
}

void hn_execute(Machine *m, Invocation *self) {
    const Step *steps = m->runner->program.steps.items, *next = self->step;
    Cell *cells = self->cells;
    uint64_t count = m->runner->steps;
    while (self->state == STATE_READY) {
        const Step *step = self->step = next++;
        count++;
        switch ((Action)step->action) {
        case DO_COPY:
            if (step->size == 1) {
                cells[step->to] = cells[step->from];
            } else {
                memmove(&cells[step->to], &cells[step->from], step->size * sizeof *cells);
                count += step->size / CELLS_PER_STEP;
            }
            break;
        case DO_UNDEFINE:
            for (uint32_t i = 0; i < step->size; i++)
                cells[step->to + i] = UNDEFINED_CELL;
            count += step->size / CELLS_PER_STEP;
            break;
        case DO_POINT: cells[step->to] = exact_cell(step->from); break;
        case DO_CHAIN: cells[step->to] = follow_chain(step, cells); break;
        case DO_LOAD:
            hn_load(m, self, step->arguments->type, cells[step->arguments->cell], step->type,
                    &cells[step->to]);
            count += step->size;
            break;
        case DO_STORE:
            hn_store(m, self, step->arguments->type, cells[step->arguments->cell], step->type,
                     &cells[step->from]);
            count += step->size;
            break;
        case DO_INTEGERS:
        case DO_ALU:
            if (step->action == DO_ALU || !run_integers(step, cells)) {
                run_alu(m, self, step);
                count += 2 * step->size;
            }
            if (step->site)
                note_feature(m, self, step);
            break;
        case DO_COMPUTE:
            hn_compute(step, cells);
            count += 4 * step->size;
            break;
        case DO_RELAX:
            for (uint32_t i = 0; i < step->size; i++)
                cells[step->to + i] = hn_relaxed_cell(cells[step->from + i], step->count);
            break;
        case DO_EFFECT:
            hn_run_effect(m, self);
            count += CELLS_PER_STEP + step->size;
            break;
        case DO_BLOCK:
            self->context->features[step->site] = true;
            if (count > m->runner->step_limit)
                hn_lose(m, self, STATE_ENDLESS, "does not end");
            break;
        case DO_JUMP: next = &steps[step->to]; break;
        case DO_BRANCH:
        case DO_SWITCH: next = &steps[choose_case(m, self, step)]; break;
        case DO_ENTER_LOOP:
            if (!is_in_loop(self, (uint32_t)(step - steps)))
                push_frame(m, self, (Frame){(uint32_t)(step - steps), 1});
            else if (self->context->frames[self->depth - 1].trip++ == 2)
                self->context->features[step->site] = true;
            break;
        case DO_LEAVE_LOOP: self->depth -= is_in_loop(self, step->from); break;
        case DO_CALL:
            push_frame(m, self, (Frame){(uint32_t)(step - steps), 0});
            next = &steps[step->to];
            break;
        case DO_RETURN: next = leave_function(self, steps); break;
        case DO_GROUP:
        case DO_BARRIER:
        case DO_ATOMIC:
            self->state = STATE_WAITING;
            count += CELLS_PER_STEP + step->size;
            break;
        }
    }
    m->runner->steps = count;
}
