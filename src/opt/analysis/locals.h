// A survey of how a function uses its local variables, from which `promote` and its helpers decide what to do
// with each. On its way it merges access chains, so that each chain into a variable starts at the variable.
#ifndef HONE_OPT_ANALYSIS_LOCALS_H
#define HONE_OPT_ANALYSIS_LOCALS_H

#include "opt/analysis/constructs.h"
#include "opt/analysis/pointers.h"

// Arms are named by their numbers in the survey's tree.
typedef struct Local {
    Ref variable;
    uint32_t home; // the innermost arm that holds every access
    uint32_t first_access_arm;
    Ref first_store;
    Ref only_value; // that its initialiser and every store of the whole give it, or NO_REF
    uint32_t store_count;
    uint32_t mention_count; // loads, stores and chains
    bool is_accessed;
    bool starts_with_store; // its first access is a store of the whole
    bool escapes;           // something other than loads and stores can reach it
    bool has_chains, has_whole_access, has_partial_store;
    bool is_stored_in_loop;
    bool has_varying_first_index;
    bool has_varying_index; // other than into a vector
} Local;

// Whether no access can see what the variable held before its home was entered.
static inline bool starts_afresh(const Local *local) {
    return local->starts_with_store && local->first_access_arm == local->home;
}

typedef struct Store {
    uint32_t local, arm;
} Store;

typedef struct Survey {
    Local *locals;
    uint32_t count;
    NOTES(uint32_t) index; // of each variable in `locals`; the caller takes this, and gives it back
    ArmTree tree;
    VECTOR(Store) stores; // in order
    Words stores_before;  // by arm: how many come before it
    uint32_t exit_count;
} Survey;

void hn_survey_locals(Module *m, Ref function, Survey *survey);

// The variable that the pointer is, or is a chain into; or NULL.
static inline Local *local_of(const Module *m, const Survey *survey, Ref pointer) {
    Ref root = address_of(m, pointer).root;
    return is_local_variable(m, root) ? &survey->locals[survey->index.of[root]] : NULL;
}

#endif
