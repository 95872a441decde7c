#include "cli/rule_files.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/files.h"

bool hn_read_rule_files(RuleSet *set, char *const *paths) {
    for (const RuleFile *file = hn_rule_files; file->path && !*paths; file++)
        hn_rules_parse(set, file->path, file->text, file->size);
    for (; *paths; paths++) {
        size_t size;
        char *bytes = hn_read_file(*paths, &size);
        if (!bytes)
            return false;
        const char *text = hn_arena_string(set->arena, bytes, size);
        free(bytes);
        hn_rules_parse(set, hn_input_name(*paths), text, size);
    }
    for (uint32_t i = 0; i < set->warnings.count; i++)
        fprintf(stderr, "%s\n", set->warnings.items[i]);
    return true;
}
