// Moves a value out of a construct: out of a loop that does not change its operands, and out of an arm when
// code after that arm computes the same.
//
//     if %c                              %x = imul %a, %b
//       then: %x = imul %a, %b           if %c
//             Store %p, %x         =>      then: Store %p, %x
//       else: %y = imul %a, %b             else: Store %q, %x
//             Store %q, %y
//
// A value that has moved holds a register for longer, and may be computed on a path that has no use for it.
// So each construct has an allowance for both, and what finds it spent stays where it is.
#include "opt/analysis/pointers.h"
#include "opt/analysis/speculation.h"
#include "opt/flow/flow.h"
#include "opt/values/numbering.h"

// GPUs keep a value that is the same for all invocations in cheaper registers.
typedef enum Bank { BANK_VARYING, BANK_UNIFORM, BANK_COUNT } Bank;

typedef struct Allowance {
    int registers[BANK_COUNT];
    unsigned work; // that may be done for nothing
} Allowance;

// What is live across a loop adds to the most that its body needs, and that decides how many waves can run.
// So a varying value leaves a loop only if that frees as many registers as it takes.
static const Allowance branch_allowance = {{[BANK_VARYING] = 8, [BANK_UNIFORM] = 16}, .work = 12};
static const Allowance loop_allowance = {{[BANK_VARYING] = 0, [BANK_UNIFORM] = 16}, .work = 24};
enum { MAX_VARYING_DISTANCE = 64 }; // in instructions, for which a value is kept in order to be used again

typedef struct HoistedArm {
    uint32_t start, departures; // as they were when it was entered
    bool is_conditional;        // a pass of its loop may skip it
    Allowance left;             // a construct's is in its first arm
} HoistedArm;

typedef struct Traits {
    Ref waiting_user; // its only one, which is not numbered until another instruction could equal that
    bool is_uniform;  // as far as its operands show
    bool is_sure;     // it runs whenever its arm is entered
} Traits;

// A uniform block that has surely been read.
typedef struct BoundBlock {
    Ref variable;
    uint32_t reach;                                       // the last member that was read
    enum { ORDER_UNKNOWN, IN_ORDER, OUT_OF_ORDER } order; // of its members' offsets
} BoundBlock;

typedef struct Hoister {
    Module *m;
    ArmTree tree;
    VECTOR(HoistedArm) arms; // numbered as in the tree
    // A value's home is its arm. No scope is closed, so that numbering remembers the arms that have ended.
    Scopes scopes;
    Numbering numbering;
    NOTES(Traits) traits;
    uint32_t now;                       // how many instructions the walk has passed
    uint32_t departures;                // how many of those may leave an arm before its end
    uint32_t departures_on_entry, loop; // of the current arm
    BoundBlock blocks[16];
    bool has_changed;
} Hoister;

// An empty entry if it has none; NULL if there is no room either.
static BoundBlock *entry_of_block(Hoister *h, Ref variable) {
    for (BoundBlock *block = h->blocks; block < h->blocks + COUNT_OF(h->blocks); block++)
        if (block->variable == variable || !block->variable)
            return block;
    return NULL;
}

static bool has_members_in_order(Module *m, BoundBlock *block, Ref type) {
    if (block->order == ORDER_UNKNOWN) {
        uint32_t count = hn_type_length(m, type);
        uint32_t *offsets = ARENA_RAW(&m->scratch, uint32_t, count);
        hn_member_decoration_values(m, type, SpvDecorationOffset, 0, offsets);
        while (count > 1 && offsets[count - 2] < offsets[count - 1])
            count--;
        block->order = count > 1 ? OUT_OF_ORDER : IN_ORDER;
    }
    return block->order == IN_ORDER;
}

static bool is_fixed_place(const Module *m, Ref pointer) {
    Address address = address_of(m, pointer);
    return ir_op(m, address.root) == SpvOpVariable && !ir_has(m, pointer, FLAG_NON_UNIFORM) &&
           (!address.count || hn_chain_is_fixed(m, ir_at(m, pointer), 0, address.count));
}

// The member of a uniform block that a load reads from, and the struct that has it; a type of NO_REF if none.
static uint32_t block_member(const Module *m, const Inst *load, Ref *type) {
    Address address = address_of(m, access_pointer(load));
    *type = ir_pointee(m, address.root);
    for (unsigned level = 0; level < address.count && ir_op(m, *type) == SpvOpTypeStruct; level++) {
        if (ir_at(m, *type)->arg_count > 1)
            return (uint32_t)const_bits(m, address.indices[level]);
        *type = hn_type_member(m, *type, 0);
    }
    *type = NO_REF;
    return 0;
}

// A block need only be bound as far as it is read, so a read of a later member vouches for the earlier ones.
static unsigned cost_of_speculating(Hoister *h, Ref ref) {
    const Module *m = h->m;
    const Inst *inst = ir_at(m, ref);
    if (op_is_chain(inst->op))
        return is_fixed_place(m, ref) ? 0 : COST_FORBIDDEN;
    if (inst->op != SpvOpLoad || ir_storage_class(m, access_pointer(inst)) != SpvStorageClassUniform)
        return hn_speculation_cost(m, ref);
    Ref type;
    Ref pointer = access_pointer(inst);
    BoundBlock *block = entry_of_block(h, address_of(m, pointer).root);
    bool is_bound = block && block_member(m, inst, &type) < block->reach && type;
    return is_bound && is_fixed_place(m, pointer) && has_members_in_order(h->m, block, type) ? 1
                                                                                             : COST_FORBIDDEN;
}

static bool is_movable_load(Hoister *h, const Inst *load) {
    const Module *m = h->m;
    Ref root = address_of(m, access_pointer(load)).root;
    if ((ir_at(m, root)->flags & (FLAG_READ_ONLY | FLAG_VOLATILE)) != FLAG_READ_ONLY)
        return false;
    bool is_sure = !h->tree.current && !h->departures;
    BoundBlock *block =
        is_sure && is_variable_in(m, root, SpvStorageClassUniform) ? entry_of_block(h, root) : NULL;
    if (block) {
        Ref type;
        uint32_t member = block_member(m, load, &type);
        block->variable = root;
        block->reach = MAX(block->reach, member);
    }
    return type_is_plain(m, load->type);
}

// Whether the instruction gives the same wherever its operands are visible.
static inline bool is_movable(Hoister *h, const Inst *inst) {
    const Module *m = h->m;
    bool is_free = !(inst->flags & (FLAG_PINNED | FLAG_NON_UNIFORM));
    if (op_is_alu(inst->op))
        return is_free && !(ir_op_info(m, inst->op)->properties & OP_DERIVATIVE) &&
               type_is_plain(m, inst->type);
    if (op_is_chain(inst->op))
        return is_free;
    if (inst->op == SpvOpLoad)
        return is_free && is_movable_load(h, inst);
    Effect effect = inst_effect(m, inst);
    h->departures += inst->op != SpvOpVariable && (effect == EFFECT_TERMINATOR || effect == EFFECT_ANY);
    return is_free && effect == EFFECT_PURE && type_is_plain(m, inst->type);
}

static Bank bank_of(const Hoister *h, Ref value) {
    const Inst *inst = ir_at(h->m, value);
    bool needs_float_unit = op_is_alu(inst->op) && type_shape(h->m, inst->type).base == BASE_FLOAT;
    return h->traits.of[value].is_uniform && !needs_float_unit ? BANK_UNIFORM : BANK_VARYING;
}

static int registers_for(const Module *m, Ref value) {
    enum { AGGREGATE = 16 };
    Shape shape = ir_shape(m, value);
    if (!shape.bits)
        return op_is_chain(ir_op(m, value)) ? 0 : AGGREGATE;
    return shape.bits > 32 ? 2 * shape.components : shape.components;
}

// How many more registers are live across a construct if the value is computed before it. An operand that
// nothing uses but the value's `copies` is then no longer live there.
static int added_registers(const Hoister *h, Ref value, unsigned copies) {
    const Module *m = h->m;
    const Inst *inst = ir_at(m, value);
    int count = registers_for(m, value);
    for (unsigned i = 0; i < inst->arg_count; i++) {
        Ref operand = inst->args[i];
        if (ir_uses(m, operand) == copies && !ir_has(m, operand, FLAG_GLOBAL) &&
            bank_of(h, operand) == bank_of(h, value))
            count -= registers_for(m, operand);
    }
    return count;
}

static bool take_from_allowance(Hoister *h, uint32_t arm, Ref value, int registers, unsigned work) {
    Allowance *left = &h->arms.items[arm_at(&h->tree, arm)->first_of_construct].left;
    Bank bank = bank_of(h, value);
    if (registers > left->registers[bank] || work > left->work)
        return false;
    left->registers[bank] -= registers;
    left->work -= work;
    return true;
}

// To just before the construct that has this arm.
static void move_out_of(Hoister *h, uint32_t arm, Ref value) {
    const Arm *left = arm_at(&h->tree, arm);
    ir_move_before(h->m, left->head, value, value);
    h->scopes.home.of[value] = left->parent;
    h->traits.of[value].is_sure =
        h->arms.items[left->first_of_construct].departures == h->arms.items[left->parent].departures;
    h->has_changed = true;
}

// `arm` is the outermost one around `earlier` that has ended.
static bool are_in_both_arms(const Hoister *h, uint32_t arm, Ref earlier, Ref later) {
    Ref head = arm_at(&h->tree, arm)->head;
    return ir_op(h->m, head) == OP_IF && current_arm(&h->tree)->head == head &&
           h->scopes.home.of[earlier] == arm && h->traits.of[earlier].is_sure && h->traits.of[later].is_sure;
}

// Moves an equal instruction to where it can serve for `later` too, if that pays.
static bool make_visible(Hoister *h, Ref earlier, Ref later) {
    const ArmTree *tree = &h->tree;
    uint32_t arm = h->scopes.home.of[earlier];
    if (!arm_at(tree, arm)->is_closed)
        return true;
    while (arm_at(tree, arm_at(tree, arm)->parent)->is_closed)
        arm = arm_at(tree, arm)->parent;
    // Before such a block it would come between a loop's header and its test.
    if (ir_has(h->m, arm_at(tree, arm)->head, FLAG_CONTINUE))
        return false;
    const HoistedArm *first = &h->arms.items[arm_at(tree, arm)->first_of_construct];
    bool is_in_both = are_in_both_arms(h, arm, earlier, later);
    bool is_needed_anyway =
        is_in_both || (tree->current == arm_at(tree, arm)->parent && h->departures == first->departures);
    int registers = added_registers(h, earlier, 2);
    // An index costs little to compute again, and a driver may fold it into the access.
    bool is_worth_a_register = (is_needed_anyway || !shape_is_integer(ir_shape(h->m, earlier))) &&
                               h->now - first->start <= MAX_VARYING_DISTANCE;
    if (registers > 0 && bank_of(h, earlier) == BANK_VARYING && !is_in_both && !is_worth_a_register)
        return false;
    if (!take_from_allowance(h, arm, earlier, registers,
                             is_needed_anyway ? 0 : cost_of_speculating(h, earlier)))
        return false;
    move_out_of(h, arm, earlier);
    return true;
}

// `operands_home` is the innermost arm that one of its operands is in.
static void leave_loops(Hoister *h, Ref value, uint32_t operands_home) {
    unsigned cost = cost_of_speculating(h, value);
    for (uint32_t arm = h->tree.current, loop;
         cost != COST_FORBIDDEN && (loop = arm_at(&h->tree, arm)->loop) > operands_home;
         arm = arm_at(&h->tree, loop)->parent) {
        unsigned work = h->arms.items[arm].is_conditional ? cost : 0;
        if (!take_from_allowance(h, loop, value, added_registers(h, value, 1), work))
            return;
        move_out_of(h, loop, value);
    }
}

// Two instructions can be equal only if each of their operands has two uses. Returns one that has not.
static Ref unshared_operand(const Module *m, const Inst *inst) {
    for (const Ref *arg = inst->args; arg < inst->args + inst->arg_count; arg++)
        if (ir_uses(m, *arg) < 2 && !ir_has(m, *arg, FLAG_GLOBAL))
            return *arg;
    return NO_REF;
}

// For a value that has gained uses.
static void number_waiting_user(Hoister *h, Ref value) {
    Ref user = h->traits.of[value].waiting_user;
    if (!user)
        return;
    h->traits.of[value].waiting_user = NO_REF;
    Ref unshared = unshared_operand(h->m, ir_at(h->m, user));
    if (unshared)
        h->traits.of[unshared].waiting_user = user;
    else
        *hn_number(&h->numbering, user) = user;
}

static bool share_with_earlier(Hoister *h, Ref ref) {
    Ref *entry = hn_number(&h->numbering, ref);
    Ref earlier = *entry;
    if (!earlier || !make_visible(h, earlier, ref)) {
        *entry = ref;
        return false;
    }
    hn_ir_replace(h->m, ref, earlier);
    number_waiting_user(h, earlier);
    h->has_changed = true;
    return true;
}

static inline void visit_for_hoisting(Hoister *h, Ref ref, const Inst *inst) {
    Module *m = h->m;
    Traits *traits = &h->traits.of[ref];
    *traits = (Traits){.is_sure = h->departures == h->departures_on_entry};
    put_in_scope(&h->scopes, ref);
    if (!is_movable(h, inst))
        return;
    uint32_t operands_home = 0;
    Ref unshared = NO_REF;
    bool is_uniform = true;
    for (const Ref *arg = inst->args; arg < inst->args + inst->arg_count; arg++) {
        const Inst *operand = ir_at(m, *arg);
        if (operand->flags & FLAG_GLOBAL) {
            is_uniform &=
                operand->op != SpvOpVariable || variable_storage_class(operand) != SpvStorageClassInput;
            continue;
        }
        is_uniform &= h->traits.of[*arg].is_uniform;
        operands_home = MAX(operands_home, h->scopes.home.of[*arg]);
        unshared = operand->uses < 2 ? *arg : unshared;
    }
    traits->is_uniform = is_uniform;
    if (unshared)
        h->traits.of[unshared].waiting_user = ref;
    else if (h->arms.count > 1 && share_with_earlier(h, ref))
        return;
    if (h->loop > operands_home)
        leave_loops(h, ref, operands_home);
}

static void follow_label(Hoister *h, Ref label) {
    Module *m = h->m;
    hn_cross_label(&h->tree, m, label);
    const Arm *arm = current_arm(&h->tree);
    if (ir_op(m, label) == OP_ARM) {
        unsigned kind = ir_op(m, arm->head);
        bool is_conditional = kind == OP_IF || kind == OP_SWITCH ||
                              (kind == OP_BLOCK && h->arms.items[arm->parent].is_conditional);
        VECTOR_PUSH(&m->scratch, h->arms,
                    (HoistedArm){h->now, h->departures, is_conditional,
                                 kind == OP_LOOP ? loop_allowance : branch_allowance});
        VECTOR_PUSH(&m->scratch, h->scopes.is_open, true);
    }
    h->scopes.current = h->tree.current;
    h->departures_on_entry = h->arms.items[h->tree.current].departures;
    h->loop = arm->loop;
}

static inline void follow_control(Hoister *h, Ref ref, unsigned op) {
    if (op == OP_PHI) {
        h->traits.of[ref] = (Traits){0};
        put_in_scope(&h->scopes, ref);
    } else if (op == OP_EXIT) {
        h->departures += exit_head(h->m, ref) != current_arm(&h->tree)->head;
    } else if (op_is_label(op)) {
        follow_label(h, ref);
    }
}

static Outcome hoist(Optimizer *o, Ref function) {
    Module *m = o->m;
    Hoister h = {.m = m};
    h.numbering = (Numbering){.m = m, .scopes = &h.scopes};
    TAKE_NOTES(m, h.scopes.home);
    TAKE_NOTES(m, h.traits);

    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        if (h.has_changed)
            ir_resolve_args(m, inst);
        if (op_is_debug(inst->op))
            continue;
        h.now++;
        if (op_is_control(inst->op))
            follow_control(&h, ref, inst->op);
        else if (inst->op != SpvOpStore)
            visit_for_hoisting(&h, ref, inst);
    }
    GIVE_BACK_NOTES(m, h.scopes.home);
    GIVE_BACK_NOTES(m, h.traits);

    return h.has_changed ? CHANGED : UNCHANGED;
}

const Pass hn_hoist_pass = {
    .name = "hoist",
    .on_function = hoist,
    .option = OPTION_HOIST,
    .wants = SEEN_IF | SEEN_BREAKABLE,
    .needs = IS_TIDY | IS_COUNTED,
    .keeps = HAS_NO_TEMPORARIES | IS_TIDY | IS_COUNTED,
};
