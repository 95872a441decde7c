// The requests that only add or remove a mark: on a function, a built-in or an extended instruction.
#include "ir/interface.h"
#include "opt/analysis/pointers.h"
#include "opt/requests/requests.h"

static void remove_dont_inline(Optimizer *o) {
    for (uint32_t i = 0; i < o->m->functions.count; i++)
        ir_literals(o->m, o->m->functions.items[i])[HEAD_CONTROL] &=
            ~(uint32_t)SpvFunctionControlDontInlineMask;
}

static void ask_to_inline_all(Optimizer *o) {
    for (uint32_t i = 0; i < o->m->functions.count; i++)
        ir_at(o->m, o->m->functions.items[i])->flags |= FLAG_MUST_EXPAND;
}

static void check_inlined(Optimizer *o) {
    Module *m = o->m;
    FOR_ALL_CODE (m, ref) {
        Ref callee = ir_op(m, ref) == SpvOpFunctionCall ? call_callee(ir_at(m, ref)) : NO_REF;
        if (callee && !ir_has(m, callee, FLAG_IMPORTED) &&
            !(head_control(m, callee) & SpvFunctionControlDontInlineMask))
            hn_fail(
                m->arena.failure, HONE_ERROR_LIMIT,
                "%.100s cannot be inlined: the code would be too large or too deep, or would need a phi of a "
                "type that can have none",
                hn_find_name(m, callee) ? hn_find_name(m, callee) : "a function");
    }
}

// Vulkan lets these change when a ray is traced or an intersection reported, or when a fragment is demoted.
static bool may_change_in(const Module *m, uint32_t stage, uint32_t built_in) {
    enum { VERSION_OF_DEMOTION = 0x10600 };
    switch (built_in) {
    case SpvBuiltInHelperInvocation:
        return stage == SpvExecutionModelFragment && m->version >= VERSION_OF_DEMOTION;
    case SpvBuiltInRayTmaxKHR: return stage == SpvExecutionModelIntersectionKHR;
    case SpvBuiltInSMIDNV:
    case SpvBuiltInWarpIDNV:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return stage >= SpvExecutionModelRayGenerationKHR && stage <= SpvExecutionModelCallableKHR &&
               stage != SpvExecutionModelAnyHitKHR;
    default: return false;
    }
}

static void make_load_volatile(Module *m, Ref ref) {
    Inst *load = ir_at(m, ref);
    uint32_t mask = load->literal_count ? memory_operand_mask(load) : 0;
    load = hn_ir_resize(m, ref, load->arg_count, MAX(load->literal_count, 1U));
    inst_literals(load)[MEMORY_OPERAND_MASK] = mask | SpvMemoryAccessVolatileMask;
    load->flags |= FLAG_PINNED;
}

// Vulkan's memory model has the mark on each load, and the older one on the variable.
static void spread_volatile(Optimizer *o) {
    Module *m = o->m;
    bool marks_loads = hn_has_capability(m, SpvCapabilityVulkanMemoryModel);
    FOR_EACH_ENTRY_POINT(m, entry_point) {
        const Inst *inst = ir_at(m, entry_point);
        for (unsigned i = ENTRY_POINT_VARIABLES; i < inst->arg_count; i++) {
            Ref variable = inst->args[i];
            if (!may_change_in(
                    m, entry_point_model(inst),
                    hn_decoration_value(m, variable, NO_MEMBER, SpvDecorationBuiltIn, SpvBuiltInMax)))
                continue;
            if (!marks_loads && !ir_is_decorated(m, variable, SpvDecorationVolatile))
                hn_decorate(m, variable, NO_MEMBER, SpvDecorationVolatile, NULL, 0);
            ir_at(m, variable)->flags |= FLAG_VOLATILE;
            m->has_volatile = true;
        }
    }
    FOR_ALL_CODE (m, ref) {
        Ref root = ir_op(m, ref) == SpvOpLoad ? pointer_root(m, access_pointer(ir_at(m, ref))) : NO_REF;
        if (marks_loads && is_variable_in(m, root, SpvStorageClassInput) && ir_has(m, root, FLAG_VOLATILE))
            make_load_volatile(m, ref);
    }
}

static void fix_ext_inst_opcodes(Optimizer *o) {
    static const char extension[] = "SPV_KHR_relaxed_extended_instruction";
    Module *m = o->m;
    uint32_t *positions = ARENA_NEW(&m->scratch, uint32_t, m->inst_count); // 0 for what has been dropped
    for (uint32_t i = 0; i < m->globals.count; i++)
        positions[m->globals.items[i]] = i;
    bool needs_extension = false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        Inst *inst = ir_at(m, ref);
        if (inst->op == SpvOpExtInst || inst->op == SpvOpExtInstWithForwardRefsKHR) {
            bool looks_forward = false;
            for (unsigned at = EXT_INST_OPERANDS; at < inst->arg_count; at++)
                looks_forward |= positions[inst->args[at]] >= i;
            // The older debug sets allow that with the ordinary opcode.
            looks_forward &=
                strncmp(ir_string(m, ext_inst_set(inst)), "NonSemantic.", strlen("NonSemantic.")) == 0;
            inst->op = looks_forward ? SpvOpExtInstWithForwardRefsKHR : SpvOpExtInst;
            needs_extension |= looks_forward;
        }
    }
    FOR_ALL_CODE (m, ref)
        needs_extension |= ir_op(m, ref) == SpvOpExtInstWithForwardRefsKHR;
    if (needs_extension) {
        hn_require_extension(m, extension);
        return;
    }
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        if (ir_op(m, ref) != SpvOpExtension || strcmp(ir_string(m, ref), extension) != 0)
            m->globals.items[count++] = ref;
    }
    m->globals.count = count;
}

enum { CODE_IS_UNTOUCHED = HAS_NO_TEMPORARIES | IS_TIDY | IS_COUNTED };

const Pass hn_remove_dont_inline_pass = {
    .name = "marks", .on_module = remove_dont_inline, .keeps = CODE_IS_UNTOUCHED};
const Pass hn_inline_all_pass = {.name = "marks", .on_module = ask_to_inline_all, .keeps = CODE_IS_UNTOUCHED};
const Pass hn_check_inlined_pass = {.name = "marks", .on_module = check_inlined, .keeps = CODE_IS_UNTOUCHED};
const Pass hn_spread_volatile_pass = {.name = "marks", .on_module = spread_volatile};
const Pass hn_fix_ext_inst_opcodes_pass = {
    .name = "marks", .on_module = fix_ext_inst_opcodes, .keeps = CODE_IS_UNTOUCHED};
