// The IR. Everything in a module is an instruction in one array, named by its index: types, constants and
// variables as well as code. An instruction that SPIR-V also has keeps its SPIR-V opcode, with its operands
// sorted into references (`args`) and then literal words, each in SPIR-V's order. Arithmetic uses the opcode
// table's ALU opcodes, whose integer operands may have either sign. Control flow is in ir/control.h.
#ifndef HONE_IR_IR_H
#define HONE_IR_IR_H

#include <spirv/unified1/spirv.h>

#include "base/arena.h"
#include "lang/opcode.h"

typedef uint32_t Ref;
enum { NO_REF = 0 };

enum {
    OP_FIRST_OWN = 0xBF00, // far above SPIR-V's opcodes
    OP_IF = OP_FIRST_OWN,
    OP_SWITCH,
    OP_LOOP,
    OP_BLOCK,
    OP_ARM,
    OP_END,
    OP_PHI,
    OP_EXIT,
    // The debug sets' instructions of these names, with an OpExtInst's operands. They keep nothing alive.
    OP_DEBUG_DECLARE,
    OP_DEBUG_VALUE,
    OP_DEBUG_DEFINITION,
    OP_LATCH,             // starts the block that holds a loop's back edge; only the writer's input has these
    OP_REPLACED,          // see hn_ir_replace
    OP_FIRST_ALU = 0xC000 // plus the index in the module's opcode table
};
#define OP_ALU(index) (OP_FIRST_ALU + (index))

enum {
    // What a rewrite may assume of a float instruction. The reader grants all six to an ALU instruction that
    // involves no float, and IN_DOMAIN to one that has no domain, so that flags can simply be intersected.
    FLAG_NNAN = 1 << 0,
    FLAG_NINF = 1 << 1,
    FLAG_NSZ = 1 << 2,
    FLAG_RECIP = 1 << 3,
    FLAG_CONTRACT = 1 << 4,
    FLAG_REASSOC = 1 << 5,
    FLAG_PERMISSIONS = (1 << 6) - 1,
    FLAG_IN_DOMAIN = 1 << 6,   // outside its opcode's domain it is poison or undefined, as in SPIR-V
    FLAG_RELAXED = 1 << 7,     // RelaxedPrecision
    FLAG_PRECISE = 1 << 8,     // NoContraction
    FLAG_NON_UNIFORM = 1 << 9, // NonUniform
    FLAG_GLOBAL = 1 << 10,     // declared outside any function
    FLAG_PINNED = 1 << 11,     // is never merged or rewritten, as a decoration or memory operand forbids it
    FLAG_READ_ONLY = 1 << 12,  // a variable that nothing can write while the shader runs
    FLAG_TEMPORARY = 1 << 13,  // a variable that stands in for phis until it is promoted
    FLAG_CONTINUE = 1 << 14,   // a block whose end should be written as its loop's continue target
    FLAG_VOLATILE = 1 << 15,   // a variable or type that is Volatile or Coherent, or holds one
    FLAG_TRAILING = FLAG_CONTINUE,  // on a declaration: it follows the functions
    FLAG_IMPORTED = FLAG_TEMPORARY, // on a function: another module has its body
    FLAG_PLAIN = FLAG_IN_DOMAIN,    // on a type: see type_is_plain
};

// A scalar or vector type. `bits` is 0 for any other type. Booleans wider than a bit are unsigned integers.
typedef struct Shape {
    uint8_t base; // BaseType
    uint8_t bits;
    uint8_t components;
} Shape;

// In the IR, the operands of every known set of extended instructions are all references.
typedef enum ImportKind {
    IMPORT_UNKNOWN,
    IMPORT_GLSL,
    IMPORT_AMD,
    IMPORT_DEBUG,
    IMPORT_NON_SEMANTIC
} ImportKind;

// See ir/debug.h.
typedef enum DebugSet { DEBUG_SET_SHADER, DEBUG_SET_OPENCL, DEBUG_SET_FIRST } DebugSet;

typedef struct Inst {
    uint16_t op, flags;
    Ref type;
    union {
        Ref prev;    // in a function
        Shape shape; // of a type
        DebugSet debug_set;
    };
    union {
        Ref next;
        Ref replacement;
        uint32_t nesting; // of a type
        ImportKind import_kind;
    };
    Ref *args; // `arg_count` references, then `literal_count` words; it stays put when instructions move
    uint16_t arg_count, literal_count;
    uint32_t place; // index in `places`; 0 if unknown
} Inst;

// Where an instruction came from: its OpLine, DebugLine and DebugScope.
typedef struct Place {
    Ref line, debug_line, scope;
} Place;

// A name or decoration, as a whole SPIR-V instruction whose target is ignored. In one that takes ids, the
// words from `first_ref` on are references. A group is applied to one target at a time, and comes last.
typedef struct Annotation {
    const uint32_t *words;
    uint32_t next;
    uint32_t first_ref;
} Annotation;

// Working space for passes, one for each instruction. A pass writes `a` and `b` before it reads them.
typedef struct Slot {
    uint32_t uses; // exact after pruning, then an estimate: it may decide profit, never correctness
    Ref copy;      // NO_REF but while hn_ir_clone's caller needs it
    uint32_t a, b;
} Slot;

// Sets of widths are the widths ORed together.
typedef struct FloatControls {
    uint16_t defaults[3]; // the permissions that every entry point grants at 16, 32 and 64 bits
    uint16_t withheld;    // permissions that no rewrite may use, whatever the instruction grants
    uint8_t round_to_zero, flush_to_zero; // widths at which some entry point asks for it
    uint8_t disputed;                     // widths at which the entry points differ in either
    bool has_default_mode;                // FPFastMathDefault, which rules NoContraction out
    bool defaults_are_unclear; // `defaults` does not say just what an undecorated instruction would get
    bool has_strict_phis;      // some phi had an FPFastMathMode, so none that hone makes may assume anything
} FloatControls;

// The oldest GLSL that has the module's operations. Translators print for old phones and for WebGL.
typedef enum Dialect { DIALECT_UNKNOWN, DIALECT_ES_100, DIALECT_ES_300, DIALECT_FULL } Dialect;

// What opt/analysis/stand_in.c has found out so far.
typedef struct Translation {
    Dialect dialect;
    uint32_t globals_seen;
    bool has_non_finite; // among those
} Translation;

static inline unsigned float_width_index(unsigned bits) {
    return bits <= 16 ? 0 : bits <= 32 ? 1 : 2;
}

typedef struct hone_module Module;

struct hone_module {
    Arena arena;   // lives as long as the module
    Arena scratch; // is reset between passes
    Inst *insts;   // moves when an instruction is made, as does `slots`
    Slot *slots;   // NULL until hn_ir_need_slots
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
    bool has_volatile; // some variable or member is Volatile or Coherent
    bool declares_long_vectors;
    bool has_id_decorations;
    bool has_debug_info; // it imports a set of ir/debug.h
    // A value that may only be stored leaves its arm. Its phis have that one value, and must keep it so.
    bool has_unwritable_phis;
    bool is_specialized;
    bool is_tidy; // there are no temporaries, and control flow is as opt/flow/tidy.c leaves it; builders
                  // clear it
    uint32_t builder_count; // while it has any, its values may be out of scope
    bool is_spoilt;         // by a change that failed midway
    bool trims_interface;   // the writer leaves out unused resources, inputs and capabilities
};

// module.c

// An empty module, which lives in its own arena. `made` is set before anything else can fail.
void hn_module_create(Failure *failure, const hone_allocator *allocator, Module **made);
void hn_module_copy(Failure *failure, const Module *original, Module **made);
void hn_module_destroy(Module *m);

static inline void module_set_failure(Module *m, Failure *failure) {
    m->arena.failure = m->scratch.failure = failure;
}

// Fails unless a caller's module is fit to be copied or changed.
void hn_module_check_usable(Failure *failure, const Module *m, bool may_have_builder);

void hn_ir_reserve(Module *m, size_t extra_insts);
void hn_ir_need_slots(Module *m);

bool hn_has_capability(const Module *m, uint32_t capability);
void hn_require_capability(Module *m, uint32_t capability);
// Adds the capability, if it is lacking, to compute at this width.
void hn_require_width(Module *m, BaseType base, unsigned bits);
void hn_require_extension(Module *m, const char *name);
Ref hn_require_import(Module *m, const char *name);

// A declaration whose literals are a string: an OpExtension, OpExtInstImport or OpString.
static inline const char *ir_string(const Module *m, Ref ref) {
    return (const char *)m->insts[ref].args;
}

// Copies the instruction, whose word 1 is ignored.
void hn_annotate(Module *m, Ref target, const uint32_t *words);
void hn_set_annotations(Module *m, Ref target, uint32_t first);
// The words of the target's OpDecorate of this kind, or NULL.
const uint32_t *hn_find_decoration(const Module *m, Ref target, uint32_t decoration);
const char *hn_find_name(const Module *m, Ref target);

static inline uint32_t ir_annotations(const Module *m, Ref ref) {
    return ref < m->first_annotation.count ? m->first_annotation.items[ref] : 0;
}

// Reading instructions. A pointer from ir_at is stale once any instruction, type or constant has been made.

static inline Inst *ir_at(const Module *m, Ref ref) {
    return &m->insts[ref];
}

static inline unsigned ir_op(const Module *m, Ref ref) {
    return m->insts[ref].op;
}

static inline Ref ir_type(const Module *m, Ref ref) {
    return m->insts[ref].type;
}

static inline Ref ir_next(const Module *m, Ref ref) {
    return m->insts[ref].next;
}

static inline Ref ir_prev(const Module *m, Ref ref) {
    return m->insts[ref].prev;
}

static inline Ref ir_arg(const Module *m, Ref ref, unsigned index) {
    return m->insts[ref].args[index];
}

static inline uint32_t *inst_literals(const Inst *inst) {
    return inst->args + inst->arg_count;
}

static inline uint32_t *ir_literals(const Module *m, Ref ref) {
    return inst_literals(&m->insts[ref]);
}

static inline bool ir_has(const Module *m, Ref ref, unsigned flags) {
    return m->insts[ref].flags & flags;
}

static inline ImportKind ir_import_kind(const Module *m, Ref import) {
    return m->insts[import].import_kind;
}

static inline bool op_is_alu(unsigned op) {
    return op >= OP_FIRST_ALU;
}

static inline bool op_is_chain(unsigned op) {
    return op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain;
}

static inline bool op_is_debug(unsigned op) {
    return op >= OP_DEBUG_DECLARE && op <= OP_DEBUG_DEFINITION;
}

static inline const OpInfo *ir_op_info(const Module *m, unsigned op) {
    return &m->ops->ops[op - OP_FIRST_ALU];
}

static inline Shape type_shape(const Module *m, Ref type) {
    return m->insts[type].shape;
}

static inline Shape ir_shape(const Module *m, Ref value) {
    return type_shape(m, ir_type(m, value));
}

// Whether SPIR-V wants the value made in the block that uses it: an image, sampler or acceleration structure.
static inline bool ir_is_bound_to_block(const Module *m, const Inst *inst) {
    if (inst->op != SpvOpLoad)
        return inst->op == SpvOpSampledImage || (inst->op == SpvOpImage && !(inst->flags & FLAG_PINNED));
    unsigned type = ir_op(m, inst->type);
    if ((type < SpvOpTypeImage || type > SpvOpTypeSampledImage) && type != SpvOpTypeAccelerationStructureKHR)
        return false;
    const Inst *pointer = ir_at(m, ir_type(m, inst->args[0]));
    return inst_literals(pointer)[0] == SpvStorageClassUniformConstant && !(inst->flags & FLAG_PINNED);
}

// The width of an ALU instruction's unsized types, or 0 if it has none.
unsigned hn_alu_width(const Module *m, Ref ref);
unsigned hn_width_of_sources(const Module *m, const OpInfo *info, Ref type, const Ref *sources);
// The permissions that it has unless it says otherwise.
unsigned hn_default_permissions(const Module *m, Ref ref);

// Making and moving instructions (edit.c).

enum { MAX_OPERANDS = 0xFFFF - 1 }; // what one SPIR-V instruction can hold

_Noreturn void hn_ir_fail_operands(const Module *m);

static inline Ref *ir_new_operands(Module *m, size_t count) {
    if (count > MAX_OPERANDS)
        hn_ir_fail_operands(m);
    return ARENA_RAW(&m->arena, Ref, count);
}

static inline Ref ir_new(Module *m, unsigned op, Ref type, size_t arg_count, size_t literal_count) {
    if (m->inst_count == m->inst_capacity)
        hn_ir_reserve(m, 1);
    Ref *args = ir_new_operands(m, arg_count + literal_count);
    Ref ref = m->inst_count++;
    m->insts[ref] = (Inst){.op = (uint16_t)op,
                           .type = type,
                           .args = args,
                           .arg_count = (uint16_t)arg_count,
                           .literal_count = (uint16_t)literal_count,
                           .place = m->place};
    if (m->slots)
        m->slots[ref] = (Slot){0};
    return ref;
}

// In no list, and with its operands unset. ir_new is the same, for the few loops that make most instructions.
Ref hn_ir_new(Module *m, unsigned op, Ref type, size_t arg_count, size_t literal_count);

// These insert at the cursor.
Ref hn_ir_emit(Module *m, unsigned op, Ref type, const Ref *args, size_t arg_count);
Ref hn_ir_emit_with(Module *m, unsigned op, Ref type, const Ref *args, size_t arg_count,
                    const uint32_t *literals, size_t literal_count);
// `mov` gives its source, and `vecN` an OpCompositeConstruct; the sources must then have the result's sign.
Ref hn_ir_alu(Module *m, unsigned alu_index, Ref type, unsigned flags, const Ref *sources);
Ref hn_ir_extract(Module *m, Ref composite, uint32_t index);
Ref hn_ir_splat(Module *m, Ref scalar, unsigned components);
// The same bits as another type: `value` itself, a constant, the source of a bitcast, or an OpBitcast.
Ref hn_ir_coerce(Module *m, Ref value, Ref type);

// Gives the instruction `arg_count` references, keeping the first ones and the literals.
Ref *hn_ir_resize_args(Module *m, Ref ref, size_t arg_count);

#define REFS(...) (const Ref[]){__VA_ARGS__}, sizeof((const Ref[]){__VA_ARGS__}) / sizeof(Ref)

static inline void ir_set_cursor(Module *m, Ref before) {
    m->cursor = before;
    m->place = m->insts[before].place;
}

// Both take the run of instructions from `first` to `last`.
static inline void ir_link_before(Module *m, Ref position, Ref first, Ref last) {
    Ref before = m->insts[position].prev;
    m->insts[before].next = first;
    m->insts[first].prev = before;
    m->insts[last].next = position;
    m->insts[position].prev = last;
}

static inline void ir_unlink(Module *m, Ref first, Ref last) {
    Ref before = m->insts[first].prev;
    Ref after = m->insts[last].next;
    m->insts[before].next = after;
    m->insts[after].prev = before;
}

// Unlinks an instruction whose result is not needed.
static inline void ir_remove(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    for (unsigned i = 0; m->slots && i < inst->arg_count; i++)
        m->slots[inst->args[i]].uses -= m->slots[inst->args[i]].uses != 0;
    ir_unlink(m, ref, ref);
}

// There are no use lists. A replaced instruction is unlinked and left pointing at `value`, which has its
// type; its users are mended when a walk reaches them and calls ir_resolve_args. A definition comes before
// all its uses, so one forward walk mends everything that it replaces.
void hn_ir_replace(Module *m, Ref ref, Ref value);

static inline Ref ir_resolve(const Module *m, Ref ref) {
    while (m->insts[ref].op == OP_REPLACED)
        ref = m->insts[ref].replacement;
    return ref;
}

static inline void ir_resolve_args(const Module *m, const Inst *inst) {
    for (Ref *arg = inst->args, *end = arg + inst->arg_count; arg < end; arg++)
        *arg = ir_resolve(m, *arg);
}

// Mends every instruction from `first` to the end of its function.
void hn_ir_resolve_from(Module *m, Ref first);

// The body may remove or replace `ref`, and insert before it.
#define FOR_EACH_INST(m, ref, function)                                                                      \
    for (Ref ref = ir_next(m, function), ref##_next = ir_next(m, ref); ref;                                  \
         (ref) = ref##_next, ref##_next = ir_next(m, ref))

// Types and constants (declare.c). All but structs and arrays are interned, so equal means identical. A
// scalar constant, boolean or not, is an OpConstant with two literals: its bits, zero-extended, low word
// first. A vector constant is always an OpConstantComposite.

// Adds a new instruction to `globals`, after working out a type's shape and flags.
void hn_ir_declare(Module *m, Ref ref);
// The declaration with these contents, made if need be.
Ref hn_ir_intern(Module *m, unsigned op, Ref type, const Ref *args, size_t arg_count,
                 const uint32_t *literals, size_t literal_count);
// The equal declaration that is already interned, or else `ref`, which is then interned and declared.
Ref hn_ir_intern_made(Module *m, Ref ref);

// Forgets what is interned and declared, so that the declarations can be changed and added again.
Words hn_ir_take_globals(Module *m);

Ref hn_type_numeric(Module *m, BaseType base, unsigned bits, unsigned components);
Ref hn_type_pointer(Module *m, uint32_t storage_class, Ref pointee);
// Whether the capabilities let the module hold constants of this type and compute in it.
bool hn_can_compute_in(const Module *m, BaseType base, unsigned bits);
// Whether a value of the type can be a constant, a phi or a local variable, and be taken apart.
static inline bool type_is_plain(const Module *m, Ref type) {
    return ir_has(m, type, FLAG_PLAIN);
}

// Whether it is or holds an 8- or 16-bit number that the module may load, store and convert, and nothing
// else.
bool hn_type_is_storage_only(const Module *m, Ref type);

// The number of members, elements, columns or components; 0 if it has none or a specialisation decides.
uint32_t hn_type_length(const Module *m, Ref type);
// NO_REF if the type is not composite or has no such member.
Ref hn_type_member(const Module *m, Ref type, uint32_t index);

static inline Ref type_pointee(const Module *m, Ref pointer_type) {
    return ir_arg(m, pointer_type, 0);
}

static inline uint32_t type_storage_class(const Module *m, Ref pointer_type) {
    return ir_literals(m, pointer_type)[0];
}

Ref hn_const_scalar(Module *m, Ref type, uint64_t bits);
Ref hn_const_uint(Module *m, uint32_t value);
Ref hn_const_bool(Module *m, bool value);
Ref hn_const_from_lanes(Module *m, Ref type, const uint64_t *lanes);
Ref hn_const_null(Module *m, Ref type);
Ref hn_undef(Module *m, Ref type);
// False unless `value` is a scalar or vector whose every component is known.
bool hn_const_lanes(const Module *m, Ref value, uint64_t lanes[MAX_COMPONENTS]);

static inline bool op_is_constant(unsigned op) {
    return op == SpvOpConstant || op == SpvOpConstantComposite || op == SpvOpConstantNull;
}

static inline uint64_t const_bits(const Module *m, Ref scalar_constant) {
    const uint32_t *words = m->insts[scalar_constant].args;
    return words[0] | (uint64_t)words[1] << 32;
}

static inline int64_t sign_extended(uint64_t value, unsigned bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return (int64_t)((value ^ sign) - sign);
}

static inline uint64_t width_mask(unsigned bits) {
    return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

// check.c: NULL if the instruction's operands and type fit its opcode, or else what is wrong.
const char *hn_ir_check(const Module *m, Ref ref);
bool hn_alu_fits(const Module *m, const OpInfo *info, Ref type, const Ref *sources);

// validate.c: fails with HONE_ERROR_INTERNAL, naming `after`, if the function breaks an invariant.
void hn_ir_validate(Module *m, Ref function, const char *after);

#endif
