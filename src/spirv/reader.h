// What the parts of the reader share. It reads the declarations in order, then each function that something
// refers to, following its control flow; unreachable functions and blocks are never looked at.
#ifndef HONE_SPIRV_READER_H
#define HONE_SPIRV_READER_H

#include "ir/control.h"
#include "ir/grammar.h"

// What a jump to a label means, while the construct in `frame` is open.
typedef struct Role {
    enum { ROLE_NONE, ROLE_BREAK, ROLE_ARM_END, ROLE_CASE } kind : 8;
    unsigned frame : 16;
} Role;

// All that is known of a SPIR-V id.
typedef struct Id {
    Ref ref;
    uint32_t first_annotation, last_annotation;
    uint32_t offset; // of an OpLabel or OpFunction
    uint32_t index;  // from 1: a label's among its switch's cases, or a function's among the entry points; a
                     // phi's variable
    union {
        struct {                 // a label
            uint32_t loop_merge; // the offset of its OpLoopMerge
            Role role;
            uint32_t stamp; // of the last search for a join that passed it
        };
        struct { // a function
            uint32_t function_end, place, callee;
        };
    };
    uint16_t flags; // from decorations
    bool is_type : 1, is_forward : 1, has_phis : 1, is_merge : 1, is_branched_to : 1, is_linked : 1,
        has_fast_math : 1, visited : 1;
} Id;

// A forward reference from a declaration.
typedef struct Fixup {
    Ref *operand;
    uint32_t id;
} Fixup;

// A function that has been referred to, and the run of `references` that its body makes.
typedef struct Callee {
    Ref function;
    uint32_t offset;
    uint32_t first_reference, reference_count;
} Callee;

typedef struct Frame Frame;

typedef struct Origin {
    uint32_t scope;
    Ref temporary; // in which it leaves that scope; NO_REF until it does
} Origin;

typedef struct Reader {
    Module *m;
    const uint32_t *words, *end;
    const uint32_t *current; // the instruction being read, for messages

    // Indexed by id, unless the bound is far above the size: then `sparse_ids` is a hash table of them.
    Id *ids;
    uint32_t *sparse_ids;
    uint32_t bound, sparse_mask;

    VECTOR(bool) is_id;
    VECTOR(Fixup) fixups;
    VECTOR(Callee) callees;
    Words references; // indices in `callees`
    Place place;
    bool has_joins; // two branches go to one block that no merge instruction names

    NOTES(Origin) origins; // of the values in functions

    // The function being read.
    Ref function, last_variable;
    const uint32_t *function_start, *function_end;
    VECTOR(Frame) frames;
    VECTOR(bool) scope_is_open;
    uint32_t scope, first_scope;
} Reader;

// read.c
_Noreturn void hn_read_invalid(const Reader *r, const char *complaint);
_Noreturn void hn_read_unknown(const Reader *r, const char *kind, uint32_t value);
Id *hn_read_sparse_id(Reader *r, uint32_t id);
// The function with this id, which is queued to be read.
Ref hn_read_function_reference(Reader *r, uint32_t id);

static inline Id *id_at(Reader *r, uint32_t id) {
    return id < r->bound && !r->sparse_ids ? &r->ids[id] : hn_read_sparse_id(r, id);
}

static inline Ref read_type_id(Reader *r, uint32_t id) {
    const Id *entry = id_at(r, id);
    if (!entry->is_type)
        hn_read_invalid(r, "an id that should name a type does not");
    return entry->ref;
}

static inline bool names_function(Reader *r, uint32_t id) {
    const Id *entry = id_at(r, id);
    return entry->offset && opcode_of(r->words + entry->offset) == SpvOpFunction;
}

static inline void check_types(const Reader *r, Ref ref) {
    const char *complaint = hn_ir_check(r->m, ref);
    if (complaint)
        hn_read_invalid(r, complaint);
}

// Gives `ref` the id, and with it its names and decorations.
static inline void define_id(Reader *r, Id *id, Ref ref) {
    Module *m = r->m;
    Inst *inst = ir_at(m, ref);
    if (id->ref || (id->offset && inst->op != SpvOpFunction))
        hn_read_invalid(r, "an id is defined twice");
    id->ref = ref;
    r->origins.of[ref] = (Origin){.scope = inst->flags & FLAG_GLOBAL ? 0 : r->scope};
    if (id->first_annotation)
        hn_set_annotations(m, ref, id->first_annotation);
    if (id->flags && !op_is_constant(inst->op) && inst->op != SpvOpUndef && inst->type)
        inst->flags |= id->flags;
}

// read_operands.c
// Which of the operands from `first` on are ids; they are checked against the grammar.
const bool *hn_read_classify(Reader *r, const uint32_t *words, unsigned first);
// Whatever the id names, made visible at the cursor.
Ref hn_read_operand(Reader *r, uint32_t id);
// The instruction as it stands, in no list.
Ref hn_read_carried(Reader *r, const uint32_t *words);
// True if the instruction only says where the next ones came from.
bool hn_read_place(Reader *r, const uint32_t *words);
void hn_read_forget_place(Reader *r);

// read_globals.c
void hn_read_annotation(Reader *r, const uint32_t *words);
void hn_read_declaration(Reader *r, const uint32_t *words);

// read_floats.c
void hn_read_float_controls(Reader *r, const Words *mode_offsets);
unsigned hn_permissions_of_mask(uint32_t fast_math);

// read_code.c: any instruction of a block but its merge and terminator.
void hn_read_code(Reader *r, const uint32_t *words);
// The variable that stands in for an OpPhi.
Ref hn_read_phi_variable(Reader *r, const uint32_t *phi);

// read_flow.c
void hn_read_function(Reader *r, Ref function);

#endif
