// A SPIR-V module as it came, with an index: what defines each id, its name and its decorations. Nothing here
// depends on specialisation constants, so it is made once for all the programs that are decoded from it.
// Every instruction is known to have the operands that the grammar requires.
#ifndef HONE_VERIFY_BINARY_H
#define HONE_VERIFY_BINARY_H

#include "generated/spirv.h"
#include "ir/grammar.h"
#include "verify/cell.h"
#include "verify/key_map.h"

// Past the last item of a vector. An empty one may have no array, and C lets nothing be added to NULL.
#define END_OF(vector) ((vector).count ? (vector).items + (vector).count : (vector).items)

// The first word of an instruction, which the others follow.
typedef const uint32_t *Instruction;
typedef VECTOR(Instruction) Instructions;

// An instruction, taken apart.
typedef struct Parts {
    uint32_t opcode, type, result; // 0 for what it lacks
    const uint32_t *operands;
    uint32_t count;
} Parts;

#define WHOLE_ID UINT32_MAX // in place of a member's index

// A decoration, or a member's name.
typedef struct Remark {
    uint32_t member, kind;
    const uint32_t *operands;
    const struct Remark *next;
} Remark;

typedef struct Definition {
    Instruction instruction;
    const char *name; // NULL if it has none
    const Remark *remarks;
} Definition;

typedef struct EntryPoint {
    uint32_t stage, function;
    const char *name;
} EntryPoint;

typedef struct SpecConstant {
    uint32_t spec_id;
    Scalar scalar;
    uint64_t bits; // the default
    const char *name;
    uint32_t id;
    bool is_workgroup_width;
} SpecConstant;

// An instruction in a function whose opcode the grammar lacks is given one of these. Whether it has a result,
// and which of its operands are ids, are guesses.
enum { UNKNOWN_VALUE = 0xFFFE, UNKNOWN_EFFECT = 0xFFFF };

typedef struct Unknown {
    Instruction instruction;
    uint32_t opcode; // that it had
} Unknown;

typedef struct Binary {
    Arena *arena;
    const uint32_t *start, *end;
    bool has_aliased; // something is decorated Aliased
    KeyMap ids;       // to an index in `definitions`
    VECTOR(Definition) definitions;
    Instructions globals, modes;
    VECTOR(EntryPoint) entries;
    VECTOR(SpecConstant) specs;
    VECTOR(Unknown) unknowns;
} Binary;

// Fails through the arena if the bytes are not a shader.
void hn_index_binary(Binary *binary, Arena *arena, const void *bytes, size_t size);

// Fails if nothing defines the id.
const Definition *hn_definition(const Binary *binary, uint32_t id);

// The operands of a decoration, or NULL.
const uint32_t *hn_decoration(const Binary *binary, uint32_t id, uint32_t member, SpvDecoration kind);
uint32_t hn_decoration_or(const Binary *binary, uint32_t id, uint32_t member, SpvDecoration kind,
                          uint32_t absent);

// NULL if it has none.
const char *hn_member_name(const Binary *binary, uint32_t id, uint32_t member);

// The text of an OpString or an OpExtInstImport, and "" for any other id.
const char *hn_string_of(const Binary *binary, uint32_t id);

// Whether two modules have the same unknown instructions, so that a wrong guess about one affects both alike.
bool hn_have_same_unknowns(const Binary *a, const Binary *b);

Parts hn_parts(Instruction instruction);
Scalar hn_scalar_of(const Binary *binary, uint32_t type);
uint64_t hn_constant_literal(Parts constant, Scalar scalar);

static inline Parts parts_of_id(const Binary *binary, uint32_t id) {
    return hn_parts(hn_definition(binary, id)->instruction);
}

static inline Instruction next_instruction(Instruction instruction) {
    return instruction + (*instruction >> SpvWordCountShift);
}

static inline const Grammar *grammar_of(uint32_t opcode) {
    static const Grammar value = {.has_type = true, .has_result = true}, effect = {0};
    return opcode == UNKNOWN_VALUE ? &value : opcode == UNKNOWN_EFFECT ? &effect : known_grammar(opcode);
}

static inline const char *opcode_name(uint32_t opcode) {
    return opcode >= UNKNOWN_VALUE ? "unknown instruction" : grammar_name(known_grammar(opcode)->name);
}

static inline bool declares_type(uint32_t opcode) {
    return strncmp(opcode_name(opcode), "OpType", strlen("OpType")) == 0;
}

#endif
