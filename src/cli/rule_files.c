#include "cli/rule_files.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/files.h"

bool hn_read_rule_files(RuleSet *set, char *const *paths) {
    for (uint32_t i = 0; i < hn_rule_file_count && !*paths; i++)
        hn_rules_parse(set, hn_rule_files[i].path, hn_rule_files[i].text, hn_rule_files[i].size);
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
