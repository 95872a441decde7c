// Applies a pass's rules, the user's before the built-in ones, and sees to it that they stop.
//
// A *chain* is the rewrite of one instruction and every rewrite of what that made. Its length is limited, and
// the rules that are still firing near the limit are the ones that undo each other.
#include "opt/rules/rewrite.h"

#include "ir/control.h"
#include "opt/rules/match.h"
#include "opt/rules/user_rules.h"
#include "opt/rules/widen_booleans.h"
#include "opt/values/fold.h"

enum { MAX_CHAIN = 1024, MAX_SUSPECTS = 8 };

typedef struct Chain {
    Ref first_made, end_made; // its instructions lie between these
    unsigned length, user_rewrites;
    unsigned suspect_count;
    struct {
        const char *file;
        unsigned line;
    } suspects[MAX_SUSPECTS];
} Chain;

struct Rewriter {
    const MatchTable *user, *builtin; // either may be NULL
    const hone_options *options;
    Chain chain;
    Matcher matcher;
};

static const MatchTable *user_table(const hone_rules *rules, const char *pass) {
    for (uint32_t i = 0; rules && i < rules->passes.count; i++)
        if (strcmp(rules->passes.items[i].name, pass) == 0)
            return &rules->passes.items[i].table;
    return NULL;
}

static Rewriter *new_rewriter(Module *m, Purpose purpose, const MatchTable *user, const MatchTable *builtin,
                              const hone_options *options) {

    Rewriter *rewriter = ARENA_RAW(&m->scratch, Rewriter, 1);
    rewriter->user = user;
    rewriter->builtin = builtin;
    rewriter->options = options;
    rewriter->chain.first_made = UINT32_MAX;
    hn_matcher_start(&rewriter->matcher, m, purpose,
                     MAX(user ? user->max_steps : 0, builtin ? builtin->max_steps : 0));
    if (options && (options->disabled_rules || options->on_change))
        rewriter->matcher.user_say = options;
    return rewriter;
}

// User opcodes are indices in one table, so rules can serve only a module that has theirs.
static const hone_rules *usable_rules(const Module *m, const hone_options *options) {
    const hone_rules *rules = options ? options->rules : NULL;
    if (rules_ops(rules) != &hn_builtin_ops && rules_ops(rules) != m->ops)
        hn_fail(m->arena.failure, HONE_ERROR_USAGE,
                "these rules add opcodes, so the module must be read with them too");
    return rules;
}

Rewriter *hn_simplify_rewriter(Module *m, const hone_options *options) {
    return new_rewriter(m, TO_SIMPLIFY, user_table(usable_rules(m, options), "simplify"), &hn_simplify_table,
                        options);
}

Rewriter *hn_lowering_rewriter(Module *m, const MatchTable *user, const MatchTable *builtin,
                               const hone_options *options) {
    return new_rewriter(m, TO_LOWER, user, builtin, options);
}

// They are kept in the order of their lines, so that a cycle reads the same wherever it was entered.
static void suspect(Chain *chain, const char *file, unsigned line) {
    for (unsigned i = 0; i < chain->suspect_count; i++)
        if (chain->suspects[i].file == file && chain->suspects[i].line == line)
            return;
    if (chain->suspect_count == MAX_SUSPECTS)
        return;
    unsigned place = chain->suspect_count++;
    for (; place && chain->suspects[place - 1].line > line; place--)
        chain->suspects[place] = chain->suspects[place - 1];
    chain->suspects[place].file = file;
    chain->suspects[place].line = line;
}

static _Noreturn void fail_to_stop(Module *m, const Chain *chain) {
    Text places = {.arena = &m->scratch};
    for (unsigned i = 0; i < chain->suspect_count; i++)
        hn_text_printf(&places, "%s%s:%u", i ? ", " : "", chain->suspects[i].file, chain->suspects[i].line);
    hn_fail(m->arena.failure, chain->user_rewrites ? HONE_ERROR_USAGE : HONE_ERROR_INTERNAL,
            chain->suspect_count > 1 ? "these rules undo each other: %s"
                                     : "this rule keeps matching its own result: %s",
            text_string(&places));
}

static bool continues_chain(const Rewriter *rewriter, Ref ref) {
    return ref >= rewriter->chain.first_made && ref < rewriter->chain.end_made;
}

static Ref fire(Rewriter *rewriter, Ref ref) {
    Matcher *matcher = &rewriter->matcher;
    Module *m = matcher->m;
    Chain *chain = &rewriter->chain;
    if (!continues_chain(rewriter, ref)) {
        chain->first_made = m->inst_count;
        chain->length = chain->user_rewrites = chain->suspect_count = 0;
    }
    const char *strings = matcher->table->strings;
    const MatchRule *rule = matcher->rule;
    chain->user_rewrites += matcher->table == rewriter->user;
    if (++chain->length > MAX_CHAIN / 2)
        suspect(chain, strings + rule->file, rule->line);
    if (chain->length > MAX_CHAIN) {
#ifdef NDEBUG
        // Simplifying is optional, and no fault in hone's own rules should cost a user the shader.
        if (matcher->purpose == TO_SIMPLIFY && !chain->user_rewrites)
            return NO_REF;
#endif
        fail_to_stop(m, chain);
    }
    if (rewriter->options && rewriter->options->on_rewrite)
        rewriter->options->on_rewrite(rewriter->options->user, strings + rule->file, rule->line,
                                      strings + rule->text);

    Ref result = hn_build_replacement(matcher);
    chain->end_made = m->inst_count;
    return result;
}

static _Noreturn void fail_to_lower(const Rewriter *rewriter, Ref ref) {
    static const char modes[][9] = {"", "rtz", "ftz", "rtz, ftz"};
    const Matcher *matcher = &rewriter->matcher;
    const Module *m = matcher->m;
    const char *file = rewriter->user->strings + matcher->stopped->file;
    const char *opcode = op_is_alu(ir_op(m, ref)) ? ir_op_info(m, ir_op(m, ref))->name : "a vector";
    const char *asked = modes[matcher->stopped_by];
    if (!matcher->stopped_by)
        hn_fail(m->arena.failure, HONE_ERROR_USAGE,
                "%s:%u: cannot lower %s: the rule folds a constant, and the entry points' float modes differ",
                file, (unsigned)matcher->stopped->line, opcode);
    hn_fail(
        m->arena.failure, HONE_ERROR_USAGE,
        "%s:%u: cannot lower %s, since the shader asks for %s: add `under %s` if the rule holds there, or "
        "`unless %s` to leave the instruction",
        file, (unsigned)matcher->stopped->line, opcode, asked, asked, asked);
}

Ref hn_rewrite(Rewriter *rewriter, Ref ref) {
    if (rewriter->user) {
        rewriter->matcher.stopped = NULL;
        if (hn_match(&rewriter->matcher, rewriter->user, ref))
            return fire(rewriter, ref);
        if (rewriter->matcher.stopped)
            fail_to_lower(rewriter, ref);
        // If the built-in rules seem to be undoing the user's, the user's have the last word.
        if (rewriter->matcher.purpose == TO_SIMPLIFY && continues_chain(rewriter, ref) &&
            rewriter->chain.user_rewrites > 1)
            return NO_REF;
    }
    return rewriter->builtin && hn_match(&rewriter->matcher, rewriter->builtin, ref) ? fire(rewriter, ref)
                                                                                     : NO_REF;
}

void hn_rewrite_until_done(Rewriter *rewriter, Ref function, Ref first_folded) {
    Module *m = rewriter->matcher.m;
    for (Ref ref = ir_next(m, function); ref;) {
        ir_resolve_args(m, ir_at(m, ref));
        Ref before = ir_prev(m, ref);
        bool is_alu = op_is_alu(ir_op(m, ref));
        Ref result =
            is_alu && ref >= first_folded && !ir_has(m, ref, FLAG_PINNED) ? hn_fold_alu(m, ref) : NO_REF;
        if (!result && (is_alu || ir_op(m, ref) == SpvOpCompositeConstruct))
            result = hn_rewrite(rewriter, ref);
        if (result)
            hn_ir_replace(m, ref, result);
        ref = ir_next(m, result ? before : ref);
    }
}

// As in NIR, the last instruction goes first, so that the largest patterns are found before their parts are
// rewritten, and what a rule makes is left alone.
static void rewrite_once(Rewriter *rewriter, Ref function) {
    Module *m = rewriter->matcher.m;
    hn_ir_resolve_from(m, ir_next(m, function));
    for (Ref ref = head_end(m, function), before; ref != function; ref = before) {
        before = ir_prev(m, ref);
        Ref result = hn_rewrite(rewriter, ref);
        if (result)
            hn_ir_replace(m, ref, result);
    }
    hn_ir_resolve_from(m, ir_next(m, function));
}

void hn_lower_for_target(Module *m, Ref function, const hone_options *options) {
    const hone_rules *rules = usable_rules(m, options);
    for (uint32_t i = 0; rules && i < rules->passes.count; i++) {
        const UserPass *pass = &rules->passes.items[i];
        if (strcmp(pass->name, "simplify") == 0 || strcmp(pass->name, "spirv") == 0)
            continue;
        Ref first_made = m->inst_count;
        if (strcmp(pass->name, "widen_booleans") == 0)
            hn_widen_moved_booleans(m, function);
        Rewriter *rewriter = hn_lowering_rewriter(m, &pass->table, NULL, options);
        if (pass->is_single)
            rewrite_once(rewriter, function);
        else
            hn_rewrite_until_done(rewriter, function, first_made);
    }
}

void hn_lower_for_spirv(Module *m, Ref function) {
    Rewriter *rewriter = hn_lowering_rewriter(m, user_table(m->rules, "spirv"), &hn_spirv_table, NULL);
    hn_rewrite_until_done(rewriter, function, m->inst_count);
}
