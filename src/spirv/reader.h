// What the parts of the reader share. It reads the declarations in order. It then skims the functions, to
// find their labels, and reads each that something refers to, following its control flow. So unreachable
// functions and blocks are never turned into instructions.
#ifndef HONE_SPIRV_READER_H
#define HONE_SPIRV_READER_H

#include "ir/control.h"
#include "ir/grammar.h"
#include "spirv/words.h"

// Each arm is a scope, and they are numbered as they open. SCOPE_NONE is never open, and SCOPE_GLOBAL always
// is.
enum { SCOPE_NONE, SCOPE_GLOBAL };

// What a jump to a label means, while the construct in `frame` is open.
typedef struct Role {
    enum { ROLE_NONE, ROLE_BREAK, ROLE_ARM_END, ROLE_CASE } kind : 8;
    unsigned frame : 16;
} Role;

// All that is known of a SPIR-V id.
typedef struct Id {
    Ref ref;
    // Where `ref` can be used as it is; SCOPE_NONE for a function, or for what is not yet defined.
    uint32_t scope;
    uint32_t first_annotation, last_annotation;
    uint32_t offset; // of an OpLabel or OpFunction
    uint32_t base;   // of an access chain: the id that it starts from
    union {
        struct {                 // a label
            uint32_t loop_merge; // the offset of its OpLoopMerge
            Role role;
            uint32_t stamp;       // of the last search for a join that passed it
            uint32_t case_number; // among its switch's, from 1
        };
        struct { // a function
            uint32_t function_end, place, callee;
            uint32_t entry_number; // among the entry points, from 1
        };
        struct { // a variable that `is_followed`: see read_locals.h
            Ref held;
            uint32_t held_scope;
            uint32_t stores_made;
            bool is_final; // what it holds came from its only store
        };
    };
    Ref phi_variable;
    uint16_t flags;      // from decorations
    uint8_t store_count; // up to 2
    bool is_exposed;     // to something other than loads, and stores of the whole
    bool is_type, is_followed;
    bool is_forward : 1, has_phis : 1, is_merge : 1, is_branched_to : 1, is_linked : 1, has_fast_math : 1,
        visited : 1;
} Id;

// A forward reference from a declaration.
typedef struct Fixup {
    Ref *operand;
    uint32_t id;
    bool may_be_function;
} Fixup;

// A function that has been referred to, and the run of `references` that its body makes.
typedef struct Reached {
    Ref function;
    uint32_t offset;
    uint32_t first_reference, reference_count;
} Reached;

typedef struct Origin {
    uint32_t scope;
    Ref temporary; // in which the value leaves that scope; NO_REF until it does
} Origin;

// A store, a chain or the variable itself, which can go if the variable is never read.
typedef struct Mention {
    Ref inst;
    const Id *variable;
} Mention;

// How an instruction with these types was last lifted to an ALU opcode.
typedef struct Precedent {
    uint32_t form; // the SPIR-V opcode, or GLSL_FORM plus a number
    Ref type, first_type, last_type;
    uint16_t op, flags;
    bool is_swapped;
} Precedent;

enum { PRECEDENT_COUNT = 64 };

// What one edge gives one phi.
typedef struct PhiInput {
    uint32_t to, from;   // labels
    uint32_t phi, value; // an offset, and an id
} PhiInput;

typedef struct Frame Frame;

typedef struct Reader {
    Module *m;
    const uint32_t *words, *end;
    const uint32_t *current; // the instruction being read, for messages
    bool follows_locals, has_forward_pointers;

    // Indexed by id, unless the bound is far above the size: then `sparse_ids` is a hash table of them, and
    // `dense_bound` is 0.
    Id *ids;
    uint32_t *sparse_ids;
    uint32_t bound, dense_bound, sparse_mask;

    VECTOR(bool) is_id;
    VECTOR(Fixup) fixups;
    VECTOR(Reached) callees;
    Words references; // indices in `callees`
    Place place;
    NOTES(Origin) origins; // of the values in functions

    // From the skim.
    bool has_skimmed;
    bool has_joins;              // two branches go to one block that no merge instruction names
    VECTOR(PhiInput) phi_inputs; // sorted by edge

    // The function being read.
    Ref function, last_variable;
    const uint32_t *function_start, *function_end;
    VECTOR(Frame) frames;
    VECTOR(bool) scope_is_open;
    uint32_t scope, first_scope;
    uint32_t reentered_scope; // the first in the innermost arm that a later instruction may jump to
    VECTOR(Mention) mentions;
    Precedent precedents[PRECEDENT_COUNT];
} Reader;

// read.c
_Noreturn void hn_read_invalid(const Reader *r, const char *complaint);
_Noreturn void hn_read_unknown(const Reader *r, const char *kind, uint32_t value);
Id *hn_read_sparse_id(Reader *r, uint32_t id);
// The function with this id, which is queued to be read.
Ref hn_read_function_reference(Reader *r, uint32_t id);

static inline Id *id_at(Reader *r, uint32_t id) {
    return id < r->dense_bound ? &r->ids[id] : hn_read_sparse_id(r, id);
}

static inline Ref read_type_id(Reader *r, uint32_t id) {
    const Id *entry = id_at(r, id);
    if (!entry->is_type)
        hn_read_invalid(r, "an id that should name a type does not");
    return entry->ref;
}

static inline void check_types(const Reader *r, Ref ref) {
    const char *complaint = hn_ir_check(r->m, ref);
    if (complaint)
        hn_read_invalid(r, complaint);
}

// Makes `words` the current instruction, and fails unless it is inside the module and long enough for the
// operands that it must have. The grammar is an empty one if the opcode is unknown.
static inline const Grammar *start_instruction(Reader *r, const uint32_t *words) {
    r->current = words;
    const Grammar *grammar =
        opcode_of(words) < hn_core_grammar_count ? known_grammar(opcode_of(words)) : hn_grammars;
    if (word_count_of(words) > (size_t)(r->end - words))
        hn_read_invalid(r, "the module is cut short");
    if (word_count_of(words) <= (unsigned)grammar->has_type + grammar->has_result + grammar->required)
        hn_read_invalid(r, "the instruction is too short");
    return grammar;
}

// Gives `ref` the id's names and decorations.
void hn_read_apply_annotations(Reader *r, const Id *id, Ref ref);

static inline void define_in_scope(Reader *r, Id *id, Ref ref, uint32_t scope) {
    if (id->ref || id->offset)
        hn_read_invalid(r, "an id is defined twice");
    id->ref = ref;
    id->scope = scope;
    if (id->first_annotation || id->flags)
        hn_read_apply_annotations(r, id, ref);
}

static inline void define_global(Reader *r, Id *id, Ref ref) {
    define_in_scope(r, id, ref, SCOPE_GLOBAL);
}

static inline void define_value(Reader *r, Id *id, Ref ref) {
    r->origins.of[ref] = (Origin){.scope = r->scope};
    define_in_scope(r, id, ref, r->scope);
}

// skim.c: from the current instruction to the end of the module, unless that has been done.
void hn_read_skim(Reader *r);
// What an edge gives the phis at its end: a run of `phi_inputs`, whose length is returned.
size_t hn_read_phi_inputs(const Reader *r, uint32_t from, uint32_t to, const PhiInput **inputs);

static inline bool names_function(Reader *r, uint32_t id) {
    hn_read_skim(r);
    const Id *entry = id_at(r, id);
    return entry->offset && opcode_of(r->words + entry->offset) == SpvOpFunction;
}

// read_operands.c
// Which of the operands from `first` on are ids; they are checked against the grammar.
const bool *hn_read_classify(Reader *r, const uint32_t *words, unsigned first);
Ref hn_read_unusual_operand(Reader *r, uint32_t id);

// Whatever the id names, made visible at the cursor. This counts as a use.
static inline Ref read_operand(Reader *r, uint32_t id) {
    const Id *entry = id_at(r, id);
    Ref ref = r->scope_is_open.items[entry->scope] ? entry->ref : hn_read_unusual_operand(r, id);
    ir_at(r->m, ref)->uses++;
    return ref;
}

// An instruction in no list, whose operands from `first` on are `id_count` ids and then literals.
static inline Ref read_ids_then_literals(Reader *r, const uint32_t *words, Ref type, unsigned first,
                                         unsigned id_count) {
    unsigned count = word_count_of(words) - first;
    Ref ref = ir_new(r->m, opcode_of(words), type, id_count, count - id_count);
    Ref *operands = ir_at(r->m, ref)->args;
    for (unsigned i = 0; i < id_count; i++)
        operands[i] = read_operand(r, words[first + i]);
    for (unsigned i = id_count; i < count; i++)
        operands[i] = words[first + i];
    return ref;
}

// The same for any instruction that the grammar describes.
Ref hn_read_carried(Reader *r, const uint32_t *words);
// An OpVariable, checked, and in no list.
Ref hn_read_variable(Reader *r, const uint32_t *words);
// True if the instruction only says where the next ones came from.
bool hn_read_place(Reader *r, const uint32_t *words);

static inline void forget_place(Reader *r) {
    r->place = (Place){0};
    r->m->place = 0;
}

// read_annotations.c: a run of names and decorations. Returns the instruction after it.
const uint32_t *hn_read_annotations(Reader *r, const uint32_t *words);

// read_globals.c
void hn_read_declaration(Reader *r, const uint32_t *words, const Grammar *grammar);

// read_floats.c
void hn_read_float_controls(Reader *r, const Words *mode_offsets);
unsigned hn_permissions_of_mask(uint32_t fast_math);

// read_code.c: a block's instructions. Returns the first that is a merge instruction or a branch, or NULL
// after any other terminator.
const uint32_t *hn_read_code(Reader *r, const uint32_t *words);
void hn_read_ext_inst(Reader *r, const uint32_t *words);
// The variable that stands in for an OpPhi.
Ref hn_read_phi_variable(Reader *r, const uint32_t *phi);

// read_flow.c
void hn_read_function(Reader *r, Ref function);

#endif
