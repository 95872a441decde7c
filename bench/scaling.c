// How time and memory grow with a shader. Each shape is written at one size and at ten times that: as GLSL
// for glslangValidator, as assembly for spirv-as, or as rules to load. Memory is the most that the library
// held at once.
#define _GNU_SOURCE
#include <malloc.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/files.h"
#include "hone/rules.h"
#include "support/measure.h"

enum { SMALL = 500, FACTOR = 10, ROUNDS = 31 };

static void straight_code(FILE *out, int size) {
    fputs("void main() {\nuint a = w[0], b = w[1];\n", out);
    for (int i = 0; i < size; i++)
        fprintf(out, "a = a * b + w[%d]; b ^= a >> %d; w[%d] = b;\n", i + 2, i % 31 + 1, i);
    fputs("w[0] = a;\n}\n", out);
}

static void many_branches(FILE *out, int size) {
    fputs("void main() {\nuint a = w[0], b = w[1];\n", out);
    for (int i = 0; i < size; i++)
        fprintf(out, "if (a > w[%d]) { a += b; w[%d] = a; } else { b ^= a + %du; }\n", i + 2, i, i);
    fputs("w[0] = a + b;\n}\n", out);
}

// All are live across all the branches, which is the hard case for building SSA.
static void many_variables(FILE *out, int size) {
    fputs("void main() {\n", out);
    for (int i = 0; i < size; i++)
        fprintf(out, "uint v%d = w[%d];\n", i, i);
    for (int i = 0; i < size; i++)
        fprintf(out, "if (v%d > 9u) v%d += w[v%d];\n", i, (i * 7 + 1) % size, i);
    for (int i = 0; i < size; i++)
        fprintf(out, "w[%d] = v%d;\n", i, i);
    fputs("}\n", out);
}

// A binary tree of calls, with an early return in each.
static void many_functions(FILE *out, int size) {
    for (int i = size; i > 0; i--) {
        fprintf(out, "uint f%d(uint a, inout uint b) {\nif (a == w[%d]) return b;\nb += a * %du;\n", i, i, i);
        for (int child = 2 * i; child <= 2 * i + 1 && child <= size; child++)
            fprintf(out, "a = f%d(a, b);\n", child);
        fputs("return a ^ b;\n}\n", out);
    }
    fputs("void main() { uint b = w[1]; w[0] = f1(w[0], b) + b; }\n", out);
}

// Each exit would pass on every variable.
static void change_and_leave(FILE *out, int size, const char *leave) {
    for (int i = 0; i < size; i++)
        fprintf(out, "v%d = w[0] * %du; if (v%d < w[1]) %s;\n", i, i + 2, i, leave);
}

static void declare_variables(FILE *out, int size) {
    for (int i = 0; i < size; i++)
        fprintf(out, "uint v%d = 0u;\n", i);
}

static void store_variables(FILE *out, int size) {
    for (int i = 0; i < size; i++)
        fprintf(out, "w[%d] = v%d;\n", i, i);
}

static void many_breaks(FILE *out, int size) {
    fputs("void main() {\n", out);
    declare_variables(out, size);
    fputs("while (w[2]-- > 0u) {\n", out);
    change_and_leave(out, size, "break");
    fputs("}\n", out);
    store_variables(out, size);
    fputs("}\n", out);
}

static void many_returns(FILE *out, int size) {
    declare_variables(out, size);
    fputs("void change() {\n", out);
    change_and_leave(out, size, "return");
    fputs("}\nvoid main() {\nchange();\n", out);
    store_variables(out, size);
    fputs("}\n", out);
}

static void start_assembly(FILE *out, int size, int entry_points) {
    fputs("OpCapability Shader\nOpMemoryModel Logical GLSL450\n", out);
    for (int i = 0; i < entry_points; i++)
        fprintf(out, "OpEntryPoint GLCompute %%main%d \"main%d\"\n", i, i);
    for (int i = 0; i < entry_points; i++)
        fprintf(out, "OpExecutionMode %%main%d LocalSize 1 1 1\n", i);
    fputs("OpDecorate %Word BufferBlock\nOpMemberDecorate %Word 0 Offset 0\n"
          "OpDecorate %buffer DescriptorSet 0\nOpDecorate %buffer Binding 0\n"
          "%void = OpTypeVoid\n%uint = OpTypeInt 32 0\n%Main = OpTypeFunction %void\n%Word = OpTypeStruct "
          "%uint\n"
          "%Uniform = OpTypePointer Uniform %Word\n%Private = OpTypePointer Private %Word\n"
          "%buffer = OpVariable %Uniform Uniform\n",
          out);
    for (int i = 0; i <= size; i++)
        fprintf(out, "%%n%d = OpConstant %%uint %d\n", i, i);
}

static const char start_of_main[] = "%main0 = OpFunction %void None %Main\n%start = OpLabel\n"
                                    "%word = OpLoad %Word %buffer\n%x = OpCompositeExtract %uint %word 0\n";
static const char end_of_main[] = "OpStore %buffer %result\nOpReturn\nOpFunctionEnd\n";

// Each calls a function that may not be inlined, which has a Private variable of its own.
static void many_entry_points(FILE *out, int size) {
    start_assembly(out, 0, size);
    for (int i = 0; i < size; i++)
        fprintf(out, "%%private%d = OpVariable %%Private Private\n", i);
    for (int i = 0; i < size; i++) {
        fprintf(out, "%%swap%d = OpFunction %%void DontInline %%Main\n%%start%d = OpLabel\n", i, i);
        fprintf(out, "OpCopyMemory %%buffer %%private%d\nOpReturn\nOpFunctionEnd\n", i);
        fprintf(out, "%%main%d = OpFunction %%void None %%Main\n%%entry%d = OpLabel\n", i, i);
        fprintf(out, "%%word%d = OpLoad %%Word %%buffer\nOpStore %%private%d %%word%d\n", i, i, i);
        fprintf(out, "%%call%d = OpFunctionCall %%void %%swap%d\nOpReturn\nOpFunctionEnd\n", i, i);
    }
}

static void many_phi_operands(FILE *out, int size) {
    start_assembly(out, size, 1);
    fprintf(out, "%sOpSelectionMerge %%after None\nOpSwitch %%x %%case0", start_of_main);
    for (int i = 1; i < size; i++)
        fprintf(out, " %d %%case%d", i, i);
    for (int i = 0; i < size; i++)
        fprintf(out, "\n%%case%d = OpLabel\nOpBranch %%after", i);
    fputs("\n%after = OpLabel\n%phi = OpPhi %uint", out);
    for (int i = 0; i < size; i++)
        fprintf(out, " %%n%d %%case%d", size - i, i);
    fprintf(out, "\n%%result = OpCompositeConstruct %%Word %%phi\n%s", end_of_main);
}

// An array value is filled an element at a time, and then each element is read.
static void many_inserts(FILE *out, int size) {
    start_assembly(out, size, 1);
    fprintf(out, "%%Array = OpTypeArray %%uint %%n%d\n%%array0 = OpUndef %%Array\n%s", size, start_of_main);
    for (int i = 0; i < size; i++)
        fprintf(
            out,
            "%%new%d = OpIMul %%uint %%x %%n%d\n%%array%d = OpCompositeInsert %%Array %%new%d %%array%d %d\n",
            i, i, i + 1, i, i, i);
    fputs("%sum0 = OpCopyObject %uint %x\n", out);
    for (int i = 0; i < size; i++)
        fprintf(out,
                "%%got%d = OpCompositeExtract %%uint %%array%d %d\n%%sum%d = OpBitwiseXor %%uint %%sum%d "
                "%%got%d\n",
                i, size, i, i + 1, i, i);
    fprintf(out, "%%result = OpCompositeConstruct %%Word %%sum%d\n%s", size, end_of_main);
}

static void similar_rules(FILE *out, int size) {
    for (int i = 0; i < size; i++)
        fprintf(out, "imul(a@32, %d) -> iadd(ishl(imul(a, %d), 1), a)\n", 2 * i + 3, i + 1);
}

static const struct Shape {
    const char *name;
    void (*write)(FILE *out, int size);
    enum { GLSL, ASSEMBLY, RULES } language;
} shapes[] = {{"straight", straight_code, GLSL},
              {"branches", many_branches, GLSL},
              {"variables", many_variables, GLSL},
              {"functions", many_functions, GLSL},
              {"breaks", many_breaks, GLSL},
              {"returns", many_returns, GLSL},
              {"entries", many_entry_points, ASSEMBLY},
              {"phis", many_phi_operands, ASSEMBLY},
              {"inserts", many_inserts, ASSEMBLY},
              {"rules", similar_rules, RULES},
              {NULL, NULL, GLSL}};

static _Noreturn void give_up(const struct Shape *shape, const char *why) {
    hn_complain("%s: %s", shape->name, why);
    exit(EXIT_FAILURE);
}

static Sample compile(const struct Shape *shape, int size) {
    char path[] = P_tmpdir "/hone-scaling-XXXXXX";
    FILE *source = fdopen(mkstemp(path), "w");
    if (!source)
        give_up(shape, "cannot make a temporary file");
    if (shape->language == GLSL)
        fputs("#version 450\nlayout(binding = 0) buffer Words { uint w[]; };\n", source);
    shape->write(source, size);
    fclose(source);
    // The module takes the place of its source.
    char *compiler[] = {"glslangValidator", "-V", "--quiet", "-S", "comp", path, "-o", path, NULL};
    char *assembler[] = {"spirv-as", "--target-env", "vulkan1.0", path, "-o", path, NULL};
    char **command = shape->language == GLSL ? compiler : assembler;
    pid_t child;
    int status = shape->language == RULES ? 0 : -1;
    if (status && posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0)
        waitpid(child, &status, 0);
    Sample sample;
    sample.spirv = status == 0 ? hn_read_file(path, &sample.size) : NULL;
    unlink(path);
    if (!sample.spirv)
        give_up(shape, "it could not be compiled");
    return sample;
}

typedef struct Usage {
    size_t held, peak;
} Usage;

static void *count_memory(void *user, void *memory, size_t size) {
    Usage *usage = user;
    usage->held -= malloc_usable_size(memory);
    if (size == 0) {
        free(memory);
        return NULL;
    }
    void *moved = hn_grow(memory, size);
    usage->held += malloc_usable_size(moved);
    if (usage->held > usage->peak)
        usage->peak = usage->held;
    return moved;
}

typedef struct Cost {
    double milliseconds, kilobytes_held;
} Cost;

static bool load_rules(const Sample *sample, const hone_allocator *allocator) {
    hone_rules *rules;
    bool is_loaded = hone_rules_create(allocator, &rules, NULL) >= 0 &&
                     hone_rules_add(rules, "similar.rules", sample->spirv, sample->size, NULL) >= 0;
    hone_rules_free(rules);
    return is_loaded;
}

static Cost measure(const struct Shape *shape, const Sample *sample, int runs) {
    Usage usage = {0};
    hone_options options = HONE_OPTIONS_INIT;
    options.allocator = (hone_allocator){count_memory, &usage};
    double start = cpu_seconds();
    for (int run = 0; run < runs; run++)
        if (!(shape->language == RULES ? load_rules(sample, &options.allocator)
                                       : optimize_sample(sample, &options)))
            give_up(shape, "hone failed");
    return (Cost){(cpu_seconds() - start) * 1e3 / runs, (double)usage.peak / 1e3};
}

// The two sizes take turns, for about as long each, so that both meet the same noise.
static void compare_sizes(const struct Shape *shape) {
    Sample samples[] = {compile(shape, SMALL), compile(shape, SMALL * FACTOR)};
    double small_times[ROUNDS], large_times[ROUNDS];
    Cost small, large;
    for (int round = 0; round < ROUNDS; round++) {
        small = measure(shape, &samples[0], FACTOR);
        large = measure(shape, &samples[1], 1);
        small_times[round] = small.milliseconds;
        large_times[round] = large.milliseconds;
    }
    double small_time = median(small_times, ROUNDS), large_time = median(large_times, ROUNDS);
    printf("%-10s %7.0f -> %6.0f %7.2f -> %6.2f (%4.1fx) %7.0f -> %7.0f (%4.1fx)\n", shape->name,
           (double)samples[0].size / 1e3, (double)samples[1].size / 1e3, small_time, large_time,
           large_time / small_time, small.kilobytes_held, large.kilobytes_held,
           large.kilobytes_held / small.kilobytes_held);
    free(samples[0].spirv);
    free(samples[1].spirv);
}

// An argument picks one shape.
int main(int argc, char **argv) {
    // Left alone, malloc recycles the small run's memory but has the kernel clear the large one's afresh.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    printf("%-10s %17s %24s %26s\n", "shape", "input, kB", "time, ms", "peak memory, kB");
    for (const struct Shape *shape = shapes; shape->name; shape++)
        if (argc == 1 || strcmp(argv[1], shape->name) == 0)
            compare_sizes(shape);
    return EXIT_SUCCESS;
}
