// Loads an image. It is part of the program, like its code, so past the stamp it is trusted.
#include "api/rule_image.h"

typedef struct PassConditions {
    const uint32_t *words;
    uint32_t rule_count;
    bool *is_off;
} PassConditions;

typedef struct RuleImage {
    const hone_rule_file *files;
    size_t file_count;
    OpTable ops;
    PassConditions *conditions; // by pass
} RuleImage;

typedef struct ImageReader {
    Arena *arena;
    const unsigned char *cursor, *end;
    size_t last_size;
} ImageReader;

static uint64_t absorb(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return hash;
}

// The samples show how this compiler lays out numbers and bit fields.
uint64_t hn_image_stamp(void) {
    static const MatchTest test = {1, 2, 3, 4, 5, 6};
    static const MatchTerm term = {1, 2, 3, 4, 5, 6, 7};
    static const uint32_t sizes[] = {IMAGE_FORMAT, sizeof(MatchRule), sizeof(Node), sizeof(ImageOp),
                                     PRIM_COUNT};
    uint64_t stamp = absorb(0, HONE_VERSION, sizeof HONE_VERSION);
    stamp = absorb(absorb(stamp, &test, sizeof test), &term, sizeof term);
    stamp = absorb(stamp, sizes, sizeof sizes);
    for (const OpInfo *op = hn_builtin_ops.ops; op < hn_builtin_ops.ops + hn_builtin_ops.count; op++)
        stamp = absorb(stamp + op->properties + op->widths, op->name, strlen(op->name));
    return stamp;
}

static const void *take(ImageReader *r) {
    uint64_t size = 0;
    size_t left = (size_t)(r->end - r->cursor);
    if (left >= sizeof size)
        memcpy(&size, r->cursor, sizeof size);
    uint64_t padded = (size + IMAGE_ALIGNMENT - 1) / IMAGE_ALIGNMENT * IMAGE_ALIGNMENT;
    if (left < sizeof size || padded > left - sizeof size)
        hn_fail(r->arena->failure, HONE_ERROR_INVALID, "the compiled rules are cut short");
    const void *part = r->cursor + sizeof size;
    r->cursor += sizeof size + padded;
    r->last_size = (size_t)size;
    return part;
}

static uint32_t take_number(ImageReader *r) {
    return *(const uint32_t *)take(r);
}

static const Meaning *take_meaning(ImageReader *r) {
    const ImageMeaning *stored = take(r);
    Meaning *meaning = ARENA_NEW(r->arena, Meaning, 1);
    meaning->nodes = take(r);
    meaning->node_count = (uint16_t)(r->last_size / sizeof(Node));
    meaning->result_count = stored->result_count;
    memcpy(meaning->results, stored->results, sizeof stored->results);
    memcpy(meaning->conditions, stored->conditions, sizeof stored->conditions);
    return meaning;
}

static OpInfo take_op(ImageReader *r) {
    const char *name = take(r);
    const ImageOp *stored = take(r);
    const Meaning **meanings = ARENA_NEW(r->arena, const Meaning *, WIDTH_COUNT);
    OpInfo op = {name,
                 hn_fold_by_meaning,
                 meanings,
                 stored->properties,
                 stored->widths,
                 stored->source_count,
                 .result = stored->result};
    memcpy(op.sources, stored->sources, sizeof op.sources);
    for (int bits = -1; (bits = op_next_width(&op, bits)) >= 0;)
        meanings[width_index((unsigned)bits)] = take_meaning(r);
    return op;
}

// The image's opcodes follow the built-in ones, and their names are merged.
static OpTable take_ops(ImageReader *r) {
    const OpTable *builtin = &hn_builtin_ops;
    uint32_t count = builtin->count + take_number(r);
    if (count == builtin->count) {
        take_number(r);
        return *builtin;
    }
    OpInfo *ops = memcpy(ARENA_RAW(r->arena, OpInfo, count), builtin->ops, builtin->count * sizeof(OpInfo));
    for (uint32_t i = builtin->count; i < count; i++)
        ops[i] = take_op(r);
    uint32_t own_names = take_number(r), merged = 0, copied = 0;
    OpName *names = ARENA_RAW(r->arena, OpName, builtin->name_count + own_names);
    for (uint32_t i = 0; i < own_names; i++) {
        const char *name = take(r);
        while (copied < builtin->name_count && strcmp(builtin->names[copied].name, name) < 0)
            names[merged++] = builtin->names[copied++];
        names[merged++] = (OpName){name, take_number(r)};
    }
    while (copied < builtin->name_count)
        names[merged++] = builtin->names[copied++];
    return (OpTable){ops, count, names, merged};
}

static UserPass take_pass(ImageReader *r, PassConditions *conditions) {
    UserPass pass = {.name = take(r)};
    const ImagePass *stored = take(r);
    pass.is_single = stored->is_single;
    pass.table.rule_count = stored->rule_count;
    pass.table.root_count = stored->root_count;
    pass.table.max_steps = stored->max_steps;
#define TAKE_ARRAY(name) pass.table.name = take(r);
    FOR_EACH_TABLE_ARRAY(TAKE_ARRAY)
#undef TAKE_ARRAY
    conditions->words = take(r);
    conditions->rule_count = stored->rule_count;
    pass.table.is_off = conditions->is_off = ARENA_NEW(r->arena, bool, stored->rule_count);
    return pass;
}

bool hn_image_load(hone_rules *rules, const void *bytes, size_t size, const hone_rule_file *files,
                   size_t file_count) {
    const uint64_t expected[] = {sizeof(uint64_t), hn_image_stamp()};
    if (size < sizeof expected || (uintptr_t)bytes % _Alignof(uint64_t) ||
        memcmp(bytes, expected, sizeof expected) != 0)
        return false;
    ImageReader r = {&rules->arena, bytes, (const unsigned char *)bytes + size, 0};
    take(&r);
    RuleImage *image = ARENA_NEW(r.arena, RuleImage, 1);
    *image = (RuleImage){files, file_count, .ops = take_ops(&r)};
    if (image->ops.count > hn_builtin_ops.count)
        rules->set.ops = &image->ops;
    for (uint32_t count = take_number(&r); count > 0; count--) {
        const char *option = take(&r);
        VECTOR_PUSH(r.arena, rules->set.options, option);
    }
    uint32_t pass_count = take_number(&r);
    image->conditions = ARENA_NEW(r.arena, PassConditions, pass_count);
    for (uint32_t i = 0; i < pass_count; i++) {
        UserPass pass = take_pass(&r, &image->conditions[i]);
        VECTOR_PUSH(&rules->tables, rules->passes, pass);
    }
    rules->image = image;
    return true;
}

// Moves `*cursor` past the condition.
static bool holds(const uint32_t **cursor, const bool *is_enabled) {
    uint32_t kind = *(*cursor)++;
    if (kind == WHEN_OPTION || kind == WHEN_ALWAYS)
        return kind == WHEN_ALWAYS || is_enabled[*(*cursor)++];
    bool left = holds(cursor, is_enabled);
    if (kind == WHEN_NOT)
        return !left;
    bool right = holds(cursor, is_enabled);
    return kind == WHEN_AND ? left && right : left || right;
}

void hn_image_apply_options(hone_rules *rules) {
    const Names *options = &rules->set.options;
    bool *is_enabled = ARENA_NEW(&rules->tables, bool, options->count);
    for (uint32_t i = 0; i < options->count; i++)
        for (uint32_t j = 0; j < rules->enabled.count; j++)
            is_enabled[i] |= rules->enabled.items[j] == options->items[i];
    for (uint32_t i = 0; i < rules->passes.count; i++) {
        PassConditions conditions = rules->image->conditions[i];
        for (uint32_t rule = 0; rule < conditions.rule_count; rule++)
            conditions.is_off[rule] = !holds(&conditions.words, is_enabled);
    }
}

const hone_rule_file *hn_image_files(const hone_rules *rules, size_t *count) {
    *count = rules->image->file_count;
    return rules->image->files;
}
