// Names come from the rule, and values from evaluating the claim.
#include "prove/example.h"

#include "prove/search.h"

enum { ERROR_BATCHES = 256 };

static const char *component_name(Arena *arena, const char *name, unsigned count, unsigned index,
                                  uint32_t pixel) {
    Text text = {.arena = arena};
    text_puts(&text, name);
    if (count > 1)
        hn_text_printf(&text, ".%c", count <= 4 ? "xyzw"[index] : 'a' + (int)index);
    if (pixel)
        hn_text_printf(&text, " in pixel %u", pixel);
    return text_string(&text);
}

static void show_binding(Outcome *outcome, Arena *arena, const Claim *claim, const Binding *binding,
                         Fault fault, const uint64_t *values) {
    const Value *value = &binding->value;
    for (unsigned i = 0; i < value->count; i++) {
        Gate gate = gate_at(&claim->formula, value->components[i]);
        bool is_float =
            gate.primitive == PRIM_SOURCE && claim->formula.inputs.items[gate.value].read_as_float;
        Shown shown = {component_name(arena, binding->variable->name, value->count, i, binding->pixel),
                       is_float ? BASE_FLOAT : (BaseType)binding->variable->base, gate.bits,
                       values[value->components[i]],
                       fault == FAULT_DOMAIN && values[value->poison[i]] ? "poison" : NULL};
        VECTOR_PUSH(arena, outcome->inputs, shown);
    }
}

static void show_side(Outcome *outcome, Arena *arena, const Claim *claim, const Value *side, Fault fault,
                      const uint64_t *values) {
    bool is_pattern = side == &claim->pattern;
    for (unsigned i = 0; i < side->count; i++) {
        Shown shown = {component_name(arena, is_pattern ? "pattern" : "replacement", side->count, i, 0),
                       claim->is_float ? BASE_FLOAT : BASE_INT,
                       gate_at(&claim->formula, side->components[i]).bits, values[side->components[i]],
                       values[side->unspecified[i]] ? "unspecified" : NULL};
        if (fault == FAULT_DOMAIN && values[side->poison[i]])
            shown.flaw = "poison";
        if (fault == FAULT_DOMAIN && !is_pattern && values[claim->newly_undefined])
            shown.flaw = "undefined";
        VECTOR_PUSH(arena, outcome->results, shown);
    }
}

static const char *reason_for(const Claim *claim, Fault fault, const uint64_t *values) {
    switch (fault) {
    case FAULT_VALUE:
        return values[claim->differs] ? "the results differ" : "only the replacement is unspecified";
    case FAULT_DOMAIN:
        return values[claim->newly_undefined] ? "in SPIR-V only the replacement is undefined behaviour"
                                              : "in SPIR-V only the replacement is poison";
    case FAULT_CANCELS: return "a term cancels, which needs nnan and ninf";
    default: return NULL;
    }
}

void hn_show_example(Outcome *outcome, Arena *arena, const Claim *claim, Fault fault,
                     const uint64_t *values) {
    outcome->inputs = outcome->results = (ShownList){0};
    outcome->mode = claim->formula.mode;
    outcome->reason = reason_for(claim, fault, values);
    for (uint32_t i = 0; i < claim->bindings.count; i++)
        show_binding(outcome, arena, claim, claim->bindings.items[i], fault, values);
    show_side(outcome, arena, claim, &claim->pattern, fault, values);
    show_side(outcome, arena, claim, &claim->replacement, fault, values);
}

// Neighbouring values are one apart.
static uint64_t rank(uint64_t value, unsigned bits, bool is_float) {
    if (!is_float)
        return value ^ sign_mask(bits);
    return value & sign_mask(bits) ? sign_mask(bits) - (value ^ sign_mask(bits)) : value | sign_mask(bits);
}

// Below 0 if just one is NaN, so that any other error is preferred.
static double distance(uint64_t a, uint64_t b, unsigned bits, bool is_float) {
    if (is_float && (float_is_nan(a, bits) || float_is_nan(b, bits)))
        return float_is_nan(a, bits) == float_is_nan(b, bits) ? 0 : -1;
    a = rank(a, bits, is_float);
    b = rank(b, bits, is_float);
    return (double)(MAX(a, b) - MIN(a, b));
}

double hn_largest_error(const Claim *claim, uint64_t *inputs) {
    const Value *left = &claim->pattern, *right = &claim->replacement;
    Ref roots[2 * MAX_COMPONENTS + 1] = {claim->wrong_value};
    memcpy(&roots[1], left->components, sizeof left->components);
    memcpy(&roots[1 + MAX_COMPONENTS], right->components, sizeof right->components);
    Batch batch = hn_batch(&claim->formula, roots, COUNT_OF(roots));
    Sampler sampler = {.floats = FLOATS_ANY};
    unsigned bits = gate_at(&claim->formula, left->components[0]).bits;
    double largest = 0;
    for (unsigned round = 0; round < ERROR_BATCHES; round++) {
        hn_sample(&sampler, &batch);
        for (unsigned lane = 0; lane < LANES; lane++)
            for (unsigned i = 0; i < left->count && batch.lanes[claim->wrong_value][lane]; i++) {
                uint64_t a = batch.lanes[left->components[i]][lane];
                uint64_t b = batch.lanes[right->components[right->count == 1 ? 0 : i]][lane];
                double error = distance(a, b, bits, claim->is_float);
                if (error > fmax(largest, 0) || (error < 0 && largest == 0)) {
                    largest = error;
                    hn_batch_read_inputs(&batch, lane, inputs);
                }
            }
    }
    return largest < 0 ? INFINITY : largest;
}
