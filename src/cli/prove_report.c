// Verdicts go to standard output; progress, warnings and the summary to standard error.
#include "cli/prove_report.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/files.h"
#include "cli/json.h"
#include "cli/op_values.h"
#include "lang/rule_syntax.h"

static const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_PROVED] = "proved", [VERDICT_REAL] = "real",       [VERDICT_APPROX] = "approx",
    [VERDICT_TESTED] = "tested", [VERDICT_REFUTED] = "refuted", [VERDICT_ERROR] = "error",
};

static const char *mode_name(FloatModes modes) {
    return !modes.flush_to_zero ? "rtz" : !modes.round_to_zero ? "ftz" : "rtz, ftz";
}

static void put_mode(Text *text, const char *name, unsigned widths) {
    if (widths)
        hn_text_printf(text, "%s%s", text->chars.count ? ", " : "", name);
    char separator = '@';
    for (unsigned bits = 16; bits <= 64; bits *= 2) {
        if (widths & bits) {
            hn_text_printf(text, "%c%u", separator, bits);
            separator = '|';
        }
    }
}

// As in "rtz@16|32, ftz@16"; empty for the default mode.
static const char *modes_text(Arena *arena, FloatModes modes) {
    Text text = {.arena = arena};
    put_mode(&text, "rtz", modes.round_to_zero);
    put_mode(&text, "ftz", modes.flush_to_zero);
    return text_string(&text);
}

static const char *value_text(Arena *arena, const Shown *shown) {
    Text text = {.arena = arena};
    hn_put_value(&text, shown->base == BASE_UINT ? BASE_INT : shown->base, shown->width, shown->bits);
    return text_string(&text);
}

static const char *bits_text(Arena *arena, const Shown *shown) {
    Text text = {.arena = arena};
    hn_text_printf(&text, "0x%0*" PRIx64, (int)(shown->width + 3) / 4, shown->bits);
    return text_string(&text);
}

static const char *reason_of(Arena *arena, const Rule *rule, const Outcome *outcome) {
    if (outcome->verdict != VERDICT_APPROX)
        return outcome->verdict == VERDICT_ERROR ? outcome->message.text : outcome->reason;
    Text text = {.arena = arena};
    if (rule->bound.measure)
        hn_text_printf(&text, "within its bound on %s; ", outcome->was_sampled ? "samples" : "every input");
    if (outcome->error == 0)
        text_puts(&text, "no error found");
    else
        hn_text_printf(&text, "largest error found: %.10g %s", outcome->error,
                       measure_word(MAX(rule->bound.measure, MEASURE_ULP)));
    return text_string(&text);
}

static void add_shown(cJSON *row, const char *key, Arena *arena, const ShownList *list) {
    cJSON *array = list->count ? cJSON_AddArrayToObject(row, key) : NULL;
    for (uint32_t i = 0; i < list->count; i++) {
        const Shown *shown = &list->items[i];
        cJSON *object = cJSON_CreateObject();
        cJSON_AddItemToArray(array, object);
        cJSON_AddStringToObject(object, "name", shown->name);
        cJSON_AddNumberToObject(object, "width", shown->width);
        cJSON_AddStringToObject(object, "value", value_text(arena, shown));
        cJSON_AddStringToObject(object, "bits", bits_text(arena, shown));
        if (shown->flaw)
            cJSON_AddStringToObject(object, "flaw", shown->flaw);
    }
}

static bool print_json(Arena *arena, const Rule *rule, const Outcome *outcome) {
    const char *reason = reason_of(arena, rule, outcome);
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "file", rule->file);
    cJSON_AddNumberToObject(row, "line", rule->line);
    cJSON_AddStringToObject(row, "rule", rule->text);
    cJSON_AddStringToObject(row, "verdict", verdict_names[outcome->verdict]);
    if (reason)
        cJSON_AddStringToObject(row, "reason", reason);
    if (outcome->verdict == VERDICT_APPROX)
        cJSON_AddNumberToObject(
            row, rule->bound.measure > MEASURE_ULP ? measure_word(rule->bound.measure) : "ulps",
            outcome->error);
    if (outcome->modes.round_to_zero | outcome->modes.flush_to_zero) {
        cJSON_AddStringToObject(row, "mode", mode_name(outcome->modes));
        cJSON_AddStringToObject(row, "modes", modes_text(arena, outcome->modes));
    }
    add_shown(row, "inputs", arena, &outcome->inputs);
    add_shown(row, "results", arena, &outcome->results);
    bool printed = hn_print_json(row, false);
    cJSON_Delete(row);
    return printed;
}

static void print_shown(Arena *arena, const ShownList *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        const Shown *shown = &list->items[i];
        printf("    %s@%u = ", shown->name, shown->width);
        if (shown->flaw)
            printf("%s, as if ", shown->flaw);
        printf("%s (%s)\n", value_text(arena, shown), bits_text(arena, shown));
    }
}

static void print_text(Arena *arena, const Rule *rule, const Outcome *outcome) {
    const char *reason = reason_of(arena, rule, outcome);
    printf("%s:%u:%u: %s: %s\n", rule->file, rule->line, rule->column, verdict_names[outcome->verdict],
           rule->text);
    const char *modes = modes_text(arena, outcome->modes);
    if (reason)
        printf("  %s%s%s\n", reason, *modes ? " under " : "", modes);
    print_shown(arena, &outcome->inputs);
    print_shown(arena, &outcome->results);
}

static void clear_progress(const Report *report) {
    if (report->shows_progress)
        fputs("\r\033[K", stderr);
}

static void on_outcome(void *context, const Rule *rule, const Outcome *outcome) {
    Report *report = context;
    report->counts[outcome->verdict]++;
    clear_progress(report);
    if (outcome->solver_error)
        report->failed |=
            !hn_complain("%s:%u: a solver failed: %s", rule->file, rule->line, outcome->solver_error);
    if (report->as_json)
        report->failed |= !print_json(report->arena, rule, outcome);
    else if (report->verbose || outcome->verdict > VERDICT_REAL)
        print_text(report->arena, rule, outcome);
    fflush(stdout);
}

static void on_progress(void *context, uint32_t done) {
    const Report *report = context;
    clear_progress(report);
    if (report->shows_progress)
        fprintf(stderr, "%u of %u rules, %u refuted", done, report->rule_count,
                report->counts[VERDICT_REFUTED]);
}

Listener hn_report_listener(Report *report) {
    return (Listener){on_outcome, on_progress, report};
}

void hn_report_property(Report *report, Location at, const Outcome *outcome, bool is_relied_on) {
    if (outcome->verdict < (is_relied_on ? VERDICT_TESTED : VERDICT_REFUTED) && !outcome->solver_error)
        return;
    bool fails = outcome->solver_error || (is_relied_on && outcome->verdict >= VERDICT_REFUTED);
    const char *reason = outcome->verdict == VERDICT_ERROR ? outcome->message.text : outcome->reason;
    Text text = {.arena = report->arena};
    hn_text_printf(&text, "%s%s", reason ? "" : "a solver failed: ", reason ? reason : outcome->solver_error);
    for (uint32_t i = 0; i < outcome->inputs.count; i++) {
        const Shown *shown = &outcome->inputs.items[i];
        hn_text_printf(&text, "%s %s@%u = %s", i ? "," : " for", shown->name, shown->width,
                       value_text(report->arena, shown));
    }
    clear_progress(report);
    fprintf(stderr, "%s:%u:%u: %s%s\n", at.file, at.line, at.column,
            fails ? "" : "warning: ", text_string(&text));
    report->failed |= fails;
}

void hn_report_summary(const Report *report) {
    clear_progress(report);
    fprintf(stderr, "%u rule%s", report->rule_count, report->rule_count == 1 ? "" : "s");
    const char *separator = ": ";
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (report->counts[verdict]) {
            fprintf(stderr, "%s%u %s", separator, report->counts[verdict], verdict_names[verdict]);
            separator = ", ";
        }
    fputs("\n", stderr);
}
