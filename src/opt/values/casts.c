// Bitcasts. Front ends write one wherever the source mixes signs, and most integer instructions need none.
//
//     %sum: i32 = iadd %a, %b
//     %r: u32 = Bitcast %sum        =>     %r: u32 = iadd %a, %b
#include "opt/values/fold.h"
#include "opt/values/signs.h"
#include "opt/values/values.h"

static bool is_plain_number(const Module *m, Ref type) {
    return type_shape(m, type).bits && type_is_plain(m, type);
}

Ref hn_simplify_bitcast(Module *m, Ref ref) {
    const Inst *cast = ir_at(m, ref);
    Ref value = only_source(cast);
    const Inst *source = ir_at(m, value);
    if (source->type == cast->type)
        return value;
    if (source->flags & FLAG_GLOBAL)
        return hn_fold_bitcast(m, value, cast->type);
    if (!is_plain_number(m, cast->type) || !type_is_plain(m, source->type))
        return NO_REF;
    // GLSL changes the number of components only between certain types.
    if (source->op == SpvOpBitcast && is_plain_number(m, ir_type(m, only_source(source))) &&
        ir_shape(m, only_source(source)).components == type_shape(m, cast->type).components)
        return hn_ir_emit(m, SpvOpBitcast, cast->type, REFS(only_source(source)));
    if (op_is_alu(source->op) && source->uses == 1 && ignoring_sign(m, ref) == value &&
        hn_result_sign_is_free(m, source) && inst_effect(m, source) == EFFECT_PURE)
        return hn_ir_alu(m, source->op - OP_FIRST_ALU, cast->type, source->flags, source->args);
    return NO_REF;
}
