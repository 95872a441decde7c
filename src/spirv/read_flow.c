// From SPIR-V's blocks and merge instructions to nested constructs. The reader follows the branches, keeping
// a frame for each open construct. A label that ends something has a role, which says what a jump to it
// means; a jump to any other label just goes on reading there.
//
// An arm has a natural end: its if's merge block, the next case, or its loop's continue target and then
// header. When that is reached early, from a condition or a nested construct, the arm so far is wrapped in a
// block, and the jump leaves that.
//
//     %head: SelectionMerge %merge                  if %c
//            BranchConditional %c, %then, %merge      then: A; exit ^end
//     %then: A; Branch %merge                =>       else: exit ^end
//     %merge: B                                     end; B
//
// No phi is made here. Each OpPhi gets a temporary variable, which every edge stores to and `promote`
// removes.
#include "spirv/read_locals.h"

typedef struct Case {
    uint32_t label;
    Ref arm;
    uint32_t value_count;
    uint32_t falls_to; // the case that it falls through to, as an index from 1; 0 if none
    bool is_fallen_to;
    bool is_block; // it starts at `label`, rather than leaving the switch for it
} Case;

enum { THEN, ELSE }; // the cases of an if

// A construct that is being read.
struct Frame {
    Ref head, arm;
    Ref early_block; // wraps the arm so far, once some jump has reached its natural end early
    uint32_t scope, reentered_scope;
    uint32_t header, merge; // labels
    uint32_t natural_end;
    Role merge_role, header_role; // what they were outside
    bool merge_is_reached;
    Case *cases; // an if has two
    uint32_t case_count, next_case;
};

// What the reader does next: arrive at a label, read a block, or end an arm.
typedef struct Step {
    enum { STEP_JUMP, STEP_READ, STEP_NATURAL_END, STEP_TERMINATED, STEP_DONE } kind;
    uint32_t label;
} Step;

static Frame *top_frame(Reader *r) {
    return &VECTOR_LAST(r->frames);
}

static Id *label_at(Reader *r, uint32_t label) {
    Id *id = id_at(r, label);
    const uint32_t *words = r->words + id->offset;
    if (words <= r->function_start || words >= r->function_end)
        hn_read_invalid(r, "a branch target is not a label of this function");
    return id;
}

static void open_scope(Reader *r) {
    r->scope = top_frame(r)->scope = r->scope_is_open.count;
    VECTOR_PUSH(&r->m->scratch, r->scope_is_open, true);
}

static void open_arm_scope(Reader *r) {
    open_scope(r);
    unsigned op = ir_op(r->m, top_frame(r)->head);
    if (op == OP_LOOP || op == OP_SWITCH)
        r->reentered_scope = r->scope;
    top_frame(r)->reentered_scope = r->reentered_scope;
}

static void return_to_frame(Reader *r) {
    const Frame *frame = top_frame(r);
    r->reentered_scope = frame->reentered_scope;
    r->scope = frame->scope;
    r->m->cursor = frame->early_block ? head_end(r->m, frame->early_block) : arm_next(r->m, frame->arm);
}

static Role take_role(Reader *r, uint32_t label, unsigned kind) {
    Id *id = label_at(r, label);
    Role outside = id->role;
    id->role = (Role){kind, r->frames.count - 1};
    return outside;
}

static Frame *open_frame(Reader *r, Ref head, uint32_t header, uint32_t merge) {
    if (r->frames.count > MAX_NESTING)
        hn_fail(r->m->arena.failure, HONE_ERROR_LIMIT, "control flow nests past the limit of %d",
                MAX_NESTING);
    VECTOR_PUSH(&r->m->scratch, r->frames, (Frame){.head = head, .header = header, .merge = merge});
    if (merge)
        top_frame(r)->merge_role =
            take_role(r, merge, ir_op(r->m, head) == OP_IF ? ROLE_ARM_END : ROLE_BREAK);
    return top_frame(r);
}

static void store_phi_operands(Reader *r, uint32_t from, uint32_t to) {
    if (!label_at(r, to)->has_phis)
        return;
    const PhiInput *inputs;
    size_t count = hn_read_phi_inputs(r, from, to, &inputs);
    for (size_t i = 0; i < count; i++) {
        Ref value = read_operand(r, inputs[i].value);
        check_types(r, hn_ir_store(r->m, hn_read_phi_variable(r, r->words + inputs[i].phi), value));
    }
}

static Step take_edge(Reader *r, uint32_t from, uint32_t to) {
    store_phi_operands(r, from, to);
    return (Step){STEP_JUMP, to};
}

static Ref early_block_end(Reader *r, Frame *frame) {
    Module *m = r->m;
    if (!frame->early_block) {
        Ref cursor = m->cursor;
        Ref first = ir_next(m, frame->arm);
        m->cursor = arm_next(m, frame->arm);
        frame->early_block = hn_ir_construct(m, OP_BLOCK, NO_REF);
        ir_at(m, frame->early_block)->flags = ir_op(m, frame->head) == OP_LOOP ? FLAG_CONTINUE : 0;
        Ref arm = hn_ir_arm(m, frame->early_block, 0);
        ir_unlink(m, frame->early_block, arm);
        ir_link_before(m, first, frame->early_block, arm);
        m->cursor = cursor;
    }
    return head_end(m, frame->early_block);
}

// Notes that the label is reached, and says which frame that concerns.
static Frame *reach(Reader *r, uint32_t label) {
    const Id *id = label_at(r, label);
    Frame *frame = &r->frames.items[id->role.frame];
    if (id->role.kind == ROLE_CASE) {
        Case *from = &frame->cases[frame->next_case - 1];
        Case *to = &frame->cases[id->case_number - 1];
        if (from->falls_to != id->case_number && (from->falls_to || to->is_fallen_to || from == to))
            hn_read_invalid(r, "cases fall through in a way that is not structured");
        from->falls_to = id->case_number;
        to->is_fallen_to = true;
    } else if (label == frame->merge) {
        frame->merge_is_reached = true;
    } else if (label != frame->natural_end) {
        hn_read_invalid(r, "a branch to a loop's header does not come through its continue target");
    }
    return frame;
}

static void leave_for(Reader *r, uint32_t label) {
    Frame *frame = reach(r, label);
    bool breaks = label_at(r, label)->role.kind == ROLE_BREAK;
    hn_ir_exit(r->m, breaks ? head_end(r->m, frame->head) : early_block_end(r, frame), NULL, 0);
}

static bool is_natural_end(Reader *r, uint32_t label) {
    Role role = label_at(r, label)->role;
    return role.kind != ROLE_NONE && role.kind != ROLE_BREAK && role.frame == r->frames.count - 1;
}

static Step jump(Reader *r, uint32_t label) {
    if (label_at(r, label)->role.kind == ROLE_NONE)
        return (Step){STEP_READ, label};
    if (is_natural_end(r, label)) {
        reach(r, label);
        return (Step){STEP_NATURAL_END, 0};
    }
    leave_for(r, label);
    return (Step){STEP_TERMINATED, 0};
}

static const Case *enter_case(Reader *r) {
    Frame *frame = top_frame(r);
    const Case *next = &frame->cases[frame->next_case++];
    frame->arm = next->arm;
    open_arm_scope(r);
    return_to_frame(r);
    return next;
}

static Step start_case(Reader *r) {
    const Case *next = enter_case(r);
    return next->is_block ? (Step){STEP_READ, next->label} : take_edge(r, top_frame(r)->header, next->label);
}

// The block that control goes on to at the same level of nesting, or 0 if it leaves that level.
static uint32_t next_at_level(Reader *r, uint32_t block, uint32_t merge) {
    const uint32_t *words = r->words + label_at(r, block)->offset;
    for (words += word_count_of(words); words < r->function_end && opcode_of(words) != SpvOpLabel;
         words += word_count_of(words)) {
        unsigned op = opcode_of(words);
        if (op == SpvOpSelectionMerge || op == SpvOpLoopMerge || op == SpvOpBranch)
            return words[WORD_FIRST];
        if (op == SpvOpBranchConditional)
            return words[label_at(r, words[WORD_TRUE_LABEL])->role.kind == ROLE_NONE &&
                                 words[WORD_TRUE_LABEL] != merge
                             ? WORD_TRUE_LABEL
                             : WORD_FALSE_LABEL];
    }
    return 0;
}

// The block at which the two arms meet before their merge block, or 0.
static uint32_t find_join(Reader *r, uint32_t header, const uint32_t *branch, uint32_t merge) {
    for (unsigned arm = 0; arm < 2; arm++) {
        uint32_t stamp = header * 2 + arm;
        for (uint32_t block = branch[WORD_TRUE_LABEL + arm]; block && block != merge;
             block = next_at_level(r, block, merge)) {
            Id *id = label_at(r, block);
            if (id->role.kind != ROLE_NONE || id->stamp == stamp)
                break;
            if (id->stamp == header * 2)
                return block;
            id->stamp = stamp;
        }
    }
    return 0;
}

static Frame *open_two_arms(Reader *r, Ref condition, uint32_t header, uint32_t merge) {
    Module *m = r->m;
    Ref head = hn_ir_construct(m, OP_IF, condition);
    check_types(r, head);
    Frame *frame = open_frame(r, head, header, merge);
    frame->case_count = 2;
    frame->cases = ARENA_NEW(&m->scratch, Case, 2);
    frame->cases[THEN].arm = hn_ir_arm(m, head, 0);
    frame->cases[ELSE].arm = hn_ir_arm(m, frame->cases[THEN].arm, 0);
    return frame;
}

static Step open_if(Reader *r, uint32_t block, const uint32_t *branch, const uint32_t *merge) {
    Module *m = r->m;
    uint32_t end = merge ? merge[WORD_MERGE_BLOCK] : 0;
    uint32_t join = r->has_joins ? find_join(r, block, branch, end) : 0;
    // If the arms meet before the merge block, the if ends where they meet. It is put inside an `if (true)`
    // that ends at the merge block, so that a jump there still has a construct to leave.
    if (join) {
        open_two_arms(r, hn_const_bool(m, true), block, end)->case_count = 1;
        hn_ir_emit(m, SpvOpUnreachable, NO_REF, NULL, 0);
        enter_case(r);
    }
    Frame *frame = open_two_arms(r, read_operand(r, branch[WORD_CONDITION]), block, join ? join : end);
    ir_literals(m, frame->head)[HEAD_CONTROL] = merge ? merge[WORD_SELECTION_CONTROL] : 0;
    frame->cases[THEN].label = branch[WORD_TRUE_LABEL];
    frame->cases[ELSE].label = branch[WORD_FALSE_LABEL];
    return start_case(r);
}

// A conditional branch with no merge instruction leaves on one side and goes on reading on the other.
static Step read_guard(Reader *r, uint32_t block, const uint32_t *branch) {
    Module *m = r->m;
    if (branch[WORD_TRUE_LABEL] == branch[WORD_FALSE_LABEL])
        return take_edge(r, block, branch[WORD_TRUE_LABEL]);
    bool true_has_role = label_at(r, branch[WORD_TRUE_LABEL])->role.kind != ROLE_NONE;
    bool false_has_role = label_at(r, branch[WORD_FALSE_LABEL])->role.kind != ROLE_NONE;
    if (!true_has_role && !false_has_role)
        return open_if(r, block, branch, NULL);
    bool leaves_when = true_has_role && !(false_has_role && is_natural_end(r, branch[WORD_TRUE_LABEL]));
    Ref head = hn_ir_construct(m, OP_IF, read_operand(r, branch[WORD_CONDITION]));
    check_types(r, head);
    Ref arm = head;
    for (int when = 1; when >= 0; when--) {
        arm = hn_ir_arm(m, arm, 0);
        if (when == leaves_when) {
            store_phi_operands(r, block, branch[when ? WORD_TRUE_LABEL : WORD_FALSE_LABEL]);
            leave_for(r, branch[when ? WORD_TRUE_LABEL : WORD_FALSE_LABEL]);
        } else {
            hn_ir_exit(m, head_end(m, head), NULL, 0);
        }
    }
    return_to_frame(r);
    return take_edge(r, block, branch[leaves_when ? WORD_FALSE_LABEL : WORD_TRUE_LABEL]);
}

static Case *case_for(Reader *r, Frame *frame, uint32_t label) {
    Id *id = label_at(r, label);
    if (!id->case_number || id->case_number > frame->case_count ||
        frame->cases[id->case_number - 1].label != label) {
        frame->cases[frame->case_count] = (Case){.label = label, .is_block = id->role.kind == ROLE_NONE};
        if (id->role.kind == ROLE_CASE)
            hn_read_invalid(r, "two switches share a case");
        id->case_number = ++frame->case_count;
    }
    return &frame->cases[id->case_number - 1];
}

static Step open_switch(Reader *r, uint32_t block, const uint32_t *branch, const uint32_t *merge) {
    Module *m = r->m;
    if (!merge)
        hn_read_invalid(r, "the switch has no OpSelectionMerge");
    Ref selector = read_operand(r, branch[WORD_SELECTOR]);
    unsigned bits = ir_shape(m, selector).bits;
    unsigned stride = bits > 32 ? 3 : 2;
    const uint32_t *end = branch + word_count_of(branch);
    if ((word_count_of(branch) - WORD_CASES) % stride)
        hn_read_invalid(r, "the operands do not fit the selector's width");
    Ref head = hn_ir_construct(m, OP_SWITCH, selector);
    check_types(r, head);
    ir_literals(m, head)[HEAD_CONTROL] = merge[WORD_SELECTION_CONTROL];
    Frame *frame = open_frame(r, head, block, merge[WORD_MERGE_BLOCK]);
    frame->cases = ARENA_RAW(&m->scratch, Case, word_count_of(branch) / stride + 1);
    for (const uint32_t *target = branch + WORD_CASES; target < end; target += stride)
        if (target[stride - 1] != branch[WORD_DEFAULT_LABEL])
            case_for(r, frame, target[stride - 1])->value_count++;
    const Case *default_case = case_for(r, frame, branch[WORD_DEFAULT_LABEL]);
    Ref arm = head;
    for (Case *each = frame->cases; each < frame->cases + frame->case_count; each++) {
        arm = each->arm = hn_ir_arm(m, arm, 1 + 2 * (size_t)each->value_count);
        ir_literals(m, arm)[ARM_IS_DEFAULT] = each == default_case;
        each->value_count = 0;
        // The case's phis get their values before the switch, so that a case that falls to this one can store
        // others over them.
        if (each->is_block) {
            m->cursor = head;
            store_phi_operands(r, block, each->label);
        }
    }
    for (const uint32_t *target = branch + WORD_CASES; target < end; target += stride) {
        Case *each = case_for(r, frame, target[stride - 1]);
        if (each == default_case)
            continue;
        uint64_t high = bits > 32 ? target[CONSTANT_HIGH_WORD] : 0;
        set_case_value(ir_at(m, each->arm), each->value_count++,
                       (target[CONSTANT_LOW_WORD] | high << 32) & width_mask(bits));
    }
    for (const Case *each = frame->cases; each < frame->cases + frame->case_count; each++)
        if (each->is_block)
            take_role(r, each->label, ROLE_CASE);
    return start_case(r);
}

// Puts each case right after the one that falls to it.
static void order_cases(Reader *r, const Frame *frame) {
    Module *m = r->m;
    Ref end = head_end(m, frame->head);
    Ref previous = NO_REF;
    uint32_t placed = 0;
    Ref *terminators = ARENA_RAW(&m->scratch, Ref, frame->case_count);
    for (uint32_t i = 0; i < frame->case_count; i++) {
        terminators[i] = arm_terminator(m, frame->cases[i].arm);
        if (frame->cases[i].is_block)
            label_at(r, frame->cases[i].label)->role = (Role){0};
    }
    for (uint32_t first = 1; first <= frame->case_count; first++) {
        for (uint32_t at = frame->cases[first - 1].is_fallen_to ? 0 : first; at;
             at = frame->cases[at - 1].falls_to) {
            Ref arm = frame->cases[at - 1].arm;
            ir_unlink(m, arm, terminators[at - 1]);
            ir_link_before(m, end, arm, terminators[at - 1]);
            ir_literals(m, arm)[LABEL_NEXT] = end;
            if (previous)
                ir_literals(m, previous)[LABEL_NEXT] = arm;
            previous = arm;
            placed++;
        }
    }
    if (placed != frame->case_count)
        hn_read_invalid(r, "cases fall through in a circle");
}

// The two lowest hints, for and against unrolling or flattening, have no parameters.
static void check_hints(Reader *r, const uint32_t *merge, unsigned mask_at) {
    if (merge[mask_at] > SpvLoopControlDontUnrollMask || word_count_of(merge) != mask_at + 1)
        hn_read_classify(r, merge, WORD_MERGE_BLOCK);
}

static void open_loop(Reader *r, uint32_t header, const uint32_t *merge) {
    Module *m = r->m;
    r->current = merge;
    check_hints(r, merge, WORD_LOOP_CONTROL);
    if (merge[WORD_MERGE_BLOCK] == header || merge[WORD_MERGE_BLOCK] == merge[WORD_CONTINUE_TARGET])
        hn_read_invalid(r, "the merge block is part of the loop");
    Ref head = hn_ir_construct(m, OP_LOOP, NO_REF);
    unsigned control_count = word_count_of(merge) - WORD_LOOP_CONTROL;
    Inst *loop = hn_ir_resize(m, head, 0, HEAD_CONTROL + control_count);
    memcpy(inst_literals(loop) + HEAD_CONTROL, merge + WORD_LOOP_CONTROL, control_count * sizeof *merge);
    Frame *frame = open_frame(r, head, header, merge[WORD_MERGE_BLOCK]);
    frame->arm = hn_ir_arm(m, head, 0);
    frame->header_role = take_role(r, header, ROLE_ARM_END);
    frame->natural_end = merge[WORD_CONTINUE_TARGET];
    if (merge[WORD_CONTINUE_TARGET] != header &&
        take_role(r, merge[WORD_CONTINUE_TARGET], ROLE_ARM_END).kind != ROLE_NONE)
        hn_read_invalid(r, "the continue target ends another construct");
    open_arm_scope(r);
}

static Step close_frame(Reader *r) {
    Frame frame = VECTOR_POP(r->frames);
    unsigned op = ir_op(r->m, frame.head);
    if (op == SpvOpFunction)
        return (Step){STEP_DONE, 0};
    if (op == OP_SWITCH)
        order_cases(r, &frame);
    if (op == OP_LOOP) {
        label_at(r, frame.natural_end)->role = (Role){0};
        label_at(r, frame.header)->role = frame.header_role;
    }
    if (frame.merge)
        label_at(r, frame.merge)->role = frame.merge_role;
    return_to_frame(r);
    if (frame.merge_is_reached)
        return (Step){STEP_JUMP, frame.merge};
    hn_ir_emit(r->m, SpvOpUnreachable, NO_REF, NULL, 0);
    return (Step){STEP_TERMINATED, 0};
}

static Step end_arm(Reader *r, bool naturally) {
    Module *m = r->m;
    Frame *frame = top_frame(r);
    if (frame->early_block) {
        if (naturally)
            hn_ir_exit(m, head_end(m, frame->early_block), NULL, 0);
        naturally = true;
        frame->early_block = NO_REF;
        r->scope_is_open.items[frame->scope] = false;
        open_scope(r);
        return_to_frame(r);
    }
    unsigned op = ir_op(m, frame->head);
    if (naturally && op == OP_LOOP && frame->natural_end != frame->header) {
        uint32_t continue_target = frame->natural_end;
        label_at(r, continue_target)->role = (Role){0};
        frame->natural_end = frame->header;
        return (Step){STEP_READ, continue_target};
    }
    if (naturally && op == OP_SWITCH)
        hn_ir_exit(m, frame->cases[frame->cases[frame->next_case - 1].falls_to - 1].arm, NULL, 0);
    else if (naturally)
        hn_ir_exit(m, op == OP_LOOP ? frame->arm : head_end(m, frame->head), NULL, 0);
    r->scope_is_open.items[frame->scope] = false;
    return frame->next_case < frame->case_count ? start_case(r) : close_frame(r);
}

static Step read_return(Reader *r, const uint32_t *words) {
    Module *m = r->m;
    bool has_value = opcode_of(words) == SpvOpReturnValue;
    Ref value = has_value ? read_operand(r, words[WORD_FIRST]) : NO_REF;
    Ref type = ir_type(m, r->function);
    if (has_value == (ir_op(m, type) == SpvOpTypeVoid) || (has_value && ir_type(m, value) != type))
        hn_read_invalid(r, "the function returns another type");
    hn_ir_exit(m, head_end(m, r->function), &value, has_value);
    return (Step){STEP_TERMINATED, 0};
}

static Step read_block(Reader *r, uint32_t block) {
    Id *id = label_at(r, block);
    const uint32_t *words = r->current = r->words + id->offset;
    if (id->visited)
        hn_read_invalid(r, "the block is reached in a way that is not structured");
    id->visited = true;
    if (id->loop_merge)
        open_loop(r, block, r->words + id->loop_merge);
    forget_place(r);
    const uint32_t *merge = NULL;
    for (;;) {
        words = hn_read_code(r, words + word_count_of(words));
        if (!words)
            return (Step){STEP_TERMINATED, 0};
        switch (opcode_of(words)) {
        case SpvOpLoopMerge: break;
        case SpvOpSelectionMerge: check_hints(r, merge = words, WORD_SELECTION_CONTROL); break;
        case SpvOpBranch: return take_edge(r, block, words[WORD_FIRST]);
        case SpvOpBranchConditional:
            return merge ? open_if(r, block, words, merge) : read_guard(r, block, words);
        case SpvOpSwitch: return open_switch(r, block, words, merge);
        default: return read_return(r, words);
        }
    }
}

// Returns the first instruction after the parameters.
static const uint32_t *read_parameters(Reader *r) {
    Module *m = r->m;
    const uint32_t *words = r->function_start + word_count_of(r->function_start);
    r->last_variable = ir_next(m, r->function);
    for (; opcode_of(words) != SpvOpLabel && words != r->function_end; words += word_count_of(words)) {
        r->current = words;
        if (hn_read_place(r, words))
            continue;
        // Debug information may declare a parameter before the first block.
        if (opcode_of(words) == SpvOpExtInst) {
            hn_read_ext_inst(r, words);
            continue;
        }
        r->last_variable = ir_next(m, r->last_variable);
        if (opcode_of(words) != SpvOpFunctionParameter || ir_op(m, r->last_variable) != OP_PHI ||
            ir_type(m, r->last_variable) != read_type_id(r, words[WORD_RESULT_TYPE]))
            hn_read_invalid(r, "the parameters do not fit the function's type");
        define_value(r, id_at(r, words[WORD_RESULT]), r->last_variable);
    }
    return words;
}

void hn_read_function(Reader *r, Ref function) {
    Module *m = r->m;
    r->function = function;
    open_frame(r, function, 0, 0)->arm = ir_next(m, function);
    open_arm_scope(r);
    return_to_frame(r);
    r->first_scope = r->scope;
    const uint32_t *entry = read_parameters(r);
    Step step = {STEP_TERMINATED, 0};
    if (entry == r->function_end) {
        ir_at(m, function)->flags |= FLAG_IMPORTED;
        hn_ir_emit(m, SpvOpUnreachable, NO_REF, NULL, 0);
    } else {
        step = (Step){STEP_READ, entry[WORD_FIRST]};
    }
    while (step.kind != STEP_DONE) {
        if (step.kind == STEP_JUMP)
            step = jump(r, step.label);
        else if (step.kind == STEP_READ)
            step = read_block(r, step.label);
        else
            step = end_arm(r, step.kind == STEP_NATURAL_END);
    }
    drop_unread_locals(r);
}
