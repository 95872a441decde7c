// Loads what --ops, --rules, --target and --option name, in that order, since each builds on those before.
#include <stdlib.h>

#include "cli/files.h"
#include "cli/opt.h"
#include "hone/rules.h"

typedef hone_status AddText(hone_rules *rules, const char *name, const char *text, size_t size,
                            hone_message *message);
typedef hone_status AddName(hone_rules *rules, const char *name, hone_message *message);

static bool add_files(hone_rules *rules, const Strings *paths, AddText *add) {
    for (size_t i = 0; i < paths->count; i++) {
        size_t size;
        char *text = hn_read_file(paths->items[i], &size);
        if (!text)
            return false;
        hone_message message;
        hone_status status = add(rules, paths->items[i], text, size, &message);
        free(text);
        if (status < 0)
            return hn_complain("%s", message.text);
    }
    return true;
}

static bool add_names(hone_rules *rules, const Strings *names, AddName *add) {
    hone_message message;
    for (size_t i = 0; i < names->count; i++)
        if (add(rules, names->items[i], &message) < 0)
            return hn_complain("%s", message.text);
    return true;
}

bool hn_load_opt_rules(const OptRequest *request, hone_rules **rules) {
    *rules = NULL;
    if (!request->ops_files.count && !request->rules_files.count && !request->targets.count &&
        !request->rule_options.count)
        return true;
    hone_message message;
    if (hone_rules_create(NULL, rules, &message) < 0)
        return hn_complain("%s", message.text);
    if (!add_files(*rules, &request->ops_files, hone_rules_add_ops) ||
        !add_files(*rules, &request->rules_files, hone_rules_add) ||
        !add_names(*rules, &request->targets, hone_rules_add_target) ||
        !add_names(*rules, &request->rule_options, hone_rules_enable))
        return false;
    for (size_t i = 0; hone_rules_warning(*rules, i); i++)
        hn_complain("%s", hone_rules_warning(*rules, i));
    return true;
}
