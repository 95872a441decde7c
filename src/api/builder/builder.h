// What the files of the public builder share. Each call checks its arguments against the rules of SPIR-V and
// Vulkan, adds the capabilities that it needs, and keeps the module's invariants by construction. What a
// later call could still put right, such as scopes and locations, is left for finish.c.
#ifndef HONE_API_BUILDER_BUILDER_H
#define HONE_API_BUILDER_BUILDER_H

#include "api/operands.h"
#include "hone/builder.h"

enum { SPIRV_1_3 = 0x10300, SPIRV_1_4 = 0x10400, SPIRV_1_5 = 0x10500, SPIRV_1_6 = 0x10600 };

static inline unsigned spirv_minor_version(uint32_t version) {
    return version >> 8 & 0xFF;
}

enum { SHORT_SOURCES = 4, PRECEDENTS = 128 };

// An ALU instruction that was built with its sources as they were given. Another with the same opcode and
// source types needs no checking or inference.
typedef struct Precedent {
    uint16_t op, flags;
    Ref type, source_types[SHORT_SOURCES];
} Precedent;

// A block of the module's memory that holds instructions, none of them before `first`.
typedef struct Slab {
    char *memory;
    size_t used, size;
    Ref first;
} Slab;

// A struct or array as it is in some layout, or in none.
typedef struct TypeCopy {
    Ref original, copy;
    uint8_t layout; // a hone_layout, or NO_LAYOUT
    bool is_row_major, is_block;
    uint32_t size, alignment;
} TypeCopy;

// A member's decoration. It waits for the struct to be laid out, since SPIR-V forbids it anywhere else.
typedef struct LayoutWish {
    Ref structure;
    uint32_t member, decoration, offset;
} LayoutWish;

typedef struct UncheckedVariable {
    Ref variable, entry;
    const char *call; // that made or changed it
} UncheckedVariable;

typedef struct UseIndex UseIndex; // see backend/own_passes.c

struct hone_builder {
    Module *m;
    Failure failure; // its status sticks
    hone_message message;
    const char *call; // the one at hand, for messages
    Ref cursor;       // NO_REF after a jump
    Ref function;     // that holds the cursor, if it is known
    Ref sole_entry;   // the OpEntryPoint, unless there are several or none
    unsigned flags;

    Arena arena;    // lasts as long as the builder, and holds these:
    Words contents; // by type: see hn_type_contents
    VECTOR(TypeCopy) copies;
    VECTOR(LayoutWish) wishes;
    VECTOR(UncheckedVariable) unchecked_variables;
    Words unreturned; // the last terminators of functions that have yet to return a value there
    UseIndex *uses;   // NULL until a pass asks for some
    Words edited;     // since then: the instructions that were replaced, or whose operands changed
    bool has_calls;
    bool has_memory_model; // Vulkan's, which only a module that was read can have

    Slab slab;
    Precedent precedents[PRECEDENTS]; // a cache, for the present flags
};

// Starts a public call, which returns `failed` (nothing, in a void one) on an error, earlier or its own.
#define BUILD_CALL(b, failed)                                                                                \
    do {                                                                                                     \
        if (!builder_enter(b, __func__))                                                                     \
            return failed;                                                                                   \
        if (setjmp((b)->failure.unwind))                                                                     \
            return failed;                                                                                   \
    } while (0)

#if defined(__GNUC__) &&                                                                                     \
    !defined(__clang__) // no variable is read after the jump, which GCC cannot always see
#pragma GCC diagnostic ignored "-Wclobbered"
#endif

static inline bool builder_enter(hone_builder *b, const char *call) {
    if (!b || b->failure.status != HONE_OK)
        return false;
    b->call = call;
    module_set_failure(b->m, &b->failure);
    return true;
}

// builder.c

_Noreturn void hn_misuse(hone_builder *b, const char *format, ...) PRINTF_LIKE(2);

// Readies the module to emit at the builder's cursor.
static inline Module *builder_emitter(hone_builder *b) {
    if (!b->cursor)
        hn_misuse(b, "the cursor is after a jump, or in no function; move it first");
    ir_set_cursor(b->m, b->cursor);
    return b->m;
}

static inline void builder_note_edit(hone_builder *b, Ref inst) {
    if (b->uses)
        VECTOR_PUSH(&b->arena, b->edited, inst);
}

// Fails unless it is an instruction in a function.
Ref hn_checked_place(hone_builder *b, Ref inst);

// These check an argument, which `what` names, and return it as it stands after any replacement.
Ref hn_checked_value(hone_builder *b, Ref value, const char *what);
Ref hn_checked_number(hone_builder *b, Ref value, const char *what); // a scalar or vector
Ref hn_checked_pointer(hone_builder *b, Ref value, const char *what);
// `value` as `type`, from which it may differ only in an integer's sign or in its layout.
Ref hn_checked_as(hone_builder *b, Ref value, Ref type, const char *what);
// Fails if `items` is NULL though there are some, or there are too many.
void hn_check_array(hone_builder *b, const void *items, size_t count, size_t most, const char *what);

// As in "float32[3]".
const char *hn_type_text(hone_builder *b, Ref type);

Ref hn_builder_function(hone_builder *b);

// stages.c

// Sets of stages.
enum {
    IN_VERTEX = 1 << 0,
    IN_CONTROL = 1 << 1,
    IN_EVALUATION = 1 << 2,
    IN_GEOMETRY = 1 << 3,
    IN_FRAGMENT = 1 << 4,
    IN_COMPUTE = 1 << 5,
    IN_TASK = 1 << 6,
    IN_MESH = 1 << 7,
    IN_RAY_GENERATION = 1 << 8,
    IN_INTERSECTION = 1 << 9,
    IN_ANY_HIT = 1 << 10,
    IN_CLOSEST_HIT = 1 << 11,
    IN_MISS = 1 << 12,
    IN_CALLABLE = 1 << 13,
    IN_OTHER_STAGE = 1 << 14, // NVIDIA's mesh stages, which can be read but not created
    IN_ANY_STAGE = (1 << 15) - 1,

    IN_TESSELLATION = IN_CONTROL | IN_EVALUATION,
    IN_LAST_VERTEX = IN_VERTEX | IN_EVALUATION | IN_GEOMETRY, // those that may feed the rasteriser
    IN_RASTER = IN_LAST_VERTEX | IN_CONTROL | IN_FRAGMENT,
    IN_WORKGROUP = IN_COMPUTE | IN_TASK | IN_MESH | IN_OTHER_STAGE,
    IN_HIT = IN_INTERSECTION | IN_ANY_HIT | IN_CLOSEST_HIT,
    IN_TRACING = IN_RAY_GENERATION | IN_CLOSEST_HIT | IN_MISS, // those that may trace rays
    IN_RAY = IN_HIT | IN_TRACING | IN_CALLABLE,
};

// The OpEntryPoint that the cursor's function belongs to. It fails if that is not clear.
Ref hn_builder_entry(hone_builder *b);
// The stage of that entry point, or else those of all of them.
unsigned hn_builder_stages(hone_builder *b);
void hn_builder_require_stage(hone_builder *b, unsigned stages, const char *what);
// Derivatives need pixels, or a compute shader whose invocations are grouped like them.
void hn_builder_require_neighbours(hone_builder *b, const char *what);

// A need is a capability, or one of these.
enum {
    NEEDS_NOTHING = 0,
    NEEDS_STORAGE_BUFFER_CLASS = 0xFF00,
    NEEDS_TERMINATE_INVOCATION,
    NEEDS_HELPER_QUERY,
    NEEDS_UNIFORM_CONTROL_FLOW,
    NEEDS_MAXIMAL_RECONVERGENCE,
};

// Declares the capability, and the extension that brings it if the module's version does not.
void hn_builder_require(hone_builder *b, uint32_t need);
void hn_builder_require_version(hone_builder *b, uint32_t version, const char *what);
// From 1.3, for which only the entry point's interface has to change.
void hn_builder_raise_to_1_4(hone_builder *b);
// Whether it has an extension, or a feature that began as one, of which the builder knows nothing.
bool hn_uses_foreign_extension(const Module *m);

// modes.c

void hn_declare_mode(Module *m, Ref function, uint32_t mode, const uint32_t *operands, size_t count);
void hn_builder_set_mode(hone_builder *b, uint32_t mode, const uint32_t *operands, size_t count);
// The entry point's mode of that number, or NO_REF.
Ref hn_builder_find_mode(hone_builder *b, uint32_t mode);
// How many vertices, or primitives, the stage's inputs or outputs are arrays of; 0 if they are not.
uint32_t hn_builder_array_length(hone_builder *b, uint32_t storage_class, bool is_per_primitive);
// The constant that is decorated as the WorkgroupSize, or NO_REF.
Ref hn_workgroup_size_constant(const Module *m);
void hn_builder_check_workgroup(hone_builder *b);

// types.c

// What a type is or has within it.
enum {
    HOLDS_BOOL = 1 << 0,
    HOLDS_INTEGER = 1 << 1,
    HOLDS_LONG_VECTOR = 1 << 2, // of more than four components
    HOLDS_8_BITS = 1 << 3,
    HOLDS_INT16 = 1 << 4,
    HOLDS_FLOAT16 = 1 << 5,
    HOLDS_DOUBLE = 1 << 6,
    HOLDS_RUNTIME_ARRAY = 1 << 7,
    HOLDS_SPECIALISED_ARRAY = 1 << 8,
    HOLDS_LAYOUT = 1 << 9,
    HOLDS_BLOCK = 1 << 10,
    HOLDS_OPAQUE = 1 << 11,  // an image, a sampler or the like, or a logical pointer
    HOLDS_FOREIGN = 1 << 12, // a device address, or an extension's type that the builder cannot see into
    HOLDS_NO_VALUE = HOLDS_RUNTIME_ARRAY | HOLDS_OPAQUE,
};

unsigned hn_type_contents(hone_builder *b, Ref type);
Ref hn_checked_any_type(hone_builder *b, Ref type, const char *what);
// One that a local variable can have. The module is made able to compute in it.
Ref hn_checked_type(hone_builder *b, Ref type, const char *what);
Ref hn_builder_numeric_type(hone_builder *b, unsigned base, unsigned bits, size_t components);
Ref hn_builder_matrix_type(hone_builder *b, Ref column, uint32_t columns);
Ref hn_builder_array_type(hone_builder *b, Ref element, Ref length);
Ref hn_builder_struct_type(hone_builder *b, const Ref *members, size_t count);
// The same type at each call, for an instruction that has two results.
Ref hn_pair_type(Module *m, Ref first, Ref second);
// A type that is not interned, as its names or its layout tell it from others.
Ref hn_distinct_type(Module *m, unsigned op, const Ref *operands, size_t count);

// layout.c

enum { NO_LAYOUT = HONE_SCALAR + 1 };

Ref hn_builder_block_type(hone_builder *b, Ref structure, hone_layout layout);
Ref hn_type_without_layout(hone_builder *b, Ref type);
// The type as a variable of this storage class, which has no layout, may have it.
Ref hn_type_to_store(hone_builder *b, uint32_t storage_class, Ref type);
// NO_REF unless the types differ only in layout.
Ref hn_change_layout(hone_builder *b, Ref value, Ref type);

// decorations.c

// hn_decorate, for a decoration that the optimiser must know of.
void hn_decorate_with_effect(Module *m, Ref target, uint32_t kind, const uint32_t *operands, size_t count);
// `name` may be NULL.
void hn_add_name(Module *m, Ref target, uint32_t member, const char *name);

// variables.c

// A variable outside any function, which is added to the entry point's interface where SPIR-V wants that.
Ref hn_builder_global(hone_builder *b, uint32_t storage_class, Ref type);
void hn_add_to_interface(Module *m, Ref entry, Ref variable);
Ref hn_builder_resource(hone_builder *b, uint32_t storage_class, uint32_t set, uint32_t binding, Ref type);

// locations.c

// Has hone_builder_finish check the variable, once all its decorations are there.
void hn_builder_check_later(hone_builder *b, Ref variable);
void hn_builder_check_variables(hone_builder *b);

// memory.c

// These emit at the module's cursor.
Ref hn_builder_chain(hone_builder *b, unsigned op, const Ref *operands, size_t count); // the base comes first
Ref hn_builder_load(hone_builder *b, Ref pointer);
// A pointer into a global variable, at the start of the function.
Ref hn_builder_member_pointer(hone_builder *b, Ref variable, uint32_t member);
// The variable or parameter that a pointer points into.
Ref hn_builder_pointer_root(const Module *m, Ref pointer);
// The type that is loaded or stored. `is_aligned` says that the access has an Aligned operand.
Ref hn_checked_access(hone_builder *b, Ref pointer, bool writes, bool is_aligned);
void hn_check_writable(hone_builder *b, Ref pointer);

// values.c

Ref hn_builder_construct(hone_builder *b, Ref type, const Ref *parts, size_t count);
Ref hn_builder_vector(hone_builder *b, const Ref *parts, size_t count);

// Whether it is known before the shader runs.
static inline bool is_any_constant(const Module *m, Ref value) {
    unsigned op = ir_op(m, value);
    return op_is_constant(op) || (op >= SpvOpSpecConstantTrue && op <= SpvOpSpecConstantOp);
}

// alu.c

Ref hn_builder_alu(hone_builder *b, unsigned index, const Ref *given);
void hn_builder_allow_derivative(hone_builder *b, unsigned alu_index);

// precedents.c

// For the functions that are generated from ops/. They may move instructions in memory.
hone_value hn_build_alu1(hone_builder *b, Ref x, unsigned alu_index);
hone_value hn_build_alu2(hone_builder *b, Ref x, Ref y, unsigned alu_index);
hone_value hn_build_alu3(hone_builder *b, Ref x, Ref y, Ref z, unsigned alu_index);
hone_value hn_build_alu4(hone_builder *b, Ref x, Ref y, Ref z, Ref w, unsigned alu_index);
void hn_builder_trim_slab(hone_builder *b);

// flow.c

// Checks that the cursor is at the end of an arm; the terminator that is emitted next replaces that arm's.
void hn_builder_start_jump(hone_builder *b);
void hn_builder_end_jump(hone_builder *b);
void hn_builder_replace_phi(hone_builder *b, Ref phi, Ref value);

#endif
