// The IR validator, on a sound function and on that function with each invariant broken in turn.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "generated/alu_ops.h"
#include "ir/control.h"

// uint f(bool c, uint x) { return c ? x + x : x; }
typedef struct Sample {
    Module *m;
    Ref function, head, sum, then_exit, result;
    void (*damage)(struct Sample *sample);
} Sample;

static void build_and_validate(Failure *failure, void *context) {
    Sample *s = context;
    hn_module_create(failure, &(hone_allocator){0}, &s->m);
    Module *m = s->m;
    Ref uint = hn_type_numeric(m, BASE_UINT, 32, 1);
    Ref boolean = hn_type_numeric(m, BASE_BOOL, 1, 1);
    s->function =
        hn_ir_function(m, hn_ir_intern(m, SpvOpTypeFunction, NO_REF, REFS(uint, boolean, uint), NULL, 0));
    Ref condition = ir_next(m, ir_next(m, s->function));
    Ref x = ir_next(m, condition);
    s->head = hn_ir_construct(m, OP_IF, condition);
    Ref end = head_end(m, s->head);
    Ref arm = hn_ir_arm(m, s->head, 0);
    s->sum = hn_ir_alu(m, ALU_IADD, uint, 0, (const Ref[]){x, x});
    s->then_exit = hn_ir_exit(m, end, &s->sum, 1);
    hn_ir_arm(m, arm, 0);
    hn_ir_exit(m, end, &x, 1);
    m->cursor = head_end(m, s->function);
    Ref phi = hn_ir_phi(m, m->cursor, uint);
    s->result = hn_ir_exit(m, m->cursor, &phi, 1);
    if (s->damage)
        s->damage(s);
    hn_ir_validate(m, s->function, "the damage");
}

static void use_out_of_scope(Sample *s) {
    ir_at(s->m, s->result)->args[0] = s->sum;
}

static void mistype_operand(Sample *s) {
    ir_at(s->m, s->sum)->args[1] = ir_arg(s->m, s->head, 0);
}

static void mistype_phi(Sample *s) {
    ir_at(s->m, s->then_exit)->args[0] = ir_arg(s->m, s->head, 0);
}

static void drop_terminator(Sample *s) {
    ir_unlink(s->m, s->then_exit, s->then_exit);
}

static void jump_backward(Sample *s) {
    ir_literals(s->m, s->result)[0] = head_end(s->m, s->head);
}

static void leave_unresolved(Sample *s) {
    hn_ir_replace(s->m, s->sum, ir_arg(s->m, s->sum, 0));
}

static void compute_in_stored_type(Sample *s) {
    s->m->int_widths = 32;
    Ref narrow = hn_const_scalar(s->m, hn_type_numeric(s->m, BASE_UINT, 16, 1), 1);
    s->m->cursor = s->sum;
    hn_ir_alu(s->m, ALU_U2U32, ir_type(s->m, s->sum), 0, &narrow);
}

static void use_rounded_conversion(Sample *s) {
    Module *m = s->m;
    m->cursor = s->sum;
    Ref half = hn_type_numeric(m, BASE_FLOAT, 16, 1);
    Ref narrow = hn_ir_emit(m, SpvOpFConvert, half, REFS(hn_undef(m, hn_type_numeric(m, BASE_FLOAT, 32, 1))));
    hn_annotate(m, narrow,
                (const uint32_t[]){4 << SpvWordCountShift | SpvOpDecorate, 0, SpvDecorationFPRoundingMode,
                                   SpvFPRoundingModeRTZ});
    hn_ir_alu(m, ALU_FNEG, half, 0, &narrow);
}

static void test_each_broken_invariant_is_named(void **state) {
    (void)state;
    static const struct {
        void (*damage)(Sample *sample);
        const char *complaint;
    } cases[] = {
        {NULL, ""},
        {use_out_of_scope, "out of scope"},
        {mistype_operand, "do not agree in type"},
        {mistype_phi, "does not fit its phi"},
        {drop_terminator, "has no terminator"},
        {jump_backward, "cannot be reached"},
        {leave_unresolved, "has been replaced"},
        {compute_in_stored_type, "may only be stored"},
        {use_rounded_conversion, "rounding mode"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Sample sample = {.damage = cases[i].damage};
        hone_message message;
        hone_status status = hn_try(build_and_validate, &sample, &message);
        hn_module_destroy(sample.m);
        assert_int_equal(status, cases[i].damage ? HONE_ERROR_INTERNAL : HONE_OK);
        assert_non_null(strstr(message.text, cases[i].complaint));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_each_broken_invariant_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
