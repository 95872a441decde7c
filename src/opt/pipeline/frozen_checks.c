// A module can be valid for some values of its specialisation constants and not for others. These checks give
// an error, where the values that were frozen would otherwise give an invalid module.
#include "opt/passes.h"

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

// UINT64_MAX for a member that has none.
static uint64_t *offsets_of_members(Module *m, Ref type) {
    unsigned count = ir_at(m, type)->arg_count;
    uint64_t *offsets = memset(ARENA_RAW(&m->scratch, uint64_t, count), 0xFF, count * sizeof *offsets);
    for (uint32_t at = ir_annotations(m, type); at; at = m->annotations.items[at].next) {
        const uint32_t *words = m->annotations.items[at].words;
        if ((words[0] & SpvOpCodeMask) == SpvOpMemberDecorate && words[3] == SpvDecorationOffset &&
            words[2] < count)
            offsets[words[2]] = words[4];
    }
    return offsets;
}

// Front ends lay a block out for the default length of each array.
static void check_layout(Module *m, Ref type, const bool *has_frozen_length) {
    const Inst *inst = ir_at(m, type);
    const uint64_t *offsets = NULL;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        Ref array = inst->args[i];
        const uint32_t *stride =
            has_frozen_length[array] ? hn_find_decoration(m, array, SpvDecorationArrayStride) : NULL;
        if (!stride)
            continue;
        offsets = offsets ? offsets : offsets_of_members(m, type);
        uint64_t last_element = offsets[i] + (uint64_t)stride[3] * (hn_type_length(m, array) - 1);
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
            if (inst_literals(inst)[0] == SpvExecutionModeLocalSizeId)
                require_positive(m, inst, empty_workgroup);
            break;
        case SpvOpConstantComposite:
        case SpvOpSpecConstantComposite:
            if (inst->flags & FLAG_PINNED && hn_find_decoration(m, ref, SpvDecorationBuiltIn))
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
