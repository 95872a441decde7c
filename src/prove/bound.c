// Measuring an approximate rule against its bound. See prove/bound.h.
#include "prove/bound.h"

#include "prove/search.h"

// A rule has up to 15 cases in other modes for each in the default one.
enum { ERROR_BATCHES = 256, OTHER_MODE_BATCHES = 16 };

// Neighbouring values are one apart. Where subnormals are flushed, the least normal value is next to zero.
static uint64_t rank(const Claim *claim, uint64_t value, unsigned bits) {
    if (!claim->is_float)
        return value ^ sign_mask(bits);
    uint64_t size = value & ~sign_mask(bits);
    if (bits & claim->modes.flush_to_zero)
        size -= MIN(size, all_ones(float_fraction_bits(bits)));
    return value & sign_mask(bits) ? sign_mask(bits) - size : sign_mask(bits) + size;
}

// NaN if just one of them is.
static double distance(const Claim *claim, uint64_t exact, uint64_t near, unsigned bits, Measure measure) {
    if (claim->is_float && (float_is_nan(exact, bits) || float_is_nan(near, bits)))
        return float_is_nan(exact, bits) == float_is_nan(near, bits) ? 0 : NAN;
    uint64_t a = rank(claim, exact, bits), b = rank(claim, near, bits);
    if (measure == MEASURE_ULP || a == b)
        return (double)(MAX(a, b) - MIN(a, b));
    double x = hn_float_value(exact, bits), gap = fabs(x - hn_float_value(near, bits));
    return measure == MEASURE_RELATIVE && isfinite(gap) ? gap / fabs(x) : gap;
}

typedef struct Surveyor {
    const Claim *claim;
    Measure measure;
    double weight_of_nan;
    Batch batch;
    ErrorSurvey found;
} Surveyor;

static void survey_lane(Surveyor *s, unsigned lane, uint64_t *inputs) {
    const Value *left = &s->claim->pattern, *right = &s->claim->replacement;
    uint64_t *const *lanes = s->batch.lanes;
    unsigned bits = gate_at(&s->claim->formula, left->components[0]).bits;
    s->found.met_range = true;
    for (unsigned i = 0; i < left->count && lanes[s->claim->wrong_value][lane]; i++) {
        unsigned j = right->count == 1 ? 0 : i;
        double error = distance(s->claim, lanes[left->components[i]][lane], lanes[right->components[j]][lane],
                                bits, s->measure);
        error = isnan(error) || lanes[right->unspecified[j]][lane] ? s->weight_of_nan : error;
        if (error > s->found.largest && !lanes[left->unspecified[i]][lane]) {
            s->found.largest = error;
            hn_batch_read_inputs(&s->batch, lane, inputs);
        }
    }
}

ErrorSurvey hn_survey_error(const Claim *claim, Measure measure, bool is_bounded, uint64_t *inputs) {
    static const double least_weight = 0.5; // less than an ulp
    const Value *left = &claim->pattern, *right = &claim->replacement;
    Ref roots[2 + 4 * MAX_COMPONENTS] = {claim->wrong_value, claim->in_range};
    const Ref *lists[] = {left->components, left->unspecified, right->components, right->unspecified};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        memcpy(&roots[2 + i * MAX_COMPONENTS], lists[i], sizeof left->components);
    Surveyor s = {claim, measure, is_bounded ? INFINITY : least_weight,
                  .batch = hn_batch(&claim->formula, roots, COUNT_OF(roots))};
    s.found.tried_all = ldexp(1, (int)hn_batch_input_bits(&s.batch)) <= ERROR_BATCHES * LANES;
    Sampler sampler = {0};
    bool is_default = !(claim->modes.round_to_zero | claim->modes.flush_to_zero);
    unsigned batches = is_default || s.found.tried_all ? ERROR_BATCHES : OTHER_MODE_BATCHES;
    for (unsigned round = 0; round < batches; round++) {
        // Edge values soon leave the range of a bound over many inputs.
        sampler.floats = is_bounded && round % 2 ? FLOATS_MODERATE : FLOATS_ANY;
        if (s.found.tried_all)
            hn_batch_count_from(&s.batch, (uint64_t)round * LANES);
        else
            hn_sample(&sampler, &s.batch);
        for (unsigned lane = 0; lane < LANES; lane++)
            if (s.batch.lanes[claim->in_range][lane])
                survey_lane(&s, lane, inputs);
    }
    if (!is_bounded && s.found.largest == least_weight)
        s.found.largest = INFINITY;
    return s.found;
}
