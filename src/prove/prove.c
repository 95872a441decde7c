// A rule is one *case* for each choice of widths and float mode. All cases are sampled before any goes to a
// solver, so that a rule which is wrong only at 64 bits does not wait for proofs at the other widths.
#include "prove/prove.h"

#include "prove/example.h"
#include "prove/reals.h"
#include "prove/search.h"

enum {
    MODE_COUNT = (FOLD_ROUND_TOWARD_ZERO | FOLD_FLUSH_TO_ZERO) + 1,
    MOST_CASES = 1 << 14,
    CANCELLING_BATCHES = 16
};

// Once a rule cannot be proved, the rest of its cases are only given a chance to refute it.
static const double SHORT_SHARE = 0.1;

typedef struct Case {
    uint32_t index;
    unsigned mode;
    bool is_settled;
} Case;

typedef struct Proof {
    const Prover *prover;
    const Rule *rule;
    Arena *arena, scratch; // the second is emptied for each case
    Outcome outcome;
    VECTOR(Case) cases;
    bool is_last_round;
    bool may_apply; // the guards have not been shown never to hold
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
    return hn_relax(f, goal, true, false);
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
    if (!(needs & (NEEDS_REASSOC | NEEDS_CONTRACT | NEEDS_RECIP)))
        return verdict_from(p, decide(p, goal, false, seconds), VERDICT_PROVED, goal, fault);
    Finding exact = decide(p, goal, false, seconds * SHORT_SHARE);
    if (exact == FOUND_IMPOSSIBLE)
        return VERDICT_PROVED;
    if (exact == FOUND_NOTHING && !p->is_last_round)
        return VERDICT_TESTED;

    Formula *f = &p->claim->formula;
    Ref relaxed = both(f, goal, hn_relax(f, goal, needs & NEEDS_CONTRACT, needs & NEEDS_RECIP));
    Verdict if_impossible = relaxed == goal ? VERDICT_PROVED : VERDICT_REAL;
    if (!(needs & NEEDS_REASSOC))
        return verdict_from(p, decide(p, relaxed, false, seconds), if_impossible, goal, fault);
    Verdict verdict = relaxed == NEVER ? VERDICT_REAL : check_over_reals(p, goal, fault, seconds);
    if (verdict == VERDICT_TESTED && decide(p, relaxed, false, seconds) == FOUND_IMPOSSIBLE)
        return if_impossible;
    return verdict;
}

static void measure_error(Proof *p) {
    double error = hn_largest_error(p->claim, p->inputs);
    if (error > p->outcome.error) {
        p->outcome.error = error;
        const uint64_t *values = hn_evaluate(&p->claim->formula, p->claim->end, p->inputs);
        hn_show_example(&p->outcome, p->arena, p->claim, FAULT_NONE, values);
    }
}

static Verdict check_claim(Proof *p, double seconds) {
    const Claim *claim = p->claim;
    Verdict value = VERDICT_APPROX;
    if (!p->rule->approx)
        value = check_goal(p, claim->wrong_value, FAULT_VALUE, seconds);
    else if (!p->is_last_round)
        measure_error(p);
    if (value == VERDICT_REFUTED)
        return value;
    Verdict domain = check_goal(p, claim->wrong_domain, FAULT_DOMAIN, seconds);
    return MAX(value, domain);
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

static void check_case(Proof *p, Case *which, double seconds) {
    uint8_t widths[MAX_WIDTH_CLASSES];
    hn_rule_case(p->rule, which->index, widths);
    hn_arena_reset(&p->scratch);
    p->claim = hn_claim(&p->scratch, p->prover->ops, p->rule, widths, which->mode);
    p->inputs = ARENA_NEW(&p->scratch, uint64_t, p->claim->input_count + 1);
    Finding applies = p->may_apply ? FOUND_INPUTS : decide(p, p->claim->guards, false, seconds);
    p->may_apply |= applies == FOUND_INPUTS || (applies == FOUND_NOTHING && p->is_last_round);
    memset(p->inputs, 0, p->claim->input_count * sizeof *p->inputs);

    Verdict verdict = applies == FOUND_IMPOSSIBLE ? VERDICT_PROVED : check_claim(p, seconds);
    which->is_settled = p->is_last_round || (verdict != VERDICT_TESTED && applies != FOUND_NOTHING);
    if (!which->is_settled || verdict <= p->outcome.verdict)
        return;
    p->outcome.verdict = verdict;
    if (verdict == VERDICT_TESTED)
        p->outcome.reason = describe_case(p);
}

static void check_cases(Proof *p, double seconds) {
    for (uint32_t i = 0; i < p->cases.count && p->outcome.verdict != VERDICT_REFUTED; i++)
        if (!p->cases.items[i].is_settled)
            check_case(p, &p->cases.items[i],
                       p->outcome.verdict == VERDICT_TESTED ? seconds * SHORT_SHARE : seconds);
}

static void run_proof(Failure *failure, void *context) {
    Proof *p = context;
    p->arena->failure = p->scratch.failure = failure;
    if (hn_rule_case_count(p->rule) > MOST_CASES)
        hn_fail(failure, HONE_ERROR_INVALID, "the rule stands for too many widths to prove; fix some with @");
    for (unsigned mode = 0; mode < MODE_COUNT; mode++)
        for (uint32_t i = 0; i < hn_rule_case_count(p->rule) && !(mode & ~p->rule->modes); i++)
            VECTOR_PUSH(p->arena, p->cases, (Case){i, mode, false});
    check_cases(p, 0);
    p->is_last_round = true;
    check_cases(p, p->prover->seconds);
    if (!p->may_apply && p->outcome.verdict != VERDICT_REFUTED)
        hn_fail(failure, HONE_ERROR_INVALID, "the guard can never hold");
}

Outcome hn_prove(const Prover *prover, const Rule *rule, Arena *arena) {
    Proof proof = {prover, rule, .arena = arena};
    hone_message *message = &proof.outcome.message;
    if (hn_try(run_proof, &proof, message) != HONE_OK)
        proof.outcome = (Outcome){VERDICT_ERROR, .message = *message};
    hn_arena_free(&proof.scratch);
    return proof.outcome;
}
