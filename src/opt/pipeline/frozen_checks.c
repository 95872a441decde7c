// A module can be valid for some values of its specialisation constants and not for others. These checks give
// an error, where the values that were frozen would otherwise give an invalid module.
#include "ir/interface.h"
#include "opt/pipeline/pipeline.h"

static _Noreturn void fail(const Module *m, const char *what) {
    hn_fail(m->arena.failure, HONE_ERROR_USAGE, "these specialisation constants leave %s", what);
}

static bool is_constant_below_one(const Module *m, Ref value) {
    if (ir_op(m, value) != SpvOpConstant)
        return false;
    Shape shape = ir_shape(m, value);
    return !const_bits(m, value) ||
           (shape.base == BASE_INT && sign_extended(const_bits(m, value), shape.bits) < 0);
}

static void require_positive(const Module *m, const Inst *inst, const char *what) {
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (is_constant_below_one(m, inst->args[i]))
            fail(m, what);
}

// Front ends lay a block out for the default length of each array.
static void check_layout(Module *m, Ref type, const bool *has_frozen_length) {
    const Inst *inst = ir_at(m, type);
    uint32_t *offsets = NULL;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        Ref array = inst->args[i];
        if (!has_frozen_length[array])
            continue;
        if (!offsets) {
            offsets = ARENA_RAW(&m->scratch, uint32_t, inst->arg_count);
            hn_member_decoration_values(m, type, SpvDecorationOffset, 0, offsets);
        }
        uint64_t stride = hn_decoration_value(m, array, NO_MEMBER, SpvDecorationArrayStride, 0);
        uint64_t last_element = offsets[i] + stride * (hn_type_length(m, array) - 1);
        for (unsigned j = 0; j < inst->arg_count; j++)
            if (offsets[j] > offsets[i] && offsets[j] <= last_element)
                fail(m, "an array that runs into the next member of its block");
    }
}

void hn_check_frozen_declarations(Module *m, const bool *has_frozen_length) {
    static const char empty_workgroup[] = "a workgroup with no invocations";
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        const Inst *inst = ir_at(m, ref);
        switch (inst->op) {
        case SpvOpTypeArray: require_positive(m, inst, "an array with no elements"); break;
        case SpvOpTypeStruct: check_layout(m, ref, has_frozen_length); break;
        case SpvOpExecutionModeId:
            if (mode_kind(inst) == SpvExecutionModeLocalSizeId)
                require_positive(m, inst, empty_workgroup);
            break;
        case SpvOpConstantComposite:
        case SpvOpSpecConstantComposite:
            if (is_workgroup_size(m, ref))
                require_positive(m, inst, empty_workgroup);
            if (has_frozen_length[inst->type] && hn_ir_check(m, ref))
                fail(m, "a constant array with the wrong number of elements");
            break;
        default: break;
        }
    }
}

void hn_check_frozen_code(const Module *m, Ref function) {
    enum { CLUSTER_SIZE = 2 };
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        bool is_reduction =
            inst->op >= SpvOpGroupNonUniformIAdd && inst->op <= SpvOpGroupNonUniformLogicalXor;
        if (!is_reduction || inst->arg_count <= CLUSTER_SIZE ||
            ir_op(m, inst->args[CLUSTER_SIZE]) != SpvOpConstant)
            continue;
        uint64_t size = const_bits(m, inst->args[CLUSTER_SIZE]);
        if (!size || size & (size - 1))
            fail(m, "a cluster size that is no power of two");
    }
}
