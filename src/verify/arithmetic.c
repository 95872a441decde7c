// A float's error bounds its distance from the value that unrounded arithmetic would give. Rearranging keeps
// that value, so two right modules agree to within the sum of their errors. Sums, products and quotients have
// the usual formulas. Any other opcode is folded again with each operand moved to the ends of its range, and
// a result that is no float becomes unsure if that changes it.
//
// A rounding is charged a whole unit in the last place, twice what it costs. The spare half pays for the
// constants that an optimiser has folded, which come with no error of their own.
#include "verify/arithmetic.h"

#include <float.h>
#include <math.h>

// An opcode and the bits of its operands.
typedef struct Call {
    Operation operation;
    const OpInfo *info;
    uint64_t bits[MOST_OPERANDS][MAX_COMPONENTS];
} Call;

typedef enum Domain { DOMAIN_INSIDE, DOMAIN_POISON, DOMAIN_UNDEFINED } Domain;

static unsigned length_of(OpType type) {
    return type.components ? type.components : 1;
}

static unsigned operand_width(const Call *call, unsigned operand) {
    return op_type_bits(call->info->sources[operand], call->operation.width);
}

static double real_operand(const Call *call, unsigned operand) {
    return real_of(call->bits[operand][0], operand_width(call, operand));
}

static void fold(const Call *call, uint64_t *result) {
    const uint64_t *const sources[] = {call->bits[0], call->bits[1], call->bits[2], call->bits[3]};
    hn_fold(call->info, call->operation.width, 1, call->operation.mode, sources, result);
}

static Domain poison_unless(bool holds) {
    return holds ? DOMAIN_INSIDE : DOMAIN_POISON;
}

static Domain integer_domain(const Call *call) {
    unsigned width = operand_width(call, 0), last = call->info->source_count - 1U;
    uint64_t x = call->bits[0][0], y = call->bits[last ? 1 : 0][0], z = call->bits[last][0];
    switch (call->operation.alu) {
    case ALU_ISHL:
    case ALU_ISHR:
    case ALU_USHR: return poison_unless(y < width);
    case ALU_UBITFIELD_EXTRACT:
    case ALU_IBITFIELD_EXTRACT:
    case ALU_BITFIELD_INSERT: return poison_unless(z <= width && call->bits[last - 1][0] <= width - z);
    case ALU_UCLAMP: return poison_unless(y <= z);
    case ALU_ICLAMP: return poison_unless(sign_extended(y, width) <= sign_extended(z, width));
    case ALU_UDIV:
    case ALU_UMOD: return y ? DOMAIN_INSIDE : DOMAIN_UNDEFINED;
    case ALU_IDIV:
    case ALU_IREM:
    case ALU_IMOD:
        if (!y || (x == (uint64_t)1 << (width - 1) % 64 && sign_extended(y, width) == -1))
            return DOMAIN_UNDEFINED;
        return poison_unless(call->operation.alu == ALU_IDIV || sign_extended(x | y, width) >= 0);
    default: return DOMAIN_INSIDE;
    }
}

static Domain float_domain(const Call *call) {
    unsigned last = call->info->source_count - 1U;
    bool second_is_float = last && call->info->sources[1].base == BASE_FLOAT;
    double x = real_operand(call, 0), y = second_is_float ? real_operand(call, 1) : 0;
    if (call->info->properties & OP_MAY_BE_UNDEFINED) { // a conversion to an integer
        double range = ldexp(1, call->info->result.bits),
               least = call->info->result.base == BASE_INT ? -range / 2 : 0;
        return trunc(x) >= least && x < least + range ? DOMAIN_INSIDE : DOMAIN_UNDEFINED;
    }
    switch (call->operation.alu) {
    case ALU_FSQRT: return poison_unless(!(x < 0));
    case ALU_FRSQ:
    case ALU_FLOG:
    case ALU_FLOG2: return poison_unless(!(x <= 0));
    case ALU_FPOW: return poison_unless(!(x < 0) && !(x == 0 && y <= 0));
    case ALU_FASIN:
    case ALU_FACOS: return poison_unless(!(fabs(x) > 1));
    case ALU_FACOSH: return poison_unless(!(x < 1));
    case ALU_FATANH: return poison_unless(!(fabs(x) >= 1));
    case ALU_FATAN2: return poison_unless(x != 0 || y != 0);
    case ALU_FMOD:
    case ALU_FREM: return poison_unless(y != 0);
    case ALU_FCLAMP:
    case ALU_NCLAMP: return poison_unless(!(y > real_operand(call, last)));
    case ALU_FSMOOTHSTEP: return poison_unless(!(x >= y));
    default: return DOMAIN_INSIDE;
    }
}

static Domain domain_of(const Call *call) {
    if (!(call->info->properties & (OP_MAY_BE_POISON | OP_MAY_BE_UNDEFINED)))
        return DOMAIN_INSIDE;
    return call->info->sources[0].base == BASE_FLOAT ? float_domain(call) : integer_domain(call);
}

// Whether one known operand settles the result, as in `false && x`.
static bool is_settled(const Call *call, const Cell *const operands[]) {
    unsigned alu = call->operation.alu;
    if (alu != ALU_IAND && alu != ALU_IOR && alu != ALU_IMUL)
        return false;
    uint64_t settling = alu == ALU_IOR ? width_mask(call->operation.width) : 0;
    return (operands[0]->bits == settling && !(operands[0]->marks & CELL_UNKNOWN)) ||
           (operands[1]->bits == settling && !(operands[1]->marks & CELL_UNKNOWN));
}

// Numbers such as 3 and 0.25, with half their fraction to spare, stay exact however they are combined.
static bool is_short(uint64_t bits, unsigned width) {
    return !low_bits(bits, (float_fraction_bits(width) + 1) / 2);
}

// These choose or cut a value, and round nothing.
static bool is_exact(unsigned alu) {
    switch (alu) {
    case ALU_FNEG:
    case ALU_FABS:
    case ALU_FSIGN:
    case ALU_FMIN:
    case ALU_FMAX:
    case ALU_FCLAMP:
    case ALU_NCLAMP:
    case ALU_FFLOOR:
    case ALU_FCEIL:
    case ALU_FTRUNC:
    case ALU_FROUND:
    case ALU_FROUND_EVEN:
    case ALU_FQUANTIZE2F16:
    case ALU_FREXP_SIG:
    case ALU_UNPACK_HALF_2X16: return true;
    default: return false;
    }
}

// The error is found by probing three points, which says nothing of a function that repeats between them.
static double period_of(const Call *call) {
    switch (call->operation.alu) {
    case ALU_FSIN:
    case ALU_FCOS:
    case ALU_FTAN:
    case ALU_FFRACT: return 1;
    case ALU_FMOD:
    case ALU_FREM: return fabs(real_operand(call, 1));
    default: return INFINITY;
    }
}

// What is known of a call's float operands, taken together.
typedef struct Survey {
    bool has_error, has_nan, has_infinity, has_open_zero, has_subnormal, all_short;
} Survey;

static double least_normal(unsigned width) {
    return width == 32 ? FLT_MIN : width == 16 ? 0x1p-14 : DBL_MIN;
}

static Survey survey_operands(const Call *call, const Cell *const operands[]) {
    Survey survey = {.all_short = true};
    for (unsigned k = 0; k < call->info->source_count; k++) {
        unsigned width = operand_width(call, k);
        for (unsigned i = 0;
             call->info->sources[k].base == BASE_FLOAT && i < length_of(call->info->sources[k]); i++) {
            const Cell *cell = &operands[k][i];
            uint64_t size = low_bits(cell->bits, width - 1);
            survey.has_error |= cell->error > 0;
            survey.has_nan |= size > float_infinity(width);
            survey.has_infinity |= size == float_infinity(width);
            survey.has_open_zero |= !size && (cell->marks | call->operation.grants) & CELL_SIGNLESS;
            survey.has_subnormal |= size && !(size >> float_fraction_bits(width));
            survey.all_short &= is_short(size, width);
        }
    }
    return survey;
}

// Moves one component of one operand to both ends of its range, and adds what that does to `errors`. `slack`
// widens the range, for opcodes that a driver makes of several roundings. Returns false if there is no bound.
static bool probe(Call *call, uint64_t *bits, unsigned width, double error, double slack, const Cell *result,
                  double *errors) {
    uint64_t centre = *bits, moved[MAX_COMPONENTS];
    double x = real_of(centre, width), unit = float_epsilon(width) * fabs(x), period = period_of(call);
    double step = fmax(error + slack * unit, unit), worst[MAX_COMPONENTS] = {0};
    if (!isfinite(x) || (error == 0 && slack * unit == 0))
        return true;
    unsigned result_width = op_type_bits(call->info->result, call->operation.width);
    Domain domain = domain_of(call);
    bool is_bounded = step < period / 4;
    for (int side = -1; side <= 1; side += 2) {
        *bits = hn_float_from_double(x + side * step, width, false);
        if (domain_of(call) != domain) {
            is_bounded &= error == 0;
            continue;
        }
        fold(call, moved);
        for (unsigned i = 0; i < length_of(call->info->result); i++) {
            if (moved[i] == result[i].bits)
                continue;
            double change =
                call->info->result.base != BASE_FLOAT
                    ? INFINITY
                    : fabs(real_of(moved[i], result_width) - real_of(result[i].bits, result_width));
            is_bounded &= change < period / 2 || domain != DOMAIN_INSIDE;
            worst[i] = fmax(worst[i], change);
        }
    }
    *bits = centre;
    for (unsigned i = 0; i < length_of(call->info->result); i++)
        errors[i] += worst[i];
    return is_bounded;
}

static bool probe_all(Call *call, const Cell *const operands[], double slack, const Cell *result,
                      double *errors) {
    bool is_bounded = true;
    for (unsigned k = 0; k < call->info->source_count; k++)
        for (unsigned i = 0;
             call->info->sources[k].base == BASE_FLOAT && i < length_of(call->info->sources[k]); i++)
            is_bounded &= probe(call, &call->bits[k][i], operand_width(call, k), operands[k][i].error, slack,
                                result, errors);
    return is_bounded;
}

// A sum of terms: its value in doubles, the size that its roundings are relative to, and the error passed on.
typedef struct Estimate {
    double value, size, error;
} Estimate;

static inline void add_term(Estimate *sum, const Cell *x, const Cell *y, unsigned width) {
    double a = real_of(x->bits, width), b = y ? real_of(y->bits, width) : 1, b_error = y ? y->error : 0;
    sum->value += a * b;
    sum->size += fabs(a * b);
    sum->error += fabs(a) * b_error + (fabs(b) + b_error) * x->error;
}

static inline Estimate estimate_sum(unsigned alu, const Cell *const in[], unsigned width) {
    Estimate sum = {0};
    bool multiplies = alu == ALU_FMUL || alu == ALU_FFMA;
    if (alu != ALU_FMUL)
        add_term(&sum, in[multiplies ? 2 : 1], NULL, width);
    sum.value = alu == ALU_FSUB ? -sum.value : sum.value;
    add_term(&sum, in[0], multiplies ? in[1] : NULL, width);
    return sum;
}

// Returns false for an opcode that has no formula.
static bool estimate(const Call *call, const Cell *const in[], Estimate *sum) {
    unsigned width = call->operation.width;
    switch (call->operation.alu) {
    case ALU_FADD:
    case ALU_FSUB:
    case ALU_FMUL:
    case ALU_FFMA: *sum = estimate_sum(call->operation.alu, in, width); return true;
    case ALU_FDOT2:
    case ALU_FDOT3:
    case ALU_FDOT4:
        for (unsigned i = 0; i < call->info->sources[0].components; i++)
            add_term(sum, &in[0][i], &in[1][i], width);
        sum->size *= 2;
        return true;
    case ALU_FDIV: {
        double divisor = real_operand(call, 1), least = fabs(divisor) - in[1]->error;
        sum->value = real_operand(call, 0) / divisor;
        sum->size = 2 * fabs(sum->value);
        sum->error =
            least > in[1]->error ? (in[0]->error + fabs(sum->value) * in[1]->error) / least : INFINITY;
        return true;
    }
    case ALU_F2F16:
    case ALU_F2F32:
    case ALU_F2F64: add_term(sum, in[0], NULL, width); return true;
    default: break;
    }
    if (call->info->source_count != 1 || call->info->sources[0].base == BASE_FLOAT ||
        call->info->result.components)
        return false;
    // From an integer.
    sum->value = call->info->sources[0].base == BASE_INT ? (double)sign_extended(in[0]->bits, width)
                                                         : (double)in[0]->bits;
    sum->size = fabs(sum->value);
    return true;
}

// A sum that `may_be_exact` is charged no rounding if there was none.
static double total_error(Estimate sum, bool may_be_exact, uint64_t result, unsigned width) {
    if (may_be_exact && real_of(result, width) == sum.value)
        return sum.error;
    return sum.error + float_epsilon(width) * sum.size +
           (sum.size > 0 && sum.size < least_normal(width) ? least_normal(width) : 0);
}

static float as_error(double error) {
    return error > 0 && error < FLT_MIN ? FLT_MIN : (float)error;
}

static void bound_floats(Call *call, const Cell *const operands[], Survey survey, Cell *result) {
    unsigned width = op_type_bits(call->info->result, call->operation.width),
             count = length_of(call->info->result);
    double errors[MAX_COMPONENTS] = {0}, epsilon = float_epsilon(width);
    bool is_bounded = true, is_plain = survey.all_short && !survey.has_error;
    for (unsigned i = 0; i < count; i++)
        is_plain &= is_short(result[i].bits, width);
    Estimate sum = {0};
    if (call->operation.alu == ALU_FNEG || call->operation.alu == ALU_FABS) {
        errors[0] = operands[0]->error;
    } else if (estimate(call, operands, &sum)) {
        bool is_conversion = call->info->source_count == 1;
        errors[0] = total_error(sum, is_plain || is_conversion, result->bits, width);
    } else if (is_exact(call->operation.alu)) {
        is_bounded = !survey.has_error || probe_all(call, operands, 0, result, errors);
    } else if (!is_plain) {
        is_bounded = probe_all(call, operands, 2, result, errors);
        for (unsigned i = 0; i < count; i++) {
            double size = fabs(real_of(result[i].bits, width));
            errors[i] +=
                2 * epsilon * size + (size > 0 && size < least_normal(width) ? least_normal(width) : 0);
        }
    }
    for (unsigned i = 0; i < count; i++) {
        bool is_finite = low_bits(result[i].bits, width - 1) < float_infinity(width);
        // In another order, the same arithmetic might not have overflowed.
        bool overflows = !is_finite && sum.size > 0 && isfinite(sum.value);
        bool is_boundless = !(errors[i] < FLT_MAX) &&
                            (is_finite || (call->operation.alu == ALU_FDIV && operands[1]->error > 0));
        if (!survey.has_nan && (!is_bounded || (!survey.has_infinity && (overflows || is_boundless))))
            result[i].marks |= CELL_UNSURE;
        else if (is_finite && errors[i] < FLT_MAX)
            result[i].error = as_error(errors[i]);
    }
}

// Whether a comparison could go either way.
static bool is_close_call(const Call *call, const Cell *const operands[]) {
    return operands[0] != operands[1] && fabs(real_operand(call, 0) - real_operand(call, 1)) <=
                                             (double)operands[0]->error + operands[1]->error;
}

// An infinity that the shader was given, as the start of a search for a maximum, is taken at its word.
static bool meets_special(const Call *call, Survey survey, const Cell *result) {
    if (survey.has_nan || (call->operation.alu == ALU_FISINF && survey.has_infinity))
        return true;
    unsigned width = op_type_bits(call->info->result, call->operation.width);
    for (unsigned i = 0; call->info->result.base == BASE_FLOAT && i < length_of(call->info->result); i++)
        if (low_bits(result[i].bits, width - 1) >= float_infinity(width) + survey.has_infinity)
            return true;
    return false;
}

// Whether SPIR-V leaves the result open, though the opcode table does not.
static bool is_left_open(const Call *call, Survey survey) {
    switch (call->operation.alu) {
    case ALU_FROUND: return fabs(fmod(real_operand(call, 0), 1)) == 0.5;
    case ALU_FATAN2:
    case ALU_PACK_HALF_2X16: return survey.has_open_zero;
    case ALU_FDIV: return survey.has_open_zero && real_operand(call, 1) == 0 && real_operand(call, 0) != 0;
    default: return survey.has_subnormal && call->operation.mode & FOLD_FLUSH_TO_ZERO;
    }
}

static void qualify_floats(Call *call, const Cell *const operands[], Cell *result) {
    Survey survey = survey_operands(call, operands);
    unsigned grants = call->operation.grants, marks = 0;
    bool gives_float = call->info->result.base == BASE_FLOAT;
    bool compares = call->info->source_count == 2 &&
                    (call->info->result.base == BASE_BOOL || call->operation.alu == ALU_FSTEP);
    if (compares) {
        marks |= survey.has_error && is_close_call(call, operands) ? CELL_UNSURE : 0;
    } else if (gives_float && (survey.has_error || grants & GRANT_REARRANGING)) {
        bound_floats(call, operands, survey, result);
    } else if (survey.has_error) {
        double errors[MAX_COMPONENTS] = {0};
        marks |= probe_all(call, operands, 0, result, errors) ? 0 : CELL_UNSURE;
    }
    if ((grants & GRANT_ONLY_NUMBERS && meets_special(call, survey, result)) || is_left_open(call, survey))
        marks |= CELL_UNSURE;
    unsigned width = op_type_bits(call->info->result, call->operation.width);
    for (unsigned i = 0; i < length_of(call->info->result); i++) {
        if (gives_float)
            result[i].marks |=
                (grants & CELL_OF_FLOATS) | (float_is_nan(result[i].bits, width) ? CELL_SIGNLESS : 0);
        else
            result[i].marks &= (uint8_t)~CELL_OF_FLOATS;
        result[i].marks |= marks;
    }
}

// Most arithmetic adds and multiplies finite floats that may be rearranged. This does the same for them as
// the general way, in a fraction of the time. It returns false for any other case.
static bool calculate_common_floats(Operation operation, const Cell *const in[], Cell *result) {
    unsigned alu = operation.alu, width = operation.width;
    if ((alu != ALU_FADD && alu != ALU_FMUL && alu != ALU_FSUB && alu != ALU_FFMA) || operation.mode ||
        !(operation.grants & GRANT_REARRANGING))
        return false;
    const Cell *last = in[alu == ALU_FFMA ? 2 : 1];
    uint64_t bits;
    hn_fold(operation_info(operation), width, 1, 0,
            (const uint64_t *const[]){&in[0]->bits, &in[1]->bits, &last->bits}, &bits);
    Estimate sum = estimate_sum(alu, in, width);
    double error = total_error(
        sum, sum.error == 0 && is_short(in[0]->bits | in[1]->bits | last->bits | bits, width), bits, width);
    if (low_bits(bits, width - 1) >= float_infinity(width) || !(error < FLT_MAX))
        return false;
    uint8_t marks = in[0]->marks | in[1]->marks | last->marks | (operation.grants & CELL_OF_FLOATS);
    *result = (Cell){
        .bits = bits, .error = as_error(error), .marks = marks, .origin = either_origin(*in[0], *last)};
    return true;
}

// The same for integers that are known, and an opcode that is defined on all of them.
static bool calculate_common_integers(Operation operation, const Cell *const in[], Cell *result) {
    const OpInfo *info = operation_info(operation);
    if (info->sources[0].base == BASE_FLOAT || info->source_count > 2 || info->result.base == BASE_FLOAT ||
        info->result.components || info->properties & (OP_MAY_BE_POISON | OP_MAY_BE_UNDEFINED))
        return false;
    const Cell *last = in[info->source_count - 1];
    if (in[0]->marks | last->marks)
        return false;
    uint64_t bits;
    hn_fold(info, operation.width, 1, 0, (const uint64_t *const[]){&in[0]->bits, &last->bits}, &bits);
    *result = (Cell){.bits = bits, .origin = either_origin(*in[0], *last)};
    return true;
}

static bool calculate_any(Operation operation, const Cell *const operands[], Cell *result) {
    Call call;
    call.operation = operation;
    call.info = operation_info(operation);
    unsigned marks = 0;
    for (unsigned k = 0; k < MOST_OPERANDS; k++) {
        call.bits[k][0] = 0;
        for (unsigned i = 0; k < call.info->source_count && i < length_of(call.info->sources[k]); i++) {
            call.bits[k][i] = operands[k][i].bits;
            marks |= operands[k][i].marks;
        }
    }
    uint64_t bits[MAX_COMPONENTS];
    fold(&call, bits);
    Domain domain = domain_of(&call);
    uint8_t origin = either_origin(*operands[0], *operands[call.info->source_count - 1]);
    if (marks & CELL_UNKNOWN && is_settled(&call, operands))
        marks = 0;
    for (unsigned i = 0; i < length_of(call.info->result); i++)
        result[i] = (Cell){
            .bits = bits[i], .marks = (uint8_t)(marks | (domain ? CELL_UNDEFINED : 0)), .origin = origin};
    if (call.info->sources[0].base == BASE_FLOAT || call.info->result.base == BASE_FLOAT)
        qualify_floats(&call, operands, result);
    return domain != DOMAIN_UNDEFINED || result->marks & CELL_UNSURE || marks & CELL_UNDEFINED;
}

bool hn_calculate(Operation operation, const Cell *const operands[], Cell *result) {
    return calculate_common_floats(operation, operands, result) ||
           calculate_common_integers(operation, operands, result) ||
           calculate_any(operation, operands, result);
}

Cell hn_combine(Operation like, unsigned alu, Cell a, Cell b) {
    Cell result;
    like.alu = (uint16_t)alu;
    hn_calculate(like, (const Cell *const[MOST_OPERANDS]){&a, &b, &b, &b}, &result);
    return result;
}
