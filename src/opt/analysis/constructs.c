// Growing the tree of arms as a walk crosses labels. See opt/analysis/constructs.h.
#include "opt/analysis/constructs.h"

void hn_cross_label(ArmTree *tree, Module *m, Ref label) {
    Ref head = label_head(m, label);
    uint32_t index = tree->arms.count;
    Arm arm = {.head = head, .first_of_construct = index};
    if (ir_prev(m, label) != head) {
        Arm *closed = &tree->arms.items[tree->current];
        closed->is_closed = true;
        arm.first_of_construct = closed->first_of_construct;
        tree->current = closed->parent;
    }
    if (ir_op(m, label) == OP_END)
        return;
    if (index) {
        const Arm *parent = current_arm(tree);
        arm.parent = tree->current;
        arm.depth = parent->depth + 1;
        arm.loop = ir_op(m, head) == OP_LOOP ? index : parent->loop;
        arm.outside_loops = arm.loop ? parent->outside_loops : index;
    }
    VECTOR_PUSH(&m->scratch, tree->arms, arm);
    tree->current = index;
}
