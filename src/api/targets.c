// The library holds the targets' files as text, and parses those that are asked for.
#include "api/targets.h"

RuleSet hn_rule_set(OpSet *ops) {
    return (RuleSet){.arena = ops->arena,
                     .ops = ops->table.count ? &ops->table : &hn_builtin_ops,
                     .add_target = hn_add_target,
                     .op_set = ops};
}

void hn_add_ops(RuleSet *set, const char *file, const char *text, size_t size) {
    if (set->op_set->table.count == 0)
        hn_op_set_add_builtin(set->op_set);
    hn_op_set_parse(set->op_set, file, text, size);
    set->ops = &set->op_set->table;
}

static const char *target_of(Arena *arena, const RuleFile *file) {
    const char *base_name = strrchr(file->path, '/') + 1;
    return hn_arena_string(arena, base_name, strcspn(base_name, "."));
}

static bool has_extension(const RuleFile *file, const char *extension) {
    return strcmp(strrchr(file->path, '.'), extension) == 0;
}

static const RuleFile *find_file(Arena *arena, const char *name, const char *extension) {
    for (const RuleFile *file = hn_target_files; file->path; file++)
        if (has_extension(file, extension) && strcmp(target_of(arena, file), name) == 0)
            return file;
    return NULL;
}

static _Noreturn void fail_unknown(Arena *arena, const char *name, const Location *at) {
    Text cause = {.arena = arena};
    hn_text_printf(&cause, "there is no target '%s'; the targets are", name);
    const char *separator = ":";
    for (const RuleFile *file = hn_target_files; file->path; file++) {
        if (has_extension(file, ".rules")) {
            hn_text_printf(&cause, "%s %s", separator, target_of(arena, file));
            separator = ",";
        }
    }
    if (at)
        hn_fail_at(arena, *at, "%s", text_string(&cause));
    hn_fail(arena->failure, HONE_ERROR_USAGE, "%s", text_string(&cause));
}

void hn_add_target(RuleSet *set, const char *name, const Location *at) {
    if (hn_find_in_names(&set->targets, name))
        return;
    const RuleFile *ops = find_file(set->arena, name, ".ops");
    const RuleFile *rules = find_file(set->arena, name, ".rules");
    if (!rules)
        fail_unknown(set->arena, name, at);
    const char *kept = target_of(set->arena, rules);
    VECTOR_PUSH(set->arena, set->targets, kept);
    if (ops)
        hn_add_ops(set, ops->path, ops->text, ops->size);
    uint32_t first = set->rules.count;
    hn_rules_parse(set, rules->path, rules->text, rules->size);
    for (uint32_t i = first; i < set->rules.count; i++)
        set->rules.items[i].from_target = true;
}

void hn_add_every_target(RuleSet *set) {
    for (const RuleFile *file = hn_target_files; file->path; file++)
        hn_add_target(set, target_of(set->arena, file), NULL);
}
