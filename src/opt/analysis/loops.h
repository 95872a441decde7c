// Loops and their counters. A counter is a phi of the loop that starts from a constant, and whose next value
// can be worked out from constants and other counters. The number of passes is found by running the counters
// with the folder, so any step, comparison or wrap-around comes out right. A float may count if no step is
// rounded.
#ifndef HONE_OPT_ANALYSIS_LOOPS_H
#define HONE_OPT_ANALYSIS_LOOPS_H

#include "ir/control.h"

typedef struct Counter {
    uint64_t value;
    bool is_known;
} Counter;

// One loop at a time.
typedef struct Loop {
    Module *m;
    Ref head, arm;
    Ref repeat;        // the exit that ends its arm
    RefMap positions;  // of its phis, from 1
    Counter *counters; // by position from 0: their values on the pass in hand, which is at first the first
} Loop;

static inline bool loop_repeats(const Module *m, Ref head) {
    return is_exit_to(m, ir_prev(m, head_end(m, head)), first_arm(m, head));
}

static inline void loop_take_notes(Loop *loop, Module *m) {
    loop->m = m;
    map_take(m, &loop->positions);
}

static inline void loop_give_back_notes(Loop *loop) {
    map_give_back(loop->m, &loop->positions);
}

// Turns to a loop that repeats.
void hn_look_at_loop(Loop *loop, Ref head);

// What one of the loop's phis is on the next pass; NO_REF for any other value.
static inline Ref next_value_of(const Loop *loop, Ref value) {
    uint32_t position = map_get(&loop->positions, value);
    return position ? ir_arg(loop->m, loop->repeat, position - 1) : NO_REF;
}

// What a value comes to on the pass in hand.
Counter hn_value_on_pass(const Loop *loop, Ref value);

// The first guard in the loop's own arm whose condition is known on the pass in hand, or NO_REF.
Ref hn_find_loop_test(const Loop *loop);

// How many times the loop repeats before `test` leaves it; `limit` + 1 if more, or unknown. This moves the
// counters on.
size_t hn_count_repeats(Loop *loop, Ref test, size_t limit);

#endif
