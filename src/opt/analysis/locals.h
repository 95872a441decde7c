// A survey of how a function uses its local variables, for `split` and `promote`. Afterwards each access
// chain into one starts at the variable, and the variable's slot `a` is its index in `locals`. Heads' slots
// `b` are cleared.
#ifndef HONE_OPT_LOCALS_H
#define HONE_OPT_LOCALS_H

#include "opt/analysis/pointers.h"
#include "opt/passes.h"

typedef struct Local {
    Ref variable;
    uint32_t home; // the innermost arm that holds every access
    uint32_t first_store_arm;
    Ref first_store;
    Ref only_value; // that its initialiser and every store of the whole give it, or NO_REF
    uint32_t store_count;
    uint32_t mention_count;              // loads, stores and chains
    bool is_accessed, starts_with_store; // a store of the whole, in `first_store_arm`
    bool escapes;                        // something other than loads and stores can reach it
    bool has_chains, has_whole_access, has_partial_store;
    bool is_stored_in_loop;
    bool has_varying_first_index;
    bool has_varying_index; // other than into a vector
} Local;

typedef struct ArmInfo {
    Ref head;
    uint32_t parent;        // index in `arms`
    uint32_t outside_loops; // the innermost arm around it, or itself, that is in no loop
    uint32_t first_store;   // index in `stores` of the first in its construct
    bool is_closed;
} ArmInfo;

typedef struct Store {
    uint32_t local, arm;
} Store;

typedef struct Survey {
    Local *locals;
    uint32_t count;
    VECTOR(ArmInfo) arms;
    VECTOR(Store) stores; // in order
} Survey;

void hn_survey_locals(Module *m, Ref function, Survey *survey);

// split.c and copies.c. Each returns whether it has changed anything, which outdates the survey.
bool hn_split_locals(Module *m, Ref function, const Survey *survey);
bool hn_remove_copies(Module *m, Ref function, const Survey *survey);

// The variable that the pointer is, or is a chain into; or NULL.
static inline Local *local_of(const Module *m, const Survey *survey, Ref pointer) {
    Ref root = op_is_chain(ir_op(m, pointer)) ? ir_arg(m, pointer, 0) : pointer;
    return is_local_variable(m, root) ? &survey->locals[m->slots[root].a] : NULL;
}

#endif
