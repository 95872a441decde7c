// The text format. Types and constants are written where they are used, and constructs by indenting.
#include "ir/print.h"

#include <inttypes.h>
#include <math.h>

#include "base/float_bits.h"
#include "ir/control.h"
#include "ir/grammar.h"

enum { MAX_INLINE_DEPTH = 3, MAX_INLINE_MEMBERS = 16, INDENT = 2 };

static void print_ref(Printer *p, Ref ref, unsigned depth);

static void print_escaped(Printer *p, const char *text) {
    for (; *text; text++) {
        if (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
            hn_text_append(p->out, text, 1);
        else
            hn_text_printf(p->out, "\\x%02x", (unsigned char)*text);
    }
}

static void print_name(Printer *p, Ref ref) {
    if (!p->numbers[ref])
        p->numbers[ref] = ++p->next_number;
    const char *name = hn_find_name(p->m, ref);
    text_puts(p->out, op_is_label(ir_op(p->m, ref)) ? "^" : "%");
    if (name && *name) {
        print_escaped(p, name);
        text_puts(p->out, ".");
    }
    hn_text_printf(p->out, "%u", p->numbers[ref]);
}

static void print_list(Printer *p, const Ref *refs, unsigned count, unsigned depth) {
    for (unsigned i = 0; i < count; i++) {
        text_puts(p->out, i ? ", " : "");
        print_ref(p, refs[i], depth);
    }
}

// The decimal point is put in by hand, as printf's depends on the locale.
static void print_float(Printer *p, double value, unsigned bits) {
    uint32_t start = p->out->chars.count;
    hn_text_printf(p->out, "%.*g", bits == 64 ? 17 : bits == 32 ? 9 : 5, value);
    char *comma = strchr(p->out->chars.items + start, ',');
    if (comma)
        *comma = '.';
    else if (isfinite(value) && !strpbrk(p->out->chars.items + start, ".e"))
        text_puts(p->out, ".0");
}

static void print_scalar(Printer *p, Ref constant) {
    Shape shape = ir_shape(p->m, constant);
    uint64_t bits = const_bits(p->m, constant);
    if (shape.bits == 1)
        text_puts(p->out, bits ? "true" : "false");
    else if (shape.base == BASE_FLOAT)
        print_float(p, hn_float_value(bits, shape.bits), shape.bits);
    else if (shape.base == BASE_INT)
        hn_text_printf(p->out, "%" PRId64, sign_extended(bits, shape.bits));
    else
        hn_text_printf(p->out, bits > UINT16_MAX ? "0x%" PRIx64 : "%" PRIu64, bits);
}

static const char *enumerant_name(unsigned kind, uint32_t value) {
    const Enumerant *enumerant = find_enumerant(kind, value);
    return enumerant ? grammar_name(enumerant->name) : NULL;
}

// False if it has to be referred to by name.
static bool print_inline(Printer *p, Ref ref, unsigned depth) {
    const Inst *inst = ir_at(p->m, ref);
    Shape shape = inst->shape;
    if (inst->op >= SpvOpTypeBool && inst->op <= SpvOpTypeVector && shape.bits) {
        hn_text_printf(p->out, shape.bits == 1 ? "bool" : "%c%u", "biuf"[shape.base], shape.bits);
        if (shape.components > 1)
            hn_text_printf(p->out, "x%u", shape.components);
        return true;
    }
    switch (depth < MAX_INLINE_DEPTH || inst->op == SpvOpConstant ? inst->op : SpvOpNop) {
    case SpvOpTypeVoid: text_puts(p->out, "void"); return true;
    case SpvOpUndef: text_puts(p->out, "undef"); return true;
    case SpvOpConstantNull: text_puts(p->out, "null"); return true;
    case SpvOpConstant: print_scalar(p, ref); return true;
    case SpvOpTypePointer:
        hn_text_printf(p->out, "*%s ",
                       enumerant_name(hn_operands[core_grammar(inst->op)->operands.first].kind,
                                      pointer_storage_class(inst)));
        print_ref(p, pointer_pointee(inst), depth + 1);
        return true;
    case SpvOpTypeMatrix:
        print_ref(p, element_type(inst), depth + 1);
        hn_text_printf(p->out, "x%u", element_count(inst));
        return true;
    case SpvOpConstantComposite:
        if (inst->arg_count > MAX_INLINE_MEMBERS || inst->flags & FLAG_PINNED)
            return false;
        text_puts(p->out, "{");
        print_list(p, inst->args, inst->arg_count, depth + 1);
        text_puts(p->out, "}");
        return true;
    default: return false;
    }
}

static void print_ref(Printer *p, Ref ref, unsigned depth) {
    if (!ir_has(p->m, ref, FLAG_GLOBAL) || !print_inline(p, ref, depth))
        print_name(p, ref);
}

// Enumerants and strings are spelt out for as long as the operands before them are plain.
static void print_literals(Printer *p, OperandList operands, const uint32_t *words, unsigned count) {
    const Operand *operand = hn_operands + operands.first;
    const Operand *end = operand + operands.count;
    for (unsigned i = 0; i < count; i++) {
        while (operand < end && operand->kind == KIND_ID)
            operand++;
        unsigned kind = operand < end ? operand++->kind : KIND_LITERAL;
        const char *name = kind >= KIND_FIRST_ENUM ? enumerant_name(kind, words[i]) : NULL;
        if (kind == KIND_SPEC_OPCODE)
            name = grammar_name(core_grammar(words[i])->name) + strlen("Op");
        if (kind == KIND_STRING) {
            text_puts(p->out, " \"");
            print_escaped(p, (const char *)(words + i));
            text_puts(p->out, "\"");
            i += (unsigned)(strlen((const char *)(words + i)) / sizeof *words);
        } else if (name) {
            hn_text_printf(p->out, " %s", name);
        } else {
            hn_text_printf(p->out, " %u", words[i]);
        }
    }
}

static void print_marks(Printer *p, Ref ref) {
    const Module *m = p->m;
    static const struct {
        unsigned flag;
        const char *text;
    } marks[] = {
        {FLAG_RELAXED, " [relaxed]"}, {FLAG_PRECISE, " [precise]"}, {FLAG_NON_UNIFORM, " [nonuniform]"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        text_puts(p->out, ir_has(m, ref, marks[i].flag) ? marks[i].text : "");
    const Inst *inst = ir_at(m, ref);
    if (op_is_alu(inst->op) && !(inst->flags & FLAG_IN_DOMAIN) &&
        ir_op_info(m, inst->op)->properties & (OP_MAY_BE_POISON | OP_MAY_BE_UNDEFINED))
        text_puts(p->out, " [total]");
    FOR_EACH_ANNOTATION(m, annotation, ref) {
        const uint32_t *words = annotation->words;
        unsigned op = opcode_of(words);
        if (op != SpvOpDecorate && op != SpvOpMemberDecorate)
            continue;
        text_puts(p->out, " @");
        uint32_t space_at = p->out->chars.count;
        print_literals(p, core_grammar(op)->operands, words + AFTER_TARGET,
                       word_count_of(words) - AFTER_TARGET);
        char *space = p->out->chars.items + space_at;
        memmove(space, space + 1, p->out->chars.count-- - space_at);
    }
}

static void print_phis(Printer *p, Ref label) {
    const Module *m = p->m;
    const Inst *inst = ir_at(m, label);
    unsigned index = 0;
    FOR_EACH_PHI (m, phi, label) {
        text_puts(p->out, index ? ", " : "(");
        print_name(p, phi);
        text_puts(p->out, ": ");
        print_ref(p, ir_type(m, phi), 0);
        if (index < inst->arg_count) {
            text_puts(p->out, " = ");
            print_ref(p, inst->args[index], 0);
        }
        index++;
    }
    text_puts(p->out, index ? ")" : "");
}

static void print_arm(Printer *p, Ref arm) {
    const Module *m = p->m;
    Ref head = label_head(m, arm);
    const uint32_t *literals = ir_literals(m, arm);
    if (ir_op(m, head) == OP_IF)
        text_puts(p->out, ir_prev(m, arm) == head ? "then " : "else ");
    if (ir_op(m, head) == OP_SWITCH) {
        text_puts(p->out, literals[ARM_IS_DEFAULT] ? "default " : "case ");
        for (unsigned i = 0; i < case_value_count(ir_at(m, arm)); i++)
            hn_text_printf(p->out, "%" PRIu64 " ", case_value(ir_at(m, arm), i));
    }
    print_name(p, arm);
    print_phis(p, arm);
    text_puts(p->out, ":");
}

static void print_control(Printer *p, Ref ref) {
    const Inst *inst = ir_at(p->m, ref);
    static const char *const heads[] = {"if ", "switch ", "loop", "block"};
    if (op_is_head(inst->op)) {
        text_puts(p->out, heads[inst->op - OP_IF]);
        print_list(p, inst->args, inst->arg_count, 0);
    } else if (inst->op == OP_ARM) {
        print_arm(p, ref);
    } else if (inst->op == OP_END) {
        text_puts(p->out, "end ");
        print_name(p, ref);
        print_phis(p, ref);
    } else {
        text_puts(p->out, "exit ");
        print_name(p, exit_target(p->m, ref));
        text_puts(p->out, inst->arg_count ? "(" : "");
        print_list(p, inst->args, inst->arg_count, 0);
        text_puts(p->out, inst->arg_count ? ")" : "");
    }
}

static void print_result(Printer *p, Ref ref) {
    Ref type = ir_type(p->m, ref);
    print_name(p, ref);
    text_puts(p->out, type ? ": " : "");
    if (type)
        print_ref(p, type, 0);
    text_puts(p->out, " = ");
}

static void print_intrinsic(Printer *p, Ref ref) {
    const Inst *inst = ir_at(p->m, ref);
    if (inst->type)
        print_result(p, ref);
    print_escaped(p, intrinsic_name(inst));
    text_puts(p->out, inst->arg_count ? " " : "");
    print_list(p, inst->args, inst->arg_count, 0);
    for (unsigned i = intrinsic_own_start(inst); i < inst->literal_count; i++)
        hn_text_printf(p->out, inst_literals(inst)[i] == UINT32_MAX ? " -" : " %u", inst_literals(inst)[i]);
    print_marks(p, ref);
}

void hn_print_inst(Printer *p, Ref ref) {
    const Module *m = p->m;
    const Inst *inst = ir_at(m, ref);
    if (op_is_control(inst->op)) {
        print_control(p, ref);
        return;
    }
    if (inst->op == OP_LATCH) {
        text_puts(p->out, "latch");
        return;
    }
    if (inst->op == OP_INTRINSIC) {
        print_intrinsic(p, ref);
        return;
    }
    const Grammar *grammar =
        op_is_alu(inst->op) ? NULL : core_grammar(op_is_debug(inst->op) ? SpvOpExtInst : inst->op);
    if (!grammar || grammar->has_result)
        print_result(p, ref);
    bool is_glsl = inst->op == SpvOpExtInst && ir_import_kind(m, ext_inst_set(inst)) == IMPORT_GLSL;
    text_puts(p->out, !grammar  ? ir_op_info(m, inst->op)->name
                      : is_glsl ? grammar_name(glsl_grammar(ext_inst_number(inst))->name)
                                : grammar_name(grammar->name) + strlen("Op"));
    if (inst->op != SpvOpFunction) {
        text_puts(p->out, inst->arg_count > is_glsl ? " " : "");
        print_list(p, inst->args + is_glsl, inst->arg_count - is_glsl, 0);
        if (grammar && !is_glsl)
            print_literals(p, grammar->operands, inst_literals(inst), inst->literal_count);
    }
    print_marks(p, ref);
}

static void print_function(Printer *p, Ref function) {
    const Module *m = p->m;
    int depth = 1;
    text_puts(p->out, "\n");
    hn_print_inst(p, function);
    text_puts(p->out, "\n");
    FOR_EACH_INST (m, ref, function) {
        unsigned op = ir_op(m, ref);
        if (op == OP_PHI)
            continue;
        hn_text_printf(p->out, "%*s", (depth - op_is_label(op)) * INDENT, "");
        hn_print_inst(p, ref);
        text_puts(p->out, "\n");
        depth += depth_change(op);
    }
}

void hn_print_function(Module *m, Ref function, Text *out) {
    Printer p = {m, out, ARENA_NEW(&m->scratch, uint32_t, m->inst_count), 0};
    print_function(&p, function);
}

static bool is_listed(const Printer *p, Ref ref) {
    Text ignored = {.arena = p->out->arena};
    Printer trial = *p;
    trial.out = &ignored;
    unsigned op = ir_op(p->m, ref);
    bool is_sometimes_inline =
        op == SpvOpConstantComposite || op == SpvOpTypePointer || op == SpvOpTypeMatrix;
    if (is_sometimes_inline)
        return p->numbers[ref] || (op == SpvOpConstantComposite && ir_has(p->m, ref, FLAG_PINNED));
    return op != SpvOpTypeFunction && op != SpvOpSource && op != SpvOpSourceContinued &&
           !print_inline(&trial, ref, 0);
}

void hn_print_text(Module *m, Text *out) {
    // The functions go first, to find which declarations they mention by name.
    Text code = {.arena = &m->scratch};
    Printer p = {m, &code, ARENA_NEW(&m->scratch, uint32_t, m->inst_count), 0};
    for (uint32_t i = 0; i < m->functions.count; i++)
        print_function(&p, m->functions.items[i]);
    p.out = out;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        if (is_listed(&p, m->globals.items[i])) {
            hn_print_inst(&p, m->globals.items[i]);
            text_puts(out, "\n");
        }
    }
    text_puts(out, text_string(&code));
}
