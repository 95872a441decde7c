#include <stdlib.h>

#include "cli/files.h"
#include "fuzz.h"
#include "hone/rules.h"
#include "opt/rules/user_rules.h"

// Parsing the built-in opcodes for each input would take nearly all of the time. The vectors that are lent
// are full, so adding to one copies it.
static void lend_builtin_ops(hone_rules *borrower) {
    static hone_rules *lender;
    if (!lender && (hone_rules_create(NULL, &lender, NULL) || hone_rules_add_ops(lender, "", "", 0, NULL)))
        abort();
    OpSet *ops = &borrower->ops;
    *ops = lender->ops;
    ops->arena = &borrower->arena;
    ops->entries.capacity = ops->entries.count;
    ops->infos.capacity = ops->infos.count;
    ops->names.capacity = ops->names.count;
    ops->helpers.capacity = ops->helpers.count;
}

void apply_rules(const char *ops, size_t ops_size, const char *rules, size_t rules_size) {
    static char *spirv;
    static size_t size;
    const char *path = getenv("HONE_FUZZ_MODULE");
    if (!spirv && path)
        spirv = hn_read_file(path, &size);
    hone_rules *set;
    if (!spirv || hone_rules_create(NULL, &set, NULL) != HONE_OK)
        abort();
    if (ops_size)
        lend_builtin_ops(set);
    hone_message message;
    if ((ops_size == 0 || hone_rules_add_ops(set, "fuzz.ops", ops, ops_size, &message) == HONE_OK) &&
        hone_rules_add(set, "fuzz.rules", rules, rules_size, &message) == HONE_OK) {
        hone_options options = HONE_OPTIONS_INIT;
        options.rules = set;
        hone_buffer out;
        hone_optimize(spirv, size, &options, &out, &message);
        hone_buffer_free(&out);
    }
    hone_rules_free(set);
}
