#include "verify/search.h"

#include <math.h>

enum { FIRST_FRESH = 10, MOST_WORDS = 256, MOST_SEEDS = 256 };

static uint64_t draw(Search *search, uint64_t count) {
    search->random = scramble(search->random, 0);
    return search->random % count;
}

void hn_start_search(Search *search, Arena *arena, const Binary *binary, uint64_t seed) {
    *search = (Search){.arena = arena, .random = seed};
    for (uint32_t i = 0; i < binary->globals.count && search->dictionary.count < MOST_WORDS; i++) {
        Parts parts = hn_parts(binary->globals.items[i]);
        if (parts.opcode != SpvOpConstant)
            continue;
        Scalar scalar = hn_scalar_of(binary, parts.type);
        Choice word = {.bits = hn_constant_literal(parts, scalar), .scalar = scalar};
        // Huge floats would only overflow, and leave nothing to compare.
        if (scalar.kind != SCALAR_FLOAT || fabs(real_of(word.bits, scalar.bits)) < 0x1p12)
            VECTOR_PUSH(arena, search->dictionary, word);
    }
}

// Sizes and counts work best near their defaults, and at powers of two.
static uint64_t other_spec_value(Search *search, const Inputs *inputs, Choice spec) {
    if (spec.scalar.kind == SCALAR_BOOL)
        return !spec.bits;
    if (spec.scalar.kind == SCALAR_FLOAT)
        return hn_styled_value(inputs, spec.scalar, draw(search, UINT64_MAX));
    switch (draw(search, 6)) {
    case 0: return spec.bits > 1 ? spec.bits / 2 : !spec.bits;
    case 1: return spec.bits ? spec.bits * 2 : 2;
    case 2: return (uint64_t)1 << draw(search, 8);
    case 3: return spec.bits < 16 ? spec.bits + 1 : spec.bits / 4;
    case 4: return draw(search, spec.bits < 16 ? 8 : 2);
    default: return spec.bits < 16 ? draw(search, 4) : 32;
    }
}

static uint64_t other_value(Search *search, const Inputs *inputs, Choice read) {
    uint64_t random = draw(search, UINT64_MAX);
    if (area_of(read.key) == AREA_SPEC)
        return other_spec_value(search, inputs, read);
    if (read.role == ROLE_POSITION)
        return read.bits ? 0 : 1 + random % 3;
    if (read.scalar.kind == SCALAR_FLOAT) {
        double value = real_of(read.bits, read.scalar.bits), factors[] = {-1, 0, 8, 64, 1.0 / 8, 1.0 / 64};
        return hn_float_from_double(value * factors[random % COUNT_OF(factors)], read.scalar.bits, false);
    }
    if (read.scalar.kind != SCALAR_INT && read.scalar.kind != SCALAR_UINT)
        return hn_styled_value(inputs, read.scalar, random);
    switch (draw(search, 8)) {
    case 0: return 0;
    case 1: return 1 + random % 4;
    case 2: return read.bits / 2;
    case 3: return (read.bits + 1) << (1 + random % 4);
    case 4: return (1 + random % 7) << (random >> 8) % 12;
    case 5: return low_bits(random, (random >> 32) % 2 ? 12 : 32);
    case 6: return read.bits + (random % 2 ? 1 : UINT64_MAX);
    default:
        return search->dictionary.count ? search->dictionary.items[random % search->dictionary.count].bits
                                        : 1;
    }
}

static const Choice *pick_read(Search *search, const Seed *seed) {
    const Choice *read = NULL;
    // Integers steer more branches than floats do, and parameters more than data.
    for (unsigned tries = 0; seed->reads.count && tries < 4; tries++) {
        read = &seed->reads.items[draw(search, seed->reads.count)];
        if (read->scalar.kind != SCALAR_FLOAT && read->role != ROLE_DATA)
            break;
    }
    return read;
}

static uint64_t beside(Search *search, Hint hint) {
    int side = (int)draw(search, 3) - 1;
    if (hint.scalar.kind != SCALAR_FLOAT)
        return hint.wanted + (uint64_t)(draw(search, 4) ? side : side * (int64_t)(1 + hint.wanted % 4096));
    double value = real_of(hint.wanted, hint.scalar.bits);
    return hn_float_from_double(value + side * (fabs(value) / 8 + 0x1p-6), hint.scalar.bits, false);
}

// Returns false if no hint names an input.
static bool follow_hint(Search *search, const Seed *seed, Inputs *inputs) {
    for (unsigned tries = 0; seed->hints.count && tries < 8; tries++) {
        Hint hint = seed->hints.items[draw(search, seed->hints.count)];
        if (search->features.items[hint.feature] & FEATURE_CHECKED)
            continue;
        const Choice *found = NULL;
        uint32_t count = 0;
        for (const Choice *read = seed->reads.items; read < seed->reads.items + seed->reads.count; read++)
            if (read->bits == hint.seen &&
                (read->scalar.kind == SCALAR_FLOAT) == (hint.scalar.kind == SCALAR_FLOAT) &&
                !draw(search, ++count))
                found = read;
        if (found) {
            Choice choice = *found;
            choice.bits = hint.is_exact ? hint.wanted : beside(search, hint);
            hn_override(inputs, choice);
            return true;
        }
    }
    return false;
}

// Of a few seeds, the one that gets furthest for the least work.
static const Seed *pick_seed(Search *search) {
    const Seed *best = NULL;
    double best_worth = -1;
    for (uint64_t i = 0, count = 1 + draw(search, 3); i < count; i++) {
        const Seed *seed =
            &search->seeds
                 .items[i ? draw(search, search->seeds.count)
                          : search->seeds.count - 1 - draw(search, 1 + draw(search, search->seeds.count))];
        double worth = (seed->checked + 1.0) / pow((double)seed->steps + 1e4, 0.125);
        if (worth > best_worth) {
            best = seed;
            best_worth = worth;
        }
    }
    return best;
}

static Inputs fresh(Search *search) {
    Inputs inputs = hn_fresh_inputs(search->random, search->fresh_count, &search->dictionary);
    for (uint32_t i = 0; search->fresh_count % 2 && i < search->specs.count; i++) {
        Choice spec = search->specs.items[i];
        // Switches and modes are cheap to vary, where sizes must often agree with each other.
        if (draw(search, spec.bits < 2 || spec.scalar.kind == SCALAR_FLOAT ? 2 : 2 + search->specs.count) ==
            0) {
            spec.bits = other_spec_value(search, &inputs, spec);
            hn_override(&inputs, spec);
        }
    }
    search->fresh_count++;
    return inputs;
}

Inputs hn_next_inputs(Search *search) {
    search->stale_count++;
    if (search->trial_count++ < FIRST_FRESH || !search->seeds.count || draw(search, 4) == 0)
        return fresh(search);
    const Seed *seed = pick_seed(search);
    Inputs inputs = seed->inputs;
    bool has_hint = draw(search, 3) && follow_hint(search, seed, &inputs);
    if (!has_hint && draw(search, 2)) {
        inputs.data_seed = draw(search, UINT64_MAX);
        inputs.style.floats = (uint8_t)draw(search, FLOAT_STYLE_COUNT);
    }
    for (uint64_t count = has_hint ? 0 : 1 + draw(search, 2 + MIN(seed->reads.count / 8, 4)); count--;) {
        const Choice *read = pick_read(search, seed);
        if (read) {
            Choice choice = *read;
            choice.bits = other_value(search, &inputs, choice);
            hn_override(&inputs, choice);
        }
    }
    return inputs;
}

static void collect_hints(Search *search, Seed *seed, const Runner *runner) {
    for (uint32_t site = 0; site < runner->comparisons.count; site++) {
        Comparison last = runner->comparisons.items[site];
        const Step *step = last.step;
        if (step && step->action == DO_SWITCH) {
            for (uint32_t i = 0; i < step->count; i++) {
                const Step *target = &runner->program.steps.items[step->cases[i].step];
                VECTOR_PUSH(search->arena, seed->hints,
                            (Hint){last.left, step->cases[i].value, step->type->scalar, i > 0, target->site});
            }
            continue;
        }
        for (uint32_t feature = site; step && feature < site + 2; feature++) {
            if (search->features.items[feature] & FEATURE_CHECKED)
                continue;
            Scalar scalar = argument_scalar(step, 0);
            unsigned alu = step->operation.alu;
            bool wants_equal = feature == site ? alu == ALU_INE || alu == ALU_FNEU || alu == ALU_FNEO
                                               : alu == ALU_IEQ || alu == ALU_FEQ;
            VECTOR_PUSH(search->arena, seed->hints,
                        (Hint){last.left, last.right, scalar, wants_equal, feature});
            VECTOR_PUSH(search->arena, seed->hints,
                        (Hint){last.right, last.left, scalar, wants_equal, feature});
        }
    }
}

void hn_learn(Search *search, const Machine *m, const Runner *before, bool was_compared) {
    while (search->features.count < before->features.count)
        VECTOR_PUSH(search->arena, search->features, 0);
    Seed seed = {.inputs = *m->inputs, .steps = before->steps};
    bool is_new = false;
    for (uint32_t i = 0; i < before->features.count; i++) {
        uint8_t reached =
            before->features.items[i] & (was_compared ? FEATURE_SEEN | FEATURE_CHECKED : FEATURE_SEEN);
        is_new |= (reached & ~search->features.items[i]) != 0;
        search->features.items[i] |= reached;
        seed.checked += (reached & FEATURE_CHECKED) != 0;
    }
    if (!is_new)
        return;
    search->stale_count = 0;
    if (search->seeds.count == MOST_SEEDS)
        return;
    for (uint32_t i = 0; i < m->reads.count; i++)
        VECTOR_PUSH(search->arena, seed.reads, m->reads.items[i]);
    collect_hints(search, &seed, before);
    VECTOR_PUSH(search->arena, search->seeds, seed);
}
