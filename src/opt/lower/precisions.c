// In GLSL an operation has the precision of its operands, so SPIRV-Cross copies an operand whose precision is
// not the operation's. It declares the copy of a phi beside the phi, where code after the loop cannot see it.
// A phi that leaves its construct is therefore copied here, outside it, for such users.
//
//     loop (%sum = 0)                       loop (%sum = 0)
//       ... exit (%sum)                       ... exit (%sum)
//     end (%total)                   =>     end (%total)
//                                           %copy = CopyObject %total
//     fmul %total, 2 [relaxed]              fmul %copy, 2 [relaxed]
#include "opt/lower/lower.h"

typedef struct Escapes {
    Module *m;
    // Of an END's phi: the one value that every exit gives it, which the writer puts in its place; or else
    // the phi itself.
    RefMap written_as;
    RefMap copies;
} Escapes;

static void note_exit(Escapes *e, Ref exit) {
    const Module *m = e->m;
    if (ir_op(m, exit_target(m, exit)) != OP_END)
        return;
    const Ref *args = ir_at(m, exit)->args;
    FOR_EACH_PHI (m, phi, exit_target(m, exit)) {
        Ref value = map_through(&e->written_as, *args++);
        Ref so_far = map_get(&e->written_as, phi);
        map_set(&e->written_as, phi, !so_far || so_far == value ? value : phi);
    }
}

static Ref copy_of(Escapes *e, Ref phi, Ref inner) {
    Module *m = e->m;
    if (!map_get(&e->copies, phi)) {
        ir_set_cursor(m, after_phis(m, phi));
        Ref copy = hn_ir_emit(m, SpvOpCopyObject, ir_type(m, phi), REFS(phi));
        ir_at(m, copy)->flags |= ir_at(m, inner)->flags & (FLAG_RELAXED | FLAG_NON_UNIFORM);
        map_set(&e->copies, phi, copy);
    }
    return map_get(&e->copies, phi);
}

static bool has_a_precision(unsigned op) {
    return op_is_alu(op) || op == SpvOpExtInst || (op >= SpvOpMatrixTimesScalar && op <= SpvOpOuterProduct);
}

void hn_copy_escaping_phis(Module *m, Ref function) {
    Escapes e = {.m = m};
    map_take(m, &e.written_as);
    map_take(m, &e.copies);
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        if (inst->op == OP_EXIT)
            note_exit(&e, ref);
        for (unsigned i = 0; has_a_precision(inst->op) && i < inst->arg_count; i++) {
            Ref inner = map_through(&e.written_as, inst->args[i]);
            if (inner != inst->args[i] && ir_op(m, inner) == OP_PHI && ir_shape(m, inner).bits != 1 &&
                (ir_at(m, inner)->flags ^ inst->flags) & FLAG_RELAXED)
                ir_set_arg(m, inst, i, copy_of(&e, inst->args[i], inner));
        }
    }
    map_give_back(m, &e.written_as);
    map_give_back(m, &e.copies);
}
