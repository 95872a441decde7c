// What is behind the public hone_rules.
#ifndef HONE_OPT_USER_RULES_H
#define HONE_OPT_USER_RULES_H

#include "lang/match_table.h"
#include "lang/op_set.h"

typedef struct UserPass {
    const char *name;
    MatchTable table;
    bool is_single; // it is marked `once`
} UserPass;

struct hone_rules {
    Arena arena;
    Arena tables; // holds `passes`, which are built again after each change
    OpSet ops;    // empty until opcodes are added
    RuleSet set;
    Names enabled;
    VECTOR(UserPass) passes;
    Names cycles; // warnings of rules that never stop, which depend on the options
    // While the set holds only what `hone rules --emit-c` made, `set` has no rules: see api/rule_image.h.
    struct RuleImage *image;
};

// The opcode table of a module that is to be used with `rules`, which may be NULL.
static inline const OpTable *rules_ops(const hone_rules *rules) {
    return rules ? rules->set.ops : &hn_builtin_ops;
}

#endif
