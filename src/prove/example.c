// Names come from the rule, and values from evaluating the claim.
#include "prove/example.h"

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
    case FAULT_BOOLEAN: return "the replacement reads a boolean that is neither 0 nor all ones";
    case FAULT_BOUND: return "the error is past its bound";
    default: return NULL;
    }
}

void hn_show_example(Outcome *outcome, Arena *arena, const Claim *claim, Fault fault,
                     const uint64_t *values) {
    outcome->inputs = outcome->results = (ShownList){0};
    outcome->modes = claim->modes;
    outcome->reason = reason_for(claim, fault, values);
    for (uint32_t i = 0; i < claim->bindings.count; i++)
        show_binding(outcome, arena, claim, claim->bindings.items[i], fault, values);
    show_side(outcome, arena, claim, &claim->pattern, fault, values);
    show_side(outcome, arena, claim, &claim->replacement, fault, values);
}
