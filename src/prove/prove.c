// A rule is one *case* for each choice of widths and float modes. All cases are sampled before any goes to a
// solver, so that a rule which is wrong only at 64 bits does not wait for proofs at the other widths.
//
// A shader sets the mode of each float width apart, so a rule that rounds at two widths has 16 cases of
// modes.
#include "prove/prove.h"

#include "prove/bound.h"
#include "prove/example.h"
#include "prove/properties.h"
#include "prove/reals.h"
#include "prove/search.h"

enum {
    MOST_CASES = 1 << 14,
    CANCELLING_BATCHES = 16,
    NEEDS_REARRANGING = NEEDS_REASSOC | NEEDS_CONTRACT | NEEDS_RECIP
};

// Once a rule cannot be proved, the rest of its cases are only given a chance to refute it.
static const double SHORT_SHARE = 0.1;

typedef struct Case {
    uint32_t index;
    FloatModes modes;
    Digest digest; // of all that it claims
    bool is_settled;
} Case;

typedef struct Proof {
    const Prover *prover;
    const Rule *rule;
    Arena *arena, scratch; // the second is emptied for each case
    Outcome outcome;
    VECTOR(Case) cases;
    bool is_last_round;
    bool may_apply;        // the guards have not been shown never to hold
    bool met_range;        // some input was in the range of the error bound
    unsigned op, property; // for hn_prove_property
    Claim *claim;
    uint64_t *inputs;
} Proof;

static Finding decide(Proof *p, Ref goal, bool over_reals, double seconds) {
    Question question = {.formula = &p->claim->formula,
                         .goal = goal,
                         .over_reals = over_reals,
                         .seconds = seconds,
                         .inputs = p->inputs,
                         .input_count = p->claim->input_count};
    Finding finding = hn_decide(&p->prover->tools, &question);
    if (question.solver_error)
        p->outcome.solver_error =
            hn_arena_string(p->arena, question.solver_error, strlen(question.solver_error));
    return finding;
}

// The inputs make `goal` true by the formula, but only the folder's word refutes a rule.
static Verdict refute(Proof *p, Ref goal, Fault fault) {
    const uint64_t *values = hn_evaluate(&p->claim->formula, p->claim->end, p->inputs);
    if (!values[goal] || !hn_claim_agrees_with_folder(p->claim, values))
        return VERDICT_TESTED;
    hn_show_example(&p->outcome, p->arena, p->claim, fault, values);
    return VERDICT_REFUTED;
}

static Verdict verdict_from(Proof *p, Finding finding, Verdict if_impossible, Ref goal, Fault fault) {
    if (finding == FOUND_NOTHING)
        return VERDICT_TESTED;
    return finding == FOUND_IMPOSSIBLE ? if_impossible : refute(p, goal, fault);
}

// Where the pattern has a real value, the replacement must have the same one.
static Ref goal_over_reals(Claim *claim, Ref goal, Fault fault) {
    Formula *f = &claim->formula;
    if (fault == FAULT_VALUE) {
        Ref lacks = hn_not_real(f, claim->replacement.components, claim->replacement.count);
        goal = either(f, goal, both(f, claim->applies, lacks));
    }
    goal = but_not(f, goal, hn_not_real(f, claim->pattern.components, claim->pattern.count));
    return hn_relax(f, goal, (Relaxation){.contract = true});
}

// Whether an identity would hold only because it never applies to real numbers: its pattern divides by zero,
// say, or its guard asks for a NaN.
static bool is_never_real(Proof *p) {
    Ref is_real = goal_over_reals(p->claim, p->claim->applies, FAULT_NONE);
    return !hn_search_reals(&p->claim->formula, is_real, is_real, p->inputs) &&
           decide(p, is_real, true, p->prover->seconds) == FOUND_IMPOSSIBLE;
}

static Verdict check_over_reals(Proof *p, Ref goal, Fault fault, double seconds) {
    Claim *claim = p->claim;
    Formula *f = &claim->formula;
    Ref real_goal = goal_over_reals(claim, goal, fault);
    if (fault == FAULT_VALUE &&
        hn_search_samples(f, claim->cancels, FLOATS_PLAIN_OR_ENDLESS, CANCELLING_BATCHES, p->inputs))
        return refute(p, claim->cancels, FAULT_CANCELS);
    if (hn_search_reals(f, goal, real_goal, p->inputs))
        return refute(p, goal, fault);
    if (decide(p, real_goal, true, seconds) != FOUND_IMPOSSIBLE)
        return VERDICT_TESTED;
    return is_never_real(p) ? verdict_from(p, decide(p, goal, false, seconds), VERDICT_PROVED, goal, fault)
                            : VERDICT_REAL;
}

// A rule that may rearrange is still `proved` if it happens to be exact.
static Verdict check_goal(Proof *p, Ref goal, Fault fault, double seconds) {
    unsigned needs = p->rule->needs;
    if (!(needs & NEEDS_REARRANGING))
        return verdict_from(p, decide(p, goal, false, seconds), VERDICT_PROVED, goal, fault);
    Finding exact = decide(p, goal, false, seconds * SHORT_SHARE);
    if (exact == FOUND_IMPOSSIBLE)
        return VERDICT_PROVED;
    if (exact == FOUND_NOTHING && !p->is_last_round)
        return VERDICT_TESTED;

    Formula *f = &p->claim->formula;
    Relaxation relaxation = {needs & NEEDS_CONTRACT, needs & NEEDS_RECIP, p->claim->modes.flush_to_zero};
    Ref relaxed = both(f, goal, hn_relax(f, goal, relaxation));
    Verdict if_impossible = relaxed == goal ? VERDICT_PROVED : VERDICT_REAL;
    if (!(needs & NEEDS_REASSOC))
        return verdict_from(p, decide(p, relaxed, false, seconds), if_impossible, goal, fault);
    Verdict verdict = relaxed == NEVER ? VERDICT_REAL : check_over_reals(p, goal, fault, seconds);
    if (verdict == VERDICT_TESTED && decide(p, relaxed, false, seconds) == FOUND_IMPOSSIBLE)
        return if_impossible;
    return verdict;
}

static Verdict check_error(Proof *p) {
    const ErrorBound *bound = &p->rule->bound;
    ErrorSurvey survey =
        hn_survey_error(p->claim, MAX(bound->measure, MEASURE_ULP), bound->measure, p->inputs);
    p->met_range |= survey.met_range;
    p->outcome.was_sampled |= !survey.tried_all;
    if (survey.largest <= p->outcome.error)
        return VERDICT_APPROX;
    p->outcome.error = survey.largest;
    if (bound->measure && survey.largest > bound->limit)
        return refute(p, p->claim->wrong_value, FAULT_BOUND);
    const uint64_t *values = hn_evaluate(&p->claim->formula, p->claim->end, p->inputs);
    hn_show_example(&p->outcome, p->arena, p->claim, FAULT_NONE, values);
    return VERDICT_APPROX;
}

static Verdict check_claim(Proof *p, double seconds) {
    const Claim *claim = p->claim;
    Verdict value = VERDICT_APPROX;
    if (!p->rule->approx)
        value = check_goal(p, claim->wrong_value, FAULT_VALUE, seconds);
    else if (!p->is_last_round)
        value = check_error(p);
    if (value == VERDICT_REFUTED)
        return value;
    Verdict domain = check_goal(p, claim->wrong_domain, FAULT_DOMAIN, seconds);
    if (domain == VERDICT_REFUTED)
        return domain;
    Finding improper = decide(p, claim->wrong_boolean, false, seconds);
    Verdict boolean = verdict_from(p, improper, VERDICT_PROVED, claim->wrong_boolean, FAULT_BOOLEAN);
    return MAX(MAX(value, domain), boolean);
}

static const char *describe_case(const Proof *p) {
    const Claim *claim = p->claim;
    Text text = {.arena = p->arena};
    text_puts(&text, "not settled for");
    for (uint32_t i = 0; i < claim->bindings.count; i++) {
        const Binding *binding = claim->bindings.items[i];
        hn_text_printf(&text, " %s@%u,", binding->variable->name,
                       gate_at(&claim->formula, binding->value.components[0]).bits);
    }
    hn_text_printf(&text, " result@%u", gate_at(&claim->formula, claim->pattern.components[0]).bits);
    return text_string(&text);
}

// Modes often make no difference to a claim. The cases of one choice of widths are together, but for the one
// in the default mode, whose place is the choice's index.
static bool repeats_a_case(Proof *p, Case *which) {
    Claim *claim = p->claim;
    Ref parts[] = {claim->wrong_domain, claim->wrong_boolean, claim->guards, claim->in_range};
    Ref all = claim->wrong_value;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        all = hn_gate_verbatim(&claim->formula, (Gate){PRIM_AND, 1, .operands = {all, parts[i]}});
    which->digest = gate_at(&claim->formula, all).digest;
    const Case *plain = &p->cases.items[which->index];
    if (which == plain || (p->rule->needs & NEEDS_REARRANGING))
        return false;
    for (const Case *other = which - 1; other > plain && other->index == which->index; other--)
        if (memcmp(&other->digest, &which->digest, sizeof(Digest)) == 0)
            return true;
    return memcmp(&plain->digest, &which->digest, sizeof(Digest)) == 0;
}

static void check_case(Proof *p, Case *which, double seconds) {
    uint8_t widths[MAX_WIDTH_CLASSES];
    hn_rule_case(p->rule, which->index, widths);
    hn_arena_reset(&p->scratch);
    p->claim = hn_claim(&p->scratch, p->prover->ops, p->rule, widths, which->modes);
    if (!p->is_last_round && repeats_a_case(p, which)) {
        which->is_settled = true;
        return;
    }
    p->inputs = ARENA_NEW(&p->scratch, uint64_t, p->claim->input_count + 1);
    Finding applies = p->may_apply ? FOUND_INPUTS : decide(p, p->claim->guards, false, seconds);
    p->may_apply |= applies == FOUND_INPUTS || (applies == FOUND_NOTHING && p->is_last_round);
    memset(p->inputs, 0, p->claim->input_count * sizeof *p->inputs);

    Verdict verdict = applies == FOUND_IMPOSSIBLE ? VERDICT_PROVED : check_claim(p, seconds);
    which->is_settled = p->is_last_round || (verdict != VERDICT_TESTED && applies != FOUND_NOTHING);
    if (!which->is_settled || verdict <= p->outcome.verdict)
        return;
    p->outcome.verdict = verdict;
    if (verdict == VERDICT_TESTED) {
        p->outcome.reason = describe_case(p);
        p->outcome.modes = which->modes;
    }
}

static void check_cases(Proof *p, double seconds) {
    for (uint32_t i = 0; i < p->cases.count && p->outcome.verdict != VERDICT_REFUTED; i++)
        if (!p->cases.items[i].is_settled)
            check_case(p, &p->cases.items[i],
                       p->outcome.verdict == VERDICT_TESTED ? seconds * SHORT_SHARE : seconds);
}

// The widths whose modes the term's opcodes follow.
static unsigned rounded_widths(const Term *term, const uint8_t *widths) {
    unsigned found = term->kind == TERM_OP && term->base == BASE_FLOAT ? widths[term->width] : 0;
    for (unsigned i = 0; i < term->operand_count; i++)
        found |= rounded_widths(term->operands[i], widths);
    return found;
}

static void add_other_modes(Proof *p, uint32_t index) {
    const Rule *rule = p->rule;
    uint8_t widths[MAX_WIDTH_CLASSES];
    hn_rule_case(rule, index, widths);
    unsigned rounded = rounded_widths(rule->pattern, widths) | rounded_widths(rule->replacement, widths);
    for (uint32_t i = 0; i < rule->guard_count; i++)
        rounded |= rounded_widths(rule->guards[i], widths);
    unsigned may_truncate = hn_rule_modes(rule) & FOLD_ROUND_TOWARD_ZERO ? rounded : 0;
    unsigned may_flush = hn_rule_modes(rule) & FOLD_FLUSH_TO_ZERO ? rounded : 0;
    // The widths are multiples of 16, so these loops pass every set of them.
    for (unsigned ftz = 0; ftz <= may_flush; ftz += 16)
        for (unsigned rtz = 0; rtz <= may_truncate; rtz += 16)
            if ((rtz | ftz) && !(rtz & ~may_truncate) && !(ftz & ~may_flush))
                VECTOR_PUSH(p->arena, p->cases, (Case){index, .modes = {(uint8_t)rtz, (uint8_t)ftz}});
}

static void prove_rule(Proof *p) {
    Failure *failure = p->arena->failure;
    uint32_t count = hn_rule_case_count(p->rule);
    if (count > MOST_CASES)
        hn_fail(failure, HONE_ERROR_INVALID, "the rule stands for too many widths to prove; fix some with @");
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(p->arena, p->cases, (Case){.index = i});
    for (uint32_t i = 0; i < count && hn_rule_modes(p->rule); i++)
        add_other_modes(p, i);
    check_cases(p, 0);
    p->is_last_round = true;
    check_cases(p, p->prover->seconds);
    if (p->outcome.verdict == VERDICT_REFUTED)
        return;
    if (!p->may_apply)
        hn_fail(failure, HONE_ERROR_INVALID, "the guard can never hold");
    if (p->rule->bound.measure && !p->met_range)
        hn_fail(failure, HONE_ERROR_INVALID, "no input was found in the range of the error bound");
    if (p->outcome.verdict == VERDICT_TESTED && p->outcome.solver_error)
        hn_fail(failure, HONE_ERROR_INVALID, "a solver failed: %s", p->outcome.solver_error);
}

static void prove_property(Proof *p) {
    const OpSet *ops = p->prover->ops;
    const OpInfo *op = &ops->table.ops[p->op];
    if (p->property & (OP_COMMUTATIVE | OP_ASSOCIATIVE)) {
        p->rule = hn_rule_of_property(p->arena, ops, p->op, p->property);
        if (p->rule)
            prove_rule(p);
    } else {
        for (int bits = -1; (bits = op_next_width(op, bits)) >= 0;) {
            const Meaning *meaning = hn_op_meaning(ops, &p->scratch, p->op, (unsigned)bits);
            if (!(p->property == OP_SELECTION ? hn_selects : hn_only_moves)(op, meaning))
                p->outcome.verdict = VERDICT_REFUTED;
        }
    }
    const OpPropertyName *property = hn_op_property_names;
    while (property->flag != p->property)
        property++;
    Text reason = {.arena = p->arena};
    hn_text_printf(&reason, "%s is declared `%s`, but that is %s", op->name, property->name,
                   p->outcome.verdict == VERDICT_REFUTED ? "false" : "not settled");
    p->outcome.reason = p->outcome.verdict >= VERDICT_TESTED ? text_string(&reason) : NULL;
}

static void run_proof(Failure *failure, void *context) {
    Proof *p = context;
    p->arena->failure = p->scratch.failure = failure;
    if (p->rule)
        prove_rule(p);
    else
        prove_property(p);
}

static Outcome outcome_of(Proof proof) {
    hone_message *message = &proof.outcome.message;
    if (hn_try(run_proof, &proof, message) != HONE_OK)
        proof.outcome =
            (Outcome){VERDICT_ERROR, .solver_error = proof.outcome.solver_error, .message = *message};
    hn_arena_free(&proof.scratch);
    return proof.outcome;
}

Outcome hn_prove_property(const Prover *prover, unsigned op, unsigned property, Arena *arena) {
    return outcome_of((Proof){prover, .arena = arena, .op = op, .property = property});
}

// A rule is no better than the properties of its opcodes. The built-in opcodes' are proved with the built-in
// rules. `is_seen` is by opcode.
static void rely_on_opcodes(const Prover *prover, const Term *term, bool *is_seen, Arena *arena,
                            Outcome *outcome) {
    for (unsigned i = 0; i < term->operand_count; i++)
        rely_on_opcodes(prover, term->operands[i], is_seen, arena, outcome);
    if (term->kind != TERM_OP || term->index < hn_builtin_ops.count || is_seen[term->index])
        return;
    is_seen[term->index] = true;
    for (const OpPropertyName *property = hn_op_property_names; property->flag; property++) {
        if (!(property->flag & PROPERTIES_RELIED_ON & prover->ops->table.ops[term->index].properties))
            continue;
        Outcome relied = hn_prove_property(prover, term->index, property->flag, arena);
        const char *solver_error = outcome->solver_error ? outcome->solver_error : relied.solver_error;
        if (relied.verdict > outcome->verdict)
            *outcome = relied;
        outcome->solver_error = solver_error;
    }
}

Outcome hn_prove(const Prover *prover, const Rule *rule, Arena *arena) {
    bool is_seen[MAX_OPS] = {0};
    Outcome outcome = outcome_of((Proof){prover, rule, .arena = arena});
    rely_on_opcodes(prover, rule->pattern, is_seen, arena, &outcome);
    rely_on_opcodes(prover, rule->replacement, is_seen, arena, &outcome);
    return outcome;
}
