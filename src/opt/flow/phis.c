// Splits a phi of a small struct or array into a phi for each member, if the values that meet there were put
// together only to be taken apart again. `simplify` and `prune` then remove both, and the unused members.
//
//     then: exit ^end(CompositeConstruct %a, %b)           then: exit ^end(%a, %b)
//     else: exit ^end({0, 1})                        =>    else: exit ^end(0, 1)
//     end(%s)                                              end(%x, %y)
//     %y = CompositeExtract %s 1
#include "opt/analysis/constructs.h"
#include "opt/flow/flow.h"

enum { MAX_SPLIT_MEMBERS = 8, MAX_LABEL_PHIS = 256 };

typedef struct PhiSplitter {
    Module *m;
    ExitLists exits;
    RefMap is_needed_whole; // of a phi, or of an insert into one
    Words labels;           // that have phis
} PhiSplitter;

// The value that a run of inserts starts from.
static Ref before_inserts(const Module *m, Ref value) {
    for (unsigned step = 0; step < MAX_SPLIT_MEMBERS && ir_op(m, value) == SpvOpCompositeInsert; step++)
        value = insert_composite(ir_at(m, value));
    return value;
}

static void note_whole_uses(PhiSplitter *s, Ref ref) {
    const Module *m = s->m;
    const Inst *inst = ir_at(m, ref);
    bool is_edge =
        inst->op == OP_ARM || (inst->op == OP_EXIT && ir_op(m, exit_head(m, ref)) != SpvOpFunction);
    if (is_edge || op_is_alu(inst->op) || op_is_debug(inst->op) || inst->op == SpvOpCompositeExtract)
        return;
    unsigned count = inst->op == SpvOpCompositeInsert ? INSERT_OBJECT + 1U : inst->arg_count;
    for (unsigned i = 0; i < count; i++)
        map_set(&s->is_needed_whole, before_inserts(m, inst->args[i]), true);
}

// A phi counts only if it is split too, so that none is taken apart after another has been put together.
static bool has_plain_members(const PhiSplitter *s, Ref value) {
    value = before_inserts(s->m, ir_resolve(s->m, value));
    unsigned op = ir_op(s->m, value);
    return op == SpvOpCompositeConstruct || op_is_constant(op) || op == SpvOpUndef ||
           (op == OP_PHI && !map_get(&s->is_needed_whole, value));
}

static bool is_worth_splitting_phi(const PhiSplitter *s, Ref label, Ref phi, unsigned position) {
    const Module *m = s->m;
    Ref type = ir_type(m, phi);
    uint32_t length = hn_type_length(m, type);
    if (!type_is_aggregate(m, type) || !type_is_plain(m, type) || !length || length > MAX_SPLIT_MEMBERS ||
        map_get(&s->is_needed_whole, phi) || ir_has(m, phi, FLAG_NON_UNIFORM))
        return false;
    // SPIRV-Cross cannot carry an address round a loop but in a variable.
    for (uint32_t i = 0; i < length; i++)
        if (type_is_pointer(m, hn_type_member(m, type, i)))
            return false;
    FOR_EACH_EXIT(&s->exits, exit, label) {
        if (!has_plain_members(s, ir_arg(m, exit, position)))
            return false;
    }
    return true;
}

// Puts the members at the end of the edge's operands, and takes the whole away.
static void pass_members(Module *m, Ref edge, Ref before, unsigned position, uint32_t length) {
    Ref members[MAX_SPLIT_MEMBERS];
    ir_set_cursor(m, before);
    for (uint32_t i = 0; i < length; i++)
        ir_at(m, members[i] = hn_ir_extract(m, ir_resolve(m, ir_arg(m, edge, position)), i))->uses++;
    unsigned others = ir_at(m, edge)->arg_count - 1U;
    Ref *args = hn_ir_resize_args(m, edge, others + length);
    memmove(args + position, args + position + 1, (others - position) * sizeof *args);
    memcpy(args + others, members, length * sizeof *args);
}

static void split_phi(PhiSplitter *s, Ref label, Ref phi, unsigned position) {
    Module *m = s->m;
    Ref type = ir_type(m, phi);
    uint32_t length = hn_type_length(m, type);
    if (ir_at(m, label)->arg_count)
        pass_members(m, label, label_head(m, label), position, length);
    FOR_EACH_EXIT(&s->exits, exit, label) {
        pass_members(m, exit, exit, position, length);
    }
    Ref members[MAX_SPLIT_MEMBERS];
    ir_set_cursor(m, after_phis(m, label));
    for (uint32_t i = 0; i < length; i++)
        members[i] = hn_ir_phi(m, m->cursor, hn_type_member(m, type, i));
    hn_ir_replace(m, phi, hn_ir_emit(m, SpvOpCompositeConstruct, type, members, length));
}

static bool split_phis_of(PhiSplitter *s, Ref label) {
    Module *m = s->m;
    bool changed = false;
    unsigned position = 0;
    for (Ref last = label, phi; ir_op(m, phi = ir_next(m, last)) == OP_PHI;) {
        Ref edge = s->exits.of[label];
        if (!edge || ir_at(m, edge)->arg_count > MAX_LABEL_PHIS)
            break;
        if (is_worth_splitting_phi(s, label, phi, position)) {
            split_phi(s, label, phi, position);
            changed = true;
        } else {
            map_set(&s->is_needed_whole, phi, true);
            last = phi;
            position++;
        }
    }
    return changed;
}

static Outcome split_phis(Optimizer *o, Ref function) {
    Module *m = o->m;
    PhiSplitter s = {.m = m};
    TAKE_NOTES(m, s.exits);
    map_take(m, &s.is_needed_whole);
    open_exit_lists(m, &s.exits, function);
    FOR_EACH_PHI (m, parameter, first_arm(m, function))
        map_set(&s.is_needed_whole, parameter, true);
    FOR_EACH_INST (m, ref, function) {
        unsigned op = ir_op(m, ref);
        note_whole_uses(&s, ref);
        if (op_is_head(op))
            open_exit_lists(m, &s.exits, ref);
        else if (op == OP_EXIT)
            add_to_exit_list(m, &s.exits, ref);
        else if (op_is_label(op) && ir_op(m, ir_next(m, ref)) == OP_PHI && label_head(m, ref) != function)
            VECTOR_PUSH(&m->scratch, s.labels, ref);
    }
    bool changed = false;
    for (uint32_t i = 0; i < s.labels.count; i++)
        changed |= split_phis_of(&s, s.labels.items[i]);
    GIVE_BACK_NOTES(m, s.exits);
    map_give_back(m, &s.is_needed_whole);
    if (changed)
        hn_ir_resolve_from(m, first_arm(m, function));
    return unsettled_if(changed);
}

const Pass hn_split_phis_pass = {
    .name = "split",
    .on_function = split_phis,
    .option = OPTION_SPLIT,
    .wants = SEEN_AGGREGATE_PHI,
    .needs = HAS_NO_TEMPORARIES,
    .keeps = HAS_NO_TEMPORARIES,
};
