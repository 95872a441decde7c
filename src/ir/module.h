// A module: its instructions, what it declares, and what is known of it as a whole. All its memory is in two
// arenas, so nothing in it is freed by itself, and a failure can unwind from anywhere.
#ifndef HONE_IR_MODULE_H
#define HONE_IR_MODULE_H

#include "base/arena.h"
#include "ir/inst.h"

// Where an instruction came from: its OpLine, DebugLine and DebugScope.
typedef struct Place {
    Ref line, debug_line, scope;
} Place;

// A name or decoration: see ir/annotations.h.
typedef struct Annotation {
    const uint32_t *words;
    uint32_t next;      // of the same target
    uint32_t first_ref; // the words from here on are references; 0 if none is
} Annotation;

// Sets of widths are the widths ORed together.
typedef struct FloatControls {
    uint16_t defaults[3]; // the permissions that every entry point grants at 16, 32 and 64 bits
    uint16_t withheld;    // permissions that no rewrite may use, whatever the instruction grants
    uint8_t round_to_zero, flush_to_zero; // widths at which some entry point asks for it
    uint8_t disputed;                     // widths at which the entry points differ in either
    bool is_strict;                       // the user has withheld them, rather than an Invariant output
    bool has_default_mode;                // FPFastMathDefault, which rules NoContraction out
    bool defaults_are_unclear; // `defaults` does not say just what an undecorated instruction would get
    bool has_strict_phis;      // some phi had an FPFastMathMode, so none that hone makes may assume anything
} FloatControls;

static inline unsigned float_width_index(unsigned bits) {
    return bits <= 16 ? 0 : bits <= 32 ? 1 : 2;
}

// The oldest GLSL that has the module's operations. Translators print for old phones and for WebGL.
typedef enum Dialect { DIALECT_UNKNOWN, DIALECT_ES_100, DIALECT_ES_300, DIALECT_FULL } Dialect;

// What opt/analysis/stand_in.c has found out so far.
typedef struct Translation {
    Dialect dialect;
    uint32_t globals_seen;
    bool has_non_finite; // among those
} Translation;

// Memory for one side table: see ir/notes.h.
typedef struct NoteBlock {
    void *entries;
    size_t size;
    size_t entry_size;
    void *borrower; // the address of the pass's own pointer to `entries`, to update; NULL if it is not lent
    bool is_map;
} NoteBlock;

enum { MAX_NOTE_BLOCKS = 12 };

typedef struct hone_module Module;

// An optimised copy: see api/prepared.h.
typedef struct Twin {
    Module *module; // NULL if there is none
    hone_level level;
    bool is_strict;
} Twin;

struct hone_module {
    Arena arena;   // lives as long as the module
    Arena scratch; // is reset between passes
    Inst **insts;  // by reference
    uint32_t inst_count, inst_capacity;
    const OpTable *ops;
    const hone_rules *rules; // the user's, which `ops` belongs to; may be NULL

    Words globals;   // every declaration but the functions, each after those that it needs
    Words functions; // callees before their callers
    VECTOR(Place) places;
    VECTOR(Annotation) annotations;
    Words first_annotation; // by reference; may be shorter than `insts`

    Ref *interned; // hash table of types and constants
    uint32_t interned_count, interned_capacity;

    Ref cursor;     // new instructions go before this one,
    uint32_t place; // and have this place

    Ref index_type; // that the constant indices of access chains are given; NO_REF until one is seen

    uint32_t version, generator;
    FloatControls floats;
    Translation translation;
    // The widths that the capabilities let the module compute in, not merely store.
    uint8_t int_widths, float_widths;
    bool has_volatile;          // some variable or member is Volatile or Coherent
    bool declares_long_vectors; // the input did, so the output may
    bool has_long_vectors, has_private_variables, has_shared_memory;
    bool has_id_decorations;
    bool has_debug_info; // it imports a set of ir/debug.h
    // A value of a type that SPIR-V lets the module only load and store is used outside its arm. Such a type
    // can have no OpPhi, so each of its phis must go on having that one value, which the writer puts in the
    // phi's place.
    bool has_unwritable_phis;
    bool is_specialized;
    bool is_tidy;           // the passes have seen it since it was last read or built on; builders clear it
    bool trims_interface;   // the writer leaves out unused resources, inputs and capabilities
    uint32_t requests;      // the options' flags that the reader or the writer has yet to honour
    uint32_t builder_count; // while it has any, its values may be out of scope
    bool is_spoilt;         // by a change that failed midway

    Twin twin;

    // What lowering for a back end leaves.
    uint32_t lowerings;  // the HONE_LOWER_ flags so far
    bool has_intrinsics; // or once had
    bool has_left_ssa;
    uint32_t scratch_bytes, workgroup_bytes;

    uint32_t map_stamp; // the last that a RefMap was given
    NoteBlock note_blocks[MAX_NOTE_BLOCKS];
};

// An empty module, which lives in its own arena. `made` is set before anything else can fail.
void hn_module_create(Failure *failure, const hone_allocator *allocator, Module **made);
// The same, but that it starts in the loan, which may be empty.
void hn_module_create_in(Failure *failure, const hone_allocator *allocator, Loan loan, Module **made);
// The copy shares the words of annotations, so it must not outlive the original.
void hn_module_copy(Failure *failure, const Module *original, Loan loan, Module **made);
// The same with no instruction at all, so that the references in its lists are still the original's.
void hn_module_copy_lists(Failure *failure, const Module *original, Loan loan, Module **made);
void hn_module_destroy(Module *m);
// Before any change.
void hn_module_drop_twin(Module *m);
// Fails unless a caller's module is fit to be copied or changed.
void hn_module_check_usable(Failure *failure, const Module *m, bool may_have_builder);

static inline void module_set_failure(Module *m, Failure *failure) {
    m->arena.failure = m->scratch.failure = failure;
}

// Makes room in the table of instructions, and in the side tables that are on loan.
void hn_ir_reserve(Module *m, size_t extra_insts);
// Gives back the table's spare room.
void hn_ir_shrink(Module *m);

bool hn_has_capability(const Module *m, uint32_t capability);
void hn_require_capability(Module *m, uint32_t capability);
// Adds the capability, if it is lacking, to compute at this width.
void hn_require_width(Module *m, BaseType base, unsigned bits);
void hn_require_extension(Module *m, const char *name);
Ref hn_require_import(Module *m, const char *name);

// Reading instructions. NO_REF names an empty declaration, so asking about it is harmless.

static inline Inst *ir_at(const Module *m, Ref ref) {
    return m->insts[ref];
}

static inline unsigned ir_op(const Module *m, Ref ref) {
    return ir_at(m, ref)->op;
}

static inline Ref ir_type(const Module *m, Ref ref) {
    return ir_at(m, ref)->type;
}

static inline Ref ir_next(const Module *m, Ref ref) {
    return ir_at(m, ref)->next;
}

static inline Ref ir_prev(const Module *m, Ref ref) {
    return ir_at(m, ref)->prev;
}

// For an index that is computed. An operand with a fixed place has a name in ir/operands.h.
static inline Ref ir_arg(const Module *m, Ref ref, unsigned index) {
    return ir_at(m, ref)->args[index];
}

static inline uint32_t *ir_literals(const Module *m, Ref ref) {
    return inst_literals(ir_at(m, ref));
}

static inline bool ir_has(const Module *m, Ref ref, unsigned flags) {
    return ir_at(m, ref)->flags & flags;
}

static inline uint32_t ir_uses(const Module *m, Ref ref) {
    return ir_at(m, ref)->uses;
}

// A declaration whose literals are a string: an OpExtension, OpExtInstImport or OpString.
static inline const char *ir_string(const Module *m, Ref ref) {
    return (const char *)ir_literals(m, ref);
}

static inline ImportKind ir_import_kind(const Module *m, Ref import) {
    return ir_at(m, import)->import_kind;
}

static inline const OpInfo *ir_op_info(const Module *m, unsigned op) {
    return &m->ops->ops[op - OP_FIRST_ALU];
}

static inline Shape type_shape(const Module *m, Ref type) {
    return ir_at(m, type)->shape;
}

static inline Shape ir_shape(const Module *m, Ref value) {
    return type_shape(m, ir_type(m, value));
}

// The body may remove or replace `ref`, and insert before it.
#define FOR_EACH_INST(m, ref, function)                                                                      \
    for (Ref ref = ir_next(m, function), ref##_next = ir_next(m, ref); ref;                                  \
         (ref) = ref##_next, ref##_next = ir_next(m, ref))

#endif
