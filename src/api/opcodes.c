// The calls of <hone/ops.h>: a checked view of the opcode table and of its folders.
#include "hone/ops.h"

#include "base/float_env.h"
#include "ir/grammar.h"
#include "opt/rules/user_rules.h"

_Static_assert((int)HONE_OP_COMMUTATIVE == OP_COMMUTATIVE && (int)HONE_OP_ASSOCIATIVE == OP_ASSOCIATIVE &&
                   (int)HONE_OP_SELECTION == OP_SELECTION && (int)HONE_OP_DERIVATIVE == OP_DERIVATIVE &&
                   (int)HONE_OP_MOVES_BITS == OP_MOVES_BITS &&
                   (int)HONE_OP_MAY_BE_POISON == OP_MAY_BE_POISON &&
                   (int)HONE_OP_MAY_BE_UNDEFINED == OP_MAY_BE_UNDEFINED &&
                   (int)HONE_OP_APPROXIMATE == OP_USES_LIBM,
               "the public properties are the table's");
_Static_assert((int)HONE_ROUND_TO_ZERO == FOLD_ROUND_TOWARD_ZERO &&
                   (int)HONE_FLUSH_TO_ZERO == FOLD_FLUSH_TO_ZERO && (int)HONE_MAX_SOURCES == MAX_SOURCES &&
                   (int)HONE_MAX_COMPONENTS == MAX_COMPONENTS,
               "the public modes and limits are the folder's");

// One call's arguments, and memory that lasts as long as it does.
typedef struct OpQuestion {
    const hone_rules *rules;
    void (*answer)(struct OpQuestion *question);
    Arena arena;
    uint32_t opcode;
    const char *name;
    hone_op_part part;
    hone_buffer *text;
    uint32_t bits, components, mode;
    const uint64_t *const *sources;
    uint64_t *result;
} OpQuestion;

static void answer_question(Failure *failure, void *context) {
    OpQuestion *question = context;
    question->arena.failure = failure;
    question->answer(question);
}

static hone_status ask_of_table(OpQuestion *question, hone_message *message) {
    if (question->rules)
        question->arena.allocator = question->rules->arena.allocator;
    FloatEnv environment;
    float_env_enter(&environment);
    hone_status status = hn_try(answer_question, question, message);
    float_env_leave(&environment);
    hn_arena_free(&question->arena);
    return status;
}

static const OpInfo *table_entry(const hone_rules *rules, uint32_t opcode) {
    const OpTable *table = rules_ops(rules);
    return op_is_alu(opcode) && opcode - OP_FIRST_ALU < table->count ? &table->ops[opcode - OP_FIRST_ALU]
                                                                     : NULL;
}

static const OpInfo *entry_asked_about(const OpQuestion *question) {
    const OpInfo *op = table_entry(question->rules, question->opcode);
    if (!op)
        hn_fail(question->arena.failure, HONE_ERROR_USAGE, "%u is not an ALU opcode",
                (unsigned)question->opcode);
    return op;
}

uint32_t hone_op_at(const hone_rules *rules, size_t index) {
    return index < rules_ops(rules)->count ? OP_ALU((uint32_t)index) : HONE_NONE;
}

static void find_by_name(OpQuestion *question) {
    const OpTable *table = rules_ops(question->rules);
    if (!question->name)
        hn_fail(question->arena.failure, HONE_ERROR_USAGE, "the name, or the place for the opcode, is NULL");
    int index = hn_op_find(table, question->name);
    if (index >= 0) {
        question->opcode = OP_ALU((uint32_t)index);
        return;
    }
    for (uint32_t opcode = 0; opcode < hn_core_grammar_count; opcode++) {
        if (core_grammar(opcode) && strcmp(grammar_name(core_grammar(opcode)->name), question->name) == 0) {
            question->opcode = opcode;
            return;
        }
    }
    hn_fail(question->arena.failure, HONE_ERROR_USAGE, "no opcode '%.100s'%s", question->name,
            hn_op_suggestion(table, &question->arena, question->name));
}

hone_status hone_op_find(const hone_rules *rules, const char *name, uint32_t *opcode, hone_message *message) {
    OpQuestion question = {
        .rules = rules, .answer = find_by_name, .opcode = HONE_NONE, .name = opcode ? name : NULL};
    hone_status status = ask_of_table(&question, message);
    if (opcode)
        *opcode = question.opcode;
    return status;
}

static hone_shape public_shape(OpType type) {
    return (hone_shape){(hone_base)type.base, type.bits, type.components};
}

hone_op_info hone_op_info_of(const hone_rules *rules, uint32_t opcode) {
    const OpInfo *op = table_entry(rules, opcode);
    if (!op)
        return (hone_op_info){0};
    hone_op_info info = {.name = op->name,
                         .properties = op->properties & (HONE_OP_APPROXIMATE * 2 - 1),
                         .widths = op->widths,
                         .result = public_shape(op->result),
                         .source_count = op->source_count};
    for (unsigned i = 0; i < op->source_count; i++)
        info.sources[i] = public_shape(op->sources[i]);
    return info;
}

// The built-in table has no text, so that is parsed afresh unless the rules already hold it.
static void describe_part(OpQuestion *question) {
    const OpInfo *op = entry_asked_about(question);
    if (!question->text || (unsigned)question->part > HONE_OP_MEANING)
        hn_fail(question->arena.failure, HONE_ERROR_USAGE, "the buffer is NULL, or the part is unknown");
    OpSet set = {.arena = &question->arena};
    if (question->rules && question->rules->ops.table.count)
        set = question->rules->ops;
    else
        hn_op_set_add_builtin(&set);
    const OpEntry *entry = &set.entries.items[question->opcode - OP_FIRST_ALU];
    Text text = {.arena = &question->arena};
    if (question->part == HONE_OP_SOURCE_NAMES)
        for (unsigned i = 0; i < op->source_count; i++)
            hn_text_printf(&text, "%s%s", i ? "," : "", entry->source_names[i]);
    else
        text_puts(&text, question->part == HONE_OP_MEANING ? entry->meaning_text : entry->description);
    memcpy(hn_buffer_allocate(&question->arena, question->text, text.chars.count), text_string(&text),
           text.chars.count);
}

hone_status hone_op_describe(const hone_rules *rules, uint32_t opcode, hone_op_part part, hone_buffer *out,
                             hone_message *message) {
    if (out)
        *out = (hone_buffer){0};
    return ask_of_table(
        &(OpQuestion){.rules = rules, .answer = describe_part, .opcode = opcode, .part = part, .text = out},
        message);
}

static void check_fold_source(const OpQuestion *question, const OpInfo *op, unsigned index) {
    const uint64_t *lanes = question->sources[index];
    OpType type = op->sources[index];
    unsigned bits = op_type_bits(type, question->bits);
    if (!lanes)
        hn_fail(question->arena.failure, HONE_ERROR_USAGE, "source %u of %s is NULL", index + 1, op->name);
    for (unsigned i = 0; i < (type.components ? type.components : question->components); i++)
        if (type.base == BASE_BOOL ? lanes[i] && lanes[i] != width_mask(bits) : lanes[i] > width_mask(bits))
            hn_fail(question->arena.failure, HONE_ERROR_USAGE, "source %u of %s: 0x%llx is no %s%u",
                    index + 1, op->name, (unsigned long long)lanes[i], hn_base_type_name(type.base), bits);
}

static void fold_constants(OpQuestion *question) {
    Failure *failure = question->arena.failure;
    const OpInfo *op = entry_asked_about(question);
    if (!op->widths)
        question->bits = 0;
    else if (!base_type_has_width(BASE_INT, question->bits) || !(op->widths & question->bits))
        hn_fail(failure, HONE_ERROR_USAGE, "%s has no width %u", op->name, (unsigned)question->bits);
    if (question->components < 1 || question->components > MAX_COMPONENTS)
        hn_fail(failure, HONE_ERROR_USAGE, "an instruction has 1 to %d components", MAX_COMPONENTS);
    if (question->mode > (HONE_ROUND_TO_ZERO | HONE_FLUSH_TO_ZERO))
        hn_fail(failure, HONE_ERROR_USAGE, "0x%x is not a float mode", (unsigned)question->mode);
    if (!question->sources || !question->result)
        hn_fail(failure, HONE_ERROR_USAGE, "the sources or the result is NULL");
    for (unsigned i = 0; i < op->source_count; i++)
        check_fold_source(question, op, i);
    uint64_t lanes[MAX_COMPONENTS];
    unsigned length = op->result.components ? op->result.components : question->components;
    hn_fold(op, question->bits, length, question->mode, question->sources, lanes);
    memcpy(question->result, lanes, length * sizeof *lanes);
}

hone_status hone_op_fold(const hone_rules *rules, uint32_t opcode, uint32_t bits, uint32_t components,
                         uint32_t mode, const uint64_t *const *sources, uint64_t *result,
                         hone_message *message) {
    OpQuestion question = {.rules = rules,
                           .answer = fold_constants,
                           .opcode = opcode,
                           .bits = bits,
                           .components = components,
                           .mode = mode,
                           .sources = sources};
    question.result = result;
    return ask_of_table(&question, message);
}
