// Gives specialisation constants their values. The declarations are added again in order, so that whatever is
// computed from frozen constants folds, and types that have become equal merge. The code that uses them is
// left to the other passes.
//
//     %n = SpecConstant 4, SpecId 0              (with 0=16)
//     %twice = SpecConstantOp IMul %n, 2     =>     32
#include "opt/pipeline/pipeline.h"
#include "opt/pipeline/spec_text.h"
#include "opt/pipeline/survivors.h"
#include "opt/values/fold.h"
#include "opt/values/values.h"

static unsigned width_of(const Module *m, Ref constant) {
    Ref type = ir_type(m, constant);
    return ir_op(m, type) == SpvOpTypeInt || ir_op(m, type) == SpvOpTypeFloat ? number_width(ir_at(m, type))
                                                                              : 1;
}

static uint64_t default_value(const Module *m, Ref constant) {
    const Inst *inst = ir_at(m, constant);
    if (inst->op != SpvOpSpecConstant)
        return inst->op == SpvOpSpecConstantTrue;
    return constant_low_word(inst) | (inst->literal_count > 1 ? (uint64_t)constant_high_word(inst) << 32 : 0);
}

static bool value_from_data(const Module *m, const hone_spec_info *info, Ref constant, uint32_t id,
                            uint64_t *value) {
    for (uint32_t i = 0; info && i < info->entry_count; i++) {
        hone_spec_entry entry = info->entries[i];
        if (entry.id != id)
            continue;
        // A boolean is a VkBool32.
        size_t size = width_of(m, constant) == 1 ? sizeof(uint32_t) : width_of(m, constant) / 8;
        if (entry.size != size)
            hn_fail(m->arena.failure, HONE_ERROR_USAGE,
                    "specialisation constant %u has %u bytes, but is given %lu", id, (unsigned)size,
                    (unsigned long)entry.size);
        if (entry.offset > info->data_size || size > info->data_size - entry.offset)
            hn_fail(m->arena.failure, HONE_ERROR_USAGE,
                    "the value of specialisation constant %u lies outside the data", id);
        union {
            uint8_t u8;
            uint16_t u16;
            uint32_t u32;
            uint64_t u64;
        } bytes = {0};
        memcpy(&bytes, (const char *)info->data + entry.offset, size);
        *value = size == 1 ? bytes.u8 : size == 2 ? bytes.u16 : size == 4 ? bytes.u32 : bytes.u64;
        *value = width_of(m, constant) == 1 ? *value != 0 : *value;
        return true;
    }
    return false;
}

static void set_default(Module *m, Ref constant, uint64_t value) {
    Inst *inst = ir_at(m, constant);
    if (inst->op != SpvOpSpecConstant) {
        inst->op = value ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
        return;
    }
    Shape shape = type_shape(m, inst->type);
    if (shape.base == BASE_INT)
        value = (uint64_t)sign_extended(value & width_mask(shape.bits), shape.bits);
    inst_literals(inst)[CONSTANT_LOW_WORD] = (uint32_t)value;
    if (inst->literal_count > 1)
        inst_literals(inst)[CONSTANT_HIGH_WORD] = (uint32_t)(value >> 32);
}

static Ref freeze(Module *m, const hone_options *options, const SpecSettings *settings, Ref constant) {
    const uint32_t *spec_id = hn_get_decoration(m, constant, NO_MEMBER, SpvDecorationSpecId).operands;
    uint64_t value = 0;
    bool is_given = spec_id && value_from_data(m, options->specialization, constant, *spec_id, &value);
    if (spec_id && settings->count) {
        SpecTarget target = {*spec_id, hn_find_name(m, constant), ir_shape(m, constant),
                             width_of(m, constant)};
        is_given |= hn_spec_setting_for(settings, target, &value);
    }
    if (is_given)
        set_default(m, constant, value);
    bool is_frozen = options->flags & HONE_FREEZE_SPEC_CONSTANTS ||
                     (is_given && !(options->flags & HONE_SET_SPEC_DEFAULTS));
    return is_frozen ? hn_const_scalar(m, ir_type(m, constant), default_value(m, constant)) : NO_REF;
}

static bool has_constant_operands(const Module *m, const Inst *inst) {
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (!op_is_constant(ir_op(m, inst->args[i])) && ir_op(m, inst->args[i]) != SpvOpUndef)
            return false;
    return true;
}

// Folds an OpSpecConstantOp as the instruction that it names, in a list of its own.
static Ref fold_operation(Module *m, const Inst *operation) {
    m->cursor = hn_ir_new(m, SpvOpNop, NO_REF, 0, 0);
    ir_at(m, m->cursor)->prev = m->cursor;
    const uint32_t *literals = inst_literals(operation);
    Ref ref = hn_ir_emit_with(m, spec_operation(operation), operation->type, operation->args,
                              operation->arg_count, literals + 1, operation->literal_count - 1U);
    if (spec_operation(operation) == SpvOpExtInst || inst_effect(m, ir_at(m, ref)) == EFFECT_ANY ||
        hn_ir_check(m, ref))
        return NO_REF;
    if (spec_operation(operation) == SpvOpSelect && ir_op(m, select_condition(operation)) == SpvOpConstant)
        return const_bits(m, select_condition(operation)) ? select_if_true(operation)
                                                          : select_if_false(operation);
    Ref value = hn_lift(m, ref) ? hn_fold_alu(m, ref) : hn_simplify_composite(m, ref);
    return ir_has(m, value, FLAG_GLOBAL) ? value : NO_REF;
}

static void resolve(const Module *m, Inst *inst) {
    inst->type = ir_resolve(m, inst->type);
    ir_resolve_args(m, inst);
}

// Returns what takes the declaration's place, which is itself if it has been declared again.
static Ref declare_again(Module *m, const hone_options *options, const SpecSettings *settings, Ref ref) {
    resolve(m, ir_at(m, ref));
    const Inst *inst = ir_at(m, ref);
    uint32_t place = inst->place;
    Ref constant = NO_REF;
    if (op_is_spec_constant(inst->op))
        constant = freeze(m, options, settings, ref);
    else if (inst->op == SpvOpSpecConstantOp && has_constant_operands(m, inst))
        constant = fold_operation(m, inst);
    else if (inst->op == SpvOpSpecConstantComposite && has_constant_operands(m, inst))
        ir_at(m, ref)->op = SpvOpConstantComposite;
    if (constant)
        return constant;
    if (!(inst->flags & FLAG_PINNED))
        return hn_ir_intern_made(m, ref);
    hn_ir_declare(m, ref);
    ir_at(m, ref)->place = place;
    return ref;
}

// An element that an array no longer has can be named only by code that does not run.
static void forget_lost_elements(Module *m, Ref function) {
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        bool takes_apart = inst->op == SpvOpCompositeExtract || inst->op == SpvOpCompositeInsert;
        if ((takes_apart || inst->op == SpvOpCompositeConstruct) && hn_ir_check(m, ref)) {
            if (!takes_apart)
                hn_fail(m->arena.failure, HONE_ERROR_USAGE,
                        "these specialisation constants leave an array with the wrong number of elements");
            hn_ir_replace(
                m, ref, inst->op == SpvOpCompositeInsert ? insert_composite(inst) : hn_undef(m, inst->type));
        }
    }
}

static void specialize(Optimizer *o) {
    Module *m = o->m;
    const hone_options *options = o->options;
    SpecSettings settings = hn_parse_spec_settings(&m->scratch, options->spec_text);
    Words globals = hn_ir_take_globals(m);
    Words open_arrays = {0};
    for (uint32_t i = 0; i < globals.count; i++) {
        Ref ref = globals.items[i];
        if (ir_op(m, ref) == SpvOpTypeArray && !hn_type_length(m, ref))
            VECTOR_PUSH(&m->scratch, open_arrays, ref);
        Ref value = declare_again(m, options, &settings, ref);
        if (value != ref)
            hn_ir_replace(m, ref, value);
    }
    hn_check_spec_names(&settings);
    for (Ref ref = 1; ref < m->inst_count; ref++)
        if (ir_op(m, ref) != OP_REPLACED)
            resolve(m, ir_at(m, ref));
    bool *has_frozen_length = ARENA_NEW(&m->scratch, bool, m->inst_count);
    for (uint32_t i = 0; i < open_arrays.count; i++)
        has_frozen_length[open_arrays.items[i]] = hn_type_length(m, open_arrays.items[i]);
    hn_check_frozen_declarations(m, has_frozen_length);
    if (o->original) {
        Ref first_code = m->inst_count;
        hn_copy_surviving_code(m, o->original);
        o->growth += (size_t)(m->inst_count - first_code) * GROWTH_FACTOR;
    }
    for (uint32_t i = 0; open_arrays.count && i < m->functions.count; i++)
        forget_lost_elements(m, m->functions.items[i]);
    m->index_type = NO_REF;
    m->is_specialized = true;
}

const Pass hn_specialize_pass = {
    .name = "specialize",
    .on_module = specialize,
    .keeps = HAS_NO_TEMPORARIES | IS_TIDY,
};
