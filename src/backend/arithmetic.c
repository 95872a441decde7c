// Lowers ALU instructions by the rules in rules/backend/, and then what they became, until only those are
// left that the back end takes. This file only decides which table an instruction goes to. The opcodes that
// SPIR-V lacks already have rules, for the writer, and those serve here too.
//
//     %r = fclamp %x, %a, %b     =>     %r = fmin (fmax %x, %a), %b
#include "backend/lowering.h"
#include "opt/rules/match.h"
#include "opt/values/fold.h"

typedef struct Arithmetic {
    const Optimizer *o;
    bool splits_int64;
    Matcher matcher;
} Arithmetic;

static Ref by_table(Arithmetic *a, const MatchTable *table, Ref ref) {
    return hn_match(&a->matcher, table, ref) ? hn_build_replacement(&a->matcher) : NO_REF;
}

// A bit at a time. The dividend shifts out at the top of `bits` as the quotient shifts in.
static Ref long_division(Module *m, Ref ref) {
    Calculator c = integer_calculator(m);
    Ref type = ir_type(m, ref), zero = hn_const_null(m, type), one = hn_integer_like(m, ref, 1);
    Ref dividend = hn_ir_coerce(m, left_source(ir_at(m, ref)), type), divisor = right_source(ir_at(m, ref));
    Ref head = hn_ir_construct(m, OP_LOOP, NO_REF), end = head_end(m, head), arm = hn_ir_arm(m, head, 0);
    ir_literals(m, head)[HEAD_CONTROL] = SpvLoopControlDontUnrollMask;
    const Ref start[] = {hn_const_uint(m, 64), dividend, zero};
    memcpy(hn_ir_resize_args(m, arm, COUNT_OF(start)), start, sizeof start);
    Ref steps = hn_ir_phi(m, end, hn_word_type(m, 32));
    Ref bits = hn_ir_phi(m, end, type);
    Ref rest = hn_ir_phi(m, end, type);

    Ref top_bit = calculate2(c, ALU_USHR, bits, hn_const_uint(m, 63));
    rest = calculate2(c, ALU_IOR, calculate2(c, ALU_ISHL, rest, hn_const_uint(m, 1)), top_bit);
    Ref fits = calculate2(c, ALU_UGE, rest, divisor);
    rest = hn_calculate(c, ALU_BCSEL, fits, calculate2(c, ALU_ISUB, rest, divisor), rest);
    bits = calculate2(c, ALU_ISHL, bits, hn_const_uint(m, 1));
    bits = calculate2(c, ALU_IOR, bits, hn_calculate(c, ALU_BCSEL, fits, one, zero));
    steps = calculate2(c, ALU_ISUB, steps, hn_const_uint(m, 1));
    hn_ir_guard(m, calculate2(c, ALU_IEQ, steps, hn_const_uint(m, 0)), true, end, &bits, 1);
    hn_ir_exit(m, arm, REFS(steps, bits, rest));

    m->cursor = ref;
    Ref quotient = hn_ir_phi(m, ref, type);
    return hn_calculate(c, ALU_BCSEL, calculate2(c, ALU_IEQ, divisor, zero), zero, quotient);
}

static bool has_int64(const Module *m, const Inst *inst) {
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (is_int64(ir_shape(m, inst->args[i])))
            return true;
    return is_int64(type_shape(m, inst->type));
}

static bool is_unwanted_division(const Optimizer *o, const Inst *inst) {
    bool is_by_constant = op_is_constant(ir_op(o->m, right_source(inst)));
    return lowers(o, HONE_LOWER_DIVISION) ||
           (lowers(o, HONE_LOWER_CONSTANT_DIVISION) && is_by_constant && !has_int64(o->m, inst));
}

// Whether it is an opcode, or a width, that SPIR-V lacks and that is not basic either.
static bool is_exotic(const Module *m, Ref ref) {
    unsigned index = ir_op(m, ref) - OP_FIRST_ALU, width = hn_alu_width(m, ref);
    switch (index) {
    case ALU_FRCP:
    case ALU_F2F16_RTNE:
    case ALU_PACK_64_2X32_SPLIT:
    case ALU_UNPACK_64_2X32_SPLIT_X:
    case ALU_UNPACK_64_2X32_SPLIT_Y: return false;
    case ALU_UMUL_HIGH: return width != 32;
    default: {
        const NativeForms *forms = &hn_native_forms[index];
        return !(forms->plain || forms->total) || width & forms->missing_widths;
    }
    }
}

static Ref to_basic(Arithmetic *a, Ref ref) {
    const Module *m = a->o->m;
    unsigned index = ir_op(m, ref) - OP_FIRST_ALU;
    const OpInfo *info = &m->ops->ops[index];
    // A formula for one of these holds only in SPIR-V's domain, so the writer's rules supply the rest first.
    bool has_formula = (info->properties & OP_USES_LIBM || index == ALU_LDEXP) &&
                       index < hn_basic_table.root_count && hn_basic_table.roots[index];
    bool needs_guard = has_formula && info->properties & OP_MAY_BE_POISON && !ir_has(m, ref, FLAG_IN_DOMAIN);
    Ref value = needs_guard ? NO_REF : by_table(a, &hn_basic_table, ref);
    return !value && (needs_guard || is_exotic(m, ref)) ? by_table(a, &hn_spirv_table, ref) : value;
}

static Ref lowered_alu(Arithmetic *a, Ref ref) {
    Module *m = a->o->m;
    const Inst *inst = ir_at(m, ref);
    unsigned index = inst->op - OP_FIRST_ALU;
    bool is_wide = lowers(a->o, HONE_LOWER_INT64) && has_int64(m, inst);
    if (index >= ALU_COUNT || (lowering_of(a->o)->is_kept[index] && !is_wide))
        return NO_REF;
    Ref value = hn_fold_alu(m, ref);
    if (value)
        return value;
    if (index == ALU_UDIV || index == ALU_UMOD || index == ALU_IDIV || index == ALU_IREM ||
        index == ALU_IMOD) {
        if (!is_wide && !is_unwanted_division(a->o, inst))
            return NO_REF;
        value = by_table(a, &hn_division_table, ref);
        return value ? value : long_division(m, ref);
    }
    if (is_wide || lowers(a->o, HONE_LOWER_OPERATIONS))
        value = to_basic(a, ref);
    return !value && is_wide && a->splits_int64 ? by_table(a, &hn_int64_table, ref) : value;
}

static Outcome lower_arithmetic(Optimizer *o, Ref function, bool splits_int64) {
    Module *m = o->m;
    Arithmetic *a = ARENA_RAW(&m->scratch, Arithmetic, 1);
    a->o = o;
    a->splits_int64 = splits_int64;
    hn_matcher_start(&a->matcher, m, TO_LOWER,
                     MAX(MAX(hn_basic_table.max_steps, hn_spirv_table.max_steps),
                         MAX(hn_division_table.max_steps, hn_int64_table.max_steps)));
    bool changed = false;
    for (Ref ref = ir_next(m, function); ref;) {
        ir_resolve_args(m, ir_at(m, ref));
        ir_set_cursor(m, ref);
        Ref before = ir_prev(m, ref), value = op_is_alu(ir_op(m, ref)) ? lowered_alu(a, ref) : NO_REF;
        if (value)
            hn_ir_replace(m, ref, value);
        changed |= value != NO_REF;
        ref = ir_next(m, value ? before : ref);
    }
    return unsettled_if(changed);
}

static Outcome lower_to_basic(Optimizer *o, Ref function) {
    return lower_arithmetic(o, function, false);
}

static Outcome lower_to_pairs(Optimizer *o, Ref function) {
    return lower_arithmetic(o, function, true);
}

const Pass hn_arithmetic_pass = {
    .name = "arithmetic", .on_function = lower_to_basic, .keeps = HAS_NO_TEMPORARIES};

const Pass hn_pairs_pass = {.name = "int64", .on_function = lower_to_pairs, .keeps = HAS_NO_TEMPORARIES};
