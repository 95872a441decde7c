// Copies for values that outlive their block or their construct, where SPIRV-Cross needs them.
//
// It declares a value before a loop or switch, and assigns it later, if the value leaves that construct or
// passes between the blocks of a loop. For a struct or array that is constructed, its HLSL then assigns a
// list in braces, which is no expression. So it is a copy that lives on.
//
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

// The instruction becomes the copy, so that its users stay as they are.
static void construct_apart(Module *m, Ref construct) {
    const Inst *inst = ir_at(m, construct);
    ir_set_cursor(m, construct);
    Ref inner = hn_ir_emit(m, inst->op, inst->type, inst->args, inst->arg_count);
    ir_at(m, inner)->uses = 1;
    Inst *copy = hn_ir_resize(m, construct, 1, 0);
    copy->op = SpvOpCopyObject;
    copy->args[ONLY_SOURCE] = inner;
}

static bool is_used_at_once(const Module *m, const Inst *inst, Ref ref) {
    const Inst *next = ir_at(m, skip_debug(m, inst->next));
    unsigned uses = 0;
    for (unsigned i = 0; !op_is_control(next->op) && i < next->arg_count; i++)
        uses += next->args[i] == ref;
    return uses == inst->uses;
}

static bool has_a_precision(unsigned op) {
    return op_is_alu(op) || op == SpvOpExtInst || (op >= SpvOpMatrixTimesScalar && op <= SpvOpOuterProduct);
}

void hn_copy_escaping_values(Module *m, Ref function) {
    Escapes e = {.m = m};
    map_take(m, &e.written_as);
    map_take(m, &e.copies);
    Ref loop_end = NO_REF; // of the outermost loop around
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        if (inst->op == OP_LOOP && !loop_end)
            loop_end = head_end(m, ref);
        else if (ref == loop_end)
            loop_end = NO_REF;
        if (loop_end && constructs_aggregate(m, inst) && !is_used_at_once(m, inst, ref))
            construct_apart(m, ref);
        if (inst->op == OP_EXIT)
            note_exit(&e, ref);
        if (inst->op == OP_PHI && constructs_aggregate(m, ir_at(m, map_get(&e.written_as, ref))))
            construct_apart(m, map_get(&e.written_as, ref));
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
