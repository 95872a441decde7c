// Leaves SSA. Each phi becomes a register, and each edge's operands become moves.
//
//     loop (%a = 0, %b = 1)             move %a, 0    move %b, 1
//       repeat (%b, %a)         =>      loop
//                                         move %t, %a    move %a, %b    move %b, %t
//                                         repeat
//
// A phi is visible only after its label, and its register is written only on the way there, so its users may
// read the register itself. Only the exit that repeats a loop can read the registers that it writes; there a
// move waits until no other needs the old value, and a cycle is broken with a spare register.
#include "backend/lowering.h"

static const hone_intrinsic_info register_info = {"register", HONE_REGISTER, HONE_EFFECT_ANY,
                                                  HONE_DIVERGES_ALWAYS};
static const hone_intrinsic_info move_info = {"move", HONE_MOVE, HONE_EFFECT_ANY, HONE_DIVERGES_ALWAYS};

// The moves of one edge.
typedef struct Shuffle {
    Module *m;
    Ref function;
    RefMap source;  // of each register that has yet to be written
    RefMap readers; // how many of those read each value
} Shuffle;

static Ref declare_register(Module *m, Ref function, Ref type) {
    Ref cursor = m->cursor;
    m->cursor = after_locals(m, function);
    Ref declared = hn_emit_intrinsic(m, &register_info, type, NULL, 0, NULL, 0);
    m->cursor = cursor;
    return declared;
}

static void emit_register_move(Module *m, Ref to, Ref from) {
    hn_emit_intrinsic(m, &move_info, NO_REF, REFS(to, from), NULL, 0);
}

// Writes `to` if nothing still reads it, then the register that that has freed, and so on. `saved` is read
// from `spare`.
static void move_while_free(Shuffle *s, Ref to, Ref saved, Ref spare) {
    for (Ref from; (from = map_get(&s->source, to)) && !map_get(&s->readers, to); to = from) {
        emit_register_move(s->m, to, from == saved ? spare : from);
        map_set(&s->source, to, NO_REF);
        map_set(&s->readers, from, map_get(&s->readers, from) - (from != saved));
    }
}

static void resolve_edge(Shuffle *s, Ref edge, Ref label) {
    Module *m = s->m;
    hn_map_clear(m, &s->readers);
    const Ref *value = ir_at(m, edge)->args;
    FOR_EACH_PHI (m, phi, label) {
        Ref from = ir_resolve(m, *value++);
        if (from == phi || ir_op(m, from) == SpvOpUndef)
            continue;
        map_set(&s->source, phi, from);
        map_set(&s->readers, from, map_get(&s->readers, from) + 1);
    }
    set_cursor_for_operands(m, edge);
    FOR_EACH_PHI (m, phi, label)
        move_while_free(s, phi, NO_REF, NO_REF);
    FOR_EACH_PHI (m, phi, label) {
        if (!map_get(&s->source, phi))
            continue;
        Ref spare = declare_register(m, s->function, ir_type(m, phi));
        emit_register_move(m, spare, phi);
        map_set(&s->readers, phi, 0);
        move_while_free(s, phi, phi, spare);
    }
    hn_ir_resize_args(m, edge, 0);
}

// The register keeps the phi's number, so that what a back end has noted of it still holds.
static void turn_into_register(Module *m, Ref function, Ref phi) {
    Ref model = declare_register(m, function, ir_type(m, phi));
    unsigned count = ir_at(m, model)->literal_count;
    Inst *inst = hn_ir_resize(m, phi, 0, count);
    inst->op = OP_INTRINSIC;
    memcpy(inst_literals(inst), ir_literals(m, model), count * sizeof(uint32_t));
    ir_move_before(m, model, phi, phi);
    hn_ir_replace(m, model, phi);
}

static Outcome leave_ssa(Optimizer *o, Ref function) {
    Module *m = o->m;
    Shuffle s = {.m = m, .function = function};
    map_take(m, &s.source);
    map_take(m, &s.readers);
    Words labels = {0};
    FOR_EACH_INST (m, ref, function) {
        if (inner_label_of_edge(m, ref) && ir_at(m, ref)->arg_count)
            resolve_edge(&s, ref, inner_label_of_edge(m, ref));
        if (op_is_label(ir_op(m, ref)) && !is_function_label(m, ref))
            VECTOR_PUSH(&m->scratch, labels, ref);
    }
    for (uint32_t i = 0; i < labels.count; i++)
        FOR_EACH_PHI (m, phi, labels.items[i])
            turn_into_register(m, function, phi);
    map_give_back(m, &s.source);
    map_give_back(m, &s.readers);
    return CHANGED;
}

const Pass hn_registers_pass = {.name = "registers", .on_function = leave_ssa, .keeps = HAS_NO_TEMPORARIES};
