// Builds instructions that a rule's pattern matches, so that the real matcher can be tried on them.
#ifndef HONE_OPT_RULES_PATTERN_INSTANCE_H
#define HONE_OPT_RULES_PATTERN_INSTANCE_H

#include "ir/ir.h"
#include "lang/rule.h"

enum { EVERY_FLAG = FLAG_PERMISSIONS | FLAG_IN_DOMAIN };

// The caller chooses all but `m` and `function`.
typedef struct Program {
    Module *m;
    Ref function;
    const Rule *rule;
    uint8_t widths[MAX_WIDTH_CLASSES];
    unsigned lanes;                    // of the terms that may have any number
    BaseType sign;                     // of its integers
    unsigned flags;                    // of its instructions
    Ref variables[MAX_RULE_VARIABLES]; // one that is left NO_REF becomes an input
} Program;

// Makes a module with an empty function, and leaves the cursor in that. The caller destroys the module.
void hn_program_start(Program *p, Failure *failure, const hone_allocator *allocator);

// The type of a term of this width class.
Ref hn_program_type(const Program *p, BaseType base, unsigned class, unsigned components);

// A value of which nothing is known.
Ref hn_program_input(Module *m, Ref type);

Ref hn_program_splat(Module *m, Ref type, uint64_t bits);

// Builds the term, as a value of `base`.
Ref hn_program_term(Program *p, const Term *term, BaseType base);

#endif
