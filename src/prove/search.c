// Most wrong rules fail on a value at the edge of its type, near a constant of the rule, or near another
// input, so samples are drawn from those as often as at random.
#include "prove/search.h"

#include "platform/threads.h"

enum { MOST_SEARCHED_BITS = 40, BATCHES_PER_CHUNK = 256 };

static uint64_t draw(Sampler *sampler) {
    uint64_t x = sampler->state += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
    return x ^ (x >> 32);
}

static unsigned below(Sampler *sampler, unsigned limit) {
    return (unsigned)((draw(sampler) >> 32) * limit >> 32);
}

static uint64_t nudge(Sampler *sampler) {
    return below(sampler, 2) ? 0 : (uint64_t)below(sampler, 3) - 1;
}

static uint64_t draw_integer(Sampler *sampler, unsigned bits) {
    uint64_t power = (uint64_t)1 << below(sampler, bits);
    switch (below(sampler, 8)) {
    case 0: return (uint64_t)below(sampler, 5) - 2;
    case 1: return below(sampler, bits + 2);
    case 2: return sign_mask(bits) + nudge(sampler);
    case 3: return power + nudge(sampler);
    case 4: return -power + nudge(sampler);
    case 5: return (power | (uint64_t)1 << below(sampler, bits)) + nudge(sampler);
    case 6: return draw(sampler) & (power - 1);
    default: return draw(sampler);
    }
}

static uint64_t draw_float(Sampler *sampler, unsigned bits, Floats floats) {
    unsigned fraction_bits = float_fraction_bits(bits);
    uint64_t unit = (uint64_t)1 << fraction_bits, infinity = float_infinity(bits),
             one = (infinity - unit) / 2;
    uint64_t sign = below(sampler, 2) ? sign_mask(bits) : 0;
    uint64_t plain = one + unit * below(sampler, 4) - unit + unit / 2 * below(sampler, 2);
    if (floats == FLOATS_PLAIN || floats == FLOATS_PLAIN_OR_ENDLESS) {
        uint64_t choices[] = {plain, plain, plain, plain, one, 0, infinity, float_nan(bits)};
        return sign | choices[below(sampler, floats == FLOATS_PLAIN ? 6 : 8)];
    }
    uint64_t edges[] = {
        0, 0, 1, unit - 1, unit, one - 1, one, one + 1, infinity - 1, infinity, float_nan(bits)};
    uint64_t moderate = one + unit * below(sampler, 28) - unit * 13;
    if (floats == FLOATS_MODERATE)
        return sign | moderate | (draw(sampler) & (unit - 1));
    switch (below(sampler, 8)) {
    case 0:
    case 1:
    case 2: return sign | edges[below(sampler, COUNT_OF(edges))];
    case 3: return sign | plain;
    case 4: return sign | moderate | (draw_integer(sampler, fraction_bits) & (unit - 1));
    case 5: return sign | (one + unit * below(sampler, bits == 16 ? 15 : 66) + nudge(sampler));
    case 6: return sign | moderate | (draw(sampler) & (unit - 1));
    default: return draw(sampler);
    }
}

// Near a constant, or near an earlier input in the same lane.
static uint64_t draw_related(Sampler *sampler, const Batch *batch, uint32_t index, unsigned lane,
                             bool is_float) {
    bool from_input = index && (!batch->constants.count || below(sampler, 2));
    Ref source = from_input ? batch->inputs.items[below(sampler, index)]
                            : batch->constants.items[below(sampler, batch->constants.count)];
    uint64_t value = batch->lanes[source][lane] + nudge(sampler);
    if (below(sampler, 4))
        return value;
    return is_float ? value ^ sign_mask(gate_at(batch->formula, source).bits) : -value;
}

// For plain samples: one of the rule's own finite constants, which a guard may be asking for.
static bool draw_plain_constant(Sampler *sampler, const Batch *batch, unsigned bits, uint64_t *value) {
    if (!batch->constants.count || below(sampler, 4))
        return false;
    Gate gate = gate_at(batch->formula, batch->constants.items[below(sampler, batch->constants.count)]);
    *value = gate.value;
    return gate.is_float && gate.bits == bits && isfinite(hn_float_value(gate.value, bits));
}

static uint64_t draw_input(Sampler *sampler, const Batch *batch, uint32_t index, unsigned lane) {
    Gate gate = gate_at(batch->formula, batch->inputs.items[index]);
    bool is_float = batch->formula->inputs.items[gate.value].read_as_float;
    uint64_t value;
    if (gate.bits == 1)
        return draw(sampler);
    if (is_float && sampler->floats != FLOATS_ANY)
        return draw_plain_constant(sampler, batch, gate.bits, &value)
                   ? value
                   : draw_float(sampler, gate.bits, sampler->floats);
    if ((index || batch->constants.count) && !below(sampler, 4))
        return draw_related(sampler, batch, index, lane, is_float);
    return is_float ? draw_float(sampler, gate.bits, FLOATS_ANY) : draw_integer(sampler, gate.bits);
}

void hn_sample(Sampler *sampler, const Batch *batch) {
    for (uint32_t i = 0; i < batch->inputs.count; i++) {
        Ref input = batch->inputs.items[i];
        uint64_t mask = all_ones(gate_at(batch->formula, input).bits);
        for (unsigned lane = 0; lane < LANES; lane++)
            batch->lanes[input][lane] = draw_input(sampler, batch, i, lane) & mask;
    }
    hn_batch_run(batch);
}

// The first lane that is true, or LANES.
static unsigned first_true(const uint64_t *lanes) {
    static const uint64_t none[LANES];
    if (memcmp(lanes, none, sizeof none) == 0)
        return LANES;
    unsigned lane = 0;
    while (!lanes[lane])
        lane++;
    return lane;
}

bool hn_search_samples(const Formula *formula, Ref goal, Floats floats, unsigned batches, uint64_t *inputs) {
    Batch batch = hn_batch(formula, &goal, 1);
    Sampler sampler = {.floats = floats};
    for (unsigned i = 0; i < batches; i++) {
        hn_sample(&sampler, &batch);
        unsigned lane = first_true(batch.lanes[goal]);
        if (lane < LANES) {
            hn_batch_read_inputs(&batch, lane, inputs);
            return true;
        }
    }
    return false;
}

unsigned hn_batch_input_bits(const Batch *batch) {
    unsigned bits = 0;
    for (uint32_t i = 0; i < batch->inputs.count; i++)
        bits += gate_at(batch->formula, batch->inputs.items[i]).bits;
    return bits;
}

double hn_search_all_seconds(const Formula *formula, Ref goal) {
    Batch batch = hn_batch(formula, &goal, 1);
    unsigned bits = hn_batch_input_bits(&batch);
    return bits > MOST_SEARCHED_BITS ? INFINITY : ldexp(hn_batch_nanoseconds(&batch) * 1e-9, (int)bits);
}

// Threads take chunks of the counter's range in turn.
typedef struct Sweep {
    Ref goal;
    uint64_t batch_count;
    Lock lock; // over the rest
    uint64_t next_batch;
    bool found;
    uint64_t *inputs;
} Sweep;

typedef struct Sweeper {
    Sweep *sweep;
    Batch batch;
    Thread thread;
} Sweeper;

void hn_batch_count_from(const Batch *batch, uint64_t start) {
    unsigned shift = 0;
    for (uint32_t i = 0; i < batch->inputs.count; i++) {
        unsigned bits = gate_at(batch->formula, batch->inputs.items[i]).bits;
        uint64_t *lanes = batch->lanes[batch->inputs.items[i]], mask = all_ones(bits);
        for (uint64_t lane = 0; lane < LANES; lane++)
            lanes[lane] = (start + lane) >> shift & mask;
        shift += bits;
    }
    hn_batch_run(batch);
}

// Returns the chunk's first batch, or one past the last if there is nothing more to do.
static uint64_t take_chunk(Sweep *sweep) {
    hn_lock(&sweep->lock);
    uint64_t first = sweep->found ? sweep->batch_count : sweep->next_batch;
    sweep->next_batch += BATCHES_PER_CHUNK;
    hn_unlock(&sweep->lock);
    return first;
}

static void sweep_chunks(void *context) {
    const Sweeper *sweeper = context;
    Sweep *sweep = sweeper->sweep;
    for (uint64_t first; (first = take_chunk(sweep)) < sweep->batch_count;)
        for (uint64_t i = first; i < MIN(first + BATCHES_PER_CHUNK, sweep->batch_count); i++) {
            hn_batch_count_from(&sweeper->batch, i * LANES);
            unsigned lane = first_true(sweeper->batch.lanes[sweep->goal]);
            if (lane == LANES)
                continue;
            hn_lock(&sweep->lock);
            if (!sweep->found)
                hn_batch_read_inputs(&sweeper->batch, lane, sweep->inputs);
            sweep->found = true;
            hn_unlock(&sweep->lock);
            return;
        }
}

bool hn_search_all(const Formula *formula, Ref goal, unsigned threads, uint64_t *inputs) {
    Batch batch = hn_batch(formula, &goal, 1);
    Sweep sweep = {.goal = goal,
                   .lock = LOCK_INIT,
                   .batch_count = (uint64_t)1 << (MAX(hn_batch_input_bits(&batch), LANE_BITS) - LANE_BITS)};
    sweep.inputs = inputs;
    unsigned helper_count = sweep.batch_count > BATCHES_PER_CHUNK ? threads - 1 : 0, started = 0;
    Sweeper *helpers = ARENA_NEW(formula->arena, Sweeper, helper_count);
    for (unsigned i = 0; i < helper_count; i++)
        helpers[i] = (Sweeper){.sweep = &sweep, .batch = hn_batch(formula, &goal, 1)};
    while (started < helper_count &&
           hn_thread_start(&helpers[started].thread, sweep_chunks, &helpers[started]))
        started++;
    sweep_chunks(&(Sweeper){.sweep = &sweep, .batch = batch});
    while (started)
        hn_thread_join(&helpers[--started].thread);
    return sweep.found;
}
