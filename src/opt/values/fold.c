// Folding an instruction whose operands are constants. See opt/values/fold.h.
#include "opt/values/fold.h"

#include "base/float_bits.h"
#include "opt/analysis/stand_in.h"

static Ref constant_if_allowed(Module *m, Ref type, const uint64_t *lanes) {
    return hn_may_gain_constant(m, type_shape(m, type), lanes) ? hn_const_from_lanes(m, type, lanes) : NO_REF;
}

static unsigned float_width(const Module *m, Ref value) {
    Shape shape = ir_shape(m, value);
    return shape.base == BASE_FLOAT ? shape.bits : 0;
}

static bool has_subnormal(const uint64_t *lanes, Shape shape) {
    for (unsigned i = 0; i < shape.components; i++) {
        uint64_t magnitude = lanes[i] & width_mask(shape.bits - 1U);
        if (magnitude && magnitude >> float_fraction_bits(shape.bits) == 0)
            return true;
    }
    return false;
}

Ref hn_fold_alu(Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    uint64_t lanes[MAX_SOURCES][MAX_COMPONENTS];
    const uint64_t *sources[MAX_SOURCES];
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (!hn_const_lanes(m, inst->args[i], lanes[i]))
            return NO_REF;
        // A driver that flushes results may flush operands too, or not.
        if (float_width(m, inst->args[i]) & m->floats.flush_to_zero &&
            has_subnormal(lanes[i], ir_shape(m, inst->args[i])))
            return NO_REF;
        sources[i] = lanes[i];
    }
    unsigned width = float_width(m, ref);
    if (!type_is_plain(m, inst->type) || width & m->floats.disputed || !hn_may_fold(m, ref))
        return NO_REF;
    unsigned mode = (width & m->floats.round_to_zero ? FOLD_ROUND_TOWARD_ZERO : 0) |
                    (width & m->floats.flush_to_zero ? FOLD_FLUSH_TO_ZERO : 0);
    uint64_t result[MAX_COMPONENTS];
    hn_fold(ir_op_info(m, inst->op), hn_alu_width(m, ref), type_shape(m, inst->type).components, mode,
            sources, result);
    return constant_if_allowed(m, inst->type, result);
}

Ref hn_fold_bitcast(Module *m, Ref value, Ref type) {
    Shape from = ir_shape(m, value);
    Shape to = type_shape(m, type);
    uint64_t source[MAX_COMPONENTS];
    if (!to.bits || !type_is_plain(m, type) || !hn_const_lanes(m, value, source))
        return NO_REF;
    uint64_t result[MAX_COMPONENTS] = {0};
    unsigned step = MIN(from.bits, to.bits);
    for (unsigned bit = 0; bit < (unsigned)to.bits * to.components; bit += step)
        result[bit / to.bits] |= (source[bit / from.bits] >> bit % from.bits & width_mask(step))
                                 << bit % to.bits;
    return constant_if_allowed(m, type, result);
}
