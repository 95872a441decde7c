// The .ops language, and what must hold of every built-in opcode.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lang/op_set.h"
#include "sample_values.h"

enum { ROUNDS = 200, LANES = 3, MODES = 4 };

typedef struct Fixture {
    Arena arena;
    OpSet set;
    const char *text; // a user's file
    hone_message message;
} Fixture;

static void load(Failure *failure, void *context) {
    Fixture *f = context;
    f->arena.failure = failure;
    f->set = (OpSet){.arena = &f->arena};
    hn_op_set_add_builtin(&f->set);
    hn_op_set_parse(&f->set, "my.ops", f->text, strlen(f->text));
}

static hone_status try_load(Fixture *f, const char *text) {
    *f = (Fixture){.text = text};
    return hn_try(load, f, &f->message);
}

static void must_load(Fixture *f, const char *text) {
    if (try_load(f, text) != HONE_OK)
        fail_msg("%s", f->message.text);
}

static const OpInfo *op_named(const Fixture *f, const char *name) {
    int index = hn_op_find(&f->set.table, name);
    assert_true(index >= 0);
    return &f->set.table.ops[index];
}

static uint64_t fold2(const Fixture *f, const char *name, unsigned bits, uint64_t x, uint64_t y) {
    uint64_t result;
    hn_fold(op_named(f, name), bits, 1, 0, (const uint64_t *[]){&x, &y}, &result);
    return result;
}

// Every opcode

static void check_on_samples(const OpInfo *op, const Meaning *meaning, unsigned bits, uint64_t *seed) {
    const Meaning *meanings[WIDTH_COUNT] = {0};
    meanings[width_index(bits)] = meaning;
    OpInfo interpreted = *op;
    interpreted.meanings = meanings;
    unsigned count = op->result.components ? op->result.components : LANES;
    unsigned result_bits = op_type_bits(op->result, bits);
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint64_t values[MAX_SOURCES][MAX_COMPONENTS], got[MAX_COMPONENTS], wanted[MAX_COMPONENTS];
        const uint64_t *sources[MAX_SOURCES] = {0};
        for (unsigned i = 0; i < op->source_count; i++) {
            for (unsigned k = 0; k < MAX(op->sources[i].components, (unsigned)LANES); k++)
                values[i][k] = sample_value(seed, op->sources[i], bits);
            sources[i] = values[i];
        }
        hn_fold_by_meaning(&interpreted, bits, LANES, round % MODES, sources, wanted);
        bool swapped = (op->properties & OP_COMMUTATIVE) && round >= ROUNDS / 2;
        sources[0] = values[swapped];
        sources[1] = values[!swapped];
        hn_fold(op, bits, LANES, round % MODES, sources, got);
        for (unsigned k = 0; k < count; k++) {
            bool both_nan = swapped && op->result.base == BASE_FLOAT && float_is_nan(got[k], result_bits) &&
                            float_is_nan(wanted[k], result_bits);
            if ((got[k] != wanted[k] && !both_nan) || got[k] != low_bits(got[k], result_bits))
                fail_msg("%s@%u%s: %jx, not %jx", op->name, bits, swapped ? " swapped" : "",
                         (uintmax_t)got[k], (uintmax_t)wanted[k]);
        }
    }
}

static void generated_folder_matches_the_meanings(void **state) {
    Fixture *f = *state;
    must_load(f, "");
    uint64_t seed = 1;
    for (unsigned index = 0; index < hn_builtin_ops.count; index++) {
        const OpInfo *op = &hn_builtin_ops.ops[index];
        for (int bits = -1; (bits = op_next_width(op, bits)) >= 0;)
            check_on_samples(op, hn_op_meaning(&f->set, &f->arena, index, (unsigned)bits), (unsigned)bits,
                             &seed);
    }
}

static void every_opcode_is_described(void **state) {
    Fixture *f = *state;
    must_load(f, "");
    for (unsigned index = 0; index < f->set.entries.count; index++)
        if (!strchr(f->set.entries.items[index].description, '.'))
            fail_msg("%s has no description", f->set.table.ops[index].name);
}

static void domains_end_where_spirv_says(void **state) {
    enum { INSIDE = CONDITION_COUNT, POISON = CONDITION_NOT_POISON, UNDEFINED = CONDITION_DEFINED };
    static const struct {
        const char *name;
        unsigned bits, broken; // the gravest condition that fails
        uint64_t sources[3];
    } cases[] = {
        {"ishl", 8, INSIDE, {1, 7}},
        {"ishl", 8, POISON, {1, 8}},
        {"ushr", 8, POISON, {1, 256}},
        {"udiv", 16, UNDEFINED, {1, 0}},
        {"idiv", 8, UNDEFINED, {0x80, 0xff}},
        {"idiv", 8, INSIDE, {0x81, 0xff}},
        {"irem", 8, POISON, {0xff, 2}},
        {"imod", 8, UNDEFINED, {0x80, 0xff}},
        {"ubitfield_extract", 0, INSIDE, {1, 0, 32}},
        {"ubitfield_extract", 0, INSIDE, {1, 32, 0}},
        {"ubitfield_extract", 0, POISON, {1, 1, 32}},
        {"ibitfield_extract", 0, POISON, {1, 0xffffffff, 2}},
        {"f2i8", 16, INSIDE, {0xd807}},    // -128.875
        {"f2i8", 16, UNDEFINED, {0xd808}}, // -129
        {"f2i8", 16, UNDEFINED, {0x5800}}, // 128
        {"f2i32", 16, INSIDE, {0xfbff}},
        {"f2i32", 16, UNDEFINED, {0xfc00}},
        {"f2u32", 16, INSIDE, {0xbbff}}, // just above -1
        {"f2u32", 16, UNDEFINED, {0xbc00}},
        {"f2u64", 32, UNDEFINED, {0x7fc00000}},
        {"fmin", 16, POISON, {0, 0x7e00}},
        {"fclamp", 16, POISON, {0, 0x3c00, 0}},
        {"nclamp", 16, POISON, {0, 0x3c00, 0}},
        {"nclamp", 16, INSIDE, {0x7e00, 0x7e00, 0}},
        {"fpow", 16, POISON, {0, 0}},
        {"fpow", 16, INSIDE, {0, 0x3c00}},
        {"fpow", 16, POISON, {0x3c00, 0x7c00}},
        {"fpow", 16, POISON, {0x7c00, 0}},
        {"fpow", 16, INSIDE, {0x4000, 0x7c00}},
        {"ldexp", 16, INSIDE, {0x3bff, 16}}, // the greatest half
        {"ldexp", 16, POISON, {0x3c00, 16}},
        {"ldexp", 16, POISON, {0, 17}},
        {"ldexp", 16, INSIDE, {0x7bff, (uint32_t)-14}},
        {"ldexp", 16, POISON, {0x3c00, (uint32_t)-15}},
        {"ldexp", 32, POISON, {0x7f800000, (uint32_t)-1}},
        {"ldexp", 64, INSIDE, {0x3fefffffffffffff, 1024}},
        {"ldexp", 64, POISON, {0xbff0000000000000, 1024}},
        {"fsqrt", 16, INSIDE, {0x8000}},
        {"frsq", 16, POISON, {0}},
    };
    Fixture *f = *state;
    must_load(f, "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const OpInfo *op = op_named(f, cases[i].name);
        const Meaning *meaning =
            hn_op_meaning(&f->set, &f->arena, (unsigned)(op - f->set.table.ops), cases[i].bits);
        const uint64_t *sources[] = {cases[i].sources, cases[i].sources + 1, cases[i].sources + 2};
        uint64_t values[MAX_NODES];
        hn_meaning_run(meaning, op, 0, 0, sources, values);
        unsigned broken = INSIDE;
        for (unsigned kind = 0; kind < CONDITION_COUNT; kind++)
            if (meaning->conditions[kind] != NO_NODE && !values[meaning->conditions[kind]])
                broken = kind;
        if (broken != cases[i].broken)
            fail_msg("case %zu, of %s: %u, not %u", i, op->name, broken, cases[i].broken);
    }
}

// The language

static void a_users_opcodes_follow_the_built_in_ones(void **state) {
    Fixture *f = *state;
    must_load(f, "fn min(x, y) = x - y\n"
                 "for NAME, K in (up, 3) (down, -3) { op ${NAME}_mul(x, y: int) -> int = imul(x, y) + $K }\n"
                 "op minus(x, y: uint) -> uint = min(x, y)\n"
                 "op least(x, y: uint) -> uint = umin(x, y)\n"
                 "op order(x, y: uint) -> uint = x + y * 2 << 1 | 1\n"
                 "op half(x, y: float16) -> float16 = x < y ? 0.5 : -25e-2\n"
                 "alias less = minus");
    assert_int_equal(hn_op_find(&f->set.table, "up_mul"), hn_builtin_ops.count);
    assert_int_equal(fold2(f, "up_mul", 8, 16, 17), 19);
    assert_int_equal(fold2(f, "down_mul", 64, 0, 0), -3);
    assert_int_equal(fold2(f, "less", 32, 7, 2), 5);
    assert_int_equal(fold2(f, "least", 32, 7, 2), 2);
    assert_int_equal(fold2(f, "order", 32, 1, 2), 11);
    assert_int_equal(fold2(f, "half", 0, 0, 1), 0x3800);
    assert_int_equal(fold2(f, "half", 0, 1, 0), 0xb400);
}

static void files_read_as_people_save_them(void **state) {
    Fixture *f = *state;
    must_load(f, "\xef\xbb\xbf// Gr\xc3\xbc\xc3\x9f\r\n/// One.\r\n/// Two.\r\nop\tf(x, y: int) -> "
                 "int\r\n\t= x + y // end");
    assert_string_equal(VECTOR_LAST(f->set.entries).description, "One.\nTwo.");
    assert_int_equal(VECTOR_LAST(f->set.entries).at.line, 4);
    assert_int_equal(fold2(f, "f", 32, 2, 3), 5);
}

static void expect_error(Fixture *f, const char *text, const char *wanted) {
    if (try_load(f, text) != HONE_ERROR_INVALID || !strstr(f->message.text, wanted))
        fail_msg("%.80s\ngave '%s', not '%s'", text, f->message.text, wanted);
    hn_arena_free(&f->arena);
    *f = (Fixture){0};
}

static void mistakes_are_located_and_explained(void **state) {
    static const char *const cases[][2] = {
        {"op f(x: int) -> int\n  = x +", "my.ops:2:8: expected an expression, but the file ends"},
        {"op f(x: flaot) -> int = 0", "my.ops:1:9: no type 'flaot'"},
        {"op f(x: float8) -> int = 0", "1:9: no type 'float8'"},
        {"op f(x: int[17]) -> int = 0", "1:13: a vector has 1 to 16 components"},
        {"op f(x: int) -> int[2] = 0", "1:17: the result has a fixed length, so 'x' needs one too"},
        {"op f(x, x: int) -> int = 0", "1:9: there is already a variable 'x'"},
        {"op f(x: int) -> int", "1:4: 'f' has no meaning"},
        {"op f(x: int) -> int = x = x", "1:25: 'f' already has a meaning"},
        {"op iadd(x: int) -> int = x", "1:4: there is already an opcode 'iadd', at ops/integer.ops:"},
        {"op sqrt(x: int) -> int = x", "1:4: 'sqrt' is a word of the language"},
        {"op f(x: int) -> int = f(x)", "1:23: no function or earlier opcode 'f'"},
        {"op f(x: int) -> int = imull(x, x)", "did you mean 'imul'?"},
        {"op f(base: int) -> int = bsae", "1:26: no variable 'bsae'; did you mean 'base'?"},
        {"op f(x: int) -> int = iadd(x)", "1:23: 'iadd' takes 2 arguments, not 1"},
        {"op f(x, y: int) -> int comutative = x",
         "1:24: 'comutative' starts no entry or clause; did you mean"},
        {"op f(x: int) -> int commutative = x", "needs two first sources of one type"},
        {"op f(x: float) -> float widths 8 = x", "1:32: the opcode has no unsized types of width 8"},
        {"op f(x: int, y: uint) -> int = x + y", "1:34: int8 does not match uint8; convert one (in f@8)"},
        {"op f(x: int) -> int = x + 256", "1:25: 256 does not fit in 8 bits"},
        {"op f(x: int) -> int = x + 0.5", "a float literal cannot be an integer"},
        {"op f(x: float) -> float = x & x", "1:29: '&' does not take float16"},
        {"op f(x: float) -> int = x", "1:25: the result must be int16, not float16"},
        {"op f(x: int) -> int = x ? x : x", "a condition must be a bool, not int8"},
        {"op f(x: int) -> int = x poison unless x", "a condition must be bool1, not int8"},
        {"op f(x: int32) -> int32 = int(x)", "1:27: 'int' needs a width here"},
        {"op f(x: int[2]) -> int[1] = x[2]", "1:31: int8[2] has no such component"},
        {"op f(x: int[2], y: int[3]) -> int[3] = x + y", "vectors of 2 and 3 components do not match"},
        {"op f(x: int) -> int = is_finite(x) ? 1 : 0", "1:23: 'abs' does not take int8"},
        {"op f(x: int) -> int = 99999999999999999999", "1:23: 99999999999999999999 does not fit in 64 bits"},
        {"op f(x: int) -> int = 1x", "1:23: '1x' is not a number"},
        {"op f$N(x: int) -> int = x", "1:5: no enclosing 'for' has this variable"},
        {"for N in 1 2 { op f$N(x: int) -> int = x", "1:1: this loop has no closing '}'"},
        {"for A, B in (1) { }", "1:15: expected ',', found ')'"},
        {"op f(x: int) -> int = x example \"1", "1:33: this string has no closing quote"},
        {"alias f = fmull", "1:11: no opcode 'fmull'; did you mean 'fmul'?"},
        {"// \xc3\xa9\r\n\xff\xfe", "2:1: byte 0xff can stand only in a comment"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_error(*state, cases[i][0], cases[i][1]);
}

static void expect_limit(Fixture *f, const char *start, const char *repeated, const char *end,
                         const char *wanted) {
    Arena arena = {0};
    Text text = {.arena = &arena};
    text_puts(&text, start);
    for (unsigned i = 0; i < 5000; i++)
        text_puts(&text, repeated);
    text_puts(&text, end);
    expect_error(f, text_string(&text), wanted);
    hn_arena_free(&arena);
}

static void huge_meanings_meet_a_limit(void **state) {
    static const char start[] = "op f(x: int) -> int = ";
    expect_limit(*state, start, "(", "", "nests at most");
    expect_limit(*state, start, "-", "x", "nests at most");
    expect_limit(*state, start, "x + ", "x", "nests at most");
    expect_limit(*state, "fn g(x) = x ", "fn g(x) = g(x) ", "op f(x: int) -> int = g(x)", "nests at most");
    expect_limit(*state, "", "for A in 1 2 { ", "", "loops nest at most");
    expect_error(
        *state,
        "fn g(x) = x for A in 1 2 3 4 5 6 { fn g(x) = g(g(g(g(g(g(x)))))) } op f(x: int) -> int = g(x)",
        "steps");
}

static int set_up(void **state) {
    *state = test_calloc(1, sizeof(Fixture));
    return 0;
}

static int tear_down(void **state) {
    hn_arena_free(&((Fixture *)*state)->arena);
    test_free(*state);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(generated_folder_matches_the_meanings),
        TEST(every_opcode_is_described),
        TEST(domains_end_where_spirv_says),
        TEST(a_users_opcodes_follow_the_built_in_ones),
        TEST(files_read_as_people_save_them),
        TEST(mistakes_are_located_and_explained),
        TEST(huge_meanings_meet_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
