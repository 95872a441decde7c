// Describing inputs, places and what was observed. See verify/report.h.
#include "verify/report.h"

#include <stdlib.h>

static const char *built_in_name(uint32_t built_in) {
    // The first operand of the decoration BuiltIn is of the enumeration that has the names.
    const Operand *decoration = &hn_operands[grammar_of(SpvOpDecorate)->operands.first + 1];
    const Operand *operand =
        &hn_operands[find_enumerant(decoration->kind, SpvDecorationBuiltIn)->parameters.first];
    const Enumerant *enumerant = find_enumerant(operand->kind, built_in);
    return enumerant ? grammar_name(enumerant->name) : "a built-in";
}

static uint64_t position_of(const Field *field, bool in_bytes) {
    return in_bytes ? field->offset : field->cell;
}

// The members and indices that lead to a byte or a cell.
static void put_path(Text *out, const Program *program, const DataType *type, uint64_t position,
                     bool in_bytes) {
    while (type && (type->count || type->opcode == SpvOpTypeRuntimeArray)) {
        if (type->fields) {
            uint32_t member = 0;
            for (uint32_t i = 1; i < type->count; i++) {
                uint64_t start = position_of(&type->fields[i], in_bytes),
                         best = position_of(&type->fields[member], in_bytes);
                member = start <= position && (start >= best || best > position) ? i : member;
            }
            const char *name = hn_member_name(program->binary, type->id, member);
            if (name && *name)
                hn_text_printf(out, ".%s", name);
            else
                hn_text_printf(out, ".%u", (unsigned)member);
            position -= position_of(&type->fields[member], in_bytes);
            type = type->fields[member].type;
            continue;
        }
        uint64_t stride = MAX(in_bytes ? type->stride : type->element->size, 1), index = position / stride;
        if (in_bytes && type->opcode == SpvOpTypeMatrix && type->element->stride > stride) // by rows
            index = position % type->element->stride / stride;
        hn_text_printf(out, "[%llu]", (unsigned long long)index);
        position -= index * stride;
        type = type->element;
    }
}

static bool put_port(Text *out, const Program *program, uint64_t key) {
    for (const Port *port = program->ports.items; port != END_OF(program->ports); port++) {
        if (key - port->key >= port->type->size || port->storage_class == SpvStorageClassPrivate)
            continue;
        text_puts(out, port->name                    ? port->name
                       : port->built_in != NO_NUMBER ? built_in_name(port->built_in)
                       : port->is_output             ? "output"
                                                     : "input");
        put_path(out, program, port->type, key - port->key, false);
        if (port->element != NO_NUMBER)
            hn_text_printf(out, " of element %u", (unsigned)port->element);
        if (port->location != NO_NUMBER)
            hn_text_printf(out, " (location %u)", (unsigned)port->location);
        return true;
    }
    return false;
}

static bool put_resource(Text *out, const Program *program, uint64_t address) {
    for (uint32_t i = 0; i < program->resources.count; i++) {
        const Resource *resource = &program->resources.items[i];
        uint64_t offset = address - resource->address;
        if (offset >> BINDING_SHIFT)
            continue;
        bool is_pushed = area_of(address) == AREA_PUSH_CONSTANT;
        text_puts(out, resource->name ? resource->name : is_pushed ? "push constants" : "buffer");
        put_path(out, program, resource->type, offset, true);
        text_puts(out, is_pushed ? " (push constant, " : " (");
        if (resource->binding != NO_NUMBER)
            hn_text_printf(out, "set %u, binding %u, ", (unsigned)resource->set, (unsigned)resource->binding);
        hn_text_printf(out, "byte %llu)", (unsigned long long)low_bits(offset, ELEMENT_SHIFT));
        return true;
    }
    return false;
}

static void put_spec(Text *out, const Program *program, uint32_t spec_id) {
    const char *name = NULL;
    for (uint32_t i = 0; i < program->binary->specs.count && !name; i++)
        name =
            program->binary->specs.items[i].spec_id == spec_id ? program->binary->specs.items[i].name : NULL;
    hn_text_printf(out, "%s (SpecId %u)", name ? name : "constant", (unsigned)spec_id);
}

void hn_put_subject(Text *out, const Program *program, uint64_t key) {
    unsigned index = (unsigned)low_bits(key, INDEX_BITS), serial = (unsigned)(key >> INDEX_BITS);
    switch (area_of(key)) {
    case AREA_SPEC: put_spec(out, program, (uint32_t)key); break;
    case AREA_TEXEL:
        hn_text_printf(out, "the texel with the hash %06x", (unsigned)low_bits(key >> 6, INDEX_BITS));
        break;
    case AREA_EVENT: hn_text_printf(out, "scalar %u of the operands of effect %u", index, serial); break;
    case AREA_DISPATCH:
        hn_text_printf(out, "%s%s[%u]", serial == SpvBuiltInWorkgroupId ? "" : "the rest of ",
                       built_in_name(serial), index);
        break;
    case AREA_LENGTH:
        text_puts(out, "the length of the array at ");
        hn_put_subject(out, program, key_in(AREA_DESCRIPTOR, key));
        break;
    default:
        if (!put_port(out, program, key) && !put_resource(out, program, key))
            hn_text_printf(out, "the address 0x%llx", (unsigned long long)key);
    }
}

void hn_put_cell(Text *out, Cell cell, Scalar scalar) {
    unsigned long long bits = cell.bits;
    if (cell.marks & CELL_UNDEFINED)
        text_puts(out, "an undefined value");
    else if (scalar.kind == SCALAR_FLOAT)
        hn_text_printf(out, "%.*g", scalar.bits == 64 ? 17 : 9, real_of(bits, scalar.bits));
    else if (scalar.kind == SCALAR_BOOL)
        text_puts(out, bits ? "true" : "false");
    else if (scalar.kind == SCALAR_INT)
        hn_text_printf(out, "%lld", (long long)sign_extended(bits, scalar.bits));
    else
        hn_text_printf(out, scalar.kind == SCALAR_UINT ? "%llu" : "0x%llx", bits);
    if (cell.error > 0 && !(cell.marks & CELL_UNDEFINED))
        hn_text_printf(out, " (give or take %.2g)", cell.error);
}

const char *hn_step_name(const Step *step) {
    return step->is_glsl ? grammar_name(glsl_grammar(step->opcode)->name) : opcode_name(step->opcode);
}

void hn_put_place(Text *out, const Program *program, const Step *step, uint16_t line) {
    SourceLine source = program->lines.items[line || !step ? line : step->line];
    if (source.file)
        hn_text_printf(out, ", at %s%s%u", source.file, *source.file ? ":" : "line ",
                       (unsigned)source.number);
    else if (step && hn_parts(step->instruction).result)
        hn_text_printf(out, ", at %%%u = %s", (unsigned)hn_parts(step->instruction).result,
                       hn_step_name(step));
    else if (step)
        hn_text_printf(
            out, ", at the %s at byte 0x%lx", hn_step_name(step),
            (unsigned long)((size_t)(step->instruction - program->binary->start) * sizeof(uint32_t)));
}

void hn_put_loss(Text *out, const Runner *runner, const Invocation *invocation) {
    const Step *step = invocation->step;
    text_puts(out, invocation->why ? invocation->why : "waits for an invocation that went wrong");
    if (invocation->state == STATE_ENDLESS) {
        hn_text_printf(out, " within %llu steps", (unsigned long long)runner->step_limit);
        // The start of a block has no line, but what follows it may.
        while (!step->line && step[0].action < DO_JUMP && step[1].line)
            step++;
    }
    hn_put_place(out, &runner->program, step, 0);
}

void hn_put_inputs(Text *out, const Machine *m, const Program *program, uint32_t invocation) {
    static const unsigned most_shown[] = {
        [ROLE_PARAMETER] = 64, [ROLE_POSITION] = 8, [ROLE_VARYING] = 48, [ROLE_DATA] = 12};
    for (unsigned role = ROLE_PARAMETER; role <= ROLE_DATA; role++) {
        unsigned count = 0;
        for (const Choice *read = m->reads.items; read != END_OF(m->reads); read++) {
            bool is_relevant =
                role != ROLE_VARYING || read->invocation == (invocation == WHOLE_WORKGROUP ? 0 : invocation);
            if (read->role != role || !is_relevant || count++ >= most_shown[role])
                continue;
            text_puts(out, "\n    ");
            hn_put_subject(out, program, read->key);
            text_puts(out, " = ");
            hn_put_cell(out, exact_cell(read->bits), read->scalar);
        }
        if (count > most_shown[role])
            text_puts(out, "\n    ...");
    }
}

char *hn_keep_text(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = size > 1 ? malloc(size) : NULL;
    return copy ? memcpy(copy, text, size) : NULL;
}
