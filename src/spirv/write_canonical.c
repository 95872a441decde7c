// Numbers ids so that modules compress well together. Counting from 1 lets one early difference change every
// later word; here an id depends on little but what it names.
//
// The ids come in runs of 256. A declaration has a place in the first run by a hash of what it declares, so a
// vec4 has one id in every module. Code takes the next id of the run for its opcode, so one more load
// renumbers only loads. Whatever finds its run full follows the last.
//
// The words that are ids are those that change when the module is written again from another first id.
#include "base/hash.h"
#include "spirv/writer.h"

enum { RUN_LENGTH = 256, CODE_RUNS = 61 };

typedef struct Renumbering {
    uint32_t *ids, *hashes; // by the id that was written
    bool is_taken[RUN_LENGTH];
    uint32_t code_counts[CODE_RUNS];
    uint32_t next_spare;
} Renumbering;

static uint32_t hash_declaration(const Renumbering *r, const uint32_t *words, const uint32_t *shifted) {
    uint64_t hash = 0;
    for (unsigned i = 0; i < word_count_of(words); i++)
        hash = hash_step(hash, words[i] == shifted[i] ? words[i] : r->hashes[words[i]]);
    return hash_finish(hash);
}

static uint32_t id_for_declaration(Renumbering *r, uint32_t hash) {
    for (uint32_t step = 0; step < RUN_LENGTH; step++) {
        uint32_t id = (hash + step) % RUN_LENGTH;
        if (id && !r->is_taken[id]) {
            r->is_taken[id] = true;
            return id;
        }
    }
    return r->next_spare++;
}

static uint32_t id_for_code(Renumbering *r, uint32_t first_word) {
    uint32_t run = hash_finish(hash_step(0, first_word)) % CODE_RUNS;
    return r->code_counts[run] < RUN_LENGTH ? (1 + run) * RUN_LENGTH + r->code_counts[run]++
                                            : r->next_spare++;
}

static void choose_ids(Renumbering *r, const Words *section, const Words *shifted, bool is_code) {
    for (uint32_t at = 0; at < section->count; at += word_count_of(section->items + at)) {
        const uint32_t *words = section->items + at;
        const Grammar *grammar = known_grammar(opcode_of(words));
        if (!grammar->has_result)
            continue;
        uint32_t id = words[grammar->has_type ? (unsigned)WORD_RESULT : (unsigned)WORD_FIRST];
        r->hashes[id] = is_code ? 0 : hash_declaration(r, words, shifted->items + at);
        r->ids[id] = is_code ? id_for_code(r, *words) : id_for_declaration(r, r->hashes[id]);
    }
}

void hn_canonicalize_ids(Writer *w, const Writer *shifted) {
    Renumbering r = {.ids = ARENA_NEW(&w->m->scratch, uint32_t, w->bound),
                     .hashes = ARENA_NEW(&w->m->scratch, uint32_t, w->bound),
                     .next_spare = (1 + CODE_RUNS) * RUN_LENGTH};
    for (unsigned i = 0; i < SECTION_COUNT; i++)
        choose_ids(&r, &w->sections[i], &shifted->sections[i], i == SECTION_FUNCTIONS);
    w->bound = 1;
    for (unsigned i = 0; i < SECTION_COUNT; i++) {
        uint32_t *words = w->sections[i].items;
        for (uint32_t at = 0; at < w->sections[i].count; at++) {
            if (words[at] != shifted->sections[i].items[at]) {
                words[at] = r.ids[words[at]];
                w->bound = MAX(w->bound, words[at] + 1);
            }
        }
    }
}
