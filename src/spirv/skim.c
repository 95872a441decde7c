// A quick look at the functions before any is read. Reading follows branches, so it has to know beforehand
// where each label is, which blocks start loops, what each edge gives to phis, and how each variable is used.
// After this, every instruction is known to the grammar, inside the module, and long enough for the operands
// that it must have.
#include <stdlib.h>

#include "spirv/reader.h"

static void note_offset(Reader *r, Id *id, const uint32_t *words) {
    if (id->offset || id->ref)
        hn_read_invalid(r, "an id is defined twice");
    id->offset = (uint32_t)(words - r->words);
}

static void note_branch(Reader *r, uint32_t target) {
    Id *id = id_at(r, target);
    bool is_back_edge = id->offset && id->loop_merge;
    r->has_joins |= id->is_branched_to && !id->is_merge && !is_back_edge;
    id->is_branched_to = true;
}

static void note_phi(Reader *r, uint32_t label, const uint32_t *words) {
    id_at(r, label)->has_phis = true;
    for (const uint32_t *pair = words + WORD_OPERANDS; pair + PAIR_WORDS <= words + word_count_of(words);
         pair += PAIR_WORDS)
        VECTOR_PUSH(&r->m->scratch, r->phi_inputs,
                    (PhiInput){label, pair[PAIR_BLOCK], (uint32_t)(words - r->words), pair[PAIR_VALUE]});
}

// Marks each word, taken as an id, as a variable that is used other than by loads and stores. A literal that
// looks like such an id only costs an optimisation.
static inline void expose(Reader *r, const uint32_t *word, const uint32_t *end) {
    for (; word < end; word++) {
        if (*word < r->dense_bound) {
            r->ids[*word].is_exposed = true;
            r->ids[r->ids[*word].base].is_exposed = true;
        }
    }
}

static inline void note_store(Reader *r, const uint32_t *words) {
    Id *pointer = id_at(r, words[WORD_STORE_POINTER]);
    pointer->store_count += pointer->store_count < 2;
    r->ids[pointer->base].is_exposed = true;
    expose(r, words + WORD_STORE_VALUE, words + STORE_WORDS);
}

static inline void note_chain(Reader *r, const uint32_t *words) {
    uint32_t base = words[WORD_CHAIN_BASE];
    if (base < r->dense_bound) {
        id_at(r, words[WORD_RESULT])->base = base;
        r->ids[r->ids[base].base].is_exposed = true;
    }
}

static int compare_inputs(const void *first, const void *second) {
    const PhiInput *a = first, *b = second;
    if (a->to != b->to)
        return a->to < b->to ? -1 : 1;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    if (a->phi != b->phi)
        return a->phi < b->phi ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static void skim(Reader *r) {
    const uint32_t *unknown = NULL;
    Id *function = NULL;
    uint32_t label = 0;
    for (const uint32_t *words = r->current; words < r->end; words += word_count_of(words)) {
        const Grammar *grammar = start_instruction(r, words);
        switch (opcode_of(words)) {
        case SpvOpLoad:
        case SpvOpVariable:
        case SpvOpVectorShuffle:
        case SpvOpCompositeExtract:
        case SpvOpLine: break;
        case SpvOpStore: note_store(r, words); break;
        case SpvOpAccessChain: note_chain(r, words); break;
        case SpvOpLabel: note_offset(r, id_at(r, label = words[WORD_FIRST]), words); break;
        case SpvOpLoopMerge:
            id_at(r, words[WORD_MERGE_BLOCK])->is_merge = id_at(r, words[WORD_CONTINUE_TARGET])->is_merge =
                true;
            if (label)
                id_at(r, label)->loop_merge = (uint32_t)(words - r->words);
            break;
        case SpvOpSelectionMerge: id_at(r, words[WORD_MERGE_BLOCK])->is_merge = true; break;
        case SpvOpBranch: note_branch(r, words[WORD_FIRST]); break;
        case SpvOpBranchConditional:
            note_branch(r, words[WORD_TRUE_LABEL]);
            note_branch(r, words[WORD_FALSE_LABEL]);
            break;
        case SpvOpFunction:
            if (function)
                hn_read_invalid(r, "the function before has no end");
            note_offset(r, function = id_at(r, words[WORD_RESULT]), words);
            break;
        case SpvOpFunctionEnd:
            if (!function)
                hn_read_invalid(r, "no function is open");
            function->function_end = (uint32_t)(words - r->words);
            function = NULL;
            break;
        default:
            if (grammar->lifting_count && opcode_of(words) != SpvOpSelect && opcode_of(words) != SpvOpBitcast)
                break;
            if (opcode_of(words) == SpvOpPhi && label)
                note_phi(r, label, words);
            if (grammar == hn_grammars && !unknown)
                unknown = words;
            expose(r,
                   words + (opcode_of(words) == SpvOpExtInst ? WORD_EXT_OPERANDS
                                                             : 1 + grammar->has_type + grammar->has_result),
                   words + word_count_of(words));
        }
    }
    if (function)
        hn_read_invalid(r, "the module is cut short inside a function");
    if (unknown)
        hn_read_unknown(r, "instruction", opcode_of(unknown));
}

void hn_read_skim(Reader *r) {
    if (r->has_skimmed)
        return;
    r->has_skimmed = true;
    const uint32_t *current = r->current;
    skim(r);
    r->current = current;
    if (r->phi_inputs.count)
        qsort(r->phi_inputs.items, r->phi_inputs.count, sizeof(PhiInput), compare_inputs);
}

size_t hn_read_phi_inputs(const Reader *r, uint32_t from, uint32_t to, const PhiInput **inputs) {
    const PhiInput *first = r->phi_inputs.items;
    const PhiInput *end = first + r->phi_inputs.count;
    for (size_t count = r->phi_inputs.count; count;) {
        size_t half = count / 2;
        bool is_before = compare_inputs(first + half, &(PhiInput){.to = to, .from = from}) < 0;
        first += is_before ? half + 1 : 0;
        count = is_before ? count - half - 1 : half;
    }
    const PhiInput *after = *inputs = first;
    while (after < end && after->to == to && after->from == from)
        after++;
    return (size_t)(after - first);
}
