// An image instruction's offset that has become a constant is marked as one, as many GPUs are slow with any
// other.
//
//     ImageGather %image, %uv, 0 Offset {-1, 2}     =>     ImageGather %image, %uv, 0 ConstOffset {-1, 2}
#include "opt/values/values.h"

void hn_mark_constant_offset(const Module *m, Inst *inst) {
    // Those of the later image operands that may come with it. Each has one value.
    static const uint32_t later[] = {SpvImageOperandsSampleMask, SpvImageOperandsMinLodMask};
    enum {
        UNDERSTOOD = (SpvImageOperandsMinLodMask * 2 - 1 - SpvImageOperandsConstOffsetMask -
                      SpvImageOperandsConstOffsetsMask) |
                     SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
                     SpvImageOperandsNontemporalMask
    };
    uint32_t mask = inst->literal_count ? image_operand_mask(inst) : 0;
    if (!(mask & SpvImageOperandsOffsetMask) || mask & ~(uint32_t)UNDERSTOOD)
        return;
    unsigned position = inst->arg_count - 1U;
    for (size_t i = 0; i < COUNT_OF(later); i++)
        position -= (mask & later[i]) != 0;
    uint64_t lanes[MAX_COMPONENTS];
    if (hn_const_lanes(m, inst->args[position], lanes))
        inst_literals(inst)[IMAGE_OPERAND_MASK] ^=
            SpvImageOperandsOffsetMask | SpvImageOperandsConstOffsetMask;
}
