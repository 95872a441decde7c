// Reading an opcode's operands from text, and showing its result. See cli/op_values.h.
#include "cli/op_values.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/files.h"
#include "lang/number.h"
#include "lang/primitives.h"

typedef struct Session {
    Arena arena;
    char *const *op_files;
    char *file_text; // being parsed
    void (*work)(const OpSet *set, void *context);
    void *context;
    bool unreadable;
} Session;

static void run_session(Failure *failure, void *context) {
    Session *session = context;
    session->arena.failure = failure;
    OpSet set = {.arena = &session->arena};
    hn_op_set_add_builtin(&set);
    for (char *const *path = session->op_files; *path; path++) {
        size_t size;
        free(session->file_text);
        session->file_text = hn_read_file(*path, &size);
        session->unreadable = !session->file_text;
        if (session->unreadable)
            return;
        hn_op_set_parse(&set, hn_input_name(*path), session->file_text, size);
    }
    session->work(&set, session->context);
}

int hn_with_op_set(char *const *op_files, void (*work)(const OpSet *set, void *context), void *context) {
    Session session = {.op_files = op_files, .work = work, .context = context};
    hone_message message;
    hone_status status = hn_try(run_session, &session, &message);
    free(session.file_text);
    hn_arena_free(&session.arena);
    if (status != HONE_OK)
        hn_complain("%s", message.text);
    return status == HONE_ERROR_USAGE ? EXIT_USAGE : status != HONE_OK || session.unreadable;
}

unsigned hn_op_named(const OpSet *set, Arena *arena, const char *name) {
    int op = hn_op_find(&set->table, name);
    if (op < 0)
        hn_fail(arena->failure, HONE_ERROR_USAGE, "no opcode '%s'%s", name,
                hn_op_suggestion(&set->table, arena, name));
    return (unsigned)op;
}

unsigned hn_usual_width(const OpInfo *op) {
    return op->widths & 32 ? 32 : (unsigned)op_next_width(op, -1);
}

// An opcode with no unsized type may also be named with the width of its result or first source.
void hn_call_start(Arena *arena, OpCall *call, const OpInfo *op, uint64_t bits, unsigned mode) {
    bool is_legal = op->widths ? base_type_has_width(BASE_INT, bits) && (op->widths & bits)
                               : bits == 0 || bits == op->result.bits || bits == op->sources[0].bits;
    if (!is_legal) {
        Text widths = {.arena = arena};
        for (int width = -1; (width = op_next_width(op, width)) > 0;)
            hn_text_printf(&widths, " %d", width);
        hn_fail(arena->failure, HONE_ERROR_USAGE, "%s has no width %llu; %s%s", op->name,
                (unsigned long long)bits, op->widths ? "it has" : "its types are all of fixed size",
                text_string(&widths));
    }
    *call = (OpCall){.op = op, .bits = op->widths ? (unsigned)bits : 0, .mode = mode};
}

// Reading values

static bool parse_float(const char *text, unsigned bits, uint64_t *value) {
    if (strncmp(text, "0x", 2) == 0 && hn_parse_integer(text, value))
        return low_bits(*value, bits) == *value;
    char *end;
    double real = bits == 32 ? strtof(text, &end) : strtod(text, &end);
    *value = hn_float_from_double(real, bits, false);
    return end != text && !*end;
}

static bool parse_integer(const char *text, unsigned bits, uint64_t *value) {
    bool negative = text[0] == '-';
    uint64_t magnitude;
    if (!hn_parse_integer(text + negative, &magnitude))
        return false;
    *value = negated_if(negative, magnitude, bits);
    return magnitude <= (negative ? (uint64_t)1 << (bits - 1) : low_bits(UINT64_MAX, bits));
}

static bool parse_value(const char *text, OpType type, uint64_t *value) {
    if (type.base == BASE_FLOAT)
        return parse_float(text, type.bits, value);
    if ((type.base == BASE_BOOL || type.bits == 1) &&
        (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)) {
        *value = text[0] == 't' ? low_bits(UINT64_MAX, type.bits) : 0;
        return true;
    }
    return parse_integer(text, type.bits, value);
}

static uint64_t read_component(Arena *arena, const OpCall *call, const char *text, size_t length, bool raw) {
    OpType declared = call->op->sources[call->source_count];
    OpType type = {declared.base, (uint8_t)op_type_bits(declared, call->bits), 0};
    Text word = {.arena = arena};
    text_puts(&word, raw ? "0x" : "");
    hn_text_append(&word, text, length);
    uint64_t value;
    bool parsed = raw ? parse_integer(text_string(&word), type.bits, &value)
                      : parse_value(text_string(&word), type, &value);
    if (!parsed || (type.base == BASE_BOOL && value && value != low_bits(UINT64_MAX, type.bits)))
        hn_fail(arena->failure, HONE_ERROR_USAGE, "source %u of %s: '%s' is not a value of type %s",
                call->source_count + 1, call->op->name, text_string(&word), hn_op_type_text(arena, type));
    return value;
}

static _Noreturn void fail_source_count(Arena *arena, const OpInfo *op) {
    hn_fail(arena->failure, HONE_ERROR_USAGE, "%s takes %u source%s", op->name, op->source_count,
            op->source_count == 1 ? "" : "s");
}

void hn_call_add_sources(Arena *arena, OpCall *call, const char *text, bool raw) {
    while (*(text += strspn(text, " "))) {
        if (call->source_count == call->op->source_count)
            fail_source_count(arena, call->op);
        unsigned *count = &call->lengths[call->source_count];
        for (bool more = true; more;) {
            if (*count == MAX_COMPONENTS)
                hn_fail(arena->failure, HONE_ERROR_USAGE, "a vector has at most %d components",
                        MAX_COMPONENTS);
            size_t length = strcspn(text, ", ");
            call->sources[call->source_count][(*count)++] = read_component(arena, call, text, length, raw);
            more = text[length] == ',';
            text += length + more;
        }
        call->source_count++;
    }
}

unsigned hn_call_fold(Arena *arena, OpCall *call, uint64_t result[MAX_COMPONENTS]) {
    const OpInfo *op = call->op;
    if (call->source_count != op->source_count)
        fail_source_count(arena, op);
    unsigned components = 1;
    for (unsigned i = 0; i < op->source_count; i++)
        if (!op->sources[i].components)
            components = MAX(components, call->lengths[i]);
    const uint64_t *sources[MAX_SOURCES];
    for (unsigned i = 0; i < op->source_count; i++) {
        unsigned needed = op->sources[i].components ? op->sources[i].components : components;
        if (call->lengths[i] != needed && call->lengths[i] != 1)
            hn_fail(arena->failure, HONE_ERROR_USAGE, "source %u of %s has %u components, not %u", i + 1,
                    op->name, call->lengths[i], needed);
        for (unsigned k = call->lengths[i]; k < needed; k++)
            call->sources[i][k] = call->sources[i][0];
        sources[i] = call->sources[i];
    }
    hn_fold(op, call->bits, components, call->mode, sources, result);
    return op->result.components ? op->result.components : components;
}

// Showing values

// The fewest digits that read back as the same float.
static void put_float(Text *out, uint64_t value, unsigned bits) {
    double real = hn_float_value(value, bits);
    char digits[32] = "nan";
    for (int precision = 1; precision <= 17 && !isnan(real); precision++) {
        uint64_t read_back;
        snprintf(digits, sizeof digits, "%.*g", precision, real);
        bool is_short_whole = strchr(digits, '+') && fabs(real) < 1e7;
        if (!is_short_whole && parse_float(digits, bits, &read_back) && read_back == value)
            break;
    }
    hn_text_printf(out, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
}

void hn_put_value(Text *out, unsigned base, unsigned bits, uint64_t value) {
    bool negative = base == BASE_INT && top_bit(value, bits);
    if (base == BASE_FLOAT)
        put_float(out, value, bits);
    else if (base == BASE_BOOL || bits == 1)
        text_puts(out, value ? "true" : "false");
    else
        hn_text_printf(out, "%s%llu", negative ? "-" : "",
                       (unsigned long long)negated_if(negative, value, bits));
}

const char *hn_call_answer(Arena *arena, OpCall *call) {
    uint64_t result[MAX_COMPONENTS];
    unsigned count = hn_call_fold(arena, call, result), bits = op_type_bits(call->op->result, call->bits);
    Text out = {.arena = arena};
    for (unsigned i = 0; i < count; i++) {
        text_puts(&out, i ? "," : "");
        hn_put_value(&out, call->op->result.base, bits, result[i]);
    }
    for (unsigned i = 0; i < count; i++)
        hn_text_printf(&out, "%s0x%0*llx", i ? "," : " (", (int)(bits + 3) / 4,
                       (unsigned long long)result[i]);
    text_puts(&out, ")");
    return text_string(&out);
}
