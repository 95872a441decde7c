// Whether AFTER did what BEFORE did. AFTER may be more defined, never less. Only invocations that finished in
// BEFORE count, since nothing is known of the others.
#include <math.h>

#include "verify/report.h"

static bool agrees(Cell before, Cell after, Scalar scalar) {
    if (before.marks & CELL_UNKNOWN || after.marks & CELL_UNSURE)
        return true;
    if (after.marks & CELL_UNDEFINED || after.marks & ~before.marks & CELL_DIVERGENT)
        return false;
    if (before.bits == after.bits || scalar.kind != SCALAR_FLOAT)
        return before.bits == after.bits;
    double x = real_of(before.bits, scalar.bits), y = real_of(after.bits, scalar.bits);
    if (isnan(x) || isnan(y))
        return isnan(x) && isnan(y);
    if (x == y)
        return before.marks & CELL_SIGNLESS;
    return before.marks & CELL_ROUNDED && fabs(x - y) <= (double)before.error + after.error;
}

static const Observation *counterpart(const Runner *runner, const Observation *observation) {
    uint32_t index =
        hn_key_find(&runner->observed, observation_key(observation->key, observation->invocation));
    return index == NO_NUMBER ? NULL : &runner->observations.items[index];
}

static bool is_comparable(const Runner *before, const Runner *after, uint32_t invocation) {
    if (invocation == WHOLE_WORKGROUP)
        return !before->has_loss && !after->has_loss;
    return before->invocations.items[invocation].state == STATE_FINISHED &&
           after->invocations.items[invocation].state == STATE_FINISHED;
}

// Either observation may be NULL.
static bool match(const Observation *before, const Observation *after) {
    if (before && after)
        return before->scalar.bits != after->scalar.bits ||
               agrees(before->value, after->value, before->scalar);
    const Observation *lone = before ? before : after;
    if (lone->is_required)
        return false;
    return before ? agrees(lone->value, lone->otherwise, lone->scalar)
                  : agrees(lone->otherwise, lone->value, lone->scalar);
}

static void put_side(Text *out, const char *side, const Program *program, const Observation *observation) {
    hn_text_printf(out, "\n  %s ", side);
    if (!observation) {
        text_puts(out, "nothing");
        return;
    }
    if (observation->scalar.kind == SCALAR_NONE)
        text_puts(out, hn_step_name(observation->step));
    else
        hn_put_cell(out, observation->value, observation->scalar);
    if (observation->value.marks & CELL_DIVERGENT)
        text_puts(out, ", from a texture sampled in non-uniform control flow");
    bool is_port = area_of(observation->subject) == AREA_PORT;
    hn_put_place(out, program, observation->step, is_port ? observation->value.line : 0);
}

static void put_mismatch(Text *out, const Runner *before, const Runner *after, const Observation *old,
                         const Observation *new) {
    const Observation *either = old ? old : new;
    if (either->invocation != WHOLE_WORKGROUP)
        hn_text_printf(out, "invocation %u, ", (unsigned)either->invocation);
    if (either->scalar.kind == SCALAR_NONE)
        hn_text_printf(out, "effect %u", (unsigned)(either->key >> INDEX_BITS));
    else
        hn_put_subject(out, old ? &before->program : &after->program, either->subject);
    if (either->step && area_of(either->key) == AREA_EVENT && either->scalar.kind != SCALAR_NONE)
        hn_text_printf(out, ", in an %s", hn_step_name(either->step));
    put_side(out, "before:", &before->program, old);
    put_side(out, "after: ", &after->program, new);
}

// Undefined behaviour, or a loop with no end, where BEFORE had none in the whole workgroup.
static const Invocation *new_loss(const Runner *before, const Runner *after) {
    for (uint32_t i = 0; i < after->invocations.count; i++) {
        const Invocation *old = &before->invocations.items[i], *new = &after->invocations.items[i];
        if (old->state != STATE_FINISHED || old->overstep)
            continue;
        if (new->state == STATE_UNDEFINED && (!before->has_loss || !before->program.cooperates))
            return new;
        if (new->state == STATE_ENDLESS && !before->has_loss)
            return new;
    }
    return NULL;
}

bool hn_find_difference(Text *out, const Runner *before, const Runner *after, uint32_t *invocation) {
    const Invocation *lost = new_loss(before, after);
    if (lost) {
        *invocation = lost->index;
        hn_text_printf(out, "invocation %u\n  before: ends\n  after:  ", (unsigned)lost->index);
        hn_put_loss(out, after, lost);
        return true;
    }
    for (uint32_t i = 0; i < before->observations.count + after->observations.count; i++) {
        bool is_old = i < before->observations.count;
        const Observation *one = is_old ? &before->observations.items[i]
                                        : &after->observations.items[i - before->observations.count];
        if (!is_comparable(before, after, one->invocation))
            continue;
        const Observation *old = is_old ? one : counterpart(before, one),
                          *new = is_old ? counterpart(after, one) : one;
        if (!match(old, new)) {
            *invocation = one->invocation;
            put_mismatch(out, before, after, old, new);
            return true;
        }
    }
    return false;
}

// An output, or one component of what an instruction stores or passes.
static uint64_t source_of(const Program *program, const Observation *observation) {
    enum { VECTOR_BYTES = 16 };
    if (area_of(observation->subject) == AREA_PORT)
        return observation->subject;
    return (uint64_t)(observation->step->instruction - program->binary->start) * VECTOR_BYTES +
           observation->subject % VECTOR_BYTES;
}

// Whether a fault of more than a few percent would have shown.
static bool is_telling(Cell before, Cell after, Scalar scalar) {
    enum { PARTS = 16 };
    double error = (double)before.error + after.error;
    return !((before.marks | after.marks) & CELL_UNSURE) &&
           (scalar.kind != SCALAR_FLOAT || error == 0 ||
            error * PARTS < fabs(real_of(before.bits, scalar.bits)));
}

void hn_note_doubts(Doubts *doubts, Arena *arena, const Runner *before, const Runner *after) {
    for (const Observation *old = before->observations.items; old != END_OF(before->observations); old++) {
        uint32_t index = hn_key_add(arena, &doubts->sources, source_of(&before->program, old));
        if (index == doubts->list.count)
            VECTOR_PUSH(arena, doubts->list, (Doubt){0});
        Doubt *doubt = &doubts->list.items[index];
        const Observation *new = doubt->is_settled ? NULL : counterpart(after, old);
        if (!new || old->value.marks & CELL_UNDEFINED || !is_comparable(before, after, old->invocation))
            continue;
        doubt->is_settled = is_telling(old->value, new->value, old->scalar);
        if (doubt->is_settled || doubt->change || old->value.bits == new->value.bits)
            continue;
        Text text = {.arena = arena};
        hn_put_subject(&text, &before->program, old->subject);
        hn_put_place(&text, &before->program, old->step,
                     area_of(old->subject) == AREA_PORT ? old->value.line : 0);
        doubt->change = text_string(&text);
    }
}

const char *hn_first_doubt(const Doubts *doubts) {
    for (const Doubt *doubt = doubts->list.items; doubt != END_OF(doubts->list); doubt++)
        if (doubt->change && !doubt->is_settled)
            return doubt->change;
    return NULL;
}
