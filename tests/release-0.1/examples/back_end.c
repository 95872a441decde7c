// A whole back end for a made-up GPU: back_end SHADER.spv prints its assembly.
//
// The GPU is scalar and 32 bits wide, with as many registers as anyone wants; r7.2 holds component 2 of value
// 7. It has no division, subtraction or dot product, and its sine takes turns rather than radians.
//
//     OPCODE to, a, b...       load SPACE, offset, more, to       jump LABEL           kill
//     mov to, a                store SPACE, offset, more, a       jump_if LABEL, a     halt
#include <hone/builder.h>
#include <hone/rules.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char ops[] = "op sin_turns(x: float32) -> float32 = sin(x * 6.283185307179586)";

static const char lowering[] = "pass toy\n"
                               "fsin(a@32) -> sin_turns(fmul(a, 0.15915494))             approx\n"
                               "fcos(a@32) -> sin_turns(ffma(a, 0.15915494, 0.25))       approx\n"
                               "fdiv(a, b) -> fmul(a, frcp(b))                           approx\n"
                               "fsub(a, b) -> fadd(a, fneg(b))\n"
                               "isub(a, b) -> iadd(a, ineg(b))\n"
                               "flrp(a, b, t) -> ffma(fsub(b, a), t, a)                  approx\n"
                               "fclamp(a, b, c) -> fmin(fmax(a, b), c)                   needs total\n"
                               "fdot2(a, b) -> ffma(a.x, b.x, fmul(a.y, b.y))            approx\n"
                               "fdot3(a, b) -> ffma(a.x, b.x, fdot2(a.yz, b.yz))         approx\n"
                               "fdot4(a, b) -> ffma(a.x, b.x, fdot3(a.yzw, b.yzw))       approx\n"
                               "fnormalize3(a) -> fmul(a, frsq(fdot3(a, a)).xxx)         approx\n";

// These have hone's total meaning, so they serve with or without HONE_IN_DOMAIN.
static const char instructions[] =
    " iadd ineg imul iand ior ixor inot ishl ishr ushr imin imax umin umax ieq ine ilt"
    " ige ult uge bcsel fadd fneg fabs fmul ffma frcp frsq fsqrt fmin fmax ffloor"
    " feq fneu flt fge i2f32 u2f32 f2i32 f2u32 sin_turns ";

static hone_module *m;
static hone_message message;

static void check(hone_status status) {
    if (status != HONE_OK) {
        fprintf(stderr, "back_end: %s\n", message.text);
        exit(1);
    }
}

static _Noreturn void refuse(hone_value inst) {
    fprintf(stderr, "back_end: the GPU cannot do this %s\n", hone_opcode_name(m, inst));
    exit(1);
}

// A pass of our own: registers cannot be indexed, so a component is picked by selects.
static void lower_dynamic_components(void) {
    hone_builder *b = hone_builder_create(m);
    for (hone_value inst = hone_entry_point(m, NULL); inst; inst = hone_next(m, inst)) {
        if (hone_opcode(m, inst) != SpvOpVectorExtractDynamic)
            continue;
        hone_value vector = hone_operand(m, inst, 0), index = hone_operand(m, inst, 1);
        hone_cursor_before(b, inst);
        hone_value picked = hone_channel(b, vector, 0);
        for (uint32_t i = 1; i < hone_shape_of(m, vector).components; i++)
            picked = hone_bcsel(b, hone_ieq(b, index, hone_imm_uint(b, 32, i)), hone_channel(b, vector, i),
                                picked);
        hone_replace(b, inst, picked);
    }
    check(hone_builder_finish(b, &message));
}

// Values

static uint32_t components_of(hone_value value) {
    hone_shape shape = hone_shape_of(m, value);
    if (shape.bits != 32 && shape.bits != 1)
        refuse(value);
    return shape.components;
}

static uint32_t literal(hone_value inst, size_t index) {
    size_t count;
    const uint32_t *words = hone_literals(m, inst, &count);
    return index < count ? words[index] : 0;
}

static uint32_t decoration(hone_value value, int member, SpvDecoration which) {
    const uint32_t *words = hone_decoration(m, value, member, which);
    if (!words)
        refuse(value);
    return words[0];
}

static void print_source(hone_value value, uint32_t component) {
    if (component >= components_of(value))
        refuse(value);
    if (hone_opcode(m, value) == SpvOpConstantComposite) // which may have undefined components
        print_source(hone_operand(m, value, component), 0);
    else if (hone_kind_of(m, value) == HONE_KIND_CONSTANT || hone_opcode(m, value) == SpvOpUndef)
        printf(", 0x%x", (unsigned)hone_constant_bits(m, value, component));
    else
        printf(", r%u.%u", value, component);
}

static void emit_move(char bank, hone_value to, uint32_t to_component, hone_value from,
                      uint32_t from_component) {
    printf("    mov %c%u.%u", bank, to, to_component);
    print_source(from, from_component);
    puts("");
}

static void emit_alu(hone_value inst) {
    char name[64];
    snprintf(name, sizeof name, " %s ", hone_opcode_name(m, inst));
    if (!strstr(instructions, name) || components_of(inst) != 1)
        refuse(inst);
    int is_boolean_not = strcmp(name, " inot ") == 0 && hone_shape_of(m, inst).bits == 1;
    printf("   %sr%u.0%s", is_boolean_not ? " ixor " : name, inst, is_boolean_not ? ", 0x1" : "");
    for (size_t i = 0; hone_operand(m, inst, i); i++)
        print_source(hone_operand(m, inst, i), 0);
    puts("");
}

// Memory. A pointer is a variable, and a register that holds an offset in bytes.

static hone_value variable_of(hone_value pointer) {
    while (hone_opcode(m, pointer) == SpvOpAccessChain)
        pointer = hone_operand(m, pointer, 0);
    return pointer;
}

static void print_offset(hone_value pointer) {
    if (pointer == variable_of(pointer))
        printf(", 0x0");
    else
        printf(", r%u.0", pointer);
}

static void emit_access_chain(hone_value chain) {
    hone_value base = hone_operand(m, chain, 0), index;
    hone_type type = hone_operand(m, hone_type_of(m, base), 0);
    printf("    mov r%u.0", chain);
    print_offset(base);
    for (size_t i = 1; (index = hone_operand(m, chain, i)) != 0; i++) {
        uint32_t member = 0;
        if (hone_opcode(m, type) == SpvOpTypeStruct) {
            member = (uint32_t)hone_constant_bits(m, index, 0);
            printf("\n    mov t0.0, 0x%x", decoration(type, (int)member, SpvDecorationOffset));
        } else {
            int is_vector = hone_opcode(m, type) == SpvOpTypeVector;
            printf("\n    imul t0.0, 0x%x", is_vector ? 4 : decoration(type, -1, SpvDecorationArrayStride));
            print_source(index, 0);
        }
        printf("\n    iadd r%u.0, r%u.0, t0.0", chain, chain);
        type = hone_operand(m, type, member);
    }
    puts("");
}

static void print_space(hone_value variable) {
    uint32_t storage = literal(variable, 0);
    if (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer)
        printf("buffer%u_%u", decoration(variable, -1, SpvDecorationDescriptorSet),
               decoration(variable, -1, SpvDecorationBinding));
    else if (hone_decoration(m, variable, -1, SpvDecorationBuiltIn))
        printf("builtin%u", decoration(variable, -1, SpvDecorationBuiltIn));
    else
        printf("%s%u", storage == SpvStorageClassInput ? "input" : "output",
               decoration(variable, -1, SpvDecorationLocation));
}

static void emit_access(const char *name, hone_value pointer, hone_value value) {
    for (uint32_t i = 0; i < components_of(value); i++) {
        printf("    %s ", name);
        print_space(variable_of(pointer));
        print_offset(pointer);
        printf(", 0x%x", 4 * i);
        print_source(value, i);
        puts("");
    }
}

static void emit_spirv(hone_value inst) {
    hone_value first = hone_operand(m, inst, 0);
    switch (hone_opcode(m, inst)) {
    case SpvOpAccessChain: emit_access_chain(inst); break;
    case SpvOpLoad: emit_access("load", first, inst); break;
    case SpvOpStore: emit_access("store", first, hone_operand(m, inst, 1)); break;
    case SpvOpCompositeExtract: emit_move('r', inst, 0, first, literal(inst, 0)); break;
    case SpvOpBitcast: emit_move('r', inst, 0, first, components_of(inst) - 1); break;
    case SpvOpCompositeConstruct:
        for (uint32_t i = 0; i < components_of(inst); i++)
            emit_move('r', inst, i, hone_operand(m, inst, i), 0);
        break;
    case SpvOpCompositeInsert:
        for (uint32_t i = 0; i < components_of(inst); i++)
            emit_move('r', inst, i, hone_operand(m, inst, 1), i);
        emit_move('r', inst, literal(inst, 0), first, 0);
        break;
    case SpvOpKill: puts("    kill"); break;
    case SpvOpUnreachable: break;
    default: refuse(inst);
    }
}

// Control flow. A phi is filled through a register of its own in bank t, since phis change all at once.

static void emit_phi_moves(hone_value from, hone_value label) {
    hone_value phi = label, value;
    for (size_t i = 0; (value = hone_operand(m, from, i)) != 0; i++) {
        phi = hone_next(m, phi);
        for (uint32_t k = 0; k < components_of(phi); k++)
            emit_move('t', phi, k, value, k);
    }
}

// An arm is entered from its head by a label of its own, which passes the arm's operands to its phis.
static void emit_head(hone_value head) {
    hone_value otherwise = 0, test = hone_operand(m, head, 0);
    for (hone_value arm = head; arm != hone_link(m, head); arm = hone_next(m, arm)) {
        if (hone_kind_of(m, arm) != HONE_KIND_ARM || hone_link(m, arm) != head)
            continue;
        size_t count;
        const uint32_t *cases = hone_literals(m, arm, &count);
        for (size_t i = 1; i < count; i += 2) {
            printf("    ieq t0.0, 0x%x", cases[i]);
            print_source(test, 0);
            printf("\n    jump_if E%u, t0.0\n", arm);
        }
        if (hone_kind_of(m, head) == HONE_KIND_IF && arm == hone_next(m, head)) {
            printf("    jump_if E%u", arm);
            print_source(test, 0);
            puts("");
        } else if (!count || cases[0]) {
            otherwise = arm;
        }
    }
    printf("    jump E%u\n", otherwise);
}

static void emit(hone_value inst) {
    switch (hone_kind_of(m, inst)) {
    case HONE_KIND_ALU: emit_alu(inst); break;
    case HONE_KIND_SPIRV: emit_spirv(inst); break;
    case HONE_KIND_IF:
    case HONE_KIND_SWITCH: emit_head(inst); break;
    case HONE_KIND_ARM:
        printf("E%u:\n", inst);
        emit_phi_moves(inst, inst);
        printf("L%u:\n", inst);
        break;
    case HONE_KIND_END: printf("L%u:\n", inst); break;
    case HONE_KIND_EXIT:
        emit_phi_moves(inst, hone_link(m, inst));
        printf("    jump L%u\n", hone_link(m, inst));
        break;
    case HONE_KIND_PHI:
        for (uint32_t i = 0; i < components_of(inst); i++)
            printf("    mov r%u.%u, t%u.%u\n", inst, i, inst, i);
        break;
    default: break; // a function, loop or block runs into its arm
    }
}

int main(int argc, char **argv) {
    static uint32_t spirv[1 << 20];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fputs("usage: back_end SHADER.spv\n", stderr);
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
    options.flags = HONE_STRICT | HONE_FREEZE_SPEC_CONSTANTS | HONE_STRIP_DEBUG;

    check(hone_module_read(spirv, size, &options, &m, &message));
    check(hone_module_optimize(m, &options, &message));
    lower_dynamic_components();
    check(hone_module_scalarize(m, &message));
    for (hone_value inst = hone_entry_point(m, NULL); inst; inst = hone_next(m, inst))
        emit(inst);
    puts("    halt");

    hone_module_free(m);
    hone_rules_free(rules);
    return 0;
}
