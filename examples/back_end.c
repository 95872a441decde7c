// A whole back end for a made-up GPU: back_end SHADER.spv [ENTRY [SPECIALISATION]] prints its assembly.
// tests/toy_gpu/ is a simulator that runs it.
//
// The GPU is scalar, and runs a wave of invocations in step. A register `v7` has a value for each of them,
// and `s7` one for the whole wave; there are as many as anyone wants. It has floats of 16, 32 and 64 bits,
// but no integer wider than 32, no integer division and no subtraction, and its sine takes turns rather than
// radians.
//
//     OPCODE.BITS to, a, b...                         jump LABEL
//     load.BITS to, MEMORY, element, offset           jump_if LABEL, a
//     store.BITS MEMORY, element, offset, a           jump_unless LABEL, a
//     atomic.OPCODE.BITS to, MEMORY, ...              barrier, fence
//     wave.OPCODE.BITS to, a                          kill
//     image.ACTION to, image, {a b}, NAME=a...        halt
//
// BITS is the width of the last source, or of what is loaded or shifted. An image instruction fills to.0,
// to.1 and so on.
#include <hone/backend.h>
#include <hone/rules.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const char ops[] = "op sin_turns(x: float32) -> float32 = sin(x * 6.283185307179586)";

static const char lowering[] = "pass toy\n"
                               "fsin(a@32) -> sin_turns(fmul(a, 0.15915494))        approx\n"
                               "fcos(a@32) -> sin_turns(ffma(a, 0.15915494, 0.25))  approx\n"
                               "fsin(a@16) -> f2f16(fsin(f2f32(a)))                 approx\n"
                               "fcos(a@16) -> f2f16(fcos(f2f32(a)))                 approx\n"
                               "fsub(a, b) -> fadd(a, fneg(b))                      under rtz, ftz\n"
                               "isub(a, b) -> iadd(a, ineg(b))\n";

// What hone would lower, but the GPU has.
static const char kept[] = "ffract,iabs";

// These have hone's total meaning, so they serve with or without HONE_IN_DOMAIN.
static const char instructions[] =
    " iadd ineg iabs imul umul_high iand ior ixor inot ishl ishr ushr imin imax umin umax bit_count ufind_msb"
    " bitfield_reverse ieq ine ilt ige ult uge bcsel fadd fneg fabs fmul ffma fdiv frcp frsq fsqrt fmin fmax"
    " ffloor ftrunc fround_even ffract fexp2 flog2 sin_turns feq fneu flt fge fddx fddy fddx_fine fddy_fine"
    " fddx_coarse fddy_coarse i2i8 i2i16 i2i32 u2u8 u2u16 u2u32 f2i8 f2i16 f2i32 f2u8 f2u16 f2u32 i2f16 i2f32"
    " i2f64 u2f16 u2f32 u2f64 f2f16 f2f16_rtne f2f32 f2f64 pack_64_2x32_split unpack_64_2x32_split_x"
    " unpack_64_2x32_split_y ";

static hone_module *m;
static hone_message message;
static hone_buffer divergence;

static void check(hone_status status) {
    if (status != HONE_OK) {
        fprintf(stderr, "back_end: %s\n", message.text);
        exit(1);
    }
}

static _Noreturn void refuse(hone_value inst) {
    uint32_t opcode = hone_opcode(m, inst);
    fprintf(stderr, "back_end: the GPU cannot do this %s", hone_opcode_name(m, inst));
    if (opcode == SpvOpLoad || opcode == SpvOpStore || opcode == SpvOpAccessChain) // which hone has left
        fprintf(stderr, " in storage class %u",
                (unsigned)hone_type_info_of(m, hone_type_of(m, hone_operand(m, inst, 0))).storage);
    else if (hone_access_of(m, inst).offset)
        fprintf(stderr, " of %u bits in storage class %u", hone_shape_of(m, inst).bits,
                (unsigned)hone_access_of(m, inst).storage);
    fputs("\n", stderr);
    exit(1);
}

static uint32_t constant_operand(hone_value inst, size_t index) {
    return (uint32_t)hone_constant_bits(m, hone_operand(m, inst, index), 0);
}

// A pass of our own, which selects the instructions that hone has no opcode for

enum { TOY_IMAD = HONE_FIRST_OWN_INTRINSIC, TOY_BARRIER, TOY_FENCE };
static const hone_intrinsic_info imad = {"imad", TOY_IMAD, HONE_EFFECT_PURE, HONE_DIVERGES_WITH_OPERANDS};
static const hone_intrinsic_info barrier = {"barrier", TOY_BARRIER, HONE_EFFECT_ANY, HONE_DIVERGES_NEVER};
static const hone_intrinsic_info fence = {"fence", TOY_FENCE, HONE_EFFECT_ANY, HONE_DIVERGES_NEVER};

// A product joins the sum that is its only user.
static int fuse_product(hone_builder *b, hone_value product) {
    size_t count;
    const hone_use *use = hone_uses_of(b, product, &count);
    if (count != 1 || hone_opcode(m, use->user) != hone_find_opcode(m, "iadd"))
        return 0;
    hone_value operands[] = {hone_operand(m, product, 0), hone_operand(m, product, 1),
                             hone_operand(m, use->user, 1 - use->index)};
    hone_cursor_before(b, use->user);
    hone_replace(b, use->user, hone_intrinsic(b, &imad, hone_type_of(m, use->user), operands, 3, NULL, 0));
    return 1;
}

static int select_instruction(hone_builder *b, hone_value inst, void *user) {
    (void)user;
    uint32_t opcode = hone_opcode(m, inst);
    if (opcode != SpvOpControlBarrier && opcode != SpvOpMemoryBarrier)
        return opcode == hone_find_opcode(m, "imul") && fuse_product(b, inst);
    // A wave is always in step, so only a barrier for the whole workgroup has to wait.
    int waits = opcode == SpvOpControlBarrier && constant_operand(inst, 0) != SpvScopeSubgroup;
    hone_intrinsic(b, waits ? &barrier : &fence, 0, NULL, 0, NULL, 0);
    hone_replace(b, inst, 0);
    return 1;
}

// Operands

// The spare registers of hone_module_leave_ssa are newer than the analysis.
static int is_uniform(hone_value value) {
    return value < divergence.size && !((const char *)divergence.data)[value];
}

// An extract or a construct needs no instruction, as it only names registers that are already there.
static void print_value(hone_value value) {
    size_t count;
    const uint32_t *path = hone_literals(m, value, &count);
    switch (hone_opcode(m, value)) {
    case SpvOpUndef:
    case SpvOpConstant: printf("0x%llx", (unsigned long long)hone_constant_bits(m, value, 0)); break;
    case SpvOpCompositeExtract:
        print_value(hone_operand(m, value, 0));
        for (size_t i = 0; i < count; i++)
            printf(".%u", path[i]);
        break;
    case SpvOpConstantComposite:
    case SpvOpCompositeConstruct:
        for (size_t i = 0; hone_operand(m, value, i); i++) {
            fputs(i ? " " : "{", stdout);
            print_value(hone_operand(m, value, i));
        }
        fputs("}", stdout);
        break;
    default:
        if (!hone_next(m, value)) // a declaration, such as a variable that could not be lowered
            refuse(value);
        printf("%c%u", is_uniform(value) ? 's' : 'v', value);
    }
}

// The lines of assembly are put together a word at a time.
static const char *separator;

static void start_operand(void) {
    fputs(separator, stdout);
    separator = ", ";
}

static void put_value(hone_value value) {
    start_operand();
    print_value(value);
}

// `sized` is the value whose width the instruction works at, or 0.
static void start_line(const char *family, const char *name, hone_value sized, hone_value inst) {
    printf("\n    %s%s", family, name);
    if (hone_shape_of(m, sized).bits)
        printf(".%u", hone_shape_of(m, sized).bits);
    separator = " ";
    if (hone_type_of(m, inst))
        put_value(inst);
}

static void put_operands(hone_value inst, size_t first) {
    for (size_t i = first; hone_operand(m, inst, i); i++)
        put_value(hone_operand(m, inst, i));
}

static hone_value last_operand(hone_value inst) {
    size_t count = 0;
    while (hone_operand(m, inst, count))
        count++;
    return hone_operand(m, inst, count - 1);
}

typedef struct Mnemonic {
    uint32_t opcode;
    const char *name;
} Mnemonic;

// The table ends with a NULL name.
static const char *mnemonic(const Mnemonic *table, uint32_t opcode) {
    while (table->name && table->opcode != opcode)
        table++;
    return table->name;
}

static void emit_alu(hone_value inst) {
    const char *name = hone_opcode_name(m, inst);
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    if (!strstr(instructions, word))
        refuse(inst);
    int shifts = strstr(" ishl ishr ushr ", word) != NULL; // whose count is always 32 bits wide
    start_line("", name, shifts ? inst : last_operand(inst), inst);
    put_operands(inst, 0);
}

// Memory

static const Mnemonic memories[] = {{HONE_STORAGE_INPUT, "input"},
                                    {HONE_STORAGE_OUTPUT, "output"},
                                    {HONE_STORAGE_UNIFORM_CONSTANT, "descriptor"},
                                    {HONE_STORAGE_UNIFORM, "uniform"},
                                    {HONE_STORAGE_BUFFER, "buffer"},
                                    {HONE_STORAGE_PUSH_CONSTANT, "push"},
                                    {HONE_STORAGE_WORKGROUP, "shared"},
                                    {HONE_STORAGE_FUNCTION, "scratch"},
                                    {HONE_STORAGE_PHYSICAL_BUFFER, "global"},
                                    {0, NULL}};

static const Mnemonic atomics[] = {{SpvOpAtomicLoad, "load"},     {SpvOpAtomicStore, "store"},
                                   {SpvOpAtomicExchange, "swap"}, {SpvOpAtomicCompareExchange, "swap_if"},
                                   {SpvOpAtomicIAdd, "iadd"},     {SpvOpAtomicISub, "isub"},
                                   {SpvOpAtomicSMin, "imin"},     {SpvOpAtomicSMax, "imax"},
                                   {SpvOpAtomicUMin, "umin"},     {SpvOpAtomicUMax, "umax"},
                                   {SpvOpAtomicAnd, "iand"},      {SpvOpAtomicOr, "ior"},
                                   {SpvOpAtomicXor, "ixor"},      {0, NULL}};

// As in "buffer:0:2", "input:3:flat" or "output:builtin0".
static void put_memory(hone_value inst) {
    static const char *const qualifiers[] = {"volatile", "flat",      "linear", "centroid", "sample",
                                             "patch",    "primitive", "vertex", "second"};
    hone_access access = hone_access_of(m, inst);
    if (!mnemonic(memories, access.storage))
        refuse(inst);
    start_operand();
    fputs(mnemonic(memories, access.storage), stdout);
    if (access.binding != HONE_NONE)
        printf(":%u:%u", access.set, access.binding);
    else if (access.builtin != HONE_NONE)
        printf(":builtin%u", access.builtin);
    else if (access.location != HONE_NONE)
        printf(":%u", access.location);
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        if (access.qualifiers >> i & 1)
            printf(":%s", qualifiers[i]);
    put_value(access.element);
    put_value(access.offset);
}

// Every atomic is coherent across the device, so its scope and semantics are skipped. `scope` is where they
// start.
static void emit_atomic(hone_value inst, uint32_t operation, size_t scope) {
    hone_value sized = operation == SpvOpAtomicStore ? last_operand(inst) : inst;
    if (!mnemonic(atomics, operation) || hone_shape_of(m, sized).bits != 32)
        refuse(inst);
    start_line("atomic.", mnemonic(atomics, operation), sized, inst);
    if (hone_opcode(m, inst) == HONE_ATOMIC)
        put_memory(inst);
    else
        put_value(hone_operand(m, inst, 0));
    put_operands(inst, scope + 2 + (operation == SpvOpAtomicCompareExchange));
}

static void emit_intrinsic(hone_value inst) {
    uint32_t opcode = hone_opcode(m, inst);
    if (opcode == HONE_REGISTER)
        return;
    if (opcode == HONE_ATOMIC) {
        emit_atomic(inst, hone_access_of(m, inst).operation, 2);
        return;
    }
    if (opcode == HONE_INTERPOLATE)
        refuse(inst);
    start_line("", hone_opcode_name(m, inst), hone_type_of(m, inst) ? inst : last_operand(inst), inst);
    if (hone_access_of(m, inst).offset)
        put_memory(inst);
    put_operands(inst, hone_access_of(m, inst).offset ? 2 : 0);
}

// Images and waves

static const Mnemonic image_actions[] = {{SpvOpImageSampleImplicitLod, "sample"},
                                         {SpvOpImageSampleExplicitLod, "sample"},
                                         {SpvOpImageSampleDrefImplicitLod, "compare"},
                                         {SpvOpImageSampleDrefExplicitLod, "compare"},
                                         {SpvOpImageSampleProjImplicitLod, "project"},
                                         {SpvOpImageSampleProjExplicitLod, "project"},
                                         {SpvOpImageGather, "gather"},
                                         {SpvOpImageDrefGather, "gather_compare"},
                                         {SpvOpImageFetch, "load"},
                                         {SpvOpImageRead, "load"},
                                         {SpvOpImageWrite, "store"},
                                         {SpvOpImageQuerySizeLod, "size"},
                                         {SpvOpImageQuerySize, "size"},
                                         {SpvOpImageQueryLod, "lod"},
                                         {SpvOpImageQueryLevels, "levels"},
                                         {SpvOpImageQuerySamples, "samples"},
                                         {SpvOpImageSparseSampleImplicitLod, "sparse_sample"},
                                         {SpvOpImageSparseSampleExplicitLod, "sparse_sample"},
                                         {SpvOpImageSparseFetch, "sparse_load"},
                                         {SpvOpImageSparseTexelsResident, "is_resident"},
                                         {SpvOpSampledImage, "with_sampler"},
                                         {SpvOpImage, "without_sampler"},
                                         {SpvOpImageTexelPointer, "texel"},
                                         {0, NULL}};

// The optional operands come last, in the order of their bits in the mask.
static void emit_image(hone_value inst, const char *action) {
    static const Mnemonic optional[] = {{SpvImageOperandsBiasMask, "bias"},
                                        {SpvImageOperandsLodMask, "lod"},
                                        {SpvImageOperandsGradMask, "dx"},
                                        {SpvImageOperandsGradMask, "dy"},
                                        {SpvImageOperandsConstOffsetMask, "offset"},
                                        {SpvImageOperandsOffsetMask, "offset"},
                                        {SpvImageOperandsSampleMask, "sample"},
                                        {SpvImageOperandsMinLodMask, "min_lod"}};
    const uint32_t *literals = hone_literals(m, inst, NULL);
    uint32_t mask = literals ? literals[0] : 0;
    if (mask & (SpvImageOperandsConstOffsetsMask | SpvImageOperandsOffsetsMask))
        refuse(inst);
    // These end the operands with a scope, which a GPU that has no cache can ignore.
    size_t optional_count =
        (mask & (SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask)) != 0;
    size_t next = 0;
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        optional_count += (mask & optional[i].opcode) != 0;
    start_line("image.", action, 0, inst);
    while (hone_operand(m, inst, next + optional_count))
        put_value(hone_operand(m, inst, next++));
    for (size_t i = 0; i < COUNT_OF(optional); i++) {
        if (mask & optional[i].opcode) {
            printf(", %s=", optional[i].name);
            print_value(hone_operand(m, inst, next++));
        }
    }
}

static const Mnemonic wave_actions[] = {
    {SpvOpGroupNonUniformElect, "elect"},     {SpvOpGroupNonUniformAll, "iand"},
    {SpvOpGroupNonUniformAny, "ior"},         {SpvOpGroupNonUniformBroadcast, "shuffle"},
    {SpvOpGroupNonUniformShuffle, "shuffle"}, {SpvOpGroupNonUniformBroadcastFirst, "first"},
    {SpvOpGroupNonUniformBallot, "ballot"},   {SpvOpGroupNonUniformBallotBitCount, "count"},
    {SpvOpGroupNonUniformIAdd, "iadd"},       {SpvOpGroupNonUniformFAdd, "fadd"},
    {SpvOpGroupNonUniformSMin, "imin"},       {SpvOpGroupNonUniformSMax, "imax"},
    {SpvOpGroupNonUniformUMin, "umin"},       {SpvOpGroupNonUniformUMax, "umax"},
    {SpvOpGroupNonUniformFMin, "fmin"},       {SpvOpGroupNonUniformFMax, "fmax"},
    {SpvOpGroupNonUniformBitwiseAnd, "iand"}, {SpvOpGroupNonUniformBitwiseOr, "ior"},
    {SpvOpGroupNonUniformBitwiseXor, "ixor"}, {0, NULL}};

static void emit_wave(hone_value inst, const char *action) {
    const uint32_t *operation = hone_literals(m, inst, NULL);
    if ((operation && *operation != SpvGroupOperationReduce) || hone_shape_of(m, inst).bits > 32)
        refuse(inst);
    start_line("wave.", action, inst, inst);
    put_operands(inst, 1);
}

// A cast needs a register of its own, as a move may overwrite its source while another has yet to read it.
static void emit_copy(hone_value inst) {
    if (hone_shape_of(m, inst).components > 1)
        refuse(inst);
    start_line("", "move", inst, inst);
    put_operands(inst, 0);
}

static void emit_spirv(hone_value inst) {
    uint32_t opcode = hone_opcode(m, inst);
    if (opcode == SpvOpBitcast || opcode == SpvOpCopyObject)
        emit_copy(inst);
    else if (mnemonic(image_actions, opcode))
        emit_image(inst, mnemonic(image_actions, opcode));
    else if (mnemonic(wave_actions, opcode))
        emit_wave(inst, mnemonic(wave_actions, opcode));
    else if (mnemonic(atomics, opcode))
        emit_atomic(inst, opcode, 1);
    else if (opcode == SpvOpKill || opcode == SpvOpTerminateInvocation)
        start_line("", "kill", 0, 0);
    else if (opcode != SpvOpCompositeExtract && opcode != SpvOpCompositeConstruct &&
             opcode != SpvOpUnreachable && opcode != SpvOpVariable)
        refuse(inst);
}

// Control flow. The wave runs the invocations that are furthest behind, so they meet again at each END.

static void emit_jump(const char *name, hone_value label) {
    printf("\n    %s L%u", name, label);
    separator = ", ";
}

static void emit_switch(hone_value head) {
    hone_value selector = hone_operand(m, head, 0), otherwise = 0;
    for (hone_value arm = head; arm != hone_link(m, head); arm = hone_next(m, arm)) {
        if (hone_kind_of(m, arm) != HONE_KIND_ARM || hone_link(m, arm) != head)
            continue;
        size_t count;
        const uint32_t *cases = hone_literals(m, arm, &count);
        otherwise = cases[0] ? arm : otherwise;
        for (size_t i = 1; i < count; i += 2) {
            printf("\n    ieq.%u v0, 0x%x, ", hone_shape_of(m, selector).bits, cases[i]);
            print_value(selector);
            emit_jump("jump_if", arm);
            fputs(", v0", stdout);
        }
    }
    emit_jump("jump", otherwise);
}

// The first arm follows the head, so the jump is to the second.
static void emit_if(hone_value head) {
    hone_value second = hone_next(m, hone_next(m, head));
    while (hone_kind_of(m, second) != HONE_KIND_ARM || hone_link(m, second) != head)
        second = hone_next(m, second);
    emit_jump("jump_unless", second);
    put_operands(head, 0);
}

static void emit(hone_value inst) {
    switch (hone_kind_of(m, inst)) {
    case HONE_KIND_ALU: emit_alu(inst); break;
    case HONE_KIND_INTRINSIC: emit_intrinsic(inst); break;
    case HONE_KIND_SPIRV: emit_spirv(inst); break;
    case HONE_KIND_IF: emit_if(inst); break;
    case HONE_KIND_SWITCH: emit_switch(inst); break;
    case HONE_KIND_ARM:
    case HONE_KIND_END: printf("\nL%u:", inst); break;
    case HONE_KIND_EXIT:
        if (hone_link(m, inst) != hone_next(m, inst))
            emit_jump("jump", hone_link(m, inst));
        break;
    default: break; // a function, loop or block runs into its arm
    }
}

// The driver sets the GPU up by these: how floats round, when depth is tested, and so on.
static void emit_modes(hone_value entry) {
    hone_buffer list;
    check(hone_list(m, HONE_LIST_MODES, entry, &list, &message));
    for (const hone_value *mode = list.data; *mode; mode++) {
        size_t count;
        const uint32_t *words = hone_literals(m, *mode, &count);
        for (size_t i = 0; i < count; i++)
            printf(i ? ", %u" : "\n.mode %u", words[i]);
    }
    hone_buffer_free(&list);
}

static void emit_program(const char *name) {
    hone_buffer list;
    check(hone_list(m, HONE_LIST_ENTRY_POINTS, 0, &list, &message));
    const hone_value *entry = list.data;
    while (*entry && name && strcmp(hone_entry_info_of(m, *entry).name, name) != 0)
        entry++;
    hone_entry_info info = hone_entry_info_of(m, *entry);
    if (!info.function) {
        fprintf(stderr, "back_end: there is no entry point '%s'\n", name ? name : "");
        exit(1);
    }
    printf(".workgroup %u, %u, %u\n.shared %u\n.scratch %u", info.workgroup_size[0], info.workgroup_size[1],
           info.workgroup_size[2], hone_memory_size(m, HONE_STORAGE_WORKGROUP),
           hone_memory_size(m, HONE_STORAGE_FUNCTION));
    emit_modes(*entry);
    hone_buffer_free(&list);
    for (hone_value inst = info.function; inst; inst = hone_next(m, inst))
        emit(inst);
    puts("\n    halt");
}

int main(int argc, char **argv) {
    static uint32_t spirv[1 << 22];
    FILE *file = argc >= 2 && argc <= 4 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fputs("usage: back_end SHADER.spv [ENTRY ['ID=VALUE ...']]\n", stderr);
        return 2;
    }
    size_t size = fread(spirv, 1, sizeof spirv, file);
    fclose(file);

    hone_rules *rules;
    check(hone_rules_create(NULL, &rules, &message));
    check(hone_rules_add_ops(rules, "toy.ops", ops, strlen(ops), &message));
    check(hone_rules_add(rules, "toy.rules", lowering, strlen(lowering), &message));
    hone_options options = HONE_OPTIONS_INIT;
    options.rules = rules;
    options.flags = HONE_STRIP_NONSEMANTIC;
    options.spec_text = argc == 4 ? argv[3] : NULL;

    check(hone_module_read(spirv, size, &options, &m, &message));
    check(hone_module_lower(m, HONE_LOWER_ALL, kept, &options, &message));
    check(hone_module_visit(m, select_instruction, NULL, NULL, &message));
    check(hone_module_clean_up(m, &message));
    check(hone_find_divergence(m, &divergence, &message));
    check(hone_module_leave_ssa(m, &message));
    emit_program(argc >= 3 ? argv[2] : NULL);

    hone_buffer_free(&divergence);
    hone_module_free(m);
    hone_rules_free(rules);
    return 0;
}
