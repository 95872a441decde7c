// What the decode*.c files share. They take nothing on trust that the safety of the interpreter rests on:
// every step's cells lie inside the arrays, whatever the module says.
#ifndef HONE_VERIFY_DECODER_H
#define HONE_VERIFY_DECODER_H

#include "verify/program.h"

enum { MOST_CELLS = 1 << 22 };

// What an id has been decoded to.
typedef struct Entity {
    DataType *declared;   // of a type
    const DataType *type; // of a value
    uint32_t cell;        // of a value; of a function, where it leaves its result
    uint32_t pointee;     // of a pointer that is known to lead to one of the invocation's own cells
    uint32_t incoming;    // of a phi: where each edge leaves the value
    uint32_t step;        // of a block or a function: its first
    uint32_t loop;        // of a loop's merge block: the step that enters the loop
    bool is_queued;       // of a block or a function
    bool is_reached;      // of a block: some branch leads to it
} Entity;

// A step's jump that cannot be aimed until the target has been decoded.
typedef struct Jump {
    uint32_t step, case_index;
    uint32_t from_block, target;
} Jump;

typedef VECTOR(Jump) Jumps;

typedef struct FloatRules {
    uint8_t grants, mode;
} FloatRules;

typedef struct Decoder {
    Arena *arena;
    const Binary *binary;
    const Setting *setting;
    Program *program;
    Entity *entities;               // in step with the binary's `definitions`
    FloatRules floats[WIDTH_COUNT]; // by width_index
    bool has_workgroup_layout;      // Workgroup variables are in SPACE_BYTES
    bool in_function;
    Instruction instruction; // the one being decoded
    uint16_t line;
    Words functions; // those that the entry point reaches
    Jumps jumps, calls;
} Decoder;

#define REFUSE(d, ...) hn_fail((d)->arena->failure, HONE_ERROR_INVALID, __VA_ARGS__)

static inline void require(const Decoder *d, bool holds) {
    if (!holds)
        REFUSE(d, "an %s is not valid", opcode_name(*d->instruction & SpvOpCodeMask));
}

static inline uint8_t grants_of_mask(uint32_t fast_math) {
    if (fast_math & SpvFPFastMathModeFastMask)
        return GRANT_ALL;
    uint32_t rearranging = SpvFPFastMathModeAllowRecipMask | SpvFPFastMathModeAllowContractMask |
                           SpvFPFastMathModeAllowReassocMask | SpvFPFastMathModeAllowTransformMask;
    return (fast_math & rearranging ? GRANT_REARRANGING : 0) |
           (fast_math & SpvFPFastMathModeNSZMask ? GRANT_EITHER_ZERO : 0) |
           (fast_math & (SpvFPFastMathModeNotNaNMask | SpvFPFastMathModeNotInfMask) ? GRANT_ONLY_NUMBERS : 0);
}

// decode.c
Entity *hn_entity(const Decoder *d, uint32_t id);
Argument hn_argument(const Decoder *d, uint32_t id); // fails unless the id is a value
uint32_t hn_reserve_cells(Decoder *d, uint32_t size);
uint32_t hn_define(Decoder *d, uint32_t id, const DataType *type); // returns the value's cell
Step *hn_add_step(Decoder *d, Action action);                      // valid until the next
void hn_add_copy(Decoder *d, uint32_t to, uint32_t from, uint32_t size);
uint64_t hn_constant_bits(const Decoder *d, uint32_t id);

// decode_types.c
const DataType *hn_data_type(const Decoder *d, uint32_t id);
bool hn_decode_type(Decoder *d, Parts parts); // false if the instruction declares no type
const DataType *hn_pointer_to(Decoder *d, const DataType *like, const DataType *pointee);

// decode_variables.c
void hn_decode_global_variable(Decoder *d, Parts parts);

// decode_flow.c
void hn_decode_functions(Decoder *d, uint32_t entry);

// decode_code.c: any instruction of a block that is not control flow.
void hn_decode_instruction(Decoder *d, Parts parts);
void hn_relax_result(Decoder *d, Parts parts); // after that, if it is RelaxedPrecision

// decode_memory.c: false if the instruction is none of its.
bool hn_decode_access(Decoder *d, Parts parts);

#endif
