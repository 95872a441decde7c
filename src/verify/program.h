// One entry point of a module, decoded for one set of specialisation constants into steps that run quickly.
//
// SPIR-V has no recursion, so every id and variable gets fixed cells in an array that each invocation has to
// itself; the constants come first. Blocks are laid out so that a construct's body precedes its continue
// target and its merge block. The scheduler relies on that to tell which invocation is further on.
#ifndef HONE_VERIFY_PROGRAM_H
#define HONE_VERIFY_PROGRAM_H

#include "verify/arithmetic.h"
#include "verify/binary.h"
#include "verify/verify.h"

// Where a pointer leads, which its storage class decides.
typedef enum Space {
    SPACE_OWN,    // to one of the invocation's cells
    SPACE_SHARED, // to one of the workgroup's cells
    SPACE_BYTES,  // to an address in memory with an explicit layout
} Space;

// Whatever goes into or comes out of a shader has a 64-bit key that is the same in both modules. The key of a
// byte in memory is its address. The top bits of a key give its area.
typedef enum Area {
    AREA_DEVICE = 1, // what made-up device addresses point at
    AREA_DESCRIPTOR,
    AREA_PUSH_CONSTANT,
    AREA_SHADER_RECORD,
    AREA_HEAP,
    AREA_WORKGROUP,
    AREA_TEXEL,
    AREA_PORT,
    AREA_SPEC,
    AREA_EVENT,
    AREA_DISPATCH, // its size, and the place of the workgroup in it
    AREA_LENGTH,   // of the runtime array at an address
} Area;

enum {
    AREA_SHIFT = 60,
    BINDING_SHIFT = 44,
    ELEMENT_SHIFT = 32, // the descriptors of an array lie this far apart
    INDEX_BITS = 24,    // the low bits of a port's or an event's key count its cells
};

static inline uint64_t key_in(Area area, uint64_t rest) {
    return (uint64_t)area << AREA_SHIFT | low_bits(rest, AREA_SHIFT);
}

static inline unsigned area_of(uint64_t key) {
    return (unsigned)(key >> AREA_SHIFT);
}

static inline uint64_t descriptor_address(uint32_t set, uint32_t binding) {
    // Bindings are often shifted by round numbers, which a prime keeps apart.
    enum { BINDINGS = 2039 };
    return key_in(AREA_DESCRIPTOR, ((uint64_t)set * BINDINGS + binding % BINDINGS) << BINDING_SHIFT);
}

static inline uint64_t size_key(uint32_t built_in, uint32_t axis) {
    return key_in(AREA_DISPATCH, (uint64_t)built_in << INDEX_BITS | axis);
}

typedef struct DataType DataType;

typedef struct Field {
    const DataType *type;
    uint32_t cell;
    uint64_t offset; // in bytes
} Field;

struct DataType {
    uint32_t id, opcode;
    Scalar scalar;           // of all its cells, unless it is a struct or an array of them
    uint32_t size;           // in cells
    uint32_t count;          // of elements or fields; 0 for a runtime array
    uint64_t stride;         // in bytes, between elements, or for a pointer between its neighbours
    const DataType *element; // for a pointer its pointee, or NULL; for a sampled image its image
    const Field *fields;
    uint32_t nesting;
    uint32_t storage_class, space; // of a pointer
    uint32_t rows, columns;        // of a cooperative matrix
    uint32_t dimension;            // of an image: its SpvDim
    uint32_t coordinates;          // and how many numbers name a texel, with the layer
};

// The type of a value's cell, and its offset in bytes if `offset` is not NULL.
Scalar hn_leaf(const DataType *type, uint32_t cell, uint64_t *offset);

// An operand. An id that is no value has the size 0.
typedef struct Argument {
    const DataType *type;
    uint32_t cell, size;
} Argument;

typedef enum Action {
    DO_COPY,     // `size` cells at `from` go to `to`
    DO_UNDEFINE, // `size` cells at `to`
    DO_POINT,    // `to` becomes a pointer to the cell `from`
    DO_CHAIN,
    DO_LOAD,
    DO_STORE,
    DO_INTEGERS, // an opcode on one or two scalar integers, the commonest case of the next
    DO_ALU,
    DO_COMPUTE, // any other function of the operands alone
    DO_RELAX,   // a copy of floats that may have been made at 16 bits, by arithmetic if `count` is 1
    DO_EFFECT,  // what reads or changes more than that
    DO_BLOCK,
    DO_JUMP,   // to the step `to`
    DO_BRANCH, // by the cell `from`, to the first or second of `cases`
    DO_SWITCH, // the same, where the first is the default
    DO_ENTER_LOOP,
    DO_LEAVE_LOOP, // the one entered at the step `from`
    DO_CALL,
    DO_RETURN,
    // At these an invocation waits for the scheduler.
    DO_GROUP,
    DO_BARRIER,
    DO_ATOMIC,
} Action;

// An index of an access chain that is not a constant.
typedef struct Link {
    uint64_t scale;
    uint32_t cell, limit; // 0 for no limit
    uint8_t bits;
} Link;

typedef struct Case {
    uint64_t value;
    uint32_t step;
} Case;

typedef struct Step {
    uint8_t action;
    bool is_glsl;  // `opcode` is one of GLSL.std.450's
    uint16_t line; // an index in the program's `lines`
    uint32_t opcode;
    uint32_t to, from, size;
    uint32_t count; // of the links, the cases or the arguments
    uint32_t site;  // its first feature, or 0
    Operation operation;
    const DataType *type; // of the result
    union {
        const Link *links;
        Case *cases;
        const Argument *arguments;
    };
    union {
        uint64_t offset;          // of an access chain: what its constant indices add
        const uint32_t *literals; // their number, and then each
        struct {
            uint32_t cell, least;
            uint64_t most;
        } second; // of DO_INTEGERS, whose first operand is `from`
    };
    Instruction instruction;
} Step;

typedef struct SourceLine {
    const char *file; // NULL if there is no debug information
    uint32_t number;
} SourceLine;

// A variable that is not in SPACE_BYTES, or one member of an interface block.
typedef struct Port {
    uint64_t key;
    const DataType *type;
    const char *name; // may be NULL
    uint32_t storage_class, space, cell;
    uint32_t built_in, location, element; // NO_NUMBER for what it lacks; the last is in an array of blocks
    uint32_t initializer;                 // a cell, or 0
    bool is_input, is_output;
} Port;

// A variable in SPACE_BYTES.
typedef struct Resource {
    uint64_t address;
    const DataType *type; // may be NULL
    const char *name;
    uint32_t set, binding;
} Resource;

typedef struct SpecValue {
    uint32_t spec_id;
    uint64_t bits;
    uint8_t origin; // as in a cell
    bool is_unset;  // `bits` does not count, and the module's default does
} SpecValue;

// What a program depends on beside its module.
typedef struct Setting {
    const SpecValue *specs;
    uint32_t spec_count;
    uint32_t subgroup_size;
    uint8_t grants;     // the float permissions that count, if the module gives them
    bool may_relax;     // RelaxedPrecision counts too
    bool joins_aliased; // all buffers that are decorated Aliased are the same memory
} Setting;

typedef struct Program {
    const Binary *binary;
    uint32_t stage, subgroup_size;
    uint32_t workgroup_size[3]; // for a stage without workgroups, how many invocations to run together
    bool cooperates;            // its invocations can affect each other by more than buffers
    bool clears_workgroup;      // Workgroup variables with an explicit layout start as zeros
    VECTOR(Step) steps;         // it starts at the first
    VECTOR(Cell) constants;
    uint32_t own_size, shared_size; // in cells
    uint32_t deepest;               // a bound on the nesting of calls and loops
    // What coverage counts: each block, each outcome of each component of a comparison, each loop that goes
    // round twice, and each sum or product of which neither operand is zero. Feature 0 is unused.
    uint32_t feature_count;
    Words blocks; // their features
    VECTOR(Port) ports;
    VECTOR(Resource) resources;
    VECTOR(SourceLine) lines; // the first is unknown
} Program;

static inline uint32_t invocation_count(const Program *program) {
    return program->workgroup_size[0] * program->workgroup_size[1] * program->workgroup_size[2];
}

static inline bool stage_is_mesh(uint32_t stage) {
    return stage == SpvExecutionModelMeshEXT || stage == SpvExecutionModelMeshNV;
}

static inline bool stage_has_workgroups(uint32_t stage) {
    return stage == SpvExecutionModelGLCompute || stage == SpvExecutionModelTaskEXT ||
           stage == SpvExecutionModelTaskNV || stage_is_mesh(stage);
}

static inline bool ends_invocation(uint32_t opcode) {
    return opcode == SpvOpKill || opcode == SpvOpTerminateInvocation || opcode == SpvOpUnreachable ||
           opcode == SpvOpAbortKHR || opcode == SpvOpEmitMeshTasksEXT ||
           opcode == SpvOpIgnoreIntersectionKHR || opcode == SpvOpTerminateRayKHR;
}

// Fails through the arena, which must share its Failure with the binary's.
void hn_decode(Program *program, Arena *arena, const Binary *binary, const EntryPoint *entry,
               const Setting *setting);

// A DO_ALU or DO_INTEGERS step. Returns false for undefined behaviour.
bool hn_run_alu(const Step *step, Cell *cells);

// Whether DO_COMPUTE can carry out an instruction.
bool hn_can_compute(uint32_t opcode, bool is_glsl);
void hn_compute(const Step *step, Cell *cells);

// A component of an operand. The last stands in for any that it lacks, so a scalar serves as a vector, and
// an invalid module cannot make a step read out of bounds.
static inline Cell component(const Step *step, const Cell *cells, uint32_t argument, uint32_t index) {
    if (argument >= step->count || !step->arguments[argument].size)
        return UNDEFINED_CELL;
    return cells[step->arguments[argument].cell + MIN(index, step->arguments[argument].size - 1)];
}

static inline bool is_comparison(const Step *step) {
    return step->type->scalar.kind == SCALAR_BOOL;
}

static inline Scalar argument_scalar(const Step *step, uint32_t argument) {
    Scalar scalar = argument < step->count ? step->arguments[argument].type->scalar : UINT32_SCALAR;
    return scalar.bits ? scalar : UINT32_SCALAR;
}

static inline uint32_t argument_size(const Step *step, uint32_t argument) {
    return argument < step->count ? step->arguments[argument].size : 0;
}

static inline uint32_t literal_or_zero(const Step *step, uint32_t index) {
    return index < step->literals[0] ? step->literals[1 + index] : 0;
}

#endif
