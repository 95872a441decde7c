// The frame of a query: declarations, then one assertion that binds each gate with a `let`, and ends with the
// goal and the facts about unknowns. A 1-bit gate is a Bool in every theory.
#include "prove/smt.h"

#include <inttypes.h>

static void write_power_of_two(Text *text, unsigned exponent) {
    hn_text_printf(text, "%.0f", ldexp(1, (int)exponent));
}

void hn_smt_write(const Encoder *encoder, Text *text, const char *pattern) {
    Gate gate = encoder->gate;
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2) {
        hn_text_append(text, pattern, (size_t)(mark - pattern));
        switch (mark[1]) {
        case 'r': hn_text_printf(text, "g%" PRIu32, encoder->ref); break;
        case 'n': hn_text_printf(text, "%u", gate.bits); break;
        case 'N': hn_text_printf(text, "%u", encoder->first.bits); break;
        case 'm': write_power_of_two(text, gate.bits); break;
        case 'M': write_power_of_two(text, encoder->first.bits); break;
        case 'h': write_power_of_two(text, gate.bits - 1U); break;
        case 'H': write_power_of_two(text, encoder->first.bits - 1U); break;
        case 'R': text_puts(text, gate.rounding == ROUND_TOWARD_ZERO ? "RTZ" : "RNE"); break;
        default: hn_text_printf(text, "g%" PRIu32, gate.operands[mark[1] - 'a']); break;
        }
    }
    text_puts(text, pattern);
}

static void declare(Encoder *e, char prefix, uint64_t number) {
    Gate gate = e->gate;
    hn_text_printf(&e->term, "%c%" PRIu64, prefix, number);
    hn_text_printf(&e->declarations, "(declare-const %c%" PRIu64 " ", prefix, number);
    if (gate.bits == 1) {
        text_puts(&e->declarations, "Bool)\n");
    } else if (e->theory == THEORY_INTEGERS) {
        text_puts(&e->declarations, "Int)\n");
        hn_smt_write(e, &e->facts, " (<= 0 $r) (< $r $m)");
    } else if (gate.is_float) {
        hn_smt_write(e, &e->declarations, e->theory == THEORY_REALS ? "Real)\n" : "Float$n)\n");
    } else {
        hn_smt_write(e, &e->declarations, "(_ BitVec $n))\n");
    }
}

void hn_smt_leave_open(Encoder *encoder) {
    declare(encoder, 'u', encoder->ref);
}

// What reads the same in every theory, or NULL.
static const char *common_pattern(Gate gate) {
    if (gate.primitive == PRIM_SELECT)
        return "(ite $a $b $c)";
    if (gate.primitive == PRIM_EQ)
        return "(= $a $b)";
    switch (gate.bits == 1 ? gate.primitive : PRIM_COUNT) {
    case PRIM_CONSTANT: return gate.value ? "true" : "false";
    case PRIM_AND: return "(and $a $b)";
    case PRIM_OR: return "(or $a $b)";
    case PRIM_XOR: return "(xor $a $b)";
    case PRIM_NOT: return "(not $a)";
    default: return NULL;
    }
}

static bool write_gate(Encoder *e) {
    const char *pattern = common_pattern(e->gate);
    if (e->theory == THEORY_INTEGERS && e->gate.is_float)
        return false;
    if (e->gate.primitive == PRIM_SOURCE)
        declare(e, 'v', e->gate.value);
    else if (e->theory == THEORY_REALS && (e->gate.is_float || e->first.is_float))
        return hn_smt_reals(e);
    else if (pattern)
        hn_smt_write(e, &e->term, pattern);
    else
        return e->theory == THEORY_INTEGERS ? hn_smt_integers(e) : hn_smt_bits(e);
    return true;
}

typedef struct Survey {
    bool floats, logarithms;
} Survey;

static Survey survey(const Formula *formula, const Words *order) {
    Survey found = {0};
    for (uint32_t i = 0; i < order->count; i++) {
        Gate gate = gate_at(formula, order->items[i]);
        found.floats |= gate.is_float;
        found.logarithms |= gate.primitive >= PRIM_LIBM1 &&
                            (gate.value == LIBM_POW || (gate.value >= LIBM_EXP && gate.value <= LIBM_LOG2));
    }
    return found;
}

const char *hn_smt_query(const Formula *formula, Ref goal, Theory theory, Words *asked) {
    Arena *arena = formula->arena;
    Words order = hn_gates_under(formula, &goal, 1);
    Survey found = survey(formula, &order);
    Encoder e = {formula,          theory,           {.arena = arena},
                 {.arena = arena}, {.arena = arena}, .uses_logarithms = found.logarithms};
    *asked = (Words){0};
    for (uint32_t i = 0; i < order.count; i++) {
        e.ref = order.items[i];
        e.gate = gate_at(formula, e.ref);
        e.first = gate_at(formula, e.gate.operands[0]);
        hn_smt_write(&e, &e.term, "(let (($r ");
        if (!write_gate(&e))
            return NULL;
        text_puts(&e.term, "))\n");
        if (e.gate.primitive == PRIM_SOURCE && !e.gate.is_float && theory != THEORY_REALS)
            VECTOR_PUSH(arena, *asked, e.ref);
    }

    Text query = {.arena = arena};
    const char *logic = theory != THEORY_BITS ? "ALL" : found.floats ? "QF_BVFP" : "QF_BV";
    hn_text_printf(&query, "(set-option :produce-models true)\n(set-logic %s)\n", logic);
    if (theory == THEORY_REALS && found.logarithms)
        text_puts(
            &query,
            "(declare-fun lg (Real) Real)\n(declare-const lg_e Real)\n(assert (< 1.4426 lg_e 1.4427))\n");
    hn_text_printf(&query, "%s(assert\n%s(and true g%" PRIu32 "%s)", text_string(&e.declarations),
                   text_string(&e.term), goal, text_string(&e.facts));
    for (uint32_t i = 0; i < order.count; i++)
        text_puts(&query, ")");
    text_puts(&query, ")\n(check-sat)\n");
    for (uint32_t i = 0; i < asked->count; i++)
        hn_text_printf(&query, "%sv%" PRIu64 "%s", i ? " " : "(get-value (",
                       gate_at(formula, asked->items[i]).value, i + 1 == asked->count ? "))\n" : "");
    return text_string(&query);
}
