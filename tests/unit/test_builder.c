// The public builder and walk: what they infer, and how they meet misuse. test_built_shaders.py runs their
// output.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "generated/spirv.h"
#include "hone/builder.h"
#include "hone/rules.h"

// A fragment shader with some run-time values.
typedef struct Fixture {
    hone_module *m;
    hone_builder *b;
    hone_value input, vec4, scalar, half, integer, truth;
} Fixture;

static Fixture start(const hone_options *options) {
    Fixture f = {0};
    hone_module_create(HONE_STAGE_FRAGMENT, options, &f.m, NULL);
    hone_builder *b = f.b = hone_builder_create(f.m);
    f.input = hone_input(b, 0, hone_numeric_type(b, HONE_FLOAT, 32, 4));
    f.vec4 = hone_load(b, f.input);
    f.scalar = hone_channel(b, f.vec4, 0);
    f.half = hone_f2f16(b, f.scalar);
    f.integer = hone_f2i32(b, f.scalar);
    f.truth = hone_flt(b, f.scalar, hone_imm_float(b, 32, 0.5));
    return f;
}

static void finish(const Fixture *f) {
    hone_message message;
    if (hone_builder_finish(f->b, &message) != HONE_OK)
        fail_msg("%s", message.text);
}

static void expect_shape(const Fixture *f, hone_value value, hone_base base, uint32_t bits,
                         uint32_t components) {
    hone_shape shape = hone_shape_of(f->m, value);
    assert_int_equal(shape.base, base);
    assert_int_equal(shape.bits, bits);
    assert_int_equal(shape.components, components);
}

static unsigned count_named(const hone_module *m, const char *name) {
    unsigned count = 0;
    for (hone_value inst = hone_entry_point(m, "main"); inst; inst = hone_next(m, inst))
        count += strcmp(hone_opcode_name(m, inst), name) == 0;
    return count;
}

static void widths_and_lengths_are_inferred(void **state) {
    (void)state;
    Fixture f = start(NULL);
    hone_builder *b = f.b;
    expect_shape(&f, hone_fmul(b, f.scalar, f.vec4), HONE_FLOAT, 32, 4);
    expect_shape(&f, hone_flt(b, f.vec4, f.scalar), HONE_BOOL, 1, 4);
    expect_shape(&f, hone_fdot4(b, f.vec4, f.vec4), HONE_FLOAT, 32, 1);
    expect_shape(&f, hone_ldexp(b, f.half, hone_swizzle(b, f.integer, "xx")), HONE_FLOAT, 16, 2);
    expect_shape(&f, hone_bcsel(b, f.truth, f.vec4, f.scalar), HONE_FLOAT, 32, 4);
    expect_shape(&f, hone_iand(b, f.integer, hone_imm_uint(b, 32, 7)), HONE_INT, 32, 1);
    expect_shape(&f, hone_vec2(b, f.half, f.half), HONE_FLOAT, 16, 2);
    expect_shape(&f, hone_vector(b, (hone_value[]){f.vec4, f.scalar}, 2), HONE_FLOAT, 32, 5);
    expect_shape(&f, hone_fne32(b, f.half, f.half), HONE_UINT, 32, 1);
    assert_int_equal(hone_fmov(b, f.half), f.half);
    assert_int_equal(hone_constant_bits(f.m, hone_imm_float(b, 16, -2), 0), 0xc000);
    assert_int_equal(hone_constant_bits(f.m, hone_imm_int(b, 8, -128), 0), 0x80);
    finish(&f);
    hone_module_free(f.m);
}

static void flags_reach_instructions(void **state) {
    (void)state;
    Fixture f = start(NULL);
    assert_int_equal(hone_flags_of(f.m, hone_fsqrt(f.b, f.scalar)), HONE_FAST_FLOAT);
    hone_set_flags(f.b, HONE_FAST_FLOAT | HONE_PRECISE | HONE_IN_DOMAIN);
    assert_int_equal(hone_flags_of(f.m, hone_fsqrt(f.b, f.scalar)), HONE_PRECISE | HONE_IN_DOMAIN);
    hone_set_flags(f.b, HONE_NSZ);
    assert_int_equal(hone_flags_of(f.m, hone_fneg(f.b, f.scalar)), HONE_NSZ | HONE_IN_DOMAIN);
    finish(&f);
    hone_module_free(f.m);
}

static void the_cursor_goes_where_it_is_put(void **state) {
    (void)state;
    Fixture f = start(NULL);
    hone_value branch = hone_if(f.b, f.truth), middle = hone_fneg(f.b, f.scalar);
    hone_cursor_at_end(f.b, branch);
    hone_value last = hone_fabs(f.b, middle);
    hone_cursor_before(f.b, middle);
    hone_value second = hone_fsin(f.b, f.scalar);
    hone_cursor_after(f.b, middle);
    hone_value fourth = hone_fcos(f.b, middle);
    hone_cursor_at_start(f.b, branch);
    hone_value first = hone_fsat(f.b, f.scalar);
    hone_cursor_after(f.b, branch);
    hone_value after = hone_frcp(f.b, f.scalar);
    finish(&f);
    const hone_value order[] = {hone_next(f.m, branch), first, second, middle, fourth, last};
    for (size_t i = 1; i < sizeof order / sizeof order[0]; i++)
        assert_int_equal(hone_next(f.m, order[i - 1]), order[i]);
    assert_int_equal(hone_link(f.m, hone_next(f.m, last)), hone_link(f.m, branch));
    assert_int_equal(hone_next(f.m, hone_link(f.m, branch)), after);
    hone_module_free(f.m);
}

static void a_pass_replaces_as_it_walks(void **state) {
    (void)state;
    Fixture f = start(NULL);
    hone_value twice = hone_fsub(f.b, hone_fsub(f.b, f.vec4, f.scalar), f.vec4);
    hone_store(f.b, hone_output(f.b, 0, hone_type_of(f.m, twice)), twice);
    for (hone_value inst = hone_entry_point(f.m, NULL); inst; inst = hone_next(f.m, inst)) {
        if (hone_opcode(f.m, inst) != hone_find_opcode(f.m, "fsub"))
            continue;
        hone_cursor_before(f.b, inst);
        hone_value negated = hone_fneg(f.b, hone_operand(f.m, inst, 1));
        hone_replace(f.b, inst, hone_fadd(f.b, hone_operand(f.m, inst, 0), negated));
    }
    finish(&f);
    assert_int_equal(count_named(f.m, "fsub"), 0);
    assert_int_equal(count_named(f.m, "fadd"), 2);
    assert_int_equal(hone_module_scalarize(f.m, NULL), HONE_OK);
    assert_int_equal(count_named(f.m, "fadd"), 8);
    assert_int_equal(count_named(f.m, "OpCompositeConstruct"), 1);
    hone_module_free(f.m);
}

static void a_users_opcode_is_built(void **state) {
    (void)state;
    static const char text[] = "op fcube(x: float) -> float = x * x * x";
    hone_rules *rules;
    assert_int_equal(hone_rules_create(NULL, &rules, NULL), HONE_OK);
    assert_int_equal(hone_rules_add_ops(rules, "my.ops", text, strlen(text), NULL), HONE_OK);
    hone_options options = HONE_OPTIONS_INIT;
    options.rules = rules;
    Fixture f = start(&options);
    assert_string_equal(hone_opcode_name(f.m, hone_alu(f.b, hone_find_opcode(f.m, "fcube"), &f.vec4, 1)),
                        "fcube");
    finish(&f);
    hone_module_free(f.m);
    hone_rules_free(rules);
}

// Makes mistake number `which`, and returns what the message must hold; NULL past the last.
static const char *make_mistake(const Fixture *f, unsigned which) {
    hone_builder *b = f->b;
    hone_value made;
    // clang-format off
    switch (which) {
    case 0: hone_fadd(b, f->scalar, f->half); return "fadd: source 2 is float16, but must be like source 1, which is float32";
    case 1: hone_iadd(b, f->integer, f->scalar); return "iadd: source 2 is float32, but must be int";
    case 2: hone_iadd(b, f->truth, f->truth); return "iadd: source 1 is bool1, but must be of one of the widths 8 16 32 64";
    case 3: hone_fmulz(b, f->half, f->half); return "fmulz: source 1 is float16, but must be float32";
    case 4: hone_fdot3(b, f->vec4, f->vec4); return "fdot3: source 1 is float32[4], but must be a scalar or have 3";
    case 5: hone_fadd(b, f->vec4, hone_swizzle(b, f->vec4, "xy")); return "fadd: source 2 is float32[2], but must be a scalar or have 4";
    case 6: hone_fneg(b, 0); return "fneg: source 1 is not a value";
    case 7: hone_fneg(b, 1000000); return "fneg: source 1 is not a value";
    case 8: hone_fneg(b, f->input); return "fneg: source 1 is OpTypePointer";
    case 9: hone_bcsel(b, f->truth, f->scalar, f->integer); return "bcsel: source 3 is int32, but must be like source 2";
    case 10: hone_swizzle(b, f->vec4, "xq"); return "hone_swizzle: 'xq' is not";
    case 11: hone_channel(b, f->vec4, 4); return "hone_channel: float32[4] has no component 4";
    case 12: hone_swizzle(b, f->vec4, "xxxxxx"); return "a vector cannot have 6 components";
    case 13: hone_imm_int(b, 8, 128); return "128 does not fit in 8 bits";
    case 14: hone_imm_float(b, 8, 1); return "no float has 8 bits";
    case 15: hone_if(b, f->integer); return "hone_if: the condition is int32, not bool1";
    case 16: hone_store(b, f->input, f->vec4); return "can only be read";
    case 17: hone_store(b, hone_local(b, hone_type_of(f->m, f->half)), f->scalar); return "the value is float32, not float16";
    case 18: hone_load(b, f->scalar); return "the pointer is float32, not a pointer";
    case 19: hone_element(b, f->input, hone_imm_int(b, 32, -1)); return "float32[4] has no such element";
    case 20: hone_input(b, 0, hone_type_of(f->m, f->scalar)); return "location 0 is taken";
    case 21: hone_output(b, 0, hone_type_of(f->m, f->truth)); return "bool1 cannot be stored there";
    case 22: hone_local(b, f->scalar); return "the type is not a type";
    case 23: hone_builtin(b, HONE_POSITION); return "only for a vertex, tessellation control";
    case 24: hone_set_workgroup_size(b, 1, 1, 1); return "LocalSize is only for a compute, task or mesh shader";
    case 25: hone_return(b); hone_fneg(b, f->scalar); return "fneg: the cursor is after a jump";
    case 26: hone_cursor_before(b, f->half); hone_return(b); return "not at the end of an arm";
    case 27: hone_cursor_before(b, f->vec4); hone_fneg(b, f->scalar); return "operand 1 of fneg";
    case 28: made = hone_loop(b); hone_end(b, made); hone_break(b, made); return "outside its loop";
    case 29: hone_else(b, hone_loop(b)); return "is not the head of an if";
    case 30: hone_replace(b, f->scalar, hone_fneg(b, f->scalar)); return "made later or inside another arm";
    case 31: hone_replace(b, f->scalar, f->half); return "the value is float16, not float32";
    case 32: hone_cursor_before(b, f->input); return "is not an instruction in a function";
    case 33: hone_sample(b, hone_texture(b, 0, 0, HONE_2D), f->vec4, 0); return "the position is float32[4], not float32[2]";
    case 34: hone_image_load(b, hone_texture(b, 0, 0, HONE_2D), f->integer); return "the position is int32, not int32[2]";
    case 35: hone_spirv(b, SpvOpBranch, 0, NULL, 0, NULL, 0); return "cannot be built this way";
    case 36: hone_spirv(b, SpvOpControlBarrier, 0, &f->integer, 1, NULL, 0); return "OpControlBarrier: the operands and literals do not fit";
    case 37: hone_alu(b, hone_find_opcode(f->m, "fadd"), &f->scalar, 1); return "fadd: there must be 2 sources";
    case 38: hone_alu(b, hone_find_opcode(f->m, "fad"), &f->scalar, 1); return "0 is not an ALU opcode";
    case 39: for (unsigned i = 0; i < 1100; i++) hone_if(b, f->truth); return "nest past the limit";
    case 40: made = hone_switch(b, f->integer); hone_case(b, made, (int64_t[]){1, 1}, 2, 0); return "hone_case: the switch already has a case for 0x1";
    case 41: made = hone_define_function(b, 0, NULL, 0); hone_call(b, made, NULL, 0); return "calls itself";
    case 42: hone_define_function(b, hone_type_of(f->m, f->scalar), NULL, 0); return "can end without hone_return_value";
    case 43: hone_instruction(b, "OpEmitVertex", NULL, 0); return "OpEmitVertex: it is only for a geometry shader";
    case 44: hone_instruction(b, "OpTranspose", &f->vec4, 1); return "OpTranspose: operand 1 is float32[4], but must be a matrix";
    case 45: hone_instruction(b, NULL, NULL, 0); return "hone_instruction: the name is NULL";
    case 46: hone_struct_type(b, NULL, 2); return "hone_struct_type: the members are NULL";
    case 47: hone_image(b, HONE_IMAGE_SAMPLE, hone_texture(b, 0, 0, HONE_2D), NULL, 1); return "hone_image: the sources are NULL";
    case 48: hone_set_name(b, f->input, -1, NULL); return "hone_set_name: the name is NULL";
    case 49: hone_set_mode(b, HONE_MODE_DENORM_PRESERVE, NULL, 1); return "hone_set_mode: that mode takes 1 operand";
    // clang-format on
    case 50: {
        hone_value branch = hone_if(b, f->truth);
        made = hone_fabs(b, f->scalar);
        hone_else(b, branch);
        hone_fneg(b, made);
        return "which is made later or inside another arm";
    }
    case 51:
        hone_output(b, 2, hone_numeric_type(b, HONE_FLOAT, 64, 3));
        hone_output(b, 3, hone_type_of(f->m, f->scalar));
        return "location 3 is taken";
    case 52:
        hone_output(b, 5, hone_type_of(f->m, f->scalar));
        hone_output(b, 4, hone_numeric_type(b, HONE_FLOAT, 64, 4));
        return "location 5 is taken";
    default: return NULL;
    }
}

static void misuse_is_named(void **state) {
    (void)state;
    for (unsigned which = 0;; which++) {
        Fixture f = start(NULL);
        const char *wanted = make_mistake(&f, which);
        hone_message message;
        hone_status status = hone_builder_finish(f.b, &message);
        hone_module_free(f.m);
        if (!wanted)
            break;
        if (status == HONE_OK || !strstr(message.text, wanted))
            fail_msg("mistake %u gave '%s', not '%s'", which, message.text, wanted);
    }
}

static void a_derivative_needs_pixels(void **state) {
    (void)state;
    hone_module *m;
    hone_module_create(HONE_STAGE_VERTEX, NULL, &m, NULL);
    hone_builder *b = hone_builder_create(m);
    hone_fddx(b, hone_imm_float(b, 32, 1));
    hone_message message;
    assert_int_equal(hone_builder_finish(b, &message), HONE_ERROR_USAGE);
    assert_string_equal(message.text, "fddx: a derivative is only for a fragment shader");
    hone_module_free(m);
}

static void the_first_error_sticks(void **state) {
    (void)state;
    Fixture f = start(NULL);
    assert_int_equal(hone_fadd(f.b, f.scalar, f.half), 0);
    assert_int_equal(hone_fneg(f.b, f.scalar), 0);
    assert_int_equal(hone_channel(f.b, f.vec4, 9), 0);
    hone_message message;
    assert_int_equal(hone_builder_finish(f.b, &message), HONE_ERROR_USAGE);
    assert_non_null(strstr(message.text, "fadd"));
    hone_module_free(f.m);
}

static void *scarce_reallocate(void *user, void *memory, size_t size) {
    unsigned *left = user;
    if (!size)
        free(memory);
    if (!size || !*left)
        return NULL;
    --*left;
    return realloc(memory, size);
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    hone_status status = HONE_ERROR_OUT_OF_MEMORY;
    for (unsigned allowed = 0; status != HONE_OK; allowed++) {
        assert_int_equal(status, HONE_ERROR_OUT_OF_MEMORY);
        unsigned left = allowed;
        hone_options options = HONE_OPTIONS_INIT;
        options.allocator = (hone_allocator){scarce_reallocate, &left};
        Fixture f = start(&options);
        for (unsigned i = 0; i < 5000; i++)
            f.vec4 = hone_fadd(f.b, f.vec4, f.scalar);
        status = hone_builder_finish(f.b, NULL);
        hone_module_free(f.m);
    }
}

// Every number is tried as every kind of argument, for the sanitizers to watch.
static void any_number_may_be_passed(void **state) {
    (void)state;
    enum { CALLS = 16, NUMBERS = 48 };
    for (unsigned trial = 0; trial < CALLS * NUMBERS; trial++) {
        Fixture f = start(NULL);
        hone_builder *b = f.b;
        hone_value n = trial / CALLS, loop = hone_loop(b), branch = hone_if(b, f.truth);
        size_t count;
        assert_true(hone_value_bound(f.m) < NUMBERS);
        assert_int_equal(hone_kind_of(f.m, n) == HONE_KIND_NONE, !hone_opcode_name(f.m, n));
        assert_true(hone_next(f.m, n) < NUMBERS && hone_link(f.m, n) < NUMBERS &&
                    hone_operand(f.m, n, 1) < NUMBERS);
        assert_true(hone_shape_of(f.m, n).components <= 4 && !hone_name_of(f.m, n) &&
                    !hone_constant_bits(f.m, n, 4));
        const uint32_t *literals = hone_literals(f.m, n, &count);
        assert_int_equal(!literals, !count);
        switch (trial % CALLS) {
        case 0: hone_cursor_before(b, n); break;
        case 1: hone_cursor_after(b, n); break;
        case 2: hone_cursor_at_start(b, n); break;
        case 3: hone_cursor_at_end(b, n); break;
        case 4: hone_replace(b, n, hone_imm_float(b, 32, 1)); break;
        case 5: hone_replace(b, f.half, n); break;
        case 6: hone_load(b, hone_local(b, n)); break;
        case 7: hone_store(b, n, f.vec4); break;
        case 8: hone_load(b, hone_element(b, f.input, n)); break;
        case 9: hone_phi(b, branch, n, n); break;
        case 10: hone_continue(b, n); break;
        case 11: hone_end(b, n); break;
        case 12: hone_sample(b, n, f.vec4, 0); break;
        case 13: hone_vector(b, &n, 1); break;
        case 14: hone_storage_buffer(b, 0, 0, n); break;
        default: hone_bcsel(b, f.truth, n, n); break;
        }
        hone_fneg(b, hone_imm_float(b, 32, 2));
        hone_break(b, loop);
        hone_message message;
        hone_buffer out = {0};
        if (hone_builder_finish(b, &message) == HONE_OK &&
            (hone_module_optimize(f.m, NULL, &message) != HONE_OK ||
             hone_module_write(f.m, &out, &message) != HONE_OK))
            fail_msg("call %u with %u: %s", trial % CALLS, n, message.text);
        hone_buffer_free(&out);
        hone_module_free(f.m);
    }
}

// Enough instructions for their slab to grow, and so move, many times.
static void a_long_chain_keeps_its_operands(void **state) {
    (void)state;
    enum { LENGTH = 30000 };
    hone_module *m;
    assert_int_equal(hone_module_create(HONE_STAGE_FRAGMENT, NULL, &m, NULL), HONE_OK);
    hone_builder *b = hone_builder_create(m);
    hone_type type = hone_numeric_type(b, HONE_FLOAT, 32, 1);
    hone_value x = hone_load(b, hone_input(b, 0, type)), y = x;
    for (unsigned i = 0; i < LENGTH; i++)
        y = i % 3 == 0 ? hone_fsqrt(b, y) : i % 3 == 1 ? hone_fsub(b, y, x) : hone_ffma(b, y, y, x);
    hone_store(b, hone_output(b, 0, type), y);
    assert_int_equal(hone_builder_finish(b, NULL), HONE_OK);
    for (unsigned i = LENGTH; i--; y = hone_operand(m, y, 0)) {
        assert_string_equal(hone_opcode_name(m, y), i % 3 == 0 ? "fsqrt" : i % 3 == 1 ? "fsub" : "ffma");
        assert_true(i % 3 == 0 || hone_operand(m, y, i % 3) == x);
        assert_int_equal(hone_next(m, hone_operand(m, y, 0)), y);
    }
    assert_int_equal(y, x);
    hone_module_free(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_chain_keeps_its_operands),
        cmocka_unit_test(widths_and_lengths_are_inferred),
        cmocka_unit_test(flags_reach_instructions),
        cmocka_unit_test(the_cursor_goes_where_it_is_put),
        cmocka_unit_test(a_pass_replaces_as_it_walks),
        cmocka_unit_test(a_users_opcode_is_built),
        cmocka_unit_test(misuse_is_named),
        cmocka_unit_test(the_first_error_sticks),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_derivative_needs_pixels),
        cmocka_unit_test(any_number_may_be_passed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
