// Terms are built from the bottom up, in order of cost, and each is run on the same samples. Of those that
// give the same values only the first is kept to build on.
//
//     cost 0   the expression's leaves; one opcode over its constants; 0, 1, -1 and what it gives for those
//     cost 1   an opcode over those
//     cost 2   an opcode with one operand of cost 1
//
// The samples hold no NaN or infinity, and the sign of a zero is ignored, since the judge may grant those.
#include "suggest/enumerate.h"

#include "generated/alu_ops.h"
#include "lang/primitives.h"

enum { SAMPLES = 4 * MAX_COMPONENTS, MOST_EFFORT = 400000, KEPT_SLOTS = 1 << 14 };

// Besides these, a term may use the expression's own opcodes. So nothing is replaced by something slower.
static const uint16_t cheap_opcodes[] = {
    ALU_INOT,  ALU_INEG,   ALU_IAND, ALU_IOR,  ALU_IXOR, ALU_IADD, ALU_ISUB, ALU_ISHL, ALU_USHR, ALU_ISHR,
    ALU_IMUL,  ALU_IEQ,    ALU_INE,  ALU_ILT,  ALU_ULT,  ALU_IGE,  ALU_UGE,  ALU_IMIN, ALU_IMAX, ALU_UMIN,
    ALU_UMAX,  ALU_IABS,   ALU_FNEG, ALU_FABS, ALU_FADD, ALU_FSUB, ALU_FMUL, ALU_FMIN, ALU_FMAX, ALU_FFLOOR,
    ALU_FCEIL, ALU_FFRACT, ALU_FEQ,  ALU_FNEU, ALU_FLT,  ALU_FGE,  ALU_FLTU, ALU_FGEU, ALU_BCSEL};
static const uint16_t folded_opcodes[] = {ALU_INOT, ALU_INEG, ALU_IAND, ALU_IOR,  ALU_IADD,
                                          ALU_ISUB, ALU_ISHL, ALU_USHR, ALU_IMUL, ALU_FNEG,
                                          ALU_FADD, ALU_FSUB, ALU_FMUL};

typedef struct Candidate {
    Part part;
    const struct Candidate *operands[MOST_OPERANDS];
    unsigned names; // a bit for each that it holds
    bool is_constant;
    uint64_t values[SAMPLES];
} Candidate;

typedef VECTOR(const Candidate *) Candidates;

typedef struct Search {
    Arena *arena;
    const Expression *expression;
    TermJudge *judge;
    void *context;
    uint64_t random;
    Candidate *named[MOST_PARTS], target; // the target's `names` are those that matter
    unsigned widths;
    Candidates by_cost[MOST_OPCODES], fresh;
    const Candidate **kept; // open addressing, by their values
    uint32_t kept_count;
    bool is_folding, is_last_round;
    int effort_left; // the search is over when it runs out
} Search;

static uint64_t draw(Search *s) {
    s->random = s->random * 6364136223846793005U + 1442695040888963407U;
    return (s->random ^ s->random >> 32) * 0xd6e8feb86659fd93U;
}

static unsigned below(Search *s, unsigned limit) {
    return (unsigned)((draw(s) >> 32) % limit);
}

// Often near another leaf, so that comparisons come out both ways.
static uint64_t draw_value(Search *s, const Part *leaf, unsigned sample) {
    const Part *other = &s->expression->parts[below(s, s->expression->part_count)];
    bool is_known = other->kind == PART_LITERAL || (other->kind != PART_OPCODE && s->named[other->index]);
    if (is_known && other->bits == leaf->bits && other->is_float == leaf->is_float && sample && below(s, 2)) {
        uint64_t near = other->kind == PART_LITERAL ? other->literal : s->named[other->index]->values[sample];
        return leaf->is_float ? near : low_bits(near + below(s, 3) - 1, leaf->bits);
    }
    if (leaf->is_float)
        return hn_float_from_double(ldexp(below(s, 1U << 30) - 0x1p29, (int)below(s, 8) - 30), leaf->bits,
                                    false);
    return low_bits(below(s, 3) || !sample ? draw(s) >> 11 ^ draw(s) : below(s, 20) - (uint64_t)2,
                    leaf->bits);
}

static void run(Candidate *c, unsigned first, unsigned count) {
    const OpInfo *op = &hn_builtin_ops.ops[c->part.index];
    for (unsigned at = first; at < first + count; at += MAX_COMPONENTS) {
        const uint64_t *sources[MOST_OPERANDS];
        for (unsigned i = 0; i < op->source_count; i++)
            sources[i] = c->operands[i]->values + at;
        hn_fold(op, c->part.op_width, MIN(count, MAX_COMPONENTS), 0, sources, c->values + at);
    }
}

static Candidate *literal_like(Search *s, Part type, uint64_t bits) {
    Candidate *c = ARENA_NEW(s->arena, Candidate, 1);
    c->part =
        (Part){low_bits(bits, type.bits), .kind = PART_LITERAL, .bits = type.bits, .is_float = type.is_float};
    c->is_constant = true;
    for (unsigned i = 0; i < SAMPLES; i++)
        c->values[i] = c->part.literal;
    return c;
}

static Candidate *evaluate(Search *s, const Part **cursor) {
    const Part *part = (*cursor)++;
    if (part->kind != PART_OPCODE)
        return part->kind == PART_LITERAL ? literal_like(s, *part, part->literal) : s->named[part->index];
    Candidate *c = ARENA_NEW(s->arena, Candidate, 1);
    c->part = *part;
    for (unsigned i = 0; i < hn_builtin_ops.ops[part->index].source_count; i++)
        c->operands[i] = evaluate(s, cursor);
    run(c, 0, SAMPLES);
    return c;
}

static Candidate *evaluate_whole(Search *s) {
    return evaluate(s, &(const Part *){s->expression->parts});
}

static bool has_type_of(const Candidate *a, const Candidate *b) {
    return a->part.bits == b->part.bits && a->part.is_float == b->part.is_float;
}

static bool agrees(const Candidate *a, const Candidate *b, unsigned count) {
    uint64_t size_mask = a->part.is_float ? ~float_sign_mask(a->part.bits) : UINT64_MAX;
    for (unsigned i = 0; i < count; i++)
        if (a->values[i] != b->values[i] && ((a->values[i] | b->values[i]) & size_mask))
            return false;
    return true;
}

static void put_candidate(Text *out, const Candidate *c) {
    if (c->part.kind != PART_OPCODE) {
        hn_put_leaf(out, c->part);
        return;
    }
    const OpInfo *op = &hn_builtin_ops.ops[c->part.index];
    hn_text_printf(out, "%s(", op->name);
    for (unsigned i = 0; i < op->source_count; i++) {
        put_candidate(out, c->operands[i]);
        text_puts(out, i + 1 < op->source_count ? ", " : ")");
    }
}

static void offer(Search *s, const Candidate *c) {
    Text text = {.arena = s->arena};
    put_candidate(&text, c);
    if (s->judge(text_string(&text), s->context))
        s->effort_left = 0;
}

static void keep_if_new(Search *s, const Candidate *c) {
    uint64_t hash = 0;
    for (unsigned i = 0; i < SAMPLES; i++)
        hash = (hash ^ hash >> 29 ^ c->values[i]) * 0x9e3779b97f4a7c15U;
    const Candidate **slot = &s->kept[(hash >> 32) % KEPT_SLOTS];
    for (; *slot; slot = &s->kept[(slot - s->kept + 1) % KEPT_SLOTS])
        if (has_type_of(*slot, c) && memcmp((*slot)->values, c->values, sizeof c->values) == 0)
            return;
    if (2 * s->kept_count >= KEPT_SLOTS || s->effort_left <= 0)
        return;
    s->kept_count++;
    *slot = memcpy(ARENA_RAW(s->arena, Candidate, 1), c, sizeof *c);
    VECTOR_PUSH(s->arena, s->fresh, *slot);
    if (has_type_of(c, &s->target) && agrees(c, &s->target, SAMPLES))
        offer(s, c);
}

// Its operands are chosen. In the last round nothing is kept, so most terms are run on one sample or none.
static void consider(Search *s, Candidate *c) {
    c->names = 0;
    c->is_constant = true;
    for (unsigned i = 0; i < hn_builtin_ops.ops[c->part.index].source_count; i++) {
        c->names |= c->operands[i]->names;
        c->is_constant &= c->operands[i]->is_constant;
    }
    s->effort_left--;
    if (c->is_constant != s->is_folding || (s->is_last_round && (s->target.names & ~c->names)))
        return;
    if (!s->is_last_round) {
        run(c, 0, SAMPLES);
        keep_if_new(s, c->names ? c : literal_like(s, c->part, c->values[0]));
        return;
    }
    for (unsigned count = 1; count <= SAMPLES; count *= 8) {
        run(c, 0, count);
        if (!agrees(c, &s->target, count))
            return;
    }
    offer(s, c);
}

// Tries every choice of the operands from `slot` on whose costs add up to `cost`.
static void choose_operands(Search *s, Candidate *c, unsigned slot, unsigned cost) {
    const OpInfo *op = &hn_builtin_ops.ops[c->part.index];
    if (slot >= MIN(op->source_count, MOST_OPERANDS)) {
        consider(s, c);
        return;
    }
    OpType type = op->sources[slot];
    unsigned bits = op_type_bits(type, c->part.op_width);
    bool is_moved = (op->properties & OP_MOVES_BITS) && !type.bits;
    bool is_float = is_moved ? c->part.is_float : type.base == BASE_FLOAT;
    for (unsigned own = slot + 1 == op->source_count ? cost : 0; own <= cost; own++) {
        for (uint32_t i = 0; i < s->by_cost[own].count && s->effort_left > 0; i++) {
            const Candidate *operand = c->operands[slot] = s->by_cost[own].items[i];
            if (operand->part.bits == bits && operand->part.is_float == is_float)
                choose_operands(s, c, slot + 1, cost - own);
        }
    }
}

static void try_opcode(Search *s, unsigned index, unsigned operands_cost) {
    const OpInfo *op = &hn_builtin_ops.ops[index];
    for (int width = -1; (width = op_next_width(op, width)) >= 0;) {
        Candidate c = {.part = {.index = (uint16_t)index, .op_width = (uint8_t)width}};
        c.part.bits = (uint8_t)op_type_bits(op->result, (unsigned)width);
        c.part.is_float =
            op->properties & OP_MOVES_BITS ? s->target.part.is_float : op->result.base == BASE_FLOAT;
        if (!((unsigned)width & ~s->widths) && (!s->is_last_round || has_type_of(&c, &s->target)))
            choose_operands(s, &c, 0, operands_cost);
    }
}

static void end_round(Search *s, unsigned cost) {
    for (uint32_t i = 0; i < s->fresh.count; i++)
        VECTOR_PUSH(s->arena, s->by_cost[cost], s->fresh.items[i]);
    s->fresh.count = 0;
}

static void draw_names(Search *s) {
    for (const Part *part = s->expression->parts; part < s->expression->parts + s->expression->part_count;
         part++) {
        s->widths |= part->bits;
        if (part->kind == PART_OPCODE || part->kind == PART_LITERAL || s->named[part->index])
            continue;
        Candidate *c = ARENA_NEW(s->arena, Candidate, 1);
        *c = (Candidate){*part, .names = 1U << part->index, .is_constant = part->kind == PART_ANY_CONSTANT};
        for (unsigned i = 0; i < SAMPLES; i++)
            c->values[i] = draw_value(s, part, i);
        s->named[part->index] = c;
    }
}

// A name matters if the result changes with it.
static void find_target(Search *s) {
    s->target = *evaluate_whole(s);
    for (unsigned name = 0; name < MOST_PARTS && s->named[name]; name++) {
        Candidate *real = s->named[name], shuffled = *real;
        for (unsigned i = 0; i < SAMPLES; i++)
            shuffled.values[i] = real->values[(i + 1) % SAMPLES];
        s->named[name] = &shuffled;
        s->target.names |= (unsigned)!agrees(evaluate_whole(s), &s->target, SAMPLES) << name;
        s->named[name] = real;
    }
}

static Candidate *number_like(Search *s, Part type, int value) {
    return literal_like(s, type,
                        type.is_float ? hn_float_from_double(value, type.bits, false) : (uint64_t)value);
}

// What the expression gives for 0, 1 and -1 is the addend, the factor or the mask of a simpler one.
static Candidate *result_for(Search *s, int value) {
    Candidate *real[MOST_PARTS];
    memcpy((void *)real, (void *)s->named, sizeof real);
    for (unsigned name = 0; name < MOST_PARTS && real[name]; name++)
        s->named[name] = number_like(s, real[name]->part, value);
    const Candidate *result = evaluate_whole(s);
    memcpy((void *)s->named, (void *)real, sizeof real);
    return literal_like(s, result->part, result->values[0]);
}

static void add_leaves(Search *s) {
    const Part *parts = s->expression->parts, *end = parts + s->expression->part_count;
    for (const Part *part = parts; part < end; part++)
        if (part->kind != PART_OPCODE)
            keep_if_new(s, evaluate(s, &(const Part *){part}));
    end_round(s, 0);
    s->is_folding = true;
    for (size_t i = 0; i < COUNT_OF(folded_opcodes); i++)
        try_opcode(s, folded_opcodes[i], 0);
    s->is_folding = false;
    for (int value = -1; value <= 1; value++) {
        for (const Part *part = parts; part < end; part++)
            keep_if_new(s, number_like(s, *part, value));
        keep_if_new(s, result_for(s, value));
    }
    end_round(s, 0);
}

void hn_enumerate_equals(Arena *arena, const Expression *expression, TermJudge *judge, void *context) {
    Search s = {arena, expression, judge, context, .effort_left = MOST_EFFORT};
    s.kept = ARENA_NEW(arena, const Candidate *, KEPT_SLOTS);
    draw_names(&s);
    find_target(&s);
    add_leaves(&s);
    unsigned freed = 0;
    for (unsigned i = 0; i < expression->part_count; i++)
        freed += expression->parts[i].is_freed;
    for (unsigned cost = 1; cost < freed; cost++) {
        s.is_last_round = cost + 1 == freed;
        for (unsigned i = 0; i < expression->part_count; i++)
            if (expression->parts[i].kind == PART_OPCODE)
                try_opcode(&s, expression->parts[i].index, cost - 1);
        for (size_t i = 0; i < COUNT_OF(cheap_opcodes); i++)
            try_opcode(&s, cheap_opcodes[i], cost - 1);
        end_round(&s, cost);
    }
}
