// How a function's constructs nest, and which exits go where. Nearly every pass changes control flow, so
// nothing here is kept between passes. Instead a pass that walks forward shows these the control flow that it
// meets, and can then ask about what it has passed. That costs no walk of its own.
#ifndef HONE_OPT_ANALYSIS_CONSTRUCTS_H
#define HONE_OPT_ANALYSIS_CONSTRUCTS_H

#include "ir/control.h"

// The tree of arms. They are numbered in the order in which they start, so the function's own is 0.

typedef struct Arm {
    Ref head;
    uint32_t parent;
    uint32_t first_of_construct; // the first arm of the same head
    uint32_t depth;              // how many arms are around it
    uint32_t loop;               // the innermost arm around it, or itself, that is a loop's; 0 if none is
    uint32_t outside_loops;      // the innermost arm around it, or itself, that is in no loop
    bool is_closed;
} Arm;

// All zeros is the tree before the function's ARM.
typedef struct ArmTree {
    VECTOR(Arm) arms;
    uint32_t current;
} ArmTree;

// For each ARM and END, in order.
void hn_cross_label(ArmTree *tree, Module *m, Ref label);

static inline const Arm *arm_at(const ArmTree *tree, uint32_t index) {
    return &tree->arms.items[index];
}

static inline const Arm *current_arm(const ArmTree *tree) {
    return arm_at(tree, tree->current);
}

// The innermost arm that is around both the given one and the walk's position.
static inline uint32_t open_arm_around(const ArmTree *tree, uint32_t index) {
    while (arm_at(tree, index)->is_closed)
        index = arm_at(tree, index)->parent;
    return index;
}

// The exits to each label, last first. A label's entry is its last exit, and an exit's the one before it.
typedef NOTES(Ref) ExitLists;

static inline void open_exit_lists(const Module *m, ExitLists *lists, Ref head) {
    for (Ref label = first_arm(m, head); label; label = arm_next(m, label))
        lists->of[label] = NO_REF;
}

static inline void add_to_exit_list(const Module *m, ExitLists *lists, Ref exit) {
    lists->of[exit] = lists->of[exit_target(m, exit)];
    lists->of[exit_target(m, exit)] = exit;
}

#define FOR_EACH_EXIT(lists, exit, label)                                                                    \
    for (Ref exit = (lists)->of[label]; exit; (exit) = (lists)->of[exit])

// A stretch of code that is scanned by itself, to learn whether control can leave it other than at its end.
// The map has the heads in it.
typedef RefMap Region;

// For each instruction of the stretch, in order. Returns whether it is an exit to a label outside.
static inline bool leaves_region(const Module *m, Region *region, Ref ref) {
    if (op_is_head(ir_op(m, ref)))
        map_set(region, ref, true);
    return ir_op(m, ref) == OP_EXIT && !map_get(region, exit_head(m, ref));
}

// Which values are visible. Each arm is a scope, and a value is visible while the scope that it was made in
// is open. A walk that dissolves a construct leaves its scopes open, until the arm around it closes.
typedef struct Scopes {
    VECTOR(bool) is_open; // by scope
    Words open;
    uint32_t current;
    NOTES(uint32_t) home; // of each value that the walk has passed
} Scopes;

static inline void open_scope(Module *m, Scopes *scopes) {
    scopes->current = scopes->is_open.count;
    VECTOR_PUSH(&m->scratch, scopes->is_open, true);
    VECTOR_PUSH(&m->scratch, scopes->open, scopes->current);
}

// Leaves only the first `count` of the open ones.
static inline void close_scopes(Scopes *scopes, uint32_t count) {
    while (scopes->open.count > count)
        scopes->is_open.items[VECTOR_POP(scopes->open)] = false;
    scopes->current = count ? VECTOR_LAST(scopes->open) : 0;
}

static inline void put_in_scope(Scopes *scopes, Ref value) {
    scopes->home.of[value] = scopes->current;
}

static inline bool is_in_scope(const Module *m, const Scopes *scopes, Ref value) {
    return ir_has(m, value, FLAG_GLOBAL) || scopes->is_open.items[scopes->home.of[value]];
}

#endif
