// What hone knows of SPIR-V's instructions: their operands and effects, from ir/grammar.txt, and which ALU
// opcodes they are, from ops/. The tables are generated, as are the names in generated/spirv.h.
#ifndef HONE_IR_GRAMMAR_H
#define HONE_IR_GRAMMAR_H

#include "generated/alu_ops.h"
#include "ir/intrinsic.h"
#include "ir/ir.h"

typedef enum Effect {
    EFFECT_ANY,        // may read or write any memory that it can reach
    EFFECT_PURE,       // may be merged with an equal one, removed, or run where it was not
    EFFECT_ANCHORED,   // may be merged with an equal one that has already run, or removed
    EFFECT_READS,      // depends on memory or on the active invocations: may only be removed
    EFFECT_TERMINATOR, // ends its arm
} Effect;

enum {
    KIND_ID,
    KIND_LITERAL,
    KIND_STRING,
    KIND_NUMBER,      // as wide as its type: all the remaining words
    KIND_SPEC_OPCODE, // followed by that instruction's operands
    KIND_FIRST_ENUM   // plus the index in hn_enumerations
};

enum { QUANTITY_ONE, QUANTITY_OPTIONAL, QUANTITY_ANY };

typedef struct Operand {
    uint8_t kind, quantity;
} Operand;

// A run of hn_operands.
typedef struct OperandList {
    uint16_t first, count;
} OperandList;

typedef struct Enumerant {
    uint32_t value;
    uint32_t name; // offset in hn_grammar_names, as are the other names
    OperandList parameters;
} Enumerant;

typedef struct Enumeration {
    uint32_t name;
    uint16_t first, count; // a run of hn_enumerants, sorted by value
    bool is_mask;
    bool is_open; // an unknown value does no harm
} Enumeration;

// A SPIR-V instruction as an ALU opcode: see SpirvForm.
typedef struct Lifting {
    uint16_t alu;
    uint8_t widths;
    bool is_swapped, is_total;
} Lifting;

// Most instructions' operands lie in a way that needs no OperandWalk.
enum { LAYOUT_OTHER, LAYOUT_IDS_THEN_INTEGERS, LAYOUT_STORAGE_CLASS_THEN_IDS };

typedef struct Grammar {
    uint32_t name;
    OperandList operands; // after the result type and id
    uint16_t first_lifting;
    uint8_t lifting_count;
    uint8_t effect;
    uint8_t required;     // how many operands cannot be left out
    uint16_t leading_ids; // an instruction with no more operands than this has only ids
    bool has_type, has_result;
    uint8_t layout;
    bool may_be_global, may_be_local, is_type;
} Grammar;

enum { NO_FORM = 0, GLSL_FORM = 0x8000 };

// How an ALU opcode is written: a core opcode, or GLSL_FORM plus a GLSL.std.450 number.
typedef struct NativeForms {
    uint16_t plain, boolean, total;
    uint8_t missing_widths; // at which there is no such instruction
} NativeForms;

extern const unsigned char hn_grammar_names[];
extern const Operand hn_operands[];
extern const Enumerant hn_enumerants[];
extern const Enumeration hn_enumerations[];
extern const Lifting hn_liftings[];
extern const Grammar hn_grammars[];
extern const uint16_t hn_core_grammar[], hn_glsl_grammar[]; // index in hn_grammars, or 0
extern const uint32_t hn_core_grammar_count, hn_glsl_grammar_count;
extern const NativeForms hn_native_forms[]; // for the built-in opcodes

// NULL for an instruction that this build does not know.
static inline const Grammar *core_grammar(uint32_t opcode) {
    return opcode < hn_core_grammar_count && hn_core_grammar[opcode] ? &hn_grammars[hn_core_grammar[opcode]]
                                                                     : NULL;
}

static inline const Grammar *known_grammar(uint32_t opcode) {
    return &hn_grammars[hn_core_grammar[opcode]];
}

static inline const Grammar *glsl_grammar(uint32_t number) {
    return number < hn_glsl_grammar_count && hn_glsl_grammar[number] ? &hn_grammars[hn_glsl_grammar[number]]
                                                                     : NULL;
}

static inline const char *grammar_name(uint32_t offset) {
    return (const char *)hn_grammar_names + offset;
}

// NULL if the grammar lacks the value.
static inline const Enumerant *find_enumerant(unsigned kind, uint32_t value) {
    const Enumeration *enumeration = &hn_enumerations[kind - KIND_FIRST_ENUM];
    const Enumerant *items = hn_enumerants + enumeration->first;
    // Values are nearly dense at first, so the one wanted is at or just before its own index.
    for (uint64_t at = MIN(value + (uint64_t)1, enumeration->count); at && items[at - 1].value >= value; at--)
        if (items[at - 1].value == value)
            return &items[at - 1];
    return NULL;
}

// Tells an instruction's ids from its literals. Which operands there are depends on the literals' values, so
// it works on an instruction's words as SPIR-V has them, or on just its literals.
typedef struct OperandWalk {
    const uint32_t *words;
    bool only_literals;
    uint32_t count; // of ids and literals together
    bool *is_id;    // filled in, if not NULL

    uint32_t at, literals_seen;
    bool malformed;
    const char *unknown; // the kind of an operand whose value the grammar lacks
    uint32_t unknown_value;
} OperandWalk;

void hn_walk_operands(OperandWalk *walk, OperandList operands);

// The opcode that fits these operands as they are, or NULL.
const Lifting *hn_find_lifting(const Module *m, const Grammar *grammar, Ref type, const Ref *sources,
                               unsigned count);
// Makes an instruction that is in no list an ALU one, with no float permissions, if an opcode fits it.
// Whatever its operands need goes at the cursor; constants need nothing.
bool hn_lift(Module *m, Ref ref);

// The SPIR-V instruction that an ALU instruction is written as, or NO_FORM.
unsigned hn_native_form(const Module *m, Ref ref);

// True of most ALU instructions that have a form, and of none that lacks one.
static inline bool alu_is_plainly_native(const Inst *inst) {
    unsigned index = inst->op - OP_FIRST_ALU;
    return index < ALU_COUNT && inst->flags & FLAG_IN_DOMAIN && hn_native_forms[index].plain &&
           !hn_native_forms[index].missing_widths;
}

// Of any instruction but those of ir/control.h. It knows nothing of pointers: a load is EFFECT_READS.
Effect hn_ext_inst_effect(const Module *m, const Inst *inst);

static inline Effect inst_effect(const Module *m, const Inst *inst) {
    if (op_is_alu(inst->op))
        return ir_op_info(m, inst->op)->properties & (OP_DERIVATIVE | OP_MAY_BE_UNDEFINED) ? EFFECT_ANCHORED
                                                                                           : EFFECT_PURE;
    if (inst->op == SpvOpExtInst)
        return hn_ext_inst_effect(m, inst);
    if (inst->flags & FLAG_VOLATILE && inst->op != SpvOpLoad)
        return EFFECT_ANY;
    if (inst->op < hn_core_grammar_count)
        return (Effect)hn_grammars[hn_core_grammar[inst->op]].effect;
    return inst->op == OP_INTRINSIC ? (Effect)intrinsic_effect(inst) : EFFECT_ANY;
}

// A function has the type that it returns, so the type checks would take it for a value. Only these may name
// one. Extensions have callbacks, but in no instruction that a pass looks into.
static inline bool op_may_name_function(unsigned op) {
    enum { FIRST_EXTENSION_OPCODE = 4096 };
    if (op >= FIRST_EXTENSION_OPCODE)
        return op < OP_FIRST_OWN;
    return op == SpvOpFunctionCall || op == SpvOpExtInst || op == SpvOpEntryPoint ||
           op == SpvOpExecutionMode || op == SpvOpExecutionModeId;
}

static inline bool inst_is_terminator(const Module *m, const Inst *inst) {
    return inst->op == OP_EXIT || inst_effect(m, inst) == EFFECT_TERMINATOR;
}

#endif
