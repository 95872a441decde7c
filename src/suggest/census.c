// Each instruction is the root of several expressions: itself alone, and with one or two of the instructions
// that feed it. Each is counted twice, with its constants as literals and as `#` variables.
#include "suggest/census.h"

#include <stdlib.h>

#include "base/float_bits.h"
#include "ir/ir.h"

typedef struct Cut {
    const Module *m;
    Ref members[MOST_OPCODES]; // the instructions that are opcodes in the expression; the root is first
    unsigned member_count;
    bool keeps_literals, has_literal;
    Ref named[MOST_PARTS];
    Expression made;
} Cut;

static Tally **slot_for(const Census *census, const Expression *expression) {
    uint64_t hash = 0;
    for (const Part *part = expression->parts; part < expression->parts + expression->part_count; part++)
        hash = (hash ^ hash >> 31 ^ part->literal) * 0x9e3779b97f4a7c15U + (uint64_t)part->index * 1024 +
               (uint64_t)part->kind * 256 + part->bits + part->is_freed;
    uint32_t mask = census->table_size - 1, slot = (uint32_t)(hash * 0x9e3779b97f4a7c15U >> 32) & mask;
    while (census->table[slot] &&
           memcmp(&census->table[slot]->expression, expression, sizeof *expression) != 0)
        slot = (slot + 1) & mask;
    return &census->table[slot];
}

static void count(Census *census, const Expression *expression) {
    if (2 * census->tallies.count >= census->table_size) {
        census->table_size = MAX(1024, 4 * census->table_size);
        census->table = ARENA_NEW(census->arena, Tally *, census->table_size);
        for (uint32_t i = 0; i < census->tallies.count; i++)
            *slot_for(census, &census->tallies.items[i]->expression) = census->tallies.items[i];
    }
    Tally **slot = slot_for(census, expression);
    if (!*slot) {
        *slot = ARENA_NEW(census->arena, Tally, 1);
        (*slot)->expression = *expression;
        VECTOR_PUSH(census->arena, census->tallies, *slot);
    }
    (*slot)->count++;
}

// Like the matcher, this takes no notice of an integer's sign.
static Ref operand_of(const Module *m, Ref user, unsigned index) {
    Ref value = ir_resolve(m, ir_arg(m, user, index));
    if (ir_op(m, value) != SpvOpBitcast)
        return value;
    Ref source = ir_resolve(m, only_source(ir_at(m, value)));
    Shape from = ir_shape(m, source), to = ir_shape(m, value);
    return from.bits == to.bits && from.base != BASE_FLOAT && to.base != BASE_FLOAT ? source : value;
}

static bool can_be_member(const Module *m, Ref ref) {
    return op_is_alu(ir_op(m, ref)) && hn_is_plain_opcode(ir_op_info(m, ir_op(m, ref))) &&
           !ir_has(m, ref, FLAG_PINNED);
}

static bool is_member(const Cut *cut, Ref ref) {
    for (unsigned i = 0; i < cut->member_count; i++)
        if (cut->members[i] == ref)
            return true;
    return false;
}

// The order of a commutative opcode's operands: opcodes, then variables, then constants.
static unsigned rank_of(const Cut *cut, Ref ref) {
    return is_member(cut, ref) ? ir_op(cut->m, ref) : UINT16_MAX + 1U + op_is_constant(ir_op(cut->m, ref));
}

static void describe_leaf(Cut *cut, Ref ref, Part *part) {
    uint64_t lanes[MAX_COMPONENTS] = {0};
    bool is_constant = op_is_constant(ir_op(cut->m, ref)) && hn_const_lanes(cut->m, ref, lanes);
    bool is_literal = is_constant && cut->keeps_literals;
    for (unsigned i = 1; i < ir_shape(cut->m, ref).components; i++)
        is_literal &= lanes[i] == lanes[0];
    if (is_literal) {
        part->kind = PART_LITERAL;
        part->literal = lanes[0];
        cut->has_literal = true;
        return;
    }
    part->kind = is_constant ? PART_ANY_CONSTANT : PART_VARIABLE;
    while (part->index < cut->made.name_count && cut->named[part->index] != ref)
        part->index++;
    cut->named[part->index] = ref;
    cut->made.name_count = MAX(cut->made.name_count, part->index + 1U);
}

// False if it does not fit, as happens where an instruction is used twice.
static bool describe(Cut *cut, Ref ref, bool is_freed) {
    const Module *m = cut->m;
    if (cut->made.part_count == MOST_PARTS)
        return false;
    Part *part = &cut->made.parts[cut->made.part_count++];
    *part = (Part){.bits = ir_shape(m, ref).bits, .is_float = ir_shape(m, ref).base == BASE_FLOAT};
    if (!is_member(cut, ref)) {
        describe_leaf(cut, ref, part);
        return true;
    }
    const OpInfo *op = ir_op_info(m, ir_op(m, ref));
    part->index = (uint16_t)(ir_op(m, ref) - OP_FIRST_ALU);
    part->op_width = (uint8_t)hn_alu_width(m, ref);
    part->is_freed = is_freed;
    bool swaps = (op->properties & OP_COMMUTATIVE) &&
                 rank_of(cut, operand_of(m, ref, 0)) > rank_of(cut, operand_of(m, ref, 1));
    for (unsigned i = 0; i < op->source_count; i++) {
        Ref operand = operand_of(m, ref, i ^ (swaps && i < 2));
        if (!describe(cut, operand, is_freed && ir_uses(m, operand) <= 1))
            return false;
    }
    return true;
}

static void count_cut(Census *census, Cut *cut, bool keeps_literals) {
    cut->keeps_literals = keeps_literals;
    cut->has_literal = false;
    cut->made = (Expression){0};
    if (describe(cut, cut->members[0], true))
        count(census, &cut->made);
}

// Counts the cut, and those that add to it. `first` numbers the first of its members' operands that may be
// added, so that no cut is reached twice.
static void count_cuts(Census *census, Cut *cut, unsigned first) {
    count_cut(census, cut, true);
    if (cut->has_literal)
        count_cut(census, cut, false);
    for (unsigned i = first; i < cut->member_count * MOST_OPERANDS && cut->member_count < MOST_OPCODES; i++) {
        Ref user = cut->members[i / MOST_OPERANDS];
        if (i % MOST_OPERANDS >= ir_at(cut->m, user)->arg_count)
            continue;
        Ref operand = operand_of(cut->m, user, i % MOST_OPERANDS);
        if (!can_be_member(cut->m, operand) || is_member(cut, operand))
            continue;
        cut->members[cut->member_count++] = operand;
        count_cuts(census, cut, i + 1);
        cut->member_count--;
    }
}

void hn_census_add(Census *census, const hone_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++)
        FOR_EACH_INST (module, ref, module->functions.items[i])
            if (can_be_member(module, ref))
                count_cuts(census, &(Cut){module, {ref}, .member_count = 1}, 0);
}

static int by_count(const void *first, const void *second) {
    const Tally *a = *(Tally *const *)first, *b = *(Tally *const *)second;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return memcmp(&a->expression, &b->expression, sizeof a->expression);
}

void hn_census_sort(Census *census) {
    if (census->tallies.count)
        qsort((void *)census->tallies.items, census->tallies.count, sizeof(Tally *), by_count);
}
