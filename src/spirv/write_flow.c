// From nested constructs to SPIR-V's blocks, with as few of them as will do: an empty arm is a branch to the
// merge block, and `if (c) break` needs no merge instruction.
//
// The code is written in one walk. Each branch is recorded as an edge of its label, and the label's phis are
// written from those when the walk gets there. A loop's header comes before its back edge and its continue
// target, so it is written with gaps that are filled in later.
#include "spirv/writer.h"

typedef struct Edge {
    const Ref *args;
    uint32_t block;
    uint32_t next; // the edge before it to the same label, as an index from 1
} Edge;

typedef struct Loop {
    Ref head;
    uint32_t first_phi_at;       // this and the next are offsets in the output
    uint32_t continue_target_at; // 0 until the OpLoopMerge is written
    uint32_t continue_target;    // 0 until it is known
} Loop;

typedef struct Flow {
    Writer *w;
    const Module *m;
    Ref function_end;
    VECTOR(Edge) edges;
    VECTOR(Loop) loops;
    uint32_t spare_block_end; // where the output ended when the block after a guard began
} Flow;

enum { LOOP_PHI_WORDS = 7 };

static void start_block(Flow *f, uint32_t label) {
    Writer *w = f->w;
    *put(w, SpvOpLabel, 1) = w->block = label;
    w->place = 0;
    w->written_place = (Place){0};
}

static bool in_loop_header(const Flow *f) {
    return f->loops.count && !VECTOR_LAST(f->loops).continue_target_at;
}

// To be called right before any branch, since the header's must follow the OpLoopMerge.
static void finish_loop_header(Flow *f) {
    if (!in_loop_header(f))
        return;
    Loop *loop = &VECTOR_LAST(f->loops);
    const Inst *head = ir_at(f->m, loop->head);
    unsigned control_count = head->literal_count - HEAD_CONTROL;
    uint32_t *words = put(f->w, SpvOpLoopMerge, 2 + control_count);
    *words++ = id_of(f->w, head_end(f->m, loop->head));
    loop->continue_target_at = (uint32_t)(words++ - f->w->out->items);
    memcpy(words, inst_literals(head) + HEAD_CONTROL, control_count * sizeof *words);
}

static void branch(Flow *f, uint32_t label) {
    finish_loop_header(f);
    *put(f->w, SpvOpBranch, 1) = label;
}

static void split_block(Flow *f) {
    uint32_t label = f->w->bound++;
    branch(f, label);
    start_block(f, label);
}

static void leave_loop_header(Flow *f) {
    if (in_loop_header(f))
        split_block(f);
}

static uint32_t add_edge(Flow *f, Ref label, Ref from) {
    Writer *w = f->w;
    VECTOR_PUSH(&w->m->scratch, f->edges, (Edge){ir_at(f->m, from)->args, w->block, w->last_edge.of[label]});
    w->last_edge.of[label] = f->edges.count;
    return id_of(f->w, label);
}

static bool is_repeat(const Flow *f, Ref exit) {
    return f->loops.count && exit_target(f->m, exit) == ir_next(f->m, VECTOR_LAST(f->loops).head);
}

static void write_latch(Flow *f) {
    if (f->w->out->count != f->spare_block_end)
        split_block(f);
    Loop *loop = &VECTOR_LAST(f->loops);
    if (!loop->continue_target)
        loop->continue_target = f->w->block;
}

// Completes the header's phis.
static void prepare_repeat(Flow *f, Ref exit) {
    Writer *w = f->w;
    const Loop *loop = &VECTOR_LAST(f->loops);
    const Inst *inst = ir_at(f->m, exit);
    for (unsigned i = 0; i < inst->arg_count; i++) {
        uint32_t *pair = w->out->items + loop->first_phi_at + (size_t)(i + 1) * LOOP_PHI_WORDS - PAIR_WORDS;
        pair[PAIR_VALUE] = id_of(w, inst->args[i]);
        pair[PAIR_BLOCK] = w->block;
    }
}

static uint32_t take_exit(Flow *f, Ref exit) {
    if (!is_repeat(f, exit))
        return add_edge(f, exit_target(f->m, exit), exit);
    prepare_repeat(f, exit);
    return id_of(f->w, exit_target(f->m, exit));
}

static void write_exit(Flow *f, Ref exit) {
    const Inst *inst = ir_at(f->m, exit);
    if (exit_target(f->m, exit) != f->function_end) {
        branch(f, take_exit(f, exit));
        return;
    }
    leave_loop_header(f);
    if (inst->arg_count)
        *put(f->w, SpvOpReturnValue, 1) = id_of(f->w, *inst->args);
    else
        put(f->w, SpvOpReturn, 0);
}

// Writes `if (c) exit` as one conditional branch. Returns the last instruction that it has written.
static Ref write_guard(Flow *f, Ref head, Ref leaving) {
    const Module *m = f->m;
    Writer *w = f->w;
    Ref end = head_end(m, head);
    Ref next = skip_debug(m, ir_next(m, end));
    // wgpu goes wrong if a conditional branch falls to the next case.
    bool ends_arm = ir_op(m, next) == OP_EXIT && exit_target(m, next) != f->function_end &&
                    exit_target(m, next) != exit_target(m, leaving) &&
                    (ir_op(m, exit_target(m, next)) == OP_END || is_repeat(f, next));
    uint32_t staying = ends_arm ? take_exit(f, next) : w->bound++;
    uint32_t target = take_exit(f, leaving);
    bool leaves_when = guard_leaves_when(m, head, leaving);
    finish_loop_header(f);
    put_words(w, SpvOpBranchConditional,
              REFS(id_of(w, condition_of(m, head)), leaves_when ? target : staying,
                   leaves_when ? staying : target));
    if (ends_arm)
        return next;
    start_block(f, staying);
    f->spare_block_end = w->out->count;
    return end;
}

// Where the head branches for this arm. An arm that is left without an id is not written.
static uint32_t arm_target(Flow *f, Ref arm, Ref end) {
    const Module *m = f->m;
    bool is_skipped = arm_is_empty(m, arm) && is_exit_to(m, arm_terminator(m, arm), end) &&
                      !is_exit_to(m, ir_prev(m, arm), arm);
    // For GLSL ES 1.00, SPIRV-Cross cannot print a case that is the merge block.
    if (ir_op(m, label_head(m, end)) == OP_SWITCH && !ir_literals(m, arm)[ARM_IS_DEFAULT])
        is_skipped = false;
    // One block can give a merge block's phis only one set of values.
    if (is_skipped && !f->w->last_edge.of[end])
        return add_edge(f, end, arm_terminator(m, arm));
    f->w->last_edge.of[arm] = 0;
    return add_edge(f, arm, arm);
}

static void start_selection(Flow *f, Ref head) {
    leave_loop_header(f);
    Ref end = head_end(f->m, head);
    f->w->last_edge.of[end] = 0;
    put_words(f->w, SpvOpSelectionMerge, REFS(id_of(f->w, end), head_control(f->m, head)));
}

static void write_if(Flow *f, Ref head) {
    const Module *m = f->m;
    start_selection(f, head);
    uint32_t *words = put(f->w, SpvOpBranchConditional, 3);
    *words++ = id_of(f->w, condition_of(m, head));
    FOR_EACH_ARM (m, arm, head)
        *words++ = arm_target(f, arm, head_end(m, head));
}

static void write_switch(Flow *f, Ref head) {
    const Module *m = f->m;
    start_selection(f, head);
    Shape selector = ir_shape(m, switch_selector(ir_at(m, head)));
    size_t value_count = 0;
    FOR_EACH_ARM (m, arm, head)
        value_count += case_value_count(ir_at(m, arm));
    uint32_t *words = put(f->w, SpvOpSwitch, 2 + value_count * (selector.bits > 32 ? 3 : 2));
    *words++ = id_of(f->w, switch_selector(ir_at(m, head)));
    uint32_t *default_label = words;
    uint32_t *next = words + 1;
    FOR_EACH_ARM (m, arm, head) {
        uint32_t target = arm_target(f, arm, head_end(m, head));
        if (ir_literals(m, arm)[ARM_IS_DEFAULT])
            *default_label = target;
        for (unsigned i = 0; i < case_value_count(ir_at(m, arm)); i++) {
            uint64_t value = case_value(ir_at(m, arm), i);
            *next++ =
                (uint32_t)(selector.base == BASE_INT ? (uint64_t)sign_extended(value, selector.bits) : value);
            if (selector.bits > 32)
                *next++ = (uint32_t)(value >> 32);
            *next++ = target;
        }
    }
}

static void require_writable(const Module *m, Ref phi) {
    if (m->has_unwritable_phis && hn_type_is_storage_only(m, ir_type(m, phi)))
        hn_fail(m->arena.failure, HONE_ERROR_UNSUPPORTED,
                "hone cannot write this control flow without a phi of a type that may only be stored");
}

// Returns the last phi, or else the arm.
static Ref write_loop(Flow *f, Ref head) {
    const Module *m = f->m;
    Writer *w = f->w;
    Ref arm = ir_next(m, head);
    uint32_t before = w->block;
    branch(f, id_of(w, arm));
    start_block(f, id_of(w, arm));
    w->last_edge.of[head_end(m, head)] = 0;
    VECTOR_PUSH(&w->m->scratch, f->loops, (Loop){.head = head, .first_phi_at = w->out->count});
    const Ref *initial = ir_at(m, arm)->args;
    Ref last = arm;
    FOR_EACH_PHI (m, phi, arm) {
        require_writable(m, phi);
        uint32_t *words = put(w, SpvOpPhi, LOOP_PHI_WORDS - 1);
        *words++ = id_of(w, ir_type(m, phi));
        *words++ = id_of(w, phi);
        words[PAIR_VALUE] = id_of(w, *initial++);
        words[PAIR_BLOCK] = before;
        hn_write_phi_annotations(w, last = phi);
    }
    return last;
}

// `at` counts from 1. A label that has phis has an edge, since `tidy` cuts what is never reached.
static const Edge *edge_at(const Flow *f, uint32_t at) {
    if (!f->edges.count)
        UNREACHABLE();
    return &f->edges.items[at - 1];
}

static void write_phi(Flow *f, Ref phi, unsigned index, uint32_t first_edge) {
    const Module *m = f->m;
    Writer *w = f->w;
    uint32_t first_value = id_of(w, edge_at(f, first_edge)->args[index]);
    bool is_one_value = true;
    size_t edge_count = 0;
    for (uint32_t at = first_edge; at; at = edge_at(f, at)->next, edge_count++) {
        Ref value = edge_at(f, at)->args[index];
        is_one_value = is_one_value && id_of(w, value) == first_value &&
                       !(ir_at(m, phi)->flags & ~ir_at(m, value)->flags & FLAG_NON_UNIFORM);
    }
    // A phi with one value needs no OpPhi: the value dominates every edge, and so the label too.
    if (is_one_value) {
        w->ids[phi] = first_value;
        return;
    }
    require_writable(m, phi);
    uint32_t *words = put(w, SpvOpPhi, 2 + 2 * edge_count);
    *words++ = id_of(w, ir_type(m, phi));
    *words++ = id_of(w, phi);
    for (uint32_t at = first_edge; at; at = edge_at(f, at)->next) {
        uint32_t *pair = words + PAIR_WORDS * --edge_count;
        pair[PAIR_VALUE] = id_of(w, edge_at(f, at)->args[index]);
        pair[PAIR_BLOCK] = edge_at(f, at)->block;
    }
    hn_write_phi_annotations(w, phi);
}

// Returns the last phi, or else the label.
static Ref write_label(Flow *f, Ref label) {
    start_block(f, id_of(f->w, label));
    unsigned index = 0;
    Ref last = label;
    FOR_EACH_PHI (f->m, phi, label)
        write_phi(f, last = phi, index++, f->w->last_edge.of[label]);
    return last;
}

static Ref write_end(Flow *f, Ref end) {
    unsigned op = ir_op(f->m, label_head(f->m, end));
    if (op == OP_LOOP) {
        const Loop *loop = &VECTOR_POP(f->loops);
        f->w->out->items[loop->continue_target_at] = loop->continue_target;
    } else if (op == OP_BLOCK) {
        VECTOR_LAST(f->loops).continue_target = id_of(f->w, end);
    }
    return write_label(f, end);
}

// Writes `ref`, and maybe more; returns the last instruction that is done with.
static Ref write_step(Flow *f, Ref ref) {
    const Module *m = f->m;
    const Inst *inst = ir_at(m, ref);
    if (inst->op == OP_END)
        return write_end(f, ref);
    if (inst->op == OP_ARM)
        return f->w->ids[ref] ? write_label(f, ref) : arm_terminator(m, ref);
    if (inst->op == OP_LATCH) {
        write_latch(f);
        return ref;
    }
    // A loop's header must end in a branch. It is left now, since a line marker does not reach into the next
    // block.
    if (in_loop_header(f) && inst->op != OP_EXIT && inst_is_terminator(m, inst))
        split_block(f);
    write_place(f->w, ref);
    switch (inst->op) {
    case OP_IF: {
        Ref leaving = hn_guard_exit(m, ref);
        if (leaving && exit_target(m, leaving) != f->function_end)
            return write_guard(f, ref, leaving);
        write_if(f, ref);
        break;
    }
    case OP_SWITCH: write_switch(f, ref); break;
    case OP_LOOP: return write_loop(f, ref);
    case OP_BLOCK: f->w->last_edge.of[head_end(m, ref)] = 0; return ir_next(m, ref);
    case OP_EXIT: write_exit(f, ref); break;
    default: hn_write_inst(f->w, ref);
    }
    return ref;
}

void hn_write_function(Writer *w, Ref function) {
    const Module *m = w->m;
    Flow f = {.w = w, .m = m, .function_end = head_end(m, function)};
    bool is_imported = ir_has(m, function, FLAG_IMPORTED);
    w->out = &w->sections[is_imported ? SECTION_IMPORTED_FUNCTIONS : SECTION_FUNCTIONS];
    w->written_place = (Place){0};
    hn_write_line(w, m->places.items[ir_at(m, function)->place].line);
    uint32_t result_type = id_of(w, ir_type(m, function));
    put_words(w, SpvOpFunction,
              REFS(result_type, w->ids[function], head_control(m, function),
                   id_of(w, function_signature(ir_at(m, function)))));
    hn_write_annotations(w, function);
    Ref arm = ir_next(m, function);
    FOR_EACH_PHI (m, parameter, arm) {
        uint32_t type = id_of(w, ir_type(m, parameter));
        put_words(w, SpvOpFunctionParameter, REFS(type, id_of(w, parameter)));
        hn_write_annotations(w, parameter);
    }
    if (!is_imported) {
        start_block(&f, w->bound++);
        Ref ref = after_phis(m, arm);
        for (; ir_op(m, ref) == SpvOpVariable; ref = ir_next(m, ref))
            hn_write_inst(w, ref);
        while (ref != f.function_end) {
            if (!op_is_control(ir_op(m, ref)))
                ref = hn_write_run(w, ref);
            ref = ir_next(m, write_step(&f, ref));
        }
    }
    put(w, SpvOpFunctionEnd, 0);
}
