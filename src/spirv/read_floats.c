// The module's float controls: the strictest of what its entry points ask for.
#include "spirv/reader.h"

enum { FLOAT_WIDTH_COUNT = 3 };

typedef struct EntryControls {
    uint16_t defaults[FLOAT_WIDTH_COUNT];
    uint8_t round_to_zero, flush_to_zero;
    bool has_fast_math_default;
} EntryControls;

unsigned hn_permissions_of_mask(uint32_t fast_math) {
    // hone's `reassoc` is any identity over the reals, which is more than AllowReassoc grants.
    return (fast_math & SpvFPFastMathModeNotNaNMask ? FLAG_NNAN : 0) |
           (fast_math & SpvFPFastMathModeNotInfMask ? FLAG_NINF : 0) |
           (fast_math & SpvFPFastMathModeNSZMask ? FLAG_NSZ : 0) |
           (fast_math & SpvFPFastMathModeAllowRecipMask ? FLAG_RECIP : 0) |
           (fast_math & SpvFPFastMathModeAllowContractMask ? FLAG_CONTRACT : 0) |
           (fast_math & SpvFPFastMathModeAllowTransformMask ? FLAG_REASSOC : 0);
}

static void apply_default(Reader *r, EntryControls *entry, const uint32_t *operands) {
    enum { TARGET_TYPE, MASK };
    const Module *m = r->m;
    if (!entry->has_fast_math_default)
        memset(entry->defaults, 0, sizeof entry->defaults);
    entry->has_fast_math_default = true;
    Shape shape = type_shape(m, read_type_id(r, operands[TARGET_TYPE]));
    Ref mask = read_operand(r, operands[MASK]);
    // Rearranging without AllowTransform is a permission that has no flag.
    uint64_t rearranging =
        ir_op(m, mask) == SpvOpConstant
            ? const_bits(m, mask) & (SpvFPFastMathModeAllowReassocMask | SpvFPFastMathModeAllowTransformMask)
            : SpvFPFastMathModeAllowReassocMask;
    r->m->floats.defaults_are_unclear |= rearranging == SpvFPFastMathModeAllowReassocMask;
    r->m->floats.has_default_mode = true;
    if (shape.base == BASE_FLOAT && ir_op(m, mask) == SpvOpConstant)
        entry->defaults[float_width_index(shape.bits)] =
            (uint16_t)hn_permissions_of_mask((uint32_t)const_bits(m, mask));
}

static void apply_mode(Reader *r, EntryControls *entry, uint32_t mode, const uint32_t *operands) {
    switch (mode) {
    case SpvExecutionModeSignedZeroInfNanPreserve:
        entry->defaults[float_width_index(*operands)] &= (uint16_t) ~(FLAG_NNAN | FLAG_NINF | FLAG_NSZ);
        break;
    case SpvExecutionModeRoundingModeRTZ: entry->round_to_zero |= (uint8_t)*operands; break;
    case SpvExecutionModeDenormFlushToZero: entry->flush_to_zero |= (uint8_t)*operands; break;
    case SpvExecutionModeFPFastMathDefault: apply_default(r, entry, operands); break;
    default: break;
    }
}

void hn_read_float_controls(Reader *r, const Words *offsets) {
    Module *m = r->m;
    EntryControls *entries = ARENA_RAW(&m->scratch, EntryControls, offsets->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < offsets->count; i++) {
        const uint32_t *words = r->current = r->words + offsets->items[i];
        bool is_mode = opcode_of(words) != SpvOpEntryPoint;
        Id *function =
            id_at(r, words[is_mode ? (unsigned)WORD_MODE_FUNCTION : (unsigned)WORD_ENTRY_FUNCTION]);
        if (!function->entry_number) {
            entries[count] =
                (EntryControls){.defaults = {FLAG_PERMISSIONS, FLAG_PERMISSIONS, FLAG_PERMISSIONS}};
            function->entry_number = ++count;
        }
        if (is_mode)
            apply_mode(r, &entries[function->entry_number - 1], words[WORD_MODE], words + WORD_MODE_OPERANDS);
    }
    FloatControls *floats = &m->floats;
    for (const EntryControls *entry = entries; entry < entries + count; entry++) {
        for (unsigned width = 0; width < FLOAT_WIDTH_COUNT; width++) {
            floats->defaults[width] &= entry->defaults[width];
            floats->defaults_are_unclear |= entry->defaults[width] != entries->defaults[width];
        }
        floats->round_to_zero |= entry->round_to_zero;
        floats->flush_to_zero |= entry->flush_to_zero;
        floats->disputed |=
            (entry->round_to_zero ^ entries->round_to_zero) | (entry->flush_to_zero ^ entries->flush_to_zero);
    }
}
