// The rule matcher, as the passes use it.
#ifndef HONE_OPT_REWRITE_H
#define HONE_OPT_REWRITE_H

#include "ir/ir.h"
#include "lang/match_table.h"

typedef struct Rewriter Rewriter;

// For one sweep over one function, in the module's scratch arena: the pass `simplify` of
// options->rules, and then the built-in one.
Rewriter *hn_simplify_rewriter(Module *m, const hone_options *options);

// Tries the rules on an instruction whose operands are resolved and already simplified. If one fires,
// the new instructions are put before `ref`, and the result, which has `ref`'s type, is returned; the sweep
// then replaces `ref` and visits the new instructions, which folds and numbers them. Otherwise NO_REF.
// The rewriter bounds the rewrites that can follow from one instruction.
Ref hn_rewrite(Rewriter *rewriter, Ref ref);

// For a lowering pass, in the module's scratch arena. `builtin` and `options` may be NULL.
Rewriter *hn_lowering_rewriter(Module *m, const MatchTable *user, const MatchTable *builtin,
                               const hone_options *options);

// Rewrites each instruction, and then what it became. Those from `first_folded` on are folded if they can be.
void hn_rewrite_until_done(Rewriter *rewriter, Ref function, Ref first_folded);

// Runs the passes of options->rules that are not `simplify`, such as a target's lowering, in order.
void hn_lower_for_target(Module *m, Ref function, const hone_options *options);

// Runs the pass `spirv`, after which each ALU instruction has a native form that keeps its meaning.
void hn_lower_for_spirv(Module *m, Ref function);

// Fails if a line of options->disabled_rules, which is not NULL, names no rule.
void hn_check_disabled_rules(const Module *m, const hone_options *options);

#endif
