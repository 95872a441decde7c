// What is known of a value without running the shader. Facts hold for every component, under the opcodes'
// total meaning. They are found on demand, looking a bounded way back, so no pass has to keep them up to
// date.
#ifndef HONE_OPT_FACTS_H
#define HONE_OPT_FACTS_H

#include "ir/ir.h"

typedef struct Facts {
    // Read as an unsigned integer:
    uint64_t zeros, ones; // the bits that are known; those past the width are zeros
    uint64_t least, most;
    // Read as a float:
    double low, high;
    bool may_be_nan;
} Facts;

enum { FACT_CACHE_SIZE = 128, MAX_FACT_SOURCES = 3 };

// A value never changes, so what was found stays true. `values` starts as zeros.
typedef struct FactCache {
    Ref values[FACT_CACHE_SIZE];
    Facts facts[FACT_CACHE_SIZE];
} FactCache;

Facts hn_facts_unknown(unsigned bits);
Facts hn_facts_of_constant(uint64_t value, unsigned bits, BaseType base);

// Of an opcode's result. `bits` is the width of its unsized types, and `same` says that the first two
// sources are one value.
Facts hn_facts_of_op(const OpTable *ops, unsigned op, unsigned bits, const Facts *sources, bool same);

// Whether hn_facts_of_op may be asked.
static inline bool facts_cover_op(const OpInfo *op) {
    return op->source_count <= MAX_FACT_SOURCES && !op->result.components;
}

// `value` is a scalar or a vector.
Facts hn_facts_of_value(const Module *m, FactCache *cache, Ref value);

#endif
