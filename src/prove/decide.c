// Samples come first, since they refute most wrong rules at once. Small decision diagrams settle most right
// ones about integers. Then the goal is put to the solvers in
// several forms, since each is quick on some goals and hopeless on others: briefly at first, and then for the
// rest of the time. Between the two rounds come the means that cost more than a brief query: decision
// diagrams, merging the gates that are equal, trying every input, and splitting a shift into cases.
#include "prove/decide.h"

#include "prove/abstract.h"
#include "prove/circuit.h"
#include "prove/merge.h"
#include "prove/search.h"
#include "prove/smt.h"
#include "prove/split.h"

enum { FIRST_BATCHES = 8, LATER_BATCHES = 256 };

// Steps of decision diagrams: about the time to start a solver, their share of each second of the limit, and
// how many fit in memory.
enum { FEW_STEPS = 60000, STEPS_PER_SECOND = 150000, MOST_STEPS = 30000000 };

static const double INSTANT_SECONDS = 0.01; // about what it takes to start a solver
static const double BRIEF_SECONDS = 0.25;
static const double SEARCH_ALLOWANCE = 2; // a search is sure to end, so it may take this many time limits

typedef struct Attempt {
    const char *query;
    Words asked;
    Solver solver;
    bool is_spent; // more time would not help
} Attempt;

typedef VECTOR(Attempt) Attempts;

typedef struct Decider {
    const Tools *tools;
    Question *question;
    double seconds_left;
} Decider;

static bool goal_holds(const Question *q) {
    Batch batch = hn_batch(q->formula, &q->goal, 1);
    for (uint32_t i = 0; i < batch.inputs.count; i++) {
        Gate input = gate_at(q->formula, batch.inputs.items[i]);
        batch.lanes[batch.inputs.items[i]][0] = q->inputs[input.value] &= all_ones(input.bits);
    }
    hn_batch_run(&batch);
    return batch.lanes[q->goal][0];
}

static bool read_model(const Question *q, const Attempt *attempt, const char *reply) {
    for (uint32_t i = 0; i < attempt->asked.count; i++) {
        uint64_t value, index = gate_at(q->formula, attempt->asked.items[i]).value;
        if (!hn_solver_next_value(&reply, &value))
            return false;
        if (index < q->input_count)
            q->inputs[index] = value;
    }
    return true;
}

// Whether the solver has ever stalled, counting `just_now`.
static bool has_stalled(Stalls *stalls, Solver solver, bool just_now) {
    hn_lock(&stalls->lock);
    bool has = stalls->by_solver[solver] |= just_now;
    hn_unlock(&stalls->lock);
    return has;
}

static Finding ask(Decider *d, const Attempts *attempts, Attempt *attempt, double seconds) {
    Question *q = d->question;
    Text reply = {.arena = q->formula->arena};
    Answer answer = ANSWER_STALLED;
    if (has_stalled(d->tools->stalls, attempt->solver, false)) {
        text_puts(&reply, "stalled earlier, and was not asked again");
    } else {
        answer = hn_solver_ask(attempt->solver, attempt->query, &seconds, &reply);
        has_stalled(d->tools->stalls, attempt->solver, answer == ANSWER_STALLED);
        d->seconds_left -= seconds;
    }
    if (answer == ANSWER_UNSAT)
        return FOUND_IMPOSSIBLE;
    if (answer == ANSWER_SAT && !q->over_reals && read_model(q, attempt, text_string(&reply)) &&
        goal_holds(q))
        return FOUND_INPUTS;
    if (answer >= ANSWER_ERROR && !q->solver_error) {
        Text error = {.arena = q->formula->arena};
        hn_text_printf(&error, "%s: %s", hn_solver_name(attempt->solver), text_string(&reply));
        q->solver_error = text_string(&error);
    }
    attempt->is_spent = answer != ANSWER_UNKNOWN;
    for (uint32_t i = 0; i < attempts->count && answer == ANSWER_SAT; i++)
        attempts->items[i].is_spent |= attempts->items[i].query == attempt->query;
    return FOUND_NOTHING;
}

static void plan(const Decider *d, Attempts *attempts, Ref goal, Theory theory, Solver first) {
    Formula *f = d->question->formula;
    Attempt attempt = {0};
    attempt.query = hn_smt_query(f, goal, theory, &attempt.asked);
    for (unsigned i = 0; i < SOLVER_COUNT && attempt.query; i++) {
        attempt.solver = (first + i) % SOLVER_COUNT;
        if (d->tools->has_solver[attempt.solver])
            VECTOR_PUSH(f->arena, *attempts, attempt);
    }
}

static Attempts plan_attempts(const Decider *d, Ref goal) {
    Formula *f = d->question->formula;
    Attempts attempts = {0};
    if (d->question->over_reals) {
        plan(d, &attempts, goal, THEORY_REALS, SOLVER_Z3);
        return attempts;
    }
    Solver first = hn_has_gate_between(f, goal, PRIM_BITCAST, PRIM_LIBM2) ? SOLVER_CVC5 : SOLVER_Z3;
    if (hn_has_costly_gate(f, goal))
        plan(d, &attempts, hn_abstract(f, goal, ABSTRACT_COSTLY), THEORY_BITS, first);
    plan(d, &attempts, hn_abstract(f, goal, ABSTRACT_LIBM), THEORY_BITS, first);
    if (hn_has_gate_between(f, goal, PRIM_MUL, PRIM_SREM))
        plan(d, &attempts, goal, THEORY_INTEGERS, SOLVER_Z3);
    return attempts;
}

// Shares what time is left among the attempts, up to `most` each.
static Finding run_round(Decider *d, const Attempts *attempts, double most) {
    Finding finding = FOUND_NOTHING;
    for (uint32_t i = 0; i < attempts->count && finding == FOUND_NOTHING && d->seconds_left > 0; i++) {
        unsigned waiting = 1;
        for (uint32_t j = i + 1; j < attempts->count; j++)
            waiting += !attempts->items[j].is_spent;
        if (!attempts->items[i].is_spent)
            finding = ask(d, attempts, &attempts->items[i], fmin(most, d->seconds_left / waiting));
    }
    return finding;
}

// Gives up at the first case that resists.
static Finding solve_cases(Decider *d, Words cases) {
    Finding finding = cases.count ? FOUND_IMPOSSIBLE : FOUND_NOTHING;
    for (uint32_t i = 0; i < cases.count && finding == FOUND_IMPOSSIBLE; i++) {
        if (cases.items[i] == NEVER)
            continue;
        Attempts attempts = plan_attempts(d, cases.items[i]);
        finding = run_round(d, &attempts, 2 * BRIEF_SECONDS);
    }
    return finding;
}

static Finding search_all(const Tools *tools, const Question *q) {
    return hn_search_all(q->formula, q->goal, tools->threads, q->inputs) ? FOUND_INPUTS : FOUND_IMPOSSIBLE;
}

static Finding draw_diagrams(const Question *q, double steps) {
    Formula *f = q->formula;
    Ref forms[] = {q->goal, hn_abstract(f, q->goal, ABSTRACT_COSTLY)};
    for (size_t i = 0; i < (forms[1] == forms[0] ? 1 : COUNT_OF(forms)); i++) {
        Finding finding =
            hn_decide_by_diagrams(f, forms[i], (int64_t)fmin(steps, MOST_STEPS), q->inputs, q->input_count);
        // The second form only helps if the first was too loose, since it is larger.
        if (finding != FOUND_INPUTS || goal_holds(q))
            return finding;
    }
    return FOUND_NOTHING;
}

static bool is_never(Ref goal, void *context) {
    Decider *d = context;
    Question part = *d->question;
    part.goal = goal;
    part.is_part = true;
    Finding finding = hn_decide(d->tools, &part);
    d->question->solver_error = part.solver_error;
    return finding == FOUND_IMPOSSIBLE;
}

// What lies between the solvers' two rounds.
static Finding try_other_means(Decider *d, double search_seconds) {
    Question *q = d->question;
    Formula *f = q->formula;
    if (hn_search_samples(f, q->goal, FLOATS_ANY, LATER_BATCHES, q->inputs))
        return FOUND_INPUTS;
    // The lemmas of transcendentals make diagrams that are either small or hopeless.
    bool has_libm = hn_has_gate_between(f, q->goal, PRIM_LIBM1, PRIM_LIBM2);
    Finding finding = has_libm ? FOUND_NOTHING : draw_diagrams(q, q->seconds * STEPS_PER_SECOND);
    if (finding != FOUND_NOTHING)
        return finding;
    Ref merged = q->is_part ? q->goal : hn_merge_equal_gates(f, q->goal, is_never, d);
    if (merged != q->goal && is_never(merged, d))
        return FOUND_IMPOSSIBLE;
    if (search_seconds <= SEARCH_ALLOWANCE * q->seconds)
        return search_all(d->tools, q);
    return solve_cases(d, hn_split_on_count(f, q->goal));
}

static Finding work_hard(const Tools *tools, Question *q, double search_seconds) {
    Decider d = {tools, q, q->seconds};
    Formula *f = q->formula;
    bool slows_solvers =
        hn_has_unknown_shift(f, q->goal) || hn_has_gate_between(f, q->goal, PRIM_BITCAST, PRIM_LIBM2);
    Finding finding = q->over_reals ? FOUND_NOTHING : draw_diagrams(q, (slows_solvers ? 5 : 1) * FEW_STEPS);
    if (finding == FOUND_NOTHING && !q->over_reals && hn_has_gate_between(f, q->goal, PRIM_MUL, PRIM_SREM))
        finding = solve_cases(&d, hn_split_on_powers(f, q->goal));
    if (finding != FOUND_NOTHING)
        return finding;
    Attempts attempts = plan_attempts(&d, q->goal);
    finding = run_round(&d, &attempts, BRIEF_SECONDS);
    if (finding == FOUND_NOTHING && !q->over_reals)
        finding = try_other_means(&d, search_seconds);
    bool has_time = d.seconds_left > BRIEF_SECONDS * attempts.count;
    return finding == FOUND_NOTHING && has_time ? run_round(&d, &attempts, INFINITY) : finding;
}

static bool recall(const Tools *tools, Question *q, CacheEntry *entry) {
    if (!hn_cache_find(tools->cache, entry->key, entry))
        return false;
    if (entry->finding != FOUND_INPUTS)
        return entry->finding == FOUND_IMPOSSIBLE || entry->seconds >= q->seconds;
    memcpy(q->inputs, entry->inputs, MIN(entry->input_count, q->input_count) * sizeof *q->inputs);
    return !q->over_reals && goal_holds(q);
}

Finding hn_decide(const Tools *tools, Question *question) {
    const Formula *f = question->formula;
    if (question->goal == NEVER)
        return FOUND_IMPOSSIBLE;
    CacheEntry entry = {.key = gate_at(f, question->goal).digest};
    entry.key.high ^= question->over_reals;
    if (recall(tools, question, &entry))
        return entry.finding;

    double search_seconds = question->over_reals ? INFINITY : hn_search_all_seconds(f, question->goal);
    if (!question->over_reals &&
        hn_search_samples(f, question->goal, FLOATS_ANY, FIRST_BATCHES, question->inputs))
        return FOUND_INPUTS;
    if (search_seconds <= INSTANT_SECONDS)
        return search_all(tools, question);
    if (question->seconds == 0)
        return FOUND_NOTHING;

    Finding finding = work_hard(tools, question, search_seconds);
    bool all_tried = tools->has_solver[SOLVER_Z3] && tools->has_solver[SOLVER_CVC5];
    if (!question->solver_error && (finding != FOUND_NOTHING || all_tried))
        hn_cache_add(tools->cache,
                     &(CacheEntry){entry.key, finding, question->seconds,
                                   finding == FOUND_INPUTS ? question->input_count : 0, question->inputs});
    return finding;
}
