// Verdicts go to standard output; progress, warnings and the summary to standard error.
#include "cli/prove_report.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/files.h"
#include "cli/json.h"
#include "cli/op_values.h"

static const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_PROVED] = "proved", [VERDICT_REAL] = "real",       [VERDICT_APPROX] = "approx",
    [VERDICT_TESTED] = "tested", [VERDICT_REFUTED] = "refuted", [VERDICT_ERROR] = "error",
};

static const char *mode_name(unsigned mode) {
    return mode == FOLD_ROUND_TOWARD_ZERO ? "rtz" : mode == FOLD_FLUSH_TO_ZERO ? "ftz" : "rtz, ftz";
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

static const char *reason_of(Arena *arena, const Outcome *outcome) {
    if (outcome->verdict != VERDICT_APPROX)
        return outcome->verdict == VERDICT_ERROR ? outcome->message.text : outcome->reason;
    if (outcome->error == 0)
        return "no error found";
    Text text = {.arena = arena};
    hn_text_printf(&text, "largest error found: %.10g ulp", outcome->error);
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
    const char *reason = reason_of(arena, outcome);
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "file", rule->file);
    cJSON_AddNumberToObject(row, "line", rule->line);
    cJSON_AddStringToObject(row, "rule", rule->text);
    cJSON_AddStringToObject(row, "verdict", verdict_names[outcome->verdict]);
    if (reason)
        cJSON_AddStringToObject(row, "reason", reason);
    if (outcome->verdict == VERDICT_APPROX)
        cJSON_AddNumberToObject(row, "ulps", outcome->error);
    if (outcome->mode)
        cJSON_AddStringToObject(row, "mode", mode_name(outcome->mode));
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
    const char *reason = reason_of(arena, outcome);
    printf("%s:%u:%u: %s: %s\n", rule->file, rule->line, rule->column, verdict_names[outcome->verdict],
           rule->text);
    if (reason)
        printf("  %s%s%s\n", reason, outcome->mode ? " under " : "",
               outcome->mode ? mode_name(outcome->mode) : "");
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
