// Keeping the inputs that reach furthest, and changing them to reach more. verify/search.h gives the idea.
#include "verify/search.h"

#include <math.h>

enum { FIRST_FRESH = 10, MOST_WORDS = 256, SLOWER = 32 };
enum { CHEAP = 10000 }; // steps that are not worth saving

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

static uint64_t any_constant(Search *search) {
    return search->dictionary.count ? search->dictionary.items[draw(search, search->dictionary.count)].bits
                                    : 1;
}

// Sizes and counts work best near their defaults, and at powers of two.
static uint64_t other_spec_value(Search *search, const Inputs *inputs, Choice spec) {
    if (spec.scalar.kind == SCALAR_BOOL)
        return !spec.bits;
    if (spec.scalar.kind == SCALAR_FLOAT)
        return hn_styled_value(inputs, spec.scalar, draw(search, UINT64_MAX));
    switch (draw(search, 8)) {
    case 0:
    case 1: return spec.bits > 1 ? spec.bits / 2 : !spec.bits;
    case 2:
    case 3: return spec.bits ? spec.bits * 2 : 1;
    case 4: return (uint64_t)1 << draw(search, 8);
    case 5: return spec.bits < 4 ? spec.bits + 1 : spec.bits / 4;
    case 6: return spec.bits * 4 + (spec.bits ? 0 : 2);
    default: return spec.bits < 4 ? draw(search, 16) : 32;
    }
}

static uint64_t other_value(Search *search, const Inputs *inputs, Choice read) {
    uint64_t random = draw(search, UINT64_MAX);
    if (area_of(read.key) == AREA_SPEC)
        return other_spec_value(search, inputs, read);
    if (read.role == ROLE_POSITION)
        return read.bits && random % 2 ? 0 : 1 + (random >> 8) % 3;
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
    default: return any_constant(search);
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

static double number_of(uint64_t bits, Scalar scalar) {
    return scalar.kind == SCALAR_FLOAT ? real_of(bits, scalar.bits)
           : scalar.bits > 1           ? (double)sign_extended(bits, scalar.bits)
                                       : (double)bits;
}

// Guesses that the value which was seen is the input plus something, or the input times something.
static uint64_t aim_input(Search *search, Hint hint, Choice read) {
    if (hint.is_exact && read.bits == hint.seen)
        return hint.wanted;
    double input = number_of(read.bits, read.scalar), seen = number_of(hint.seen, hint.scalar),
           wanted = number_of(hint.wanted, hint.scalar);
    if (!hint.is_exact) {
        double step = hint.scalar.kind == SCALAR_FLOAT ? fabs(wanted) / 8 + 0x1p-6 : 1;
        double direction = wanted > seen || (wanted == seen && draw(search, 2)) ? 1 : -1;
        wanted += direction * step *
                  (double)(draw(search, 2) ? draw(search, 3) : draw(search, 1 << draw(search, 10)));
    }
    double aimed;
    switch (input == seen && draw(search, 4) ? 0 : draw(search, 6)) {
    case 0: aimed = input + (wanted - seen); break;
    case 1: aimed = input - (wanted - seen); break;
    case 2: aimed = seen != 0 && wanted != 0 ? input * seen / wanted : (double)draw(search, 3); break;
    default: aimed = seen != 0 ? input * wanted / seen : (input + 1) * (double)(2 << draw(search, 8));
    }
    if (read.scalar.kind == SCALAR_FLOAT)
        return hn_float_from_double(aimed, read.scalar.bits, false);
    // A count that wraps round would only run out of steps.
    bool is_sane = fabs(aimed) < 0x1p32 && (aimed >= 0 || hint.is_exact || read.scalar.kind == SCALAR_INT);
    return is_sane ? (uint64_t)(int64_t)ceil(aimed) : draw(search, 3);
}

// Hints for what no run has reached come first, but the others lead deeper too.
static void follow_hint(Search *search, const Seed *seed, Inputs *inputs) {
    const Hint *hint = NULL;
    for (uint64_t tries = 1 + draw(search, 12); tries--;) {
        const Hint *other = &seed->hints.items[draw(search, seed->hints.count)];
        if (!hint || search->goals.items[other->feature].reach < search->goals.items[hint->feature].reach)
            hint = other;
    }
    Choice choice = seed->reads.items[hint->origin - 1];
    bool is_guess = hint->seen == hint->wanted && hint->is_exact;
    bool is_spec =
        area_of(choice.key) == AREA_SPEC && (choice.bits != hint->seen || hint->scalar.kind == SCALAR_BOOL);
    if (is_spec && hint->scalar.kind == SCALAR_BOOL && choice.scalar.kind != SCALAR_BOOL && draw(search, 2))
        choice.bits = any_constant(search);
    else
        choice.bits =
            is_guess || is_spec ? other_value(search, inputs, choice) : aim_input(search, *hint, choice);
    hn_override(inputs, choice);
}

static void change_input(Search *search, Inputs *inputs, const Choice *read) {
    Choice choice = *read;
    choice.bits = other_value(search, inputs, choice);
    hn_override(inputs, choice);
}

// A kernel's constants must agree with each other, and their defaults often do not. A bad size comes from
// several, of which its origin is only one.
static void repair(Search *search, const Seed *seed, Inputs *inputs) {
    const Choice *blamed = seed->blamed ? &seed->reads.items[seed->blamed - 1] : NULL;
    uint32_t spec_count = 0;
    while (spec_count < seed->reads.count && area_of(seed->reads.items[spec_count].key) == AREA_SPEC)
        spec_count++;
    bool suspects_specs =
        spec_count && (!blamed || area_of(blamed->key) == AREA_SPEC || draw(search, 4) == 0);
    if (suspects_specs && (!blamed || draw(search, 4)))
        blamed = &seed->reads.items[draw(search, spec_count)];
    if (!blamed)
        blamed = pick_read(search, seed);
    if (blamed)
        change_input(search, inputs, blamed);
}

// Seeds take turns, and those that cost many steps go less often.
static Seed *pick_seed(Search *search) {
    Seed *best = NULL;
    double least = INFINITY;
    for (Seed *seed = search->seeds.items; seed != END_OF(search->seeds); seed++) {
        double cost = (seed->use_count + 1) * sqrt((double)seed->steps + 2e4) *
                      (double)(4 + draw(search, 8)) / log2(seed->goal_count + 1.0);
        if (seed->goal_count && cost < least) {
            best = seed;
            least = cost;
        }
    }
    return best;
}

// The inputs of one of the seeds that got furthest, with one of its switches thrown; or only its constants,
// which are known to work together.
static void borrow(Search *search, Inputs *inputs) {
    const Seed *best = NULL;
    for (const Seed *seed = search->seeds.items; seed != END_OF(search->seeds); seed++)
        if (!best || (seed->reach_sum > best->reach_sum && draw(search, 8)))
            best = seed;
    if (!best)
        return;
    bool takes_all = draw(search, 2);
    for (uint32_t i = 0; i < best->inputs.override_count; i++)
        if (area_of(best->inputs.overrides[i].key) == AREA_SPEC)
            hn_override(inputs, best->inputs.overrides[i]);
    for (unsigned tries = 0; takes_all && tries < 8; tries++) {
        Choice spec = best->reads.items[draw(search, MIN(search->specs.count, best->reads.count))];
        if (spec.bits < 2 && spec.role != ROLE_POSITION) {
            *inputs = best->inputs;
            spec.bits = spec.bits && draw(search, 2) ? 0 : spec.bits + 1;
            hn_override(inputs, spec);
            return;
        }
    }
}

static void vary_specs(Search *search, Inputs *inputs) {
    for (uint32_t i = 0; i < search->specs.count; i++) {
        Choice spec = search->specs.items[i];
        // A workgroup's width of 1 is only what GLSL puts where the application is to give one. Switches and
        // modes are cheap to vary, where sizes must often agree with each other.
        bool is_switch = spec.bits < 2 || spec.scalar.kind == SCALAR_FLOAT;
        if (spec.role == ROLE_POSITION && spec.bits == 1)
            spec.bits = 32 << draw(search, 4);
        else if (search->fresh_count % 2 &&
                 draw(search, (is_switch ? 2 : 4) + search->specs.count / (is_switch ? 4 : 1)) == 0)
            spec.bits = other_spec_value(search, inputs, spec);
        else
            continue;
        hn_override(inputs, spec);
    }
}

static Inputs fresh(Search *search) {
    Inputs inputs = hn_fresh_inputs(search->random, search->fresh_count, &search->dictionary);
    if (search->fresh_count >= FIRST_FRESH && search->specs.count && draw(search, 8))
        borrow(search, &inputs);
    else if (search->fresh_count)
        vary_specs(search, &inputs);
    search->fresh_count++;
    return inputs;
}

static Inputs sweep(Search *search) {
    Inputs inputs = search->furthest_usual;
    Choice spec = search->specs.items[--search->sweeps_left / 2];
    const Choice *override = hn_find_override(&inputs, spec.key);
    spec.bits = override ? override->bits : spec.bits;
    spec.bits = search->sweeps_left % 2 ? MAX(spec.bits * 2, 1) : spec.bits / 2;
    hn_override(&inputs, spec);
    return inputs;
}

Inputs hn_next_inputs(Search *search) {
    search->stale_count++;
    search->most_steps = UINT64_MAX;
    if (search->trial_count >= FIRST_FRESH && search->sweeps_left)
        return sweep(search);
    Seed *seed = search->trial_count++ < FIRST_FRESH || draw(search, 5) == 0 ? NULL : pick_seed(search);
    if (!seed)
        return fresh(search);
    if (!seed->has_failed)
        search->most_steps = SLOWER * (seed->steps + CHEAP);
    seed->use_count++;
    Inputs inputs = seed->inputs;
    if (draw(search, 3) == 0) {
        inputs.data_seed = draw(search, UINT64_MAX);
        inputs.style.floats = (uint8_t)draw(search, FLOAT_STYLE_COUNT);
    }
    if (seed->has_failed && draw(search, 4)) {
        for (uint64_t count = 1 + draw(search, 2); count--;)
            repair(search, seed, &inputs);
        return inputs;
    }
    bool follows_hints = seed->hints.count && draw(search, 3);

    for (uint64_t count = follows_hints ? 1 + draw(search, 2) * draw(search, 3) : 0; count--;)
        follow_hint(search, seed, &inputs);
    for (uint64_t count = follows_hints ? 0 : 1 + draw(search, 2 + MIN(seed->reads.count / 8, 4)); count--;) {
        const Choice *read = pick_read(search, seed);
        if (read)
            change_input(search, &inputs, read);
    }
    return inputs;
}

static void add_hint(Search *search, Seed *seed, Cell seen, uint64_t wanted, Hint hint) {
    hint.seen = seen.bits;
    hint.wanted = wanted;
    hint.origin = seen.origin;
    if (seen.origin && seen.origin <= seed->reads.count)
        VECTOR_PUSH(search->arena, seed->hints, hint);
}

static void hint_at_site(Search *search, Seed *seed, const Runner *runner, uint32_t site) {
    Comparison last = runner->comparisons.items[site];
    const Step *step = last.step;
    if (step->action == DO_SWITCH || step->action == DO_BRANCH) {
        for (uint32_t i = 0; i < step->count; i++) {
            // An edge that has phis to serve jumps on to its block.
            const Step *target = &runner->program.steps.items[step->cases[i].step];
            while (target->action != DO_BLOCK)
                target = target->action == DO_JUMP ? &runner->program.steps.items[target->to] : target + 1;
            Hint hint = {.scalar = step->type->scalar,
                         .is_exact = i > 0 && step->action == DO_SWITCH,
                         .feature = target->site};
            if (!runner->features.items[hint.feature])
                add_hint(search, seed, last.left, step->cases[i].value, hint);
        }
        return;
    }
    for (uint32_t outcome = 0; outcome <= is_comparison(step); outcome++) {
        unsigned alu = step->operation.alu;
        Hint hint = {.scalar = argument_scalar(step, 0), .feature = site + outcome};
        if (runner->features.items[hint.feature])
            continue;
        if (!is_comparison(step)) {
            add_hint(search, seed, last.left.bits ? last.right : last.left, 0, hint);
            continue;
        }
        hint.is_exact =
            outcome ? alu == ALU_IEQ || alu == ALU_FEQ : alu == ALU_INE || alu == ALU_FNEU || alu == ALU_FNEO;
        add_hint(search, seed, last.left, last.right.bits, hint);
        add_hint(search, seed, last.right, last.left.bits, hint);
    }
}

static uint32_t keep_seed(Search *search, const Machine *m, const Runner *before, uint32_t reach_sum) {
    uint32_t index = 0;
    while (index < search->seeds.count && search->seeds.items[index].goal_count)
        index++;
    if (index == search->seeds.count)
        VECTOR_PUSH(search->arena, search->seeds, (Seed){0});
    Seed *seed = &search->seeds.items[index];
    seed->inputs = *m->inputs;
    seed->steps = before->steps;
    seed->reach_sum = reach_sum;
    const Invocation *loss = hn_first_loss(before);
    seed->has_failed = loss ? loss->state != STATE_UNSURE : before->known_count < before->output_count / 2;
    seed->blamed = loss && loss->blamed <= m->reads.count ? loss->blamed : 0;
    seed->reads.count = seed->hints.count = seed->use_count = 0;
    for (uint32_t i = 0; i < m->reads.count; i++)
        VECTOR_PUSH(search->arena, seed->reads, m->reads.items[i]);
    for (uint32_t site = 0; site < before->comparisons.count; site++)
        if (before->comparisons.items[site].step)
            hint_at_site(search, seed, before, site);
    return index;
}

// Between runs that reach a feature equally well: until it is observed the one that got further, then the
// cheaper.
static bool is_better(const Seed *old, uint8_t reach, uint64_t steps, uint32_t reach_sum) {
    bool is_further = reach_sum > old->reach_sum, is_cheaper = steps + CHEAP < old->steps / 2;
    return reach < REACH_OBSERVED ? is_further : is_cheaper || (is_further && steps <= old->steps + CHEAP);
}

static void plan_sweep(Search *search, const Machine *m, const Runner *before) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < before->features.count; i++)
        count += before->features.items[i] != REACH_NONE;
    const Invocation *loss = hn_first_loss(before);
    if (count > search->usual_feature_count) {
        search->usual_feature_count = count;
        search->furthest_usual = *m->inputs;
        search->sweeps_left = loss && loss->state == STATE_UNDEFINED ? 2 * search->specs.count : 0;
    }
}

void hn_learn(Search *search, const Machine *m, const Runner *before, bool was_compared) {
    while (search->goals.count < before->features.count)
        VECTOR_PUSH(search->arena, search->goals, (Goal){0});
    uint32_t seed = NO_NUMBER, reach_sum = 0;
    uint8_t most = was_compared ? REACH_OBSERVED : REACH_SEEN;
    for (uint32_t i = 0; i < before->features.count; i++)
        reach_sum += MIN(before->features.items[i], most);
    reach_sum -= (uint32_t)((uint64_t)reach_sum * (before->output_count - before->known_count) /
                            (4 * before->output_count + 1));
    search->stale_steps += before->steps;
    if (search->trial_count <= FIRST_FRESH && search->fresh_count % 2 && !m->inputs->style.keeps_defaults)
        plan_sweep(search, m, before);
    for (uint32_t i = 0; i < before->features.count; i++) {
        Goal *goal = &search->goals.items[i];
        uint8_t reach = MIN(before->features.items[i], most);
        if (reach > goal->reach)
            search->stale_count = search->stale_steps = 0;
        else if (!reach || reach < goal->reach ||
                 !is_better(&search->seeds.items[goal->seed], reach, before->steps, reach_sum))
            continue;
        seed = seed == NO_NUMBER ? keep_seed(search, m, before, reach_sum) : seed;
        search->seeds.items[seed].goal_count++;
        if (goal->reach)
            search->seeds.items[goal->seed].goal_count--;
        *goal = (Goal){reach, seed};
    }
}
