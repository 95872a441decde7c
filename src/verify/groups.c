// Subgroup operations and derivatives. Each active invocation works out its own result from the operands of
// the others. The value of an inactive one is undefined, and that of a lost one unsure.
#include "verify/machine.h"

enum { QUAD = 4 };

// One invocation's view of an operation.
typedef struct Group {
    const Step *step;
    Invocation *const *lanes;
    uint32_t size, lane;
    uint32_t first; // the first argument after the scope, which the older instructions lack
} Group;

static Cell from_lane(Group g, uint64_t lane, uint32_t argument, uint32_t index) {
    return lane < g.size && g.lanes[lane] ? operand(g.lanes[lane], g.first + argument, index)
                                          : UNDEFINED_CELL;
}

static Cell own(Group g, uint32_t argument, uint32_t index) {
    return from_lane(g, g.lane, argument, index);
}

static uint32_t first_active(Group g) {
    uint32_t lane = 0;
    while (!g.lanes[lane])
        lane++;
    return lane;
}

// An opcode, and the value that it leaves others unchanged with.
typedef struct Reduction {
    unsigned alu;
    uint64_t identity;
} Reduction;

static bool reduction_of(uint32_t opcode, unsigned bits, Reduction *reduction) {
    uint64_t ones = width_mask(bits), sign = (ones >> 1) + 1;
    switch (opcode) {
    case SpvOpGroupNonUniformIAdd: *reduction = (Reduction){ALU_IADD, 0}; break;
    case SpvOpGroupNonUniformIMul: *reduction = (Reduction){ALU_IMUL, 1}; break;
    case SpvOpGroupNonUniformSMin: *reduction = (Reduction){ALU_IMIN, sign - 1}; break;
    case SpvOpGroupNonUniformSMax: *reduction = (Reduction){ALU_IMAX, sign}; break;
    case SpvOpGroupNonUniformUMin: *reduction = (Reduction){ALU_UMIN, ones}; break;
    case SpvOpGroupNonUniformUMax: *reduction = (Reduction){ALU_UMAX, 0}; break;
    case SpvOpGroupNonUniformFAdd: *reduction = (Reduction){ALU_FADD, 0}; break;
    case SpvOpGroupNonUniformFMul:
        *reduction = (Reduction){ALU_FMUL, hn_float_from_double(1, MAX(bits, 16), false)};
        break;
    case SpvOpGroupNonUniformFMin: *reduction = (Reduction){ALU_FMIN, float_infinity(bits)}; break;
    case SpvOpGroupNonUniformFMax: *reduction = (Reduction){ALU_FMAX, sign | float_infinity(bits)}; break;
    case SpvOpGroupNonUniformAll:
    case SpvOpSubgroupAllKHR:
    case SpvOpGroupNonUniformQuadAllKHR:
    case SpvOpGroupNonUniformLogicalAnd:
    case SpvOpGroupNonUniformBitwiseAnd: *reduction = (Reduction){ALU_IAND, ones}; break;
    case SpvOpGroupNonUniformAny:
    case SpvOpSubgroupAnyKHR:
    case SpvOpGroupNonUniformQuadAnyKHR:
    case SpvOpGroupNonUniformLogicalOr:
    case SpvOpGroupNonUniformBitwiseOr: *reduction = (Reduction){ALU_IOR, 0}; break;
    case SpvOpGroupNonUniformLogicalXor:
    case SpvOpGroupNonUniformBitwiseXor: *reduction = (Reduction){ALU_IXOR, 0}; break;
    default: return false;
    }
    return (hn_builtin_ops.ops[reduction->alu].widths & bits) != 0;
}

static bool is_quad_vote(uint32_t opcode) {
    return opcode == SpvOpGroupNonUniformQuadAllKHR || opcode == SpvOpGroupNonUniformQuadAnyKHR;
}

// The lanes that a reduction or a scan takes in: from `*begin` up to the result.
static uint32_t span_of(Group g, uint32_t *begin) {
    uint32_t operation = literal_or_zero(g.step, 0);
    uint64_t cluster = is_quad_vote(g.step->opcode)                    ? QUAD
                       : operation == SpvGroupOperationClusteredReduce ? own(g, 1, 0).bits
                                                                       : g.size;
    cluster = MIN(MAX(cluster, 1), g.size);
    *begin = g.lane - g.lane % (uint32_t)cluster;
    if (operation == SpvGroupOperationInclusiveScan || operation == SpvGroupOperationExclusiveScan)
        return g.lane + (operation == SpvGroupOperationInclusiveScan);
    return MIN(*begin + (uint32_t)cluster, g.size);
}

static Cell reduce(Group g, Reduction reduction, uint32_t index) {
    uint32_t begin, end = span_of(g, &begin);
    // The lane before has often done the same work.
    if (g.lane > begin && g.lanes[g.lane - 1] && end > g.lane + 1)
        return g.lanes[g.lane - 1]->cells[g.step->to + index];
    Cell total = exact_cell(reduction.identity);
    for (uint32_t lane = begin, count = 0; lane < end; lane++)
        if (g.lanes[lane])
            total = count++
                        ? hn_combine(g.step->operation, reduction.alu, total, from_lane(g, lane, 0, index))
                        : from_lane(g, lane, 0, index);
    return total;
}

static Cell all_equal(Group g) {
    Scalar scalar = argument_scalar(g.step, g.first);
    Operation compare = {.width = scalar.bits, .grants = g.step->operation.grants}, logic = {.width = 1};
    Cell all = exact_cell(true);
    for (uint32_t lane = 0; lane < g.size; lane++)
        for (uint32_t i = 0; g.lanes[lane] && i < argument_size(g.step, g.first); i++)
            all = hn_combine(logic, ALU_IAND, all,
                             hn_combine(compare, scalar.kind == SCALAR_FLOAT ? ALU_FEQ : ALU_IEQ,
                                        own(g, 0, i), from_lane(g, lane, 0, i)));
    return all;
}

static Cell ballot(Group g, uint32_t word) {
    Cell result = {0};
    for (uint32_t lane = 32 * MIN(word, 4); lane < MIN(g.size, 32 * word + 32); lane++) {
        Cell vote = g.lanes[lane] ? from_lane(g, lane, 0, 0) : exact_cell(false);
        result.bits |= (vote.bits & 1) << lane % 32;
        result.marks |= vote.marks;
    }
    return result;
}

static Cell ballot_bit(Group g, uint64_t lane) {
    Cell word = lane < g.size ? own(g, 0, (uint32_t)lane / 32) : UNDEFINED_CELL;
    word.bits = word.bits >> lane % 32 & 1;
    return word;
}

// Counts the bits of a ballot, or finds its lowest or highest.
static Cell scan_ballot(Group g) {
    uint32_t begin, end = span_of(g, &begin), count = 0, lowest = 0, highest = 0;
    uint8_t marks = 0;
    for (uint32_t lane = begin; lane < end; lane++) {
        Cell bit = ballot_bit(g, lane);
        marks |= bit.marks;
        lowest = bit.bits && !count ? lane : lowest;
        highest = bit.bits ? lane : highest;
        count += (uint32_t)bit.bits;
    }
    if (g.step->opcode == SpvOpGroupNonUniformBallotBitCount)
        return (Cell){.bits = count, .marks = marks};
    return (Cell){.bits = g.step->opcode == SpvOpGroupNonUniformBallotFindLSB ? lowest : highest,
                  .marks = marks | (count ? 0 : CELL_UNDEFINED)};
}

// The lane whose value a shuffle takes, or UINT64_MAX if the instruction is no shuffle.
static uint64_t source_lane(Group g, uint64_t given) {
    given = low_bits(given, 32);
    switch (g.step->opcode) {
    case SpvOpGroupNonUniformBroadcastFirst:
    case SpvOpSubgroupFirstInvocationKHR: return first_active(g);
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformShuffle:
    case SpvOpSubgroupReadInvocationKHR: return given;
    case SpvOpGroupNonUniformShuffleXor: return g.lane ^ given;
    case SpvOpGroupNonUniformShuffleUp: return given <= g.lane ? g.lane - given : g.size;
    case SpvOpGroupNonUniformShuffleDown: return g.lane + given;
    case SpvOpGroupNonUniformQuadBroadcast: return given < QUAD ? g.lane - g.lane % QUAD + given : g.size;
    case SpvOpGroupNonUniformQuadSwap: return g.lane ^ (given + 1);
    case SpvOpGroupNonUniformRotateKHR: {
        uint64_t cluster = g.step->count > g.first + 2 ? MAX(own(g, 2, 0).bits, 1) : g.size;
        return g.lane - g.lane % cluster + (g.lane + given) % cluster;
    }
    default: return UINT64_MAX;
    }
}

static Cell difference(Group g, uint32_t index, uint32_t axis, bool is_coarse) {
    uint32_t low = is_coarse ? g.lane - g.lane % QUAD : g.lane & ~axis;
    return hn_combine(g.step->operation, ALU_FSUB, from_lane(g, low | axis, 0, index),
                      from_lane(g, low, 0, index));
}

static Cell derivative(Group g, uint32_t index) {
    enum { ACROSS = 1, DOWN = 2 };
    uint32_t opcode = g.step->opcode;
    bool is_coarse = opcode == SpvOpDPdxCoarse || opcode == SpvOpDPdyCoarse || opcode == SpvOpFwidthCoarse;
    Cell x = difference(g, index, ACROSS, is_coarse), y = difference(g, index, DOWN, is_coarse);
    if (opcode == SpvOpDPdx || opcode == SpvOpDPdxFine || opcode == SpvOpDPdxCoarse)
        return x;
    if (opcode == SpvOpDPdy || opcode == SpvOpDPdyFine || opcode == SpvOpDPdyCoarse)
        return y;
    Operation like = g.step->operation;
    return hn_combine(like, ALU_FADD, hn_combine(like, ALU_FABS, x, x), hn_combine(like, ALU_FABS, y, y));
}

static bool is_derivative(const Step *step) {
    return step->opcode >= SpvOpDPdx && step->opcode <= SpvOpFwidthCoarse &&
           step->type->scalar.kind == SCALAR_FLOAT;
}

// False for an instruction that it does not know.
static bool result_cell(Group g, uint32_t index, Cell *result) {
    Reduction reduction;
    Cell given = g.step->count > g.first + 1 ? own(g, 1, 0) : exact_cell(0);
    uint64_t source = source_lane(g, given.bits);
    if (is_derivative(g.step)) {
        *result = derivative(g, index);
    } else if (reduction_of(g.step->opcode, g.step->operation.width, &reduction)) {
        *result = reduce(g, reduction, index);
    } else if (source != UINT64_MAX) {
        *result = from_lane(g, source, 0, index);
    } else {
        switch (g.step->opcode) {
        case SpvOpGroupNonUniformElect: *result = exact_cell(g.lane == first_active(g)); break;
        case SpvOpGroupNonUniformAllEqual:
        case SpvOpSubgroupAllEqualKHR: *result = all_equal(g); break;
        case SpvOpGroupNonUniformBallot:
        case SpvOpSubgroupBallotKHR: *result = ballot(g, index); break;
        case SpvOpGroupNonUniformInverseBallot: *result = ballot_bit(g, g.lane); break;
        case SpvOpGroupNonUniformBallotBitExtract: *result = ballot_bit(g, given.bits); break;
        case SpvOpGroupNonUniformBallotBitCount:
        case SpvOpGroupNonUniformBallotFindLSB:
        case SpvOpGroupNonUniformBallotFindMSB: *result = scan_ballot(g); break;
        default: return false;
        }
    }
    result->marks |= given.marks & CELL_UNKNOWN;
    return true;
}

// The marks of a result that depends on the lanes from `begin` up to `end`.
static uint8_t marks_of_absence(const Machine *m, Group g, const Invocation *first, uint32_t begin,
                                uint32_t end, uint8_t if_inactive) {
    uint8_t marks = 0;
    for (uint32_t lane = begin; lane < end && (m->runner->has_loss || if_inactive); lane++) {
        if (first->index + lane < m->runner->invocations.count && is_lost(&first[lane]))
            return CELL_UNSURE;
        marks |= g.lanes[lane] ? 0 : if_inactive;
    }
    return marks;
}

static void run_lane(Machine *m, Group g, const Invocation *first, bool is_sample) {
    Invocation *self = g.lanes[g.lane];
    const Step *step = g.step;
    Cell *result = &self->cells[step->to];
    uint32_t quad = g.lane - g.lane % QUAD;
    uint8_t marks =
        is_sample || is_derivative(step)
            ? marks_of_absence(m, g, first, quad, quad + QUAD, is_sample ? CELL_DIVERGENT : CELL_UNDEFINED)
            : marks_of_absence(m, g, first, 0, g.size, 0);
    if (step->opcode == SpvOpControlBarrier) {
        hn_observe_event(m, self);
        if (marks)
            hn_lose(m, self, STATE_UNSURE, NULL);
    } else if (step->opcode == SpvOpCooperativeMatrixMulAddKHR ||
               step->opcode == SpvOpCooperativeMatrixMulAddNV) {
        hn_multiply_matrices(m, g.lanes, self);
    } else if (is_sample || !step->size || !result_cell(g, 0, result)) {
        hn_run_opaque(m, self);
    } else {
        for (uint32_t i = 1; i < step->size; i++)
            result_cell(g, i, &result[i]);
    }
    // A sample's value does not depend on its neighbours, only whether it can be trusted.
    if (is_sample && marks)
        marks = step->type->scalar.kind == SCALAR_FLOAT ? CELL_DIVERGENT : 0;
    for (uint32_t i = 0; i < step->size; i++)
        result[i].marks |= marks;
}

void hn_run_group(Machine *m, Invocation *const lanes[], const Invocation *first) {
    Group g = {.lanes = lanes, .size = m->runner->program.subgroup_size};
    g.step = lanes[first_active(g)]->step;
    const char *name = opcode_name(g.step->opcode);
    g.first = strstr(name, "OpGroup") && !is_quad_vote(g.step->opcode);
    bool is_sample = strstr(name, "ImplicitLod");
    for (g.lane = 0; g.lane < g.size; g.lane++)
        if (lanes[g.lane])
            run_lane(m, g, first, is_sample);
    m->epoch += g.step->opcode == SpvOpControlBarrier;
}
