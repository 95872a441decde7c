// Checks each entry point of a module against its namesake in another. A trial runs both on the same inputs.
// Trials go on while they reach new code, within a budget of steps, so the answer is the same on any machine.
#include "verify/report.h"
#include "verify/search.h"
#include "verify/subject.h"

// For an effort of 1.
enum {
    FIRST_STEP_LIMIT = 1 << 20,   // for one run of BEFORE
    LIMIT_PER_INVOCATION = 40000, // or, if a workgroup must be run whole, this
    SHARED_STEP_LIMIT = 128 * LIMIT_PER_INVOCATION,
    LAST_STEP_LIMIT = 1 << 24,
    // For all runs: so many steps, or so many for each step of the program, or enough for some of the longest
    // runs.
    STEP_BUDGET = 4 << 20,
    BUDGET_PER_STEP = 24000,
    LONGEST_RUNS = 48,
    LARGEST_BUDGET = 1 << 27,
    // How long to go on after the last new feature, if all have been reached and if not.
    FEWEST_TRIALS = 32,
    PATIENT_TRIALS = 100,
    PATIENCE_PER_STEP = 4000,
};

typedef struct Check {
    Bytes before_bytes, after_bytes;
    const CheckOptions *options;
    Arena arena;
    Subject before, after;
    Machine machine;
    SpecValues given, specs; // by the options; and for one trial, with those first
    Text text;               // about the entry point in hand
    const char *report, *warning;
    Finding finding;
} Check;

// The check of one entry point.
typedef struct Trials {
    const EntryPoint *before, *after;
    Search search;
    uint64_t step_limit, steps;
    uint32_t compared, cut_short;
    uint32_t blocks, blocks_reached, program_size;
    bool is_after_unreadable;
    bool is_hopeless; // the longest runs were cut short too
    Doubts doubts;
    Text obstacle; // what first kept a trial from being compared
} Trials;

static const SpecConstant *find_spec(const Binary *binary, uint32_t spec_id) {
    for (uint32_t i = 0; i < binary->specs.count; i++)
        if (binary->specs.items[i].spec_id == spec_id)
            return &binary->specs.items[i];
    return NULL;
}

// A constant that AFTER lacks may have been frozen at its default, so it stays there. Two constants may share
// an id and differ in their defaults, as a workgroup size of 1 and a block size of 32 do: the larger is
// meant.
static void list_free_specs(Check *c, Choices *list) {
    const Binary *binary = &c->before.binary;
    for (const SpecConstant *spec = binary->specs.items; spec != END_OF(binary->specs); spec++) {
        bool is_free = find_spec(binary, spec->spec_id) == spec && find_spec(&c->after.binary, spec->spec_id);
        for (uint32_t i = 0; i < c->given.count; i++)
            is_free &= c->given.items[i].spec_id != spec->spec_id;
        Choice choice = {.key = key_in(AREA_SPEC, spec->spec_id), .bits = spec->bits, .scalar = spec->scalar};
        for (const SpecConstant *twin = spec; is_free && twin != END_OF(binary->specs); twin++) {
            if (twin->spec_id == spec->spec_id) {
                choice.bits = MAX(choice.bits, twin->bits);
                choice.role = twin->is_workgroup_width ? ROLE_POSITION : choice.role;
            }
        }
        if (is_free)
            VECTOR_PUSH(&c->arena, *list, choice);
    }
}

static Setting choose_setting(Check *c, const Trials *t, const Inputs *inputs) {
    c->specs.count = 0;
    for (uint32_t i = 0; i < c->given.count; i++)
        VECTOR_PUSH(&c->arena, c->specs, c->given.items[i]);
    for (uint32_t i = 0; i < t->search.specs.count; i++) {
        Choice spec = t->search.specs.items[i];
        const Choice *override = hn_find_override(inputs, spec.key);
        spec.bits = low_bits(override ? override->bits : spec.bits, spec.scalar.bits);
        uint8_t origin = hn_note_read(&c->machine, spec).origin;
        VECTOR_PUSH(
            &c->arena, c->specs,
            (SpecValue){(uint32_t)spec.key, spec.bits, origin, !override && inputs->style.keeps_defaults});
    }
    return (Setting){.specs = c->specs.items,
                     .spec_count = c->specs.count,
                     .subgroup_size = USUAL_SUBGROUP,
                     .grants = c->options->strict_float ? 0 : GRANT_ALL,
                     .may_relax = !c->options->strict_float,
                     .joins_aliased = inputs->style.joins_aliased && c->before.binary.has_aliased};
}

static bool prepare(Check *c, Trials *t, Setting setting) {
    const Subject *failed = &c->before;
    if (hn_prepare_subject(&c->before, t->before, &setting, c->arena.failure)) {
        // A NaN in AFTER is no excuse, unless BEFORE had one too. Nor is a lower precision.
        setting.may_relax = false;
        setting.grants &= (uint8_t)~GRANT_ONLY_NUMBERS;
        failed = hn_prepare_subject(&c->after, t->after, &setting, c->arena.failure) ? NULL : &c->after;
    }
    t->is_after_unreadable |= failed == &c->after;
    if (failed && !t->obstacle.chars.count)
        hn_text_printf(&t->obstacle, "%s: %s", failed == &c->before ? "BEFORE" : "AFTER",
                       failed->problem.text);
    return !failed;
}

static bool has_finished_any(const Runner *before, const Runner *after) {
    for (uint32_t i = 0; i < before->invocations.count; i++)
        if (before->invocations.items[i].state == STATE_FINISHED &&
            after->invocations.items[i].state == STATE_FINISHED)
            return true;
    return false;
}

// Runs get longer only when they keep being cut short in code that no finished run has reached.
static void review_step_limit(Check *c, Trials *t, const Runner *before) {
    enum { TIMES = 2, TIMES_WITH_SPECS = 8, GROWTH = 4 };
    // Until some run has ended, constants that do not suit each other are the likelier cause.
    unsigned times = t->search.specs.count && !t->compared ? TIMES_WITH_SPECS : TIMES;
    bool is_promising = false;
    for (uint32_t i = 0; i < before->program.blocks.count; i++) {
        uint32_t block = before->program.blocks.items[i];
        is_promising |= before->features.items[block] && t->search.goals.items[block].reach < REACH_CHECKED;
    }
    uint64_t last_limit = (uint64_t)LAST_STEP_LIMIT * c->options->effort;
    if (before->steps <= t->step_limit || !is_promising || ++t->cut_short % times)
        return;
    t->is_hopeless = t->step_limit >= last_limit && !t->compared;
    t->step_limit = MIN(t->step_limit * GROWTH, last_limit);
}

static bool differ_in_size(Text *out, const Program *before, const Program *after) {
    const uint32_t *old = before->workgroup_size, *new = after->workgroup_size;
    if (memcmp(old, new, sizeof before->workgroup_size) == 0)
        return false;
    hn_text_printf(out, "the size of a workgroup\n  before: %u x %u x %u\n  after:  %u x %u x %u",
                   (unsigned)old[0], (unsigned)old[1], (unsigned)old[2], (unsigned)new[0], (unsigned)new[1],
                   (unsigned)new[2]);
    return true;
}

// A loop with no end is the likeliest to be why nothing else was compared either.
static void note_obstacle(Trials *t, const Runner *culprit, const char *side) {
    const Invocation *loss = hn_first_loss(culprit);
    if (!loss || (t->obstacle.chars.count && loss->state != STATE_ENDLESS))
        return;
    t->obstacle.chars.count = 0;
    hn_text_printf(&t->obstacle, "on no input could the two be compared: %s ", side);
    hn_put_loss(&t->obstacle, culprit, loss);
}

static void count_blocks(Trials *t, const Program *program) {
    t->blocks = program->blocks.count;
    t->blocks_reached = 0;
    for (uint32_t i = 0; i < t->blocks; i++)
        t->blocks_reached += t->search.goals.items[program->blocks.items[i]].reach >= REACH_CHECKED;
}

// Returns true for a difference, which it has described.
static bool run_trial(Check *c, Trials *t, const Inputs *inputs) {
    enum { SLOWDOWN = 16 };
    Machine *m = &c->machine;
    Runner *before = &c->before.runner, *after = &c->after.runner;
    hn_use_inputs(m, inputs);
    if (!prepare(c, t, choose_setting(c, t, inputs)))
        return false;
    if (differ_in_size(&c->text, &before->program, &after->program))
        return true;
    if (before->program.cooperates)
        t->step_limit =
            MAX(t->step_limit,
                MIN((uint64_t)LIMIT_PER_INVOCATION * invocation_count(&before->program), SHARED_STEP_LIMIT));
    m->samples = !before->program.cooperates && !after->program.cooperates;
    hn_run_workgroup(m, before, MIN(t->step_limit, t->search.most_steps));
    t->program_size = before->program.steps.count;
    t->steps += before->steps + t->program_size;
    const Runner *culprit = before;
    bool is_compared = has_finished_any(before, before);
    if (is_compared) {
        hn_run_workgroup(m, after, FIRST_STEP_LIMIT + before->steps * (before->has_loss ? 2 : SLOWDOWN));
        uint32_t invocation;
        if (hn_find_difference(&c->text, before, after, &invocation)) {
            text_puts(&c->text, m->reads.count ? "\n  with these inputs:" : "");
            hn_put_inputs(&c->text, m, &before->program, invocation);
            return true;
        }
        hn_note_doubts(&t->doubts, &c->arena, before, after);
        is_compared = has_finished_any(before, after);
        culprit = after;
    }
    t->compared += is_compared;
    if (!is_compared)
        note_obstacle(t, culprit, culprit == before ? "BEFORE" : "AFTER");
    hn_learn(&t->search, m, before, is_compared);
    review_step_limit(c, t, before);
    count_blocks(t, &before->program);
    return false;
}

static bool is_enough(const Check *c, const Trials *t) {
    uint64_t effort = c->options->effort, size = t->program_size;
    uint64_t budget = MAX(STEP_BUDGET, BUDGET_PER_STEP * size);
    if (t->step_limit > FIRST_STEP_LIMIT || !t->compared)
        budget = MAX(budget, LONGEST_RUNS * t->step_limit);
    if (t->is_hopeless || t->steps > MIN(budget, (uint64_t)LARGEST_BUDGET * (t->compared ? 1 : 2)) * effort)
        return true;
    bool is_covered = t->compared;
    for (uint32_t i = 1; i < t->search.goals.count; i++)
        is_covered &= t->search.goals.items[i].reach == REACH_OBSERVED;
    if (is_covered)
        return t->search.stale_count >= FEWEST_TRIALS * effort;
    effort *= t->blocks_reached < t->blocks ? 3 : 1;
    return t->search.stale_count >= PATIENT_TRIALS * effort &&
           t->search.stale_steps + t->search.stale_count * size >= PATIENCE_PER_STEP * size * effort;
}

static const EntryPoint *namesake(const Binary *binary, const EntryPoint *entry) {
    for (uint32_t i = 0; i < binary->entries.count; i++)
        if (binary->entries.items[i].stage == entry->stage &&
            strcmp(binary->entries.items[i].name, entry->name) == 0)
            return &binary->entries.items[i];
    return NULL;
}

static Outcome check_entry(Check *c, const EntryPoint *entry) {
    Trials t = {.before = entry,
                .after = namesake(&c->after.binary, entry),
                .step_limit = FIRST_STEP_LIMIT,
                .obstacle.arena = &c->arena};
    c->text.chars.count = 0;
    if (c->before.binary.entries.count > 1 || !t.after)
        hn_text_printf(&c->text, "entry point %s: ", entry->name);
    if (!t.after) {
        text_puts(&c->text, "AFTER lacks it");
        return OUTCOME_FAULT;
    }
    hn_start_search(&t.search, &c->arena, &c->before.binary, c->options->seed);
    list_free_specs(c, &t.search.specs);
    Outcome outcome = OUTCOME_GOOD;
    while (outcome == OUTCOME_GOOD && !is_enough(c, &t)) {
        Inputs inputs = hn_next_inputs(&t.search);
        outcome = run_trial(c, &t, &inputs) ? OUTCOME_FAULT : OUTCOME_GOOD;
    }
    c->finding.inputs += t.compared + (outcome == OUTCOME_FAULT);
    c->finding.blocks += t.blocks;
    c->finding.blocks_reached += t.blocks_reached;
    if (outcome == OUTCOME_FAULT && !hn_have_same_unknowns(&c->before.binary, &c->after.binary)) {
        text_puts(&c->text, "\n  but that may come of instructions whose opcodes hone does not know");
        return OUTCOME_UNKNOWN;
    }
    if (outcome == OUTCOME_GOOD && t.compared && !c->warning && hn_first_doubt(&t.doubts)) {
        hn_text_printf(&c->text, "rounding or a race could always explain the changes in %s",
                       hn_first_doubt(&t.doubts));
        c->warning = hn_arena_string(&c->arena, c->text.chars.items, c->text.chars.count);
    }
    if (outcome == OUTCOME_FAULT || t.compared)
        return outcome;
    c->finding.is_after_unreadable |= t.is_after_unreadable;
    text_puts(&c->text, text_string(&t.obstacle));
    return OUTCOME_UNKNOWN;
}

static void check_all(Failure *failure, void *context) {
    Check *c = context;
    c->arena.failure = failure;
    if (!hn_open_subject(&c->before, c->before_bytes))
        hn_fail(failure, HONE_ERROR_INVALID, "BEFORE: %s", c->before.problem.text);
    c->finding.is_after_unreadable = !hn_open_subject(&c->after, c->after_bytes);
    if (c->finding.is_after_unreadable)
        hn_fail(failure, HONE_ERROR_INVALID, "AFTER: %s", c->after.problem.text);
    c->given = hn_given_specs(&c->arena, &c->before.binary, c->options->specs);
    // A difference in one entry point matters more than that another could not be checked.
    for (uint32_t i = 0; i < c->before.binary.entries.count && c->finding.outcome != OUTCOME_FAULT; i++) {
        c->before.binary_arena.failure = failure;
        Outcome outcome = check_entry(c, &c->before.binary.entries.items[i]);
        if (outcome == OUTCOME_FAULT || (outcome == OUTCOME_UNKNOWN && !c->report)) {
            c->finding.outcome = outcome;
            c->report = hn_arena_string(&c->arena, c->text.chars.items, c->text.chars.count);
        }
    }
}

Finding hn_check_modules(Bytes before, Bytes after, const CheckOptions *options) {
    Check c = {.before_bytes = before, .after_bytes = after, .options = options};
    c.machine.arena = c.text.arena = &c.arena;
    hone_message message;
    if (hn_try(check_all, &c, &message) != HONE_OK) {
        c.finding.outcome = OUTCOME_UNKNOWN;
        c.report = message.text;
    }
    c.finding.text = hn_keep_text(c.report ? c.report : c.warning ? c.warning : "");
    hn_close_subject(&c.before);
    hn_close_subject(&c.after);
    hn_arena_free(&c.arena);
    return c.finding;
}
