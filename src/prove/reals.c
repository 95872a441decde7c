// Over the reals a gate is the same, but may lack a value. A counterexample is evaluated in double precision,
// and counts only if no comparison or rounding to an integer was close enough for an error to tip it.
#include "prove/reals.h"

#include <fenv.h>

#include "prove/search.h"

enum { SEARCHED_BATCHES = 4 };

// One of the steps that `whole` is split into, rounded as that is.
static Ref step_of(Formula *f, Gate whole, Primitive primitive, Ref a, Ref b) {
    return hn_gate(f, (Gate){primitive, whole.bits, true, whole.rounding, .operands = {a, b}});
}

static Ref first_step(Formula *f, const Relaxation *relaxation, Gate whole, Primitive primitive, Ref a,
                      Ref b) {
    Ref step = step_of(f, whole, primitive, a, b);
    return whole.bits & relaxation->flushed_widths ? unary(f, PRIM_FLUSH, step) : step;
}

static Ref relax(Formula *f, Ref old, Gate gate, void *context) {
    (void)old;
    const Relaxation *relaxation = context;
    Ref a = gate.operands[0], b = gate.operands[1];
    if (gate.primitive == PRIM_FMA && relaxation->contract)
        return step_of(f, gate, PRIM_FADD, first_step(f, relaxation, gate, PRIM_FMUL, a, b),
                       gate.operands[2]);
    if (gate.primitive == PRIM_FDIV && relaxation->recip && a != float_like(f, a, 1))
        return step_of(f, gate, PRIM_FMUL, a,
                       first_step(f, relaxation, gate, PRIM_FDIV, float_like(f, a, 1), b));
    return hn_gate(f, gate);
}

Ref hn_relax(Formula *formula, Ref goal, Relaxation relaxation) {
    return hn_rebuild(formula, goal, relax, &relaxation);
}

static Ref outside_the_reals(Formula *f, Gate gate) {
    Ref a = gate.operands[0], b = gate.operands[1];
    if (gate.primitive == PRIM_FDIV)
        return float_equals(f, b, 0);
    if (gate.primitive == PRIM_FSQRT)
        return is_negative(f, a);
    if (gate.primitive < PRIM_LIBM1)
        return NEVER;
    if (gate.value == LIBM_LOG || gate.value == LIBM_LOG2 || gate.value == LIBM_RSQRT)
        return binary(f, PRIM_FLE, a, float_like(f, a, 0));
    if (gate.value != LIBM_POW)
        return NEVER;
    Ref is_fraction = binary(f, PRIM_FLT, unary(f, PRIM_FLOOR, b), b);
    return either(f, both(f, is_negative(f, a), is_fraction),
                  both(f, float_equals(f, a, 0), is_negative(f, b)));
}

Ref hn_not_real(Formula *formula, const Ref *roots, uint32_t count) {
    Words order = hn_gates_under(formula, roots, count);
    Ref *lacks = ARENA_NEW(formula->arena, Ref, formula->gates.count), any = NEVER;
    for (uint32_t i = 0; i < order.count; i++) {
        Gate gate = gate_at(formula, order.items[i]);
        const Ref *from = gate.operands;
        Ref inherited = gate.primitive == PRIM_SELECT
                            ? choose(formula, from[0], lacks[from[1]], lacks[from[2]])
                            : either(formula, lacks[from[1]], lacks[from[2]]);
        inherited = either(formula, inherited, lacks[from[0]]);
        lacks[order.items[i]] = either(formula, inherited, outside_the_reals(formula, gate));
    }
    for (uint32_t i = 0; i < count; i++)
        any = either(formula, any, lacks[roots[i]]);
    return any;
}

// A gate's value with every float a double, and whether rounding has touched it.
typedef struct Estimate {
    uint64_t value;
    bool rounded;
} Estimate;

static bool too_close(double a, double b) {
    return fabs(a - b) < 1e-6 * (1 + fmin(fabs(a), fabs(b)));
}

// Whether rounding may have tipped a gate that is not continuous.
static bool in_doubt(const Formula *f, Gate gate, const Estimate *estimates) {
    Estimate a = estimates[gate.operands[0]], b = estimates[gate.operands[1]];
    if (!gate_at(f, gate.operands[0]).is_float || !(a.rounded || b.rounded))
        return false;
    double x = hn_float_value(a.value, 64), y = hn_gate_arity(gate) > 1 ? hn_float_value(b.value, 64) : 0;
    if (is_comparison(gate.primitive))
        return gate.operands[0] != gate.operands[1] && too_close(x, y);
    bool steps = !gate.is_float || (gate.primitive >= PRIM_FLOOR && gate.primitive <= PRIM_ROUND_EVEN);
    return steps && too_close(2 * x, rint(2 * x));
}

static Estimate estimate(const Formula *f, Gate gate, const Estimate *estimates, const uint64_t *inputs) {
    Gate first = gate_at(f, gate.operands[0]);
    Estimate a = estimates[gate.operands[0]], b = estimates[gate.operands[1]],
             c = estimates[gate.operands[2]];
    if (gate.primitive == PRIM_SELECT)
        return a.value ? b : c;
    if (gate.primitive == PRIM_F_TO_F || gate.primitive == PRIM_FLUSH)
        return a;
    if (gate.primitive == PRIM_BITCAST && !gate.is_float)
        return (Estimate){hn_float_from_double(hn_float_value(a.value, 64) + 0.0, gate.bits, false), false};
    if (hn_gate_arity(gate) == 0 || gate.primitive == PRIM_BITCAST) {
        uint64_t bits = gate.primitive == PRIM_CONSTANT ? gate.value
                        : gate.primitive == PRIM_SOURCE ? inputs[gate.value]
                                                        : a.value;
        return (Estimate){gate.is_float ? bits_of_double(hn_float_value(bits, gate.bits)) : bits, false};
    }
    Node node = {gate.primitive, gate.is_float ? 64 : gate.bits, gate.is_float, ROUND_NEAREST,
                 .value = gate.value};
    if (gate.primitive == PRIM_EQ && first.is_float)
        node.primitive = PRIM_FEQ;
    if (gate.primitive == PRIM_SIGN_BIT) {
        node.primitive = PRIM_FLT;
        b.value = 0;
    }
    feclearexcept(FE_INEXACT);
    uint64_t value = hn_node_apply(&node, first.is_float ? 64 : first.bits, 0, a.value, b.value, c.value);
    bool rounded = a.rounded || b.rounded || c.rounded || gate.primitive >= PRIM_LIBM1 ||
                   fetestexcept(FE_INEXACT) || (!first.is_float && fabs(hn_float_value(value, 64)) >= 0x1p53);
    bool is_whole = gate.primitive >= PRIM_FLOOR && gate.primitive <= PRIM_ROUND_EVEN;
    return (Estimate){value, rounded && gate.is_float && !is_whole};
}

static bool surely_true(const Formula *f, const Words *order, Estimate *estimates, const uint64_t *inputs) {
    for (uint32_t i = 0; i < order->count; i++) {
        Gate gate = gate_at(f, order->items[i]);
        if (in_doubt(f, gate, estimates))
            return false;
        estimates[order->items[i]] = estimate(f, gate, estimates, inputs);
    }
    return estimates[VECTOR_LAST(*order)].value;
}

bool hn_search_reals(const Formula *formula, Ref goal, Ref real_goal, uint64_t *inputs) {
    Batch batch = hn_batch(formula, (Ref[]){goal, real_goal}, 2);
    Words order = hn_gates_under(formula, &real_goal, 1);
    Estimate *estimates = ARENA_NEW(formula->arena, Estimate, real_goal + 1);
    Sampler sampler = {.floats = FLOATS_PLAIN};
    for (unsigned i = 0; i < SEARCHED_BATCHES; i++) {
        hn_sample(&sampler, &batch);
        for (unsigned lane = 0; lane < LANES; lane++) {
            if (!batch.lanes[goal][lane])
                continue;
            hn_batch_read_inputs(&batch, lane, inputs);
            if (surely_true(formula, &order, estimates, inputs))
                return true;
        }
    }
    return false;
}
