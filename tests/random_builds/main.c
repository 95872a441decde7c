// Whatever the builder accepts must be valid SPIR-V, as built and optimised, and whatever it refuses must be
// an error that names a call.
//
// Since the first error sticks, a sequence of random calls would hardly ever give a module. So each sequence
// is grown: a step is kept if the builder accepts the whole list with it, and is otherwise dropped.
//
// usage: test_random_builds [FIRST_SEED COUNT [MODULE.spv...]]
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/builder/draft.h"
#include "calls.h"
#include "cli/files.h"
#include "ir/grammar.h"

enum { STEPS = 60, MAX_DRAWS = 30, DRAWS_PER_OPERAND = 70, MAX_INSTRUCTIONS = 1024, USUAL_SEQUENCES = 600 };

static const hone_stage stages[] = {HONE_STAGE_VERTEX,
                                    HONE_STAGE_TESSELLATION_CONTROL,
                                    HONE_STAGE_TESSELLATION_EVALUATION,
                                    HONE_STAGE_GEOMETRY,
                                    HONE_STAGE_FRAGMENT,
                                    HONE_STAGE_COMPUTE,
                                    HONE_STAGE_TASK,
                                    HONE_STAGE_MESH,
                                    HONE_STAGE_RAY_GENERATION,
                                    HONE_STAGE_INTERSECTION,
                                    HONE_STAGE_ANY_HIT,
                                    HONE_STAGE_CLOSEST_HIT,
                                    HONE_STAGE_MISS,
                                    HONE_STAGE_CALLABLE};

// It starts from a module that is read, or else from an empty one.
typedef struct Sequence {
    hone_stage stage;
    hone_buffer start;
    bool has_std430, has_scalar_layout;
    Step steps[STEPS];
    unsigned count;
} Sequence;

static struct {
    unsigned ops[MAX_INSTRUCTIONS];
    unsigned count;
} instructions;

static struct {
    unsigned accepted, refused, valid, too_new, failures;
    unsigned by_kind[64], by_opcode[GLSL_FORM * 2];
} tally;

static char complaint[1024];

// Validating

static spv_target_env environment_for(uint32_t version) {
    return version <= SPIRV_1_3   ? SPV_ENV_VULKAN_1_1
           : version == SPIRV_1_4 ? SPV_ENV_VULKAN_1_1_SPIRV_1_4
           : version == SPIRV_1_5 ? SPV_ENV_VULKAN_1_2
                                  : SPV_ENV_VULKAN_1_3;
}

static bool is_valid(const hone_buffer *spirv, const Build *build) {
    const uint32_t *words = spirv->data;
    spv_context context = spvContextCreate(environment_for(words[1]));
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetUniformBufferStandardLayout(options, build->has_std430);
    spvValidatorOptionsSetScalarBlockLayout(options, build->has_scalar_layout);
    spv_diagnostic diagnostic = NULL;
    spv_const_binary_t binary = {words, spirv->size / sizeof *words};
    bool is_accepted = spvValidateWithOptions(context, options, &binary, &diagnostic) == SPV_SUCCESS;
    snprintf(complaint, sizeof complaint, "%s", diagnostic ? diagnostic->error : "");
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    // An older validator has not heard of these two, or of a mesh's array of shading rates.
    bool is_too_new = strstr(complaint, "Invalid capability operand: 5336") ||
                      strstr(complaint, "Invalid execution mode operand: 6023") ||
                      (strstr(complaint, "PrimitiveShadingRateKHR-04486") && strstr(complaint, "_arr_"));
    tally.valid += is_accepted;
    tally.too_new += is_too_new;
    return is_accepted || is_too_new;
}

static bool succeeds(hone_status status, const hone_message *message) {
    if (status != HONE_OK)
        snprintf(complaint, sizeof complaint, "%s", message->text);
    return status == HONE_OK;
}

// Leaves the last module that it wrote in `spirv`.
static bool is_written_valid(const Build *build, bool optimizes, hone_buffer *spirv) {
    hone_message message;
    hone_buffer_free(spirv);
    return succeeds(optimizes ? hone_module_specialize(build->m, NULL, spirv, &message)
                              : hone_module_write(build->m, spirv, &message),
                    &message) &&
           is_valid(spirv, build);
}

// Playing

static void start_playing(const Sequence *sequence, Build *build) {
    build->types.count = build->values.count = build->pointers.count = 0;
    build->images.count = build->heads.count = build->functions.count = 0;
    build->has_std430 = sequence->has_std430;
    build->has_scalar_layout = sequence->has_scalar_layout;
    hone_message message;
    if (sequence->start.data
            ? hone_module_read(sequence->start.data, sequence->start.size, NULL, &build->m, &message)
            : hone_module_create(sequence->stage, NULL, &build->m, &message)) {
        printf("no module to start from: %s\n", message.text);
        exit(1);
    }
    start_build(build);
    build->b = hone_builder_create(build->m);
    for (unsigned i = 0; i < sequence->count; i++)
        play_step(build, &sequence->steps[i]);
}

static bool is_accepted(Build *build) {
    hone_message message;
    hone_status status = hone_builder_finish(build->b, &message);
    size_t name_length =
        strspn(message.text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (status != HONE_OK &&
        (status != HONE_ERROR_USAGE || !name_length || message.text[name_length] != ':')) {
        printf("an error that names no call: %s\n", message.text);
        tally.failures++;
    }
    return status == HONE_OK;
}

static bool plays_through(const Sequence *sequence, Build *build) {
    start_playing(sequence, build);
    close_build(build);
    return is_accepted(build);
}

// Growing

// Changes what the builder complained of.
static void draw_again(Step *step, const char *error, uint64_t *random) {
    const char *number = strstr(error, "operand ");
    number = number ? number : strstr(error, "argument ");
    unsigned index = number ? (unsigned)strtoul(strchr(number, ' '), NULL, 10) : 0;
    bool is_count_wrong = strstr(error, "too few") || strstr(error, "too many") || strstr(error, "grammar");
    if (!step->instruction || is_count_wrong || strstr(error, "result") || next_random(random) % 16 == 0)
        step->seed = next_random(random);
    if (strstr(error, "too few") && step->operand_count < MAX_STEP_OPERANDS)
        step->operand_count++;
    else if (strstr(error, "too many") && step->operand_count)
        step->operand_count--;
    // A literal before it may have moved the operand on by one.
    else if (index && index < MAX_STEP_OPERANDS)
        step->operand_seeds[index - (next_random(random) % 3 != 0)] = next_random(random);
    else if (step->operand_count)
        step->operand_seeds[next_random(random) % step->operand_count] = next_random(random);
}

// To save playing all the earlier steps again for each draw, this takes the builder's error back, which no
// caller can. What the builder then holds is only a guide, and is thrown away.
static void search_for_step(const Sequence *sequence, Step *step, uint64_t *random) {
    static Build before, build;
    start_playing(sequence, &before);
    for (unsigned draws = 0;
         draws < (step->instruction ? DRAWS_PER_OPERAND * (step->operand_count + 1) : MAX_DRAWS); draws++) {
        build = before;
        play_step(&build, step);
        const char *error = build.b->message.text;
        if (build.b->failure.status == HONE_OK || strstr(error, "it is only for") ||
            strstr(error, "no rules") || strstr(error, "cannot be built"))
            break;
        tally.refused++;
        if (build.unmade_operand)
            step->operand_seeds[build.unmade_operand - 1] = next_random(random);
        else
            draw_again(step, error, random);
        build.b->failure.status = HONE_OK;
    }
    build.b->failure.status = HONE_ERROR_USAGE;
    hone_builder_finish(build.b, NULL);
    hone_module_free(build.m);
}

static void offer_step(Sequence *sequence, Step step, uint64_t *random) {
    static Build build;
    if (is_hard_to_hit(&step))
        search_for_step(sequence, &step, random);
    sequence->steps[sequence->count++] = step;
    bool is_kept = plays_through(sequence, &build);
    hone_module_free(build.m);
    sequence->count -= !is_kept;
    tally.accepted += is_kept;
    tally.refused += !is_kept;
    tally.by_kind[step.kind] += is_kept;
}

static void grow(Sequence *sequence, uint64_t *random) {
    for (unsigned tries = 0; tries < STEPS; tries++)
        offer_step(sequence, random_step(random, instructions.ops, instructions.count), random);
}

// Checking

static void tally_opcodes(const Module *m) {
    for (Ref ref = 1; ref < m->inst_count; ref++) {
        const Inst *inst = ir_at(m, ref);
        tally.by_opcode[inst->op == SpvOpExtInst
                            ? (GLSL_FORM + ext_inst_number(inst)) % COUNT_OF(tally.by_opcode)
                        : inst->op < GLSL_FORM ? inst->op
                                               : SpvOpNop]++;
    }
}

static bool has_fault(Sequence *sequence, bool optimizes, hone_buffer *spirv, Build *build) {
    bool is_faulty = plays_through(sequence, build) && !is_written_valid(build, optimizes, spirv);
    tally_opcodes(build->m);
    hone_module_free(build->m);
    return is_faulty;
}

static void report_fault(Sequence *sequence, bool optimizes, uint64_t seed) {
    static Build build;
    hone_buffer spirv = {0}, text;
    for (unsigned i = sequence->count; i--;) {
        Sequence shorter = *sequence;
        memmove(shorter.steps + i, shorter.steps + i + 1, (--shorter.count - i) * sizeof(Step));
        if (has_fault(&shorter, optimizes, &spirv, &build))
            *sequence = shorter;
    }
    has_fault(sequence, optimizes, &spirv, &build);
    printf("seed %llu, %s: %s\n  steps:", (unsigned long long)seed, optimizes ? "optimised" : "as built",
           complaint);
    for (unsigned i = 0; i < sequence->count; i++)
        printf(" %s", step_name(&sequence->steps[i]));
    plays_through(sequence, &build);
    if (!tally.failures++ && hone_module_print(build.m, HONE_FORMAT_TEXT, &text, NULL) == HONE_OK) {
        printf("\n%s", (const char *)text.data);
        hone_buffer_free(&text);
    }
    puts("");
    hone_module_free(build.m);
    hone_buffer_free(&spirv);
}

// The sequence's module, as built or optimised, is then the one to start from.
static bool passes(Sequence *sequence, uint64_t seed, uint64_t *random) {
    static Build build;
    hone_buffer spirv = {0};
    bool optimizes = next_random(random) % 2, is_faulty = has_fault(sequence, optimizes, &spirv, &build);
    if (!is_faulty)
        is_faulty = has_fault(sequence, optimizes = !optimizes, &spirv, &build);
    if (is_faulty)
        report_fault(sequence, optimizes, seed);
    hone_buffer_free(&sequence->start);
    *sequence = (Sequence){
        .start = spirv, .has_std430 = build.has_std430, .has_scalar_layout = build.has_scalar_layout};
    return !is_faulty;
}

// `path` may be NULL.
static void try_seed(uint64_t seed, const char *path) {
    uint64_t random = seed;
    // More can be built in a fragment shader than in any other.
    Sequence sequence = {.stage = next_random(&random) % 4 ? stages[seed % COUNT_OF(stages)]
                                                           : HONE_STAGE_FRAGMENT};
    if (path) {
        sequence.start.data = hn_read_file(path, &sequence.start.size);
        sequence.has_scalar_layout = true;
    }
    if (!path || (sequence.start.data && is_valid(&sequence.start, &(Build){.has_scalar_layout = true}))) {
        grow(&sequence, &random);
        if (!passes(&sequence, seed, &random)) {
            printf("  %s\n", path ? path : "from nothing");
        } else if (!path && next_random(&random) % 8 == 0) {
            grow(&sequence, &random);
            passes(&sequence, seed, &random);
        }
    }
    hone_buffer_free(&sequence.start);
}

// Every number is tried as a built-in and as a mode, in every stage.
static void sweep_stage(hone_stage stage) {
    enum { AS_INPUT, AS_OUTPUT, AS_MODE, AS_MODE_WITH_OPERAND, WAY_COUNT, GREATEST_NUMBER = 6100 };
    static Build build;
    hone_buffer spirv = {0};
    for (uint32_t number = 0; number <= GREATEST_NUMBER; number += number == 63 ? 4096 : 1) {
        for (unsigned way = 0; way < WAY_COUNT; way++) {
            hone_module_create(stage, NULL, &build.m, NULL);
            build.b = hone_builder_create(build.m);
            if (way >= AS_MODE)
                hone_set_mode(build.b, (hone_mode)number, (const uint32_t[]){32},
                              way == AS_MODE_WITH_OPERAND);
            else
                hone_builtin_variable(build.b, way == AS_INPUT ? HONE_STORAGE_INPUT : HONE_STORAGE_OUTPUT,
                                      (hone_builtin_name)number, 0);
            if (is_accepted(&build) && !is_written_valid(&build, false, &spirv)) {
                printf("%s %u in stage %d: %s\n", way >= AS_MODE ? "mode" : "built-in", (unsigned)number,
                       (int)stage, complaint);
                tally.failures++;
            }
            hone_module_free(build.m);
        }
    }
    hone_buffer_free(&spirv);
}

// The instructions to try are those with signatures, twice, and all that Vulkan 1.1 might have.
static void list_instructions(void) {
    for (uint32_t op = 0; op < GLSL_FORM + hn_glsl_grammar_count; op++) {
        const Grammar *grammar = op & GLSL_FORM ? glsl_grammar(op - GLSL_FORM) : core_grammar(op);
        if (!grammar || (!(op & GLSL_FORM) && !grammar->may_be_local))
            continue;
        bool has_signature = hn_find_signature(grammar_name(grammar->name));
        unsigned times = has_signature           ? 4
                         : op < SpvOpConvertFToU ? 2
                                                 : op <= SpvOpUnreachable || op == SpvOpCopyLogical;
        while (times--)
            instructions.ops[instructions.count++] = op;
    }
}

// An instruction that chance has missed is aimed at. `op` may be 0.
static void expect_accepted(unsigned op, bool is_on_image) {
    enum { MAX_TRIES = 1000, AIMED_STEPS = 8 };
    for (uint64_t seed = 0; op && !tally.by_opcode[op] && seed < MAX_TRIES; seed++) {
        uint64_t random = seed;
        Sequence sequence = {.stage = is_on_image ? HONE_STAGE_FRAGMENT : stages[seed % COUNT_OF(stages)]};
        for (unsigned i = 0; i < AIMED_STEPS; i++)
            offer_step(&sequence, step_toward(&random, op, is_on_image), &random);
        passes(&sequence, seed, &random);
        hone_buffer_free(&sequence.start);
    }
    if (op && !tally.by_opcode[op]++) {
        printf("no %s was accepted\n", instruction_name(op));
        tally.failures++;
    }
}

// A check of the test itself: it must have reached everything.
static void check_coverage(void) {
    for (unsigned kind = 0; kind < step_kind_count; kind++) {
        if (!tally.by_kind[kind]) {
            printf("no step was accepted of the kind %s\n", step_name(&(Step){.kind = kind}));
            tally.failures++;
        }
    }
    for (unsigned traits = 0; traits < TEXELS_SPARSE * 2; traits++)
        expect_accepted(hn_texel_opcode(traits), true);
    for (unsigned i = 0; i < instructions.count; i++)
        expect_accepted(hn_find_signature(instruction_name(instructions.ops[i])), false);
}

int main(int argc, char **argv) {
    list_instructions();
    uint64_t first = argc > 2 ? strtoull(argv[1], NULL, 10) : 0;
#ifdef HONE_POISON_ARENAS // the sanitizers make it ten times as slow, so it cannot reach everything
    uint64_t count = USUAL_SEQUENCES / 10;
#else
    uint64_t count = USUAL_SEQUENCES;
#endif
    count = argc > 2 ? strtoull(argv[2], NULL, 10) : count;
    for (size_t i = 0; argc <= 2 && i < COUNT_OF(stages); i++)
        sweep_stage(stages[i]);
    for (uint64_t seed = first; seed < first + count; seed++)
        try_seed(seed, argc > 3 ? argv[3 + seed % (unsigned)(argc - 3)] : NULL);
    if (count >= USUAL_SEQUENCES && argc <= 3)
        check_coverage();
    printf("%u steps accepted and %u refused; %u modules valid, %u too new for the validator; %u failures\n",
           tally.accepted, tally.refused, tally.valid, tally.too_new, tally.failures);
    return tally.failures != 0;
}
