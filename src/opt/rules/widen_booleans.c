// Widens the booleans that phis and vector instructions move. Each such instruction is made again at 32 bits,
// with `b2b32` on its operands and `b2b1` on its result. A target's rules do the same for the opcodes and
// cancel the pairs, which leaves one bit only where SPIR-V demands it: in branches, memory, calls and other
// instructions.
#include "opt/rules/widen_booleans.h"

#include "generated/alu_ops.h"
#include "ir/control.h"

static bool is_narrow(const Module *m, Ref value) {
    return ir_type(m, value) && ir_shape(m, value).bits == 1;
}

static Ref type_like(Module *m, Ref value, unsigned bits) {
    return hn_type_numeric(m, BASE_UINT, bits, ir_shape(m, value).components);
}

static Ref convert(Module *m, Ref value, unsigned bits) {
    return hn_ir_alu(m, bits == 1 ? ALU_B2B1 : ALU_B2B32, type_like(m, value, bits),
                     FLAG_PERMISSIONS | FLAG_IN_DOMAIN, &value);
}

static void widen_operands(Module *m, Ref ref, Ref before) {
    ir_set_cursor(m, before);
    Ref *args = ir_at(m, ref)->args;
    for (unsigned i = 0; i < ir_at(m, ref)->arg_count; i++)
        if (is_narrow(m, args[i]))
            args[i] = convert(m, args[i], 32);
}

static void widen_phis(Module *m, Ref label) {
    FOR_EACH_PHI (m, phi, label) {
        if (is_narrow(m, phi)) {
            Ref wide = hn_ir_phi(m, phi, type_like(m, phi, 32));
            ir_set_cursor(m, after_phis(m, label));
            hn_ir_replace(m, phi, convert(m, wide, 1));
        }
    }
}

static bool moves_only_booleans(const Module *m, Ref ref) {
    unsigned op = ir_op(m, ref);
    bool moves = op == SpvOpCompositeConstruct || op == SpvOpCompositeExtract || op == SpvOpCompositeInsert ||
                 op == SpvOpVectorShuffle || op == SpvOpVectorExtractDynamic ||
                 op == SpvOpVectorInsertDynamic;
    return moves && is_narrow(m, ref) && is_narrow(m, *ir_at(m, ref)->args);
}

static Ref widen_move(Module *m, Ref ref) {
    widen_operands(m, ref, ref);
    const Inst *old = ir_at(m, ref);
    Ref wide = hn_ir_emit_with(m, old->op, type_like(m, ref, 32), old->args, old->arg_count,
                               inst_literals(old), old->literal_count);
    Ref narrow = convert(m, wide, 1);
    hn_ir_replace(m, ref, narrow);
    return narrow;
}

void hn_widen_moved_booleans(Module *m, Ref function) {
    for (Ref ref = ir_next(m, function); ref; ref = ir_next(m, ref)) {
        ir_resolve_args(m, ir_at(m, ref));
        if (op_is_label(ir_op(m, ref)) && label_head(m, ref) != function) {
            widen_operands(m, ref, label_head(m, ref));
            widen_phis(m, ref);
        } else if (ir_op(m, ref) == OP_EXIT && label_head(m, exit_target(m, ref)) != function) {
            widen_operands(m, ref, ref);
        } else if (moves_only_booleans(m, ref)) {
            ref = widen_move(m, ref);
        }
    }
}
